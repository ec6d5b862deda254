package java

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// district is the part of a project whose offers edits of any kind can change: the edited
// modules and their users, whose files can be linked again, and all that those depend on.
type district struct {
	memory               *memory
	isRelinked, isLoaded map[*module]bool
	files                []resolve.FileID
}

// relinks is true of every module where there is no district.
func (d *district) relinks(m *module) bool { return d == nil || d.isRelinked[m] }

// Widen implements resolve.Widener.
func (r *resolver) Widen() []resolve.FileID {
	if r.district == nil {
		return nil
	}
	return r.district.files
}

// linkDistrict builds the tables of the district of some edits, and reports
// whether those give the links that the whole project's would.
func (r *resolver) linkDistrict(project *resolve.Project, m *memory, edits resolve.Patch) bool {
	own := r.all[:len(r.units)]
	modules := modulesOf(own)
	// Where no build file states the dependencies, any import is one.
	if slices.ContainsFunc(modules, func(m *module) bool { return !m.declared }) {
		return false
	}
	var edited []*module
	for id, before := range edits.Before {
		u := r.units[id]
		if u.Str(u.Package) != u.pkg || u.describesModule() || (&unit{File: before}).describesModule() {
			return false
		}
		edited = append(edited, u.module)
	}
	d := newDistrict(m, modules, edited)
	var loaded []*unit
	var ids []resolve.FileID
	for _, u := range own {
		if d.isRelinked[u.module] {
			d.files = append(d.files, u.id)
		}
		if d.isLoaded[u.module] {
			loaded, ids = append(loaded, u), append(ids, u.id)
		}
	}
	if len(d.files) == len(own) {
		return false
	}
	if m.usesFramework() {
		ids = slices.Concat(ids, project.AnalyzedBy(manifests.SpringYAML), project.AnalyzedBy(manifests.SpringProperties), project.AnalyzedBy(manifests.WebXML))
	}
	edits.Load(ids...)
	for _, u := range loaded {
		u.File = project.Files[u.id].File
	}
	r.district = d
	for name := range strings.FieldsSeq(m.NestedNames) {
		r.nestedNames[name] = true
	}
	r.buildTables(project, append(loaded, r.all[len(own):]...))
	if !d.keepsContributions(loaded) {
		return false
	}
	r.indexWeb(project, loaded)
	return true
}

func modulesOf(units []*unit) (modules []*module) {
	seen := map[*module]bool{}
	for _, u := range units {
		if !seen[u.module] {
			seen[u.module], modules = true, append(modules, u.module)
		}
	}
	return modules
}

func newDistrict(m *memory, modules, edited []*module) *district {
	d := &district{memory: m, isRelinked: map[*module]bool{}, isLoaded: map[*module]bool{}}
	users, seen := map[*module][]*module{}, map[*module]bool{}
	for _, start := range modules {
		spread(start, seen, func(user *module) (used []*module) {
			for _, dependency := range user.dependencies {
				users[dependency.on], used = append(users[dependency.on], user), append(used, dependency.on)
			}
			return used
		})
	}
	hosts := findHosts(modules, func(app *module) bool { return m.Modules[app.dir].IsApplication })
	usesFramework := m.usesFramework()
	for seeds := edited; len(seeds) > 0; {
		for _, seed := range seeds {
			spread(seed, d.isRelinked, func(used *module) []*module { return users[used] })
		}
		for user := range d.isRelinked {
			spread(user, d.isLoaded, func(user *module) (used []*module) {
				for _, dependency := range user.dependencies {
					used = append(used, dependency.on)
				}
				return used
			})
		}
		// A library runs with its application's setup.
		seeds = slices.DeleteFunc(slices.Clone(modules), func(other *module) bool {
			return d.isRelinked[other] || !usesFramework || !d.isRelinked[hosts[other]]
		})
	}
	return d
}

// spread marks a module and all that next leads to.
func spread(start *module, marked map[*module]bool, next func(*module) []*module) {
	for queue := []*module{start}; len(queue) > 0; queue = queue[1:] {
		if m := queue[0]; !marked[m] {
			marked[m], queue = true, append(queue, next(m)...)
		}
	}
}

// keepsContributions reports whether the edits leave alone what the web index of other modules is built on.
func (d *district) keepsContributions(loaded []*unit) bool {
	byModule := map[*module][]*unit{}
	for _, u := range loaded {
		if d.isRelinked[u.module] {
			byModule[u.module] = append(byModule[u.module], u)
		}
	}
	for m, units := range byModule {
		known, now := d.memory.Modules[m.dir], contributionOf(units)
		if now.UsesFramework != known.UsesFramework || d.memory.usesFramework() && now != known {
			return false
		}
	}
	return true
}

// askUsersOf must come before a tracer reads anything of the modules that use one.
func (f *tracer) askUsersOf(used *module) {
	if !f.district.relinks(used) {
		panic("the users of a module are not loaded") // the patch is given up
	}
}
