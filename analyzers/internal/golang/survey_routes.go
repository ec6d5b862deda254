package golang

import (
	"maps"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// routeSurvey runs each function that uses a router, and its callers.
type routeSurvey struct {
	*runKeys
	roots   []symbol
	indices map[resolve.Digest]int // of the roots, by their identities
	follows map[symbol]bool
	methods map[string][]symbol
	results *resolve.Results[routeRun]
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
	// Asked names the routing methods that it has looked for, and Answer digests them.
	Asked  []string
	Answer resolve.Digest
}

// surveyRoutes takes a route from the outermost runs that reach it, since they know its mounts.
func (r *resolver) surveyRoutes(project *resolve.Project, functions []symbol) {
	s := r.newRouteSurvey(project, functions)
	runs, machines := make([]routeRun, len(s.roots)), make([]*machine, len(s.roots))
	project.Each(len(runs), func(i int) {
		var isKnown bool
		if runs[i], isKnown = s.results.Earlier(s.of(s.roots[i])); isKnown && runs[i].Answer == s.answer(runs[i].Asked) {
			r.trail.lacksRuns.Store(true)
		} else {
			runs[i], machines[i] = s.run(s.roots[i])
		}
	})
	isInner, reached := s.innerRuns(runs), map[web.Place]bool{}
	mountsUnseen := slices.ContainsFunc(runs, func(run routeRun) bool { return run.MountsUnseen })
	for i, run := range runs {
		for _, place := range run.Registrations {
			reached[place] = reached[place] || !isInner[i]
		}
	}
	routes := make([][]foundRoute, len(runs))
	project.Each(len(runs), func(i int) {
		run, m := runs[i], machines[i]
		if slices.ContainsFunc(run.Registrations, func(place web.Place) bool { return !isInner[i] || !reached[place] }) {
			if isAdrift := mountsUnseen && run.HandsOut; !run.HasRoutes || run.IsAdrift != isAdrift {
				if m == nil {
					run, m = s.run(s.roots[i])
				}
				if isAdrift {
					m.handedOut.isAdrift = true
				}
				run.Routes, run.HasRoutes, run.IsAdrift = m.routes(), true, isAdrift
			}
			routes[i] = run.Routes
		}
		if m != nil {
			run.Asked = slices.Sorted(maps.Keys(m.askedMethods))
			run.Answer = s.answer(run.Asked)
			m.release()
		}
		s.results.Keep(s.of(s.roots[i]), run)
	})
	s.report(routes, isInner, reached)
}

func (r *resolver) newRouteSurvey(project *resolve.Project, functions []symbol) *routeSurvey {
	s := &routeSurvey{
		indices: map[resolve.Digest]int{}, follows: map[symbol]bool{}, methods: map[string][]symbol{},
		results: resolve.OpenResults[routeRun](project, "routes"),
	}
	s.roots = r.outermost(functions, s.follows)
	for level, added := 0, s.roots; level < maxCallers && len(added) > 0; level++ {
		added = r.outermost(r.callersOf(project, added, false), s.follows)
		s.roots = append(s.roots, added...)
	}
	for i, root := range s.roots {
		if s.indices[r.identityOf(root)] = i; r.decl(root).Kind == facts.Method {
			s.methods[r.name(root)] = append(s.methods[r.name(root)], root)
		}
	}
	s.runKeys = r.newRunKeys(s.follows, nil)
	return s
}

// run returns a machine that must be released.
func (s *routeSurvey) run(root symbol) (routeRun, *machine) {
	m := s.newMachine(root, s.follows, serverFuel)
	m.routingMethods, m.askedMethods = s.methods, map[string]bool{}
	m.runRoot(root)
	m.findTargets()
	run := routeRun{MountsUnseen: m.mountsUnseen(), HandsOut: m.handedOut != nil}
	for function := range m.entered {
		if _, isRoot := s.indices[s.identityOf(function)]; isRoot {
			run.Entered = append(run.Entered, s.identityOf(function))
		}
	}
	for e := range m.endpoints {
		run.Registrations = append(run.Registrations, e.Place)
	}
	return run, m
}

// answer digests what routingMethod finds under some names.
func (s *routeSurvey) answer(names []string) (digest resolve.Digest) {
	for _, name := range names {
		if digest = digest.Text(name); len(s.methods[name]) == 1 {
			digest = digest.With(s.of(s.methods[name][0]))
		}
	}
	return digest
}

// innerRuns tells which roots another run has entered. Of two that enter each
// other, the first counts as the outer one.
func (s *routeSurvey) innerRuns(runs []routeRun) []bool {
	isInner := make([]bool, len(runs))
	for outer, run := range runs {
		for _, function := range run.Entered {
			if inner := s.indices[function]; outer < inner || !slices.Contains(runs[inner].Entered, s.identityOf(s.roots[outer])) {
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
