// Package yamlfault words the syntax errors of the YAML files that users write.
// It must not know what any of them holds.
package yamlfault

import (
	"bytes"
	"strings"
)

// Describe returns the parser's message, with the likely cause where an editor does not show that.
func Describe(err error, text []byte) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	switch {
	case bytes.ContainsRune(text, '\u00a0'):
		return message + "; the file has a no-break space, which YAML takes for a letter"
	case bytes.Contains(text, []byte("\n\t")):
		return message + "; indent with spaces, not tabs"
	case bytes.HasPrefix(text, []byte("```")):
		return message + "; remove the Markdown fence around the file"
	}
	return message
}
