package provider

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/artifacts/system"
	"github.com/goregraph/goregraph/artifacts/yamlfault"
)

// aliasFile is the workspace file, as it is read or applied.
type aliasFile struct{ system.Settings }

// MaxAliasFileBytes bounds the workspace file.
const MaxAliasFileBytes = 1 << 20

// ReadAliases reads the key "aliases" of a workspace file, which may be empty.
// Each entry is "name: service", or "service: [name, ...]".
func ReadAliases(file string, content []byte) (system.Settings, error) {
	aliases := aliasFile{system.Settings{File: file}}
	text, _ := analyzers.DecodeText(content)
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return aliases.Settings, nil
		} else if err != nil {
			return aliases.Settings, fmt.Errorf("%s: %s", file, yamlfault.Describe(err, text))
		}
		for _, root := range document.Content {
			if err := aliases.readRoot(root); err != nil {
				return aliases.Settings, err
			}
		}
	}
}

func (a *aliasFile) fault(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", a.File, line, fmt.Sprintf(format, args...))
}

// readRoot leaves other keys alone, since the file is first of all a marker with any content.
func (a *aliasFile) readRoot(root *yaml.Node) error {
	for i := 0; root.Kind == yaml.MappingNode && i+1 < len(root.Content); i += 2 {
		key, entries := root.Content[i], root.Content[i+1]
		switch lower := strings.ToLower(key.Value); {
		case key.Value != "aliases" && (strings.Contains(lower, "alias") || lower == "alises" || lower == "aliaes"):
			return a.fault(key.Line, "unknown key %q; did you mean aliases?", key.Value)
		case key.Value != "aliases" || entries.Tag == "!!null":
		case entries.Kind != yaml.MappingNode:
			return a.fault(entries.Line, `aliases must map each name to a service, as in "billing.example.com: billing"`)
		default:
			for k := 0; k+1 < len(entries.Content); k += 2 {
				if err := a.readEntry(entries.Content[k], entries.Content[k+1]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func isText(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag != "!!null" && strings.TrimSpace(node.Value) != ""
}

func (a *aliasFile) readEntry(key, value *yaml.Node) error {
	if value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	switch {
	case isText(key) && isText(value):
		return a.add(key, value.Value, "")
	case isText(key) && value.Kind == yaml.SequenceNode:
		for _, name := range value.Content {
			if err := a.add(name, key.Value, ""); err != nil {
				return err
			}
		}
		return nil
	case isText(key) && value.Kind == yaml.MappingNode:
		fields := map[string]string{}
		for i := 0; i+1 < len(value.Content); i += 2 {
			name := value.Content[i]
			if name.Value != "service" && name.Value != "path" || !isText(value.Content[i+1]) {
				return a.fault(name.Line, "alias %q takes a service and a path, each as text; found %q", key.Value, name.Value)
			}
			fields[name.Value] = value.Content[i+1].Value
		}
		if fields["service"] != "" {
			return a.add(key, fields["service"], strings.TrimSuffix(path.Join("/", fields["path"]), "/"))
		}
	}
	return a.fault(key.Line, "alias %q needs the folder or name of a service", key.Value)
}

func (a *aliasFile) add(key *yaml.Node, service, base string) error {
	name := strings.Trim(strings.TrimSpace(key.Value), "${}")
	if _, rest, found := strings.Cut(name, "://"); found {
		name = strings.TrimSuffix(rest, "/")
	}
	if isName, _ := regexp.MatchString(`^[\w.-]+(:\d+)?$`, name); !isName || !isText(key) {
		// The text is not repeated, since a URL may hold credentials.
		return a.fault(key.Line, "an alias must be a host, a host and port, a service's name or a variable, without a path")
	}
	a.Aliases = append(a.Aliases, system.Alias{Name: name, Service: strings.TrimSpace(service), Base: base, Line: uint32(key.Line)})
	return nil
}

func (n *network) addAliases(settings system.Settings) error {
	a := aliasFile{settings}
	for _, entry := range a.Aliases {
		owner, err := n.serviceCalled(entry.Service)
		if err != nil {
			return a.fault(int(entry.Line), "alias %q: %v", entry.Name, err)
		}
		if known := n.hosts[byAlias][hostKey(entry.Name)]; len(known) > 0 {
			if known[0].node != owner || known[0].base != entry.Base {
				return a.fault(int(entry.Line), "alias %q is already given to %s on line %d", entry.Name, known[0].label, known[0].line)
			}
			continue
		}
		n.claimHost(byAlias, entry.Name, claim{node: owner, kind: "alias", file: a.File, line: entry.Line, base: entry.Base})
		// As a variable, it holds the host of the same name.
		n.variables[settingKey(entry.Name)] = []setting{{name: entry.Name, value: entry.Name, file: a.File}}
	}
	return nil
}

// serviceCalled finds a service by its folder, or by a name that only it has.
func (n *network) serviceCalled(name string) (*node, error) {
	if found := n.byDir[path.Clean(strings.ReplaceAll(name, `\`, "/"))]; found != nil {
		return found, nil
	}
	for _, claims := range [][]claim{n.modulesNamed(name), n.hosts[byApplicationName][hostKey(name)], n.hosts[byDeployment][hostKey(name)]} {
		if found := nodesOf(claims); len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return nil, fmt.Errorf("several services are called %q; give the folder of one: %s", name, labels(found))
		}
	}
	return nil, fmt.Errorf("no service is called %q; the services are %s", name, labels(n.nodes))
}

func labels(nodes []*node) string {
	const shown = 12
	var names []string
	for _, n := range nodes[:min(len(nodes), shown)] {
		names = append(names, n.label)
	}
	if len(nodes) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(nodes)-shown))
	}
	return strings.Join(names, ", ")
}
