package golang

import (
	"cmp"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// machine runs one function of the project in the abstract, to see which routers
// and requests it builds. Where it cannot decide a condition it takes both ways.
// It serves one goroutine.
type machine struct {
	*evaluator
	// follows holds the functions that are run whenever they are called. Any other
	// runs only if it is given a router or a request, or if its result is read.
	follows map[symbol]bool
	entered map[symbol]bool
	top     *frame

	fuel, nesting int
	// doubt counts the undecided conditions around the current step.
	doubt int
	// settings counts the reads of what configuration may replace.
	settings int
	// halted says that the current path has handed the request on.
	halted bool
	// isLazy says that no pending call is worth running, and wasCut that a call ran out of fuel.
	isLazy, wasCut bool

	globals  map[symbol]*val
	closures []*val
	supplied map[string]bool // holes that stand for parameters

	serving
	calling
	trial *trial // set while middleware is judged
}

// frame is one call of a function.
type frame struct {
	function       symbol
	caller, parent *frame // parent is the frame around a literal
	args           []*val
	receiver       *val
	vars           map[facts.DeclID]*val
	// results of calls are kept where the function has no steps.
	results  map[facts.ExprID]*val
	returned *val
	call     facts.ExprID // the one in progress
}

// flow says how a step ends.
type flow uint8

const (
	goesOn flow = iota
	breaks
	continues
	ends
)

const (
	maxNesting = 300
	maxTurns   = 512
	sideFuel   = 6000
	// callsPerFuel prices a pass over the calls of a file.
	callsPerFuel = 64
)

func (r *resolver) newMachine(root symbol, follows map[symbol]bool, fuel int) *machine {
	e := r.viewFrom(root.File, r.files[root.File].build.home)
	e.trail = &runTrail{resolver: r, visits: map[fileID]*visit{}}
	e.trail.mark(wasRead, root.File)
	return &machine{
		evaluator: e, follows: follows, fuel: fuel,
		entered: map[symbol]bool{}, globals: map[symbol]*val{}, supplied: map[string]bool{},
		top: &frame{function: symbol{File: root.File}, vars: map[facts.DeclID]*val{}},
	}
}

// runRoot runs a function with unknown arguments, and then the literals of
// interest that it left for a library to call.
func (m *machine) runRoot(root symbol) {
	if kind := m.decl(root).Kind; kind == facts.Function || kind == facts.Method {
		m.noteHandedOut(m.run(&val{kind: functionVal, decl: root}, nil))
	} else {
		m.global(root)
	}
	for i := 0; i < len(m.closures); i++ {
		if closure := m.closures[i]; !m.entered[closure.decl] {
			m.run(closure, nil)
		}
	}
}

// descend spends fuel on a level of nesting. If it reports true, ascend must follow.
func (m *machine) descend() bool {
	if m.fuel--; m.fuel <= 0 || m.nesting >= maxNesting {
		return false
	}
	m.nesting++
	return true
}

func (m *machine) ascend() { m.nesting-- }

// ask puts a question to the resolver.
func (m *machine) ask(file fileID, id facts.ExprID) operand {
	m.begin()
	return m.eval(file, id)
}

// place returns the line of the call in progress.
func (m *machine) place(f *frame) web.Place {
	calls := m.files[f.function.File].Calls
	if at, found := slices.BinarySearchFunc(calls, f.call, func(s facts.Site, id facts.ExprID) int { return cmp.Compare(s.Expr, id) }); found {
		return resolve.At(f.function.File, calls[at].Line)
	}
	return resolve.At(f.function.File, m.decl(f.function).Line)
}

// run calls a function of the project.
func (m *machine) run(function *val, args []*val) *val {
	for f := m.top; f != nil; f = f.caller {
		if f.function == function.decl && f.parent == function.closure && slices.EqualFunc(f.args, args, mayRecur) {
			return unknown
		}
	}
	if !m.descend() {
		return unknown
	}
	defer m.ascend()
	m.entered[function.decl] = true
	m.trail.mark(wasRead, function.decl.File)
	f := &frame{function: function.decl, caller: m.top, parent: function.closure, args: args, receiver: function.of, vars: map[facts.DeclID]*val{}}
	file, decl := &m.files[f.function.File], m.decl(f.function)
	m.bindParams(f, function.of, args)
	// A function of no special interest must leave fuel for its caller.
	reserve, isLazy := 0, m.isLazy
	if !m.follows[function.decl] && args != nil && !slices.ContainsFunc(args, isRouter) {
		reserve = max(m.fuel/2, m.fuel-sideFuel)
	}
	m.top, m.fuel, m.isLazy = f, m.fuel-reserve, false
	if decl.Annotations == 0 {
		m.runCalls(f)
	} else {
		m.block(file.ExprList(decl.Annotations))
	}
	if m.fuel <= 0 {
		f.returned, m.wasCut = unknown, true
	}
	m.top, m.fuel, m.isLazy = f.caller, max(m.fuel, 0)+reserve, isLazy
	m.halted = m.halted && f.returned == nil
	return cmp.Or(f.returned, unknown)
}

// mayRecur reports whether a function that calls itself may do so without end. A
// helper that takes a literal or another router is only nested.
func mayRecur(a, b *val) bool { return a == b || b.kind != functionVal || a.decl == b.decl }

func (m *machine) bindParams(f *frame, receiver *val, args []*val) {
	file, decl := &m.files[f.function.File], m.decl(f.function)
	params := file.DeclList(decl.Params)
	for i, param := range params {
		if i == len(params)-1 && file.Exprs[decl.Type].Op == isVariadic && args != nil {
			f.vars[param] = &val{kind: listVal, items: from(args, i)}
		} else if i < len(args) {
			f.vars[param] = args[i]
		}
	}
	if decl.Kind == facts.Method && receiver != nil {
		// The receiver is the method's first parameter, and is not in its list.
		for id := f.function.Decl + 1; int(id) < len(file.Decls) && file.Decls[id].Parent == f.function.Decl; id++ {
			if file.Decls[id].Kind == facts.Param {
				if !slices.Contains(params, id) {
					f.vars[id] = receiver
				}
				break
			}
		}
	}
}

// runCalls stands in for the steps that a file does not keep: the calls run in
// order, and a local holds what it was declared with.
func (m *machine) runCalls(f *frame) {
	file, decl := &m.files[f.function.File], m.decl(f.function)
	f.results = map[facts.ExprID]*val{}
	if m.follows[f.function] || f.args == nil || slices.ContainsFunc(f.args, isLive) {
		m.fuel -= len(file.Calls) / callsPerFuel
		for _, site := range file.Calls {
			if owner := &file.Decls[site.Owner]; site.Owner == f.function.Decl {
				m.value(site.Expr)
			} else if owner.Kind == facts.Lambda && owner.Parent == f.function.Decl {
				m.literalFunction(site.Owner)
			}
		}
	}
	// Facts leave out a returned nil, true or false, so the result is never sure.
	f.returned, m.halted = either(m.value(decl.Value), unknown), false
}
