package python

import (
	"math/bits"
	"sync/atomic"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// symbolNames is a hash table of the names of all symbols, by their digests. Workers fill it
// side by side, and its answers depend neither on their order nor on its size.
type symbolNames []struct {
	name atomic.Uint64
	// first is the complement of the first file with the name, so that zero is none.
	first atomic.Uint32
}

func newSymbolNames(symbols int) symbolNames {
	return make(symbolNames, 1<<bits.Len(uint(symbols+symbols/4)))
}

func digestOf(name string) resolve.Digest { return resolve.Digest(0).Text(name) }

// slot returns the place of a name, or the free one at which it belongs.
func (s symbolNames) slot(name resolve.Digest) int {
	for at := int(name.Key()); ; at++ {
		at &= len(s) - 1
		if held := s[at].name.Load(); held == 0 || held == uint64(name) {
			return at
		}
	}
}

func (s symbolNames) add(name resolve.Digest, file resolve.FileID) {
	for {
		slot := &s[s.slot(name)]
		if slot.name.Load() != uint64(name) && !slot.name.CompareAndSwap(0, uint64(name)) {
			continue
		}
		if first := slot.first.Load(); first >= ^uint32(file) || slot.first.CompareAndSwap(first, ^uint32(file)) {
			return
		}
	}
}

// holder returns the first file with a symbol of that name, or NoFile.
func (s symbolNames) holder(name resolve.Digest) resolve.FileID {
	return resolve.FileID(^s[s.slot(name)].first.Load())
}

func (s symbolNames) has(name string) bool { return s.holder(digestOf(name)) != resolve.NoFile }
