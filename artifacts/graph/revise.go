package graph

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"math/bits"
	"os"
	"slices"
)

// Revision is a split graph in which some files' records are replaced. Writing it
// copies all else from the old files, and gives the bytes that WriteHead and WritePart would.
type Revision struct {
	old     *Graph
	head    *os.File
	changed map[int32]Encoded
	// files are the keys of changed, in order.
	files []int32
	// buckets holds the new content of those that change.
	buckets map[uint64][]byte
}

// ErrTableResized means that the changes call for a table of another size, which only WriteHead makes.
var ErrTableResized = errors.New("the graph's table changes its size")

// Revise prepares to replace the records of some files of a split graph.
func Revise(old *Graph, changed map[int32]Encoded) (*Revision, error) {
	head, isFile := old.in.(*os.File)
	if !isFile || old.parts == nil {
		return nil, errors.New("only a split graph can be revised")
	}
	type edit struct {
		posting uint64
		adds    bool
	}
	changed = maps.Clone(changed)
	maps.DeleteFunc(changed, old.holdsAlready)
	edits := map[uint64][]edit{}
	buckets := int64(1) << old.bucketBits
	total := (old.offsets[0][0] - old.tableAt - (buckets+1)*8 - buckets*checksumSize) / postingSize
	for index, encoded := range changed {
		before := keysOf(&File{
			Symbols: old.scanSymbols(index), Edges: old.Edges(index), OpenCalls: old.OpenCalls(index),
			Relations: old.Relations(index), Usages: old.Usages(index),
		})
		if total += int64(len(encoded.keys) - len(before)); slices.Equal(before, encoded.keys) {
			continue
		}
		// A file's postings in a bucket go by their whole keys, so all of them are replaced.
		for _, k := range before {
			edits[k.bucket(old.bucketBits)] = append(edits[k.bucket(old.bucketBits)], edit{k.posting(index), false})
		}
		for _, k := range encoded.keys {
			edits[k.bucket(old.bucketBits)] = append(edits[k.bucket(old.bucketBits)], edit{k.posting(index), true})
		}
	}
	if old.err == nil && uint32(bits.Len64(uint64(total/postingsPerBucket))) != old.bucketBits {
		return nil, ErrTableResized
	}
	r := &Revision{old: old, head: head, changed: changed, files: slices.Sorted(maps.Keys(changed)), buckets: map[uint64][]byte{}}
	for bucket, wanted := range edits {
		var postings []uint64
		for stored := range slices.Chunk(old.bucket(bucket), postingSize) {
			if posting := binary.LittleEndian.Uint64(stored); !slices.Contains(wanted, edit{posting, false}) {
				postings = append(postings, posting)
			}
		}
		for _, e := range wanted {
			if e.adds {
				postings = append(postings, e.posting)
			}
		}
		slices.SortStableFunc(postings, func(a, b uint64) int { return cmp.Compare(a>>32, b>>32) })
		var content []byte
		for _, posting := range postings {
			content = binary.LittleEndian.AppendUint64(content, posting)
		}
		r.buckets[bucket] = seal(content)
	}
	return r, old.err
}

// IsEmpty reports whether the revised graph would be the old one.
func (r *Revision) IsEmpty() bool { return len(r.changed) == 0 }

// HasRoutes reports whether a file declares any route.
func (g *Graph) HasRoutes(file int32) bool {
	return g.offsets[routeBlock][file] < g.offsets[routeBlock][file+1]
}

// holdsAlready reports whether a file's records are these.
func (g *Graph) holdsAlready(file int32, encoded Encoded) bool {
	for kind, offsets := range g.offsets {
		if offsets[file+1]-offsets[file] != int64(len(encoded.blocks[kind])) || !bytes.Equal(g.block(nil, kind, file), encoded.blocks[kind]) {
			return false
		}
	}
	return g.Files[file] == encoded.row.FileInfo
}

// WriteHead writes the revised head.
func (r *Revision) WriteHead(out *os.File) error {
	old, directory := r.old, r.directory()
	bounds := old.read(old.tableAt, old.tableAt+(1<<old.bucketBits+1)*8)
	if old.err != nil {
		return old.err
	}
	boundAt := func(bucket uint64) int64 { return int64(binary.LittleEndian.Uint64(bounds[bucket*8:])) }
	changedBuckets := slices.Sorted(maps.Keys(r.buckets))
	moved, shift, waiting := make([]byte, 0, len(bounds)), int64(0), changedBuckets
	for bucket := range uint64(len(bounds) / 8) {
		moved = binary.LittleEndian.AppendUint64(moved, uint64(boundAt(bucket)+shift))
		if len(waiting) > 0 && waiting[0] == bucket {
			shift, waiting = shift+int64(len(r.buckets[bucket]))-(boundAt(bucket+1)-boundAt(bucket)), waiting[1:]
		}
	}
	s := newSplicer(r.head, out, old.tableAt+int64(len(bounds)))
	s.write(encodeHeader(SplitFormatVersion, old.bucketBits, len(directory), int(old.offsets[0][0]-old.tableAt+shift)), directory, moved)
	for _, bucket := range changedBuckets {
		s.replace(old.tableAt+boundAt(bucket), old.tableAt+boundAt(bucket+1), r.buckets[bucket])
	}
	return s.finish(old.size)
}

func (r *Revision) filesOf(part int) []int32 {
	start, end := rangeOfPart(part, len(r.old.Files))
	first, _ := slices.BinarySearch(r.files, int32(start))
	last, _ := slices.BinarySearch(r.files, int32(end))
	return r.files[first:last]
}

// Touches reports whether a part holds a replaced file.
func (r *Revision) Touches(part int) bool { return len(r.filesOf(part)) > 0 }

// WritePart writes a revised part.
func (r *Revision) WritePart(out *os.File, part int) error {
	s := newSplicer(r.old.parts[part], out, 0)
	for kind := range blockKinds {
		for _, index := range r.filesOf(part) {
			_, start, end := r.old.placeInPart(kind, index)
			s.replace(start, end, r.changed[index].blocks[kind])
		}
	}
	return s.finish(r.old.sectionAt(part, blockKinds))
}

func (r *Revision) directory() []byte {
	old := r.old.directory[:len(r.old.directory)-checksumSize]
	w, count := wire{out: make([]byte, 0, len(old)+len(old)/16)}, int64(len(r.old.Files))
	number(&w, &count)
	copied := len(w.out)
	for _, index := range r.files {
		if index > 0 {
			w.out = append(w.out, old[copied:len(old)-int(r.old.rowEnds[index-1])]...)
		}
		row := r.changed[index].row
		w.directoryRow(&row)
		copied = len(old) - int(r.old.rowEnds[index])
	}
	return seal(append(w.out, old[copied:]...))
}
