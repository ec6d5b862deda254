package link

import (
	"iter"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

type starKey struct {
	*unit
	name string
}

// starSource is the unit that exports a name behind "export *". Without one,
// opaque are the starred expressions that are no plain ES module of the project.
type starSource struct {
	*unit
	opaque []exprKey
}

// starredExport does not read the modules that it passes over. The outline of the
// first stands for where the stars lead, and the exportTable for who has the name.
func (e *evaluator) starredExport(u *unit, name string, meaning model.Meaning) place {
	e.reads.Entry(u.keyOf(exportTable, name))
	cached, known := e.starred.Load(starKey{u, name})
	if !known {
		cached = e.searchStars(u, name)
		e.starred.Store(starKey{u, name}, cached)
	}
	source := cached.(starSource)
	if source.unit != nil {
		e.readOutline(source.unit)
		return source.ownExport(name, meaning)
	}
	var found place
	for _, star := range source.opaque {
		e.readOutline(star.unit)
		next := e.exportOf(e.eval(star.unit, star.expr), name, meaning)
		if next.isDeclared() {
			return next
		}
		if !found.exists() || next.value == unknown {
			found = next
		}
	}
	return found
}

func (r *resolver) searchStars(start *unit, name string) (source starSource) {
	key := start.keyOf(exportTable, name)
	exporters := r.index.under(key)
	for star, target := range r.starsFrom(start) {
		if target == resolve.NoFile {
			source.opaque = append(source.opaque, star)
		} else if exporters.has(key, r.placeOf(target)) && r.unitOf(target).ownExport(name, model.Any).exists() {
			return starSource{unit: r.unitOf(target)}
		}
	}
	return source
}

// starsFrom yields each star behind a unit, the nearest first, with its plain ES module or NoFile.
// It needs only those units that have stars.
func (r *resolver) starsFrom(start *unit) iter.Seq2[exprKey, resolve.FileID] {
	return func(yield func(exprKey, resolve.FileID) bool) {
		seen := map[resolve.FileID]bool{start.id: true}
		for queue := []resolve.FileID{start.id}; len(queue) > 0; queue = queue[1:] {
			u := r.unitOf(queue[0])
			for _, star := range u.exportAll {
				target := r.starTarget(exprKey{u, star})
				if !yield(exprKey{u, star}, target) {
					return
				}
				if target != resolve.NoFile && r.traits[r.placeOf(target)]&hasStars != 0 && !seen[target] {
					seen[target] = true
					queue = append(queue, target)
				}
			}
		}
	}
}

func (r *resolver) starTarget(star exprKey) resolve.FileID {
	x := &star.Exprs[star.expr]
	if to, known := star.modules[x.Name]; known && x.Kind == model.Module {
		if at := r.placeOf(to.file); at >= 0 && r.traits[at]&exportsWhole == 0 {
			return to.file
		}
	}
	return resolve.NoFile
}

func (r *resolver) digestOfStars(u *unit) (digest resolve.Digest) {
	if len(u.exportAll) > 0 {
		for star, target := range r.starsFrom(u) {
			digest = digest.With(star.identity).With(r.project.Identity(target))
		}
	}
	return digest
}
