package resolve

import (
	"bytes"
	"encoding/gob"
	"maps"
	"sync"

	"github.com/goregraph/goregraph/analyzers/web"
)

// Archive carries a language's Results from one building of its tables to the next, by their names.
type Archive struct {
	Earlier  map[string][]byte
	encoders map[string]func() []byte
}

// Encode returns what was kept, for the next Earlier. Results that were not opened stay as they are.
func (a *Archive) Encode() map[string][]byte {
	all := map[string][]byte{}
	maps.Copy(all, a.Earlier)
	for name, encode := range a.encoders {
		if all[name] = encode(); all[name] == nil {
			delete(all, name)
		}
	}
	return all
}

// Results spares a pass over the whole project the pieces of work that it has done before. NewResolver must judge
// a piece by digests of what it depends on. A Patch may go by its edits instead, if it keeps every piece current.
// T has exported fields, and names files only in the records of package web. Results is safe for concurrent use.
type Results[T any] struct {
	earlier storedResults[T]
	move    func(int32) int32
	mutex   sync.Mutex
	kept    map[Digest]T
}

type storedResults[T any] struct {
	Values map[Digest]T
	// Files has the identity of each FileID in the values.
	Files []Digest
}

// OpenResults is for NewResolver and Patch.
func OpenResults[T any](project *Project, name string) *Results[T] {
	r, archive := &Results[T]{kept: map[Digest]T{}}, &project.Archive
	if data := archive.Earlier[name]; data != nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&r.earlier) != nil {
		r.earlier.Values = nil
	}
	identities, isRenumbered := make([]Digest, len(project.Files)), len(r.earlier.Files) != len(project.Files)
	for i := range project.Files {
		identities[i] = project.Files[i].Identity
		isRenumbered = isRenumbered || identities[i] != r.earlier.Files[i]
	}
	if isRenumbered && r.earlier.Values != nil {
		places := make(map[Digest]int32, len(identities))
		for i, identity := range identities {
			places[identity] = int32(i)
		}
		// A value that names a file which is gone has depended on it, and is not used.
		r.move = func(file int32) int32 { return places[r.earlier.Files[file]] }
	}
	if archive.encoders == nil {
		archive.encoders = map[string]func() []byte{}
	}
	archive.encoders[name] = func() []byte {
		if len(r.kept) == 0 {
			return nil
		}
		return Memorize(storedResults[T]{r.kept, identities})
	}
	return r
}

// Earlier returns what was last kept under a key. It is lost unless it is kept again.
func (r *Results[T]) Earlier(key Digest) (T, bool) {
	value, found := r.earlier.Values[key]
	if found && r.move != nil {
		value = web.Renumbered(value, r.move)
	}
	return value, found
}

// Keep saves a value, which must not change afterwards, for the next time.
func (r *Results[T]) Keep(key Digest, value T) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.kept[key] = value
}
