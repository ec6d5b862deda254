package rust

import (
	"math"
	"strconv"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/web"
)

// value is what an expression comes to: a text, a foreign, a list, an object, a
// function, a layer, a *router, a *request, or nil if it is unknown.
type value any

type (
	// foreign is a path outside the project, such as http::Method::GET.
	foreign string
	// list is an array, a tuple or a vec!.
	list []operand
	// object is a struct's literal or a unit struct.
	object struct{ operand }
	// function is an item, or a closure with the activation that made it.
	function struct {
		symbol
		outer *activation
	}
)

// operand is an expression that is evaluated only if something needs it.
type operand struct {
	in *activation
	id facts.ExprID
	// at is the call that uses it, which decides what a local holds by then.
	at facts.ExprID
	// given stands in for an expression.
	given value
}

func (o operand) with(id facts.ExprID) operand { return operand{in: o.in, id: id, at: o.at} }

// activation is one run of a function or a closure.
type activation struct {
	function
	arguments map[facts.DeclID]operand
	results   map[facts.ExprID]value // of calls and of branches
}

// invocation is a call with its operands.
type invocation struct {
	operand
	name     string
	origin   string // the path of a function outside the project
	receiver operand
	args     []operand
}

func (c *invocation) arg(i int) operand {
	if i < len(c.args) {
		return c.args[i]
	}
	return operand{}
}

func (c *invocation) place() web.Place { return c.in.src.at(c.in.src.bodies().lines[c.id]) }

// dialect gives the calls of libraries their meaning.
type dialect interface {
	// call returns the result, or nil if the call is none of the dialect's.
	call(c *invocation, receiver value) value
	// parameter returns what a parameter of a type holds if no caller is known.
	parameter(t *ty) value
	// either joins the values of branches.
	either(alternatives []value) value
}

// agenda says which calls run for their effect. Others run when their result is needed.
type agenda struct {
	names     map[string]bool
	functions map[symbol]bool
	// functionNames spares most calls the look-up in functions.
	functionNames map[string]bool
}

func newAgenda(names map[string]bool) *agenda {
	return &agenda{names: names, functions: map[symbol]bool{}, functionNames: map[string]bool{}}
}

func (a *agenda) add(function symbol) {
	a.functions[function], a.functionNames[function.name()] = true, true
}

// evaluator runs the code that builds routers and requests, from one function
// down. Every branch is taken, and a loop runs once.
type evaluator struct {
	linkers
	*agenda
	dialect dialect
	// entered has the functions and closures that have run.
	entered map[symbol]bool
	running map[symbol]int
	// activations are kept for the closures and the assertions in them.
	activations  []*activation
	depth, steps int
}

// The bounds on one evaluation.
const (
	maxEvaluationDepth = 300
	maxEvaluationSteps = 100_000
	maxReentries       = 2
)

const atEnd = facts.ExprID(math.MaxUint32)

func (r *resolver) newEvaluator(wanted *agenda) *evaluator {
	return &evaluator{linkers: r.newLinkers(), agenda: wanted, entered: map[symbol]bool{}, running: map[symbol]int{}}
}

func (v *evaluator) exhausted() bool { return v.steps > maxEvaluationSteps }

// start runs an item, and then the closures that only a library would call.
func (v *evaluator) start(entry symbol) (result operand) {
	result = v.run(function{symbol: entry}, nil)
	for i := 0; i < len(v.activations); i++ {
		a := v.activations[i]
		for _, id := range a.src.bodies().closures[a.id] {
			if closure := (symbol{a.src, id}); !v.entered[closure] {
				v.run(function{closure, a}, nil)
			}
		}
	}
	return result
}

// run makes the calls on the agenda, and returns the function's result.
func (v *evaluator) run(f function, args []operand) operand {
	if v.steps++; v.running[f.symbol] >= maxReentries || v.exhausted() || v.depth >= maxEvaluationDepth {
		return operand{}
	}
	a := &activation{function: f, arguments: map[facts.DeclID]operand{}, results: map[facts.ExprID]value{}}
	for i, param := range f.src.DeclList(f.decl().Params) {
		if i < len(args) {
			a.arguments[param] = args[i]
		}
	}
	v.entered[f.symbol], v.activations = true, append(v.activations, a)
	v.running[f.symbol]++
	for _, site := range f.src.bodies().calls[f.id] {
		name := f.src.calledName(site.Expr)
		if v.names[name] || f.src.Exprs[f.src.function(site.Expr)].Kind == facts.Ident ||
			v.functionNames[name] && v.functions[v.targetOf(f.src, site.Expr)] {
			v.eval(operand{in: a, id: site.Expr})
		}
	}
	v.running[f.symbol]--
	return operand{in: a, id: f.decl().Value, at: atEnd}
}

func (v *evaluator) targetOf(file *source, call facts.ExprID) symbol {
	l := v.in(file)
	return l.target(l.calleeOf(file, call))
}

func (v *evaluator) typeOf(o operand) *ty {
	if o.id == 0 {
		return nil
	}
	return v.in(o.in.src).typeOf(o.in.src, o.id)
}

// apply runs a function and evaluates its result.
func (v *evaluator) apply(f function, args ...operand) value {
	result := v.run(f, args)
	v.running[f.symbol]++
	defer func() { v.running[f.symbol]-- }()
	return v.eval(result)
}

func (v *evaluator) eval(o operand) value {
	if v.steps++; o.id == 0 || v.depth >= maxEvaluationDepth || v.exhausted() {
		return o.given
	}
	v.depth++
	defer func() { v.depth-- }()
	file := o.in.src
	switch e := &file.Exprs[o.id]; e.Kind {
	case facts.Call:
		return v.result(o)
	case facts.Ident:
		return v.edited(v.local(o, symbol{file, e.Decl}), o)
	case exprName, exprRooted, exprPath:
		return v.path(o)
	case facts.Generic:
		return v.eval(o.with(e.X))
	case facts.Unary:
		if e.Op != opItem && e.Op != opRange {
			return v.eval(o.with(e.X))
		}
	case facts.String, facts.Literal:
		if e.Op == 0 {
			return text{folded: file.Str(e.Name)}
		}
	case facts.Concat:
		return v.concat(o.list(e.Args))
	case facts.Binary:
		if e.Op == opAdd {
			return v.concat(o.list(e.Args))
		}
		return o.list(e.Args) // MethodFilter::GET | MethodFilter::PUT
	case facts.Array, exprTuple:
		return o.list(e.Args)
	case facts.Composite:
		return object{o}
	case facts.Func:
		return function{symbol{file, e.Decl}, o.in}
	case facts.Member, exprPart:
		if e.Args != 0 && isWrapper(file.exprName(file.ExprList(e.Args)[0])) {
			return v.eval(o.with(e.X))
		}
		return v.field(v.eval(o.with(e.X)), file.Str(e.Name))
	case facts.Either:
		return v.either(o, o.list(e.Args))
	case exprMacro:
		return v.macro(o, e)
	}
	return nil
}

func isWrapper(name string) bool { return name == "Ok" || name == "Some" }

func (o operand) list(ids facts.List) (items list) {
	for _, id := range o.in.src.ExprList(ids) {
		items = append(items, o.with(id))
	}
	return items
}

// each evaluates an operand, or the items of the lists that it is.
func (v *evaluator) each(o operand) (all []value) {
	for queue := (list{o}); len(queue) > 0 && !v.exhausted(); queue = queue[1:] {
		found := v.eval(queue[0])
		if items, ok := found.(list); ok {
			queue = append(queue, items...)
		} else {
			all = append(all, found)
		}
	}
	return all
}

func (v *evaluator) either(o operand, branches list) value {
	if found, known := o.in.results[o.id]; known {
		return found
	}
	alternatives := make([]value, len(branches))
	for i, branch := range branches {
		alternatives[i] = v.eval(branch)
	}
	o.in.results[o.id] = v.dialect.either(alternatives)
	return o.in.results[o.id]
}

func (v *evaluator) macro(o operand, e *facts.Expr) value {
	c := &invocation{operand: o, name: o.in.src.Str(e.Name), args: o.list(e.Args)}
	switch c.name {
	case "vec", "services":
		return list(c.args)
	case "concat":
		return v.concat(c.args)
	}
	c.origin = v.in(o.in.src).macroOrigin(o.in.src, e.X)
	return v.dialect.call(c, nil)
}

// home returns the activation, this one or one around a closure, that a declaration belongs to.
func (a *activation) home(s symbol) *activation {
	for body := s.body(); a.outer != nil && a.symbol != body; {
		a = a.outer
	}
	return a
}

// local returns what was last assigned to a local before its use.
func (v *evaluator) local(o operand, local symbol) value {
	home, assignments := o.in.home(local), local.src.bodies().assignments[local.id]
	for i := len(assignments) - 1; i >= 0; i-- {
		if assigned := assignments[i]; assigned < o.at {
			return v.eval(operand{in: o.in, id: local.src.Exprs[assigned].X, at: assigned})
		}
	}
	if !local.is(facts.Param) {
		return v.eval(o.with(local.decl().Value))
	}
	argument := home.arguments[local.id]
	if found := v.eval(argument); found != nil {
		return passed(found, argument)
	}
	found := v.dialect.parameter(v.in(local.src).written(local.src, local.decl().Type))
	if found != nil {
		home.arguments[local.id] = operand{given: found}
	}
	return found
}

func (v *evaluator) path(o operand) value {
	file := o.in.src
	l, e := v.in(file), &file.Exprs[o.id]
	var item symbol
	if found := l.named(file, o.id, values); len(found) == 1 {
		item = found[0].symbol
	}
	if !item.exists() && e.Kind == exprPath && l.throughType(file, e.X) {
		if owner := l.written(file, e.X); owner.inProject() {
			if members := l.membersOf(owner.head(), file.Str(e.Name)); len(members) == 1 {
				item = members[0].symbol
			}
		}
	}
	switch {
	case item.is(facts.Constant):
		return v.apply(function{symbol: item})
	case item.isFunction() || item.is(facts.Method):
		return function{symbol: item}
	case item.exists():
		return object{o}
	}
	if path := l.origin(file, o.id); path != "" {
		return foreign(path)
	}
	return nil
}

func (v *evaluator) field(of value, name string) value {
	switch of := of.(type) {
	case list:
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(of) {
			return v.eval(of[i])
		}
	case object:
		file := of.in.src
		for i, id := range file.ExprList(file.Exprs[of.id].Args) {
			if pair := &file.Exprs[id]; pair.Kind == facts.Pair && file.Str(pair.Name) == name {
				return v.eval(of.with(pair.X))
			} else if pair.Kind != facts.Pair && strconv.Itoa(i) == name {
				return v.eval(of.with(id))
			}
		}
	}
	return nil
}
