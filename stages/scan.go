// Package stages owns the pipeline that turns a project's files into its
// output, and the check of that output against the files. This file wires the
// stages, top to bottom. It must not know flags, printing or any language.
package stages

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/artifacts/cache"
	"github.com/goregraph/goregraph/artifacts/output"
	"github.com/goregraph/goregraph/artifacts/system"
	"github.com/goregraph/goregraph/bus"
	"github.com/goregraph/goregraph/merge"
	"github.com/goregraph/goregraph/stages/internal/discover"
	"github.com/goregraph/goregraph/stages/internal/project"
	"github.com/goregraph/goregraph/stages/internal/provider"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
	"github.com/goregraph/goregraph/stages/internal/source"
	"github.com/goregraph/goregraph/stages/internal/workspace"
)

// scan is one run of the pipeline.
type scan struct {
	*Project
	options Options
	facts   source.FactStore
	writer  *output.Writer
	bus     *bus.Bus
	// No source was read before started. Each file has been looked at since checked.
	started, checked time.Time

	// earlier is the generation that the scan starts from, or nil; delta is how it differs.
	earlier     *earlier
	delta       *project.Delta
	openEarlier func(name string) (*os.File, error)
	opened      openedFiles
	occasion    string
	memory      *analyzers.Memory
	relinked    int
	// isMember says that a workspace has the project's page.
	isMember bool
	isShard  bool
	// only names the one file that an export writes, or is "".
	only string
	// isGate says that the links stay in memory, where those of a base are made from them.
	isGate bool
}

func (p *Project) newScan(options Options) *scan {
	s := &scan{Project: p, options: options.withDefaults(), opened: openedFiles{files: map[string]*os.File{}}}
	s.facts.Warn, s.facts.Terms, s.facts.Cache = s.options.Warn, s.options.Target != Dashboard, s.options.openCache()
	s.facts.IsShared, s.openEarlier = s.options.exchange.mayUpload(), s.openFromOutput
	return s
}

func (p *Project) isCompactWith(options Options) bool {
	return options.Index == Compact || options.Index == "" && p.config.IsCompact
}

func (s *scan) isCompact() bool { return s.isCompactWith(s.options) }

func (s *scan) begin(ctx context.Context, parent, dir string) (err error) {
	s.writer, err = output.Begin(ctx, parent, dir, output.Options{
		IgnoreInGit: s.config.UpdateGitignore && !s.options.NoGitignore,
		OnWait:      func() { s.options.Warn("another scan is writing " + filepath.Join(parent, dir) + "; waiting for it") },
	})
	if err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

func (s *scan) close() error {
	for _, file := range s.opened.files {
		file.Close()
	}
	return s.writer.Close()
}

func (s *scan) schedule() bus.Options {
	return bus.Options{Jobs: s.options.Jobs, ShuffleSeed: s.options.ShuffleSeed, Monitor: s.options.Monitor, Within: s.options.within}
}

// Scan builds the project's output and publishes it as one generation. If it
// fails or the context ends, the earlier generation stays. With a cache, it
// starts from that generation and does only what the changes call for.
func (p *Project) Scan(ctx context.Context, options Options) (result *Result, err error) {
	options, finish := options.withDefaults().openExchange(ctx)
	defer finish()
	s := p.newScan(options)
	// The lock comes first, so that of two scans the later one reads the later files.
	if err := s.begin(ctx, p.root, p.config.Output); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	s.isMember = s.hasWorkspace()
	s.started, s.occasion = time.Now(), s.occasionOf()
	err = bus.Run(ctx, s.schedule(), func(b *bus.Bus) (err error) {
		s.bus, s.earlier = b, s.recall()
		if result, err = s.run(b); errors.Is(err, errStartOver) {
			s.earlier, s.delta = nil, nil
			s.facts.Parsed.Store(0)
			result, err = s.run(b)
		}
		return err
	})
	if failed, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(failed.Path, p.OutputRoot()) {
		err = fmt.Errorf("cannot write the output: %w", err)
	}
	return result, err
}

func (s *scan) run(b *bus.Bus) (*Result, error) {
	walker, top := s.newWalker()
	files, err := s.gather(b, walker, top)
	if err == nil {
		err = s.join(walker, files)
	}
	if err != nil {
		return nil, err
	}
	if e := s.earlier; e != nil && e.isIntact && e.Occasion == s.occasion && e.covers(files) {
		return s.leaveAlone(files)
	}
	linked, err := s.link(walker, files)
	if err != nil {
		return nil, err
	}
	if err := s.reconcile(b, linked); err != nil {
		return nil, err
	}
	written, at, err := s.project(b, linked)
	if err != nil {
		return nil, err
	}
	return s.publish(b, files, linked, written, at)
}

// gather runs the stages up to the barrier, and returns all entries in path order.
func (s *scan) gather(b *bus.Bus, walker *discover.Walker, top discover.Dir) ([]*source.File, error) {
	var discovered <-chan discover.Entry
	edited, isAll := s.options.watch.editedFiles(s.root, s.earlier)
	if s.checked = s.started; isAll {
		s.checked = s.earlier.checked
		discovered = bus.Expand(b, b.Stage("discover"), edited, func(edited []int) (_ [][]int, entries []discover.Entry, _ error) {
			for _, at := range edited {
				entries = append(entries, walker.Again(s.earlier.files[at].Entry))
			}
			return nil, entries, nil
		})
	} else {
		if w := s.options.watch; w != nil {
			walker.OnEnter = w.listen
			w.listenToGit(s.root)
		}
		discovered = bus.Expand(b, b.Stage("discover"), top, walker.Visit)
	}
	budget := bus.NewBudget(s.options.SourceBudget)
	hashed := s.hash(b, walker, bus.Admit(b, budget, discovered, source.Cost))
	parsed := s.parse(b, budget, hashed)
	files, err := merge.Sorted(b.Context(), parsed, func(a, b *source.File) int { return strings.Compare(a.Path, b.Path) })
	if err != nil || !isAll {
		return files, err
	}
	all := slices.Clone(s.earlier.files)
	for i, at := range edited {
		all[at] = files[i]
	}
	return all, nil
}

// hash reads each file and looks its facts up in the cache.
func (s *scan) hash(b *bus.Bus, walker *discover.Walker, in <-chan discover.Entry) <-chan *source.File {
	return bus.Map(b, b.Stage("hash"), in, func() bus.Worker[discover.Entry, *source.File] {
		return bus.Worker[discover.Entry, *source.File]{Do: func(entry discover.Entry) (*source.File, error) { return s.read(walker, entry), nil }}
	})
}

// parse leaves to the join what other machines may have parsed.
func (s *scan) parse(b *bus.Bus, budget *bus.Budget, in <-chan *source.File) <-chan *source.File {
	return bus.Map(b, b.Stage("parse"), in, func() bus.Worker[*source.File, *source.File] {
		return s.newParser(b, budget, s.options.exchange != nil)
	})
}

// newParser gives a worker one parser, which a cancellation interrupts.
func (s *scan) newParser(b *bus.Bus, budget *bus.Budget, defers bool) bus.Worker[*source.File, *source.File] {
	extractor, cancelled := analyzers.NewExtractor(s.options.FileTimeout), make(chan struct{})
	disarm := context.AfterFunc(b.Context(), func() { extractor.Cancel(); close(cancelled) })
	return bus.Worker[*source.File, *source.File]{
		Do: func(file *source.File) (*source.File, error) {
			if !file.IsUnchanged && (!defers || !file.Defer()) {
				defer s.options.Brake.enter(parseLane)()
				s.facts.Parse(extractor, file)
			}
			budget.Release(file.Cost)
			return file, nil
		},
		Close: func() {
			if !disarm() {
				<-cancelled // it must not touch a freed parser
			}
			extractor.Close()
		},
	}
}

func (s *scan) reconcile(b *bus.Bus, linked *reconcile.Project) (err error) {
	if linked.Settings, err = readAliases(s.root); err != nil {
		return err
	}
	return reconcile.Run(b, linked)
}

func (s *scan) project(b *bus.Bus, linked *reconcile.Project) (written map[string][]string, at string, err error) {
	stage := b.Stage("project")
	defer stage.Finish()
	layout, err := workspace.ReadLayout(s.root)
	if err != nil {
		return nil, "", err
	}
	return project.Run(b, stage, linked, project.Options{
		Match:  func(model *system.System) error { return provider.Match(b, stage, model) },
		Layout: layout, EditorURLTemplate: s.config.EditorURLTemplate,
		Agent: s.options.Target != Dashboard, Dashboard: s.options.Target != Agent,
		Version: s.options.Version, OutputDir: s.config.Output,
		Started: s.options.clock(s.started), Now: func() time.Time { return s.options.clock(time.Now()) },
		IsMember: s.isMember, TimePage: s.options.timePage,
		IsCompact: s.isCompact(), Only: s.only, Output: s.writer, Delta: s.delta, Earlier: s.openEarlier,
	})
}

// publish switches to the new generation, then tidies the old one and the cache.
func (s *scan) publish(b *bus.Bus, files []*source.File, linked *reconcile.Project, written map[string][]string, at string) (*Result, error) {
	stage := b.Stage("publish")
	defer stage.Finish()
	result := s.describe(linked, written, at)
	if err := b.Err(); err != nil {
		return nil, err
	}
	if err := s.writer.Commit(&result.Manifest, s.checked); err != nil {
		return nil, err
	}
	if s.options.OnPublish != nil {
		s.options.OnPublish(result)
	}
	if s.remembers() {
		s.note(files, linked, result)
	}
	retired := s.writer.Retired()
	// The scan has succeeded, whatever becomes of these.
	_ = bus.Each(b, stage, len(retired)+cache.Shards, func(i int) error {
		if i < len(retired) {
			_ = os.Remove(retired[i]) // closing the writer reports what is left
		} else if s.facts.Cache != nil && s.options.within == nil { // a workspace trims once
			s.facts.NoteFailure(s.facts.Cache.Trim(i - len(retired)))
		}
		return nil
	})
	stage.Advance(1)
	return result, nil
}
