package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io/fs"
	"slices"

	"github.com/goregraph/goregraph/artifacts/cache"
)

const (
	// chunkBytes is small beside a cache folder's share of the budget.
	chunkBytes = 1 << 20
	// inlineBytes keeps the ledger of a small project in one entry.
	inlineBytes = 64 << 10
)

// head is the entry that ties the others together, and is written last.
type head struct {
	// Ledger lacks its entries and its memory, which are the parts in that order.
	Ledger Ledger
	Parts  []part
}

// part is either inline or in chunks.
type part struct {
	Inline []byte
	Chunks []checksum
}

type checksum = [sha256.Size]byte

// slot is the place of a chunk. A new version overwrites it, so the cache collects no old ones.
type slot struct{ part, chunk int }

var headSlot = slot{-1, 0}

func (s slot) key(outputRoot string) cache.Key {
	return sha256.Sum256(fmt.Appendf(nil, "ledger 2\x00%s\x00%d %d", outputRoot, s.part, s.chunk))
}

// Succeed lets Save skip the chunks that are as they were in the ledger of the same output root.
func (l *Ledger) Succeed(earlier *Ledger) { l.inCache = earlier.inCache }

// Save replaces the ledger of an output root.
func (l *Ledger) Save(store *cache.Cache, outputRoot string) error {
	put := func(at slot, data []byte) error {
		return store.Put(at.key(outputRoot), func(out []byte) ([]byte, error) { return append(out, data...), nil })
	}
	h, before, now := head{Ledger: *l, Parts: make([]part, 1+len(l.Memory))}, l.inCache, map[slot]checksum{}
	h.Ledger.Entries, h.Ledger.Memory, l.inCache = nil, nil, nil
	for i, data := range append([][]byte{l.Entries.encode()}, l.Memory...) {
		if len(data) <= inlineBytes {
			h.Parts[i].Inline = data
			continue
		}
		for chunk := range slices.Chunk(data, chunkBytes) {
			at, sum := slot{i, len(h.Parts[i].Chunks)}, sha256.Sum256(chunk)
			if now[at], h.Parts[i].Chunks = sum, append(h.Parts[i].Chunks, sum); before[at] != sum {
				if err := put(at, chunk); err != nil {
					return err
				}
			}
		}
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(h); err != nil {
		return err
	}
	l.inCache = now
	return put(headSlot, encoded.Bytes())
}

// Load returns the ledger of an output root, or nil if there is no whole one.
func Load(store *cache.Cache, outputRoot string) *Ledger {
	get := func(at slot, decode func([]byte) error) bool {
		hit, _ := store.Get(at.key(outputRoot), decode)
		return hit
	}
	var h head
	if !get(headSlot, func(value []byte) error { return gob.NewDecoder(bytes.NewReader(value)).Decode(&h) }) || len(h.Parts) == 0 {
		return nil
	}
	l, parts := h.Ledger, make([][]byte, len(h.Parts))
	l.inCache = map[slot]checksum{}
	for i, p := range h.Parts {
		parts[i] = slices.Grow(p.Inline, chunkBytes*len(p.Chunks))
		for chunk, sum := range p.Chunks {
			if l.inCache[slot{i, chunk}] = sum; !get(slot{i, chunk}, func(value []byte) error {
				if sha256.Sum256(value) != sum {
					return fs.ErrInvalid
				}
				parts[i] = append(parts[i], value...)
				return nil
			}) {
				return nil
			}
		}
	}
	if l.Memory = parts[1:]; l.Entries.decode(parts[0]) != nil {
		return nil
	}
	return &l
}
