package resolve

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/web"
)

// Tracker is a Resolver whose Link records in Links.Reads all that it looks at
// outside the file. After a change, only the files that read what has changed are linked.
type Tracker interface {
	// Describe tells what the tables hold for a file. It runs concurrently for different files.
	Describe(file FileID, out *Offers)
	// SameOutline reports whether an edit leaves alone all of a file's facts that Reads.Outline stands for.
	SameOutline(file FileID, before *facts.File) bool
}

// Differ is a Tracker that finds changed keys by comparing two versions of a file. Such keys can be
// as fine as one declaration, since a cold scan neither digests nor stores what they stand for.
type Differ interface {
	// Differences returns the keys that an edit changes. Before is nil if the file is new or its
	// earlier facts are lost. It is not asked about a file that is gone.
	Differences(file FileID, before *facts.File) []Key
}

// Offers digests what the tables hold for one file, where that does not follow from
// its facts alone. No digest may hold a FileID, a DeclID or an address, which
// shift: name a file by Project.Identity.
type Offers struct {
	// Shared is what Reads.Outline of the file also stands for, such as where its imports lead.
	Shared Digest
	// Own is what only the file's own Link reads.
	Own Digest
	// Findings, which may be nil, are those that the tables hold for its Link to report.
	Findings *web.Findings
	// Entries are what it adds to tables of the whole project.
	Entries []Entry
	// AreKept, in a patch, says that all of this is as it was before the edit, but for Own.
	AreKept bool
}

// Entry is one file's part in what Reads.Entry stands for.
type Entry struct {
	Key    Key
	Digest Digest
}

// Add appends an entry. Several may have one key.
func (o *Offers) Add(key Key, digest Digest) { o.Entries = append(o.Entries, Entry{key, digest}) }

// Identity returns the digest of a file's path, or zero for what is no file of the project.
func (p *Project) Identity(file FileID) Digest {
	if file < 0 || int(file) >= len(p.Files) {
		return 0
	}
	return p.Files[file].Identity
}

// OutlineKey names a file's declarations.
func OutlineKey(identity Digest) Key { return identity.Key() }

// BodyKey names all of a file's facts.
func BodyKey(identity Digest) Key { return identity.Key() + 1 }

// MentionKey names the files whose facts have a string. It differs from the OutlineKey of a path of that text.
func MentionKey(text string) Key { return KeyOf(0, text) - 1 }

// AnythingKey is changed by every change to a file of the language.
const AnythingKey Key = 1

// Reads records what one goroutine has looked at. A nil one records nothing.
type Reads struct {
	project *Project
	keys    []Key
	// recent spares most repeats their place in keys.
	recent [256]Key
}

// NewReads returns an empty record. Link is handed one; a cache that Links share keeps its own for each answer.
func (p *Project) NewReads() *Reads { return &Reads{project: p} }

// Entry records a look-up in a table of the whole project, whether or not it found anything.
func (r *Reads) Entry(key Key) {
	if r != nil && (r.recent[uint8(key)] != key || key == 0) {
		r.recent[uint8(key)], r.keys = key, append(r.keys, key)
	}
}

// Outline records a look at a file's declarations, but not at their lines.
func (r *Reads) Outline(file FileID) {
	if r != nil {
		r.Entry(OutlineKey(r.project.Identity(file)))
	}
}

// Body records a look at any of a file's facts.
func (r *Reads) Body(file FileID) {
	if r != nil {
		r.Outline(file)
		r.Entry(BodyKey(r.project.Identity(file)))
	}
}

// Mention records a search of all files for the uses of a name. The files that it finds need Body too.
func (r *Reads) Mention(name string) {
	if r != nil {
		r.Entry(MentionKey(name))
	}
}

// Anything records a pass over all files of the language.
func (r *Reads) Anything() { r.Entry(AnythingKey) }

// Include records what another record's Keys returned.
func (r *Reads) Include(keys []Key) {
	for _, key := range keys {
		r.Entry(key)
	}
}

// Keys returns all that was recorded, in order.
func (r *Reads) Keys() []Key {
	slices.Sort(r.keys)
	r.keys = slices.Compact(r.keys)
	return r.keys
}
