package golang

import (
	"cmp"
	"go/token"
	"slices"
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

const (
	// maxCallers bounds how far up the calls a router or a wrapper is followed.
	maxCallers = 6
	serverFuel = 2_000_000
	clientFuel = 40_000
)

// survey finds the routes and the requests of the whole project. It reads only the
// files that import a web package, and the callers of what it finds there.
func (r *resolver) survey(project *resolve.Project, files []fileID) {
	r.surveyed, r.trail = map[fileID]*web.Findings{}, newSurveyTrail(project, r.files)
	project.Each(len(r.packages), func(i int) {
		r.classify(r.packages[i])
		r.packages[i].reach = r.newReach(r.packages[i])
	})
	routing, sending := make([][]symbol, len(files)), make([][]symbol, len(files))
	project.Each(len(files), func(i int) { routing[i], sending[i] = r.webFunctions(files[i]) })
	r.surveyRoutes(project, slices.Concat(routing...))
	r.surveyRequests(project, slices.Concat(sending...))
}

func (r *resolver) classify(pkg *goPackage) {
	pkg.isLibrary = pkg.module != nil && pkg.module.path == standardModule || isWebPackage(pkg.path)
	pkg.addresses = sync.OnceValue(func() map[string][]fieldSetting {
		r.trail.mark(gaveAddresses, pkg.files...)
		return r.addressSettings(pkg)
	})
	pkg.usesWeb = slices.ContainsFunc(pkg.files, func(id fileID) bool {
		return slices.ContainsFunc(r.files[id].imports, func(imported importee) bool { return isWebPackage(imported.path) })
	})
}

// surveyFrom returns an evaluator that leaves a trail of the files that it looks into.
func (r *resolver) surveyFrom(file fileID) *evaluator {
	e := r.viewFrom(file, r.files[file].build.home)
	e.isSurveying = true
	e.noteRead(file)
	return e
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

// webFunctions returns the functions of a file that use a router, and those that
// make a request.
func (r *resolver) webFunctions(id fileID) (routing, sending []symbol) {
	file := &r.files[id]
	if !file.pkg.usesWeb {
		return nil, nil
	}
	e := r.viewFrom(id, file.build.home)
	defer e.release()
	for _, site := range file.Calls {
		callee := file.Exprs[site.Expr].X
		name := file.Str(file.Exprs[callee].Name)
		if file.Exprs[callee].Kind != facts.Member || !routingNames[name] && senders[name] == nil && verb(name) == "" {
			continue
		}
		e.begin()
		named := e.eval(id, callee)
		library, source := e.origin(named.typ)
		if named.decl.Exists() {
			if library, source = "", cmp.Or(e.files[named.decl.File].Str(e.decl(named.decl).Owner), name); e.isLibrary(named.decl) {
				library = withoutVersion(e.files[named.decl.File].pkg.path)
			}
		}
		owner := symbol{File: id, Decl: site.Owner}
		if found := frameworkOf(library); isSender(library, source, name) {
			sending = append(sending, owner)
		} else if found != nil && !file.isTest && found.makesRouters(source) {
			routing = append(routing, owner)
		}
	}
	return routing, sending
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

// callersOf returns the functions that call any of the given ones, directly or
// through an interface, from their packages or from those that import them.
func (r *resolver) callersOf(project *resolve.Project, functions []symbol, withTests bool) []symbol {
	byName := map[string][]symbol{}
	var files []fileID
	seen := map[*goPackage]bool{}
	add := func(packages ...*goPackage) {
		for _, pkg := range packages {
			if !seen[pkg] {
				seen[pkg], files = true, append(files, pkg.files...)
			}
		}
	}
	for _, s := range functions {
		name, file := r.name(s), &r.files[s.File]
		if name == "main" || name == "init" || r.decl(s).Is(facts.IsTest) {
			continue
		}
		byName[name], r.trail.sought[name] = append(byName[name], s), true
		if add(file.pkg); token.IsExported(name) && !file.isTest {
			add(file.pkg.importedBy...)
		}
	}
	slices.Sort(files)
	r.trail.mark(wasSearched, files...)
	callers := make([][]symbol, len(files))
	project.Each(len(files), func(i int) {
		if withTests || !r.files[files[i]].isTest {
			callers[i] = r.callersIn(files[i], byName)
		}
	})
	return slices.Concat(callers...)
}

func (r *resolver) callersIn(id fileID, byName map[string][]symbol) (callers []symbol) {
	file := &r.files[id]
	var e *evaluator
	for _, site := range file.Calls {
		callee := file.Exprs[site.Expr].X
		wanted := byName[calleeName(file.File, callee)]
		if wanted == nil {
			continue
		}
		if e == nil {
			e = r.viewFrom(id, file.build.home)
		}
		e.begin()
		if target := e.eval(id, callee).decl; target.Exists() && (slices.Contains(wanted, target) || r.decl(target).Is(facts.Abstract) && !e.isLibrary(target)) {
			callers = append(callers, symbol{File: id, Decl: site.Owner})
		}
	}
	if e != nil {
		e.release()
	}
	return callers
}
