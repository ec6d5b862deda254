package project

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/artifacts/pack"
	"github.com/goregraph/goregraph/artifacts/source"
	"github.com/goregraph/goregraph/artifacts/system/records"
	"github.com/goregraph/goregraph/stages/internal/agent"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
)

func (p *projector) agentDocuments(cited *records.Records) []document {
	return []document{
		{name: agent.IndexFile, whole: func(out io.Writer) error { return p.contextIndex(cited).Write(out) }},
		{name: agent.GuideFile, parts: []part{literal(pack.Guide)}},
	}
}

func (p *projector) contextIndex(cited *records.Records) *agent.Index {
	index := agent.New(p.Name)
	for i := range p.Files {
		file := p.Files[i].Source
		if !source.IsSecret(file.Path) {
			index.Hash(file.Path, &file.Hash)
		}
		if file.Analyzer.Name() != "" && !file.Analyzer.Abilities().Calls && source.IsSpringResource(file.Path) {
			index.Resource(p.Name, file.Path, file.KeyGroups)
		}
	}
	for _, language := range p.Languages {
		for _, capability := range language.Capabilities() {
			index.Cover(p.Name, capability)
		}
	}
	p.addDeclarations(index)
	index.Audit(p.auditSources, false)
	index.AddSystem(p.system, cited, false)
	return index
}

// Beside what routes lead to, the index lists so many declarations, of the files that most others use.
const listedDeclarations = 1000

func (p *projector) addDeclarations(index *agent.Index) {
	order := make([]int64, len(p.Files)) // the dependents, negated, above the file's number
	for i := range order {
		order[i] = -int64(p.Files[i].Dependents)<<32 | int64(i)
	}
	slices.Sort(order)
	facts := map[analyzers.SymbolID]*agent.Fact{}
	var listed []int32
	for _, key := range order {
		number := int32(key)
		file := &p.Files[number]
		if len(facts) >= listedDeclarations {
			break
		} else if len(file.Symbols) > listedDeclarations/4 || reconcile.ClassOf(file.Source.Language) != "code" {
			continue
		}
		listed = append(listed, number)
		for i, symbol := range file.Symbols {
			if symbol.IsTest || !file.HoldsTests && !slices.Contains([]string{"package", "namespace", "module"}, symbol.Kind) {
				id := analyzers.SymbolID{File: number, Index: int32(i)}
				facts[id] = index.Add(p.declarationFact(id))
			}
		}
	}
	for _, number := range listed {
		p.linkDeclarations(index, number, facts)
	}
	for i := range p.Files {
		if file := p.Files[i].Source; isStory(file.Path) && reconcile.ClassOf(file.Language) == "code" {
			p.addStory(index, &p.Files[i], path.Base(file.Path))
		}
	}
}

func isStory(file string) bool {
	const mark = ".stories."
	return strings.Contains(file, mark) && strings.Contains(path.Base(file), mark)
}

func (p *projector) addStory(index *agent.Index, file *reconcile.File, name string) {
	story := index.Add(agent.Fact{Project: p.Name, Kind: "storybook_story", Name: name, File: file.Source.Path, Line: 1, Confidence: "EXACT"})
	for _, use := range file.References {
		if use.To.File >= 0 && use.To.Index != analyzers.TopLevel && &p.Files[use.To.File] != file {
			imported := index.Add(p.declarationFact(use.To))
			index.Link(agent.Edge{From: story, To: imported, Kind: "storybook_import", File: file.Source.Path, Line: use.Line, Confidence: "EXTRACTED"})
		}
	}
}

func (p *projector) declarationFact(id analyzers.SymbolID) agent.Fact {
	symbol := p.Symbol(id)
	fact := agent.Fact{
		Project: p.Name, Kind: "symbol", Name: symbol.Name, Qualified: symbol.Name, File: p.Path(id.File),
		Line: symbol.Line, EndLine: symbol.EndLine, Summary: symbol.Kind, Confidence: "EXACT",
	}
	if symbol.Owner != "" {
		fact.Qualified = symbol.Owner + "." + symbol.Name
	}
	if symbol.IsTest {
		fact.Kind = "test"
	}
	if isDeclaration(&p.Files[id.File], symbol) {
		fact.Evidence = []string{"evidence:" + p.evidenceID(placeOf(id.File, declarationRecord, int(id.Index))).String()}
	}
	return fact
}

func (p *projector) linkDeclarations(index *agent.Index, number int32, facts map[analyzers.SymbolID]*agent.Fact) {
	file := &p.Files[number]
	for i, call := range file.Calls {
		from := facts[analyzers.SymbolID{File: number, Index: call.From}]
		edge := agent.Edge{From: from, To: facts[call.To], Kind: "call", File: file.Source.Path, Line: call.Line, Confidence: "EXTRACTED"}
		if call.Inferred {
			edge.Confidence = "INFERRED"
		}
		if from != nil && from.Kind == "test" {
			edge.Kind = "test_target"
		}
		if edge.From != nil && edge.To != nil {
			index.Link(edge, "evidence:"+p.evidenceID(placeOf(number, callRecord, i)).String())
		}
	}
	for _, d := range file.Dispatch {
		if d.Type != "overrides" {
			index.Link(agent.Edge{From: facts[d.From], To: facts[d.To], Kind: d.Type, File: p.Path(d.From.File), Line: p.Symbol(d.From).Line, Confidence: "EXTRACTED"})
		}
	}
	for _, use := range file.References {
		from := facts[analyzers.SymbolID{File: number, Index: use.From}]
		if from != nil && use.Script == nil && use.Type == "field_type" {
			index.Link(agent.Edge{From: from, To: facts[use.To], Kind: "use", File: file.Source.Path, Line: use.Line, Confidence: "EXTRACTED"})
		}
	}
}
