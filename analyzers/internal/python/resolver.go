package python

import (
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// resolver holds the tables that all Link calls share.
type resolver struct {
	layout
	project *resolve.Project
	tables  []fileTables // by file
	// callable holds the name of everything that a call could reach in the project.
	callable         symbolNames
	calls, testCalls callsByName
	web              webTables
}

type fileTables struct {
	dir *folder
	// key is read by whatever enters the file.
	key resolve.Key
	// names holds the variables of the module (owner 0) and of its classes.
	names map[memberName]facts.DeclID
	// fixtures holds the pytest fixtures that are given a name of their own.
	fixtures map[memberName]facts.DeclID
	imports  []importTarget // as File.Imports
	stars    []star         // last first
	exports  exports
	uses     libraries
	symbols  []resolve.Digest // their names
	// commonNames stand for the names with too many calls, of which the first is in this file.
	commonNames []resolve.Key
}

type star struct {
	importTarget
	path string
}

type memberName struct {
	owner facts.DeclID
	name  string
}

func newResolver(project *resolve.Project, files []resolve.FileID) resolve.Resolver {
	r := &resolver{
		layout: newLayout(project, files), project: project,
		tables: make([]fileTables, len(project.Files)),
	}
	project.Each(len(files), func(i int) { r.index(files[i]) })
	symbols := 0
	for _, file := range files {
		symbols += len(r.tables[file].symbols)
	}
	r.callable = newSymbolNames(symbols)
	project.Each(len(files), func(i int) {
		r.markPackages(files[i])
		for _, name := range r.tables[files[i]].symbols {
			r.callable.add(name, files[i])
		}
	})
	project.Each(len(files), func(i int) {
		tables, imports := &r.tables[files[i]], project.Files[files[i]].Imports
		tables.imports = make([]importTarget, len(imports))
		for at := range slices.Backward(imports) {
			tables.imports[at] = r.resolveImport(files[i], &imports[at])
			if imports[at].Flags&importStar != 0 {
				tables.stars = append(tables.stars, star{tables.imports[at], project.Files[files[i]].Str(imports[at].Path)})
			}
		}
		tables.uses = r.librariesOf(files[i])
	})
	r.indexCalls(files)
	r.indexWeb(files)
	return r
}

func (r *resolver) index(file resolve.FileID) {
	source, tables := &r.project.Files[file], &r.tables[file]
	tables.dir, tables.key = r.folders[source.Dir()], keyOf(ofFile, source.Identity)
	members, symbols := 0, 0
	for i := range source.Decls {
		if decl := &source.Decls[i]; isMember(decl) {
			members++
		} else if decl.Is(facts.Listed) {
			symbols++
		}
	}
	tables.names, tables.symbols = make(map[memberName]facts.DeclID, members), make([]resolve.Digest, 0, symbols)
	for i := range source.Decls {
		id, decl := facts.DeclID(i), &source.Decls[i]
		if isMember(decl) {
			tables.names[memberName{decl.Parent, source.Name(id)}] = id
		}
		if decl.Is(facts.Listed) {
			tables.symbols = append(tables.symbols, digestOf(source.Name(id)))
		}
		if decl.Is(isFixture) {
			tables.addFixture(source.File, id)
		}
	}
	tables.exports = readExports(source.File, tables.names[memberName{0, exportList}])
}

// isMember reports whether a declaration is a name of its module or its class.
func isMember(decl *facts.Decl) bool {
	return decl.Kind == facts.Field || decl.Kind == facts.Variable && decl.Parent == 0 && !decl.Is(isHidden)
}

// Link implements resolve.Resolver.
func (r *resolver) Link(file resolve.FileID, out *resolve.Links) {
	source := &r.project.Files[file]
	out.Package, out.HoldsTests = r.tables[file].dir.moduleName(source.Path), holdsTests(source.Path)
	l := newLinker(r, file, out.Reads)
	defer l.release()
	// Routes have lines and are read from whole functions.
	l.readsBodies = file == r.web.reporter && r.web.uses&(usesFastAPI|usesFlask) != 0
	l.reportImports(out)
	for _, site := range source.Calls {
		l.reportCall(site, out)
	}
	for id := range source.Decls {
		switch source.Decls[id].Kind {
		case facts.Class:
			l.reportBases(resolve.Symbol{File: file, Decl: facts.DeclID(id)}, out)
		case facts.Method:
			l.reportOverrides(resolve.Symbol{File: file, Decl: facts.DeclID(id)}, out)
		}
	}
	l.reportWeb(&out.Web, file == r.web.reporter)
}

func holdsTests(filePath string) bool {
	dir, name := path.Split("/" + filePath)
	return strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py") || strings.HasSuffix(name, "_tests.py") ||
		name == "tests.py" || name == "test.py" || name == "conftest.py" ||
		strings.Contains(dir, "/tests/") || strings.Contains(dir, "/test/")
}
