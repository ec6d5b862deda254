package analyzers

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/panics"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// Memory is what the links of a project depended on. Like facts, it holds for one BuildID.
type Memory struct{ languages map[string]recollection }

// recollection is the memory of one language.
type recollection struct {
	// OfTables and OfLinks are the paths that were asked for while the tables were built, and after.
	OfTables, OfLinks resolve.Lookups
	// Tables is for the language's Patch.
	Tables []byte
	// Trails is nil if the resolver is no Tracker.
	Trails trails
	// Results outlast any change, since they are known by what they were made from.
	Results map[string][]byte

	encoded []byte // or nil
}

func nameOf(family *resolve.Language) string { return family.Analyzers[0].Name }

// Encode returns one part for each language. One that was not linked since it was decoded has the same bytes.
func (m *Memory) Encode() (parts [][]byte, err error) {
	for _, name := range slices.Sorted(maps.Keys(m.languages)) {
		known := m.languages[name]
		if known.encoded == nil {
			var out bytes.Buffer
			encoder := gob.NewEncoder(&out)
			if err := cmp.Or(encoder.Encode(name), encoder.Encode(known)); err != nil {
				return nil, err
			}
			known.encoded = out.Bytes()
		}
		parts = append(parts, known.encoded)
	}
	return parts, nil
}

// DecodeMemory reads what Encode returned, and keeps the parts.
func DecodeMemory(parts [][]byte) (*Memory, error) {
	m := &Memory{languages: map[string]recollection{}}
	for _, part := range parts {
		var name string
		known, decoder := recollection{encoded: part}, gob.NewDecoder(bytes.NewReader(part))
		if err := cmp.Or(decoder.Decode(&name), decoder.Decode(&known)); err != nil {
			return nil, err
		}
		m.languages[name] = known
	}
	return m, nil
}

// Memory returns what the links depend on. Call it once all files are linked, and not from a worker.
func (l *Linker) Memory() *Memory {
	memory := &Memory{languages: map[string]recollection{}}
	if l.earlier != nil {
		maps.Copy(memory.languages, l.earlier.languages)
	}
	for family, view := range l.views {
		// Without a record, the next change links the whole language.
		delete(memory.languages, nameOf(family))
		_ = panics.Try(func() { memory.languages[nameOf(family)] = l.recollect(family, view) })
	}
	return memory
}

func (l *Linker) recollect(family *resolve.Language, view *view) recollection {
	known, files := recollection{OfTables: view.ofTables, OfLinks: view.Lookups}, l.members[family]
	resolver := l.resolvers[files[0]]
	tracker, isTracked := resolver.(resolve.Tracker)
	if isTracked {
		known.Trails = make(trails, len(files))
	}
	view.Each(1+len(known.Trails), func(i int) {
		if i > 0 {
			t := &known.Trails[i-1]
			if *t = l.trails[files[i-1]]; t.offers == nil {
				t.path, t.offers = view.Files[files[i-1]].Path, l.offersOf(tracker, files[i-1])
			}
			return
		}
		if rememberer, ok := resolver.(resolve.Rememberer); ok {
			known.Tables = rememberer.Remember()
		}
		known.Results = view.Archive.Encode()
	})
	return known
}
