package php

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// targets is where a call may end.
type targets struct {
	symbols []resolve.Symbol
	// external and open say that it may also leave the project, or end anywhere.
	external, open bool
	inferred       bool
}

func (t *targets) add(symbol resolve.Symbol) {
	if !slices.Contains(t.symbols, symbol) {
		t.symbols = append(t.symbols, symbol)
	}
}

// targetsOf binds a Call, a New or a callableOf.
func (v *evaluator) targetsOf(file resolve.FileID, call *facts.Expr) targets {
	f := &v.Files[file]
	callee := &f.Exprs[call.X]
	switch {
	case call.Kind == facts.New:
		return v.onEach(v.object(file, call.X), v.bindConstructor)
	case callee.Kind == functionName:
		result := v.lookupExpr(file, callee)
		none := len(result.symbols) == 0
		return targets{symbols: result.symbols, inferred: result.inferred, open: result.hidden, external: none && !result.hidden}
	case callee.Kind == facts.Member && callee.Op != invoked:
		if callee.Name == 0 {
			return targets{open: true}
		}
		name := strings.ToLower(f.Str(callee.Name))
		return v.onEach(v.object(file, callee.X), func(t *targets, a *atom) { v.bindMethod(t, a, name, callee.Op == staticAccess) })
	}
	return v.onEach(v.eval(file, call.X), func(t *targets, a *atom) {
		switch {
		case a.kind == callable && v.Decl(a.symbol).Is(facts.Listed):
			t.add(a.symbol)
		case a.kind == instance:
			v.bindMethod(t, a, "__invoke", false)
		default:
			t.open = true
		}
	})
}

// onEach binds a call for each alternative of its receiver.
func (v *evaluator) onEach(receiver value, bind func(*targets, *atom)) targets {
	pass := func(fallback bool) targets {
		t := targets{open: receiver.vague || len(receiver.atoms) == 0, inferred: receiver.inferred}
		for i := range receiver.atoms {
			if receiver.atoms[i].fallback == fallback {
				bind(&t, &receiver.atoms[i])
			}
		}
		return t
	}
	t := pass(false)
	if len(t.symbols) == 0 && receiver.primaries() < len(receiver.atoms) {
		// These are types of one object, so any that has the method settles it.
		if other := pass(true); len(other.symbols) > 0 {
			return targets{symbols: other.symbols[:1], inferred: other.inferred, open: receiver.vague}
		} else if other.external {
			t.external, t.open = true, other.open
		}
	}
	return t
}

func (v *evaluator) bindConstructor(t *targets, a *atom) {
	switch {
	case a.kind == foreignValue:
		t.external = true
	case a.kind != instance:
		t.open = true
	default:
		if constructor := v.method(a.class, constructorName); constructor.Exists() {
			t.add(constructor)
		} else if a.class.decl.Kind == facts.Class {
			t.add(a.class.Symbol)
		} else {
			t.open = true
		}
	}
}

func (v *evaluator) bindMethod(t *targets, a *atom, name string, static bool) {
	switch a.kind {
	case foreignValue, callable:
		t.external = true
	case modelQuery:
		if scope := v.modelScope(a.class, name); scope.Exists() {
			t.add(scope)
			t.inferred = true
		} else {
			t.external = true
		}
	case instance:
		v.bindInstanceMethod(t, a.class, name, static)
	case listOf, arrayLiteral:
		// In Collection|User[], the array only tells the type of the elements.
	default:
		t.open = true
	}
}

func (v *evaluator) bindInstanceMethod(t *targets, c *class, name string, static bool) {
	if method := v.method(c, name); method.Exists() {
		if v.Decl(method).Is(facts.Abstract) && c.isConcrete() && c.foreign {
			t.external = true // the body can only be the library's
		} else {
			t.add(method)
		}
		return
	}
	if users := v.usersOf(c); len(users) > 0 {
		// What a trait lacks, the classes that use it supply.
		t.inferred = true
		t.open = t.open || len(users) > maxTraitUsers
		for _, user := range users {
			v.bindInstanceMethod(t, user, name, static)
		}
		return
	}
	magic := v.method(c, "__call")
	if other := v.method(c, "__callstatic"); static && other.Exists() {
		magic = other
	}
	promised := c.member(documentedMethod, name).Exists()
	switch scope := v.modelScope(c, name); {
	case scope.Exists():
		t.add(scope)
		t.inferred = true
	case magic.Exists() && name != "__invoke" && (promised || !c.foreign && !c.uncertain && c.isConcrete()):
		t.add(magic)
		t.inferred = true
	case c.foreign && !c.uncertain && (promised || !magic.Exists()):
		t.external = true
	default:
		t.open = true
	}
}

// callResult returns the value of a Call, or the function value of a callableOf.
func (v *evaluator) callResult(file resolve.FileID, x *facts.Expr) value {
	f := &v.Files[file]
	callee, call := &f.Exprs[x.X], invocation{file: file, args: f.ExprList(x.Args)}
	invoke := func(function resolve.Symbol, receiver *atom) value {
		if x.Kind == callableOf {
			return valueOf(atom{kind: callable, symbol: function})
		}
		call.function = function
		return v.specialise(v.returned(function), receiver, &call)
	}
	switch {
	case callee.Kind == functionName:
		functions := v.lookupExpr(file, callee)
		result := value{inferred: functions.inferred}
		for _, function := range functions.symbols {
			result = result.or(invoke(function, nil))
		}
		if len(result.atoms) == 0 {
			return v.functionConvention(strings.ToLower(lastSegment(f.Str(callee.Name))), len(functions.symbols) == 0, &call)
		}
		return result
	case callee.Kind == facts.Member && callee.Op != invoked:
		return v.methodResult(callee, &call, invoke)
	}
	return v.eval(file, x.X).flatMap(func(a *atom) value {
		if a.kind == callable {
			return invoke(a.symbol, nil)
		}
		if a.kind == instance {
			if method := v.method(a.class, "__invoke"); method.Exists() {
				return invoke(method, a)
			}
		}
		return unknown
	})
}

func (v *evaluator) methodResult(callee *facts.Expr, call *invocation, invoke func(resolve.Symbol, *atom) value) value {
	f := &v.Files[call.file]
	name := strings.ToLower(f.Str(callee.Name))
	result := v.object(call.file, callee.X).flatMap(func(a *atom) value {
		if a.kind == listOf || a.kind == arrayLiteral {
			return v.collectionResult(a, name)
		}
		if a.kind != instance {
			return v.libraryResult(a, name, call)
		}
		receiver := a
		// parent:: and self:: pass on the class that static means.
		if scope := &f.Exprs[callee.X]; scope.Kind == facts.Super || scope.Kind == selfClass {
			receiver = &atom{class: v.class(resolve.Symbol{File: call.file, Decl: scope.Decl}), late: true}
		}
		if promised := a.class.member(documentedMethod, name); v.Decl(promised).Type != 0 && a.class.members[memberKey{methodMember, name}] == 0 {
			return v.specialise(v.eval(promised.File, v.Decl(promised).Type), receiver, nil)
		}
		if method := v.method(a.class, name); method.Exists() {
			return invoke(method, receiver)
		}
		var ofUsers value
		for _, user := range v.usersOf(a.class) {
			if method := v.method(user, name); method.Exists() {
				ofUsers = ofUsers.or(invoke(method, nil).asInferred())
			}
		}
		if len(ofUsers.atoms) > 0 {
			return ofUsers
		}
		return v.libraryResult(a, name, call)
	})
	if len(result.atoms) == 0 {
		return v.methodConvention(name, call)
	}
	return result
}
