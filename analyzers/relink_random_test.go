package analyzers

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// linkedTree is a project as one scan leaves it for the next.
type linkedTree struct {
	files  []txtar.File
	inputs []Input
	linked []File
	memory *Memory
	// The rest tells of the change that led here: what was linked, how many files were loaded, and how many had other links.
	pending           []int
	loaded, differing int
}

func linkTree(t testing.TB, files []txtar.File) *linkedTree {
	tree := &linkedTree{files: files, inputs: extractAll(files)}
	linker := NewLinker(tree.inputs, inOrder)
	for i := range files {
		tree.linked = append(tree.linked, linker.Link(i))
	}
	tree.remember(t, linker)
	return tree
}

func (tree *linkedTree) remember(t testing.TB, linker *Linker) {
	parts, err := linker.Memory().Encode()
	if err == nil {
		tree.memory, err = DecodeMemory(parts)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func placeOf(files []txtar.File, name string) (int, bool) {
	return slices.BinarySearchFunc(files, name, func(file txtar.File, name string) int { return strings.Compare(file.Name, name) })
}

func withFile(files []txtar.File, name, data string) []txtar.File {
	at, exists := placeOf(files, name)
	if files = slices.Clone(files); !exists {
		files = slices.Insert(files, at, txtar.File{Name: name})
	}
	files[at].Data = []byte(data)
	return files
}

// change goes on to other files as a warm scan does, and fails unless that gives the links of a cold one.
func (tree *linkedTree) change(t *testing.T, what string, files []txtar.File) *linkedTree {
	t.Helper()
	next := &linkedTree{files: files, inputs: make([]Input, len(files)), linked: make([]File, len(files))}
	bare, moved := make([]Input, len(files)), slices.Repeat([]int32{-1}, len(tree.files))
	var changes []Change
	for i, file := range files {
		was, existed := placeOf(tree.files, file.Name)
		if existed && bytes.Equal(file.Data, tree.files[was].Data) {
			next.inputs[i], bare[i], moved[was] = tree.inputs[was], Input{Path: file.Name, Analyzer: tree.inputs[was].Analyzer}, int32(i)
			continue
		}
		next.inputs[i] = extractAll(files[i : i+1])[0]
		bare[i], changes = next.inputs[i], append(changes, Change{Path: file.Name, Analyzer: next.inputs[i].Analyzer})
		if existed && tree.inputs[was].Analyzer == bare[i].Analyzer {
			moved[was], changes[len(changes)-1].Edited = int32(i), &Edit{Index: i, Before: func() *Facts { return tree.inputs[was].Facts }}
		}
	}
	for was, now := range moved {
		if now < 0 {
			changes = append(changes, Change{Path: tree.files[was].Name, Analyzer: tree.inputs[was].Analyzer})
			continue
		}
		next.linked[now], bare[now].Earlier = copyOf(tree.linked[was]), &next.linked[now]
		next.linked[now].Renumber(moved)
	}
	linker := Relink(bare, changes, tree.memory, func(i int) *Facts { next.loaded++; return next.inputs[i].Facts }, inOrder)
	next.pending = linker.Pending()
	for _, i := range next.pending {
		linked := linker.Link(i)
		if !linked.Equal(&next.linked[i]) {
			next.differing++
		}
		next.linked[i] = linked
	}
	for i, want := range linkAll(next.inputs, inOrder) {
		if got := &next.linked[i]; !got.Equal(&want) {
			t.Fatalf("%s: %s (linked again: %v) differs from a cold scan's:\n%s", what, files[i].Name, slices.Contains(next.pending, i), differenceOf(got, &want))
		}
	}
	next.remember(t, linker)
	return next
}

// copyOf copies all that Renumber changes.
func copyOf(f File) File {
	f.Imports, f.Calls, f.OpenCalls = slices.Clone(f.Imports), slices.Clone(f.Calls), slices.Clone(f.OpenCalls)
	f.Dispatch, f.References = slices.Clone(f.Dispatch), slices.Clone(f.References)
	for i := range f.OpenCalls {
		f.OpenCalls[i].Candidates = slices.Clone(f.OpenCalls[i].Candidates)
	}
	for i := range f.References {
		r := &f.References[i]
		if r.Candidates = slices.Clone(r.Candidates); r.Script != nil {
			r.Script = new(*r.Script)
		}
	}
	return f
}

func differenceOf(got, want *File) string {
	a, b := reflect.ValueOf(*got), reflect.ValueOf(*want)
	for i := range a.NumField() {
		x, y := a.Field(i), b.Field(i)
		if reflect.DeepEqual(x.Interface(), y.Interface()) || x.Kind() == reflect.Slice && x.Len()+y.Len() == 0 {
			continue
		}
		for x.Kind() == reflect.Slice && min(x.Len(), y.Len()) > 0 && reflect.DeepEqual(x.Index(0).Interface(), y.Index(0).Interface()) {
			x, y = x.Slice(1, x.Len()), y.Slice(1, y.Len())
		}
		return fmt.Sprintf("%s\n got %.900s\nwant %.900s", a.Type().Field(i).Name, fmt.Sprintf("%+v", x), fmt.Sprintf("%+v", y))
	}
	return ""
}

var identifier = regexp.MustCompile(`[A-Za-z_]\w+`)

// mutate makes one change to a file, and returns its kind and a description.
func (tree *linkedTree) mutate(random *rand.Rand, files []txtar.File, index int) (_ []txtar.File, kind, detail string) {
	name, text := tree.files[index].Name, string(tree.files[index].Data)
	other := random.IntN(len(tree.files))
	for tries := 0; tries < 20 && tree.inputs[other].Analyzer.family != tree.inputs[index].Analyzer.family; tries++ {
		other = random.IntN(len(tree.files))
	}
	oneOf := func(items []string) string { return append(items, "x")[random.IntN(max(len(items), 1))] }
	declaredIn := func(index int) (names []string) {
		for _, symbol := range tree.linked[index].Symbols {
			names = append(names, symbol.Name)
		}
		return names
	}
	lines := strings.SplitAfter(text, "\n")
	at := random.IntN(len(lines))
	line := lines[at]
	switch kind = oneOf(strings.Fields("shift delete delete repeat borrow text word word rename rename empty remove copy move")); kind {
	case "shift":
		lines[at] = "\n" + line
	case "delete":
		lines[at] = ""
	case "repeat":
		lines[at] = oneOf(lines[:len(lines):len(lines)]) + line
	case "borrow":
		lines[at] = oneOf(strings.SplitAfter(string(tree.files[other].Data), "\n")) + line
	case "text":
		lines = []string{strings.NewReplacer(`"/`, `"/x`, `'/`, `'/x`, "`/", "`/x").Replace(text)}
		return withFile(files, name, lines[0]), kind, "of paths in " + name
	case "word":
		lines[at] = strings.Replace(line, oneOf(identifier.FindAllString(line, -1)), oneOf(identifier.FindAllString(text, -1)), 1)
	case "rename":
		from, to := oneOf(declaredIn(index)), oneOf(append(declaredIn(other), "renamed", "Renamed"))
		return withFile(files, name, identifier.ReplaceAllStringFunc(text, func(word string) string {
			return map[bool]string{true: to, false: word}[word == from]
		})), kind, fmt.Sprintf("of %s to %s in %s", from, to, name)
	case "empty":
		return withFile(files, name, strings.Join(lines[:at], "")), kind, fmt.Sprintf("of %s from line %d", name, at+1)
	default:
		to := path.Join(path.Dir(tree.files[other].Name), oneOf([]string{"", "a"})+path.Base(name))
		if at, exists := placeOf(files, name); exists && kind != "copy" {
			files = slices.Delete(slices.Clone(files), at, at+1)
		}
		if kind == "remove" {
			return files, kind, "of " + name
		}
		return withFile(files, to, text), kind, fmt.Sprintf("of %s to %s", name, to)
	}
	return withFile(files, name, strings.Join(lines, "")), kind, fmt.Sprintf("at %s:%d, %q to %q", name, at+1, line, lines[at])
}

// tally sums up changes of one kind.
type tally struct{ changes, files, loaded, linked, differing int }

func settingOf(name string, otherwise int) int {
	if value, err := strconv.Atoi(os.Getenv(name)); err == nil {
		return value
	}
	return otherwise
}

// changeAtRandom makes one change after another, each on the memory of the last. Most are taken back at
// once, which keeps the code sound and is a change too. RELINK_SEED and RELINK_ROUNDS draw others and more.
func changeAtRandom(t *testing.T, name string, tree *linkedTree, rounds int, isChanged func(Input) bool) map[string]tally {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(settingOf("RELINK_SEED", 1)), uint64(identityOf(path.Base(name)))))
	original, tallies, story := tree.files, map[string]tally{}, name
	for rounds = settingOf("RELINK_ROUNDS", rounds); rounds > 0; rounds-- {
		var candidates []int
		for i, input := range tree.inputs {
			if isChanged(input) {
				candidates = append(candidates, i)
			}
		}
		files, kind, detail := original, "undo", ""
		if len(candidates) > 0 && (story == name || random.IntN(3) == 0) {
			files, kind, detail = tree.mutate(random, tree.files, candidates[random.IntN(len(candidates))])
			if random.IntN(5) == 0 {
				first := kind + " " + detail
				files, kind, detail = tree.mutate(random, files, candidates[random.IntN(len(candidates))])
				kind, detail = "two", fmt.Sprintf("changes: %s and %s %s", first, kind, detail)
			}
		}
		story += "\n" + kind + " " + detail
		if tree = tree.change(t, story, files); kind == "undo" {
			story = name
		}
		sum := tallies[kind]
		tallies[kind] = tally{sum.changes + 1, sum.files + len(candidates), sum.loaded + tree.loaded, sum.linked + len(tree.pending), sum.differing + tree.differing}
	}
	return tallies
}

func hasResolver(input Input) bool {
	return input.Analyzer.family != nil && input.Analyzer.family.NewResolver != nil
}

func TestRelinkingAfterAnyChangeEqualsLinkingAnew(t *testing.T) {
	for name, files := range loadFixtures(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			changeAtRandom(t, name, linkTree(t, files), 12, func(Input) bool { return true })
		})
	}
}

// Real code shows what a language fails to record, and how many files it links in vain:
//
//	RELINK_CORPUS=DIR RELINK_LANGUAGE=go go test ./analyzers -run ChangesOfACorpus -v
func TestChangesOfACorpusLinkAsAnew(t *testing.T) {
	root, language := os.Getenv("RELINK_CORPUS"), os.Getenv("RELINK_LANGUAGE")
	if root == "" {
		t.Skip("RELINK_CORPUS names no folder")
	}
	isChanged := func(input Input) bool {
		return hasResolver(input) && (language == "" || language == nameOf(input.Analyzer.family))
	}
	var files []txtar.File
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "goregraph-out", "node_modules", "vendor"}, entry.Name()) {
			return fs.SkipDir
		}
		analyzer, _ := Select(name, nil)
		if input := (Input{Analyzer: analyzer}); err == nil && entry.Type().IsRegular() && analyzer.Name() != "" && (isChanged(input) || !hasResolver(input)) {
			files = append(files, txtar.File{Name: name})
			files[len(files)-1].Data, err = os.ReadFile(filepath.Join(root, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(files, func(a, b txtar.File) int { return strings.Compare(a.Name, b.Name) })
	for kind, sum := range changeAtRandom(t, root, linkTree(t, files), 100, isChanged) {
		mean := func(total int) float64 { return float64(total) / float64(sum.changes) }
		t.Logf("%-6s %3d times: of %.0f files, %.1f loaded, %.1f linked, %.1f with other links", kind, sum.changes, mean(sum.files), mean(sum.loaded), mean(sum.linked), mean(sum.differing))
	}
}
