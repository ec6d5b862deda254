package reconcile

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/stages/internal/discover"
	"github.com/goregraph/goregraph/stages/internal/source"
)

// Language sums up the files of one language, or of the manifests of maven or node.
type Language struct {
	Name string
	// Class is code, build, configuration, documentation or text.
	Class     string
	Abilities analyzers.Abilities

	Files, Lines int
	// Incomplete counts the files with a problem, and Failed those of them that
	// gave nothing. Missed counts those that were meant to be read and were not.
	Incomplete, Failed, Missed int
	// The call sites, by what became of them.
	Bound, Ambiguous, External, Unbound int

	findings map[string]*findings // by capability
}

// ClassOf returns the source_class of a language.
func ClassOf(language string) string {
	switch language {
	case "maven", "node":
		return "build"
	case "json", "yaml":
		return "configuration"
	case "markdown":
		return "documentation"
	case "text":
		return "text"
	}
	return "code"
}

var toolOfManifest = map[string]string{"pom.xml": "maven", "package.json": "node"}

// IsMissed reports whether a skipped entry may hold code that nobody chose to leave out.
func IsMissed(entry *source.File) bool {
	switch entry.Skip {
	case discover.Unreadable:
		return true
	case discover.TooLarge, discover.InvalidName:
		return ClassOf(entry.Language) == "code" || entry.Analyzer.Abilities().Symbols && entry.Language != "json"
	case discover.Binary:
		// .ts is also the extension of video streams, but a damaged source must not vanish.
		return ClassOf(entry.Language) == "code"
	}
	return false
}

func (p *Project) assessCoverage() {
	byName := map[string]*Language{}
	var groups []*Language
	groupsOf := func(file *source.File) []*Language {
		names := [...]string{file.Language, ""}
		if ClassOf(file.Language) != "code" {
			names[1] = toolOfManifest[path.Base(file.Path)]
		}
		groups = groups[:0]
		for _, name := range names {
			if name != "" && byName[name] == nil {
				byName[name] = &Language{Name: name, Class: ClassOf(name)}
			}
			if name != "" {
				groups = append(groups, byName[name])
			}
		}
		return groups
	}
	for i := range p.Files {
		file := &p.Files[i]
		for _, language := range groupsOf(file.Source) {
			language.add(file)
		}
		for _, problem := range file.Problems {
			p.Issues = append(p.Issues, schema.AnalysisIssue{
				File: file.Source.Path, Reason: problem.Message, Code: problem.Code, Line: int(problem.Line),
			})
		}
	}
	missedFolders := 0
	for _, entry := range p.Skipped {
		if !IsMissed(entry) {
			continue
		}
		p.Issues = append(p.Issues, schema.AnalysisIssue{File: entry.Path, Reason: "not read: " + entry.Detail, Code: string(entry.Skip)})
		if entry.IsDir {
			missedFolders++
			continue
		}
		for _, language := range groupsOf(entry) {
			language.Missed++
			language.gain(entry.Analyzer.Abilities())
		}
	}
	slices.SortStableFunc(p.Issues, func(a, b schema.AnalysisIssue) int { return strings.Compare(a.File, b.File) })
	p.Languages = slices.SortedFunc(maps.Values(byName), func(a, b *Language) int { return cmp.Compare(a.Name, b.Name) })
	for _, language := range p.Languages {
		language.Missed += missedFolders // they could hold any language
	}
	p.AnalysisCoverage = p.overallCoverage()
}

func (p *Project) overallCoverage() string {
	analysed, outlined := false, false
	for _, language := range p.Languages {
		if language.Class == "code" {
			analysed, outlined = analysed || language.Abilities.Symbols, outlined || !language.Abilities.Calls
		}
	}
	switch {
	case len(p.Issues) > 0, analysed && outlined:
		return "partial"
	case !analysed:
		return "unsupported"
	}
	return "complete"
}

func (l *Language) add(file *File) {
	l.Files++
	l.Lines += file.Source.Lines
	l.gain(file.Source.Analyzer.Abilities())
	if len(file.Problems) > 0 {
		l.Incomplete++
	}
	if slices.ContainsFunc(file.Problems, func(p analyzers.Problem) bool { return p.Code == "analyzer_failed" || p.Code == "timeout" }) {
		l.Failed++
	}
	l.Bound, l.Ambiguous = l.Bound+len(file.Calls), l.Ambiguous+file.ambiguous
	l.External, l.Unbound = l.External+file.external, l.Unbound+file.unbound
}

func (l *Language) gain(more analyzers.Abilities) {
	if l.Class == "text" {
		return // a few manifests do not make text analysed
	}
	has := &l.Abilities
	has.Symbols, has.Relations = has.Symbols || more.Symbols, has.Relations || more.Relations || l.Class == "build"
	has.Calls, has.Tests = has.Calls || more.Calls, has.Tests || more.Tests
	has.Routes, has.Clients = has.Routes || more.Routes, has.Clients || more.Clients
	has.Persistence = has.Persistence || more.Persistence
}

// Scope returns the words that analyzers.json uses for the language's analyzer.
func (l *Language) Scope() string {
	switch {
	case l.Class == "documentation":
		return "document"
	case l.Class != "code":
		return "metadata"
	}
	scope := "language"
	for i, has := range []bool{l.Abilities.Calls, l.Abilities.Routes, l.Abilities.Clients} {
		if has {
			scope += []string{"+calls", "+routes", "+api"}[i]
		}
	}
	return scope
}

// Capabilities returns the language's nine records, in the schema's order.
func (l *Language) Capabilities() []schema.Capability {
	has := l.Abilities
	available := map[string]bool{
		"symbols": has.Symbols, "relations": has.Relations, "calls": has.Calls, "tests": has.Tests,
		"routes": has.Routes, "api_clients": has.Clients, "persistence": has.Persistence,
	}
	var records []schema.Capability
	for _, id := range []string{"symbols", "relations", "calls", "routes", "api_clients", "tests", "persistence", "messaging", "data_flow"} {
		record := schema.Capability{ID: id, Language: l.Name, SourceClass: l.Class, FilesSeen: l.Files, Coverage: schema.Unavailable}
		switch {
		case available[id] || l.findings[id] != nil:
			record.Adapter = l.Scope()
			record.Coverage, record.Reason = l.coverageOf(id)
		case l.Class == "code":
			record.Reason = "No analyzer reports this for the language, so an empty result proves nothing."
		default:
			record.Reason, record.ExpectedUnavailable = "These files are not code.", true
		}
		if record.StatusReason = record.Reason; record.Coverage == schema.Failed {
			record.Failure = record.Reason
		}
		records = append(records, record)
	}
	return records
}

func (l *Language) coverageOf(capability string) (coverage, reason string) {
	if l.Failed > 0 && l.Failed == l.Files {
		return schema.Failed, "The analysis of every file failed or ran out of time; see analysis_issues in the manifest."
	}
	var gaps []string
	if count := l.Incomplete + l.Missed; count > 0 {
		gaps = append(gaps, fmt.Sprintf("Skipped or only partly analysed: %d of %d; see analysis_issues in the manifest.", count, l.Files+l.Missed))
	}
	if open := l.Ambiguous + l.Unbound; open > 0 && (capability == "calls" || capability == "tests") {
		gaps = append(gaps, fmt.Sprintf("Of %d call sites, %d are ambiguous and %d unbound; these make no edge.",
			l.Bound+l.External+open, l.Ambiguous, l.Unbound))
	}
	if !slices.Contains([]string{"symbols", "relations", "calls", "tests"}, capability) {
		gaps = append(gaps, l.gaps(capability)...)
	}
	if len(gaps) > 0 {
		return schema.Partial, strings.Join(gaps, " ")
	}
	if found := l.findings[capability]; found != nil {
		return schema.Complete, fmt.Sprintf("Found: %d, each with its whole path. No file imports a library that is known not to be read.", found.found)
	}
	return schema.Complete, "Every file was analysed in full."
}

// Gap says why calls in a file may be missing from the graph, or returns "".
func (f *File) Gap() string {
	switch {
	case ClassOf(f.Source.Language) != "code":
		return ""
	case len(f.Problems) > 0:
		return f.Problems[0].Code
	case !f.Source.Analyzer.Abilities().Calls && path.Base(f.Source.Path) != "go.mod":
		return "calls_not_analysed"
	}
	return ""
}
