package link

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

func (w *startup) expressCall(receiver *term, c madeCall) *term {
	layer, handlers, isChain := routerLayer{at: c.at, call: exprKey{c.scope.unit, c.expr}}, c.arguments, receiver.parts != nil
	if c.method == "del" { // until Express 5
		c.method = "delete"
	}
	switch {
	case c.method == "route" && len(handlers) > 0:
		return &term{kind: routerTerm, router: receiver.router, parts: handlers[:1]}
	case c.method == "use":
		if layer.paths = []string{""}; len(handlers) > 1 && startsWithPath(c) {
			layer.paths, handlers = foldedPaths(handlers[0]), handlers[1:]
		}
	case !routeVerbs[c.method] && !urls.HasHole(c.method):
		if c.method == "set" || c.method == "disable" || c.method == "enable" || c.method == "param" || c.method == "engine" {
			return receiver
		}
		return nil
	case isChain:
		layer.paths = foldedPaths(receiver.parts[0])
	case len(handlers) < 2:
		return unknownTerm // app.get(name) reads a setting
	default:
		layer.paths, handlers = foldedPaths(handlers[0]), handlers[1:]
	}
	if layer.handlers = flatten(false, handlers...); len(layer.handlers) == 0 {
		return receiver
	}
	last := layer.handlers[len(layer.handlers)-1]
	if strategy := argumentAt(last.parts, 0); c.method == "get" && last.kind == libraryTerm && isPassportCall(last) {
		put(&w.logins, strategy.text, true)
	}
	switch {
	case c.method == "use":
	case c.method == "all" && (isChain || strings.Contains(strings.Join(layer.paths, ""), "*")) && passesOn(last):
		layer.exact = true
	case urls.HasHole(c.method):
		layer.methods, layer.partial = []string{"ANY"}, true
	default:
		layer.methods = []string{routeMethod(c.method)}
	}
	w.addLayer(receiver.router, layer)
	return receiver
}

// passesOn reports whether a handler is middleware, which leaves the answer to a later one.
func passesOn(handler *term) bool {
	return handler.kind == libraryTerm || handler.paramCount() == 3
}

// startsWithPath tells use(path, …) from use(middleware, …).
func startsWithPath(c madeCall) bool {
	first := argumentAt(flatten(true, c.arguments[0]), 0)
	if first.kind != opaqueTerm && first.kind != libraryTerm {
		return first.kind == textTerm
	}
	if c.scope.Exprs[c.scope.ExprList(c.scope.Exprs[c.expr].Args)[0]].Kind == facts.Literal {
		return true // a regular expression
	}
	// Of a value that source does not give, only the name tells. Before a router it
	// is rather a path, which leaves the routes marked as partial.
	name := strings.ToLower(first.text)
	if first.kind == libraryTerm {
		return strings.HasPrefix(name, "process.env") || strings.Contains(name, "().") && !strings.HasSuffix(name, "()") || strings.HasPrefix(name, "config#")
	}
	return mentionsAny(name, "path", "prefix", "url", "endpoint") || slices.ContainsFunc(c.arguments, func(v *term) bool { return v.kind == routerTerm }) &&
		!mentionsAny(name, "auth", "middleware", "guard", "limit", "check", "require", "verify", "validate")
}

func foldedPaths(v *term) (paths []string) {
	for _, one := range flatten(true, v) {
		if strings.Trim(one.pattern, `^$()\/`) == ".*" {
			one = textOf("*")
		}
		paths = append(paths, one.spelled())
	}
	if len(paths) == 0 {
		return []string{urls.Hole("path")}
	}
	return paths
}

// express reports a router's routes. Middleware covers all later routes under
// its path, also those of other routers, since a request passes through it.
func (w *routerWalk) express(router *serverRouter, prefix string) {
	w.layersOf(router, func(layers []routerLayer) {
		for _, layer := range layers {
			for _, own := range layer.paths {
				full := underPrefix(prefix, own)
				if layer.methods != nil {
					w.expressLayer(layer, full)
					continue
				}
				for _, handler := range layer.handlers {
					if handler.kind == routerTerm {
						w.express(handler.router, full)
					} else {
						w.passed = append(w.passed, boundMiddleware{at: layer.at, value: handler, path: full, exact: layer.exact})
					}
				}
			}
		}
	})
}

// underPrefix joins paths. A router's "/" is the path at which it is mounted.
func underPrefix(prefix, own string) string {
	if own == "/" {
		own = ""
	}
	return urls.Join(prefix, own)
}

func (w *routerWalk) expressRoute(layer routerLayer, full string, passed []boundMiddleware) {
	var chain []boundMiddleware
	for _, earlier := range passed {
		if takesMethod(earlier.method, layer.methods[0]) && pathCovers(earlier.path, full, earlier.exact) {
			chain = append(chain, earlier)
		}
	}
	for _, handler := range layer.handlers {
		chain = append(chain, boundMiddleware{at: layer.at, value: handler, path: mountOf(full, layer.paths), isOwn: true})
	}
	handler := layer.handlers[len(layer.handlers)-1]
	route := web.Route{Place: layer.at, Framework: expressName, Method: layer.methods[0], Path: full, Partial: w.partial || layer.partial}
	route.Guards = w.guardsOf(&guardTrial{route: &route, handler: w.servingFunction(handler).symbol}, chain)
	payloads := w.readerOf(&route)
	payloads.readValidators(layer.handlers[:len(layer.handlers)-1])
	payloads.readCall(layer.call, expressPositions)
	payloads.readHandler(handler)
	w.addRoute(route, handler)
}

func mountOf(full string, own []string) string {
	return strings.TrimSuffix(full, strings.TrimSuffix(urls.Join(own[0]), "/"))
}
