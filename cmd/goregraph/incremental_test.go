package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// mixedProject has several languages, with routes, clients and tests.
func mixedProject(t testing.TB) tree {
	files := smallProject()
	for _, pattern := range []string{"go/pitfall-*", "java/imports", "http-go/chi", "http-java/spring-mvc", "http-node/express", "http-python/flask"} {
		names, _ := filepath.Glob("../../testdata/link/" + pattern + ".txtar")
		if len(names) == 0 {
			t.Fatalf("no fixture is called %s", pattern)
		}
		archive, err := txtar.ParseFile(names[0])
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			files[path.Dir(pattern)+"/"+file.Name] = string(file.Data)
		}
	}
	return files
}

// editor changes a checkout at random, and knows what a cold scan of it gives.
type editor struct {
	*checkout
	random *rand.Rand
	steps  int
}

func newEditor(t *testing.T, seed uint64, files tree) *editor {
	e := &editor{checkout: newCheckout(t, files), random: rand.New(rand.NewPCG(seed, seed))}
	e.commitAll()
	e.git("branch", "other")
	return e
}

func (e *editor) change() (what string) {
	e.steps++
	names := strings.Split(e.git("ls-files"), "\n")
	names = slices.DeleteFunc(names, func(name string) bool { return name == "goregraph.yml" })
	name := names[e.random.IntN(len(names))]
	content, err := os.ReadFile(e.path(name))
	e.must(err)
	lines := strings.SplitAfter(string(content), "\n")
	at := e.random.IntN(len(lines))
	switch kind := e.random.IntN(12); kind {
	case 0, 1, 2:
		what, lines = "add an empty line to", slices.Insert(lines, at, "\n")
	case 3:
		what, lines = "repeat a line of", slices.Insert(lines, at, lines[at])
	case 4, 5:
		what, lines = "delete a line of", slices.Delete(lines, at, at+1)
	case 6:
		what, lines = "rename", nil
		e.must(os.Rename(e.path(name), e.path(path.Join(path.Dir(name), fmt.Sprint("moved", e.steps, path.Ext(name))))))
	case 7:
		what, lines = "delete", nil
		e.must(os.Remove(e.path(name)))
	case 8:
		what, name = "copy", path.Join(path.Dir(name), fmt.Sprint("copy", e.steps, path.Ext(name)))
	case 9:
		what, lines = "make binary", append(lines, "\x00")
	case 10:
		what, name, lines = "exclude "+name+" in", "goregraph.yml", []string{"exclude:\n  - " + name + "\n"}
	default:
		what, lines = "switch branches beside", nil
		e.git("checkout", "-q", []string{"other", "main"}[e.random.IntN(2)])
	}
	if lines != nil {
		e.write(tree{name: strings.Join(lines, "")})
	}
	e.commitAll()
	return fmt.Sprintf("step %d, %s %s", e.steps, what, name)
}

// cold scans a copy, which leaves the checkout's own output to go on from.
func (e *editor) cold(flags ...string) tree {
	files := tree{}
	entries, err := os.ReadDir(e.dir)
	e.must(err)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == "goregraph-out": // a watch may be writing it
		case entry.IsDir():
			for below, content := range readTree(e.t, e.path(name)) {
				if name != ".git" || !strings.HasPrefix(below, "objects/") && !strings.HasPrefix(below, "hooks/") {
					files[name+"/"+below] = content
				}
			}
		default:
			content, err := os.ReadFile(e.path(name))
			e.must(err)
			files[name] = string(content)
		}
	}
	copied := newCheckout(e.t, files)
	copied.scan(append(flags, "--no-cache")...)
	return copied.output()
}

func TestWarmEqualsColdAfterAnyChanges(t *testing.T) {
	t.Parallel()
	for seed, index := range []string{"compact", "full"} {
		t.Run(index, func(t *testing.T) {
			t.Parallel()
			e := newEditor(t, uint64(seed), mixedProject(t))
			e.scan("--index", index)
			for range 12 {
				what := e.change()
				e.scan("--index", index)
				wantSameTree(t, what, e.output(), e.cold("--index", index))
			}
		})
	}
}

func (c *checkout) scanCounts(flags ...string) (counts struct{ Parsed, Linked int }) {
	stats := filepath.Join(filepath.Dir(c.dir), "stats.json")
	c.scan(append(flags, "--stats", stats)...)
	data, err := os.ReadFile(stats)
	c.must(err)
	c.must(json.Unmarshal(data, &counts))
	return counts
}

func (c *checkout) outputTimes() map[string]time.Time {
	times := map[string]time.Time{}
	c.must(filepath.Walk(c.path("goregraph-out"), func(name string, info fs.FileInfo, err error) error {
		if err == nil {
			times[filepath.ToSlash(name[len(c.dir)+1:])] = info.ModTime()
		}
		return err
	}))
	return times
}

func TestAScanPaysForTheChange(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, smallProject())
	c.scan()
	for _, step := range []struct {
		files          tree
		parsed, linked int
	}{
		{tree{"cart/cart.go": "package cart\n\nfunc Total() int {\n\treturn len(\"ab\")\n}\n"}, 1, 1},
		{tree{"java/a/Util.java": "package a;\n\nclass Util {\n  static void help() {\n help(); }\n}\n"}, 1, 1},
		{tree{"java/a/Util.java": "package a;\n\nclass Util {\n  static void aid() {}\n}\n"}, 1, 2},
		{tree{"docs/new.md": "# New\n"}, 1, 1},
		{tree{"main.go": smallProject()["main.go"] + "// more\n"}, 1, 0},
	} {
		c.write(step.files)
		counts := c.scanCounts()
		wantEqual(t, fmt.Sprint("after ", step.files), [2]int{counts.Parsed, counts.Linked}, [2]int{step.parsed, step.linked})
	}
}

func TestOnlyOutputThatChangesIsWritten(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, smallProject())
	c.scan()
	before := c.outputTimes()
	c.write(tree{"main.go": smallProject()["main.go"]})
	wantText(t, c.scan().stdout, "Output unchanged")
	wantEqual(t, "times after no change", c.outputTimes(), before)

	c.write(tree{"README.md": smallProject()["README.md"] + "\n# More\n"})
	c.scan()
	after := c.outputTimes()
	for name, changes := range map[string]bool{"index/symbols.json": true, "index/relations.json": false, "dashboard/callgraph.md": false} {
		wantEqual(t, name+" was written", !after["goregraph-out/"+name].Equal(before["goregraph-out/"+name]), changes)
	}
}

func TestAnEditWritesOnePartOfACompactGraph(t *testing.T) {
	t.Parallel()
	files := tree{}
	for i := range 1100 {
		files[fmt.Sprintf("m%04d.py", i)] = "def f(): pass\n"
	}
	e := newEditor(t, 1, files)
	e.scan("--index", "compact")
	var many strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&many, "def g%d(): pass\n", i)
	}
	// So many new names call for a larger table, which no revision can make.
	for _, content := range []string{"def f():\n    f()\n", many.String()} {
		before := e.outputTimes()
		e.write(tree{"m0600.py": content})
		e.scan("--index", "compact")
		after := e.outputTimes()
		for name, changes := range map[string]bool{"graph.bin": true, "graph-000.bin": false, "graph-001.bin": true, "graph-002.bin": false} {
			name = "goregraph-out/index/" + name
			wantEqual(t, name+" was written", !after[name].Equal(before[name]) || after[name].IsZero(), changes)
		}
		wantSameTree(t, "the warm output", e.output(), e.cold("--index", "compact"))
	}
	e.must(os.Remove(e.path("goregraph-out/index/graph-002.bin")))
	result := e.try("callers", "g7")
	wantEqual(t, "exit code without a part", result.code, exitFailure)
	wantText(t, result.stderr, "graph-002.bin")
	e.scan("--index", "compact")
	wantSameTree(t, "the repaired output", e.output(), e.cold("--index", "compact"))
}

func TestAScanRepairsAnyOutputFile(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, smallProject())
	c.scan()
	want := c.output()
	for _, name := range []string{"index/symbols.json", "index/graph.bin", "index/links-000.bin", "manifest.json"} {
		c.write(tree{"goregraph-out/" + name: strings.Replace(want[name], "main", "mein", 1) + " "})
		c.scan()
		wantSameTree(t, "after damage to "+name, c.output(), want)
	}
}

func TestFoldersThatSwapTheirNamesAreNoticed(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, tree{"a/x.py": "def one(): pass\n", "b/x.py": "def two(): pass\n"})
	time.Sleep(50 * time.Millisecond) // so that the files' status is trusted
	c.scan()
	for _, move := range [][2]string{{"a", "c"}, {"b", "a"}, {"c", "b"}} {
		c.must(os.Rename(c.path(move[0]), c.path(move[1])))
	}
	c.scan()
	wantEqual(t, "a/x.py declares two", c.declares("a/x.py", "two"), true)
}

// factEntries returns the cache's files without the ledger, which alone depends on where the project lies.
func (c *checkout) factEntries() []string {
	twin := newCheckout(c.t, smallProject())
	twin.scan()
	entries, _ := filepath.Glob(c.cache + "/*/??/*")
	return slices.DeleteFunc(entries, func(entry string) bool {
		_, err := os.Stat(twin.cache + entry[len(c.cache):])
		return err != nil
	})
}

func TestALostCacheEntryCostsOneParse(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, smallProject())
	c.scan()
	for _, entry := range c.factEntries() {
		c.must(os.Remove(entry))
	}
	c.write(tree{"cart/cart.go": "package cart\n\nfunc Sum() int { return 1 }\n"})
	wantEqual(t, "linked", c.scanCounts().Linked, 2)
	wantSameTree(t, "with lost facts", c.output(), (&editor{checkout: c}).cold())
}

func TestACompactIndexAnswersAndExportsLikeAFullOne(t *testing.T) {
	t.Parallel()
	full, compact := newCheckout(t, mixedProject(t)), newCheckout(t, mixedProject(t))
	full.scan()
	compact.scan("--index", "compact")
	wantEqual(t, "index_mode", compact.manifest().IndexMode, "compact")
	for _, name := range []string{"index/callgraph.json", "index/symbols-full.json", "index/evidence.json"} {
		if _, isThere := compact.output()[name]; isThere || slices.Contains(compact.manifest().Index.Files, name) {
			t.Errorf("%s is in a compact index", name)
		}
	}
	for _, args := range [][]string{
		{"callers", "Total"}, {"routes"}, {"report"}, {"export", "openapi"}, {"query", ".", "callgraph"}, {"query", ".", "flows"},
		{"query", ".", "coverage"}, {"impact", "cart/cart.go"}, {"context", ".", "--query", "total of the cart"},
	} {
		wantEqual(t, strings.Join(args, " "), compact.run(args...).stdout, full.run(args...).stdout)
	}
	compact.run("doctor")

	// It needs no source.
	compact.must(os.RemoveAll(compact.path("java")))
	elsewhere := filepath.Join(filepath.Dir(compact.dir), "exported")
	compact.run("export", "index", "--out", elsewhere)
	wantSameTree(t, "exported elsewhere", readTree(t, elsewhere), full.output())
	compact.run("export", "index")
	wantSameTree(t, "exported in place", compact.output(), full.output())
}

func TestTheIndexKeyChoosesAndTheFlagOverrides(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, tree{"goregraph.yml": "index: compact\n", "a.py": "def f(): pass\n"})
	c.scan()
	wantEqual(t, "by the key", c.manifest().IndexMode, "compact")
	c.scan("--index", "full")
	wantEqual(t, "by the flag", c.manifest().IndexMode, "")
	wantEqual(t, "another mode", c.try("scan", "--index", "small").code, 2)
	c.write(tree{"goregraph.yml": "\nindex: small\n"})
	wantText(t, c.try("scan").stderr, "goregraph.yml: line 2: index:", "full or compact")
}

func TestExportNamesDamagedLinks(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, smallProject())
	c.scan("--index", "compact")
	c.write(tree{"goregraph-out/index/links-000.bin": strings.Replace(c.output()["index/links-000.bin"], "Total", "Fatal", 1)})
	before := c.output()
	result := c.try("export", "index")
	wantEqual(t, "exit code", result.code, 1)
	wantText(t, result.stderr, "links-000.bin", "damaged", "goregraph scan")
	wantSameTree(t, "after the failure", c.output(), before)
}

func TestACompactOutputOfFormat1StillExports(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, nil)
	for name, content := range readTree(t, "../../testdata/formats/links-1") {
		c.write(tree{"goregraph-out/" + name: content})
	}
	c.run("export", "index")
	wantEqual(t, "calls", c.calls(), []string{"App.java:run -> App.java:help", "app.js:<module> -> lib.js:price"})
	wantText(t, c.output()["index/routes.json"], `"path": "/cart/:id"`)
	wantText(t, c.output()["index/relations-full.json"], `"target_export": "price"`)
	wantEqual(t, "skipped", c.skipped(), tree{"logo.png": "binary"})
}

// watching is a running watch.
type watching struct {
	*editor
	generations chan string
}

func startWatch(e *editor, flags ...string) *watching {
	command := e.command("goregraph", append([]string{"watch", "--format", "json", "--file-timeout", "0s"}, flags...)...)
	stdout, err := command.StdoutPipe()
	e.must(err)
	e.must(command.Start())
	w := &watching{e, make(chan string, 1024)}
	go func() {
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			var line generationLine
			if json.Unmarshal(lines.Bytes(), &line) == nil {
				w.generations <- line.GenerationID
			}
		}
		close(w.generations)
	}()
	e.t.Cleanup(func() {
		e.must(command.Process.Signal(os.Interrupt))
		for range w.generations { //nolint:revive // it ends with the process
		}
		if err := command.Wait(); err != nil {
			e.t.Errorf("an interrupted watch ends with %v", err)
		}
	})
	return w
}

func (w *watching) wantCurrent(what string, flags ...string) {
	w.t.Helper()
	want := w.cold(flags...)
	// The scan of a state on the way there may still be publishing, so a difference is no fault until the time is up.
	differing := func() string {
		for name, content := range want {
			if got, err := os.ReadFile(w.path("goregraph-out/" + name)); err != nil || string(got) != content {
				return name
			}
		}
		return ""
	}
	for patience := time.After(time.Minute); differing() != ""; {
		select {
		case <-w.generations:
		case <-patience:
			w.t.Fatalf("%s: %s differs", what, differing())
		}
	}
}

func TestWatchFollowsAnyChanges(t *testing.T) {
	t.Parallel()
	w := startWatch(newEditor(t, 5, mixedProject(t)), "--index", "compact", "--recheck", "1h")
	w.wantCurrent("at first", "--index", "compact")
	for range 8 {
		w.wantCurrent(w.change(), "--index", "compact")
	}
	// Without a commit, only the file's own events tell.
	for i, content := range []string{"package cart\n\nfunc Total() int {\n\treturn 2\n}\n", "package cart\n\nfunc Sum() int { return 2 }\n"} {
		w.write(tree{"cart/.cart.go.swp": content})
		w.must(os.Rename(w.path("cart/.cart.go.swp"), w.path("cart/cart.go")))
		w.wantCurrent(fmt.Sprint("save ", i), "--index", "compact")
	}
	w.write(tree{"new/deep/a.py": "def f(): pass\n"})
	w.wantCurrent("a new folder", "--index", "compact")
	w.write(tree{"new/deep/a.py": "def g(): pass\n"})
	w.wantCurrent("an edit in a new folder", "--index", "compact")
}

func TestWatchRecoversFromALostEventAndABadSetting(t *testing.T) {
	t.Parallel()
	e := newEditor(t, 0, smallProject())
	// A write through a link outside the project sends no event to its folders.
	link := filepath.Join(filepath.Dir(e.dir), "link")
	e.must(os.Link(e.path("web/price.ts"), link))
	w := startWatch(e, "--recheck", "200ms")
	w.wantCurrent("at first")
	e.must(os.WriteFile(link, []byte("export function cost() {}\n"), 0o666))
	w.wantCurrent("after a silent edit")
	e.write(tree{"goregraph.yml": "no such key: 1\n"})
	time.Sleep(100 * time.Millisecond)
	e.write(tree{"goregraph.yml": "exclude: [web]\n"})
	w.wantCurrent("after the settings were mended")
}
