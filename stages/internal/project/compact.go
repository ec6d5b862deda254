package project

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/analyzers/web"
	"github.com/goregraph/goregraph/artifacts/graph"
	"github.com/goregraph/goregraph/stages/internal/discover"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
	"github.com/goregraph/goregraph/stages/internal/source"
)

var dispatchKinds = map[string]graph.EdgeKind{"extends": graph.Extends, "implements": graph.Implements, "overrides": graph.Overrides}

func (p *projector) encodeCompact(index int32, usages []usage) graph.Encoded {
	file := &p.Files[index]
	compact := graph.File{
		FileInfo: graph.FileInfo{
			Path: file.Source.Path, Language: file.Source.Language, Size: file.Source.Size, Hash: file.Source.Hash,
			Lines: uint32(file.Source.Lines), Gap: file.Gap(), RouteGap: p.routeGap(index), HoldsTests: file.HoldsTests,
		},
		Symbols:   make([]graph.Symbol, len(file.Symbols)),
		Relations: make([]graph.Relation, len(file.Relations)),
		Usages:    make([]graph.Usage, len(usages)),
		Routes:    mapped(p.routesByFile[index], p.compactRoute),
	}
	compact.Edges, compact.OpenCalls = p.compactEdges(index)
	for i := range file.Symbols {
		s := &file.Symbols[i]
		compact.Symbols[i] = graph.Symbol{
			Name: s.Name, Kind: plainKind(file, s), Owner: s.Owner, Qualified: file.QualifiedName(int32(i)),
			Line: s.Line, EndLine: s.EndLine, Parent: s.Parent, IsTest: s.IsTest, IsConstructor: s.IsConstructor,
			Declaration: p.symbolIDs[index][i],
		}
	}
	for i, r := range file.Relations {
		if compact.Relations[i] = (graph.Relation{Type: r.Type, Target: r.Target, Line: r.Line}); r.Target < 0 {
			compact.Relations[i].Name = r.To
		}
	}
	for i, u := range usages {
		compact.Usages[i] = graph.Usage{ID: u.id, Type: u.relation, From: graph.ID(u.site), Line: u.line, To: graph.ID(u.to)}
		if u.to == analyzers.NoSymbol {
			compact.Usages[i].Name = u.target
		}
	}
	return graph.Encode(&compact)
}

func (p *projector) compactRoute(route *reconcile.Route) graph.Route {
	kinds := securityKinds(route.Guards)
	if !route.IsPage() && (len(kinds) == 0 || route.PartlyGuarded) {
		kinds = append(kinds, reconcile.Unknown)
	}
	return graph.Route{
		Method: route.Method, Path: route.Path, Framework: route.Framework, Handler: p.HandlerOf(route),
		Security: strings.Join(kinds, ","), Line: route.Line, Partial: route.Partial,
		Callers: uint32(len(route.Callers)), PossibleCallers: uint32(len(route.PossibleCallers)), Tests: uint32(route.Tests),
	}
}

// routeGap names the web frameworks that a file imports and no recogniser reads.
func (p *projector) routeGap(file int32) string {
	var names []string
	at, _ := slices.BinarySearchFunc(p.Unsupported, file, func(u web.Unsupported, file int32) int { return cmp.Compare(u.File, file) })
	for ; at < len(p.Unsupported) && p.Unsupported[at].File == file; at++ {
		if imported := p.Unsupported[at]; imported.Capability == "routes" {
			names = append(names, imported.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "imports " + strings.Join(distinct(names), ", ")
}

func (p *projector) compactEdges(index int32) ([]graph.Edge, []graph.OpenCall) {
	file := &p.Files[index]
	edges := make([]graph.Edge, 0, len(file.Calls)+len(file.Dispatch))
	open := make([]graph.OpenCall, 0, len(file.OpenCalls))
	for _, call := range file.Calls {
		edge := graph.Edge{Kind: graph.Calls, From: graph.ID{File: index, Index: call.From}, To: graph.ID(call.To), Line: call.Line}
		if call.Inferred {
			edge.Kind = graph.Infers
		}
		edges = append(edges, edge)
	}
	for _, call := range file.OpenCalls {
		for _, candidate := range call.Candidates {
			edges = append(edges, graph.Edge{Kind: graph.MayCall, From: graph.ID{File: index, Index: call.From}, To: graph.ID(candidate), Line: call.Line})
		}
		if len(call.Candidates) == 0 {
			open = append(open, graph.OpenCall{From: call.From, Line: call.Line, Name: call.Name, External: call.External})
		}
	}
	for _, d := range file.Dispatch {
		edges = append(edges, graph.Edge{Kind: dispatchKinds[d.Type], From: graph.ID(d.From), To: graph.ID(d.To), Line: p.Symbol(d.From).Line})
	}
	return edges, open
}

// skippedInGraph returns the skipped entries that a query has to know: those that
// may hide calls, and those that discovery alone would take for new files.
func skippedInGraph(p *reconcile.Project) (infos []graph.FileInfo) {
	for _, entry := range p.Skipped {
		if info := skippedInfo(entry); info.Gap != "" || entry.Skip == discover.Binary || entry.Skip == discover.Unreadable {
			infos = append(infos, info)
		}
	}
	return infos
}

func skippedInfo(entry *source.File) graph.FileInfo {
	info := graph.FileInfo{Path: entry.Path, Language: entry.Language, Skip: string(entry.Skip)}
	if reconcile.IsMissed(entry) && (entry.IsDir || reconcile.ClassOf(entry.Language) == "code") {
		info.Gap = info.Skip
	}
	return info
}

// GraphParts names those of a compact index's graph.
func GraphParts(p *reconcile.Project) []string {
	return graph.PartNames(len(p.Files) + len(skippedInGraph(p)))
}

// compactGraph is split in a compact index, where an edit must not cost a copy of it all.
func (p *projector) compactGraph() []document {
	files := sync.OnceValue(func() []graph.Encoded {
		return append(slices.Clip(p.compact), mapped(skippedInGraph(p.Project), func(info graph.FileInfo) graph.Encoded { return graph.Encode(&graph.File{FileInfo: info}) })...)
	})
	if !p.options.IsCompact {
		return []document{{name: graph.FileName, whole: func(out io.Writer) error { return graph.Write(out, files()) }}}
	}
	documents := []document{{name: graph.FileName, whole: func(out io.Writer) error { return graph.WriteHead(out, files()) }}}
	for i, name := range GraphParts(p.Project) {
		documents = append(documents, document{name: name, whole: func(out io.Writer) error { return graph.WritePart(out, files(), i) }})
	}
	return documents
}
