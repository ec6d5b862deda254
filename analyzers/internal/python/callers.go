package python

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// This file takes the tracer out of a function, to its callers.

// maxWrapperCalls bounds the calls of one name that are tried as callers.
const maxWrapperCalls = 20000

func (t *tracer) endsAt(callee *term, function resolve.Symbol) bool {
	return callee.kind == termFunction && callee.symbol == function ||
		callee.kind == termClass && callee.symbol == t.ownerOf(function) && t.project.Decl(function).Kind == facts.Constructor
}

// callersOf returns the calls that end at a function, or at a constructor through its class.
func (t *tracer) callersOf(function resolve.Symbol) []invocation {
	found, seen := t.called[function]
	if seen {
		return found
	}
	for _, at := range t.allCallsOf(function) {
		if call := t.enterAt(at); t.endsAt(t.likelyCallee(call), function) {
			found = append(found, call)
		}
	}
	t.called[function] = found
	return found
}

// caller is one step from a function out to a call of it.
type caller struct {
	function resolve.Symbol
	at       place
}

// bind returns the frames of a chain of callers, which starts with the innermost.
func (t *tracer) bind(chain []caller) (env *frame) {
	for _, step := range slices.Backward(chain) {
		call := t.invocationAt(step.at, env)
		env = &frame{function: step.function, call: call, receiver: t.likelyCallee(call).of, outer: env, depth: env.height() + 1}
	}
	return env
}

const (
	maxChain    = 4
	maxContexts = 4000
)

// inContexts reads a call, and reads it again for each caller that supplies a
// parameter which it wants. Read returns that parameter, unless final is set.
func (t *tracer) inContexts(at place, read func(call invocation, chain []caller, final bool) resolve.Symbol) {
	chains := [][]caller{nil}
	for i := 0; i < len(chains); i++ {
		chain := chains[i]
		call := t.invocationAt(at, t.bind(chain))
		wanted := read(call, chain, len(chain) >= maxChain || len(chains) > maxContexts)
		if !wanted.Exists() {
			continue
		}
		function, before := t.ownerOf(wanted), len(chains)
		if !slices.ContainsFunc(chain, func(step caller) bool { return step.function == function }) {
			inTests := holdsTests(t.project.Files[function.File].Path)
			for _, outer := range t.callersOf(function) {
				// A test's stand-ins say nothing about the code that it tests.
				if inTests || !holdsTests(t.project.Files[outer.file].Path) {
					chains = append(chains, append(slices.Clone(chain), caller{function, outer.place}))
				}
			}
		}
		if len(chains) == before {
			read(call, chain, true)
		}
	}
}

// likelyCallee is callee, which also asks the callers what an untyped receiver is.
func (t *tracer) likelyCallee(call invocation) *term {
	callee := t.callee(call)
	if callee.kind == termUnknown && callee.of != nil && callee.of.open.Exists() {
		return t.attribute(t.passedFor(callee.of, maxCallerDepth), callee.name).one()
	}
	return callee
}

// maxAskedCallers bounds the callers that are asked what an untyped parameter is.
const maxAskedCallers = 4

// passedFor returns the object that a caller passes for an untyped parameter, or the object itself.
func (t *tracer) passedFor(object *term, depth int) *term {
	if object.kind != termUnknown || !object.open.Exists() || depth == 0 {
		return object
	}
	function := t.ownerOf(object.open)
	for _, call := range t.someCallersOf(function) {
		given := t.traceParameter(object.open, &frame{function: function, call: call, depth: 1}).one()
		if given = t.passedFor(given, depth-1); given.kind == termLibrary || given.kind == termInstance {
			return given
		}
	}
	return object
}

// someCallersOf returns the first few calls of a function from its own file and those that import it.
func (t *tracer) someCallersOf(function resolve.Symbol) []invocation {
	found, seen := t.sampled[function]
	if seen {
		return found
	}
	file, imports := resolve.NoFile, false
	for _, at := range t.allCallsOf(function) {
		if at.file != file {
			file, imports = at.file, at.file == function.File || t.importsFile(at.file, function.File)
		}
		if !imports {
			continue
		}
		if call := t.enterAt(at); t.endsAt(t.callee(call), function) {
			if found = append(found, call); len(found) == maxAskedCallers {
				break
			}
		}
	}
	t.sampled[function] = found
	return found
}
