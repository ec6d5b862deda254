package link

import (
	"path"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

// startup acts out how servers start. It is the folder with effects: calls
// happen once and in order, so two calls of Router() give two routers. It takes
// every branch, and follows only the calls that can reach a router.
type startup struct {
	*folder
	near     map[*unit]bool // the files that may build routers
	outlines map[*unit]*runOutline
	latest   map[symbol]*scope
	methods  map[methodRun]*scope
	running  map[symbol]bool
	called   map[symbol]bool
	// guess is the function that is being run although no call of it was seen.
	guess symbol
	// trial is the request that middleware is being judged on. Nothing is registered then.
	trial *guardTrial

	routers     []*serverRouter
	decorations map[globalKey]*term
	logins      map[string]bool // the Passport strategies that end a route, and so begin a login
	verdicts    map[*term]guardVerdict
	settings    map[string][]*term // Nest's configuration factories, by package

	result groupResult
}

// methodRun names the run of a method on an instance. A class has one instance
// that no "new" was seen for.
type methodRun struct {
	made          *term
	class, method symbol
}

func methodRunOf(instance *term, method symbol) methodRun {
	if instance.from == nil {
		return methodRun{class: instance.symbol, method: method}
	}
	return methodRun{made: instance, method: method}
}

// The limits on one module or route.
const (
	maxStartupNesting = 1000
	startupBudget     = 400_000
)

// runOutline sorts a file's sites by the function that runs them.
type runOutline struct {
	calls map[facts.DeclID][]int  // indexes of Calls
	flow  map[facts.DeclID][]int  // indexes of Sites
	lines map[facts.ExprID]uint32 // by call
}

func (w *startup) outline(u *unit) *runOutline {
	if o := w.outlines[u]; o != nil {
		return o
	}
	w.readBody(u)
	o := &runOutline{lines: make(map[facts.ExprID]uint32, len(u.Calls))}
	for i, site := range u.Calls {
		body := bodyOf(u, site.Owner).decl
		o.lines[site.Expr] = site.Line
		put(&o.calls, body, append(o.calls[body], i))
	}
	for i, site := range u.Sites {
		if site.Role == model.FlowSite {
			body := bodyOf(u, site.Owner).decl
			put(&o.flow, body, append(o.flow[body], i))
		}
	}
	w.outlines[u] = o
	return o
}

// bodyOf returns what runs the code of a declaration: the function at or around
// it, the class of an instance's field, or the module (decl 0).
func bodyOf(u *unit, id facts.DeclID) symbol {
	for ; id != 0 && !u.Decls[id].Is(model.Signature); id = u.Decls[id].Parent {
		if decl := &u.Decls[id]; decl.Kind == facts.Field && !decl.Is(facts.Static) && u.Decls[decl.Parent].Kind == facts.Class {
			return symbol{u, decl.Parent}
		}
	}
	return symbol{u, id}
}

// runOf finds the run of a body that is visible from another. Without one it
// takes the latest, or else one whose arguments are unknown.
func (w *startup) runOf(body symbol, from *scope) *scope {
	for in := from; in != nil; in = in.outer {
		if in.symbol == body {
			return in
		}
	}
	if in := w.latest[body]; in != nil {
		return in
	}
	in := &scope{symbol: body, unbound: true}
	w.latest[body] = in
	if body.decl == 0 && w.near[body.unit] {
		guess, trial, budget := w.guess, w.trial, w.budget
		w.guess, w.trial = symbol{}, nil
		w.entry(in.unit, func() { w.execute(in) })
		w.guess, w.trial, w.budget = guess, trial, budget
	}
	return in
}

func (w *startup) top(u *unit) *scope { return w.runOf(symbol{unit: u}, nil) }

func (w *startup) runOn(instance *term, body symbol) *scope {
	key := methodRunOf(instance, body)
	if w.methods[key] == nil {
		put(&w.methods, key, &scope{symbol: body, this: instance, unbound: true})
	}
	return w.methods[key]
}

func (w *startup) valueIn(in *scope, id facts.ExprID) *term { return w.fold(in.unit, id, in) }

func (w *startup) override(u *unit, id facts.ExprID, in *scope) *term {
	if w.refuel(); in == nil || in.unit != u {
		in = w.top(u)
	}
	switch x := &u.Exprs[id]; x.Kind {
	case facts.Call, facts.New:
		return w.perform(in, id, true)
	case facts.Either:
		if x.Op == model.Default {
			return w.firstSet(in, x.Args)
		}
	case model.Element:
		for ; in != nil; in = in.outer {
			if in.loop == id {
				return in.item
			}
		}
	case facts.Ident, facts.Member:
		return ownPath(u, x)
	}
	return nil
}

// firstSet folds "a || b". At start-up, what the environment may set takes its default.
func (w *startup) firstSet(in *scope, options facts.List) *term {
	result := absent
	for _, id := range in.ExprList(options) {
		switch v := w.valueIn(in, id); {
		case v == absent:
		case w.trial == nil && (v.kind == opaqueTerm || v.kind == libraryTerm && !strings.HasSuffix(v.text, "()")):
			result = v
		default:
			return v
		}
	}
	return result
}

// ownPath returns what a module knows of its place, or nil for other names.
func ownPath(u *unit, x *facts.Expr) *term {
	// The grammars read import.meta as nothing, or as a member of nothing.
	isMeta := x.Kind == facts.Member && (x.X == 0 || u.Str(u.Exprs[x.X].Name) == "meta")
	switch name := u.Str(x.Name); {
	case x.Decl != 0:
	case name == "__dirname" || isMeta && name == "dirname":
		return textOf(path.Dir("/" + u.path))
	case name == "__filename" || isMeta && (name == "url" || name == "filename"):
		return textOf("/" + u.path)
	}
	return nil
}

func (w *startup) frameworkField(of *term, name string) *term {
	switch {
	case of.kind == requestTerm:
		return w.requestField(of, name)
	case of.kind == decorationTerm:
		return w.field(w.settle(of), name)
	case of.router.framework == fastifyName:
		return &term{kind: decorationTerm, text: name, router: of.router}
	}
	return opaque(name)
}

// supplied returns what a container would inject for a declaration's type.
func (w *startup) supplied(s symbol, otherwise *term) *term {
	if s.get().Type == 0 {
		return otherwise
	}
	w.refuel()
	switch t := w.eval(s.unit, s.get().Type); {
	case t.kind == isExternal && strings.Contains(t.text, "#"):
		return libraryValue(t.text, nil, nil)
	case t.kind == isInstance && t.unit != w.builtins && t.get().Kind == facts.Class:
		return instanceOf(t.symbol)
	}
	return otherwise
}
