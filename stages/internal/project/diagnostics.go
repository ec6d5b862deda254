package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/artifacts/system"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
)

// entrypointView is a route in brief.
type entrypointView struct {
	Method     string `json:"http_method"`
	Path       string `json:"path"`
	RouteID    string `json:"route_id"`
	Handler    string `json:"handler,omitempty"`
	File       string `json:"file"`
	Line       uint32 `json:"line"`
	Framework  string `json:"framework"`
	Confidence string `json:"confidence"`
	Reason     string `json:"reason,omitempty"`
}

func (p *projector) entrypointView(route *reconcile.Route) entrypointView {
	sure := routeVerdict(route)
	return entrypointView{
		route.Method, route.Path, p.routeID(route), p.HandlerOf(route), p.Path(route.File), route.Line,
		route.Framework, sure.Confidence, sure.Reason,
	}
}

// weakness says why a flow cannot be relied on, or returns "".
func weakness(route *reconcile.Route) string {
	switch {
	case !route.Handler.Known && route.Inline.Last == 0:
		return "The handler was not found in the project."
	case route.Flow.IsCut:
		return "The search for its steps was cut short."
	case slices.ContainsFunc(route.Flow.Steps, func(step reconcile.Step) bool { return !step.Via.IsCertain() }):
		return "A step is inferred, or is one of several possible targets."
	}
	return ""
}

func (p *projector) weakFlows() []*reconcile.Route {
	return filtered(p.Routes, func(route *reconcile.Route) bool { return weakness(route) != "" })
}

func (p *projector) untestedEndpoints() []*reconcile.Route {
	return filtered(p.endpointsByPath(), func(route *reconcile.Route) bool { return route.Tests == 0 })
}

type unscannedService struct {
	Service   string `json:"service"`
	Contracts int    `json:"contracts"`
	Reason    string `json:"reason"`
}

func (p *projector) unscannedServices() []unscannedService {
	counts := map[string]int{}
	for _, request := range p.Requests {
		if request.Issue == reconcile.UnscannedService {
			counts[request.Provider]++
		}
	}
	return mapped(slices.Sorted(maps.Keys(counts)), func(name string) unscannedService {
		return unscannedService{name, counts[name], "It has no routes in this project."}
	})
}

func itself[T any](record T) T { return record }

func (p *projector) diagnosticLists() document {
	return objectDocument("index/diagnostics.json",
		member{key: "entrypoints", items: reflected(p.Routes, p.entrypointView)},
		member{key: "risky_contracts", items: reflected(p.riskyMatches(), p.matchRecord)},
		member{key: "unscanned_services", items: reflected(p.unscannedServices(), itself)},
		member{key: "endpoints_without_tests", items: reflected(p.untestedEndpoints(), p.springEndpoint)},
		member{key: "weak_flows", items: reflected(p.weakFlows(), func(route *reconcile.Route) entrypointView {
			view := p.entrypointView(route)
			view.Confidence, view.Reason = "PARTIAL", weakness(route)
			return view
		})},
		member{key: "likely_tests", items: p.testMap()})
}

const (
	analyzerFailed = "analyzer_failed"
	checkIssues    = "Read analysis_issues in manifest.json; for timeouts, raise --file-timeout."
)

// finding is a diagnostic with what places it in a family.
type finding struct {
	schema.Diagnostic
	service, routePattern string
	observed              int
}

// collectFindings merges the matches that share an ID: equal calls in one file.
func (p *projector) collectFindings() []*finding {
	byID := map[string]*finding{}
	for _, capability := range p.capabilities() {
		if capability.Coverage == schema.Failed {
			id := "diagnostic:" + schema.WideID(analyzerFailed, capability.Language, capability.ID, "", "").String()
			byID[id] = &finding{observed: 1, Diagnostic: schema.Diagnostic{
				ID: id, Code: analyzerFailed, Title: "No " + capability.ID + " for " + capability.Language,
				Category: "missing_scan_coverage", Severity: "ERROR", Confidence: "EXACT", Resolution: "UNRESOLVED",
				Explanation: capability.Failure, PossibleImpact: "The map lacks this language's " + capability.ID + ".",
				NextChecks: []string{checkIssues},
			}}
		}
	}
	for _, request := range p.Requests {
		match, about := p.matchRecord(request), system.About(request.Issue)
		id := "diagnostic:" + schema.WideID(match.Issue, match.Method, match.Path, match.File, match.BackendFile).String()
		if byID[id] == nil {
			artifacts := []string{match.File, match.BackendFile, strings.TrimSpace(match.Method + " " + match.Path)}
			byID[id] = &finding{service: request.Provider, routePattern: familyPattern(match.Path), Diagnostic: schema.Diagnostic{
				ID: id, Code: match.Issue, Title: about.Title, Category: about.Category, Severity: about.Severity,
				Confidence: cmp.Or(closedConfidence[match.Confidence], "UNKNOWN"), Resolution: about.Resolution,
				Explanation: about.Reason, PossibleImpact: about.Impact, NextChecks: []string{about.Check},
				AffectedArtifacts: slices.Compact(filtered(artifacts, func(name string) bool { return name != "" })),
			}}
		}
		byID[id].observed++
		byID[id].EvidenceIDs = distinct(append(byID[id].EvidenceIDs, match.EvidenceIDs...))
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *finding) int { return strings.Compare(a.ID, b.ID) })
}

var closedConfidence = map[string]string{"RESOLVED": "RESOLVED", "PARTIAL_MATCH": "WEAK"}

func familyPattern(path string) string {
	if first, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/"); rest != "" {
		return "/" + first + "/{variant}"
	}
	return path
}

func (p *projector) diagnostics() []schema.Diagnostic {
	return mapped(p.findings(), func(f *finding) schema.Diagnostic { return f.Diagnostic })
}

func (p *projector) diagnosticFamilies() []*schema.DiagnosticFamily {
	families, byID := []*schema.DiagnosticFamily{}, map[string]*schema.DiagnosticFamily{}
	for _, f := range p.findings() {
		id := "diagnostic-family:" + schema.WideID("family", f.Code, f.service, f.routePattern).String()
		family := byID[id]
		if family == nil {
			family = &schema.DiagnosticFamily{
				FamilyID: id, Code: f.Code, Service: f.service, RoutePattern: f.routePattern, RootCause: f.Explanation,
				NextChecks: f.NextChecks, SuggestedCheck: f.NextChecks[0],
			}
			byID[id], families = family, append(families, family)
		}
		family.Add(&f.Diagnostic, f.observed)
	}
	for _, family := range families {
		family.EvidenceIDs = distinct(family.EvidenceIDs)
	}
	slices.SortFunc(families, func(a, b *schema.DiagnosticFamily) int { return strings.Compare(a.FamilyID, b.FamilyID) })
	return families
}
