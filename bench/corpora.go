//go:build unix

package main

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// recipe fills a new folder with a corpus.
type recipe func(dir string) error

var recipes = map[string]recipe{
	"go": func(dir string) error {
		goroot, err := output("", "go", "env", "GOROOT")
		return cmp.Or(err, os.CopyFS(dir, os.DirFS(filepath.Join(strings.TrimSpace(goroot), "src"))))
	},
	"python": func(dir string) error {
		return os.CopyFS(dir, os.DirFS(cmp.Or(os.Getenv("PYTHON_LIB"), "/usr/lib/python3.11")))
	},
	"jdk":           fromJDK("."),
	"java.base":     fromJDK("java.base"),
	"java.net.http": fromJDK("java.net.http"),
	"jdk.compiler":  fromJDK("jdk.compiler"),
	"jdk.javadoc":   fromJDK("jdk.javadoc"),
	"rxjs":          fromNPM("rxjs@7.8.2", "src"),
	"effect":        fromNPM("effect@3.22.6", "src"),
	"typescript":    fromNPM("typescript@5.9.3", "."),
	"esbuild":       fromGitHub("evanw/esbuild", "f6058f83"),
	"restic":        fromGitHub("restic/restic", "a80be147"),
	"miniflux":      fromGitHub("miniflux/v2", "106cdd09"),
	"memos":         fromGitHub("usememos/memos", "76a76292"),
	"hono":          fromGitHub("honojs/hono", "28a9c128"),
	"umami":         fromGitHub("umami-software/umami", "c0ea3aef"),
}

// corpus returns the folder of a corpus, making it if need be. One that cannot
// be had counts as a missed target.
func (b *bench) corpus(name string, fill recipe) (dir string, ok bool) {
	dir = filepath.Join(b.corpora, name)
	if _, err := os.Stat(dir); err == nil {
		return dir, true
	}
	log.Printf("getting %s", name)
	partial := dir + ".partial"
	must(os.RemoveAll(partial))
	if err := fill(partial); err != nil {
		log.Printf("%s: %v", name, err)
		b.hold("corpus "+name, "not available", "available", false)
		return "", false
	}
	must(os.Rename(partial, dir))
	return dir, true
}

func fromJDK(module string) recipe {
	return func(dir string) error {
		archive, err := zip.OpenReader(cmp.Or(os.Getenv("JDK_SRC_ZIP"), "/usr/lib/jvm/openjdk-17/lib/src.zip"))
		if err != nil {
			return fmt.Errorf("%w; install openjdk-17-source or set JDK_SRC_ZIP", err)
		}
		defer archive.Close()
		files, err := fs.Sub(archive, module)
		if err != nil {
			return err
		}
		return os.CopyFS(dir, files)
	}
}

func fromNPM(spec, folder string) recipe {
	return func(dir string) error {
		scratch := dir + ".npm"
		defer os.RemoveAll(scratch)
		if _, err := output("", "npm", "install", "--silent", "--ignore-scripts", "--prefix", scratch, spec); err != nil {
			return err
		}
		name, _, _ := strings.Cut(spec, "@")
		return os.Rename(filepath.Join(scratch, "node_modules", name, folder), dir)
	}
}

func fromGitHub(repository, commit string) recipe {
	return func(dir string) error {
		if _, err := output("", "git", "clone", "--quiet", "--no-checkout", "--filter=blob:none", "https://github.com/"+repository, dir); err != nil {
			return err
		}
		_, err := output(dir, "git", "checkout", "--quiet", commit)
		return err
	}
}

// tenTimes puts ten copies of a corpus side by side.
func tenTimes(original string) recipe {
	return func(dir string) error {
		for i := range 10 {
			copied := filepath.Join(dir, fmt.Sprint("copy", i))
			if err := cmp.Or(os.CopyFS(copied, os.DirFS(original)), os.RemoveAll(filepath.Join(copied, ".git"))); err != nil {
				return err
			}
		}
		return nil
	}
}

// output runs a program and returns what it prints. An error holds its stderr.
func output(dir, program string, args ...string) (string, error) {
	command, stderr := exec.Command(program, args...), new(strings.Builder)
	command.Dir, command.Stderr = dir, stderr
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", program, err, strings.TrimSpace(stderr.String()))
	}
	return string(out), err
}
