package project

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/artifacts/graph"
	"github.com/goregraph/goregraph/artifacts/system/records"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
	"github.com/goregraph/goregraph/stages/internal/workspace/files"
)

func (p *projector) systemSource() *files.Source {
	model := p.system
	return files.New(files.Source{
		Name: p.Name, System: model, Records: records.New(model, records.Options{File: p.fileInfo, Layout: p.options.Layout}),
		Capabilities: p.capabilities(), EditorURLTemplate: p.options.EditorURLTemplate,
	})
}

// withSystemFiles adds the files that are made from the system model, each in place of its placeholder.
func (p *projector) withSystemFiles(source *files.Source, documents []document) []document {
	made := source.Project(p.options.Dashboard)
	documents = slices.DeleteFunc(documents, func(d document) bool {
		return slices.ContainsFunc(made, func(file files.File) bool { return file.Name == d.name })
	})
	return append(mapped(made, func(file files.File) document { return document{name: file.Name, whole: file.Write} }), documents...)
}

func (p *projector) fileInfo(_ int32, path string) *graph.FileInfo {
	at, found := slices.BinarySearchFunc(p.Files, path, func(file reconcile.File, path string) int { return strings.Compare(file.Source.Path, path) })
	if !found {
		return nil
	}
	source := p.Files[at].Source
	return &graph.FileInfo{Path: path, Language: source.Language, Hash: source.Hash}
}
