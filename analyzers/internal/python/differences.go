package python

import (
	"maps"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// Differences implements resolve.Differ.
func (r *resolver) Differences(file resolve.FileID, before *facts.File) (changed []resolve.Key) {
	now := &r.project.Files[file]
	if before == nil {
		before, changed = facts.NewBuilder().Finish(), append(changed, r.tables[file].key)
	}
	if !holdsTests(now.Path) && hasRegistrations(now.File) {
		changed = append(changed, keyOf(ofRegistrations, 0))
	}
	changed = appendMissingSymbols(changed, ofLostSymbol, before, now.File)
	changed = appendMissingSymbols(changed, ofGainedSymbol, now.File, before)
	m, earlier, later := newMatching(before, now.File), entrancesOf(now, before), entrancesOf(now, now.File)
	for _, key := range slices.Sorted(maps.Keys(later)) {
		if !m.matchAll(earlier[key], later[key]) {
			changed = append(changed, key)
		}
		delete(earlier, key)
	}
	return slices.AppendSeq(changed, maps.Keys(earlier))
}

// appendMissingSymbols appends a key for each name of a symbol that one version has and the other lacks.
func appendMissingSymbols(keys []resolve.Key, table resolve.Digest, source, other *facts.File) []resolve.Key {
	has := map[string]bool{}
	for _, id := range symbolsOf(other) {
		has[other.Name(id)] = true
	}
	for _, id := range symbolsOf(source) {
		if !has[source.Name(id)] {
			keys = append(keys, keyOf(table, digestOf(source.Name(id))))
		}
	}
	return keys
}

func symbolsOf(source *facts.File) (symbols []facts.DeclID) {
	for id := range source.Decls {
		if source.Decls[id].Is(facts.Listed) {
			symbols = append(symbols, facts.DeclID(id))
		}
	}
	return symbols
}

// entrancesOf returns, by key, where the tables let an evaluation enter one version of a file.
func entrancesOf(file *resolve.File, source *facts.File) map[resolve.Key][]node {
	found, inTests, configures := map[resolve.Key][]node{}, holdsTests(file.Path), holdsConfiguration(file.Path)
	add := func(key resolve.Key, at node) { found[key] = append(found[key], at) }
	for i := range source.Decls {
		id := facts.DeclID(i)
		if isMember(&source.Decls[id]) {
			add(nameKey(file.Identity, source.Name(id)), declNode(id))
		}
		for _, name := range fixtureNames(source, id) {
			add(nameKey(file.Identity, name), declNode(id))
		}
		if configures && isConfiguration(source, id) {
			add(keyOf(ofConfiguration, digestOf(source.Name(id))), declNode(id))
		}
	}
	for _, site := range source.Calls {
		add(callsKey(ofCalls, source.Str(source.Exprs[site.Expr].Name), inTests), exprNode(site.Expr))
	}
	return found
}
