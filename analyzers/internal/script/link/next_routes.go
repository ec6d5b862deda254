package link

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

var nextMethods = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}

// nextServer is a package that Next.js serves.
type nextServer struct {
	basePath   string
	extensions []string
	middleware *unit
}

// nextRoutes reports app/**/route.ts and pages/api/** of the packages that use Next.js.
func (w *startup) nextRoutes(units []*unit, roots map[string]bool) {
	servers := map[string]*nextServer{}
	for root, isServed := range roots {
		if isServed {
			servers[root] = &nextServer{}
		}
	}
	for _, u := range units {
		if server := servers[u.root]; server != nil && moduleName(u.path) == path.Join(u.root, "next.config") {
			w.entry(u, func() { w.configureNext(server, w.exported(u, "default")) })
		}
	}
	for _, u := range units {
		if server := servers[u.root]; server != nil && (server.fileOf(u) == "middleware" || server.fileOf(u) == "proxy") {
			server.middleware = u
		}
	}
	for _, u := range units {
		switch server := servers[u.root]; {
		case server == nil || strings.HasSuffix(u.path, ".d.ts"):
		case strings.HasPrefix(server.fileOf(u), "pages/api/"):
			w.entry(u, func() { w.nextAPIRoute(server, u) })
		case strings.HasPrefix(server.fileOf(u), "app/") && path.Base(server.fileOf(u)) == "route" && !strings.Contains(server.fileOf(u), "/_"):
			w.entry(u, func() { w.nextRouteFile(server, u) })
		}
	}
}

// fileOf returns a file's name within its package or that package's src.
func (server *nextServer) fileOf(u *unit) string {
	return strings.TrimPrefix(strings.TrimPrefix(nextStem(u.path, server.extensions), u.root+"/"), "src/")
}

// nextStem cuts the longest of the pageExtensions from a path. It is "" for a file that has none of them.
func nextStem(file string, extensions []string) (stem string) {
	if len(extensions) == 0 {
		return moduleName(file)
	}
	for _, extension := range extensions {
		if cut, found := strings.CutSuffix(file, "."+extension); found && (stem == "" || len(cut) < len(stem)) {
			stem = cut
		}
	}
	return stem
}

// pageExtensions returns those of a configuration, if source gives them all.
func (f *folder) pageExtensions(config *term) (extensions []string) {
	for _, item := range flatten(true, f.shown(config, "pageExtensions")) {
		extension, known := item.constant()
		if !known {
			return nil
		}
		extensions = append(extensions, extension)
	}
	return extensions
}

// configureNext looks through the plugins that wrap a configuration.
func (w *startup) configureNext(server *nextServer, config *term) {
	for i := 0; i < 8 && config.kind != objectTerm; i++ {
		config = argumentAt(config.parts, 0)
	}
	if base := w.shown(config, "basePath"); base.kind == textTerm {
		server.basePath = base.text
	}
	server.extensions = w.pageExtensions(config)
}

// exportLine returns where a file exports a name, or 0.
func exportLine(u *unit, name string) uint32 {
	if id := u.members[memberKey{0, name}]; u.Decls[id].Is(facts.Exported) {
		return u.Decls[id].Line
	}
	for _, site := range u.Sites {
		if (site.Role == model.ExportSite || site.Role == model.ExportListSite) && u.Str(u.Exprs[site.Expr].Name) == name {
			return site.Line
		}
	}
	return 0
}

func (w *startup) nextRouteFile(server *nextServer, u *unit) {
	var segments []string
	for _, folder := range strings.Split(path.Dir(server.fileOf(u)), "/")[1:] {
		if !strings.HasPrefix(folder, "(") && !strings.HasPrefix(folder, "@") {
			segments = append(segments, strings.ReplaceAll(folder, "%5F", "_"))
		}
	}
	for _, method := range nextMethods {
		if line, handler := exportLine(u, method), w.exported(u, method); line != 0 || handler.kind == functionTerm {
			w.nextRoute(server, resolve.At(u.id, max(line, 1)), method, urls.Join(segments...), handler)
		}
	}
}

// nextAPIRoute reports a file of pages/api, whose one handler takes every method.
func (w *startup) nextAPIRoute(server *nextServer, u *unit) {
	w.readBody(u)
	if line := cmp.Or(exportLine(u, "default"), exportLine(u, model.WholeModule)); line != 0 {
		local := strings.TrimSuffix(strings.TrimPrefix(server.fileOf(u), "pages"), "/index")
		handler := w.exported(u, "default")
		for _, method := range w.methodsTestedBy(w.servingFunction(handler)) {
			w.nextRoute(server, resolve.At(u.id, line), method, local, handler)
		}
	}
}

// methodsTestedBy returns the methods that a handler compares its request's with. It
// takes any if it names none, or if it has a last branch for the rest and never answers 405.
func (w *startup) methodsTestedBy(handler *term) (methods []string) {
	if handler.kind != functionTerm {
		return []string{"ANY"}
	}
	var compared func(id facts.ExprID) bool
	compared = func(id facts.ExprID) (found bool) {
		x := &handler.Exprs[id]
		sides := handler.ExprList(x.Args)
		switch {
		case x.Kind == facts.Unary:
			return compared(x.X)
		case x.Kind != facts.Binary || len(sides) != 2:
			return false
		case x.Op != model.Equal:
			found = compared(sides[0])
			return compared(sides[1]) || found
		}
		method, _ := w.fold(handler.unit, sides[1], nil).constant()
		found = handler.Str(handler.Exprs[sides[0]].Name) == "method" && slices.Contains(nextMethods, method) && method != "OPTIONS" && method != "HEAD"
		if found && !slices.Contains(methods, method) {
			methods = append(methods, method)
		}
		return found
	}
	var tests []bool // for each open branch: whether it is on the method
	servesRest := false
	turns := w.outline(handler.unit).flow[handler.decl]
	for i, site := range turns {
		switch turn := &handler.Exprs[handler.Sites[site].Expr]; turn.Op {
		case model.If:
			tests = append(tests, compared(turn.X) && handler.Exprs[turn.X].Kind != facts.Unary)
		case model.Else:
			next := &handler.Exprs[handler.Sites[turns[i+1]].Expr]
			servesRest = servesRest || tests[len(tests)-1] && next.Decl > turn.Decl && (next.Op != model.If || !compared(next.X))
		case model.EndIf:
			tests = tests[:len(tests)-1]
		}
	}
	if len(methods) == 0 || servesRest && !slices.ContainsFunc(handler.Exprs, func(x facts.Expr) bool { return x.Kind == facts.Literal && handler.Str(x.Name) == "405" }) {
		return []string{"ANY"}
	}
	return methods
}

func (w *startup) nextRoute(server *nextServer, at web.Place, method, local string, handler *term) {
	route := web.Route{Place: at, Framework: nextName, Method: method, Path: local}
	for segment := range strings.SplitSeq(local, "/") {
		if strings.HasPrefix(segment, "[") {
			route.Parameters = append(route.Parameters, web.Parameter{Name: strings.Trim(segment, "[.]"), Location: "path", Required: !strings.HasPrefix(segment, "[[")})
		}
	}
	chain := []boundMiddleware{{at: at, value: handler, isOwn: true}}
	if u := server.middleware; u != nil && w.matcherCovers(w.shown(w.exported(u, "config"), "matcher"), local) {
		name := path.Base(server.fileOf(u))
		if exportLine(u, name) == 0 {
			name = "default"
		}
		chain = append(chain, boundMiddleware{at: resolve.At(u.id, max(1, exportLine(u, name))), value: w.exported(u, name)})
	}
	serving := w.servingFunction(handler)
	route.Guards = w.guardsOf(&guardTrial{route: &route, handler: serving.symbol}, chain)
	// Without middleware of its own, a handler commonly begins with the check.
	if serving.kind == functionTerm {
		if verdict := w.judge(serving, guardTrial{route: &route, strict: true}); verdict.kind != "" && verdict.kind != permitAll {
			route.Guards = append(slices.DeleteFunc(route.Guards, func(a web.Auth) bool { return a.Kind == permitAll }),
				web.Auth{Place: resolve.At(serving.id, serving.get().Line), Kind: verdict.kind, Expression: middlewareName(serving), Source: "handler", Inferred: verdict.inferred})
		}
	}
	route.Path = underPrefix(server.basePath, local)
	w.readerOf(&route).readHandler(handler)
	w.addRoute(route, handler)
}

// matcherCovers applies the matcher of middleware.ts, also in its usual form "/((?!a|b).*)".
func (w *startup) matcherCovers(matcher *term, local string) bool {
	return matcher == absent || slices.ContainsFunc(flatten(false, matcher), func(rule *term) bool {
		if rule.kind == objectTerm {
			rule = w.shown(rule, "source")
		}
		pattern := rule.text
		if excluded, ok := strings.CutPrefix(pattern, "/((?!"); ok {
			re, err := regexp.Compile("^/(" + strings.TrimSuffix(excluded, ".*)"))
			return err == nil && !re.MatchString(local)
		} else if strings.Contains(pattern, "(") {
			re, err := regexp.Compile("^" + pattern + "$")
			return err == nil && re.MatchString(local)
		}
		return rule.kind == textTerm && pathCovers(pattern, local, true)
	})
}
