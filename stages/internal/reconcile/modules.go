package reconcile

import (
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/analyzers/web"
	"github.com/goregraph/goregraph/artifacts/system"
)

// module is a folder that is built or deployed on its own.
type module struct {
	dir   string
	index int // in modules.all
	system.Identity
}

type modules struct {
	byDir map[string]*module
	all   []*module // by folder
}

var (
	manifestNames = []string{
		"pom.xml", "build.gradle", "build.gradle.kts", "package.json", "go.mod", "composer.json", "Cargo.toml",
		"pyproject.toml", "setup.py", "requirements.txt",
	}
	// Each folder in one of these is a program, with or without a manifest. Inside
	// a program's sources the same names hold its layers.
	programFolders = []string{"apps", "services", "cmd"}
)

// modules finds them on first use, which is never concurrent.
func (p *Project) modules() *modules {
	if p.knownModules == nil {
		p.knownModules = p.findModules()
	}
	return p.knownModules
}

func (p *Project) findModules() *modules {
	m := &modules{byDir: map[string]*module{}}
	add := func(dir, name string) {
		if m.byDir[dir] == nil {
			m.byDir[dir] = &module{dir: dir, Identity: system.Identity{Names: []string{path.Base(path.Join(p.Name, dir))}}}
			m.all = append(m.all, m.byDir[dir])
		}
		if own := m.byDir[dir]; name != "" && !slices.Contains(own.Names, path.Base(name)) {
			own.Names = append(own.Names, path.Base(name))
		}
	}
	add(".", "")
	var images, sites []string
	hasManifest := false
	for i := range p.Files {
		file := p.Files[i].Source.Path
		switch name := path.Base(file); {
		case slices.Contains(manifestNames, name):
			add(path.Dir(file), "")
			hasManifest = hasManifest || file == name
		case name == "Dockerfile":
			images = append(images, path.Dir(file))
		case name == "index.html" && strings.Count(file, "/") > 0:
			sites = append(sites, file[:strings.IndexByte(file, '/')])
		}
		if top, inside, _ := strings.Cut(file, "/"); slices.Contains(programFolders, top) {
			if name, _, nested := strings.Cut(inside, "/"); nested {
				add(file[:len(top)+1+len(name)], "")
			}
		}
	}
	for _, maven := range p.Builds.MavenModules {
		add(path.Dir(maven.Path), maven.Artifact)
	}
	for _, node := range p.Builds.NodePackages {
		add(path.Dir(node.Path), node.Name)
	}
	p.addLibraries(m)
	for _, unit := range p.Deployment.Units {
		if !hasManifest { // whose sources a mounted src/ would be
			images = append(images, unit.Dirs...)
		}
	}
	// Without a build file, a program shows by the image that is built from its code.
	for _, dir := range images {
		if m.byDir[dir] == nil && !strings.HasPrefix(dir, "..") && m.around(dir).dir == "." && p.ownsCode(m, dir, func(l string) bool { return l != "shell" }) {
			add(dir, "")
		}
	}
	// Beside other programs, a front end shows by its page and its scripts.
	for _, dir := range slices.Compact(sites) {
		if m.byDir[dir] == nil && len(m.all) > 1 && p.ownsCode(m, dir, isScript) && !p.rootIsProgram(m) {
			add(dir, "")
		}
	}
	slices.SortFunc(m.all, func(a, b *module) int { return strings.Compare(a.dir, b.dir) })
	for i, module := range m.all {
		module.index = i
	}
	p.markIncomplete(m)
	return m
}

func (p *Project) addLibraries(m *modules) {
	dirs := map[string]string{}
	for _, maven := range p.Builds.MavenModules {
		dirs[maven.Group+":"+maven.Artifact] = path.Dir(maven.Path)
	}
	for _, maven := range p.Builds.MavenModules {
		own := m.byDir[path.Dir(maven.Path)]
		up := strings.Repeat("../", strings.Count(maven.Path, "/"))
		for _, dependency := range maven.Dependencies {
			if dir := dirs[dependency.Group+":"+dependency.Artifact]; dir != "" && dependency.Scope != "test" {
				own.Libraries = append(own.Libraries, up+dir)
			}
		}
	}
}

// ownsCode reports whether a folder holds production code that so far is the root's.
func (p *Project) ownsCode(m *modules, dir string, counts func(language string) bool) bool {
	// By index, since a copy of a File would race with the counting of its dependents.
	at := sort.Search(len(p.Files), func(i int) bool { return p.Files[i].Source.Path >= dir+"/" })
	for ; at < len(p.Files) && strings.HasPrefix(p.Files[at].Source.Path, dir+"/"); at++ {
		file := &p.Files[at]
		if language := file.Source.Language; ClassOf(language) == "code" && counts(language) && !file.HoldsTests && m.around(file.Source.Path).dir == "." {
			return true
		}
	}
	return false
}

// rootIsProgram reports whether the root has endpoints or a Node package, and so may own a folder of pages.
func (p *Project) rootIsProgram(m *modules) bool {
	return slices.ContainsFunc(p.Routes, func(r *Route) bool { return !r.IsPage() && m.around(p.Path(r.File)).dir == "." }) ||
		slices.ContainsFunc(p.Builds.NodePackages, func(n analyzers.NodePackage) bool {
			return n.Path == "package.json" && !n.IsWorkspaceRoot
		})
}

// markIncomplete notes the modules in which a file that could hold an endpoint was
// cut short. The scripts that a server in another language delivers hold none.
func (p *Project) markIncomplete(m *modules) {
	type moduleLanguage struct {
		module   *module
		isScript bool
	}
	serves := map[moduleLanguage]bool{}
	for _, route := range p.Routes {
		if !route.IsPage() {
			serves[moduleLanguage{m.around(p.Path(route.File)), isScript(p.LanguageOf(route.File))}] = true
		}
	}
	mark := func(file, language string) {
		if own := m.around(file); language != "shell" && language != "ink" && (!isScript(language) || serves[moduleLanguage{own, true}] || !serves[moduleLanguage{own, false}]) {
			own.Incomplete = true
		}
	}
	for i := range p.Files {
		if file := &p.Files[i]; len(file.Problems) > 0 && file.Problems[0].Code != "minified" && !file.HoldsTests && ClassOf(file.Source.Language) == "code" {
			mark(file.Source.Path, file.Source.Language)
		}
	}
	for _, entry := range p.Skipped {
		if IsMissed(entry) && (entry.IsDir || ClassOf(entry.Language) == "code") {
			mark(entry.Path, entry.Language)
		}
	}
	for _, imported := range p.Unsupported {
		if imported.Capability == "routes" {
			m.around(p.Path(imported.File)).Incomplete = true
		}
	}
}

func (m *modules) around(file string) *module {
	dir := path.Dir(file)
	for m.byDir[dir] == nil {
		dir = path.Dir(dir)
	}
	return m.byDir[dir]
}

// IdentityOf returns what the module at a folder says about itself.
func (p *Project) IdentityOf(dir string) system.Identity { return p.modules().byDir[dir].Identity }

func (m *module) service() string {
	if m.dir == "." {
		return ""
	}
	return path.Base(m.dir)
}

// Service returns the folder name of the route's module, or "" for the project's root.
func (r *Route) Service() string { return r.module.service() }

// CallingService is Route.Service for the module that sends a request.
func (r *Request) CallingService() string { return r.module.service() }

// DeploymentOf returns the records of the analyzers as they are stored.
func DeploymentOf(found web.Topology) (stored system.Deployment) {
	for _, unit := range found.Units {
		stored.Units = append(stored.Units, system.Unit(unit))
	}
	for _, rule := range found.Rules {
		stored.Rules = append(stored.Rules, system.Rule(rule))
	}
	return stored
}
