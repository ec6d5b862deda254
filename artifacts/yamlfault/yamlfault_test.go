package yamlfault

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestAnUnseenCauseIsNamed(t *testing.T) {
	for text, ending := range map[string]string{
		"a:\n  b:\u00a01\n  c: 2\n": "takes for a letter",
		"a:\n\tb: 1\n":              "not tabs",
		"```yaml\na: 1\n```\n":      "around the file",
		"a: [\n":                    "node content",
	} {
		err := yaml.Unmarshal([]byte(text), new(yaml.Node))
		if got := Describe(err, []byte(text)); !strings.HasSuffix(got, ending) || strings.HasPrefix(got, "yaml:") {
			t.Errorf("%q: %s", text, got)
		}
	}
}
