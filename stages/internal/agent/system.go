package agent

import (
	"cmp"

	"github.com/goregraph/goregraph/artifacts/pack"
	"github.com/goregraph/goregraph/artifacts/system"
	"github.com/goregraph/goregraph/artifacts/system/records"
)

// Of a flow, the index lists so many first steps, and then only the stores.
const listedSteps = 12

// ProjectName is what facts and packs call a project.
func ProjectName(project *system.Project) string {
	if project.Path == "." {
		return project.Name
	}
	return project.Path
}

// modeler turns a system into facts.
type modeler struct {
	*Index
	system      *system.System
	records     *records.Records
	isWorkspace bool
	endpoints   map[system.Ref]*Fact
}

// AddSystem adds the routes and requests of a system, and what they lead to.
func (ix *Index) AddSystem(s *system.System, cited *records.Records, isWorkspace bool) {
	m := modeler{ix, s, cited, isWorkspace, map[system.Ref]*Fact{}}
	for i := range s.Services {
		service := &s.Services[i]
		for j := range service.Endpoints {
			m.endpoints[system.Ref{Service: int32(i), Index: int32(j)}] = m.endpoint(int32(i), &service.Endpoints[j])
		}
		for j := range service.Pages {
			m.route(int32(i), "route", &service.Pages[j].Route)
		}
	}
	for i := range s.Matches {
		m.request(&s.Matches[i])
	}
}

func (m *modeler) project(service int32) string {
	return ProjectName(&m.system.Projects[m.system.Services[service].Project])
}

func (m *modeler) symbol(project, kind string, symbol system.Symbol) *Fact {
	if symbol.Line == 0 || symbol.Name == "" {
		return nil
	}
	return m.Add(Fact{Project: project, Kind: kind, Name: symbol.Name, Qualified: symbol.String(), File: symbol.File, Line: symbol.Line, Confidence: "EXACT"})
}

func (m *modeler) route(service int32, kind string, route *system.Route) *Fact {
	return m.Add(Fact{
		Project: m.project(service), Kind: kind, Name: route.Method + " " + route.Path, Qualified: route.Handler.String(), Method: route.Method, Path: route.Path,
		File: route.File, Line: route.Line, Summary: route.Framework, Confidence: "EXTRACTED", Evidence: m.records.RouteEvidence(service, route),
	})
}

func (m *modeler) endpoint(service int32, endpoint *system.Endpoint) *Fact {
	project, kind, handlerKind := m.project(service), "route", "symbol"
	if m.isWorkspace {
		kind, handlerKind = "api_endpoint", "backend_handler"
	}
	fact := m.route(service, kind, &endpoint.Route)
	handler := m.symbol(project, handlerKind, endpoint.Handler)
	m.Link(Edge{fact, handler, "call", endpoint.File, endpoint.Line, "EXTRACTED"}, fact.Evidence...)
	m.flow(service, cmp.Or(handler, fact), endpoint.Flow.Steps)
	for _, test := range endpoint.Tests {
		m.Link(Edge{m.symbol(project, "test", test.Symbol), fact, "test_target", test.File, test.At, "INFERRED"})
	}
	if m.isWorkspace {
		m.auth(service, fact, "endpoint_security", endpoint.Guards)
	}
	return fact
}

func (m *modeler) auth(service int32, of *Fact, kind string, rules []system.Auth) {
	for _, rule := range rules {
		confidence := "EXTRACTED"
		if rule.Inferred {
			confidence = "INFERRED"
		}
		evidence := m.records.AuthEvidence(service, &rule)
		fact := m.Add(Fact{Project: of.Project, Kind: kind, Name: cmp.Or(rule.Security, rule.Kind), File: rule.File, Line: rule.Line, Confidence: confidence, Evidence: evidence})
		m.Link(Edge{of, fact, "requires_auth", rule.File, rule.Line, confidence}, evidence...)
	}
}

func (m *modeler) flow(service int32, start *Fact, steps []system.Step) {
	project, facts := m.project(service), make([]*Fact, len(steps))
	for i := range steps {
		step := &steps[i]
		link := func(edge Edge) {
			if m.lacks(edge) { // most lie on many flows, and their evidence is a hash
				m.Link(edge, m.records.StepEvidence(service, step)...)
			}
		}
		switch {
		case step.Before < 0:
			facts[i] = start
		case pack.IsStore(step):
			facts[i] = m.symbol(project, "persistence", step.Symbol)
			link(Edge{facts[step.Before], facts[i], "persistence", step.Site.File, step.Site.Line, step.Confidence})
		case i < listedSteps && step.IsDeclared:
			facts[i] = m.symbol(project, "symbol", step.Symbol)
			edge := Edge{facts[step.Before], facts[i], "call", step.Site.File, step.Site.Line, step.Confidence}
			if !step.IsCall && step.Name == steps[step.Before].Name {
				edge.From, edge.To, edge.Kind, edge.File, edge.Line = edge.To, edge.From, "implements", step.File, step.Line
			}
			link(edge)
		}
	}
}

func (m *modeler) request(match *system.Match) {
	request, project := m.system.Request(match.Request), m.project(match.Request.Service)
	confidence := system.About(match.Issue).Confidence
	record := Fact{
		Project: project, Kind: "api_contract", Name: pack.RequestLabel(request), Qualified: request.Caller.String(), Method: cmp.Or(request.Method, "ANY"),
		Path: request.Path, File: request.File, Line: request.Line, Summary: request.Client, Confidence: confidence, Evidence: m.records.RequestEvidence(match.Request),
	}
	contract := m.Add(record)
	m.Link(Edge{m.symbol(project, "symbol", request.Caller), contract, "call", request.File, request.Line, "EXTRACTED"}, record.Evidence...)
	m.configure(contract, match.Request.Service, request.ConfigurationGroups)
	target, isMatched := match.Target()
	if !isMatched {
		return
	}
	m.Link(Edge{contract, m.endpoints[target], "http_contract", request.File, request.Line, confidence}, record.Evidence...)
	if record.Kind = "api_consumer"; m.isWorkspace {
		consumer := m.Add(record)
		m.Link(Edge{consumer, m.endpoints[target], "consumes_endpoint", request.File, request.Line, confidence}, record.Evidence...)
		m.auth(match.Request.Service, consumer, "authentication", request.Auth)
	}
}

// configure ties a request to the keys that its client reads, in its own service's resources.
func (m *modeler) configure(contract *Fact, service int32, groups []string) {
	for _, group := range groups {
		for _, key := range m.groups[[2]string{contract.Project, group}] {
			if owner, found := m.system.ServiceOf(m.system.Services[service].Project, key.File); found && owner == service {
				m.Link(Edge{contract, key, "configuration", contract.File, contract.Line, "EXACT"})
			}
		}
	}
}
