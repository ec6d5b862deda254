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
	expressName = "Express"
	fastifyName = "Fastify"
	nestName    = "NestJS"
	nextName    = "Next.js"
)

// serverMakers are the calls that make an application or a router.
var serverMakers = map[string]string{
	"express#": expressName, "express#Router": expressName, "express-promise-router#": expressName,
	"fastify#": fastifyName, "fastify#fastify": fastifyName, "@nestjs/core#NestFactory.create": nestName,
}

// unreadServers are the libraries that declare routes in ways that are not read.
var unreadServers = wordSet(`koa @koa/router koa-router @hapi/hapi hapi hono restify polka h3 elysia sails @tinyhttp/app
	@adonisjs/core @feathersjs/feathers @loopback/rest @tsed/common @tsed/schema tsoa routing-controllers
	inversify-express-utils @overnightjs/core @trpc/server @ts-rest/express @ts-rest/fastify @ts-rest/nest itty-router
	next-connect egg moleculer-web hyper-express @nestjsx/crud @dataui/crud express-openapi fastify-openapi-glue
	finale-rest epilogue express-restify-mongoose`)

// serverTables is what the whole project shows of its servers.
type serverTables struct {
	UsesDatabase  bool
	UsesSupertest bool
	// Injecting are the packages that use Fastify, and Injectors their tests' wrappers of inject.
	Injecting map[string]bool
	Injectors map[string]map[string]bool
	// Decorations gives the library's value that a Fastify instance is decorated with.
	Decorations map[string]map[string]string
}

func putWithin[V any](byPackage *map[string]map[string]V, key globalKey, value V) {
	names := (*byPackage)[key.root]
	put(&names, key.name, value)
	put(byPackage, key.root, names)
}

// digestFor covers what the linking of one file takes from the tables.
func (t *serverTables) digestFor(u *unit) (digest resolve.Digest) {
	if t.UsesDatabase {
		for name, origin := range t.Decorations[u.root] {
			digest += resolve.Digest(0).Text(name).Text(origin)
		}
	}
	if holdsTests(u.path) {
		for name := range t.Injectors[u.root] {
			digest += resolve.Digest(0).Text(name)
		}
		digest = digest.Flag(t.UsesSupertest).Flag(t.Injecting[u.root])
	}
	return digest.Flag(t.UsesDatabase)
}

// libraryOf returns the package that an external specifier names.
func libraryOf(specifier string) string {
	pieces := strings.SplitN(specifier, "/", 3)
	if len(pieces) > 1 && strings.HasPrefix(specifier, "@") {
		return specifier[:len(pieces[0])+1+len(pieces[1])]
	}
	return pieces[0]
}

func serverFrameworkOf(library string) string {
	switch {
	case library == "express" || library == "express-promise-router":
		return expressName
	case strings.HasPrefix(library, "fastify") || strings.HasPrefix(library, "@fastify/"):
		return fastifyName
	case strings.HasPrefix(library, "@nestjs/"):
		return nestName
	}
	return ""
}

// libraryUse is what a file's imports of libraries tell of its package.
type libraryUse struct {
	framework                         string
	database, supertest, inject, next bool
}

func (u *unit) libraryUse() (use libraryUse) {
	for specifier, to := range u.modules {
		if to.external {
			library := libraryOf(u.Str(specifier))
			framework := serverFrameworkOf(library)
			use.framework = max(use.framework, framework)
			use.database = use.database || databaseLibraries[library] != ""
			use.supertest = use.supertest || library == "supertest"
			use.inject = use.inject || framework == fastifyName || library == "@nestjs/platform-fastify"
			use.next = use.next || library == "next"
		}
	}
	return use
}

// findServers runs the start-up of the project's servers, if it has any.
func (r *resolver) findServers(scripts []*unit) {
	for _, u := range scripts {
		r.servers.UsesDatabase, r.servers.UsesSupertest = r.servers.UsesDatabase || u.uses.database, r.servers.UsesSupertest || u.uses.supertest
		if u.uses.inject {
			put(&r.servers.Injecting, u.root, true)
		}
	}
	for _, u := range scripts {
		r.servers.addInjectors(u)
	}
	for _, result := range r.startGroups(r.splitGroup(r.wholeGroup(scripts))) {
		for _, route := range result.Routes {
			out := &r.unitOf(resolve.FileID(route.File)).found
			out.Routes = append(out.Routes, route)
		}
		for _, gap := range result.Unsupported {
			out := &r.unitOf(resolve.FileID(gap.File)).found
			out.Unsupported = append(out.Unsupported, gap)
		}
		for root, names := range result.Decorations {
			for name, origin := range names {
				putWithin(&r.servers.Decorations, globalKey{root, name}, origin)
			}
		}
	}
}

func (r *resolver) startGroup(g *serverGroup) groupResult {
	reads := r.project.NewReads()
	w := &startup{
		folder: newFolder(newEvaluator(r, nil, reads)), near: g.near, outlines: map[*unit]*runOutline{}, latest: map[symbol]*scope{},
		running: map[symbol]bool{}, called: map[symbol]bool{}, verdicts: map[*term]guardVerdict{},
	}
	w.effects, w.maxNesting, w.readsBodies = w, maxStartupNesting, true
	if len(w.near) > 0 {
		w.start(g.units, g.frameworks)
	}
	w.nextRoutes(g.units, g.nextRoots)
	w.result.Reads = slices.Clone(reads.Keys())
	return w.result
}

// nearKey names a file whose importers may build routers.
func nearKey(identity resolve.Digest) resolve.Key { return identity.Number(int(nearTable)).Key() }

func (w *startup) start(units []*unit, frameworks map[string]string) {
	for _, u := range units {
		if w.near[u] {
			w.top(u)
		}
	}
	for _, u := range units {
		if frameworks[u.root] != "" || w.near[u] {
			w.entry(u, func() { w.runUncalled(u, frameworks[u.root]) })
		}
	}
	// What is mounted nowhere, such as routers that only mount each other, comes last.
	for _, mounted := range []bool{false, true} {
		for _, router := range w.routers {
			if router.mounted == mounted && !router.reported && !w.called[router.guess] {
				w.reportRouter(router)
			}
		}
	}
	w.nestRoutes(units)
	for key, v := range w.decorations {
		if v.kind == libraryTerm {
			putWithin(&w.result.Decorations, key, v.text)
		}
	}
}

// entry does some work within a budget, and says so if that ran out.
func (w *startup) entry(u *unit, work func()) {
	w.refuel()
	w.budget = startupBudget
	if work(); w.budget <= 0 {
		w.giveUp(resolve.At(u.id, 1))
	}
}

func (w *startup) giveUp(at web.Place) {
	w.open(resolve.FileID(at.File))
	w.result.Unsupported = append(w.result.Unsupported, web.Unsupported{Place: at, Name: "oversized-router", Capability: "routes"})
}

// runUncalled runs the functions that register routes but that no call led to:
// exported factories, plugins for a command-line runner, and callbacks.
func (w *startup) runUncalled(u *unit, framework string) {
	done := map[facts.DeclID]bool{0: true}
	for _, site := range u.Calls {
		if !w.mayRegister(u, site.Expr) {
			continue
		}
		function := bodyOf(u, site.Owner)
		if done[function.decl] || w.called[function] || !function.get().Is(model.Signature) {
			continue
		}
		done[function.decl], w.guess = true, function
		v := w.foldDecl(function, nil)
		if parent := (symbol{u, function.get().Parent}); parent.get().Kind == facts.Class && !function.get().Is(facts.Static) {
			v.from = instanceOf(parent)
		}
		var arguments []*term
		for _, param := range u.DeclList(function.get().Params) {
			arguments = append(arguments, w.strayRouter(symbol{u, param}, framework))
		}
		wasNear := w.near[u]
		w.near[u] = true
		w.call(v, arguments...)
		w.near[u], w.guess = wasNear, symbol{}
	}
}

// isSpelledAsRegistering reports whether a call has the name and the arguments of a router's.
func isSpelledAsRegistering(u *unit, call facts.ExprID) bool {
	callee := &u.Exprs[model.Callee(u.File, call)]
	name := u.Str(callee.Name)
	return callee.Kind == facts.Member && (name == "use" || name == "register" || name == "route" || name == "setGlobalPrefix" ||
		routeVerbs[name] && len(u.ExprList(u.Exprs[call].Args)) > 1)
}

func (w *startup) mayRegister(u *unit, call facts.ExprID) bool {
	if isSpelledAsRegistering(u, call) {
		return true
	}
	if !w.near[u] || u.Decls[model.Root(u.File, model.Callee(u.File, call)).Decl].Kind != facts.Imported {
		return false
	}
	w.refuel()
	return serverMakers[w.eval(u, model.Callee(u.File, call)).text] != ""
}

// strayRouter returns a router for a parameter that is one by its type or, without
// a type, by what is registered on it.
func (w *startup) strayRouter(param symbol, framework string) *term {
	w.refuel()
	switch t := w.valueOf(param); {
	case t.kind != isExternal && t.kind != isUnknown:
		return unknownTerm
	case t.text == "express#Express" || t.text == "express#Application":
		return w.newRouter(expressName, true)
	case t.text == "express#Router" || t.text == "express#IRouter":
		return w.newRouter(expressName, false)
	case t.text == "fastify#FastifyInstance":
		return w.newRouter(fastifyName, false)
	}
	for _, i := range w.outline(param.unit).calls[param.get().Parent] {
		call := param.Calls[i].Expr
		callee, arguments := &param.Exprs[model.Callee(param.File, call)], param.ExprList(param.Exprs[call].Args)
		if receiver := &param.Exprs[callee.X]; callee.Kind != facts.Member || receiver.Kind != facts.Ident || receiver.Decl != param.decl || len(arguments) == 0 {
			continue
		}
		scope, name := w.runOf(symbol{param.unit, param.get().Parent}, nil), param.Str(callee.Name)
		first, last := w.valueIn(scope, arguments[0]), w.valueIn(scope, arguments[len(arguments)-1])
		switch {
		case framework == fastifyName && (name == "register" && serverFrameworkOf(libraryOf(first.text)) == fastifyName || name == "route" && first.kind == objectTerm):
			return w.newRouter(fastifyName, false)
		case framework != nestName && framework != "" && routeVerbs[name] && first.kind == textTerm && strings.HasPrefix(first.text, "/") && takesHTTPRequest(last):
			return w.newRouter(framework, false)
		}
	}
	return unknownTerm
}

// takesHTTPRequest tells a handler from the callback of a client, which takes an error or a response.
func takesHTTPRequest(function *term) bool {
	if function.paramCount() == 0 {
		return function.kind == functionTerm && function.get().Is(model.Async)
	}
	return strings.HasPrefix(strings.TrimPrefix(function.Name(function.DeclList(function.get().Params)[0]), "_"), "req")
}

// reportServers adds what was found in a file, and what the file alone shows.
func (l *linker) reportServers() {
	u, out := l.unit, &l.out.Web
	for _, imported := range u.Imports {
		if u.modules[imported.Path].external && imported.Flags&model.TypeOnly == 0 {
			if library := libraryOf(u.Str(imported.Path)); unreadServers[library] {
				out.Unsupported = append(out.Unsupported, web.Unsupported{Place: resolve.At(u.id, imported.Line), Name: library, Capability: "routes"})
			}
		}
	}
	if l.servers.UsesDatabase {
		l.markQueries()
	}
	if l.out.HoldsTests && (l.servers.UsesSupertest || l.servers.Injecting[u.root]) {
		l.reportTestRequests()
	}
}

// addRoute completes a route whose Path is still folded text, and files it.
func (w *startup) addRoute(route web.Route, handler *term) {
	route.Partial = route.Partial || urls.HasHole(route.Path)
	for _, found := range pathParameters(route.Path) {
		if !slices.ContainsFunc(route.Parameters, func(p web.Parameter) bool { return p.Location == "path" && p.Name == found.Name }) {
			route.Parameters = append(route.Parameters, found)
		}
	}
	route.Path = urls.Spell(route.Path)
	if function := w.servingFunction(handler); function.kind != functionTerm || function.unit == w.builtins {
		if function.kind != textTerm {
			route.HandlerName = function.lastName()
		}
	} else if named := ownSymbol(function.symbol); named.decl != 0 {
		route.Handler = w.project.Ref(named.public())
	} else {
		route.Inline = web.Lines{File: int32(function.id), First: function.get().Line, Last: function.get().EndLine}
		if field := &function.Decls[function.get().Parent]; field.Kind == facts.Field {
			route.HandlerName = function.Name(field.Parent) + "." + function.Str(field.Name)
		}
	}
	w.open(resolve.FileID(route.File))
	w.result.Routes = append(w.result.Routes, route)
}

// ownSymbol returns the listed symbol that a function is, or is the wrapped value of.
func ownSymbol(function symbol) symbol {
	if function.get().Is(facts.Listed) {
		return function
	}
	parent := symbol{function.unit, function.get().Parent}
	if decl := parent.get(); decl.Is(facts.Listed) && !decl.Is(model.Signature) && function.Exprs[decl.Value].Kind == facts.Call {
		if callee := &function.Exprs[model.Callee(function.File, decl.Value)]; callee.Kind != facts.Member || !routeVerbs[function.Str(callee.Name)] {
			return parent
		}
	}
	return symbol{}
}

// servingFunction looks through wrappers such as catchAsync(handler).
func (w *startup) servingFunction(handler *term) *term {
	for range 8 {
		handler = w.settle(handler)
		given := handler.parts
		if handler.kind == instanceTerm {
			break
		}
		if handler.kind == functionTerm {
			if given = nil; handler.scope != nil && returnsFunction(handler.scope.symbol, handler.decl) {
				given = handler.scope.arguments
			}
		}
		i := slices.IndexFunc(given, func(v *term) bool { return v.kind == functionTerm })
		if i < 0 || handler.kind == choiceTerm {
			break
		}
		handler = given[i]
	}
	return handler
}

func returnsFunction(wrapper symbol, function facts.DeclID) bool {
	return wrapper.decl != 0 && wrapper.Exprs[wrapper.get().Value].Decl == function
}
