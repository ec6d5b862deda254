package rust

import (
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// callee is what stands before the arguments of a call.
type callee struct {
	binding    resolve.Binding
	candidates []candidate
	// builds says that it is a tuple struct or a variant, so that this is no call.
	builds bool
	// result is the call's type where there is no candidate to ask.
	result *ty
	// value is the closure or the function pointer that is called.
	value *ty
}

var unboundCallee = &callee{binding: resolve.Unbound}

func (l *linker) calleeOf(file *source, call facts.ExprID) *callee {
	if found := l.callees[call]; found != nil {
		return found
	}
	if !l.enter() {
		return unboundCallee
	}
	defer l.leave()
	l.callees[call] = unboundCallee
	e := &file.Exprs[call]
	function, _ := file.withoutArguments(e.X)
	q := query{name: file.exprName(function), at: symbol{file, e.Decl}, args: file.ExprList(e.Args)}
	var found callee
	switch f := &file.Exprs[function]; f.Kind {
	case exprMethod:
		q.isMethod = true
		found = l.findMethod(l.typeOf(file, f.X), &q)
	case exprName, exprRooted, exprPath, facts.This:
		found = l.findPath(function, &q)
	default:
		found = callee{binding: resolve.Unbound, value: l.typeOf(file, function)}
	}
	l.callees[call] = &found
	return &found
}

// findPath resolves a path that is called or used as a value.
func (l *linker) findPath(id facts.ExprID, q *query) callee {
	file := q.at.src
	e := &file.Exprs[id]
	switch {
	case e.Kind == facts.This:
		return callee{binding: resolve.Unbound, builds: true, result: l.declared(file, id)}
	case e.Kind == exprPath && l.throughType(file, e.X):
		return l.findAssociated(e.X, q)
	}
	var functions []candidate
	outside := false
	for _, found := range l.named(file, id, values) {
		item := found.symbol
		if !item.exists() {
			item, outside = l.modelled(found.foreign, values), true
		}
		switch {
		case !item.exists():
		case item.isFunction():
			functions = append(functions, candidate{symbol: item})
		case item.is(facts.Constant):
			return callee{binding: resolve.Unbound, value: l.declared(item.src, item.decl().Type)}
		default:
			return callee{binding: resolve.Unbound, builds: true, candidates: []candidate{{symbol: item}}}
		}
	}
	result := decided(functions)
	switch {
	case outside && result.binding == resolve.Exact:
		result.binding = resolve.Ambiguous
	case len(functions) == 0 && !outside:
		result.binding = resolve.Unbound
	}
	result.builds = len(functions) == 0 && isCapitalized(q.name)
	return result
}

// findAssociated resolves Type::name, Trait::name and <Type as Trait>::name.
func (l *linker) findAssociated(base facts.ExprID, q *query) callee {
	file := q.at.src
	owner := l.typeInValue(file, base)
	if e := &file.Exprs[base]; e.Kind == exprQualified {
		q.trait = l.written(file, file.ExprList(e.Args)[0])
	} else if (owner.isTrait() || owner.is(tyForeign) && l.isForeignTrait(owner.name)) && e.Kind != facts.This {
		return l.findThroughTrait(owner, q)
	}
	if owner.is(tyNamed) {
		if variant := owner.def.member(q.name, facts.Constructor); variant.exists() {
			return callee{binding: resolve.Unbound, builds: true, candidates: []candidate{{symbol: variant, self: owner}}}
		}
	}
	if isCapitalized(q.name) {
		if constant := l.associatedConstant(owner, q.name); constant != nil {
			return callee{binding: resolve.Unbound, value: constant}
		}
	}
	found := l.findMethod(owner, q)
	if len(found.candidates) > 0 {
		return found
	}
	if q.trait.inProject() {
		return l.findInTrait(q.trait, owner, q)
	}
	switch q.name {
	case "new", "default", "from", "with_capacity":
		found.result = owner
	case "try_from", "from_str":
		found.result = namedType(l.std.result, owner, nil)
	default:
		if found.builds = isCapitalized(q.name); found.builds && owner.is(tyForeign) {
			found.result = owner
		}
	}
	return found
}

// findThroughTrait takes the Self of Trait::name(x) from the first argument.
func (l *linker) findThroughTrait(trait *ty, q *query) callee {
	q.trait = trait
	var self *ty
	if method := trait.def.member(q.name, facts.Method); len(q.args) > 0 &&
		(method.exists() && method.decl().Is(flagTakesSelf) || !method.exists() && !isConversion(q.name)) {
		self = l.typeOf(q.at.src, q.args[0])
	}
	for t := range l.derefs(self) {
		if found, ok := l.findOn(t, q); ok {
			return found
		}
	}
	return l.findInTrait(trait, self, q)
}

// isConversion reports whether a function of a standard trait builds a Self from its argument.
func isConversion(name string) bool { return strings.HasPrefix(name, "from") || name == "try_from" }

// findInTrait ends at the trait's own method, since the impl is not known.
func (l *linker) findInTrait(trait, self *ty, q *query) callee {
	inSupertraits := *q
	inSupertraits.trait = nil
	found := l.boundCandidates(trait, &inSupertraits)
	for i := range found {
		found[i].self = self
	}
	result := decided(found)
	if result.binding == resolve.External && !l.isClosed(self) {
		result.binding = l.notFound(q.name).binding
	}
	return result
}

func (l *linker) associatedConstant(owner *ty, name string) *ty {
	if owner == nil {
		return nil
	}
	for _, m := range l.membersOf(owner.head(), name) {
		if m.is(facts.Constant) {
			return l.substitute(l.written(m.src, m.decl().Type), l.bindingsOf(candidate{self: owner, impl: m.impl}))
		}
	}
	for _, trait := range l.traitsOf(owner) {
		if trait.isTrait() {
			if constant := trait.def.member(name, facts.Constant); constant.exists() {
				return l.substitute(l.written(constant.src, constant.decl().Type), traitBindings(trait, owner))
			}
		}
	}
	return nil
}

// bindingsOf returns what the way to a function says about its type parameters.
func (l *linker) bindingsOf(c candidate) (env bindings) {
	trait := c.trait
	if c.impl != nil {
		l.unify(c.impl.self, c.self, &env)
		trait = l.replace(trait, env)
	}
	if trait.isTrait() {
		env = append(env, traitBindings(trait, c.self)...)
	}
	return env
}

// instantiate binds a callee's type parameters as far as a type needs them.
// Closures come last, and only those before a position, since their own
// parameters depend on the rest.
func (l *linker) instantiate(file *source, call facts.ExprID, c candidate, needed *ty, closuresBefore int) bindings {
	e := &file.Exprs[call]
	_, turbofish := file.withoutArguments(e.X)
	env := l.bindingsOf(c)
	for _, explicit := range bindAll(c.symbol, l.writtenList(file, turbofish)) {
		env = append(env, bound{explicit.param, l.normalize(explicit.to)})
	}
	args := file.ExprList(e.Args)
	for _, closures := range []bool{false, true} {
		for i, arg := range args {
			if (file.Exprs[arg].Kind == facts.Func) != closures || closures && i >= closuresBefore || env.covers(needed) {
				continue
			}
			if declared := l.parameterType(file, call, c, i); declared != nil && declared.open {
				l.unify(declared, l.typeOf(file, arg), &env)
			}
		}
	}
	return env
}

// parameterType returns the declared type behind an argument of a call.
func (l *linker) parameterType(file *source, call facts.ExprID, c candidate, position int) *ty {
	if function, _ := file.withoutArguments(file.Exprs[call].X); file.Exprs[function].Kind == exprMethod {
		position++
	}
	if params := c.src.DeclList(c.decl().Params); position < len(params) {
		return l.written(c.src, c.src.Decls[params[position]].Type)
	}
	return nil
}

func (l *linker) resultType(function symbol) *ty {
	result := l.written(function.src, function.decl().Type)
	if function.decl().Is(flagAsync) {
		return namedType(l.std.async, result)
	}
	return result
}

// maxMergedResults bounds the candidates whose results are compared.
const maxMergedResults = 8

func (l *linker) callResult(file *source, call facts.ExprID) (result *ty) {
	found := l.calleeOf(file, call)
	args := file.ExprList(file.Exprs[call].Args)
	switch {
	case found.value != nil:
		return l.resultOfValue(found.value)
	case len(found.candidates) == 0:
		return found.result
	case found.builds:
		return l.build(file, found.candidates[0], args)
	}
	for _, c := range found.candidates[:min(len(found.candidates), maxMergedResults)] {
		t := l.resultType(c.symbol)
		if t != nil && t.open {
			t = l.substitute(t, l.instantiate(file, call, c, t, len(args)))
		}
		// The model spells collect as (the container if it is named, the items).
		if t.isNamed(l.std.collecting) {
			t = l.complete(t.arg(0), namedType(l.std.collected, t.arg(1)))
		}
		result = merge(result, t)
	}
	return result
}

// resultOfValue returns what calling a closure or a function value gives.
func (l *linker) resultOfValue(t *ty) *ty {
	if !t.is(tyFunction) {
		if signature := l.signatureOf(t); signature != nil {
			return l.normalize(signature.args[len(signature.args)-1])
		}
		return nil
	}
	if !t.def.is(facts.Lambda) {
		return t.arg(0)
	}
	closure := t.def.decl()
	if declared := l.declared(t.def.src, closure.Type); declared != nil {
		return declared
	}
	return l.typeOf(t.def.src, closure.Value)
}

// closureParameter returns the type that a callee gives to a parameter of a closure.
func (l *linker) closureParameter(file *source, call facts.ExprID, position, parameter int) *ty {
	found := l.calleeOf(file, call)
	if len(found.candidates) == 0 || found.builds {
		return nil
	}
	c := found.candidates[0]
	signature := l.signatureOf(l.parameterType(file, call, c, position))
	if signature == nil || parameter >= len(signature.args)-1 {
		return nil
	}
	t := signature.args[parameter]
	return l.substitute(t, l.instantiate(file, call, c, t, position))
}
