package php

import (
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

const (
	facades          = illuminate + `Support\Facades\`
	routerClass      = illuminate + `Routing\Router`
	routerContract   = illuminate + `Contracts\Routing\Registrar`
	applicationClass = illuminate + `Foundation\Application`
	kernelClass      = illuminate + `Foundation\Http\Kernel`
)

// routeTable is what Laravel's router holds once the applications have booted.
type routeTable struct {
	// reporter is the file whose links hold the routes.
	reporter resolve.FileID
	routes   []web.Route
	paths    map[routeName][]string
	// unread are the places at which routes are known to be missing.
	unread []web.Unsupported
}

type routeName struct{ application, name string }

// laravel replays the code that sets up the router. It first collects what is
// registered under which groups, and folds the arguments afterwards.
type laravel struct {
	folder
	routeTable
	applications  map[string]*application // by folder
	macros        map[string]operand
	chains        map[operand]*chain // by the call that returned it
	registrations []*chain
	reached       map[resolve.Symbol]bool
	running       []resolve.Symbol
	budget        int
	verdicts      map[resolve.Symbol]string
}

// attribute is a call such as ->prefix('x'), or an entry of an array that means the same.
type attribute struct {
	name string // in lower case; "" if the one argument is such an array
	args []operand
	at   web.Place
}

// group is a level of the router's stack of groups.
type group struct {
	outer      *group
	attributes []attribute
	pinned     []choice // that led to its body
	// unmounted says that nothing is known to load the routes.
	unmounted bool
}

// chain is the router with the calls made on it so far.
type chain struct {
	before, after []attribute // around the call that registers
	verb          string      // of that call, or "" if there is none yet
	call          operand
	at            web.Place
	group         *group
}

// theRouter is what Laravel passes to the closure of a group.
var theRouter = operand{literal: routerClass}

const (
	maxReplayedCalls = 200_000 // from one entry point
	maxReplayDepth   = 32
)

func namesRouter(f *facts.File) bool {
	for i := range f.Exprs {
		if x := &f.Exprs[i]; x.Kind == className {
			switch f.Str(x.Name) {
			case "Route", facades + "Route", routerClass, routerContract, applicationClass, kernelClass:
				return true
			}
		}
	}
	return false
}

func isServiceProvider(c *class) bool {
	if !c.foreign || !c.isConcrete() {
		return false
	}
	base := libraryBase(c)
	return strings.HasSuffix(base, "ServiceProvider") && (strings.HasPrefix(base, illuminate) || strings.Contains(base, "Laravel"))
}

// applicationDir returns the folder that base_path() means in a file.
func (r *resolver) applicationDir(file resolve.FileID) string {
	if bootstrap := r.Nearest(r.Files[file].Dir(), "bootstrap/app.php"); bootstrap != resolve.NoFile {
		return path.Dir(r.Files[bootstrap].Dir())
	}
	if packages := r.units[file].packages; len(packages) > 0 {
		return packages[0].dir
	}
	return "."
}

func (r *resolver) reportsRoutes(file resolve.FileID) bool {
	return r.routes != nil && r.routes.reporter == file
}

// readRoutes is given the files that may set up the router, in path order.
func (r reader) readRoutes(routing []resolve.FileID) *routeTable {
	l := &laravel{
		folder:       folder{evaluator: &evaluator{reader: r, known: map[place]value{}}},
		routeTable:   routeTable{reporter: routing[0], paths: map[routeName][]string{}},
		applications: map[string]*application{}, macros: map[string]operand{}, chains: map[operand]*chain{},
		reached: map[resolve.Symbol]bool{}, verdicts: map[resolve.Symbol]string{},
	}
	var bodies []resolve.Symbol // that call the router
	for _, file := range routing {
		bodies = append(bodies, l.survey(file)...)
	}
	for _, file := range routing {
		l.boot(file)
	}
	l.replayUnmounted(bodies)
	for _, registration := range l.registrations {
		l.report(registration)
	}
	l.mergeVariants()
	return new(l.routeTable)
}

// survey notes a file's macros, and returns the bodies in it that call the router.
func (l *laravel) survey(file resolve.FileID) (bodies []resolve.Symbol) {
	top := l.frameOf(resolve.Symbol{File: file}, nil)
	for _, site := range top.source.Calls {
		call := top.call(site)
		name, receiver := call.method()
		if name == "" || !l.isRouter(receiver) {
			continue
		}
		if macro, closure := call.argument(0, "name"), call.argument(1, "macro"); name == "macro" && closure.expr().Kind == facts.Func {
			l.macros[strings.ToLower(macro.name())] = closure
			l.reached[closureFrame(closure).Symbol] = true
		}
		for owner := site.Owner; ; owner = top.source.Decls[owner].Parent {
			if top.source.Decls[owner].Kind != facts.Lambda {
				bodies = append(bodies, resolve.Symbol{File: file, Decl: owner})
				break
			}
		}
	}
	return slices.Compact(bodies)
}

// boot runs what the framework itself runs of a file.
func (l *laravel) boot(file resolve.FileID) {
	if strings.HasSuffix("/"+l.Files[file].Path, "/bootstrap/app.php") {
		l.start(l.frameOf(resolve.Symbol{File: file}, nil), &group{})
	}
	for _, c := range l.units[file].classes {
		if libraryBase(c) == kernelClass {
			l.readKernel(c)
		}
		if !isServiceProvider(c) {
			continue
		}
		for _, name := range [...]string{"register", "boot", "map", "packageregistered", "packagebooted"} {
			if method := l.method(c, name); method.Exists() {
				l.start(l.frameOf(method, c), &group{})
			}
		}
	}
}

// replayUnmounted runs the bodies that no application reaches, leaving out those
// that another of them does.
func (l *laravel) replayUnmounted(bodies []resolve.Symbol) {
	booted, kept := l.registrations, make([][]*chain, len(bodies))
	everReached := l.reached
	for i, body := range bodies {
		if everReached[body] {
			continue
		}
		l.registrations, l.reached = nil, map[resolve.Symbol]bool{}
		l.start(l.frameOf(body, nil), &group{unmounted: true})
		for j := range i {
			if kept[j] != nil && l.reached[bodies[j]] {
				kept[j] = nil
			}
		}
		for reached := range l.reached {
			everReached[reached] = true
		}
		kept[i] = l.registrations
	}
	l.registrations = append(booted, slices.Concat(kept...)...)
}

func (l *laravel) start(in *frame, g *group) {
	l.budget = maxReplayedCalls
	if l.replay(in, g); l.budget < 0 {
		l.giveUp(resolve.At(in.File, max(l.Decl(in.Symbol).Line, 1)))
	}
	clear(l.chains)
}

func (l *laravel) giveUp(at web.Place) {
	l.unread = append(l.unread, web.Unsupported{Place: at, Name: "Laravel routes made at run time", Capability: "routes"})
}

func (l *laravel) replay(in *frame, g *group) {
	if l.budget--; l.budget < 0 || len(l.running) == maxReplayDepth || l.recurses(in.Symbol) {
		return
	}
	l.reached[in.Symbol] = true
	l.running = append(l.running, in.Symbol)
	for _, site := range l.sites(in.Symbol) {
		if l.budget--; l.budget >= 0 {
			l.steps, l.choices = 0, nil
			l.replayCall(in.call(site), in.place(site), g)
		}
	}
	for i, site := range in.source.Sites {
		if site.Owner != in.Decl {
			continue
		}
		if file := l.units[in.File].includes[i]; file != resolve.NoFile {
			l.replay(l.frameOf(resolve.Symbol{File: file}, nil), g)
		} else {
			l.mount(in.call(site).inner(), group{outer: g})
		}
	}
	l.running = l.running[:len(l.running)-1]
}

// recurses reports whether a body is running already. A helper may be, if it was
// reached again through the closure that it was given.
func (l *laravel) recurses(body resolve.Symbol) bool {
	for _, running := range slices.Backward(l.running) {
		if running == body {
			return true
		}
		if body.Decl != 0 && l.Decl(running).Kind == facts.Lambda && l.Decl(running).Parent != body.Decl {
			break
		}
	}
	return false
}

func (l *laravel) replayCall(call operand, at web.Place, g *group) {
	name, receiver := call.method()
	if c := l.chainOf(receiver); c != nil {
		l.chains[call] = l.routerCall(c, name, call, at, g)
		return
	}
	if callee := l.enter(call); callee != nil {
		if l.mayRoute(callee, call) {
			l.replay(callee, g)
			l.chains[call] = l.chainOf(operand{in: callee, id: l.Decl(callee.Symbol).Value})
			return
		}
	} else if closure := l.follow(call.inner()); closure.expr().Kind == facts.Func {
		l.replay(closureFrame(closure).bind(call), g)
		return
	}
	switch {
	case name == "withrouting" && l.isApplicationBuilder(receiver):
		l.withRouting(call, at, g)
	case name == "withmiddleware" && l.isApplicationBuilder(receiver):
		l.withMiddleware(call.argument(0, "callback"))
	case name == "routes" && l.isFacade(receiver, "Auth"):
		l.unread = append(l.unread, web.Unsupported{Place: at, Name: "Laravel UI", Capability: "routes"})
	case name == "loadroutesfrom" && receiver.expr().Kind == facts.This:
		if !l.mount(call.argument(0, "path"), group{outer: g}) {
			l.giveUp(at)
		}
	default:
		// A library runs the closures that it is given, as in $this->routes(…).
		for _, arg := range call.args() {
			if arg.expr().Kind == facts.Func {
				l.replay(closureFrame(arg), g)
			}
		}
	}
}

// mayRoute keeps the replay out of the application's other code.
func (l *laravel) mayRoute(callee *frame, call operand) bool {
	return l.units[callee.File].namesRouter || len(callee.source.Sites) > 0 || callee.this != nil && callee.this == call.in.this ||
		slices.ContainsFunc(call.args(), func(arg operand) bool { return l.chainOf(arg) != nil })
}

func (l *laravel) isApplicationBuilder(o operand) bool {
	for {
		name, receiver := o.method()
		if name == "" {
			c := l.classOfReceiver(o)
			return l.isLibrary(o, applicationClass) || c != nil && libraryBase(c) == applicationClass
		}
		o = receiver
	}
}

func (l *laravel) withRouting(call operand, at web.Place, g *group) {
	if using := call.argument(0, "using"); l.follow(using).expr().Kind == facts.Func {
		l.mount(using, group{outer: g}) // it replaces all the rest
		return
	}
	set := func(name string, value operand) attribute { return attribute{name, []operand{value}, at} }
	apiPrefix := call.argument(7, "apiPrefix")
	if !apiPrefix.given() {
		apiPrefix.literal = "api"
	}
	mounted := l.mount(call.argument(2, "api"), group{outer: g, attributes: []attribute{set("middleware", operand{literal: "api"}), set("prefix", apiPrefix)}})
	mounted = l.mount(call.argument(1, "web"), group{outer: g, attributes: []attribute{set("middleware", operand{literal: "web"})}}) && mounted
	if !l.mount(call.argument(8, "then"), group{outer: g}) || !mounted {
		l.giveUp(at)
	}
	if health := call.argument(6, "health"); health.given() && health.expr().Kind != facts.Literal {
		l.registrations = append(l.registrations, &chain{verb: healthCheck, call: health, at: at, group: g})
	}
}

// mount runs closures and route files inside a group, and reports whether it found them all.
func (l *laravel) mount(routes operand, g group) bool {
	type body struct {
		in     *frame
		pinned []choice
	}
	var bodies []body
	found := true
	complete := l.variants(g.outer.pinned, func() {
		for _, target := range l.values(routes) {
			if in := l.bodyOf(l.follow(target), routes); in != nil {
				bodies = append(bodies, body{in, slices.Clone(l.choices)})
			} else {
				found = false
			}
		}
	})
	for _, b := range bodies {
		l.replay(b.in, &group{outer: g.outer, attributes: g.attributes, pinned: b.pinned})
	}
	return found && complete
}

func (l *laravel) bodyOf(target, written operand) *frame {
	var in *frame
	switch x := target.expr(); x.Kind {
	case facts.Func:
		in = closureFrame(target)
	case callableOf:
		if t := l.targetsOf(target.in.File, x); len(t.symbols) == 1 {
			in = l.frameOf(t.symbols[0], target.in.this)
		}
	default:
		if file := l.findIncluded(written.in.File, strings.Replace(l.text(target), projectRoot, rootMark, 1)); file != resolve.NoFile && l.units[file] != nil {
			in = l.frameOf(resolve.Symbol{File: file}, nil)
		}
	}
	if in != nil {
		if params := in.source.DeclList(l.Decl(in.Symbol).Params); len(params) > 0 {
			in.arguments = map[facts.DeclID]operand{params[0]: theRouter}
		}
	}
	return in
}
