package python

import (
	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// This file infers a parameter without a type from what its callers pass.

const (
	// maxCallers bounds the calls of one name that are read. A commoner name gives no hint.
	maxCallers = 24
	// maxCallerDepth bounds how far an argument is followed through the callers' own parameters.
	maxCallerDepth = 2
)

// callsByName lists the calls with arguments that may end in the project.
type callsByName map[string][]place

func (r *resolver) indexCalls(files []resolve.FileID) {
	type namedCall struct {
		id   facts.ExprID
		name facts.Str
	}
	found := make([][]namedCall, len(files))
	r.project.Each(len(files), func(i int) {
		source := &r.project.Files[files[i]]
		found[i] = make([]namedCall, 0, len(source.Calls)/2)
		for _, site := range source.Calls {
			if call := &source.Exprs[site.Expr]; call.Args != 0 && r.callable.has(source.Str(call.Name)) {
				found[i] = append(found[i], namedCall{site.Expr, call.Name})
			}
		}
	})
	// Tests pass stand-ins, which say nothing about the code that they test.
	r.calls, r.testCalls = callsByName{}, callsByName{}
	for i, file := range files {
		source, index := &r.project.Files[file], r.calls
		inTests := holdsTests(source.Path)
		if inTests {
			index = r.testCalls
		}
		for _, call := range found[i] {
			name := source.Str(call.name)
			calls := index[name]
			if len(calls) <= maxCallers {
				index[name] = append(calls, place{file, call.id})
			}
			if len(calls) == maxCallers {
				first := &r.tables[calls[0].file]
				first.commonNames = append(first.commonNames, callsKey(ofCommon, name, inTests))
			}
		}
	}
}

// untypedParameter returns a parameter that has no annotation. Inside its function
// it is a guess; in the function's result each caller puts in its own argument.
func (l *linker) untypedParameter(parameter resolve.Symbol) *value {
	hint := union(l.defaultOf(parameter), l.passedTo(parameter))
	return made(value{kind: kindArgument, symbol: parameter, of: guess(hint)})
}

func (l *linker) defaultOf(parameter resolve.Symbol) *value {
	return guess(l.eval(parameter.File, l.project.Decl(parameter).Value))
}

// passedTo returns the project's objects that callers pass for a parameter, if all of them pass one.
func (l *linker) passedTo(parameter resolve.Symbol) *value {
	if l.callerDepth >= maxCallerDepth {
		return nothing
	}
	l.callerDepth++
	defer func() { l.callerDepth-- }()
	passed := nothing
	for _, call := range l.fewCallsOf(l.ownerOf(parameter)) {
		argument := l.argumentFor(call, parameter)
		objects := argument.each(func(v *value) *value {
			if v.kind == kindInstance || v.kind == kindClass {
				// The caller's self is not the receiver of this function.
				return made(value{kind: v.kind, symbol: v.symbol, args: v.args})
			}
			return nothing
		})
		switch {
		case objects != nothing:
			passed = union(passed, objects)
		case argument != nothing && argument != none:
			return nothing
		}
	}
	return passed
}

// argumentFor returns what a call passes for a parameter, or nothing if it calls another function.
func (l *linker) argumentFor(at place, parameter resolve.Symbol) *value {
	source, function := l.facts(at.file), l.ownerOf(parameter)
	call := &source.Exprs[at.id]
	for callee := range l.eval(at.file, call.X).alternatives {
		isMethod := callee.kind == kindClass && l.constructorOf(callee.symbol) == function
		if !isMethod && (callee.kind != kindFunction || callee.symbol != function) {
			continue
		}
		for position, id := range l.facts(function.File).DeclList(l.project.Decl(function).Params) {
			if isMethod || callee.of != nil {
				position--
			}
			if id == parameter.Decl {
				return l.argument(callSite{at, source.ExprList(call.Args)}, position, l.project.Name(parameter))
			}
		}
	}
	return nothing
}
