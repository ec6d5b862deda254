package analyzers

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// trail is what one file's linking read, and what the tables held for it. Both lie as they
// are stored, sorted by key: a read is its key, and an offer its key and a digest.
type trail struct {
	path          string
	reads, offers []byte
}

const readBytes, offerBytes = 4, 12

var littleEndian = binary.LittleEndian

func identityOf(path string) resolve.Digest { return resolve.Digest(0).Text(path) }

// ownKey is that of the offer which concerns only the file itself.
func ownKey(identity resolve.Digest) resolve.Key { return resolve.BodyKey(identity) + 1 }

// readsOf encodes the reads of a file, with those of the files that its links name.
func readsOf(linked *File, reads *resolve.Reads) []byte {
	linked.eachMention(func(file *int32) { reads.Outline(resolve.FileID(*file)) })
	if linked.Web != nil {
		linked.Web.Spell(func(file int32) uint64 { reads.Outline(resolve.FileID(file)); return 0 }, func([]byte) {})
	}
	keys := reads.Keys()
	encoded := make([]byte, 0, readBytes*len(keys))
	for _, key := range keys {
		encoded = littleEndian.AppendUint32(encoded, uint32(key))
	}
	return encoded
}

func (t *trail) readKeys(yield func(resolve.Key) bool) {
	for at := 0; at < len(t.reads); at += readBytes {
		if !yield(resolve.Key(littleEndian.Uint32(t.reads[at:]))) {
			return
		}
	}
}

// offersOf encodes what the tables hold for a file, or returns nil if that is as it was.
func (l *Linker) offersOf(tracker resolve.Tracker, file resolve.FileID) []byte {
	var offers resolve.Offers
	if tracker.Describe(file, &offers); offers.AreKept {
		return nil
	}
	if offers.Findings != nil {
		var sum resolve.Digest
		offers.Findings.Spell(
			func(file int32) uint64 { return uint64(l.project.Identity(resolve.FileID(file))) },
			func(record []byte) { sum += resolve.Digest(0).Text(string(record)) },
		)
		if sum != 0 {
			offers.Own = offers.Own.With(sum)
		}
	}
	identity := l.project.Identity(file)
	offers.Add(resolve.OutlineKey(identity), offers.Shared)
	offers.Add(ownKey(identity), offers.Own)
	slices.SortFunc(offers.Entries, func(a, b resolve.Entry) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Digest, b.Digest))
	})
	encoded := make([]byte, 0, offerBytes*len(offers.Entries))
	for _, entry := range offers.Entries {
		encoded = littleEndian.AppendUint64(littleEndian.AppendUint32(encoded, uint32(entry.Key)), uint64(entry.Digest))
	}
	return encoded
}

// doubtOwn adds an offer that no description has, so that the next one links the file.
func (t *trail) doubtOwn() {
	doubt := littleEndian.AppendUint64(littleEndian.AppendUint32(nil, uint32(ownKey(identityOf(t.path)))), math.MaxUint64)
	if !bytes.HasSuffix(t.offers, doubt) {
		t.offers = slices.Concat(t.offers, doubt)
	}
}

// trails are those of one language, in path order.
type trails []trail

// MarshalBinary implements encoding.BinaryMarshaler. A trail is the sizes of its three parts, and those.
func (all trails) MarshalBinary() ([]byte, error) {
	size := 0
	for i := range all {
		size += trailHeader + len(all[i].path) + len(all[i].reads) + len(all[i].offers)
	}
	out := make([]byte, 0, size)
	for _, t := range all {
		for _, size := range [...]int{len(t.path), len(t.reads), len(t.offers)} {
			out = littleEndian.AppendUint32(out, uint32(size))
		}
		out = append(append(append(out, t.path...), t.reads...), t.offers...)
	}
	return out, nil
}

const trailHeader = 3 * 4

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (all *trails) UnmarshalBinary(data []byte) error {
	for data = slices.Clone(data); len(data) > 0; {
		if len(data) < trailHeader {
			return errDamagedTrail
		}
		header := data[:trailHeader]
		data = data[trailHeader:]
		var parts [3][]byte
		for i, unit := range [...]uint64{1, readBytes, offerBytes} {
			size := uint64(littleEndian.Uint32(header[4*i:]))
			if size > uint64(len(data)) || size%unit != 0 {
				return errDamagedTrail
			}
			parts[i], data = data[:size:size], data[size:]
		}
		*all = append(*all, trail{string(parts[0]), parts[1], parts[2]})
	}
	return nil
}

var errDamagedTrail = errors.New("a record of what was read is damaged")
