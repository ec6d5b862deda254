package stages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/goregraph/goregraph/artifacts/output"
	"github.com/goregraph/goregraph/artifacts/page"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/artifacts/search"
	"github.com/goregraph/goregraph/bus"
	"github.com/goregraph/goregraph/stages/internal/project"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
	"github.com/goregraph/goregraph/stages/internal/stored"
	"github.com/goregraph/goregraph/stages/internal/workspace/files"
)

// A damaged manifest must not ask for millions of files.
const mostSegments = 1 << 16

// BinaryFiles names the files of a project's generation that the manifest's lists leave out.
func BinaryFiles(manifest *schema.Manifest) (names []string) {
	for _, binary := range []*schema.CompactGraph{manifest.CompactGraph, manifest.SystemModel, manifest.Links} {
		if binary != nil {
			names = append(append(names, binary.File), binary.PartNames()...)
		}
	}
	for i := 0; manifest.Links != nil && i < min(mostSegments, stored.SegmentCount(manifest.Files)); i++ {
		names = append(names, stored.SegmentName(i))
	}
	for i := range min(mostSegments, manifest.Agent.SearchSegments) {
		names = append(names, search.SegmentName(i))
	}
	return names
}

// IsLeftOut reports whether a generation lacks a file only because its index is compact.
func IsLeftOut(manifest *schema.Manifest, name string) bool {
	if manifest.Scope == "workspace" {
		return manifest.IndexMode == string(Compact) && files.IsBulk(name)
	}
	return manifest.IndexMode == string(Compact) && project.IsBulk(name)
}

// ExportIndex writes all files of Schema 3 from the project's output, as the scan
// behind that would have with a full index. It reads no source. The files replace
// the output, or go to the folder outDir unless that is "".
func (p *Project) ExportIndex(ctx context.Context, outDir string, options Options) (*Result, error) {
	options.Index = Full
	return p.rewrite(ctx, outDir, options)
}

// rewrite is ExportIndex for any mode. Unless the options name one, the output keeps its own.
func (p *Project) rewrite(ctx context.Context, outDir string, options Options) (result *Result, err error) {
	s := p.newScan(options)
	parent, name := p.root, p.config.Output
	if outDir != "" {
		parent, name = filepath.Split(realPath(outDir))
	} else if _, err := os.Stat(p.OutputRoot()); err != nil {
		return nil, fmt.Errorf("%w in %s", output.ErrNoOutput, p.OutputRoot())
	}
	if err := s.begin(ctx, parent, name); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.writer.Close()) }()
	err = s.reproject(ctx, "", func(snapshot *output.Snapshot, linked *reconcile.Project, written map[string][]string) error {
		result = &Result{Manifest: snapshot.Manifest}
		result.Manifest.Workspace = nil
		s.describeIndex(&result.Manifest, linked)
		for _, dir := range schema.ProjectionDirs() {
			if projection := result.Manifest.Projection(dir); written[dir] != nil {
				projection.Files, result.Written = written[dir], append(result.Written, dir)
			} else if outDir != "" {
				*projection = schema.Projection{}
			}
		}
		return s.writer.Commit(&result.Manifest, cmp.Or(snapshot.Started, time.Unix(0, 0)))
	})
	return result, err
}

// WriteLeftOut writes one of the files that a compact index leaves out.
func (p *Project) WriteLeftOut(ctx context.Context, name string, out io.Writer, options Options) (err error) {
	scratch, err := os.MkdirTemp("", "goregraph-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	options.Index = Full
	s := p.newScan(options)
	if err := s.begin(ctx, scratch, output.DefaultDir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.writer.Close()) }()
	return s.reproject(ctx, name, func(snapshot *output.Snapshot, _ *reconcile.Project, _ map[string][]string) error {
		if err := s.writer.Commit(&snapshot.Manifest, time.Now()); err != nil {
			return err
		}
		file, err := s.writer.Earlier(name)
		if errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("a scan of this project writes no %s", name)
		} else if err != nil {
			return err
		}
		defer file.Close()
		return p.copyOverlaid(&snapshot.Manifest, name, file, out)
	})
}

// VerifyLinks reads the links of a snapshot that was opened with BinaryFiles.
func VerifyLinks(ctx context.Context, snapshot *output.Snapshot) (fault error) {
	if !hasLinks(&snapshot.Manifest) {
		return errNoLinks
	}
	return bus.Run(ctx, bus.Options{Jobs: runtime.GOMAXPROCS(0)}, func(b *bus.Bus) error {
		_, err := readLinks(b, b.Stage("read"), snapshot.File, snapshot.Manifest.Files)
		return err
	})
}

var errNoLinks = errors.New("the output keeps no links to write its files from")

func hasLinks(manifest *schema.Manifest) bool {
	return manifest.Links != nil && manifest.Files >= 0 && manifest.Files <= stored.FilesPerSegment*mostSegments
}

// reproject stages all files, or only the named one, from the links in the project's output.
func (s *scan) reproject(ctx context.Context, only string, finish func(*output.Snapshot, *reconcile.Project, map[string][]string) error) error {
	snapshot, err := output.Open(s.OutputRoot(), BinaryFiles)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	manifest := &snapshot.Manifest
	generated, err := time.Parse(time.RFC3339, manifest.Index.GeneratedAt)
	if err != nil || !hasLinks(manifest) {
		return fmt.Errorf("%s: %w", s.OutputRoot(), errNoLinks)
	}
	s.options.FixedTime, s.options.Target, s.delta = generated, currentTarget(manifest), &project.Delta{}
	s.options.Index = cmp.Or(s.options.Index, IndexMode(manifest.IndexMode), Full)
	s.only, s.openEarlier, s.isMember = only, snapshot.File, !slices.Contains(manifest.Dashboard.Files, page.FileName)
	return bus.Run(ctx, s.schedule(), func(b *bus.Bus) error {
		stage := b.Stage("read")
		linked, err := readLinks(b, stage, s.openEarlier, manifest.Files)
		if stage.Finish(); err != nil {
			return err
		}
		if err := s.reconcile(b, linked); err != nil {
			return err
		}
		written, _, err := s.project(b, linked)
		if err != nil {
			return err
		}
		return finish(snapshot, linked, written)
	})
}
