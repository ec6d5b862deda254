package java

import (
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/manifests"
)

// importTable is what a file's imports bring into scope.
type importTable struct {
	// resolved has the type or package of each import, or nil.
	resolved []*jtype
	types    map[string]*jtype
	// statics maps a member's name to the types that it is imported from.
	statics map[string][]*jtype
	// onDemand holds packages and types, and staticOnDemand types.
	onDemand, staticOnDemand []*jtype
	// fromModules are the packages of imported modules, which any other import hides.
	fromModules []string
	// deferred holds, by name, the imports that a patch has not needed yet.
	deferred map[string][]int
}

func (r *resolver) resolveImports(u *unit) {
	u.object = r.visibleClass(u, "java.lang", "Object", true)
	table := &u.imports
	table.resolved = make([]*jtype, len(u.Imports))
	for i, imported := range u.Imports {
		switch name := u.Str(imported.Path); {
		case imported.Flags&requiresModule != 0:
		case imported.Flags == importModule:
			table.fromModules = append(table.fromModules, r.modulePackages[name]...)
		case table.deferred != nil && imported.Flags&^importStatic == 0:
			table.deferred[simpleName(name)] = append(table.deferred[simpleName(name)], i)
		default:
			r.resolveImport(u, i)
		}
	}
	if u.isLibrary() {
		table.fromModules = r.modulePackages["java.base"]
	}
}

func (r *resolver) resolveImport(u *unit, index int) {
	table, imported := &u.imports, u.Imports[index]
	name, t := simpleName(u.Str(imported.Path)), r.importedType(u, imported)
	switch table.resolved[index] = t; imported.Flags {
	case 0:
		put(&table.types, name, t)
	case importStatic:
		put(&table.statics, name, append(table.statics[name], t))
	case importStatic | importOnDemand:
		table.staticOnDemand = append(table.staticOnDemand, t)
	case importOnDemand:
		table.onDemand = append(table.onDemand, t)
	}
}

// importedType returns the type or package that an import names or takes members from.
func (r *resolver) importedType(u *unit, imported facts.Import) *jtype {
	name := u.Str(imported.Path)
	if imported.Flags == importStatic {
		name = name[:max(0, strings.LastIndexByte(name, '.'))]
	}
	if t := r.canonical(u, name); t != nil {
		return t
	}
	if imported.Flags == importOnDemand {
		return &jtype{kind: kindPackage, name: name}
	}
	return &jtype{kind: kindForeign, name: name}
}

// canonical returns the class with a fully qualified name, or nil.
func (r *resolver) canonical(u *unit, name string) *jtype {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 || strings.Count(name, ".") > maxPendingDepth {
		return nil
	}
	if t := r.visibleClass(u, name[:dot], name[dot+1:], true); t != nil {
		return t
	}
	if outer := r.canonical(u, name[:dot]); outer.is(kindClass) && outer.class.nested[name[dot+1:]] != nil {
		return outer.class.nested[name[dot+1:]].raw
	}
	return nil
}

// lang returns a class of java.lang.
func (s *scope) lang(name string) *jtype { return s.topLevel("java.lang", name, true) }

// topLevel returns the class of a package that the file sees, or nil.
func (s *scope) topLevel(pkg, name string, imported bool) *jtype {
	s.lookFor(name)
	return s.visibleClass(s.unit, pkg, name, imported)
}

// visibleClass is topLevel without a record of the look-up.
func (r *resolver) visibleClass(u *unit, pkg, name string, imported bool) *jtype {
	if r.shelf != nil {
		r.shelf.open(pkg, name)
	}
	var buffer [2]*jtype
	best, bestDistance, bestShared := buffer[:0], invisible, 0
	for _, c := range r.packages[pkg][name] {
		if c.unit == u {
			return c.raw
		}
		distance, shared := u.distance(c, imported), 0
		if len(r.packages[pkg][name]) > 1 {
			shared = manifests.SharedFolders(u.path, c.unit.path)
		}
		if distance < bestDistance || distance == bestDistance && shared > bestShared {
			best, bestDistance, bestShared = best[:0], distance, shared
		}
		if distance == bestDistance && shared == bestShared && distance != invisible {
			best = append(best, c.raw)
		}
	}
	switch len(best) {
	case 0:
		return nil
	case 1:
		return best[0]
	}
	return &jtype{kind: kindContested, name: pkg + "." + name, args: append([]*jtype(nil), best...)}
}
