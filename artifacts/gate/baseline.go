package gate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/goregraph/goregraph/artifacts/yamlfault"
)

const baselineVersion = 1

// MaxBaselineBytes bounds the baseline file.
const MaxBaselineBytes = 64 << 20

// Baseline is the findings that the user has accepted. It holds no line numbers, so it changes only when they do.
type Baseline struct {
	Version  int     `yaml:"version"`
	Accepted []entry `yaml:"accepted"`
}

type entry struct {
	ID   string `yaml:"id"`
	What string `yaml:"what,omitempty"`
	// Sites is how many call sites are accepted, if more than one.
	Sites int      `yaml:"sites,omitempty"`
	Parts []string `yaml:"parts,omitempty"`
	// Reason is the user's, and outlasts an update.
	Reason string `yaml:"reason,omitempty"`

	line uint32
}

func (e *entry) kind() string {
	kind, _, _ := strings.Cut(e.ID, ":")
	return kind
}

// ParseBaseline reads a baseline file that is UTF-8. An error names the line.
func ParseBaseline(text []byte) (*Baseline, error) {
	baseline := &Baseline{Version: baselineVersion}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(baseline)
	if baseline.Version != baselineVersion {
		return nil, fmt.Errorf("version %d is not known; this release reads version %d", baseline.Version, baselineVersion)
	} else if err != nil && !errors.Is(err, io.EOF) {
		plain := strings.NewReplacer("unmarshal errors: ", "", " not found in type gate.entry", " is not known", " not found in type gate.Baseline", " is not known")
		return nil, errors.New(plain.Replace(strings.Join(strings.Fields(yamlfault.Describe(err, text)), " ")))
	}
	var nodes struct{ Accepted []yaml.Node }
	if err := yaml.Unmarshal(text, &nodes); err != nil {
		return nil, err
	}
	nodes.Accepted = slices.DeleteFunc(nodes.Accepted, func(node yaml.Node) bool { return node.Tag == "!!null" })
	for i := range min(len(baseline.Accepted), len(nodes.Accepted)) {
		e := &baseline.Accepted[i]
		if e.line = uint32(nodes.Accepted[i].Line); !KindOf(e.kind()).IsSettable() || e.ID == e.kind() {
			return nil, fmt.Errorf("line %d: accepted[%d].id: %q is no finding ID", e.line, i, e.ID)
		}
	}
	return baseline, nil
}

// Len counts the entries.
func (b *Baseline) Len() int { return len(b.Accepted) }

// Encode returns the file's content.
func (b *Baseline) Encode() []byte {
	out := bytes.NewBufferString("# Findings that `goregraph check` accepts. `goregraph check --update-baseline` writes this file,\n# and keeps a `reason:` that you add to an entry.\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	_ = encoder.Encode(b) // strings and numbers, into memory
	return out.Bytes()
}

// acceptor judges findings by a baseline.
type acceptor struct {
	byID   map[string]*entry
	cycles map[string][][]string
}

func (b *Baseline) acceptor() acceptor {
	a := acceptor{map[string]*entry{}, map[string][][]string{}}
	for i := range b.Accepted {
		e := &b.Accepted[i]
		if a.byID[e.ID] = e; len(e.Parts) > 0 {
			a.cycles[e.kind()] = append(a.cycles[e.kind()], e.Parts)
		}
	}
	return a
}

func (a acceptor) accepts(finding *Finding) bool {
	e := a.byID[finding.ID]
	if finding.cycle != nil && len(a.cycles[finding.Kind]) > 0 && (e == nil || len(e.Parts) > 0) {
		return !finding.exceeds(a.cycles[finding.Kind], nil)
	}
	return e != nil && finding.Occurrences <= max(1, e.Sites)
}

// split sorts the entries by whether they apply to any of the findings. Without a base, one whose kind needs it may.
func (b *Baseline) split(findings []*Finding, hasBase bool) (applying, stale []entry) {
	ids, parts := map[string]bool{}, map[[2]string]bool{}
	for _, finding := range findings {
		ids[finding.ID] = true
		for _, part := range finding.Parts {
			parts[[2]string{finding.Kind, part}] = true
		}
	}
	for _, e := range b.Accepted {
		isInCycle := func(part string) bool { return parts[[2]string{e.kind(), part}] }
		if ids[e.ID] || slices.ContainsFunc(e.Parts, isInCycle) || !hasBase && KindOf(e.kind()).NeedsBase {
			applying = append(applying, e)
		} else {
			stale = append(stale, e)
		}
	}
	return applying, stale
}

// updated returns a baseline that accepts the findings, and keeps what still applies besides.
func (b *Baseline) updated(applying []entry, findings []*Finding) *Baseline {
	byID, byPart := map[string]entry{}, map[[2]string]entry{}
	for _, e := range applying {
		byID[e.ID] = e
		for _, part := range e.Parts {
			byPart[[2]string{e.kind(), part}] = e
		}
	}
	findings = slices.DeleteFunc(slices.Clone(findings), func(f *Finding) bool { return f.Kind == baselineStale || f.Kind == analysisFailed })
	reasons := map[string]string{}
	for _, finding := range findings { // a cycle that has grown or shrunk takes over its entry
		reasons[finding.ID] = byID[finding.ID].Reason
		for _, part := range finding.Parts {
			old := byPart[[2]string{finding.Kind, part}]
			reasons[finding.ID] = cmp.Or(reasons[finding.ID], old.Reason)
			delete(byID, old.ID)
		}
	}
	for _, finding := range findings {
		e := entry{ID: finding.ID, What: finding.Message, Parts: finding.Parts, Reason: reasons[finding.ID]}
		if finding.Occurrences > 1 {
			e.Sites = finding.Occurrences
		}
		byID[e.ID] = e
	}
	next := &Baseline{Version: b.Version, Accepted: []entry{}}
	for _, e := range byID {
		next.Accepted = append(next.Accepted, e)
	}
	slices.SortFunc(next.Accepted, func(a, b entry) int {
		return cmp.Or(cmp.Compare(rankOf(a.kind()), rankOf(b.kind())), strings.Compare(a.What, b.What), strings.Compare(a.ID, b.ID))
	})
	return next
}
