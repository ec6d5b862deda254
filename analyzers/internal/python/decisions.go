package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file works out which lines of a function run for an anonymous request to one route.

// truth is how a test comes out for a route.
type truth uint8

const (
	never     truth = iota
	undecided       // it depends on the route, and how is not known
	sometimes       // it depends on something else, such as a header's value
	always
)

func (a truth) not() truth { return [...]truth{always, undecided, sometimes, never}[a] }

// asked is the route for which a function is read. The zero value is any route.
type asked struct {
	route *web.Route
	// name is the handler's, which is also the endpoint or the action.
	name string
	// isSignedIn says that the request may carry credentials.
	isSignedIn bool
}

func (t *tracer) decide(file resolve.FileID, id facts.ExprID, route asked) truth {
	source := t.facts(file)
	test := &source.Exprs[id]
	switch operands := source.ExprList(test.Args); test.Op {
	case testFree, testCaller:
		return sometimes
	case testSignedIn:
		if route.isSignedIn {
			return sometimes
		}
		return never
	case testNot:
		return t.decide(file, test.X, route).not()
	case testAnd:
		return min(t.decide(file, operands[0], route), t.decide(file, operands[1], route))
	case testOr:
		return min(t.decide(file, operands[0], route).not(), t.decide(file, operands[1], route).not()).not()
	case testEquals, testPrefix:
		return t.matches(route, source.Str(test.Name), t.trace(file, test.X, nil), test.Op == testPrefix)
	}
	return undecided
}

func (t *tracer) matches(route asked, subject string, values *term, byPrefix bool) truth {
	actual, outcome := route.name, never
	switch {
	case route.route == nil:
		return undecided
	case subject == "method" && route.route.Method == "ANY":
		return sometimes
	case subject == "method":
		actual = route.route.Method
	case strings.HasPrefix(subject, "path") && !route.route.Partial:
		actual = route.route.Path
	case strings.HasPrefix(subject, "path") || byPrefix || actual == "":
		return undecided
	}
	for _, value := range t.items(values) {
		wanted := value.one().name
		if subject == "endpoint" {
			wanted = lastName(wanted)
		}
		switch {
		case value.one().nameIn("rest_framework") == "SAFE_METHODS":
			if isSafeMethod(strings.ToLower(actual)) {
				return always
			}
		case value.one().kind != termText || urls.HasHole(wanted):
			outcome = undecided
		case actual == wanted || byPrefix && strings.HasPrefix(actual, wanted):
			return always
		}
	}
	return outcome
}

// inBranches says whether the branches around a line of a function are taken.
func (t *tracer) inBranches(file resolve.FileID, at facts.Site, route asked) truth {
	source, taken := t.body(file), always
	for _, site := range source.Sites {
		if block := &source.Exprs[site.Expr]; site.Role == roleBranch && site.Owner == at.Owner && site.Line <= at.Line && at.Line <= uint32(block.Decl) {
			taken = min(taken, t.decide(file, block.X, route))
		}
	}
	return taken
}

// reaches says whether a line runs: its branches are taken, and no return comes first.
func (t *tracer) reaches(file resolve.FileID, at facts.Site, route asked) truth {
	reached := t.inBranches(file, at, route)
	for _, site := range t.body(file).Sites {
		if site.Role == roleReturn && site.Owner == at.Owner && site.Line < at.Line && reached != never {
			reached = min(reached, t.inBranches(file, site, route).not())
		}
	}
	return reached
}

// grounds is what a test asks about, apart from the route.
type grounds uint8

const (
	noGrounds grounds = iota
	callerGrounds
	otherGrounds
)

// groundsOf returns those of the outermost branch around a line, or else of the returns before it.
func (t *tracer) groundsOf(file resolve.FileID, at facts.Site) (found grounds) {
	source := t.body(file)
	for _, site := range source.Sites {
		if site.Role != roleBranch || site.Owner != at.Owner || site.Line > at.Line {
			continue
		}
		block := &source.Exprs[site.Expr]
		if at.Line <= uint32(block.Decl) {
			if around := groundsFor(source, block.X, true); around != noGrounds {
				return around
			}
		} else if found != callerGrounds && slices.ContainsFunc(source.Sites, func(exit facts.Site) bool {
			return exit.Role == roleReturn && exit.Owner == at.Owner && exit.Line >= site.Line && exit.Line <= uint32(block.Decl)
		}) {
			found = cmp.Or(groundsFor(source, block.X, false), found)
		}
	}
	return found
}

// groundsFor says whether the caller alone can make a test come out in one way.
func groundsFor(source *facts.File, id facts.ExprID, outcome bool) grounds {
	switch test := &source.Exprs[id]; test.Op {
	case testFree:
		return otherGrounds
	case testSignedIn, testCaller:
		return callerGrounds
	case testNot:
		return groundsFor(source, test.X, !outcome)
	case testAnd, testOr:
		operands := source.ExprList(test.Args)
		left, right := groundsFor(source, operands[0], outcome), groundsFor(source, operands[1], outcome)
		if oneSuffices := (test.Op == testOr) == outcome; oneSuffices && (left == callerGrounds || right == callerGrounds) {
			return callerGrounds
		}
		return max(left, right)
	}
	return noGrounds
}

// coveredBy keeps the middleware that can refuse a route. Where that is not
// known, the route is neither guarded by it nor open.
func (t *tracer) coveredBy(guards []web.Auth, route asked) (kept []web.Auth) {
	doubted := false
	for _, guard := range guards {
		refused := always
		if hook, isHook := t.hooks[guard]; isHook {
			refused = never
			for _, site := range hook.refusals {
				reached := t.reaches(hook.file, site, route)
				// A 403 on some other ground, such as a ban or a forged form, asks for no login.
				if reached == sometimes && !slices.Contains(hook.challenges, site) {
					reached = undecided
				}
				refused = max(refused, reached)
			}
		}
		if doubted = doubted || refused == undecided; refused >= sometimes {
			kept = append(kept, guard)
		}
	}
	if doubted {
		return withoutOpenings(kept)
	}
	return kept
}

// chosenPermissions returns the list that a view's get_permissions picks for a
// route: absent for the view's usual one, and an unknown term if it is not decided.
func (t *tracer) chosenPermissions(method resolve.Symbol, route asked) *term {
	source, chosen := t.body(method.File), absent
	for _, site := range source.Sites {
		if site.Owner != method.Decl || site.Role != roleReturn && site.Role != roleChoice {
			continue
		}
		switch t.inBranches(method.File, site, route) {
		case never:
			continue
		case undecided, sometimes:
			return &term{}
		}
		value := t.trace(method.File, site.Expr, nil)
		switch e := &source.Exprs[site.Expr]; {
		case site.Role == roleChoice:
			chosen = value
		case e.Kind == facts.Call && source.Str(e.Name) == choosesPermissions && value.kind == termLibrary:
			return chosen
		case e.Kind == facts.Array && t.iterates(method.File, e):
			list := &source.Exprs[source.Exprs[source.Exprs[source.ExprList(e.Args)[0]].X].X]
			if chosen == absent && source.Str(list.Name) != "permission_classes" {
				return &term{}
			}
			return chosen
		case e.Kind == facts.Either && chosen != absent:
			return chosen
		default:
			return value
		}
	}
	return &term{}
}

// iterates reports whether a display is `[permission() for permission in …]`.
func (t *tracer) iterates(file resolve.FileID, display *facts.Expr) bool {
	source := t.facts(file)
	items := source.ExprList(display.Args)
	return len(items) == 1 && source.Exprs[source.Exprs[items[0]].X].Kind == exprElement
}
