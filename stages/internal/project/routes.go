package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/web"
	"github.com/goregraph/goregraph/stages/internal/jsonw"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
)

// reflected returns the parts that write one record per item by reflection, for
// lists that grow with the routes and not with the source.
func reflected[T, Record any](items []T, record func(T) Record) []part {
	return perItem(items, func(w *jsonw.Writer, item T) { w.Record(record(item)) })
}

func mapped[T, Record any](items []T, record func(T) Record) []Record {
	records := make([]Record, len(items))
	for i, item := range items {
		records[i] = record(item)
	}
	return records
}

func filtered[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// prepareHTTP fills the tables that the HTTP files share.
func (p *projector) prepareHTTP() {
	p.collectRoles()
	p.routesByFile = map[int32][]*reconcile.Route{}
	for _, route := range p.Routes {
		p.routesByFile[route.File] = append(p.routesByFile[route.File], route)
	}
}

func (p *projector) endpoints() []*reconcile.Route {
	return filtered(p.Routes, func(route *reconcile.Route) bool { return !route.IsPage() })
}

func securityKinds(rules []web.Auth) []string { return distinct(mapped(rules, reconcile.SecurityKind)) }

// appOf returns <name> for a file under apps/<name>/.
func (p *projector) appOf(file int32) string {
	_, inside, _ := strings.Cut("/"+p.Path(file), "/apps/")
	if name, _, nested := strings.Cut(inside, "/"); nested {
		return name
	}
	return "workspace-root"
}

func (p *projector) routeID(route *reconcile.Route) string {
	return p.appOf(route.File) + ":" + route.Path
}

func routeKind(route *reconcile.Route) string {
	if route.IsPage() {
		return "frontend"
	}
	return "backend"
}

const partialPath = "A piece of the path, or where its router is mounted, is not known from the source."

type routeRecord struct {
	Language           string   `json:"language"`
	Framework          string   `json:"framework"`
	FrameworkBound     bool     `json:"framework_bound"`
	Kind               string   `json:"kind"`
	App                string   `json:"app"`
	Package            string   `json:"package,omitempty"`
	RouteID            string   `json:"route_id"`
	Method             string   `json:"http_method"`
	Path               string   `json:"path"`
	Handler            string   `json:"handler,omitempty"`
	RenderedComponents []string `json:"rendered_components,omitempty"`
	File               string   `json:"file"`
	Line               uint32   `json:"line"`
	verdict
	EvidenceIDs []string `json:"evidence_ids"`
}

// verdict is how sure a record is, and why.
type verdict struct {
	Confidence string  `json:"confidence"`
	Score      float64 `json:"confidence_score"`
	Reason     string  `json:"reason,omitempty"`
}

func routeVerdict(route *reconcile.Route) verdict {
	if route.Partial {
		return verdict{"PARTIAL", 0.5, partialPath}
	}
	return verdict{"EXTRACTED", 1, ""}
}

func (p *projector) routeRecord(route *reconcile.Route) routeRecord {
	record := routeRecord{
		Language: p.LanguageOf(route.File), Framework: route.Framework, FrameworkBound: true, Kind: routeKind(route),
		App: p.appOf(route.File), Package: p.Files[route.File].WorkspacePackage, RouteID: p.routeID(route),
		Method: route.Method, Path: route.Path, Handler: p.HandlerOf(route), File: p.Path(route.File), Line: route.Line,
		verdict: routeVerdict(route), EvidenceIDs: p.cite(p.routeEvidence(route)),
	}
	if route.IsPage() {
		for _, name := range append([]string{record.Handler}, mapped(route.Components, p.NameOf)...) {
			if name != "" && !slices.Contains(record.RenderedComponents, name) {
				record.RenderedComponents = append(record.RenderedComponents, name)
			}
		}
	}
	return record
}

type authRecord struct {
	Kind       string `json:"kind"`
	Expression string `json:"expression,omitempty"`
	Source     string `json:"source,omitempty"`
	Confidence string `json:"confidence"`
	File       string `json:"file,omitempty"`
	Line       uint32 `json:"line,omitempty"`
}

func (p *projector) authRecord(auth web.Auth) authRecord {
	record := authRecord{Kind: auth.Kind, Expression: auth.Expression, Source: auth.Source, Confidence: "EXTRACTED", Line: auth.Line}
	if auth.Inferred {
		record.Confidence = "INFERRED"
	}
	if auth.Line > 0 {
		record.File = p.Path(auth.File)
	}
	return record
}

// queryName has no value, which may be a secret.
type queryName struct {
	Name string `json:"name"`
}

type contractRecord struct {
	Language         string       `json:"language"`
	App              string       `json:"app"`
	Package          string       `json:"package,omitempty"`
	Method           string       `json:"http_method"`
	Path             string       `json:"path"`
	RawPath          string       `json:"raw_path,omitempty"`
	Host             string       `json:"host,omitempty"`
	Query            string       `json:"query,omitempty"`
	QueryParams      []queryName  `json:"query_params,omitempty"`
	Auth             []authRecord `json:"auth,omitempty"`
	ResponseFields   []string     `json:"response_fields,omitempty"`
	ServiceCandidate string       `json:"service_candidate,omitempty"`
	UnsafeDynamic    bool         `json:"unsafe_dynamic,omitempty"`
	Candidates       []string     `json:"dynamic_endpoint_candidates,omitempty"`
	Client           string       `json:"client,omitempty"`
	Caller           string       `json:"caller,omitempty"`
	File             string       `json:"file"`
	Line             uint32       `json:"line"`
	verdict
	ConfigurationKeyGroups []string `json:"configuration_key_groups,omitempty"`
	ServiceResolutionKey   string   `json:"service_resolution_key,omitempty"`
	EvidenceIDs            []string `json:"evidence_ids"`
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

func (p *projector) contractRecord(request *reconcile.Request) contractRecord {
	record := contractRecord{
		Language: p.LanguageOf(request.File), App: p.appOf(request.File), Package: p.Files[request.File].WorkspacePackage,
		Method: methodOf(request), Path: request.Path, RawPath: request.Raw, Host: request.Host,
		Query:       strings.Join(distinct(request.Query), "&"),
		QueryParams: mapped(distinct(request.Query), func(name string) queryName { return queryName{name} }),
		Auth:        mapped(request.Auth, p.authRecord), ResponseFields: distinct(request.ResponseFields),
		ServiceCandidate: request.Provider, ServiceResolutionKey: request.ResolutionKey(),
		UnsafeDynamic: request.Dynamic, Candidates: distinct(request.Candidates),
		Client: request.Client, Caller: p.NameOf(request.Caller), File: p.Path(request.File), Line: request.Line,
		verdict: verdict{"EXTRACTED", 1, ""}, ConfigurationKeyGroups: distinct(request.ConfigurationGroups),
		EvidenceIDs: p.cite(p.requestEvidence(request)),
	}
	switch {
	case request.Dynamic:
		record.verdict = verdict{"PARTIAL", 0.4, "The path is not wholly known from the source."}
	case request.Method == "":
		record.verdict = verdict{"PARTIAL", 0.6, "The method is not known from the source."}
	}
	return record
}

func methodOf(request *reconcile.Request) string { return cmp.Or(request.Method, "UNKNOWN") }
