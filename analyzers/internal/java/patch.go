package java

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// patch loads files on demand if the edits leave the classes' headings alone, and else the modules that they concern.
func patch(project *resolve.Project, files []resolve.FileID, edits resolve.Patch) resolve.Resolver {
	m := resolve.Recall[memory](edits)
	builds := slices.Concat(project.AnalyzedBy(manifests.POM), project.AnalyzedBy(manifests.Gradle))
	for _, place := range m.Descriptors {
		builds = append(builds, files[place])
	}
	edits.Load(builds...)
	packages := strings.Split(m.Packages, "\n")
	r := newBlankResolver(project, files, func(i int) string { return packages[i] })
	r.modulePackages, r.layout, r.methodNames.known = m.ModulePackages, m.Layout, m.MethodNames
	// The web index is built from the bodies of any file.
	isLocal := !edits.HasManyReaders && !m.usesFramework() && len(edits.Before) <= resolve.MaxEditsAlone
	for id, before := range edits.Before {
		u := r.units[id]
		r.methodNames.add(id, before, -1)
		r.methodNames.add(id, u.File, 1)
		isLocal = isLocal && bytes.Equal(headings(before), headings(u.File)) && !u.importsFrom(frameworkPackages...)
	}
	if isLocal {
		r.shelve(project, &m, edits)
	} else if !r.linkDistrict(project, &m, edits) {
		return nil
	}
	return r
}

// shelve makes a resolver load a file when one of its classes is first named.
func (r *resolver) shelve(project *resolve.Project, m *memory, edits resolve.Patch) {
	packages := strings.Split(m.Packages, "\n")
	r.shelf = &shelf{resolver: r, project: project, edits: edits, memory: m, classes: strings.Split(m.Classes, "\n"), byPackage: map[string][]int{}}
	for i, u := range r.all {
		u.pkg = packages[i]
		r.shelf.byPackage[u.pkg] = append(r.shelf.byPackage[u.pkg], i)
	}
	for name := range strings.SplitSeq(m.NestedNames, " ") {
		r.nestedNames[name] = true
	}
}

// headings spells all of a file that the offers of others can depend on: its classes without their members.
func headings(file *facts.File) []byte {
	used := map[string]bool{}
	never := func(*facts.Decl) bool { return false }
	o := facts.Outline{File: file, ShowsValue: never, ShowsHeading: never, OnName: func(name string) { used[name] = true }}
	o.AddText(file.Str(file.Package))
	isVisible := make([]bool, len(file.Decls))
	isVisible[0] = true
	for id := 1; id < len(file.Decls); id++ {
		switch decl := &file.Decls[id]; {
		case decl.Kind >= facts.Class && (!decl.Kind.IsType() || decl.Is(local)):
		case isVisible[decl.Parent]:
			isVisible[id] = true
			o.AddDecl(facts.DeclID(id))
		default:
			o.AddText(file.Str(decl.Name))
		}
	}
	for _, imported := range file.Imports {
		if name := file.Str(imported.Path); imported.Flags&^importStatic != 0 || used[simpleName(name)] {
			o.AddNumbers(int(imported.Flags))
			o.AddText(name)
		}
	}
	return o.Text
}

// shelf loads the files of a patch on demand. A class that a look-up returns has
// its supertypes and bounds; its members get their types from reader.signed.
type shelf struct {
	*resolver
	project *resolve.Project
	edits   resolve.Patch
	memory  *memory
	// classes names those of each unit, and byPackage holds the units' places.
	classes   []string
	byPackage map[string][]int
	// unsettled are the units that lack their hierarchy, while isSettling.
	unsettled  []*unit
	isSettling bool
}

// namesIn returns a package's table with its names, and loads no class for them.
func (s *shelf) namesIn(pkg string) map[string][]*class {
	names := map[string][]*class{}
	for _, place := range s.byPackage[pkg] {
		for name := range strings.FieldsSeq(s.classes[place]) {
			names[name] = []*class{}
		}
	}
	return names
}

// open registers the classes of a name.
func (s *shelf) open(pkg, name string) {
	if _, isOpen := s.packages[pkg][name]; isOpen {
		return
	}
	if s.packages[pkg] == nil {
		s.packages[pkg] = map[string][]*class{}
	}
	s.packages[pkg][name] = nil
	var places []int
	for _, place := range s.byPackage[pkg] {
		if strings.Contains(s.classes[place], name) && slices.Contains(strings.Split(s.classes[place], " "), name) {
			places = append(places, place)
		}
	}
	s.settling(func() {
		for _, place := range places {
			for _, c := range s.take(place).classes {
				if c.isTopLevel() && c.name == name {
					s.packages[pkg][name] = append(s.packages[pkg][name], c)
				}
			}
		}
	})
}

// take loads a unit and declares its classes. It looks nothing up.
func (s *shelf) take(place int) *unit {
	u := s.all[place]
	if u.declared != nil {
		return u
	}
	if u.isLibrary() {
		u.File = libraryPackages()[place-len(s.units)]()
	} else {
		s.edits.Load(u.id)
		u.File = s.project.Files[u.id].File
	}
	u.declareMembers()
	u.sign = func() {
		u.sign = nil
		reader{resolver: s.resolver}.scopeOf(u).resolveSignatures()
		for _, c := range u.classes {
			c.indexMethods()
		}
	}
	s.unsettled = append(s.unsettled, u)
	return u
}

// complete gives a unit all that the whole tables would hold for it.
func (s *shelf) complete(u *unit) {
	place, _ := slices.BinarySearchFunc(s.all[:len(s.units)], u.id, func(other *unit, id resolve.FileID) int { return cmp.Compare(other.id, id) })
	s.settling(func() { s.take(place) })
	for _, imported := range u.Imports {
		s.resolveDeferred(u, simpleName(u.Str(imported.Path)))
	}
	if u.sign != nil {
		u.sign()
	}
}

// prepare resolves the imports that any name of a unit may need.
func (s *shelf) prepare(u *unit) {
	if !u.hasImports {
		u.hasImports, u.imports.deferred = true, map[string][]int{}
		s.resolveImports(u)
	}
}

func (s *shelf) resolveDeferred(u *unit, name string) {
	imports := u.imports.deferred[name]
	delete(u.imports.deferred, name)
	s.settling(func() {
		for _, index := range imports {
			s.resolveImport(u, index)
		}
	})
}

// settling runs work, and then the phases of newResolver for the units that it
// took, and for all that those take in turn.
func (s *shelf) settling(work func()) {
	if s.isSettling {
		work()
		return
	}
	s.isSettling = true
	work()
	for i := 0; i < len(s.unsettled); i++ {
		u := s.unsettled[i]
		if !u.hasSupers {
			s.setSupers(u)
		}
		s.prepare(u)
		(&scope{reader: reader{resolver: s.resolver}, unit: u}).resolveBounds()
	}
	for _, u := range s.unsettled {
		for _, c := range u.classes {
			c.collectAncestors()
		}
	}
	s.unsettled, s.isSettling = nil, false
}
