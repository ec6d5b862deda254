package golang

import (
	"bytes"
	"maps"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// memory is what a patch knows without loading a file.
type memory struct {
	// Packages has one item for each Go file, and Surveyed goes by their places.
	Packages []int32
	Surveyed map[int]surveyed
	// Clauses, Paths and Importable have one for each package.
	Clauses, Paths []string
	Importable     []bool

	Sought        []string
	RootPath      string
	KnowsRootPath bool
}

// Remember implements resolve.Rememberer.
func (r *resolver) Remember() []byte {
	if r.patch != nil {
		return r.patch.Memory
	}
	m := memory{RootPath: r.modules.rootPath, KnowsRootPath: r.modules.knowsRootPath}
	r.rememberSurvey(&m)
	for _, id := range r.own {
		m.Packages = append(m.Packages, int32(r.files[id].pkg.index))
	}
	for _, pkg := range r.packages {
		m.Clauses, m.Paths, m.Importable = append(m.Clauses, pkg.name), append(m.Paths, pkg.path), append(m.Importable, r.importable[pkg.dir] == pkg)
	}
	return resolve.Memorize(m)
}

// patch returns a resolver that loads a package when a name is first looked up in it.
func patch(project *resolve.Project, files []fileID, edits resolve.Patch) resolve.Resolver {
	if len(edits.Before) > resolve.MaxEditsAlone {
		return nil
	}
	m := resolve.Recall[memory](edits)
	edits.Load(slices.Concat(project.AnalyzedBy(manifests.GoMod), project.AnalyzedBy(manifests.GoWork))...)
	r := newBlankResolver(project, files)
	r.patch = &edits
	r.modules.rootPath, r.modules.knowsRootPath, r.importable = m.RootPath, m.KnowsRootPath, map[string]*goPackage{}
	r.groupPackages(project, files, func(i int) string { return m.Clauses[m.Packages[i]] })
	for i, pkg := range r.packages {
		if pkg.path = m.Paths[i]; m.Importable[i] {
			r.importable[pkg.dir] = pkg
		}
	}
	r.addPrelude()
	builds := map[buildKey]*build{}
	r.open = func(pkg *goPackage) {
		if !pkg.isPrelude {
			edits.Load(pkg.files...)
			for _, id := range pkg.files {
				r.files[id].File = project.Files[id].File
			}
			r.assignBuilds(project, pkg.files, builds)
		}
		r.declare(pkg)
		r.bindImports(pkg)
		r.classify(pkg)
	}
	for _, pkg := range r.prelude {
		r.opened(pkg)
	}
	for id, before := range edits.Before {
		if place, _ := slices.BinarySearch(files, id); !r.concernsNoOther(id, before) || !r.leavesSurveyAlone(id, before, m.Surveyed[place], m.Sought) {
			return nil
		}
	}
	return r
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
	*now = *earlier
	return bytes.Equal(edited.outline(), earlier.outline()) && edited.oddQualifiers() == earlier.oddQualifiers() && maps.Equal(importsNow, r.importsOf(now.pkg))
}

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
