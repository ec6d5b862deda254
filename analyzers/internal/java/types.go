package java

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// jtype is a type. A nil *jtype is one that is not known. Types never change
// once NewResolver has returned.
type jtype struct {
	kind      typeKind
	primitive primitive
	// lower marks the wildcard "? super elem".
	lower bool
	// size counts the nodes of the type as written out.
	size uint16
	// slot tells a variable from the others that are in scope with it.
	slot  uint16
	class *class
	// args are type arguments, a variable's bounds or an intersection's parts.
	args []*jtype
	// elem is an array's element or a wildcard's bound.
	elem *jtype
	// name is that of a foreign type or a package, qualified as far as the source shows.
	name string
}

type typeKind uint8

const (
	kindClass typeKind = iota + 1
	kindPrimitive
	kindNull
	kindArray
	kindVariable
	kindWildcard
	kindIntersection
	// kindForeign is a type that neither the project nor the library table declares.
	kindForeign
	// kindContested is a name that fits all the project's classes in args.
	kindContested
	// kindOpaque is some type that has nothing to do with the project.
	kindOpaque
	// kindPackage is the start of a qualified name.
	kindPackage
)

const (
	// maxTypeSize stops types that double with each call in a chain.
	maxTypeSize = 100
	// maxTypeDepth bounds walks along bounds, which can form cycles.
	maxTypeDepth = 8
)

var (
	nullType   = &jtype{kind: kindNull}
	opaqueType = &jtype{kind: kindOpaque}
	anyType    = &jtype{kind: kindWildcard}

	primitiveTypes = func() (types [primitiveCount]*jtype) {
		for p := byteType; p <= voidType; p++ {
			types[p] = &jtype{kind: kindPrimitive, primitive: p}
		}
		types[nullLiteral] = nullType
		return types
	}()
)

func (t *jtype) is(kind typeKind) bool { return t != nil && t.kind == kind }

func (t *jtype) isUnknown() bool { return t == nil || t.kind == kindOpaque || t.kind == kindContested }

func (t *jtype) isObject() bool { return t.is(kindClass) && t.class.isObject }

// isBuilder reports whether Lombok generates the whole class.
func (t *jtype) isBuilder() bool { return t.is(kindClass) && t.class.decl.Is(facts.Synthetic) }

func (t *jtype) nodes() int {
	if t == nil {
		return 1
	}
	return int(t.size) + 1
}

// withArgs returns a class or foreign type with other type arguments.
func (t *jtype) withArgs(args []*jtype) *jtype {
	if !t.is(kindClass) && !t.is(kindForeign) {
		return t
	}
	size := 0
	for _, arg := range args {
		size += arg.nodes()
	}
	if size > maxTypeSize {
		args, size = make([]*jtype, len(args)), 0
	}
	return &jtype{kind: t.kind, class: t.class, name: t.name, args: args, size: uint16(size)}
}

func wrap(kind typeKind, elem *jtype, lower bool) *jtype {
	if elem.nodes() > maxTypeSize {
		elem = nil
	}
	return &jtype{kind: kind, elem: elem, lower: lower, size: uint16(elem.nodes())}
}

func arrayType(elem *jtype) *jtype { return wrap(kindArray, elem, false) }

func intersection(parts []*jtype) *jtype {
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	return &jtype{kind: kindIntersection, args: parts}
}

// bare returns a wildcard's bound, upper or lower, and any other type as it is.
func (t *jtype) bare() *jtype {
	if t.is(kindWildcard) {
		return t.elem
	}
	return t
}

// erased returns a variable's leftmost bound, and any other type as it is.
func (t *jtype) erased() *jtype {
	for range maxTypeDepth {
		if t = t.bare(); !t.is(kindVariable) && !t.is(kindIntersection) {
			return t
		}
		if len(t.args) == 0 {
			break
		}
		t = t.args[0]
	}
	return nil
}

// unboxed returns the primitive that a value of the type holds, or 0.
func (t *jtype) unboxed() primitive {
	switch t = t.erased(); {
	case t.is(kindPrimitive):
		return t.primitive
	case t.is(kindClass):
		return t.class.boxes
	}
	return 0
}

// mentions reports whether test holds for the type or a type within it.
func (t *jtype) mentions(test func(*jtype) bool) bool {
	switch {
	case test(t):
		return true
	case t == nil || t.kind == kindVariable || t.kind == kindIntersection:
		return false
	case t.kind == kindArray || t.kind == kindWildcard && t != anyType:
		return t.elem.mentions(test)
	}
	return slices.ContainsFunc(t.args, func(arg *jtype) bool { return arg.mentions(test) })
}

func simpleName(qualified string) string { return qualified[strings.LastIndexByte(qualified, '.')+1:] }

// sameErasure reports whether two types are one but for their type arguments.
func sameErasure(a, b *jtype) bool {
	switch a, b = a.erased(), b.erased(); {
	case a == nil || b == nil || a.kind != b.kind:
		return false
	case a.kind == kindArray:
		return sameErasure(a.elem, b.elem)
	case a.kind == kindForeign:
		// One file may import by name what another takes from a whole package.
		return hasNameSuffix(a.name, b.name) || hasNameSuffix(b.name, a.name)
	}
	return a == b || a.kind == kindClass && a.class == b.class
}

func hasNameSuffix(name, suffix string) bool {
	prefix, ok := strings.CutSuffix(name, suffix)
	return ok && (prefix == "" || strings.HasSuffix(prefix, "."))
}

// substitution gives values to the type variables of a member and of its class.
type substitution struct {
	// owner is the member's class, with the arguments that the receiver gives it.
	owner             *jtype
	variables, values []*jtype
}

func (s *substitution) lookup(variable *jtype) *jtype {
	if at := slices.Index(s.variables, variable); at >= 0 {
		return s.values[at]
	}
	if !s.owner.is(kindClass) {
		return variable
	}
	switch at := slices.Index(s.owner.class.params, variable); {
	case at < 0:
		return variable
	case at >= len(s.owner.args):
		return variable.erased().raw()
	case s.owner.args[at] == anyType && !variable.erased().isObject():
		// A wildcard keeps the bound of the parameter that it stands for.
		return wrap(kindWildcard, variable.erased().raw(), false)
	default:
		return s.owner.args[at]
	}
}

func (t *jtype) raw() *jtype {
	if t.is(kindClass) {
		return t.class.raw
	}
	return t
}

// apply returns t itself where nothing in it changes.
func (s *substitution) apply(t *jtype) *jtype {
	if t == nil {
		return nil
	}
	switch t.kind {
	case kindVariable:
		return s.lookup(t)
	case kindArray:
		if elem := s.apply(t.elem); elem != t.elem {
			return arrayType(elem.bare())
		}
	case kindWildcard:
		if elem := s.apply(t.elem); elem.is(kindWildcard) {
			return elem
		} else if elem != t.elem {
			return wrap(kindWildcard, elem, t.lower)
		}
	case kindClass, kindForeign:
		var args []*jtype
		for i, arg := range t.args {
			if changed := s.apply(arg); changed != arg {
				if args == nil {
					args = slices.Clone(t.args)
				}
				args[i] = changed
			}
		}
		if args != nil {
			return t.withArgs(args)
		}
	}
	return t
}

// seenFrom returns a type that a class declares, for a value of that class.
func (t *jtype) seenFrom(owner *jtype) *jtype {
	if owner.is(kindClass) && (len(owner.class.params) == 0 || owner == owner.class.self) {
		return t
	}
	s := substitution{owner: owner}
	return s.apply(t)
}
