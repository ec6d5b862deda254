package golang

import (
	"slices"
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

const (
	// maxCallers bounds how far up the calls a router or a wrapper is followed.
	maxCallers = 6
	serverFuel = 2_000_000
	clientFuel = 40_000
)

// survey finds the routes and the requests of the whole project. It reads only the files that import
// a web package, and the callers of what it finds there. It is made of searches and runs, whose
// results are kept: in a patch it does again only those that the edits concern.
type survey struct {
	*resolver
	each     func(count int, work func(i int))
	project  *resolve.Project
	searches *resolve.Results[[]foundFunction]
	// byIdentity finds the files that kept results name. Only a patch has it.
	byIdentity map[resolve.Digest]fileID

	// involved holds the files that a search has found or a run has read, and sought the names whose callers count.
	involved map[resolve.Digest]bool
	sought   map[string]bool
}

func (r *resolver) runSurvey(project *resolve.Project) {
	s := &survey{
		resolver: r, each: project.Each, project: project, searches: resolve.OpenResults[[]foundFunction](project, "searches"),
		involved: map[resolve.Digest]bool{}, sought: map[string]bool{},
	}
	if r.survey, r.surveyed = s, map[fileID]*web.Findings{}; r.patch == nil {
		s.each(len(r.packages), func(i int) {
			r.classify(r.packages[i])
			r.packages[i].reach = r.newReach(r.packages[i])
		})
	} else {
		s.each, s.byIdentity = resolve.OneByOne, make(map[resolve.Digest]fileID, len(r.own))
		for _, id := range r.own {
			s.byIdentity[r.files[id].identity] = id
		}
	}
	routing, sending := s.usersOfWeb()
	s.newRouteSurvey(routing).findRoutes()
	s.findRequests(sending)
}

func (r *resolver) classify(pkg *goPackage) {
	pkg.isLibrary = pkg.module != nil && pkg.module.path == standardModule || isWebPackage(pkg.path)
	pkg.addresses = sync.OnceValue(func() map[string][]fieldSetting { return r.addressSettings(pkg) })
	pkg.usesWeb = slices.ContainsFunc(pkg.files, func(id fileID) bool {
		return slices.ContainsFunc(r.files[id].imports, func(imported importee) bool { return isWebPackage(imported.path) })
	})
}

func (r *resolver) findingsOf(place web.Place) *web.Findings {
	if r.surveyed[fileID(place.File)] == nil {
		r.surveyed[fileID(place.File)] = &web.Findings{}
	}
	return r.surveyed[fileID(place.File)]
}

func (r *resolver) linkWeb(id fileID, out *web.Findings) {
	if found := r.surveyOf(id); found != nil {
		out.Routes, out.Requests = append(out.Routes, found.Routes...), append(out.Requests, found.Requests...)
	}
	file := &r.files[id]
	for i, imported := range file.imports {
		if name, capability := unsupportedLibrary(imported.path); name != "" && !file.isTest {
			out.Unsupported = append(out.Unsupported, web.Unsupported{Place: resolve.At(id, file.Imports[i].Line), Name: name, Capability: capability})
		}
	}
}

// surveyOf returns the routes and requests that a file reports.
func (r *resolver) surveyOf(id fileID) *web.Findings {
	if r.survey == nil {
		return r.patch.Findings(id)
	}
	return r.surveyed[id]
}

// outermost marks functions and those around them, and returns the top-level
// declarations that were not yet marked.
func (r *resolver) outermost(functions []symbol, marked map[symbol]bool) (roots []symbol) {
	for _, s := range functions {
		for s.Exists() && !marked[s] {
			marked[s] = true
			if r.decl(s).Parent == 0 {
				roots = append(roots, s)
			}
			s.Decl = r.decl(s).Parent
		}
	}
	return roots
}
