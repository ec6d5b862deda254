// Package config owns goregraph.yml. It must not know how its settings are used.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/artifacts/output"
	"github.com/goregraph/goregraph/artifacts/yamlfault"
)

// FileName is the optional file in a project's root.
const FileName = "goregraph.yml"

const (
	maxConfigBytes = 1 << 20
	// Facts hold 32-bit offsets.
	maxFileSizeKB = 1 << 20
)

// Config is a project's settings. Paths and globs are clean and relative, with slashes.
type Config struct {
	Output            string
	Include, Exclude  []string
	MaxFileBytes      int64
	FollowSymlinks    bool
	UseGitignore      bool
	UpdateGitignore   bool
	EditorURLTemplate string
	// IsCompact leaves the bulk files out of the output.
	IsCompact bool
}

// Default returns the settings of a project without the file.
func Default() Config {
	return Config{Output: output.DefaultDir, MaxFileBytes: 512 << 10, UseGitignore: true, UpdateGitignore: true}
}

// Load reads the settings of the project at root.
func Load(root string) (Config, error) {
	name := filepath.Join(root, FileName)
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	} else if err != nil {
		return Config{}, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxConfigBytes {
		return Config{}, fmt.Errorf("%s: must be a regular file of at most %d bytes", name, maxConfigBytes)
	}
	raw, err := os.ReadFile(name)
	if err != nil {
		return Config{}, err
	}
	config, err := Parse(raw)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", name, err)
	}
	return config, nil
}

// GoreGraph reads the file line by line, so its users write things that YAML
// forbids: a bare glob as a list item, tabs for indentation, no space after a colon.
var (
	bareGlob    = regexp.MustCompile(`(?m)^( *- +|(?:include|exclude): +)((?:[*@!]|\{[^\s]*\}|\[[^\s,"']*\][^\s#])[^\s]*)`)
	leadingTabs = regexp.MustCompile(`(?m)^[ \t]*\t`)
	tightColon  = regexp.MustCompile(`(?m)^([a-z_]+):([^\s])`)
)

// parseYAML returns the file's one document, which may be empty.
func parseYAML(raw []byte) (*yaml.Node, error) {
	text, ok := analyzers.DecodeText(raw)
	if !ok {
		return nil, errors.New("not a text file")
	}
	text = leadingTabs.ReplaceAll(mendCheck(text), []byte("  "))
	text = tightColon.ReplaceAll(text, []byte("$1: $2"))
	text = bareGlob.ReplaceAll(text, []byte("$1'$2'"))
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for _, into := range []*yaml.Node{&document, &second} {
		if err := decoder.Decode(into); err != nil && !errors.Is(err, io.EOF) {
			return nil, errors.New(yamlfault.Describe(err, text))
		}
	}
	if len(second.Content) > 0 && !isNull(second.Content[0]) {
		return nil, fmt.Errorf("line %d: a second YAML document would not be read", second.Line)
	}
	return &document, nil
}

// Parse reads the file's content. An error names the line.
func Parse(raw []byte) (Config, error) {
	document, err := parseYAML(raw)
	if err != nil {
		return Config{}, err
	}
	config := Default()
	if len(document.Content) == 0 || isNull(document.Content[0]) {
		return config, nil
	}
	settings := document.Content[0]
	if settings.Kind != yaml.MappingNode {
		return Config{}, fmt.Errorf("line %d: expected lines of the form `key: value`", settings.Line)
	}
	seen := map[string]bool{}
	for i := 0; i < len(settings.Content); i += 2 {
		key := settings.Content[i]
		err := config.set(key.Value, settings.Content[i+1])
		if seen[key.Value] {
			err = errors.New("the key is given twice")
		}
		if err != nil {
			return Config{}, fmt.Errorf("line %d: %s: %w", key.Line, key.Value, err)
		}
		seen[key.Value] = true
	}
	return config, nil
}

func (c *Config) set(key string, value *yaml.Node) (err error) {
	if value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	switch key {
	case "version":
	case checkKey: // ParseCheck reads it, so that a rule neither fails a scan nor makes one stale
	case "output":
		c.Output, err = relativePath(value.Value)
		if first, _, _ := strings.Cut(c.Output, "/"); err == nil && (first == "." || strings.EqualFold(first, ".git")) {
			err = fmt.Errorf("%q must be a folder of its own inside the project", value.Value)
		}
	case "include":
		c.Include, err = globs(value)
	case "exclude":
		c.Exclude, err = globs(value)
	case "max_file_size_kb":
		size, parseErr := strconv.ParseInt(value.Value, 10, 64)
		if parseErr != nil || size < 1 || size > maxFileSizeKB {
			return fmt.Errorf("%q must be a whole number from 1 to %d", value.Value, maxFileSizeKB)
		}
		c.MaxFileBytes = size << 10
	case "follow_symlinks":
		c.FollowSymlinks, err = boolean(value)
	case "use_gitignore":
		c.UseGitignore, err = boolean(value)
	case "update_gitignore":
		c.UpdateGitignore, err = boolean(value)
	case "index":
		if c.IsCompact = value.Value == "compact"; !c.IsCompact && value.Value != "full" {
			err = fmt.Errorf("%q must be full or compact", value.Value)
		}
	case "editor_url_template":
		if c.EditorURLTemplate = value.Value; !strings.Contains(value.Value, "{file}") {
			err = fmt.Errorf("%q must contain {file}", value.Value)
		}
	default:
		err = errors.New("unknown key; the keys are version, output, index, include, exclude, max_file_size_kb, " +
			"follow_symlinks, use_gitignore, update_gitignore, editor_url_template and check")
	}
	return err
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }

func boolean(value *yaml.Node) (bool, error) {
	switch strings.ToLower(value.Value) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q must be true or false", value.Value)
}

// A backslash before a letter, a star or the end is Windows' separator; before
// a bracket it is an escape.
var windowsSeparator = regexp.MustCompile(`\\([^\[\]{}?]|$)`)

func relativePath(text string) (string, error) {
	clean := path.Clean(windowsSeparator.ReplaceAllString(text, "/$1"))
	if text == "" || path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../") || len(clean) > 1 && clean[1] == ':' {
		return "", fmt.Errorf("%q must be a relative path inside the project", text)
	}
	return clean, nil
}

func globs(value *yaml.Node) ([]string, error) {
	items := value.Content
	switch {
	case isNull(value):
	case value.Kind == yaml.ScalarNode:
		items = []*yaml.Node{value}
	case value.Kind != yaml.SequenceNode:
		return nil, errors.New("must be a list of paths or globs")
	}
	var patterns []string
	for _, item := range items {
		if item.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("the item on line %d must be a path or a glob; put it in quotes", item.Line)
		}
		// As in an ignore file, a leading slash means the project's root.
		pattern, err := relativePath(strings.TrimPrefix(item.Value, "/"))
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(pattern, "!") {
			return nil, fmt.Errorf("%q: negation works only in .gitignore", item.Value)
		}
		if !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("%q is not a valid glob", item.Value)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}
