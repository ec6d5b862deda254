// Package output owns an output root on disk: publishing a generation and
// reading one back whole. It must not know what the files hold, beyond the manifest.
//
// A generation is written to a staging folder inside the root. Renaming that
// folder to pendingDir commits it. Its entries then move into place, the
// manifest last. Until they all have, readers look in pendingDir first, and if
// the writer dies, the next one finishes the move.
package output

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/goregraph/goregraph/artifacts/schema"
)

const (
	// LockFile is empty and permanent. The lock on it ends with its process.
	LockFile   = ".goregraph-lock"
	stagingDir = ".goregraph-stage"
	pendingDir = ".goregraph-pending"
	retiredDir = ".goregraph-retired"
	ignoreFile = ".gitignore"
	ignoreAll  = "*\n"
)

// Options configure a publication.
type Options struct {
	// IgnoreInGit gives the root a .gitignore that hides it.
	IgnoreInGit bool
	// OnWait, if set, is called once if another writer holds the root.
	OnWait func()
}

// Writer stages one generation. It holds the root's lock until it is closed.
type Writer struct {
	root string
	lock *flock.Flock
	// step is called before each rename; tests fail it to simulate a crash.
	step func() error
	// committed is the generation that this writer has published.
	committed string
	// isConfirmed, once set by Prepare, tells without the disk that the workspace has committed.
	isConfirmed func() bool
}

// Begin locks the output root at the slash path dir inside project, waiting for
// any other writer, and finishes or drops what a killed one left.
func Begin(ctx context.Context, project, dir string, options Options) (*Writer, error) {
	w := &Writer{root: filepath.Join(project, filepath.FromSlash(dir)), step: func() error { return nil }}
	if err := checkRoot(project, dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(w.root, 0o777); err != nil {
		return nil, err
	}
	w.lock = flock.New(w.path(LockFile), flock.SetPermissions(0o666))
	locked, err := w.lock.TryLock()
	if err == nil && !locked {
		if options.OnWait != nil {
			options.OnWait()
		}
		if _, err = w.lock.TryLockContext(ctx, 20*time.Millisecond); ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}
	if err != nil {
		return nil, errors.Join(err, w.lock.Unlock())
	}
	if err := w.prepare(options); err != nil {
		return nil, errors.Join(err, w.lock.Unlock())
	}
	return w, nil
}

func (w *Writer) prepare(options Options) error {
	if err := w.install(); err != nil {
		return err
	}
	if err := errors.Join(w.Settle(), w.sweep()); err != nil {
		return err
	}
	if info, err := os.Lstat(w.path(ignoreFile)); options.IgnoreInGit && (err != nil || info.Size() == 0) {
		if err := os.Mkdir(w.path(stagingDir), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(w.path(stagingDir, ignoreFile), []byte(ignoreAll), 0o666); err != nil {
			return err
		}
		return rename(w.path(stagingDir, ignoreFile), w.path(ignoreFile))
	}
	return nil
}

func (w *Writer) path(names ...string) string {
	return filepath.Join(w.root, filepath.FromSlash(strings.Join(names, "/")))
}

// Kept returns the record of a projection that is whole in the last generation.
func (w *Writer) Kept(dir string) (schema.Projection, bool) {
	data, err := os.ReadFile(w.path(schema.ManifestFile))
	var manifest schema.Manifest
	if err != nil || json.Unmarshal(data, &manifest) != nil || manifest.Schema != schema.Version {
		return schema.Projection{}, false
	}
	projection := *manifest.Projection(dir)
	for _, name := range projection.Files {
		if _, err := os.Stat(w.path(name)); err != nil {
			return schema.Projection{}, false
		}
	}
	return projection, projection.Complete
}

// Create makes a file of the new generation, such as "index/files.json". A
// folder with such a file replaces its predecessor whole; the others are kept.
func (w *Writer) Create(name string) (*os.File, error) {
	path := w.path(stagingDir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// Commit publishes the staged files under a manifest. started is a time before
// any source was read; see Snapshot.Started.
func (w *Writer) Commit(manifest *schema.Manifest, started time.Time) error {
	if err := w.stageManifest(manifest, startStamp(started)); err != nil {
		return err
	}
	if err := w.move(w.path(stagingDir), w.path(pendingDir)); err != nil {
		return err
	}
	w.committed = manifest.GenerationID
	return w.install()
}

func (w *Writer) stageManifest(manifest *schema.Manifest, stamp time.Time) error {
	data, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(w.path(stagingDir), 0o777); err != nil {
		return err
	}
	staged := w.path(stagingDir, schema.ManifestFile)
	if err := os.WriteFile(staged, append(data, '\n'), 0o666); err != nil {
		return err
	}
	_ = os.Chtimes(staged, time.Time{}, stamp) // without it, readers hash every source
	return nil
}

// install moves a committed generation into place. It can be repeated from any point.
func (w *Writer) install() error {
	if !exists(w.path(pendingDir)) {
		return nil
	}
	if exists(w.path(pendingDir, noteFile)) {
		if err := w.installOverlay(); err != nil {
			return err
		}
	} else if err := os.MkdirAll(w.path(retiredDir), 0o777); err != nil {
		return err
	}
	for _, name := range append(schema.ProjectionDirs(), schema.ManifestFile) {
		if !exists(w.path(pendingDir, name)) {
			continue
		}
		if name != schema.ManifestFile && exists(w.path(name)) {
			if err := os.RemoveAll(w.path(retiredDir, name)); err != nil {
				return err
			}
			if err := w.move(w.path(name), w.path(retiredDir, name)); err != nil {
				return err
			}
		}
		if err := w.move(w.path(pendingDir, name), w.path(name)); err != nil {
			return err
		}
	}
	return os.RemoveAll(w.path(pendingDir))
}

func (w *Writer) move(from, to string) error {
	if err := w.step(); err != nil {
		return err
	}
	return rename(from, to)
}

// Retired returns the files of the generation that Commit replaced. Close
// deletes them; a caller with idle workers may do so first.
func (w *Writer) Retired() (paths []string) {
	for _, name := range schema.ProjectionDirs() {
		if info, err := os.Lstat(w.path(retiredDir, name)); err == nil && info.IsDir() {
			entries, _ := os.ReadDir(w.path(retiredDir, name))
			for _, entry := range entries {
				paths = append(paths, w.path(retiredDir, name, entry.Name()))
			}
		}
	}
	return paths
}

func (w *Writer) sweep() error {
	return errors.Join(os.RemoveAll(w.path(stagingDir)), os.RemoveAll(w.path(retiredDir)))
}

// Close drops what was not committed and frees the root.
func (w *Writer) Close() error { return errors.Join(w.sweep(), w.lock.Unlock()) }
