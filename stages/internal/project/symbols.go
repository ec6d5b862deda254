package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/stages/internal/jsonw"
	"github.com/goregraph/goregraph/stages/internal/source"
)

func (p *projector) writeFile(w *jsonw.Writer, index int32) {
	file := p.Files[index].Source
	w.Item()
	w.Text("path", file.Path)
	w.Word("language", file.Language)
	w.Int("size", file.Size)
	w.Word("hash", p.hashOf(index))
	w.Word("kind", schema.FileKind(file.Path))
	w.End()
}

func writeSkipped(w *jsonw.Writer, entry *source.File) {
	w.Item()
	w.Text("path", entry.Path)
	if entry.IsDir {
		w.Word("kind", "directory")
	} else {
		w.Word("kind", "file")
	}
	w.Word("reason", string(entry.Skip))
	w.Optional("detail", entry.Detail)
	w.End()
}

// listing is a record of symbols.json.
type listing struct {
	name, kind string
	line       uint32
}

// listings returns a file's symbols by line, kind and name.
func (p *projector) listings(index int32) []listing {
	file := &p.Files[index]
	listings := make([]listing, 0, len(file.Symbols))
	for i := range file.Symbols {
		symbol := &file.Symbols[i]
		listings = append(listings, listing{symbol.Name, plainKind(file, symbol), symbol.Line})
		if symbol.IsTest && isJava(file) {
			listings = append(listings, listing{symbol.Name, "test", symbol.Line})
		}
	}
	slices.SortFunc(listings, func(a, b listing) int {
		if a.line != b.line {
			return cmp.Compare(a.line, b.line)
		}
		return cmp.Or(strings.Compare(a.kind, b.kind), strings.Compare(a.name, b.name))
	})
	return slices.Compact(listings)
}

func (p *projector) writeSymbols(w *jsonw.Writer, file int32) {
	for _, symbol := range p.listings(file) {
		w.Item()
		w.Text("name", symbol.name)
		w.Word("kind", symbol.kind)
		w.Text("file", p.Path(file))
		w.Int("line", int64(symbol.line))
		w.End()
	}
}

func writeLine(w *jsonw.Writer, line uint32) {
	w.Int("line", int64(line))
	w.Numbered("source_location", "L", int64(line))
}

func (p *projector) openFullSymbol(w *jsonw.Writer, at entry, kind string) *analyzers.Symbol {
	file := &p.Files[at.file]
	symbol := &file.Symbols[at.index()]
	w.Item()
	writeSymbolID(w, "id", at.id(at.kind() == declarationRecord))
	w.Text("name", symbol.Name)
	w.Word("kind", kind)
	w.Word("language", file.Source.Language)
	w.Text("file", file.Source.Path)
	writeLine(w, symbol.Line)
	return symbol
}

func (p *projector) writePlainSymbol(w *jsonw.Writer, at entry) {
	if at.kind() == symbolRecord || at.kind() == testRecord {
		w.Optional("owner", p.openFullSymbol(w, at, p.kindAt(at.place)).Owner)
		w.End()
	}
}

func (p *projector) writeDeclaration(w *jsonw.Writer, at entry) {
	file := &p.Files[at.file]
	symbol := p.openFullSymbol(w, at, file.Symbols[at.index()].Kind)
	if symbol.Parent != analyzers.TopLevel {
		w.Text("owner", file.QualifiedName(symbol.Parent))
	}
	w.Text("qualified_name", file.QualifiedName(at.index()))
	w.Optional("package", file.Package)
	w.Optional("module", file.Module)
	if below, ok := strings.CutPrefix(file.Source.Path, "apps/"); ok && strings.Contains(below, "/") {
		w.Text("application", below[:strings.IndexByte(below, '/')])
	}
	w.Optional("workspace_package", file.WorkspacePackage)
	w.Optional("artifact", file.Artifact)
	w.Optional("export_name", symbol.ExportName)
	writeSymbolID(w, "declaration_id", at.id(true))
	p.writeEvidenceIDs(w, at.place)
	w.Word("analyzer", sourceAnalyzer(file))
	w.Word("symbol_confidence", "EXACT")
	if len(file.Problems) == 0 {
		w.Word("coverage", schema.Complete)
	} else {
		w.Word("coverage", schema.Partial)
	}
	w.End()
}
