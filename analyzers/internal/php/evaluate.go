package php

import (
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// evaluator works out values for one call of Link. What it remembers may have been
// cut short by a cycle or by depth, so it is never shared.
type evaluator struct {
	reader
	known map[place]value
	depth int
}

type place struct {
	file resolve.FileID
	expr facts.ExprID
}

const maxEvaluationDepth = 200

func (v *evaluator) eval(file resolve.FileID, id facts.ExprID) value {
	switch v.Files[file].Exprs[id].Kind {
	case facts.Unknown:
		return unknown
	case facts.String, facts.Literal, facts.Concat:
		return value{}
	}
	at := place{file, id}
	if known, ok := v.known[at]; ok {
		return known
	}
	if v.depth == maxEvaluationDepth {
		return unknown
	}
	v.known[at] = value{} // a cycle adds nothing
	v.depth++
	result := v.compute(at)
	v.depth--
	v.known[at] = result
	return result
}

func (v *evaluator) compute(at place) value {
	file, f := at.file, &v.Files[at.file]
	x := &f.Exprs[at.expr]
	declared, args := resolve.Symbol{File: file, Decl: x.Decl}, f.ExprList(x.Args)
	switch x.Kind {
	case className:
		return v.classValue(file, x)
	case facts.This, selfClass:
		return valueOf(atom{class: v.class(declared), late: x.Kind == facts.This})
	case facts.Super:
		if parent := v.class(declared).parent(); parent != nil {
			return v.eval(file, parent.expr)
		}
	case facts.Ident:
		if v.Decl(declared).Kind == facts.TypeParam {
			return valueOf(atom{kind: template, symbol: declared})
		}
		return v.parameter(declared)
	case facts.Generic:
		return v.generic(file, x)
	case facts.Array:
		return listValue(v.eval(file, x.X))
	case facts.Composite:
		return valueOf(atom{kind: arrayLiteral, symbol: declared, expr: at.expr})
	case facts.Pair:
		return v.eval(file, x.X)
	case facts.Func:
		return valueOf(atom{kind: callable, symbol: declared})
	case classOf:
		return valueOf(atom{kind: classString, args: []value{v.eval(file, x.X)}})
	case facts.Either:
		var union value
		for _, alternative := range args {
			union = union.or(v.eval(file, alternative))
			v.known[at] = union // what a loop's later rounds start from
		}
		return union
	case intersection:
		var all value
		for _, part := range args {
			all = all.and(v.eval(file, part))
		}
		return all
	case refinement:
		return v.eval(file, args[0]).refined(v.eval(file, x.X))
	case elementOf:
		return v.element(v.eval(file, x.X), "")
	case facts.Index:
		return v.indexed(file, x)
	case facts.Member:
		return v.object(file, x.X).flatMap(func(a *atom) value { return v.property(a, f.Str(x.Name)) })
	case classConst:
		return v.object(file, x.X).flatMap(func(a *atom) value { return v.classConstant(a, f.Str(x.Name)) })
	case facts.New:
		return v.object(file, x.X)
	case facts.Call, callableOf:
		return v.callResult(file, x)
	}
	return unknown
}

func (v *evaluator) classValue(file resolve.FileID, name *facts.Expr) value {
	result := v.lookupExpr(file, name)
	if len(result.symbols) == 0 && !result.hidden {
		return valueOf(atom{kind: foreignValue, name: v.Files[file].Str(name.Name)})
	}
	classes := value{vague: result.hidden, inferred: result.inferred}
	for _, symbol := range result.symbols {
		classes.atoms = append(classes.atoms, atom{class: v.class(symbol)})
	}
	return classes
}

func (v *evaluator) generic(file resolve.FileID, x *facts.Expr) value {
	var args []value
	for _, arg := range v.Files[file].ExprList(x.Args) {
		args = append(args, v.eval(file, arg))
	}
	return v.eval(file, x.X).flatMap(func(a *atom) value {
		applied := *a
		applied.args = args
		return valueOf(asModelQuery(applied))
	})
}

// parameter returns a parameter's type. A method that says no more than "array",
// or nothing, inherits what the method that it overrides says.
func (v *evaluator) parameter(param resolve.Symbol) value {
	d := v.Decl(param)
	own := v.eval(param.File, d.Type)
	if len(own.atoms) > 0 || !param.Exists() {
		return own
	}
	if overridden := v.overridden(resolve.Symbol{File: param.File, Decl: d.Parent}); overridden.Exists() {
		f := &v.Files[overridden.File]
		for _, other := range f.DeclList(v.Decl(overridden).Params) {
			if f.Name(other) == v.Name(param) {
				return v.eval(overridden.File, f.Decls[other].Type)
			}
		}
	}
	return own
}

// object evaluates what is to be used as an object or a class: a class's name
// stands for the class, and a type parameter for its bound.
func (v *evaluator) object(file resolve.FileID, id facts.ExprID) value {
	return v.asObject(v.eval(file, id))
}

func (v *evaluator) asObject(of value) value {
	for range 2 { // class-string<T> takes both steps
		result, changed := value{vague: of.vague, inferred: of.inferred}, false
		for i := range of.atoms {
			switch a := &of.atoms[i]; a.kind {
			case classString:
				result, changed = result.or(a.args[0]), true
			case template:
				result, changed = result.or(v.eval(a.symbol.File, v.Decl(a.symbol).Type)), true
			default:
				if len(of.atoms) > 1 {
					result = result.or(value{atoms: of.atoms[i : i+1]})
				}
			}
		}
		if !changed {
			break
		}
		of = result
	}
	return of
}

func (v *evaluator) indexed(file resolve.FileID, x *facts.Expr) value {
	f := &v.Files[file]
	key := &f.Exprs[f.ExprList(x.Args)[0]]
	if key.Kind == facts.String || key.Kind == facts.Literal {
		return v.element(v.eval(file, x.X), f.Str(key.Name))
	}
	return v.element(v.eval(file, x.X), "")
}

// element returns what an array or a collection holds at a key, or at any if that is "".
func (v *evaluator) element(of value, key string) value {
	return v.asObject(of).flatMap(func(a *atom) value {
		switch {
		case a.kind == arrayLiteral:
			return v.literalElement(a, key)
		case len(a.args) > 0 && a.kind == foreignValue && strings.EqualFold(a.name, "Generator"):
			return a.args[min(1, len(a.args)-1)]
		case len(a.args) > 0 && (a.kind == listOf || a.kind == foreignValue):
			return a.args[len(a.args)-1]
		case a.kind == instance:
			return v.foreignArgument(a, func(string) bool { return true })
		}
		return value{}
	})
}

func (v *evaluator) literalElement(array *atom, key string) (result value) {
	f, position := &v.Files[array.symbol.File], 0
	for _, id := range f.ExprList(f.Exprs[array.expr].Args) {
		item, itemKey := &f.Exprs[id], ""
		switch item.Kind {
		case facts.Pair:
			itemKey = f.Str(item.Name)
		case elementOf:
			key = "" // the positions after a spread are not known
		default:
			itemKey = strconv.Itoa(position)
			position++
		}
		if key == "" || itemKey == "" || itemKey == key {
			result = result.or(v.eval(array.symbol.File, id))
		}
	}
	return result
}

func (v *evaluator) classConstant(of *atom, name string) value {
	if of.kind != instance {
		return unknown
	}
	constant := of.class.member(constantMember, name)
	if d := v.Decl(constant); d.Type != 0 {
		return v.eval(constant.File, d.Type)
	} else if constant.Exists() {
		return v.eval(constant.File, v.valueIn(constant))
	}
	return unknown
}
