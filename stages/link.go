package stages

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/artifacts/search"
	"github.com/goregraph/goregraph/bus"
	"github.com/goregraph/goregraph/stages/internal/discover"
	"github.com/goregraph/goregraph/stages/internal/project"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
	"github.com/goregraph/goregraph/stages/internal/source"
)

// errStartOver says that the earlier generation is of no use after all. It must
// not reach the bus, which it would stop.
var errStartOver = errors.New("the scan must read every file")

// linking is the link stage of one scan.
type linking struct {
	*scan
	stage  *bus.Stage
	walker *discover.Walker
	linked *reconcile.Project
	inputs []analyzers.Input
	// isOvertaken says that a file has changed again since it was found unchanged.
	isOvertaken atomic.Bool
}

// link binds names across files. The facts are garbage once it returns.
func (s *scan) link(walker *discover.Walker, files []*source.File) (*reconcile.Project, error) {
	l := &linking{scan: s, stage: s.bus.Stage("link"), walker: walker, inputs: make([]analyzers.Input, 0, len(files))}
	defer l.stage.Finish()
	l.linked = &reconcile.Project{Name: s.Name(), Files: make([]reconcile.File, 0, len(files))}
	for _, file := range files {
		if file.Skip != "" {
			l.linked.Skipped = append(l.linked.Skipped, file)
			continue
		}
		l.inputs = append(l.inputs, analyzers.Input{Path: file.Path, Analyzer: file.Analyzer, Facts: file.Facts})
		l.linked.Files, file.Facts = append(l.linked.Files, reconcile.File{Source: file}), nil
	}
	if s.earlier != nil {
		return l.linked, l.relink()
	}
	linker := analyzers.NewLinker(l.inputs, l.each)
	l.linked.Builds = linker.Builds()
	return l.linked, l.linkFiles(linker, len(l.inputs), func(i int) { l.linked.Files[i].File = linker.Link(i) })
}

func (l *linking) each(count int, work func(int)) {
	if err := bus.Each(l.bus, l.stage, count, func(i int) error { work(i); return nil }); err != nil {
		panic(err) // a resolver must not go on with half a table; the bus reports why it stopped
	}
}

func (l *linking) linkFiles(linker *analyzers.Linker, count int, link func(int)) error {
	l.stage.Expect(count)
	err := bus.Each(l.bus, l.stage, count, func(i int) error {
		link(i)
		l.stage.Advance(1)
		return nil
	})
	if l.relinked = count; err == nil && l.remembers() {
		l.memory = linker.Memory()
	}
	return err
}

// relink takes over the earlier links, and replaces those that the changes concern.
func (l *linking) relink() error {
	before, err := l.earlierLinks()
	if err != nil {
		return err
	}
	changes := l.takeOver(before)
	linker := analyzers.Relink(l.inputs, changes, l.earlier.memory, l.fetchFacts, l.each)
	if l.linked.Builds = before.Builds; !linker.KeepsBuilds() {
		l.linked.Builds = linker.Builds()
	}
	files, pending := l.linked.Files, linker.Pending()
	differs, isReshaped := make([]bool, len(files)), make([]bool, len(files))
	err = l.linkFiles(linker, len(pending), func(i int) {
		index := pending[i]
		file, linked := &files[index], linker.Link(index)
		// Test code is searched as such, so the file's words are needed again.
		if l.facts.Terms && linked.HoldsTests != file.HoldsTests && file.Source.IsUnchanged {
			file.Source.Terms = l.fetch(file.Source).Terms
		}
		if differs[index], isReshaped[index] = !linked.Equal(&file.File), !linked.HasShapeOf(&file.File); differs[index] {
			file.File, file.IsReconciled = linked, false
		}
	})
	if err != nil {
		return err
	} else if l.isOvertaken.Load() {
		return errStartOver
	}
	// Links name a symbol by its place, so equal ones may now mean another.
	if !l.delta.IsRenumbered && slices.Contains(isReshaped, true) {
		l.each(len(files), func(i int) {
			if !differs[i] && files[i].Mentions(isReshaped) {
				differs[i], files[i].IsReconciled = true, false
			}
		})
	}
	for i := range files {
		if differs[i] || !files[i].Source.IsUnchanged {
			l.delta.Changed = append(l.delta.Changed, int32(i))
		}
	}
	return nil
}

func (l *linking) earlierLinks() (*reconcile.Project, error) {
	e := l.earlier
	// With other segments, the search index needs the words of every file.
	if l.facts.Terms && search.SegmentCount(e.scannedFiles()) != search.SegmentCount(len(l.inputs)) ||
		e.linked == nil && e.load(l.bus, l.stage, l.openEarlier) != nil {
		return nil, cmp.Or(l.bus.Err(), errStartOver)
	}
	return e.linked, nil
}

// takeOver gives each file its earlier record, and returns what has changed.
func (l *linking) takeOver(before *reconcile.Project) (changes []analyzers.Change) {
	l.delta = &project.Delta{}
	moved := make([]int32, len(before.Files))
	old := 0
	remove := func() {
		gone := before.Files[old].Source
		changes = append(changes, analyzers.Change{Path: gone.Path, Analyzer: gone.Analyzer})
		l.delta.Removed, moved[old] = append(l.delta.Removed, gone.Path), -1
		old++
	}
	for i := range l.linked.Files {
		file := &l.linked.Files[i]
		now := file.Source
		for old < len(before.Files) && (before.Files[old].Source.Path < now.Path ||
			before.Files[old].Source.Path == now.Path && !now.IsUnchanged && before.Files[old].Source.Analyzer != now.Analyzer) {
			remove()
		}
		if old == len(before.Files) || before.Files[old].Source.Path != now.Path {
			l.isOvertaken.CompareAndSwap(false, now.IsUnchanged) // the ledger is not that of these links
			changes, l.delta.IsRenumbered = append(changes, analyzers.Change{Path: now.Path, Analyzer: now.Analyzer}), true
			continue
		}
		was := before.Files[old].Source
		*file, moved[old], l.inputs[i].Earlier = before.Files[old], int32(i), &file.File
		if old++; now.IsUnchanged {
			l.isOvertaken.CompareAndSwap(false, was.Hash != now.Hash)
			was.Entry, was.IsUnchanged, was.Terms = now.Entry, true, nil
			l.inputs[i].Analyzer = was.Analyzer
			continue
		}
		file.Source = now
		changes = append(changes, analyzers.Change{
			Path: now.Path, Analyzer: now.Analyzer, Edited: &analyzers.Edit{Index: i, Before: func() *analyzers.Facts { return l.facts.Cached(was) }},
		})
	}
	for old < len(before.Files) {
		remove()
	}
	if l.delta.IsRenumbered = l.delta.IsRenumbered || len(l.delta.Removed) > 0; l.delta.IsRenumbered {
		l.each(len(l.linked.Files), func(i int) {
			l.linked.Files[i].Renumber(moved)
			l.linked.Files[i].IsReconciled = false
		})
	}
	return changes
}

// fetchFacts returns the facts of an unchanged file.
func (l *linking) fetchFacts(index int) *analyzers.Facts {
	file := l.linked.Files[index].Source
	return l.options.watch.recent(file, func() *analyzers.Facts {
		if facts := l.facts.Cached(file); facts != nil {
			return facts
		}
		return l.fetch(file).Facts
	}, &l.isOvertaken)
}

// fetch takes an unchanged file through the stages before the barrier after all.
func (l *linking) fetch(known *source.File) *source.File {
	file := source.Read(l.walker, known.Entry)
	if file.Hash != known.Hash {
		l.isOvertaken.Store(true)
		file = &source.File{Path: known.Path, Analyzer: known.Analyzer}
	}
	extractor := analyzers.NewExtractor(l.options.FileTimeout)
	defer extractor.Close()
	if l.isOvertaken.Load() {
		file.Facts = extractor.Extract(file.Analyzer, nil)
		return file
	}
	l.facts.Load(file)
	l.facts.Parse(extractor, file)
	l.isOvertaken.CompareAndSwap(false, file.Facts != nil && !file.Facts.Repeatable())
	return file
}
