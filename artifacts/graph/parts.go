package graph

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"github.com/goregraph/goregraph/artifacts/schema"
)

// filesPerPart bounds what the edit of one file has written again.
const filesPerPart = 512

// PartNames returns those of a split graph that lists so many files.
func PartNames(files int) []string {
	return schema.CompactGraph{File: FileName, Parts: (files + filesPerPart - 1) / filesPerPart}.PartNames()
}

func rangeOfPart(part, files int) (start, end int) {
	return part * filesPerPart, min(files, (part+1)*filesPerPart)
}

// WriteHead writes all of a split graph but its parts.
func WriteHead(out io.Writer, files []Encoded) error {
	return writeHead(out, SplitFormatVersion, files)
}

// WritePart writes one part of a split graph.
func WritePart(out io.Writer, files []Encoded, part int) error {
	start, end := rangeOfPart(part, len(files))
	return writeSections(out, files[start:end])
}

// OpenFiles opens a graph of either format. open returns a file by its place in an output root, and the caller closes them.
func OpenFiles(open func(name string) (*os.File, error)) (*Graph, error) {
	head, size, err := openSized(open, FileName)
	if err != nil {
		return nil, err
	}
	g, isSplit, err := openHead(head, size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", head.Name(), err)
	} else if !isSplit {
		return g, nil
	}
	for part, name := range PartNames(len(g.Files)) {
		file, size, err := openSized(open, name)
		if err != nil {
			return nil, err
		} else if size != g.sectionAt(part, blockKinds) {
			return nil, fmt.Errorf("%s: %w", file.Name(), ErrDamaged)
		}
		g.parts = append(g.parts, file)
	}
	return g, nil
}

func openSized(open func(name string) (*os.File, error), name string) (*os.File, int64, error) {
	file, err := open(name)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// sectionAt returns where the blocks of a kind start in a part.
func (g *Graph) sectionAt(part, kind int) (offset int64) {
	start, end := rangeOfPart(part, len(g.Files))
	for _, offsets := range g.offsets[:kind] {
		offset += offsets[end] - offsets[start]
	}
	return offset
}

// placeInPart returns where a block of a split graph lies.
func (g *Graph) placeInPart(kind int, file int32) (part int, start, end int64) {
	part, offsets := int(file)/filesPerPart, g.offsets[kind]
	shift := g.sectionAt(part, kind) - offsets[part*filesPerPart]
	return part, offsets[file] + shift, offsets[file+1] + shift
}

// block reads the bytes of one, into a buffer that may be nil.
func (g *Graph) block(buffer []byte, kind int, file int32) []byte {
	if g.parts == nil {
		return g.readInto(buffer, g.offsets[kind][file], g.offsets[kind][file+1])
	}
	part, start, end := g.placeInPart(kind, file)
	data := slices.Grow(buffer[:0], int(end-start))[:end-start]
	if count, err := g.parts[part].ReadAt(data, start); count < len(data) {
		if errors.Is(err, io.EOF) {
			err = ErrDamaged
		}
		g.failIn(file, err)
		return nil
	}
	return data
}

// failIn names the part that holds a file's blocks.
func (g *Graph) failIn(file int32, err error) {
	if g.parts != nil {
		err = fmt.Errorf("%s: %w", path.Base(PartNames(len(g.Files))[file/filesPerPart]), err)
	}
	_ = g.fail(err)
}
