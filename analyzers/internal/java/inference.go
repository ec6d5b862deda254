package java

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// inference finds the type arguments of a generic call. Plain arguments bind
// them first. Lambdas and nested generic calls follow from left to right, and
// the call's own target type is asked only if one of those needs it.
type inference struct {
	substitution
	// absorbed counts the arguments whose results are in the values.
	absorbed int
	// wantsTarget says that the arguments leave a variable open which is needed.
	wantsTarget bool
	// stated says that the source gives the type arguments.
	stated bool
}

// declaredResult is the type of the call in terms of its variables.
func (c *call) declaredResult() *jtype {
	if c.chosen.method != nil && c.created == nil {
		return c.chosen.result
	}
	if c.isDiamond() {
		return c.created.class.self
	}
	return c.created
}

func (c *call) isDiamond() bool {
	return c.created.is(kindClass) && len(c.created.args) > 0 && !slices.ContainsFunc(c.created.args, func(t *jtype) bool { return t != nil })
}

func (v *evaluator) beginInference(c *call) {
	if c.chosen.method != nil {
		c.owner, c.variables = c.chosen.owner, c.chosen.typeParams
	}
	if c.isDiamond() {
		c.variables = slices.Concat(c.created.class.params, c.variables)
	}
	if len(c.variables) > 0 {
		c.values = make([]*jtype, len(c.variables))
		if stated := &v.unit.Exprs[v.unit.Exprs[c.id].X]; stated.Kind == typeArguments {
			copy(c.values, v.typesOf(stated.Args))
			c.stated = true
		}
	}
	if c.chosen.method == nil {
		c.wantsTarget = c.isDiamond()
		return
	}
	for i := 0; i < len(c.args) && len(c.variables) > 0; i++ {
		if arg, param := c.args[i], c.chosen.parameter(i, c.spread); arg.isFunction {
			v.unifyStatedParameters(c, param, arg.id)
		} else if arg.deferred == nil {
			v.unify(c, param, arg.typ)
		}
	}
	v.passDown(c)
}

// passDown tells nested generic calls what their parameters' types are so far,
// and notes whether the call needs its own target for more.
func (v *evaluator) passDown(c *call) {
	isOpen := func(t *jtype) bool {
		at := slices.Index(c.variables, t)
		return at >= 0 && c.values[at] == nil
	}
	wants := false
	// pending are the parameters whose arguments are yet to be absorbed.
	var buffer [4]*jtype
	pending := buffer[:0]
	for i := 0; i < len(c.args) && c.chosen.method != nil; i++ {
		param := c.chosen.parameter(i, c.spread)
		switch arg := c.args[i]; {
		case arg.deferred != nil:
			v.supply(arg.deferred, c.apply(param))
			pending, wants = append(pending, param), wants || arg.deferred.wantsTarget && param.mentions(isOpen)
		case arg.isFunction && len(c.variables) > 0:
			pending = append(pending, param)
			if function, ok := v.functionOf(param); ok {
				wants = wants || slices.ContainsFunc(function.params, func(t *jtype) bool { return t.seenFrom(function.owner).mentions(isOpen) })
			}
		}
	}
	c.wantsTarget = len(c.variables) > 0 && (wants || c.declaredResult().mentions(func(variable *jtype) bool {
		return isOpen(variable) && !slices.ContainsFunc(pending, func(param *jtype) bool {
			return param.mentions(func(t *jtype) bool { return t == variable })
		})
	}))
}

// supply binds the open variables of a call from the type that it is assigned to.
func (v *evaluator) supply(c *call, target *jtype) {
	if target == nil || !c.wantsTarget || v.depth >= maxEvaluationDepth {
		return
	}
	v.depth++
	before := slices.Clone(c.values)
	v.matchTarget(c, c.declaredResult(), target)
	if !slices.Equal(before, c.values) {
		v.passDown(c)
	}
	v.depth--
}

// matchTarget binds variables in result so that it is a subtype of target.
func (v *evaluator) matchTarget(c *call, result, target *jtype) {
	switch result, target = result.bare(), target.bare(); {
	case result == nil || target == nil:
	case result.kind == kindVariable:
		if at := slices.Index(c.variables, result); at >= 0 && c.values[at] == nil && !target.isObject() {
			c.values[at] = v.boxed(target)
		}
	case result.kind == kindArray && target.kind == kindArray:
		v.matchTarget(c, result.elem, target.elem)
	case result.kind == kindClass && target.kind == kindClass:
		if result = asSuper(result, target.class); result == nil {
			return
		}
		for i := range min(len(result.args), len(target.args)) {
			v.matchTarget(c, result.args[i], target.args[i])
		}
	}
}

// settle asks for the call's target type, if it needs one.
func (v *evaluator) settle(c *call) {
	if c.wantsTarget {
		v.supply(c, v.targetOf(c.id))
		c.wantsTarget = false
	}
}

// unify binds the variables in a declared type from an argument's type.
func (v *evaluator) unify(c *call, declared, actual *jtype) {
	if declared == nil || actual == nil || actual.kind == kindNull || c.stated {
		return
	}
	switch declared.kind {
	case kindVariable:
		v.bindVariable(c, declared, actual)
	case kindWildcard:
		// "? super T" only caps T, so it yields to any other argument.
		if at := slices.Index(c.variables, declared.elem); !declared.lower || at < 0 || c.values[at] == nil {
			v.unify(c, declared.elem, actual)
		}
	case kindArray:
		if actual = actual.erased(); actual.is(kindArray) {
			v.unify(c, declared.elem, actual.elem)
		}
	case kindClass, kindForeign:
		if len(declared.args) == 0 {
			return
		}
		if declared.kind == kindClass {
			actual = asSuper(actual, declared.class)
		}
		for i := 0; sameErasure(declared, actual) && i < min(len(declared.args), len(actual.args)); i++ {
			v.unify(c, declared.args[i], actual.args[i])
		}
	}
}

func (v *evaluator) bindVariable(c *call, variable, actual *jtype) {
	at := slices.Index(c.variables, variable)
	if actual = v.boxed(actual.bare()); at < 0 || actual == nil {
		return
	}
	if known := c.values[at]; known != nil {
		if c.values[at] = lub(known, actual); c.values[at] == nil {
			c.values[at] = known
		}
		return
	}
	c.values[at] = actual
	// In <T, C extends List<T>>, C decides T.
	for _, bound := range variable.args {
		if bound.is(kindClass) && len(c.variables) > 1 {
			v.unify(c, bound, actual)
			c.values[at] = v.completed(c.values[at], c.apply(bound))
		}
	}
}

// completed fills the missing arguments of a class type from its supertype, as
// ArrayList::new needs for Collection<Item>.
func (v *evaluator) completed(t, super *jtype) *jtype {
	if !t.is(kindClass) || !slices.Contains(t.args, nil) || len(t.args) != len(t.class.params) {
		return t
	}
	var creation call
	creation.variables, creation.values = t.class.params, slices.Clone(t.args)
	v.matchTarget(&creation, t.class.self, super)
	return t.withArgs(creation.values)
}

// absorb takes in the results of the lambdas and generic calls before an argument.
func (v *evaluator) absorb(c *call, end int) {
	for c.absorbed < end && len(c.variables) > 0 && c.chosen.method != nil {
		arg, param := c.args[c.absorbed], c.chosen.parameter(c.absorbed, c.spread)
		c.absorbed++
		if arg.deferred != nil {
			v.unify(c, param, v.valueType(arg.id))
		} else if arg.isFunction {
			v.absorbFunction(c, param, arg.id)
		}
	}
}

func (v *evaluator) absorbFunction(c *call, param *jtype, id facts.ExprID) {
	function, ok := v.functionOf(param)
	if !ok {
		return
	}
	// Only a result that holds a variable is worth working out.
	result := function.result.seenFrom(function.owner).bare()
	if result.mentions(func(t *jtype) bool { return slices.Contains(c.variables, t) }) {
		v.unify(c, result, v.functionResult(id))
	}
	if e := &v.unit.Exprs[id]; e.Kind == methodRef {
		v.unifyReferenceParameters(c, function, v.callAt(id))
	}
}

// resultOf returns the type of a call.
func (v *evaluator) resultOf(c *call) *jtype {
	v.absorb(c, len(c.args))
	return v.resultSoFar(c)
}

func (v *evaluator) resultSoFar(c *call) *jtype {
	e := &v.unit.Exprs[c.id]
	name := v.unit.Str(e.Name)
	switch {
	case e.Kind == facts.New && e.Decl != 0 && c.created != nil && !c.isDiamond() && v.typeOf(e.X) != nil:
		return v.unit.declared[e.Decl]
	case c.created != nil:
		if !c.isDiamond() {
			return c.created
		}
	case name == "clone" && c.receiver.is(kindArray):
		return c.receiver
	case name == "getClass" && len(c.args) == 0:
		return v.langType("Class").withArgs([]*jtype{wrap(kindWildcard, c.receiver.erased().raw(), false)})
	case name == "toString" && len(c.args) == 0:
		return v.langType("String")
	case c.chosen.method == nil && c.receiver.isBuilder():
		// It sets an inherited property or adds to a @Singular one.
		return c.receiver
	case c.chosen.method == nil:
		return v.libraryResult(c)
	}
	declared := c.declaredResult()
	result := v.captured(c.apply(declared))
	// With no argument to bind it, a variable that is used as a receiver is its bound.
	if result == nil && declared.is(kindVariable) && !declared.erased().isObject() {
		return declared.erased().raw()
	}
	return result
}

// libraryResult knows that a library can hand out a value of the project's
// types only if it was given such a type.
func (v *evaluator) libraryResult(c *call) *jtype {
	given := c.receiver.mentions(mayBeOfProject) || v.unit.Exprs[v.unit.Exprs[c.id].X].Kind == typeArguments
	for _, arg := range c.args {
		given = given || arg.typ.mentions(mayBeOfProject)
	}
	if given {
		return nil
	}
	return opaqueType
}
