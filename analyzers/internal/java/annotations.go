package java

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// asJavax gives Jakarta's packages their earlier names, so that one table serves both.
func asJavax(name string) string {
	if rest, ok := strings.CutPrefix(name, "jakarta."); ok {
		return "javax." + rest
	}
	return name
}

// libraryName returns the name of a type outside the project, as far as the source shows it.
func libraryName(t *jtype) string {
	switch {
	case t.is(kindForeign):
		return asJavax(t.name)
	case t.is(kindClass) && t.class.unit.isLibrary():
		return t.class.qualifiedName()
	}
	return ""
}

// isType reports whether a type is one of a library's, or extends one. A name
// that is not qualified counts if the project imports its package whole.
func (f *tracer) isType(t *jtype, qualified ...string) bool {
	if isProjectClass(t) {
		return slices.ContainsFunc(t.class.ancestors, func(a *jtype) bool { return !isProjectClass(a) && f.isType(a, qualified...) })
	}
	name := libraryName(t)
	return name != "" && slices.ContainsFunc(qualified, func(q string) bool {
		return q == name || hasNameSuffix(q, name) && f.isImportedWhole(q[:len(q)-len(name)-1])
	})
}

// isStatic reports whether a term calls a static method of one of a library's types.
func (f *tracer) isStatic(t term, holders ...string) bool {
	if t.kind() != invoke {
		return false
	}
	if t.expr().X != 0 {
		on := f.valuesOf(t.u).evaluate(t.receiver().id)
		return on.isName && !isProjectClass(on.typ) && f.isType(on.typ, holders...)
	}
	imported := t.u.imports.statics[t.name()]
	if len(imported) == 0 {
		imported = t.u.imports.staticOnDemand
	}
	return slices.ContainsFunc(imported, func(holder *jtype) bool { return f.isType(holder, holders...) }) && f.callee(t) == nil
}

// annotation is a use of an annotation type. The zero value is none.
type annotation struct {
	term
	// outer is the project's own annotation that carries this one, or nil.
	outer *annotation
}

func (a annotation) exists() bool { return a.id != 0 }

func (a annotation) typeName() string {
	if !a.exists() {
		return ""
	}
	return a.receiver().name()
}

func (a annotation) place() web.Place {
	if a.outer != nil {
		return a.outer.place()
	}
	return resolve.At(a.u.id, uint32(a.expr().Decl))
}

// element returns the value of the first of the keys that is given. The
// project's own annotation overrides the one that it carries.
func (a annotation) element(keys ...string) term {
	if !a.exists() {
		return term{}
	}
	if a.outer != nil {
		if given := a.outer.element(keys...); given.id != 0 {
			return given
		}
	}
	for _, key := range keys {
		for _, arg := range a.args() {
			if arg.kind() == facts.Pair && arg.name() == key {
				return arg.receiver()
			} else if arg.kind() != facts.Pair && key == "value" {
				return arg
			}
		}
	}
	return a.part(0)
}

// isFalse reports whether an element is given as false.
func (a annotation) isFalse(key string) bool {
	given := a.element(key)
	return given.id != 0 && given.name() == "false"
}

const maxAnnotationDepth = 3

// annotated returns a declaration's annotation of one of the names in a
// package, also where an annotation of the project carries it.
func (f *tracer) annotated(m *member, pkg string, names ...string) annotation {
	return f.annotatedWithin(m, nil, maxAnnotationDepth, pkg, names)
}

func (f *tracer) annotatedWithin(m *member, outer *annotation, depth int, pkg string, names []string) annotation {
	for _, id := range f.annotationsOf(m) {
		a := annotation{term{u: m.unit, id: id}, outer}
		simple := a.typeName()
		wanted := slices.Contains(names, simple)
		if !wanted && (depth == 0 || !f.isComposed(simple)) {
			continue
		}
		t := f.file(m.unit).names.typeOf(a.expr().X)
		switch name := libraryName(t); {
		case isProjectClass(t) && depth > 0:
			if carried := f.annotatedWithin(&t.class.member, new(a), depth-1, pkg, names); carried.exists() {
				return carried
			}
		case !wanted:
		case name == pkg+"."+simple, name == simple && m.unit.importsWhole(pkg):
			return a
		}
	}
	return annotation{}
}

func (u *unit) importsWhole(pkg string) bool {
	return slices.ContainsFunc(u.imports.onDemand, func(t *jtype) bool { return asJavax(t.name) == pkg })
}

// firstAnnotated looks through declarations of which the first inherits from the others.
func (f *tracer) firstAnnotated(members []*member, pkg string, names ...string) annotation {
	for _, m := range members {
		if a := f.annotated(m, pkg, names...); a.exists() {
			return a
		}
	}
	return annotation{}
}

// lineage returns a class and its supertypes in the project.
func (c *class) lineage() []*member {
	members := []*member{&c.member}
	for _, ancestor := range c.ancestors {
		if isProjectClass(ancestor) {
			members = append(members, &ancestor.class.member)
		}
	}
	return members
}

// operation is a method of a class, followed by those that it overrides.
type operation []candidate

// operations returns the instance methods that a class declares or inherits.
func (f *tracer) operations(c *class) (all []operation) {
	byName := map[string][]int{}
	for _, owner := range append([]*jtype{c.self}, f.signed(c).ancestors...) {
		if !isProjectClass(owner) {
			continue
		}
		for _, m := range owner.class.routines {
			if m.decl.Kind != facts.Method || m.decl.Is(facts.Static|facts.Synthetic) {
				continue
			}
			next, same := candidate{m, owner}, byName[m.simpleName()]
			if at := slices.IndexFunc(same, func(i int) bool { return all[i][0].outer != m.outer && sameSignature(all[i][0], next) }); at >= 0 {
				all[same[at]] = append(all[same[at]], next)
			} else {
				byName[m.simpleName()], all = append(same, len(all)), append(all, operation{next})
			}
		}
	}
	return all
}

func (o operation) declarations() (members []*member) {
	for _, m := range o {
		members = append(members, &m.member)
	}
	return members
}

// parameter returns each declaration of the parameter at an index.
func (o operation) parameter(index int) (members []*member) {
	for _, m := range o {
		members = append(members, m.unit.memberAt(m.unit.DeclList(m.decl.Params)[index]))
	}
	return members
}

// spell writes a type with simple names.
func spell(t *jtype) string {
	name := ""
	switch {
	case t == nil || t == anyType:
		return "?"
	case t.kind == kindPrimitive:
		return primitiveNames[t.primitive]
	case t.kind == kindArray:
		return spell(t.elem) + "[]"
	case t.kind == kindWildcard:
		return spell(t.elem)
	case t.kind == kindClass:
		name = t.class.name
	case t.kind == kindForeign:
		name = simpleName(t.name)
	case t.kind == kindContested:
		return simpleName(t.name)
	default:
		return "?"
	}
	if len(t.args) == 0 {
		return name
	}
	args := make([]string, len(t.args))
	for i, arg := range t.args {
		args[i] = spell(arg)
	}
	return name + "<" + strings.Join(args, ", ") + ">"
}
