package rust

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// bodyIndex sorts a file's sites by the function or closure that runs them.
type bodyIndex struct {
	calls       map[facts.DeclID][]facts.Site // in the order in which they run
	closures    map[facts.DeclID][]facts.DeclID
	assertions  map[facts.DeclID][]facts.ExprID
	assignments map[facts.DeclID][]facts.ExprID // by the local
	edits       map[facts.DeclID][]facts.ExprID // the calls that change a local's text
	lines       map[facts.ExprID]uint32         // of calls
}

// bodies builds the index on first use, so that only the files of a web application pay for it.
func (s *source) bodies() *bodyIndex {
	s.bodiesOnce.Do(func() {
		index := &bodyIndex{
			calls: map[facts.DeclID][]facts.Site{}, closures: map[facts.DeclID][]facts.DeclID{},
			assertions: map[facts.DeclID][]facts.ExprID{}, assignments: map[facts.DeclID][]facts.ExprID{},
			edits: map[facts.DeclID][]facts.ExprID{}, lines: make(map[facts.ExprID]uint32, len(s.Calls)),
		}
		for _, site := range s.Calls {
			if body := (symbol{s, site.Owner}).body().id; site.Role != roleUnparsed {
				index.calls[body], index.lines[site.Expr] = append(index.calls[body], site), site.Line
			}
			if callee := &s.Exprs[s.function(site.Expr)]; callee.Kind == exprMethod && editingMethods[s.Str(callee.Name)] && s.Exprs[callee.X].Kind == facts.Ident {
				local := s.Exprs[callee.X].Decl
				index.edits[local] = append(index.edits[local], site.Expr)
			}
		}
		for i := range s.Decls {
			if closure := (symbol{s, facts.DeclID(i)}); closure.is(facts.Lambda) && !closure.decl().Is(flagMacroRule) {
				body := closure.parent().body().id
				index.closures[body] = append(index.closures[body], closure.id)
			}
		}
		for _, site := range s.Sites {
			switch site.Role {
			case roleAssigned:
				index.assignments[site.Owner] = append(index.assignments[site.Owner], site.Expr)
			case roleStatusAssertion:
				body := symbol{s, site.Owner}.body().id
				index.assertions[body] = append(index.assertions[body], site.Expr)
			}
		}
		s.bodyIndex = index
	})
	return s.bodyIndex
}

// body returns the function, closure or constant at or around a declaration.
func (s symbol) body() symbol {
	for s.id != 0 && !s.isFunction() && !s.is(facts.Lambda) && !s.is(facts.Constant) {
		s = s.parent()
	}
	return s
}

// item is like body, and goes on past closures. The rule of a macro is an item.
func (s symbol) item() symbol {
	for s = s.body(); s.is(facts.Lambda) && !s.decl().Is(flagMacroRule); {
		s = s.parent().body()
	}
	return s
}

func (s symbol) isTestCode() bool {
	for ; s.id != 0; s = s.parent() {
		if s.decl().Is(flagTestOnly | facts.IsTest) {
			return true
		}
	}
	return s.src.holdsTests
}

// target returns the one function of the project that a call runs. A trait's
// method leads on to its only impl.
func (l *linker) target(found *callee) symbol {
	if found.binding > resolve.Inferred || found.builds || len(found.candidates) != 1 || !found.candidates[0].inProject() {
		return symbol{}
	}
	function := found.candidates[0].symbol
	if use := l.useOf(function.parent()); use.only != nil {
		if own := use.only.member(function.name(), facts.Method); own.exists() {
			return own
		}
	}
	return function
}

// itemsCalling returns, in the order of the source, the items with a call that
// has one of the names and is accepted.
func (r *resolver) itemsCalling(files []*source, names map[string]bool, accept func(*linker, facts.Site) bool) []symbol {
	found := make([][]symbol, len(files))
	r.project.Each(len(files), func(i int) {
		var l *linker
		file, seen := files[i], map[symbol]bool{}
		for _, site := range file.Calls {
			if site.Role == roleUnparsed || !names[file.calledName(site.Expr)] {
				continue
			}
			if l == nil {
				l = r.newSparseLinker(file)
			}
			if item := (symbol{file, site.Owner}).item(); item.id != 0 && !seen[item] && accept(l, site) {
				found[i], seen[item] = append(found[i], item), true
			}
		}
	})
	return slices.Concat(found...)
}

// callersOf returns the items that call one of the functions.
func (r *resolver) callersOf(files []*source, functions []symbol) []symbol {
	names, wanted := map[string]bool{}, map[symbol]bool{}
	for _, function := range functions {
		names[function.name()], wanted[function] = true, true
	}
	return r.itemsCalling(files, names, func(l *linker, site facts.Site) bool {
		return wanted[l.target(l.calleeOf(l.file, site.Expr))]
	})
}

// newSparseLinker returns a linker that is asked about few of a file's values.
func (r *resolver) newSparseLinker(file *source) *linker {
	l := r.newLinker(nil)
	l.frame = frame{file: file, sparse: map[facts.ExprID]*valueSlot{}, callees: map[facts.ExprID]*callee{}}
	l.traitScopes = map[traitInScope]bool{}
	return l
}

// linkers gives each file its own linker, for work that crosses files.
type linkers struct {
	*resolver
	byFile map[*source]*linker
}

func (r *resolver) newLinkers() linkers { return linkers{r, map[*source]*linker{}} }

func (all linkers) in(file *source) *linker {
	if all.byFile[file] == nil {
		all.byFile[file] = all.newSparseLinker(file)
	}
	return all.byFile[file]
}
