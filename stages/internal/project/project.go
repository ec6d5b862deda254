// Package project owns the projections: it turns a reconciled project into the
// files of Schema 3 and the compact graph. It must not know how facts are found
// or how a generation is switched.
//
// The bulk files are many times the size of the source. Each is cut into parts
// that the workers encode side by side and write at their offsets.
package project

import (
	"cmp"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/goregraph/goregraph/artifacts/graph"
	"github.com/goregraph/goregraph/artifacts/output"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/artifacts/system"
	"github.com/goregraph/goregraph/bus"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
	"github.com/goregraph/goregraph/stages/internal/tooling"
)

// Options say what to write, and what the bookkeeping files record.
type Options struct {
	// Match finds the provider of each call of the project's model.
	Match             func(*system.System) error
	Layout            schema.Layout
	EditorURLTemplate string
	Agent, Dashboard  bool
	Version           string
	OutputDir         string
	Started           time.Time
	// Now gives the time that is recorded.
	Now func() time.Time
	// IsMember leaves the page to the project's workspace.
	IsMember bool
	// TimePage is told when a piece of work on the page started, as that ends.
	TimePage func(started time.Time)
	// IsCompact leaves out the bulk files.
	IsCompact bool
	// Only, unless it is "", names the one file to write.
	Only   string
	Output *output.Writer
	// Delta, unless it is nil, lets files be made from those of an earlier
	// generation, which Earlier opens. The caller closes them.
	Delta   *Delta
	Earlier func(name string) (*os.File, error)
}

// projector holds the tables that several files share.
type projector struct {
	*reconcile.Project
	options Options
	system  *system.System
	// runs cut the files, in path order, into stretches of about equal work.
	runs []run
	// symbolIDs holds, by file and symbol, the declaration's ID or else the plain one.
	symbolIDs [][]schema.ID
	fileIDs   []schema.ID
	hashes    []string // in hex, by file; see hashOf
	sorted    [listCount][]entry
	// clashes are the call edges whose ID an earlier edge has taken.
	clashes map[place]bool
	compact []graph.Encoded
	// isRevisionRefused says that the earlier graph could not be revised after all.
	isRevisionRefused bool
	// citations holds, by file, the evidence of routes, requests and guards. Only a full index lists it.
	citations    map[int32][]evidence
	roles        roles
	routesByFile map[int32][]*reconcile.Route
	external     []string // the imported names that are no file, sorted
	findings     func() []*finding
	tooling      *tooling.Inventory
}

// Run writes the files and returns their names by folder, and the time that they record.
func Run(b *bus.Bus, stage *bus.Stage, project *reconcile.Project, options Options) (written map[string][]string, at string, err error) {
	p := &projector{Project: project, options: options}
	p.findings = sync.OnceValue(p.collectFindings)
	compactGraph, err := p.prepare(b, stage)
	if err != nil {
		return nil, "", err
	}
	// The agent's index takes longest of the documents, so it comes first among them.
	var documents []document
	source, others := p.systemSource(), p.indexDocuments()
	binary := append([]document{p.storedModel()}, p.storedLinks()...)
	if options.Agent {
		documents, binary = p.agentDocuments(source.Records), append(binary, p.searchSegments()...)
	}
	if options.Dashboard {
		others = append(others, p.reports()...)
	}
	documents = slices.Concat(documents, p.pageDocuments(source), p.withSystemFiles(source, others))
	documents = slices.DeleteFunc(documents, func(d document) bool { return options.IsCompact && IsBulk(d.name) })
	if err := p.write(b, stage, slices.Concat(compactGraph, binary, documents)); err != nil {
		return nil, "", err
	}
	if p.isRevisionRefused {
		if err := p.encodeGraph(b, stage, p.fileOrder(cmp.Compare[int32])); err != nil {
			return nil, "", err
		} else if err := p.write(b, stage, p.compactGraph()); err != nil {
			return nil, "", err
		}
	}
	names := []string{auditFile, freshnessFile}
	for _, document := range documents {
		names = append(names, document.name)
	}
	slices.Sort(names)
	at = timestamp(options.Now())
	written = byFolder(names)
	return written, at, p.write(b, stage, []document{p.audit(names, at), p.freshness(written[schema.IndexDir], at)})
}

// prepare makes what the files share, and returns the compact graph.
func (p *projector) prepare(b *bus.Bus, stage *bus.Stage) (compactGraph []document, err error) {
	p.symbolIDs, p.fileIDs = make([][]schema.ID, len(p.Files)), make([]schema.ID, len(p.Files))
	p.compact = make([]graph.Encoded, len(p.Files))
	shared := []func(){
		func() { p.system = Model(p.Project) }, p.prepareHTTP,
		func() { p.tooling, p.runs = p.inventory(), p.cutIntoRuns(recordsPerPart) },
	}
	revision := p.planRevision()
	if revision != nil {
		shared = append(shared, revision.open, revision.markDependents)
	} else if !p.options.IsCompact {
		shared = append(shared, p.spellHashes, p.collectCitations, func() { p.external = p.externalNames() })
	}
	if err := bus.Each(b, stage, len(shared), func(i int) error { shared[i](); return nil }); err != nil {
		return nil, err
	}
	p.system.Projects[0].OutputDir = p.options.OutputDir
	switch err := p.options.Match(p.system); {
	case err != nil:
		return nil, err
	case !p.options.IsCompact:
		return p.compactGraph(), p.sortRecords(b, stage)
	case revision != nil && revision.old != nil:
		files := revision.outdatedFiles()
		return []document{revision.document(files)}, p.encodeGraph(b, stage, files)
	}
	return p.compactGraph(), p.encodeGraph(b, stage, p.fileOrder(cmp.Compare[int32]))
}

// sortRecords computes every ID and sorts the lists that go by ID.
func (p *projector) sortRecords(b *bus.Bus, stage *bus.Stage) (err error) {
	if err := bus.Each(b, stage, len(p.Files), func(i int) error { p.identifySymbols(int32(i)); return nil }); err != nil {
		return err
	}
	if p.sorted, err = sortByID(b, stage, p.cutIntoRuns(p.records()/maxSortRuns+recordsPerPart), p.enter); err != nil {
		return err
	}
	p.clashes = repeatedPlaces(p.sorted[callList])
	p.sorted[callList] = nil
	return nil
}

// recordsPerPart makes parts of a few hundred kilobytes, which stay in the CPU's cache.
const recordsPerPart = 1024

// run is the files from start up to end.
type run struct{ start, end int32 }

func weight(file *reconcile.File) int {
	return 1 + len(file.Symbols) + len(file.Relations) + len(file.Calls) + len(file.References) + len(file.Dispatch)
}

func (p *projector) records() (count int) {
	for i := range p.Files {
		count += weight(&p.Files[i])
	}
	return count
}

func (p *projector) cutIntoRuns(size int) (runs []run) {
	start, load := 0, 0
	for i := range p.Files {
		if load += weight(&p.Files[i]); load >= size || i == len(p.Files)-1 {
			runs = append(runs, run{int32(start), int32(i + 1)})
			start, load = i+1, 0
		}
	}
	return runs
}
