package link

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/web"
)

// fastifyHooks are the hooks that run before the handler.
var fastifyHooks = []string{"onRequest", "preParsing", "preValidation", "preHandler"}

func (w *startup) fastifyCall(receiver *term, c madeCall) *term {
	first, second := argumentAt(c.arguments, 0), argumentAt(c.arguments, 1)
	switch router := receiver.router; {
	case c.method == "register":
		if second.kind == functionTerm {
			second = w.call(second, receiver)
		}
		w.registerPlugin(receiver, first, second, w.shown(second, "prefix").optionalText())
	case c.method == "route":
		w.fastifyRoute(router, first, c.at, exprKey{c.scope.unit, c.expr})
	case routeVerbs[c.method] && len(c.arguments) > 1:
		handler := c.arguments[len(c.arguments)-1]
		if handler.kind == objectTerm {
			handler = w.shown(handler, "handler")
		}
		w.addLayer(router, routerLayer{
			at: c.at, call: exprKey{c.scope.unit, c.expr}, methods: []string{routeMethod(c.method)}, paths: foldedPaths(first), handlers: []*term{handler}, options: second,
		})
	case c.method == "addHook":
		if slices.Contains(fastifyHooks, first.text) {
			w.addLayer(router, routerLayer{at: c.at, handlers: []*term{second}})
		}
	case c.method == "decorate":
		put(&w.decorations, globalKey{router.root, first.text}, second)
	case c.method == "decorateRequest":
		put(&w.decorations, globalKey{c.scope.root, "request." + first.text}, second)
	case c.method == "after" || c.method == "ready":
		w.call(first)
	case c.method != "withTypeProvider" && !strings.HasPrefix(c.method, "set"):
		return nil
	}
	return receiver
}

// settle returns what a plugin has decorated an instance with. It is asked late,
// since plugins load in the order of their dependencies.
func (w *startup) settle(v *term) *term {
	if v.kind != decorationTerm {
		return v
	}
	if found := w.decorations[globalKey{v.router.root, v.text}]; found != nil && found.kind != decorationTerm {
		return found
	}
	return libraryValue("fastify#FastifyInstance."+v.text, nil, nil)
}

func (w *startup) fastifyRoute(router *serverRouter, options *term, at web.Place, call exprKey) {
	url := w.shown(options, "url")
	if url.kind == absentTerm {
		url = w.shown(options, "path")
	}
	layer := routerLayer{at: at, call: call, paths: foldedPaths(url), handlers: []*term{w.shown(options, "handler")}, options: options}
	for _, method := range flatten(false, w.shown(options, "method")) {
		if method.kind == textTerm {
			layer.methods = append(layer.methods, routeMethod(method.text))
		}
	}
	if layer.methods == nil {
		layer.methods = []string{"ANY"}
	}
	w.addLayer(router, layer)
}

// registerPlugin runs a plugin in a context of its own. One that fastify-plugin
// wraps shares its parent's, and so takes no prefix.
func (w *startup) registerPlugin(parent, plugin, options *term, prefix string) {
	if plugin.isModule() {
		plugin = w.field(plugin, "default")
	}
	isShared := false
	for plugin.isLibrary("fastify-plugin#()") || plugin.isLibrary("fastify-plugin#fastifyPlugin()") {
		isShared = !w.shown(argumentAt(plugin.parts, 1), "encapsulate").isTrue()
		plugin = argumentAt(plugin.parts, 0)
	}
	switch {
	case plugin.kind == libraryTerm && strings.Contains(plugin.text, "autoload#"):
		w.autoload(parent, options)
	case plugin.isLibrary("@fastify/bearer-auth#") && !w.shown(options, "addHook").isFalse():
		w.addLayer(parent.router, routerLayer{at: parent.router.made, handlers: []*term{plugin}})
	case plugin.kind != functionTerm:
	case isShared || w.skipsOverride(plugin):
		w.call(plugin, parent, options)
	default:
		w.call(plugin, w.childContext(parent, prefix), options)
	}
}

// skipsOverride finds plugin[Symbol.for("skip-override")] = true, which is what fastify-plugin sets.
func (w *startup) skipsOverride(plugin *term) bool {
	site, isSet := w.assignmentsOf(plugin.unit).rewritten[plugin.decl]
	if !isSet {
		return false
	}
	keys := plugin.ExprList(plugin.Exprs[assignedTo(plugin.unit, site)].Args)
	return len(keys) == 1 && slices.ContainsFunc(plugin.ExprList(plugin.Exprs[keys[0]].Args), func(id facts.ExprID) bool {
		return plugin.Str(plugin.Exprs[id].Name) == "skip-override"
	}) && w.fold(plugin.unit, plugin.Exprs[site.Expr].X, nil).isTrue()
}

func (w *startup) childContext(parent *term, prefix string) *term {
	child := w.newRouter(fastifyName, false)
	child.router.root, child.router.made = parent.router.root, parent.router.made
	w.addLayer(parent.router, routerLayer{paths: []string{prefix}, handlers: []*term{child}})
	return child
}

// fastify reports a context's routes. Its hooks cover all of them and those of
// its children, whichever was added first.
func (w *routerWalk) fastify(router *serverRouter, prefix string, hooks []boundMiddleware) {
	w.layersOf(router, func(layers []routerLayer) {
		hooks = slices.Clip(hooks)
		for _, layer := range layers {
			if layer.paths == nil {
				hooks = append(hooks, boundMiddleware{at: layer.at, value: layer.handlers[0]})
			}
		}
		for _, layer := range layers {
			for _, own := range layer.paths {
				if layer.methods == nil {
					w.fastify(layer.handlers[0].router, underPrefix(prefix, own), hooks)
				} else {
					w.fastifyRoutes(layer, underPrefix(prefix, own), hooks, router.root)
				}
			}
		}
	})
}

func (w *routerWalk) fastifyRoutes(layer routerLayer, full string, hooks []boundMiddleware, root string) {
	w.budget = startupBudget
	chain := slices.Clone(hooks)
	for _, name := range fastifyHooks {
		for _, hook := range flatten(false, w.shown(layer.options, name)) {
			chain = append(chain, boundMiddleware{at: layer.at, value: hook, isOwn: true})
		}
	}
	for _, method := range layer.methods {
		route := web.Route{Place: layer.at, Framework: fastifyName, Method: method, Path: full, Partial: w.partial}
		route.Guards = w.guardsOf(&guardTrial{route: &route, root: root, options: layer.options}, chain)
		payloads := w.readerOf(&route)
		payloads.readRouteSchema(w.shown(layer.options, "schema"))
		payloads.readCall(layer.call, byRouteGeneric)
		payloads.readHandler(layer.handlers[0])
		w.addRoute(route, layer.handlers[0])
	}
}

// nameOfField returns the name that an object literal gives as a field's value.
func nameOfField(record *term, field string) string {
	if record.kind != objectTerm || record.expr == 0 {
		return ""
	}
	for _, id := range record.ExprList(record.Exprs[record.expr].Args) {
		pair := &record.Exprs[id]
		if held := &record.Exprs[pair.X]; record.Str(pair.Name) == field && (held.Kind == facts.Ident || held.Kind == facts.Member) {
			return record.Str(held.Name)
		}
	}
	return ""
}
