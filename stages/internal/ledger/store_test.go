package ledger

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/goregraph/goregraph/artifacts/cache"
)

func sample(last byte) *Ledger {
	return &Ledger{Basis: "b", Entries: Entries{{Path: "a.go", Hash: "h"}}, Memory: [][]byte{{1}, append(bytes.Repeat([]byte{2}, 2*chunkBytes), last)}}
}

func saved(t *testing.T, store *cache.Cache, l *Ledger) {
	t.Helper()
	if err := l.Save(store, "out"); err != nil {
		t.Fatal(err)
	}
	if got := Load(store, "out"); !reflect.DeepEqual(got, l) {
		t.Fatal("the ledger does not come back")
	}
}

func filesIn(dir string) map[string]os.FileInfo {
	files := map[string]os.FileInfo{}
	names, _ := filepath.Glob(filepath.Join(dir, cache.FolderName, "??", "*"))
	for _, name := range names {
		files[name], _ = os.Stat(name)
	}
	return files
}

func TestOnlyChangedChunksAreWritten(t *testing.T) {
	dir := t.TempDir()
	store := cache.Open(dir, cache.Options{})
	saved(t, store, sample(3))
	before, next := filesIn(dir), sample(4)
	next.Succeed(Load(store, "out"))
	saved(t, store, next)
	kept := 0
	for name, info := range filesIn(dir) {
		if os.SameFile(info, before[name]) {
			kept++
		}
	}
	if len(before) != 4 || kept != 2 {
		t.Errorf("%d of %d entries were kept, want 2 of 4", kept, len(before))
	}
}

func TestAChunkOfAnotherVersionIsAMissThatTheNextSaveRepairs(t *testing.T) {
	store := cache.Open(t.TempDir(), cache.Options{})
	saved(t, store, sample(3))
	if err := store.Put(slot{2, 2}.key("out"), func(out []byte) ([]byte, error) { return slices.Concat(out, []byte{4}), nil }); err != nil {
		t.Fatal(err)
	}
	if Load(store, "out") != nil {
		t.Error("a mixed ledger was loaded")
	}
	saved(t, store, sample(3))
}
