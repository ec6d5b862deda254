package python

import (
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// folder is a folder that has Python files in or below it.
type folder struct {
	path, name string
	identity   resolve.Digest
	parent     *folder
	folders    map[string]*folder
	modules    map[string]resolve.FileID
	// init is the folder's __init__.py, or NoFile.
	init resolve.FileID
	// first is the first file in or below the folder.
	first resolve.FileID
	// project is set where a manifest lies, and at the root.
	project *subproject
	// isSource says that a project imports from here.
	isSource bool
	// imported says that some import passes through the folder, which makes it a
	// package even without __init__.py. It does not change after newResolver.
	imported atomic.Bool
}

// subproject is a distribution or an application.
type subproject struct {
	// names are those of the distribution and of its folder, normalised.
	names        []string
	dependencies []string
	// sources are the folders from which its top-level modules are imported.
	sources []*folder
}

// layout is the tree of folders, and the projects in it.
type layout struct {
	folders map[string]*folder
	// offers lists, by top-level name, the projects that have such a module.
	offers map[string][]offer
	// holders lists, by name, some of the folders that have such a module.
	holders map[string][]*folder
}

// maxHolders bounds the search for an import that no root explains.
const maxHolders = 16

type offer struct {
	project *subproject
	source  *folder
}

// projectMarkers are files that lie at the top of a project.
var projectMarkers = []string{"pyproject.toml", "setup.py", "setup.cfg", "manage.py", "requirements.txt", "Pipfile"}

func newLayout(project *resolve.Project, files []resolve.FileID) layout {
	l := layout{folders: map[string]*folder{}, offers: map[string][]offer{}, holders: map[string][]*folder{}}
	var all []*folder
	for _, file := range files {
		dir := l.folderAt(project.Files[file].Dir(), file, &all)
		switch stem, importable := strings.CutSuffix(path.Base(project.Files[file].Path), ".py"); {
		case stem == "__init__":
			dir.init = file
		case importable:
			dir.modules[stem] = file
			l.addHolder(stem, dir)
		}
	}
	project.Each(len(all), func(i int) { all[i].project = l.projectAt(project, all[i]) })
	for _, dir := range all {
		if dir.project != nil {
			l.addOffers(dir.project)
		}
	}
	return l
}

func (l *layout) folderAt(dir string, first resolve.FileID, all *[]*folder) *folder {
	if known := l.folders[dir]; known != nil {
		return known
	}
	added := &folder{
		path: dir, name: path.Base(dir), identity: digestOf(dir + "/"), init: resolve.NoFile, first: first,
		folders: map[string]*folder{}, modules: map[string]resolve.FileID{},
	}
	if above := path.Dir(dir); above != dir {
		added.parent = l.folderAt(above, first, all)
		added.parent.folders[added.name] = added
		l.addHolder(added.name, added.parent)
	}
	l.folders[dir], *all = added, append(*all, added)
	return added
}

func (l *layout) addHolder(name string, dir *folder) {
	if len(l.holders[name]) < maxHolders {
		l.holders[name] = append(l.holders[name], dir)
	}
}

func (l *layout) addOffers(project *subproject) {
	for _, source := range project.sources {
		source.isSource = true
		for name := range source.folders {
			l.offers[name] = append(l.offers[name], offer{project, source})
		}
		for name := range source.modules {
			if source.folders[name] == nil {
				l.offers[name] = append(l.offers[name], offer{project, source})
			}
		}
	}
}

func (l *layout) projectAt(project *resolve.Project, dir *folder) *subproject {
	// Inside a package, setup.py is a module and requirements.txt a note.
	markers := projectMarkers
	if dir.init != resolve.NoFile {
		markers = []string{"pyproject.toml", "manage.py"}
	}
	if dir.parent != nil && !slices.ContainsFunc(markers, func(name string) bool {
		return project.Find(path.Join(dir.path, name)) != resolve.NoFile
	}) {
		return nil
	}
	found := &subproject{names: []string{normalised(dir.name)}}
	sources := []string{"src"}
	if dir.parent != nil || dir.init == resolve.NoFile {
		sources = []string{".", "src"}
	}
	if manifest := project.Find(path.Join(dir.path, "pyproject.toml")); manifest != resolve.NoFile {
		document := manifests.Document(project.Files[manifest].File)
		found.names = append(found.names, normalised(document.Get("project", "name").Text()),
			normalised(document.Get("tool", "poetry", "name").Text()))
		found.dependencies = dependenciesIn(document)
		sources = append(sourcesIn(document.Get("tool")), sources...)
	}
	for _, source := range sources {
		if at := l.folders[path.Join(dir.path, source)]; at != nil && !slices.Contains(found.sources, at) {
			found.sources = append(found.sources, at)
		}
	}
	return found
}

// sourcesIn returns the import roots that build back ends, pytest and type checkers are told.
func sourcesIn(tool manifests.Value) (sources []string) {
	for _, keys := range [][]string{
		{"setuptools", "package-dir", ""}, {"setuptools", "packages", "find", "where"},
		{"pdm", "build", "package-dir"}, {"maturin", "python-source"}, {"uv", "build-backend", "module-root"},
		{"pytest", "ini_options", "pythonpath"}, {"pytest", "pythonpath"}, {"mypy", "mypy_path"}, {"pyright", "extraPaths"},
	} {
		for _, item := range tool.Get(keys...).Items() {
			sources = append(sources, item.Text())
		}
	}
	for _, item := range tool.Get("poetry", "packages").Items() {
		sources = append(sources, item.Get("from").Text())
	}
	for _, item := range tool.Get("hatch", "build", "targets", "wheel", "packages").Items() {
		sources = append(sources, path.Dir(item.Text()))
	}
	return sources
}

func dependenciesIn(document manifests.Value) (names []string) {
	lists := []manifests.Value{document.Get("project", "dependencies")}
	for _, groups := range []manifests.Value{document.Get("project", "optional-dependencies"), document.Get("dependency-groups")} {
		for _, list := range groups.Members() {
			lists = append(lists, list)
		}
	}
	for _, list := range lists {
		for _, requirement := range list.Items() {
			text := requirement.Text() + " "
			names = append(names, normalised(text[:strings.IndexAny(text, " <>=!~;@[(")]))
		}
	}
	tables := []manifests.Value{document.Get("tool", "poetry", "dependencies"), document.Get("tool", "uv", "sources")}
	for _, group := range document.Get("tool", "poetry", "group").Members() {
		tables = append(tables, group.Get("dependencies"))
	}
	for _, table := range tables {
		for name := range table.Members() {
			names = append(names, normalised(name))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// normalised spells a distribution's name as its package is usually spelled.
func normalised(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "-", "_"), ".", "_"))
}

// isPackage reports whether the folder's modules are imported through its name.
func (f *folder) isPackage() bool {
	return f.parent != nil && !f.isSource && (f.init != resolve.NoFile || f.imported.Load())
}

// insidePackage reports whether the folder or one above it, within its project, is a package.
func (f *folder) insidePackage() bool { return f.topPackage() != nil }

// topPackage returns the outermost package that holds the folder, or nil.
func (f *folder) topPackage() (top *folder) {
	for ; f != nil && !f.isSource; f = f.parent {
		if f.isPackage() {
			top = f
		}
	}
	return top
}

// moduleName returns the dotted name of a file in the folder.
func (f *folder) moduleName(filePath string) string {
	name := strings.TrimSuffix(path.Base(filePath), path.Ext(filePath))
	root := f
	if top := f.topPackage(); top != nil {
		root = top.parent
	} else {
		// Loose files are named from their project, which keeps namesakes apart.
		for !root.isSource && root.parent != nil {
			root = root.parent
		}
	}
	for ; f != root; f = f.parent {
		name = f.name + "." + name
	}
	return strings.TrimSuffix(name, ".__init__")
}
