package php

import (
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// resolver holds the tables of a project. They do not change after newResolver.
type resolver struct {
	*resolve.Project
	units   []*unit                                // by file
	globals [nameKinds]map[string][]resolve.Symbol // by folded, qualified name
	// routes is nil if no file may set up Laravel's router.
	routes *routeTable
}

// unit is what is known about one PHP file.
type unit struct {
	classes  []*class // in order of declaration
	globals  []global
	includes []resolve.FileID // by site; NoFile where the path is not known
	// packages are those that load the file: the nearest, and any above that autoload it.
	packages   []*composerPackage
	holdsTests bool
	// standsIn marks tests and stubs, whose declarations may mimic those of libraries.
	standsIn bool
	// namesRouter says that the file mentions Laravel's router, or what configures it.
	namesRouter bool
}

type global struct {
	kind nameKind
	name string
	decl facts.DeclID
}

func newResolver(project *resolve.Project, files []resolve.FileID) resolve.Resolver {
	r := &resolver{Project: project, units: make([]*unit, len(project.Files))}
	eachFile := func(work func(resolve.FileID)) { project.Each(len(files), func(i int) { work(files[i]) }) }
	eachClass := func(work func(*class)) {
		eachFile(func(file resolve.FileID) {
			for _, c := range r.units[file].classes {
				work(c)
			}
		})
	}
	packages := readPackages(project)
	eachFile(func(file resolve.FileID) { r.units[file] = r.newUnit(file, packages) })
	r.globals = [nameKinds]map[string][]resolve.Symbol{make(map[string][]resolve.Symbol, len(files)), {}, {}}
	for _, file := range files {
		for _, g := range r.units[file].globals {
			r.globals[g.kind][g.name] = append(r.globals[g.kind][g.name], resolve.Symbol{File: file, Decl: g.decl})
		}
	}
	// Includes decide between namesakes, so none is stored until all are known.
	includes, tables := make([][]resolve.FileID, len(project.Files)), reader{resolver: r}
	eachFile(func(file resolve.FileID) { includes[file] = tables.includedFiles(file) })
	for _, file := range files {
		r.units[file].includes = includes[file]
	}
	eachClass(tables.bindSupertypes)
	eachClass((*class).linearise)
	var routing []resolve.FileID
	for _, file := range files {
		for _, c := range r.units[file].classes {
			c.registerWithTraits()
		}
		if u := r.units[file]; !u.standsIn && (u.namesRouter || slices.ContainsFunc(u.classes, isServiceProvider)) {
			routing = append(routing, file)
		}
	}
	if len(routing) > 0 {
		r.routes = tables.readRoutes(routing)
	}
	return r
}

func (r *resolver) newUnit(file resolve.FileID, packages map[string]*composerPackage) *unit {
	f := &r.Files[file]
	u := &unit{packages: packagesOf(f, packages), namesRouter: namesRouter(f.File)}
	u.holdsTests, u.standsIn = classifyPath(f.Path)
	for i := range f.Decls {
		id, d := facts.DeclID(i), &f.Decls[i]
		isGlobal, kind := d.Parent == 0 || f.Decls[d.Parent].Kind == facts.Namespace, constantKind
		switch {
		case d.Kind.IsType():
			u.classes = append(u.classes, &class{Symbol: resolve.Symbol{File: file, Decl: id}, decl: d, ordinal: len(u.classes), members: map[memberKey]facts.DeclID{}})
			kind = classKind
		case d.Kind == facts.Function:
			kind = functionKind
		case f.Decls[d.Parent].Kind.IsType():
			u.class(d.Parent).addMember(f.File, id)
			continue
		case d.Kind != facts.Constant:
			continue
		}
		if isGlobal && !d.Is(anonymous) {
			u.globals = append(u.globals, global{kind, foldName(kind, joinName(f.Name(d.Parent), f.Name(id))), id})
		}
	}
	return u
}

func (u *unit) class(decl facts.DeclID) *class {
	index, _ := slices.BinarySearchFunc(u.classes, decl, func(c *class, want facts.DeclID) int { return int(c.Decl) - int(want) })
	return u.classes[index]
}

func classifyPath(filePath string) (holdsTests, standsIn bool) {
	dir, name := path.Split(filePath)
	holdsTests = strings.HasSuffix(name, "Test.php") && name != "Test.php"
	for folder := range strings.SplitSeq(dir, "/") {
		switch folder {
		case "tests", "Tests", "test", "spec":
			holdsTests = true
		case "stubs", "Stubs":
			standsIn = true
		}
	}
	return holdsTests, standsIn || holdsTests || strings.HasPrefix(name, "_ide_helper") || name == ".phpstorm.meta.php"
}

// found is what a global name means in a file.
type found struct {
	symbols  []resolve.Symbol
	inferred bool
	// hidden says that the project declares the name only out of this file's reach.
	hidden bool
}

// How well a declaration is within a file's reach, from worst to best.
const (
	outOfReach = iota
	hosted     // one package lies inside the other, as a plugin in its application
	hostedAutoloaded
	visible
	autoloaded
	included
	sameFile
)

// maxNamesakes bounds the declarations of one name that are kept as candidates.
const maxNamesakes = 16

func (r reader) lookup(from resolve.FileID, kind nameKind, name string) found {
	var result found
	declared, best := r.declared(kind, name), outOfReach
	for i, symbol := range declared {
		switch reach := r.reach(from, symbol, kind); {
		case reach > best:
			best, result.symbols = reach, declared[i:i+1:i+1]
		case reach == best && best != outOfReach && len(result.symbols) < maxNamesakes:
			result.symbols = append(result.symbols, symbol)
		}
	}
	for _, symbol := range result.symbols {
		r.reads.Outline(symbol.File)
	}
	result.inferred, result.hidden = best == hosted || best == hostedAutoloaded, best == outOfReach && len(declared) > 0
	return result
}

// lookupExpr looks up a className, functionName or constantName.
func (r reader) lookupExpr(from resolve.FileID, name *facts.Expr) found {
	kind, text := nameKind(name.Kind-className), r.Files[from].Str(name.Name)
	result := r.lookup(from, kind, text)
	if len(result.symbols) == 0 && name.Op == orGlobal {
		return r.lookup(from, kind, lastSegment(text))
	}
	return result
}

func (r *resolver) reach(from resolve.FileID, symbol resolve.Symbol, kind nameKind) int {
	user, target, file := r.units[from], r.units[symbol.File], &r.Files[symbol.File]
	switch {
	case from == symbol.File:
		return sameFile
	case slices.Contains(user.includes, symbol.File):
		return included
	}
	class := ""
	if kind == classKind {
		class = joinName(file.Name(r.Decl(symbol).Parent), r.Name(symbol))
	}
	reach := outOfReach
	for _, provider := range target.packages {
		isAutoloaded := provider.autoload.loads(class, file.Path)
		for _, p := range user.packages {
			switch {
			case p.dependencies[provider]:
				if isAutoloaded || p == provider && user.standsIn && p.autoloadDev.loads(class, file.Path) {
					return autoloaded
				}
				reach = visible
			case !p.contains(provider.dir) && !provider.contains(p.dir):
			case isAutoloaded:
				reach = max(reach, hostedAutoloaded)
			default:
				reach = max(reach, hosted)
			}
		}
	}
	switch {
	case target.standsIn && !user.standsIn:
		return outOfReach
	case len(user.packages) == 0 && len(target.packages) == 0:
		return visible
	case len(user.packages) == 0 || len(target.packages) == 0:
		return hosted
	}
	return reach
}
