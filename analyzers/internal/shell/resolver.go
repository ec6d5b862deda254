package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

type resolver struct {
	sourceGraph
	project *resolve.Project
	scripts []resolve.FileID
	// functions and variables list declarations by name; of a variable, each file's last value.
	functions, variables map[string][]resolve.Symbol
	// exported holds the functions that `export -f` hands to other scripts.
	exported map[string]bool
}

func newResolver(project *resolve.Project, files []resolve.FileID) resolve.Resolver {
	r := &resolver{
		project: project, scripts: files, exported: map[string]bool{},
		functions: map[string][]resolve.Symbol{}, variables: map[string][]resolve.Symbol{},
	}
	for _, file := range files {
		source := &project.Files[file]
		for id := range source.Decls {
			symbol := resolve.Symbol{File: file, Decl: facts.DeclID(id)}
			switch name := source.Name(symbol.Decl); tableOf(&source.Decls[id]) {
			case functionTable:
				r.functions[name] = append(r.functions[name], symbol)
			case exportTable:
				r.exported[name] = true
			case variableTable:
				r.variables[name] = append(r.variables[name], symbol)
			}
		}
	}
	r.resolveSources()
	return r
}

// Link implements resolve.Resolver.
func (r *resolver) Link(file resolve.FileID, out *resolve.Links) {
	source := &r.project.Files[file]
	out.Module = strings.TrimSuffix(source.Path, path.Ext(source.Path))
	around := &neighbourhood{reader: reader{r, out.Reads}, file: file}
	sourced := around.sourcedBy(file)
	for i, site := range source.Sites {
		imported := resolve.Import{Type: "sources", Name: source.Str(source.Exprs[site.Expr].Name), Target: resolve.NoFile, Line: site.Line}
		if len(sourced[i].files) == 0 && imported.Name != "" {
			out.Imports = append(out.Imports, imported)
		}
		for _, imported.Target = range sourced[i].files {
			out.Imports = append(out.Imports, imported)
		}
	}
	for _, site := range source.Calls {
		call := &source.Exprs[site.Expr]
		name := source.Str(call.Name)
		switch {
		case name == "":
		case site.Role != roleScript && source.Exprs[call.X].Kind == facts.String && (around.functionsNamed(name) != nil || !strings.Contains(name, "/")):
			around.reportCommand(site, name, out)
		default:
			around.reportProgram(site, name, call.X, out)
		}
	}
}

func (n *neighbourhood) reportCommand(site facts.Site, name string, out *resolve.Links) {
	declared := n.functionsNamed(name)
	own := n.definedBy(site, in(declared, n.file))
	found, how := own, viaSource
	if len(own) == 0 {
		found, how = n.nearest(declared)
	} else if declared[0].File != declared[len(declared)-1].File {
		found = append(found, n.redefinitions(declared, own[len(own)-1])...)
	}
	switch {
	case len(found) == 1 && how < viaSource:
		out.AddInferredCall(site, name, found[0])
	case len(found) > 0:
		out.AddCall(site, name, found...)
	case name == "eval", len(declared) > 0 && (n.open || n.isExported(name) || n.mayBeSourced()):
		out.AddCall(site, name)
	default:
		out.AddExternalCall(site, name)
	}
}

// runsInOrder reports whether a command runs when the shell reads it.
func (n *neighbourhood) runsInOrder(site facts.Site) bool {
	return site.Role != roleHandler && n.project.Files[n.file].Decls[site.Owner].Kind != facts.Function
}

// definedBy returns those of the file's functions that can exist when a command
// runs. One that is defined just before it in the same function hides the rest.
func (n *neighbourhood) definedBy(site facts.Site, own []resolve.Symbol) []resolve.Symbol {
	var nested []resolve.Symbol
	defined := slices.DeleteFunc(slices.Clone(own), func(function resolve.Symbol) bool {
		decl := n.project.Decl(function)
		if decl.Parent != 0 && decl.Parent == site.Owner && decl.Line <= site.Line {
			nested = append(nested, function)
		}
		return decl.Line > site.Line && n.runsInOrder(site)
	})
	if len(nested) > 0 {
		return nested
	}
	return defined
}

// redefinitions returns the namesakes of a function in the files that are sourced after it.
func (n *neighbourhood) redefinitions(declared []resolve.Symbol, own resolve.Symbol) (found []resolve.Symbol) {
	line := n.project.Decl(own).Line
	if n.sourcedAfter[line] == nil {
		later := &neighbourhood{reader: n.reader, files: map[resolve.FileID]closeness{}}
		var files []resolve.FileID
		for i, command := range n.project.Files[n.file].Sites {
			if command.Line > line {
				files = append(files, n.sourcedBy(n.file)[i].files...)
			}
		}
		later.follow(files, viaGuess)
		if n.sourcedAfter == nil {
			n.sourcedAfter = map[uint32]map[resolve.FileID]closeness{}
		}
		n.sourcedAfter[line] = later.files
	}
	for file := range n.sourcedAfter[line] {
		if file != n.file {
			found = append(found, in(declared, file)...)
		}
	}
	return found
}

// mayBeSourced reports whether the file is a library whose user was not found.
func (n *neighbourhood) mayBeSourced() bool {
	if len(n.sourcersOf(n.file)) > 0 {
		return false
	}
	// Libraries often have a #! line too, but they run nothing.
	return !n.entrypoint(n.file).Exists() || !slices.ContainsFunc(n.project.Files[n.file].Calls, n.runsInOrder)
}

// reportProgram reports a command that is a path, or that holds a variable.
func (n *neighbourhood) reportProgram(site facts.Site, name string, word facts.ExprID, out *resolve.Links) {
	var found located
	if site.Role == roleScript || n.mayBePath(word) {
		found = n.locate(word, "")
	}
	var scripts []resolve.Symbol
	for _, file := range found.files {
		scripts = append(scripts, n.entrypoint(file))
	}
	name = path.Base(name)
	switch {
	case len(scripts) == 1 && scripts[0].Exists() && found.guessed:
		out.AddInferredCall(site, name, scripts[0])
	case len(scripts) == 0 && found.outside:
		out.AddExternalCall(site, name)
	default:
		out.AddCall(site, name, scripts...)
	}
}

// mayBePath reports whether every value of a word has a slash or is unknown.
// The shell looks for any other command on its PATH.
func (n *neighbourhood) mayBePath(word facts.ExprID) bool {
	return !slices.ContainsFunc((&expander{neighbourhood: n}).expand(n.file, word), func(text string) bool {
		return !strings.ContainsAny(text, "/"+gap)
	})
}
