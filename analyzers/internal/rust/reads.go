package rust

import (
	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// This file has the only ways from a linker to another file's names and to the index
// of impls. Each records its question, and the outline of every file whose declarations it
// hands out, so that whoever holds a declaration may look at all that SameOutline compares.
// A file's module is no such declaration: else all would read the outline of lib.rs.

// The keys that belong to a file. Offers has what each stands for.
const (
	ofModule = iota
	ofImports
	ofOuterImpls
)

func (s *source) key(part int) resolve.Key { return s.identity.Number(part).Key() }

// nameKey is that of a name at the top of a file.
func (s *source) nameKey(name string) resolve.Key { return s.identity.Text(name).Key() }

// The tables that go by a name alone.
const (
	ofMethods = iota + 1
	ofMacros
	ofForeignTraits
)

func traitKey(trait symbol) resolve.Key {
	return trait.src.identity.Text(trait.name()).Flag(true).Key()
}

// records reports whether a look at a file needs a record. The library never changes.
func (l *linker) records(file *source) bool {
	return l.reads != nil && file != l.linked && file != l.library
}

func (l *linker) readOutline(file *source) {
	if file != nil && l.records(file) {
		l.reads.Outline(file.id)
	}
}

func (l *linker) readType(t *ty) {
	if t == nil {
		return
	}
	l.readOutline(t.def.src)
	for _, arg := range t.args {
		l.readType(arg)
	}
	for _, twin := range t.twins {
		l.readOutline(twin.src)
	}
}

func (l *linker) readBlock(block *impl) {
	if l.reads != nil && block.inProject() {
		l.readOutline(block.src)
		l.readType(block.self)
		l.readType(block.trait)
	}
}

// readScope records a file's place in its crate, and the globs of one of its scopes.
func (l *linker) readScope(scope symbol) {
	switch file := scope.src; {
	case !l.records(file):
	case scope.id == 0:
		l.reads.Entry(file.key(ofModule))
	case scope.is(facts.Namespace):
		l.reads.Body(file.id)
	case scope.is(facts.Module):
		l.reads.Entry(file.key(ofImports))
		fallthrough
	default:
		l.reads.Outline(file.id)
	}
}

// entriesIn returns what a scope has under a name.
func (l *linker) entriesIn(scope symbol, name string) []entry {
	file, entries := scope.src, scope.members(name)
	switch {
	case !l.records(file):
	case scope.id != 0:
		l.readScope(scope)
	default:
		l.reads.Entry(file.nameKey(name))
		for _, e := range entries {
			if e.imported == nil && !file.Decls[e.decl].Is(flagOutOfLine) {
				l.reads.Outline(file.id)
			}
		}
	}
	return entries
}

func (l *linker) globsOf(scope symbol) []*glob {
	l.readScope(scope)
	return scope.src.globs[scope.id]
}

// importsOf returns the imports of a scope's whole file.
func (l *linker) importsOf(scope symbol) []facts.Import {
	if l.readScope(scope); l.records(scope.src) {
		l.reads.Entry(scope.src.key(ofImports))
	}
	return scope.src.Imports
}

func (l *linker) readMethodName(name string) {
	if l.reads != nil {
		l.reads.Entry(resolve.KeyOf(ofMethods, name))
	}
}

// membersOf returns the items of a name in all impls for a type.
func (l *linker) membersOf(of head, name string) []member {
	if of.def.inProject() {
		l.reads.Entry(of.def.src.key(ofOuterImpls))
	} else {
		l.readMethodName(name)
	}
	members := l.index.members[memberKey{of, name}]
	for _, m := range members {
		l.readBlock(m.impl)
	}
	return members
}

// implsOf returns the impls of a trait for a type.
func (l *linker) implsOf(of head, trait symbol) []*impl {
	if of.def.inProject() {
		l.reads.Entry(of.def.src.key(ofOuterImpls))
	} else if l.reads != nil {
		l.reads.Entry(traitKey(trait))
	}
	blocks := l.index.impls[implKey{of, trait}]
	for _, block := range blocks {
		l.readBlock(block)
	}
	return blocks
}

// useOf sums up the impls of a trait of the project.
func (l *linker) useOf(trait symbol) traitUse {
	if !trait.inProject() || !trait.is(facts.Trait) {
		return traitUse{}
	}
	l.reads.Entry(traitKey(trait))
	use := l.index.traits[trait]
	if use.only != nil {
		l.readBlock(use.only)
	}
	return use
}

// traitsDeclaring returns the traits with a method of a name. Many files call a
// namesake, so this reads no outline: such a trait may only be named and compared
// until one of its impls is found.
func (l *linker) traitsDeclaring(name string) []symbol {
	l.readMethodName(name)
	return l.index.declaring[name]
}

// hasFunction reports whether any function of the project has a name.
func (l *linker) hasFunction(name string) bool {
	l.readMethodName(name)
	_, declared := l.index.functions[name]
	return declared
}

// soleTraitOf returns the trait that all functions of a name belong to, or none.
func (l *linker) soleTraitOf(name string) symbol {
	l.readMethodName(name)
	trait := l.index.functions[name]
	l.readOutline(trait.src)
	return trait
}

func (l *linker) isForeignTrait(path string) bool {
	l.reads.Entry(resolve.KeyOf(ofForeignTraits, path))
	return l.index.foreignTraits[path]
}

// rulesOf returns the rules of the macros of a name that a crate can use.
func (l *linker) rulesOf(from *crate, name string) []symbol {
	l.reads.Entry(resolve.KeyOf(ofMacros, name))
	rules := l.index.rulesFor(from, name)
	for _, rule := range rules {
		l.readOutline(rule.src)
	}
	return rules
}
