package project

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/stages/internal/jsonw"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
)

func decimal(line uint32) string { return strconv.FormatUint(uint64(line), 10) }

func writeID(w *jsonw.Writer, key, prefix string, id schema.ID) {
	if id.Wide {
		w.Hex(key, prefix, id.Bytes[:])
	} else {
		w.Hex(key, "", id.Bytes[:12])
	}
}

func writeSymbolID(w *jsonw.Writer, key string, id schema.ID) { writeID(w, key, "symbol:", id) }

func spellSymbolID(id schema.ID) string {
	if id.Wide {
		return "symbol:" + id.String()
	}
	return id.String()
}

func isJava(file *reconcile.File) bool { return file.Source.Language == "java" }

// sourceAnalyzer names the analyzer of the languages that have declarations
// and references in Schema 3. For any other it is "".
func sourceAnalyzer(file *reconcile.File) string {
	switch file.Source.Language {
	case "java":
		return "java-source"
	case "javascript", "typescript", "vue", "svelte":
		return "script-source"
	}
	return ""
}

// plainKind is a symbol's kind in symbols.json. A Java test is listed once more, as a test.
func plainKind(file *reconcile.File, symbol *analyzers.Symbol) string {
	switch {
	case symbol.IsTest && !isJava(file):
		return "test"
	case symbol.Kind == "component":
		return "function"
	}
	return symbol.Kind
}

// kindAt is the kind of a symbolRecord or a testRecord.
func (p *projector) kindAt(at place) string {
	if at.kind() == testRecord {
		return "test"
	}
	file := &p.Files[at.file]
	return plainKind(file, &file.Symbols[at.index()])
}

func isDeclaration(file *reconcile.File, symbol *analyzers.Symbol) bool {
	if isJava(file) {
		return symbol.IsType
	}
	return symbol.Parent == analyzers.TopLevel && !symbol.IsTest && sourceAnalyzer(file) != ""
}

func plainSymbolID(file *reconcile.File, symbol *analyzers.Symbol, kind string) schema.ID {
	return schema.SymbolID(file.Source.Path, kind, symbol.Name, symbol.Line)
}

func (p *projector) spellHashes() {
	const width = 2 * sha256.Size
	all := make([]byte, 0, width*len(p.Files))
	for i := range p.Files {
		all = hex.AppendEncode(all, p.Files[i].Source.Hash[:])
	}
	p.hashes = make([]string, len(p.Files))
	for i, text := 0, string(all); i < len(p.Files); i++ {
		p.hashes[i] = text[i*width : (i+1)*width]
	}
}

// hashOf has a table only for a full index, whose records cite every file many times.
func (p *projector) hashOf(file int32) string {
	if p.hashes == nil {
		return hex.EncodeToString(p.Files[file].Source.Hash[:])
	}
	return p.hashes[file]
}

func (p *projector) identifySymbols(index int32) {
	file := &p.Files[index]
	p.fileIDs[index] = schema.PlainID("file", file.Source.Path)
	p.symbolIDs[index] = make([]schema.ID, len(file.Symbols))
	scope := file.Module
	if isJava(file) {
		scope = file.Artifact
	}
	for i := range file.Symbols {
		if symbol := &file.Symbols[i]; isDeclaration(file, symbol) {
			p.symbolIDs[index][i] = schema.WideID(symbol.Kind, "", scope, file.Source.Language, file.QualifiedName(int32(i)), file.Source.Path)
		} else {
			p.symbolIDs[index][i] = plainSymbolID(file, symbol, plainKind(file, symbol))
		}
	}
}

func (p *projector) idOf(symbol analyzers.SymbolID) schema.ID {
	return p.symbolIDs[symbol.File][symbol.Index]
}

// declarationAround returns the Java type or top-level declaration that holds a
// symbol. Its Index is TopLevel if there is none.
func (p *projector) declarationAround(symbol analyzers.SymbolID) analyzers.SymbolID {
	for symbol.Index != analyzers.TopLevel && !p.idOf(symbol).Wide {
		symbol.Index = p.Symbol(symbol).Parent
	}
	return symbol
}

func (p *projector) qualifiedName(symbol analyzers.SymbolID) string {
	return p.Files[symbol.File].QualifiedName(symbol.Index)
}

func externalID(name string) schema.ID { return schema.PlainID("external", name) }

func (p *projector) containsID(file int32, symbol schema.ID) schema.ID {
	return schema.PlainID("edge", "contains", p.Path(file), spellSymbolID(symbol))
}

// enter computes the IDs of one file's records, and its part of the compact graph.
func (p *projector) enter(b *batch, index int32) {
	file := &p.Files[index]
	b.add(nodeList, p.fileIDs[index], placeOf(index, fileRecord, 0))
	addSymbol := func(name list, id schema.ID, at place) {
		b.add(name, id, at)
		b.add(edgeList, p.containsID(index, id), at)
	}
	addEvidence := func(at place) { b.add(evidenceList, p.evidenceID(at), at) }
	for i := range file.Symbols {
		symbol, id := &file.Symbols[i], p.symbolIDs[index][i]
		if id.Wide {
			addSymbol(declarationList, id, placeOf(index, declarationRecord, i))
			addEvidence(placeOf(index, declarationRecord, i))
			id = plainSymbolID(file, symbol, plainKind(file, symbol))
		}
		addSymbol(nodeList, id, placeOf(index, symbolRecord, i))
		if symbol.IsTest && isJava(file) {
			addSymbol(nodeList, plainSymbolID(file, symbol, "test"), placeOf(index, testRecord, i))
		}
	}
	for i, relation := range file.Relations {
		at := placeOf(index, relationRecord, i)
		b.add(edgeList, schema.PlainID("relation", file.Source.Path, relation.Type, relation.To, decimal(relation.Line)), at)
		if relation.Type != "calls" { // else its call gives the evidence
			addEvidence(at)
		}
		if relation.Target < 0 {
			b.add(nodeList, externalID(relation.To), placeOf(index, externalRelation, i))
		}
	}
	for i := range file.Calls {
		at := placeOf(index, callRecord, i)
		b.add(callList, p.callID(at, false), at)
		if i == 0 || file.Calls[i-1].Line != file.Calls[i].Line {
			addEvidence(at)
		}
	}
	for i := range p.citations[index] {
		addEvidence(placeOf(index, citationRecord, i))
	}
	usages := p.usagesOf(index)
	for _, u := range usages {
		b.add(usageList, u.id, u.place)
		addEvidence(u.place)
		if u.targetFile < 0 {
			b.add(nodeList, externalID(u.target), placeOf(index, externalReference, int(u.index())))
		}
	}
	p.compact[index] = p.encodeCompact(index, usages)
}

// evidence is where and why a record was found. Records of one line and reason share it.
type evidence struct {
	file                              int32
	line                              uint32
	analyzer, adapter, method, reason string
}

func (p *projector) evidenceAt(at place) evidence {
	file, index := &p.Files[at.file], at.index()
	e := evidence{file: at.file, analyzer: file.Source.Language, method: "syntax"}
	switch at.kind() {
	case citationRecord:
		return p.citations[at.file][index]
	case declarationRecord:
		e.line, e.analyzer, e.method, e.reason = file.Symbols[index].Line, sourceAnalyzer(file), "declaration", file.Symbols[index].Kind
	case relationRecord:
		e.line, e.reason = file.Relations[index].Line, file.Relations[index].Type
	case callRecord:
		e.line, e.reason = file.Calls[index].Line, "calls"
	case referenceRecord:
		e.line, e.analyzer, e.reason = file.References[index].Line, cmp.Or(sourceAnalyzer(file), e.analyzer), file.References[index].Type
	case dispatchRecord:
		dispatch := file.Dispatch[index]
		e.file, e.line, e.reason = dispatch.From.File, p.Symbol(dispatch.From).Line, dispatch.Type
	}
	return e
}

func (p *projector) evidenceID(at place) schema.ID { return p.identify(p.evidenceAt(at)) }

func (p *projector) identify(e evidence) schema.ID {
	return schema.WideID(p.Name, p.Path(e.file), decimal(e.line)+":0-0:0", e.analyzer, e.adapter, e.method, e.reason, p.hashOf(e.file))
}

func (p *projector) writeEvidenceIDs(w *jsonw.Writer, at place) {
	w.Array("evidence_ids")
	writeID(w, "", "evidence:", p.evidenceID(at))
	w.EndArray()
}

func (p *projector) writeEvidence(w *jsonw.Writer, at entry) {
	e := p.evidenceAt(at.place)
	w.Item()
	writeID(w, "id", "evidence:", at.id(true))
	w.Text("project", p.Name)
	w.Text("file", p.Path(e.file))
	w.Object("start")
	w.Int("line", int64(e.line))
	w.End()
	w.Word("analyzer", e.analyzer)
	w.Optional("adapter", e.adapter)
	w.Word("method", e.method)
	w.Word("reason", e.reason)
	w.Word("source_hash", p.hashOf(e.file))
	w.End()
}
