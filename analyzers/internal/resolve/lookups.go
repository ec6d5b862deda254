package resolve

import (
	"math/bits"
	"path"
	"sync/atomic"
)

// Lookups records what a language has asked of the project beyond its own files,
// whether or not it was found. It is a Bloom filter: it may claim a question that
// was never asked, which costs a needless link, and never forgets one.
type Lookups []uint64

// NewLookups returns an empty record that suits a language with that many files.
func NewLookups(files int) Lookups {
	return make(Lookups, 1<<bits.Len(uint(256+8*files)))
}

// The kinds of question.
const (
	ofPath      = 'p'
	ofFolder    = 'd'
	ofAnalyzer  = 'a'
	ofExtension = 'e'
	ofAllPaths  = '*'
)

func (l Lookups) slot(kind byte, subject string) (word *uint64, mask uint64) {
	hash := uint64(Digest(kind).Text(subject))
	return &l[(hash>>8)&uint64(len(l)-1)], 1<<(hash>>58) | 1<<(hash>>52&63) | 1<<(hash>>46&63)
}

func (l Lookups) note(kind byte, subject string) {
	if len(l) == 0 {
		return
	}
	if word, mask := l.slot(kind, subject); atomic.LoadUint64(word)&mask != mask {
		atomic.OrUint64(word, mask)
	}
}

func (l Lookups) has(kind byte, subject string) bool {
	word, mask := l.slot(kind, subject)
	return *word&mask == mask
}

// SawFacts reports whether the facts of a file may have been read.
func (l Lookups) SawFacts(filePath, analyzer string) bool {
	return l.has(ofPath, filePath) || analyzer != "" && l.has(ofAnalyzer, analyzer)
}

// SawPath reports whether it may matter that a file has come or gone.
func (l Lookups) SawPath(filePath, analyzer string) bool {
	for dir := path.Dir(filePath); dir != "."; dir = path.Dir(dir) {
		if l.has(ofFolder, dir) {
			return true
		}
	}
	return l.has(ofAllPaths, "") || l.has(ofExtension, path.Ext(filePath)) || l.SawFacts(filePath, analyzer)
}
