package python

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file reads Django's settings and URL configurations.

// findSettings returns the modules that may hold Django's settings.
func (r *resolver) findSettings() (found []resolve.FileID) {
	for _, file := range r.web.files {
		if r.holdsSettings(file) {
			found = append(found, file)
		}
	}
	return found
}

func (r *resolver) holdsSettings(file resolve.FileID) bool {
	path := r.project.Files[file].Path
	return (strings.Contains(path, "settings") || r.defines(file, "ROOT_URLCONF")) && !holdsTests(path) && !strings.Contains(lastPiece(path), "test")
}

func lastPiece(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// djangoSetting returns each value that a setting has in the project around a file, or anywhere for NoFile.
func (t *tracer) djangoSetting(near resolve.FileID, name string) (values []*term) {
	for _, file := range t.settingsFiles() {
		if t.defines(file, name) && (near == resolve.NoFile || t.subprojectOf(near) == t.subprojectOf(file)) {
			values = append(values, t.globalTerm(file, name))
		}
	}
	return values
}

// urlconf is the walk through the patterns of all Django sites.
type urlconf struct {
	*tracer
	// reached holds the modules and the routers that a pattern includes.
	reached map[place]bool
	// registered holds the viewsets of the REST framework's routers.
	registered map[place][]invocation
	// root is the module at which the walk began, and middleware the guards of its site.
	root       resolve.FileID
	middleware []web.Auth
	// defaults holds the options of the REST framework at that site.
	defaults map[string][]*term
	visits   int
	paths    map[string]string
}

// djangoSites is what the walk has found.
type djangoSites struct {
	routes []web.Route
	// paths holds the paths by the names of their patterns.
	paths map[string]string
	reads []resolve.Key
}

// readDjangoSites has a linker of its own, which keeps the answer apart from the file that asks first.
func (r *resolver) readDjangoSites() *djangoSites {
	if r.web.uses&usesDjango == 0 {
		return &djangoSites{}
	}
	l, found := newLinker(r, r.web.reporter, r.project.NewReads()), &web.Findings{}
	defer l.release()
	l.readsBodies = true
	paths := newTracer(l, found).walkDjango()
	return &djangoSites{found.Routes, paths, l.reads.Keys()}
}

// reversed returns the path that Django's reverse gives for a pattern's name.
func (t *tracer) reversed(names *term) *term {
	return eachTerm(names, func(name *term) *term {
		if t.namesPaths || t.pathNamed(name.text()) == "" {
			return &term{name: name.name, open: name.open}
		}
		return textTerm(t.pathNamed(name.text()))
	})
}

// namePath notes a pattern's name. The first of a name wins.
func (u *urlconf) namePath(scope scopeOfRoutes, name, path string) {
	if name == "" || u.paths[scope.namespace+name] != "" {
		return
	}
	pieces := strings.Split(path, "<")
	for i, piece := range pieces[1:] {
		parameter, rest, _ := strings.Cut(piece, ">")
		pieces[i+1] = urls.Hole(parameter[strings.LastIndexByte(parameter, ':')+1:]) + rest
	}
	u.paths[scope.namespace+name] = urls.Join(strings.Join(pieces, ""))
}

// walkDjango reports all routes, and returns their paths by name.
func (t *tracer) walkDjango() map[string]string {
	t.namesPaths = true
	u := &urlconf{tracer: t, paths: map[string]string{}, reached: map[place]bool{}, registered: map[place][]invocation{}}
	for _, file := range t.filesCalling("register") {
		u.collectViewsets(file)
	}
	var roots []resolve.FileID
	for _, file := range t.settingsFiles() {
		for _, name := range t.globalTerm(file, "ROOT_URLCONF").texts() {
			if root := t.moduleNamed(file, name.name).file; root != resolve.NoFile && !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
	}
	for _, root := range roots {
		u.walkRoot(root, false)
	}
	// No setting leads to the other modules. A first walk finds those that include each other.
	modules := slices.DeleteFunc(t.filesDeclaring("urlpatterns"), func(file resolve.FileID) bool {
		return u.reached[place{file: file}] || slices.Contains(roots, file)
	})
	reported, named := len(t.out.Routes), maps.Clone(u.paths)
	for _, file := range modules {
		u.walkRoot(file, true)
	}
	t.out.Routes, u.paths = t.out.Routes[:reported], named
	for _, file := range modules {
		if !u.reached[place{file: file}] {
			u.walkRoot(file, true)
		}
	}
	return u.paths
}

func (u *urlconf) walkRoot(file resolve.FileID, partial bool) {
	u.root, u.middleware, u.defaults = file, nil, map[string][]*term{}
	for _, list := range u.djangoSetting(file, "MIDDLEWARE") {
		for _, item := range u.items(list) {
			if item.kind != termText || list.one().call.id == 0 {
				continue
			}
			origin := list.one().call.file
			at := resolve.At(origin, max(1, u.body(origin).Decls[u.declared(origin, 0, "MIDDLEWARE")].Line))
			if hook := u.byDottedName(origin, item.name); hook.nameIn("django") == loginMiddleware {
				u.middleware = append(u.middleware, web.Auth{Place: at, Kind: "session", Expression: loginMiddleware, Source: "middleware"})
			} else {
				u.middleware = append(u.middleware, u.hookGuards(hook, at)...)
			}
		}
	}
	u.walk(u.globalTerm(file, "urlpatterns"), scopeOfRoutes{partial: partial})
}

const loginMiddleware = "LoginRequiredMiddleware"

// patternsIn returns the items of a list of patterns, with those that its module adds later.
func (u *urlconf) patternsIn(list *term) []*term {
	patterns := u.items(list)
	for _, alternative := range list.alternatives() {
		for depth := 0; alternative.kind == termOperator && depth < maxNesting; depth++ {
			alternative = alternative.parts[0].one()
		}
		if alternative.kind != termList {
			continue
		}
		file := alternative.call.file
		for _, site := range u.body(file).Calls {
			if name := u.calledName(place{file, site.Expr}); name == "append" || name == "extend" || name == "insert" {
				if call := u.invocationAt(place{file, site.Expr}, alternative.call.env); u.startsWith(u.calledOn(call), alternative) {
					patterns = append(patterns, u.items(u.arg(call, len(call.args)-1, ""))...)
				}
			}
		}
	}
	seen := map[*term]bool{}
	return slices.DeleteFunc(patterns, func(pattern *term) bool {
		repeated := seen[pattern]
		seen[pattern] = true
		return repeated
	})
}

// startsWith reports whether a list is a display, or a sum that begins with it.
func (u *urlconf) startsWith(list, display *term) bool {
	for depth := 0; list != display && len(list.parts) > 0 && depth < maxNesting; depth++ {
		list = list.parts[0]
	}
	return list == display
}

func (u *urlconf) walk(list *term, scope scopeOfRoutes) {
	for _, item := range u.patternsIn(list) {
		pattern := item.one()
		at := pattern.call.place
		if u.visits++; u.visits > maxVisits || len(scope.above) > maxFrames*2 || at.id != 0 && slices.Contains(scope.above, at) {
			continue
		}
		inner := scope
		inner.above = append(slices.Clone(scope.above), at)
		switch name := pattern.nameIn("django", "rest_framework"); name {
		case "path()", "re_path()", "url()":
			for _, piece := range u.untranslated(cmp.Or(u.given(pattern.call, 0, "route"), u.arg(pattern.call, 0, "regex"))).routeTexts() {
				if inner.prefix = scope.prefix + piece.name; name != "path()" {
					inner.prefix = scope.prefix + patternOfRegexp(piece.name)
				}
				u.walkTarget(pattern.call, inner)
			}
		case "i18n_patterns()":
			uses := u.djangoSetting(u.root, "USE_I18N")
			isOff := len(uses) > 0 && !slices.ContainsFunc(uses, func(v *term) bool { return !v.one().is("False") })
			if !isOff && !u.arg(pattern.call, -1, "prefix_default_language").is("False") {
				inner.prefix += "<language>/"
			}
			u.walk(&term{kind: termList, call: pattern.call}, inner)
		case "format_suffix_patterns()":
			u.walk(u.arg(pattern.call, 0, "urlpatterns"), inner)
		case "urls":
			u.addViewsets(pattern.of, inner)
		}
	}
}

func (u *urlconf) untranslated(route *term) *term {
	if strings.Contains(route.nameIn("django"), "gettext") {
		return u.arg(route.call, 0, "")
	}
	return route
}

// walkTarget follows the second argument of a pattern: an include or a view.
func (u *urlconf) walkTarget(pattern invocation, scope scopeOfRoutes) {
	target, namespace := u.arg(pattern, 1, "view"), ""
	if target.one().nameIn("django") == "include()" {
		target, namespace = u.arg(target.one().call, 0, "arg"), u.arg(target.one().call, 1, "namespace").text()
	} else if target.one().kind != termList && lastName(target.one().name) != "urls" {
		u.namePath(scope, u.arg(pattern, 3, "name").text(), scope.prefix)
		u.addView(pattern, scope)
		return
	}
	file, first := resolve.NoFile, target.one()
	// A tuple holds the patterns and their application's name.
	if first.kind == termList && u.arg(first.call, 1, "").kind == termText {
		target, namespace = u.arg(first.call, 0, ""), cmp.Or(namespace, u.arg(first.call, 1, "").name)
		first = target.one()
	}
	switch first.kind {
	case termText:
		file = u.moduleNamed(pattern.file, first.name).file
	case termModule:
		file = first.module.symbol.File
	case termList:
		if u.globalTerm(first.call.file, "urlpatterns") == target && first.call.file != pattern.file {
			file = first.call.file
		}
	}
	if file != resolve.NoFile {
		u.reached[place{file: file}], target = true, u.globalTerm(file, "urlpatterns")
		namespace = cmp.Or(namespace, u.globalTerm(file, "app_name").text())
	}
	if namespace != "" {
		scope.namespace += namespace + ":"
	}
	u.walk(target, scope)
}

// patternOfRegexp spells the regular expression of a re_path as path would: a
// group is a parameter, and what else matches many texts is a hole.
func patternOfRegexp(expression string) string {
	expression = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(expression, "^"), "$"), `\Z`)
	var path strings.Builder
	for at := 0; at < len(expression); at++ {
		switch char := expression[at]; {
		case char == '(' || char == '[':
			end := closingBracket(expression, at)
			if name, isNamed := strings.CutPrefix(expression[at:end], "(?P<"); isNamed {
				name, _, _ = strings.Cut(name, ">")
				path.WriteString("<" + name + ">")
			} else if !strings.HasPrefix(expression[min(end+1, len(expression)):], "?") {
				path.WriteString("<value>")
			}
			at = end
		case char == '\\' && at+1 < len(expression):
			if at++; strings.IndexByte("dwsS", expression[at]) >= 0 {
				path.WriteString("<value>")
			} else {
				path.WriteByte(expression[at])
			}
		case char == '.' && at+1 < len(expression) && strings.IndexByte("*+", expression[at+1]) >= 0:
			path.WriteString(urls.Hole("path"))
		case strings.IndexByte("?*+", char) < 0:
			path.WriteByte(char)
		}
	}
	return path.String()
}

// closingBracket returns the end of the group or the character class that opens at a place.
func closingBracket(expression string, start int) int {
	depth, inClass := 0, false
	for at := start; at < len(expression); at++ {
		switch char := expression[at]; {
		case char == '\\':
			at++
		case char == '[' || char == ']':
			inClass = char == '['
		case char == '(' && !inClass:
			depth++
		case char == ')' && !inClass:
			depth--
		}
		if depth == 0 && !inClass {
			return at
		}
	}
	return len(expression)
}
