package java

import (
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// census counts the project's methods by name, so that a patch can tell when the last one has gone.
type census struct {
	// known has a sorted line "name count" for each name of the last scan, and is searched as it lies.
	known string
	// added is what has come since, or gone if it is negative.
	added map[string]int
}

func isNamedMethod(decl *facts.Decl) bool { return decl.Kind == facts.Method && decl.Is(facts.Listed) }

// add counts each method of a file so many times.
func (c *census) add(file *facts.File, times int) {
	for i := range file.Decls {
		if decl := &file.Decls[i]; isNamedMethod(decl) {
			if c.added[file.Str(decl.Name)] += times; c.added[file.Str(decl.Name)] == 0 {
				delete(c.added, file.Str(decl.Name))
			}
		}
	}
}

func (c *census) has(name string) bool {
	_, count, _ := splitAt(c.known, name)
	return count+c.added[name] > 0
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
		if count, rest = count+c.added[name], after; count > 0 && !strings.ContainsAny(name, " \n") {
			out.WriteString(name + " " + strconv.Itoa(count) + "\n")
		}
	}
	return out.String() + rest
}
