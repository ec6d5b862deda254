package link

import (
	"maps"
	"regexp"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// addImplementer enters a method under the interfaces that its class, or its object literal, is declared with.
func (c *clientFinder) addImplementer(wrapper symbol) {
	s, u := c.newSender(nil), wrapper.unit
	s.refill()
	declared, owner := u.implements[wrapper.get().Parent], &term{kind: instanceTerm, symbol: symbol{u, wrapper.get().Parent}}
	for id := range u.Exprs {
		if x := &u.Exprs[id]; x.Kind == facts.Composite && x.X != 0 && slices.ContainsFunc(u.ExprList(x.Args), func(pair facts.ExprID) bool {
			value := &u.Exprs[u.Exprs[pair].X]
			return value.Kind == facts.Func && value.Decl == wrapper.decl
		}) {
			declared, owner = []facts.ExprID{x.X}, s.fold(u, facts.ExprID(id), nil)
		}
	}
	for _, name := range declared {
		if v := s.eval(u, name); v.kind == isInstance {
			key := fieldKey{v.symbol, wrapper.name()}
			c.passReads.Entry(implementerKey(key))
			put(&c.implementers, key, append(c.implementers[key], &term{kind: functionTerm, symbol: wrapper, from: owner}))
		}
	}
}

func implementerKey(method fieldKey) resolve.Key {
	return method.class.identity.Number(int(implementerTable)).Text(method.name).Key()
}

// implementations returns the wrappers behind a method of an interface.
func (s *sender) implementations(receiver *term, name string) *term {
	if receiver.kind != opaqueTerm || receiver.typed == nil || receiver.typed.kind != isInstance {
		return absent
	}
	method := fieldKey{receiver.typed.symbol, name}
	if s.finder.isReplay && s.passReads.has(implementerKey(method)) {
		s.involve(s.asker)
	}
	return choice(s.finder.implementers[method]...)
}

// handsOver reports whether a call's arguments name something that sends.
func handsOver(u *unit, site facts.Site, names map[string]bool) bool {
	call := &u.Exprs[site.Expr]
	return call.Kind == facts.Call && slices.ContainsFunc(u.ExprList(call.Args), func(id facts.ExprID) bool {
		x := &u.Exprs[id]
		return (x.Kind == facts.Member || x.Kind == facts.Ident) && names[u.Str(x.Name)]
	})
}

// sentByArguments reads safely(client.post, url), whose callee calls what it is given, or passes that on.
func (s *sender) sentByArguments(call *clientCall, arguments func() []*term) (sent []sending) {
	callee := call.callee
	if callee.kind != functionTerm || s.wrapping >= maxWrapping || call.in == nil && !handsOver(call.unit, call.site(), s.finder.senders) {
		return nil
	}
	s.wrapping++
	defer func() { s.wrapping-- }()
	run := runOf(callee, arguments())
	var params []facts.DeclID
	for position, param := range callee.DeclList(callee.get().Params) {
		given := argumentAt(run.arguments, position)
		if library, _ := splitOriginName(given.origin()); clientLibraries[library] != nil || given.kind == functionTerm && s.callsWithin(given.symbol) != nil {
			params = append(params, param)
		}
	}
	if len(params) == 0 {
		return nil
	}
	isGiven := func(id facts.ExprID) bool {
		return callee.Exprs[id].Kind == facts.Ident && slices.Contains(params, callee.Exprs[id].Decl)
	}
	s.budget -= len(callee.Calls) / 32
	for index, site := range callee.Calls {
		if x := &callee.Exprs[site.Expr]; x.Kind == facts.Call && s.budget > 0 &&
			(isGiven(model.Callee(callee.File, site.Expr)) || slices.ContainsFunc(callee.ExprList(x.Args), isGiven)) {
			for _, one := range s.sendings(callSite{callee.unit, index}, run) {
				one.through = append(slices.Clip(one.through), callSite{callee.unit, index})
				sent = append(sent, one)
			}
		}
	}
	return sent[:min(len(sent), maxOptions)]
}

// findSubclasses returns the classes below each class.
func (c *clientFinder) findSubclasses() (below map[symbol][]symbol) {
	c.passes.ReadsSubclasses = true
	for _, u := range c.scripts {
		var s *sender
		for id := range u.Decls {
			if u.Decls[id].Kind != facts.Class || u.Decls[id].Supers == 0 {
				continue
			}
			if s == nil {
				s = c.newSender(u)
			}
			s.refill()
			class := symbol{u, facts.DeclID(id)}
			classes, _ := s.lineage(class)
			for _, base := range classes[1:] {
				put(&below, base, append(below[base], class))
				// If a base in the same file matters, that file sends requests.
				if base.unit != u {
					u.lineages = u.lineages.With(base.identity).Number(int(base.decl))
				}
			}
		}
	}
	return below
}

// leftToSubclasses makes a method a wrapper if subclasses complete its path, since
// the receiver of each call then gives that.
func (s *sender) leftToSubclasses(at callSite, outcome callOutcome) callOutcome {
	method := symbol{at.unit, at.site().Owner}
	for method.decl != 0 && at.Decls[method.get().Parent].Kind != facts.Class {
		method.decl = method.get().Parent
	}
	if method.decl == 0 || !method.get().Is(model.Signature) || method.get().Kind == facts.Constructor || len(outcome.requests) == 0 {
		return outcome
	}
	class := symbol{at.unit, method.get().Parent}
	below := s.finder.subclasses()[class]
	sentAs := func(this symbol) []sending {
		s.refill()
		return s.sendings(at, &scope{symbol: class, this: &term{kind: instanceTerm, symbol: this}})
	}
	if len(below) == 0 || !slices.ContainsFunc(sentAs(class), func(one sending) bool { return slices.ContainsFunc(one.url.texts(), urls.HasHole) }) {
		return outcome
	}
	for _, subclass := range below[:min(len(below), maxOptions)] {
		if slices.ContainsFunc(s.finder.outcomeOf(at, sentAs(subclass)).requests, func(theirs web.Request) bool {
			return !slices.ContainsFunc(outcome.requests, func(own web.Request) bool { return own.Path == theirs.Path })
		}) {
			for _, request := range outcome.requests {
				request.Dynamic = true
				outcome.unbound = append(outcome.unbound, request)
			}
			outcome.wrapper, outcome.requests = method, nil
			break
		}
	}
	return outcome
}

var verbName = regexp.MustCompile(`(^[_$]?(get|post|put|patch|del|delete|head|options)|Get|Post|Put|Patch|Delete)$`)

// spareVerbs returns the helpers that only complete a client's set of verbs: others
// in their file are called, and no call or argument in the project may mean them.
func (c *clientFinder) spareVerbs(called map[callSite]bool, filesCalled map[*unit]bool) map[symbol]bool {
	spare, byName := map[symbol]bool{}, map[string][]symbol{}
	for wrapper, sites := range c.wrappers {
		name := wrapper.name()
		if name == "" {
			name = keyHolding(wrapper)
		}
		if filesCalled[wrapper.unit] && verbName.MatchString(name) && !slices.ContainsFunc(sites, func(at callSite) bool { return called[at] }) {
			spare[wrapper], byName[name] = true, append(byName[name], wrapper)
		}
	}
	if len(spare) == 0 {
		return nil
	}
	c.passes.SpareVerbs = slices.Sorted(maps.Keys(byName))
	used := make([][]symbol, len(c.scripts))
	c.project.Each(len(c.scripts), func(i int) { used[i] = c.possibleUses(i, byName) })
	for _, wrapper := range slices.Concat(used...) {
		delete(spare, wrapper)
	}
	return spare
}

// possibleUses returns the wrappers that a file calls or passes on where no request was traced.
func (c *clientFinder) possibleUses(i int, byName map[string][]symbol) (used []symbol) {
	u, s := c.scripts[i], c.newSender(nil)
	note := func(id facts.ExprID) {
		x := &u.Exprs[id]
		if x.Kind != facts.Member && x.Kind != facts.Ident {
			return
		}
		for _, wrapper := range byName[importedAs(u, id)] {
			s.refill()
			meant := s.fold(u, id, nil)
			if slices.ContainsFunc(meant.options(), func(t *term) bool { return t.symbol == wrapper }) ||
				meant.kind == opaqueTerm && wrapper.root == u.root && (x.Kind == facts.Ident || s.mayBeOwn(s.fold(u, x.X, nil))) {
				used = append(used, wrapper)
			}
		}
	}
	for index, site := range u.Calls {
		if _, isTraced := c.outcomes[i][index]; isTraced || u.Exprs[site.Expr].Kind != facts.Call {
			continue
		}
		note(model.Callee(u.File, site.Expr))
		for _, argument := range u.ExprList(u.Exprs[site.Expr].Args) {
			if note(argument); u.Exprs[argument].Kind == facts.Composite {
				for _, pair := range u.ExprList(u.Exprs[argument].Args) {
					note(u.Exprs[pair].X)
				}
			}
		}
	}
	return used
}

// mayBeOwn reports whether a receiver is not known to be a library's or the runtime's.
func (s *sender) mayBeOwn(receiver *term) bool {
	return receiver.origin() == "" && (receiver.typed == nil || receiver.typed.unit != s.builtins)
}
