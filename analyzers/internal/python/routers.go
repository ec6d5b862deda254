package python

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file joins applications, routers and blueprints by their mounts.

// routerID is the call that makes a router, and the call of the factory around it.
type routerID struct{ made, via place }

// registration is a call or a decorator that adds something to a router.
type registration struct {
	call invocation
	name string
	// decorated is the function or class below a decorator.
	decorated resolve.Symbol
	// child is the router that a mount adds.
	child *term
	// at is the call that supplies the path: this one, or that of the helper around it.
	at place
}

// scopeOfRoutes is what a router has from those above it.
type scopeOfRoutes struct {
	prefix  string
	guards  []web.Auth
	partial bool
	above   []place
	// namespace is what the names of Django's patterns start with.
	namespace string
}

type routerGraph struct {
	*tracer
	routers    []*term
	registered map[routerID][]registration
	mounted    map[place]bool
	visits     int
}

// maxVisits bounds the walk through routers that are mounted many times over.
const maxVisits = 200000

var (
	isRouterClass = wordSet(`fastapi.FastAPI fastapi.APIRouter flask.Flask flask.Blueprint
		flask_restful.Api flask_restx.Api flask_restx.Namespace`)
	isVerb            = wordSet("get post put patch delete head options trace")
	decoratesOnRouter = wordSet("route api_route websocket middleware before_request before_app_request resource")
	registersOnRouter = wordSet(`add_api_route add_route add_api_websocket_route add_middleware add_url_rule add_resource
		before_request before_app_request`)
	mountsRouter = wordSet("include_router mount register_blueprint add_namespace init_app Api")
)

// routerClass returns the library's class of a router, or "".
func (t *tracer) routerClass(object *term) string {
	for _, class := range t.classesOf(object) {
		if isRouterClass(shortName(class)) {
			return shortName(class)
		}
	}
	return ""
}

func (g *routerGraph) idOf(router *term) routerID {
	id := routerID{made: router.call.place}
	if id.made.id == 0 {
		// Nothing shows where it is made, so it is known by its parameter or its class.
		origin := cmp.Or(router.open, router.symbol)
		return routerID{via: place{origin.File, facts.ExprID(origin.Decl)}}
	}
	if factory := router.call.env.find(resolve.Symbol{File: id.made.file, Decl: g.siteOf(id.made).Owner}); factory != nil {
		id.via = factory.call.place
	}
	return id
}

func (t *tracer) reportRouters() {
	g := &routerGraph{tracer: t, registered: map[routerID][]registration{}, mounted: map[place]bool{}}
	for _, file := range t.registrars() {
		for id, decorated := range registrationsIn(t.body(file)) {
			g.register(place{file, id}, resolve.Symbol{File: file, Decl: decorated})
		}
	}
	madeByFactory := map[place]bool{}
	for _, router := range g.routers {
		id := g.idOf(router)
		madeByFactory[id.made] = madeByFactory[id.made] || id.via.id != 0
	}
	for _, router := range g.routers {
		id, class := g.idOf(router), g.routerClass(router)
		if !g.mounted[id.made] && (id.via.id != 0 || !madeByFactory[id.made]) {
			isApplication := class == "fastapi.FastAPI" || class == "flask.Flask"
			g.walk(router, absent, scopeOfRoutes{partial: !isApplication})
		}
	}
}

// registrationsIn yields the decorators that may add something to a router, with what they decorate, and then such calls.
func registrationsIn(source *facts.File) iter.Seq2[facts.ExprID, facts.DeclID] {
	return func(yield func(facts.ExprID, facts.DeclID) bool) {
		for id := range source.Decls {
			for _, annotation := range source.ExprList(source.Decls[id].Annotations) {
				if name := source.Str(source.Exprs[annotation].Name); (isVerb(name) || decoratesOnRouter(name)) && !yield(annotation, facts.DeclID(id)) {
					return
				}
			}
		}
		for _, site := range source.Calls {
			call := &source.Exprs[site.Expr]
			name := source.Str(call.Name)
			registers := call.Args != 0 && (registersOnRouter(name) || mountsRouter(name)) ||
				source.Exprs[call.X].Kind == facts.Call && (isVerb(name) || name == "route")
			if registers && !yield(site.Expr, 0) {
				return
			}
		}
	}
}

func hasRegistrations(source *facts.File) bool {
	for range registrationsIn(source) {
		return true
	}
	return false
}

// unseenParents stand for a parameter on which a router is mounted, as in a plugin's hook. The mount's prefix still counts.
var unseenParents = map[string]string{"register_blueprint": "flask.Blueprint()", "include_router": "fastapi.APIRouter()"}

func (g *routerGraph) register(at place, decorated resolve.Symbol) {
	g.inContexts(at, func(call invocation, chain []caller, final bool) resolve.Symbol {
		added := registration{call: call, name: g.calledName(at), decorated: decorated}
		// In `router.get("/a")(handler)` the decorator is applied by hand.
		if inner := g.facts(at.file).Exprs[at.id].X; !decorated.Exists() && g.facts(at.file).Exprs[inner].Kind == facts.Call {
			added.call, added.decorated = g.invocationAt(place{at.file, inner}, call.env), g.arg(call, 0, "").one().symbol
		}
		parent, children := g.calledOn(added.call), absent
		switch added.name {
		case "Api":
			parent, children = g.arg(call, 0, "app"), g.trace(at.file, at.id, call.env)
		case "init_app":
			if parent, children = g.arg(call, 0, "app"), parent; g.routerClass(children.one()) == "" {
				return resolve.Symbol{}
			}
		case "mount":
			children = g.arg(call, 1, "app")
		case "include_router", "register_blueprint", "add_namespace":
			children = cmp.Or(g.given(call, 0, "router"), g.arg(call, 0, "blueprint"))
		}
		if wanted := cmp.Or(parent.one().open, children.one().open); wanted.Exists() && !final {
			return wanted
		}
		if added.at = added.call.place; len(chain) > 0 && !decorated.Exists() && g.arg(g.invocationAt(added.at, nil), 0, "").one().kind == termUnknown {
			added.at = chain[0].at
		}
		if unseen := parent.one(); unseen.kind == termUnknown && unseen.open.Exists() && unseenParents[added.name] != "" {
			parent = &term{kind: termLibrary, name: unseenParents[added.name], open: unseen.open}
		}
		for _, router := range parent.alternatives() {
			if g.routerClass(router) != "" {
				g.add(router, added, children)
			}
		}
		return resolve.Symbol{}
	})
}

func (g *routerGraph) add(router *term, added registration, children *term) {
	id := g.idOf(router)
	if _, known := g.registered[id]; !known {
		g.routers, g.registered[id] = append(g.routers, router), nil
	}
	if !mountsRouter(added.name) {
		g.registered[id] = append(g.registered[id], added)
		return
	}
	for _, added.child = range g.items(children) {
		if g.routerClass(added.child) != "" && added.child.call.id != 0 {
			g.registered[id], g.mounted[added.child.call.place] = append(g.registered[id], added), true
		}
	}
}

// registrationsOf returns what is added to a router, inside its factory or outside.
func (g *routerGraph) registrationsOf(router *term) []registration {
	id := g.idOf(router)
	all := slices.Clone(g.registered[id])
	if id.via.id != 0 && id.made.id != 0 {
		for _, inside := range g.registered[routerID{made: id.made}] {
			inside.call.env = cmp.Or(inside.call.env, router.call.env)
			all = append(all, inside)
		}
	}
	return all
}

// walk reports the routes of a router. Replaced is the prefix that its mount gives it in place of its own.
func (g *routerGraph) walk(router, replaced *term, scope scopeOfRoutes) {
	if g.visits++; g.visits > maxVisits || len(scope.above) > maxFrames*2 || slices.Contains(scope.above, router.call.place) {
		return
	}
	scope.above = append(slices.Clone(scope.above), router.call.place)
	if strings.HasPrefix(g.routerClass(router), "fastapi.") {
		g.walkFastAPI(router, scope)
	} else {
		g.walkFlask(router, replaced, scope)
	}
}

// mountArgument returns an argument of a mount. In a loop over a table it is the
// one in the row of the mounted router.
func (g *routerGraph) mountArgument(mount registration, position int, keyword string) *term {
	given, routers := g.arg(mount.call, position, keyword), g.arg(mount.call, 0, "")
	if given.kind != termEither || routers.kind != termEither {
		return given
	}
	if row := slices.Index(routers.parts, mount.child); row >= 0 && len(given.parts) == len(routers.parts) {
		return given.parts[row]
	}
	return given
}

func (s scopeOfRoutes) with(prefix string, guards ...web.Auth) scopeOfRoutes {
	if prefix != "" {
		s.prefix = urls.Join(s.prefix, prefix)
	}
	s.guards = slices.Concat(s.guards, guards)
	return s
}

// addRoute completes a route with its handler and the parameters in its path, and reports it.
func (t *tracer) addRoute(route web.Route, handler *term) {
	switch {
	case handler.kind == termFunction && !t.project.Decl(handler.symbol).Is(facts.Listed):
		decl := t.project.Decl(handler.symbol)
		route.Inline = web.Lines{File: int32(handler.symbol.File), First: decl.Line, Last: decl.EndLine}
	case handler.symbol.Exists():
		route.Handler = t.project.Ref(handler.symbol)
	default:
		route.HandlerName = t.displayName(handler)
	}
	route.Parameters = slices.Clone(route.Parameters)
	for _, piece := range strings.Split(route.Path, "<")[1:] {
		if inside, _, closed := strings.Cut(piece, ">"); closed {
			colon := strings.LastIndexByte(inside, ':')
			route.Parameters = append(route.Parameters, web.Parameter{
				Name: inside[colon+1:], Location: "path", Type: inside[:max(colon, 0)], Required: true,
			})
		}
	}
	route.Partial = route.Partial || urls.HasHole(route.Path)
	route.Path, route.Method = urls.Spell(urls.Join(route.Path)), strings.ToUpper(route.Method)
	if handler.kind == termFunction {
		t.addStatuses(&route, handler.symbol)
	}
	route.Guards = settled(t.coveredBy(route.Guards, asked{route: &route, name: t.displayName(handler)}))
	t.out.Routes = append(t.out.Routes, route)
}

// methodsIn returns the methods in a list, or the fallback if there is none. ANY stands for unknown ones.
func (t *tracer) methodsIn(list *term, fallback ...string) (methods []string) {
	for _, item := range t.items(list) {
		if item.kind == termText && !urls.HasHole(item.name) {
			methods = append(methods, strings.ToLower(item.name))
		} else if name := strings.ToLower(item.nameIn("http")); isVerb(name) {
			methods = append(methods, name)
		} else {
			return []string{"any"}
		}
	}
	if len(methods) == 0 {
		return fallback
	}
	return methods
}

var allVerbs = []string{"get", "post", "put", "patch", "delete", "head", "options"}

// ownMethod returns a method that a class of the project declares or inherits from the project, or absent.
func (t *tracer) ownMethod(class *term, name string) *term {
	if class.kind == termClass || class.kind == termInstance {
		if method := t.classAttribute(class, class.symbol, name, 0).one(); method.kind == termFunction {
			return method
		}
	}
	return absent
}

// ownField returns an attribute as a class body of the project assigns it, or absent.
func (t *tracer) ownField(class *term, name string) *term {
	if class.kind != termClass {
		return absent
	}
	found := t.lookup(class.symbol, name, 0)
	for found.field.Exists() && !t.project.Decl(found.field).Is(isClassLevel) {
		found = t.lookup(class.symbol, name, found.next)
	}
	if !found.field.Exists() {
		return absent
	}
	source, value := t.facts(found.field.File), t.project.Decl(found.field).Value
	// What methods assign comes before the value of the class body.
	if e := &source.Exprs[value]; e.Kind == facts.Either && t.ownMethod(class, choosesPermissions) != absent && len(source.ExprList(e.Args)) == 2 {
		value = source.ExprList(e.Args)[1]
	}
	return t.trace(found.field.File, value, nil)
}

// maxTypeNesting bounds the type arguments that are spelled.
const maxTypeNesting = 4

// typeName spells a type without its modules, or returns "".
func (t *tracer) typeName(v *term, depth int) string {
	switch v = v.one(); {
	case depth > maxTypeNesting:
	case v.kind == termClass || v.kind == termLibrary && !v.isResult():
		return t.displayName(v)
	case v.is("None"):
		return v.name
	case v.kind == termOperator:
		return t.typeName(v.parts[0], depth+1) + " | " + t.typeName(v.parts[1], depth+1)
	case v.kind == termIndex && t.displayName(v.of) == "Annotated":
		return t.typeName(t.arg(v.call, 0, ""), depth+1)
	case v.kind == termIndex:
		var arguments []string
		for _, argument := range t.traceAll(v.call) {
			arguments = append(arguments, cmp.Or(t.typeName(argument, depth+1), "..."))
		}
		return t.displayName(v.of) + "[" + strings.Join(arguments, ", ") + "]"
	}
	return ""
}
