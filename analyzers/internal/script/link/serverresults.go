package link

import (
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// groupResult is what the start-up of one group has found.
type groupResult struct {
	Routes      []web.Route
	Unsupported []web.Unsupported
	Decorations map[string]map[string]string
	// Reads is what it looked at, and Contents digests what the tables held for that.
	Reads    []resolve.Key
	Contents resolve.Digest
}

// listingKey stands for which scripts there are.
var listingKey = resolve.KeyOf(builtinTable, "listing")

// tableContents digests what each key that a start-up can read stands for.
type tableContents struct {
	byKey map[resolve.Key]resolve.Digest
	// versions goes by the scripts' places.
	versions []resolve.Digest
}

func (r *resolver) tableContents() tableContents {
	offers, c := make([]resolve.Offers, len(r.units)), tableContents{versions: make([]resolve.Digest, len(r.units))}
	r.project.Each(len(r.units), func(i int) {
		r.describeTables(r.units[i], &offers[i])
		c.versions[i] = r.units[i].identity.With(offers[i].Shared).With(offers[i].Own).With(resolve.Digest(r.units[i].Hash()))
	})
	count := len(offers)
	for i := range offers {
		count += len(offers[i].Entries)
	}
	c.byKey = make(map[resolve.Key]resolve.Digest, count)
	for i, u := range r.units {
		c.byKey[resolve.OutlineKey(u.identity)] += c.versions[i]
		c.byKey[listingKey] += u.identity
		for _, entry := range offers[i].Entries {
			c.byKey[entry.Key] += entry.Digest
		}
	}
	return c
}

func (c tableContents) ofKeys(keys []resolve.Key) (digest resolve.Digest) {
	for _, key := range keys {
		digest = digest.With(c.byKey[key])
	}
	return digest
}

// ofGroup covers the group's own files, which its start-up passes over without recording that.
func (c tableContents) ofGroup(g *serverGroup) (digest resolve.Digest) {
	for _, u := range g.units {
		digest = digest.With(c.versions[u.place]).Flag(g.near[u]).Text(g.frameworks[u.root]).Flag(g.nextRoots[u.root])
	}
	return digest
}

// startGroups starts those whose earlier results no longer hold.
func (r *resolver) startGroups(groups []*serverGroup) []groupResult {
	if len(groups) == 0 {
		return nil
	}
	found, contents, results := make([]groupResult, len(groups)), r.tableContents(), resolve.OpenResults[groupResult](r.project, "servers")
	r.project.Each(len(groups), func(i int) {
		key := contents.ofGroup(groups[i])
		result, isKnown := results.Earlier(key)
		if !isKnown || result.Contents != contents.ofKeys(result.Reads) {
			result = r.startGroup(groups[i])
			result.Contents = contents.ofKeys(result.Reads)
		}
		for _, read := range result.Reads {
			r.passReads.Entry(read)
		}
		found[i] = result
		results.Keep(key, result)
	})
	return found
}
