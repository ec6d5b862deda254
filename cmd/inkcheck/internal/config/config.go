// Package config owns inkcheck.yml and the ranges of a check's settings. It checks
// their form, and must not know a story: names and types are checked after the compile.
package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/goregraph/goregraph/analyzers/ink"
	"github.com/goregraph/goregraph/artifacts/report"
	"github.com/goregraph/goregraph/artifacts/yamlfault"
	"github.com/goregraph/goregraph/cmd/inkcheck/internal/story"
	"github.com/goregraph/goregraph/stages/explore"
)

// The file's name and version.
const (
	FileName      = "inkcheck.yml"
	SchemaVersion = 1
)

const maxBytes = 1 << 20

// Config is a valid file.
type Config struct {
	// Entrypoint is a slash path from the file's folder.
	Entrypoint string
	// Options are zero where the file is silent.
	Options explore.Options

	ci report.Object // as written
}

// Error lists every fault of a file, or of the rules in a request.
type Error struct {
	Subject string
	Faults  []string
}

func (e *Error) Error() string {
	return e.Subject + " is not valid:\n- " + strings.Join(e.Faults, "\n- ")
}

// Load reads a file and sees that its entrypoint exists. The error may be fs.ErrNotExist or an *Error.
func Load(name string) (*Config, error) {
	raw, err := story.ReadFile(name, maxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	c, faults := parse(raw, func(entrypoint string) bool {
		info, err := os.Stat(filepath.Join(filepath.Dir(name), filepath.FromSlash(entrypoint)))
		return err == nil && info.Mode().IsRegular()
	})
	if len(faults) > 0 {
		return nil, &Error{name, faults}
	}
	return c, nil
}

func parse(raw []byte, exists func(entrypoint string) bool) (*Config, []string) {
	text, ok := ink.DecodeText(raw)
	if !ok {
		return nil, []string{"root: the file is not text"}
	}
	var documents [2]yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for i := range documents {
		if err := decoder.Decode(&documents[i]); err != nil && !errors.Is(err, io.EOF) {
			return nil, []string{"root: " + yamlfault.Describe(err, text)}
		}
	}
	r, c := &reader{}, &Config{}
	if second := documents[1].Content; len(second) > 0 && second[0].Tag != "!!null" {
		r.fail(at{"root", second[0]}, "a second document begins here; the file takes one")
	}
	top := at{"root", &yaml.Node{Kind: yaml.MappingNode}}
	if len(documents[0].Content) > 0 {
		top.node = documents[0].Content[0]
	}
	fields := r.mapping(top, "schemaVersion", "entrypoint", "ci?", "assertions?", "goals?")
	if version, ok := fields["schemaVersion"]; ok && scalar(version) != float64(SchemaVersion) {
		r.fail(version, "must be %d", SchemaVersion)
	}
	if entrypoint, ok := fields["entrypoint"]; ok {
		name, _ := scalar(entrypoint).(string)
		if c.Entrypoint, ok = CleanEntrypoint(name); !ok {
			r.fail(entrypoint, "must be the relative path of an .ink file inside the project")
		} else if !exists(c.Entrypoint) {
			r.fail(entrypoint, "there is no file %s", c.Entrypoint)
		}
	}
	r.rules(fields, &c.Options)
	if ci, ok := fields["ci"]; ok {
		r.ci(ci, c)
	}
	return c, r.sorted()
}

// CleanEntrypoint gives a path with slashes, if it names ink source inside its folder.
func CleanEntrypoint(name string) (string, bool) {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	hasDrive := len(name) > 2 && name[1:3] == ":/"
	return name, filepath.IsLocal(name) && !hasDrive && strings.EqualFold(path.Ext(name), ".ink")
}

func (r *reader) ci(ci at, c *Config) {
	keys := []string{"search?", "concurrency?", "strict?", "minRepro?"}
	for _, number := range Numbers {
		keys = append(keys, number.Key+"?")
	}
	fields, o := r.mapping(ci, keys...), &c.Options
	c.ci = report.Object{}
	for _, number := range Numbers {
		if value, ok := fields[number.Key]; ok {
			number.Set(o, r.integer(value, number.Min(), number.Max, ""))
			c.ci = c.ci.With(number.Key, scalar(value))
		}
	}
	for _, key := range []string{"search", "concurrency", "strict", "minRepro"} {
		value, ok := fields[key]
		if !ok {
			continue
		}
		switch c.ci = c.ci.With(key, scalar(value)); key {
		case "search":
			o.Search = r.word(value, Searches...)
		case "concurrency":
			if scalar(value) != "auto" {
				o.Concurrency = r.integer(value, 1, MaxConcurrency, "auto or ")
			}
		case "strict":
			o.Strict = r.boolean(value)
		case "minRepro":
			o.NoMinRepro = !r.boolean(value)
		}
	}
	r.clashes(fields, o)
}

// clashes finds the keys that cannot stand together. The search does the same once the flags are in.
func (r *reader) clashes(fields map[string]at, o *explore.Options) {
	isPortfolio, isShared := o.Search == "" || o.Search == explore.Portfolio, o.Search == explore.Shared || o.Search == explore.SharedVariable
	for _, clash := range []struct {
		holds      bool
		key, fault string
	}{
		{o.GoalStates > 0 && len(o.Goals) == 0, goalStatesKey, "needs a goal"},
		{cmp.Or(o.MaxStates, explore.DefaultStates)+o.GoalStates > explore.MaxStates, goalStatesKey, fmt.Sprint("with maxStates it must not exceed ", explore.MaxStates)},
		{o.Concurrency > 1 && (isShared || o.GoalStates > 0), "concurrency", "above 1 it needs search: portfolio and no goalMaxStates"},
		{o.MaxFrontierStates > 0 && isPortfolio, "maxFrontierStates", "needs search: shared or shared-variable"},
		{o.MaxFrontierMb > 0 && isPortfolio, "maxFrontierMb", "needs search: shared or shared-variable"},
	} {
		if clash.holds {
			r.fail(fields[clash.key], "%s", clash.fault)
		}
	}
}

// MarshalJSON writes the file's content.
func (c *Config) MarshalJSON() ([]byte, error) {
	object := report.Object{}.With("schemaVersion", SchemaVersion).With("entrypoint", c.Entrypoint)
	if c.ci != nil {
		object = object.With("ci", c.ci)
	}
	if len(c.Options.Assertions) > 0 {
		object = object.With("assertions", c.Options.Assertions)
	}
	if len(c.Options.Goals) > 0 {
		object = object.With("goals", c.Options.Goals)
	}
	return object.MarshalJSON()
}

// ReadRules sets the "assertions", "goals" and "goal" of a request that was read from JSON, by the rules of the file.
func ReadRules(request map[string]any, into *explore.Options) error {
	r, fields := &reader{}, map[string]at{}
	for _, key := range []string{"assertions", "goals", "goal"} {
		if value, ok := request[key]; ok {
			fields[key] = at{key, nodeOf(value)}
		}
	}
	r.rules(fields, into)
	if goal, ok := fields["goal"]; ok {
		into.Goals = append(into.Goals, r.goal(goal, map[string]bool{}))
	}
	if faults := r.sorted(); len(faults) > 0 {
		return &Error{"the request", faults}
	}
	return nil
}

func nodeOf(value any) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch value := value.(type) {
	case map[string]any:
		node.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, nodeOf(key), nodeOf(value[key]))
		}
	case []any:
		node.Kind = yaml.SequenceNode
		for _, item := range value {
			node.Content = append(node.Content, nodeOf(item))
		}
	case string:
		node.SetString(value)
	default:
		text, _ := json.Marshal(value) // a number, a boolean or null, which YAML spells alike
		node.Value = string(text)
	}
	return node
}
