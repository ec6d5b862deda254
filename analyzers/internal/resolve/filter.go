package resolve

import (
	"math/bits"
	"sync/atomic"
)

// Filter is a Bloom filter: it may claim a digest that was never added, and never forgets one.
type Filter []uint64

// NewFilter returns an empty one of more than that many words.
func NewFilter(words int) Filter { return make(Filter, 1<<bits.Len(uint(words))) }

func (f Filter) slot(d Digest) (word *uint64, mask uint64) {
	return &f[d&Digest(len(f)-1)], 1<<(d>>58) | 1<<(d>>52&63) | 1<<(d>>46&63) | 1<<(d>>40&63)
}

// Add is safe for any number of goroutines.
func (f Filter) Add(d Digest) {
	if word, mask := f.slot(d); atomic.LoadUint64(word)&mask != mask {
		atomic.OrUint64(word, mask)
	}
}

// MayHave must not run beside Add.
func (f Filter) MayHave(d Digest) bool {
	word, mask := f.slot(d)
	return *word&mask == mask
}
