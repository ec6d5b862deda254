package java

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// predicate is one method and path that a RequestPredicate lets through. Either may be "".
type predicate struct{ method, path string }

const (
	maxPredicates = 64
	// maxRouters bounds the parts of one bean that are read.
	maxRouters = 4096
)

var routerTypes = []string{"org.springframework.web.reactive.function.server.RouterFunction", "org.springframework.web.servlet.function.RouterFunction"}

// springdocBuilders take a function that documents the route as their last argument.
var springdocBuilders = []string{"org.springdoc.webflux.core.fn.SpringdocRouteBuilder", "org.springdoc.webmvc.core.fn.SpringdocRouteBuilder"}

var pathlessPredicates = []string{"accept", "contentType", "headers", "queryParam", "param", "pathExtension", "version", "all", "negate"}

// routers returns the methods of a class that give a RouterFunction.
func (f *tracer) routers(c *class) (found []*method) {
	for _, m := range c.routines {
		if m.decl.Value != 0 && m.result.is(kindForeign) && f.isType(m.result, routerTypes...) {
			found = append(found, m)
		}
	}
	return found
}

// nestedRouters returns the methods that the routers of a file draw on.
func (f *tracer) nestedRouters(u *unit) (nested []*method) {
	for _, c := range u.classes {
		for _, m := range f.routers(c) {
			w := &routerWalk{recogniser: &recogniser{tracer: f}}
			w.router(f.bodyOf(m, nil), nil)
			nested = append(nested, slices.DeleteFunc(w.entered, func(other *method) bool { return other == m })...)
		}
	}
	return nested
}

// reportFunctionalRoutes starts at the beans, so a router is reported wherever it
// is nested, and at the routers that are mounted in a way that is not known.
func (r *recogniser) reportFunctionalRoutes(c *class) {
	for _, m := range r.routers(c) {
		r.askUsersOf(r.home) // any of them may nest it
		r.reads.Entry(m.unit.key(routersTable))
		if isBean := r.annotated(&m.member, springContext, "Bean").exists(); isBean || !r.web.nestedRouters[m] {
			(&routerWalk{recogniser: r, unmounted: !isBean}).router(r.bodyOf(m, nil), []predicate{{}})
		}
	}
}

// routerWalk reads the routes of one method. Under no predicate it reports nothing.
type routerWalk struct {
	*recogniser
	visits, depth int
	unmounted     bool
	entered       []*method
}

// router reads a RouterFunction, a builder, or a function that supplies or fills one.
func (w *routerWalk) router(t term, under []predicate) {
	if w.visits++; w.visits > maxRouters || w.depth > maxHops || t.id == 0 {
		return
	}
	w.depth++
	defer func() { w.depth-- }()
	for ; t.kind() == invoke && w.callee(t) == nil; t = t.receiver() {
		w.link(t, under)
	}
	w.begin()
	m := w.callee(t)
	if m != nil {
		w.entered = append(w.entered, m)
	}
	switch {
	case t.kind() == facts.Func:
		lambda := &t.u.Decls[t.expr().Decl]
		for _, builder := range t.u.DeclList(lambda.Params) {
			w.filled(t.u, builder, t.passed, under)
		}
		if lambda.Params == 0 {
			w.router(t.part(lambda.Value), under)
		}
	case t.kind() == methodRef && m != nil && len(m.params) == 1:
		w.filled(m.unit, m.unit.DeclList(m.decl.Params)[0], nil, under)
	case t.kind() == methodRef && m != nil:
		w.router(w.bodyOf(m, nil), under)
	default:
		for _, source := range w.sources(t) {
			w.router(source, under)
		}
		if v := w.variable(t); v != nil && v.decl.Kind == facts.Variable && (v.decl.Type == 0 || strings.HasSuffix(spell(w.typeAt(t)), "Builder")) {
			w.filled(v.unit, v.id, t.passed, under)
		}
	}
}

func (w *routerWalk) filled(u *unit, builder facts.DeclID, passed *passing, under []predicate) {
	for _, call := range w.callsOf(u, builder, passed) {
		w.link(call, under)
	}
	for _, call := range w.callsOf(u, u.Decls[builder].Parent, passed) {
		at := slices.IndexFunc(call.args(), func(arg term) bool { return arg.kind() == facts.Ident && arg.expr().Decl == builder })
		if helper := w.callee(call); at >= 0 && helper != nil && at < len(helper.params) && w.depth < maxHops && w.visits < maxRouters {
			w.depth, w.visits = w.depth+1, w.visits+1
			w.filled(helper.unit, helper.unit.DeclList(helper.decl.Params)[at], &passing{helper, call.args()}, under)
			w.depth--
		}
	}
}

func (w *routerWalk) link(t term, under []predicate) {
	w.begin()
	name, arity := t.name(), t.arity()
	// Only springdoc's nest and path have a form without documentation.
	if arity > 1 && (arity > 2 || name != "nest" && name != "path") && w.isDocumented(t) {
		arity--
	}
	switch last := t.arg(arity - 1); {
	case slices.Contains(httpMethods, name) && arity > 0:
		under = both(under, []predicate{{method: name}})
		for _, arg := range t.args()[:arity-1] {
			under = both(under, w.predicates(arg))
		}
		w.report(t, last, under)
	case (name == "route" || name == "andRoute") && arity == 2:
		w.report(t, last, both(under, w.predicates(t.arg(0))))
	case (name == "nest" || name == "andNest" || name == "path") && arity == 2:
		w.router(last, both(under, w.predicates(t.arg(0))))
	case (name == "and" || name == "andOther" || name == "add") && arity == 1:
		w.router(last, under)
	}
}

func (w *routerWalk) isDocumented(t term) bool {
	made := w.chainOf(t.receiver())
	return slices.ContainsFunc(made.types, func(typ *jtype) bool { return w.isType(typ, springdocBuilders...) }) ||
		slices.ContainsFunc(made.links, func(link term) bool { return w.isStatic(link, springdocBuilders...) })
}

// predicates reads a RequestPredicate or a pattern.
func (w *routerWalk) predicates(t term) (found []predicate) {
	if w.isType(w.typeAt(t), "java.lang.String") {
		for _, text := range w.fold(t, 0) {
			found = append(found, predicate{path: text})
		}
		return found
	}
	t = w.origin(t)
	switch name := t.name(); {
	case t.kind() == facts.Func:
	case t.kind() != invoke || w.exhausted():
		return []predicate{{path: holeFor(t)[0]}}
	case name == "and":
		return both(w.predicates(t.receiver()), w.predicates(t.arg(0)))
	case name == "or":
		return append(w.predicates(t.receiver()), w.predicates(t.arg(0))...)
	case name == "path":
		return w.predicates(t.arg(0))
	case slices.Contains(httpMethods, name):
		return both([]predicate{{method: name}}, w.predicates(t.arg(0)))
	case (name == "method" || name == "methods") && t.arity() > 0:
		for _, arg := range t.args() {
			found = append(found, predicate{method: w.httpMethod(arg)})
		}
		return found
	case !slices.Contains(pathlessPredicates, name):
		return []predicate{{path: urls.Hole("path")}}
	}
	return []predicate{{}}
}

func both(outer, inner []predicate) (found []predicate) {
	for _, a := range outer {
		for _, b := range inner {
			if (a.method == "" || b.method == "" || a.method == b.method) && len(found) < maxPredicates {
				found = append(found, predicate{cmp.Or(a.method, b.method), urls.Under(a.path, b.path)})
			}
		}
	}
	return found
}

func (w *routerWalk) report(at, handler term, predicates []predicate) {
	if len(predicates) == 0 {
		return
	}
	route := web.Route{Place: at.place(), Framework: "Spring", Partial: w.unmounted}
	var own []web.Auth
	if handler = w.origin(handler); handler.kind() == facts.Func {
		lambda := &handler.u.Decls[handler.expr().Decl]
		route.Inline = web.Lines{File: int32(handler.u.id), First: lambda.Line, Last: lambda.EndLine}
	} else if m := w.callee(handler); m != nil && handler.kind() == methodRef {
		route.Handler, own = w.ref(m.unit, m.id), w.methodGuards(m.outer, operation{{m, m.outer.self}})
	} else if handler.kind() != facts.String {
		route.HandlerName = handler.name()
	}
	for _, p := range predicates {
		route.Method, route.Path = cmp.Or(p.method, anyMethod), urls.Join(w.servletPath(), cmp.Or(p.path, "/**"))
		w.addRoute(route, own, false)
	}
}
