package python

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

type globalName struct {
	file resolve.FileID
	name string
}

func (l *linker) name(file resolve.FileID, e *facts.Expr) *value {
	if e.Decl == 0 {
		name := l.facts(file).Str(e.Name)
		// A global statement may declare the name after its use.
		if variable := l.declared(file, 0, name); variable != 0 {
			return l.variable(resolve.Symbol{File: file, Decl: variable})
		}
		return l.inherited(file, name)
	}
	symbol := resolve.Symbol{File: file, Decl: e.Decl}
	switch decl := l.project.Decl(symbol); {
	case decl.Kind == facts.Param:
		return l.parameter(symbol)
	case decl.Kind == facts.TypeParam:
		return l.typeParameter(symbol)
	case e.X != 0:
		return l.refined(l.annotation(file, decl.Type), l.eval(file, e.X))
	}
	return l.variable(symbol)
}

// variable returns what a variable or a field may hold at any time.
func (l *linker) variable(symbol resolve.Symbol) *value {
	decl := l.project.Decl(symbol)
	if decl.Type == 0 {
		return l.eval(symbol.File, decl.Value)
	}
	declared := l.annotation(symbol.File, decl.Type)
	if decl.Value != 0 && declared.has(isLooseType) {
		return l.refined(declared, l.eval(symbol.File, decl.Value))
	}
	return declared
}

// isLooseType reports whether a declared type says less than a value would.
func isLooseType(v *value) bool {
	return v.kind == kindUnknown || v.kind == kindCallable || v.kind == kindMapping && v.arg(1).has(isLooseType)
}

// refined returns a typed variable, given the value that it was assigned.
func (l *linker) refined(declared, assigned *value) *value {
	switch {
	case declared == unknown:
		return assigned
	case assigned.isBlank() || assigned.has((*value).isVague):
		return declared
	}
	return assigned.each(func(v *value) *value {
		if v.kind == kindMapping && declared.kind == kindMapping && declared.arg(1).has(isLooseType) {
			return v
		}
		for alternative := range declared.alternatives {
			if alternative.kind == v.kind && (v.symbol == alternative.symbol && v.name == alternative.name || v.kind >= kindSequence) {
				return alternative
			}
		}
		if v.kind >= kindModule && v.kind <= kindFunction {
			return v
		}
		return declared
	})
}

func (l *linker) parameter(symbol resolve.Symbol) *value {
	source := l.facts(symbol.File)
	decl := &source.Decls[symbol.Decl]
	declared := l.annotation(symbol.File, decl.Type)
	switch {
	case decl.Is(facts.Variadic):
		return container(kindSequence, "builtins.tuple", declared)
	case decl.Is(isKeywords):
		return container(kindMapping, "builtins.dict", text, declared)
	case source.Exprs[decl.Value].Kind == facts.This:
		// A mixin may say what it is mixed into.
		if declared.kind == kindInstance && declared.symbol.Decl != source.Exprs[decl.Value].Decl {
			return declared
		}
		return l.eval(symbol.File, decl.Value)
	case declared != unknown:
		return declared
	case decl.Value == 0 && l.takesFixtures(l.ownerOf(symbol)):
		return l.fixtureArgument(symbol)
	case decl.Type != 0:
		return l.defaultOf(symbol)
	}
	return l.untypedParameter(symbol)
}

// inherited returns a name that the module does not assign.
func (l *linker) inherited(file resolve.FileID, name string) *value {
	found, open := l.fromStars(file, name)
	switch {
	case found != nil:
		return found
	case isBuiltin(name):
		return external("builtins." + name)
	}
	return open
}

// fromStars returns what a file's star imports give a name. If none in the
// project does, it returns nil, and what the others may give.
func (l *linker) fromStars(file resolve.FileID, name string) (found, open *value) {
	stars := l.starsOf(file)
	open = unknown
	if len(stars) == 0 || l.depth >= maxDepth {
		return nil, open
	}
	if len(stars) == 1 && stars[0].external {
		return nil, external(stars[0].path + "." + name)
	}
	key := globalName{file, name}
	if known, seen := l.starred[key]; seen {
		return known, open
	}
	l.starred[key] = nil
	l.depth++
	for _, star := range stars {
		if found == nil && star.file != resolve.NoFile {
			found = l.exported(star.module, name)
		}
	}
	l.depth--
	l.starred[key] = found
	return found, open
}

// exported returns what `from m import *` gives a name, or nil.
func (l *linker) exported(m module, name string) *value {
	exports := l.exportsOf(m.file)
	_, listed := slices.BinarySearch(exports.names, name)
	switch {
	case listed:
		return l.moduleMember(moduleValue(m, ""), name)
	case exports.complete || strings.HasPrefix(name, "_"):
		return nil
	}
	return l.global(m.file, name)
}

// global returns a module's own or starred name, or nil.
func (l *linker) global(file resolve.FileID, name string) *value {
	if variable := l.declared(file, 0, name); variable != 0 {
		return l.variable(resolve.Symbol{File: file, Decl: variable})
	}
	found, _ := l.fromStars(file, name)
	return found
}

func moduleValue(m module, name string) *value {
	return &value{kind: kindModule, symbol: resolve.Symbol{File: m.file}, dir: m.dir, name: name}
}

func (l *linker) moduleMember(m *value, name string) *value {
	file := m.symbol.File
	if file != resolve.NoFile {
		if found := l.global(file, name); found != nil && found != nothing {
			return found
		}
	}
	if inner := l.child(m.dir, name); inner.exists() {
		if inner.file == resolve.NoFile && m.name != "" {
			return moduleValue(inner, m.name+"."+name)
		}
		return moduleValue(inner, "")
	}
	if file != resolve.NoFile {
		_, open := l.fromStars(file, name)
		return open
	}
	// Another root may hold more of a namespace package.
	if m.name != "" {
		if found := l.moduleNamed(l.file, m.name+"."+name); found.exists() {
			return moduleValue(found, "")
		}
	}
	return unknown
}

// imported returns what one import binds.
func (l *linker) imported(file resolve.FileID, index int) *value {
	source, target := l.facts(file), l.targetOf(file, index)
	imported := &source.Imports[index]
	dotted, name := source.Str(imported.Path), source.Str(imported.Name)
	if imported.Flags&importTop != 0 {
		if dotted, _, _ = strings.Cut(dotted, "."); target.root != nil {
			target.module = l.child(target.root, dotted)
		}
	}
	switch {
	case target.external && name == "":
		return external(dotted)
	case target.external:
		return external(dotted + "." + name)
	case !target.exists():
		return unknown
	case name == "":
		return moduleValue(target.module, dotted)
	}
	// In a package's __init__.py, `from . import a` is not the name that it binds.
	if inner := l.child(target.dir, name); target.file == file && inner.exists() {
		return moduleValue(inner, "")
	}
	return l.moduleMember(moduleValue(target.module, ""), name)
}

const exportList = "__all__"

// exports is a module's __all__.
type exports struct {
	names []string // sorted
	// complete says that there is an __all__ and that all of it was understood.
	complete bool
}

func readExports(source *facts.File, all facts.DeclID) exports {
	if all == 0 {
		return exports{}
	}
	var found exports
	found.names, found.complete = stringsIn(source, source.Decls[all].Value)
	slices.Sort(found.names)
	return found
}

// stringsIn returns the strings that displays and sums of displays hold, and whether that is all.
func stringsIn(source *facts.File, root facts.ExprID) (found []string, complete bool) {
	complete = true
	seen := map[facts.ExprID]bool{}
	for pending := []facts.ExprID{root}; len(pending) > 0; pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		seen[pending[0]] = true
		switch e := &source.Exprs[pending[0]]; e.Kind {
		case facts.String:
			found = append(found, source.Str(e.Name))
		case facts.Array, facts.Binary, facts.Either:
			pending = append(pending, source.ExprList(e.Args)...)
		case facts.Ident, exprSplat:
			pending = append(pending, e.X)
		default:
			complete = false
		}
	}
	return found, complete
}
