package java

import (
	"cmp"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// term is an expression of any file, at one of its uses.
type term struct {
	u  *unit
	id facts.ExprID
	// before is the expression that uses it. Leaves are shared, so only that
	// tells which assignments have run.
	before facts.ExprID
	passed *passing
}

// passing holds the arguments of the call through which a method was entered.
type passing struct {
	to   *method
	args []term
}

func (t term) expr() *facts.Expr { return &t.u.Exprs[t.id] }

func (t term) kind() facts.ExprKind { return t.expr().Kind }

func (t term) name() string { return t.u.Str(t.expr().Name) }

func (t term) part(id facts.ExprID) term { return term{t.u, id, t.id, t.passed} }

func (t term) receiver() term {
	x := t.part(t.expr().X)
	if x.kind() == typeArguments {
		x.id = x.expr().X
	}
	return x
}

func (t term) arity() int { return len(t.u.ExprList(t.expr().Args)) }

func (t term) args() (args []term) {
	for _, id := range t.u.ExprList(t.expr().Args) {
		args = append(args, t.part(id))
	}
	return args
}

// arg returns an argument, which is blank if there is none.
func (t term) arg(index int) term {
	if ids := t.u.ExprList(t.expr().Args); index >= 0 && index < len(ids) {
		return t.part(ids[index])
	}
	return t.part(0)
}

// site returns where a call stands. Calls are in the order of their expressions.
func (t term) site() facts.Site {
	at, found := slices.BinarySearchFunc(t.u.Calls, t.id, func(s facts.Site, id facts.ExprID) int { return cmp.Compare(s.Expr, id) })
	if !found {
		return facts.Site{}
	}
	return t.u.Calls[at]
}

func (t term) place() web.Place { return resolve.At(t.u.id, t.site().Line) }

// bodyOf returns what a method gives back.
func (f *tracer) bodyOf(m *method, passed *passing) term {
	f.file(m.unit)
	return term{m.unit, m.decl.Value, facts.ExprID(len(m.unit.Exprs)), passed}
}

func (m *member) simpleName() string { return m.unit.Str(m.decl.Name) }

func (u *unit) memberAt(id facts.DeclID) *member {
	return &member{unit: u, id: id, decl: &u.Decls[id], outer: u.classAround(u.Decls[id].Parent)}
}

func (u *unit) classAround(id facts.DeclID) *class {
	for ; id != 0; id = u.Decls[id].Parent {
		if u.Decls[id].Kind.IsType() {
			return u.classAt(id)
		}
	}
	return nil
}

// methodAround returns the innermost method at or around a declaration, or nil.
func (u *unit) methodAround(id facts.DeclID) *method {
	for id != 0 && u.Decls[id].Kind != facts.Method && u.Decls[id].Kind != facts.Constructor {
		id = u.Decls[id].Parent
	}
	if c := u.classAround(id); c != nil {
		if at := slices.IndexFunc(c.routines, func(m *method) bool { return m.id == id }); at >= 0 {
			return c.routines[at]
		}
	}
	return nil
}

func (m *method) parameters() (params []*member) {
	for _, id := range m.unit.DeclList(m.decl.Params) {
		params = append(params, m.unit.memberAt(id))
	}
	return params
}

const (
	// maxSteps bounds the work on one question, and with it all recursion.
	maxSteps = 2000
	// maxHops bounds how many names and calls a value is followed through.
	maxHops = 24
)

// tracer follows values across files. It serves one goroutine.
//
// It holds a term or a variable of another file only once that has passed through file.
type tracer struct {
	reader
	// home is the module whose configuration and beans apply.
	home  *module
	files map[*unit]*tracedFile
	steps int
	// open collects the parameters for which folding had no argument.
	open []*member
}

// tracedFile holds what is worked out of one file, each part on first use.
type tracedFile struct {
	names  scope
	values *evaluator
	// assigned maps a variable to the assignments to it.
	assigned map[resolve.Symbol][]facts.ExprID
	// next maps a call to the one that is made on its result.
	next map[facts.ExprID]facts.ExprID
	// calls maps a method or a lambda to the calls within it, and a local to
	// those of the chains that start at it.
	calls map[facts.DeclID][]facts.ExprID
}

func (r reader) newTracer(u *unit) *tracer {
	return &tracer{reader: r, home: u.module, files: map[*unit]*tracedFile{}}
}

// begin starts a new question.
func (f *tracer) begin() { f.steps, f.open = 0, nil }

func (f *tracer) exhausted() bool {
	f.steps++
	return f.steps > maxSteps
}

func (f *tracer) file(u *unit) *tracedFile {
	if f.files[u] == nil {
		f.reads.Body(u.id)
		f.files[u] = &tracedFile{names: scope{reader: f.reader, unit: u}}
	}
	return f.files[u]
}

func (f *tracer) valuesOf(u *unit) *evaluator {
	file := f.file(u)
	if file.values == nil {
		file.values = f.newEvaluator(u)
	}
	return file.values
}

func (f *tracer) typeAt(t term) *jtype { return f.valuesOf(t.u).evaluate(t.id).typ.erased() }

func (f *tracer) declaredType(m *member) *jtype { return f.file(m.unit).names.typeOf(m.decl.Type) }

// callee returns the project's method that a call or a reference is bound to, or nil.
func (f *tracer) callee(t term) *method {
	if kind := t.kind(); kind != invoke && kind != methodRef && kind != facts.New && kind != delegate {
		return nil
	}
	if c := f.valuesOf(t.u).callAt(t.id); c.chosen.method != nil && len(c.rivals) == 0 && !c.chosen.unit.isLibrary() {
		return c.chosen.method
	}
	return nil
}

func (f *tracer) indexCalls(u *unit) *tracedFile {
	file := f.file(u)
	if file.calls != nil {
		return file
	}
	file.calls, file.next = map[facts.DeclID][]facts.ExprID{}, map[facts.ExprID]facts.ExprID{}
	roots := map[facts.ExprID]facts.DeclID{}
	for _, site := range u.Calls {
		for id := site.Owner; id != 0 && !u.Decls[id].Kind.IsType(); id = u.Decls[id].Parent {
			file.calls[id] = append(file.calls[id], site.Expr)
		}
		t := term{u: u, id: site.Expr}
		if t.kind() != invoke {
			continue
		}
		switch on := t.receiver(); on.kind() {
		case invoke, facts.New:
			file.next[on.id], roots[t.id] = t.id, roots[on.id]
		case facts.Ident:
			roots[t.id] = on.expr().Decl
		}
		if root := roots[t.id]; root != 0 && !u.Decls[root].Kind.IsType() {
			file.calls[root] = append(file.calls[root], t.id)
		}
	}
	return file
}

// callsOf returns the calls within a method or a lambda, or on a local, in
// the order in which they run.
func (f *tracer) callsOf(u *unit, id facts.DeclID, passed *passing) (calls []term) {
	for _, call := range f.indexCalls(u).calls[id] {
		calls = append(calls, term{u, call, call, passed})
	}
	return calls
}

// onward returns a call and those that are chained to it.
func (f *tracer) onward(t term) (calls []term) {
	for next := f.indexCalls(t.u).next; t.id != 0; t.id = next[t.id] {
		calls = append(calls, t)
	}
	return calls
}

// consumer returns the call that takes a call's result as an argument, or a blank.
func (f *tracer) consumer(t term) term { return t.part(f.valuesOf(t.u).slots[t.id].parent) }
