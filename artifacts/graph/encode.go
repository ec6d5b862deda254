package graph

import (
	"encoding/binary"
	"io"
	"math/bits"
	"slices"
)

const (
	magic = "goregraph-graph\n"
	// The header is the magic, the version, the table's bucket bits, the sizes of
	// the directory and the table, and a checksum.
	headerSize  = len(magic) + 4 + 4 + 8 + 8 + checksumSize
	postingSize = 8 // the key's low half, and a file
	// A bucket holds about this many postings, or more if they share a key.
	postingsPerBucket = 32
)

// Encoded is one file, ready for Write.
type Encoded struct {
	row    directoryRow
	blocks [blockKinds][]byte
	keys   []key
}

// Encode does the part of writing that files can do side by side.
func Encode(file *File) Encoded {
	encoded := Encoded{row: directoryRow{FileInfo: file.FileInfo}, blocks: [blockKinds][]byte{
		symbolBlock:   encodeBlock(file.Symbols, (*wire).symbol),
		edgeBlock:     encodeBlock(file.Edges, (*wire).edge),
		openCallBlock: encodeBlock(file.OpenCalls, (*wire).openCall),
		relationBlock: encodeBlock(file.Relations, (*wire).relation),
		usageBlock:    encodeBlock(file.Usages, (*wire).usage),
		routeBlock:    encodeBlock(file.Routes, (*wire).route),
	}}
	for kind, block := range encoded.blocks {
		encoded.row.sizes[kind] = uint32(len(block))
	}
	encoded.keys = keysOf(file)
	return encoded
}

func keysOf(file *File) []key {
	keys := make([]key, 0, len(file.Symbols)+len(file.Edges)+len(file.Relations)+2*len(file.Usages))
	for _, symbol := range file.Symbols {
		if keys = append(keys, declaredKey(symbol.Name)); symbol.Declaration.Wide {
			keys = append(keys, idKey(symbol.Declaration))
		}
	}
	for _, edge := range file.Edges {
		if keys = append(keys, targetKey(edge.To)); !edge.Kind.IsCall() {
			keys = append(keys, overriderKey(edge.From))
		}
	}
	for _, call := range file.OpenCalls {
		if !call.External {
			keys = append(keys, openKey(call.Name))
		}
	}
	for _, relation := range file.Relations {
		if relation.Target >= 0 {
			keys = append(keys, targetKey(ID{relation.Target, TopLevel}))
		}
	}
	for _, usage := range file.Usages {
		if keys = append(keys, idKey(usage.ID)); usage.To.File >= 0 {
			keys = append(keys, targetKey(usage.To))
		}
	}
	slices.Sort(keys)
	return slices.Clone(slices.Compact(keys))
}

// Write writes the graph of the files, which an ID's File indexes.
func Write(out io.Writer, files []Encoded) error {
	if err := writeHead(out, FormatVersion, files); err != nil {
		return err
	}
	return writeSections(out, files)
}

func writeHead(out io.Writer, version uint32, files []Encoded) error {
	rows := make([]directoryRow, len(files))
	for i := range files {
		rows[i] = files[i].row
	}
	directory := encodeBlock(rows, (*wire).directoryRow)
	table, bucketBits := encodeTable(files)
	for _, piece := range [][]byte{encodeHeader(version, bucketBits, len(directory), len(table)), directory, table} {
		if _, err := out.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

func writeSections(out io.Writer, files []Encoded) error {
	for kind := range blockKinds {
		for i := range files {
			if _, err := out.Write(files[i].blocks[kind]); err != nil {
				return err
			}
		}
	}
	return nil
}

func encodeHeader(version, bucketBits uint32, directorySize, tableSize int) []byte {
	header := binary.LittleEndian.AppendUint32([]byte(magic), version)
	header = binary.LittleEndian.AppendUint32(header, bucketBits)
	header = binary.LittleEndian.AppendUint64(header, uint64(directorySize))
	return seal(binary.LittleEndian.AppendUint64(header, uint64(tableSize)))
}

func (k key) posting(file int32) uint64 { return uint64(uint32(k)) | uint64(file)<<32 }

func (k key) bucket(bucketBits uint32) uint64 { return uint64(k) >> (64 - bucketBits) }

// encodeTable returns the offset of each bucket and of the table's end, and then
// the buckets, each with its checksum. It counts and scatters, and needs no sort.
func encodeTable(files []Encoded) (table []byte, bucketBits uint32) {
	total := 0
	for i := range files {
		total += len(files[i].keys)
	}
	bucketBits = uint32(bits.Len(uint(total / postingsPerBucket)))
	next := make([]uint64, 1<<bucketBits)
	for i := range files {
		for _, k := range files[i].keys {
			next[k.bucket(bucketBits)] += postingSize
		}
	}
	offset := uint64(len(next)+1) * 8
	table = make([]byte, offset+uint64(total*postingSize+len(next)*checksumSize))
	for bucket, size := range next {
		binary.LittleEndian.PutUint64(table[bucket*8:], offset)
		next[bucket], offset = offset, offset+size+checksumSize
	}
	binary.LittleEndian.PutUint64(table[len(next)*8:], offset)
	for i := range files {
		for _, k := range files[i].keys {
			at := &next[k.bucket(bucketBits)]
			binary.LittleEndian.PutUint64(table[*at:], k.posting(int32(i)))
			*at += postingSize
		}
	}
	for bucket, end := range next {
		seal(table[binary.LittleEndian.Uint64(table[bucket*8:]):end]) // appends in place
	}
	return table, bucketBits
}
