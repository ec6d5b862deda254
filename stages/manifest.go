package stages

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/artifacts/graph"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/artifacts/search"
	"github.com/goregraph/goregraph/artifacts/system"
	"github.com/goregraph/goregraph/stages/internal/gitrepo"
	"github.com/goregraph/goregraph/stages/internal/project"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
	"github.com/goregraph/goregraph/stages/internal/stored"
)

// describe makes the manifest of the staged generation, and counts what it holds.
func (s *scan) describe(linked *reconcile.Project, written map[string][]string, at string) *Result {
	identity := s.identity(linked)
	inputs := digest(fmt.Sprintf("%q %q %+v %#v", linked.Name, s.options.Version, identity, linked.Issues))
	result := &Result{
		Parsed: int(s.facts.Parsed.Load()), Linked: s.relinked,
		Manifest: schema.Manifest{
			Tool: schema.Tool, Schema: schema.Version, Scope: "project", OutputDir: s.config.Output, ProjectRoot: linked.Name,
			Files: len(linked.Files), Skipped: linked.SkippedFiles(),
			SystemModel:  &schema.CompactGraph{File: system.FileName, FormatVersion: system.FormatVersion},
			Links:        &schema.CompactGraph{File: stored.HeadName, FormatVersion: stored.FormatVersion},
			GenerationID: inputs[:32], BuildIdentity: &identity,
			AnalysisCoverage: linked.AnalysisCoverage, AnalysisIssues: linked.Issues,
		},
	}
	s.describeIndex(&result.Manifest, linked)
	if repo := gitrepo.Find(s.root); repo != nil {
		if commit, branch := repo.Head(); commit != "" || branch != "" {
			result.Manifest.Git = &schema.Git{Commit: commit, Branch: branch}
		}
	}
	for _, dir := range schema.ProjectionDirs() {
		if files := written[dir]; files != nil {
			*result.Manifest.Projection(dir) = schema.Projection{Complete: true, GeneratedAt: at, Files: files, InputFingerprint: inputs}
			result.Written = append(result.Written, dir)
		} else if kept, whole := s.writer.Kept(dir); whole {
			kept.Stale = kept.InputFingerprint != inputs
			*result.Manifest.Projection(dir) = kept
			result.Preserved = append(result.Preserved, dir)
		}
	}
	if written[schema.AgentDir] != nil {
		result.Manifest.Agent.SearchSegments = search.SegmentCount(len(linked.Files))
	}
	for i := range linked.Files {
		file := &linked.Files[i]
		result.Lines, result.Symbols, result.Calls = result.Lines+file.Source.Lines, result.Symbols+len(file.Symbols), result.Calls+len(file.Calls)
		if file.Source.Analyzer.Name() != "" {
			result.CacheHits++
		}
	}
	result.CacheHits = max(0, result.CacheHits-result.Parsed)
	return result
}

// describeIndex fills in what depends on whether the index is compact.
func (s *scan) describeIndex(manifest *schema.Manifest, linked *reconcile.Project) {
	manifest.IndexMode, manifest.CompactGraph = "", &schema.CompactGraph{File: graph.FileName, FormatVersion: graph.FormatVersion}
	if s.isCompact() {
		manifest.IndexMode = string(Compact)
		manifest.CompactGraph.FormatVersion, manifest.CompactGraph.Parts = graph.SplitFormatVersion, len(project.GraphParts(linked))
	}
}

func (s *scan) identity(linked *reconcile.Project) schema.BuildIdentity {
	// What the ignore rules did is what matters, not how they were spelled.
	var skipped []byte
	for _, entry := range linked.Skipped {
		skipped = fmt.Appendf(skipped, "%s\x00%s\x00", entry.Path, entry.Skip)
	}
	return schema.BuildIdentity{
		ExtractorRevision: analyzerRevision(), ResolverRevision: analyzerRevision(),
		AgentRevision: s.options.Version, DashboardRevision: s.options.Version,
		ConfigDigest:         s.configDigest(),
		AnalysisPolicyDigest: digest("max_file_bytes " + strconv.FormatInt(s.config.MaxFileBytes, 10)),
		IgnoreDigest:         digest(string(skipped)),
		SourceFingerprint:    linked.SourceFingerprint,
	}
}

// configDigest leaves out the index mode, which does not change what is found.
func (p *Project) configDigest() string {
	settings := p.config
	settings.IsCompact = false
	return digest(strings.Replace(fmt.Sprintf("%#v", settings), ", IsCompact:false", "", 1))
}

func analyzerRevision() string {
	revision := analyzers.Revision()
	return hex.EncodeToString(revision[:12])
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
