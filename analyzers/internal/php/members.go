package php

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

func (v *evaluator) property(of *atom, name string) value {
	if of.kind != instance {
		return unknown
	}
	if result, declared := v.fieldValue(of.class, name); declared {
		if len(result.atoms) == 1 && isBareIlluminate(&result.atoms[0]) {
			if related := v.relationProperty(of, name); len(related.atoms) > 0 {
				return related
			}
		}
		return v.specialise(result, of, nil)
	}
	var result value
	for _, user := range v.usersOf(of.class) {
		if ofUser, declared := v.fieldValue(user, name); declared {
			result = result.or(ofUser.asInferred())
		}
	}
	if len(result.atoms) > 0 {
		return result
	}
	return v.relationProperty(of, name)
}

// fieldValue returns a property's nearest declared or documented type. Without
// one, it is all that the class and its ancestors assign.
func (v *evaluator) fieldValue(c *class, name string) (assigned value, declared bool) {
	for _, ancestor := range c.ancestry {
		for _, kind := range [...]memberKind{documentedField, fieldMember} {
			id := ancestor.members[memberKey{kind, name}]
			if id == 0 {
				continue
			}
			field := resolve.Symbol{File: ancestor.File, Decl: id}
			if typed := v.eval(field.File, v.Decl(field).Type); len(typed.atoms) > 0 {
				return typed, true
			}
			if declared = true; v.valueIn(field) != 0 {
				assigned = assigned.or(v.eval(field.File, v.valueIn(field)))
			}
		}
	}
	return assigned, declared
}

// returned gives what a function returns: its type, or that of the method that
// it overrides, or else what its return statements give.
func (v *evaluator) returned(function resolve.Symbol) value {
	declared := v.eval(function.File, v.Decl(function).Type)
	if len(declared.atoms) > 0 {
		return v.withBody(declared, function)
	}
	if overridden := v.overridden(function); overridden.Exists() {
		if inherited := v.eval(overridden.File, v.Decl(overridden).Type); len(inherited.atoms) > 0 {
			return inherited
		}
	}
	return v.eval(function.File, v.valueIn(function))
}

// withBody sharpens a declared result where the body shows more: a method that is
// declared to return its class returns $this, and a query knows its model.
func (v *evaluator) withBody(declared value, function resolve.Symbol) value {
	switch first := &declared.atoms[0]; {
	case first.kind == instance && givesThis(v.Files[function.File].File, v.Decl(function)):
		return v.eval(function.File, v.valueIn(function))
	case isBareIlluminate(first):
		if actual := v.eval(function.File, v.valueIn(function)); len(actual.atoms) > 0 {
			return actual
		}
	}
	return declared
}

// overridden returns the nearest method that a method replaces or implements.
func (r reader) overridden(method resolve.Symbol) resolve.Symbol {
	d := r.Decl(method)
	if d.Kind != facts.Method || d.Is(facts.Private) {
		return resolve.Symbol{}
	}
	c := r.class(resolve.Symbol{File: method.File, Decl: d.Parent})
	if len(c.ancestry) == 1 {
		return resolve.Symbol{}
	}
	return r.methodAmong(c.ancestry[1:], strings.ToLower(r.Name(method)), 0)
}

// invocation is a call of a known function, from which its type parameters are read.
type invocation struct {
	function resolve.Symbol
	file     resolve.FileID
	args     []facts.ExprID
}

// specialise puts a member's type in terms of the receiver and the call; either may be nil.
func (v *evaluator) specialise(member value, receiver *atom, call *invocation) value {
	return member.substitute(maxTypeNesting, func(a *atom) (value, bool) {
		var actual value
		switch {
		case a.late && receiver != nil && receiver.kind == instance:
			if receiver.class.inherits(a.class) {
				self := *receiver
				self.fallback = false
				return valueOf(self), true
			}
			return instanceOf(a.class), true
		case a.late:
		case call != nil && a.symbol.File == call.function.File && v.Decl(a.symbol).Parent == call.function.Decl:
			actual = v.argumentFor(a.symbol, call)
		case receiver != nil && receiver.kind == instance:
			actual = v.typeArgument(receiver, a.symbol)
		}
		return actual, len(actual.atoms) > 0
	})
}

// argumentFor reads a function's type parameter from an argument of type T, T[] or class-string<T>.
func (v *evaluator) argumentFor(param resolve.Symbol, call *invocation) value {
	f, caller := &v.Files[call.function.File], &v.Files[call.file]
	isParam := func(of value) bool {
		return slices.ContainsFunc(of.atoms, func(a atom) bool { return a.kind == template && a.symbol == param })
	}
	params := f.DeclList(v.Decl(call.function).Params)
	for i, arg := range call.args {
		if named := &caller.Exprs[arg]; named.Kind == facts.Pair {
			i = slices.IndexFunc(params, func(id facts.DeclID) bool { return f.Name(id) == caller.Str(named.Name) })
		}
		if i < 0 || i >= len(params) {
			continue
		}
		declared := v.eval(call.function.File, f.Decls[params[i]].Type)
		if isParam(declared) {
			return v.eval(call.file, arg)
		}
		for _, a := range declared.atoms {
			switch {
			case a.kind == classString && isParam(a.args[0]):
				return v.object(call.file, arg)
			case a.kind == listOf && isParam(a.args[0]):
				return v.element(v.eval(call.file, arg), "")
			}
		}
	}
	return value{}
}

// typeArgument returns what a type parameter of the receiver's class, or of one of
// its ancestors, stands for.
func (v *evaluator) typeArgument(receiver *atom, param resolve.Symbol) value {
	const maxSteps = 8
	owner := resolve.Symbol{File: param.File, Decl: v.Decl(param).Parent}
	if !v.Decl(owner).Kind.IsType() {
		return value{}
	}
	current, target := *receiver, v.class(owner)
	for step := 0; current.class != target; step++ {
		index := slices.IndexFunc(current.class.supers, func(s super) bool { return s.class != nil && s.class.inherits(target) })
		if index < 0 || step == maxSteps {
			return value{}
		}
		s := current.class.supers[index]
		above := v.eval(current.class.File, s.expr).substitute(1, func(a *atom) (value, bool) {
			argument := v.ownTypeArgument(&current, a.symbol)
			return argument, len(argument.atoms) > 0
		})
		if len(above.atoms) != 1 || above.atoms[0].kind != instance {
			return value{}
		}
		current = above.atoms[0]
	}
	return v.ownTypeArgument(&current, param)
}

func (v *evaluator) ownTypeArgument(of *atom, param resolve.Symbol) value {
	index := slices.Index(v.Files[of.class.File].DeclList(of.class.decl.TypeParams), param.Decl)
	if param.File != of.class.File || index < 0 || index >= len(of.args) {
		return value{}
	}
	return of.args[index]
}

// foreignArgument returns the last type argument that a class gives to a
// supertype outside the project, as in @extends ArrayObject<int, User>.
func (v *evaluator) foreignArgument(of *atom, wanted func(name string) bool) value {
	for _, ancestor := range of.class.ancestry {
		for _, s := range ancestor.supers {
			f := &v.Files[ancestor.File]
			if args := f.ExprList(f.Exprs[s.expr].Args); s.name != "" && len(args) > 0 && wanted(s.name) {
				return v.specialise(v.eval(ancestor.File, args[len(args)-1]), of, nil)
			}
		}
	}
	return value{}
}
