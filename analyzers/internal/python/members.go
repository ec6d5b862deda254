package python

import (
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// member returns an attribute of a value.
func (l *linker) member(object *value, name string) *value {
	return object.each(func(v *value) *value {
		switch v.kind {
		case kindNone:
			return nothing
		case kindModule:
			return l.moduleMember(v, name)
		case kindInstance, kindClass:
			return l.classMember(v, v.symbol, name, 0)
		case kindSuper:
			return l.classMember(v.of, v.symbol, name, 1)
		case kindTypeVar:
			return l.boundMember(v, v.of, name)
		case kindType:
			return l.boundMember(v, classOf(boundOf(v.of)), name)
		case kindExternal:
			if len(v.name) < facts.MaxStringLength {
				return external(v.name + "." + name)
			}
		case kindAttribute, kindOpaque:
			return &value{kind: kindOpaque, name: name, of: v}
		}
		if v.isLibraryObject() {
			return attributeOn(v, name)
		}
		return unknown
	})
}

func attributeOn(object *value, name string) *value {
	return made(value{kind: kindAttribute, name: name, of: object})
}

// boundMember returns an attribute of a type variable, as its bound declares it.
func (l *linker) boundMember(variable, bound *value, name string) *value {
	return bound.each(func(v *value) *value {
		switch {
		case v.kind == kindTypeVar || v.kind == kindType:
			return unknown
		case v.kind == kindInstance && name == "__class__":
			return classOf(variable)
		}
		return l.member(v, name)
	})
}

// foundMember is the result of a search along a class's order.
type foundMember struct {
	field resolve.Symbol
	// next is where the search would go on.
	next int
	// library and hidden say that a library's base, or an unknown one, was passed.
	library, hidden bool
}

// lookup searches the class (place 0) and then its order, from a place on.
func (l *linker) lookup(class resolve.Symbol, name string, from int) (found foundMember) {
	if from == 0 {
		if field := l.declared(class.File, class.Decl, name); field != 0 {
			return foundMember{field: resolve.Symbol{File: class.File, Decl: field}, next: 1}
		}
	}
	for i, base := range l.class(class).order {
		switch {
		case i+1 < from:
		case base.kind == kindUnknown:
			found.hidden = true
		case base.kind != kindInstance:
			found.library = true
		default:
			if field := l.declared(base.symbol.File, base.symbol.Decl, name); field != 0 {
				found.field, found.next = resolve.Symbol{File: base.symbol.File, Decl: field}, i+2
				return found
			}
		}
	}
	return found
}

// isLibraryHook knows names that a library's base is likely to define itself.
var isLibraryHook = wordSet("__init__ __new__ setUp tearDown setUpClass tearDownClass")

// classMember returns an attribute of a receiver, searched from a place in a class's order.
func (l *linker) classMember(receiver *value, class resolve.Symbol, name string, from int) *value {
	if name == "__class__" && receiver.kind == kindInstance {
		return receiver.as(kindClass)
	}
	found := l.lookup(class, name, from)
	if !found.field.Exists() || found.library && isLibraryHook(name) {
		return l.missingMember(receiver, class, name, found, from)
	}
	v := l.field(receiver, found.field)
	// An attribute that is only assigned here may be declared further up.
	for above := found; v.isBlank() && !l.project.Decl(above.field).Is(isClassLevel); {
		if above = l.lookup(class, name, above.next); !above.field.Exists() {
			break
		}
		if inherited := l.field(receiver, above.field); !inherited.isBlank() {
			if v = inherited; l.project.Decl(above.field).Type == 0 {
				v = guess(v)
			}
		}
	}
	if found.library || found.hidden {
		// An earlier base that cannot be seen could have the name too.
		return guess(v)
	}
	return v
}

func (l *linker) missingMember(receiver *value, class resolve.Symbol, name string, found foundMember, from int) *value {
	switch {
	case found.hidden:
		return unknown
	case found.library && receiver.kind == kindClass && name == "objects":
		return queryFor(receiver.as(kindInstance))
	case found.library, from > 0 && strings.HasPrefix(name, "__"):
		return attributeOn(receiver, name)
	}
	if receiver.kind == kindClass && from == 0 {
		return l.metaclassMember(class, name)
	}
	return unknown
}

// metaclassMember returns a method that a class has from its metaclass.
func (l *linker) metaclassMember(class resolve.Symbol, name string) *value {
	for _, declaring := range append([]*value{{kind: kindInstance, symbol: class}}, l.class(class).order...) {
		file := declaring.symbol.File
		written := callSite{place{file: file}, l.facts(file).ExprList(l.project.Decl(declaring.symbol).Supers)}
		if meta := l.argument(written, -1, "metaclass"); meta.kind == kindClass {
			return l.classMember(meta.as(kindInstance), meta.symbol, name, 0)
		}
	}
	return unknown
}

// field returns a field's value as a receiver sees it.
func (l *linker) field(receiver *value, field resolve.Symbol) *value {
	decl, owner := l.project.Decl(field), l.ownerOf(field)
	v := l.variable(field)
	if v.open {
		v = l.substitute(v, l.receiverBindings(receiver, owner))
	}
	if !decl.Is(isClassLevel) {
		return v
	}
	return v.each(func(member *value) *value {
		switch {
		case member.kind == kindFunction:
			return l.bound(member, receiver)
		case member.kind == kindClass || l.depth >= maxDepth:
		case decl.Type == 0 && !strings.HasPrefix(l.project.Name(field), "_") && l.inherits(owner, isEnumBase):
			return &value{kind: kindInstance, symbol: owner}
		case member.kind == kindInstance:
			if getter := l.plainMethod(member, "__get__"); getter != nil {
				return l.functionResult(getter, callSite{})
			}
		case member.kind == kindForeign && decl.Type == 0 && !isStandardName(member.name):
			// A library's field or column is a descriptor, which gives something else.
			return l.descriptorValue(member)
		}
		return member
	})
}

// bound returns a function of a class as a receiver sees it.
func (l *linker) bound(function, receiver *value) *value {
	decl := l.project.Decl(function.symbol)
	switch {
	case function.of != nil || decl.Is(facts.Static):
		return function
	case decl.Is(isClassMethod) && receiver.kind == kindInstance:
		receiver = receiver.as(kindClass)
	case !decl.Is(isClassMethod) && receiver.kind == kindClass:
		if decl.Is(isProperty) {
			return unknown
		}
		return function
	}
	method := made(value{kind: kindFunction, symbol: function.symbol, of: receiver})
	if decl.Is(isProperty) && method != unknown {
		return l.functionResult(method, callSite{})
	}
	return method
}

// plainMethod returns a special method that is written as a def, bound, or nil.
// It evaluates no descriptor, so it cannot go round in circles.
func (l *linker) plainMethod(object *value, name string) *value {
	if object.kind != kindInstance {
		return nil
	}
	found := l.lookup(object.symbol, name, 0)
	if !found.field.Exists() {
		return nil
	}
	if function := l.variable(found.field); function.kind == kindFunction {
		if method := made(value{kind: kindFunction, symbol: function.symbol, of: object}); method != unknown {
			return method
		}
	}
	return nil
}

// callMethod returns the result of a special method.
func (l *linker) callMethod(object *value, name string, site callSite) *value {
	if method := l.plainMethod(object, name); method != nil {
		return l.functionResult(method, site)
	}
	return unknown
}
