package java

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// scope binds the type names of one file. It serves one goroutine.
type scope struct {
	reader
	unit *unit
	// types remembers answers by expression, if it is not nil.
	types []*jtype
	// fileLevel remembers what names mean outside all classes.
	fileLevel map[string]*jtype

	pendingSupers map[*class][]*jtype
	pendingDepth  int
}

func (r reader) scopeOf(u *unit) *scope {
	return &scope{reader: r, unit: u, types: make([]*jtype, len(u.Exprs))}
}

func (s *scope) typesOf(list facts.List) []*jtype {
	ids := s.unit.ExprList(list)
	types := make([]*jtype, len(ids))
	for i, id := range ids {
		types[i] = s.typeOf(id)
	}
	return types
}

// typeOf returns the type that an expression spells.
func (s *scope) typeOf(id facts.ExprID) *jtype {
	if s.types != nil && s.types[id] != nil {
		return s.types[id]
	}
	t := s.typeOrPackage(id)
	if t.is(kindPackage) {
		t = &jtype{kind: kindForeign, name: t.name}
	}
	if s.types != nil {
		s.types[id] = t
	}
	return t
}

// maxArrayDimensions is the limit of the virtual machine.
const maxArrayDimensions = 255

func (s *scope) typeOrPackage(id facts.ExprID) *jtype {
	switch e := &s.unit.Exprs[id]; e.Kind {
	case facts.Ident:
		return s.unit.declared[e.Decl].raw()
	case typeName:
		return s.simpleType(s.unit.Str(e.Name), s.unit.classAt(e.Decl))
	case primitiveType:
		return primitiveTypes[e.Op]
	case facts.Member:
		return s.typeWithin(s.typeOrPackage(e.X), s.unit.Str(e.Name))
	case facts.Generic:
		generic, args := s.typeOf(e.X), s.typesOf(e.Args)
		if len(args) == 0 && generic.is(kindClass) {
			args = make([]*jtype, len(generic.class.params))
		}
		return generic.withArgs(args)
	case facts.Array:
		dimensions := 0
		for ; s.unit.Exprs[id].Kind == facts.Array; id = s.unit.Exprs[id].X {
			dimensions++
		}
		t := s.typeOf(id)
		for range min(dimensions, maxArrayDimensions) {
			t = arrayType(t)
		}
		return t
	case wildcardType:
		if e.X == 0 {
			return anyType
		}
		return wrap(kindWildcard, s.typeOf(e.X), e.Op == lowerBound)
	case intersectionType:
		return intersection(s.typesOf(e.Args))
	case innerType:
		return s.typeWithin(s.declaredTypeOf(s.unit.ExprList(e.Args)[0]), s.unit.Str(e.Name))
	}
	return nil
}

// declaredTypeOf returns the type that this file states for a variable. It
// serves outer.new Inner() {…}, whose supertype is needed before any value has a type.
func (s *scope) declaredTypeOf(id facts.ExprID) *jtype {
	switch e := &s.unit.Exprs[id]; {
	case e.Kind == facts.Ident:
		return s.typeOf(s.unit.Decls[e.Decl].Type)
	case e.Kind == freeName && e.X != 0:
		return s.declaredTypeOf(e.X)
	case e.Kind == freeName:
		for c := s.unit.classAt(e.Decl); c != nil; c = c.outer {
			if f := c.fields[s.unit.Str(e.Name)]; f != nil {
				return s.typeOf(f.decl.Type)
			}
		}
	}
	return nil
}

// typeWithin returns a member of a package or of a type.
func (s *scope) typeWithin(outer *jtype, name string) *jtype {
	switch {
	case outer.is(kindClass):
		if nested := s.memberType(outer.class, name); nested != nil {
			return nested.raw
		}
		return &jtype{kind: kindForeign, name: outer.class.qualifiedName() + "." + name}
	case outer.is(kindForeign):
		return &jtype{kind: kindForeign, name: outer.name + "." + name}
	case outer.is(kindPackage):
		if t := s.topLevel(outer.name, name, true); t != nil {
			return t
		}
		return unresolved(outer.name+"."+name, name)
	}
	return nil
}

// unresolved goes by Java's naming convention to tell a package from a type.
func unresolved(name, last string) *jtype {
	if startsWithPackage(last) {
		return &jtype{kind: kindPackage, name: name}
	}
	return &jtype{kind: kindForeign, name: name}
}

func startsWithPackage(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return !unicode.IsUpper(first)
}

func (c *class) qualifiedName() string {
	if c.qualified != "" {
		return c.qualified
	}
	name := c.name
	for outer := c.outer; outer != nil; outer = outer.outer {
		name = outer.name + "." + name
	}
	return strings.TrimPrefix(c.unit.pkg+"."+name, ".")
}

// simpleType returns what a name means as a type or a package within a class.
func (s *scope) simpleType(name string, within *class) *jtype {
	if s.nestedNames[name] {
		for c := within; c != nil; c = c.outer {
			if nested := s.memberType(c, name); nested != nil {
				return nested.raw
			}
		}
	}
	t := s.fileLevel[name]
	if t == nil {
		s.lookFor(name)
		t = s.fileLevelType(name)
		put(&s.fileLevel, name, t)
	}
	return t
}

// fileLevelType follows the order in which imports and packages hide each other.
func (s *scope) fileLevelType(name string) *jtype {
	u := s.unit
	if u.imports.deferred[name] != nil {
		s.shelf.resolveDeferred(u, name)
	}
	if t := u.imports.types[name]; t != nil {
		return t
	}
	if t := s.importedMember(u.imports.statics[name], name, true); t != nil {
		return t
	}
	if t := s.topLevel(u.pkg, name, false); t != nil {
		return t
	}
	if t := s.importedMember(u.imports.onDemand, name, false); t != nil {
		return t
	}
	if t := s.importedMember(u.imports.staticOnDemand, name, true); t != nil {
		return t
	}
	if t := s.lang(name); t != nil {
		return t
	}
	if isLangName(name) {
		return &jtype{kind: kindForeign, name: "java.lang." + name}
	}
	for _, pkg := range u.imports.fromModules {
		if t := s.topLevel(pkg, name, true); t != nil {
			return t
		}
	}
	return unresolved(name, name)
}

// importedMember returns the accessible type of that name in any of the packages and
// types. Only a static import brings in the types that its holder inherits.
func (s *scope) importedMember(holders []*jtype, name string, static bool) *jtype {
	for _, holder := range holders {
		var t *jtype
		switch holder.kind {
		case kindPackage:
			t = s.topLevel(holder.name, name, true)
		case kindClass:
			if nested := s.memberType(holder.class, name); nested != nil && (static || nested.outer == holder.class) {
				t = nested.raw
			}
		}
		if t.is(kindContested) || t != nil && t.class.isAccessibleIn(s.unit, nil) {
			return t
		}
	}
	return nil
}
