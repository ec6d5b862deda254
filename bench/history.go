//go:build unix

package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// replay is the last commits of a repository, by first parents.
type replay struct {
	name, languages string
	fill            recipe
	commits         int
}

var replays = []replay{
	{"miniflux", "Go", recipes["miniflux"], 200},
	{"umami", "TypeScript", recipes["umami"], 40},
	{"halo", "Java, TypeScript", fromGitHub("halo-dev/halo", "38f52f29"), 40},
	{"linkding", "Python", fromGitHub("sissbruecker/linkding", "65813a75"), 40},
	{"bookstack", "PHP", fromGitHub("BookStackApp/BookStack", "6f1c54d0"), 40},
	{"wastebin", "Rust", fromGitHub("matze/wastebin", "ba2d807d"), 40},
}

// history checks out one commit after another, and holds each warm scan against a cold one.
func (b *bench) history() {
	must(os.Setenv("SOURCE_DATE_EPOCH", "1700000000"))
	defer os.Unsetenv("SOURCE_DATE_EPOCH")
	var results table
	results.row("Repository", "Languages", "Commits", "Warm equals cold", "Files", "Parsed", "Linked", "Warm", "Cold")
	for _, r := range replays {
		if b.wants(r.name) {
			if dir, ok := b.corpus(r.name+"-history", r.fill); ok {
				b.replay(r, dir, &results)
			}
		}
	}
	results.print("Commits in a row, with medians for one")
}

func (b *bench) replay(r replay, dir string, results *table) {
	log.Printf("replaying %d commits of %s", r.commits, r.name)
	git := func(args ...string) string {
		out, err := output(dir, "git", args...)
		must(err)
		return strings.TrimSpace(out)
	}
	last := git("rev-parse", "HEAD")
	defer git("checkout", "--quiet", "--force", last)
	aside, stats := filepath.Join(b.corpora, "warm-output"), filepath.Join(b.corpora, "history.json")
	defer os.Remove(stats)
	must(cmp.Or(os.RemoveAll(aside), os.RemoveAll(outputRoot(dir)), os.RemoveAll(filepath.Join(b.corpora, "scratch"))))
	commits := strings.Fields(git("rev-list", "--first-parent", "--reverse", "-n", fmt.Sprint(r.commits), last))
	var equal int
	var files, parsed, linked, warm, cold []float64
	for i, commit := range commits {
		git("checkout", "--quiet", "--force", commit)
		index := map[bool]string{true: "compact", false: "full"}[i < len(commits)*3/4]
		scan := func(flags ...string) float64 {
			return measure(time.Hour, b.binary, append([]string{"scan", dir, "--progress", "off"}, flags...)...).wall
		}
		warm = append(warm, scan(append(b.warmFlags(index), "--stats", stats)...))
		var done struct{ Files, Parsed, Linked float64 }
		must(cmp.Or(readJSON(stats, &done), os.Rename(outputRoot(dir), aside)))
		files, parsed, linked = append(files, done.Files), append(parsed, done.Parsed), append(linked, done.Linked)
		cold = append(cold, scan("--index", index, "--no-workspace", "--no-cache"))
		if maps.Equal(hashTree(aside), hashTree(outputRoot(dir))) {
			equal++
		} else {
			log.Printf("after commit %s, the warm output differs from a cold scan's", commit)
		}
		must(cmp.Or(os.RemoveAll(outputRoot(dir)), os.Rename(aside, outputRoot(dir))))
	}
	middle := func(format string, values []float64) string {
		return fmt.Sprintf(format, slices.Sorted(slices.Values(values))[len(values)/2])
	}
	results.row(r.name, r.languages, fmt.Sprint(len(commits)), fmt.Sprint(equal),
		middle("%.0f", files), middle("%.0f", parsed), middle("%.0f", linked), middle("%.2f s", warm), middle("%.2f s", cold))
	b.atLeast(r.name+": commits in a row after which warm equals cold", "%.0f", float64(equal), float64(r.commits))
}

func hashTree(root string) map[string][sha256.Size]byte {
	hashes := map[string][sha256.Size]byte{}
	must(fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(root, name))
		hashes[name] = sha256.Sum256(content)
		return err
	}))
	return hashes
}
