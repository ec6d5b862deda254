package rust

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// candidate is a function that a call can mean, with how it was reached.
type candidate struct {
	symbol
	self  *ty
	impl  *impl // or nil
	trait *ty   // or nil
}

// query asks for a method or an associated function.
type query struct {
	name     string
	at       symbol // the declaration around the call
	args     []facts.ExprID
	isMethod bool // called with a dot
	// anyArity is for a function that is named and not called.
	anyArity bool
	trait    *ty // if the call names it
}

func (q *query) accepts(function symbol) bool {
	if !function.is(facts.Method) {
		return false
	}
	count := len(q.args)
	if q.isMethod {
		if count++; !function.decl().Is(flagTakesSelf) {
			return false
		}
	}
	// The model leaves out the parameters that tell nothing.
	return q.anyArity || !function.inProject() || len(function.src.DeclList(function.decl().Params)) == count
}

func (l *linker) acceptsTrait(q *query, trait *ty) bool {
	if q.trait != nil {
		return trait != nil && sameHead(q.trait, trait) && compare(trait, q.trait) != noFit
	}
	return !trait.inProject() || l.inScope(q.at, trait)
}

// findMethod looks at a receiver and at what it dereferences to, in that order.
func (l *linker) findMethod(receiver *ty, q *query) callee {
	last := receiver
	for t := range l.derefs(receiver) {
		if found, ok := l.findOn(t, q); ok {
			return found
		}
		if last = t; !q.isMethod {
			break
		}
	}
	if receiver.isNamed(l.std.building) {
		return callee{binding: resolve.External, result: receiver}
	}
	// The projection that pin-project generates has the fields of the pinned type.
	if receiver.isNamed(l.std.pin) && q.name == "project" {
		return callee{binding: resolve.External, result: receiver.arg(0)}
	}
	if found, ok := l.findBlanket(receiver, q); ok {
		return found
	}
	if last == nil || last.kind > tyTuple && last.kind != tyParam || !last.inProject() && !last.is(tyParam) {
		if found, ok := l.findExtension(receiver, q); ok {
			return found
		}
	}
	isLibraryPath := !q.isMethod && (last.is(tyForeign) || last.is(tyNamed) && !last.inProject())
	if (isLibraryPath || l.isClosed(last)) && !l.mayBeGenerated(q) {
		return callee{binding: resolve.External}
	}
	return l.notFound(q.name)
}

// isClosed reports whether a type is a library's, and hides none of the project's.
func (l *linker) isClosed(t *ty) bool {
	switch {
	case t == nil:
		return false
	case t.kind == tyForeign:
		return !slices.ContainsFunc(t.args, func(arg *ty) bool { return !l.isClosed(arg) })
	case t.kind == tyNamed:
		return !t.inProject() && t.def != l.std.collected && len(l.membersOf(t.head(), "Target")) == 0
	}
	return t.kind == tyTuple || t.kind == tyScalar
}

// mayBeGenerated reports whether a trait in scope has the method, and impls that cannot be seen.
func (l *linker) mayBeGenerated(q *query) bool {
	return slices.ContainsFunc(l.traitsDeclaring(q.name), func(trait symbol) bool {
		return trait.inProject() && l.inScope(q.at, namedType(trait))
	})
}

// notFound is certain only where the project has no function of that name.
func (l *linker) notFound(name string) callee {
	if l.hasFunction(name) {
		return callee{binding: resolve.Unbound}
	}
	return callee{binding: resolve.External}
}

// findOn looks at one type: its own methods, then those of its traits.
func (l *linker) findOn(t *ty, q *query) (callee, bool) {
	found := l.candidatesOn(t, t.head(), q)
	elsewhere := false
	for _, twin := range t.twins {
		if elsewhere = elsewhere || !twin.exists(); twin.exists() {
			twinType := newType(ty{kind: tyNamed, def: twin.symbol, args: t.args, twins: t.twins})
			found = append(found, l.candidatesOn(twinType, head{def: twin.symbol}, q)...)
		}
	}
	if len(found) == 0 {
		found = l.boundCandidates(t, q)
	}
	if len(found) == 0 {
		return callee{}, false
	}
	result := l.choose(found, q)
	if elsewhere && result.binding <= resolve.Inferred {
		result.binding = resolve.Ambiguous
	}
	return result, len(result.candidates) > 0 || result.binding == resolve.Unbound
}

func (l *linker) candidatesOn(t *ty, key head, q *query) (found []candidate) {
	members := l.membersOf(key, q.name)
	for _, m := range members {
		if !m.impl.forTrait && q.trait == nil && q.accepts(m.symbol) && l.applies(m.impl, t) {
			found = append(found, candidate{m.symbol, t, m.impl, nil})
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, m := range members {
		if m.impl.forTrait && q.accepts(m.symbol) && l.acceptsTrait(q, m.impl.trait) && l.applies(m.impl, t) {
			found = append(found, candidate{m.symbol, t, m.impl, m.impl.trait})
		}
	}
	for _, trait := range l.traitsDeclaring(q.name) {
		// The model joins some traits, so that another block can hold the method.
		if !trait.inProject() && slices.ContainsFunc(found, func(c candidate) bool { return c.trait.isNamed(trait) }) {
			continue
		}
		for _, block := range l.implsOf(key, trait) {
			provided := trait.member(q.name, facts.Method)
			if !block.member(q.name, facts.Method).exists() && q.accepts(provided) && l.acceptsTrait(q, block.trait) && l.applies(block, t) {
				found = append(found, candidate{provided, t, block, block.trait})
			}
		}
	}
	return found
}

// boundCandidates looks at the traits of a parameter, a dyn or an impl Trait.
func (l *linker) boundCandidates(t *ty, q *query) (found []candidate) {
	for _, trait := range l.traitsOf(t) {
		if !trait.isTrait() {
			continue
		}
		if method := trait.def.member(q.name, facts.Method); q.accepts(method) && (q.trait == nil || sameHead(q.trait, trait)) {
			found = append(found, candidate{method, t, nil, trait})
		} else if t.is(tyBounds) {
			found = append(found, l.candidatesOn(t, trait.head(), q)...) // impl dyn Trait
		}
	}
	return found
}

func (l *linker) findBlanket(receiver *ty, q *query) (callee, bool) {
	for t := range l.derefs(receiver) {
		if found := l.candidatesOn(t, anyHead, q); len(found) > 0 {
			result := l.choose(found, q)
			// Which impl of a generic trait is meant can depend on what is expected of the call.
			if c := found[0]; c.trait.inProject() && c.trait.arg(0) != nil && l.useOf(c.trait.def).impls > 1 {
				result = l.findInTrait(namedType(c.trait.def), t, q)
			}
			// A library's type may have a method of its own by that name.
			if result.binding == resolve.Exact && !t.inProject() && !t.is(tyParam) {
				result.binding = resolve.Inferred
			}
			// The model's blanket methods say nothing about a type that is not known in full.
			if result.binding == resolve.External && !l.seesAllMethods(receiver) {
				result.binding = l.notFound(q.name).binding
			}
			return result, true
		}
	}
	return callee{}, false
}

func (l *linker) seesAllMethods(t *ty) bool {
	return t.kind != tyMixed && t.kind != tyAssoc && (t.kind != tyForeign || l.isClosed(t))
}

// findExtension infers the method of a trait that is in scope and extends types
// of a library, if nothing else that is known has a method of that name.
func (l *linker) findExtension(receiver *ty, q *query) (callee, bool) {
	trait := l.soleTraitOf(q.name)
	use := l.useOf(trait)
	method := trait.member(q.name, facts.Method)
	// A type that is known by name has the trait only through an impl that a macro wrote.
	unseen := receiver == nil || receiver.kind > tyTuple || use.generated
	if !unseen || !use.extendsLibrary && !use.generated || l.index.libraryMethods[q.name] || !q.accepts(method) || !l.inScope(q.at, namedType(trait)) {
		return callee{}, false
	}
	found := candidate{symbol: method, self: receiver, trait: namedType(trait)}
	if use.only != nil && !use.generated {
		if own := use.only.member(q.name, facts.Method); own.exists() {
			found.symbol, found.impl = own, use.only
		}
	}
	return callee{binding: resolve.Inferred, candidates: []candidate{found}}, true
}

// choose narrows the candidates by the traits in scope and by the arguments.
func (l *linker) choose(found []candidate, q *query) callee {
	if len(found) > 1 {
		found = prefer(found, func(c candidate) bool { return c.trait.inProject() || l.inScope(q.at, c.trait) })
		found = prefer(found, func(c candidate) bool { return c.trait.inProject() || c.trait == nil })
		found = prefer(found, func(c candidate) bool { return c.impl == nil || compare(c.impl.self, c.self) == fits })
	}
	// From, PartialEq and their kin have impls that no source shows.
	first := found[0]
	hasRivals := first.inProject() && first.trait != nil && !first.trait.inProject() && first.trait.arg(0) != nil &&
		(!first.self.inProject() || q.name == "from" || q.name == "try_from") && (q.trait == nil || q.trait.arg(0) == nil)
	if len(found) == 1 && !hasRivals {
		return decided(found)
	}
	var fitting []candidate
	best := mayFit
	for _, c := range found {
		if fitness := l.argumentsFit(c, q); fitness > best {
			best, fitting = fitness, []candidate{c}
		} else if fitness == best {
			fitting = append(fitting, c)
		}
	}
	switch {
	case !hasRivals && len(fitting) == 0:
		return decided(found)
	case !hasRivals || best == fits:
		return decided(fitting)
	case len(fitting) == 0 || !first.self.inProject():
		return callee{binding: resolve.Unbound}
	}
	result := decided(fitting)
	result.binding = max(result.binding, resolve.Inferred)
	return result
}

func prefer(all []candidate, better func(candidate) bool) []candidate {
	if slices.ContainsFunc(all, better) {
		return slices.DeleteFunc(all, func(c candidate) bool { return !better(c) })
	}
	return all
}

// argumentsFit judges the arguments that tell the impls of a generic trait apart.
func (l *linker) argumentsFit(c candidate, q *query) fit {
	if c.trait.arg(0) == nil || q.anyArity {
		return mayFit
	}
	params, best := c.src.DeclList(c.decl().Params), mayFit
	if q.isMethod {
		params = params[1:]
	}
	for i, param := range params[:min(len(params), len(q.args))] {
		declared := l.written(c.src, c.src.Decls[param].Type)
		if !slices.ContainsFunc(c.trait.args, func(arg *ty) bool { return arg != nil && declared != nil && sameHead(arg, declared) }) {
			continue
		}
		fitness := compare(declared, l.typeOf(q.at.src, q.args[i]))
		if fitness == noFit {
			return noFit
		}
		best = max(best, fitness)
	}
	return best
}

// decided says what a final list of candidates means.
func decided(found []candidate) callee {
	result := callee{binding: resolve.External, candidates: found}
	for _, c := range found {
		if c.symbol != found[0].symbol && (c.inProject() || found[0].inProject()) {
			return callee{binding: resolve.Ambiguous, candidates: found}
		}
		if c.inProject() {
			result.binding = resolve.Exact
		}
	}
	return result
}
