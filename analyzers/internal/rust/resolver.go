package rust

import (
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// resolver holds the tables, which do not change once it is built.
type resolver struct {
	project *resolve.Project
	sources []*source // by FileID
	library *source
	std     standardTypes
	// index is read through the methods in reads.go.
	index implIndex
	webTables
}

// source is a file with its place in a crate and its names.
type source struct {
	*facts.File
	id   resolve.FileID // NoFile for the library
	path string
	// identity digests the path, and place the crate and the modules around the file as well.
	identity, place resolve.Digest

	crate      *crate
	parent     symbol // the module that holds this one; none for a crate's root
	modulePath string
	holdsTests bool
	// ownsFolder says that the files of submodules lie beside this one.
	ownsFolder bool

	names      map[nameKey][]entry
	globs      map[facts.DeclID][]*glob
	outOfLine  []facts.DeclID
	submodules map[facts.DeclID][]*source
	// adopted has the submodules that no mod item declares.
	adopted map[string]*source
	impls   []*impl // in the order of their declarations
	// firstFunctions and firstForeignTraits have the names that no earlier file has put into the index.
	firstFunctions, firstForeignTraits []string

	bodiesOnce sync.Once
	bodyIndex  *bodyIndex
	// found is what the recognisers that read the whole project report with this file.
	found web.Findings
}

// symbol is a declaration. With id 0 it is the module of a whole file.
type symbol struct {
	src *source
	id  facts.DeclID
}

func (s symbol) exists() bool      { return s.src != nil }
func (s symbol) decl() *facts.Decl { return &s.src.Decls[s.id] }
func (s symbol) name() string      { return s.src.Name(s.id) }
func (s symbol) parent() symbol    { return symbol{s.src, s.decl().Parent} }
func (s symbol) inProject() bool   { return s.src != nil && s.src.id != resolve.NoFile }
func (s symbol) isModule() bool    { return s.src != nil && (s.id == 0 || s.is(facts.Module)) }

func (s symbol) is(kind facts.DeclKind) bool { return s.src != nil && s.decl().Kind == kind }

func (s symbol) isFunction() bool {
	return s.is(facts.Function) || s.is(facts.Method) || s.is(facts.Test)
}

func (s symbol) public() resolve.Symbol { return resolve.Symbol{File: s.src.id, Decl: s.id} }

// members returns the entries of a name in a type, a trait or an impl. For a module, see entriesIn.
func (s symbol) members(name string) []entry { return s.src.names[nameKey{s.id, name}] }

// member returns the first member of a name and a kind.
func (s symbol) member(name string, kind facts.DeclKind) symbol {
	if s.src != nil {
		for _, e := range s.members(name) {
			if s.src.Decls[e.decl].Kind == kind {
				return symbol{s.src, e.decl}
			}
		}
	}
	return symbol{}
}

type nameKey struct {
	holder facts.DeclID
	name   string
}

// entry is a declaration, or else an import.
type entry struct {
	decl     facts.DeclID
	imported *facts.Import
}

// anonymous is the name under which a trait is in scope without its own name.
const anonymous = "_"

func newResolver(project *resolve.Project, files []resolve.FileID) resolve.Resolver {
	r := &resolver{project: project, sources: make([]*source, len(project.Files))}
	all := make([]*source, len(files)+1)
	project.Each(len(all), func(i int) {
		if i == len(files) {
			all[i] = newSource(libraryFacts(), resolve.NoFile, "")
			r.library = all[i]
			return
		}
		file := &project.Files[files[i]]
		all[i] = newSource(file.File, files[i], file.Path)
		r.sources[files[i]], all[i].identity = all[i], file.Identity
	})
	r.library.crate = &crate{root: r.library}
	r.std = findStandardTypes(r.library)
	r.buildModuleTree(all[:len(files)])
	r.resolveGlobs(all)
	project.Each(len(all), func(i int) { r.newLinker(nil).readImpls(all[i]) })
	r.index = indexImpls(all)
	r.readWeb(all[:len(files)])
	return r
}

func newSource(file *facts.File, id resolve.FileID, path string) *source {
	s := &source{File: file, id: id, path: path, names: make(map[nameKey][]entry, len(file.Imports)+len(file.Decls)/8)}
	add := func(holder facts.DeclID, name string, e entry) {
		key := nameKey{holder, name}
		s.names[key] = append(s.names[key], e)
	}
	for i := range s.Decls {
		switch decl := &s.Decls[i]; decl.Kind {
		case facts.Variable, facts.Param, facts.TypeParam, facts.Lambda, facts.Namespace:
		case facts.Impl:
			if self, _ := s.withoutArguments(decl.Type); decl.Supers == 0 && s.Exprs[self].Kind == exprName {
				add(decl.Parent, s.Str(decl.Name), entry{decl: facts.DeclID(i)})
			}
		default:
			if decl.Name != 0 {
				add(decl.Parent, s.Str(decl.Name), entry{decl: facts.DeclID(i)})
			}
			if decl.Is(flagOutOfLine) {
				s.outOfLine = append(s.outOfLine, facts.DeclID(i))
			}
		}
	}
	for i := range s.Imports {
		imported := &s.Imports[i]
		if imported.Flags&importGlob != 0 {
			if s.globs == nil {
				s.globs = map[facts.DeclID][]*glob{}
			}
			s.globs[imported.Scope] = append(s.globs[imported.Scope], &glob{Import: imported})
			continue
		}
		alias := s.Str(imported.Alias)
		add(imported.Scope, alias, entry{imported: imported})
		if imported.Alias != imported.Name && isCapitalized(alias) {
			add(imported.Scope, anonymous, entry{imported: imported})
		}
	}
	return s
}

// annotations yields the attributes of a declaration that have a name.
func (s symbol) annotations(name string) func(func(arguments []facts.ExprID) bool) {
	return func(yield func([]facts.ExprID) bool) {
		for _, id := range s.src.ExprList(s.decl().Annotations) {
			if e := &s.src.Exprs[id]; s.src.exprName(e.X) == name && !yield(s.src.ExprList(e.Args)) {
				return
			}
		}
	}
}

func (s *source) exprName(id facts.ExprID) string { return s.Str(s.Exprs[id].Name) }

// withoutArguments splits X::<Args>.
func (s *source) withoutArguments(id facts.ExprID) (facts.ExprID, []facts.ExprID) {
	if e := &s.Exprs[id]; e.Kind == facts.Generic {
		return e.X, s.ExprList(e.Args)
	}
	return id, nil
}
