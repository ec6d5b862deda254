package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file reads Flask, with the resources of Flask-RESTful and Flask-RESTX.

func (g *routerGraph) walkFlask(router, replaced *term, scope scopeOfRoutes) {
	prefix := replaced
	switch class := g.routerClass(router); {
	case replaced != absent && !replaced.is("None"):
	case class == "flask.Blueprint":
		prefix = g.option(router, 5, "url_prefix")
	case class == "flask_restx.Namespace":
		prefix = cmp.Or(g.given(router.call, 2, "path"), g.option(router, 0, "name"))
	default:
		prefix = g.option(router, -1, "prefix")
	}
	scope = scope.with(prefix.text(), g.listedGuards(g.option(router, -1, "decorators"), router.call.place)...)
	registered := g.registrationsOf(router)
	for _, added := range registered {
		scope = scope.with("", g.beforeRequest(added, "before_request")...)
		if added.name == "register_blueprint" {
			for _, inner := range g.registrationsOf(added.child) {
				scope = scope.with("", g.beforeRequest(inner, "before_app_request")...)
			}
		}
	}
	for _, added := range registered {
		switch {
		case added.name == "before_request" || added.name == "before_app_request":
		case added.name == "add_namespace":
			g.walk(added.child, g.mountArgument(added, 1, "path"), scope)
		case added.child != nil:
			g.walk(added.child, g.mountArgument(added, -1, "url_prefix"), scope)
		default:
			g.addRule(added, scope)
		}
	}
}

func (g *routerGraph) beforeRequest(added registration, name string) []web.Auth {
	if added.name != name {
		return nil
	}
	hook := &term{kind: termFunction, symbol: added.decorated}
	if !added.decorated.Exists() {
		hook = g.arg(added.call, 0, "f")
	}
	return g.hookGuards(hook, g.placeOf(added.call.place))
}

func (g *routerGraph) addRule(added registration, scope scopeOfRoutes) {
	var view *term
	var decorators []decorator
	rules := g.arg(added.call, 0, "rule").routeTexts()
	switch {
	case added.decorated.Exists():
		view = g.definitionTerm(added.decorated)
		decorators = g.decoratorsBelow(added.decorated, added.call.place)
	case added.name == "add_resource":
		view, rules = g.arg(added.call, 0, "resource").one(), g.textsFrom(added.call, 1)
	default:
		view, decorators = g.unwrapView(added.call, 2, "view_func")
	}
	if view.kind == termClass && added.decorated.Exists() {
		rules = g.textsFrom(added.call, 0)
	}
	route := web.Route{
		Place: g.placeOf(added.at), Framework: "Flask", Partial: scope.partial,
		Guards: slices.Concat(scope.guards, g.guardsOf(decorators...)),
	}
	for _, rule := range rules {
		route.Path = urls.Join(scope.prefix, rule.name)
		methods := g.methodsIn(g.arg(added.call, -1, "methods"))
		if view.kind == termClass {
			g.addClassView(route, view, methods, added.call.place)
			continue
		}
		if isVerb(added.name) {
			methods = []string{added.name}
		} else if methods == nil {
			methods = []string{"get"}
		}
		for _, route.Method = range methods {
			g.addRoute(route, view)
		}
	}
}

// textsFrom returns the positional arguments from a position on.
func (t *tracer) textsFrom(call invocation, position int) (texts []*term) {
	for ; t.arg(call, position, "") != absent; position++ {
		texts = append(texts, t.arg(call, position, "").texts()...)
	}
	return texts
}

func (g *routerGraph) addClassView(route web.Route, class *term, allowed []string, at place) {
	shared := slices.Concat(route.Guards, g.listedGuards(g.ownField(class, "decorators"), at))
	if allowed == nil {
		allowed = g.methodsIn(g.ownField(class, "methods"))
	}
	dispatcher := g.ownMethod(class, "dispatch_request")
	for _, route.Method = range allVerbs {
		handler := g.ownMethod(class, route.Method)
		if handler == absent && (allowed != nil || route.Method == "get" && !g.hasVerbs(class)) {
			handler = dispatcher
		}
		if handler == absent || allowed != nil && !slices.Contains(allowed, route.Method) && allowed[0] != "any" {
			continue
		}
		perMethod := g.ownField(class, "method_decorators")
		if perMethod.kind == termDict {
			perMethod = g.entry(perMethod, route.Method)
		}
		route.Guards = slices.Concat(shared, g.listedGuards(perMethod, at), g.guardsOf(g.decoratorsOf(handler.symbol)...))
		g.addRoute(route, handler)
	}
}

func (t *tracer) hasVerbs(class *term) bool {
	return slices.ContainsFunc(allVerbs, func(verb string) bool { return t.ownMethod(class, verb) != absent })
}

// findConfiguration returns, by name, the capitalised variables and class attributes of the modules for configuration.
func (r *resolver) findConfiguration() map[string][]resolve.Symbol {
	found := map[string][]resolve.Symbol{}
	for _, file := range r.web.files {
		source := &r.project.Files[file]
		if r.web.uses&usesFlask == 0 || !holdsConfiguration(source.Path) {
			continue
		}
		for i := range source.Decls {
			if id := facts.DeclID(i); isConfiguration(source.File, id) {
				found[source.Name(id)] = append(found[source.Name(id)], resolve.Symbol{File: file, Decl: id})
			}
		}
	}
	return found
}

func holdsConfiguration(path string) bool {
	return mentions(path, "config", "settings") && !holdsTests(path)
}

func isConfiguration(source *facts.File, id facts.DeclID) bool {
	decl, name := &source.Decls[id], source.Name(id)
	return decl.Value != 0 && (decl.Parent == 0 || decl.Is(isClassLevel)) && name == strings.ToUpper(name)
}

// flaskSetting returns the text of app.config[key] if all configurations agree on it, or absent.
func (t *tracer) flaskSetting(key string) *term {
	found := absent
	for _, symbol := range t.configured(key) {
		value := t.traceVariable(symbol, nil).one()
		if value.kind != termText || found != absent && found.name != value.name {
			return absent
		}
		found = value
	}
	return found
}

// assignedSetting returns the texts that a file puts in app.config[key], or absent.
func (t *tracer) assignedSetting(file resolve.FileID, key string) *term {
	var values []*term
	source := t.body(file)
	for _, site := range source.Sites {
		if pair := &source.Exprs[site.Expr]; site.Role == roleConfig && source.Str(pair.Name) == key {
			values = append(values, t.trace(file, source.ExprList(pair.Args)[0], nil))
		}
	}
	if len(values) == 0 || values[0].one().kind != termText && !values[0].one().isSetting {
		return absent
	}
	return eitherTerm(values...)
}
