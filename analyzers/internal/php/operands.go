package php

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// frame is one run of a function, or of a file's top level.
type frame struct {
	resolve.Symbol
	source *facts.File
	outer  *frame // where a closure was made
	this   *class // the class of $this, where the caller shows it
	// isMacro says that $this is the object on which the closure was registered.
	isMacro bool
	// arguments is nil if the caller is not known.
	arguments map[facts.DeclID]operand
}

// operand is an expression in a frame or, without a frame, a text that a framework supplies.
type operand struct {
	in      *frame
	id      facts.ExprID
	literal string
}

var noExpr facts.Expr

func (o operand) given() bool { return o != operand{} }

func (o operand) expr() *facts.Expr {
	if o.in == nil {
		return &noExpr
	}
	return &o.in.source.Exprs[o.id]
}

func (o operand) at(id facts.ExprID) operand { return operand{in: o.in, id: id} }

// inner returns the X of the expression: a call's callee, a member's object, a pair's value.
func (o operand) inner() operand { return o.at(o.expr().X) }

func (o operand) name() string {
	if o.in == nil {
		return ""
	}
	return o.in.source.Str(o.expr().Name)
}

func (o operand) args() (args []operand) {
	if o.in != nil {
		for _, id := range o.in.source.ExprList(o.expr().Args) {
			args = append(args, o.at(id))
		}
	}
	return args
}

// argument returns a call's argument by its name, or else by its position.
func (o operand) argument(position int, name string) operand {
	for i, arg := range o.args() {
		if arg.expr().Kind != facts.Pair {
			if i == position {
				return arg
			}
		} else if arg.name() == name {
			return arg.inner()
		}
	}
	return operand{}
}

// method returns the name, in lower case, and the receiver of a method call.
func (o operand) method() (string, operand) {
	if callee := o.inner(); o.expr().Kind == facts.Call && callee.expr().Kind == facts.Member {
		return strings.ToLower(callee.name()), callee.inner()
	}
	return "", operand{}
}

// function returns the unqualified name, in lower case, of the function that is called.
func (o operand) function() string {
	if callee := o.inner(); o.expr().Kind == facts.Call && callee.expr().Kind == functionName {
		return strings.ToLower(lastSegment(callee.name()))
	}
	return ""
}

// isVariable reports whether it is a variable that the file does not assign.
func (o operand) isVariable(name string) bool {
	return o.expr().Kind == facts.Ident && o.expr().Decl == 0 && o.name() == name
}

// passed returns what the caller gave for a parameter.
func (o operand) passed() operand {
	if x := o.expr(); x.Kind == facts.Ident && x.Decl != 0 {
		for in := o.in; in != nil; in = in.outer {
			if argument, ok := in.arguments[x.Decl]; ok {
				return argument
			}
		}
	}
	return operand{}
}

func (in *frame) call(site facts.Site) operand { return operand{in: in, id: site.Expr} }

func (in *frame) place(site facts.Site) web.Place { return resolve.At(in.File, site.Line) }

// valueOfDecl returns the initializer of a field or a constant, or what a function returns.
func (r reader) valueOfDecl(decl resolve.Symbol, this *class) operand {
	if !decl.Exists() {
		return operand{}
	}
	return operand{in: r.frameOf(decl, this), id: r.Decl(decl).Value}
}

// closureFrame returns the frame of a closure whose caller is not known.
func closureFrame(closure operand) *frame {
	in := closure.in
	return &frame{Symbol: resolve.Symbol{File: in.File, Decl: closure.expr().Decl}, source: in.source, outer: in, this: in.this}
}

// bind gives the frame's parameters the arguments of a call, or their defaults.
func (in *frame) bind(call operand) *frame {
	in.arguments = map[facts.DeclID]operand{}
	for i, param := range in.source.DeclList(in.source.Decls[in.Decl].Params) {
		d := &in.source.Decls[param]
		if argument := call.argument(i, in.source.Name(param)); argument.given() && !d.Is(facts.Variadic) {
			in.arguments[param] = argument
		} else if d.Value != 0 {
			in.arguments[param] = operand{in: in, id: d.Value}
		}
	}
	return in
}

// classOfReceiver returns the one class of the project that a receiver can be, or nil.
func (v *evaluator) classOfReceiver(receiver operand) *class {
	if receiver.in == nil {
		return nil
	}
	if receiver.expr().Kind == facts.This && receiver.in.this != nil {
		return receiver.in.this
	}
	if of := v.object(receiver.in.File, receiver.id); of.primaries() == 1 && of.atoms[0].kind == instance {
		return of.atoms[0].class
	}
	return nil
}

// enter returns the frame of the project's function that a call runs, or nil.
func (v *evaluator) enter(call operand) *frame {
	if target, this := v.callee(call); target.Exists() {
		return v.frameOf(target, this).bind(call)
	}
	return nil
}

// callee returns the project's function that a call runs, if any, and the class of its $this.
func (v *evaluator) callee(call operand) (target resolve.Symbol, this *class) {
	if kind := call.expr().Kind; kind != facts.Call && kind != facts.New {
		return resolve.Symbol{}, nil
	}
	name, receiver := call.method()
	this = v.classOfReceiver(receiver)
	switch kind := receiver.expr().Kind; {
	case call.expr().Kind == facts.New:
		this = v.classOfReceiver(call.inner())
	case (kind == facts.Super || kind == selfClass) && call.in.this != nil:
		this = call.in.this
	case kind == facts.This && this != nil:
		target = v.method(this, name)
	}
	if !target.Exists() {
		if t := v.targetsOf(call.in.File, call.expr()); len(t.symbols) == 1 {
			target = t.symbols[0]
		}
	}
	if d := v.Decl(target); !d.Kind.IsCallable() || d.Is(facts.Abstract) {
		return resolve.Symbol{}, nil
	}
	return target, this
}

// isLibrary reports whether a value is one of these classes from outside the project.
func (v *evaluator) isLibrary(o operand, names ...string) bool {
	return o.in != nil && slices.ContainsFunc(v.object(o.in.File, o.id).atoms, func(a atom) bool {
		return a.kind == foreignValue && slices.Contains(names, a.name)
	})
}

// isFacade reports whether a class is a Laravel facade, by its full name or its global alias.
func (v *evaluator) isFacade(o operand, name string) bool {
	return o.expr().Kind == className && lastSegment(o.name()) == name && v.isLibrary(o, facades+name, name)
}
