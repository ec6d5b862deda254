package link

import (
	"maps"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// passNotes is what the passes over the whole project looked for in each script.
type passNotes struct {
	Rounds                        []roundNotes
	SpareVerbs                    []string
	ReadsSubclasses, ReadsRouters bool
}

// roundNotes are the calleeNames of one round of the clientFinder.
type roundNotes struct{ Names, Makers, WithAliases []string }

// partOf digests what a script gives to the tables and the passes without being involved in them.
func (r *resolver) partOf(u *unit) resolve.Digest {
	use := u.uses
	digest := u.part.With(u.lineages).Number(int(u.traits())).Flag(declaresRoutes(u)).
		Text(use.framework).Flag(use.database).Flag(use.supertest).Flag(use.inject).Flag(use.next)
	for _, star := range u.exportAll {
		digest = digest.With(r.project.Identity(r.starTarget(exprKey{u, star})))
	}
	return digest
}

// replay does for a few scripts what the passes do for each. The results for all
// others hold if these keep their parts, and none becomes involved.
// The routes that follow from files' paths need no replay: they involve all that they look at.
func (r *resolver) replay(scripts []*unit) {
	r.replayRequests(scripts)
	r.findNextPages(r.project, scripts)
	for _, u := range scripts {
		if r.passes.ReadsRouters {
			r.pageTrees(r.project, u)
		}
		if r.servers.addInjectors(u); r.mayStartServer(u) {
			r.involve(u)
		}
	}
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func (r *resolver) replayRequests(scripts []*unit) {
	c := &clientFinder{resolver: r, scripts: scripts, outcomes: make([]map[int]callOutcome, len(scripts)), senders: map[string]bool{}, isReplay: true}
	// Only a call that sends asks for subclasses, and that involves its file anyway.
	c.subclasses = func() map[symbol][]symbol { return nil }
	if c.firstNames(); len(r.passes.Rounds) == 0 {
		return
	}
	c.gatherSettings()
	for _, round := range r.passes.Rounds {
		c.addAliases(calleeNames{setOf(round.Names), setOf(round.Makers)})
		names := setOf(round.WithAliases)
		maps.Copy(c.senders, names)
		for i := range scripts {
			c.examine(i, names)
		}
	}
	if r.passes.ReadsSubclasses {
		c.findSubclasses()
	}
	spare := map[string][]symbol{}
	for _, name := range r.passes.SpareVerbs {
		spare[name] = []symbol{r.array} // any symbol has each use of the name folded, which involves its file
	}
	for i := range scripts {
		c.possibleUses(i, spare)
	}
}

// mayStartServer reports whether findServers would take up a file that imports no framework itself.
func (r *resolver) mayStartServer(u *unit) bool {
	if holdsTests(u.path) {
		return false
	}
	for _, to := range u.modules {
		if r.passReads.has(nearKey(r.project.Identity(to.file))) {
			return true
		}
	}
	return r.passReads.has(u.keyOf(frameworkTable, "")) &&
		slices.ContainsFunc(u.Calls, func(site facts.Site) bool { return isSpelledAsRegistering(u, site.Expr) })
}
