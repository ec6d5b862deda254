package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file takes the tracer into calls.

func (t *tracer) invocationAt(at place, env *frame) invocation {
	source := t.facts(at.file)
	return invocation{at, source.ExprList(source.Exprs[at.id].Args), env}
}

// callee returns what a call calls.
func (t *tracer) callee(call invocation) *term {
	return t.trace(call.file, t.facts(call.file).Exprs[call.id].X, call.env).one()
}

// calledOn returns the object whose method a call calls, or absent.
func (t *tracer) calledOn(call invocation) *term {
	source := t.facts(call.file)
	method := &source.Exprs[source.Exprs[call.id].X]
	if method.Kind != facts.Member {
		return absent
	}
	object := t.trace(call.file, method.X, call.env)
	if object.kind == termUnknown && object.symbol.Exists() {
		return object.of // super()
	}
	return object
}

func (t *tracer) calledName(at place) string {
	source := t.facts(at.file)
	return source.Str(source.Exprs[at.id].Name)
}

// siteOf returns the line and the owner of a call or a decorator.
func (t *tracer) siteOf(at place) facts.Site {
	source := t.body(at.file)
	if e := &source.Exprs[at.id]; e.Kind == facts.Annotation {
		return facts.Site{Line: uint32(e.Decl)}
	}
	index, found := slices.BinarySearchFunc(source.Calls, at.id, func(site facts.Site, id facts.ExprID) int { return cmp.Compare(site.Expr, id) })
	if !found {
		return facts.Site{Line: 1}
	}
	return source.Calls[index]
}

func (t *tracer) placeOf(at place) web.Place {
	if at.id == 0 {
		return web.Place{}
	}
	return resolve.At(at.file, t.siteOf(at).Line)
}

// callsIn returns the calls in a function's body and in the functions inside it.
func (t *tracer) callsIn(function resolve.Symbol) (found []facts.Site) {
	source := t.body(function.File)
	for _, site := range source.Calls {
		if isInside(source, function.Decl, site) {
			found = append(found, site)
		}
	}
	return found
}

func isInside(source *facts.File, function facts.DeclID, site facts.Site) bool {
	decl := &source.Decls[function]
	return site.Line >= decl.Line && site.Line <= decl.EndLine && site.Owner >= function
}

func callsNamed(source *facts.File, name string) (found []facts.Site) {
	for _, site := range source.Calls {
		if source.Str(source.Exprs[site.Expr].Name) == name {
			found = append(found, site)
		}
	}
	return found
}

// initCallIn returns the first of some calls with which a function calls an __init__, or 0.
func initCallIn(source *facts.File, function facts.DeclID, calls []facts.Site) facts.ExprID {
	for _, site := range calls {
		if isInside(source, function, site) && source.Str(source.Exprs[site.Expr].Name) == "__init__" {
			return site.Expr
		}
	}
	return 0
}

// arg returns the argument at a position or with a keyword, or absent.
func (t *tracer) arg(call invocation, position int, keyword string) *term {
	found := absent
	for i, id := range call.args {
		source := t.facts(call.file)
		switch e := &source.Exprs[id]; {
		case e.Kind == exprSplat:
			if position = -1; keyword != "" && t.nesting < maxNesting {
				spread := t.trace(call.file, e.X, call.env)
				t.nesting += maxNesting / 4
				if given := t.entry(spread, keyword); given != absent {
					found = given
				}
				t.nesting -= maxNesting / 4
			}
		case e.Kind == facts.Pair && keyword != "" && source.Str(e.Name) == keyword:
			found = t.trace(call.file, e.X, call.env)
		case e.Kind != facts.Pair && i == position:
			return t.trace(call.file, id, call.env)
		}
	}
	return found
}

// option returns an argument with which a library's object was made, also through a subclass.
func (t *tracer) option(object *term, position int, keyword string) *term {
	if object.kind == termInstance {
		if _, inherited := t.construction(object); inherited.id != 0 {
			return t.arg(inherited, position, keyword)
		}
	}
	return t.arg(object.call, position, keyword)
}

func (t *tracer) invoke(callee *term, call invocation) *term {
	switch callee.kind {
	case termEither:
		return eachTerm(callee, func(v *term) *term { return t.invoke(v, call) })
	case termClass:
		return &term{kind: termInstance, symbol: callee.symbol, call: call}
	case termLibrary:
		if folded := t.foldLibraryCall(callee, call); folded != absent {
			return folded
		}
		return &term{kind: termLibrary, name: callee.name + "()", of: callee, call: call}
	case termFunction:
		return t.returned(callee, call)
	case termUnknown:
		if callee.of != nil {
			return t.foldMethodCall(callee.of, callee.name, call)
		}
	}
	return &term{name: callee.name}
}

func (t *tracer) enter(function *term, call invocation) *frame {
	depth := max(call.env.height(), function.call.env.height()) + 1
	return &frame{function: function.symbol, call: call, receiver: function.of, outer: function.call.env, depth: depth}
}

func (t *tracer) returned(function *term, call invocation) *term {
	decl, env := t.project.Decl(function.symbol), t.enter(function, call)
	if env.depth > maxFrames {
		return &term{}
	}
	result := t.trace(function.symbol.File, decl.Value, env)
	if decl.Is(isGenerator) && (decl.Is(isFixture|isContextManager) || call.id == 0) {
		result = t.anyItem(result)
	}
	return t.orDeclared(result, function.symbol)
}

// construction returns the frames of the __init__ methods that make an object,
// and the call in them that ends at a library's __init__.
func (t *tracer) construction(object *term) (env *frame, inherited invocation) {
	env = &frame{receiver: object, outer: object.call.env, depth: object.call.env.height() + 1}
	call, class, from := object.call, object.symbol, 0
	for object.kind == termInstance && env.depth < 2*maxFrames {
		field := t.lookup(class, "__init__", from).field
		if !field.Exists() {
			break
		}
		constructor := t.trace(field.File, t.project.Decl(field).Value, nil)
		if constructor.kind != termFunction {
			break
		}
		if call.id != 0 {
			env = &frame{function: constructor.symbol, call: call, receiver: object, outer: env, depth: env.depth + 1}
		} else {
			env.depth++
		}
		// This call counts as a part of the declaration, so that no body is read for it.
		source := t.facts(constructor.symbol.File).File
		next := initCallIn(source, constructor.symbol.Decl, source.Calls)
		if next == 0 {
			break
		}
		call, class, from = t.invocationAt(place{constructor.symbol.File, next}, env), t.ownerOf(field), 1
		inherited = call
	}
	return env, inherited
}

func (t *tracer) receiver(file resolve.FileID, this *facts.Expr, env *frame) *term {
	class := resolve.Symbol{File: file, Decl: this.Decl}
	for f := env; f != nil; f = f.outer {
		if f.receiver != nil && f.receiver.symbol.Exists() && t.derives(f.receiver.symbol, class) {
			if this.Op == thisClass {
				return &term{kind: termClass, symbol: f.receiver.symbol}
			}
			return f.receiver
		}
	}
	if this.Op == thisClass {
		return &term{kind: termClass, symbol: class}
	}
	return &term{kind: termInstance, symbol: class, call: invocation{env: env}}
}

func (t *tracer) traceParameter(parameter resolve.Symbol, env *frame) *term {
	source, function := t.facts(parameter.File), t.ownerOf(parameter)
	decl, name := &source.Decls[parameter.Decl], source.Name(parameter.Decl)
	if source.Exprs[decl.Value].Kind == facts.This {
		return t.trace(parameter.File, decl.Value, env)
	}
	if bound := env.find(function); bound != nil && bound.call.id != 0 {
		if decl.Is(isKeywords) {
			return &term{kind: termRest, call: bound.call}
		}
		parameters := source.DeclList(source.Decls[function.Decl].Params)
		position := slices.Index(parameters, parameter.Decl)
		if source.Exprs[source.Decls[parameters[0]].Value].Kind == facts.This {
			position--
		}
		if decl.Is(facts.Variadic) {
			rest := bound.call
			rest.args = rest.args[min(max(position, 0), len(rest.args)):]
			return &term{kind: termList, call: rest}
		}
		given := t.arg(bound.call, position, name)
		if given == absent {
			given = t.trace(parameter.File, decl.Value, nil)
		}
		if given.is("None") {
			return given
		}
		return t.orDeclared(given, parameter)
	}
	if decl.Value == 0 && t.takesFixtures(function) && !t.isParametrized(function, name) {
		if fixture := t.findFixture(function, name); fixture != nil {
			return t.orDeclared(t.returned(&term{symbol: fixture.symbol}, invocation{env: env}), parameter)
		}
		if client := t.pluginClient(name); client != absent && decl.Type == 0 {
			return client
		}
	}
	if fallback := t.trace(parameter.File, decl.Value, nil); isDependency(fallback) && decl.Type == 0 {
		return t.invoke(t.arg(fallback.call, 0, "dependency"), invocation{env: env})
	}
	return t.orDeclared(&term{open: parameter}, parameter)
}

// byDottedName returns what a dotted name in a string, as settings have them, names.
func (t *tracer) byDottedName(from resolve.FileID, dotted string) *term {
	dot := strings.LastIndexByte(dotted, '.')
	if dot <= 0 {
		return absent
	}
	if found := t.moduleNamed(from, dotted[:dot]); found.file != resolve.NoFile {
		return t.globalTerm(found.file, dotted[dot+1:])
	}
	return libraryTerm(dotted)
}
