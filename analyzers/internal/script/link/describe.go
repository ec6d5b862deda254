package link

import (
	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// Describe implements resolve.Tracker.
func (r *resolver) Describe(file resolve.FileID, out *resolve.Offers) {
	u := r.unitOf(file)
	out.Shared, out.Entries = r.outlineOf(u).With(r.digestOfStars(u)), append(u.offerEntries(), u.merges...)
	var targets resolve.Digest
	for specifier, to := range u.modules {
		targets += r.digestOfTarget(to).Text(u.Str(specifier))
	}
	out.Add(resolve.BodyKey(u.identity), targets)
	out.Own = targets.Text(u.npmName).With(r.servers.digestFor(u))
	if len(u.found.Routes)+len(u.found.Requests)+len(u.found.Unsupported) > 0 {
		out.Findings = new(web.Findings)
		u.found.addTo(out.Findings)
	}
}

// SameOutline implements resolve.Tracker. The outline goes on through imports, so Describe digests it.
func (*resolver) SameOutline(resolve.FileID, *facts.File) bool { return true }

func (r *resolver) digestOfTarget(to loaded) resolve.Digest {
	return r.project.Identity(to.file).Flag(to.external).Flag(r.placeOf(to.file) >= 0)
}
