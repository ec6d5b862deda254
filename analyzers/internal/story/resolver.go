package story

import (
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// member is a name within a knot or stitch, or at the top of any file if the parent is none.
type member struct {
	parent resolve.Symbol
	name   string
}

// resolver binds a name among the files of the stories that hold its file. A
// story is an entry file, which nothing includes, with all that it includes.
type resolver struct {
	project  *resolve.Project
	members  map[member][]resolve.Symbol
	entries  map[resolve.FileID][]resolve.FileID // of the stories that hold a file
	included map[resolve.FileID][]resolve.FileID // for each of a file's includes, or NoFile
}

func newResolver(project *resolve.Project, files []resolve.FileID) resolve.Resolver {
	r := &resolver{
		project: project, members: map[member][]resolve.Symbol{},
		entries: map[resolve.FileID][]resolve.FileID{}, included: map[resolve.FileID][]resolve.FileID{},
	}
	isIncluded := map[resolve.FileID]bool{}
	for _, file := range files {
		r.declare(file)
		source := &project.Files[file]
		for _, include := range source.Imports {
			target := r.find(source.Dir(), source.Str(include.Path))
			r.included[file], isIncluded[target] = append(r.included[file], target), true
		}
	}
	for _, file := range files {
		if !isIncluded[file] {
			r.join(file, file)
		}
	}
	for _, file := range files { // what is left includes itself
		if r.entries[file] == nil {
			r.join(file, file)
		}
	}
	return r
}

// find looks for an include. Its path starts at the entry file's folder, which is the including file's or one above it.
func (r *resolver) find(dir, name string) resolve.FileID {
	if path.IsAbs(name) {
		return resolve.NoFile
	}
	return r.project.Nearest(dir, name)
}

func (r *resolver) join(entry, file resolve.FileID) {
	if file == resolve.NoFile || slices.Contains(r.entries[file], entry) {
		return
	}
	r.entries[file] = append(r.entries[file], entry)
	for i, target := range r.included[file] {
		source := &r.project.Files[file]
		if exact := r.project.Find(path.Join(r.project.Files[entry].Dir(), source.Str(source.Imports[i].Path))); exact != resolve.NoFile && len(r.entries[file]) == 1 {
			target, r.included[file][i] = exact, exact
		}
		r.join(entry, target)
	}
}

func (r *resolver) declare(file resolve.FileID) {
	source := &r.project.Files[file]
	for id := facts.DeclID(1); int(id) < len(source.Decls); id++ {
		key := member{name: source.Name(id)}
		if parent := source.Decls[id].Parent; parent != 0 {
			key.parent = resolve.Symbol{File: file, Decl: parent}
		}
		r.members[key] = append(r.members[key], resolve.Symbol{File: file, Decl: id})
	}
	// A knot also sees the labels of its stitches, after its own names.
	for id := facts.DeclID(1); int(id) < len(source.Decls); id++ {
		if knot := source.Decls[source.Decls[id].Parent].Parent; knot != 0 {
			key := member{resolve.Symbol{File: file, Decl: knot}, source.Name(id)}
			r.members[key] = append(r.members[key], resolve.Symbol{File: file, Decl: id})
		}
	}
}

// Link implements resolve.Resolver.
func (r *resolver) Link(file resolve.FileID, out *resolve.Links) {
	source := &r.project.Files[file]
	out.Module = strings.TrimSuffix(source.Path, path.Ext(source.Path))
	for i, include := range source.Imports {
		out.Imports = append(out.Imports, resolve.Import{Type: "includes", Name: source.Str(include.Path), Target: r.included[file][i], Line: include.Line})
	}
	for _, site := range source.Calls {
		names := strings.Split(source.Str(source.Exprs[site.Expr].Name), ".")
		name := names[len(names)-1]
		if site.Role == roleLocal {
			out.AddCall(site, name)
			continue
		}
		var targets []resolve.Symbol
		external, own := false, false
		for _, found := range r.lookUp(resolve.Symbol{File: file, Decl: site.Owner}, names, out.Reads) {
			switch decl := r.project.Decl(found); {
			case decl.Kind == facts.Field: // a label stands for the flow that holds it
				found.Decl = decl.Parent
				if own = found.Decl == 0 || found == (resolve.Symbol{File: file, Decl: site.Owner}); !own {
					targets = append(targets, found)
				}
			case decl.Is(facts.Listed):
				targets = append(targets, found)
			default: // an EXTERNAL, or a LIST called for one of its items
				external = decl.Is(isExternal) || site.Role == roleCall
			}
		}
		switch {
		case len(targets) == 0 && external:
			out.AddExternalCall(site, name)
		case len(targets) > 0 || !own:
			out.AddCall(site, name, targets...)
		}
	}
}

// lookUp finds a path from a flow outwards. At the top there may be several declarations.
func (r *resolver) lookUp(from resolve.Symbol, names []string, reads *resolve.Reads) (found []resolve.Symbol) {
	for scope := from; scope.Exists() && found == nil; scope.Decl = r.project.Decl(scope).Parent {
		if inner := r.members[member{scope, names[0]}]; inner != nil {
			found = inner[:1]
		}
	}
	if found == nil {
		reads.Entry(topKey(names[0]))
		for _, top := range r.members[member{name: names[0]}] {
			if slices.ContainsFunc(r.entries[top.File], func(entry resolve.FileID) bool { return slices.Contains(r.entries[from.File], entry) }) {
				reads.Outline(top.File)
				found = append(found, top)
			}
		}
	}
	for _, name := range names[1:] {
		var inner []resolve.Symbol
		for _, parent := range found {
			if members := r.members[member{parent, name}]; members != nil {
				inner = append(inner, members[0])
			}
		}
		found = inner
	}
	return found
}
