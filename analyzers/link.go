package analyzers

import (
	"fmt"
	"slices"

	"github.com/sourcegraph/conc/panics"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// Input is one file of a project. Facts is nil where there is no analyzer.
type Input struct {
	Path     string
	Analyzer Analyzer
	Facts    *Facts
	// Earlier is for Relink: the links of the last scan, with the files numbered as the inputs are.
	Earlier *File
}

// Linker binds the names of one project, against tables that no longer change.
type Linker struct {
	project   resolve.Project
	inputs    []Input
	members   map[*resolve.Language][]resolve.FileID
	resolvers []resolve.Resolver // by file
	listed    [][]facts.DeclID   // by file; a symbol's index is its place here
	// views are the project as each language sees it whose tables were built.
	views map[*resolve.Language]*view
	// trails has one for each file, of which Link fills the reads.
	trails []trail

	// The rest is set by Relink.
	earlier          *Memory
	patched          map[resolve.FileID]File
	pending          []int
	manifestsChanged bool
}

// view is a project whose Lookups are those of linking, once the tables are built.
type view struct {
	resolve.Project
	ofTables resolve.Lookups
}

var blankFacts = facts.NewBuilder().Finish()

// NewLinker builds the tables of every language from inputs in path order. The
// function each must call work for 0 to count-1, on any workers, and then return.
func NewLinker(inputs []Input, each func(count int, work func(i int))) *Linker {
	l := newBlankLinker(inputs, each, func(input *Input) bool { return input.Facts != nil })
	each(len(inputs), func(i int) {
		if inputs[i].Facts != nil {
			l.admit(resolve.FileID(i), inputs[i].Facts)
		}
	})
	for _, family := range languages {
		l.buildTables(family)
	}
	return l
}

func newBlankLinker(inputs []Input, each func(int, func(int)), isAnalyzed func(*Input) bool) *Linker {
	l := &Linker{
		project: resolve.Project{Files: make([]resolve.File, len(inputs)), Each: passingPanicsOn(each)},
		inputs:  inputs, members: map[*resolve.Language][]resolve.FileID{}, views: map[*resolve.Language]*view{},
		resolvers: make([]resolve.Resolver, len(inputs)), listed: make([][]facts.DeclID, len(inputs)), trails: make([]trail, len(inputs)),
	}
	l.project.Ref = l.ref
	for i := range inputs {
		input := &inputs[i]
		if l.project.Files[i] = (resolve.File{File: blankFacts, Path: input.Path, Identity: identityOf(input.Path)}); isAnalyzed(input) {
			l.project.Files[i].Analyzer = input.Analyzer.Name()
			l.members[input.Analyzer.family] = append(l.members[input.Analyzer.family], resolve.FileID(i))
		}
	}
	return l
}

// admit gives a file its facts.
func (l *Linker) admit(file resolve.FileID, found *Facts) {
	l.project.Files[file].File = found.file
	for id, decl := range found.file.Decls {
		if decl.Is(facts.Listed) && decl.Name != 0 {
			l.listed[file] = append(l.listed[file], facts.DeclID(id))
		}
	}
}

// sees reports whether a language may read the facts of a file.
func sees(family *resolve.Language, file Analyzer) bool {
	return file.family == family || file.family != nil && file.family.NewResolver == nil || slices.Contains(family.Reads, file.Name())
}

// viewOf hides the code of other languages, so that a language links alike
// whether or not that code is loaded.
func (l *Linker) viewOf(family *resolve.Language, lookups resolve.Lookups) *view {
	view := view{l.project, lookups}
	view.Files, view.Lookups = slices.Clone(view.Files), lookups
	for i := range view.Files {
		if !sees(family, l.inputs[i].Analyzer) {
			view.Files[i].File = blankFacts
		}
	}
	return &view
}

func (l *Linker) buildTables(family *resolve.Language) {
	files := l.members[family]
	if len(files) == 0 || family.NewResolver == nil {
		return
	}
	view := l.viewOf(family, resolve.NewLookups(len(files)))
	if l.earlier != nil {
		view.Archive.Earlier = l.earlier.languages[nameOf(family)].Results
	}
	var resolver resolve.Resolver
	if crash := panics.Try(func() { resolver = family.NewResolver(&view.Project, files) }); crash != nil {
		resolver, view.Archive = failedResolver{}, resolve.Archive{}
	}
	view.Lookups, l.views[family] = resolve.NewLookups(len(files)), view
	for _, file := range files {
		l.resolvers[file] = resolver
	}
}

// passingPanicsOn carries a panic from a worker to the resolver that gave it
// the work, so that it costs one language its links and not the scan.
func passingPanicsOn(each func(int, func(int))) func(int, func(int)) {
	return func(count int, work func(int)) {
		var catcher panics.Catcher
		each(count, func(i int) { catcher.Try(func() { work(i) }) })
		catcher.Repanic()
	}
}

// failedResolver gives each file of its language a problem. It does not say
// which panic came first, since that depends on the schedule.
type failedResolver struct{}

func (failedResolver) Link(resolve.FileID, *resolve.Links) {
	panic("the tables of this language could not be built")
}

// Link returns the linked file at an index. It is safe for concurrent use. If a
// resolver fails, the file keeps its symbols and gets a problem.
func (l *Linker) Link(index int) File {
	file := resolve.FileID(index)
	linked, isPatched := l.patched[file]
	if isPatched {
		return linked
	}
	links := resolve.Links{Reads: l.project.NewReads()}
	crash := panics.Try(func() {
		if resolver := l.resolvers[file]; resolver != nil {
			links.Calls = make([]resolve.Call, 0, len(l.project.Files[file].Calls))
			resolver.Link(file, &links)
		}
		linked = l.assemble(file, &links)
	})
	if crash != nil {
		linked = l.assemble(file, &resolve.Links{})
		linked.Problems = append(linked.Problems, describeProblem(facts.Crashed, 0, fmt.Sprint(crash.Value)))
		links.Reads.Anything()
	}
	if _, isTracked := l.resolvers[file].(resolve.Tracker); isTracked {
		l.trails[file].reads = readsOf(&linked, links.Reads)
	}
	return linked
}

// symbolID returns NoSymbol for a declaration that is not listed.
func (l *Linker) symbolID(symbol resolve.Symbol) SymbolID {
	if symbol.Exists() {
		if index, found := slices.BinarySearch(l.listed[symbol.File], symbol.Decl); found {
			return SymbolID{int32(symbol.File), int32(index)}
		}
	}
	return NoSymbol
}

// enclosing returns the index of the innermost symbol at or around a declaration.
func (l *Linker) enclosing(file resolve.FileID, decl facts.DeclID) int32 {
	decls := l.project.Files[file].Decls
	for ; decl != 0; decl = decls[decl].Parent {
		if decls[decl].Is(facts.Listed) && decls[decl].Name != 0 {
			return l.symbolID(resolve.Symbol{File: file, Decl: decl}).Index
		}
	}
	return TopLevel
}

func (l *Linker) ref(symbol resolve.Symbol) web.Ref {
	if symbol.Exists() {
		if index := l.enclosing(symbol.File, symbol.Decl); index != TopLevel {
			return web.Ref{File: int32(symbol.File), Index: index, Known: true}
		}
	}
	return web.Ref{}
}

func describeProblem(kind facts.ProblemKind, line uint32, detail string) Problem {
	problem := Problem{Line: line}
	switch kind {
	case facts.SyntaxError:
		problem.Code, problem.Message = "syntax_error", "syntax error, or syntax that the parser does not know"
	case facts.TooDeep:
		problem.Code, problem.Message = "nesting_too_deep", fmt.Sprintf("nested deeper than %d levels", facts.MaxDepth)
	case facts.Minified:
		problem.Code, problem.Message = "minified", fmt.Sprintf("mostly lines of over %d bytes, so not analysed", minifiedLineBytes)
	case facts.Timeout:
		problem.Code, problem.Message = "timeout", "parsing took longer than the time allowed for a file"
	case facts.Crashed:
		problem.Code, problem.Message = "analyzer_failed", "the analyzer failed"
	}
	if detail != "" {
		problem.Message += ": " + detail
	}
	return problem
}
