package link

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// calleeNames say which calls are worth folding. A name only picks a call: what
// it does is decided by the callee's origin.
type calleeNames struct {
	names  map[string]bool
	makers map[string]bool // the functions that return such a callee
}

// firstNames returns the names under which the project may call its libraries.
func (c *clientFinder) firstNames() calleeNames {
	found := make([][]string, len(c.scripts))
	c.project.Each(len(c.scripts), func(i int) {
		u := c.scripts[i]
		for _, imported := range u.Imports {
			path := u.Str(imported.Path)
			if u.modules[imported.Path].file != resolve.NoFile {
				continue
			}
			if clientLibraries[path] != nil {
				found[i] = append(found[i], u.Str(imported.Alias), anyMethod)
			}
			switch {
			case path == vueResource:
				found[i] = append(found[i], "http", "$http")
			case path == "got":
				found[i] = append(found[i], "stream", "paginate")
			case path == angularHTTP && u.Str(imported.Name) == "httpResource":
				found[i] = append(found[i], "httpResource", "text", "blob", "arrayBuffer")
			}
			if name := unreadClient(path, u.Str(imported.Name)); name != "" && imported.Flags&model.TypeOnly == 0 {
				u.found.Unsupported = append(u.found.Unsupported, web.Unsupported{Place: resolve.At(u.id, imported.Line), Name: name, Capability: "api_clients"})
			} else if unreadRouters[path][u.Str(imported.Name)] && !holdsTests(u.path) {
				u.found.Unsupported = append(u.found.Unsupported, web.Unsupported{Place: resolve.At(u.id, imported.Line), Name: path, Capability: "routes"})
			}
		}
		if slices.ContainsFunc(u.Decls, func(decl facts.Decl) bool { return decl.Kind == facts.Param && u.Str(decl.Name) == "$http" }) {
			found[i] = append(found[i], "$http", anyMethod)
		}
		for _, site := range u.Calls {
			callee := &u.Exprs[model.Callee(u.File, site.Expr)]
			switch name, of := u.Str(callee.Name), u.Str(u.Exprs[callee.X].Name); {
			case name == "fetch" || name == "XMLHttpRequest":
				found[i] = append(found[i], "fetch", "open", "request")
			case (name == "request" || name == "get") && usesNodeClient(u, callee) != "":
				u.found.Unsupported = append(u.found.Unsupported, web.Unsupported{Place: resolve.At(u.id, site.Line), Name: usesNodeClient(u, callee), Capability: "api_clients"})
			case name == "$resource" && u.Exprs[callee.X].Kind != facts.Ident && c.passEvaluator(u).usesVueResource(u), name == "resource" && of == "Vue":
				u.found.Unsupported = append(u.found.Unsupported, web.Unsupported{Place: resolve.At(u.id, site.Line), Name: vueResource, Capability: "api_clients"})
			case name == "load" && u.Exprs[callee.X].Kind == facts.Call && clientLibraries[u.Str(u.Exprs[u.Exprs[callee.X].X].Name)+"()"] != nil:
				found[i] = append(found[i], name)
			case name == "$resource":
				found[i] = append(found[i], c.newSender(nil).resourceActions(u, site.Expr)...)
			case name == "axios", name == nuxtAxios, of == nuxtAxios, name == "$fetch", name == "useFetch", name == "useLazyFetch", clientMethods[name] && (of == "$" || of == "jQuery" || of == "axios"):
				found[i] = append(found[i], name)
			case name == "create" && of == "axios":
				found[i] = append(found[i], anyMethod)
			}
		}
		slices.Sort(found[i])
		for _, name := range slices.Compact(slices.Clone(found[i])) {
			u.part = u.part.Text(name)
		}
	})
	wanted := calleeNames{map[string]bool{}, map[string]bool{}}
	for _, name := range slices.Concat(found...) {
		wanted.names[name] = true
	}
	if delete(wanted.names, ""); wanted.names[anyMethod] {
		maps.Copy(wanted.names, clientMethods)
		wanted.makers = wordSet("create extend defaults fetchBaseQuery")
	}
	return wanted
}

const anyMethod = "."

// addAliases adds the variables, fields and exports that hold what is wanted.
func (c *clientFinder) addAliases(wanted calleeNames) {
	found := make([]map[string]bool, len(c.scripts))
	c.project.Each(len(c.scripts), func(i int) {
		u := c.scripts[i]
		add := func(name facts.Str, value facts.ExprID) {
			x := &u.Exprs[value]
			for x.Kind == facts.Cast || x.Kind == facts.Either && x.Args != 0 {
				values := u.ExprList(x.Args)
				x = &u.Exprs[values[len(values)-1]]
			}
			switch held := u.Str(x.Name); {
			case name == 0:
			case x.Kind == facts.Call && wanted.makers[u.Str(u.Exprs[x.X].Name)], x.Kind == facts.Call && u.Exprs[x.X].Kind == facts.Generic && wanted.makers[u.Str(u.Exprs[u.Exprs[x.X].X].Name)],
				(x.Kind == facts.Ident || x.Kind == facts.Member) && (wanted.names[held] || found[i][held]),
				x.Kind == model.ImportedName && held != "default" && wanted.names[held]:
				put(&found[i], u.Str(name), true)
			}
		}
		for id := range u.Decls {
			if decl := &u.Decls[id]; !decl.Is(model.Signature) {
				add(decl.Name, decl.Value)
			}
		}
		for id := range u.Exprs {
			if pair := &u.Exprs[id]; pair.Kind == facts.Pair {
				if targets := u.ExprList(pair.Args); pair.Name == 0 && len(targets) > 0 {
					add(u.Exprs[targets[0]].Name, pair.X)
				}
				add(pair.Name, pair.X)
			}
		}
		var added resolve.Digest
		for name := range found[i] {
			if !wanted.names[name] {
				added += resolve.Digest(0).Text(name)
			}
		}
		u.part = u.part.With(added)
	})
	for _, names := range found {
		maps.Copy(wanted.names, names)
	}
}

// isWanted picks a call by its callee's name, or by the export that it imports.
func isWanted(u *unit, site facts.Site, names map[string]bool) bool {
	callee := &u.Exprs[model.Callee(u.File, site.Expr)]
	if site.Role == model.TagCall || u.Exprs[site.Expr].Kind != facts.Call {
		return false
	}
	if callee.Kind == facts.Index || callee.Kind == facts.Call {
		return names["get"] // client[method](…), or client()(…)
	}
	if decl := &u.Decls[callee.Decl]; callee.Kind == facts.Ident && decl.Kind == facts.Imported {
		if source := &u.Exprs[decl.Value]; source.Kind == model.Module && names[model.WholeModule] || source.Kind == model.ImportedName && names[u.Str(source.Name)] {
			return true
		}
	}
	return names[u.Str(callee.Name)]
}

var (
	pathName  = regexp.MustCompile(`(?i)(url|uri|path|endpoint|route|resource|href|link)s?$`)
	queryName = regexp.MustCompile(`(?i)query|search|params|filter|^qs$`)
)

// supplier returns the function around a call whose callers give the path of a
// URL. A parameter that fills one segment, the query or the host gives none.
func supplier(at callSite, url *term) symbol {
	text, _, _ := strings.Cut(url.spelled(), "?")
	text, _, _ = strings.Cut(text, "&")
	for _, param := range url.open {
		if !givesPath(param, text) {
			continue
		}
		var named symbol
		for id := at.site().Owner; id != 0; id = at.Decls[id].Parent {
			if here := (symbol{at.unit, id}); here.get().Is(model.Signature) {
				if param.unit == at.unit && id == param.get().Parent && here.get().Kind != facts.Constructor {
					return here
				} else if here.get().Is(model.Member) && named.decl == 0 {
					named = here
				}
			}
		}
		// A constructor's parameter comes with the receiver of a method.
		if param.Decls[param.get().Parent].Kind == facts.Constructor {
			return named
		}
	}
	return symbol{}
}

// methodSupplier returns the function around a call whose callers give the method.
func methodSupplier(at callSite, method *term) symbol {
	for _, param := range method.open {
		for id := at.site().Owner; id != 0 && param.unit == at.unit; id = at.Decls[id].Parent {
			if id == param.get().Parent && strings.Contains(strings.ToLower(param.name()), "method") {
				return symbol{at.unit, id}
			}
		}
	}
	return symbol{}
}

var identifierName = regexp.MustCompile(`(?i:^id|slug|name|key)$|I[dD]$|_id$`)

// givesPath judges a parameter by where its hole lies in a URL, and by its name where that leaves doubt.
func givesPath(param openParam, url string) bool {
	switch before, after, found := strings.Cut(url, urls.Hole(param.hole)); {
	case !found, (before == "" || strings.HasSuffix(before, "//")) && hasWords(after):
		return false
	case param.isPath || pathName.MatchString(param.hole):
		return true
	case hasWords(after), strings.HasSuffix(before, "/") && hasWords(before):
		return false
	default:
		return before == "" || !queryName.MatchString(param.hole) && !identifierName.MatchString(param.hole)
	}
}

// hasWords reports whether a piece of a URL has more than holes and separators.
func hasWords(text string) bool {
	for i, piece := range strings.Split(text, "\x00") {
		if i%2 == 0 && strings.Trim(piece, "/:") != "" {
			return true
		}
	}
	return false
}

// addWrappers enters the wrappers that the last round found, and returns their names.
func (c *clientFinder) addWrappers() calleeNames {
	wanted := calleeNames{map[string]bool{}, map[string]bool{}}
	for i, outcomes := range c.outcomes {
		for _, index := range slices.Sorted(maps.Keys(outcomes)) {
			wrapper, at := outcomes[index].wrapper, callSite{c.scripts[i], index}
			if known := c.wrappers[wrapper]; wrapper.decl == 0 || len(known) >= maxOptions || slices.Contains(known, at) {
				continue
			}
			if c.wrappers[wrapper] = append(c.wrappers[wrapper], at); len(c.wrappers[wrapper]) == 1 {
				c.passReads.Entry(wrapperKey(wrapper))
				c.addImplementer(wrapper)
			}
			switch parent, key := (symbol{wrapper.unit, wrapper.get().Parent}), keyHolding(wrapper); {
			case key != "":
				wanted.names[key] = true
			case wrapper.name() != "":
				wanted.names[wrapper.name()] = true
				if parent.get().Is(model.Signature) {
					wanted.makers[parent.name()] = true
				}
			case parent.get().Kind == facts.Lambda && parent.name() == "":
				maps.Copy(wanted.names, httpVerbs) // a loop may make one for each verb
			case parent.get().Is(model.Signature):
				wanted.makers[parent.name()] = true
			default:
				wanted.names[parent.name()] = true
			}
		}
	}
	delete(wanted.names, "")
	delete(wanted.makers, "")
	if len(wanted.names)+len(wanted.makers) > 0 {
		for _, name := range indirectSenders {
			wanted.names[name] = true
		}
	}
	return wanted
}

// wrapperKey may hold a handle, since no patch edits the file of a wrapper.
func wrapperKey(function symbol) resolve.Key {
	return function.identity.Number(int(wrapperTable)).Number(int(function.decl)).Key()
}

// callsWithin returns the calls by which a wrapper sends. A replay knows only that a function is one.
func (s *sender) callsWithin(function symbol) []callSite {
	if s.finder.isReplay && s.passReads.has(wrapperKey(function)) {
		s.involve(s.asker)
	}
	return s.finder.wrappers[function]
}

// keyHolding returns the name of a function that is written as "name: useCallback(function)".
func keyHolding(function symbol) string {
	if function.name() != "" {
		return ""
	}
	for id := range function.Exprs {
		if pair := &function.Exprs[id]; pair.Kind == facts.Pair && function.Exprs[pair.X].Kind == facts.Call {
			for _, argument := range function.ExprList(function.Exprs[pair.X].Args) {
				if x := &function.Exprs[argument]; x.Kind == facts.Func && x.Decl == function.decl {
					return function.Str(pair.Name)
				}
			}
		}
	}
	return ""
}

// withBaseIfRelative decides for a wrapper that gives a URL with and without its
// base: such a wrapper leaves only absolute URLs alone.
func withBaseIfRelative(addresses []*term) []*term {
	return slices.DeleteFunc(slices.Clone(addresses), func(address *term) bool {
		return address.kind == textTerm && slices.ContainsFunc(addresses, func(other *term) bool {
			if other.kind != textTerm || other.text == address.text || other.text == "" || address.text == "" {
				return false
			}
			if strings.HasSuffix(address.text, other.text) {
				return strings.Contains(other.text, "://")
			}
			return strings.HasSuffix(other.text, address.text) && !strings.Contains(address.text, "://")
		})
	})
}
