//go:build unix

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// monorepo returns a folder that holds the go and jdk corpora.
func (b *bench) monorepo() (dir string, ok bool) {
	return b.corpus("go+jdk", func(dir string) error {
		return cmp.Or(recipes["go"](filepath.Join(dir, "go")), recipes["jdk"](filepath.Join(dir, "jdk")))
	})
}

// warmFlags are those of every scan of one series, which shares a cache.
func (b *bench) warmFlags(index string) []string {
	return []string{"--index", index, "--no-workspace", "--cache-dir", filepath.Join(b.corpora, "scratch"), "--jobs", strconv.Itoa(jobs)}
}

func (b *bench) scanAgain(dir, index string) cost {
	syscall.Sync()
	return measure(time.Hour, b.binary, append([]string{"scan", dir, "--progress", "off"}, b.warmFlags(index)...)...)
}

func (b *bench) scanAfresh(dir, index string) cost {
	must(os.RemoveAll(outputRoot(dir)))
	must(os.RemoveAll(filepath.Join(b.corpora, "scratch")))
	return b.scanAgain(dir, index)
}

// bodyEdit adds a line with a call to one function.
type bodyEdit struct{ file, after, line string }

var bodyEdits = map[string]bodyEdit{
	"Go": {"go/fmt/print.go", "func Sprintf(format string, a ...any) string {\n", "\tparsenum(format, 0, %d)\n"},
	// Folding the requests of net/http's tests runs this function, so those runs are made again.
	"surveyed Go": {"go/net/url/url.go", "func (u *URL) String() string {\n", "\tstrings.Repeat(u.Host, %d)\n"},
	"Java":        {"jdk/java.base/java/util/HashMap.java", "    public V get(Object key) {\n", "        hash(%d);\n"},
	"memos":       {"store/memo.go", "func (s *Store) GetMemo(ctx context.Context, find *FindMemo) (*Memo, error) {\n", "\ts.ListMemos(ctx, find) // %d\n"},
	"effect":      {"internal/core.ts", "export const originalInstance = <E>(obj: E): E => {\n", "  failCause(%d)\n"},
}

// editing returns a function that makes a new version of the file on each call, and one that restores it.
func (e bodyEdit) editing(dir string) (edit, restore func()) {
	name := filepath.Join(dir, filepath.FromSlash(e.file))
	original, err := os.ReadFile(name)
	if must(err); !bytes.Contains(original, []byte(e.after)) {
		log.Fatalf("%s lacks the line %q", name, e.after)
	}
	content, version := original, 0
	return func() {
		version++
		content = bytes.Replace(content, []byte(e.after), fmt.Appendf([]byte(e.after), e.line, version), 1)
		replaceFile(name, content)
	}, func() { replaceFile(name, original) }
}

// replaceFile saves as editors do.
func replaceFile(name string, content []byte) {
	must(os.WriteFile(name+"~", content, 0o666))
	must(os.Rename(name+"~", name))
}

func (b *bench) incremental() {
	if b.wants("go+jdk") {
		if dir, ok := b.monorepo(); ok {
			b.changesOfAMonorepo(dir)
		}
	}
	for _, name := range []string{"memos", "effect"} {
		if b.wants(name) {
			b.besideCodegraph(name)
		}
	}
	b.handlerEdits()
}

func (b *bench) changesOfAMonorepo(dir string) {
	log.Print("timing changes to go+jdk")
	var results table
	results.row("Case", "Wall", "CPU", "Peak memory", "Of the cold scan")
	var cold cost
	add := func(what string, taken cost, target float64) {
		results.row(slices.Concat([]string{what}, taken.cells()[:3], []string{fmt.Sprintf("%.1f%%", 100*taken.wall/cold.wall)})...)
		if target > 0 {
			b.atMost("go+jdk: "+what+", of a cold scan", "%.2f%%", 100*taken.wall/cold.wall, target)
		}
	}
	cold = b.scanAfresh(dir, "compact")
	add("cold", cold, 0)
	b.atMost("go+jdk: cold, peak memory", "%.0f MB", cold.peak, 2000)
	add("nothing changed", repeat(3*b.repeats, func() cost { return b.scanAgain(dir, "compact") }), 2)
	for _, language := range []string{"Go", "Java", "surveyed Go"} {
		edit, restore := bodyEdits[language].editing(dir)
		add("one "+language+" body edited", repeat(b.repeats, func() cost { edit(); return b.scanAgain(dir, "compact") }), 5)
		add("one "+language+" body edited under watch", b.underWatch(dir, edit), 1)
		restore()
		b.scanAgain(dir, "compact")
	}
	for _, c := range []struct{ what, below, name string }{{"Go's token.Pos", "go", `\bPos\b`}, {"Java's ArrayList", "jdk", `\bArrayList\b`}} {
		files, round := 0, 0
		renamed := repeat(b.repeats, func() cost {
			var restore func()
			round++ // a name that was seen before would be in the cache
			files, restore = renameEverywhere(filepath.Join(dir, c.below), regexp.MustCompile(c.name), fmt.Sprint("V", round))
			defer func() { restore(); b.scanAgain(dir, "compact") }()
			return b.scanAgain(dir, "compact")
		})
		add(fmt.Sprintf("%s renamed in %d files", c.what, files), renamed, 40)
	}
	cold = b.scanAfresh(dir, "full")
	add("cold, full index", cold, 0)
	before := modificationTimes(outputRoot(dir))
	add("nothing changed, full index", repeat(3*b.repeats, func() cost { return b.scanAgain(dir, "full") }), 2)
	b.hold("go+jdk: nothing changed, full index, files touched", map[bool]string{true: "none", false: "some"}[slices.Equal(before, modificationTimes(outputRoot(dir)))],
		"none", slices.Equal(before, modificationTimes(outputRoot(dir))))
	must(os.RemoveAll(outputRoot(dir)))
	results.print("Changes to go+jdk, with --index compact")
}

// underWatch times from the save to the line that announces the generation.
func (b *bench) underWatch(dir string, edit func()) cost {
	command := exec.Command(b.binary, append([]string{"watch", dir}, b.warmFlags("compact")...)...)
	stdout, err := command.StdoutPipe()
	must(cmp.Or(err, command.Start()))
	lines := bufio.NewScanner(stdout)
	await := func() {
		if !lines.Scan() {
			log.Fatal("the watch has ended")
		}
	}
	await()
	taken := repeat(3*b.repeats, func() cost {
		time.Sleep(time.Second)
		syscall.Sync()
		started := time.Now()
		edit()
		await()
		return cost{wall: time.Since(started).Seconds()}
	})
	must(cmp.Or(command.Process.Signal(os.Interrupt), command.Wait()))
	taken.cpu, taken.peak = 0, peakOf(command.ProcessState)
	return taken
}

// renameEverywhere gives a name another ending in all source files and their names.
func renameEverywhere(dir string, name *regexp.Regexp, ending string) (files int, restore func()) {
	var undo []func()
	word, _ := regexp.MustCompile(name.String()[2:]).LiteralPrefix()
	must(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if kind := filepath.Ext(path); err != nil || kind != ".go" && kind != ".java" || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if err == nil && bytes.Contains(content, []byte(word)) && name.Match(content) {
			renamed := filepath.Join(filepath.Dir(path), name.ReplaceAllString(entry.Name(), "${0}"+ending))
			must(os.Remove(path))
			replaceFile(renamed, name.ReplaceAll(content, []byte("${0}"+ending)))
			undo = append(undo, func() { must(os.Remove(renamed)); replaceFile(path, content) })
		}
		return err
	}))
	return len(undo), func() {
		for _, one := range undo {
			one()
		}
	}
}

func modificationTimes(root string) (times []string) {
	must(filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			times = append(times, fmt.Sprint(path, info.ModTime()))
		}
		return err
	}))
	return times
}
