// Package modules owns the step from an import's specifier to a file: relative
// paths, tsconfig aliases and workspace packages, with no node_modules on disk.
// It must not know what a script declares.
package modules

import (
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// Index holds a project's manifests. It does not change once built.
type Index struct {
	project  *resolve.Project
	load     func(...resolve.FileID)
	packages map[string]*npmPackage // by folder
	byName   map[string][]*npmPackage
	configs  map[string]*config // by folder
}

// NewIndex reads the package.json, tsconfig.json and jsconfig.json files, each after load.
func NewIndex(project *resolve.Project, load func(...resolve.FileID)) *Index {
	index := &Index{project: project, load: load, packages: map[string]*npmPackage{}, byName: map[string][]*npmPackage{}, configs: map[string]*config{}}
	packages := project.AnalyzedBy(manifests.PackageJSON)
	configs := slices.DeleteFunc(project.AnalyzedBy(manifests.JSON), func(file resolve.FileID) bool {
		name := path.Base(project.Files[file].Path)
		return name != "tsconfig.json" && name != "jsconfig.json"
	})
	load(slices.Concat(packages, configs)...)
	for _, file := range packages {
		index.addPackage(file)
	}
	loaded := map[resolve.FileID]*config{}
	// In path order, so that a tsconfig.json replaces the jsconfig.json beside it.
	for _, file := range configs {
		index.configs[project.Files[file].Dir()] = index.loadConfig(file, loaded, 0)
	}
	return index
}

// Importer resolves the specifiers of one file.
type Importer struct {
	*Index
	dir    string
	typed  bool
	config *config     // or nil
	home   *npmPackage // or nil
}

// From returns the importer of a file.
func (x *Index) From(file resolve.FileID, typed bool) Importer {
	source := &x.project.Files[file]
	return Importer{x, source.Dir(), typed, nearest(x.configs, source.Dir()).governing(source.Path), nearest(x.packages, source.Dir())}
}

func nearest[T any](byFolder map[string]*T, dir string) *T {
	for len(byFolder) > 0 {
		if found := byFolder[dir]; found != nil || dir == path.Dir(dir) {
			return found
		}
		dir = path.Dir(dir)
	}
	return nil
}

// PackageName returns the name in the nearest package.json.
func (i Importer) PackageName() string {
	if i.home == nil {
		return ""
	}
	return i.home.name
}

// Root returns the folder of the package, or else of the configuration, that
// holds the file. Files of one root see each other's globals.
func (i Importer) Root() string {
	switch {
	case i.home != nil:
		return i.home.dir
	case i.config != nil:
		return i.config.dir
	}
	return "."
}

// Resolve returns the file that a specifier means. Without one, external says
// that the specifier names a library rather than a file that is missing.
func (i Importer) Resolve(specifier string) (file resolve.FileID, external bool) {
	specifier, _, _ = strings.Cut(specifier, "?")
	if isRelative(specifier) {
		if name := path.Base(specifier); name == "." || name == ".." || strings.HasSuffix(specifier, "/") {
			return i.folder(path.Join(i.dir, specifier)), false
		}
		return i.probe(path.Join(i.dir, specifier)), false
	}
	if strings.Contains(specifier, ":") && !i.config.hasAlias(specifier) {
		return resolve.NoFile, true
	}
	if file = i.aliased(specifier); file != resolve.NoFile {
		return file, false
	}
	if strings.HasPrefix(specifier, "#") && i.home != nil {
		return i.mapped(i.home, i.home.manifest.Get("imports"), specifier), false
	}
	for _, alias := range conventionalAliases {
		if rest, ok := strings.CutPrefix(specifier+"/", alias.prefix); ok {
			return i.probe(path.Join(i.Root(), alias.folder, rest)), false
		}
	}
	name, subpath := splitPackage(specifier)
	if target := i.workspacePackage(name); target != nil {
		return i.entry(target, subpath), false
	}
	return resolve.NoFile, name != "" && !i.config.hasAlias(specifier)
}

// conventionalAliases are set by bundlers' configurations, which are code, or by
// a generated tsconfig. No package can have such a name.
var conventionalAliases = []struct{ prefix, folder string }{{"@/", "src"}, {"~/", "src"}, {"$lib/", "src/lib"}}

func isRelative(specifier string) bool {
	return specifier == "." || specifier == ".." || strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../")
}

// splitPackage turns "@a/b/c" into "@a/b" and "./c".
func splitPackage(specifier string) (name, subpath string) {
	name, rest, _ := strings.Cut(specifier, "/")
	if strings.HasPrefix(name, "@") {
		rest, _, _ = strings.Cut(rest, "/")
		name = specifier[:min(len(specifier), len(name)+1+len(rest))]
	}
	return name, "." + specifier[len(name):]
}

var (
	typedEndings = []string{".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".json", ".vue"}
	plainEndings = []string{".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs", ".json", ".vue", ".d.ts"}
	// sourceEndings are those of the files that compile to an ending.
	sourceEndings = map[string][]string{
		".js": {".ts", ".tsx", ".d.ts", ".jsx"}, ".jsx": {".tsx", ".ts"}, ".mjs": {".mts", ".d.mts"}, ".cjs": {".cts", ".d.cts"},
	}
)

// probe returns the file that a path means, which may lack its ending or be a folder.
func (i Importer) probe(target string) resolve.FileID {
	if file := i.file(target); file != resolve.NoFile {
		return file
	}
	return i.folder(target)
}

func (i Importer) file(target string) resolve.FileID {
	ending, exact := path.Ext(target), i.project.Find(target)
	if exact != resolve.NoFile && !i.typed {
		return exact
	}
	if file := i.withEnding(strings.TrimSuffix(target, ending), sourceEndings[ending]); file != resolve.NoFile {
		return file
	}
	if exact != resolve.NoFile && ending != "" {
		return exact
	}
	return i.withEnding(target, i.endings())
}

func (i Importer) folder(dir string) resolve.FileID {
	if inner := i.packages[dir]; inner != nil {
		if file := i.main(inner); file != resolve.NoFile {
			return file
		}
	}
	return i.index(dir)
}

func (i Importer) index(dir string) resolve.FileID {
	if !i.project.HasDir(dir) {
		return resolve.NoFile
	}
	return i.withEnding(path.Join(dir, "index"), i.endings())
}

func (i Importer) endings() []string {
	if i.typed {
		return typedEndings
	}
	return plainEndings
}

func (i Importer) withEnding(stem string, endings []string) resolve.FileID {
	for _, ending := range endings {
		if file := i.project.Find(stem + ending); file != resolve.NoFile {
			return file
		}
	}
	return resolve.NoFile
}

// match returns what the star of a pattern stands for. Of several patterns that
// match, the one of the highest rank wins.
func match(pattern, text string) (star string, rank int) {
	prefix, suffix, starred := strings.Cut(pattern, "*")
	switch {
	case !starred && pattern == text:
		return "", 1 << 30
	case starred && len(text) >= len(prefix)+len(suffix) && strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix):
		return text[len(prefix) : len(text)-len(suffix)], 1 + len(prefix)<<10 + len(suffix)
	}
	return "", 0
}

// bestMatch looks a specifier up in "paths", "exports" or "imports".
func bestMatch(table manifests.Value, specifier string) (key string, targets manifests.Value, star string) {
	best := 0
	for pattern, value := range table.Members() {
		if text, rank := match(pattern, specifier); rank > best {
			best, key, targets, star = rank, pattern, value, text
		}
	}
	return key, targets, star
}
