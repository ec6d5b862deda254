package rust

import (
	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// linker answers questions for one file. What it remembers is its own, so that
// no answer depends on which files were linked before.
type linker struct {
	*resolver
	// reads is nil while the tables are built. Else it has what is looked at outside the linked file.
	reads  *resolve.Reads
	linked *source

	imports     map[importKey][]entity
	paths       map[pathKey][]entity
	types       map[exprRef]*ty
	traitScopes map[traitInScope]bool
	frame

	depth, steps int
	// resolvingGlobs says that some globs may still be unresolved.
	resolvingGlobs bool
}

// frame has the types of values: those of the linked file, or those of a
// macro's rule for one call of it.
type frame struct {
	file       *source
	dense      []valueSlot // by ExprID
	sparse     map[facts.ExprID]*valueSlot
	callees    map[facts.ExprID]*callee
	arguments  bindings
	expansions int
}

func (f *frame) slot(id facts.ExprID) *valueSlot {
	if f.sparse == nil {
		return &f.dense[id]
	}
	if f.sparse[id] == nil {
		f.sparse[id] = new(valueSlot)
	}
	return f.sparse[id]
}

type exprRef struct {
	file *source
	id   facts.ExprID
}

type pathKey struct {
	exprRef
	space namespace
}

type valueSlot struct {
	t     *ty
	known bool
}

// The bounds on one question: how deep it goes, and how much it does in all.
const (
	maxDepth = 400
	maxSteps = 50_000
)

// newLinker returns a linker for the values of a file, or with nil for declarations alone.
func (r *resolver) newLinker(file *source) *linker {
	l := &linker{resolver: r, imports: map[importKey][]entity{}}
	size := 0
	if file != nil {
		size = len(file.Calls)
		l.frame = frame{file: file, dense: make([]valueSlot, len(file.Exprs)), callees: make(map[facts.ExprID]*callee, size)}
		l.traitScopes = map[traitInScope]bool{}
	}
	l.paths, l.types = make(map[pathKey][]entity, size), make(map[exprRef]*ty, size)
	return l
}

// enter reports whether a recursion may go on. If so, leave must follow.
func (l *linker) enter() bool {
	if l.depth == 0 {
		l.steps = 0
	}
	if l.steps++; l.depth >= maxDepth || l.steps > maxSteps {
		return false
	}
	l.depth++
	return true
}

func (l *linker) leave() { l.depth-- }

// Link reports the imports, the calls and the dispatch relations of a file.
func (r *resolver) Link(id resolve.FileID, out *resolve.Links) {
	file := r.sources[id]
	l := r.newLinker(file)
	l.reads, l.linked = out.Reads, file
	out.Package, out.HoldsTests = file.modulePath, file.holdsTests
	l.linkImports(file, out)
	l.linkDispatch(file, out)
	for _, site := range file.Calls {
		l.linkCall(file, site, out)
	}
	l.linkWeb(file, &out.Web)
}

func (l *linker) linkCall(file *source, site facts.Site, out *resolve.Links) {
	call := resolve.Call{Owner: site.Owner, Line: site.Line}
	if site.Role == roleUnparsed {
		call.Name = file.exprName(site.Expr)
		call.Binding = l.notFound(call.Name).binding
		out.Calls = append(out.Calls, call)
		return
	}
	found := l.calleeOf(file, site.Expr)
	if found.builds {
		return
	}
	function, _ := file.withoutArguments(file.Exprs[site.Expr].X)
	call.Name, call.Binding = file.exprName(function), found.binding
	for _, c := range found.candidates {
		if call.Binding <= resolve.Inferred {
			call.Target = c.public()
		} else if call.Binding == resolve.Ambiguous && c.inProject() {
			call.Candidates = append(call.Candidates, c.public())
		}
	}
	out.Calls = append(out.Calls, call)
}

func (l *linker) linkImports(file *source, out *resolve.Links) {
	add := func(name string, target resolve.FileID, line uint32) {
		if target != file.id {
			out.Imports = append(out.Imports, resolve.Import{Type: "imports", Name: name, Target: target, Line: line})
		}
	}
	for _, id := range file.outOfLine {
		for _, child := range file.submodules[id] {
			add(file.Name(id), child.id, file.Decls[id].Line)
		}
	}
	for i := range file.Imports {
		imported := &file.Imports[i]
		targets := l.importTargets(file, imported)
		for _, target := range targets {
			add(file.Str(imported.Path), target, imported.Line)
		}
		if len(targets) == 0 {
			add(file.Str(imported.Path), resolve.NoFile, imported.Line)
		}
	}
}

// importTargets returns the files that define what is imported, or else the
// module that it is taken from.
func (l *linker) importTargets(file *source, imported *facts.Import) (targets []resolve.FileID) {
	collect := func(found []entity) {
		for _, e := range found {
			if e.inProject() {
				targets = append(targets, e.src.id)
			}
		}
	}
	collect(l.imported(file, imported, types))
	if imported.Flags&importGlob == 0 {
		collect(l.imported(file, imported, values))
	}
	if len(targets) == 0 {
		_, through := l.followImport(file, imported, types)
		collect(through)
	}
	return targets
}

func (l *linker) linkDispatch(file *source, out *resolve.Links) {
	add := func(relation string, from, to symbol) {
		if to.inProject() {
			out.Dispatch = append(out.Dispatch, resolve.Dispatch{Type: relation, From: from.public(), To: to.public()})
		}
	}
	for _, block := range file.impls {
		if !block.trait.isTrait() {
			continue
		}
		l.readBlock(block)
		// The block stands in for a type that the project does not declare.
		from := block.symbol
		if block.self.inProject() && !block.self.isTrait() {
			from = block.self.def
		}
		add(resolve.Implements, from, block.trait.def)
		for _, item := range block.items {
			if item.is(facts.Method) {
				add(resolve.Overrides, item, block.trait.def.member(item.name(), facts.Method))
			}
		}
	}
	for i := range file.Decls {
		if trait := (symbol{file, facts.DeclID(i)}); trait.is(facts.Trait) {
			for _, super := range l.writtenList(file, file.ExprList(trait.decl().Supers)) {
				if super.isTrait() {
					add(resolve.Extends, trait, super.def)
				}
			}
		}
	}
}
