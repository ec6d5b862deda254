package link

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

// dispatch reports what a declaration extends, implements and overrides.
func (l *linker) dispatch(s symbol) {
	l.refuel()
	switch decl := s.get(); {
	case decl.Kind == facts.Class || decl.Kind == facts.Interface || decl.Is(model.Extended) && decl.Is(model.Signature):
		l.dispatchType(s)
	case decl.Kind != facts.Variable && decl.Kind != facts.Constant:
	case decl.Is(facts.Listed) && model.IsName(s.File, decl.Value):
		// Calls end at "export const a = b", and go on to b.
		var aliased targets
		l.collectExpr(&aliased, s.unit, decl.Value)
		if from, ok := aliased.only(); ok && l.visit(from.File).Decls[from.Decl].Kind != facts.Namespace {
			l.out.Dispatch = append(l.out.Dispatch, resolve.Dispatch{Type: resolve.Overrides, From: from, To: s.public()})
		}
	}
}

func (l *linker) relate(relation string, from, to symbol) {
	if from.unit != l.builtins && to.unit != l.builtins {
		l.out.Dispatch = append(l.out.Dispatch, resolve.Dispatch{Type: relation, From: from.public(), To: to.public()})
	}
}

func (l *linker) dispatchType(s symbol) {
	supers := slices.Clip(l.supertypes(s))
	for _, super := range supers {
		l.relateTypes(resolve.Extends, s, super)
	}
	self := &value{kind: isParam, symbol: s}
	for _, id := range s.implements[s.decl] {
		implemented := l.eval(s.unit, id)
		l.relateTypes(resolve.Implements, s, implemented)
		if named := l.resolved(s.unit, s.Exprs[id].X, model.Type); named.decl != 0 && named.get().Kind == facts.TypeName {
			l.relate(resolve.Implements, s, named.symbol)
		}
		l.inheritedImplementations(self, implemented)
		supers = append(supers, implemented)
	}
	for _, id := range s.children[s.decl] {
		if member := &s.Decls[id]; member.Kind == facts.Method && !member.Is(facts.Static) {
			for _, super := range supers {
				l.refuel()
				l.override(symbol{s.unit, id}, super, s.Name(id))
			}
		}
	}
}

func (l *linker) relateTypes(relation string, from symbol, to *value) {
	switch to.kind {
	case isInstance:
		l.relate(relation, from, to.symbol)
	case isIntersection:
		for _, part := range to.parts {
			l.relateTypes(relation, from, part)
		}
	}
}

func (l *linker) override(method symbol, super *value, name string) {
	if found := l.memberFor(super, name, super); found.decl != 0 && found.get().Kind == facts.Method {
		l.relate(resolve.Overrides, method, found.symbol)
	} else if !found.isDeclared() && super.kind == isInstance && l.enter() {
		// An abstract class may leave a method of its interface undeclared.
		for _, id := range super.implements[super.decl] {
			l.override(method, l.eval(super.unit, id), name)
		}
		for _, higher := range l.supertypes(super.symbol) {
			l.override(method, higher, name)
		}
		l.leave()
	}
}

// inheritedImplementations ties an interface to the methods that a class has
// from its base class.
func (l *linker) inheritedImplementations(self, implemented *value) {
	if implemented.kind != isInstance || self.get().Supers == 0 || !l.enter() {
		return
	}
	defer l.leave()
	for _, id := range implemented.children[implemented.decl] {
		if found := l.member(self, implemented.Name(id)); found.decl != 0 && found.get().Kind == facts.Method {
			l.relate(resolve.Overrides, found.symbol, symbol{implemented.unit, id})
		}
	}
	for _, super := range l.supertypes(implemented.symbol) {
		l.inheritedImplementations(self, super)
	}
}

// dispatchObjects ties the methods of object literals to those of the types
// that are expected of them.
func (l *linker) dispatchObjects() {
	u := l.unit
	for i := range u.Exprs {
		object := &u.Exprs[i]
		if object.Kind != facts.Composite || object.X == 0 {
			continue
		}
		for _, id := range u.ExprList(object.Args) {
			pair := &u.Exprs[id]
			if x := &u.Exprs[pair.X]; pair.Kind == facts.Pair && (x.Kind == facts.Func || x.Kind == facts.Ident) &&
				u.Decls[x.Decl].Is(facts.Listed) && u.Decls[x.Decl].Is(model.Signature) {
				l.refuel()
				if expected := l.eval(u, object.X); expected.kind != isObject {
					l.override(symbol{u, x.Decl}, expected, u.Str(pair.Name))
				}
			}
		}
	}
}
