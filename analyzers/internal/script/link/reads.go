package link

import (
	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// What an evaluator looks at is recorded where it passes from one unit to another:
//
//   - A value or a place names a unit only after readOutline, and leads to no
//     more of it than outlineOf spells.
//   - A term names a unit only after readBody.

// recorder takes the keys of what is read: a Link's Reads, or the passReads.
type recorder interface{ Entry(resolve.Key) }

// The tables of the whole project.
const (
	globalTable byte = iota + 1
	sharedTable
	writeTable
	exportTable
	libraryTable
	builtinTable
	importTable
	// Only the passReads have the keys of these.
	wrapperTable
	implementerTable
	nearTable
	frameworkTable
)

// builtinsKey stands for what the project merges into the built-in types.
var builtinsKey = resolve.KeyOf(builtinTable, "")

// importKey stands for where a specifier of a unit leads.
func (u *unit) importKey(specifier facts.Str) resolve.Key {
	return u.identity.Number(int(importTable)).Text(u.Str(specifier)).Key()
}

func (e *evaluator) readOutline(u *unit) {
	if e.readsBodies {
		e.readBody(u)
	} else if u != e.asker && u != e.builtins {
		e.reads.Entry(resolve.OutlineKey(u.identity))
	}
}

func (e *evaluator) readBody(u *unit) {
	if u != e.lastBody && u != e.asker && u != e.builtins {
		e.lastBody = u
		e.reads.Entry(resolve.OutlineKey(u.identity))
		e.reads.Entry(resolve.BodyKey(u.identity))
	}
}

// visit returns the unit of a file for a look at its outline, or nil if it is no script.
func (e *evaluator) visit(file resolve.FileID) *unit {
	u := e.unitOf(file)
	if u != nil {
		e.readOutline(u)
	}
	return u
}

// open returns the unit of a file for a look at all of it, or nil if it is no script.
func (e *evaluator) open(file resolve.FileID) *unit {
	u := e.unitOf(file)
	if u != nil {
		e.readBody(u)
	}
	return u
}

// passReads is what the passes over the whole project depend on, besides the files that a
// patch can pass over again. A key that it claims in vain costs the whole tables.
type passReads resolve.Filter

func newPassReads(files int) passReads { return passReads(resolve.NewFilter(128 + files)) }

// Entry implements recorder, for any number of goroutines.
func (p *passReads) Entry(key resolve.Key) {
	resolve.Filter(*p).Add(resolve.Digest(0).Number(int(key)))
}

func (p passReads) has(key resolve.Key) bool {
	return resolve.Filter(p).MayHave(resolve.Digest(0).Number(int(key)))
}

// passEvaluator returns an evaluator for a pass over the whole project. What it reads of the
// asker, which may be nil, is not recorded: replay must do that work again for an edited file.
func (r *resolver) passEvaluator(asker *unit) *evaluator { return newEvaluator(r, asker, &r.passReads) }

// involve says that the passes cannot be skipped once a file is edited.
func (r *resolver) involve(u *unit) { r.passReads.Entry(resolve.BodyKey(u.identity)) }
