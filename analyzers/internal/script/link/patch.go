package link

import (
	"maps"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// memory is what a patch knows of the scripts that it does not load.
type memory struct {
	Index     offerIndex
	Traits    []traits
	Servers   serverTables
	Passes    passNotes
	PassReads passReads
	// Parts holds partOf each script.
	Parts []resolve.Digest
}

// Remember implements resolve.Rememberer.
func (r *resolver) Remember() []byte {
	parts := make([]resolve.Digest, len(r.units))
	for place, u := range r.units {
		parts[place] = r.partOf(u)
	}
	return r.memorize(parts)
}

func (r *resolver) memorize(parts []resolve.Digest) []byte {
	return resolve.Memorize(memory{r.index, r.traits, r.servers, r.passes, r.passReads, parts})
}

// patched links with the results of the last passes over the whole project.
type patched struct {
	*resolver
	resolve.Patch
	parts []resolve.Digest
}

// Patch returns a resolver that builds units on demand, or nil if the passes over the whole project might find anything else now.
func Patch(whole *resolve.Project, files []resolve.FileID, patch resolve.Patch) resolve.Resolver {
	known, edited := resolve.Recall[memory](patch), slices.Sorted(maps.Keys(patch.Before))
	isInvolved := func(file resolve.FileID) bool { return known.PassReads.has(resolve.BodyKey(whole.Identity(file))) }
	if len(edited) > resolve.MaxEditsAlone || slices.ContainsFunc(edited, isInvolved) {
		return nil
	}
	// The copy keeps the paths that units look for among those of the tables, however late they are built.
	project := *whole
	project.Each = resolve.OneByOne
	r := newResolver(&project, files, patch.Load)
	r.index, r.traits, r.servers, r.passes, r.passReads = known.Index, known.Traits, known.Servers, known.Passes, known.PassReads
	var scripts, reentered []*unit
	for _, file := range edited {
		before, now := r.buildUnit(file, patch.Before[file]), r.unitOf(file)
		changed := differingKeys(before.offerEntries(), now.offerEntries())
		if len(changed) > 0 {
			reentered = append(reentered, now)
		}
		if outlineOf(before) != outlineOf(now) {
			changed = append(changed, resolve.OutlineKey(now.identity))
		}
		if scripts = append(scripts, now); slices.ContainsFunc(changed, r.passReads.has) {
			return nil
		}
	}
	if len(reentered) > 0 {
		r.index = slices.DeleteFunc(r.index, func(item uint64) bool {
			return slices.ContainsFunc(reentered, func(u *unit) bool { return u.place == int(uint32(item)) })
		}).with(reentered)
	}
	r.mergeAugmentations()
	r.replay(scripts)
	if slices.ContainsFunc(scripts, func(u *unit) bool { return isInvolved(u.id) || r.partOf(u) != known.Parts[u.place] }) {
		return nil
	}
	return patched{r, patch, known.Parts}
}

func differingKeys(before, now []resolve.Entry) (keys []resolve.Key) {
	sides := map[resolve.Entry]uint8{}
	for side, entries := range [][]resolve.Entry{before, now} {
		for _, entry := range entries {
			sides[entry] |= 1 << side
		}
	}
	for entry, in := range sides {
		if in != 1|2 {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}

// Link implements resolve.Resolver. A file that is not edited keeps what the passes found for it.
func (p patched) Link(file resolve.FileID, out *resolve.Links) {
	if p.Before[file] == nil {
		if earlier := p.Findings(file); earlier != nil {
			// Link finds the requests of tests, and repeats of the rest do no harm.
			requests := slices.DeleteFunc(slices.Clone(earlier.Requests), func(request web.Request) bool { return request.InProcess })
			p.unitOf(file).found = findings{requests, earlier.Routes, earlier.Unsupported}
		}
	}
	p.resolver.Link(file, out)
}

// Remember implements resolve.Rememberer.
func (p patched) Remember() []byte { return p.memorize(p.parts) }
