package project

import (
	"errors"
	"io"
	"sync"
	"time"

	"github.com/goregraph/goregraph/artifacts/graph"
	"github.com/goregraph/goregraph/artifacts/page"
	"github.com/goregraph/goregraph/stages/internal/source"
	"github.com/goregraph/goregraph/stages/internal/stored"
	"github.com/goregraph/goregraph/stages/internal/workspace/files"
)

// pageDocuments are the Code Explorer's assets, and the page that describes them.
func (p *projector) pageDocuments(system *files.Source) (documents []document) {
	if !p.options.Dashboard || p.options.Only != "" {
		return nil
	}
	assets := make([]func() (page.Run, error), stored.SegmentCount(len(p.Files)))
	for i := range assets {
		assets[i] = sync.OnceValues(func() (page.Run, error) {
			defer p.options.TimePage(time.Now())
			return p.codeAsset(i)
		})
		documents = append(documents, document{name: page.AssetName(".", i), made: func() error { _, err := assets[i](); return err }})
	}
	if p.options.IsMember {
		return documents
	}
	return append(documents, document{name: page.FileName, whole: func(out io.Writer) (err error) {
		runs := make([]page.Run, len(assets))
		for i, asset := range assets {
			if runs[i], err = asset(); err != nil {
				return err
			}
		}
		defer p.options.TimePage(time.Now())
		tooling := p.tooling.Tooling()
		return system.ProjectPage(out, p.options.OutputDir, page.Project{
			EditorURLTemplate: p.options.EditorURLTemplate, Runs: runs, Files: len(p.Files), Capabilities: system.Capabilities, Issues: p.Issues, Tooling: &tooling,
			Skipped: mapped(p.Skipped, func(entry *source.File) page.Skipped {
				return page.Skipped{Path: entry.Path, Reason: string(entry.Skip), Detail: entry.Detail}
			}),
		})
	}})
}

// codeAsset adopts or writes the asset of one segment's files.
func (p *projector) codeAsset(segment int) (page.Run, error) {
	name := page.AssetName(".", segment)
	if p.isUntouched(segment) {
		if file, err := p.options.Earlier(name); err == nil {
			if run, err := page.ReadRun(file); err == nil {
				return run, p.options.Output.Adopt(name, file)
			}
		}
	}
	code := page.NewCode(stored.FilesPerSegment)
	for i := range stored.Segment(p.Files, segment) {
		p.addCode(code, int32(segment*stored.FilesPerSegment+i))
	}
	out, err := p.options.Output.Update(name)
	if err != nil {
		return page.Run{}, err
	}
	run, err := code.Write(out)
	return run, errors.Join(err, out.Close())
}

// addCode reads no other file's record, so that an asset changes only with its own files.
func (p *projector) addCode(code *page.Code, index int32) {
	file := &p.Files[index]
	here := func(symbol int32) graph.ID { return graph.ID{File: index, Index: symbol} }
	code.File(graph.FileInfo{Path: file.Source.Path, Language: file.Source.Language, Gap: file.Gap(), HoldsTests: file.HoldsTests})
	for i := range file.Symbols {
		s := &file.Symbols[i]
		code.Symbol(graph.Symbol{Name: s.Name, Kind: plainKind(file, s), Owner: s.Owner, Line: s.Line, Parent: s.Parent, IsConstructor: s.IsConstructor})
	}
	for _, call := range file.Calls {
		kind := "calls"
		if call.Inferred {
			kind = "probably_calls"
		}
		code.Usage(kind, here(call.From), graph.ID(call.To), call.Line)
	}
	for i := range file.OpenCalls {
		call := &file.OpenCalls[i]
		for _, candidate := range call.Candidates {
			code.Usage("may_call", here(call.From), graph.ID(candidate), call.Line)
		}
		if len(call.Candidates) == 0 && !call.External {
			code.Unbound(call.Name, here(call.From), call.Line)
		}
	}
	for i := range file.References {
		reference := &file.References[i]
		code.Usage(reference.Type, here(reference.From), graph.ID(reference.To), reference.Line)
		for _, candidate := range reference.Candidates {
			if candidate != reference.To {
				code.Usage("may_name", here(reference.From), graph.ID(candidate), reference.Line)
			}
		}
	}
	for _, d := range file.Dispatch {
		code.Usage(d.Type, graph.ID(d.From), graph.ID(d.To), 0)
	}
}
