package output

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/goregraph/goregraph/artifacts/schema"
)

// A workspace and the overlays in its projects are one transaction. Each project
// first renames its staged files to preparedDir, with a note that names the
// workspace's next generation. The workspace's own commit then decides for all:
// prepared files count, for readers and for the next writer, if and only if the
// workspace has that generation. Every transaction takes the projects' locks
// first, and so settles older notes before the workspace moves on.
const (
	preparedDir = ".goregraph-prepared"
	// noteFile also says that the folder replaces single files, not whole projections.
	noteFile = ".goregraph-transaction"
)

type note struct {
	// Workspace leads from the project's output root to the workspace's.
	Workspace  string `json:"workspace"`
	Generation string `json:"generation_id"`
}

// Prepare turns the staged files, and the manifest, into an overlay of the last
// generation. It takes effect when the writer of a workspace commits that generation.
func (w *Writer) Prepare(manifest *schema.Manifest, workspace *Writer, generation string) error {
	earlier, err := os.Stat(w.path(schema.ManifestFile))
	if err != nil {
		return err
	}
	way, err := filepath.Rel(w.root, workspace.root)
	if err != nil {
		return err
	}
	data, err := json.Marshal(note{filepath.ToSlash(way), generation})
	if err != nil {
		return err
	}
	// The sources were read when they were before.
	if err := errors.Join(w.stageManifest(manifest, earlier.ModTime()), os.WriteFile(w.path(stagingDir, noteFile), data, 0o666)); err != nil {
		return err
	}
	w.isConfirmed = func() bool { return generation != "" && workspace.committed == generation }
	return w.move(w.path(stagingDir), w.path(preparedDir))
}

// Settle moves a prepared overlay into place if its workspace has committed, and otherwise drops it.
func (w *Writer) Settle() error {
	if !exists(w.path(preparedDir)) {
		return nil
	}
	// The workspace's manifest grows with its projects, so not every one of them may read it.
	if (w.isConfirmed == nil || !w.isConfirmed()) && !isDecided(w.root) {
		return os.RemoveAll(w.path(preparedDir))
	}
	if err := w.move(w.path(preparedDir), w.path(pendingDir)); err != nil {
		return err
	}
	return w.install()
}

// isDecided reports whether a root has a prepared overlay whose workspace has committed.
func isDecided(root string) bool {
	var prepared note
	data, err := os.ReadFile(filepath.Join(root, preparedDir, noteFile))
	if err != nil || json.Unmarshal(data, &prepared) != nil {
		return false
	}
	file, err := openNewest(filepath.Join(root, filepath.FromSlash(prepared.Workspace)), schema.ManifestFile, false)
	if err != nil {
		return false
	}
	defer file.Close()
	var manifest schema.Manifest
	return json.NewDecoder(file).Decode(&manifest) == nil && manifest.GenerationID == prepared.Generation
}

// installOverlay moves the files of a committed overlay into place, all but its manifest.
func (w *Writer) installOverlay() error {
	for _, dir := range schema.ProjectionDirs() {
		entries, err := os.ReadDir(w.path(pendingDir, dir))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = os.MkdirAll(w.path(dir), 0o777)
		}
		for i := 0; err == nil && i < len(entries); i++ {
			err = w.move(w.path(pendingDir, dir, entries[i].Name()), w.path(dir, entries[i].Name()))
		}
		if err == nil {
			err = os.Remove(w.path(pendingDir, dir))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Exists reports whether anything was ever published in a root.
func Exists(root string) bool {
	return exists(filepath.Join(root, schema.ManifestFile)) || exists(filepath.Join(root, pendingDir))
}
