// Package agent owns agent/context-index.json, for a project and a workspace: the
// routes, requests and their flows as facts, with the hashes of the sources. Packs
// are made from the compact files, so this one stays small. It must not know any language.
package agent

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/artifacts/pack"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/stages/internal/jsonw"
)

// The files of the projection, beside the search index.
const (
	IndexFile = "agent/context-index.json"
	GuideFile = "agent/agent-guide.md"
)

// Fact is something that a task can be about.
type Fact struct {
	Project, Kind, Name, Qualified string
	Method, Path                   string
	File                           string
	Line, EndLine                  uint32
	Summary, Confidence            string
	// Evidence holds IDs of evidence.json.
	Evidence []string

	id string
	// rank is that of its label among all, once the edges are written.
	rank uint64
}

// label is what a pack calls the fact.
func (f *Fact) label() string {
	if f.Method != "" {
		return f.Name
	}
	return cmp.Or(f.Qualified, f.Name)
}

type factKey struct {
	project, kind, file, label string
	line                       uint32
}

// Edge ties two facts. File and Line are where the source does.
type Edge struct {
	From, To   *Fact
	Kind, File string
	Line       uint32
	Confidence string
}

type citedEdge struct {
	Edge
	evidence []string
}

type edgeKey struct {
	from, to *Fact
	kind     string
}

type sourceHash struct {
	path string
	hash *[sha256.Size]byte
}

// Index collects the file's records, in any order.
type Index struct {
	// audit, if set, writes the members of audit mode.
	audit func(w *jsonw.Writer)

	root     string
	facts    map[factKey]*Fact
	edges    map[edgeKey]*citedEdge
	hashes   []sourceHash
	coverage map[[2]string]string // by project and capability
	// groups holds the facts of configuration keys, by project and key.
	groups map[[2]string][]*Fact
}

// New starts the index of a folder with this name.
func New(root string) *Index {
	return &Index{root: root, facts: map[factKey]*Fact{}, edges: map[edgeKey]*citedEdge{}, coverage: map[[2]string]string{}, groups: map[[2]string][]*Fact{}}
}

// Add returns the one record of a fact.
func (ix *Index) Add(fact Fact) *Fact {
	key := factKey{fact.Project, fact.Kind, fact.File, fact.label(), fact.Line}
	known := ix.facts[key]
	if known == nil {
		known = new(Fact)
		*known, ix.facts[key] = fact, known
		known.id = pack.FactID(key.project, key.kind, key.file, key.label, int(key.line))
	}
	return known
}

// Link adds an edge with the IDs of its evidence, unless one of its kind ties the two facts already.
func (ix *Index) Link(edge Edge, evidence ...string) {
	if ix.lacks(edge) {
		ix.edges[edgeKey{edge.From, edge.To, edge.Kind}] = &citedEdge{edge, evidence}
	}
}

func (ix *Index) lacks(edge Edge) bool {
	return edge.From != edge.To && edge.From != nil && edge.To != nil && ix.edges[edgeKey{edge.From, edge.To, edge.Kind}] == nil
}

// Hash records a source file, by its path from the root.
func (ix *Index) Hash(path string, hash *[sha256.Size]byte) {
	ix.hashes = append(ix.hashes, sourceHash{path, hash})
}

// Resource adds a Spring configuration file with its top-level keys. It must come before AddSystem.
func (ix *Index) Resource(project, file string, keyGroups []string) {
	resource := Fact{Project: project, Kind: configurationKind, Name: file[strings.LastIndexByte(file, '/')+1:], File: file, Line: 1, Confidence: "EXACT"}
	ix.Add(resource)
	for _, resource.Name = range keyGroups {
		resource.Summary = keySummary
		key := [2]string{project, resource.Name}
		ix.groups[key] = append(ix.groups[key], ix.Add(resource))
	}
}

// Cover notes what one language of a project gives for a capability.
func (ix *Index) Cover(project string, capability schema.Capability) {
	if capability.SourceClass != "code" || !slices.Contains([]string{"routes", "calls", "tests", "api_clients", "persistence"}, capability.ID) {
		return
	}
	key := [2]string{project, capability.ID}
	if before, known := ix.coverage[key]; !known {
		ix.coverage[key] = capability.Coverage
	} else if before != capability.Coverage {
		ix.coverage[key] = "PARTIAL"
	}
}
