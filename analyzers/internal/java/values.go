package java

import (
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// evaluator works out the types of one file's expressions. Other files offer
// only declared types, so it never leaves the file.
type evaluator struct {
	*scope
	slots []slot // by expression
	// lambdas maps a lambda's declaration to its expression.
	lambdas map[facts.DeclID]facts.ExprID
	depth   int
	// spareCalls is where the state of calls is allocated from.
	spareCalls []call
	// candidates is a stack of the overloads under consideration.
	candidates []candidate
	langTypes  map[string]*jtype
}

// slot is what is known of one expression.
type slot struct {
	value
	call *call
	// parent or holder is what gives the expression a target type.
	parent facts.ExprID
	holder facts.DeclID
	// started is set before the value is worked out, which ends cycles.
	started bool
}

// value is the type of an expression, or the type or package that it names.
type value struct {
	typ    *jtype
	isName bool
}

// maxEvaluationDepth bounds chains of values that are defined by one another.
const maxEvaluationDepth = 500

func (r reader) newEvaluator(u *unit) *evaluator {
	v := &evaluator{scope: r.scopeOf(u), slots: make([]slot, len(u.Exprs)), lambdas: map[facts.DeclID]facts.ExprID{}}
	for i := range u.Exprs {
		switch e := &u.Exprs[i]; e.Kind {
		case facts.Func:
			v.lambdas[e.Decl] = facts.ExprID(i)
		case invoke, facts.New, delegate, facts.Either, facts.Cast, facts.Binary, arrayValue:
			for _, item := range u.ExprList(e.Args) {
				v.slots[item].parent = facts.ExprID(i)
			}
		}
	}
	for i := range u.Decls {
		v.slots[u.Decls[i].Value].holder = facts.DeclID(i)
	}
	return v
}

func (v *evaluator) langType(name string) *jtype {
	t := v.langTypes[name]
	if t == nil {
		t = v.lang(name)
		put(&v.langTypes, name, t)
	}
	return t
}

func (v *evaluator) boxed(t *jtype) *jtype {
	if t.is(kindPrimitive) {
		return v.langType(boxNames[t.primitive])
	}
	return t
}

// captured returns the type of a value that is read from a place of type t.
func (v *evaluator) captured(t *jtype) *jtype {
	if t == anyType || t.is(kindWildcard) && t.lower {
		return v.unit.object
	}
	return t.bare()
}

// valueType returns the type of an expression that is no type's name.
func (v *evaluator) valueType(id facts.ExprID) *jtype {
	if found := v.evaluate(id); !found.isName {
		return found.typ
	}
	return nil
}

func (v *evaluator) evaluate(id facts.ExprID) value {
	s := &v.slots[id]
	if !s.started && v.depth < maxEvaluationDepth {
		s.started = true
		v.depth++
		s.value = v.compute(id)
		v.depth--
	}
	return s.value
}

func (v *evaluator) compute(id facts.ExprID) value {
	switch e := &v.unit.Exprs[id]; e.Kind {
	case facts.Ident:
		return v.declaredValue(e.Decl)
	case freeName:
		return v.freeName(e)
	case facts.Member:
		return v.member(v.evaluate(e.X), v.unit.Str(e.Name))
	case typeName, facts.Generic, facts.Array:
		return value{v.typeOrPackage(id), true}
	case typeArguments:
		return v.evaluate(e.X)
	case invoke, facts.New:
		return value{typ: v.resultOf(v.callAt(id))}
	default:
		return value{typ: v.operation(e)}
	}
}

func (v *evaluator) operation(e *facts.Expr) *jtype {
	args := v.unit.ExprList(e.Args)
	switch e.Kind {
	case facts.String, facts.Concat:
		return v.langType("String")
	case facts.Literal:
		return primitiveTypes[e.Op]
	case facts.This, facts.Super:
		return v.self(e)
	case facts.Cast:
		return v.typeOf(e.X)
	case arrayValue:
		return v.typeOf(e.X)
	case classLiteral:
		return v.langType("Class").withArgs([]*jtype{v.boxed(v.typeOf(e.X))})
	case facts.Unary:
		return promote(v.valueType(e.X), primitiveTypes[intType])
	case facts.Binary:
		left, right := v.valueType(args[0]), v.valueType(args[1])
		if text := v.langType("String"); e.Op == opPlus && (sameErasure(left, text) || sameErasure(right, text)) {
			return text
		}
		return promote(left, right)
	case facts.Either:
		return v.either(args)
	case facts.Index, elementOf:
		return v.element(v.valueType(e.X))
	case componentOf:
		if record := v.typeOf(e.X); record.is(kindClass) {
			if components := record.class.unit.DeclList(v.signed(record.class).decl.Params); int(e.Op) < len(components) {
				return v.member(value{typ: record}, record.class.unit.Name(components[e.Op])).typ
			}
		}
	}
	return nil
}

// promote returns the type of an operation on two numbers or two booleans.
func promote(a, b *jtype) *jtype {
	left, right := a.unboxed(), b.unboxed()
	if wider := max(left, right, intType); left != 0 && right != 0 || wider >= doubleType {
		return primitiveTypes[wider]
	}
	return nil
}

// either returns the type of a conditional or a switch.
func (v *evaluator) either(choices []facts.ExprID) *jtype {
	result, narrowest, allNumbers := nullType, primitive(0), true
	for _, id := range choices {
		t := v.valueType(id)
		if p := t.unboxed(); p == 0 {
			allNumbers = false
		} else if e := &v.unit.Exprs[id]; e.Kind != facts.Literal || p != intType {
			// An int constant takes the narrower type of the other choice.
			narrowest = max(narrowest, p)
		}
		result = lub(result, v.boxed(t))
	}
	switch {
	case !allNumbers:
		return result
	case narrowest == 0:
		return primitiveTypes[intType]
	}
	return primitiveTypes[narrowest]
}

func (v *evaluator) element(container *jtype) *jtype {
	if container.is(kindArray) {
		return container.elem
	}
	if iterable := v.langType("Iterable"); iterable.is(kindClass) {
		if seen := asSuper(container, iterable.class); seen != nil && len(seen.args) == 1 {
			return v.captured(seen.args[0])
		}
	}
	return nil
}

func (v *evaluator) self(e *facts.Expr) *jtype {
	c := v.unit.classAt(e.Decl)
	if e.X != 0 {
		named := v.evaluate(e.X).typ
		if !named.is(kindClass) || c == nil {
			return named
		}
		if e.Kind == facts.Super && named.class.isInterface() {
			return asSuper(c.self, named.class)
		}
		c = named.class
	}
	switch {
	case c == nil:
		return nil
	case e.Kind == facts.Super:
		return c.superclass()
	}
	return c.self
}

// declaredValue returns what a local declaration stands for.
func (v *evaluator) declaredValue(id facts.DeclID) value {
	decl := &v.unit.Decls[id]
	switch {
	case decl.Kind.IsType() || decl.Kind == facts.TypeParam:
		return value{v.unit.declared[id].raw(), true}
	case v.unit.Exprs[decl.Type].Kind == facts.Either:
		caught := nullType
		for _, t := range v.typesOf(v.unit.Exprs[decl.Type].Args) {
			caught = lub(caught, t)
		}
		return value{typ: caught}
	case decl.Type != 0:
		return value{typ: v.typeOf(decl.Type)}
	case decl.Kind == facts.Param:
		return value{typ: v.lambdaParameter(id)}
	}
	return value{typ: v.valueType(decl.Value)}
}

// freeName looks for a variable from the inside out, and then for a type.
func (v *evaluator) freeName(e *facts.Expr) value {
	u, name := v.unit, v.unit.Str(e.Name)
	local, open := u.Exprs[e.X].Decl, false
	isVariable := local != 0 && u.declared[local] == nil
	for c := u.classAt(e.Decl); c != nil && (!isVariable || local < c.id); c = c.outer {
		if f, t := v.fieldOf(c.self, name); f != nil {
			return value{typ: v.captured(t)}
		}
		open = open || c.open
	}
	if local != 0 {
		return v.evaluate(e.X)
	}
	for _, holders := range [...][]*jtype{u.imports.statics[name], u.imports.staticOnDemand} {
		for _, holder := range holders {
			if !holder.is(kindClass) {
				continue
			}
			if f, t := v.fieldOf(holder, name); f != nil && f.decl.Is(facts.Static) && f.isAccessibleIn(u, nil) {
				return value{typ: t}
			}
		}
	}
	t := v.simpleType(name, u.classAt(e.Decl))
	switch {
	case !t.is(kindForeign) && !t.is(kindPackage) || t.name != name:
	case len(u.imports.statics[name]) > 0:
		return value{typ: opaqueType}
	case open && looksLikeConstant(name):
		return value{}
	}
	return value{t, true}
}

func looksLikeConstant(name string) bool { return name == strings.ToUpper(name) }

// member returns a field, or a type or package within another.
func (v *evaluator) member(holder value, name string) value {
	if holder.typ.is(kindArray) && name == "length" {
		return value{typ: primitiveTypes[intType]}
	}
	var buffer [2]*jtype
	for _, view := range appendViews(buffer[:0], holder.typ, maxTypeDepth) {
		if view.is(kindClass) {
			if f, t := v.fieldOf(view, name); f != nil {
				return value{typ: v.captured(t)}
			}
		}
	}
	if holder.isName {
		t := v.typeWithin(holder.typ, name)
		if holder.typ.is(kindPackage) || !t.is(kindForeign) || !startsWithPackage(name) && !looksLikeConstant(name) {
			return value{t, true}
		}
	}
	if !holder.typ.mentions(mayBeOfProject) {
		return value{typ: opaqueType}
	}
	return value{}
}

// mayBeOfProject reports whether a type, its arguments aside, can be one of the project's.
func mayBeOfProject(t *jtype) bool {
	if t == nil {
		return true
	}
	switch t.kind {
	case kindClass:
		return !t.class.unit.isLibrary()
	case kindVariable, kindIntersection, kindContested, kindPackage:
		return true
	}
	return false
}
