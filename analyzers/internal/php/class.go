package php

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// class is a class, an interface, a trait or an enum.
type class struct {
	resolve.Symbol
	decl    *facts.Decl
	ordinal int // among the classes of its file
	members map[memberKey]facts.DeclID
	methods []facts.DeclID // in source order
	supers  []super
	// ancestry is the class and all that it inherits from, in PHP's order of
	// look-up: itself, its traits, its parent in the same way, then interfaces.
	ancestry []*class
	excluded []exclusion
	users    []*class // of a trait; a Link asks usersOf
	// foreign says that methods may come from outside the project; uncertain, that
	// they may come from a class that could not be told from its namesakes.
	foreign, uncertain bool
}

// super is one name after extends, implements or use.
type super struct {
	relation uint16
	expr     facts.ExprID
	class    *class // or nil
	name     string // set if it lies outside the project
}

type exclusion struct {
	trait  *class
	method string
}

type memberKind uint8

const (
	methodMember memberKind = iota
	fieldMember
	constantMember
	documentedMethod
	documentedField
)

// memberKey holds a method's name in lower case, and any other as it is written.
type memberKey struct {
	kind memberKind
	name string
}

func (c *class) addMember(f *facts.File, id facts.DeclID) {
	d, key := &f.Decls[id], memberKey{name: f.Name(id)}
	switch d.Kind {
	case facts.Method, facts.Constructor:
		if key.name = strings.ToLower(key.name); d.Is(documented) {
			key.kind = documentedMethod
		} else if d.Is(facts.Listed) {
			c.methods = append(c.methods, id)
		}
	case facts.Field:
		if key.kind = fieldMember; d.Is(documented) {
			key.kind = documentedField
		}
	case facts.Constant:
		key.kind = constantMember
	default:
		return
	}
	c.members[key] = id
}

func (r reader) bindSupertypes(c *class) {
	f := &r.Files[c.File]
	for _, id := range f.ExprList(c.decl.Supers) {
		x := &f.Exprs[id]
		s, name := super{relation: x.Op, expr: x.X}, &f.Exprs[x.X]
		if name.Kind == facts.Generic {
			name = &f.Exprs[name.X]
		}
		if name.Kind != className {
			continue
		}
		switch result := r.lookupExpr(c.File, name); {
		case len(result.symbols) == 1:
			s.class = r.class(result.symbols[0])
		case len(result.symbols) == 0 && !result.hidden:
			s.name = f.Str(name.Name)
		}
		if x.Op == excludesMethod {
			c.excluded = append(c.excluded, exclusion{s.class, strings.ToLower(f.Str(x.Name))})
		} else {
			c.supers = append(c.supers, s)
		}
	}
}

// maxAncestors bounds an ancestry, and so the recursion that builds it.
const maxAncestors = 128

func (c *class) linearise() {
	var add func(*class)
	addSupers := func(of *class, relation uint16) {
		for _, s := range of.supers {
			if s.relation == relation && s.class != nil {
				add(s.class)
			}
		}
	}
	add = func(next *class) {
		if len(c.ancestry) == maxAncestors {
			c.uncertain = true
		} else if !slices.Contains(c.ancestry, next) {
			c.ancestry = append(c.ancestry, next)
			addSupers(next, usesTrait)
			addSupers(next, extendsClass)
		}
	}
	add(c)
	for i := 0; i < len(c.ancestry); i++ {
		addSupers(c.ancestry[i], implementsInterface)
	}
	for _, ancestor := range c.ancestry {
		for _, s := range ancestor.supers {
			// A concrete class has its own body for each method of an interface.
			isInterface := s.relation == implementsInterface || ancestor.decl.Kind == facts.Interface
			if s.class == nil && (!isInterface || !c.isConcrete()) {
				c.foreign, c.uncertain = c.foreign || s.name != "", c.uncertain || s.name == ""
			}
		}
	}
	c.foreign = c.foreign || c.decl.Kind == facts.Enum // for cases, from and tryFrom
}

func (c *class) isConcrete() bool { return c.decl.Kind == facts.Class && !c.decl.Is(facts.Abstract) }

// maxTraitUsers bounds the classes that are asked for a member that a trait lacks.
const maxTraitUsers = 64

func (c *class) registerWithTraits() {
	if c.decl.Kind == facts.Trait {
		return
	}
	for _, trait := range c.ancestry[1:] {
		if trait.decl.Kind != facts.Trait {
			return
		}
		if len(trait.users) <= maxTraitUsers {
			trait.users = append(trait.users, c)
		}
	}
}

func (c *class) parent() *super {
	for i := range c.supers {
		if c.supers[i].relation == extendsClass {
			return &c.supers[i]
		}
	}
	return nil
}

func (c *class) inherits(other *class) bool { return slices.Contains(c.ancestry, other) }

// member returns the nearest declaration of a member.
func (c *class) member(kind memberKind, name string) resolve.Symbol {
	for _, ancestor := range c.ancestry {
		if id := ancestor.members[memberKey{kind, name}]; id != 0 {
			return resolve.Symbol{File: ancestor.File, Decl: id}
		}
	}
	return resolve.Symbol{}
}

// method returns the method that a name in lower case calls on a class: the
// nearest with a body, or else the nearest without.
func (r *resolver) method(c *class, name string) resolve.Symbol {
	const maxAliases = 4
	return r.methodAmong(c.ancestry, name, maxAliases)
}

func (r *resolver) methodAmong(ancestry []*class, name string, aliases int) (abstract resolve.Symbol) {
	for i, ancestor := range ancestry {
		symbol := resolve.Symbol{File: ancestor.File, Decl: ancestor.members[memberKey{methodMember, name}]}
		if !symbol.Exists() || isExcluded(ancestry[:i], ancestor, name) {
			continue
		}
		if r.Decl(symbol).Is(traitAlias) {
			if aliases == 0 {
				return resolve.Symbol{}
			}
			return r.aliasedMethod(ancestor, symbol, aliases-1)
		}
		if !r.Decl(symbol).Is(facts.Abstract) {
			return symbol
		}
		if !abstract.Exists() {
			abstract = symbol
		}
	}
	return abstract
}

func isExcluded(nearer []*class, owner *class, method string) bool {
	return owner.decl.Kind == facts.Trait && slices.ContainsFunc(nearer, func(user *class) bool {
		return slices.ContainsFunc(user.excluded, func(x exclusion) bool {
			return x.method == method && x.trait != nil && x.trait.inherits(owner)
		})
	})
}

func (r *resolver) aliasedMethod(c *class, alias resolve.Symbol, aliases int) resolve.Symbol {
	f := &r.Files[c.File]
	original := &f.Exprs[r.Decl(alias).Value]
	name := strings.ToLower(f.Str(original.Name))
	for _, s := range c.supers {
		if s.relation != usesTrait || s.class == nil {
			continue
		}
		named := original.X == 0 || strings.EqualFold(f.Str(f.Exprs[original.X].Name), f.Str(f.Exprs[s.expr].Name))
		if named && (original.X != 0 || s.class.member(methodMember, name).Exists()) {
			return r.methodAmong(s.class.ancestry, name, aliases)
		}
	}
	return resolve.Symbol{}
}
