package java

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// call is a call, a creation or a method reference, as far as it is worked out.
type call struct {
	id      facts.ExprID
	binding resolve.Binding
	// chosen is the method, if there is one. Where several fit, it is set only if
	// they agree on their result.
	chosen candidate
	// rivals are the methods between which the types do not decide.
	rivals []candidate
	// spread says that the last arguments are passed as an array.
	spread   bool
	args     []argument
	receiver *jtype
	// created is the type after "new", or the class that a constructor delegates to.
	created *jtype

	inference
}

// argument is an expression, or for a method reference only a type.
type argument struct {
	id  facts.ExprID
	typ *jtype
	// isFunction marks a lambda or a method reference, which has no type of its own.
	isFunction bool
	// deferred is set for a generic call that waits for its parameter's type.
	deferred *call
}

// callAt chooses the method that an expression calls.
func (v *evaluator) callAt(id facts.ExprID) *call {
	if c := v.slots[id].call; c != nil {
		return c
	}
	if len(v.spareCalls) == 0 {
		v.spareCalls = make([]call, min(len(v.unit.Calls)+1, 128))
	}
	c := &v.spareCalls[0]
	c.id, c.binding, v.spareCalls = id, resolve.Unbound, v.spareCalls[1:]
	if v.depth >= maxEvaluationDepth {
		return c
	}
	v.slots[id].call = c
	v.depth++
	start := len(v.candidates)
	switch e := &v.unit.Exprs[id]; e.Kind {
	case invoke:
		v.bindInvocation(c, e)
	case facts.New:
		c.args = v.argumentsOf(e)
		v.bindConstructor(c, v.createdType(e.X))
	case delegate:
		c.args = v.argumentsOf(e)
		if class := v.unit.classAt(e.Decl); class != nil && v.unit.Str(e.Name) == "this" {
			v.bindConstructor(c, class.self)
		} else if class != nil {
			v.bindConstructor(c, class.superclass())
		}
	case methodRef:
		v.bindReference(c, e)
	}
	v.candidates = v.candidates[:start]
	v.beginInference(c)
	v.depth--
	return c
}

func (v *evaluator) argumentsOf(e *facts.Expr) []argument {
	ids := v.unit.ExprList(e.Args)
	args := make([]argument, len(ids))
	for i, id := range ids {
		arg := &args[i]
		switch arg.id = id; v.unit.Exprs[id].Kind {
		case facts.Func, methodRef:
			arg.isFunction = true
		case invoke, facts.New:
			if inner := v.callAt(id); inner.wantsTarget {
				// An open variable becomes whatever the parameter asks for.
				if arg.deferred = inner; inner.apply(inner.declaredResult()) != nil {
					arg.typ = v.resultSoFar(inner)
				}
				continue
			}
			fallthrough
		default:
			arg.typ = v.valueType(id)
		}
	}
	return args
}

func (v *evaluator) createdType(id facts.ExprID) *jtype {
	e := &v.unit.Exprs[id]
	if e.Kind != innerType {
		return v.typeOf(id)
	}
	return v.typeWithin(v.valueType(v.unit.ExprList(e.Args)[0]).erased(), v.unit.Str(e.Name))
}

// search is what a look-up of methods found beyond its candidates.
type search struct {
	// start is where the candidates begin on the evaluator's stack.
	start int
	// outside says that a library may have further methods of the name.
	outside bool
	// unknown says that some type is not known at all.
	unknown bool
	// guessed says that a library's method could hide the candidates.
	guessed bool
	// contested says that the candidates belong to classes of one name.
	contested bool
}

func (v *evaluator) bindInvocation(c *call, e *facts.Expr) {
	name, from := v.unit.Str(e.Name), v.unit.classAt(e.Decl)
	if e.X != 0 {
		c.receiver = v.evaluate(e.X).typ
	}
	c.args = v.argumentsOf(e)
	if e.X != 0 {
		v.choose(c, v.methodsOf(c.receiver, name, from))
	} else {
		v.choose(c, v.methodsInScope(c, name, from))
	}
}

// methodsOf pushes the accessible methods of a name that a type has.
func (v *evaluator) methodsOf(t *jtype, name string, from *class) search {
	s := search{start: len(v.candidates)}
	var buffer [2]*jtype
	for _, view := range appendViews(buffer[:0], t, maxTypeDepth) {
		switch {
		case view.is(kindClass):
			v.pushMethods(&s, view, name)
		case view.is(kindArray) && name != "clone" && v.unit.object.is(kindClass):
			v.pushMethods(&s, v.unit.object, name)
		case view.is(kindContested):
			for _, rival := range view.args {
				v.candidates = append(v.candidates, v.appendMethods(nil, rival, name)...)
			}
			s.contested, s.unknown = true, true
		case view == nil || view.kind == kindPackage:
			s.unknown = true
		default:
			s.outside = true
		}
	}
	v.keepCandidates(s, func(m candidate) bool { return m.isAccessibleIn(v.unit, from) })
	return s
}

func (v *evaluator) pushMethods(s *search, t *jtype, name string) {
	v.candidates = append(v.candidates[:s.start], v.appendMethods(v.candidates[s.start:], t, name)...)
	if t.class.open {
		s.outside, s.unknown = true, s.unknown || slices.Contains(t.class.ancestors, nil)
	}
}

func (v *evaluator) keepCandidates(s search, keep func(candidate) bool) {
	kept := slices.DeleteFunc(v.candidates[s.start:], func(m candidate) bool { return !keep(m) })
	v.candidates = v.candidates[:s.start+len(kept)]
}

// methodsInScope pushes the methods of the innermost class that has the name,
// or else those that are imported.
func (v *evaluator) methodsInScope(c *call, name string, from *class) search {
	s := search{start: len(v.candidates)}
	for class := from; class != nil; class = class.outer {
		if v.pushMethods(&s, class.self, name); len(v.candidates) > s.start {
			c.receiver = class.self
			return s
		}
		s.guessed = s.guessed || s.outside || slices.ContainsFunc(class.ancestors, hasUnlistedMethods)
	}
	// An import by name shows that no supertype has the method.
	s.outside = s.outside && len(v.unit.imports.statics[name]) == 0
	s.guessed = s.outside
	for _, holders := range [...][]*jtype{v.unit.imports.statics[name], v.unit.imports.staticOnDemand} {
		for _, holder := range holders {
			imported := v.methodsOf(holder, name, nil)
			v.keepCandidates(imported, func(m candidate) bool {
				return m.decl.Is(facts.Static) && !slices.ContainsFunc(v.candidates[s.start:imported.start], func(seen candidate) bool {
					return seen.method == m.method
				})
			})
			s.outside = s.outside || imported.outside || holder.is(kindClass) && holder.class.unit.isLibrary()
			s.contested = s.contested || imported.contested
		}
		if len(holders) > 0 && (len(v.candidates) > s.start || s.outside) {
			break
		}
	}
	if s.outside && !s.guessed {
		c.receiver = opaqueType
	}
	s.unknown = s.unknown || from == nil || !s.outside && !from.extendsLibrary()
	return s
}

// extendsLibrary reports whether the class, or one around it, inherits from a
// class of the library table, which lists only some of its methods.
func (c *class) extendsLibrary() bool {
	for ; c != nil; c = c.outer {
		if slices.ContainsFunc(c.ancestors, func(t *jtype) bool { return t.is(kindClass) && t.class.unit.isLibrary() && !t.class.isObject }) {
			return true
		}
	}
	return false
}

// hasUnlistedMethods picks the classes of the library table. Its interfaces and
// the roots of the hierarchy are as good as complete.
func hasUnlistedMethods(t *jtype) bool {
	return t.is(kindClass) && t.class.unit.isLibrary() && !t.class.isInterface() &&
		!t.class.isObject && t.class.name != "Enum" && t.class.name != "Record"
}

func (v *evaluator) bindConstructor(c *call, created *jtype) {
	c.created = created
	s := search{start: len(v.candidates)}
	switch {
	case created.is(kindForeign) || created.is(kindArray):
		c.binding = resolve.External
	case created.is(kindContested):
		c.binding = resolve.Ambiguous
	case !created.is(kindClass):
	case v.signed(created.class).constructors == nil:
		c.binding = resolve.Exact
	default:
		for m := created.class.constructors; m != nil; m = m.next {
			if !m.decl.Is(facts.Private) || m.unit == v.unit {
				v.candidates = append(v.candidates, candidate{m, created})
			}
		}
		c.receiver, s.unknown = created, !created.class.unit.isLibrary()
		v.choose(c, s)
		// Lombok's settings can change the parameters of a constructor that it adds.
		if c.binding == resolve.Unbound && created.class.constructors.decl.Is(facts.Synthetic) {
			c.binding = resolve.Exact
		}
	}
}
