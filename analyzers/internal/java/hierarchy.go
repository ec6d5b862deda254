package java

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

const (
	// maxAncestors cuts off a hierarchy that no program has.
	maxAncestors = 256
	// maxPendingDepth bounds the supertypes whose names wait for other supertypes.
	maxPendingDepth = 32
)

// supersOf returns the direct supertypes. Naming one may take the member types
// of another class's, so until all are set each file works out those it needs.
func (s *scope) supersOf(c *class) []*jtype {
	if s.pendingSupers == nil {
		if !c.unit.hasSupers {
			s.setSupers(c.unit)
		}
		return c.supers
	}
	if supers, seen := s.pendingSupers[c]; seen || s.pendingDepth == maxPendingDepth {
		return supers
	}
	if s.pendingSupers[c] = nil; s.shelf != nil {
		s.shelf.prepare(c.unit)
	}
	there := scope{reader: s.reader, unit: c.unit, pendingSupers: s.pendingSupers, pendingDepth: s.pendingDepth + 1}
	supers := there.typesOf(c.decl.Supers)
	switch {
	case c.isObject || c.isInterface() || c.decl.Is(hasSuperclass):
	case c.decl.Kind == facts.Enum:
		supers = slices.Insert(supers, 0, there.lang("Enum").withArgs([]*jtype{c.self}))
	case c.decl.Kind == facts.Record:
		supers = slices.Insert(supers, 0, there.lang("Record"))
	case c.name != "" || len(supers) == 0:
		supers = slices.Insert(supers, 0, c.unit.object)
	}
	s.pendingSupers[c] = supers
	return supers
}

// superclass returns what "super" means in a class.
func (c *class) superclass() *jtype {
	if c.isInterface() || len(c.supers) == 0 || c.supers[0].is(kindClass) && c.supers[0].class.isInterface() {
		return c.unit.object
	}
	return c.supers[0]
}

func (c *class) collectAncestors() {
	add := func(t *jtype) bool {
		known := t.is(kindClass) && (t.class == c || c.inherits(t.class)) ||
			!t.is(kindClass) && slices.ContainsFunc(c.ancestors, func(a *jtype) bool { return a == t || sameErasure(a, t) })
		if known {
			return false
		}
		if len(c.ancestors) == maxAncestors {
			c.open = true
			return false
		}
		if !t.is(kindClass) && !t.is(kindForeign) {
			t = nil
		}
		c.ancestors, c.open = append(c.ancestors, t), c.open || !t.is(kindClass)
		return t.is(kindClass)
	}
	if !c.isInterface() {
		for t := c.superclass(); add(t); {
			t = t.class.superclass().seenFrom(t)
		}
	}
	var addInterfaces func(t *jtype)
	addInterfaces = func(t *jtype) {
		for _, super := range t.class.supers {
			if super = super.seenFrom(t); add(super) {
				addInterfaces(super)
			}
		}
	}
	superclasses := c.ancestors
	addInterfaces(c.self)
	for _, t := range superclasses {
		if t.is(kindClass) {
			addInterfaces(t)
		}
	}
	add(c.unit.object)
}

// memberType returns the member class that c declares or inherits.
func (s *scope) memberType(c *class, name string) *class {
	s.lookFor(name)
	if nested := c.nested[name]; nested != nil || !s.nestedNames[name] {
		return nested
	}
	var buffer [16]*class
	queue := append(buffer[:0], c)
	for i := 0; i < len(queue) && i < maxAncestors; i++ {
		if nested := queue[i].nested[name]; nested != nil {
			if nested.isInheritedBy(c) {
				return nested
			}
			continue
		}
		for _, super := range s.supersOf(queue[i]) {
			if super.is(kindClass) && !slices.Contains(queue, super.class) {
				queue = append(queue, super.class)
			}
		}
	}
	return nil
}

// isInheritedBy reports whether the member is one of a class that extends its own.
func (m *member) isInheritedBy(c *class) bool {
	return m.outer == c || m.unit.isLibrary() || m.decl.Is(facts.Exported|facts.Protected) ||
		!m.decl.Is(facts.Private) && m.unit.pkg == c.unit.pkg
}

// isAccessibleIn reports whether code in a class of a file may name the member.
func (m *member) isAccessibleIn(u *unit, from *class) bool {
	switch {
	case m.unit == u || m.unit.isLibrary() || m.decl.Is(facts.Exported):
		return true
	case m.decl.Is(facts.Private):
		return false
	case m.unit.pkg == u.pkg:
		return true
	}
	for ; from != nil && m.decl.Is(facts.Protected); from = from.outer {
		if from.inherits(m.outer) {
			return true
		}
	}
	return false
}

// fieldOf returns the field that a class type declares or inherits, with its type.
func (r *reader) fieldOf(t *jtype, name string) (*field, *jtype) {
	if f := r.signed(t.class).fields[name]; f != nil {
		return f, f.typ.seenFrom(t)
	}
	for _, ancestor := range t.class.ancestors {
		if !ancestor.is(kindClass) {
			continue
		}
		if f := ancestor.class.fields[name]; f != nil && f.isInheritedBy(t.class) {
			return f, f.typ.seenFrom(ancestor.seenFrom(t))
		}
	}
	return nil, nil
}

// candidate is a method as a member of some type.
type candidate struct {
	*method
	// owner is the method's class as a supertype of that type.
	owner *jtype
}

// sameSignature reports whether one of two methods would override the other.
func sameSignature(a, b candidate) bool {
	if len(a.params) != len(b.params) {
		return false
	}
	for i := range a.params {
		p, q := a.params[i], b.params[i]
		if p == nil && q == nil || sameErasure(p, q) && a.outer != b.outer && !p.is(kindVariable) && !q.is(kindVariable) {
			continue
		}
		if seen := p.seenFrom(a.owner); !sameErasure(seen, q.seenFrom(b.owner)) && (p.is(kindVariable) || !sameErasure(p, q)) &&
			(seen != nil || !q.is(kindVariable)) {
			return false
		}
	}
	return true
}

// appendMethods appends the methods of a name that a class type declares or
// inherits, without those that are overridden.
func (r *reader) appendMethods(found []candidate, t *jtype, name string) []candidate {
	found = appendOverloads(found, r.signed(t.class).methods[name], t, t.class)
	for _, ancestor := range t.class.ancestors {
		if !ancestor.is(kindClass) {
			continue
		}
		if first := ancestor.class.methods[name]; first != nil {
			found = appendOverloads(found, first, ancestor.seenFrom(t), t.class)
		}
	}
	return found
}

func appendOverloads(found []candidate, first *method, owner *jtype, heir *class) []candidate {
	earlier := len(found)
	for m := first; m != nil; m = m.next {
		if m.outer != heir && (!m.isInheritedBy(heir) || m.outer.isInterface() && m.decl.Is(facts.Static) ||
			heir.isInterface() && m.decl.Is(facts.Protected)) {
			continue
		}
		next := candidate{m, owner}
		at := slices.IndexFunc(found[:earlier], func(c candidate) bool { return sameSignature(c, next) })
		if at < 0 {
			found = append(found, next)
		} else if next.supersedes(found[at]) {
			found[at] = next
		}
	}
	return found
}

// supersedes chooses between methods of one signature that arrive on two paths.
func (c candidate) supersedes(earlier candidate) bool {
	if !earlier.outer.isInterface() && !earlier.decl.Is(facts.Abstract) || earlier.outer.inherits(c.outer) {
		return false
	}
	mine, theirs := c.result.seenFrom(c.owner), earlier.result.seenFrom(earlier.owner)
	switch {
	case c.outer.inherits(earlier.outer):
		return true
	case !c.decl.Is(facts.Abstract):
		return false
	case sameErasure(mine, theirs) && c.unit.isLibrary() != earlier.unit.isLibrary():
		// The project's declaration leads on to the implementations.
		return earlier.unit.isLibrary()
	case sameErasure(mine, theirs):
		// The language allows either; this is the compiler's choice.
		return !earlier.outer.isInterface()
	}
	return subtype(mine, theirs) == yes
}

// functionOf returns the one abstract method of a functional interface.
func (r *reader) functionOf(t *jtype) (function candidate, ok bool) {
	if t.is(kindIntersection) {
		for _, part := range t.args {
			if function, ok = r.functionOf(part.erased()); ok {
				break
			}
		}
		return function, ok
	}
	if !t.is(kindClass) || !r.signed(t.class).isInterface() {
		return candidate{}, false
	}
	for i := -1; i < len(t.class.ancestors); i++ {
		owner := t
		if i >= 0 {
			owner = t.class.ancestors[i]
		}
		if !owner.is(kindClass) {
			continue
		}
		for _, m := range owner.class.routines {
			name := m.unit.Str(m.decl.Name)
			if !m.decl.Is(facts.Abstract) || isObjectMethod(name, len(m.params)) {
				continue
			}
			if i < 0 {
				return candidate{m, t}, true
			}
			// A default method further down may have taken its place.
			for _, inherited := range r.appendMethods(nil, t, name) {
				if inherited.method == m {
					return inherited, true
				}
			}
		}
	}
	return candidate{}, false
}

func isObjectMethod(name string, arity int) bool {
	return arity == 1 && name == "equals" || arity == 0 && (name == "hashCode" || name == "toString")
}
