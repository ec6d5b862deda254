package golang

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

type (
	fileID = resolve.FileID
	symbol = resolve.Symbol
)

// resolver holds the tables of a project. None changes once newResolver returns.
type resolver struct {
	// files are indexed by FileID. The prelude's follow those of the project.
	files    []sourceFile
	packages []*goPackage
	// importable is the package that an import of each folder means.
	importable map[string]*goPackage
	prelude    map[string]*goPackage // by import path
	modules    modules
	interfaces interfaceIndex
	ref        func(symbol) web.Ref
	// surveyed holds the routes and requests, by the file that reports them.
	surveyed map[fileID]*web.Findings
	survey   *survey // nil in a patch that it has no part in
	own      []fileID
	patch    *patching // or nil
}

type sourceFile struct {
	*facts.File
	identity resolve.Digest
	name     string
	pkg      *goPackage
	build    *build
	isTest   bool

	imports    []importee     // as File.Imports
	qualifiers map[string]int // indices of imports, by the name that each binds
	dotImports []int

	interfaces []*indexedInterface
	// behindInterfaces is what working out those has read.
	behindInterfaces []resolve.Key
}

func (f *sourceFile) usesCgo() bool {
	return slices.ContainsFunc(f.Imports, func(imported facts.Import) bool { return f.Str(imported.Path) == "C" })
}

// goPackage is the files of one folder that share a package clause.
type goPackage struct {
	path, name, dir string
	identity        resolve.Digest
	module          *module // or nil
	files           []fileID
	// isPrelude marks the description of a package that is not in the project.
	isPrelude bool
	// usesWeb says that a file of the package imports a web package.
	usesWeb bool
	// isLibrary marks a scanned copy of the standard library or of a web package.
	isLibrary bool
	// addresses works out its answer on the first call.
	addresses func() map[string][]fieldSetting
	reach     reach

	// names and methods hold the declarations for all platforms, in file order.
	names   map[string][]symbol
	methods map[string][]symbol // by the name of their type, sorted by their own

	index               int
	imports, importedBy []*goPackage // sorted by index
}

func (pkg *goPackage) joinImporters() {
	for _, imported := range pkg.imports {
		imported.importedBy = append(imported.importedBy, pkg)
	}
}

func newResolver(project *resolve.Project, files []fileID) resolve.Resolver {
	r := newBlankResolver(project, files)
	r.groupPackages(project, files, func(i int) string { return project.Files[files[i]].Str(project.Files[files[i]].Package) })
	r.assignBuilds(project.Each, files, map[buildKey]*build{})
	r.chooseImportable()
	r.addPrelude()
	project.Each(len(r.packages), func(i int) { r.declare(r.packages[i]) })
	r.inferRootPath(project)
	project.Each(len(r.packages), func(i int) { r.bindImports(r.packages[i]) })
	for _, pkg := range r.packages {
		pkg.joinImporters()
	}
	r.indexInterfaces(project)
	r.runSurvey(project)
	return r
}

func newBlankResolver(project *resolve.Project, files []fileID) *resolver {
	r := &resolver{files: make([]sourceFile, len(project.Files)), modules: readModules(project), ref: project.Ref, own: files}
	// An unknown type points at file 0, which must be readable whatever it is.
	r.files[0].File = project.Files[0].File
	return r
}

func (r *resolver) decl(s symbol) *facts.Decl { return &r.files[s.File].Decls[s.Decl] }

// opened returns a package with its tables.
func (r *resolver) opened(pkg *goPackage) *goPackage {
	if pkg.names == nil {
		r.open(pkg)
	}
	return pkg
}

func (r *resolver) name(s symbol) string { return r.files[s.File].Name(s.Decl) }

func (r *resolver) addPackage(pkg *goPackage) *goPackage {
	pkg.index, pkg.identity = len(r.packages), packageIdentity(cmp.Or(pkg.dir, pkg.path), pkg.name)
	r.packages = append(r.packages, pkg)
	return pkg
}

func (r *resolver) groupPackages(project *resolve.Project, files []fileID, clauseOf func(i int) string) {
	byClause := map[[2]string]*goPackage{}
	for i, id := range files {
		file := &project.Files[id]
		dir, name := file.Dir(), clauseOf(i)
		pkg := byClause[[2]string{dir, name}]
		if pkg == nil {
			pkg = r.addPackage(&goPackage{name: name, dir: dir, module: r.modules.around(dir)})
			pkg.path = pkg.module.importPath(dir)
			byClause[[2]string{dir, name}] = pkg
		}
		pkg.files = append(pkg.files, id)
		r.files[id] = sourceFile{File: file.File, identity: file.Identity, name: path.Base(file.Path), pkg: pkg, isTest: strings.HasSuffix(file.Path, "_test.go")}
	}
}

func (r *resolver) assignBuilds(each func(int, func(int)), files []fileID, builds map[buildKey]*build) {
	keys := make([]buildKey, len(files))
	each(len(files), func(i int) {
		file := &r.files[files[i]]
		keys[i] = buildKey{
			constraint: file.Str(file.Constraint), named: platformsOfName(file.name),
			usesCgo:   file.usesCgo(),
			isIgnored: file.name[0] == '_' || file.name[0] == '.',
		}
	})
	var distinct []buildKey
	for i, key := range keys {
		if builds[key] == nil {
			builds[key], distinct = new(build), append(distinct, key)
		}
		r.files[files[i]].build = builds[key]
	}
	each(len(distinct), func(i int) { *builds[distinct[i]] = newBuild(distinct[i]) })
}

// chooseImportable tells a folder's package from the generators and external
// tests that lie beside it.
func (r *resolver) chooseImportable() {
	weights := make([]int, len(r.packages))
	r.importable = make(map[string]*goPackage, len(r.packages))
	for i, pkg := range r.packages {
		for _, id := range pkg.files {
			if file := &r.files[id]; !file.isTest && !file.build.isIgnored() && pkg.name != "" {
				weights[i]++
			}
		}
		if weights[i] == 0 && strings.HasSuffix(pkg.name, "_test") {
			weights[i] = -1
		} else if rival := r.importable[pkg.dir]; rival == nil || weights[i] > weights[rival.index] {
			r.importable[pkg.dir] = pkg
		}
	}
}

// qualifiedPath is the import path as the go command shows it, which ends in
// _test for an external test package. A root folder that has no known path goes
// by the package's name.
func (r *resolver) qualifiedPath(pkg *goPackage) string {
	if pkg.path != "" && strings.HasSuffix(pkg.name, "_test") && r.importable[pkg.dir] != pkg {
		return pkg.path + "_test"
	}
	return cmp.Or(pkg.path, pkg.name)
}

// declare fills a package's tables of names and methods.
func (r *resolver) declare(pkg *goPackage) {
	var named, methods []symbol
	for _, id := range pkg.files {
		decls := r.files[id].Decls
		for i := range decls {
			if decls[i].Is(inPackageScope) {
				named = append(named, symbol{File: id, Decl: facts.DeclID(i)})
			} else if decls[i].Owner != 0 {
				methods = append(methods, symbol{File: id, Decl: facts.DeclID(i)})
			}
		}
	}
	pkg.names = make(map[string][]symbol, len(named)/len(pkg.files))
	for i, s := range named {
		if name := r.name(s); pkg.names[name] == nil {
			pkg.names[name] = named[i : i+1 : i+1]
		} else {
			pkg.names[name] = append(pkg.names[name], s)
		}
	}
	slices.SortStableFunc(methods, func(a, b symbol) int { return strings.Compare(r.name(a), r.name(b)) })
	pkg.methods = map[string][]symbol{}
	for _, method := range methods {
		owner := r.withoutAlias(pkg, r.files[method.File].Str(r.decl(method).Owner))
		pkg.methods[owner] = append(pkg.methods[owner], method)
	}
}

// withoutAlias returns the defined type for which a receiver's name stands.
func (r *resolver) withoutAlias(pkg *goPackage, name string) string {
	const longestChain = 8
	for range longestChain {
		found := pkg.names[name]
		if len(found) != 1 || !r.decl(found[0]).Is(isAlias) {
			break
		}
		file := &r.files[found[0].File]
		target := &file.Exprs[r.decl(found[0]).Type]
		if target.Kind == facts.Unary {
			target = &file.Exprs[target.X]
		}
		if target.Kind != facts.Ident {
			break
		}
		name = file.Str(target.Name)
	}
	return name
}

// methodsNamed returns the declarations of one method of a package-level type.
func (e *evaluator) methodsNamed(pkg *goPackage, owner, name string) []symbol {
	methods := e.methodsOf(pkg, owner)
	start, _ := slices.BinarySearchFunc(methods, name, func(s symbol, name string) int { return strings.Compare(e.name(s), name) })
	end := start
	for end < len(methods) && e.name(methods[end]) == name {
		end++
	}
	e.sees(methods[start:end])
	return methods[start:end]
}
