// Package ledger owns what one scan notes for the next on the same machine: the
// status of the files that it read and wrote, and what its links depended on. It
// must not know how any of that is used.
//
// A ledger lies in the cache, since it holds inode numbers and times that the
// output must not. Like all there it may be lost, and then a scan reads every file.
package ledger

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/stages/internal/discover"
)

// Ledger describes one generation of an output.
type Ledger struct {
	// Basis digests the program and the settings. With others, nothing is reused.
	Basis string
	// Occasion is what else the output records: the commit and a fixed time.
	Occasion string
	// Entries are all that discovery found, in path order.
	Entries Entries
	Outputs []Output
	// IsOverlaid says that a workspace has written to the output since the scan.
	IsOverlaid bool
	// Memory is that of the linker.
	Memory [][]byte
	Totals

	// inCache is what the cache is known to hold of this ledger or its predecessor.
	inCache map[slot]checksum
}

// Totals are the figures of a scan's summary.
type Totals struct{ Lines, Symbols, Calls, Analyzed int }

// Entry is a file, or a folder that is skipped.
type Entry struct {
	Path   string
	IsDir  bool
	Skip   discover.Reason
	Detail string
	// Stamp is zero unless an equal one proves that the content is the same.
	Stamp discover.Stamp
	// Hash is "" for a file whose facts another parse may improve.
	Hash string
}

// Output is a file of the output root.
type Output struct {
	Name           string
	Size, Modified int64
}

// ListOutputs returns the manifest and the files of the projections.
func ListOutputs(root string) (outputs []Output) {
	for _, top := range append(schema.ProjectionDirs(), schema.ManifestFile) {
		// What cannot be listed is missing from the list, which tells enough.
		_ = filepath.WalkDir(filepath.Join(root, top), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				if info, err := os.Lstat(path); err == nil {
					outputs = append(outputs, Output{filepath.ToSlash(path[len(root)+1:]), info.Size(), info.ModTime().UnixNano()})
				}
			}
			return nil
		})
	}
	return outputs
}
