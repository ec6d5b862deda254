package link

import (
	"slices"
	"strconv"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

// evaluator works out values for the linking of one file. An answer that a
// cycle or a limit cut short stays within it.
type evaluator struct {
	*resolver
	reads recorder
	// asker is the unit whose own facts need no record, or nil.
	asker, lastBody *unit
	// readsBodies is for work that takes more from a type than its outline, such as its line.
	readsBodies bool

	exprs     map[exprKey]*value
	decls     map[symbol]*value
	followed  map[followKey]place
	supers    map[symbol][]*value
	depth     int
	undecided int
	steps     int
	fuel      int
}

type exprKey struct {
	*unit
	expr facts.ExprID
}

// The limits on the work for one call site. Once a file has used up fileSteps,
// its sites get fewSteps, which is enough for all but computed types.
const (
	maxDepth  = 300
	maxSteps  = 20_000
	fewSteps  = 500
	fileSteps = 2_000_000
)

func newEvaluator(r *resolver, asker *unit, reads recorder) *evaluator {
	return &evaluator{
		resolver: r, asker: asker, reads: reads, exprs: map[exprKey]*value{}, decls: map[symbol]*value{},
		followed: map[followKey]place{}, supers: map[symbol][]*value{},
	}
}

func (e *evaluator) refuel() {
	if e.fuel = maxSteps; e.steps > fileSteps {
		e.fuel = fewSteps
	}
}

// enter takes one step deeper, if the limits allow. Then leave must follow.
func (e *evaluator) enter() bool {
	if e.depth >= maxDepth {
		// What is this deep is a cycle, and its siblings are too.
		e.fuel -= maxSteps / 16
	}
	if e.fuel <= 0 || e.depth >= maxDepth {
		return false
	}
	e.fuel--
	e.steps++
	e.depth++
	return true
}

func (e *evaluator) leave() { e.depth-- }

// remember computes an answer once. Within a cycle, the answer is nothing, which
// adds no part to a union.
func remember[K comparable](e *evaluator, memo map[K]*value, key K, compute func() *value) *value {
	if known := memo[key]; known != nil {
		return known
	}
	if !e.enter() {
		return unknown
	}
	memo[key] = nothing
	result := compute()
	e.leave()
	memo[key] = result
	return result
}

// eval returns the value of an expression or a type, with its type parameters open.
func (e *evaluator) eval(u *unit, id facts.ExprID) *value {
	switch x := &u.Exprs[id]; x.Kind {
	case facts.Unknown:
		return unknown
	case facts.Ident:
		if x.Decl != 0 {
			return e.valueOf(symbol{u, x.Decl})
		}
	}
	return remember(e, e.exprs, exprKey{u, id}, func() *value { return e.compute(u, id) })
}

func (e *evaluator) compute(u *unit, id facts.ExprID) *value {
	switch x := &u.Exprs[id]; x.Kind {
	case facts.Ident, facts.Member, model.ImportedName:
		return e.valueAt(e.locate(u, id, model.Value))
	case facts.Call, facts.New:
		return e.callResult(u, id)
	case facts.Generic:
		return e.instantiate(u, x)
	case facts.This:
		return e.this(u, x)
	case facts.Super:
		return e.super(symbol{u, x.Decl}, x.Op == model.OfClass)
	case facts.String:
		if x.Op != 0 {
			return anyString
		}
		return &value{kind: isString, text: u.Str(x.Name)}
	case facts.Concat:
		return anyString
	case facts.Literal:
		if x.Op == model.Nothing {
			return nothing
		}
		return &value{kind: isPrimitive, op: x.Op, text: u.Str(x.Name)}
	case facts.Cast:
		return e.eval(u, x.X)
	case facts.Composite:
		return &value{kind: isObject, symbol: symbol{unit: u}, expr: id}
	case model.Module:
		if x.Op == model.AsPromise {
			return instance(e.promise, e.module(u, x.Name, model.AsNamespace))
		}
		return e.module(u, x.Name, x.Op)
	case model.Await:
		return e.awaited(e.eval(u, x.X))
	case model.Element:
		return e.element(e.eval(u, x.X))
	case model.Delegated:
		return e.delegated(e.eval(u, x.X))
	case model.Narrowed:
		return e.narrowed(u, x)
	case model.ArgumentOf:
		return e.expectedArgument(u, x.X, int(x.Op))
	case model.ParamOf:
		expected := e.eval(u, x.X)
		if expected.kind == isExternal {
			if param := callbackParam(expected.text, int(x.Op)); param != nil {
				return param
			}
		}
		return e.expectedOf(expected, func(s signature) *value { return e.paramType(s, int(x.Op), s.env) })
	case model.ThisOf:
		return e.expectedOf(e.eval(u, x.X), func(s signature) *value { return e.declaredType(s.symbol, model.ThisParam, s.env) })
	case model.ResultOf:
		return e.expectedOf(e.eval(u, x.X), func(s signature) *value { return e.result(s, s.env) })
	}
	return e.computeType(u, id, nil)
}

// valueOf returns the value that a declaration gives to its name.
func (e *evaluator) valueOf(s symbol) *value {
	return remember(e, e.decls, s, func() *value {
		decl := s.get()
		switch {
		case decl.Kind == facts.Imported:
			return e.importedValue(s)
		case decl.Kind == facts.Class || decl.Kind == facts.Enum || decl.Kind == facts.Namespace:
			return &value{kind: isStatic, symbol: s}
		case decl.Is(model.Getter):
			return e.result(signature{symbol: s}, nil)
		case decl.Is(model.Setter):
			return e.paramType(signature{symbol: s}, 0, nil)
		case decl.Is(model.Signature):
			if declared := e.declaredType(s, model.DeclaredAs, nil); declared.kind != isUnknown && declared.kind != isExternal {
				return combine(isIntersection, declared, &value{kind: isStatic, symbol: s})
			}
			return &value{kind: isFunction, symbol: s}
		case decl.Type != 0:
			return e.eval(s.unit, decl.Type)
		case decl.Is(model.Extended):
			return combine(isIntersection, &value{kind: isStatic, symbol: s}, e.eval(s.unit, decl.Value))
		}
		return e.eval(s.unit, decl.Value)
	})
}

func (e *evaluator) importedValue(s symbol) *value {
	imported := e.valueAt(e.follow(place{symbol: s}, model.Value))
	if source := s.get().Value; s.Exprs[source].Kind == model.Module {
		// A CommonJS module may add exports to the one value that it exports.
		if module := e.eval(s.unit, source); module.kind == isModule && len(module.exports) > 1 {
			return combine(isIntersection, imported, module)
		}
	}
	return imported
}

// declaredType returns the DeclaredAs or the ThisParam of a function.
func (e *evaluator) declaredType(function symbol, which facts.ExprKind, in *env) *value {
	for _, id := range function.ExprList(function.get().Supers) {
		if x := &function.Exprs[id]; x.Kind == which {
			return e.typeIn(function.unit, x.X, in)
		}
	}
	return unknown
}

func (e *evaluator) this(u *unit, x *facts.Expr) *value {
	switch {
	case x.Decl != 0 && x.Op == model.OfClass:
		return e.valueOf(symbol{u, x.Decl})
	case x.Decl != 0:
		return &value{kind: isParam, symbol: symbol{u, x.Decl}}
	}
	// In an object literal, the type that is expected of it comes first.
	own := e.withOptions(e.eval(u, x.X))
	if expected := e.eval(u, u.Exprs[x.X].X); expected.kind == isInstance || expected.kind == isIntersection ||
		expected.kind == isParam && expected.get().Kind != facts.TypeParam {
		return combine(isIntersection, expected, own)
	}
	return own
}

// withOptions returns "this" for an object literal. In Vue's options, that has
// the members of "methods", of the result of "data" and the mixins.
func (e *evaluator) withOptions(object *value) *value {
	if object.kind != isObject || !e.enter() {
		return object
	}
	defer e.leave()
	var parts []*value
	for _, id := range object.ExprList(object.Exprs[object.expr].Args) {
		switch pair := &object.Exprs[id]; object.Str(pair.Name) {
		case "methods":
			if methods := e.eval(object.unit, pair.X); methods.kind == isObject {
				parts = slices.Insert(parts, 0, methods)
			}
		case "data":
			if data := e.eval(object.unit, pair.X); data.kind == isFunction {
				parts = append(parts, e.result(signature{symbol: data.symbol}, nil))
			}
		case "mixins":
			for _, mixin := range e.eval(object.unit, pair.X).parts {
				parts = append(parts, e.withOptions(mixin))
			}
		}
	}
	return combine(isIntersection, append(parts, object)...)
}

func (e *evaluator) super(class symbol, static bool) *value {
	if class.decl == 0 || class.get().Kind != facts.Class || class.get().Supers == 0 {
		return unknown
	}
	if static {
		return e.eval(class.unit, class.ExprList(class.get().Supers)[0])
	}
	return combine(isIntersection, e.supertypes(class)...)
}

// bound returns what is known of a type that waits for a type parameter.
func (e *evaluator) bound(v *value) *value {
	for range 8 {
		switch {
		case v.kind == isDeferred:
			v = e.deferredBound(v)
		case v.kind != isParam:
			return v
		case v.get().Kind == facts.TypeParam:
			v = e.eval(v.unit, v.get().Type)
		default:
			self := instance(v.symbol)
			for _, param := range v.DeclList(v.get().TypeParams) {
				self.parts = append(self.parts, &value{kind: isParam, symbol: symbol{v.unit, param}})
			}
			return self
		}
	}
	return unknown
}

func (e *evaluator) awaited(v *value) *value {
	if !e.enter() {
		return unknown
	}
	defer e.leave()
	return v.each(isUnion, func(part *value) *value {
		if promise := e.viewAs(part, e.promise); promise != nil {
			return e.awaited(promise.part(0))
		}
		if part.kind == isExternal {
			return external(part.text, "", mayBeOwn)
		}
		return part
	})
}

// element returns what iterating over a value yields.
func (e *evaluator) element(v *value) *value {
	return e.bound(v).each(isUnion, func(part *value) *value {
		if iterable := e.viewAs(part, e.iterable); iterable != nil {
			return iterable.part(0)
		}
		if part == nothing {
			return nothing
		}
		return unknown
	})
}

// delegated returns the result of "yield*" over a generator.
func (e *evaluator) delegated(v *value) *value {
	if generator := e.viewAs(v, e.builtin("Generator")); generator != nil {
		return generator.part(1)
	}
	return unknown
}

// indexed returns of[key].
func (e *evaluator) indexed(of, key *value) *value {
	if !e.enter() {
		return unknown
	}
	defer e.leave()
	of = e.bound(of)
	if of.kind == isUnion {
		return of.each(isUnion, func(part *value) *value { return e.indexed(part, key) })
	}
	return e.bound(key).each(isUnion, func(key *value) *value {
		switch position, err := strconv.Atoi(key.text); {
		case of.kind == isTuple && err == nil && position >= 0 && position < len(of.parts):
			return of.parts[position]
		case of.kind == isTuple:
			return combine(isUnion, of.parts...)
		case key.kind == isString:
			return e.valueAt(e.member(of, key.text))
		case of.kind == isObject:
			return e.anyProperty(of)
		}
		if found := e.member(of, model.IndexSignature); found.decl != 0 || of.kind == isMapped {
			return e.valueAt(found)
		}
		return unknown
	})
}

// anyProperty returns the union of an object literal's values.
func (e *evaluator) anyProperty(object *value) *value {
	var values []*value
	for _, id := range object.ExprList(object.Exprs[object.expr].Args) {
		if pair := &object.Exprs[id]; pair.Kind == facts.Pair && len(values) < maxParts {
			values = append(values, e.substitute(e.eval(object.unit, pair.X), object.env))
		} else {
			return unknown
		}
	}
	if len(values) == 0 {
		return unknown
	}
	return combine(isUnion, values...)
}

func (e *evaluator) narrowed(u *unit, x *facts.Expr) *value {
	subject, proof := e.eval(u, x.X), u.ExprList(x.Args)[0]
	proven := e.eval(u, proof)
	switch x.Op {
	case model.ByTag:
		return keep(subject, subject, func(part *value) bool {
			return e.assignable(proven, e.valueAt(e.member(part, u.Str(x.Name)))) != no
		})
	case model.ByInstance:
		proven = e.constructed(proven, nil)
	default:
		if proven.kind != isGuard || proven.op != 0 {
			return subject
		}
		proven = proven.parts[0]
	}
	if proven == unknown {
		return subject
	}
	fallback := proven
	if subject.kind != isUnion && subject != unknown && subject.kind != isExternal {
		fallback = combine(isIntersection, proven, subject)
	}
	return keep(subject, fallback, func(part *value) bool { return e.assignable(part, proven) == yes })
}

// keep returns the parts of a union that pass a test, or else the fallback.
func keep(v, fallback *value, test func(*value) bool) *value {
	kept := v.each(isUnion, func(part *value) *value {
		if test(part) {
			return part
		}
		return nothing
	})
	if kept == nothing {
		return fallback
	}
	return kept
}
