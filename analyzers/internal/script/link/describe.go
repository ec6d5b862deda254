package link

import (
	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// Describe implements resolve.Tracker.
func (r *resolver) Describe(file resolve.FileID, out *resolve.Offers) {
	u := r.unitOf(file)
	r.describeTables(u, out)
	out.Own = out.Own.With(r.servers.digestFor(u))
	if len(u.found.Routes)+len(u.found.Requests)+len(u.found.Unsupported) > 0 {
		out.Findings = new(web.Findings)
		u.found.addTo(out.Findings)
	}
}

// describeTables leaves out what the passes over the whole project find.
func (r *resolver) describeTables(u *unit, out *resolve.Offers) {
	out.Shared, out.Entries = u.rootDigest.With(r.digestOfStars(u)), append(u.offerEntries(), u.merges...)
	for specifier, to := range u.modules {
		key, target := u.importKey(specifier), r.project.Identity(to.file).Flag(to.external).Flag(r.placeOf(to.file) >= 0)
		out.Add(key, target)
		out.Own += target.Number(int(key))
	}
	out.Own = out.Own.Text(u.npmName)
}

// SameOutline implements resolve.Tracker.
func (r *resolver) SameOutline(file resolve.FileID, before *facts.File) bool {
	now, earlier := r.unitOf(file), newUnit(before, file)
	earlier.path = now.path
	return outlineOf(earlier) == outlineOf(now)
}
