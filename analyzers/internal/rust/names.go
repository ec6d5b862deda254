package rust

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// entity is what a name means: a declaration, or else a path outside the project.
type entity struct {
	symbol
	foreign string
}

type namespace uint8

const (
	types namespace = iota // and modules
	values
)

// glob is a use path::*, with the modules and enums that it opens.
type glob struct {
	*facts.Import
	targets, pending []entity
}

type importKey struct {
	imported *facts.Import
	space    namespace
}

const (
	// maxGlobRounds bounds the chain of globs whose own paths come from a glob.
	maxGlobRounds = 6
	maxTwins      = 16
)

// resolveGlobs works in rounds, each of which reads only what the last one found.
func (r *resolver) resolveGlobs(files []*source) {
	files = slices.DeleteFunc(slices.Clone(files), func(file *source) bool { return file.globs == nil })
	for round, changed := 0, true; changed && round < maxGlobRounds; round++ {
		r.project.Each(len(files), func(i int) {
			file, l := files[i], r.newLinker(nil)
			l.resolvingGlobs = true
			for j := range file.Imports {
				for _, g := range file.globs[file.Imports[j].Scope] {
					if g.Import == &file.Imports[j] && !slices.ContainsFunc(g.targets, entity.exists) {
						g.pending, _ = l.followImport(file, g.Import, types)
					}
				}
			}
		})
		changed = false
		for _, file := range files {
			for _, globs := range file.globs {
				for _, g := range globs {
					changed = changed || !slices.Equal(g.targets, g.pending)
					g.targets = g.pending
				}
			}
		}
	}
}

func (s symbol) in(space namespace) bool {
	switch s.decl().Kind {
	case facts.Constructor:
		return true
	case facts.Struct:
		// Only a struct with named fields has no constructor.
		next := int(s.id) + 1 + len(s.src.DeclList(s.decl().TypeParams))
		return space == types || next >= len(s.src.Decls) || s.src.Decls[next].Kind != facts.Field ||
			s.src.Decls[next].Parent != s.id || s.src.Name(facts.DeclID(next)) == "0"
	case facts.Function, facts.Test, facts.Constant:
		return space == values
	case facts.Impl:
		return false
	}
	return space == types
}

func addEntities(found []entity, more ...entity) []entity {
	for _, e := range more {
		if len(found) < maxTwins && !slices.Contains(found, e) {
			found = append(found, e)
		}
	}
	return found
}

// declaredIn returns what a scope declares or imports by name, as far as the
// viewers can see it. Taken says that the name hides the scope's globs.
func (l *linker) declaredIn(scope symbol, name string, space namespace, private bool) (found []entity, taken bool) {
	var foreign []entity
	for _, e := range l.entriesIn(scope, name) {
		if e.imported != nil {
			targets := l.imported(scope.src, e.imported, space)
			taken = taken || slices.ContainsFunc(targets, entity.exists)
			if !private && e.imported.Flags&importPublic == 0 {
				continue
			}
			for _, target := range targets {
				if target.exists() || e.imported.Flags&importConditional != 0 || name == anonymous {
					found = addEntities(found, target)
				} else {
					foreign = addEntities(foreign, target)
				}
			}
		} else if item := (symbol{scope.src, e.decl}); item.in(space) {
			if taken = true; !private && !item.decl().Is(facts.Exported) {
				continue
			}
			if !item.decl().Is(flagOutOfLine) {
				found = addEntities(found, entity{symbol: item})
			}
			for _, file := range scope.src.submodules[e.decl] {
				found = addEntities(found, entity{symbol: symbol{file, 0}})
			}
		}
	}
	// A library's name may live in another namespace, so it yields to the scope's own.
	if len(found) == 0 {
		found = foreign
	}
	return found, taken || len(found) > 0
}

// search is one look-up of a name through a scope and its globs.
type search struct {
	name    string
	space   namespace
	origin  symbol
	visited map[symbol]bool
	found   []entity
	// guess is the name as a glob into a library would bring it.
	guess string
}

func (l *linker) searchScope(s *search, scope, importer symbol) {
	private := scope == importer || s.origin.isInside(scope) && importer.isInside(scope)
	found, taken := l.declaredIn(scope, s.name, s.space, private)
	if s.found == nil {
		s.found = found
	} else {
		s.found = addEntities(s.found, found...)
	}
	if taken && s.name != anonymous || !l.enter() {
		return
	}
	defer l.leave()
	for _, g := range l.globsOf(scope) {
		if !private && g.Flags&importPublic == 0 {
			continue
		}
		for _, target := range g.targets {
			if !target.exists() {
				if guess := target.foreign + "::" + s.name; s.guess == "" || l.modelled(guess, s.space).exists() {
					s.guess = guess
				}
			} else if !s.visited[target.symbol] {
				if s.visited == nil {
					s.visited = map[symbol]bool{}
				}
				s.visited[target.symbol] = true
				l.searchScope(s, target.symbol, scope)
			}
		}
	}
	if len(s.found) == 0 && s.space == types {
		s.found = l.madeByMacro(scope, s.name)
	}
}

// madeByMacro returns a module or a type that nothing declares, but that a
// file or an inherent impl shows to be there.
func (l *linker) madeByMacro(scope symbol, name string) []entity {
	if file := scope.src.adopted[name]; file != nil && scope.id == 0 {
		return []entity{{symbol: symbol{file, 0}}}
	}
	if block := scope.member(name, facts.Impl); block.exists() && !l.resolvingGlobs {
		return []entity{{symbol: block}}
	}
	return nil
}

// lexical looks a name up from a scope outwards, as far as its module.
func (l *linker) lexical(scope symbol, name string, space namespace) []entity {
	s := search{name: name, space: space, origin: scope}
	for {
		if l.searchScope(&s, scope, scope); len(s.found) > 0 && name != anonymous {
			return s.found
		}
		if scope.isModule() {
			break
		}
		scope = scope.parent().scope()
	}
	if name == anonymous {
		return s.found
	}
	if scope.src == l.library && scope.id != 0 {
		return l.lexical(symbol{l.library, 0}, name, space)
	}
	if found := l.externCrate(scope.src.crate, name); found != nil && space == types {
		return found
	}
	if prelude[name] != nil {
		return prelude[name]
	}
	if s.guess != "" && !l.resolvingGlobs {
		return []entity{{foreign: s.guess}}
	}
	return nil
}

// externCrate returns the crate that a name means in every module of a crate.
// That needs no record, since it is part of each file's place.
func (l *linker) externCrate(from *crate, name string) []entity {
	for _, e := range (symbol{from.root, 0}).members(name) {
		if e.imported != nil && e.imported.Flags&importCrate != 0 {
			return l.imported(from.root, e.imported, types)
		}
	}
	return from.dependency(name)
}

func (c *crate) dependency(name string) []entity {
	if c.pkg != nil {
		if found, ok := c.pkg.dependencies[name]; ok && found.crate != nil {
			return []entity{{symbol: symbol{found.crate.root, 0}}}
		} else if ok {
			return []entity{{foreign: found.name}}
		}
	}
	switch name {
	case "std", "core", "alloc":
		return []entity{{foreign: "std"}}
	case "proc_macro":
		return []entity{{foreign: name}}
	}
	return nil
}

// pathStart resolves the first segment of a path.
func (l *linker) pathStart(scope symbol, name string, space namespace) []entity {
	switch name {
	case "crate":
		return []entity{{symbol: symbol{scope.src.crate.root, 0}}}
	case "self", "super":
		return l.pathStep([]entity{{symbol: scope.module()}}, name, space)
	}
	return l.lexical(scope, name, space)
}

// rootedStart resolves ::name.
func (l *linker) rootedStart(from *crate, name string, space namespace) []entity {
	if found := l.externCrate(from, name); found != nil {
		return found
	}
	return l.pathStep([]entity{{symbol: symbol{from.root, 0}}}, name, space)
}

// pathStep resolves a name in modules, enums and paths outside the project.
func (l *linker) pathStep(bases []entity, name string, space namespace) (found []entity) {
	for _, base := range bases {
		switch {
		case !base.exists():
			found = addEntities(found, entity{foreign: base.foreign + "::" + name})
		case name == "self":
			found = addEntities(found, base)
		case name == "super":
			l.readScope(base.module())
			if outer := base.module().super(); outer.exists() {
				found = addEntities(found, entity{symbol: outer})
			}
		case base.isModule() || base.is(facts.Enum):
			s := search{name: name, space: space, origin: base.symbol}
			if l.searchScope(&s, base.symbol, base.symbol); len(s.found) == 0 && s.guess != "" {
				s.found = []entity{{foreign: s.guess}}
			}
			found = addEntities(found, s.found...)
		}
	}
	return found
}

// named returns what a path in a type or an expression names, unless it goes through a type.
func (l *linker) named(file *source, id facts.ExprID, space namespace) []entity {
	key := pathKey{exprRef{file, id}, space}
	found, known := l.paths[key]
	if known || !l.enter() {
		return found
	}
	defer l.leave()
	switch e := &file.Exprs[id]; e.Kind {
	case exprName:
		found = l.pathStart(symbol{file, e.Decl}, file.Str(e.Name), space)
	case exprRooted:
		found = l.rootedStart(file.crate, file.Str(e.Name), space)
	case exprPath:
		found = l.pathStep(l.named(file, e.X, types), file.Str(e.Name), space)
	default:
		return nil
	}
	l.paths[key] = found
	return found
}

// throughType reports whether the base of a path is a type, not a module.
func (l *linker) throughType(file *source, base facts.ExprID) bool {
	bases := l.named(file, base, types)
	if len(bases) == 0 {
		return true
	}
	if bases[0].exists() {
		return !bases[0].isModule()
	}
	name := lastSegment(bases[0].foreign)
	return isCapitalized(name) || prelude[name] != nil && file.Exprs[base].Kind == exprName
}
