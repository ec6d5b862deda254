package python

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// callSite is a call or a subscript with its arguments.
type callSite struct {
	place
	args []facts.ExprID
}

// argument returns the argument at a position or with a keyword, or nothing.
func (l *linker) argument(site callSite, position int, keyword string) *value {
	source := l.facts(site.file)
	for i, id := range site.args {
		switch e := &source.Exprs[id]; {
		case e.Kind == exprSplat:
			position = -1
		case e.Kind == facts.Pair && source.Str(e.Name) == keyword:
			return l.eval(site.file, e.X)
		case e.Kind != facts.Pair && i == position:
			return l.eval(site.file, id)
		}
	}
	return nothing
}

// positional returns an argument that the callee needs.
func (l *linker) positional(site callSite, position int) *value {
	if v := l.argument(site, position, ""); v != nothing {
		return v
	}
	return unknown
}

// result returns what a call of one value gives.
func (l *linker) result(callee *value, site callSite) *value {
	switch callee.kind {
	case kindNone:
		return nothing
	case kindFunction:
		return l.functionResult(callee, site)
	case kindClass:
		return l.construct(callee, site)
	case kindInstance:
		return l.callMethod(callee, "__call__", site)
	case kindType:
		return callee.of
	case kindCallable:
		return callee.arg(0)
	case kindExternal:
		return l.libraryResult(callee, site)
	case kindAttribute:
		return l.libraryMethodResult(callee, site)
	case kindOpaque, kindForeign:
		return opaque(callee)
	}
	return unknown
}

func (l *linker) functionResult(function *value, site callSite) *value {
	decl, result := l.project.Decl(function.symbol), l.overloadedResult(function, site)
	if result.isBlank() {
		result = l.declaredResult(function, site)
	}
	switch {
	case decl.Is(isContextManager):
		return container(kindContext, "typing.ContextManager", l.element(result))
	case decl.Is(isAsync) && !decl.Is(isGenerator):
		return container(kindAwaitable, "typing.Coroutine", result)
	}
	return result
}

// declaredResult returns a function's result by its annotation, or else by its body.
func (l *linker) declaredResult(function *value, site callSite) *value {
	decl, file := l.project.Decl(function.symbol), function.symbol.File
	result := l.annotation(file, decl.Type)
	if result == unknown {
		result = l.eval(file, decl.Value)
	}
	if result.open {
		return l.substitute(result, l.callBindings(function, result, site))
	}
	return result
}

func (l *linker) construct(class *value, site callSite) *value {
	instance := class.as(kindInstance)
	parameters := l.class(class.symbol).parameters
	if len(parameters) == 0 || len(class.args) > 0 || class.isSelf {
		return instance
	}
	constructor := l.plainMethod(instance, "__init__")
	if constructor == nil {
		return instance
	}
	solved := l.callBindings(constructor, nothing, site)
	args := make([]*value, len(parameters))
	for i, parameter := range parameters {
		args[i] = l.substitute(parameter, solved)
	}
	return made(value{kind: kindInstance, symbol: class.symbol, args: args})
}

// targets is where a call may end.
type targets struct {
	symbols []resolve.Symbol
	// library and open say that it may end in a library, or anywhere.
	library, open bool
}

func (t *targets) add(symbol resolve.Symbol) {
	if !slices.Contains(t.symbols, symbol) {
		t.symbols = append(t.symbols, symbol)
	}
}

func (l *linker) reportCall(site facts.Site, out *resolve.Links) {
	source := l.facts(l.file)
	call := &source.Exprs[site.Expr]
	name := source.Str(call.Name)
	var buffer [4]resolve.Symbol
	found := targets{symbols: buffer[:0]}
	for callee := range l.eval(l.file, call.X).alternatives {
		l.addTargets(&found, callee)
	}
	if len(found.symbols) > 1 && source.Exprs[call.X].Kind == facts.Member {
		found.symbols = l.withoutOverrides(found.symbols)
	}
	switch {
	case len(found.symbols) == 1 && (found.open || found.library):
		out.AddInferredCall(site, name, found.symbols[0])
	case len(found.symbols) > 0:
		out.AddCall(site, name, found.symbols...)
	case found.library && !found.open:
		out.AddExternalCall(site, name)
	default:
		out.AddCall(site, name)
	}
}

func (l *linker) addTargets(found *targets, callee *value) {
	switch callee.kind {
	case kindNone:
	case kindFunction:
		if l.project.Decl(callee.symbol).Is(facts.Listed) {
			found.add(callee.symbol)
		} else {
			found.open = true
		}
	case kindClass:
		found.add(l.constructorOf(callee.symbol))
	case kindInstance:
		if method := l.plainMethod(callee, "__call__"); method != nil {
			l.addTargets(found, method)
		} else {
			found.open = true
		}
	case kindExternal:
		// Deep inside a library's object, such as a request, may lie one of the project's.
		found.library = true
		found.open = found.open || isContextLocal(callee.name) && l.isCallable(lastName(callee.name))
	case kindAttribute:
		found.library = true
	case kindOpaque:
		// Whatever the object is, the project has no method of that name.
		found.library = true
		found.open = found.open || callee.name == "" || l.isCallable(callee.name)
	default:
		found.open = true
	}
}

// constructorOf returns the __init__ or __new__ that a class runs, or else the class.
func (l *linker) constructorOf(class resolve.Symbol) resolve.Symbol {
	for _, name := range [...]string{"__init__", "__new__"} {
		found := l.lookup(class, name, 0)
		if !found.field.Exists() || found.library || found.hidden || l.generatesInit(class, found.next-1) {
			continue
		}
		if v := l.variable(found.field); v.kind == kindFunction && l.project.Decl(v.symbol).Is(facts.Listed) {
			return v.symbol
		}
	}
	return class
}

// generatesInit reports whether a dataclass comes before a place in a class's order.
func (l *linker) generatesInit(class resolve.Symbol, place int) bool {
	return place > 0 && (l.project.Decl(class).Is(isDataClass) ||
		slices.ContainsFunc(l.class(class).order[:place-1], func(base *value) bool {
			return base.kind == kindInstance && l.project.Decl(base.symbol).Is(isDataClass)
		}))
}

// withoutOverrides keeps the declared method of a receiver that may be of a
// class or of its subclasses. Dispatch leads on to the others.
func (l *linker) withoutOverrides(methods []resolve.Symbol) []resolve.Symbol {
	for _, declared := range methods {
		if !slices.ContainsFunc(methods, func(other resolve.Symbol) bool {
			return l.project.Decl(other).Kind != facts.Method || l.project.Name(other) != l.project.Name(declared) ||
				other != declared && (l.ownerOf(other) == l.ownerOf(declared) || !l.derives(l.ownerOf(other), l.ownerOf(declared)))
		}) {
			return []resolve.Symbol{declared}
		}
	}
	return methods
}
