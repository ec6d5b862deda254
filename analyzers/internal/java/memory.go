package java

import (
	"maps"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// memory is what a patch knows without loading a file. Lists of names are joined
// by spaces, which decodes many times faster.
type memory struct {
	// Packages and Classes have a line for each unit; Classes names the top-level ones.
	Packages, Classes string
	// Descriptors are the places of the module-info.java files.
	Descriptors    []int
	NestedNames    string
	MethodNames    string
	Layout         resolve.Digest
	ModulePackages map[string][]string
	// Modules go by their folders.
	Modules map[string]moduleMemory
}

// moduleMemory is what a module adds to the webIndex of the whole project.
type moduleMemory struct {
	WholePackages, Composed      string
	UsesFramework, IsApplication bool
}

func (c *class) isTopLevel() bool { return c.outer == nil && !c.decl.Is(local) }

func joined(names map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(names)), " ") }

// Remember implements resolve.Rememberer.
func (r *resolver) Remember() []byte {
	if r.shelf != nil {
		return r.shelf.remember()
	}
	m := memory{
		NestedNames: joined(r.nestedNames), MethodNames: r.methodNames.String(), Layout: r.layout,
		ModulePackages: r.modulePackages, Modules: map[string]moduleMemory{},
	}
	var known []string
	if r.district != nil {
		maps.Copy(m.Modules, r.district.memory.Modules)
		known = strings.Split(r.district.memory.Classes, "\n")
	}
	var packages, classes strings.Builder
	byModule := map[*module][]*unit{}
	for i, u := range r.all {
		if u.declared == nil {
			classes.WriteString(known[i])
		} else if !u.isLibrary() && r.district.relinks(u.module) {
			byModule[u.module] = append(byModule[u.module], u)
		}
		for _, c := range u.classes {
			if c.isTopLevel() {
				classes.WriteString(c.name + " ")
			}
		}
		classes.WriteByte('\n')
		if packages.WriteString(u.pkg + "\n"); u.describesModule() && !u.isLibrary() {
			m.Descriptors = append(m.Descriptors, i)
		}
	}
	for home, units := range byModule {
		m.Modules[home.dir] = contributionOf(units)
	}
	if m.Packages, m.Classes = packages.String(), classes.String(); strings.Count(m.Packages+m.Classes, "\n") != 2*len(r.all) {
		return nil // a half-typed name spans lines
	}
	return resolve.Memorize(m)
}

func (s *shelf) remember() []byte {
	if len(s.methodNames.added) == 0 {
		return s.edits.Memory
	}
	s.memory.MethodNames = s.methodNames.String()
	return resolve.Memorize(s.memory)
}

// contributionOf sums up the units of one module.
func contributionOf(units []*unit) (own moduleMemory) {
	names := webIndex{wholePackages: map[string]bool{}, composed: map[string]bool{}}
	for _, u := range units {
		names.noteNames(u)
		own.UsesFramework = own.UsesFramework || u.importsFrom(frameworkPackages...)
		own.IsApplication = own.IsApplication || u.startsApplication()
	}
	own.WholePackages, own.Composed = joined(names.wholePackages), joined(names.composed)
	return own
}

func (m *memory) usesFramework() bool {
	for _, own := range m.Modules {
		if own.UsesFramework {
			return true
		}
	}
	return false
}
