package stages

import (
	"slices"

	"github.com/goregraph/goregraph/artifacts/output"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/stages/internal/discover"
	"github.com/goregraph/goregraph/stages/internal/ledger"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
	"github.com/goregraph/goregraph/stages/internal/source"
)

func entriesOf(files []*source.File) []ledger.Entry {
	entries := make([]ledger.Entry, len(files))
	for i, file := range files {
		entry := &entries[i]
		*entry = ledger.Entry{Path: file.Path, IsDir: file.IsDir, Skip: file.Skip, Detail: file.Detail}
		switch {
		case file.Skip == discover.Binary:
			entry.Stamp = file.Stamp
		case file.Skip == "" && !file.IsProvisional:
			entry.Stamp, entry.Hash = file.Stamp, string(file.Hash[:])
		}
	}
	return entries
}

// remembers reports whether anything will keep what the scan notes.
func (s *scan) remembers() bool {
	return s.isGate || s.options.watch != nil || s.facts.Cache != nil && !s.options.CacheReadOnly
}

// leaveAlone ends a scan that found the output current.
func (s *scan) leaveAlone(files []*source.File) (*Result, error) {
	e := s.earlier
	snapshot, err := output.Open(s.OutputRoot(), func(*schema.Manifest) []string { return nil })
	if err != nil {
		return nil, errStartOver
	}
	result := &Result{Manifest: snapshot.Manifest, IsUnchanged: true, Lines: e.Lines, Symbols: e.Symbols, Calls: e.Calls, CacheHits: e.Analyzed}
	for _, dir := range schema.ProjectionDirs() {
		if slices.Contains(s.options.Target.dirs(), dir) {
			result.Written = append(result.Written, dir)
		} else if result.Manifest.Projection(dir).Complete {
			result.Preserved = append(result.Preserved, dir)
		}
	}
	// A file that was only touched need not be read the next time.
	if entries := entriesOf(files); !slices.Equal(entries, e.Entries) {
		e.Entries, e.entryOf = entries, nil
		s.saveLedger(e.Ledger)
	}
	if s.options.watch != nil {
		s.keep(e, files)
	}
	return result, nil
}

// note records a published generation for the next scan.
func (s *scan) note(files []*source.File, linked *reconcile.Project, result *Result) {
	e := &earlier{linked: linked, memory: s.memory, Ledger: &ledger.Ledger{
		Basis: s.basis(), Occasion: s.occasion, Entries: entriesOf(files), Outputs: ledger.ListOutputs(s.OutputRoot()),
		Totals: ledger.Totals{Lines: result.Lines, Symbols: result.Symbols, Calls: result.Calls, Analyzed: result.CacheHits + result.Parsed},
	}}
	if s.earlier != nil {
		e.Succeed(s.earlier.Ledger)
	}
	var err error
	if e.Memory, err = s.memory.Encode(); err == nil {
		s.saveLedger(e.Ledger)
	}
	if s.options.watch != nil {
		s.keep(e, files)
	}
}

// expectOverlay returns a function for when a workspace has written to the project's
// output, so that the next scan does not take that for damage. Both run under the output's lock.
func (p *Project) expectOverlay(options Options) (written func()) {
	var known *ledger.Ledger
	store := options.openCache()
	if kept, isKept := options.watch.keptOf(p.OutputRoot()); isKept {
		known = kept.Ledger
	} else if store != nil {
		known = ledger.Load(store, p.OutputRoot())
	}
	if known == nil || !slices.Equal(known.Outputs, ledger.ListOutputs(p.OutputRoot())) {
		return func() {}
	}
	return func() {
		if known.Outputs, known.IsOverlaid = ledger.ListOutputs(p.OutputRoot()), true; store != nil {
			_ = known.Save(store, p.OutputRoot()) // the scan has warned of a cache that cannot be written
		}
	}
}

func (s *scan) saveLedger(l *ledger.Ledger) {
	if s.facts.Cache != nil {
		s.facts.NoteFailure(l.Save(s.facts.Cache, s.OutputRoot()))
	}
}

// keep hands a generation on to the next scan of a watch, which then waits for nothing.
func (s *scan) keep(e *earlier, files []*source.File) {
	for _, file := range files {
		file.IsUnchanged, file.Terms = !file.IsProvisional, nil
	}
	e.files, e.checked = files, s.checked
	if slices.ContainsFunc(files, func(file *source.File) bool { return file.IsProvisional }) {
		e.files = nil
	}
	if e.index(); e.linked == nil {
		_ = e.load(s.bus, s.bus.Stage("read"), s.openEarlier) // the scan that needs them tries again
	}
	s.options.watch.kept.Store(s.OutputRoot(), e)
}
