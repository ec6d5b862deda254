package link

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
)

// autoload registers the plugins in a folder, as @fastify/autoload does.
func (w *startup) autoload(parent, options *term) {
	dir := w.shown(options, "dir")
	if dir.kind != textTerm || urls.HasHole(dir.text) {
		return
	}
	// A function that nothing calls and that loads folders is run by fastify-cli.
	parent.router.isApplication = true
	base, folders := path.Clean("/"+dir.text), map[string][]*unit{}
	w.reads.Entry(listingKey)
	for _, u := range w.units {
		if strings.HasPrefix("/"+u.path, base+"/") && !strings.HasSuffix(u.path, ".d.ts") && !holdsTests(u.path) {
			folder := path.Dir("/" + u.path)
			folders[folder] = append(folders[folder], u)
		}
	}
	var names []string
	for folder := range folders {
		names = append(names, folder)
	}
	slices.Sort(names)
	maxDepth, err := strconv.Atoi(w.shown(options, "maxDepth").text)
	for _, folder := range names {
		if below := folder[len(base):]; err != nil || strings.Count(below, "/") <= maxDepth {
			w.autoloadFolder(parent, options, folders[folder], w.folderPrefix(below, options), w.folderHooks(folders, base, folder, options))
		}
	}
}

func isAutohooks(u *unit) bool {
	name := strings.TrimLeft(strings.ToLower(path.Base(moduleName(u.path))), "_.")
	return name == "autohooks" || name == "auto_hooks"
}

func (w *startup) folderPrefix(below string, options *term) string {
	switch naming := w.shown(options, "dirNameRoutePrefix"); {
	case naming.isFalse() || below == "":
		return ""
	case naming.kind == functionTerm:
		return urls.Hole("folder")
	case w.shown(options, "routeParams").isTrue():
		return strings.ReplaceAll(strings.ReplaceAll(below, "/_", "/:"), "__", ":")
	}
	return below
}

// folderHooks returns the hook files that cover a folder, the outermost first.
func (w *startup) folderHooks(folders map[string][]*unit, base, folder string, options *term) (hooks []*unit) {
	if !w.shown(options, "autoHooks").isTrue() {
		return nil
	}
	for ; ; folder = path.Dir(folder) {
		if i := slices.IndexFunc(folders[folder], isAutohooks); i >= 0 {
			hooks = slices.Insert(hooks, 0, folders[folder][i])
		}
		if len(folder) <= len(base) || !w.shown(options, "cascadeHooks").isTrue() || len(hooks) > 0 && w.shown(options, "overwriteHooks").isTrue() {
			return hooks
		}
	}
}

func (w *startup) autoloadFolder(parent, options *term, files []*unit, prefix string, hooks []*unit) {
	shared := w.shown(options, "options")
	if len(hooks) > 0 {
		parent = w.childContext(parent, "")
		for _, u := range hooks {
			w.registerPlugin(parent, sharedPlugin(w.exported(u, "default")), shared, "")
		}
	}
	if i := slices.IndexFunc(files, func(u *unit) bool { return path.Base(moduleName(u.path)) == "index" }); i >= 0 {
		files = files[i : i+1]
	}
	for _, u := range files {
		if isAutohooks(u) || w.isFilteredOut(u, options) || w.exported(u, "autoload").isFalse() {
			continue
		}
		plugin, full := w.exported(u, "default"), w.shown(shared, "prefix").optionalText()
		// The options that all plugins share win over a plugin's own.
		if configured := w.shown(w.exported(u, "autoConfig"), "prefix"); configured.kind == textTerm && full == "" {
			full = configured.text
		}
		if override := w.exported(u, "prefixOverride"); override.kind == textTerm {
			full = override.text
		} else if own := w.exported(u, "autoPrefix"); own.kind != textTerm {
			full = urls.Join(full, prefix)
		} else if w.shown(options, "appendAutoPrefix").isTrue() {
			full = urls.Join(full, prefix, own.text)
		} else {
			full = urls.Join(full, own.text)
		}
		for _, route := range flatten(false, plugin) {
			if route.kind == objectTerm && w.shown(route, "method").kind != absentTerm {
				w.fastifyRoute(w.childContext(parent, full).router, route, resolve.At(u.id, max(1, firstLineOf(w.shown(route, "handler"), u))), exprKey{})
			}
		}
		if w.shown(options, "encapsulate").isFalse() {
			plugin = sharedPlugin(plugin)
		}
		w.registerPlugin(parent, plugin, shared, full)
	}
}

// isFilteredOut applies the filters to a file's path below the folder. One that cannot be decided keeps the file.
func (w *startup) isFilteredOut(u *unit, options *term) bool {
	below := strings.TrimPrefix("/"+u.path, path.Clean("/"+w.shown(options, "dir").text))
	matches := func(filter *term, file string) *term {
		switch {
		case filter.kind == textTerm && !urls.HasHole(filter.text):
			return boolOf(strings.Contains(file, filter.text))
		case filter.kind == functionTerm:
			return w.call(filter, textOf(file))
		}
		return cmp.Or(patternTest(filter, func() []*term { return []*term{textOf(file)} }), unknownTerm)
	}
	for entry := strings.TrimPrefix(below, "/"); entry != "."; entry = path.Dir(entry) {
		if matches(w.shown(options, "ignorePattern"), entry).isTrue() {
			return true
		}
	}
	return matches(w.shown(options, "matchFilter"), below).isFalse() || matches(w.shown(options, "ignoreFilter"), below).isTrue()
}

func firstLineOf(function *term, in *unit) uint32 {
	if function.kind != functionTerm || function.unit != in {
		return 0
	}
	return function.get().Line
}

func sharedPlugin(plugin *term) *term { return libraryValue("fastify-plugin#()", nil, []*term{plugin}) }
