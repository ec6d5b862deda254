//go:build unix

package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

//go:embed gate.yml
var gateCases []byte

// gateApplications leads from the names in gate.yml to those of the labels.
var gateApplications = map[string]string{
	"train-ticket": "FudanSELab+train-ticket", "petclinic": "spring-petclinic+spring-petclinic-microservices", "piggymetrics": "sqshq+piggymetrics",
	"spring-realworld": "gothinkster+spring-boot-realworld-example-app", "gotify": "gotify+server", "miniflux": "miniflux+v2",
	"echo": "xesina+golang-echo-realworld-example-app", "fastapi": "fastapi+full-stack-fastapi-template", "microblog": "miguelgrinberg+microblog",
	"nestjs": "brocoders+nestjs-boilerplate", "express": "hagopj13+node-express-boilerplate", "fastify": "fastify+demo",
	"laravel": "guillaumebriday+laravel-blog", "axum": "launchbadge+realworld-axum-sqlx",
}

type gateCase struct {
	App, What, Callers, Among, Route string
	Tests                            bool
	Steps                            []editStep
}

type gateFinding struct {
	ID, Kind, Severity, Message string
	Callers                     []struct {
		File   string
		IsTest bool
	}
}

// gate holds `check` against scripted edits, and its findings on the unchanged applications against their labels.
func (b *bench) gate() {
	if !b.hasTruth("http") || !b.hasTruth("services") {
		return
	}
	var cases struct {
		Breaking, Harmless []gateCase
		Real               []string
	}
	must(yaml.Unmarshal(gateCases, &cases))
	labels, err := filepath.Glob(filepath.Join(b.truth, "[hs]*", "*+*.json"))
	must(err)
	var results table
	results.row("Application", "Edit", "Findings", "Right")
	caught, quiet, errors, confirmed := 0, 0, 0, 0
	for _, file := range labels {
		var application struct{ Repo, Commit string }
		must(readJSON(file, &application))
		name := strings.TrimSuffix(filepath.Base(file), ".json")
		original, ok := b.corpus(name, fromGitHub(application.Repo, application.Commit))
		if !ok {
			continue
		}
		dir := b.committedCopy(original)
		findings, _ := b.check(dir)
		for _, finding := range findings {
			if finding.Severity != "error" {
				continue
			} else if errors++; slices.Contains(cases.Real, finding.ID) {
				confirmed++
			} else {
				log.Printf("%s: not labelled real: %s %s", name, finding.ID, finding.Message)
			}
		}
		for i, c := range slices.Concat(cases.Breaking, cases.Harmless) {
			if gateApplications[c.App] != name {
				continue
			}
			for _, step := range c.Steps {
				step.apply(dir)
			}
			findings, code := b.check(dir, "--base", "HEAD")
			fault := ""
			switch isBreaking := i < len(cases.Breaking); {
			case isBreaking && code != 1:
				fault = "NO: it passed"
			case isBreaking:
				if fault = c.judge(dir, findings); fault == "" {
					caught++
				}
			case len(findings) > 0:
				fault = "NO: " + findings[0].Message
			default:
				quiet++
			}
			results.row(c.App, c.What, strconv.Itoa(len(findings)), cmp.Or(fault, "yes"))
			git(dir, "reset", "--quiet", "--hard")
			git(dir, "clean", "--quiet", "--force", "-d")
		}
		must(os.RemoveAll(dir))
	}
	results.print("The gate against scripted edits")
	b.atLeast("breaking edits that fail the gate, with the right callers", "%.0f", float64(caught), float64(len(cases.Breaking)))
	b.atLeast("harmless edits without a new finding", "%.0f", float64(quiet), float64(len(cases.Harmless)))
	b.atLeast(fmt.Sprintf("real findings, of %d errors on the unchanged applications", errors), "%.3f", share(confirmed, errors), 0.95)
}

func git(dir string, args ...string) string {
	out, err := output(dir, "git", append([]string{"-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "-c", "core.autocrlf=false"}, args...)...)
	must(err)
	return out
}

// committedCopy returns a repository with one commit, of the files in a folder.
func (b *bench) committedCopy(original string) string {
	dir := filepath.Join(b.corpora, "gate")
	must(os.RemoveAll(dir))
	_, err := output("", "cp", "-R", original+"/.", dir)
	must(cmp.Or(err, os.RemoveAll(filepath.Join(dir, ".git")), os.RemoveAll(outputRoot(dir))))
	git(dir, "init", "--quiet")
	git(dir, "add", "--all")
	git(dir, "commit", "--quiet", "--message", "all")
	return dir
}

func (b *bench) checkArguments(dir string, flags ...string) []string {
	return append([]string{"check", dir, "--no-workspace", "--progress", "off", "--cache-dir", filepath.Join(b.corpora, "scratch"), "--jobs", strconv.Itoa(jobs)}, flags...)
}

func (b *bench) check(dir string, flags ...string) (findings []gateFinding, code int) {
	command := exec.Command(b.binary, b.checkArguments(dir, append(flags, "--format", "json")...)...)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if code = command.ProcessState.ExitCode(); code != 1 {
		must(err)
	}
	var report struct{ Findings []gateFinding }
	must(json.Unmarshal(out, &report))
	return report.Findings, code
}

func trackedFiles(dir string) []string {
	return strings.FieldsFunc(git(dir, "ls-files", "-z"), func(char rune) bool { return char == 0 })
}

// judge compares the callers that the findings name with those that a search of the text finds.
func (c gateCase) judge(dir string, findings []gateFinding) (fault string) {
	if c.Route != "" {
		if !slices.ContainsFunc(findings, func(f gateFinding) bool { return f.Kind == "guard.lost" && strings.HasPrefix(f.Message, c.Route+" ") }) {
			return "NO: it does not name " + c.Route
		}
		return ""
	}
	var named, wanted []string
	for _, finding := range findings {
		for _, caller := range finding.Callers {
			if finding.Severity == "error" && caller.IsTest == c.Tests {
				named = append(named, caller.File)
			}
		}
	}
	among, calls := regexp.MustCompile(c.Among), regexp.MustCompile(c.Callers)
	for _, file := range trackedFiles(dir) {
		if content, _ := os.ReadFile(filepath.Join(dir, file)); among.MatchString(file) && calls.Match(content) {
			wanted = append(wanted, file)
		}
	}
	if named = slices.Compact(slices.Sorted(slices.Values(named))); !slices.Equal(named, wanted) || len(named) == 0 {
		return fmt.Sprintf("NO: it names %v, not %v", named, wanted)
	}
	return ""
}

// editStep is explained in gate.yml.
type editStep struct {
	In, Replace, With, Cut, To, Head, Move string
	Comment, Reformat                      bool
}

var commentMarks = map[string]string{".java": "//", ".go": "//", ".js": "//", ".ts": "//", ".tsx": "//", ".rs": "//", ".php": "//", ".py": "#"}

func (s editStep) apply(dir string) {
	changed := 0
	for _, file := range trackedFiles(dir) {
		name := filepath.Join(dir, file)
		content, err := os.ReadFile(name)
		if err != nil || !strings.HasSuffix(file, s.In) {
			continue // a link to a folder
		}
		if s.Move != "" && strings.Contains(file, s.Move) {
			target := filepath.Join(dir, strings.Replace(file, s.Move, s.With, 1))
			must(cmp.Or(os.MkdirAll(filepath.Dir(target), 0o777), os.Rename(name, target)))
			changed++
		} else if edited := s.edit(dir, commentMarks[filepath.Ext(file)], content); !bytes.Equal(edited, content) {
			must(os.WriteFile(name, edited, 0o666))
			changed++
		}
	}
	if git(dir, "add", "--all"); changed == 0 {
		log.Fatalf("the edit %+v changes nothing", s)
	}
}

func (s editStep) edit(dir, mark string, content []byte) []byte {
	switch {
	case s.Replace != "":
		return bytes.ReplaceAll(content, []byte(s.Replace), []byte(s.With))
	case s.Cut != "":
		piece := regexp.MustCompile(s.Cut).Find(content)
		if s.To != "" {
			target, _ := os.ReadFile(filepath.Join(dir, s.To)) // it may be new
			must(os.WriteFile(filepath.Join(dir, s.To), slices.Concat([]byte(s.Head), target, []byte("\n\n"), piece), 0o666))
		}
		return bytes.Replace(content, piece, nil, 1)
	case s.Comment && mark != "":
		opening := regexp.MustCompile(`^(#!.*\n)?(\x{feff})?(<\?php.*\n)?`).Find(content)
		return slices.Concat(opening, []byte(mark+" A note on fetch('/api/none').\n"+mark+" @GetMapping(\"/none\")\n\n"), content[len(opening):])
	case s.Reformat && mark != "":
		content = regexp.MustCompile(`(?m)^[ \t]+`).ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("$0$0"))
		return []byte(strings.NewReplacer("\n\n", "\r\n\r\n\r\n", "\n", "\r\n").Replace(string(content)))
	}
	return content
}

// gateCost holds `check --base` after a change of one function against a cold scan.
func (b *bench) gateCost() {
	original, ok := b.corpus("go", recipes["go"])
	if !ok {
		return
	}
	dir := b.committedCopy(original)
	defer os.RemoveAll(dir)
	cold := repeat(b.repeats, func() cost { return b.scanAfresh(dir, "full") })
	var results table
	results.row("Run", "Wall", "CPU", "Peak memory", "")
	results.row(append([]string{"cold scan"}, cold.cells()...)...)
	run := func(name string, e bodyEdit) cost {
		e.file = strings.TrimPrefix(e.file, "go/")
		edit, restore := e.editing(dir)
		defer restore()
		result := repeat(b.repeats, func() cost {
			edit()
			return measure(time.Hour, b.binary, b.checkArguments(dir, "--base", "HEAD")...)
		})
		results.row(append([]string{name}, result.cells()...)...)
		return result
	}
	afterScan := run("check --base, from a scan's output", bodyEdits["Go"])
	must(os.RemoveAll(outputRoot(dir)))
	b.check(dir)
	afterCheck := run("check --base, from the cache alone", bodyEdits["Go"])
	declared := run("the same, with a new declaration", bodyEdit{"fmt/print.go", "type buffer []byte\n", "func added%d() {}\n"})
	results.print("The cost of a comparison on the go corpus")
	b.atMost("check --base after a scan, as a share of a cold scan", "%.2f", afterScan.wall/cold.wall, 0.25)
	b.atMost("check --base after a check, as a share of a cold scan", "%.2f", afterCheck.wall/cold.wall, 0.25)
	b.atMost("check --base after a new declaration, as a share of a cold scan", "%.2f", declared.wall/cold.wall, 0.25)
}
