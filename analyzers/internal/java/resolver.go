package java

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// resolver holds the classes of a project and of the library table.
type resolver struct {
	units map[resolve.FileID]*unit
	// packages maps a package and a simple name to the top-level classes of that name.
	packages map[string]map[string][]*class
	// nestedNames spares most names the search through supertypes.
	nestedNames map[string]bool
	// methodNames are those that the project declares.
	methodNames census
	// modulePackages lists the packages of each module that a module-info.java names.
	modulePackages map[string][]string
	// all holds the project's units in path order, and then the library's.
	all []*unit
	// shelf is set in a patch, where it holds the files that are not loaded yet.
	shelf *shelf
	// district is set in a patch that links some modules whole.
	district *district
	// layout digests what any file may depend on without a record; see layoutOf.
	layout resolve.Digest
	// web is nil for a project that uses none of the frameworks.
	web *webIndex
}

// newBlankResolver makes a unit for each file, with its module and without its classes.
func newBlankResolver(project *resolve.Project, files []resolve.FileID, packageOf func(i int) string) *resolver {
	r := &resolver{
		units: make(map[resolve.FileID]*unit, len(files)), packages: map[string]map[string][]*class{},
		nestedNames: map[string]bool{}, methodNames: census{added: map[string]tally{}}, modulePackages: map[string][]string{},
	}
	for i, id := range files {
		file := &project.Files[id]
		r.units[id] = &unit{File: file.File, id: id, path: file.Path, pkg: packageOf(i), identity: file.Identity}
		r.all = append(r.all, r.units[id])
	}
	assignModules(project, r.all)
	for range libraryPackages() {
		r.all = append(r.all, &unit{id: resolve.NoFile})
	}
	return r
}

func newResolver(project *resolve.Project, files []resolve.FileID) resolve.Resolver {
	r := newBlankResolver(project, files, func(i int) string { return project.Files[files[i]].Str(project.Files[files[i]].Package) })
	r.buildTables(project, r.all)
	for _, u := range r.all[:len(files)] {
		r.methodNames.add(u.id, u.File, 1)
	}
	r.indexWeb(project, r.all[:len(files)])
	r.layout = r.layoutOf(modulesOf(r.all[:len(files)]))
	return r
}

// buildTables works in phases, on units that end with the library's. Each reads
// what the earlier ones wrote to any file, and writes only to the file in hand.
func (r *resolver) buildTables(project *resolve.Project, units []*unit) {
	each := func(work func(*unit)) { project.Each(len(units), func(i int) { work(units[i]) }) }

	project.Each(len(units), func(i int) {
		if u := units[i]; u.isLibrary() {
			u.File = libraryPackages()[i-len(units)+len(libraryPackages())]()
			u.pkg = u.Str(u.Package)
		}
		units[i].declareMembers()
	})
	for _, u := range units {
		r.register(u)
	}
	each(r.resolveImports)
	each(r.setSupers)
	each(func(u *unit) {
		s := reader{resolver: r}.scopeOf(u)
		s.resolveBounds()
		s.resolveSignatures()
	})
	each(func(u *unit) {
		for _, c := range u.classes {
			c.collectAncestors()
			c.indexMethods()
		}
	})
	for _, u := range units {
		for _, c := range u.classes {
			c.shaped()
		}
	}
}

func (r *resolver) setSupers(u *unit) {
	s := scope{reader: reader{resolver: r}, unit: u, pendingSupers: map[*class][]*jtype{}}
	for _, c := range u.classes {
		c.supers = s.supersOf(c)
	}
	u.hasSupers = true
}

func (r *resolver) register(u *unit) {
	for _, c := range u.classes {
		switch {
		case c.decl.Is(local):
		case c.outer != nil:
			r.nestedNames[c.name] = true
		default:
			if r.packages[u.pkg] == nil {
				r.packages[u.pkg] = map[string][]*class{}
			}
			r.packages[u.pkg][c.name] = append(r.packages[u.pkg][c.name], c)
		}
	}
	if name := u.moduleName(); name != "" && !slices.Contains(r.modulePackages[name], u.pkg) {
		r.modulePackages[name] = append(r.modulePackages[name], u.pkg)
	}
}
