package story

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// topKey stands for the declarations of a name at the top of any file, and for the stories that hold them.
func topKey(name string) resolve.Key { return resolve.KeyOf(1, name) }

// Describe implements resolve.Tracker.
func (r *resolver) Describe(file resolve.FileID, out *resolve.Offers) {
	var stories resolve.Digest
	for _, entry := range r.entries[file] {
		stories = stories.With(r.project.Identity(entry))
	}
	source := &r.project.Files[file]
	for _, decl := range source.Decls[1:] {
		if decl.Parent == 0 {
			out.Add(topKey(source.Str(decl.Name)), stories)
		}
	}
	out.Own = stories
	for _, target := range r.included[file] {
		out.Own = out.Own.With(r.project.Identity(target))
	}
}

// SameOutline implements resolve.Tracker.
func (r *resolver) SameOutline(file resolve.FileID, before *facts.File) bool {
	now := &r.project.Files[file]
	return slices.EqualFunc(before.Decls, now.Decls, func(a, b facts.Decl) bool {
		return a.Kind == b.Kind && a.Flags == b.Flags && a.Parent == b.Parent && before.Str(a.Name) == now.Str(b.Name)
	})
}
