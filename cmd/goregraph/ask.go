package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/artifacts/graph"
	"github.com/goregraph/goregraph/artifacts/plain"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/stages"
)

// answer is the result of a command that reads the compact graph. Its JSON is
// its fields.
type answer interface {
	head() *envelope
	text(out *page)
}

// envelope is what every answer carries.
type envelope struct {
	Schema  int    `json:"schema"`
	Command string `json:"command"`
	// Status is ok, ambiguous or not_found.
	Status    string    `json:"status"`
	Freshness freshness `json:"freshness"`
}

func (e *envelope) head() *envelope { return e }

type freshness struct {
	// State is current, stale or unknown.
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"`
	stages.Changes
}

// inquiry is one question to one generation of the graph.
type inquiry struct {
	*graph.Graph
	root string
	// prefix leads from a workspace's root to the project, if the question is put there.
	prefix string
	limit  int
}

func askFlags(defaultLimit int, more ...cli.Flag) []cli.Flag {
	return append(more,
		&cli.StringFlag{Name: "format", Value: "text", Usage: "print the answer in `FORMAT`: text or json"},
		&cli.IntFlag{Name: "limit", Value: defaultLimit, Usage: "show at most `N` rows of each list and count the rest; 0 shows all"},
		&cli.BoolFlag{Name: "no-verify", DisableDefaultText: true, Usage: "do not check whether the sources have changed since the scan"})
}

// answerShape reads two of the askFlags.
func answerShape(c *cli.Context) (format string, limit int, err error) {
	if format, err = choice(c, "format", "text", "json", "markdown"); err == nil {
		limit, err = between(c, "limit", 0, math.MaxInt32)
	}
	return format, cmp.Or(limit, math.MaxInt32), err
}

// ask opens the graph of a project, answers one question, and says if the
// sources have changed since the scan.
func ask(c *cli.Context, dir string, question func(*inquiry) answer) error {
	format, limit, err := answerShape(c)
	if err != nil {
		return err
	}
	kept := keptGraphsOf(c.Context)
	if kept == nil { // a server lives on, and must collect as usual
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(800) // most questions end before a collection would pay
		}
		preferHugePages(queryHeap)
	}
	var verifying sync.WaitGroup
	verify := !c.Bool("no-verify")
	if verify {
		verifying.Go(func() { analyzers.Revision() }) // its first call is slow; the graph opens meanwhile
	}
	p, compact, err := kept.open(dir)
	if isBareWorkspace(dir, err) {
		return askProjects(c, dir, question)
	} else if err != nil {
		return err
	} else if kept == nil {
		defer p.Close()
	}
	defer verifying.Wait()
	state := freshness{State: "unknown", Reason: "the sources were not checked"}
	if verify {
		verifying.Go(func() {
			state = oncePerCall(c.Context, &p.Manifest, func() freshness { return p.freshness(c.Context, compact.Files) })
		})
	}
	result := question(&inquiry{Graph: compact, root: p.project.Root(), limit: limit})
	verifying.Wait()
	head := result.head()
	head.Schema, head.Command, head.Freshness = schema.Version, c.Command.Name, state
	if head.Status == "" {
		head.Status = "ok"
	}
	rendered, err := render(result, format, dir)
	if compact.Err() != nil {
		return p.needsScan(fmt.Errorf("%s: %w", filepath.Join(p.project.OutputRoot(), graph.FileName), compact.Err()))
	} else if err != nil {
		return err
	}
	if _, err := c.App.Writer.Write(rendered); err != nil || head.Status == "ok" {
		return err
	}
	return errReported
}

func (p *published) freshness(ctx context.Context, known []graph.FileInfo) freshness {
	changes, err := p.project.Changes(ctx, known, p.Started, runtime.GOMAXPROCS(0))
	switch {
	case err != nil:
		return freshness{State: "unknown", Reason: err.Error()}
	case changes.Count() > 0:
		return freshness{State: "stale", Reason: describeChanges(changes), Changes: changes}
	case stages.BuiltByOtherAnalyzers(&p.Manifest):
		return freshness{State: "stale", Reason: "it comes from another revision of the analyzers"}
	}
	return freshness{State: "current"}
}

func render(result answer, format, dir string) ([]byte, error) {
	var out page
	if format == "json" {
		encoder := json.NewEncoder(&out.Buffer)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err := encoder.Encode(result)
		return out.Bytes(), err
	}
	if state := result.head().Freshness; state.State == "stale" {
		out.line("Warning: the index is stale: %s. Run: %s", plain.Code(state.Reason), plain.Code(scanCommand(dir)))
		out.line("")
	}
	result.text(&out)
	return out.Bytes(), nil
}

// page collects text for a terminal.
type page struct{ bytes.Buffer }

// line keeps whatever scanned text it is given on one line.
func (p *page) line(format string, args ...any) {
	p.WriteString(plain.Line(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) omitted(count int) {
	if count > 0 {
		p.line("  … and %d more; --limit 0 shows all.", count)
	}
}

// list is the first rows of a result, with the number of all.
type list[T any] struct {
	Total   int `json:"total"`
	Omitted int `json:"omitted"`
	Items   []T `json:"items"`
}

// listOf converts only the rows that are shown.
func listOf[Row, T any](rows []Row, limit int, convert func(Row) T) list[T] {
	shown := list[T]{Total: len(rows), Omitted: max(0, len(rows)-limit), Items: []T{}}
	for _, row := range rows[:min(limit, len(rows))] {
		shown.Items = append(shown.Items, convert(row))
	}
	return shown
}

func (l list[T]) each(out *page, show func(T)) {
	for _, item := range l.Items {
		show(item)
	}
	out.omitted(l.Omitted)
}

// symbolView is a symbol, or a file's top level, as answers show it.
type symbolView struct {
	ID            string `json:"id,omitempty"`
	Name          string `json:"name"`
	QualifiedName string `json:"qualified_name"`
	Kind          string `json:"kind"`
	Language      string `json:"language"`
	File          string `json:"file"`
	Line          uint32 `json:"line"`
	EndLine       uint32 `json:"end_line,omitempty"`
}

func (q *inquiry) view(id graph.ID) symbolView {
	file := &q.Files[id.File]
	if id.Index == graph.TopLevel {
		return symbolView{Name: "<module>", QualifiedName: "<module>", Kind: "file", Language: file.Language, File: file.Path, Line: 1}
	}
	s := q.Symbol(id)
	view := symbolView{
		ID: schema.SymbolID(file.Path, s.Kind, s.Name, s.Line).String(), Name: s.Name, QualifiedName: s.Qualified,
		Kind: s.Kind, Language: file.Language, File: file.Path, Line: s.Line, EndLine: s.EndLine,
	}
	if s.Declaration.Wide {
		view.ID = "symbol:" + s.Declaration.String()
	}
	return view
}

// brief leaves out the folders of the qualified name, since the row shows the file.
func (s symbolView) brief() string {
	qualifier := strings.TrimSuffix(s.QualifiedName, s.Name)
	return s.QualifiedName[strings.LastIndexByte(qualifier, '/')+1:]
}

func (s symbolView) place() string { return fileAndLine(s.File, s.Line) }

func (s symbolView) String() string {
	return fmt.Sprintf("%s %s (%s)", s.Kind, s.QualifiedName, s.place())
}

// relative lets a target name a file by its absolute path, as editors do.
func (q *inquiry) relative(target string) string {
	if inside, ok := strings.CutPrefix(target, q.root+string(filepath.Separator)); ok {
		return filepath.ToSlash(inside)
	}
	return strings.TrimPrefix(target, q.prefix)
}

const suggestions = 5

func (q *inquiry) suggest(target string) []symbolView {
	return listOf(q.Suggest(target, suggestions), suggestions, q.view).Items
}

func showSuggestions(out *page, views []symbolView) {
	if len(views) > 0 {
		out.line("Did you mean:")
	}
	for _, view := range views {
		out.line("  %s", view)
	}
}

// unresolved answers a question whose target names no symbol, or several.
type unresolved struct {
	envelope
	Query       string           `json:"query"`
	Matches     list[symbolView] `json:"matches"`
	Suggestions []symbolView     `json:"suggestions,omitempty"`
	// Skipped is the reason why the file that the target names was not read.
	Skipped string `json:"skipped,omitempty"`
}

// resolve returns the symbols that a target names, or else the answer to give.
func (q *inquiry) resolve(target string, all bool) ([]graph.ID, answer) {
	found := q.Find(q.relative(target))
	if len(found) == 1 || all && len(found) > 0 {
		return found, nil
	}
	failure := &unresolved{envelope: envelope{Status: "ambiguous"}, Query: target, Matches: listOf(found, q.limit, q.view)}
	if len(found) == 0 {
		failure.Status, failure.Suggestions = "not_found", q.suggest(target)
		path, _, _ := strings.Cut(q.relative(target), ":")
		if files := q.FindFiles(path); len(files) == 1 {
			failure.Skipped = q.Files[files[0]].Skip
		}
	}
	return nil, failure
}

func (u *unresolved) text(out *page) {
	switch {
	case u.Matches.Total > 0:
		out.line("%q names %d symbols. Give a qualified name or file:line, or --all for all of them:", u.Query, u.Matches.Total)
		u.Matches.each(out, func(view symbolView) { out.line("  %s", view) })
	case u.Skipped != "":
		out.line("%q names a file that the scan skipped: %s.", u.Query, u.Skipped)
	default:
		out.line("No symbol matches %q.", u.Query)
		showSuggestions(out, u.Suggestions)
	}
}
