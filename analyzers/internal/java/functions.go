package java

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// targetOf returns the type that the place of an expression expects.
func (v *evaluator) targetOf(id facts.ExprID) *jtype {
	if v.depth >= maxEvaluationDepth {
		return nil
	}
	v.depth++
	defer func() { v.depth-- }()
	s := &v.slots[id]
	if holder := &v.unit.Decls[s.holder]; holder.Kind == facts.Lambda {
		if function, ok := v.functionOf(v.targetOf(v.lambdas[s.holder])); ok {
			return function.result.seenFrom(function.owner).bare()
		}
		return nil
	} else if s.holder != 0 {
		return v.typeOf(holder.Type)
	}
	switch parent := &v.unit.Exprs[s.parent]; parent.Kind {
	case invoke, facts.New, delegate:
		return v.parameterFor(v.callAt(s.parent), id)
	case facts.Either:
		return v.targetOf(s.parent)
	case facts.Cast:
		return v.typeOf(parent.X)
	case facts.Binary:
		if operands := v.unit.ExprList(parent.Args); parent.Op == opAssign && operands[1] == id {
			return v.valueType(operands[0])
		}
	case arrayValue:
		if parent.X == 0 {
			return v.element(v.targetOf(s.parent))
		}
		return v.element(v.typeOf(parent.X))
	}
	return nil
}

// parameterFor returns the type of the parameter that takes an argument.
func (v *evaluator) parameterFor(c *call, id facts.ExprID) *jtype {
	at := slices.IndexFunc(c.args, func(arg argument) bool { return arg.id == id })
	if at < 0 || c.chosen.method == nil {
		return nil
	}
	v.settle(c)
	v.absorb(c, at)
	param := c.apply(c.chosen.parameter(at, c.spread)).bare()
	for _, rival := range c.rivals {
		if len(rival.params) != len(c.chosen.params) || !v.sameInputs(rival.parameter(at, c.spread && rival.variadic), c.chosen.parameter(at, c.spread)) {
			return nil
		}
	}
	return param
}

// sameInputs reports whether two parameter types would give a lambda the same parameters.
func (v *evaluator) sameInputs(a, b *jtype) bool {
	first, isFunction := v.functionOf(a)
	second, alsoFunction := v.functionOf(b)
	if !isFunction || !alsoFunction {
		return sameErasure(a, b)
	}
	return sameSignature(first, second)
}

// inputsOf returns the parameter types of the function that an expression stands for.
func (v *evaluator) inputsOf(id facts.ExprID) (inputs []*jtype, known bool) {
	function, known := v.functionOf(v.targetOf(id))
	if known {
		for _, param := range function.params {
			input := param.seenFrom(function.owner)
			if input == anyType {
				input = v.unit.object
			}
			inputs = append(inputs, input.bare())
		}
	}
	return inputs, known
}

func (v *evaluator) lambdaParameter(param facts.DeclID) *jtype {
	lambda := v.unit.Decls[param].Parent
	id, isLambda := v.lambdas[lambda]
	if !isLambda {
		return nil
	}
	inputs, _ := v.inputsOf(id)
	if params := v.unit.DeclList(v.unit.Decls[lambda].Params); len(params) == len(inputs) {
		return inputs[slices.Index(params, param)]
	}
	return nil
}

// functionResult returns what a lambda or a method reference gives back.
func (v *evaluator) functionResult(id facts.ExprID) *jtype {
	e := &v.unit.Exprs[id]
	if e.Kind == methodRef {
		return v.resultOf(v.callAt(id))
	}
	returned := v.unit.Decls[e.Decl].Value
	if v.unit.Exprs[returned].Kind != facts.Either {
		return v.valueType(returned)
	}
	// A branch such as Optional.empty() says less than the others, not something else.
	result := nullType
	for _, choice := range v.unit.ExprList(v.unit.Exprs[returned].Args) {
		result = lub(result, v.boxed(v.valueType(choice)))
	}
	return result
}

// isExplicit reports whether a lambda's body has a type before an overload is chosen.
func (v *evaluator) isExplicit(lambda *facts.Decl) bool {
	params := v.unit.DeclList(lambda.Params)
	return len(params) == 0 || v.unit.Decls[params[0]].Type != 0
}

// plainResult returns the result of an explicit lambda or of a reference to a
// method without overloads, as far as it needs no target type.
func (v *evaluator) plainResult(id facts.ExprID) *jtype {
	e := &v.unit.Exprs[id]
	if e.Kind == methodRef {
		if only := v.onlyMethod(e); only.method != nil && !only.result.is(kindVariable) {
			return only.result
		}
		return nil
	}
	lambda := &v.unit.Decls[e.Decl]
	if !v.isExplicit(lambda) {
		return nil
	}
	switch v.unit.Exprs[lambda.Value].Kind {
	case invoke, facts.New:
		return v.resultSoFar(v.callAt(lambda.Value))
	case facts.Either:
		return nil
	}
	return v.valueType(lambda.Value)
}

// functionFits judges a lambda or a method reference as an argument.
func (v *evaluator) functionFits(id facts.ExprID, param *jtype) verdict {
	function, ok := v.functionOf(param)
	if !ok {
		if param.isUnknown() || param.kind == kindForeign || param.kind == kindClass && (param.class.open && param.class.isInterface() || param.isObject()) {
			return maybe
		}
		return no
	}
	e, wantsValue := &v.unit.Exprs[id], function.result != primitiveTypes[voidType]
	if e.Kind == methodRef {
		if !v.referenceTakes(e, len(function.params)) {
			return no
		}
	} else if lambda := &v.unit.Decls[e.Decl]; len(v.unit.DeclList(lambda.Params)) != len(function.params) ||
		wantsValue && !lambda.Is(yieldsValue) || !wantsValue && !lambda.Is(yieldsNothing) {
		return no
	}
	if !wantsValue {
		return yes
	}
	result, wanted := v.plainResult(id), function.result.seenFrom(function.owner).bare()
	switch {
	case result.isUnknown():
		return yes
	case result == primitiveTypes[voidType]:
		return no
	case wanted.is(kindPrimitive):
		return verdictOf(result.unboxed() != 0 && widens(result.unboxed(), wanted.primitive))
	}
	return verdictOf(subtype(v.boxed(result), wanted.erased()) != no)
}

// suitsBetter reports whether the first of two unrelated functional interfaces
// is the more specific for a function.
func (v *evaluator) suitsBetter(id facts.ExprID, a, b *jtype) bool {
	first, isFunction := v.functionOf(a)
	second, alsoFunction := v.functionOf(b)
	if !isFunction || !alsoFunction {
		return false
	}
	mine, theirs := first.result.seenFrom(first.owner).bare(), second.result.seenFrom(second.owner).bare()
	result := v.plainResult(id)
	switch {
	case result.isUnknown() && v.unit.Exprs[id].Kind == facts.Func && v.unit.Decls[v.unit.Exprs[id].Decl].Is(yieldsNothing):
		return false
	case mine == primitiveTypes[voidType] || theirs == primitiveTypes[voidType]:
		return mine != theirs && theirs == primitiveTypes[voidType]
	case mine.is(kindPrimitive) && theirs.is(kindPrimitive):
		return widens(mine.primitive, theirs.primitive)
	case mine.is(kindPrimitive) || theirs.is(kindPrimitive):
		return !result.isUnknown() && result.is(kindPrimitive) == mine.is(kindPrimitive)
	}
	return subtype(mine, theirs.erased()) == yes
}

// unifyStatedParameters binds variables from the types that a lambda declares.
func (v *evaluator) unifyStatedParameters(c *call, param *jtype, id facts.ExprID) {
	e := &v.unit.Exprs[id]
	if e.Kind != facts.Func || !v.isExplicit(&v.unit.Decls[e.Decl]) {
		return
	}
	function, ok := v.functionOf(param)
	for i, declared := range v.unit.DeclList(v.unit.Decls[e.Decl].Params) {
		if ok && i < len(function.params) {
			v.unify(c, function.params[i].seenFrom(function.owner), v.typeOf(v.unit.Decls[declared].Type))
		}
	}
}

// unifyReferenceParameters binds open variables from the method that a reference names.
func (v *evaluator) unifyReferenceParameters(c *call, function candidate, ref *call) {
	if ref.chosen.method == nil || ref.spread {
		return
	}
	taken := ref.chosen.params
	if len(function.params) == len(taken)+1 {
		taken = slices.Concat([]*jtype{ref.receiver}, taken)
	}
	for i := range min(len(taken), len(function.params)) {
		if param := function.params[i].seenFrom(function.owner).bare(); !taken[i].is(kindVariable) {
			v.matchTarget(c, param, taken[i])
		}
	}
}

// referenced pushes the methods or constructors that a reference may name.
func (v *evaluator) referenced(e *facts.Expr) search {
	holder, name := v.evaluate(e.X).typ, v.unit.Str(e.Name)
	if name != "new" {
		return v.methodsOf(holder, name, v.unit.classAt(e.Decl))
	}
	s := search{start: len(v.candidates), outside: !holder.is(kindClass)}
	if holder.is(kindClass) {
		for m := v.signed(holder.class).constructors; m != nil; m = m.next {
			v.candidates = append(v.candidates, candidate{m, holder})
		}
	}
	return s
}

func (v *evaluator) onlyMethod(e *facts.Expr) (only candidate) {
	s := v.referenced(e)
	if len(v.candidates) == s.start+1 && !s.outside && !s.contested {
		only = v.candidates[s.start]
	}
	v.candidates = v.candidates[:s.start]
	return only
}

// referenceTakes reports whether a reference may stand for a function of an arity.
func (v *evaluator) referenceTakes(e *facts.Expr, arity int) bool {
	s, onType := v.referenced(e), v.evaluate(e.X).isName
	found := v.candidates[s.start:]
	v.candidates = v.candidates[:s.start]
	return s.outside || len(found) == 0 || slices.ContainsFunc(found, func(m candidate) bool {
		if onType && !m.isStatic() && m.decl.Kind == facts.Method {
			return arity > 0 && m.takes(arity-1)
		}
		return m.takes(arity)
	})
}

// bindReference chooses a method as if it were called with the function's parameters.
func (v *evaluator) bindReference(c *call, e *facts.Expr) {
	holder := v.evaluate(e.X)
	inputs, known := v.inputsOf(c.id)
	for _, input := range inputs {
		c.args = append(c.args, argument{typ: input})
	}
	c.receiver = holder.typ
	isRaw := holder.isName && holder.typ.is(kindClass) && len(holder.typ.args) < len(holder.typ.class.params)
	if isConstructor := v.unit.Str(e.Name) == "new"; !known {
		v.bindUntargetedReference(c, e, isConstructor)
		return
	} else if isConstructor && isRaw {
		v.bindConstructor(c, holder.typ.withArgs(make([]*jtype, len(holder.typ.class.params))))
		return
	} else if isConstructor {
		v.bindConstructor(c, holder.typ)
		return
	}
	s := v.referenced(e)
	if holder.isName {
		v.keepCandidates(s, func(m candidate) bool { return m.isStatic() && v.fitOf(m, c.args).verdict != no })
	}
	if holder.isName && len(v.candidates) == s.start && len(inputs) > 0 {
		// The first parameter is the receiver.
		if isRaw {
			if c.receiver = asSuper(inputs[0], holder.typ.class); c.receiver == nil {
				c.receiver = holder.typ.withArgs(make([]*jtype, len(holder.typ.class.params)))
			}
		}
		c.args, s = c.args[1:], v.methodsOf(c.receiver, v.unit.Str(e.Name), v.unit.classAt(e.Decl))
		v.keepCandidates(s, func(m candidate) bool { return !m.isStatic() })
	}
	v.choose(c, s)
}

// bindUntargetedReference goes by the name alone, within the type before the colons.
func (v *evaluator) bindUntargetedReference(c *call, e *facts.Expr, isConstructor bool) {
	s := v.referenced(e)
	found := v.candidates[s.start:]
	switch {
	case isConstructor && len(found) == 0:
		v.bindConstructor(c, c.receiver)
		return
	case len(found) == 0:
		v.chooseByArity(c, s)
	case len(found) > 1 || s.contested:
		c.binding, c.rivals = resolve.Ambiguous, slices.Clone(found)
	case s.outside:
		c.binding, c.chosen = resolve.Inferred, found[0]
	default:
		c.binding, c.chosen = resolve.Exact, found[0]
	}
	if isConstructor {
		c.created = c.receiver
	}
}
