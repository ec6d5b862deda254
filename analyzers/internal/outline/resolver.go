package outline

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// resolver builds each index when the first import needs it, so that a few C
// files in a large project cost nothing.
type resolver struct {
	*resolve.Project
	declared   func() map[string][]resolve.FileID // by the qualified name of a top-level declaration
	byBaseName func() map[string][]resolve.FileID // C and C++ files
	// targets has the file of each import, or NoFile. It is all that a Link needs of other files.
	targets [][]resolve.FileID
}

func newResolver(project *resolve.Project, files []resolve.FileID) resolve.Resolver {
	r := &resolver{Project: project, targets: make([][]resolve.FileID, len(project.Files))}
	r.declared = sync.OnceValue(r.indexDeclarations)
	r.byBaseName = sync.OnceValue(func() map[string][]resolve.FileID {
		index := map[string][]resolve.FileID{}
		for _, file := range files {
			if f := &project.Files[file]; f.Analyzer == "c" || f.Analyzer == "cpp" {
				index[path.Base(f.Path)] = append(index[path.Base(f.Path)], file)
			}
		}
		return index
	})
	project.Each(len(files), func(i int) {
		f := &project.Files[files[i]]
		targets := make([]resolve.FileID, len(f.Imports))
		for j, written := range f.Imports {
			targets[j] = r.importedFile(f, written)
		}
		r.targets[files[i]] = targets
	})
	return r
}

// Link leaves Links.Package empty: a package or a namespace is the symbol around its declarations.
func (r *resolver) Link(file resolve.FileID, out *resolve.Links) {
	f := &r.Files[file]
	for i, written := range f.Imports {
		imported := resolve.Import{Type: "imports", Name: f.Str(written.Path), Target: r.targets[file][i], Line: written.Line}
		if how := importRule(written.Flags); how == quotedInclude || how == systemInclude {
			imported.Type = "includes"
		}
		if imported.Target != file {
			out.Imports = append(out.Imports, imported)
		}
	}
}

// Describe implements resolve.Tracker.
func (r *resolver) Describe(file resolve.FileID, out *resolve.Offers) {
	for _, target := range r.targets[file] {
		out.Own = out.Own.With(r.Identity(target))
	}
}

// SameOutline implements resolve.Tracker. No Link looks into another file.
func (*resolver) SameOutline(resolve.FileID, *facts.File) bool { return true }

func (r *resolver) importedFile(from *resolve.File, written facts.Import) resolve.FileID {
	switch name, how := from.Str(written.Path), importRule(written.Flags); how {
	case byDeclaration:
		return r.declaringFile(from, written.Scope, name)
	case quotedInclude, systemInclude:
		return r.includedFile(from, name, how == quotedInclude)
	case relativeRequire:
		return r.Find(path.Join(from.Dir(), rubyFile(name)))
	case libraryRequire:
		if !strings.HasPrefix(name, ".") && !path.IsAbs(name) {
			return r.Nearest(from.Dir(), "lib/"+rubyFile(name))
		}
	}
	return resolve.NoFile
}

func rubyFile(feature string) string { return strings.TrimSuffix(feature, ".rb") + ".rb" }

// includedFile stands in for the build's search path. A header in angle brackets
// is the system's unless an include folder or a folder in its name says otherwise.
func (r *resolver) includedFile(from *resolve.File, header string, quoted bool) resolve.FileID {
	if path.IsAbs(header) {
		return resolve.NoFile
	}
	if beside := r.Find(path.Join(from.Dir(), header)); quoted && beside != resolve.NoFile {
		return beside
	}
	if public := r.Nearest(from.Dir(), path.Join("include", header)); public != resolve.NoFile {
		return public
	}
	if quoted || strings.Contains(header, "/") {
		if above := r.Nearest(from.Dir(), header); above != resolve.NoFile {
			return above
		}
	}
	only, suffix := resolve.NoFile, "/"+header
	if !quoted {
		suffix = "/include" + suffix
	}
	for _, file := range r.byBaseName()[path.Base(header)] {
		if (quoted || strings.Contains(header, "/")) && strings.HasSuffix(r.Files[file].Path, suffix) {
			if only != resolve.NoFile {
				return resolve.NoFile
			}
			only = file
		}
	}
	return only
}

func (r *resolver) indexDeclarations() map[string][]resolve.FileID {
	index := map[string][]resolve.FileID{}
	files := slices.Concat(r.AnalyzedBy("java"), r.AnalyzedBy("kotlin"), r.AnalyzedBy("scala"))
	slices.Sort(files)
	for _, file := range files {
		f := &r.Files[file]
		isJava := f.Analyzer == "java"
		for id, d := range f.Decls {
			if d.Name == 0 || d.Kind == facts.Package || d.Parent != 0 && f.Decls[d.Parent].Kind != facts.Package || isJava && !d.Kind.IsType() {
				continue
			}
			prefix := packagePrefix(f, d.Parent)
			if isJava && f.Package != 0 {
				prefix = f.Str(f.Package) + "."
			}
			qualified := prefix + f.Name(facts.DeclID(id))
			if known := index[qualified]; len(known) == 0 || known[len(known)-1] != file {
				index[qualified] = append(known, file)
			}
		}
	}
	return index
}

// maxSegments bounds the packages around a declaration, and the parts of an import.
const maxSegments = 32

// packagePrefix returns the packages at and around a declaration, as "a.b.".
func packagePrefix(f *resolve.File, id facts.DeclID) (prefix string) {
	for steps := 0; id != 0 && steps < maxSegments; id, steps = f.Decls[id].Parent, steps+1 {
		if f.Decls[id].Kind == facts.Package {
			prefix = f.Name(id) + "." + prefix
		}
	}
	return prefix
}

// declaringFile finds the top-level declaration with which an import starts. In
// Scala the import may be relative to a package clause around it.
func (r *resolver) declaringFile(from *resolve.File, scope facts.DeclID, imported string) resolve.FileID {
	imported, absolute := strings.CutPrefix(imported, "_root_.")
	if absolute || from.Analyzer != "scala" {
		scope = 0
	}
	for range maxSegments {
		prefix := packagePrefix(from, scope)
		candidate := prefix + imported + "."
		for end, parts := len(prefix), 0; end < len(candidate) && parts < maxSegments; end, parts = end+1, parts+1 {
			end += strings.IndexByte(candidate[end:], '.')
			// A name without a package is not in sight of a qualified import.
			if files := r.declared()[candidate[:end]]; len(files) > 0 && (prefix != "" || parts > 0 || end+1 == len(candidate)) {
				return r.closest(from, files)
			}
		}
		if scope == 0 {
			break
		}
		scope = from.Decls[scope].Parent
	}
	return resolve.NoFile
}

// closest returns the file that shares the most folders with the importer, unless several do.
func (r *resolver) closest(from *resolve.File, files []resolve.FileID) resolve.FileID {
	best, most := resolve.NoFile, -1
	for _, file := range files {
		other, common := r.Files[file].Path, 0
		for common < min(len(other), len(from.Path)) && other[common] == from.Path[common] {
			common++
		}
		if shared := strings.Count(other[:common], "/"); shared > most {
			best, most = file, shared
		} else if shared == most {
			best = resolve.NoFile
		}
	}
	return best
}
