package stages

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/artifacts/cache"
	"github.com/goregraph/goregraph/artifacts/output"
	"github.com/goregraph/goregraph/bus"
	"github.com/goregraph/goregraph/stages/internal/ledger"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
	"github.com/goregraph/goregraph/stages/internal/source"
	"github.com/goregraph/goregraph/stages/internal/stored"
)

// examine links the work tree and publishes nothing. It starts from the links that
// the last check left in the cache, or else from those of the project's output.
//
// If much had to be linked again and there is a base, it also returns those links as they were: they are often the base's.
func (s *scan) examine(hasBase bool) (_ *reconcile.Project, spare *earlier, _ error) {
	s.started = time.Now()
	var known []ledger.Entry
	if s.facts.Cache != nil {
		if s.earlier = s.recallShelved(); s.earlier != nil {
			known = s.earlier.Entries
		} else {
			s.earlier = s.recallPublished()
		}
	}
	for ; ; s.earlier, s.delta = nil, nil {
		walker, top := s.newWalker()
		files, err := s.gather(s.bus, walker, top)
		if err == nil {
			err = s.join(walker, files)
		}
		if err != nil {
			return nil, nil, err
		}
		linked, err := s.link(walker, files)
		if errors.Is(err, errStartOver) {
			continue
		} else if err == nil {
			err = s.reconcile(s.bus, linked)
		}
		if err != nil {
			return nil, nil, err
		}
		if hasBase && s.earlier != nil && s.relinked*10 > len(files) {
			if spare = s.recallShelved(); spare == nil {
				spare = s.recallPublished()
			}
		}
		if spare == nil && s.isWorthShelving(known, files) {
			s.shelve(files, linked)
		}
		// The base is made from these.
		s.earlier = &earlier{Ledger: &ledger.Ledger{}, linked: linked, memory: s.memory, files: files}
		return linked, spare, nil
	}
}

// isWorthShelving weighs storing the links against doing again what this run had to.
func (s *scan) isWorthShelving(known []ledger.Entry, files []*source.File) bool {
	if s.earlier == nil {
		return true
	}
	work := s.relinked
	for _, file := range files {
		if entry := s.earlier.entryOf[file.Path]; known != nil && file.Skip == "" && (entry == nil || entry.Stamp != file.Stamp) {
			work++
		}
	}
	return work*10 > len(files)
}

// recallPublished takes the links of a scan with any target and index, since those change none of them.
func (s *scan) recallPublished() *earlier {
	snapshot, err := output.Open(s.OutputRoot(), BinaryFiles)
	if err != nil {
		return nil
	}
	defer snapshot.Close()
	e, asked := &earlier{Ledger: ledger.Load(s.facts.Cache, s.OutputRoot())}, s.options
	defer func() { s.options = asked }()
	for _, s.options.Target = range []Target{All, Agent, Dashboard} {
		for _, s.options.Index = range []IndexMode{Full, Compact} {
			if !s.accept(e) {
				continue
			}
			stage := s.bus.Stage("read")
			defer stage.Finish()
			if e.load(s.bus, stage, snapshot.File) != nil {
				return nil
			}
			stage.Advance(len(e.linked.Files))
			return e
		}
	}
	return nil
}

// The shelf is a ledger under a name that no output root has. Its Outputs name, by
// the hash of their content, the cache entries that hold the head and the segments of the links.
func (s *scan) shelfName() string { return s.root + string(os.PathListSeparator) + "check" }

func shelfKey(name string) cache.Key { return sha256.Sum256([]byte("links\x00" + name)) }

func (s *scan) shelve(files []*source.File, linked *reconcile.Project) {
	if s.facts.Cache == nil || s.options.CacheReadOnly {
		return
	}
	shelf := &ledger.Ledger{Basis: s.basis(), Entries: entriesOf(files), Outputs: make([]ledger.Output, 1+stored.SegmentCount(len(linked.Files)))}
	stage := s.bus.Stage("publish")
	defer stage.Finish()
	err := bus.Each(s.bus, stage, len(shelf.Outputs), func(i int) error {
		var data []byte
		if i == 0 {
			data = stored.EncodeHead(linked)
		} else {
			data = stored.EncodeSegment(stored.Segment(linked.Files, i-1))
		}
		shelf.Outputs[i].Name = fmt.Sprintf("%x", sha256.Sum256(data))
		s.facts.NoteFailure(s.facts.Cache.Put(shelfKey(shelf.Outputs[i].Name), func(out []byte) ([]byte, error) { return append(out, data...), nil }))
		return nil
	})
	if err == nil {
		shelf.Memory, err = s.memory.Encode()
	}
	if err == nil {
		s.facts.NoteFailure(shelf.Save(s.facts.Cache, s.shelfName()))
	}
}

// recallShelved returns nil unless the cache still has every part.
func (s *scan) recallShelved() *earlier {
	e := &earlier{Ledger: ledger.Load(s.facts.Cache, s.shelfName())}
	if e.Ledger == nil || e.Basis == "" || e.Basis != s.basis() || len(e.Outputs) != 1+stored.SegmentCount(e.scannedFiles()) {
		return nil
	}
	get := func(part int, decode func([]byte) error) error {
		if hit, _ := s.facts.Cache.Get(shelfKey(e.Outputs[part].Name), decode); !hit {
			return fs.ErrNotExist
		}
		return nil
	}
	if get(0, func(data []byte) (err error) { e.linked, err = stored.DecodeHead(data, e.scannedFiles()); return err }) != nil {
		return nil
	}
	stage, faults := s.bus.Stage("read"), make([]error, len(e.Outputs))
	defer stage.Finish()
	if bus.Each(s.bus, stage, len(faults), func(i int) error {
		if i == 0 {
			e.index()
			e.memory, faults[i] = analyzers.DecodeMemory(e.Memory)
		} else {
			faults[i] = get(i, func(data []byte) error { return stored.DecodeSegment(data, stored.Segment(e.linked.Files, i-1)) })
		}
		return nil
	}) != nil || errors.Join(faults...) != nil {
		return nil
	}
	stage.Advance(len(e.linked.Files))
	return e
}
