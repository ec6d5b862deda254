package python

import (
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

func (t *fileTables) addFixture(source *facts.File, id facts.DeclID) {
	for _, name := range fixtureNames(source, id) {
		if t.fixtures == nil {
			t.fixtures = map[memberName]facts.DeclID{}
		}
		t.fixtures[memberName{source.Decls[id].Parent, name}] = id
	}
}

// fixtureNames returns the names that a pytest fixture is given by its decorators.
func fixtureNames(source *facts.File, id facts.DeclID) (names []string) {
	if !source.Decls[id].Is(isFixture) {
		return nil
	}
	for _, decorator := range source.ExprList(source.Decls[id].Annotations) {
		for _, argument := range source.ExprList(source.Exprs[decorator].Args) {
			if pair := &source.Exprs[argument]; pair.Kind == facts.Pair && source.Str(pair.Name) == "name" {
				names = append(names, source.Str(source.Exprs[pair.X].Name))
			}
		}
	}
	return names
}

func (l *linker) takesFixtures(function resolve.Symbol) bool {
	decl := l.project.Decl(function)
	return decl.Is(isFixture) || decl.Is(facts.IsTest) && holdsTests(l.project.Files[function.File].Path)
}

// fixtureArgument returns what pytest passes for a parameter of a test or a fixture.
func (l *linker) fixtureArgument(parameter resolve.Symbol) *value {
	asking, name := l.ownerOf(parameter), l.project.Name(parameter)
	if l.isParametrized(asking, name) {
		return unknown
	}
	fixture := l.findFixture(asking, name)
	if fixture == nil {
		return unknown
	}
	result := l.functionResult(fixture, callSite{}).each(l.awaited)
	if l.project.Decl(fixture.symbol).Is(isGenerator) {
		// A yielding fixture is often annotated with what it yields.
		return result.each(func(v *value) *value {
			if v.kind == kindSequence && strings.HasPrefix(v.name, "typing.") {
				return v.arg(0)
			}
			return v
		})
	}
	return result
}

// isParametrized reports whether a mark on a test or its class supplies a parameter.
func (l *linker) isParametrized(test resolve.Symbol, name string) bool {
	source := l.facts(test.File)
	for id := test.Decl; id != 0; id = source.Decls[id].Parent {
		for _, decorator := range source.ExprList(source.Decls[id].Annotations) {
			mark := &source.Exprs[decorator]
			if source.Str(mark.Name) != "parametrize" || mark.Args == 0 {
				continue
			}
			lists, _ := stringsIn(source.File, source.ExprList(mark.Args)[0])
			for supplied := range strings.SplitSeq(strings.Join(lists, ","), ",") {
				if strings.TrimSpace(supplied) == name {
					return true
				}
			}
		}
	}
	return false
}

// findFixture searches the class, the module, and each conftest.py above with
// its plugins. A fixture that asks for its own name gets the one that it overrides.
func (l *linker) findFixture(asking resolve.Symbol, name string) *value {
	usable := func(v *value) bool {
		return v != nil && v.kind == kindFunction && v.symbol != asking && l.project.Decl(v.symbol).Is(isFixture)
	}
	inScope := func(file resolve.FileID, class facts.DeclID) *value {
		if renamed := l.renamedFixture(file, class, name); renamed != 0 {
			return l.definition(resolve.Symbol{File: file, Decl: renamed})
		}
		if class == 0 {
			return l.global(file, name)
		}
		if found := l.lookup(resolve.Symbol{File: file, Decl: class}, name, 0); found.field.Exists() {
			return l.variable(found.field)
		}
		return nil
	}
	for _, class := range [...]facts.DeclID{l.project.Decl(asking).Parent, 0} {
		if found := inScope(asking.File, class); usable(found) {
			return found
		}
	}
	for dir := l.folderOf(asking.File); dir != nil; dir = dir.parent {
		for _, file := range l.fixtureFilesOf(dir) {
			if found := inScope(file, 0); usable(found) {
				return found
			}
		}
	}
	return nil
}

// withPlugins returns a conftest.py and the modules of its pytest_plugins.
func (r *resolver) withPlugins(conftest resolve.FileID) []resolve.FileID {
	files, source := []resolve.FileID{conftest}, r.project.Files[conftest].File
	if plugins := r.tables[conftest].names[memberName{0, "pytest_plugins"}]; plugins != 0 {
		names, _ := stringsIn(source, source.Decls[plugins].Value)
		for _, name := range names {
			if found := r.resolveAbsolute(request{from: conftest, path: name}); found.file != resolve.NoFile {
				files = append(files, found.file)
			}
		}
	}
	return files
}
