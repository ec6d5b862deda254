package graph

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/goregraph/goregraph/artifacts/schema"
)

// ErrDamaged means that the file is cut short or fails a checksum.
var ErrDamaged = errors.New("the compact graph is damaged")

// Graph reads a compact graph on demand. It is not safe for concurrent use. A
// method that meets damage returns nothing and sets Err, which the caller checks
// before it trusts any answer.
type Graph struct {
	// Files holds the scanned files in path order, and then the skipped ones.
	Files []FileInfo

	in         io.ReaderAt
	size       int64
	parts      []*os.File // of a split graph
	bucketBits uint32
	tableAt    int64
	directory  []byte
	rowEnds    []uint32            // where each file's row ends, counted back from the directory's checksum
	offsets    [blockKinds][]int64 // where each file's block starts, and the last ends
	symbols    map[int32][]Symbol
	edges      map[int32][]Edge
	peeked     map[int32]bool
	peekBuffer []Edge
	edgeBytes  []byte
	// table holds all postings, once a walk has looked up so many that reading them one by one costs more.
	table   []byte
	lookups int64
	err     error
}

// Open reads the header and the list of files of a graph in one file.
func Open(in io.ReaderAt, size int64) (*Graph, error) {
	g, isSplit, err := openHead(in, size)
	if isSplit {
		return nil, errors.New("the compact graph is split into parts, which only OpenFiles reads")
	}
	return g, err
}

func openHead(in io.ReaderAt, size int64) (g *Graph, isSplit bool, err error) {
	g = &Graph{in: in, size: size, symbols: map[int32][]Symbol{}, edges: map[int32][]Edge{}, peeked: map[int32]bool{}}
	header, ok := unseal(g.read(0, int64(headerSize)))
	if !ok || string(header[:len(magic)]) != magic {
		return nil, false, g.fail(ErrDamaged)
	}
	header = header[len(magic):]
	version := binary.LittleEndian.Uint32(header)
	if isSplit = version == SplitFormatVersion; !isSplit && version != FormatVersion {
		return nil, false, fmt.Errorf("the compact graph has format %d, but this version reads formats %d and %d", version, FormatVersion, SplitFormatVersion)
	}
	g.bucketBits = binary.LittleEndian.Uint32(header[4:])
	g.tableAt = int64(headerSize) + int64(binary.LittleEndian.Uint64(header[8:]))
	directory := g.read(int64(headerSize), g.tableAt)
	// No row is shorter than its hash, so this never grows.
	sizes := make([][blockKinds]uint32, 0, len(directory)/len(FileInfo{}.Hash))
	g.directory, g.rowEnds = directory, make([]uint32, 0, cap(sizes))
	g.Files, ok = decodeBlock(directory, func(w *wire, file *FileInfo) {
		sizes = append(sizes, [blockKinds]uint32{})
		w.directoryFields(file, &sizes[len(sizes)-1])
		g.rowEnds = append(g.rowEnds, uint32(len(w.in)))
	})
	offset := g.tableAt + int64(binary.LittleEndian.Uint64(header[16:]))
	for kind := range g.offsets {
		g.offsets[kind] = append(make([]int64, 0, len(sizes)+1), offset)
		for i := range sizes {
			offset += int64(sizes[i][kind])
			g.offsets[kind] = append(g.offsets[kind], offset)
		}
	}
	if isSplit {
		offset = g.offsets[0][0]
	}
	if !ok || g.err != nil || offset != size || g.bucketBits > 40 {
		return nil, false, g.fail(ErrDamaged)
	}
	return g, isSplit, nil
}

// Err returns the first fault that a read met.
func (g *Graph) Err() error { return g.err }

func (g *Graph) fail(err error) error {
	if g.err == nil {
		g.err = err
	}
	return g.err
}

func (g *Graph) read(start, end int64) []byte { return g.readInto(nil, start, end) }

func (g *Graph) readInto(buffer []byte, start, end int64) []byte {
	if start < 0 || end < start || end > g.size {
		_ = g.fail(ErrDamaged)
		return nil
	}
	data := slices.Grow(buffer[:0], int(end-start))[:end-start]
	if count, err := g.in.ReadAt(data, start); count < len(data) {
		_ = g.fail(err)
		return nil
	}
	return data
}

func (g *Graph) holds(file int32) bool { return file >= 0 && int(file) < len(g.Files) }

func readBlock[T any](g *Graph, kind int, file int32, move func(*wire, *T), valid func(*T) bool) []T {
	return readBlockInto(g, nil, kind, file, move, valid)
}

func readBlockInto[T any](g *Graph, buffer []T, kind int, file int32, move func(*wire, *T), valid func(*T) bool) []T {
	if !g.holds(file) {
		_ = g.fail(ErrDamaged)
		return nil
	}
	var block []byte
	if kind == edgeBlock { // edges hold no strings, so their bytes can be reused
		g.edgeBytes = g.block(g.edgeBytes, kind, file)
		block = g.edgeBytes
	} else {
		block = g.block(nil, kind, file)
	}
	records, ok := decodeBlockInto(buffer, block, move)
	for i := 0; ok && i < len(records); i++ {
		ok = valid(&records[i])
	}
	if !ok {
		g.failIn(file, ErrDamaged)
		return nil
	}
	return records
}

// Symbols returns the symbols of a file, which an ID's Index indexes.
func (g *Graph) Symbols(file int32) []Symbol {
	symbols, loaded := g.symbols[file]
	if !loaded {
		symbols = g.scanSymbols(file)
		g.symbols[file] = symbols
	}
	return symbols
}

// scanSymbols is Symbols for a pass over all files: it keeps nothing.
func (g *Graph) scanSymbols(file int32) []Symbol {
	index := int32(-1)
	return readBlock(g, symbolBlock, file, (*wire).symbol, func(s *Symbol) bool {
		index++
		return s.Parent >= TopLevel && s.Parent < index
	})
}

// Symbol returns one symbol, or the zero value for a file's top level.
func (g *Graph) Symbol(id ID) Symbol {
	if id.Index != TopLevel {
		if symbols := g.Symbols(id.File); id.Index >= 0 && int(id.Index) < len(symbols) {
			return symbols[id.Index]
		}
		_ = g.fail(ErrDamaged)
	}
	return Symbol{Parent: TopLevel}
}

// Edges returns the calls and dispatch relations that were found in a file.
func (g *Graph) Edges(file int32) []Edge {
	edges, loaded := g.edges[file]
	if !loaded {
		edges = readBlock(g, edgeBlock, file, (*wire).edge, g.validEdge)
		g.edges[file] = edges
	}
	return edges
}

// peekEdges is Edges in a buffer that the next call reuses. A popular symbol is
// called from a thousand files, and keeping all their edges costs more than
// reading them. A file that is asked for again is kept, as a deep walk needs.
func (g *Graph) peekEdges(file int32) []Edge {
	if g.peeked[file] {
		return g.Edges(file)
	}
	g.peeked[file] = true
	g.peekBuffer = readBlockInto(g, g.peekBuffer, edgeBlock, file, (*wire).edge, g.validEdge)
	return g.peekBuffer
}

func (g *Graph) validEdge(e *Edge) bool {
	return e.Kind <= Overrides && g.holds(e.From.File) && g.holds(e.To.File)
}

// OpenCalls returns the calls of a file that have no target.
func (g *Graph) OpenCalls(file int32) []OpenCall {
	return readBlock(g, openCallBlock, file, (*wire).openCall, func(*OpenCall) bool { return true })
}

// Relations returns the relations that start at a file.
func (g *Graph) Relations(file int32) []Relation {
	return readBlock(g, relationBlock, file, (*wire).relation, func(r *Relation) bool { return r.Target == -1 || g.holds(r.Target) })
}

// Usages returns the usages that were found in a file.
func (g *Graph) Usages(file int32) []Usage {
	return readBlock(g, usageBlock, file, (*wire).usage, func(u *Usage) bool {
		return g.holds(u.From.File) && (u.To.File == -1 || g.holds(u.To.File))
	})
}

// Routes returns the routes that a file declares.
func (g *Graph) Routes(file int32) []Route {
	return readBlock(g, routeBlock, file, (*wire).route, func(*Route) bool { return true })
}

// FilesDeclaring returns, in order, the files that may declare a name.
func (g *Graph) FilesDeclaring(name string) []int32 { return g.lookup(declaredKey(name)) }

// FilesWithOpenCall returns the files that may hold an unbound call of a name.
func (g *Graph) FilesWithOpenCall(name string) []int32 { return g.lookup(openKey(name)) }

// FilesMentioning returns the files that may hold an edge, a relation or a usage
// that ends at id.
func (g *Graph) FilesMentioning(id ID) []int32 { return g.lookup(targetKey(id)) }

// FilesWithID returns the files that may hold a "symbol:" or "usage:" ID.
func (g *Graph) FilesWithID(id schema.ID) []int32 { return g.lookup(idKey(id)) }

func (g *Graph) readTable(start, end int64) []byte {
	if g.table != nil && 0 <= start && start <= end && end <= int64(len(g.table)) {
		return g.table[start:end]
	}
	return g.read(g.tableAt+start, g.tableAt+end)
}

func (g *Graph) bucket(index uint64) []byte {
	const bytesPerRead = 4 << 10 // what could be copied in the time of one read
	if end := g.offsets[0][0]; g.table == nil && g.lookups*bytesPerRead > end-g.tableAt {
		g.table = g.read(g.tableAt, end)
	}
	g.lookups++
	at := int64(index) * 8
	if bounds := g.readTable(at, at+16); bounds != nil {
		start, end := binary.LittleEndian.Uint64(bounds), binary.LittleEndian.Uint64(bounds[8:])
		if postings, ok := unseal(g.readTable(int64(start), int64(end))); ok && len(postings)%postingSize == 0 {
			return postings
		}
	}
	_ = g.fail(ErrDamaged)
	return nil
}

func (g *Graph) lookup(k key) (files []int32) {
	for posting := range slices.Chunk(g.bucket(k.bucket(g.bucketBits)), postingSize) {
		if file := int32(binary.LittleEndian.Uint32(posting[4:])); binary.LittleEndian.Uint32(posting) == uint32(k) && g.holds(file) {
			files = append(files, file)
		}
	}
	return slices.Compact(files)
}

// Verify reads every block and returns the first fault.
func (g *Graph) Verify() error {
	for bucket := uint64(0); bucket < 1<<g.bucketBits && g.err == nil; bucket++ {
		g.bucket(bucket)
	}
	for file := range int32(len(g.Files)) {
		g.scanSymbols(file)
		g.Edges(file)
		g.OpenCalls(file)
		g.Relations(file)
		g.Usages(file)
		g.Routes(file)
		delete(g.edges, file)
	}
	return g.err
}
