package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/web"
)

// FileID is an index into Project.Files.
type FileID int32

// NoFile stands for a file that is not in the project.
const NoFile FileID = -1

// Symbol is a declaration anywhere in the project. The zero value is none.
type Symbol struct {
	File FileID
	Decl facts.DeclID
}

// Exists reports whether the symbol names a declaration.
func (s Symbol) Exists() bool { return s.Decl != 0 }

// File is one scanned file with its facts, which are blank if it has no analyzer.
type File struct {
	*facts.File
	Path     string // relative to the project's root, with slashes
	Analyzer string // an Analyzer.Name, or ""
	// Identity digests the path, which unlike a FileID holds from one scan to the next.
	Identity Digest
}

// Dir returns the file's folder, which is "." at the root.
func (f *File) Dir() string {
	if slash := strings.LastIndexByte(f.Path, '/'); slash >= 0 {
		return f.Path[:slash]
	}
	return "."
}

// Project is all scanned files, sorted by path, as one language sees them. The
// files of other languages that have a resolver are blank; see Language.Reads.
//
// A language must come upon any file but its own through the methods below. They
// record the question, so that a later scan knows which changes concern it.
type Project struct {
	Files   []File
	Lookups Lookups
	// Each calls work for 0 to count-1 on the pipeline's workers and waits. It
	// is for NewResolver alone, and work must not call it again.
	Each func(count int, work func(i int))
	// Ref returns the innermost listed symbol at or around a declaration.
	Ref func(Symbol) web.Ref
	// Archive is for OpenResults.
	Archive Archive
}

// At returns a line of a file as the records of package web name it.
func At(file FileID, line uint32) web.Place { return web.Place{File: int32(file), Line: line} }

// Decl returns the declaration behind a symbol.
func (p *Project) Decl(s Symbol) *facts.Decl { return &p.Files[s.File].Decls[s.Decl] }

// Name returns a symbol's name.
func (p *Project) Name(s Symbol) string { return p.Files[s.File].Name(s.Decl) }

// Find returns the file at a clean path, or NoFile.
func (p *Project) Find(filePath string) FileID {
	p.Lookups.note(ofPath, filePath)
	if index, found := p.search(filePath); found {
		return FileID(index)
	}
	return NoFile
}

// HasDir reports whether any file lies in or below a folder.
func (p *Project) HasDir(dir string) bool {
	p.Lookups.note(ofFolder, dir)
	index, _ := p.search(dir + "/")
	return dir == "." || index < len(p.Files) && strings.HasPrefix(p.Files[index].Path, dir+"/")
}

func (p *Project) search(filePath string) (int, bool) {
	return slices.BinarySearchFunc(p.Files, filePath, func(f File, want string) int {
		return strings.Compare(f.Path, want)
	})
}

// Nearest returns the file of that name in dir or the closest folder above it.
func (p *Project) Nearest(dir, name string) FileID {
	for {
		if file := p.Find(path.Join(dir, name)); file != NoFile || dir == path.Dir(dir) {
			return file
		}
		dir = path.Dir(dir)
	}
}

// Paths yields the path of every file, in order.
func (p *Project) Paths(yield func(string) bool) {
	p.Lookups.note(ofAllPaths, "")
	for i := range p.Files {
		if !yield(p.Files[i].Path) {
			return
		}
	}
}

// AnyEndingIn reports whether any path with one of the extensions passes a test.
func (p *Project) AnyEndingIn(extensions []string, test func(filePath string) bool) bool {
	for _, extension := range extensions {
		p.Lookups.note(ofExtension, extension)
	}
	return slices.ContainsFunc(p.Files, func(file File) bool { return slices.Contains(extensions, path.Ext(file.Path)) && test(file.Path) })
}

// AnalyzedBy returns the files of one analyzer, in path order.
func (p *Project) AnalyzedBy(analyzer string) []FileID {
	p.Lookups.note(ofAnalyzer, analyzer)
	var files []FileID
	for i := range p.Files {
		if p.Files[i].Analyzer == analyzer {
			files = append(files, FileID(i))
		}
	}
	return files
}
