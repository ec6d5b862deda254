package java

import (
	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// The tables in which a look-up is recorded. Describe fills them.
const (
	// classTable has the classes of a simple name, nested or not, with their shapes.
	classTable byte = iota + 1
	// packageTable has the names of a package's classes.
	packageTable
	// lackingTable and presentTable have the names that no method has, and that some has. Differences
	// tells their changes, which spares each file an entry for each method.
	lackingTable
	presentTable
	// rosterTable has one entry, to which every file adds itself.
	rosterTable
	// membersTable has, by file, the fields, methods and constructors with their types.
	membersTable

	// marksTable has, by file, the names of its declarations and of their annotations.
	marksTable
	// wholeTable says whether any file imports a package whole.
	wholeTable
	// routersTable has, by file, the routers that others nest.
	routersTable
	// The rest have the parts of a module's setup; see webIndex.offer.
	guardsTable
	beansTable
	mountsTable
	mappersTable
	proxiesTable
)

var rosterKey = resolve.KeyOf(rosterTable, "")

// reader is the tables with the record of one Link, which is nil while they are built.
//
// Whoever holds a class may read its shape without a record, since every way to a class leads through
// a digest that has the shape: its name's, a member's, the file's own, or a setup's.
type reader struct {
	*resolver
	reads *resolve.Reads
}

// key names a file's entry in a table.
func (u *unit) key(table byte) resolve.Key { return u.identity.Key() - resolve.Key(table) }

// lookFor must come before a class is sought by its simple name.
func (r *reader) lookFor(name string) {
	if r.reads != nil {
		r.reads.Entry(resolve.KeyOf(classTable, name))
	}
}

// signed returns c with the types of its own and inherited members. Whatever
// reads fields, methods or constructors must take them from here.
func (r *reader) signed(c *class) *class {
	r.consult(c.unit)
	for _, t := range c.ancestors {
		if t.is(kindClass) {
			r.consult(t.class.unit)
		}
	}
	return c
}

func (r *reader) consult(u *unit) {
	if u.sign != nil {
		u.sign()
	}
	if !u.isLibrary() {
		r.reads.Entry(u.key(membersTable))
	}
}

// isMethodName reports whether the project has a method of a name.
func (r *reader) isMethodName(name string) bool {
	switch {
	case !r.methodNames.has(name):
		r.reads.Entry(resolve.KeyOf(lackingTable, name))
		return false
	case r.shelf == nil && r.district == nil:
		r.reads.Outline(r.methodNames.added[name].last)
	default:
		// A patch knows no file that has the name, so any that goes may take it along.
		r.reads.Entry(resolve.KeyOf(presentTable, name))
		r.reads.Entry(rosterKey)
	}
	return true
}

// annotationsOf returns a declaration's annotations. To read more than their names takes tracer.file.
func (f *tracer) annotationsOf(m *member) []facts.ExprID {
	f.reads.Entry(m.unit.key(marksTable))
	return m.unit.ExprList(m.decl.Annotations)
}

func (f *tracer) interfaceImportsFrom(c *class, prefix string) bool {
	f.reads.Entry(c.unit.key(marksTable))
	return c.unit.importsFrom(prefix)
}

func (f *tracer) isComposed(name string) bool {
	f.lookFor(name)
	return f.web.composed[name]
}

func (f *tracer) isImportedWhole(pkg string) bool {
	f.reads.Entry(resolve.KeyOf(wholeTable, pkg))
	return f.web.wholePackages[pkg]
}
