package shell

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// sourceGraph says which files source which.
type sourceGraph struct {
	sourced  map[resolve.FileID][]located // as File.Sites
	sourcers map[resolve.FileID][]resolve.FileID
}

// maxRounds bounds the chain of files through which a folder's variable is passed on.
const maxRounds = 4

// resolveSources works in rounds, since a path can use a variable of a file that
// another source command brings in. Each round reads the graph of the one before.
func (r *resolver) resolveSources() {
	sourcing := slices.DeleteFunc(slices.Clone(r.scripts), func(file resolve.FileID) bool {
		return len(r.project.Files[file].Sites) == 0
	})
	for range maxRounds {
		found := make([][]located, len(sourcing))
		r.project.Each(len(sourcing), func(i int) { found[i] = r.locateSources(sourcing[i]) })
		next := sourceGraph{map[resolve.FileID][]located{}, map[resolve.FileID][]resolve.FileID{}}
		changed := false
		for i, file := range sourcing {
			next.sourced[file] = found[i]
			changed = changed || !slices.EqualFunc(found[i], r.sourced[file], func(a, b located) bool {
				return a.guessed == b.guessed && slices.Equal(a.files, b.files)
			})
			for _, command := range found[i] {
				for _, target := range command.files {
					next.sourcers[target] = append(next.sourcers[target], file)
				}
			}
		}
		if r.sourceGraph = next; !changed {
			return
		}
	}
}

func (r *resolver) locateSources(file resolve.FileID) []located {
	source, around := &r.project.Files[file], &neighbourhood{reader: reader{resolver: r}, file: file}
	found := make([]located, len(source.Sites))
	for i, site := range source.Sites {
		pair, directive := &source.Exprs[site.Expr], ""
		for _, id := range source.ExprList(pair.Args) {
			directive = source.Str(source.Exprs[id].Name)
		}
		found[i] = around.locate(pair.X, directive)
	}
	return found
}

// closeness is how a file comes to run in the same shell as another.
type closeness uint8

const (
	apart closeness = iota
	// viaSourcer files source the file, or are sourced by one that does.
	viaSourcer
	viaGuess
	viaSource
)

// neighbourhood is the files that run in the same shell as one file. It is worked out on first use.
type neighbourhood struct {
	reader
	file  resolve.FileID
	files map[resolve.FileID]closeness
	// open says that one of them sources a file that was not found.
	open bool
	// sourcedAfter remembers, by line, the files that later source commands bring in.
	sourcedAfter map[uint32]map[resolve.FileID]closeness
	// chosen remembers what nearest found, by the first declaration of the name.
	chosen map[resolve.Symbol]choice
}

type choice struct {
	found []resolve.Symbol
	least closeness
}

// maxCandidates bounds the declarations that one name is bound to. The first in path order are kept.
const maxCandidates = 64

func (n *neighbourhood) explore() {
	if n.files != nil {
		return
	}
	n.files, n.chosen = map[resolve.FileID]closeness{}, map[resolve.Symbol]choice{}
	n.follow([]resolve.FileID{n.file}, viaSource)
	n.follow([]resolve.FileID{n.file}, viaGuess)
	above, seen := []resolve.FileID{n.file}, map[resolve.FileID]bool{n.file: true}
	for i := 0; i < len(above); i++ {
		for _, sourcer := range n.sourcersOf(above[i]) {
			if !seen[sourcer] {
				seen[sourcer], above = true, append(above, sourcer)
			}
		}
	}
	if len(above) > 1 {
		n.follow(above, viaSourcer)
	}
}

// follow gives a closeness to the files that those pending source, unless they are closer.
func (n *neighbourhood) follow(pending []resolve.FileID, how closeness) {
	seen := map[resolve.FileID]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		file := pending[0]
		if seen[file] {
			continue
		}
		seen[file], n.files[file] = true, max(n.files[file], how)
		for _, command := range n.sourcedBy(file) {
			n.open = n.open || len(command.files) == 0 || command.guessed
			if how != viaSource || !command.guessed {
				pending = append(pending, command.files...)
			}
		}
	}
}

// nearest returns the declarations in other files that are sourced, or else in
// those that share a sourcing file, and the least closeness among them.
func (n *neighbourhood) nearest(declared []resolve.Symbol) (found []resolve.Symbol, least closeness) {
	if len(declared) == 0 {
		return nil, apart
	}
	n.explore()
	known, seen := n.chosen[declared[0]]
	if !seen {
		known.found, known.least = n.choose(declared)
		n.chosen[declared[0]] = known
	}
	return known.found, known.least
}

func (n *neighbourhood) choose(declared []resolve.Symbol) (found []resolve.Symbol, least closeness) {
	for _, wanted := range [...]closeness{viaGuess, viaSourcer} {
		least = viaSource
		for _, symbol := range declared {
			if how := n.files[symbol.File]; how >= wanted && symbol.File != n.file {
				found, least = append(found, symbol), min(least, how)
			}
		}
		if len(found) > 0 {
			return found[:min(len(found), maxCandidates)], least
		}
	}
	return nil, apart
}

// in returns those of the declarations, which are in file order, that lie in one file.
func in(declared []resolve.Symbol, file resolve.FileID) []resolve.Symbol {
	byFile := func(symbol resolve.Symbol, file resolve.FileID) int { return int(symbol.File - file) }
	first, _ := slices.BinarySearchFunc(declared, file, byFile)
	end, _ := slices.BinarySearchFunc(declared, file+1, byFile)
	end = min(end, first+maxCandidates)
	return declared[first:end:end]
}
