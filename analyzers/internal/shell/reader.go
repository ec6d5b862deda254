package shell

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// reader is the only way to the tables and to other files, and records each
// question. While the tables are built, it records nothing.
type reader struct {
	*resolver
	reads *resolve.Reads
}

// The tables whose entries a Link reads.
const (
	functionTable = 1 + iota
	exportTable
	variableTable
	sourcedTable
	sourcerTable
	scriptTable
)

var scriptsKey = resolve.KeyOf(scriptTable, "")

func (r *resolver) fileKey(table int, file resolve.FileID) resolve.Key {
	return r.project.Identity(file).Number(table).Key()
}

// functionsNamed gives symbols for links to name. Only those of the file itself may be looked into.
func (r reader) functionsNamed(name string) []resolve.Symbol {
	r.reads.Entry(resolve.KeyOf(functionTable, name))
	return r.functions[name]
}

func (r reader) isExported(function string) bool {
	r.reads.Entry(resolve.KeyOf(exportTable, function))
	return r.exported[function]
}

func (r reader) variablesNamed(name string) []resolve.Symbol {
	r.reads.Entry(resolve.KeyOf(variableTable, name))
	return r.variables[name]
}

func (r reader) valueOf(variable resolve.Symbol) facts.ExprID {
	r.reads.Body(variable.File)
	return r.project.Decl(variable).Value
}

func (r reader) sourcedBy(file resolve.FileID) []located {
	r.reads.Entry(r.fileKey(sourcedTable, file))
	return r.sourced[file]
}

func (r reader) sourcersOf(file resolve.FileID) []resolve.FileID {
	r.reads.Entry(r.fileKey(sourcerTable, file))
	return r.sourcers[file]
}

func (r reader) allScripts() []resolve.FileID {
	r.reads.Entry(scriptsKey)
	return r.scripts
}

// entrypoint returns the symbol of a file with a #! line.
func (r reader) entrypoint(file resolve.FileID) resolve.Symbol {
	if _, isScript := slices.BinarySearch(r.scripts, file); isScript {
		r.reads.Outline(file)
		if decls := r.project.Files[file].Decls; len(decls) > 1 && decls[1].Kind == facts.Entrypoint {
			return resolve.Symbol{File: file, Decl: 1}
		}
	}
	return resolve.Symbol{}
}

// Describe implements resolve.Tracker.
func (r *resolver) Describe(file resolve.FileID, out *resolve.Offers) {
	source := &r.project.Files[file]
	for i := range source.Decls {
		if table := tableOf(&source.Decls[i]); table != 0 {
			out.Add(resolve.KeyOf(table, source.Name(facts.DeclID(i))), 0)
		}
	}
	var sourced resolve.Digest
	for _, command := range r.sourced[file] {
		sourced = r.withFiles(sourced.Flag(command.guessed), command.files)
	}
	out.Add(r.fileKey(sourcedTable, file), sourced)
	out.Add(r.fileKey(sourcerTable, file), r.withFiles(0, r.sourcers[file]))
	out.Add(scriptsKey, 0)
}

func (r *resolver) withFiles(digest resolve.Digest, files []resolve.FileID) resolve.Digest {
	for _, file := range files {
		digest = digest.With(r.project.Identity(file))
	}
	return digest.Number(len(files))
}

// tableOf returns the table that lists a declaration by its name, or 0.
func tableOf(decl *facts.Decl) byte {
	switch {
	case decl.Kind == facts.Function:
		return functionTable
	case decl.Kind == facts.Imported:
		return exportTable
	case decl.Is(facts.Exported):
		return variableTable
	}
	return 0
}

// SameOutline implements resolve.Tracker. An outline is no more than the file's symbols, which are compared for every language.
func (*resolver) SameOutline(resolve.FileID, *facts.File) bool { return true }
