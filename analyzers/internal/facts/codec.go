package facts

import (
	"encoding/binary"
	"errors"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// ErrEncoding means that the bytes are not those of AppendBinary.
var ErrEncoding = errors.New("malformed facts")

// AppendBinary appends the tables as they lie in memory, each after its length.
// Only the build that wrote them can read them; the cache key sees to that.
func (f *File) AppendBinary(out []byte) ([]byte, error) {
	out = appendTable(out, []uint32{uint32(f.Package), uint32(f.Constraint), uint32(f.Root), f.Flags})
	out = appendTable(out, f.Decls)
	out = appendTable(out, f.Exprs)
	out = appendTable(out, f.Imports)
	out = appendTable(out, f.Calls)
	out = appendTable(out, f.Sites)
	out = appendTable(out, f.Problems)
	out = appendTable(out, f.Lists)
	out = appendTable(out, f.ends)
	return append(out, f.text...), nil
}

// Hash is the same for equal facts, in every process of one build.
func (f *File) Hash() uint64 {
	buffer := hashBuffers.Get().(*[]byte)
	defer hashBuffers.Put(buffer)
	*buffer, _ = f.AppendBinary((*buffer)[:0])
	return xxhash.Sum64(*buffer)
}

var hashBuffers = sync.Pool{New: func() any { return new([]byte) }}

// UnmarshalBinary copies the tables out of data.
func (f *File) UnmarshalBinary(data []byte) error {
	var head []uint32
	ok := readTable(&data, &head) && len(head) == 4 &&
		readTable(&data, &f.Decls) && readTable(&data, &f.Exprs) && readTable(&data, &f.Imports) &&
		readTable(&data, &f.Calls) && readTable(&data, &f.Sites) && readTable(&data, &f.Problems) &&
		readTable(&data, &f.Lists) && readTable(&data, &f.ends) &&
		min(len(f.Decls), len(f.Exprs), len(f.Lists), len(f.ends)) > 0 &&
		int(f.ends[len(f.ends)-1]) == len(data)
	if !ok {
		return ErrEncoding
	}
	f.Package, f.Constraint, f.Root, f.Flags = Str(head[0]), Str(head[1]), ExprID(head[2]), head[3]
	f.text = string(data)
	return nil
}

func appendTable[T any](out []byte, table []T) []byte {
	return append(binary.LittleEndian.AppendUint32(out, uint32(len(table))), recast[byte](table)...)
}

func readTable[T any](data *[]byte, table *[]T) bool {
	if len(*data) < 4 {
		return false
	}
	var row T
	count, rest := uint64(binary.LittleEndian.Uint32(*data)), (*data)[4:]
	size := count * uint64(unsafe.Sizeof(row))
	if size > uint64(len(rest)) {
		return false
	}
	if count > 0 {
		*table = make([]T, count)
		copy(recast[byte](*table), rest)
	}
	*data = rest[size:]
	return true
}

// recast views a pointer-free slice as one of a type of equal or smaller size.
func recast[To, From any](items []From) []To {
	var from From
	var to To
	count := len(items) * int(unsafe.Sizeof(from)/unsafe.Sizeof(to))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(items))), count)
}
