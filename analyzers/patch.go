package analyzers

import (
	"slices"

	"github.com/sourcegraph/conc/panics"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// patch links the files that edits concern without their language's whole tables, and reports whether it could.
func (r *relinking) patch(fetch func(...resolve.FileID)) bool {
	known := r.earlier.languages[nameOf(r.family)]
	if r.family.Patch == nil || known.Tables == nil || known.Trails == nil ||
		slices.ContainsFunc(r.changes, func(c Change) bool { return c.Edited == nil || c.Edited.before == nil }) {
		return false
	}
	var linked map[resolve.FileID]File
	for _, hasManyReaders := range []bool{false, true} {
		view, canWiden := r.viewOf(r.family, slices.Clone(known.OfTables)), false
		view.Archive.Earlier = known.Results
		request := r.requestPatch(view, known.Tables, fetch)
		request.HasManyReaders = hasManyReaders
		// Whatever goes wrong here, the whole tables give the answer.
		_ = panics.Try(func() {
			if resolver := r.family.Patch(&view.Project, r.members[r.family], request); resolver != nil {
				view.Lookups = slices.Clone(known.OfLinks)
				if found := r.linkPatch(resolver, request); found != nil {
					known = recollection{OfTables: view.ofTables, OfLinks: view.Lookups, Tables: resolver.(resolve.Rememberer).Remember(), Trails: r.trails, Results: view.Archive.Encode()}
					linked = found
				} else if widener, ok := resolver.(resolve.Widener); ok {
					canWiden = widener.Widen() == nil
				}
			}
		})
		if !canWiden {
			break
		}
	}
	for file, links := range linked {
		r.patched[file] = links
	}
	r.earlier.languages[nameOf(r.family)] = known
	return linked != nil
}

func (r *relinking) requestPatch(view *view, memory []byte, fetch func(...resolve.FileID)) resolve.Patch {
	request := resolve.Patch{Before: map[resolve.FileID]*facts.File{}, Memory: memory}
	request.Load = func(files ...resolve.FileID) {
		fetch(files...)
		for _, file := range files {
			view.Files[file].File = r.project.Files[file].File
		}
	}
	request.Findings = func(file resolve.FileID) *web.Findings { return r.inputs[file].Earlier.Web }
	for _, change := range r.changes {
		request.Before[resolve.FileID(change.Edited.Index)] = change.Edited.before.file
		request.Load(resolve.FileID(change.Edited.Index))
	}
	return request
}

// linkPatch returns nil if the resolver cannot serve all the files that are concerned.
func (r *relinking) linkPatch(resolver resolve.Resolver, request resolve.Patch) map[resolve.FileID]File {
	files, each := r.members[r.family], resolve.OneByOne
	var part []resolve.FileID
	if widener, ok := resolver.(resolve.Widener); ok {
		part = widener.Widen()
	}
	reporting := r.reportingAnew(resolver)
	isDescribed := func(file resolve.FileID) bool {
		_, isInPart := slices.BinarySearch(part, file)
		return isInPart || request.Before[file] != nil || reporting[file]
	}
	if part != nil {
		each = r.project.Each
	}
	var described []int
	for place, file := range files {
		if isDescribed(file) {
			described = append(described, place)
		}
	}
	places := r.concerned(resolver.(resolve.Tracker), described, each)
	for _, place := range described {
		if at, isConcerned := slices.BinarySearch(places, place); reporting[files[place]] && !isConcerned {
			places = slices.Insert(places, at, place)
		}
	}
	if part == nil && len(places) > resolve.MaxEditsAlone ||
		part != nil && slices.ContainsFunc(places, func(place int) bool { return !isDescribed(files[place]) }) {
		return nil
	}
	linked := make([]File, len(places))
	each(len(places), func(i int) {
		file, trail := files[places[i]], &r.trails[places[i]]
		links := resolve.Links{Reads: r.project.NewReads()}
		if part == nil {
			request.Load(file)
		}
		resolver.Link(file, &links)
		if part == nil {
			// What is kept from the earlier links still depends on what they read.
			links.Reads.Include(slices.Collect(trail.readKeys))
		}
		if linked[i] = r.assemble(file, &links); links.KeepsDispatch {
			linked[i].Dispatch = r.inputs[file].Earlier.Dispatch
		}
		trail.reads = readsOf(&linked[i], links.Reads)
	})
	byFile := make(map[resolve.FileID]File, len(places))
	for i, place := range places {
		byFile[files[place]] = linked[i]
	}
	return byFile
}

// reportingAnew returns the files whose routes or requests a patch has found to be others.
func (r *relinking) reportingAnew(resolver resolve.Resolver) map[resolve.FileID]bool {
	reporter, ok := resolver.(resolve.Reporter)
	if !ok || reporter.Reported() == nil {
		return nil
	}
	records := func(found *web.Findings) (spelled []resolve.Digest) {
		if found != nil {
			own := web.Findings{Routes: found.Routes, Requests: found.Requests}
			own.Spell(func(file int32) uint64 { return uint64(file) }, func(record []byte) { spelled = append(spelled, resolve.Digest(0).Text(string(record))) })
		}
		slices.Sort(spelled)
		return slices.Compact(spelled)
	}
	reporting, now := map[resolve.FileID]bool{}, reporter.Reported()
	for _, file := range r.members[r.family] {
		if !slices.Equal(records(now[file]), records(r.inputs[file].Earlier.Web)) {
			reporting[file] = true
		}
	}
	return reporting
}
