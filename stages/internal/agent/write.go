package agent

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/artifacts/search"
	"github.com/goregraph/goregraph/stages/internal/jsonw"
)

var coverageReasons = map[string]string{
	"COMPLETE":    "Every language of the project is analysed for this.",
	"PARTIAL":     "Some may be missing; index/capabilities.json says why.",
	"UNAVAILABLE": "No language of the project is analysed for this.",
	"FAILED":      "The analysis failed.",
}

// Write writes the document.
func (ix *Index) Write(out io.Writer) error {
	w := jsonw.NewStream(out)
	w.Depth, w.Buf = 1, append(w.Buf, "{\n  \"schema_version\": 3"...)
	w.Text("root", ix.root)
	ix.writeFacts(w)
	ix.writeEdges(w)
	w.Array("coverage")
	for _, key := range slices.SortedFunc(maps.Keys(ix.coverage), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		w.Item()
		w.Text("project", key[0])
		w.Text("capability", key[1])
		w.Text("coverage", ix.coverage[key])
		w.Text("reason", coverageReasons[ix.coverage[key]])
		w.End()
	}
	w.EndArray()
	slices.SortFunc(ix.hashes, func(a, b sourceHash) int { return strings.Compare(a.path, b.path) })
	w.Object("source_hashes")
	for _, source := range ix.hashes {
		w.HexUnder(source.path, source.hash[:])
		w.Drain()
	}
	w.End()
	if ix.audit != nil {
		ix.audit(&w.Writer)
	}
	w.Buf = append(w.Buf, "\n}"...)
	return w.Close()
}

func writeLine(w *jsonw.Stream, key string, line uint32) {
	if line > 0 {
		w.Int(key, int64(line))
	}
}

func writeEvidence(w *jsonw.Stream, ids []string) {
	if len(ids) > 0 {
		w.Raw("evidence_ids", `["`+strings.Join(ids, `", "`)+`"]`) // an ID needs no escapes
	}
}

// compareFacts stops at the first field that differs, which cmp.Or would not.
func compareFacts(a, b *Fact) int {
	switch {
	case a.Project != b.Project:
		return strings.Compare(a.Project, b.Project)
	case a.Kind != b.Kind:
		return strings.Compare(a.Kind, b.Kind)
	case a.Qualified != b.Qualified:
		return strings.Compare(a.Qualified, b.Qualified)
	case a.Name != b.Name:
		return strings.Compare(a.Name, b.Name)
	case a.File != b.File:
		return strings.Compare(a.File, b.File)
	}
	return cmp.Or(cmp.Compare(a.Line, b.Line), strings.Compare(a.id, b.id))
}

func (ix *Index) writeFacts(w *jsonw.Stream) {
	scanner := new(search.Scanner)
	w.Array("facts")
	for _, f := range slices.SortedFunc(maps.Values(ix.facts), compareFacts) {
		w.Item()
		w.Word("id", f.id)
		w.Optional("project", f.Project)
		w.Word("kind", f.Kind)
		w.Text("name", f.Name)
		w.Optional("qualified", f.Qualified)
		w.Optional("http_method", f.Method)
		w.Optional("path", f.Path)
		w.Optional("file", f.File)
		writeLine(w, "line", f.Line)
		writeLine(w, "end_line", f.EndLine)
		w.Optional("summary", f.Summary)
		w.Optional("confidence", f.Confidence)
		writeEvidence(w, f.Evidence)
		w.Optional("search", searchWords(scanner, f))
		w.End()
		w.Drain()
	}
	w.EndArray()
}

// searchWords gives a fact's name and the parts of its names.
func searchWords(scanner *search.Scanner, f *Fact) string {
	words, text := []string{f.Name}, f.Name+" "+f.Qualified
	for _, token := range scanner.Scan(text) {
		if word := text[token.Start:token.End]; !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func (ix *Index) writeEdges(w *jsonw.Stream) {
	// Each label is compared once, and then stands for its rank.
	facts := slices.SortedFunc(maps.Values(ix.facts), func(a, b *Fact) int { return strings.Compare(a.label(), b.label()) })
	for i := 1; i < len(facts); i++ {
		if facts[i].rank = facts[i-1].rank; facts[i].label() != facts[i-1].label() {
			facts[i].rank++
		}
	}
	type record struct {
		*citedEdge
		id    schema.ID
		ranks uint64
	}
	records := make([]record, 0, len(ix.edges))
	for _, e := range ix.edges {
		records = append(records, record{e, schema.PlainID("edge", e.Kind, e.From.id, e.To.id), e.From.rank<<32 | e.To.rank})
	}
	slices.SortFunc(records, func(a, b record) int {
		if a.ranks != b.ranks {
			return cmp.Compare(a.ranks, b.ranks)
		}
		return cmp.Or(strings.Compare(a.Kind, b.Kind), strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), bytes.Compare(a.id.Bytes[:], b.id.Bytes[:]))
	})
	w.Array("edges")
	for _, e := range records {
		w.Item()
		w.Word("id", e.id.String())
		w.Optional("project", e.From.Project)
		w.Word("from_fact_id", e.From.id)
		w.Word("to_fact_id", e.To.id)
		w.Text("from_label", e.From.label())
		w.Text("to_label", e.To.label())
		w.Word("kind", e.Kind)
		w.Optional("file", e.File)
		writeLine(w, "line", e.Line)
		w.Optional("confidence", e.Confidence)
		writeEvidence(w, e.evidence)
		w.End()
		w.Drain()
	}
	w.EndArray()
}
