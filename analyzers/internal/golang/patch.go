package golang

import (
	"bytes"
	"maps"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// memory is what a patch knows without loading a file.
type memory struct {
	// Packages and IsInvolved have one item for each Go file.
	Packages   []int32
	IsInvolved []bool
	// Clauses, Paths and Importable have one for each package.
	Clauses, Paths []string
	Importable     []bool

	Sought        []string
	RootPath      string
	KnowsRootPath bool
}

// Remember implements resolve.Rememberer.
func (r *resolver) Remember() []byte {
	if r.survey == nil {
		return r.patch.Memory
	}
	m := memory{RootPath: r.modules.rootPath, KnowsRootPath: r.modules.knowsRootPath, Sought: slices.Sorted(maps.Keys(r.survey.sought))}
	for _, id := range r.own {
		m.Packages, m.IsInvolved = append(m.Packages, int32(r.files[id].pkg.index)), append(m.IsInvolved, r.survey.involved[r.files[id].identity])
	}
	for _, pkg := range r.packages {
		m.Clauses, m.Paths, m.Importable = append(m.Clauses, pkg.name), append(m.Paths, pkg.path), append(m.Importable, r.importable[pkg.dir] == pkg)
	}
	return resolve.Memorize(m)
}

// patching is the state of a resolver that loads a package when a name is first looked up in it.
type patching struct {
	resolve.Patch
	project *resolve.Project
	builds  map[buildKey]*build
	// earlier holds the edited files as they were.
	earlier map[fileID]*sourceFile
}

func patch(project *resolve.Project, files []fileID, edits resolve.Patch) resolve.Resolver {
	if len(edits.Before) > resolve.MaxEditsAlone {
		return nil
	}
	m := resolve.Recall[memory](edits)
	edits.Load(slices.Concat(project.AnalyzedBy(manifests.GoMod), project.AnalyzedBy(manifests.GoWork))...)
	r := newBlankResolver(project, files)
	r.patch = &patching{edits, project, map[buildKey]*build{}, map[fileID]*sourceFile{}}
	r.modules.rootPath, r.modules.knowsRootPath, r.importable = m.RootPath, m.KnowsRootPath, map[string]*goPackage{}
	r.groupPackages(project, files, func(i int) string { return m.Clauses[m.Packages[i]] })
	for i, pkg := range r.packages {
		if pkg.path = m.Paths[i]; m.Importable[i] {
			r.importable[pkg.dir] = pkg
		}
	}
	r.addPrelude()
	for _, pkg := range r.prelude {
		r.opened(pkg)
	}
	concernsSurvey := false
	for id, before := range edits.Before {
		if !r.concernsNoOther(id, before) {
			return nil
		}
		place, _ := slices.BinarySearch(files, id)
		concernsSurvey = concernsSurvey || m.IsInvolved[place] || r.joinsSurvey(id, m.Sought)
	}
	if concernsSurvey {
		r.runSurvey(project)
	}
	return r
}

// load gives files their facts, but no tables.
func (r *resolver) load(files []fileID) {
	r.patch.Load(files...)
	for _, id := range files {
		r.files[id].File = r.patch.project.Files[id].File
	}
}

// open completes a package. Its importedBy comes to hold only the opened ones, among which are those of the edited files.
func (r *resolver) open(pkg *goPackage) {
	if !pkg.isPrelude {
		r.load(pkg.files)
		r.assignBuilds(resolve.OneByOne, pkg.files, r.patch.builds)
	}
	r.declare(pkg)
	r.bindImports(pkg)
	pkg.joinImporters()
	r.classify(pkg)
}

// concernsNoOther reports whether an edit leaves alone all that other files see.
func (r *resolver) concernsNoOther(id fileID, before *facts.File) bool {
	now := &r.files[id]
	// Without a module, the names in bodies have a say in the import paths.
	if r.opened(now.pkg).module == nil {
		return false
	}
	edited, earlier, importsNow := *now, r.earlierVersion(id, before), r.importsOf(now.pkg)
	defer func() { *now = edited }()
	*now, r.patch.earlier[id] = *earlier, earlier
	return bytes.Equal(edited.outline(), earlier.outline()) && edited.oddQualifiers() == earlier.oddQualifiers() && maps.Equal(importsNow, r.importsOf(now.pkg))
}

// joinsSurvey reports whether a search may now find a function of a file.
func (r *resolver) joinsSurvey(id fileID, sought []string) bool {
	file := &r.files[id]
	routing, sending := r.webFunctions(id)
	return len(routing)+len(sending) > 0 || slices.ContainsFunc(file.Calls, func(site facts.Site) bool {
		_, isSought := slices.BinarySearch(sought, calleeName(file.File, file.Exprs[site.Expr].X))
		return isSought
	})
}

// Reported implements resolve.Reporter.
func (r *resolver) Reported() map[fileID]*web.Findings { return r.surveyed }

// importsOf returns the imports of a package that tell which interfaces its types
// can meet, and whether it is surveyed.
func (r *resolver) importsOf(pkg *goPackage) map[string]bool {
	paths := map[string]bool{}
	for _, id := range pkg.files {
		for _, imported := range r.files[id].imports {
			if imported.inProject() || isWebPackage(imported.path) {
				paths[imported.path] = true
			}
		}
	}
	return paths
}
