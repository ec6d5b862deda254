package reconcile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/analyzers/web"
	"github.com/goregraph/goregraph/artifacts/system"
	"github.com/goregraph/goregraph/bus"
	"github.com/goregraph/goregraph/stages/internal/reconcile/pattern"
)

// HTTP is what the recognisers found in all files, without test code.
type HTTP struct {
	// Routes holds endpoints and pages, by language, path, file and line.
	Routes []*Route
	// Requests are by file, line, method and path.
	Requests []*Request
	// TestRequests are those of test code, in the same order.
	TestRequests []*Request
	// Markers, Unsupported and the lists of Spring are by file and line.
	Markers     []web.Marker
	Unsupported []web.Unsupported
	Spring      web.Spring
	// EndpointTests holds the requests of each test file, by line.
	EndpointTests map[int32][]EndpointTest
}

// Route is an endpoint or a page.
type Route struct {
	web.Route
	Pattern pattern.Pattern
	// PartlyGuarded says that it is registered several times, and not always with a guard.
	PartlyGuarded bool
	// PossibleCallers are the requests that may end here and are not matched.
	Callers, PossibleCallers []*Request
	// Tests counts those that request it or call its handler.
	Tests int
	Flow  Flow

	module *module
}

// Request is an outgoing call.
type Request struct {
	web.Request
	Match
	// Provider is the service or host that the source names, or "".
	Provider string
	Address  system.Address
	// Usage is the surest of the Ways, which has one for each page that reaches it.
	Usage Usage
	Ways  []Usage

	module *module // the caller's
}

// IsPage tells a page of a front end from an endpoint.
func (r *Route) IsPage() bool { return r.Method == web.PageMethod }

// SymbolOf returns the symbol that a known Ref names.
func SymbolOf(ref web.Ref) analyzers.SymbolID {
	return analyzers.SymbolID{File: ref.File, Index: ref.Index}
}

// LanguageOf returns the language of a file.
func (p *Project) LanguageOf(file int32) string { return p.Files[file].Source.Language }

// NameOf spells a symbol as Owner.name, and an unknown one as "".
func (p *Project) NameOf(ref web.Ref) string {
	if !ref.Known {
		return ""
	}
	symbol := p.Symbol(SymbolOf(ref))
	if symbol.Owner == "" {
		return symbol.Name
	}
	return symbol.Owner + "." + symbol.Name
}

// HandlerOf names the handler of a route, or returns "".
func (p *Project) HandlerOf(route *Route) string {
	return cmp.Or(p.NameOf(route.Handler), route.HandlerName)
}

// inTests also knows a test inside a production file.
func (p *Project) inTests(file int32, around web.Ref) bool {
	if p.Files[file].HoldsTests {
		return true
	}
	for id := SymbolOf(around); around.Known && id.Index != analyzers.TopLevel; id.Index = p.Symbol(id).Parent {
		if p.Symbol(id).IsTest {
			return true
		}
	}
	return false
}

func comparePlaces(a, b web.Place) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

// sortFully breaks ties by the printed form, and drops repeats.
func sortFully[T any](records []T, compare func(a, b T) int) []T {
	whole := func(a, b T) int {
		if order := compare(a, b); order != 0 {
			return order
		}
		return strings.Compare(fmt.Sprintf("%#v", a), fmt.Sprintf("%#v", b))
	}
	slices.SortFunc(records, whole)
	return slices.CompactFunc(records, func(a, b T) bool { return whole(a, b) == 0 })
}

func sortAuth(auth []web.Auth) []web.Auth {
	return sortFully(slices.Clone(auth), func(a, b web.Auth) int {
		return cmp.Or(comparePlaces(a.Place, b.Place), strings.Compare(a.Kind, b.Kind))
	})
}

// collectHTTP joins the findings of all files, and returns the routes of test code.
func (p *Project) collectHTTP() (testRoutes []web.Route) {
	var all web.Findings
	topology := p.Builds.Topology
	for i := range p.Files {
		if found := p.Files[i].Web; found != nil {
			all.Routes, all.Requests = append(all.Routes, found.Routes...), append(all.Requests, found.Requests...)
			p.Markers, p.Unsupported = append(p.Markers, found.Markers...), append(p.Unsupported, found.Unsupported...)
			p.Spring.Types, p.Spring.Beans = append(p.Spring.Types, found.Spring.Types...), append(p.Spring.Beans, found.Spring.Beans...)
			p.Spring.Injections = append(p.Spring.Injections, found.Spring.Injections...)
			for _, gateway := range found.Gateways {
				for _, rule := range gateway.Rules {
					rule.File = p.Path(gateway.File)
					topology.Rules = append(slices.Clip(topology.Rules), rule)
				}
			}
		}
	}
	for _, route := range all.Routes {
		if p.Files[route.File].HoldsTests {
			testRoutes = append(testRoutes, route)
		}
	}
	p.Deployment = DeploymentOf(topology)
	p.collectRoutes(all.Routes)
	p.TestRequests = p.collectRequests(all.Requests)
	p.collectWiring()
	p.assessHTTP()
	return testRoutes
}

// mapHTTP ties requests, tests and flows to the routes.
func (p *Project) mapHTTP(b *bus.Bus, stage *bus.Stage, testRoutes []web.Route) error {
	if len(p.Routes)+len(p.Requests) == 0 {
		return nil
	}
	if err := p.matchRequests(b, stage, p.TestRequests); err != nil {
		return err
	}
	p.linkTests(p.TestRequests, testRoutes)
	return p.traceFlows(b, stage)
}

func (p *Project) traceFlows(b *bus.Bus, stage *bus.Stage) error {
	if len(p.Routes) == 0 {
		return nil
	}
	leads, uncalled := p.newLeads(), sync.OnceValue(p.uncalledRequests)
	usages := make([]map[*Request]Usage, len(p.Routes))
	err := bus.Each(b, stage, len(p.Routes), func(i int) error {
		route := p.Routes[i]
		leads.walk(route, func(whole Flow) {
			if route.Flow = whole.shortened(); route.IsPage() {
				usages[i] = usagesOf(route, whole, uncalled())
			}
		})
		return nil
	})
	for _, ofPage := range usages {
		for request, usage := range ofPage {
			request.Usage.offer(usage)
			request.Ways = append(request.Ways, usage)
		}
	}
	return err
}

// outsideTests sorts the records that lie in production code.
func outsideTests[T any](p *Project, records []T, placeOf func(T) web.Place) []T {
	records = slices.DeleteFunc(records, func(record T) bool { return p.Files[placeOf(record).File].HoldsTests })
	return sortFully(records, func(a, b T) int { return comparePlaces(placeOf(a), placeOf(b)) })
}

func (p *Project) collectWiring() {
	spring := &p.Spring
	spring.Types = slices.DeleteFunc(spring.Types, func(t web.SpringType) bool { return !t.Type.Known })
	spring.Beans = slices.DeleteFunc(spring.Beans, func(b web.Bean) bool { return !b.Method.Known })
	p.Markers = outsideTests(p, p.Markers, func(m web.Marker) web.Place { return m.Place })
	p.Unsupported = outsideTests(p, p.Unsupported, func(u web.Unsupported) web.Place { return u.Place })
	spring.Injections = outsideTests(p, spring.Injections, func(i web.Injection) web.Place { return i.Place })
	spring.Types = outsideTests(p, spring.Types, func(t web.SpringType) web.Place { return p.placeOf(SymbolOf(t.Type)) })
	spring.Beans = outsideTests(p, spring.Beans, func(b web.Bean) web.Place { return p.placeOf(SymbolOf(b.Method)) })
}

func (p *Project) placeOf(id analyzers.SymbolID) web.Place {
	return web.Place{File: id.File, Line: p.Symbol(id).Line}
}

// collectRoutes merges the records that would share an endpoint's ID.
func (p *Project) collectRoutes(found []web.Route) {
	found = slices.DeleteFunc(found, func(r web.Route) bool { return p.Files[r.File].HoldsTests })
	found = sortFully(found, func(a, b web.Route) int {
		return cmp.Or(strings.Compare(p.LanguageOf(a.File), p.LanguageOf(b.File)), strings.Compare(a.Path, b.Path),
			comparePlaces(a.Place, b.Place), strings.Compare(a.Method, b.Method))
	})
	type identity struct {
		web.Place
		method, shape, handler string
	}
	known := make(map[identity]*Route, len(found))
	for _, record := range found {
		record.Method = cmp.Or(record.Method, anyMethod)
		route := &Route{Route: record, Pattern: pattern.Parse(record.Framework, record.Path)}
		id := identity{route.Place, route.Method, route.Pattern.Shape, p.HandlerOf(route)}
		if first := known[id]; first != nil {
			first.PartlyGuarded = first.PartlyGuarded || (len(first.Guards) == 0) != (len(route.Guards) == 0)
			first.Guards = sortAuth(slices.Concat(first.Guards, route.Guards))
			continue
		}
		route.Guards = sortAuth(route.Guards)
		known[id], p.Routes = route, append(p.Routes, route)
	}
}

const anyMethod = "ANY"

// collectRequests merges the records of one call to one address, and returns those of tests.
func (p *Project) collectRequests(found []web.Request) (ofTests []*Request) {
	found = sortFully(found, func(a, b web.Request) int {
		return cmp.Or(comparePlaces(a.Place, b.Place), strings.Compare(a.Method, b.Method), strings.Compare(a.Path, b.Path))
	})
	type identity struct {
		web.Place
		caller                      web.Ref
		method, host, path, service string
	}
	known := make(map[identity]*Request, len(found))
	for _, record := range found {
		request := &Request{Request: record}
		request.Auth, request.Dynamic = sortAuth(record.Auth), record.Dynamic || record.Path == ""
		id := identity{record.Place, record.Caller, record.Method, record.Host, record.Path, record.Service}
		switch first := known[id]; {
		case record.InProcess || p.inTests(record.File, record.Caller):
			ofTests = append(ofTests, request)
		case first != nil:
			first.Auth, first.Query = sortAuth(slices.Concat(first.Auth, record.Auth)), slices.Concat(first.Query, record.Query)
			first.Candidates, first.Dynamic = slices.Concat(first.Candidates, record.Candidates), first.Dynamic || record.Dynamic
		default:
			known[id], p.Requests = request, append(p.Requests, request)
		}
	}
	return ofTests
}
