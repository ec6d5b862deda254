package project

import (
	"errors"
	"os"
	"slices"

	"github.com/goregraph/goregraph/artifacts/graph"
	"github.com/goregraph/goregraph/bus"
)

// Beyond one file in this many, encoding the whole graph costs less than revising it.
const revisedShare = 8

// revision makes the compact graph from the earlier one.
type revision struct {
	*projector
	// old stays nil if it is of no use.
	old         *graph.Graph
	isDependent []bool
}

// planRevision returns nil if the graph must be encoded whole.
func (p *projector) planRevision() *revision {
	delta := p.options.Delta
	if !p.options.IsCompact || delta == nil || delta.IsRenumbered || len(delta.Changed) > len(p.Files)/revisedShare+1 {
		return nil
	}
	return &revision{projector: p}
}

func (r *revision) open() {
	if old, err := graph.OpenFiles(r.options.Earlier); err == nil && len(old.Files) >= len(r.Files) && slices.Equal(old.Files[len(r.Files):], skippedInGraph(r.Project)) {
		r.old = old
	}
}

// markDependents marks the changed files, and those whose records hold a line of an
// edited one: a dispatch relation has that of its start, and its ID those of both ends.
func (r *revision) markDependents() {
	isEdited := make([]bool, len(r.Files))
	r.isDependent = make([]bool, len(r.Files))
	for _, i := range r.options.Delta.Changed {
		isEdited[i], r.isDependent[i] = !r.Files[i].Source.IsUnchanged, true
	}
	for i := range r.Files {
		r.isDependent[i] = r.isDependent[i] || r.Files[i].DispatchesWith(isEdited)
	}
}

func (r *revision) outdatedFiles() (files []int32) {
	for i := range int32(len(r.Files)) {
		// A route's record counts its callers and tests, which may lie anywhere.
		if r.isDependent[i] || r.old.Files[i].RouteGap != r.routeGap(i) ||
			(r.old.HasRoutes(i) || r.routesByFile[i] != nil) && !slices.Equal(r.old.Routes(i), mapped(r.routesByFile[i], r.compactRoute)) {
			files = append(files, i)
		}
	}
	return files
}

// document replaces the records of files that are encoded by then, or else sets isRevisionRefused.
func (r *revision) document(files []int32) document {
	return document{name: graph.FileName, made: func() error {
		changed := make(map[int32]graph.Encoded, len(files))
		for _, i := range files {
			changed[i] = r.compact[i]
		}
		revised, err := graph.Revise(r.old, changed)
		if r.isRevisionRefused = err != nil; r.isRevisionRefused {
			return nil
		}
		err = r.writeIf(!revised.IsEmpty(), graph.FileName, revised.WriteHead)
		for part, name := range graph.PartNames(len(r.old.Files)) {
			if err == nil {
				err = r.writeIf(revised.Touches(part), name, func(out *os.File) error { return revised.WritePart(out, part) })
			}
		}
		return err
	}}
}

func (r *revision) writeIf(differs bool, name string, write func(*os.File) error) error {
	if !differs {
		return r.adopted(name).made()
	}
	out, err := r.options.Output.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(write(out), out.Close())
}

// encodeGraph encodes the compact records of some files, with no more IDs than those need.
func (p *projector) encodeGraph(b *bus.Bus, stage *bus.Stage, files []int32) error {
	isNamed := make([]bool, len(p.Files))
	var named []int32
	name := func(file int32) {
		if file >= 0 && !isNamed[file] {
			isNamed[file], named = true, append(named, file)
		}
	}
	for _, i := range files {
		if name(i); len(files) == len(p.Files) {
			continue
		}
		for _, reference := range p.Files[i].References {
			name(reference.To.File)
		}
		for _, d := range p.Files[i].Dispatch {
			name(d.From.File)
			name(d.To.File)
		}
	}
	if err := bus.Each(b, stage, len(named), func(i int) error { p.identifySymbols(named[i]); return nil }); err != nil {
		return err
	}
	return bus.Each(b, stage, len(files), func(i int) error {
		p.compact[files[i]] = p.encodeCompact(files[i], p.usagesOf(files[i]))
		return nil
	})
}
