package java

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// SameOutline implements resolve.Tracker. All else that others see of a file is in its entries,
// so the outline only says which of the symbols of one name a link means.
func (r *resolver) SameOutline(file resolve.FileID, before *facts.File) bool {
	return slices.Equal(nesting(before), nesting(r.units[file].File))
}

func nesting(file *facts.File) (depths []int) {
	u := unit{File: file}
	for id := range file.Decls {
		if file.Decls[id].Is(facts.Listed) {
			depths = append(depths, u.depthOf(facts.DeclID(id)))
		}
	}
	return depths
}

// Describe implements resolve.Tracker.
func (r *resolver) Describe(file resolve.FileID, out *resolve.Offers) {
	u := r.units[file]
	if r.shelf != nil {
		r.shelf.complete(u)
	}
	// inner is what evaluating the file's expressions starts from.
	inner := withType(withTypes(u.place, u.imports.resolved, (*class).shaped), u.object, (*class).shaped)
	for _, pkg := range u.imports.fromModules {
		inner = inner.Text(pkg)
	}
	members, names := resolve.Digest(0), u.place
	for _, c := range u.classes {
		own := c.digestMembers()
		if inner = inner.With(c.shaped()).With(own); !c.isHidden {
			members = members.With(own)
			out.Add(resolve.KeyOf(classTable, c.name), c.shape)
		}
		if c.isTopLevel() {
			names = names.Text(c.name)
		}
	}
	out.Add(u.key(membersTable), members)
	out.Add(resolve.KeyOf(packageTable, u.pkg), names)
	out.Add(rosterKey, u.identity)
	if out.Own = inner.With(r.layout); r.web != nil {
		out.Add(resolve.BodyKey(u.identity), inner)
		describeForWeb(u, out)
	}
}

func (c *class) digestMembers() resolve.Digest {
	u, d := c.unit, c.identity
	var fields resolve.Digest
	for name, f := range c.fields {
		fields += withType(resolve.Digest(f.decl.Flags).Text(name), f.typ, (*class).shaped)
	}
	for _, component := range u.DeclList(c.decl.Params) {
		d = d.Text(u.Name(component))
	}
	for _, m := range c.routines {
		d = withBounds(d.Text(m.simpleName()).Number(int(m.decl.Kind)).Number(int(m.decl.Flags)).Flag(m.variadic), m.typeParams, (*class).shaped)
		d = withType(withTypes(d, m.params, (*class).shaped), m.result, (*class).shaped)
	}
	return d.With(fields)
}

// Differences implements resolve.Differ for the names of methods.
func (r *resolver) Differences(file resolve.FileID, before *facts.File) (keys []resolve.Key) {
	for name := range methodNamesOf(r.units[file].File) {
		keys = append(keys, resolve.KeyOf(lackingTable, name))
	}
	if before == nil {
		return append(keys, rosterKey)
	}
	for name := range methodNamesOf(before) {
		if !r.methodNames.has(name) {
			keys = append(keys, resolve.KeyOf(presentTable, name))
		}
	}
	return keys
}

// layoutOf digests the modules, and what else is settled for the whole project and seldom changes.
// With the build files and settings, it decides on all of the web index that no file offers.
func (r *resolver) layoutOf(modules []*module) (d resolve.Digest) {
	ranks := func(classPath map[*module]int) (sum resolve.Digest) {
		for used, rank := range classPath {
			sum += resolve.Digest(rank).Text(used.dir)
		}
		return sum
	}
	for _, m := range modules {
		d += ranks(m.classPath).With(ranks(m.testClassPath)).Text(m.dir).Flag(m.declared).Flag(r.web != nil && r.web.declared[m].isApplication)
	}
	// The library table looks for its names in these packages, in this order.
	for _, pkg := range r.modulePackages["java.base"] {
		if slices.ContainsFunc(r.all[len(r.units):], func(u *unit) bool { return u.pkg == pkg }) {
			d = d.Text(pkg)
		}
	}
	return d.Flag(r.web != nil)
}
