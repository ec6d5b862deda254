// Package schema owns the records of Schema 3 that are read back or written
// whole, and the names of the output files. It must not know how they are found
// or stored. The bulk files are streamed and have no type here.
package schema

import (
	"fmt"
	"strings"
)

// Version is the output schema, and Tool the name that a manifest carries.
const (
	Version = 3
	Tool    = "goregraph"
)

// The entries of an output root.
const (
	ManifestFile = "manifest.json"
	IndexDir     = "index"
	AgentDir     = "agent"
	DashboardDir = "dashboard"
)

// Manifest describes one generation of an output root.
type Manifest struct {
	Tool         string        `json:"tool"`
	Schema       int           `json:"schema"`
	Scope        string        `json:"scope"`
	OutputDir    string        `json:"output_dir"`
	ProjectRoot  string        `json:"project_root,omitempty"`
	Files        int           `json:"files,omitempty"`
	Skipped      int           `json:"skipped,omitempty"`
	Index        Projection    `json:"index"`
	Agent        Projection    `json:"agent"`
	Dashboard    Projection    `json:"dashboard"`
	CompactGraph *CompactGraph `json:"compact_graph,omitempty"`
	SystemModel  *CompactGraph `json:"system_model,omitempty"`
	Workspace    *Overlay      `json:"workspace,omitempty"`
	Links        *CompactGraph `json:"links,omitempty"`
	// IndexMode is "compact" if the bulk files are left out.
	IndexMode        string          `json:"index_mode,omitempty"`
	Git              *Git            `json:"git,omitempty"`
	GenerationID     string          `json:"generation_id,omitempty"`
	AnalysisCoverage string          `json:"analysis_coverage,omitempty"`
	AnalysisIssues   []AnalysisIssue `json:"analysis_issues,omitempty"`
	BuildIdentity    *BuildIdentity  `json:"build_identity,omitempty"`
}

// Projection returns the record of IndexDir, AgentDir or DashboardDir.
func (m *Manifest) Projection(dir string) *Projection {
	switch dir {
	case AgentDir:
		return &m.Agent
	case DashboardDir:
		return &m.Dashboard
	}
	return &m.Index
}

// ProjectionDirs returns the folders of an output root, in the manifest's order.
func ProjectionDirs() []string { return []string{IndexDir, AgentDir, DashboardDir} }

// Projection is the state of one folder of an output root.
type Projection struct {
	Complete         bool     `json:"complete"`
	GeneratedAt      string   `json:"generated_at,omitempty"`
	Files            []string `json:"files,omitempty"`
	InputFingerprint string   `json:"input_fingerprint,omitempty"`
	// SearchSegments counts the agent projection's binary files, which Files leaves out.
	SearchSegments int `json:"search_segments,omitempty"`
	// Stale marks a projection that was kept from older inputs.
	Stale bool `json:"stale,omitempty"`
}

// CompactGraph names a binary file that commands read. It stands apart from
// the index's files, all of which are JSON.
type CompactGraph struct {
	File          string `json:"file"`
	FormatVersion int    `json:"format_version"`
	// Parts counts the further files without which it cannot be read.
	Parts int `json:"parts,omitempty"`
}

// maxParts keeps a damaged manifest from exhausting the memory.
const maxParts = 1 << 16

// PartNames returns such as index/graph-000.bin for index/graph.bin.
func (c CompactGraph) PartNames() (names []string) {
	for i := range min(c.Parts, maxParts) {
		names = append(names, fmt.Sprintf("%s-%03d.bin", strings.TrimSuffix(c.File, ".bin"), i))
	}
	return names
}

// Overlay says that a workspace has written its findings into a project's output.
type Overlay struct {
	// Root leads from the project to the workspace.
	Root string `json:"root"`
}

// Git is the checked-out revision.
type Git struct {
	Commit string `json:"commit,omitempty"`
	Branch string `json:"branch,omitempty"`
}

// AnalysisIssue names a file whose analysis was cut short or left out.
type AnalysisIssue struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
	Code   string `json:"code,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// BuildIdentity digests all that a generation was made from.
type BuildIdentity struct {
	ExtractorRevision    string `json:"extractor_revision"`
	ResolverRevision     string `json:"resolver_revision"`
	AgentRevision        string `json:"agent_revision"`
	DashboardRevision    string `json:"dashboard_revision"`
	ConfigDigest         string `json:"config_digest"`
	AnalysisPolicyDigest string `json:"analysis_policy_digest"`
	IgnoreDigest         string `json:"ignore_digest"`
	SourceFingerprint    string `json:"source_fingerprint"`
}
