package link

import (
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

const routeHelpers = "@react-router/dev/routes#"

// fileRoute is a route of React Router's framework mode, or of Remix.
type fileRoute struct {
	at      web.Place
	path    string
	module  resolve.FileID
	layouts []resolve.FileID
	// isPathless marks a layout, which is no page by itself.
	isPathless bool
}

// fileRouter reads the routes of one application.
type fileRouter struct {
	*folder
	project *resolve.Project
	scripts []*unit
	config  *unit  // routes.ts, or Remix's root module
	home    string // the folder of both
	routes  []fileRoute
}

// findFileRoutes reads each routes.ts that stands beside a root module, and the folder routes/ of Remix.
func (r *resolver) findFileRoutes(project *resolve.Project, scripts []*unit) {
	for _, root := range scripts {
		if !strings.Contains(root.path, "root.") || path.Base(moduleName(root.path)) != "root" || holdsTests(root.path) {
			continue
		}
		w := &fileRouter{folder: newFolder(r.passEvaluator(nil)), project: project, scripts: scripts, config: root, home: path.Dir(root.path)}
		w.readBody(root)
		w.refill()
		w.budget *= 10
		within := fileRoute{path: "/", layouts: []resolve.FileID{root.id}}
		if config := w.open(scriptAt(project, path.Join(w.home, "routes"))); config != nil && configuresRoutes(config) {
			w.config = config
			w.walk(w.defaultExport(config.id), within)
		} else if importsModule(root, "@remix-run/react") {
			w.addFolder(flatConvention, absent, within)
		}
		w.report()
	}
}

func configuresRoutes(u *unit) bool {
	return slices.ContainsFunc(u.Imports, func(imported facts.Import) bool {
		module := u.Str(imported.Path)
		return strings.HasPrefix(module, "@react-router/") || strings.HasPrefix(module, "@remix-run/") || module == "react-router-auto-routes"
	})
}

func (w *fileRouter) walk(t *term, in fileRoute) {
	if !w.descend() {
		return
	}
	defer w.ascend()
	switch {
	case t.kind == arrayTerm || t.kind == choiceTerm:
		for _, part := range t.parts {
			w.walk(part, in)
		}
	case t.kind == objectTerm && t.expr != 0:
		in.at = resolve.At(t.id, lineOf(t))
		own := w.shown(t, "path")
		w.add(in, w.home, own, w.shown(t, "file"), w.shown(t, "children"), own == absent && !w.shown(t, "index").isTrue())
	case t.kind == libraryTerm && t.expr != 0:
		w.helper(t, in)
	case t.kind == opaqueTerm && t.from != nil:
		w.walk(t.from, in)
	case t != absent:
		w.unread("computed routes")
	}
}

func (w *fileRouter) unread(name string) {
	w.config.found.Unsupported = append(w.config.found.Unsupported, web.Unsupported{Place: resolve.At(w.config.id, 1), Name: name, Capability: "routes"})
}

// helper reads a call of route, index, layout or prefix, or of a function that reads a folder.
func (w *fileRouter) helper(call *term, in fileRoute) {
	given, dir := w.argumentsOf(call), w.home
	if at := slices.IndexFunc(call.Calls, func(site facts.Site) bool { return site.Expr == call.expr }); at >= 0 {
		in.at = resolve.At(call.id, call.Calls[at].Line)
	}
	first, last := argumentAt(given, 0), argumentAt(given, len(given)-1)
	if last.kind == textTerm || last.kind == objectTerm {
		last = absent // a file or options, not children
	}
	if strings.HasPrefix(call.text, routeHelpers+"relative().") {
		dir = path.Dir(call.path) // as it is meant to be used
	}
	switch name := call.lastName(); {
	case call.isLibrary("@react-router/fs-routes#flatRoutes()"), call.isLibrary("@remix-run/fs-routes#flatRoutes()"):
		w.addFolder(flatConvention, first, in)
	case call.isLibrary("react-router-auto-routes#autoRoutes()"):
		w.addFolder(autoConvention, first, in)
	case name == "remixRoutesOptionAdapter":
		w.walk(w.call(first, unknownTerm), in)
	case call.isLibrary("remix-flat-routes#flatRoutes()"):
		w.addFolder(hybridConvention, argumentAt(given, 2), in)
	case !strings.HasPrefix(call.text, routeHelpers) && !strings.HasPrefix(call.text, "@remix-run/route-config#"):
		library, _ := splitOriginName(call.text)
		w.unread(library)
	case name == "route":
		w.add(in, dir, first, argumentAt(given, 1), last, first == absent)
	case name == "index":
		w.add(in, dir, absent, first, absent, false)
	case name == "layout":
		w.add(in, dir, absent, first, last, true)
	case name == "prefix":
		in.path = urls.Join(in.path, first.spelled())
		w.walk(last, in)
	}
}

func (w *fileRouter) add(route fileRoute, dir string, own, file, children *term, isPathless bool) {
	// A child's absolute path spells its parent's too.
	if text := own.optionalText(); strings.HasPrefix(text, strings.TrimSuffix(route.path, "/")+"/") {
		route.path = text
	} else {
		route.path = urls.Join(route.path, text)
	}
	route.module, route.isPathless = w.project.Find(path.Join(dir, file.spelled())), isPathless
	w.routes = append(w.routes, route)
	route.layouts = append(slices.Clip(route.layouts), route.module)
	w.walk(children, route)
}

// report makes a page of each route with a component, unless an index shows at its path.
// A module without one is a resource, whose loader and action are endpoints.
func (w *fileRouter) report() {
	base, _ := w.shown(w.defaultExport(scriptAt(w.project, path.Join(w.config.root, "react-router.config"))), "basename").orDefault().constant()
	covered := map[string][]resolve.FileID{}
	for _, route := range w.routes {
		if full := strings.TrimSuffix(route.path, "/"); !route.isPathless {
			covered[full] = append(covered[full], route.layouts...)
		}
	}
	for _, route := range w.routes {
		if route.isPathless || route.module != resolve.NoFile && slices.Contains(covered[strings.TrimSuffix(route.path, "/")], route.module) {
			continue
		}
		w.refill()
		full := urls.Join(strings.TrimSuffix(urls.Join(base, route.path), "/"))
		page := web.Route{Place: route.at, Framework: reactRouter, Method: web.PageMethod, Path: urls.Spell(full), Partial: urls.HasHole(full)}
		component := w.defaultExport(route.module)
		if module := w.open(route.module); component == absent && module != nil {
			w.addResource(page, module)
			continue
		}
		if own := w.componentIn(component); own.decl != 0 {
			if page.Handler = w.project.Ref(own.public()); page.Place == resolve.At(own.id, 1) {
				page.Line = own.get().Line
			}
		}
		for _, layout := range route.layouts {
			if around := w.componentIn(w.defaultExport(layout)); around.decl != 0 {
				page.Components = append(page.Components, w.project.Ref(around.public()))
			}
		}
		w.config.found.Routes = append(w.config.found.Routes, page)
	}
}

// addResource reports an action as POST, although it takes every method that changes something.
func (w *fileRouter) addResource(route web.Route, module *unit) {
	for _, export := range [][2]string{{"loader", "GET"}, {"action", "POST"}} {
		if handler := w.exported(module, export[0]); handler != absent {
			route.Place, route.Method, route.Handler = resolve.At(module.id, max(1, exportLine(module, export[0]))), export[1], web.Ref{}
			if handler.kind == functionTerm {
				route.Handler = w.project.Ref(handler.public())
			}
			w.config.found.Routes = append(w.config.found.Routes, route)
		}
	}
}
