package pack

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/goregraph/goregraph/artifacts/graph"
	"github.com/goregraph/goregraph/artifacts/output"
	"github.com/goregraph/goregraph/artifacts/schema"
	"github.com/goregraph/goregraph/artifacts/search"
	"github.com/goregraph/goregraph/artifacts/source"
	"github.com/goregraph/goregraph/artifacts/system"
)

// ErrMissing means that no agent projection was built. Any other error of Open
// or Pack means that the one that is there cannot be used.
var ErrMissing = errors.New("no agent index")

const contextIndexFile = "agent/context-index.json"

// Index is one generation of the agent projection of a project or a workspace.
// It is safe for concurrent use.
type Index struct {
	root, outputRoot string
	manifest         schema.Manifest
	system           *system.System
	members          []*member
	// leftOut names the workspace's projects that cannot be searched, with the reason.
	leftOut []Uncertainty
	// manifests are those of all outputs in use, as they were when it was opened.
	manifests map[string]os.FileInfo

	segments  []segment
	documents []document
	meanWords float64

	turn    sync.Mutex // guards the graphs, and what follows
	scanner search.Scanner
	// helperScanners, matches and tallies are kept so that a server does not allocate them for each request.
	helperScanners [maxHelpers]search.Scanner
	matches        []indexed // by document
	tallies        []tally
	routes         *routeTable
}

// member is a project with an output of its own.
type member struct {
	// name is what a pack calls the project: its path in a workspace, or else its folder's name.
	name         string
	root, output string
	// project indexes the system's projects.
	project  int32
	snapshot *output.Snapshot
	graph    *graph.Graph
	source   *source.Project
	// Its documents are those from first up to end.
	first, end   int32
	firstSegment int
	// isNewer says that it was scanned again after the workspace was joined.
	isNewer bool
}

// segment numbers its files from first on.
type segment struct {
	*search.Segment
	name  string
	first int32
}

type document struct {
	*search.Entry
	member *member
}

// Open opens the index in the output root of a project or a workspace. decode
// should be the scan's, so that line numbers agree.
func Open(root, outputRoot string, decode source.Decoder) (*Index, error) {
	ix := &Index{root: root, outputRoot: outputRoot, manifests: map[string]os.FileInfo{}}
	snapshot, err := ix.openOutput(outputRoot)
	if err != nil {
		return nil, err
	}
	ix.manifest = snapshot.Manifest
	if ix.system, err = system.Read(snapshot); err != nil {
		snapshot.Close()
		return nil, err
	}
	if ix.isWorkspace() {
		snapshot.Close()
		err = ix.addProjects(decode)
	} else {
		err = ix.add(&member{name: ix.manifest.ProjectRoot, root: root, output: outputRoot, snapshot: snapshot}, decode)
	}
	if err != nil {
		ix.Close()
		return nil, err
	}
	words := 0
	for _, document := range ix.documents {
		words += int(document.Words)
	}
	ix.meanWords = float64(words+1) / float64(len(ix.documents)+1)
	return ix, nil
}

func (ix *Index) isWorkspace() bool { return ix.manifest.Scope == "workspace" }

func (ix *Index) openOutput(root string) (*output.Snapshot, error) {
	manifestPath := filepath.Join(root, schema.ManifestFile)
	ix.manifests[manifestPath], _ = os.Stat(manifestPath)
	snapshot, err := output.Open(root, func(manifest *schema.Manifest) []string {
		return append(search.SegmentNames(manifest.Agent.SearchSegments), graph.FileName, system.FileName, contextIndexFile, schema.ToolingFile)
	})
	if errors.Is(err, output.ErrNoOutput) {
		return nil, fmt.Errorf("%w in %s", ErrMissing, root)
	} else if err != nil {
		return nil, err
	}
	file, err := snapshot.File(contextIndexFile)
	switch agent := snapshot.Manifest.Agent; {
	case err != nil || len(agent.Files) == 0 || search.SegmentNames(agent.SearchSegments) == nil && snapshot.Manifest.Scope != "workspace":
		err = fmt.Errorf("%w in %s", ErrMissing, root)
	case !agent.Complete:
		err = fmt.Errorf("%s: the agent projection is incomplete", root)
	default:
		err = checkEnds(file)
	}
	if err != nil {
		snapshot.Close()
		return nil, err
	}
	return snapshot, nil
}

// checkEnds notices a context-index.json that is cut short or of another schema.
// No pack needs what lies between its ends, and `doctor` reads all of it.
func checkEnds(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var head, tail [64]byte
	_, _ = file.ReadAt(head[:], 0) // a short read shows below
	size, _ := file.ReadAt(tail[:], max(0, info.Size()-int64(len(tail))))
	opening := strings.Join(strings.Fields(string(head[:])), "")
	if !strings.HasPrefix(opening, fmt.Sprintf(`{"schema_version":%d,`, schema.Version)) || !strings.HasSuffix(string(tail[:size]), "\n}\n") {
		return fmt.Errorf("%s: damaged, or not of schema %d", file.Name(), schema.Version)
	}
	return nil
}

func (ix *Index) addProjects(decode source.Decoder) error {
	for i, project := range ix.system.Projects {
		if project.Status != system.Indexed || !filepath.IsLocal(filepath.Join(project.Path, project.OutputDir)) {
			ix.leftOut = append(ix.leftOut, Uncertainty{project.Path + "/calls", "this project is not indexed, so it was not searched"})
			continue
		}
		m := &member{name: project.Path, project: int32(i), root: filepath.Join(ix.root, filepath.FromSlash(project.Path))}
		if target, err := filepath.EvalSymlinks(m.root); err == nil && !isBelow(ix.root, target) {
			ix.leftOut = append(ix.leftOut, Uncertainty{project.Path + "/calls", "this project links out of the workspace, so it was not searched"})
			continue
		}
		m.output = filepath.Join(m.root, filepath.FromSlash(project.OutputDir))
		var err error
		if m.snapshot, err = ix.openOutput(m.output); errors.Is(err, ErrMissing) {
			ix.leftOut = append(ix.leftOut, Uncertainty{project.Path + "/calls", "this project has no agent index, so it was not searched"})
			continue
		} else if err != nil {
			return err
		}
		if identity := m.snapshot.Manifest.BuildIdentity; identity == nil || identity.SourceFingerprint != project.Fingerprint {
			m.isNewer = true
		}
		if m.name == "." {
			m.name = project.Name
		}
		if err := ix.add(m, decode); err != nil {
			return err
		}
	}
	if len(ix.members) == 0 {
		return fmt.Errorf("%w in any project of %s", ErrMissing, ix.root)
	}
	return nil
}

func isBelow(root, path string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative)
}

// add takes over the member's snapshot, even if it fails.
func (ix *Index) add(m *member, decode source.Decoder) (err error) {
	ix.members = append(ix.members, m)
	if m.graph, err = graph.OpenFiles(m.snapshot.File); err != nil {
		return err
	}
	if m.source, err = source.Open(m.root, decode); err != nil {
		return err
	}
	m.first, m.firstSegment = int32(len(ix.documents)), len(ix.segments)
	ix.documents = slices.Grow(ix.documents, len(m.graph.Files))
	for _, name := range search.SegmentNames(m.snapshot.Manifest.Agent.SearchSegments) {
		opened, err := openSegment(m.snapshot, name)
		if err != nil {
			return err
		}
		ix.segments = append(ix.segments, segment{opened, filepath.Join(m.output, name), int32(len(ix.documents))})
		for i := range opened.Files {
			ix.documents = append(ix.documents, document{&opened.Files[i], m})
		}
	}
	m.end = int32(len(ix.documents))
	return nil
}

func openSegment(snapshot *output.Snapshot, name string) (*search.Segment, error) {
	file, err := snapshot.File(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	part, err := search.Open(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return part, nil
}

// Verify reads all of the search index in a snapshot that was opened with its segments, and returns the first fault.
func Verify(snapshot *output.Snapshot) error {
	for _, name := range search.SegmentNames(snapshot.Manifest.Agent.SearchSegments) {
		opened, err := openSegment(snapshot, name)
		if err != nil {
			return err
		} else if err := opened.Verify(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// Close frees the index, once the running request has ended.
func (ix *Index) Close() {
	ix.turn.Lock()
	defer ix.turn.Unlock()
	for _, m := range ix.members {
		if m.snapshot.Close(); m.source != nil {
			m.source.Close()
		}
	}
}

// IsPublished reports whether no build has replaced any part of the index since it was opened.
func (ix *Index) IsPublished() bool {
	for path, before := range ix.manifests {
		now, _ := os.Stat(path)
		if (now == nil) != (before == nil) || now != nil && (!os.SameFile(before, now) || !now.ModTime().Equal(before.ModTime())) {
			return false
		}
	}
	return true
}

// Covers reports whether an absolute folder holds, or lies in, a project that is searched.
func (ix *Index) Covers(dir string) bool {
	return slices.ContainsFunc(ix.members, func(m *member) bool { return isBelow(m.root, dir) || isBelow(dir, m.root) })
}

// Scanned is a project as the index saw it.
type Scanned struct {
	Root     string
	Snapshot *output.Snapshot
	Files    []graph.FileInfo
}

// Projects returns what a check of the sources compares with.
func (ix *Index) Projects() []Scanned {
	projects := make([]Scanned, len(ix.members))
	for i, m := range ix.members {
		projects[i] = Scanned{m.root, m.snapshot, m.graph.Files}
	}
	return projects
}

// find returns a scanned file's number in the graph, or -1.
func (m *member) find(path string) int32 {
	at, found := slices.BinarySearchFunc(m.graph.Files, path, func(file graph.FileInfo, path string) int {
		if file.Skip != "" { // these stand last
			return 1
		}
		return strings.Compare(file.Path, path)
	})
	if !found {
		return -1
	}
	return int32(at)
}

// documentOf returns the number of a member's file in the search index, or -1.
func (ix *Index) documentOf(m *member, path string) int32 {
	count := m.snapshot.Manifest.Agent.SearchSegments
	s := ix.segments[m.firstSegment+search.SegmentOf(path, count)]
	at, found := slices.BinarySearchFunc(s.Files, path, func(entry search.Entry, path string) int { return strings.Compare(entry.Path, path) })
	if !found {
		return -1
	}
	return s.first + int32(at)
}

// memberOf returns the member that holds a service, or nil.
func (ix *Index) memberOf(service int32) *member {
	for _, m := range ix.members {
		if m.project == ix.system.Services[service].Project {
			return m
		}
	}
	return nil
}

// serviceName is what a pack calls a service: its path, or the project's name.
func (ix *Index) serviceName(service int32) string {
	if path := ix.system.ServicePath(service); path != "." {
		return path
	}
	return ix.system.Projects[ix.system.Services[service].Project].Name
}
