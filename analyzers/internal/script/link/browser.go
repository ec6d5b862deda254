package link

import (
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// findings are what the passes over the whole project report for one script.
type findings struct {
	Requests    []web.Request
	Routes      []web.Route
	Unsupported []web.Unsupported
}

// findClientsAndPages fills the findings of each unit. That needs the whole
// project, since wrappers and nested routes span files.
func (r *resolver) findClientsAndPages(project *resolve.Project, scripts []*unit) {
	r.findRequests(project, scripts)
	r.findRouterPages(project, scripts)
	r.findFileRoutes(project, scripts)
	r.findNextPages(project, scripts)
}

// unreadRouters are the exports with which other front ends declare their pages.
var unreadRouters = map[string]map[string]bool{
	"@angular/router":        wordSet("Routes provideRouter"),
	"vue-router":             wordSet("createRouter default"),
	"@tanstack/react-router": wordSet("createRouter"),
	"@reach/router":          wordSet("Router"),
	"wouter":                 wordSet("Route"),
}

func (f *findings) addTo(out *web.Findings) {
	out.Requests = append(out.Requests, f.Requests...)
	out.Routes = append(out.Routes, f.Routes...)
	out.Unsupported = append(out.Unsupported, f.Unsupported...)
}
