package link

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

const (
	reactRouter  = "React Router"
	littleRouter = "Redux Little Router"
)

var (
	reactRouterModules = wordSet("react-router react-router-dom react-router/dom react-router-native react-router-config react-router-dom-v5-compat redux-little-router")
	// routerFunctions take routes, as objects or as elements.
	routerFunctions = wordSet("createBrowserRouter createHashRouter createMemoryRouter useRoutes createRoutesFromElements createRoutesFromChildren renderRoutes")
	routerElements  = wordSet("Route Routes Switch IndexRoute Fragment RelativeFragment AbsoluteFragment")
	routerRoots     = wordSet("BrowserRouter HashRouter Router")
)

// routerExport returns the name under which a router's library exports a term, or "".
func routerExport(t *term) string {
	if library, chain := splitOriginName(t.origin()); len(chain) == 1 && reactRouterModules[library] {
		return chain[0]
	}
	return ""
}

// declaresRoutes reports whether a file imports what routes are written with.
func declaresRoutes(u *unit) bool {
	return slices.ContainsFunc(u.Imports, func(imported facts.Import) bool {
		name := u.Str(imported.Name)
		return reactRouterModules[u.Str(imported.Path)] && (routerElements[name] || routerRoots[name] || routerFunctions[name] || name == model.WholeModule)
	})
}

// pageTree is what lies under one element or call of a router.
type pageTree struct {
	root      exprKey
	pages     []web.Route
	reached   []exprKey // the elements and calls within it
	basenames []string  // that of the router at the root, if there is one
	// isRooted says that a route has an absolute path, and mounts that one below "/" ends in a splat.
	isRooted, mounts bool
}

// findRouterPages walks from each element and call that may hold routes. One that
// another reaches is part of that one, and has its paths from there.
func (r *resolver) findRouterPages(project *resolve.Project, scripts []*unit) {
	if r.passes.ReadsRouters = slices.ContainsFunc(scripts, declaresRoutes); !r.passes.ReadsRouters {
		return
	}
	trees := make([][]pageTree, len(scripts))
	project.Each(len(scripts), func(i int) { trees[i] = r.pageTrees(project, scripts[i]) })
	reachedBy := map[exprKey][]*pageTree{}
	all := slices.Concat(trees...)
	basenames := map[string][]string{} // by package
	for i := range all {
		basenames[all[i].root.root] = append(basenames[all[i].root.root], all[i].basenames...)
		for _, inner := range all[i].reached {
			reachedBy[inner] = append(reachedBy[inner], &all[i])
		}
	}
	mounts := map[string]bool{} // by package
	for _, tree := range all {
		mounts[tree.root.root] = mounts[tree.root.root] || tree.isRooted && tree.mounts
	}
	for _, tree := range all {
		if !slices.ContainsFunc(reachedBy[tree.root], func(outer *pageTree) bool { return !slices.Contains(tree.reached, outer.root) }) {
			// Relative routes that the main ones do not reach lie under one of their splats.
			for i := 0; i < len(tree.pages) && !tree.isRooted && len(tree.basenames) == 0 && mounts[tree.root.root]; i++ {
				tree.pages[i].Partial = true
			}
			tree.root.found.Routes = append(tree.root.found.Routes, underBasename(tree, basenames[tree.root.root])...)
		}
	}
}

// underBasename puts pages under their router's basename, or else under the one
// that all routers of their package share.
func underBasename(tree pageTree, ofPackage []string) []web.Route {
	if len(tree.basenames) > 0 {
		ofPackage = tree.basenames
	}
	if names := slices.Compact(slices.Clone(ofPackage)); len(names) == 1 && names[0] != "" {
		for i := range tree.pages {
			tree.pages[i].Path = strings.TrimSuffix(urls.Join(names[0], tree.pages[i].Path), "/")
		}
	}
	return tree.pages
}

// basenameIn returns "" for a basename that is left to the deployment.
func (w *pageWalker) basenameIn(options *term) string {
	name, _ := w.field(options, "basename").orDefault().constant()
	return strings.Trim(name, "/")
}

func (r *resolver) pageTrees(project *resolve.Project, u *unit) (trees []pageTree) {
	if holdsTests(u.path) || strings.HasSuffix(moduleName(u.path), ".stories") {
		return nil
	}
	var w *pageWalker
	declares := declaresRoutes(u)
	for id := range u.Exprs {
		x := &u.Exprs[id]
		switch {
		case x.Kind == model.Markup && x.X != 0:
			if !declares && !hasAttribute(u, x.X, "path") {
				continue
			}
		case x.Kind != facts.Call || !declares || !routerFunctions[importedAs(u, model.Callee(u.File, facts.ExprID(id)))]:
			continue
		}
		if w == nil {
			w = &pageWalker{folder: newFolder(r.passEvaluator(nil)), project: project}
		}
		w.refill()
		w.budget *= 10
		w.tree = pageTree{root: exprKey{u, facts.ExprID(id)}}
		root := w.fold(u, facts.ExprID(id), nil)
		if root.kind == markupTerm {
			if name := routerExport(w.tagOf(root)); routerRoots[name] {
				w.tree.basenames = []string{w.basenameIn(w.propsOf(root))}
			} else if !routerElements[name] && !hasAttribute(u, x.X, "path") {
				continue
			}
		} else if root.kind == libraryTerm && strings.HasSuffix(root.text, "Router()") {
			w.tree.basenames = []string{w.basenameIn(argumentAt(w.argumentsOf(root), 1))}
		}
		if w.walk(root, pageContext{}); len(w.tree.pages)+len(w.tree.basenames) > 0 {
			trees = append(trees, w.tree)
		}
	}
	return trees
}

// importedAs returns the name that a callee is exported under.
func importedAs(u *unit, callee facts.ExprID) string {
	x := &u.Exprs[callee]
	if decl := &u.Decls[x.Decl]; x.Kind == facts.Ident && decl.Kind == facts.Imported {
		x = &u.Exprs[decl.Value]
	}
	return u.Str(x.Name)
}

func attributesOf(u *unit, call facts.ExprID) facts.ExprID { return u.ExprList(u.Exprs[call].Args)[0] }

func hasAttribute(u *unit, call facts.ExprID, name string) bool {
	return ownPair(&term{kind: objectTerm, symbol: symbol{unit: u}, expr: attributesOf(u, call)}, name) != nil
}

type pageWalker struct {
	*folder
	project *resolve.Project
	tree    pageTree
	inside  []symbol // the components that are being walked
}

// pageContext is what the routes around a route give it.
type pageContext struct {
	// base is before every path, and parent before a relative one.
	base, parent string
	layouts      []web.Ref
	objects      bool // object literals are routes here
	rendered     bool // this is what a route renders, which may hold further routes
}

func (w *pageWalker) tagOf(element *term) *term {
	if call := element.Exprs[element.expr].X; call != 0 {
		return w.fold(element.unit, model.Callee(element.File, call), element.scope)
	}
	return absent
}

func (w *pageWalker) propsOf(element *term) *term {
	return w.fold(element.unit, attributesOf(element.unit, element.Exprs[element.expr].X), element.scope)
}

func (w *pageWalker) childrenOf(element *term) *term {
	return &term{kind: arrayTerm, parts: w.foldAll(element.unit, element.Exprs[element.expr].Args, element.scope)}
}

func (w *pageWalker) walk(t *term, in pageContext) {
	if !w.descend() {
		return
	}
	defer w.ascend()
	switch t.kind {
	case arrayTerm, choiceTerm:
		for _, part := range t.parts {
			w.walk(part, in)
		}
	case libraryTerm:
		if t.expr != 0 && routerFunctions[routerExport(t.from)] {
			w.tree.reached = append(w.tree.reached, exprKey{t.unit, t.expr})
			in.objects, in.rendered = true, false
			w.walk(argumentAt(w.argumentsOf(t), 0), in)
		}
	case objectTerm:
		if in.objects && t.expr != 0 {
			w.route(t, firstGiven(w.shown(t, "children"), w.shown(t, "routes")), lineOf(t), in)
		}
	case markupTerm:
		w.tree.reached = append(w.tree.reached, exprKey{t.unit, t.expr})
		w.element(t, in)
	}
}

// lineOf returns the line of a route's path, or else of its first field.
func lineOf(route *term) uint32 {
	if pair := ownPair(route, "path"); pair != nil {
		return uint32(pair.Decl)
	}
	for _, id := range route.ExprList(route.Exprs[route.expr].Args) {
		if route.Exprs[id].Kind == facts.Pair {
			return uint32(route.Exprs[id].Decl)
		}
	}
	return 1
}

func (w *pageWalker) element(element *term, in pageContext) {
	tag := w.tagOf(element)
	line := func() uint32 {
		at := slices.IndexFunc(element.Calls, func(site facts.Site) bool { return site.Expr == element.Exprs[element.expr].X })
		if at < 0 {
			return 1
		}
		return element.Calls[at].Line
	}
	switch name := routerExport(tag); {
	case strings.HasSuffix(name, "Fragment"):
		w.fragment(element, name, line(), in)
	case name == "Route" || name == "IndexRoute" || tag != absent && w.isCustomRoute(element, tag):
		props := w.propsOf(element)
		if name == "IndexRoute" {
			w.page(props, absent, resolve.At(element.id, line()), urls.Join(in.base, in.parent), in)
			return
		}
		w.route(props, w.childrenOf(element), line(), in)
	default:
		w.walk(w.childrenOf(element), in)
		if in.rendered {
			w.walkComponent(tag, in)
		}
	}
}

// isCustomRoute recognises an element with a path whose component renders a Route.
func (w *pageWalker) isCustomRoute(element, tag *term) bool {
	component := w.componentIn(tag)
	if component.decl == 0 || !declaresRoutes(component.unit) || w.shown(w.propsOf(element), "path") == absent {
		return false
	}
	return slices.ContainsFunc(component.Calls, func(site facts.Site) bool {
		return site.Role == model.RenderCall && site.Line >= component.get().Line && site.Line <= component.get().EndLine &&
			importedAs(component.unit, model.Callee(component.File, site.Expr)) == "Route"
	})
}

// maxNestedRouters bounds the components through which routes are nested.
const maxNestedRouters = 6

// walkComponent walks what a component renders, for the routes nested in it.
func (w *pageWalker) walkComponent(tag *term, in pageContext) {
	component := w.componentIn(tag)
	if component.decl == 0 || len(w.inside) >= maxNestedRouters || slices.Contains(w.inside, component) || !declaresRoutes(component.unit) {
		return
	}
	w.inside = append(w.inside, component)
	body := component
	if component.get().Kind == facts.Class {
		body.decl = component.members[memberKey{component.decl, "render"}]
	}
	w.walk(w.fold(body.unit, body.get().Value, nil), in)
	w.inside = w.inside[:len(w.inside)-1]
}

// route reads a route object or the attributes of a Route.
func (w *pageWalker) route(props, children *term, line uint32, in pageContext) {
	at, paths := resolve.At(props.id, line), w.shown(props, "path")
	if paths.kind == arrayTerm {
		paths = choice(paths.parts...)
	}
	isIndex := ownPair(props, "index") != nil && w.field(props, "index").text != "false" || w.field(props, "index").text == "true"
	if paths.kind == opaqueTerm && len(paths.open) > 0 && w.isProp(paths.open[0].symbol) {
		return // a custom route, whose users give the path
	}
	for _, option := range paths.options() {
		own := ""
		if option != absent {
			own = option.spelled()
		}
		w.tree.isRooted = w.tree.isRooted || strings.HasPrefix(own, "/") && hasWords(strings.TrimSuffix(own, "*"))
		w.tree.mounts = w.tree.mounts || len(own) > len("/*") && strings.HasSuffix(own, "/*")
		inner := in
		inner.parent, inner.rendered = joinRoute(in.parent, own), false
		inner.layouts = slices.Concat(in.layouts, w.refs(w.rendered(props, absent)))
		if len(in.base) > 1 && strings.HasPrefix(own, in.base) {
			inner.base = "" // before version 6, a nested path is spelled in full
		}
		full, before := urls.Join(inner.base, inner.parent), len(w.tree.pages)
		inner.parent = strings.TrimSuffix(inner.parent, "*")
		w.walk(children, inner)
		nested := w.tree.pages[before:]
		if (option == absent || own == "" && len(nested) > 0) && !isIndex || slices.ContainsFunc(nested, func(page web.Route) bool { return samePage(page.Path, urls.Spell(full)) }) {
			continue
		}
		if len(nested) > 0 {
			if children = absent; len(inner.layouts) == len(in.layouts) {
				continue // a prefix
			}
		}
		w.page(props, children, at, full, in)
	}
}

func samePage(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// isProp reports whether a parameter is that of a component, not of a callback.
func (w *pageWalker) isProp(param symbol) bool {
	function := &param.Decls[param.get().Parent]
	return function.Kind != facts.Lambda || param.Decls[function.Parent].Is(facts.Listed) && !param.Decls[function.Parent].Is(model.Signature)
}

// joinRoute puts a path under its parent's, unless it is absolute. Before version
// 6, a nested path starts with the match's own.
func joinRoute(parent, own string) string {
	for _, match := range []string{urls.Hole("path"), urls.Hole("url")} {
		if rest, found := strings.CutPrefix(own, match); found && parent != "" {
			return urls.Join(parent, rest)
		}
	}
	if strings.HasPrefix(own, "/") {
		return own
	}
	return urls.Join(parent, own)
}

// page reports a page, and then the routes within what it renders.
func (w *pageWalker) page(props, children *term, at web.Place, path string, in pageContext) {
	components := w.rendered(props, children)
	inner := pageContext{parent: path, layouts: slices.Concat(in.layouts, w.refs(components)), rendered: true}
	if base, isSplat := strings.CutSuffix(path, "*"); isSplat && strings.HasSuffix(base, "/") {
		inner.base, inner.parent = base, ""
	}
	before := len(w.tree.pages)
	for _, component := range components {
		w.walkComponent(&term{kind: functionTerm, symbol: component}, inner)
	}
	w.walk(w.shown(props, "element"), pageContext{base: inner.base, parent: inner.parent, layouts: in.layouts})
	// A splat that holds further routes is only their mount.
	if inner.base == "" || len(w.tree.pages) == before {
		w.addPage(reactRouter, at, path, components, in)
	}
}

func (w *pageWalker) addPage(framework string, at web.Place, path string, components []symbol, in pageContext) {
	if path != "/" {
		path = strings.TrimSuffix(path, "/")
	}
	page := web.Route{Place: at, Framework: framework, Method: web.PageMethod, Path: urls.Spell(path), Partial: urls.HasHole(path), Components: in.layouts}
	if refs := w.refs(components); len(refs) > 0 {
		page.Handler, page.Components = refs[len(refs)-1], slices.Concat(in.layouts, refs[:len(refs)-1])
	}
	w.tree.pages = append(w.tree.pages, page)
}

// fragment reads a Fragment of Redux Little Router, whose routes nest by joining.
func (w *pageWalker) fragment(element *term, name string, line uint32, in pageContext) {
	children, paths := w.childrenOf(element), w.shown(w.propsOf(element), "forRoute")
	if paths == absent {
		w.walk(children, in)
	}
	if name == "AbsoluteFragment" {
		in.parent = ""
	}
	for _, own := range paths.texts() {
		inner, before := in, len(w.tree.pages)
		inner.parent, inner.rendered = urls.Join(in.parent, own), true
		w.walk(children, inner)
		if !slices.ContainsFunc(w.tree.pages[before:], func(page web.Route) bool { return samePage(page.Path, urls.Spell(inner.parent)) }) {
			w.addPage(littleRouter, resolve.At(element.id, line), inner.parent, w.componentsOf(children, nil), in)
		}
	}
}
