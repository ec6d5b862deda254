package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file reads the routers and the permissions of the Django REST framework.

const restFramework = "Django REST framework"

var standardActions = []struct {
	name, method string
	detail       bool
}{
	{"list", "get", false}, {"create", "post", false},
	{"retrieve", "get", true}, {"update", "put", true}, {"partial_update", "patch", true}, {"destroy", "delete", true},
}

func (u *urlconf) collectViewsets(file resolve.FileID) {
	for _, site := range callsNamed(u.body(file), "register") {
		u.inContexts(place{file, site.Expr}, func(call invocation, _ []caller, final bool) resolve.Symbol {
			routers := u.calledOn(call)
			if routers.open.Exists() && !final {
				return routers.open
			}
			for _, router := range routers.alternatives() {
				if router.call.id != 0 && slices.ContainsFunc(u.classesOf(router), func(name string) bool {
					return strings.HasPrefix(name, "rest_framework.routers.")
				}) {
					u.registered[router.call.place] = append(u.registered[router.call.place], call)
				}
			}
			return resolve.Symbol{}
		})
	}
}

func (u *urlconf) addViewsets(router *term, scope scopeOfRoutes) {
	if router == nil {
		return
	}
	slash := "/"
	if u.option(router, 0, "trailing_slash").is("False") {
		slash = ""
	}
	for _, call := range u.registered[router.call.place] {
		class, prefix := u.arg(call, 1, "viewset").one(), patternOfRegexp(u.arg(call, 0, "prefix").text())
		lookup := "<" + cmp.Or(u.ownField(class, "lookup_url_kwarg").text(), u.ownField(class, "lookup_field").text(), "pk") + ">"
		pathOf := func(detail bool, action string) string {
			pieces := []string{prefix, "", action}
			if detail {
				pieces[1] = lookup
			}
			if pieces = slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" }); len(pieces) == 0 {
				return scope.prefix
			}
			return scope.prefix + strings.Join(pieces, "/") + slash
		}
		basename := cmp.Or(u.arg(call, 2, "basename").text(), u.modelName(class))
		named := func(name string, detail bool, action string) string {
			u.namePath(scope, basename+"-"+name, pathOf(detail, action))
			return pathOf(detail, action)
		}
		named("list", false, "")
		named("detail", true, "")
		route := web.Route{Place: u.placeOf(call.place), Framework: restFramework, Partial: scope.partial}
		for _, action := range standardActions {
			if handler := u.handlerOf(class, action.name); handler != absent {
				route.Method, route.Path = action.method, pathOf(action.detail, "")
				u.addAction(route, class, action.name, handler, absent)
			}
		}
		if class.kind == termClass {
			u.addExtraActions(route, class, named)
		}
	}
}

// modelName returns the name that a router takes from a viewset's queryset.
func (u *urlconf) modelName(class *term) string {
	for link := u.ownField(class, "queryset"); link != nil; link = link.of {
		if link.kind == termClass {
			return strings.ToLower(u.displayName(link))
		}
	}
	return ""
}

// addExtraActions reports the methods that @action marks, and those that its mapping adds.
func (u *urlconf) addExtraActions(route web.Route, class *term, pathOf func(name string, detail bool, action string) string) {
	for _, method := range u.methodsOf(class) {
		for _, d := range u.decoratorsOf(method.symbol) {
			action, methods := method, []string{u.calledName(d.call.place)}
			route.Place = u.placeOf(d.call.place)
			if mapping := d.named.of; d.named.kind == termUnknown && mapping != nil && mapping.name == "mapping" && mapping.of != nil && mapping.of.kind == termFunction {
				action = mapping.of
				for _, outer := range u.decoratorsOf(action.symbol) {
					if outer.named.nameIn("rest_framework") == "action" {
						d = outer
					}
				}
			} else {
				methods = u.methodsIn(u.arg(d.call, 0, "methods"), "get")
			}
			if d.named.nameIn("rest_framework") != "action" {
				continue
			}
			name := patternOfRegexp(cmp.Or(u.arg(d.call, 2, "url_path").text(), u.displayName(action)))
			reverseName := cmp.Or(u.arg(d.call, 3, "url_name").text(), strings.ReplaceAll(u.displayName(action), "_", "-"))
			route.Path = pathOf(reverseName, u.arg(d.call, 1, "detail").is("True"), name)
			for _, route.Method = range methods {
				u.addAction(route, class, u.displayName(method), method, u.arg(d.call, -1, "permission_classes"))
			}
		}
	}
}

// methodsOf returns the decorated methods that a class declares or inherits from the project.
func (t *tracer) methodsOf(class *term) (methods []*term) {
	for _, declaring := range append([]*value{{kind: kindInstance, symbol: class.symbol}}, t.class(class.symbol).order...) {
		if declaring.kind != kindInstance {
			continue
		}
		source := t.body(declaring.symbol.File)
		for id := range source.Decls {
			if decl := &source.Decls[id]; decl.Kind == facts.Method && decl.Parent == declaring.symbol.Decl && decl.Annotations != 0 {
				if method := t.ownMethod(class, source.Str(decl.Name)); method.symbol == (resolve.Symbol{File: declaring.symbol.File, Decl: facts.DeclID(id)}) {
					methods = append(methods, method)
				}
			}
		}
	}
	return methods
}

// inheritedStatuses are the successes of the framework's mixins.
var inheritedStatuses = map[string]int{"list": 200, "create": 201, "retrieve": 200, "update": 200, "partial_update": 200, "destroy": 204}

// describeAction adds a view's permissions and its serializer to a route.
func (u *urlconf) describeAction(route *web.Route, class *term, action string, permissions *term) {
	permissions = cmp.Or(u.pickedPermissions(class, action, *route), permissions)
	if permissions == absent {
		permissions = u.viewOption(class, "permission_classes")
	}
	// Another library's view may set permissions of its own.
	isForeign := slices.ContainsFunc(u.basesOf(class), func(base string) bool {
		return strings.HasPrefix(base, "rest_framework_") || lastName(base) == "ObtainAuthToken"
	})
	if u.ownMethod(class, "check_permissions") == absent && (permissions != absent || !isForeign) {
		route.Guards = append(route.Guards, u.permissionGuards(permissions, route.Method, route.Place)...)
	}
	route.Guards = u.afterAuthenticators(route.Guards, u.viewOption(class, "authentication_classes"))
	if u.ownMethod(class, action) == absent {
		route.AddStatus(inheritedStatuses[action])
	}
	if u.ownMethod(class, "get_serializer_class") == absent && route.Method != "delete" {
		serializer := u.payload(route, u.viewOption(class, "serializer_class"), 0)
		if route.ResponseType = serializer; !isSafeMethod(route.Method) {
			route.RequestType = serializer
		}
	}
}

// afterAuthenticators takes back the openings where a project's authentication
// class may refuse an anonymous request before any permission is asked.
func (u *urlconf) afterAuthenticators(guards []web.Auth, classes *term) []web.Auth {
	if classes == absent {
		classes = eitherTerm(u.restDefault("DEFAULT_AUTHENTICATION_CLASSES")...)
	}
	for _, class := range u.items(classes) {
		if check := u.ownMethod(u.classNamed(class), "authenticate"); check != absent && u.rejects(check.symbol, 0) {
			return withoutOpenings(guards)
		}
	}
	return guards
}

// restDefault returns each value that the settings give an option of the framework.
func (u *urlconf) restDefault(option string) (values []*term) {
	if known, seen := u.defaults[option]; seen {
		return known
	}
	defer func() { u.defaults[option] = values }()
	for _, settings := range u.djangoSetting(u.root, "REST_FRAMEWORK") {
		if value := u.entry(settings, option); value != absent {
			values = append(values, value.alternatives()...)
		}
	}
	for _, file := range u.filesMentioning(option) {
		if !strings.Contains(lastPiece(u.project.Files[file].Path), "test") && u.subprojectOf(file) == u.subprojectOf(u.root) {
			values = append(values, u.changesOf(file, option)...)
		}
	}
	return values
}

func isRestOption(name string) bool {
	return name == "DEFAULT_PERMISSION_CLASSES" || name == "DEFAULT_AUTHENTICATION_CLASSES"
}

// changesOf returns what a module assigns to an option or passes under its name, as to update.
// Where it calls a method of the option's list, the outcome is unknown.
func (u *urlconf) changesOf(file resolve.FileID, option string) (values []*term) {
	source := u.body(file)
	for id := range source.Exprs {
		switch e := &source.Exprs[id]; {
		case e.Kind == facts.Pair && source.Str(e.Name) == option:
			values = append(values, u.trace(file, e.X, nil))
		case e.Kind == facts.Member && source.Exprs[e.X].Kind == facts.Index && source.Exprs[e.X].Args != 0:
			if key := source.ExprList(source.Exprs[e.X].Args)[0]; source.Str(source.Exprs[key].Name) == option {
				values = append(values, &term{})
			}
		}
	}
	return values
}

// classNamed returns the class behind a dotted name or an instance.
func (u *urlconf) classNamed(item *term) *term {
	switch item = item.one(); {
	case item.kind == termText:
		return u.byDottedName(u.root, item.name).one()
	case item.kind == termInstance:
		return u.definitionTerm(item.symbol)
	case item.isResult() && item.of != nil:
		return item.of
	}
	return item
}

// pickedPermissions returns what get_permissions picks in place of the view's usual permissions, or nil.
func (u *urlconf) pickedPermissions(class *term, action string, route web.Route) *term {
	method := u.ownMethod(class, choosesPermissions)
	if method == absent {
		return nil
	}
	route.Method, route.Partial = strings.ToUpper(route.Method), true
	if picked := u.chosenPermissions(method.symbol, asked{route: &route, name: action}); picked != absent {
		return picked
	}
	return nil
}

var isSafeMethod = wordSet("get head options")

// permissionGuards judges a list of permission classes, or the settings' default if it is absent.
func (u *urlconf) permissionGuards(permissions *term, method string, at web.Place) []web.Auth {
	lists := permissions.alternatives()
	if permissions == absent {
		lists = u.restDefault("DEFAULT_PERMISSION_CLASSES")
	}
	var guards []web.Auth
	for i, list := range lists {
		found := u.allPermissions(list, method, at)
		// Where branches or settings modules disagree, configuration decides.
		if len(found) == 0 || i > 0 && restricts(found) != restricts(guards) {
			return nil
		}
		guards = append(guards, found...)
	}
	return guards
}

// allPermissions opens a route only if every class in the list does.
func (u *urlconf) allPermissions(list *term, method string, at web.Place) (guards []web.Auth) {
	items, isOpen := u.items(list), true
	for _, item := range items {
		item = u.classNamed(item)
		kind := u.permissionKind(item, method, 0)
		if isOpen = isOpen && kind == permitAll; kind != "" {
			guards = append(guards, web.Auth{Place: at, Kind: kind, Expression: cmp.Or(u.typeName(item, 0), kind), Source: "class_annotation"})
		}
	}
	switch {
	case len(items) == 0 && list.kind == termList:
		return []web.Auth{{Place: at, Kind: permitAll, Expression: "permission_classes = []", Source: "class_annotation"}}
	case isOpen || restricts(guards):
		return guards
	}
	return nil
}

var permissionKinds = map[string]string{
	"AllowAny": permitAll, "IsAuthenticated": authenticated, "IsAuthenticatedOrReadOnly": authenticated, "IsAdminUser": "has_role",
	"DjangoModelPermissions": "has_authority", "DjangoObjectPermissions": "has_authority",
	"DjangoModelPermissionsOrAnonReadOnly": "has_authority", "HasAPIKey": "api_key",
	"TokenHasScope": "oauth2", "TokenHasReadWriteScope": "oauth2", "IsAuthenticatedOrTokenHasScope": authenticated,
}

// permissionKind returns what a permission class does to an anonymous request, or "" if that is not known.
func (u *urlconf) permissionKind(class *term, method string, depth int) string {
	if class.kind == termOperator && depth < maxTypeNesting {
		left, right := u.permissionKind(class.parts[0].one(), method, depth+1), u.permissionKind(class.parts[1].one(), method, depth+1)
		// With | the weaker side decides, and with & the stronger.
		if (strength(left) < strength(right)) == (class.name == "|") {
			return left
		}
		return right
	}
	if check := u.ownMethod(class, "has_permission"); check != absent {
		if decl := u.project.Decl(check.symbol); decl.Is(testsUser) && (!decl.Is(testsMethod) || !isSafeMethod(method) && method != "any") {
			return authenticated
		}
		return ""
	}
	for _, base := range u.basesOf(class) {
		name := libraryTerm(base).nameIn("rest_framework", "rest_framework_api_key", "oauth2_provider")
		switch {
		case permissionKinds[name] == "":
		case !strings.HasSuffix(name, "ReadOnly"):
			return permissionKinds[name]
		case isSafeMethod(method) && class.kind == termLibrary:
			return permitAll
		case !isSafeMethod(method) && method != "any":
			return permissionKinds[name]
		}
	}
	return ""
}

func strength(kind string) int {
	switch kind {
	case permitAll:
		return 0
	case "":
		return 1
	}
	return 2
}
