package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/analyzers/web"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
)

// componentKinds has the most telling first, which a type of several roles shows in flows.
var componentKinds = []string{"rest_controller", "controller", "repository", "service", "configuration", "component"}

// roles holds the component kinds of Spring's types.
type roles struct {
	ofType          map[analyzers.SymbolID]string
	repositoryNames map[string]bool
}

func (p *projector) collectRoles() {
	p.roles = roles{map[analyzers.SymbolID]string{}, map[string]bool{}}
	for _, t := range p.Spring.Types {
		id, kind := reconcile.SymbolOf(t.Type), strings.TrimPrefix(t.Role, "data_")
		rank, known := slices.Index(componentKinds, kind), slices.Index(componentKinds, p.roles.ofType[id])
		if rank >= 0 && (known < 0 || rank < known) {
			p.roles.ofType[id] = kind
		}
		if kind == "repository" {
			p.roles.repositoryNames[p.Symbol(id).Name] = true
		}
	}
}

// roleAround returns the component kind of the type that declares a symbol, or "".
func (p *projector) roleAround(id analyzers.SymbolID) string {
	if len(p.roles.ofType) == 0 {
		return ""
	}
	for id.Index != analyzers.TopLevel && !p.Symbol(id).IsType {
		id.Index = p.Symbol(id).Parent
	}
	return p.roles.ofType[id]
}

// springType has the fields of all the lists of types.
type springType struct {
	Name             string        `json:"name"`
	Kind             string        `json:"kind,omitempty"`
	Package          string        `json:"package,omitempty"`
	File             string        `json:"file"`
	Line             uint32        `json:"line"`
	Annotations      []string      `json:"annotations,omitempty"`
	ScanBasePackages string        `json:"scan_base_packages,omitempty"`
	Table            string        `json:"table,omitempty"`
	Entity           string        `json:"entity,omitempty"`
	EntityFile       string        `json:"entity_file,omitempty"`
	IDType           string        `json:"id_type,omitempty"`
	Fields           []springField `json:"fields,omitempty"`
}

type springField struct {
	Name     string `json:"name"`
	Type     string `json:"type,omitempty"`
	Required bool   `json:"required,omitempty"`
}

func (p *projector) fileOf(ref web.Ref) string {
	if !ref.Known {
		return ""
	}
	return p.Path(ref.File)
}

// simpleName is "" for an unknown symbol.
func (p *projector) simpleName(ref web.Ref) string {
	if !ref.Known {
		return ""
	}
	return p.Symbol(reconcile.SymbolOf(ref)).Name
}

func (p *projector) springTypes(roles ...string) []springType {
	records := mapped(filtered(p.Spring.Types, func(t web.SpringType) bool { return slices.Contains(roles, t.Role) }), func(t web.SpringType) springType {
		symbol := p.Symbol(reconcile.SymbolOf(t.Type))
		record := springType{
			Name: symbol.Name, Package: p.Files[t.Type.File].Package, File: p.Path(t.Type.File), Line: symbol.Line,
			Annotations: t.Annotations, ScanBasePackages: t.ScanBasePackages, Table: t.Table,
			Entity: cmp.Or(t.EntityName, p.simpleName(t.Entity)), EntityFile: p.fileOf(t.Entity), IDType: t.IDType,
			Fields: mapped(t.Fields, func(field web.Field) springField { return springField(field) }),
		}
		if slices.Contains(componentKinds, t.Role) {
			record.Kind = t.Role
		} else if t.Role == "dto" {
			record.Kind = symbol.Kind
		}
		return record
	})
	slices.SortStableFunc(records, func(a, b springType) int { return strings.Compare(a.Name, b.Name) })
	return records
}

type springEndpoint struct {
	Method      string            `json:"http_method"`
	Path        string            `json:"path"`
	Controller  string            `json:"controller"`
	Handler     string            `json:"method"`
	File        string            `json:"file"`
	Line        uint32            `json:"line"`
	RequestType string            `json:"request_type,omitempty"`
	RequestKind string            `json:"request_kind,omitempty"`
	Consumes    string            `json:"consumes,omitempty"`
	Produces    string            `json:"produces,omitempty"`
	ReturnType  string            `json:"return_type,omitempty"`
	Auth        []authRecord      `json:"auth,omitempty"`
	Parameters  []springParameter `json:"parameters,omitempty"`
}

type springParameter struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Location string `json:"location,omitempty"`
}

func (p *projector) springEndpoint(route *reconcile.Route) springEndpoint {
	handler := p.stepView(route, route.Flow.Steps[0])
	record := springEndpoint{
		Method: route.Method, Path: route.Path, Controller: handler.owner, Handler: handler.name,
		File: p.Path(route.File), Line: route.Line, RequestType: route.RequestType, ReturnType: route.ResponseType,
		Consumes: strings.Join(distinct(route.Consumes), ","), Produces: strings.Join(distinct(route.Produces), ","),
		Auth:       mapped(route.Guards, p.authRecord),
		Parameters: mapped(route.Parameters, func(in web.Parameter) springParameter { return springParameter{in.Name, in.Type, in.Location} }),
	}
	if strings.Contains(record.Consumes, "multipart/") || strings.Contains(record.RequestType, "MultipartFile") {
		record.RequestKind = "multipart"
	} else if record.RequestType != "" {
		record.RequestKind = "body"
	}
	return record
}

type springDependency struct {
	From      string `json:"from"`
	To        string `json:"to"`
	FromFile  string `json:"from_file"`
	ToFile    string `json:"to_file,omitempty"`
	Field     string `json:"field,omitempty"`
	Injection string `json:"injection"`
	Line      uint32 `json:"line"`
}

func (p *projector) springDependencies() []springDependency {
	records := mapped(p.Spring.Injections, func(in web.Injection) springDependency {
		return springDependency{p.simpleName(in.From), cmp.Or(in.ToName, p.simpleName(in.To)), p.Path(in.File), p.fileOf(in.To), in.Field, in.Kind, in.Line}
	})
	slices.SortStableFunc(records, func(a, b springDependency) int {
		return cmp.Or(strings.Compare(a.From, b.From), strings.Compare(a.To, b.To))
	})
	return records
}

type springBean struct {
	Name   string `json:"name"`
	Type   string `json:"type,omitempty"`
	Config string `json:"config,omitempty"`
	File   string `json:"file"`
	Line   uint32 `json:"line"`
	Method string `json:"method_name"`
}

func (p *projector) springBeans() []springBean {
	records := mapped(p.Spring.Beans, func(bean web.Bean) springBean {
		method := p.Symbol(reconcile.SymbolOf(bean.Method))
		return springBean{cmp.Or(bean.Name, method.Name), bean.Type, method.Owner, p.Path(bean.Method.File), method.Line, method.Name}
	})
	slices.SortStableFunc(records, func(a, b springBean) int { return strings.Compare(a.Name, b.Name) })
	return records
}

type springRecord struct {
	Applications []springType       `json:"applications,omitempty"`
	Components   []springType       `json:"components,omitempty"`
	Endpoints    []springEndpoint   `json:"endpoints,omitempty"`
	DTOs         []springType       `json:"dtos,omitempty"`
	Dependencies []springDependency `json:"dependencies,omitempty"`
	Repositories []springType       `json:"repositories,omitempty"`
	Entities     []springType       `json:"entities,omitempty"`
	Beans        []springBean       `json:"beans,omitempty"`
}

func (p *projector) springRecord() springRecord {
	endpoints := filtered(p.endpointsByPath(), func(route *reconcile.Route) bool { return route.Framework == "Spring" })
	return springRecord{
		Applications: p.springTypes("application"), Components: p.springTypes(componentKinds...),
		Endpoints: mapped(endpoints, p.springEndpoint), DTOs: p.springTypes("dto"), Dependencies: p.springDependencies(),
		Repositories: p.springTypes("data_repository"), Entities: p.springTypes("entity"), Beans: p.springBeans(),
	}
}

type serviceDependency struct {
	FromProject string `json:"from_project"`
	ToService   string `json:"to_service"`
	Kind        string `json:"kind"`
	Evidence    string `json:"evidence"`
	Confidence  string `json:"confidence"`
}

// serviceDependencies has a record for each Java file whose client names a service.
func (p *projector) serviceDependencies() []serviceDependency {
	named := filtered(p.Requests, func(r *reconcile.Request) bool { return r.Service != "" && isJava(&p.Files[r.File]) })
	records := mapped(named, func(r *reconcile.Request) serviceDependency {
		return serviceDependency{"", r.Service, "java_service_client", p.Path(r.File), "EXTRACTED"}
	})
	slices.SortStableFunc(records, func(a, b serviceDependency) int { return strings.Compare(a.ToService, b.ToService) })
	return slices.Compact(records)
}
