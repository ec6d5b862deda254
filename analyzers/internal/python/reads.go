package python

import (
	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// This file is a linker's only way to the shared tables, and records each question.
//
// An evaluation enters another file at a name or at a call, and then follows expressions and
// declarations. The key of that name or call stands for all that can be reached from it; see
// differences.go. Anything else in the file, such as a line, needs its body.

// The tables that keys belong to. Describe offers the first group, and Differences tells of the second.
const (
	ofFile      = iota + 1 // that a file exists, and its star imports
	ofImporters            // the files that import a file
	ofLayout               // all that an absolute import can depend on
	ofSettings             // which files hold Django's settings
	ofPath                 // the path of a Django pattern's name
	ofCommon               // that a name has too many calls to be read

	ofCalls
	ofGainedSymbol
	ofLostSymbol
	ofConfiguration
	ofRegistrations
)

func keyOf(table resolve.Digest, subject resolve.Digest) resolve.Key {
	return table.With(subject).Key()
}

// nameKey stands for all variables, fields, fixtures and imports of one name in a file, or for a folder's module.
func nameKey(holder resolve.Digest, name string) resolve.Key { return holder.Text(name).Key() }

func callsKey(table resolve.Digest, name string, inTests bool) resolve.Key {
	return table.Flag(inTests).Text(name).Key()
}

// graph is a file's facts without the lists that no expression leads to.
type graph struct {
	*facts.File
	Calls, Sites struct{}
}

// facts returns what an evaluation can follow in a file that it has entered.
func (l *linker) facts(file resolve.FileID) graph { return graph{File: l.project.Files[file].File} }

func (l *linker) body(file resolve.FileID) *facts.File {
	l.reads.Body(file)
	return l.project.Files[file].File
}

func (l *linker) tablesOf(file resolve.FileID) *fileTables {
	tables := &l.shared.tables[file]
	if file != l.file {
		if l.reads.Entry(tables.key); l.readsBodies {
			l.reads.Body(file)
		}
	}
	return tables
}

// tablesFor is tablesOf for a look-up of one name.
func (l *linker) tablesFor(file resolve.FileID, name string) *fileTables {
	if file != l.file && !l.readsBodies {
		l.reads.Entry(nameKey(l.project.Files[file].Identity, name))
	}
	return l.tablesOf(file)
}

// declared returns a variable of a module (owner 0) or a field of a class, or 0.
func (l *linker) declared(file resolve.FileID, owner facts.DeclID, name string) facts.DeclID {
	return l.tablesFor(file, name).names[memberName{owner, name}]
}

func (l *linker) renamedFixture(file resolve.FileID, class facts.DeclID, name string) facts.DeclID {
	return l.tablesFor(file, name).fixtures[memberName{class, name}]
}

func (l *linker) defines(file resolve.FileID, name string) bool {
	return file != resolve.NoFile && l.declared(file, 0, name) != 0 && l.shared.defines(file, name)
}

func (l *linker) exportsOf(file resolve.FileID) *exports {
	return &l.tablesFor(file, exportList).exports
}
func (l *linker) starsOf(file resolve.FileID) []star   { return l.tablesOf(file).stars }
func (l *linker) folderOf(file resolve.FileID) *folder { return l.tablesOf(file).dir }

func (l *linker) targetOf(file resolve.FileID, index int) importTarget {
	if source := &l.project.Files[file]; file != l.file {
		l.reads.Entry(importKey(source, index))
	}
	return l.shared.tables[file].imports[index]
}

// importKey is mostly that of the variable which the import binds, and so adds nothing to a trail.
func importKey(source *resolve.File, index int) resolve.Key {
	imported := &source.Imports[index]
	if imported.Name == 0 {
		return nameKey(source.Identity, source.Str(imported.Path))
	}
	return nameKey(source.Identity, source.Str(imported.Name))
}

func (l *linker) child(dir *folder, name string) module {
	if dir != nil {
		l.reads.Entry(nameKey(dir.identity, name))
	}
	return dir.child(name)
}

// fixtureFilesOf returns a folder's conftest.py with its plugins, or nil.
func (l *linker) fixtureFilesOf(dir *folder) []resolve.FileID {
	l.reads.Entry(nameKey(dir.identity, "conftest"))
	if conftest, found := dir.modules["conftest"]; found {
		return l.shared.withPlugins(conftest)
	}
	return nil
}

// moduleNamed resolves an absolute import that no statement makes.
func (l *linker) moduleNamed(from resolve.FileID, dotted string) module {
	l.tablesOf(from)
	l.reads.Entry(keyOf(ofLayout, 0))
	return l.shared.resolveAbsolute(request{from: from, path: dotted}).module
}

func (l *linker) subprojectOf(file resolve.FileID) *folder {
	l.reads.Entry(keyOf(ofLayout, 0))
	dir := l.folderOf(file)
	for dir.project == nil && dir.parent != nil {
		dir = dir.parent
	}
	return dir
}

func (l *linker) importsFile(from, file resolve.FileID) bool {
	l.reads.Entry(keyOf(ofImporters, l.project.Identity(file)))
	for imported := range l.shared.importedFiles(from) {
		if imported == file {
			return true
		}
	}
	return false
}

// isCallable reports whether any symbol has a name. One file that has it is proof enough.
func (l *linker) isCallable(name string) bool {
	digest := digestOf(name)
	holder := l.shared.callable.holder(digest)
	if holder == resolve.NoFile {
		l.reads.Entry(keyOf(ofGainedSymbol, digest))
		return false
	}
	l.reads.Entry(keyOf(ofLostSymbol, digest))
	l.reads.Entry(l.shared.tables[holder].key)
	return true
}

// calledAs returns the name by which a function is called: for a constructor, that of its class.
func (l *linker) calledAs(function resolve.Symbol) string {
	if l.project.Decl(function).Kind == facts.Constructor {
		function = l.ownerOf(function)
	}
	if !l.project.Decl(function).Is(facts.Listed) {
		// The indexes hold only the calls that have a symbol's name.
		l.isCallable(l.project.Name(function))
	}
	return l.project.Name(function)
}

// fewCallsOf returns the calls with arguments that have a function's name, or nil if there are many.
func (l *linker) fewCallsOf(function resolve.Symbol) []place {
	name, inTests := l.calledAs(function), holdsTests(l.project.Files[function.File].Path)
	calls := l.shared.calls[name]
	if inTests {
		calls = l.shared.testCalls[name]
	}
	if len(calls) > maxCallers {
		l.reads.Entry(callsKey(ofCommon, name, inTests))
		return nil
	}
	l.reads.Entry(callsKey(ofCalls, name, inTests))
	for _, call := range calls {
		l.tablesOf(call.file)
	}
	return calls
}

// allCallsOf returns the calls that have a function's name. Those that are followed must go through enterAt.
func (l *linker) allCallsOf(function resolve.Symbol) []place {
	name := l.calledAs(function)
	l.reads.Entry(callsKey(ofCalls, name, false))
	l.reads.Entry(callsKey(ofCalls, name, true))
	calls := l.shared.web.callsByName()[name]
	if len(calls) > maxWrapperCalls {
		l.reads.Anything()
	}
	return calls[:min(len(calls), maxWrapperCalls)]
}

func (t *tracer) enterAt(call place) invocation {
	t.tablesOf(call.file)
	return t.invocationAt(call, nil)
}

func (l *linker) settingsFiles() []resolve.FileID {
	l.reads.Entry(keyOf(ofSettings, 0))
	return l.shared.web.settingsFiles()
}

func (l *linker) configured(name string) []resolve.Symbol {
	l.reads.Entry(keyOf(ofConfiguration, digestOf(name)))
	symbols := l.shared.web.configuration()[name]
	for _, symbol := range symbols {
		l.tablesOf(symbol.File)
	}
	return symbols
}

func (l *linker) pathNamed(name string) string {
	l.reads.Entry(keyOf(ofPath, digestOf(name)))
	return l.shared.web.django().paths[name]
}

// djangoSites is for the reporter, whose own file the walk does not record.
func (l *linker) djangoSites() *djangoSites {
	sites := l.shared.web.django()
	l.reads.Include(sites.reads)
	return sites
}

// filesThat returns the files that pass a test, but none of tests, whose applications are no part
// of the product. Its caller records what could make another file pass.
func (l *linker) filesThat(pass func(resolve.FileID, *facts.File) bool) (found []resolve.FileID) {
	for _, file := range l.shared.web.files {
		if source := &l.project.Files[file]; !holdsTests(source.Path) && pass(file, source.File) {
			l.reads.Body(file)
			found = append(found, file)
		}
	}
	return found
}

// registrars returns the files that may add something to a router.
func (l *linker) registrars() []resolve.FileID {
	l.reads.Entry(keyOf(ofRegistrations, 0))
	return l.filesThat(func(_ resolve.FileID, source *facts.File) bool { return hasRegistrations(source) })
}

func (l *linker) filesCalling(name string) []resolve.FileID {
	l.reads.Entry(callsKey(ofCalls, name, false))
	return l.filesThat(func(_ resolve.FileID, source *facts.File) bool { return len(callsNamed(source, name)) > 0 })
}

func (l *linker) filesDeclaring(name string) []resolve.FileID {
	l.reads.Mention(name)
	return l.filesThat(func(file resolve.FileID, _ *facts.File) bool {
		return l.shared.tables[file].names[memberName{0, name}] != 0
	})
}

func (l *linker) filesMentioning(text string) []resolve.FileID {
	l.reads.Mention(text)
	return l.filesThat(func(_ resolve.FileID, source *facts.File) bool {
		for mentioned := range source.Strings {
			if mentioned == text {
				return true
			}
		}
		return false
	})
}
