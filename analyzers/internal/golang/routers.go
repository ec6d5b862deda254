package golang

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// framework is the rules of one library's routers.
type framework struct {
	name, library string
	constructors  []string
	// roots are the types that can only be a whole router; groups may lie under a prefix.
	roots, groups []string
	// apply runs a method of a router. It may return nil.
	apply func(m *machine, r *router, method string, args []*val) *val
	// abortsChain says that middleware is a handler which passes unless it aborts.
	abortsChain bool
}

func (f *framework) makesRouters(name string) bool {
	return slices.Contains(f.constructors, name) || slices.Contains(f.roots, name) || slices.Contains(f.groups, name) ||
		f.library == httpPackage && (name == "Handle" || name == "HandleFunc" || name == "DefaultServeMux")
}

// router is a whole router, or a group of one.
type router struct {
	framework    *framework
	root, parent *router
	prefix       string   // with those of its parents
	methods      []string // where a group is limited to some
	// uses is the middleware of the routes that are added from now on; covers is
	// that of all routes, whenever they are added.
	uses, covers []layer
	// isAdrift says that it is not known where the router is mounted.
	isAdrift  bool
	isMounted bool
	// isRoute marks a route of gorilla/mux, which is built like a group. isOpenEnded
	// says that its path is only a prefix.
	isRoute, isOpenEnded bool
	endpoints            []*endpoint // of the root alone
}

// endpoint is a registration on a router.
type endpoint struct {
	web.Place
	owner   *router
	methods []string
	path    string
	layers  []layer
	handler *val
	// strips says that a router of the same framework sees only the rest of the path.
	strips bool
	target target
}

// serving is the part of a machine that collects routers.
type serving struct {
	routers    []*router
	wrappers   []*val
	defaultMux *val
	handedOut  *router
	// routingMethods are the methods among those that are followed, by name.
	routingMethods map[string][]symbol
	askedMethods   map[string]bool
	// verdicts are the kinds of guard that middleware is.
	verdicts map[*val]string
	// doubtful is the middleware that may be a guard under some settings alone.
	doubtful map[*val]bool
}

func (r *router) value() *val { return &val{kind: routerVal, router: r} }

func (m *machine) newRouter(rules *framework) *val {
	r := &router{framework: rules}
	r.root, m.routers = r, append(m.routers, r)
	return r.value()
}

// unseenRouter returns a router for a value of which only the type is known, or nil.
func (m *machine) unseenRouter(t typ) *val {
	library, name := m.origin(t)
	rules := frameworkOf(library)
	if rules == nil || t.kind == derivedKind || !slices.Contains(rules.roots, name) && !slices.Contains(rules.groups, name) {
		return nil
	}
	made := m.newRouter(rules)
	made.router.isAdrift = slices.Contains(rules.groups, name)
	return made
}

// group returns a router below another, which starts with its middleware.
func (r *router) group(prefix string, layers []layer) *router {
	return &router{framework: r.framework, root: r.root, parent: r, prefix: joinPath(r.prefix, prefix), uses: slices.Concat(r.uses, layers)}
}

func joinPath(prefix, rest string) string {
	if prefix == "" || len(prefix) > maxTextLength {
		return rest
	}
	return urls.Join(prefix, rest)
}

// add registers a handler under each path that a value may be.
func (m *machine) add(r *router, methods []string, paths, handler *val, layers []layer) {
	for _, path := range m.texts(paths) {
		m.addEndpoint(r, methods, path, handler).layers = slices.Concat(r.uses, layers)
	}
}

func (m *machine) addEndpoint(r *router, methods []string, path string, handler *val) *endpoint {
	// A helper that is given a path and its handler only passes the route on.
	f := m.top
	for leaf := innermost(handler); f.caller != nil && f.caller.function.Exists() && passesOn(f.args, path, leaf); {
		f = f.caller
	}
	added := &endpoint{Place: m.place(f), owner: r, methods: methods, path: path, layers: slices.Clone(r.uses), handler: handler}
	r.root.endpoints = append(r.root.endpoints, added)
	return added
}

func innermost(handler *val) *val {
	for handler.kind == wrappedVal || handler.kind == forwardVal {
		handler = handler.of
	}
	return handler
}

func passesOn(args []*val, path string, handler *val) bool {
	// A helper that takes the path as it is may adapt the handler.
	if slices.ContainsFunc(args, func(v *val) bool { return v.kind == textVal && v.text == path }) &&
		slices.ContainsFunc(args, func(v *val) bool { return v.kind == functionVal }) &&
		(handler.kind == pendingVal || handler.kind == functionVal && handler.closure != nil && handler.closure.receiver != nil) {
		return true
	}
	return slices.ContainsFunc(args, func(v *val) bool { return v.kind == textVal }) &&
		slices.ContainsFunc(args, func(v *val) bool { return innermost(v) == handler })
}

// methodsOf returns the methods in strings and lists of them. One that is unknown is any.
func (m *machine) methodsOf(values ...*val) (methods []string) {
	for _, v := range values {
		listed := []*val{v}
		if list := m.likeliest(v); list.kind == listVal {
			listed = list.items
		}
		for _, method := range listed {
			for _, text := range m.texts(method) {
				if urls.HasHole(text) || text == "" {
					return nil
				}
				methods = append(methods, strings.ToUpper(text))
			}
		}
	}
	return methods
}

// mount is the way by which requests reach a router.
type mount struct {
	// prefix is the start of the path that the router does not match, and stripped
	// the start that is gone from the request's URL. chi's Mount leaves the URL whole.
	prefix, stripped string
	// within is the start of the paths that get there, and methods are theirs.
	within   string
	methods  []string
	layers   []layer
	isAdrift bool
	routers  []*router
}

// findTargets follows the handler of each registration.
func (m *machine) findTargets() {
	m.fuel = serverFuel
	// Reading a handler may run the function that builds another router.
	for i := 0; i < len(m.routers); i++ {
		for _, e := range m.routers[i].endpoints {
			if e.target = m.unwrap(e.handler); e.target.router != nil && e.target.router != m.routers[i] {
				e.target.router.isMounted = true
			}
		}
	}
}

// routes returns what the run has registered, once for each mount.
func (m *machine) routes() (routes []foundRoute) {
	m.fuel, m.verdicts, m.doubtful = serverFuel, map[*val]string{}, map[*val]bool{}
	// A router is served through the last middleware that was put around it.
	entries := map[*router]target{}
	for _, wrapped := range m.wrappers {
		found := m.unwrap(wrapped)
		entries[found.router] = found
	}
	var found []foundRoute
	for _, r := range m.routers {
		if entry := entries[r]; !r.isMounted {
			m.collect(r, mount{prefix: entry.stripped, stripped: entry.stripped, layers: entry.layers, isAdrift: r.isAdrift}, &found)
		}
	}
	whole := map[web.Place][]string{}
	for _, route := range found {
		whole[route.Place] = append(whole[route.Place], route.RawPath)
	}
	for _, route := range found {
		// A base path that may be empty is no route of its own.
		if !urls.HasHole(route.RawPath) || !slices.Contains(whole[route.Place], urls.Join(anyHole.ReplaceAllString(route.RawPath, ""))) {
			routes = append(routes, route)
		}
	}
	return routes
}

var (
	anyHole = regexp.MustCompile(`\x00\w+\x00`)
	// basePath is the setting under which a whole application may be deployed. It is no
	// segment of its routes, which stay partial.
	basePath = regexp.MustCompile(`(?i)^/\x00\w*((base|root|context|sub)_?(path|ur[li])|(router?|url|path)_?prefix)\x00`)
)

type foundRoute struct {
	web.Route
	RawPath   string // with holes
	IsMounted bool
}

const maxRoutes = 50_000

func (m *machine) collect(r *router, via mount, found *[]foundRoute) {
	if slices.Contains(via.routers, r) {
		return
	}
	for _, e := range r.endpoints {
		if m.fuel--; m.fuel <= 0 || len(*found) >= maxRoutes {
			return
		}
		path := urls.Join(via.prefix, e.owner.prefix, e.path)
		methods, layers := e.methods, e.layers
		for group := e.owner; group != nil; group = group.parent {
			if layers = slices.Concat(group.covers, layers); methods == nil {
				methods = group.methods
			}
		}
		if methods == nil {
			methods = via.methods
		}
		layers = slices.Concat(via.layers, under(via.stripped, layers), under(via.stripped, e.target.layers))
		if inner := e.target.router; inner != nil {
			stripped := urls.Join(via.stripped, e.target.stripped)
			next := mount{stripped, stripped, literalStart(path), methods, layers, via.isAdrift, append(slices.Clip(via.routers), r)}
			if e.strips && inner.framework == r.framework {
				next.prefix = path
			}
			m.collect(inner, next, found)
			continue
		}
		if !urls.HasHole(path) && !strings.HasPrefix(path+"/", via.within) && !strings.HasPrefix(via.within, literalStart(path)) {
			continue
		}
		if e.strips || e.owner.isOpenEnded && e.path == "" {
			path = urls.Join(path, "*")
		} else if e.path == "/" && r.framework.library == chiPackage {
			// A mounted router's "/" also serves the path of the mount itself.
			path = urls.Join(strings.TrimSuffix(path, "/"))
		}
		if methods == nil {
			methods = []string{anyMethod}
		}
		for _, method := range methods {
			route := web.Route{
				Place: e.Place, Framework: r.framework.name, Method: method, Path: urls.Spell(urls.Join(basePath.ReplaceAllString(path, ""))),
				Partial: via.isAdrift || urls.HasHole(path), Guards: m.guards(layers, method, path),
			}
			m.describeHandler(&route, e.target.handler)
			*found = append(*found, foundRoute{route, path, via.routers != nil})
		}
	}
}

const anyMethod = "ANY"

// literalStart returns a path up to its first parameter, wildcard or hole.
func literalStart(path string) string {
	if at := strings.IndexAny(path, "{*:\x00"); at >= 0 {
		return path[:at]
	}
	return path
}

// noteHandedOut notes a router that is returned to a caller that was not seen.
func (m *machine) noteHandedOut(result *val) {
	if len(m.routers) == 0 {
		return
	}
	if r := m.unwrap(result).router; r != nil {
		// chi's routers are made to be mounted. Another is mounted only through StripPrefix.
		m.handedOut, r.isAdrift = r, r.isAdrift || r.framework.library == chiPackage
	}
}

// mountsUnseen reports whether a run takes a prefix off the path for a handler that is not known.
func (m *machine) mountsUnseen() bool {
	for e := range m.endpoints {
		if (e.strips || e.target.stripped != "") && e.target.router == nil && e.target.handler.kind == unknownVal {
			return true
		}
	}
	return false
}
