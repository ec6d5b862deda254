// Package reconcile owns what follows from all linked files together: relations
// between files, the test map, the HTTP map, build graphs and coverage. It must not know how
// any of it is written.
package reconcile

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/analyzers/web"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/artifacts/system"
	"github.com/goregraph/goregraph/bus"
	"github.com/goregraph/goregraph/stages/internal/source"
)

// Project is the map of one project.
type Project struct {
	Name    string
	Files   []File         // in path order
	Skipped []*source.File // in path order, with pruned folders
	Builds  analyzers.Builds
	// Deployment is what its configuration says, and Settings what the user states.
	Deployment system.Deployment
	Settings   system.Settings
	HTTP

	SourceFingerprint string
	Issues            []schema.AnalysisIssue
	// AnalysisCoverage is complete, partial or unsupported.
	AnalysisCoverage string
	Languages        []*Language // by name

	knownModules *modules
}

// File is a scanned file with all that is known about it.
type File struct {
	Source *source.File
	analyzers.File
	// Relations are in the order of relations.json.
	Relations []Relation
	Tests     []TestLink
	// IsReconciled says that Relations and Tests are those of an earlier run, and still hold.
	IsReconciled bool
	// Dependents counts the other files that have a relation to this one.
	Dependents int

	unbound, ambiguous, external int
}

// Relation ties a file to another, or to an imported name.
type Relation struct {
	Type   string
	To     string // a path, or a name
	Target int32  // or -1
	Line   uint32
}

// TestLink says that a test calls a symbol that is not test code.
type TestLink struct {
	Test     int32
	To       analyzers.SymbolID
	Line     uint32
	Inferred bool
}

// Symbol returns the symbol behind an ID.
func (p *Project) Symbol(id analyzers.SymbolID) *analyzers.Symbol {
	return &p.Files[id.File].Symbols[id.Index]
}

// Path returns the path of a file.
func (p *Project) Path(file int32) string { return p.Files[file].Source.Path }

// SkippedFiles counts what was skipped, without the pruned folders.
func (p *Project) SkippedFiles() (count int) {
	for _, entry := range p.Skipped {
		if !entry.IsDir {
			count++
		}
	}
	return count
}

// Run fills in all that follows from the project's linked files.
func Run(b *bus.Bus, p *Project) error {
	stage := b.Stage("reconcile")
	defer stage.Finish()
	stage.Expect(len(p.Files))
	const filesPerTask = 32
	err := bus.Each(b, stage, (len(p.Files)+filesPerTask-1)/filesPerTask, func(task int) error {
		start, end := task*filesPerTask, min(len(p.Files), (task+1)*filesPerTask)
		for i := start; i < end; i++ {
			file := &p.Files[i]
			if file.Dependents = 0; !file.IsReconciled {
				file.Tests = p.testLinks(int32(i))
				file.Relations = p.relations(int32(i))
			}
			if !file.IsReconciled || file.external+file.ambiguous+file.unbound == 0 {
				file.countOpenCalls()
			}
			file.IsReconciled = true
		}
		stage.Advance(end - start)
		return nil
	})
	if err != nil {
		return err
	}
	var testRoutes []web.Route
	summaries := []func(){func() { p.assessCoverage(); testRoutes = p.collectHTTP(); p.modules() }, p.fingerprint, p.countDependents}
	if err := bus.Each(b, stage, len(summaries), func(i int) error { summaries[i](); return nil }); err != nil {
		return err
	}
	return p.mapHTTP(b, stage, testRoutes)
}

func (f *File) countOpenCalls() {
	f.external, f.ambiguous, f.unbound = 0, 0, 0
	for _, call := range f.OpenCalls {
		switch {
		case call.External:
			f.external++
		case len(call.Candidates) > 0:
			f.ambiguous++
		default:
			f.unbound++
		}
	}
}

// relations has one record per import, and for each other type the first line
// that leads to each file.
func (p *Project) relations(index int32) []Relation {
	file := &p.Files[index]
	var relations []Relation
	add := func(kind string, target int32, line uint32) {
		relations = append(relations, Relation{Type: kind, To: p.Path(target), Target: target, Line: line})
	}
	called := map[int32]bool{index: true}
	for _, call := range file.Calls { // in line order
		if !called[call.To.File] {
			called[call.To.File] = true
			add("calls", call.To.File, call.Line)
		}
	}
	for _, test := range file.Tests {
		if test.To.File != index {
			add("tests", test.To.File, test.Line)
		}
	}
	for _, dispatch := range file.Dispatch {
		if dispatch.From.File == index {
			add(dispatch.Type, dispatch.To.File, p.Symbol(dispatch.From).Line)
		}
	}
	slices.SortFunc(relations, compareRelations)
	relations = slices.CompactFunc(relations, func(a, b Relation) bool { return a.Target == b.Target && a.Type == b.Type })
	for _, imported := range file.Imports {
		if imported.Target >= 0 {
			add(imported.Type, imported.Target, imported.Line)
		} else {
			relations = append(relations, Relation{Type: imported.Type, To: imported.Name, Target: -1, Line: imported.Line})
		}
	}
	slices.SortStableFunc(relations, compareRelations)
	return slices.Clone(slices.CompactFunc(relations, func(a, b Relation) bool { return compareRelations(a, b) == 0 }))
}

func compareRelations(a, b Relation) int {
	return cmp.Or(strings.Compare(a.To, b.To), strings.Compare(a.Type, b.Type), cmp.Compare(a.Line, b.Line))
}

// testLinks returns, for each test and each subject, the first call.
func (p *Project) testLinks(index int32) []TestLink {
	file := &p.Files[index]
	var links []TestLink
	for _, call := range file.Calls {
		test := call.From
		for test != analyzers.TopLevel && !file.Symbols[test].IsTest {
			test = file.Symbols[test].Parent
		}
		if test != analyzers.TopLevel && !p.isTestCode(call.To, analyzers.SymbolID{File: index, Index: test}) {
			links = append(links, TestLink{Test: test, To: call.To, Line: call.Line, Inferred: call.Inferred})
		}
	}
	slices.SortStableFunc(links, func(a, b TestLink) int { return cmp.Or(cmp.Compare(a.Test, b.Test), a.To.Compare(b.To)) })
	return slices.CompactFunc(links, func(a, b TestLink) bool { return a.Test == b.Test && a.To == b.To })
}

// isTestCode also knows the helpers of a test module inside a production file.
func (p *Project) isTestCode(id, test analyzers.SymbolID) bool {
	if p.Files[id.File].HoldsTests {
		return true
	}
	for module := p.Symbol(test).Parent; id.Index != analyzers.TopLevel; id.Index = p.Symbol(id).Parent {
		if p.Symbol(id).IsTest || id.File == test.File && id.Index == module {
			return true
		}
	}
	return false
}

func (p *Project) countDependents() {
	for i := range p.Files {
		last := int32(-1)
		for _, relation := range p.Files[i].Relations {
			if target := relation.Target; target >= 0 && target != last && target != int32(i) {
				p.Files[target].Dependents++
				last = target
			}
		}
	}
}

func (p *Project) fingerprint() {
	digest := sha256.New()
	var row []byte
	for i := range p.Files {
		file := p.Files[i].Source
		row = hex.AppendEncode(append(append(row, file.Path...), 0), file.Hash[:])
		digest.Write(row)
		row = append(row[:0], 0)
	}
	p.SourceFingerprint = hex.EncodeToString(digest.Sum(nil))
}
