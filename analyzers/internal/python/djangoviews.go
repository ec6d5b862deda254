package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// inheritedActions gives the methods and the actions that the libraries' views and mixins serve.
var inheritedActions = map[string]string{
	"TemplateView": "get", "ListView": "get", "DetailView": "get", "RedirectView": "get post put patch delete",
	"FormView": "get post put", "CreateView": "get post put", "UpdateView": "get post put", "DeleteView": "get post delete",
	"FilterView": "get", "ArchiveIndexView": "get", "YearArchiveView": "get", "MonthArchiveView": "get", "DateDetailView": "get",
	"LoginView": "get post", "LogoutView": "post", "PasswordChangeView": "get post", "PasswordChangeDoneView": "get",
	"PasswordResetView": "get post", "PasswordResetDoneView": "get", "PasswordResetConfirmView": "get post",
	"PasswordResetCompleteView": "get", "ObtainAuthToken": "post",
	"ListAPIView": "get", "CreateAPIView": "post", "RetrieveAPIView": "get", "UpdateAPIView": "put patch", "DestroyAPIView": "delete",
	"ListCreateAPIView": "get post", "RetrieveUpdateAPIView": "get put patch", "RetrieveDestroyAPIView": "get delete",
	"RetrieveUpdateDestroyAPIView": "get put patch delete",
	"ListModelMixin":               "list", "CreateModelMixin": "create", "RetrieveModelMixin": "retrieve",
	"UpdateModelMixin": "update partial_update", "DestroyModelMixin": "destroy", "ReadOnlyModelViewSet": "list retrieve",
	"ModelViewSet": "list create retrieve update partial_update destroy",
}

var requiredMethods = map[string][]string{"require_GET": {"get"}, "require_POST": {"post"}, "require_safe": {"get"}}

// isOpenView knows Django's views that opt out of its login middleware.
var isOpenView = wordSet(`django.LoginView django.PasswordResetView django.PasswordResetDoneView
	django.PasswordResetConfirmView django.PasswordResetCompleteView`)

func (u *urlconf) addView(pattern invocation, scope scopeOfRoutes) {
	view, decorators := u.unwrapView(pattern, 1, "view")
	route := web.Route{
		Place: u.placeOf(pattern.place), Framework: "Django", Path: scope.prefix, Partial: scope.partial, Guards: u.guardsOf(decorators...),
	}
	if view.call.id != 0 && u.calledName(view.call.place) == "as_view" {
		u.addClassView(route, view)
		return
	}
	methods, permissions, authenticators, isREST := []string{"any"}, absent, absent, false
	for _, d := range decorators {
		switch name := d.named.nameIn("django", "rest_framework"); {
		case requiredMethods[name] != nil:
			methods = requiredMethods[name]
		case name == "require_http_methods":
			methods = u.methodsIn(u.arg(d.call, 0, "request_method_list"), "any")
		case d.named.kind == termFunction && len(d.call.args) > 0 && len(u.methodRefusals(d.named.symbol)) > 0:
			methods = u.listedMethods(d.call, methods)
		case name == "api_view":
			methods, isREST = u.methodsIn(u.arg(d.call, 0, "http_method_names"), "get"), true
		case name == "permission_classes":
			permissions = u.arg(d.call, 0, "permission_classes")
		case name == "authentication_classes":
			authenticators = u.arg(d.call, 0, "authentication_classes")
		}
	}
	if methods[0] == "any" && view.kind == termFunction {
		methods = u.testedMethods(view.symbol)
	}
	for _, route.Method = range methods {
		served := route
		if isREST {
			served.Framework = restFramework
			served.Guards = slices.Concat(route.Guards, u.permissionGuards(permissions, route.Method, route.Place))
			served.Guards = u.afterAuthenticators(served.Guards, authenticators)
		}
		u.addServed(served, view, isREST)
	}
}

// methodRefusals returns the places at which a function, or one inside it, answers 405.
func (u *urlconf) methodRefusals(function resolve.Symbol) []facts.Site {
	return slices.DeleteFunc(u.callsIn(function), func(site facts.Site) bool {
		call := u.invocationAt(place{function.File, site.Expr}, nil)
		name := u.calledName(call.place)
		return name != "HttpResponseNotAllowed" && (!carriesStatus(name) || statusOf(u.arg(call, -1, "status")) != 405)
	})
}

// listedMethods returns the arguments of a call if all are methods or lists of them.
func (u *urlconf) listedMethods(call invocation, otherwise []string) (methods []string) {
	for _, argument := range u.traceAll(call) {
		methods = append(methods, u.methodsIn(argument, "any")...)
	}
	if slices.ContainsFunc(methods, func(method string) bool { return !isVerb(method) }) {
		return otherwise
	}
	return methods
}

// testedMethods returns the methods that a view does not answer with 405. Without
// such an answer, a view that tests for POST is a form: it serves GET and what it tests for.
func (u *urlconf) testedMethods(view resolve.Symbol) []string {
	source := u.body(view.File)
	refusals := slices.DeleteFunc(u.methodRefusals(view), func(site facts.Site) bool { return site.Owner != view.Decl })
	asking := func(method string) asked {
		return asked{route: &web.Route{Method: strings.ToUpper(method), Partial: true}, isSignedIn: true}
	}
	isRefused := func(method string) bool {
		return slices.ContainsFunc(refusals, func(site facts.Site) bool { return u.reaches(view.File, site, asking(method)) == always })
	}
	// No view names this method, so it stands for all that are not tested for.
	const untested = "untested"
	isTested := func(method string) bool {
		return slices.ContainsFunc(source.Sites, func(site facts.Site) bool {
			test := source.Exprs[site.Expr].X
			return site.Role == roleBranch && site.Owner == view.Decl && u.decide(view.File, test, asking(method)) != u.decide(view.File, test, asking(untested))
		})
	}
	if !isRefused(untested) && !isTested("post") {
		return []string{"any"}
	}
	methods := slices.DeleteFunc(slices.Clone(allVerbs), func(method string) bool { return isRefused(method) || method != "get" && !isTested(method) })
	if len(methods) == 0 {
		return []string{"any"}
	}
	return methods
}

// addServed puts the site's middleware before a route and reports it.
func (u *urlconf) addServed(route web.Route, handler *term, skipsLogin bool) {
	opens := slices.ContainsFunc(route.Guards, func(guard web.Auth) bool { return guard.Kind == permitAll })
	for _, guard := range u.middleware {
		if guard.Expression != loginMiddleware || !skipsLogin && !opens {
			route.Guards = append(slices.Clip(route.Guards), guard)
		}
	}
	// A view that turns requests away by itself is not open, whatever lets them in.
	if opens && handler.kind == termFunction && u.rejects(handler.symbol, 0) {
		route.Guards = withoutOpenings(route.Guards)
	}
	u.addRoute(route, handler)
}

// basesOf returns the libraries' classes behind a view.
func (u *urlconf) basesOf(class *term) []string {
	switch class.kind {
	case termClass:
		return u.libraryBases(class.symbol)
	case termLibrary:
		return []string{class.name}
	}
	return nil
}

// handlerOf returns the method that serves a verb or an action, the class if a library's base does, or absent.
func (u *urlconf) handlerOf(class *term, action string) *term {
	if method := u.ownMethod(class, action); method != absent {
		return method
	}
	for _, base := range u.basesOf(class) {
		if slices.Contains(strings.Fields(inheritedActions[libraryTerm(base).nameIn("django", "rest_framework", "django_filters")]), action) {
			return class
		}
	}
	return absent
}

// viewOption returns an attribute of a view, which as_view may set too.
func (u *urlconf) viewOption(class *term, name string) *term {
	return cmp.Or(u.given(class.call, -1, name), u.ownField(class, name))
}

func (u *urlconf) addClassView(route web.Route, class *term) {
	actions, served := u.arg(class.call, 0, "actions").one(), false
	for _, route.Method = range allVerbs {
		action := route.Method
		if actions.kind == termDict {
			action = u.entry(actions, route.Method).text()
		}
		if handler := u.handlerOf(class, action); handler != absent {
			u.addAction(route, class, action, handler, absent)
			served = true
		}
	}
	if route.Method = "any"; !served {
		handler := u.ownMethod(class, "dispatch")
		if handler == absent {
			handler = class
		}
		u.addAction(route, class, "", handler, absent)
	}
}

// addAction reports one method of a class view. Permissions are those that the action itself names.
func (u *urlconf) addAction(route web.Route, class *term, action string, handler, permissions *term) {
	if allowed := u.methodsIn(u.viewOption(class, "http_method_names"), "any"); allowed[0] != "any" && !slices.Contains(allowed, route.Method) {
		return
	}
	isREST, isOpen := false, false
	route.Guards = slices.Clip(route.Guards)
	for _, base := range u.basesOf(class) {
		isREST, isOpen = isREST || strings.HasPrefix(base, "rest_framework"), isOpen || isOpenView(shortName(base))
		if kind := libraryGuards[shortName(base)]; kind != "" {
			route.Guards = append(route.Guards, web.Auth{Place: route.Place, Kind: kind, Expression: lastName(base), Source: "class_annotation"})
		}
	}
	if class.kind == termClass {
		route.Guards = append(route.Guards, u.classGuards(class, handler)...)
	}
	if isREST {
		route.Framework = restFramework
		u.describeAction(&route, class, action, permissions)
	}
	u.addServed(route, handler, isREST || isOpen)
}

// classGuards returns the decorators on a view's classes, on their dispatch methods and on its handler.
func (u *urlconf) classGuards(class, handler *term) (guards []web.Auth) {
	name := u.displayName(handler)
	classes := []*term{class}
	for _, base := range u.class(class.symbol).order {
		if base.kind == kindInstance {
			classes = append(classes, u.definitionTerm(base.symbol))
		}
	}
	for _, declaring := range classes {
		for _, d := range u.decoratorsOf(declaring.symbol) {
			if target := u.arg(d.call, 1, "name").text(); target == "" || target == "dispatch" || target == name {
				guards = append(guards, u.guardsOf(d)...)
			}
		}
		if dispatch := u.ownMethod(declaring, "dispatch"); dispatch != absent {
			found := u.guardsOf(u.decoratorsOf(dispatch.symbol)...)
			if len(found) == 0 {
				found = u.hookGuards(dispatch, web.Place{File: int32(dispatch.symbol.File), Line: u.project.Decl(dispatch.symbol).Line})
			}
			guards = append(guards, found...)
		}
	}
	if handler.kind == termFunction {
		guards = append(guards, u.guardsOf(u.decoratorsOf(handler.symbol)...)...)
	}
	return guards
}
