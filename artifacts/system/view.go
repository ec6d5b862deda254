package system

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/artifacts/graph"
	"github.com/goregraph/goregraph/artifacts/output"
	"github.com/goregraph/goregraph/artifacts/schema"
)

// WorkspaceDir is the output root of a workspace.
const WorkspaceDir = output.WorkspaceDir

// View is a published system, whose graphs it opens on demand. It is not safe for concurrent use.
type View struct {
	*System
	// Root is the absolute folder of the workspace or project, and OutputRoot that of its output.
	Root, OutputRoot string
	Manifest         schema.Manifest
	// Here leads from Root to the folder that the view was opened for.
	Here string

	outputs map[int32]*ProjectOutput
}

// ProjectOutput is one generation of a project's output.
type ProjectOutput struct {
	*output.Snapshot
	Graph *graph.Graph
	// IsNewer says that the project was scanned again after the system was joined.
	IsNewer bool
}

// Open reads the system in the output root of a workspace or a project.
// stages.OpenSystem finds both roots for any folder.
func Open(root, outputRoot string) (*View, error) {
	snapshot, err := output.Open(outputRoot, func(*schema.Manifest) []string { return []string{FileName, graph.FileName} })
	if err != nil {
		return nil, err
	}
	v := &View{Root: root, OutputRoot: outputRoot, Manifest: snapshot.Manifest, Here: ".", outputs: map[int32]*ProjectOutput{}}
	if v.System, err = Read(snapshot); err == nil && !v.IsWorkspace() {
		if v.outputs[0], err = OpenGraph(snapshot); err == nil {
			return v, nil
		}
	}
	if snapshot.Close(); err != nil {
		return nil, err
	}
	return v, nil
}

// Read decodes the model of a snapshot that was opened with FileName.
func Read(snapshot *output.Snapshot) (*System, error) {
	file, err := snapshot.File(FileName)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, info.Size()), data); err != nil {
		return nil, err
	}
	s, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return s, nil
}

// IsWorkspace tells a folder of projects from one project.
func (v *View) IsWorkspace() bool { return v.Manifest.Scope == "workspace" }

// ProjectRoot returns the absolute folder of a project.
func (v *View) ProjectRoot(project int32) string {
	return filepath.Join(v.Root, filepath.FromSlash(v.Projects[project].Path))
}

// Output opens the manifest and graph of a project. It fails for one that is not indexed.
func (v *View) Output(project int32) (*ProjectOutput, error) {
	if opened := v.outputs[project]; opened != nil {
		return opened, nil
	}
	p := &v.Projects[project]
	if p.Status != Indexed {
		return nil, fmt.Errorf("project %s: %s", p.Path, p.Reason)
	}
	root := filepath.Join(v.ProjectRoot(project), filepath.FromSlash(p.OutputDir))
	snapshot, err := output.Open(root, func(*schema.Manifest) []string { return []string{graph.FileName} })
	if err != nil {
		return nil, fmt.Errorf("project %s: %w", p.Path, err)
	}
	opened, err := OpenGraph(snapshot)
	if err != nil {
		snapshot.Close()
		return nil, fmt.Errorf("project %s: %w", p.Path, err)
	}
	identity := snapshot.Manifest.BuildIdentity
	opened.IsNewer = identity == nil || identity.SourceFingerprint != p.Fingerprint
	v.outputs[project] = opened
	return opened, nil
}

// Graph is the graph of Output.
func (v *View) Graph(project int32) (*graph.Graph, error) {
	opened, err := v.Output(project)
	if err != nil {
		return nil, err
	}
	return opened.Graph, nil
}

// Graphs returns one graph for each project, which is nil unless that is indexed.
func (v *View) Graphs() (graphs []*graph.Graph, err error) {
	graphs = make([]*graph.Graph, len(v.Projects))
	for i := 0; i < len(graphs) && err == nil; i++ {
		if v.Projects[i].Status == Indexed {
			graphs[i], err = v.Graph(int32(i))
		}
	}
	return graphs, err
}

// OpenGraph opens the graph of a snapshot that was opened with it.
func OpenGraph(snapshot *output.Snapshot) (*ProjectOutput, error) {
	compact, err := graph.OpenFiles(snapshot.File)
	if err != nil {
		return nil, err
	}
	return &ProjectOutput{Snapshot: snapshot, Graph: compact}, nil
}

// Close closes the graphs.
func (v *View) Close() {
	for _, opened := range v.outputs {
		opened.Close()
	}
}

// In finds the symbol in its project's graph.
func (s Symbol) In(g *graph.Graph) (graph.ID, bool) {
	if file, found := FindFile(g.Files, s.File); found {
		for i, symbol := range g.Symbols(file) {
			if symbol.Line == s.Line && symbol.Name == s.Name {
				return graph.ID{File: file, Index: int32(i)}, true
			}
		}
	}
	return graph.ID{File: -1, Index: graph.TopLevel}, false
}

// FindFile returns the index of a scanned file among those of a graph.
func FindFile(files []graph.FileInfo, path string) (int32, bool) {
	at, found := slices.BinarySearchFunc(files, path, func(file graph.FileInfo, path string) int {
		if file.Skip != "" { // these come last
			return 1
		}
		return strings.Compare(file.Path, path)
	})
	return int32(at), found
}
