package golang

import (
	"maps"
	"slices"
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// A run can look only into the packages that its own imports, directly or not, and into
// those of a routingMethod. While they are as they were, so is its result. In a patch, where
// all outlines are as they were, it is enough that the functions on its trail are.

// reach is what the survey knows of one package, worked out on the first call.
type reach struct {
	// packages are itself and all that it imports.
	packages func() []*goPackage
	version  func() resolve.Digest
}

func (r *resolver) newReach(pkg *goPackage) reach {
	return reach{
		version: sync.OnceValue(func() resolve.Digest { return r.versionOf(pkg) }),
		packages: sync.OnceValue(func() []*goPackage {
			found, seen := []*goPackage{pkg}, map[*goPackage]bool{pkg: true}
			for i := 0; i < len(found); i++ {
				for _, imported := range found[i].imports {
					if !seen[imported] {
						seen[imported], found = true, append(found, imported)
					}
				}
			}
			return found
		}),
	}
}

// versionOf digests all that a run can read of a package.
func (r *resolver) versionOf(pkg *goPackage) resolve.Digest {
	version := pkg.identity.Text(pkg.path).Flag(pkg.isLibrary)
	for _, id := range pkg.files {
		file := &r.files[id]
		version = version.With(file.identity).With(resolve.Digest(file.Hash()))
		for _, imported := range file.imports {
			version = version.With(imported.digest())
		}
	}
	return version
}

// run is a result with what tells whether it still holds.
type run[T any] struct {
	Result T
	Basis  basis
}

type basis struct {
	Trail []fileTrail
	// Asked names the routing methods that the run has looked for.
	Asked []string
	// Reach digests all that the run could have read, and is zero if a patch made it.
	// Told digests what its round said of the files on its trail.
	Reach, Told resolve.Digest
}

// round is runs that are told the same of functions and places.
type round struct {
	*survey
	level   int
	follows map[symbol]bool
	// methods are those among the roots that a routingMethod may be, by name.
	methods       map[string][]symbol
	toldOfFile    map[resolve.Digest]resolve.Digest
	toldOfPackage map[*goPackage]resolve.Digest
	ofClosure     sync.Map
}

func (s *survey) newRound(level int, follows map[symbol]bool, waiting map[web.Place]bool) *round {
	k := &round{survey: s, level: level, follows: follows, toldOfFile: map[resolve.Digest]resolve.Digest{}, toldOfPackage: map[*goPackage]resolve.Digest{}}
	tell := func(file *sourceFile, told resolve.Digest) {
		k.toldOfFile[file.identity] += told
		k.toldOfPackage[file.pkg] += told
	}
	for function, isFollowed := range follows {
		tell(&s.files[function.File], s.identityOf(function).Flag(isFollowed))
	}
	for place := range waiting {
		tell(&s.files[place.File], s.files[place.File].identity.Number(int(place.Line)))
	}
	return k
}

func (r *resolver) identityOf(s symbol) resolve.Digest {
	return r.files[s.File].identity.Number(int(s.Decl)).Text(r.name(s))
}

func (k *round) keyOf(root symbol) resolve.Digest { return k.identityOf(root).Number(k.level) }

// closureOf digests a function with all that a run can reach from it.
func (k *round) closureOf(function symbol) resolve.Digest {
	own := k.files[function.File].pkg
	sum, isKnown := k.ofClosure.Load(own)
	if !isKnown {
		var all resolve.Digest
		for _, pkg := range own.reach.packages() {
			all += pkg.reach.version().With(k.toldOfPackage[pkg])
		}
		sum, _ = k.ofClosure.LoadOrStore(own, all)
	}
	return k.identityOf(function).With(sum.(resolve.Digest))
}

// answer digests what routingMethod finds under some names.
func (k *round) answer(names []string, describe func(symbol) resolve.Digest) (digest resolve.Digest) {
	for _, name := range names {
		if digest = digest.Text(name); len(k.methods[name]) == 1 {
			digest = digest.With(describe(k.methods[name][0]))
		}
	}
	return digest
}

func (k *round) reachOf(root symbol, b *basis) resolve.Digest {
	return k.closureOf(root).With(k.answer(b.Asked, k.closureOf))
}

func (k *round) toldOf(b *basis) resolve.Digest {
	told := k.answer(b.Asked, k.identityOf)
	for i := range b.Trail {
		told += k.toldOfFile[b.Trail[i].File]
	}
	return told
}

func (k *round) holds(root symbol, b *basis) bool {
	if k.patch == nil {
		return b.Reach == k.reachOf(root, b)
	}
	return b.Told == k.toldOf(b) && !slices.ContainsFunc(b.Trail, func(trail fileTrail) bool {
		id := k.byIdentity[trail.File]
		return k.patch.Before[id] != nil && trail.crosses(&k.files[id], k.patch.earlier[id])
	})
}

// recall returns the earlier run of each root, and the places of those that must be made again.
func recall[T any](k *round, results *resolve.Results[run[T]], roots []symbol) (runs []run[T], stale []int) {
	runs = make([]run[T], len(roots))
	holds := make([]bool, len(roots))
	k.each(len(roots), func(i int) {
		runs[i], holds[i] = results.Earlier(k.keyOf(roots[i]))
		holds[i] = holds[i] && k.holds(roots[i], &runs[i].Basis)
	})
	ahead := map[*goPackage]bool{}
	for i, root := range roots {
		if holds[i] {
			continue
		}
		if stale = append(stale, i); k.patch != nil {
			ahead[k.files[root.File].pkg] = true
			for _, trail := range runs[i].Basis.Trail {
				ahead[k.files[k.byIdentity[trail.File]].pkg] = true
			}
		}
	}
	k.loadAhead(ahead)
	return runs, stale
}

// Runs that read more files than this, and an eighth of the language's, are faster side by side on whole tables.
const mostSurveyedAlone = 1024

// loadAhead loads on all workers what the runs of a patch are likely to ask for one by one.
func (s *survey) loadAhead(packages map[*goPackage]bool) {
	var files []fileID
	for pkg := range packages {
		files = append(files, pkg.files...)
	}
	if len(files) > mostSurveyedAlone+len(s.own)/8 {
		panic("so many runs need the whole tables")
	} else if len(files) > 0 {
		s.load(files)
	}
}

// start returns a machine that has run a root, and which finish releases.
func (k *round) start(root symbol, fuel int) *machine {
	k.opened(k.files[root.File].pkg)
	m := k.newMachine(root, k.follows, fuel)
	if k.methods != nil {
		m.routingMethods, m.askedMethods = k.methods, map[string]bool{}
	}
	m.runRoot(root)
	return m
}

func finish[T any](k *round, root symbol, m *machine, result T) run[T] {
	defer m.release()
	// The result is kept, so the lines that it names count.
	web.Renumbered(result, func(file int32) int32 {
		m.trail.mark(wasRead|isCited, fileID(file))
		return file
	})
	b := basis{Trail: m.trail.byFile(), Asked: slices.Sorted(maps.Keys(m.askedMethods))}
	if b.Told = k.toldOf(&b); k.patch == nil {
		b.Reach = k.reachOf(root, &b)
	}
	return run[T]{result, b}
}

// keep saves the runs of a round for the next survey.
func keep[T any](k *round, results *resolve.Results[run[T]], roots []symbol, runs []run[T]) {
	for i, root := range roots {
		results.Keep(k.keyOf(root), runs[i])
		for _, trail := range runs[i].Basis.Trail {
			k.involved[trail.File] = true
		}
	}
}
