package python

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// module is a file, a package with its __init__.py, or a namespace package.
type module struct {
	file resolve.FileID
	dir  *folder
}

var noModule = module{file: resolve.NoFile}

func (m module) exists() bool { return m != noModule }

// child returns a folder's module of that name, in Python's order of precedence.
func (f *folder) child(name string) module {
	if f == nil {
		return noModule
	}
	dir := f.folders[name]
	if dir != nil && dir.init != resolve.NoFile {
		return module{dir.init, dir}
	}
	if file, found := f.modules[name]; found {
		return module{file: file}
	}
	return module{resolve.NoFile, dir}
}

// descend follows a dotted name from a folder.
func (f *folder) descend(dotted string) module {
	at := module{f.init, f}
	for dotted != "" && at.exists() {
		var name string
		name, dotted, _ = strings.Cut(dotted, ".")
		at = at.dir.child(name)
	}
	return at
}

// importTarget is what became of an import.
type importTarget struct {
	module
	// root is the folder in which an absolute import was found.
	root *folder
	// external says that the module is certainly not in the project.
	external bool
}

// request is an absolute import: of a module, or of a name from it.
type request struct {
	from       resolve.FileID
	path, name string
}

func (q request) top() string {
	top, _, _ := strings.Cut(q.path, ".")
	return top
}

// in looks for the module in one root. A folder without __init__.py counts only
// if it has what is asked for, since any folder could be taken for a package.
func (q request) in(root *folder) (importTarget, bool) {
	found := root.descend(q.path)
	if found.file == resolve.NoFile && (q.name == "" || !found.dir.child(q.name).exists()) {
		return importTarget{module: noModule}, false
	}
	return importTarget{module: found, root: root}, true
}

// markPackages notes the folders that a file's imports treat as packages.
func (r *resolver) markPackages(file resolve.FileID) {
	source, dir := &r.project.Files[file], r.tables[file].dir
	for _, imported := range source.Imports {
		q := request{file, source.Str(imported.Path), source.Str(imported.Name)}
		if strings.HasPrefix(q.path, ".") {
			base, _ := relativeBase(dir, q.path)
			markFolders(dir, base)
			if base != nil {
				base.imported.Store(true)
			}
			continue
		}
		if isStandardModule(q.top()) {
			continue
		}
		for root := range r.rootsOf(dir) {
			if root.init != resolve.NoFile && !root.isSource {
				continue
			}
			if found, ok := q.in(root); ok {
				if found.dir == nil {
					found.dir = r.tables[found.file].dir
				}
				markFolders(found.dir, root)
				break
			}
		}
	}
}

func markFolders(from, below *folder) {
	for ; from != below && from != nil; from = from.parent {
		from.imported.Store(true)
	}
}

// rootsOf yields the folders from which code in dir may import, nearest first:
// those above it, and the sources of the projects above it.
func (r *resolver) rootsOf(dir *folder) func(func(*folder) bool) {
	return func(yield func(*folder) bool) {
		for ; dir != nil; dir = dir.parent {
			if dir.project != nil {
				for _, source := range dir.project.sources {
					if source != dir && !yield(source) {
						return
					}
				}
			}
			if !yield(dir) {
				return
			}
		}
	}
}

// relativeBase returns the folder that a relative import's dots mean, and the rest of it.
func relativeBase(dir *folder, dotted string) (*folder, string) {
	rest := strings.TrimLeft(dotted, ".")
	for up := len(dotted) - len(rest); up > 1 && dir != nil; up-- {
		dir = dir.parent
	}
	return dir, rest
}

func (r *resolver) resolveImport(file resolve.FileID, imported *facts.Import) importTarget {
	source := &r.project.Files[file]
	q := request{file, source.Str(imported.Path), source.Str(imported.Name)}
	if !strings.HasPrefix(q.path, ".") {
		return r.resolveAbsolute(q)
	}
	if base, rest := relativeBase(r.tables[file].dir, q.path); base != nil {
		return importTarget{module: base.descend(rest)}
	}
	return importTarget{module: noModule}
}

func (r *resolver) resolveAbsolute(q request) importTarget {
	dir, top := r.tables[q.from].dir, q.top()
	standard, isScript := isStandardModule(top), r.project.Files[q.from].Flags&fileIsScript != 0
	for root := range r.rootsOf(dir) {
		onPath := root.isSource || !root.insidePackage() && root.init == resolve.NoFile && (!standard || root == dir && isScript)
		if !onPath {
			continue
		}
		first := root.child(top)
		if standard && first.file == resolve.NoFile || first.file == q.from && first.dir == nil {
			continue
		}
		// A regular package ends the search, even if it lacks the module.
		if found, ok := q.in(root); ok || first.file != resolve.NoFile && !r.extendsPath(first) {
			return found
		}
	}
	if standard {
		return importTarget{module: noModule, external: true}
	}
	if found, ok := r.inOtherProject(q); ok {
		return found
	}
	for root := range r.rootsOf(dir) {
		if found, ok := q.in(root); ok && found.file != q.from && r.isShownByUse(q, found, root == dir && isScript) {
			return found
		}
	}
	return importTarget{module: noModule, external: !r.mayBeInTree(q)}
}

// extendsPath reports whether a package is a namespace of the older kind, spread over several roots.
func (r *resolver) extendsPath(m module) bool { return m.dir != nil && r.defines(m.file, "__path__") }

// isShownByUse accepts an import from a folder that looks like a package, if the
// import fits so well that the folder must be on the path too.
func (r *resolver) isShownByUse(q request, found importTarget, besideScript bool) bool {
	root := found.root
	switch {
	case root.init != resolve.NoFile && !besideScript:
		isOutermost := root.parent == nil || root.parent.init == resolve.NoFile
		return isOutermost && (strings.Contains(q.path, ".") || found.dir.child(q.name).exists())
	case q.name == "":
		return besideScript || strings.Contains(q.path, ".")
	}
	return found.dir.child(q.name).exists() || r.defines(found.file, q.name)
}

func (r *resolver) defines(file resolve.FileID, name string) bool {
	if file == resolve.NoFile {
		return false
	}
	variable := r.tables[file].names[memberName{0, name}]
	return variable != 0 && !r.project.Files[file].Decls[variable].Is(isImportBound)
}

// inOtherProject looks in the projects that the importer declares as dependencies,
// and then in the only one that is named after the package.
func (r *resolver) inOtherProject(q request) (importTarget, bool) {
	var named []importTarget
	for _, offered := range r.offers[q.top()] {
		found, ok := q.in(offered.source)
		if !ok {
			continue
		}
		for dir := r.tables[q.from].dir; dir != nil; dir = dir.parent {
			if dir.project != nil && slices.ContainsFunc(offered.project.names, func(name string) bool {
				return slices.Contains(dir.project.dependencies, name)
			}) {
				return found, true
			}
		}
		spelled := normalised(q.path) + "_" + normalised(q.name) + "_"
		if slices.ContainsFunc(offered.project.names, func(name string) bool {
			return name != "" && strings.HasPrefix(spelled, name+"_")
		}) {
			named = append(named, found)
		}
	}
	if len(named) == 1 {
		return named[0], true
	}
	return importTarget{}, false
}

// mayBeInTree reports whether a changed sys.path could make an import end in the project.
func (r *resolver) mayBeInTree(q request) bool {
	_, rest, _ := strings.Cut(q.path, ".")
	for _, root := range r.holders[q.top()] {
		found, ok := q.in(root)
		if ok && found.file != q.from && (rest != "" || found.dir.child(q.name).exists() || r.defines(found.file, q.name) ||
			q.name == "" && root.init == resolve.NoFile) {
			return true
		}
	}
	// If the root itself is a package, its name is not known.
	root := r.folders["."]
	return root.init != resolve.NoFile && rest != "" && root.descend(rest).exists()
}

// reportImports gives each import the file that holds what it names.
func (l *linker) reportImports(out *resolve.Links) {
	source := l.facts(l.file)
	for i, imported := range source.Imports {
		found, written, name := l.targetOf(l.file, i), source.Str(imported.Path), source.Str(imported.Name)
		if inner := l.child(found.dir, name); inner.file != resolve.NoFile && !l.defines(found.file, name) {
			if found.module = inner; !strings.HasSuffix(written, ".") {
				written += "."
			}
			written += name
		}
		if found.file != l.file {
			out.Imports = append(out.Imports, resolve.Import{Type: "imports", Name: written, Target: found.file, Line: imported.Line})
		}
	}
}
