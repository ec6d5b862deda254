package php

import (
	"bytes"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// Describe implements resolve.Tracker. A file's packages need no digest, since a change to a composer.json links all.
func (r *resolver) Describe(file resolve.FileID, out *resolve.Offers) {
	f, u := &r.Files[file], r.units[file]
	for _, g := range u.globals {
		// Composer finds a class by its exact spelling.
		out.Add(globalKey(g.kind, g.name), resolve.Digest(0).Text(f.Name(f.Decls[g.decl].Parent)).Text(f.Name(g.decl)))
	}
	// Includes decide between namesakes, also where another file evaluates a name of this one.
	for _, included := range u.includes {
		out.Shared = out.Shared.With(r.Identity(included))
	}
	for _, c := range u.classes {
		// An ancestry follows from the supertypes of its members, which meet records.
		for _, s := range c.supers {
			out.Shared = out.Shared.With(r.classDigest(s.class)).Flag(s.name != "")
		}
		for _, x := range c.excluded {
			out.Shared = out.Shared.With(r.classDigest(x.trait))
		}
		var users resolve.Digest
		for _, user := range c.users {
			users = users.With(r.classDigest(user))
		}
		if len(c.users) > 0 {
			out.Add(r.usersKey(c), users)
		}
	}
	if r.reportsRoutes(file) {
		r.routes.describe(out)
	}
}

// classDigest names a class, which may be nil, by its file and its place among the classes there.
func (r *resolver) classDigest(c *class) resolve.Digest {
	if c == nil {
		return 0
	}
	return r.Identity(c.File).Number(c.ordinal)
}

// describe offers the result of the replay, so what that reads needs no record.
func (t *routeTable) describe(out *resolve.Offers) {
	out.Findings = &web.Findings{Routes: t.routes, Unsupported: t.unread}
	out.Add(routerKey, 0)
	for name, paths := range t.paths {
		var digest resolve.Digest
		for _, path := range paths {
			digest = digest.Text(path)
		}
		out.Add(name.key(), digest)
	}
}

// SameOutline implements resolve.Tracker.
func (r *resolver) SameOutline(file resolve.FileID, before *facts.File) bool {
	return bytes.Equal(outlineOf(before, givesThis), outlineOf(r.Files[file].File, givesThis))
}

// Differences implements resolve.Differ. A file's values are compared as one, since they share expressions.
func (r *resolver) Differences(file resolve.FileID, before *facts.File) []resolve.Key {
	all := func(*facts.File, *facts.Decl) bool { return true }
	if before != nil && bytes.Equal(outlineOf(before, all), outlineOf(r.Files[file].File, all)) {
		return nil
	}
	return []resolve.Key{r.valuesKey(file)}
}

// outlineOf spells the classes, members, functions and constants of a file, with their types and some of their values.
func outlineOf(f *facts.File, showsValue func(*facts.File, *facts.Decl) bool) []byte {
	outline := facts.Outline{
		File: f, OnName: func(string) {},
		ShowsHeading: func(*facts.Decl) bool { return true },
		ShowsValue:   func(d *facts.Decl) bool { return showsValue(f, d) },
	}
	for id := range f.Decls {
		// The others count only where something names them.
		if kind := f.Decls[id].Kind; kind != facts.Lambda && kind != facts.Param && kind != facts.TypeParam {
			outline.AddDecl(facts.DeclID(id))
		}
	}
	return outline.Text
}
