package java

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// variable returns the project's field, parameter or local that a term names, or nil.
func (f *tracer) variable(t term) *member {
	e := t.expr()
	var holders []*jtype
	switch e.Kind {
	case facts.Ident:
		if kind := t.u.Decls[e.Decl].Kind; kind == facts.Variable || kind == facts.Param || kind == facts.Field {
			return t.u.memberAt(e.Decl)
		}
	case freeName:
		if e.X != 0 {
			return f.variable(t.part(e.X))
		}
		for c := t.u.classAt(e.Decl); c != nil; c = c.outer {
			holders = append(holders, c.self)
		}
		holders = slices.Concat(holders, t.u.imports.statics[t.name()], t.u.imports.staticOnDemand)
	case facts.Member:
		holders = append(holders, f.typeAt(t.receiver()))
	}
	for _, holder := range holders {
		if isProjectClass(holder) {
			if found, _ := f.fieldOf(holder, t.name()); found != nil && !found.unit.isLibrary() {
				f.file(found.unit)
				return &found.member
			}
		}
	}
	return nil
}

// assignments returns those to a variable in the file that declares it.
func (f *tracer) assignments(v *member) []facts.ExprID {
	file := f.file(v.unit)
	if file.assigned == nil {
		file.assigned = map[resolve.Symbol][]facts.ExprID{}
		for _, site := range v.unit.Sites {
			if place := f.variable(term{u: v.unit, id: site.Expr}.arg(0)); place != nil {
				file.assigned[place.symbol()] = append(file.assigned[place.symbol()], site.Expr)
			}
		}
	}
	return file.assigned[v.symbol()]
}

// sources returns what a name, a choice or a call into the project may stand
// for, one step away. It is empty for anything else.
func (f *tracer) sources(t term) (found []term) {
	if f.exhausted() {
		return nil
	}
	switch t.kind() {
	case facts.Either, facts.Cast:
		found = t.args()
	case invoke:
		if m := f.callee(t); m != nil {
			if body := f.bodyOf(m, &passing{m, t.args()}); body.id != 0 {
				found = []term{body}
			}
		}
	default:
		if v := f.variable(t); v != nil && v.decl.Kind == facts.Field {
			found = f.fieldValues(v)
		} else if v != nil {
			found = f.localValues(t, v)
		}
	}
	return slices.DeleteFunc(found, func(s term) bool { return s.kind() == facts.Literal && primitive(s.expr().Op) == nullLiteral })
}

// fieldValues leaves out what a setter or a constructor is handed, if the source gives a value too.
func (f *tracer) fieldValues(v *member) []term {
	var stated, handed []term
	if v.decl.Value != 0 {
		stated = append(stated, term{u: v.unit, id: v.decl.Value})
	}
	for _, id := range f.assignments(v) {
		assigned := term{u: v.unit, id: id}.arg(1)
		if from := f.variable(assigned); from != nil && from.decl.Kind == facts.Param {
			handed = append(handed, assigned)
		} else {
			stated = append(stated, assigned)
		}
	}
	if len(stated) > 0 {
		return stated
	}
	return handed
}

// localValues returns the latest value before the use, and those before it
// that nothing read, since they must lie on another branch.
func (f *tracer) localValues(t term, v *member) (found []term) {
	all, until := f.assignments(v), facts.ExprID(0)
	for i := len(all) - 1; i >= 0; i-- {
		if all[i] >= t.before {
			continue
		}
		if until != 0 && t.u.reads(v.id, all[i], until) {
			return found
		}
		found, until = append(found, t.part(all[i]).arg(1)), all[i]
	}
	switch {
	case until != 0 && (v.decl.Kind == facts.Param || t.u.reads(v.id, v.decl.Value, until) ||
		t.u.Exprs[v.decl.Value].Kind == facts.String && t.u.Exprs[v.decl.Value].Name == 0):
	case v.decl.Value != 0:
		found = append(found, term{t.u, v.decl.Value, t.before, t.passed})
	case t.passed != nil && t.passed.to.unit == v.unit:
		if at := slices.Index(v.unit.DeclList(t.passed.to.decl.Params), v.id); at >= 0 && at < len(t.passed.args) {
			if found = append(found, t.passed.args[at]); v.decl.Is(facts.Variadic) {
				found = append(found, t.passed.args[at+1:]...)
			}
		}
	}
	return found
}

// reads reports whether an expression between two others uses a local.
func (u *unit) reads(variable facts.DeclID, after, before facts.ExprID) bool {
	names := func(id facts.ExprID) bool { return u.Exprs[id].Kind == facts.Ident && u.Exprs[id].Decl == variable }
	for id := before - 1; id > after && before-id < maxSteps; id-- {
		if e := &u.Exprs[id]; names(e.X) || slices.ContainsFunc(u.ExprList(e.Args), names) {
			return true
		}
	}
	return false
}

// origins follows sources to their ends.
func (f *tracer) origins(t term) (ends []term) {
	for pending := []term{t}; len(pending) > 0; {
		t, pending = pending[0], pending[1:]
		if sources := f.sources(t); len(sources) > 0 {
			pending = append(sources, pending...)
		} else {
			ends = append(ends, t)
		}
	}
	return ends
}

func (f *tracer) origin(t term) term { return f.origins(t)[0] }

// items returns the elements of an array or a list, or else the value itself.
// It stops at what Spring fills from its configuration.
func (f *tracer) items(t term) (items []term) {
	if t.id == 0 {
		return nil
	}
	var parts []term
	switch {
	case f.exhausted(), f.settingAt(t) != "":
		return []term{t}
	case t.kind() == arrayValue, f.isStatic(t, "java.util.List", "java.util.Set", "java.util.Arrays", "java.util.stream.Stream"):
		parts = t.args()
	case t.kind() == elementOf, t.kind() == invoke && (t.name() == "toArray" || t.name() == "stream"):
		parts = []term{t.receiver()}
	default:
		if parts = f.sources(t); len(parts) == 0 {
			return []term{t}
		}
	}
	for _, part := range parts {
		items = append(items, f.items(part)...)
	}
	return items
}

// chain is how an object of a library came to be.
type chain struct {
	// links are the library's calls and creations, the latest first.
	links []term
	// types are those of the names and calls on the way.
	types []*jtype
	// variables are those that held the object.
	variables []*member
}

// chainOf follows a receiver back through library calls, variables, the
// project's methods and injected beans.
func (f *tracer) chainOf(t term) (c chain) {
	for range maxHops {
		for ; t.kind() == invoke && f.callee(t) == nil; t = t.receiver() {
			c.links, c.types = append(c.links, t), append(c.types, f.typeAt(t))
		}
		if t.id == 0 {
			break
		}
		c.types = append(c.types, f.typeAt(t))
		v := f.variable(t)
		if v != nil {
			c.variables = append(c.variables, v)
		} else if t.kind() == facts.New {
			c.links = append(c.links, t)
		}
		if sources := f.sources(t); len(sources) > 0 {
			t = sources[0]
		} else if bean := f.beanFor(v); bean != nil && !slices.ContainsFunc(c.variables, func(held *member) bool {
			return held.unit == bean.unit && held.decl.Parent == bean.id
		}) {
			t = f.bodyOf(bean, nil)
		} else {
			break
		}
	}
	return c
}

// link returns the latest link with one of the names.
func (c chain) link(names ...string) (term, bool) {
	for _, link := range c.links {
		if slices.Contains(names, link.name()) {
			return link, true
		}
	}
	return term{}, false
}

// reach visits the calls that take part in making the terms: in their
// arguments and lambdas, behind their names, and on the locals that hold them.
func (f *tracer) reach(pending []term, visit func(call term)) {
	type key struct {
		u  *unit
		id facts.ExprID
	}
	seen := map[key]bool{}
	for ; len(pending) > 0 && !f.exhausted(); pending = pending[1:] {
		t := pending[0]
		if t.id == 0 || seen[key{t.u, t.id}] {
			continue
		}
		seen[key{t.u, t.id}] = true
		pending = append(append(pending, f.sources(t)...), t.args()...)
		switch t.kind() {
		case invoke, facts.New, methodRef:
			visit(t)
			if f.callee(t) == nil {
				pending = append(pending, t.receiver())
			}
		case facts.Func:
			pending = append(pending, f.callsOf(t.u, t.expr().Decl, t.passed)...)
		case facts.Ident:
			for _, call := range f.callsOf(t.u, t.expr().Decl, t.passed) {
				if call.id < t.before && t.u.Decls[t.expr().Decl].Kind == facts.Variable {
					pending = append(pending, call)
				}
			}
		}
	}
}
