package java

import (
	"iter"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// census counts the project's methods by name, so that a patch can tell when the last one has gone.
type census struct {
	// known has a sorted line "name count" for each name of the last scan, and is searched as it lies.
	known string
	// added is what has come since, or gone if it is negative.
	added map[string]tally
}

type tally struct {
	count int32
	// last is the file that was counted last.
	last resolve.FileID
}

func isNamedMethod(decl *facts.Decl) bool { return decl.Kind == facts.Method && decl.Is(facts.Listed) }

// methodNamesOf yields the name of each method of a file.
func methodNamesOf(file *facts.File) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range file.Decls {
			if decl := &file.Decls[i]; isNamedMethod(decl) && !yield(file.Str(decl.Name)) {
				return
			}
		}
	}
}

// add counts each method of a version of a file so many times.
func (c *census) add(id resolve.FileID, version *facts.File, times int32) {
	for name := range methodNamesOf(version) {
		if count := c.added[name].count + times; count != 0 {
			c.added[name] = tally{count, id}
		} else {
			delete(c.added, name)
		}
	}
}

func (c *census) has(name string) bool {
	_, count, _ := splitAt(c.known, name)
	return count+int(c.added[name].count) > 0
}

// splitAt returns the lines before a name's, its count, and the lines after it.
func splitAt(lines, name string) (before string, count int, after string) {
	start := sort.Search(len(lines), func(at int) bool {
		other, _, _ := strings.Cut(lines[strings.LastIndexByte(lines[:at], '\n')+1:], " ")
		return other >= name
	})
	line, rest, _ := strings.Cut(lines[start:], "\n")
	if other, number, _ := strings.Cut(line, " "); other == name {
		count, _ = strconv.Atoi(number)
		return lines[:start], count, rest
	}
	return lines[:start], 0, lines[start:]
}

// String returns what the next scan has as known.
func (c *census) String() string {
	var out strings.Builder
	rest := c.known
	for _, name := range slices.Sorted(maps.Keys(c.added)) {
		before, count, after := splitAt(rest, name)
		out.WriteString(before)
		// No call has a half-typed name with a gap.
		if count, rest = count+int(c.added[name].count), after; count > 0 && !strings.ContainsAny(name, " \n") {
			out.WriteString(name + " " + strconv.Itoa(count) + "\n")
		}
	}
	return out.String() + rest
}
