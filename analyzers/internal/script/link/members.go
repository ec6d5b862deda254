package link

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

const prototype = "prototype"

// member returns the place of a value's member, or nowhere if it has none.
func (e *evaluator) member(of *value, name string) place {
	found := e.memberFor(of, name, of)
	if !found.exists() && of.kind >= isStatic {
		if found = e.memberFor(of, model.IndexSignature, of); found.decl != 0 && found.unit != e.builtins && !objectMembers[name] {
			return place{value: e.valueAt(found)}
		}
		if objectMembers[name] || e.isRuntimeType(of) {
			return place{value: builtIn}
		}
		if found.decl != 0 {
			return place{value: e.valueAt(found)}
		}
		return place{}
	}
	return found
}

// objectMembers are those that every object or function has.
var objectMembers = wordSet("toString toLocaleString valueOf hasOwnProperty isPrototypeOf propertyIsEnumerable")

// isRuntimeType reports whether a value's members are the runtime's, of which
// builtins.d.ts lists only some.
func (e *evaluator) isRuntimeType(v *value) bool {
	switch v.kind {
	case isTuple, isGuard:
		return true
	case isUnion:
		return !slices.ContainsFunc(v.parts, func(part *value) bool { return part.kind > isString && !e.isRuntimeType(part) })
	case isInstance, isStatic:
		if v.unit == e.builtins {
			return v.get().Kind != facts.Object
		}
		if !e.enter() {
			return false
		}
		defer e.leave()
		return slices.ContainsFunc(e.supertypes(v.symbol), e.isRuntimeType)
	}
	return false
}

// memberFor looks a member up for a receiver, which is what "this" means in it.
func (e *evaluator) memberFor(of *value, name string, receiver *value) place {
	if !e.enter() {
		return place{value: unknown}
	}
	defer e.leave()
	switch of.kind {
	case isUnknown:
		return place{value: unknown}
	case isNothing:
		return place{value: nothing}
	case isString, isPrimitive:
		if of.kind == isString || of.op == model.AnyString {
			if found := e.memberFor(instance(e.builtin("String")), name, receiver); found.exists() {
				return found
			}
		}
		return place{value: builtIn}
	case isExternal, isModule:
		return e.exportOf(of, name, model.Value)
	case isStatic, isFunction:
		return e.staticMember(of, name)
	case isInstance:
		return e.instanceMember(of, name, receiver)
	case isObject:
		return e.property(of, name, receiver)
	case isTuple:
		return e.memberFor(instance(e.array, combine(isUnion, of.parts...)), name, receiver)
	case isUnion:
		return e.unionMember(of, name)
	case isIntersection:
		return firstDeclared(of.parts, func(part *value) place { return e.memberFor(part, name, receiver) })
	case isParam, isDeferred:
		return e.memberFor(e.bound(of), name, receiver)
	case isMapped:
		return e.mappedMember(of, name)
	case isOmitting:
		if e.assignable(&value{kind: isString, text: name}, of.parts[1]) != yes {
			return e.memberFor(of.parts[0], name, of.parts[0])
		}
	}
	return place{}
}

// firstDeclared prefers a member that source declares to one that an unknown or
// external type may have.
func firstDeclared(values []*value, look func(*value) place) (found place) {
	for _, v := range values {
		next := look(v)
		if next.isDeclared() {
			return next
		}
		if !found.exists() || next.value == unknown && found.value.kind == isExternal {
			found = next
		}
	}
	return found
}

// unionMember passes over the parts that lack the member: code that compiles
// has ruled them out.
func (e *evaluator) unionMember(union *value, name string) place {
	var places []place
	for _, part := range union.parts {
		if found := e.memberFor(part, name, part); found.exists() && found.value != builtIn && !e.isCovered(part, union, name) {
			places = append(places, found)
		}
	}
	switch len(places) {
	case 0:
		return place{}
	case 1:
		return places[0]
	}
	return place{anyOf: places}
}

// isCovered reports whether another part of a union is a supertype of this one
// and has the member, from which dispatch leads on.
func (e *evaluator) isCovered(part, union *value, name string) bool {
	return part.kind == isInstance && len(union.parts) <= 4 && slices.ContainsFunc(union.parts, func(other *value) bool {
		return other.kind == isInstance && other.symbol != part.symbol && e.viewAs(part, other.symbol) != nil &&
			e.memberFor(other, name, other).isDeclared()
	})
}

// own returns a member that a declaration holds itself. A field that is assigned
// in several places is any of them.
func (s symbol) own(name string, static bool, in *env) place {
	var found place
	for id := s.members[memberKey{s.decl, name}]; id != 0; id = s.next[id] {
		decl, here := &s.Decls[id], place{symbol: symbol{s.unit, id}, env: in}
		// Only a method that an assignment declares has an Owner.
		switch isAssigned := decl.Kind == facts.Field && decl.Type == 0 || decl.Kind == facts.Method && decl.Owner != 0; {
		case decl.Is(facts.Static) != static || decl.Kind == facts.Constructor && name != "constructor":
		case !isAssigned && !decl.Is(model.Setter):
			return here
		case !found.exists() || found.decl != 0 && found.get().Value == 0:
			found = here
		case !isAssigned || len(found.anyOf) >= maxParts:
		case found.anyOf == nil:
			found = place{anyOf: []place{found, here}}
		default:
			found.anyOf = append(found.anyOf, here)
		}
	}
	return found
}

// merged calls visit with each declaration of a type or a namespace, until it
// returns false.
func (e *evaluator) merged(s symbol, visit func(symbol) bool) {
	if !visit(s) {
		return
	}
	if decl := s.get(); decl.Is(model.Member) {
		for id := s.members[memberKey{decl.Parent, s.name()}]; id != 0; id = s.next[id] {
			if kind := s.Decls[id].Kind; id != s.decl && (kind == facts.Interface || kind == facts.Class) && !visit(symbol{s.unit, id}) {
				return
			}
		}
	}
	for _, added := range e.augmentations[s] {
		if e.readOutline(added.unit); !visit(added) {
			return
		}
	}
}

func (e *evaluator) instanceMember(of *value, name string, receiver *value) (found place) {
	if of.get().Kind == facts.Object {
		return of.own(name, false, of.env)
	}
	bind := func(s symbol) *env { return e.bindAll(s, of.parts, nil).with(symbol{}, receiver) }
	e.merged(of.symbol, func(s symbol) bool {
		if s.members[memberKey{s.decl, name}] != 0 {
			found = s.own(name, false, bind(s))
		}
		return !found.exists()
	})
	if found.exists() {
		return found
	}
	return firstDeclared(e.supertypesOf(of), func(super *value) place { return e.memberFor(super, name, receiver) })
}

// supertypes returns the types whose members a type inherits, with its own type
// parameters open.
func (e *evaluator) supertypes(of symbol) []*value {
	supers, known := e.supers[of]
	if known {
		return supers
	}
	e.supers[of] = nil
	self := e.bound(&value{kind: isParam, symbol: of})
	e.merged(of, func(s symbol) bool {
		var in *env
		if s != of {
			in = e.bindAll(s, self.parts, nil)
		}
		if s.get().Is(model.Signature) {
			return true
		}
		for _, id := range s.ExprList(s.get().Supers) {
			if s.get().Kind != facts.Class {
				supers = append(supers, e.typeIn(s.unit, id, in))
			} else if x := &s.Exprs[id]; x.Kind == facts.Generic {
				supers = append(supers, e.constructed(e.eval(s.unit, x.X), e.typesIn(s.unit, x.Args, in)))
			} else {
				supers = append(supers, e.constructed(e.eval(s.unit, id), nil))
			}
		}
		return true
	})
	for id := of.members[memberKey{of.decl, prototype}]; id != 0; id = of.next[id] {
		if of.Decls[id].Is(facts.Static) {
			supers = slices.Insert(supers, 0, e.valueOf(symbol{of.unit, id}))
		}
	}
	// Cutting the last edge of a cycle leaves a hierarchy that ends.
	supers = slices.DeleteFunc(supers, func(super *value) bool { return e.inherits(super, of) })
	e.supers[of] = supers
	return supers
}

// inherits reports whether an instance is one of a type or of a subtype of it.
func (e *evaluator) inherits(v *value, ancestor symbol) bool {
	if v.kind != isInstance || !e.enter() {
		return false
	}
	defer e.leave()
	return v.symbol == ancestor ||
		slices.ContainsFunc(e.supertypes(v.symbol), func(super *value) bool { return e.inherits(super, ancestor) })
}

// supertypesOf returns the supertypes of an instance, with its type arguments.
func (e *evaluator) supertypesOf(v *value) []*value {
	supers := e.supertypes(v.symbol)
	if len(supers) == 0 || v.get().TypeParams == 0 {
		return supers
	}
	in, bound := e.bindAll(v.symbol, v.parts, nil), make([]*value, len(supers))
	for i, super := range supers {
		bound[i] = e.substitute(super, in)
	}
	return bound
}

// viewAs returns a value as an instance of a type that it extends or implements, or nil.
func (e *evaluator) viewAs(v *value, target symbol) *value {
	if v.isA(target) {
		return v
	}
	if v.kind < isInstance || !e.enter() {
		return nil
	}
	defer e.leave()
	var supers []*value
	switch v.kind {
	case isParam:
		supers = []*value{e.bound(v)}
	case isTuple:
		supers = []*value{instance(e.array, combine(isUnion, v.parts...))}
	case isIntersection:
		supers = v.parts
	case isInstance:
		supers = slices.Clip(e.supertypesOf(v))
		for _, implemented := range v.implements[v.decl] {
			supers = append(supers, e.typeIn(v.unit, implemented, e.bindAll(v.symbol, v.parts, nil)))
		}
	}
	for _, super := range supers {
		if view := e.viewAs(super, target); view != nil {
			return view
		}
	}
	return nil
}

func (e *evaluator) staticMember(of *value, name string) place {
	decl := of.get()
	if name == prototype && (decl.Kind == facts.Class || decl.Is(model.Signature)) {
		return place{value: instance(of.symbol)}
	}
	if decl.Kind == facts.Namespace {
		if found := of.declared(of.decl, name, model.Value); found.exists() || !runtimeGlobals[of.name()] {
			return found
		}
		return place{value: external(of.name(), "."+name, 0)}
	}
	if found := of.own(name, true, nil); found.exists() {
		return found
	}
	for id := of.members[memberKey{decl.Parent, of.name()}]; id != 0; id = of.next[id] {
		if of.Decls[id].Kind == facts.Namespace && of.members[memberKey{id, name}] != 0 {
			return of.declared(id, name, model.Value)
		}
	}
	switch {
	case decl.Kind == facts.Class && decl.Supers != 0:
		return e.memberFor(e.super(of.symbol, true), name, of)
	case decl.Is(model.Signature) && name == "bind":
		return place{value: &value{kind: isExternal, text: boundFunction, parts: []*value{of}}}
	case decl.Is(model.Signature) && (name == "call" || name == "apply"):
		return place{value: builtIn}
	}
	return place{}
}

// boundFunction names the method "bind" of the function in a value's parts.
const boundFunction = "Function.bind"

// property looks into an object literal. Of several of a name, the last counts.
func (e *evaluator) property(object *value, name string, receiver *value) (found place) {
	pairs := object.ExprList(object.Exprs[object.expr].Args)
	e.fuel -= len(pairs) / 16
	for _, id := range slices.Backward(pairs) {
		switch pair := &object.Exprs[id]; {
		case pair.Kind == model.Spread:
			spread := e.substitute(e.eval(object.unit, pair.X), object.env)
			if next := e.memberFor(spread, name, receiver); next.isDeclared() {
				return next
			} else if next.exists() && next.value != builtIn && next.value != nothing {
				found = next
			}
		case pair.Kind != facts.Pair || object.Str(pair.Name) != name:
		case object.Exprs[pair.X].Kind == facts.Func:
			return place{symbol: symbol{object.unit, object.Exprs[pair.X].Decl}, env: object.env}
		default:
			return place{symbol: object.symbol, expr: pair.X, env: object.env}
		}
	}
	return found
}
