package stages

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/stages/internal/gitrepo"
	"github.com/goregraph/goregraph/stages/internal/source"
)

// DefaultRecheck is the default of WatchOptions.Recheck.
const DefaultRecheck = 30 * time.Second

const (
	// A save is a few events in quick succession. A branch switch is many, with pauses.
	quietAfterSave, quietAfterMany = 4 * time.Millisecond, 100 * time.Millisecond
	manyEvents                     = 16
	// A steady stream of events holds a scan off for this long at most.
	longestDelay = 2 * time.Second
	// Without events, the files are checked this often at least.
	pollInterval = 2 * time.Second
)

// WatchOptions configure Watch.
type WatchOptions struct {
	// Recheck is how often all files are checked, in case an event was lost.
	Recheck time.Duration
	// Scan brings the output up to date. With the options that it is given,
	// Project.Scan listens to the folders that it enters, and goes on from where it was.
	Scan func(options Options)
}

// watch is what the scans of a Watch share.
type watch struct {
	events *fsnotify.Watcher // or nil
	// isDeaf says that some folder sends no events.
	isDeaf atomic.Bool
	warn   func(string)
	// touched holds the absolute paths of the events since the last scan. It is nil if any file may have changed.
	touched map[string]bool
	// kept holds each project's generation, by its output root.
	kept sync.Map
	// facts holds those that recent scans have loaded, by factsKey; loaded counts the bytes of their source.
	facts  sync.Map
	loaded atomic.Int64
}

// Watch calls Scan now, and whenever a file in a folder that it entered has
// changed, until the context ends.
func Watch(ctx context.Context, options Options, watching WatchOptions) {
	options = options.withDefaults()
	w := &watch{warn: options.Warn}
	var err error
	if w.events, err = fsnotify.NewBufferedWatcher(4096); err != nil {
		w.fallBack(err)
	} else {
		defer w.events.Close()
	}
	options.watch = w
	for checked := time.Now(); ctx.Err() == nil; {
		if watching.Scan(options); w.touched == nil {
			checked = time.Now()
		}
		interval := cmp.Or(watching.Recheck, DefaultRecheck)
		if w.isDeaf.Load() {
			interval = min(interval, pollInterval)
		}
		w.touched = w.await(ctx, time.Until(checked.Add(interval)))
	}
}

type factsKey struct {
	hash     [sha256.Size]byte
	analyzer analyzers.Analyzer
}

// keptSource bounds the source whose facts are kept. It is enough for the tables of a language of three million lines.
const keptSource = 128 << 20

// recent spares a watch the loading of the same facts on every save. Once isVoid is set, load gives no real ones.
func (w *watch) recent(file *source.File, load func() *analyzers.Facts, isVoid *atomic.Bool) *analyzers.Facts {
	if w == nil {
		return load()
	}
	key := factsKey{file.Hash, file.Analyzer}
	if facts, isKept := w.facts.Load(key); isKept {
		return facts.(*analyzers.Facts)
	}
	facts := load()
	if loaded := w.loaded.Add(file.Size); loaded/keptSource != (loaded-file.Size)/keptSource {
		w.facts.Clear()
	} else if !isVoid.Load() {
		w.facts.Store(key, facts)
	}
	return facts
}

func (w *watch) keptOf(outputRoot string) (*earlier, bool) {
	if w != nil {
		if kept, isKept := w.kept.Load(outputRoot); isKept {
			return kept.(*earlier), true
		}
	}
	return nil, false
}

func (w *watch) fallBack(cause error) {
	if !w.isDeaf.Swap(true) {
		w.warn(fmt.Sprintf("cannot watch every folder: %v; checking the files every %s instead", cause, pollInterval))
	}
}

// listen is called before a folder is listed, so that no later change escapes both.
func (w *watch) listen(dir string) {
	if w.events == nil {
		return
	}
	if err := w.events.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		w.fallBack(err)
	}
}

// listenToGit notices a new commit or branch, which the manifest records.
func (w *watch) listenToGit(root string) {
	if repo := gitrepo.Find(root); repo != nil {
		w.listen(repo.Dir())
	}
}

// await returns the paths of the next burst of events, or nil if all files are to be checked.
func (w *watch) await(ctx context.Context, recheckIn time.Duration) map[string]bool {
	var events <-chan fsnotify.Event
	var faults <-chan error
	if w.events != nil {
		events, faults = w.events.Events, w.events.Errors
	}
	touched, count, recheck := map[string]bool{}, 0, time.After(recheckIn)
	var quiet, deadline <-chan time.Time
	for {
		select {
		case event := <-events:
			touched[event.Name] = true
			if count++; count == 1 {
				deadline = time.After(longestDelay)
			}
			if quiet = time.After(quietAfterSave); count > manyEvents {
				quiet = time.After(quietAfterMany)
			}
		case <-quiet:
			return touched
		case <-deadline:
			return touched
		case <-faults: // such as a queue that ran over
			return nil
		case <-recheck:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

// editedFiles returns the places among a generation's files of those that were
// touched, and reports whether they are all that can have changed.
func (w *watch) editedFiles(root string, e *earlier) (edited []int, isAll bool) {
	if w == nil || w.touched == nil || e == nil || e.files == nil {
		return nil, false
	}
	byPath := func(file *source.File, name string) int { return strings.Compare(file.Path, name) }
	for touched := range w.touched {
		name, isInside := strings.CutPrefix(touched, root+string(filepath.Separator))
		if !isInside {
			if touched == root || strings.HasPrefix(root, filepath.Dir(touched)) || strings.Contains(touched, ".git") {
				return nil, false
			}
			continue // another project's
		}
		name = filepath.ToSlash(name)
		at, isKnown := slices.BinarySearchFunc(e.files, name, byPath)
		below, _ := slices.BinarySearchFunc(e.files, name+"/", byPath)
		info, err := os.Lstat(touched)
		switch {
		case strings.HasPrefix(path.Base(name), ".git"), strings.HasPrefix(name, ".git/"):
			return nil, false
		case isKnown && e.files[at].Skip == "" && err == nil && info.Mode().IsRegular():
			edited = append(edited, at)
		case isKnown, err == nil, below < len(e.files) && strings.HasPrefix(e.files[below].Path, name+"/"):
			return nil, false
		}
		// What is neither known nor there was an editor's scratch file.
	}
	slices.Sort(edited)
	return edited, true
}
