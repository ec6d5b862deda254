package java

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// unit is a source file, or a package of the library table.
type unit struct {
	*facts.File
	id        resolve.FileID
	path, pkg string
	// root is the folder in which the package's path starts.
	root   string
	module *module
	isTest bool

	classes []*class
	// declared maps a class to its own type, and a type parameter to its variable.
	declared map[facts.DeclID]*jtype
	imports  importTable
	// object is java.lang.Object as this file sees it.
	object                *jtype
	hasImports, hasSupers bool
	// sign, in a patch, gives the members their types. It is nil once they have them.
	sign func()

	// identity digests the path, and place all that decides who sees the file's classes.
	identity, place resolve.Digest
	// offered is what the recognisers have added to the web index for the file.
	offered []resolve.Entry
}

func (u *unit) isLibrary() bool { return u.id == resolve.NoFile }

// classAt returns the class that a declaration declares, or nil.
func (u *unit) classAt(id facts.DeclID) *class {
	if t := u.declared[id]; t != nil {
		return t.class
	}
	return nil
}

// member is a declaration with the file that holds it.
type member struct {
	unit *unit
	id   facts.DeclID
	decl *facts.Decl
	// outer is the class around it, or nil.
	outer *class
}

func (m *member) symbol() resolve.Symbol { return resolve.Symbol{File: m.unit.id, Decl: m.id} }

// isListed reports whether an edge can end at the declaration.
func (m *member) isListed() bool { return !m.unit.isLibrary() && m.decl.Is(facts.Listed) }

// class is a class, an interface, an enum or a record.
type class struct {
	member
	name string
	// qualified is set for the library's classes, which links name over and over.
	qualified string
	params    []*jtype
	// self has the class's own parameters as arguments, and raw has none.
	self, raw *jtype
	// supers are the direct supertypes, the superclass first.
	supers []*jtype
	// ancestors are all supertypes in terms of params, superclasses first.
	ancestors []*jtype
	// open says that an ancestor is not known.
	open     bool
	isObject bool
	boxes    primitive

	nested map[string]*class
	fields map[string]*field
	// methods holds the first overload of each name.
	methods      map[string]*method
	constructors *method
	// routines are the methods and constructors in source order.
	routines []*method

	outside
}

func (c *class) isInterface() bool { return c.decl.Kind == facts.Interface }

// inherits reports whether c is other or a subtype of it.
func (c *class) inherits(other *class) bool {
	return c == other || slices.ContainsFunc(c.ancestors, func(t *jtype) bool { return t != nil && t.class == other })
}

type field struct {
	member
	typ *jtype
}

// method is a method or a constructor.
type method struct {
	member
	typeParams, params []*jtype
	result             *jtype
	variadic           bool
	// next is another overload in the same class.
	next *method
}

// declareMembers builds a file's classes without the types that they name.
func (u *unit) declareMembers() {
	u.declared = map[facts.DeclID]*jtype{}
	defer u.identifyClasses()
	for i := range u.Decls {
		decl := &u.Decls[i]
		if !decl.Kind.IsType() && decl.Kind != facts.Field && decl.Kind != facts.Method && decl.Kind != facts.Constructor {
			continue
		}
		m := member{unit: u, id: facts.DeclID(i), decl: decl}
		for parent := decl.Parent; parent != 0 && m.outer == nil; parent = u.Decls[parent].Parent {
			m.outer = u.classAt(parent)
		}
		switch name := u.Str(decl.Name); {
		case decl.Kind.IsType():
			u.declareClass(m, name)
		case m.outer == nil:
		case decl.Kind == facts.Field:
			put(&m.outer.fields, name, &field{member: m})
		default:
			m.outer.routines = append(m.outer.routines, &method{member: m, typeParams: u.declareVariables(decl.TypeParams)})
		}
	}
}

func put[V any](table *map[string]V, name string, value V) {
	if *table == nil {
		*table = map[string]V{}
	}
	(*table)[name] = value
}

func (u *unit) declareClass(m member, name string) {
	c := &class{member: m, name: name, params: u.declareVariables(m.decl.TypeParams)}
	if u.isLibrary() {
		c.qualified = c.qualifiedName()
	}
	c.raw = &jtype{kind: kindClass, class: c}
	if c.self = c.raw; len(c.params) > 0 {
		c.self = c.raw.withArgs(c.params)
	}
	if u.pkg == "java.lang" && m.outer == nil {
		c.isObject, c.boxes = name == "Object", primitive(max(0, slices.Index(boxNames[:voidType], name)))
	}
	if m.outer != nil && !m.decl.Is(local) {
		put(&m.outer.nested, name, c)
	}
	u.classes, u.declared[m.id] = append(u.classes, c), c.self
}

func (u *unit) declareVariables(typeParams facts.List) (variables []*jtype) {
	for i, id := range u.DeclList(typeParams) {
		if u.declared[id] == nil {
			u.declared[id] = &jtype{kind: kindVariable, slot: uint16(u.depthOf(id)<<8 + i)}
		}
		variables = append(variables, u.declared[id])
	}
	return variables
}

func (u *unit) depthOf(id facts.DeclID) (depth int) {
	for ; id != 0; id = u.Decls[id].Parent {
		depth++
	}
	return depth
}

// resolveBounds gives a file's type variables their bounds.
func (s *scope) resolveBounds() {
	u := s.unit
	for id, variable := range u.declared {
		if variable.kind != kindVariable {
			continue
		}
		// An array is no legal bound, and could close a cycle.
		variable.args = slices.DeleteFunc(s.typesOf(u.Decls[id].Supers), func(t *jtype) bool { return t.bare().is(kindArray) })
		if len(variable.args) == 0 {
			variable.args = []*jtype{u.object}
		}
	}
}

// resolveSignatures gives a file's members their types.
func (s *scope) resolveSignatures() {
	u := s.unit
	for _, c := range u.classes {
		for _, f := range c.fields {
			f.typ = s.typeOf(f.decl.Type)
		}
		for _, m := range c.routines {
			params := u.DeclList(m.decl.Params)
			m.params, m.result = make([]*jtype, len(params)), s.typeOf(m.decl.Type)
			for i, id := range params {
				m.params[i] = s.typeOf(u.Decls[id].Type)
				m.variadic = u.Decls[id].Is(facts.Variadic) && m.params[i].is(kindArray)
			}
		}
	}
}

// indexMethods chains the overloads. It drops a synthetic method whose
// signature the source declares too.
func (c *class) indexMethods() {
	for _, synthetic := range [...]bool{false, true} {
		for _, m := range c.routines {
			if m.decl.Is(facts.Synthetic) != synthetic {
				continue
			}
			name := c.unit.Str(m.decl.Name)
			if m.next = c.methods[name]; m.decl.Kind == facts.Constructor {
				m.next = c.constructors
			}
			switch {
			case synthetic && m.hasTwin():
			case m.decl.Kind == facts.Constructor:
				c.constructors = m
			default:
				put(&c.methods, name, m)
			}
		}
	}
}

func (m *method) hasTwin() bool {
	for other := m.next; other != nil; other = other.next {
		if slices.EqualFunc(m.params, other.params, sameErasure) {
			return true
		}
	}
	return false
}
