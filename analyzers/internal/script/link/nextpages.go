package link

import (
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// findNextPages reports the pages that Next.js makes of the files under pages/ and app/.
func (r *resolver) findNextPages(project *resolve.Project, scripts []*unit) {
	project.Each(len(scripts), func(i int) {
		u := scripts[i]
		if !strings.Contains(u.path, "pages/") && !strings.Contains(u.path, "app/") || strings.HasSuffix(u.path, ".d.ts") {
			return
		}
		if _, exportsDefault := u.exports["default"]; !exportsDefault && u.exports[model.WholeModule] == 0 {
			return
		}
		segments := strings.Split(moduleName(u.path), "/")
		for at, folder := range segments[:len(segments)-1] {
			if folder != "pages" && folder != "app" {
				continue
			}
			top := path.Join(segments[:at+1]...)
			if home, isNext := nextHome(project, top); isNext {
				pages := nextPages{newFolder(r.passEvaluator(u)), project, home, top}
				if stem := nextStem(u.path, pages.pageExtensions(pages.configuration())); stem != "" {
					pages.add(u, folder, strings.Split(stem, "/")[at+1:], moduleName(u.path)[min(len(stem), len(moduleName(u.path))):])
				}
				return
			}
		}
	})
}

// nextHome returns the application of which a folder is the router. One under
// src/ counts only if there is none beside src/.
func nextHome(project *resolve.Project, top string) (home string, isNext bool) {
	if home = path.Dir(top); path.Base(home) == "src" {
		if home = path.Dir(home); project.HasDir(path.Join(home, path.Base(top))) {
			return home, false
		}
	}
	if scriptAt(project, path.Join(home, "next.config")) != resolve.NoFile {
		return home, true
	}
	file := project.Find(path.Join(home, "package.json"))
	if file == resolve.NoFile {
		return home, false
	}
	manifest := manifests.Document(project.Files[file].File)
	return home, manifest.Get("dependencies", "next").Exists() || manifest.Get("devDependencies", "next").Exists()
}

func scriptAt(project *resolve.Project, stem string) resolve.FileID {
	for _, ending := range []string{".tsx", ".ts", ".jsx", ".js", ".mjs"} {
		if file := project.Find(stem + ending); file != resolve.NoFile {
			return file
		}
	}
	return resolve.NoFile
}

type nextPages struct {
	*folder
	project   *resolve.Project
	home, top string
}

// add reports a page. The infix is what its extension has before the language's, such as ".page".
func (n nextPages) add(u *unit, router string, segments []string, infix string) {
	folders, name := segments[:len(segments)-1], segments[len(segments)-1]
	var pieces, layouts []string
	if router == "pages" {
		if segments[0] == "api" || len(folders) == 0 && slices.Contains([]string{"_app", "_document", "_error"}, name) ||
			strings.HasSuffix(name, ".test") || strings.HasSuffix(name, ".spec") || strings.HasSuffix(name, ".stories") {
			return
		}
		if pieces, layouts = segments, []string{path.Join(n.top, "_app")}; name == "index" {
			pieces = folders
		}
	} else {
		layouts = []string{path.Join(n.top, "layout")}
		for i, folder := range folders {
			switch {
			case folder[0] == '_', strings.HasPrefix(folder, "(."): // private, or shown in place of another page
				return
			case folder[0] != '@' && folder[0] != '(':
				pieces = append(pieces, strings.Replace(folder, "%5F", "_", 1))
			}
			layouts = append(layouts, path.Join(n.top, path.Join(folders[:i+1]...), "layout"))
		}
		if name != "page" {
			return
		}
	}
	n.refill()
	base, _ := n.field(n.configuration(), "basePath").orDefault().constant()
	page := web.Route{Place: resolve.At(u.id, 1), Framework: "Next.js", Method: web.PageMethod, Path: urls.Join(base, path.Join(pieces...))}
	if component := n.componentIn(n.defaultExport(u.id)); component.decl != 0 {
		if page.Handler = n.project.Ref(component.public()); component.unit == u {
			page.Line = component.get().Line
		}
	}
	for _, layout := range layouts {
		if component := n.componentIn(n.defaultExport(scriptAt(n.project, layout+infix))); component.decl != 0 {
			page.Components = append(page.Components, n.project.Ref(component.public()))
		}
	}
	u.found.Routes = append(u.found.Routes, page)
}

// configuration returns the object of next.config, within the plugins that wrap it.
func (n nextPages) configuration() *term {
	config := n.defaultExport(scriptAt(n.project, path.Join(n.home, "next.config")))
	for range maxWrapping {
		if config.kind == libraryTerm {
			config = argumentAt(n.argumentsOf(config), 0)
		}
	}
	return config
}
