package rust

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// buildModuleTree gives each file its crate and its parent. A file that several
// crates compile belongs to the first: libraries come before other targets.
func (r *resolver) buildModuleTree(files []*source) {
	packages := r.readPackages()
	r.noteLibraries(packages, files)
	var targets []target
	for _, dir := range slices.Sorted(maps.Keys(packages)) {
		if library := packages[dir].library; library != nil {
			r.plant(target{crate: library})
		}
		targets = append(targets, r.declaredTargets(packages[dir])...)
	}
	var discovered []target
	for _, file := range files {
		if file.crate == nil {
			if found, ok := discoveredTarget(file, packageOf(file, packages)); ok {
				discovered = append(discovered, found)
			}
		}
	}
	// tests/util.rs looks like a root, and is often a module of a file beside it.
	slices.SortStableFunc(discovered, func(a, b target) int { return len(b.root.outOfLine) - len(a.root.outOfLine) })
	for _, found := range append(targets, discovered...) {
		r.plant(found)
	}
	strays := slices.DeleteFunc(slices.Clone(files), func(file *source) bool { return file.crate != nil })
	slices.SortStableFunc(strays, func(a, b *source) int {
		return cmp.Or(strings.Count(moduleLocation(a), "/")-strings.Count(moduleLocation(b), "/"), len(b.outOfLine)-len(a.outOfLine))
	})
	for _, file := range strays {
		if file.crate == nil {
			r.adopt(file, packageOf(file, packages))
		}
	}
}

func (r *resolver) plant(t target) {
	if root := t.root; root.crate == nil {
		root.crate, root.modulePath, root.holdsTests, root.ownsFolder = t.crate, t.name, t.tests, true
		root.place = t.rootPlace()
		r.grow(root)
	}
}

// moduleLocation is a file's path as a module: a/b for a/b.rs and a/b/mod.rs.
func moduleLocation(file *source) string {
	return strings.TrimSuffix(strings.TrimSuffix(file.path, ".rs"), "/mod")
}

// adopt places a file that no mod item names, as when a macro declares it:
// under the module that its path implies, or else as a crate of its own.
func (r *resolver) adopt(file *source, pkg *cargoPackage) {
	location := moduleLocation(file)
	dir, name := path.Dir(location), path.Base(location)
	for _, candidate := range []string{dir + ".rs", dir + "/mod.rs", dir + "/lib.rs", dir + "/main.rs"} {
		if parent := r.sourceAt(path.Clean(candidate)); parent != nil && parent.crate != nil && parent.crate.pkg == pkg {
			r.attach(file, symbol{parent, 0}, name, path.Base(file.path) == "mod.rs")
			if parent.adopted == nil {
				parent.adopted = map[string]*source{}
			}
			if parent.crate.dependency(name) == nil {
				parent.adopted[name] = file
			}
			r.grow(file)
			return
		}
	}
	r.plant(target{&crate{file, crateName(name), pkg}, inTestsFolder(file, pkg)})
}

func (r *resolver) attach(s *source, parent symbol, name string, ownsFolder bool) {
	s.crate, s.parent, s.place, s.ownsFolder = parent.src.crate, parent, r.placeUnder(parent, s), ownsFolder
	s.modulePath = parent.src.modulePath + "." + name
	s.holdsTests = s.holdsTests || parent.src.holdsTests
}

// grow attaches the files that a module declares, and theirs in turn.
func (r *resolver) grow(root *source) {
	for queue := []*source{root}; len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		file.submodules = map[facts.DeclID][]*source{}
		for _, id := range file.outOfLine {
			module := symbol{file, id}
			explicit := pathAttributes(module)
			for _, child := range r.moduleFiles(module, explicit) {
				file.submodules[id] = append(file.submodules[id], child)
				if child.crate != nil {
					continue
				}
				name := ""
				for outer := module; outer.id != 0; outer = outer.parent() {
					if outer.is(facts.Module) {
						name = "." + outer.name() + name
						child.holdsTests = child.holdsTests || outer.decl().Is(flagTestOnly)
					}
				}
				r.attach(child, module.parent().module(), name[1:], len(explicit) > 0 || path.Base(child.path) == "mod.rs")
				queue = append(queue, child)
			}
		}
	}
}

// pathAttributes returns the values of #[path] and #[cfg_attr(…, path)]. An
// empty one stands for the usual place, which the latter leaves possible.
func pathAttributes(module symbol) (paths []string) {
	for arguments := range module.annotations("path") {
		if len(arguments) == 1 {
			return []string{module.src.exprName(arguments[0])}
		}
	}
	for arguments := range module.annotations("cfg_attr") {
		for _, id := range arguments {
			if e := &module.src.Exprs[id]; e.Kind == facts.Pair && module.src.exprName(id) == "path" {
				paths = append(paths, module.src.exprName(e.X))
			}
		}
	}
	if len(paths) > 0 {
		paths = append(paths, "")
	}
	return paths
}

func (r *resolver) moduleFiles(module symbol, explicit []string) (files []*source) {
	holder := module.parent().module()
	if len(explicit) == 0 {
		explicit = []string{""}
	}
	for _, relative := range explicit {
		var found *source
		if relative != "" {
			found = r.sourceAt(path.Join(attributeFolder(holder), relative))
		} else {
			base := path.Join(childFolder(holder), module.name())
			found = cmp.Or(r.sourceAt(base+".rs"), r.sourceAt(base+"/mod.rs"))
		}
		if found != nil {
			files = append(files, found)
		}
	}
	return files
}

// childFolder returns where the files of a module's submodules lie.
func childFolder(module symbol) string {
	switch {
	case module.id != 0:
		holder := module.parent().module()
		if explicit := pathAttributes(module); len(explicit) == 1 {
			return path.Join(attributeFolder(holder), explicit[0])
		}
		return path.Join(childFolder(holder), module.name())
	case module.src.ownsFolder:
		return path.Dir(module.src.path)
	}
	return strings.TrimSuffix(module.src.path, ".rs")
}

// attributeFolder returns what a #[path] in a module is relative to.
func attributeFolder(module symbol) string {
	if module.id == 0 {
		return path.Dir(module.src.path)
	}
	return childFolder(module)
}

// module returns the module at or around a declaration.
func (s symbol) module() symbol {
	for !s.isModule() {
		s = s.parent()
	}
	return s
}

// scope returns the module or the block at or around a declaration.
func (s symbol) scope() symbol {
	for !s.isModule() && !s.is(facts.Namespace) {
		s = s.parent()
	}
	return s
}

// super returns the module around a module, or none.
func (s symbol) super() symbol {
	if s.id == 0 {
		return s.src.parent
	}
	return s.parent().module()
}

// isInside reports whether a scope can see the private items of a module.
func (s symbol) isInside(module symbol) bool {
	for s = s.module(); s.exists(); s = s.super() {
		if s == module {
			return true
		}
	}
	return false
}
