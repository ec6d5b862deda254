package golang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// callOnce evaluates a call. Without steps, a call is met both in its turn and
// through the local that holds its result.
func (m *machine) callOnce(id facts.ExprID, expr *facts.Expr) *val {
	for f := m.top; f != nil; f = f.parent {
		if result := f.results[id]; result != nil {
			return result
		}
	}
	f := m.top
	result := m.evaluateCall(id, expr)
	if f.results != nil {
		f.results[id] = result
	}
	return result
}

func (m *machine) evaluateCall(id facts.ExprID, expr *facts.Expr) *val {
	f := m.top
	file := &m.files[f.function.File]
	static, operands := m.ask(f.function.File, expr.X), file.ExprList(expr.Args)
	if static.mode == typeMode && len(operands) == 1 {
		return m.value(operands[0])
	}
	callee := m.value(expr.X)
	args := m.valueList(operands)
	if expr.Op == spreadsLast && len(args) > 0 {
		if last := m.likeliest(args[len(args)-1]); last.kind == listVal {
			args = append(args[:len(args)-1], last.items...)
		}
	}
	if f.call = id; static.mode == builtinMode {
		return m.callBuiltin(calleeName(file.File, expr.X), operands, args)
	}
	m.expectStatus(args)
	return m.call(callee, args)
}

func (m *machine) callBuiltin(name string, operands []facts.ExprID, args []*val) *val {
	switch name {
	case "len":
		return m.each(item(args, 0), func(v *val) *val {
			if v.isPlainText() {
				return numberOf(len(v.text))
			} else if v.kind == nilVal || v.kind == listVal && !slices.Contains(v.items, unknown) {
				return numberOf(len(v.items))
			}
			return unknown
		})
	case "append":
		if first := m.likeliest(item(args, 0)); first.kind == listVal && len(first.items) < maxTurns {
			return &val{kind: listVal, items: slices.Concat(first.items, args[1:])}
		}
		return &val{kind: listVal, items: append([]*val{unknown}, from(args, 1)...)}
	case "new", "make":
		if len(operands) > 0 {
			return m.zero(m.ask(m.top.function.File, operands[0]).typ)
		}
	}
	return unknown
}

// call applies any value to arguments, which must not be nil.
func (m *machine) call(callee *val, args []*val) *val {
	if !m.descend() {
		return unknown
	}
	defer m.ascend()
	callee = m.likeliest(callee)
	if m.trial != nil {
		if result := m.callInTrial(callee, args); result != nil {
			return result
		}
	}
	switch callee.kind {
	case functionVal:
		if !m.decl(callee.decl).Is(facts.Abstract) {
			return m.callFunction(callee, args)
		}
		if only := m.routingMethod(callee.decl); only.Exists() {
			return m.callFunction(&val{kind: functionVal, decl: only}, args)
		}
		callee = &val{text: m.name(callee.decl)}
	case routerVal:
		if callee.text != "" && m.trial == nil {
			return cmp.Or(callee.router.framework.apply(m, callee.router, callee.text, args), unknown)
		}
	case requestVal:
		return m.changeRequest(callee, args)
	case libraryVal:
		return m.callLibrary(callee, args)
	}
	// Unseen code that is given a handler most likely wraps it.
	if inner := slices.IndexFunc(args, m.isHandler); inner >= 0 && len(args) == 1 {
		return m.wrap(callee, args[inner])
	}
	return &val{text: callee.text, isSupplied: slices.ContainsFunc(args, isSupplied)}
}

// routingMethod returns the one method that deals with routers and may stand behind
// an interface's method that takes a router or returns a handler.
func (m *machine) routingMethod(abstract symbol) symbol {
	candidates := m.routingMethods[m.name(abstract)]
	if m.askedMethods != nil {
		m.askedMethods[m.name(abstract)] = true
	}
	if len(candidates) != 1 || m.trial != nil {
		return symbol{}
	}
	// Another program, such as a plugin, is not linked into this one.
	if pkg := m.opened(m.files[candidates[0].File].pkg); pkg.name == "main" && pkg != m.files[m.viewer].pkg {
		return symbol{}
	}
	m.begin()
	wanted, found := m.typeOf(abstract.File, m.decl(abstract).Type, nil), m.typeOf(candidates[0].File, m.decl(candidates[0]).Type, nil)
	if m.partCount(wanted) != m.partCount(found) {
		return symbol{}
	}
	routes := false
	for i := range m.partCount(wanted) {
		library, name := m.origin(m.part(wanted, i))
		if otherLibrary, otherName := m.origin(m.part(found, i)); library != otherLibrary || name != otherName {
			return symbol{}
		}
		rules := frameworkOf(library)
		routes = routes || rules != nil && (name == "Handler" || rules.makesRouters(name))
	}
	if !routes {
		return symbol{}
	}
	return candidates[0]
}

func isSupplied(v *val) bool { return v.isSupplied }

// isLive reports whether a callee may change a value in a way that matters.
func isLive(v *val) bool {
	if v != nil && v.kind == exchangeVal {
		return v.text != "Request" && v.text != "Context"
	}
	return v != nil && (v.kind >= routerVal || v.kind == objectVal && v.library == "net/url")
}

func isRouter(v *val) bool { return v.kind == routerVal }

func (m *machine) callFunction(function *val, args []*val) *val {
	if inner := m.wrappedParam(function.decl); inner >= 0 && inner < len(args) {
		args = slices.Clone(args)
		handler := args[inner]
		args[inner] = &val{kind: forwardVal, of: handler}
		outer := m.likeliest(m.run(function, args))
		if outer.kind == routerVal || innermost(outer) == innermost(handler) || innermost(outer).kind == routerVal {
			return outer
		}
		wrapped := m.wrap(outer, handler)
		wrapped.decl = function.decl
		return wrapped
	}
	// A literal within middleware may use the request without being given it.
	if m.trial != nil && function.closure != nil && len(args) == 0 || m.follows[function.decl] || isLive(function.of) || slices.ContainsFunc(args, isLive) {
		result := m.run(function, args)
		// A function from a router to a plain handler serves through that router.
		if at := slices.IndexFunc(args, isRouter); at >= 0 && result.kind == functionVal && m.isHandler(result) {
			result = m.wrap(result, args[at])
			result.decl = function.decl
		}
		return result
	}
	return &val{kind: pendingVal, text: m.name(function.decl), of: function, items: args, doubt: int16(m.doubt)}
}

// force runs the call behind a pending value, once.
func (m *machine) force(v *val) *val {
	if v.kind != pendingVal {
		return v
	}
	m.settings++
	if result := v.fields[""]; result != nil {
		return result
	}
	if m.isLazy || !m.descend() {
		return unknown
	}
	defer m.ascend()
	v.fields = map[string]*val{"": unknown}
	var result *val
	if v.of == nil {
		index, _ := m.number(v.items[1])
		result = m.force(m.nth(m.force(v.items[0]), index))
	} else {
		doubt := m.doubt
		m.doubt = int(v.doubt)
		result = m.force(m.run(v.of, v.items))
		m.doubt = doubt
	}
	if result.kind == unknownVal {
		result = &val{text: v.text, isSupplied: result.isSupplied || slices.ContainsFunc(v.items, isSupplied)}
	}
	v.fields[""] = result
	return result
}

// isLibrary reports whether a declaration is a library's although it was scanned:
// the standard library or a vendored package, as seen from another package.
func (e *evaluator) isLibrary(s symbol) bool {
	pkg := e.files[s.File].pkg
	return pkg.isPrelude || pkg != e.files[e.viewer].pkg && pkg.isLibrary
}

// origin returns the library and the name of a type, or of what it was derived from.
func (e *evaluator) origin(t typ) (library, name string) {
	switch {
	case t.isOutside():
		library, name = e.outsideName(t)
	case t.kind == namedKind && e.isLibrary(t.symbol()):
		library, name = e.files[t.file].pkg.path, e.name(t.symbol())
	}
	return withoutVersion(library), name
}

// withoutVersion drops the major version from an import path, and what a vendor
// folder puts before it.
func withoutVersion(importPath string) string {
	if at := strings.LastIndex(importPath, "/vendor/"); at >= 0 {
		importPath = importPath[at+len("/vendor/"):]
	}
	for at := 0; at+2 < len(importPath); at++ {
		if importPath[at] == '/' && importPath[at+1] == 'v' {
			if rest := strings.TrimLeft(importPath[at+2:], "0123456789"); len(rest) < len(importPath)-at-2 && (rest == "" || rest[0] == '/') {
				return importPath[:at] + rest
			}
		}
	}
	return importPath
}
