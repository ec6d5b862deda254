package graph

import (
	"bytes"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func drawFile(t *rapid.T, path string, files int32) Encoded {
	name := rapid.StringMatching(`[a-z]{1,2}`)
	file := File{FileInfo: FileInfo{Path: path, Gap: name.Draw(t, "gap"), Lines: rapid.Uint32().Draw(t, "lines")}}
	for range rapid.IntRange(0, 30).Draw(t, "records") {
		to := ID{rapid.Int32Range(0, files-1).Draw(t, "file"), rapid.Int32Range(-1, 40).Draw(t, "index")}
		file.Symbols = append(file.Symbols, Symbol{Name: name.Draw(t, "symbol"), Parent: TopLevel})
		file.Edges = append(file.Edges, Edge{Kind: EdgeKind(rapid.IntRange(0, int(Overrides)).Draw(t, "kind")), From: ID{0, TopLevel}, To: to})
		file.OpenCalls = append(file.OpenCalls, OpenCall{Name: name.Draw(t, "call")})
	}
	return Encode(&file)
}

func TestARevisionHasTheBytesOfANewGraph(t *testing.T) {
	dir, revised := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		// Those in between are bare, so that the drawn ones lie in several parts and at their borders.
		places := rapid.SliceOfNDistinct(rapid.SampledFrom([]int{0, 1, 7, 510, 511, 512, 513, 1023, 1024, 1100}), 1, 10, rapid.ID).Draw(t, "places")
		files := make([]Encoded, slices.Max(places)+1)
		for i := range files {
			if files[i] = Encode(&File{FileInfo: FileInfo{Path: strconv.Itoa(i)}}); slices.Contains(places, i) {
				files[i] = drawFile(t, strconv.Itoa(i), int32(len(files)))
			}
		}
		old, closeAll, err := openStored(dir, splitOf(files))
		must(err)
		defer closeAll()
		changed := map[int32]Encoded{}
		for _, i := range rapid.SliceOfN(rapid.SampledFrom(places), 0, 3).Draw(t, "changed") {
			files[i] = drawFile(t, files[i].row.Path, int32(len(files)))
			changed[int32(i)] = files[i]
		}
		revision, err := Revise(old, changed)
		if errors.Is(err, ErrTableResized) {
			return
		}
		must(err)
		want := splitOf(files)
		for part, name := range append(PartNames(len(files)), FileName) {
			out, err := os.Create(filepath.Join(dir, "new"))
			must(err)
			if name == FileName {
				must(revision.WriteHead(out))
			} else if must(revision.WritePart(out, part)); !revision.Touches(part) {
				if before, _ := os.ReadFile(filepath.Join(dir, path.Base(name))); !bytes.Equal(before, want[name]) {
					t.Fatalf("%s has changed, and is not touched", name)
				}
			}
			must(out.Close())
			if got, _ := os.ReadFile(out.Name()); !bytes.Equal(got, want[name]) {
				t.Fatalf("the revision of %s differs", name)
			}
		}
		revised += len(changed)
	})
	if revised == 0 {
		t.Error("nothing was revised")
	}
}
