package rust

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

const (
	maxTraits = 48
	maxDerefs = 8
)

// traitsOf returns the traits that an abstract type is known to have, with their supertraits.
func (l *linker) traitsOf(t *ty) []*ty {
	var traits []*ty
	switch {
	case t.is(tyBounds):
		traits = slices.Clone(t.args)
	case t.is(tySignature), t.isTrait():
		traits = []*ty{t}
	case t.is(tyParam) && t.def.is(facts.Trait):
		traits = []*ty{ownType(t.def)}
	case t.is(tyParam), t.is(tyAssoc) && t.def.exists():
		traits = l.writtenList(t.def.src, t.def.src.ExprList(t.def.decl().Supers))
	}
	for i := 0; i < len(traits) && len(traits) < maxTraits; i++ {
		trait := traits[i]
		if !trait.isTrait() {
			continue
		}
		for _, id := range trait.def.src.ExprList(trait.def.decl().Supers) {
			super := l.replace(l.written(trait.def.src, id), traitBindings(trait, t))
			if !super.isTrait() || !slices.ContainsFunc(traits, func(known *ty) bool { return known.isNamed(super.def) }) {
				traits = append(traits, super)
			}
		}
	}
	return traits
}

func traitBindings(trait, self *ty) bindings {
	return append(bindAll(trait.def, trait.args), bound{trait.def, self})
}

// associated returns t::name. A trait's name, if given, picks among its impls.
func (l *linker) associated(t *ty, traitName, name string) (found *ty) {
	if t == nil || !l.enter() {
		return nil
	}
	defer l.leave()
	found = l.fromImpls(t, name, func(trait *ty) bool { return traitName == "" || trait.simpleName() == traitName })
	if found != nil {
		return found
	}
	for _, trait := range l.traitsOf(t) {
		if trait == nil || traitName == "Deref" && trait.simpleName() != "Deref" && trait.simpleName() != "DerefMut" {
			continue
		}
		for _, arg := range trait.args {
			if arg.is(tyBinding) && arg.name == name {
				return l.normalize(arg.args[0])
			}
		}
		if declared := trait.def.member(name, facts.TypeName); declared.exists() && found == nil {
			found = newType(ty{kind: tyAssoc, name: name, def: declared, args: []*ty{t}})
		}
	}
	return found
}

// fromImpls returns what the impls of some traits for a type say t::name is.
func (l *linker) fromImpls(t *ty, name string, accept func(trait *ty) bool) (found *ty) {
	for _, m := range l.membersOf(t.head(), name) {
		if m.is(facts.TypeName) && accept(m.impl.trait) && compare(m.impl.self, t) != noFit {
			var env bindings
			l.unify(m.impl.self, t, &env)
			found = merge(found, l.substitute(l.written(m.src, m.decl().Type), env))
		}
	}
	return found
}

func (l *linker) deref(t *ty) *ty {
	if t.inProject() {
		for _, block := range l.implsOf(t.head(), l.std.derefTrait) {
			if block.derefField.exists() {
				target, _ := l.fieldOf(t.def, t, block.derefField.name())
				return target
			}
		}
	}
	return l.associated(t, "Deref", "Target")
}

// derefs yields a type and those that it dereferences to.
func (l *linker) derefs(t *ty) func(func(*ty) bool) {
	return func(yield func(*ty) bool) {
		for steps := 0; t != nil && steps < maxDerefs && yield(t); steps++ {
			t = l.deref(t)
		}
	}
}

// derefTo follows dereferences up to a type with the wanted head.
func (l *linker) derefTo(t, wanted *ty) *ty {
	for step := range l.derefs(t) {
		if sameHead(step, wanted) {
			return step
		}
	}
	return nil
}

func (l *linker) throughDerefs(t *ty, traitName, name string) *ty {
	for step := range l.derefs(t) {
		if found := l.associated(step, traitName, name); found != nil {
			return found
		}
	}
	return nil
}

// signatureOf returns the Fn(…) -> … that a type stands for, or nil.
func (l *linker) signatureOf(t *ty) *ty {
	for step := range l.derefs(t) {
		for _, trait := range l.traitsOf(step) {
			if trait.is(tySignature) {
				return trait
			}
		}
	}
	return nil
}

// lacks reports whether a type is known not to have a trait of the project.
func (l *linker) lacks(t, trait *ty) bool {
	if !t.inProject() || t.isTrait() || !trait.inProject() || len(t.twins) > 0 {
		return false
	}
	// A trait without any impl gets them from macros.
	use := l.useOf(trait.def)
	return use.impls > 0 && !use.generated && len(l.implsOf(t.head(), trait.def))+len(l.implsOf(anyHead, trait.def)) == 0
}

// applies reports whether an impl can be one for a type.
func (l *linker) applies(block *impl, t *ty) bool {
	if compare(block.self, t) == noFit && len(t.twins) == 0 {
		return false
	}
	if !block.boundedByProject {
		return true
	}
	var env bindings
	l.unify(block.self, t, &env)
	for _, b := range env {
		for _, id := range b.param.src.ExprList(b.param.decl().Supers) {
			if l.lacks(b.to, l.written(b.param.src, id)) {
				return false
			}
		}
	}
	return true
}

// inScope reports whether the methods of a trait can be called at a place.
func (l *linker) inScope(at symbol, trait *ty) bool {
	if trait == nil {
		return true
	}
	name := trait.simpleName()
	for outer := at; !outer.isModule(); outer = outer.parent() {
		if supers := outer.src.ExprList(outer.decl().Supers); outer.is(facts.Impl) && len(supers) > 0 {
			if own := l.written(outer.src, supers[0]); own != nil && sameHead(own, trait) {
				return true
			}
		}
	}
	key := traitInScope{at.scope(), trait.def, name}
	visible, known := l.traitScopes[key]
	if !known {
		names := func(e entity) bool {
			return e.exists() && e.symbol == trait.def || !e.exists() && !trait.inProject() && lastSegment(e.foreign) == name
		}
		visible = slices.ContainsFunc(l.lexical(key.scope, name, types), names) ||
			slices.ContainsFunc(l.lexical(key.scope, anonymous, types), names)
		l.traitScopes[key] = visible
	}
	return visible
}

type traitInScope struct {
	scope, trait symbol
	name         string
}
