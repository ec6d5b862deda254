package analyzers

import (
	"bytes"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/panics"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// Change is a file that differs from the one that was linked earlier. One whose
// analyzer has changed counts as removed and added.
type Change struct {
	Path     string
	Analyzer Analyzer
	// Edited is nil for a file that was added or removed.
	Edited *Edit
}

// Edit is a change of content.
type Edit struct {
	// Index is the file's place among the inputs, where it has its new facts.
	Index int
	// Before returns the earlier facts, or nil if they are lost.
	Before func() *Facts

	before *Facts
}

// Relink prepares to link only the files whose links the changes may alter; see
// Pending. Inputs need facts only where they have changed: load is called,
// concurrently, for any others that are needed.
//
// A change to a source file relinks it and the files that read what has changed, or looked for it
// in vain. A change to any other file relinks each language that looked it up, whether or not it was there.
func Relink(inputs []Input, changes []Change, earlier *Memory, load func(index int) *Facts, each func(count int, work func(i int))) *Linker {
	l := newBlankLinker(inputs, each, func(input *Input) bool { return input.Analyzer.dialect != nil })
	l.earlier, l.patched = &Memory{maps.Clone(earlier.languages)}, map[resolve.FileID]File{}
	fetch := func(files ...resolve.FileID) {
		files = slices.DeleteFunc(slices.Clone(files), func(file resolve.FileID) bool { return l.project.Files[file].File != blankFacts })
		work := func(i int) {
			if found := inputs[files[i]].Facts; found != nil {
				l.admit(files[i], found)
			} else {
				l.admit(files[i], load(int(files[i])))
			}
		}
		if len(files) == 1 {
			work(0)
		} else if len(files) > 1 {
			each(len(files), work)
		}
	}
	changes = slices.Clone(changes)
	each(len(changes), func(i int) {
		if edit := changes[i].Edited; edit != nil && changes[i].Analyzer.dialect != nil {
			if edit.before = edit.Before(); sameFacts(edit.before, inputs[edit.Index].Facts) {
				changes[i] = Change{}
			}
		}
	})
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c == Change{} })
	stale := l.patchOrCondemn(changes, fetch)
	var needed []resolve.FileID
	for i := range inputs {
		analyzer := inputs[i].Analyzer
		if _, isPatched := l.patched[resolve.FileID(i)]; isPatched {
			l.pending = append(l.pending, i)
		}
		if slices.ContainsFunc(stale, func(r *relinking) bool { return sees(r.family, analyzer) }) {
			needed = append(needed, resolve.FileID(i))
		}
	}
	for _, change := range changes {
		if family := change.Analyzer.family; family == nil || family.NewResolver == nil {
			if file := l.project.Find(change.Path); file != resolve.NoFile && inputs[file].Analyzer == change.Analyzer {
				if l.pending = append(l.pending, int(file)); family != nil {
					needed = append(needed, file)
				}
			}
			l.manifestsChanged = l.manifestsChanged || family != nil || change.Edited == nil
		} else if change.Edited == nil {
			l.manifestsChanged = true // a build may look for any path
		}
	}
	for family, files := range l.members {
		if l.manifestsChanged && family.NewResolver == nil {
			needed = append(needed, files...)
		}
	}
	slices.Sort(needed)
	fetch(slices.Compact(needed)...)
	for _, r := range stale {
		r.rebuild()
	}
	slices.Sort(l.pending)
	l.pending = slices.Compact(l.pending)
	return l
}

// Pending returns the files that must be linked after Relink, in order. The
// earlier links of all others hold.
func (l *Linker) Pending() []int { return l.pending }

// KeepsBuilds reports whether what Builds returned earlier holds after Relink.
// Builds may then not be called.
func (l *Linker) KeepsBuilds() bool { return l.earlier != nil && !l.manifestsChanged }

func sameFacts(a, b *Facts) bool {
	if a == nil || b == nil {
		return false
	}
	first, _ := a.AppendBinary(nil)
	second, _ := b.AppendBinary(nil)
	return bytes.Equal(first, second)
}

// patchOrCondemn links what can be linked without a language's whole tables, and returns the
// languages that need those. One without changes must link all its files.
func (l *Linker) patchOrCondemn(changes []Change, fetch func(...resolve.FileID)) (stale []*relinking) {
	resolved := slices.DeleteFunc(slices.Clone(languages), func(family *resolve.Language) bool { return family.NewResolver == nil })
	// A language that reads another comes last, since an edit of that one's bodies does not concern it.
	slices.SortStableFunc(resolved, func(a, b *resolve.Language) int { return len(a.Reads) - len(b.Reads) })
	for _, family := range resolved {
		r := &relinking{Linker: l, family: family}
		isOwn := func(c Change) bool { return c.Analyzer.family == family }
		for _, c := range changes {
			if isOwn(c) {
				r.changes = append(r.changes, c)
			}
		}
		known, wasLinked := l.earlier.languages[nameOf(family)]
		switch {
		case len(l.members[family]) == 0:
			delete(l.earlier.languages, nameOf(family))
		case !wasLinked || slices.ContainsFunc(changes, func(c Change) bool { return known.concernsAll(family, c) }):
			r.changes, stale = nil, append(stale, r)
		case len(r.changes) == 0:
		case !r.patch(fetch):
			stale = append(stale, r)
		case r.keepsOutlines:
			changes = slices.DeleteFunc(slices.Clone(changes), isOwn)
		}
	}
	return stale
}

// concernsAll reports whether a language has looked at a changed file in a way that no trail tells.
func (known *recollection) concernsAll(family *resolve.Language, c Change) bool {
	name, isOwn := c.Analyzer.Name(), c.Analyzer.family == family
	if c.Edited == nil {
		return known.OfLinks.SawPath(c.Path, name) || !isOwn && known.OfTables.SawPath(c.Path, name)
	}
	return !isOwn && sees(family, c.Analyzer) && (known.OfTables.SawFacts(c.Path, name) || known.OfLinks.SawFacts(c.Path, name))
}

// rebuild builds the language's tables, and adds the files that are concerned to those pending.
func (r *relinking) rebuild() {
	r.buildTables(r.family)
	files, known := r.members[r.family], r.earlier.languages[nameOf(r.family)]
	all := make([]int, len(files))
	for place := range all {
		all[place] = place
	}
	places := all
	if tracker, ok := r.resolvers[files[0]].(resolve.Tracker); ok && r.changes != nil && known.Trails != nil &&
		panics.Try(func() { places = r.concerned(tracker, all, r.project.Each) }) == nil {
		r.views[r.family].Lookups = slices.Clone(known.OfLinks)
		for place, file := range files {
			r.Linker.trails[file] = r.trails[place]
		}
	}
	for _, place := range places {
		r.pending = append(r.pending, int(files[place]))
	}
}
