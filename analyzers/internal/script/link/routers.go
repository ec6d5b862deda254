package link

import (
	"strings"
	"unicode"

	"github.com/goregraph/goregraph/analyzers/web"
)

// routeVerbs are the methods of a router that register a route.
var routeVerbs = wordSet("get post put patch delete head options all")

func routeMethod(verb string) string {
	if verb = strings.ToUpper(verb); verb == "ALL" {
		return "ANY"
	}
	return verb
}

// serverRouter is an application, a router or a plugin's context.
type serverRouter struct {
	framework         string
	root              string // the package that made it
	made              web.Place
	isApplication     bool
	mounted, reported bool
	guess             symbol
	layers            []routerLayer
	// settings are the arguments of calls that configure a Nest application, by method.
	settings map[string][]*term
}

// routerLayer is a route or, without methods, middleware and mounted routers.
type routerLayer struct {
	at       web.Place
	call     exprKey // that adds a route
	methods  []string
	paths    []string
	handlers []*term
	options  *term
	partial  bool // the method is unknown
	exact    bool // middleware for its path alone
	guess    symbol
}

func (w *startup) newRouter(framework string, isApplication bool) *term {
	router := &serverRouter{framework: framework, isApplication: isApplication, guess: w.guess}
	if w.guess.unit != nil {
		router.root = w.guess.root
	}
	w.routers = append(w.routers, router)
	return &term{kind: routerTerm, router: router}
}

func (w *startup) makeRouter(framework string, maker *term, c madeCall) *term {
	made := w.newRouter(framework, framework != expressName || maker.text == "express#")
	made.router.made = c.at
	made.router.root, made.router.settings = c.scope.root, map[string][]*term{"create": c.arguments}
	return made
}

func (w *startup) addLayer(router *serverRouter, layer routerLayer) {
	layer.guess = w.guess
	for _, handler := range layer.handlers {
		if handler.kind == routerTerm && handler.router != router {
			handler.router.mounted = true
		}
	}
	router.layers = append(router.layers, layer)
}

// routerCall returns nil for a method that is not the framework's.
func (w *startup) routerCall(receiver *term, c madeCall) *term {
	switch receiver.router.framework {
	case expressName:
		return w.expressCall(receiver, c)
	case fastifyName:
		return w.fastifyCall(receiver, c)
	}
	return w.nestCall(receiver, c)
}

// routerWalk visits the routers below one that is mounted nowhere.
type routerWalk struct {
	*startup
	partial bool
	open    map[*serverRouter]bool
	visits  int
	// passed is the Express middleware so far, which a request meets in this order.
	passed  []boundMiddleware
	passing []passingRoute
}

// maxRouterVisits ends routers that are mounted many times within each other.
const maxRouterVisits = 20_000

func (w *startup) reportRouter(router *serverRouter) {
	walk := &routerWalk{startup: w, partial: !router.isApplication, open: map[*serverRouter]bool{}}
	switch router.framework {
	case expressName:
		walk.express(router, "")
		for _, route := range walk.passing {
			walk.expressRoute(route.layer, route.full, route.passed)
		}
	case fastifyName:
		walk.fastify(router, "", nil)
	}
}

// layersOf opens a router, unless that closes a cycle. It leaves out what was
// registered on a guess that a real call has replaced.
func (w *routerWalk) layersOf(router *serverRouter, visit func([]routerLayer)) {
	if w.open[router] || w.visits > maxRouterVisits {
		return
	}
	if w.visits += 1 + len(router.layers); w.visits > maxRouterVisits && router.made.Line != 0 {
		w.giveUp(router.made)
	}
	w.open[router], router.reported = true, true
	var layers []routerLayer
	for _, layer := range router.layers {
		if !w.called[layer.guess] {
			layers = append(layers, layer)
		}
	}
	visit(layers)
	delete(w.open, router)
}

// pathCovers reports whether a pattern matches a route's path, or its beginning.
func pathCovers(pattern, route string, exact bool) bool {
	isSlash := func(r rune) bool { return r == '/' }
	segments := strings.FieldsFunc(route, isSlash)
	wanted := strings.FieldsFunc(strings.ReplaceAll(pattern, "{/", "/{"), isSlash)
	for i, want := range wanted {
		if star := strings.IndexByte(want, '*'); star >= 0 {
			stem := strings.TrimRight(want[:star], "({.")
			return stem == "" || stem[0] == ':' || i < len(segments) && strings.HasPrefix(segments[i], stem)
		}
		if i >= len(segments) || want != segments[i] && want[0] != ':' {
			return false
		}
	}
	return !exact || len(wanted) == len(segments)
}

// pathParameters reads :name and *name. Braces around one or a "?" after it make it
// optional, parentheses hold a pattern, and a doubled colon is a plain one.
func pathParameters(path string) (parameters []web.Parameter) {
	braces, parentheses := 0, 0
	for at := 0; at < len(path); at++ {
		switch char := path[at]; {
		case char == '\\', strings.HasPrefix(path[at:], "::"):
			at++
		case char == '(':
			parentheses++
		case char == ')':
			if parentheses--; parentheses == 0 && len(parameters) > 0 && strings.HasPrefix(path[at:], ")?") {
				parameters[len(parameters)-1].Required = false
			}
		case parentheses > 0:
		case char == '{':
			braces++
		case char == '}':
			braces--
		case char == ':' || char == '*':
			rest := strings.TrimLeftFunc(path[at+1:], func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
			if name := path[at+1 : len(path)-len(rest)]; name != "" {
				parameters = append(parameters, web.Parameter{Name: name, Location: "path", Required: braces == 0 && !strings.HasPrefix(rest, "?")})
			}
		}
	}
	return parameters
}
