package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/goregraph/goregraph/artifacts/schema"
)

// ErrNoOutput means that nothing was published in a root.
var ErrNoOutput = errors.New("no output")

// Snapshot is a set of open files of one generation. It takes no lock: the files
// stay readable after a later generation has replaced them.
type Snapshot struct {
	Manifest schema.Manifest
	// Pending says that a writer has not finished moving this generation into place.
	Pending bool
	// Started is a time before the scan read any source: a file whose status has
	// not changed since is as the scan saw it. It is zero if the root was copied
	// without its times.
	Started time.Time

	files  map[string]*os.File
	faults map[string]error
}

// Open reads the manifest of a root and opens the files that pick names, all of
// one generation. The compact graph comes with its parts.
func Open(root string, pick func(*schema.Manifest) []string) (*Snapshot, error) {
	for tries := 0; ; tries++ {
		snapshot, settled, err := tryOpen(root, pick)
		if err != nil || settled {
			return snapshot, err
		}
		snapshot.Close()
		if tries == 100 {
			return nil, fmt.Errorf("%s: the output keeps being replaced", root)
		}
	}
}

// tryOpen reports whether the manifest was the same file before and after.
func tryOpen(root string, pick func(*schema.Manifest) []string) (snapshot *Snapshot, settled bool, err error) {
	decided := isDecided(root)
	manifest, err := openNewest(root, schema.ManifestFile, decided)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, fmt.Errorf("%w in %s", ErrNoOutput, root)
	} else if err != nil {
		return nil, false, err
	}
	defer manifest.Close()
	before, err := manifest.Stat()
	if err != nil {
		return nil, false, err
	}
	snapshot = &Snapshot{
		Pending: filepath.Dir(manifest.Name()) != filepath.Clean(root),
		files:   map[string]*os.File{}, faults: map[string]error{},
	}
	if stamp := before.ModTime(); stamp.Nanosecond()%int(time.Millisecond) == stampMark {
		snapshot.Started = stamp
	}
	if err := json.NewDecoder(manifest).Decode(&snapshot.Manifest); err != nil {
		return nil, false, fmt.Errorf("%s: not a valid manifest: %w", manifest.Name(), err)
	}
	if found := snapshot.Manifest; found.Tool != schema.Tool || found.Schema != schema.Version {
		return nil, false, fmt.Errorf("%s: written by %q in schema %d, but only schema %d of %s is supported",
			manifest.Name(), found.Tool, found.Schema, schema.Version, schema.Tool)
	}
	names := pick(&snapshot.Manifest)
	if split := snapshot.Manifest.CompactGraph; split != nil && slices.Contains(names, split.File) {
		names = slices.Concat(names, split.PartNames())
	}
	for _, name := range names {
		if !filepath.IsLocal(filepath.FromSlash(name)) {
			snapshot.faults[name] = fmt.Errorf("%s: the manifest names a file outside the output", name)
		} else if snapshot.files[name] == nil {
			snapshot.files[name], snapshot.faults[name] = openNewest(root, name, decided)
		}
	}
	again, err := openNewest(root, schema.ManifestFile, isDecided(root))
	if err != nil {
		return snapshot, false, nil
	}
	defer again.Close()
	after, err := again.Stat()
	return snapshot, err == nil && os.SameFile(before, after), nil
}

// openNewest looks in the order in which files move. decided says that a prepared overlay counts.
func openNewest(root, name string, decided bool) (*os.File, error) {
	if decided {
		if file, err := os.Open(filepath.Join(root, preparedDir, filepath.FromSlash(name))); err == nil {
			return file, nil
		}
	}
	if file, err := os.Open(filepath.Join(root, pendingDir, filepath.FromSlash(name))); err == nil {
		return file, nil
	}
	return os.Open(filepath.Join(root, filepath.FromSlash(name)))
}

// File returns a picked file, or why it could not be opened.
func (s *Snapshot) File(name string) (*os.File, error) {
	if file := s.files[name]; file != nil {
		return file, nil
	}
	if err := s.faults[name]; err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
}

// Close closes the files.
func (s *Snapshot) Close() {
	for _, file := range s.files {
		if file != nil {
			file.Close()
		}
	}
}

// The start of a scan is kept as its manifest's modification time, since the
// bytes of the output must not depend on it. The mark, in the nanoseconds,
// tells that time from one that a copy or an edit has set.
const (
	stampMark = 731_300
	// File times come from a coarser clock than time.Now.
	clockSlack = 20 * time.Millisecond
)

func startStamp(started time.Time) time.Time {
	return started.Add(-clockSlack).Truncate(time.Millisecond).Add(stampMark)
}
