package project

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/analyzers/web"
	"github.com/goregraph/goregraph/artifacts/system"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
)

// modeler turns a reconciled project into a system of its modules.
type modeler struct {
	*projector
	// serviceOf holds each file's service.
	serviceOf []int32
	routes    map[*reconcile.Route]system.Ref
	requests  map[*reconcile.Request]system.Ref
	// stores holds the entity and table of each repository, by its service and name.
	stores map[storeKey][2]string
	types  map[typeKey]int32
}

type typeKey struct {
	service int32
	system.Symbol
}

type storeKey struct {
	service int32
	name    string
}

// Model returns the project as a system, without its matches.
func Model(project *reconcile.Project) *system.System {
	own := system.Project{Path: ".", Name: project.Name, Status: system.Indexed, Deployment: project.Deployment}
	m := &modeler{
		projector: &projector{Project: project, system: &system.System{Projects: []system.Project{own}, Settings: project.Settings}},
		routes:    map[*reconcile.Route]system.Ref{}, requests: map[*reconcile.Request]system.Ref{},
		types: map[typeKey]int32{},
	}
	for _, c := range m.capabilities() {
		if own := &m.system.Projects[0]; c.SourceClass == "code" {
			own.Coverage = append(own.Coverage, system.Coverage{Language: c.Language, Capability: c.ID, Level: c.Coverage})
		}
	}
	m.collectRoles()
	m.addServices()
	m.collectStores()
	routes := slices.SortedStableFunc(slices.Values(m.Routes), func(a, b *reconcile.Route) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	m.number(routes)
	tests := m.endpointTests()
	for _, route := range routes {
		if service := m.serviceAt(route.File); route.IsPage() {
			service.Pages = append(service.Pages, system.Page{Route: m.route(route), ID: m.routeID(route)})
		} else {
			service.Endpoints = append(service.Endpoints, m.endpoint(route, tests[route]))
		}
	}
	for _, request := range m.Requests {
		service := m.serviceAt(request.File)
		service.Requests = append(service.Requests, m.request(request))
	}
	for _, marker := range m.Markers {
		service, at := m.serviceAt(marker.File), system.Place{File: m.Path(marker.File), Line: marker.Line}
		service.Markers = append(service.Markers, system.Marker{Place: at, Capability: marker.Capability, Kind: marker.Kind, Framework: marker.Framework})
	}
	return m.system
}

func (p *projector) storedModel() document {
	return document{name: system.FileName, whole: func(out io.Writer) error {
		_, err := out.Write(p.system.Encode())
		return err
	}}
}

func (m *modeler) serviceAt(file int32) *system.Service { return &m.system.Services[m.serviceOf[file]] }

// number gives each route and request its Ref, since flows name them before they are added.
func (m *modeler) number(routes []*reconcile.Route) {
	counts := make([]struct{ endpoints, pages, requests int32 }, len(m.system.Services))
	for _, route := range routes {
		service := m.serviceOf[route.File]
		count := &counts[service].endpoints
		if route.IsPage() {
			count = &counts[service].pages
		}
		m.routes[route] = system.Ref{Service: service, Index: *count}
		*count++
	}
	for _, request := range m.Requests {
		service := m.serviceOf[request.File]
		m.requests[request] = system.Ref{Service: service, Index: counts[service].requests}
		counts[service].requests++
	}
}

func (m *modeler) collectStores() {
	tables := map[web.Ref]string{}
	for _, t := range m.Spring.Types {
		if t.Role == "entity" {
			tables[t.Type] = t.Table
		}
	}
	m.stores = map[storeKey][2]string{}
	for _, t := range m.Spring.Types {
		if t.Role == "data_repository" {
			m.stores[storeKey{m.serviceOf[t.Type.File], m.simpleName(t.Type)}] = [2]string{cmp.Or(t.EntityName, m.simpleName(t.Entity)), tables[t.Entity]}
		}
	}
}

func (p *projector) place(at web.Place) system.Place {
	if at.Line == 0 {
		return system.Place{}
	}
	return system.Place{File: p.Path(at.File), Line: at.Line}
}

func (m *modeler) symbol(ref web.Ref) system.Symbol {
	if !ref.Known {
		return system.Symbol{}
	}
	symbol := m.Symbol(reconcile.SymbolOf(ref))
	return system.Symbol{Place: system.Place{File: m.Path(ref.File), Line: symbol.Line}, Owner: symbol.Owner, Name: symbol.Name}
}

func (p *projector) auth(rule web.Auth) system.Auth {
	return system.Auth{
		Place: p.place(rule.Place), Kind: rule.Kind, Security: reconcile.SecurityKind(rule),
		Expression: rule.Expression, Source: rule.Source, Inferred: rule.Inferred,
	}
}

func (m *modeler) route(route *reconcile.Route) system.Route {
	record := system.Route{
		Place: m.place(route.Place), Language: m.LanguageOf(route.File), Framework: route.Framework, Method: route.Method,
		Path: route.Path, Template: route.Pattern.Template, Shape: route.Pattern.Shape, Partial: route.Partial,
		Handler: m.symbol(route.Handler), InlineFirst: route.Inline.First, InlineLast: route.Inline.Last, Guards: mapped(route.Guards, m.auth),
		Flow: system.Flow{Steps: m.steps(route, route.Flow.Steps), IsCut: route.Flow.IsCut || route.Flow.Omitted > 0, Unbound: int32(route.Flow.Unbound)},
	}
	record.Handler.Name = cmp.Or(record.Handler.Name, route.HandlerName)
	return record
}

func (m *modeler) steps(route *reconcile.Route, steps []reconcile.Step) []system.Step {
	return mapped(steps, func(step reconcile.Step) system.Step {
		view := m.stepView(route, step)
		record := system.Step{
			Symbol:     system.Symbol{Place: system.Place{File: m.Path(view.file), Line: view.line}, Owner: view.owner, Name: view.name},
			IsDeclared: step.Symbol != analyzers.NoSymbol, Kind: view.kind, Before: step.Before, Site: m.place(step.Site),
			Confidence: ways[step.Via][0], Reason: ways[step.Via][1],
			IsCall: step.Via == reconcile.ViaCall || step.Via == reconcile.ViaInferredCall, IsQuery: step.Marker != nil,
		}
		if step.Request != nil {
			record.Request = m.requests[step.Request]
		}
		if record.IsQuery {
			store := m.stores[storeKey{m.serviceOf[view.file], view.owner}]
			record.Entity, record.Table = store[0], store[1]
		}
		return record
	})
}

func (m *modeler) endpoint(route *reconcile.Route, tests []system.Test) system.Endpoint {
	return system.Endpoint{
		Route: m.route(route), PartlyGuarded: route.PartlyGuarded, Tests: tests,
		Parameters: mapped(route.Parameters, func(in web.Parameter) system.Parameter {
			return system.Parameter{Name: in.Name, Location: cmp.Or(in.Location, "unknown"), Type: in.Type, Required: in.Required}
		}),
		RequestType: route.RequestType, ResponseType: route.ResponseType, Consumes: distinct(route.Consumes), Produces: distinct(route.Produces),
		RequestFields: fields(route.RequestFields()), ResponseFields: fields(route.ResponseFields()),
		Types:    mapped(route.Types, func(t web.Type) int32 { return m.typeIndex(m.serviceOf[route.File], t) }),
		Statuses: mapped(route.Statuses, func(status int) int32 { return int32(status) }),
	}
}

func fields(of []web.Field) []system.Field {
	return mapped(of, func(field web.Field) system.Field { return system.Field(field) })
}

// typeIndex lists a type with a service, once.
func (m *modeler) typeIndex(service int32, t web.Type) int32 {
	key := typeKey{service, system.Symbol{Place: m.place(t.Place), Name: t.Name}}
	index, known := m.types[key]
	if types := &m.system.Services[service].Types; !known {
		index = int32(len(*types))
		m.types[key], *types = index, append(*types, system.Type{Symbol: key.Symbol, Fields: fields(t.Fields)})
	}
	return index
}

// endpointTests returns the tests that request each route or call its handler, by file and line.
func (m *modeler) endpointTests() map[*reconcile.Route][]system.Test {
	byHandler := map[analyzers.SymbolID][]*reconcile.Route{}
	for _, route := range m.Routes {
		if route.Handler.Known && route.Inline.Last == 0 {
			byHandler[reconcile.SymbolOf(route.Handler)] = append(byHandler[reconcile.SymbolOf(route.Handler)], route)
		}
	}
	tests := map[*reconcile.Route][]system.Test{}
	for file := int32(0); int(file) < len(m.Files) && len(m.Routes) > 0; file++ {
		test := func(index int32, at uint32, inferred bool) system.Test {
			symbol := m.symbol(web.Ref{File: file, Index: index, Known: index != analyzers.TopLevel})
			symbol.File = m.Path(file)
			return system.Test{Symbol: symbol, At: at, Inferred: inferred}
		}
		for _, link := range m.EndpointTests[file] {
			record := test(link.Test, link.Line, link.Inferred)
			record.OverHTTP, record.ExpectedStatus = true, int32(link.ExpectedStatus)
			tests[link.Route] = append(tests[link.Route], record)
		}
		for _, link := range m.Files[file].Tests {
			for _, route := range byHandler[link.To] {
				tests[route] = append(tests[route], test(link.Test, link.Line, link.Inferred))
			}
		}
	}
	return tests
}

func (m *modeler) request(request *reconcile.Request) system.Request {
	record := system.Request{
		Place: m.place(request.Place), Language: m.LanguageOf(request.File), Client: request.Client, Caller: m.symbol(request.Caller),
		Method: request.Method, Host: request.Host, Path: request.Path, Raw: request.Raw, Query: distinct(request.Query),
		Dynamic: request.Dynamic, Candidates: distinct(request.Candidates), Service: request.Service, Auth: mapped(request.Auth, m.auth),
		ConfigurationGroups: distinct(request.ConfigurationGroups), ResponseFields: distinct(request.ResponseFields),
		Address: request.Address,
	}
	for _, way := range request.Ways {
		use := system.PageUse{Page: m.routes[way.Page], Steps: m.steps(way.Page, way.Steps), IsNear: way.IsNear}
		if record.Pages = append(record.Pages, use); way.Page == request.Usage.Page {
			last := len(record.Pages) - 1
			record.Pages[0], record.Pages[last] = use, record.Pages[0]
		}
	}
	return record
}
