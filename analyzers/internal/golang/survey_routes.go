package golang

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// routeSurvey runs each function that uses a router, and its callers.
type routeSurvey struct {
	*round
	roots   []symbol
	indices map[resolve.Digest]int // of the roots, by their identities
}

// routeRun is the result of running one root.
type routeRun struct {
	// Entered are the identities of the roots that it has called.
	Entered                []resolve.Digest
	Registrations          []web.Place
	MountsUnseen, HandsOut bool
	// Routes are worked out only where they count, and depend on IsAdrift.
	Routes              []foundRoute
	HasRoutes, IsAdrift bool
}

// findRoutes takes a route from the outermost runs that reach it, since they know its mounts.
func (s *routeSurvey) findRoutes() {
	results := resolve.OpenResults[run[routeRun]](s.project, "routes")
	runs, stale := recall(s.round, results, s.roots)
	machines := make([]*machine, len(runs))
	s.each(len(stale), func(i int) { runs[stale[i]].Result, machines[stale[i]] = s.run(s.roots[stale[i]]) })
	isInner, reached := s.innerRuns(runs), map[web.Place]bool{}
	mountsUnseen := slices.ContainsFunc(runs, func(run run[routeRun]) bool { return run.Result.MountsUnseen })
	for i, run := range runs {
		for _, place := range run.Result.Registrations {
			reached[place] = reached[place] || !isInner[i]
		}
	}
	routes := make([][]foundRoute, len(runs))
	s.each(len(runs), func(i int) {
		result, m := runs[i].Result, machines[i]
		if slices.ContainsFunc(result.Registrations, func(place web.Place) bool { return !isInner[i] || !reached[place] }) {
			if isAdrift := mountsUnseen && result.HandsOut; !result.HasRoutes || result.IsAdrift != isAdrift {
				if m == nil {
					result, m = s.run(s.roots[i])
				}
				if isAdrift {
					m.handedOut.isAdrift = true
				}
				result.Routes, result.HasRoutes, result.IsAdrift = m.routes(), true, isAdrift
			}
			routes[i] = result.Routes
		}
		if m != nil {
			runs[i] = finish(s.round, s.roots[i], m, result)
		}
	})
	keep(s.round, results, s.roots, runs)
	s.report(routes, isInner, reached)
}

func (s *survey) newRouteSurvey(functions []symbol) *routeSurvey {
	follows := map[symbol]bool{}
	roots := s.outermost(functions, follows)
	for level, added := 0, roots; level < maxCallers && len(added) > 0; level++ {
		added = s.outermost(s.callersOf(added, false), follows)
		roots = append(roots, added...)
	}
	k, indices := s.newRound(0, follows, nil), map[resolve.Digest]int{}
	k.methods = map[string][]symbol{}
	for i, root := range roots {
		if indices[s.identityOf(root)] = i; s.decl(root).Kind == facts.Method {
			k.methods[s.name(root)] = append(k.methods[s.name(root)], root)
		}
	}
	return &routeSurvey{k, roots, indices}
}

// run returns a machine that must be finished.
func (s *routeSurvey) run(root symbol) (routeRun, *machine) {
	m := s.start(root, serverFuel)
	m.findTargets()
	result := routeRun{MountsUnseen: m.mountsUnseen(), HandsOut: m.handedOut != nil}
	for function := range m.entered {
		if _, isRoot := s.indices[s.identityOf(function)]; isRoot {
			result.Entered = append(result.Entered, s.identityOf(function))
		}
	}
	for e := range m.endpoints {
		result.Registrations = append(result.Registrations, e.Place)
	}
	return result, m
}

// innerRuns tells which roots another run has entered. Of two that enter each
// other, the first counts as the outer one.
func (s *routeSurvey) innerRuns(runs []run[routeRun]) []bool {
	isInner := make([]bool, len(runs))
	for outer, run := range runs {
		for _, function := range run.Result.Entered {
			if inner := s.indices[function]; outer < inner || !slices.Contains(runs[inner].Result.Entered, s.identityOf(s.roots[outer])) {
				isInner[inner] = true
			}
		}
	}
	return isInner
}

func (s *routeSurvey) report(routes [][]foundRoute, isInner []bool, reached map[web.Place]bool) {
	mounted := map[web.Place]bool{}
	for i := range s.roots {
		for _, route := range routes[i] {
			mounted[route.Place] = mounted[route.Place] || route.IsMounted && !isInner[i]
		}
	}
	var kept []web.Route
	for i, root := range s.roots {
		// Only a program shows that a router which others mount is also served bare.
		isProgram := s.decl(root).Is(facts.IsMain)
		for _, route := range routes[i] {
			if isInner[i] && !reached[route.Place] && !route.Partial {
				// Its callers did not get this far, so its mounts are unknown.
				route.Partial = true
			} else if isInner[i] || mounted[route.Place] && !route.IsMounted && !isProgram {
				continue
			}
			kept = append(kept, route.Route)
		}
	}
	for _, route := range distinctRoutes(kept) {
		found := s.findingsOf(route.Place)
		found.Routes = append(found.Routes, route)
	}
}

// endpoints yields the registrations of a run.
func (s *serving) endpoints(yield func(*endpoint) bool) {
	for _, r := range s.routers {
		for _, e := range r.endpoints {
			if !yield(e) {
				return
			}
		}
	}
}

// distinctRoutes keeps one record of a route that several runs reach: the one
// with the fewest guards, since each run is a way in.
func distinctRoutes(routes []web.Route) (distinct []web.Route) {
	type key struct {
		web.Place
		method, path string
	}
	indices := map[key]int{}
	for _, route := range routes {
		id := key{route.Place, route.Method, route.Path}
		if at, found := indices[id]; !found {
			indices[id], distinct = len(distinct), append(distinct, route)
		} else if old := &distinct[at]; old.Partial && !route.Partial || old.Partial == route.Partial && len(route.Guards) < len(old.Guards) {
			*old = route
		}
	}
	return distinct
}
