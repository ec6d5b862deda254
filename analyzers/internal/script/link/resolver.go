// Package link owns what the names in scripts mean across files: it follows
// imports, works out types from declarations and binds each call. It must not
// know syntax trees.
package link

import (
	_ "embed"
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/extract"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/internal/script/modules"
	"github.com/goregraph/goregraph/analyzers/internal/syntax"
)

// unit is a script with its tables.
type unit struct {
	*facts.File
	id      resolve.FileID // NoFile for the built-ins
	place   int            // among the scripts
	path    string
	root    string // the folder within which globals are shared
	npmName string
	found   findings
	uses    libraryUse

	identity, rootDigest resolve.Digest
	offers               []offer // sorted by key
	// merges are its entries for what it adds to the types of others.
	merges []resolve.Entry
	// part and lineages digest what the passes over the whole project have taken from it.
	part, lineages resolve.Digest

	members  map[memberKey]facts.DeclID // the first of each name
	next     []facts.DeclID             // by DeclID: the next member of that name
	children map[facts.DeclID][]facts.DeclID
	modules  map[facts.Str]loaded // by specifier

	exports    map[string]facts.ExprID // those that are no exported declaration
	exportAll  []facts.ExprID
	implements map[facts.DeclID][]facts.ExprID
	expected   map[facts.ExprID]facts.ExprID // the type that is expected of a call
	ambient    []facts.DeclID                // the "declare module" and "declare global" blocks
}

type memberKey struct {
	parent facts.DeclID
	name   string
}

// loaded is where a specifier leads.
type loaded struct {
	file     resolve.FileID
	external bool
}

// symbol is a declaration in a script.
type symbol struct {
	*unit
	decl facts.DeclID
}

func (s symbol) get() *facts.Decl       { return &s.Decls[s.decl] }
func (s symbol) name() string           { return s.Name(s.decl) }
func (s symbol) public() resolve.Symbol { return resolve.Symbol{File: s.id, Decl: s.decl} }

type globalKey struct{ root, name string }

// traits are what is known of a script that a patch has not loaded.
type traits = uint8

const (
	hasStars traits = 1 << iota
	exportsWhole
	augments
)

type resolver struct {
	project   *resolve.Project
	files     []resolve.FileID
	places    []int32 // by FileID: 1 more than the place among the files, or 0
	manifests *modules.Index
	// units and traits go by place. A patch builds a unit when unitOf is asked for it.
	units  []*unit
	traits []traits
	load   func(...resolve.FileID)

	builtins *unit
	array    symbol
	iterable symbol
	promise  symbol

	index         offerIndex
	augmentations map[symbol][]symbol // the interfaces that other files merge into a type
	// libraryMembers are those that the project merges into interfaces of libraries.
	libraryMembers map[addedKey][]symbol
	// starred caches which unit supplies a name behind "export *". The answer
	// depends on its key alone.
	starred sync.Map

	servers   serverTables
	passes    passNotes
	passReads passReads
}

//go:embed builtins.d.ts
var builtinSource string

var builtins = sync.OnceValue(func() *unit {
	builder, parser := facts.NewBuilder(), syntax.NewParser()
	defer parser.Close()
	extract.TypeScript(builder, parser, builtinSource)
	return newUnit(builder.Finish(), resolve.NoFile)
})

// NewResolver builds the tables of all scripts.
func NewResolver(project *resolve.Project, files []resolve.FileID) resolve.Resolver {
	r := newResolver(project, files, func(...resolve.FileID) {})
	r.traits, r.passReads = make([]traits, len(files)), newPassReads(len(files))
	project.Each(len(files), func(i int) {
		r.units[i] = r.buildUnit(files[i], project.Files[files[i]].File)
		r.traits[i] = r.units[i].traits()
	})
	r.index = r.index.with(r.units)
	r.mergeAugmentations()
	r.findClientsAndPages(project, r.units)
	r.findServers(r.units)
	return r
}

func newResolver(project *resolve.Project, files []resolve.FileID, load func(...resolve.FileID)) *resolver {
	r := &resolver{
		project: project, files: files, places: make([]int32, len(project.Files)), manifests: modules.NewIndex(project, load),
		units: make([]*unit, len(files)), load: load, builtins: builtins(), augmentations: map[symbol][]symbol{},
	}
	for place, file := range files {
		r.places[file] = int32(place + 1)
	}
	r.array, r.iterable, r.promise = r.builtin("Array"), r.builtin("Iterable"), r.builtin("Promise")
	return r
}

// placeOf returns -1 for what is no script.
func (r *resolver) placeOf(file resolve.FileID) int {
	if file < 0 {
		return -1
	}
	return int(r.places[file]) - 1
}

// unitOf returns nil for what is no script. It records nothing: an evaluator has visit and open.
func (r *resolver) unitOf(file resolve.FileID) *unit {
	place := r.placeOf(file)
	if place < 0 {
		return nil
	}
	if r.units[place] == nil {
		r.load(file)
		r.units[place] = r.buildUnit(file, r.project.Files[file].File)
	}
	return r.units[place]
}

func (r *resolver) buildUnit(file resolve.FileID, found *facts.File) *unit {
	u := newUnit(found, file)
	importer := r.manifests.From(file, u.typed())
	u.path, u.root, u.npmName = r.project.Files[file].Path, importer.Root(), importer.PackageName()
	u.place, u.identity, u.rootDigest = r.placeOf(file), r.project.Identity(file), resolve.Digest(0).Text(u.root)
	u.loadModules(importer)
	u.gatherOffers()
	u.uses = u.libraryUse()
	return u
}

func (u *unit) traits() (all traits) {
	if len(u.exportAll) > 0 {
		all |= hasStars
	}
	if u.exports[model.WholeModule] != 0 {
		all |= exportsWhole
	}
	for range u.addedInterfaces {
		return all | augments
	}
	return all
}

func (r *resolver) builtin(name string) symbol {
	return symbol{r.builtins, r.builtins.members[memberKey{0, name}]}
}

func (u *unit) typed() bool { return u.Flags&model.Typed != 0 }

func newUnit(file *facts.File, id resolve.FileID) *unit {
	u := &unit{
		File: file, id: id, next: make([]facts.DeclID, len(file.Decls)),
		members: make(map[memberKey]facts.DeclID, len(file.Decls)/4), children: map[facts.DeclID][]facts.DeclID{},
	}
	for i := len(file.Decls) - 1; i > 0; i-- {
		decl, id := &file.Decls[i], facts.DeclID(i)
		if decl.Kind == facts.Module {
			u.ambient = append(u.ambient, id)
		}
		if decl.Is(model.Member) && decl.Name != 0 {
			key := memberKey{decl.Parent, file.Str(decl.Name)}
			u.next[id], u.members[key] = u.members[key], id
			if decl.Parent != 0 {
				u.children[decl.Parent] = append(u.children[decl.Parent], id)
			}
		}
	}
	for _, site := range file.Sites {
		switch e := &file.Exprs[site.Expr]; site.Role {
		case model.ExportSite, model.ExportListSite:
			put(&u.exports, file.Str(e.Name), e.X)
		case model.ExportAllSite:
			u.exportAll = append(u.exportAll, site.Expr)
		case model.ImplementsSite:
			put(&u.implements, site.Owner, append(u.implements[site.Owner], site.Expr))
		case model.ExpectedSite:
			put(&u.expected, file.ExprList(e.Args)[0], e.X)
		}
	}
	return u
}

// put makes a map only when it gets its first entry.
func put[K comparable, V any](table *map[K]V, key K, value V) {
	if *table == nil {
		*table = map[K]V{}
	}
	(*table)[key] = value
}

func (u *unit) loadModules(importer modules.Importer) {
	load := func(specifier facts.Str) {
		if _, done := u.modules[specifier]; !done {
			file, external := importer.Resolve(u.Str(specifier))
			put(&u.modules, specifier, loaded{file, external})
		}
	}
	for _, imported := range u.Imports {
		load(imported.Path)
	}
	for _, site := range u.Sites {
		if site.Role == model.DocImportSite {
			load(u.Exprs[site.Expr].Name)
		}
	}
	for _, block := range u.ambient {
		load(u.Decls[block].Name)
	}
}
