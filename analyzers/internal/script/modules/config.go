package modules

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// config is a tsconfig with all that it inherits. Its paths are relative to the
// project, or start with configDir.
type config struct {
	dir                      string
	baseURL, outDir, rootDir string
	paths                    manifests.Value
	pathsDir                 string   // the folder of the file that set paths, or ""
	include                  []string // nil if neither "include" nor "files" is set
	references               []*config
}

// configDir stands for the folder of the configuration that inherits a path.
const configDir = "${configDir}"

const maxConfigDepth = 32

func (x *Index) loadConfig(file resolve.FileID, loaded map[resolve.FileID]*config, depth int) *config {
	if known := loaded[file]; known != nil {
		return known
	}
	c := &config{dir: x.project.Files[file].Dir()}
	if depth > maxConfigDepth {
		return c
	}
	loaded[file] = c
	x.load(file)
	document := manifests.Document(x.project.Files[file].File)
	for _, base := range document.Get("extends").Items() {
		if baseFile := x.findConfig(c.dir, base.Text()); baseFile != resolve.NoFile {
			c.inherit(x.loadConfig(baseFile, loaded, depth+1))
		}
	}
	c.inherit(ownSettings(c.dir, document))
	for _, reference := range document.Get("references").Items() {
		if referenced := x.configAt(path.Join(c.dir, reference.Get("path").Text())); referenced != resolve.NoFile {
			c.references = append(c.references, x.loadConfig(referenced, loaded, depth+1))
		}
	}
	return c
}

func ownSettings(dir string, document manifests.Value) *config {
	place := func(value manifests.Value) string {
		if !value.Exists() || strings.HasPrefix(value.Text(), configDir) {
			return value.Text()
		}
		return path.Join(dir, value.Text())
	}
	options := document.Get("compilerOptions")
	own := &config{baseURL: place(options.Get("baseUrl")), outDir: place(options.Get("outDir")), rootDir: place(options.Get("rootDir"))}
	if own.paths = options.Get("paths"); own.paths.Exists() {
		own.pathsDir = dir
	}
	if files, include := document.Get("files"), document.Get("include"); files.Exists() || include.Exists() {
		own.include = []string{}
		for _, pattern := range append(files.Items(), include.Items()...) {
			own.include = append(own.include, place(pattern))
		}
	}
	return own
}

func (c *config) inherit(from *config) {
	override := func(setting *string, value string) {
		if value != "" {
			*setting = value
		}
	}
	override(&c.baseURL, from.baseURL)
	override(&c.outDir, from.outDir)
	override(&c.rootDir, from.rootDir)
	if from.pathsDir != "" {
		c.paths, c.pathsDir = from.paths, from.pathsDir
	}
	if from.include != nil {
		c.include = from.include
	}
}

// findConfig resolves an "extends": a path, or a package of the workspace.
func (x *Index) findConfig(dir, specifier string) resolve.FileID {
	if isRelative(specifier) {
		return x.configAt(path.Join(dir, specifier))
	}
	name, subpath := splitPackage(specifier)
	target := Importer{Index: x, dir: dir, home: nearest(x.packages, dir)}.workspacePackage(name)
	if target == nil {
		return resolve.NoFile
	}
	if key, exported, star := bestMatch(target.manifest.Get("exports"), subpath); key != "" && exported.Text() != "" {
		subpath = strings.ReplaceAll(exported.Text(), "*", star)
	}
	return x.configAt(path.Join(target.dir, subpath))
}

func (x *Index) configAt(target string) resolve.FileID {
	for _, candidate := range []string{target, target + ".json", path.Join(target, "tsconfig.json")} {
		if file := x.project.Find(candidate); file != resolve.NoFile {
			return file
		}
	}
	return resolve.NoFile
}

// governing returns the configuration that compiles a file: one that this one
// refers to, if that includes the file, or else this one.
func (c *config) governing(file string) *config {
	if c == nil || c.include != nil && len(c.references) > 0 && c.includes(file) {
		return c
	}
	for _, referenced := range c.references {
		if referenced.includes(file) && (referenced.pathsDir != "" || referenced.baseURL != "") {
			return referenced
		}
	}
	return c
}

func (c *config) includes(file string) bool {
	if c.include == nil {
		return isWithin(c.dir, file)
	}
	return slices.ContainsFunc(c.include, func(pattern string) bool {
		pattern = c.expand(pattern)
		return isWithin(pattern, file) || doublestar.MatchUnvalidated(pattern, file)
	})
}

func isWithin(dir, file string) bool {
	rest, ok := strings.CutPrefix(file, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}

func (c *config) expand(place string) string {
	if rest, ok := strings.CutPrefix(place, configDir); ok {
		return path.Join(c.dir, rest)
	}
	return place
}

// hasAlias reports whether "paths" claims a specifier for the project.
func (c *config) hasAlias(specifier string) bool {
	if c == nil || c.pathsDir == "" {
		return false
	}
	key, targets, _ := bestMatch(c.paths, specifier)
	return key != "" && key != "*" &&
		!slices.ContainsFunc(targets.Items(), func(t manifests.Value) bool { return strings.Contains(t.Text(), "node_modules") })
}

// aliased resolves a specifier through "paths" and "baseUrl".
func (i Importer) aliased(specifier string) resolve.FileID {
	c := i.config
	if c == nil {
		return resolve.NoFile
	}
	base := c.expand(c.baseURL)
	if c.pathsDir != "" {
		if key, targets, star := bestMatch(c.paths, specifier); key != "" {
			for _, target := range targets.Items() {
				place := strings.Replace(target.Text(), "*", star, 1)
				switch {
				case strings.HasPrefix(place, configDir):
					place = c.expand(place)
				case base != "":
					place = path.Join(base, place)
				default:
					place = path.Join(c.pathsDir, place)
				}
				if file := i.probe(place); file != resolve.NoFile {
					return file
				}
			}
		}
	}
	if base == "" {
		return resolve.NoFile
	}
	return i.probe(path.Join(base, specifier))
}
