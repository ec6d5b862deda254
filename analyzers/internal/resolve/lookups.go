package resolve

import "path"

// Lookups records what a language has asked of the project beyond its own files,
// whether or not it was found. A question that it claims in vain costs a needless link.
type Lookups Filter

// NewLookups returns an empty record that suits a language with that many files.
func NewLookups(files int) Lookups {
	return Lookups(NewFilter(256 + 8*files))
}

// The kinds of question.
const (
	ofPath      = 'p'
	ofFolder    = 'd'
	ofAnalyzer  = 'a'
	ofExtension = 'e'
	ofAllPaths  = '*'
)

func (l Lookups) note(kind byte, subject string) {
	if len(l) > 0 {
		Filter(l).Add(Digest(kind).Text(subject))
	}
}

func (l Lookups) has(kind byte, subject string) bool {
	return Filter(l).MayHave(Digest(kind).Text(subject))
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
