package link

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

func (f *folder) baseOf(class symbol) *term {
	f.readBody(class.unit)
	if decl := class.get(); decl.Kind == facts.Class && decl.Supers != 0 {
		return f.fold(class.unit, class.ExprList(decl.Supers)[0], f.holder(class, nil))
	}
	return absent
}

// maxBases bounds the chain of base classes that is followed.
const maxBases = 8

// lineage returns a class and its base classes in the project, and what the last extends.
func (f *folder) lineage(class symbol) (classes []symbol, base *term) {
	for {
		classes = append(classes, class)
		if base = f.baseOf(class); !base.isClass() || len(classes) == maxBases {
			return classes, base
		}
		class = base.symbol
	}
}

// classField looks a member up in a class and its bases.
func (f *folder) classField(of *term, class symbol, name string) *term {
	classes, base := f.lineage(class)
	t, declared := absent, symbol{}
	for i := 0; i < len(classes) && t == absent; i++ {
		t = f.ownField(of, classes[i], name, &declared)
	}
	switch {
	case t == absent && base.kind == libraryTerm && declared.decl == 0:
		return f.libraryField(base, name)
	case t != absent && (t.kind != opaqueTerm || declared.decl == 0):
		return t
	}
	if t = opaque(name, t); declared.decl != 0 {
		if t.typed = f.valueOf(declared); f.effects != nil {
			return f.effects.supplied(declared, t)
		}
	}
	return t
}

// ownField returns what one class gives a member, and notes the first declaration with a type.
func (f *folder) ownField(of *term, class symbol, name string, declared *symbol) *term {
	key := fieldKey{class, name}
	if f.folding[key] {
		return absent
	}
	var values []*term
	within := func(owner facts.DeclID) *scope { return f.runWithin(of, class, owner) }
	all := f.assignmentsOf(class.unit)
	sites := all.fields[memberKey{class.decl, name}]
	for id := class.members[memberKey{class.decl, name}]; id != 0 && len(values) < maxOptions; id = class.next[id] {
		member, decl := symbol{class.unit, id}, &class.Decls[id]
		if decl.Type != 0 && !decl.Is(model.Signature) && declared.decl == 0 {
			*declared = member
		}
		switch param := parameterOf(member); {
		case class.get().Kind == facts.Namespace:
			return f.foldDecl(member, nil)
		case decl.Is(facts.Static) == (of.kind == instanceTerm) || decl.Is(model.Setter):
		case decl.Is(model.Signature):
			return f.boundTo(&term{kind: functionTerm, symbol: member, scope: f.holder(class, of.scope)}, of)
		case param.decl != 0:
			values = append(values, f.foldDecl(param, within(param.get().Parent)))
		case decl.Value != 0 && !slices.ContainsFunc(sites, func(site facts.Site) bool { return class.Exprs[site.Expr].X == decl.Value }):
			values = append(values, f.fold(class.unit, decl.Value, within(id)))
		}
	}
	put(&f.folding, key, true)
	defer delete(f.folding, key)
	for _, site := range sites[:min(len(sites), maxOptions)] {
		value := f.fold(class.unit, class.Exprs[site.Expr].X, within(site.Owner))
		if site.Owner == constructorOf(class).decl && class.Exprs[site.Expr].Op&model.Always != 0 && value != absent {
			values = nil
		}
		values = append(values, value)
	}
	t := f.withAdditions(choice(values...), memberKey{class.decl, name}, class.unit, func(site facts.Site) *scope { return within(site.Owner) })
	for _, site := range all.additions[memberKey{class.decl, anyField}] {
		if site.Owner == constructorOf(class).decl && of.kind == instanceTerm {
			for _, source := range class.ExprList(class.Exprs[site.Expr].Args)[1:] {
				t = firstGiven(f.shown(f.fold(class.unit, source, within(site.Owner)), name), t)
			}
		}
	}
	if t = withoutPlaceholders(t, name); t.kind == textTerm && t.text == "" || t.kind == arrayTerm && len(t.parts) == 0 {
		return opaque(name)
	}
	return t
}

// runWithin returns the scope in which a member of a class runs for a receiver.
func (f *folder) runWithin(of *term, class symbol, member facts.DeclID) *scope {
	switch {
	case f.effects != nil && of.kind == instanceTerm:
		return f.effects.runOn(of, bodyOf(class.unit, member))
	case f.effects != nil:
		return f.effects.runOf(bodyOf(class.unit, member), of.scope)
	}
	if run := f.construction(of, class); run != nil {
		return run
	}
	return &scope{symbol: class, this: of, outer: of.scope.around(class)}
}

type fieldKey struct {
	class symbol
	name  string
}

func constructorOf(class symbol) symbol {
	if class.get().Is(model.Signature) {
		return class
	}
	return symbol{class.unit, class.members[memberKey{class.decl, "constructor"}]}
}

// parameterOf returns the constructor's parameter that declares a field.
func parameterOf(field symbol) symbol {
	if decl := field.get(); field.decl > 1 && decl.Kind == facts.Field {
		if constructor := constructorOf(symbol{field.unit, decl.Parent}); constructor.decl != 0 {
			for _, param := range field.DeclList(constructor.get().Params) {
				if field.Decls[param].Name == decl.Name && field.Decls[param].Line == decl.Line && field.typed() {
					return symbol{field.unit, param}
				}
			}
		}
	}
	return symbol{}
}

// construction returns the run of a class's constructor that made an instance,
// which may be one of a subclass. It is nil if source does not show it.
func (f *folder) construction(instance *term, wanted symbol) *scope {
	if instance.kind != instanceTerm {
		return nil
	}
	class, arguments, known := instance.symbol, instance.parts, instance.from != nil
	for range maxBases {
		var run *scope
		constructor := constructorOf(class)
		if constructor.decl != 0 && known {
			run = &scope{symbol: constructor, arguments: arguments, this: instance}
		}
		base := f.baseOf(class)
		if class == wanted || !base.isClass() {
			return run
		}
		if constructor.decl != 0 {
			f.budget -= len(class.Calls) / 32
			at := slices.IndexFunc(class.Calls, func(site facts.Site) bool {
				return site.Owner == constructor.decl && class.Exprs[class.Exprs[site.Expr].X].Kind == facts.Super
			})
			if known = at >= 0; known {
				arguments = f.foldAll(class.unit, class.Exprs[class.Calls[at].Expr].Args, run)
			}
		}
		class = base.symbol
	}
	return nil
}
