package analyzers

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// A case is a project and then its changes; testdata/relink/README.md has the form.
func TestAChangeLinksTheFilesThatItConcerns(t *testing.T) {
	names, err := filepath.Glob("../testdata/relink/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			var files []txtar.File
			for _, file := range archive.Files {
				files = withFile(files, file.Name, string(file.Data))
			}
			tree := linkTree(t, files)
			for line := range strings.Lines(string(archive.Comment)) {
				if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
					checkStatedChange(t, tree, line)
				}
			}
			changeAtRandom(t, name, tree, 60, hasResolver)
		})
	}
}

func checkStatedChange(t *testing.T, tree *linkedTree, line string) {
	arrow := strings.LastIndex(line, " =>")
	change, outcome := line[:arrow], line[arrow+len(" =>"):]
	parts := strings.Split(strings.ReplaceAll(change, `\n`, "\n"), " | ")
	at := slices.IndexFunc(tree.files, func(file txtar.File) bool { return file.Name == parts[0] })
	var files []txtar.File
	switch {
	case len(parts) == 1 && at >= 0:
		files = slices.Delete(slices.Clone(tree.files), at, at+1)
	case len(parts) == 2 && at < 0:
		files = withFile(tree.files, parts[0], parts[1])
	case len(parts) == 3 && at >= 0 && strings.Contains(string(tree.files[at].Data), parts[1]):
		files = withFile(tree.files, parts[0], strings.Replace(string(tree.files[at].Data), parts[1], parts[2], 1))
	default:
		t.Fatalf("%s: this change does not fit the files", line)
	}
	next, want := tree.change(t, line, files), strings.Fields(outcome)
	var got []string
	for _, index := range next.pending {
		got = append(got, files[index].Name)
	}
	if slices.Contains(want, "(lazily)") && next.loaded < countOfLanguage(next.inputs, parts[0])-1 {
		got = append(got, "(lazily)")
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: links %s, and loads %d", line, strings.Join(got, " "), next.loaded)
	}
}

func countOfLanguage(inputs []Input, name string) (count int) {
	analyzer, _ := Select(name, nil)
	for _, input := range inputs {
		if input.Analyzer.family == analyzer.family {
			count++
		}
	}
	return count
}

// Whatever ranges over all files learns of them without a record, and so would miss a change.
func TestNoLanguageRangesOverTheProjectsFiles(t *testing.T) {
	ranging := regexp.MustCompile(`(range |Func\()([\w.]*[pP]roject|r|f|l)\.Files\b[^[]`)
	names, _ := filepath.Glob("internal/*/*.go")
	deeper, _ := filepath.Glob("internal/*/*/*.go")
	for _, name := range append(names, deeper...) {
		if owner := filepath.Base(filepath.Dir(name)); owner == "resolve" || owner == "topology" {
			continue // the one keeps the record, and the other is read anew whenever files come or go
		}
		if source, err := os.ReadFile(name); err != nil || ranging.Match(source) {
			t.Errorf("%s: %s %v; use a method of resolve.Project", name, ranging.Find(source), err)
		}
	}
}

func TestRelinkingFollowsWhatWasLookedUp(t *testing.T) {
	files := txtar.Parse([]byte(`-- A.java --
class A { void f() { new B().g(); } }
-- B.java --
class B { void g() {} void h() {} }
-- C.java --
class C {}
-- a.go --
package a
func f() { g() }
-- b.go --
package a
func g() {}
-- go.mod --
module a
-- main.ts --
import { x } from "./missing"; x()
-- notes.md --
# Notes
`)).Files
	tree := linkTree(t, files)
	for _, c := range []struct {
		file    int
		data    string
		pending []int
		loaded  int
	}{
		{0, "class A { void f() {\n new B().h(); } }", []int{0}, 1},
		{0, "class A { void f() { new B().g(); } } // same facts", nil, 0},
		{1, "class B { void g(int i) {} void h() {} }", []int{0, 1}, 1},
		{3, "package a\nfunc f() {\n g()\n f()\n}", []int{3}, 2},
		{4, "package a\nfunc h() {}", []int{3, 4}, 3},
		{5, "module b", []int{3, 4, 5}, 3},
		{7, "# Other", []int{7}, 1},
	} {
		if next := tree.change(t, c.data, withFile(files, files[c.file].Name, c.data)); !slices.Equal(next.pending, c.pending) || next.loaded != c.loaded {
			t.Errorf("%q links %v and loads %d, want %v and %d", c.data, next.pending, next.loaded, c.pending, c.loaded)
		}
	}
	for name, want := range map[string][]int{"missing.css": {7}, "missing.json": {6, 7}} {
		if next := tree.change(t, name, withFile(files, name, "{}")); !slices.Equal(next.pending, want) {
			t.Errorf("adding %s links %v, want %v", name, next.pending, want)
		}
	}
}
