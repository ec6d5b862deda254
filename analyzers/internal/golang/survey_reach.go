package golang

import (
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// A run can look only into the packages that its own imports, directly or not, and into
// those of a routingMethod. While they are as they were, so is its result.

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

// runKeys names the runs of one round, which are told the same of functions and places.
type runKeys struct {
	*resolver
	told      map[*goPackage]resolve.Digest
	ofClosure sync.Map
}

func (r *resolver) newRunKeys(follows map[symbol]bool, waiting map[web.Place]bool) *runKeys {
	k := &runKeys{resolver: r, told: map[*goPackage]resolve.Digest{}}
	for s, isFollowed := range follows {
		k.told[r.files[s.File].pkg] += r.identityOf(s).Flag(isFollowed)
	}
	for place := range waiting {
		k.told[r.files[place.File].pkg] += r.files[place.File].identity.Number(int(place.Line))
	}
	return k
}

func (r *resolver) identityOf(s symbol) resolve.Digest {
	return r.files[s.File].identity.Number(int(s.Decl))
}

// of digests a function with all that a run can reach from it.
func (k *runKeys) of(function symbol) resolve.Digest {
	own := k.files[function.File].pkg
	sum, isKnown := k.ofClosure.Load(own)
	if !isKnown {
		var all resolve.Digest
		for _, pkg := range own.reach.packages() {
			all += pkg.reach.version().With(k.told[pkg])
		}
		sum, _ = k.ofClosure.LoadOrStore(own, all)
	}
	return k.identityOf(function).With(sum.(resolve.Digest))
}
