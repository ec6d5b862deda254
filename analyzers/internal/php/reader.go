package php

import (
	"unicode/utf8"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// reader is the only way from one file to another, and records each step. Whoever
// has a symbol from it may look at that file's outline, and whoever has a class at
// those of its ancestors. While the tables are built, it records nothing.
type reader struct {
	*resolver
	reads *resolve.Reads
}

// The tables whose entries a Link reads. The first are the kinds of name.
const (
	usersTable = byte(nameKinds) + 1 + iota
	valuesTable
	routerTable
	routeNameTable
)

var routerKey = resolve.KeyOf(routerTable, "")

// globalKey goes by the end of a folded name, which tells nearly all apart and takes no allocation.
func globalKey[Text string | []byte](kind nameKind, folded Text) resolve.Key {
	const length = 32
	return resolve.KeyOf(byte(kind)+1, string(folded[max(len(folded)-length, 0):]))
}

func (r *resolver) usersKey(trait *class) resolve.Key {
	return resolve.Digest(usersTable).With(r.classDigest(trait)).Key()
}

// valuesKey stands for all that valueIn leads to in a file.
func (r *resolver) valuesKey(file resolve.FileID) resolve.Key {
	return resolve.Digest(valuesTable).With(r.Identity(file)).Key()
}

func (n routeName) key() resolve.Key {
	return resolve.Digest(routeNameTable).Text(n.application).Text(n.name).Key()
}

// declared returns the declarations of a global name, for lookup to choose from.
func (r reader) declared(kind nameKind, name string) []resolve.Symbol {
	var buffer [128]byte
	folded := appendFolded(buffer[:0], kind, name)
	r.reads.Entry(globalKey(kind, folded))
	return r.globals[kind][string(folded)]
}

// appendFolded is foldName without its allocation.
func appendFolded(out []byte, kind nameKind, name string) []byte {
	start := len(out)
	out = append(out, name...)
	for i, char := range out[start:] {
		if char >= utf8.RuneSelf || kind == constantKind {
			return append(out[:start], foldName(kind, name)...)
		}
		if 'A' <= char && char <= 'Z' {
			out[start+i] = char - 'A' + 'a'
		}
	}
	return out
}

func (r reader) class(s resolve.Symbol) *class {
	c := r.units[s.File].class(s.Decl)
	r.meet(c)
	return c
}

// meet records all the classes to which one leads, but for the users of a trait.
func (r reader) meet(c *class) {
	if r.reads == nil {
		return
	}
	if len(c.ancestry) == maxAncestors {
		r.reads.Anything() // its supertypes lead beyond the ancestry
	}
	for _, ancestor := range c.ancestry {
		r.reads.Outline(ancestor.File)
		for _, x := range ancestor.excluded {
			if x.trait != nil {
				for _, used := range x.trait.ancestry {
					r.reads.Outline(used.File)
				}
			}
		}
	}
}

// usersOf returns the classes that use a trait.
func (r reader) usersOf(c *class) []*class {
	if c.decl.Kind != facts.Trait {
		return nil
	}
	r.reads.Entry(r.usersKey(c))
	for _, user := range c.users {
		r.meet(user)
	}
	return c.users
}

// valueIn returns what is assigned to a field or a constant, or what a function returns.
func (r reader) valueIn(decl resolve.Symbol) facts.ExprID {
	d := r.Decl(decl)
	if !givesThis(r.Files[decl.File].File, d) {
		r.reads.Entry(r.valuesKey(decl.File))
	}
	return d.Value
}

// givesThis tells the one value that is part of an outline, since every call of a method with a class as its result asks for it.
func givesThis(f *facts.File, d *facts.Decl) bool { return f.Exprs[d.Value].Kind == facts.This }

// frameOf opens all of a function's file.
func (r reader) frameOf(function resolve.Symbol, this *class) *frame {
	r.reads.Body(function.File)
	return &frame{Symbol: function, source: r.Files[function.File].File, this: this}
}

func (r reader) hasRouter() bool {
	r.reads.Entry(routerKey)
	return r.routes != nil
}

// pathsOf returns the paths of the routes with a name, in a project that has a router.
func (r reader) pathsOf(name routeName) []string {
	r.reads.Entry(name.key())
	return r.routes.paths[name]
}
