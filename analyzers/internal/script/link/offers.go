package link

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

// offer is what a unit enters under a name in a table of the whole project.
type offer struct {
	*unit
	expr  facts.ExprID
	decl  facts.DeclID // instead of an expression
	name  string
	table byte
	how   sharing // in the sharedTable
	key   resolve.Key
}

// keyOf names an entry. Exports are found from anywhere, and all else within a package.
func (u *unit) keyOf(table byte, name string) resolve.Key {
	if table == exportTable {
		return resolve.KeyOf(table, name)
	}
	return u.rootDigest.Number(int(table)).Text(name).Key()
}

func (u *unit) addOffer(table byte, one offer) {
	one.unit, one.table, one.key = u, table, u.keyOf(table, one.name)
	u.offers = append(u.offers, one)
}

func (u *unit) gatherOffers() {
	u.offerDeclarations()
	if !holdsTests(u.path) && !strings.HasSuffix(u.path, ".min.js") {
		u.offerShared()
		u.offerWrites()
	}
	slices.SortStableFunc(u.offers, func(a, b offer) int { return cmp.Compare(a.key, b.key) })
}

func (u *unit) declaresGlobals() bool { return u.Flags&model.IsModule == 0 && u.typed() }

func (u *unit) isDeclarationFile() bool { return strings.HasSuffix(u.path, ".d.ts") }

// offerDeclarations enters the exports, and what TypeScript shares: "declare global",
// and the top level of a file that is no module.
func (u *unit) offerDeclarations() {
	for id := range u.Decls {
		if decl := &u.Decls[id]; decl.Parent == 0 && decl.Is(model.Member) {
			one := offer{decl: facts.DeclID(id), name: u.Str(decl.Name)}
			if u.declaresGlobals() {
				u.addOffer(globalTable, one)
			}
			if (decl.Is(facts.Exported) || u.isDeclarationFile()) && u.ownExport(one.name, model.Any).decl == one.decl {
				u.addOffer(exportTable, one)
			}
		}
	}
	for name := range u.exports {
		if name != "default" { // which no star passes on
			u.addOffer(exportTable, offer{name: name})
		}
	}
	for _, block := range u.ambient {
		if u.Name(block) == model.Global {
			for _, id := range u.children[block] {
				u.addOffer(globalTable, offer{decl: id, name: u.Name(id)})
			}
		}
	}
}

// offerEntries tells under which names a unit is found. Whoever finds it there reads the unit for the rest.
func (u *unit) offerEntries() []resolve.Entry {
	entries := make([]resolve.Entry, 0, len(u.offers)+len(u.modules)+2) // with room for the rest of its Offers
	for i, one := range u.offers {
		if i > 0 && u.offers[i-1].key == one.key && u.offers[i-1].name == one.name {
			continue
		}
		entries = append(entries, resolve.Entry{Key: one.key, Digest: u.identity.Text(one.name)})
	}
	return entries
}

// offerIndex lists the scripts that offer something under each key. An item is a key
// above a script's place among the files, and the items are sorted.
type offerIndex []uint64

func (x offerIndex) with(scripts []*unit) offerIndex {
	for _, u := range scripts {
		for _, one := range u.offers {
			x = append(x, uint64(one.key)<<32|uint64(u.place))
		}
	}
	slices.Sort(x)
	return slices.Compact(x)
}

// under returns the items of a key.
func (x offerIndex) under(key resolve.Key) offerIndex {
	first, _ := slices.BinarySearch(x, uint64(key)<<32)
	if x = x[first:]; len(x) == 0 || resolve.Key(x[0]>>32) != key {
		return nil
	}
	end, _ := slices.BinarySearch(x, uint64(key)<<32|math.MaxUint32)
	return x[:end]
}

func (x offerIndex) has(key resolve.Key, place int) bool {
	_, found := slices.BinarySearch(x, uint64(key)<<32|uint64(place))
	return found
}

// offered returns the first offers of a name in the package of a unit, in path order.
func (e *evaluator) offered(table byte, within *unit, name string, limit int) (found []offer) {
	key := within.keyOf(table, name)
	e.reads.Entry(key)
	for items := e.index.under(key); len(items) > 0 && len(found) < limit; items = items[1:] {
		u := e.visit(e.files[uint32(items[0])])
		if table != globalTable {
			e.readBody(u)
		}
		at, _ := slices.BinarySearchFunc(u.offers, key, func(one offer, key resolve.Key) int { return cmp.Compare(one.key, key) })
		for ; at < len(u.offers) && u.offers[at].key == key && len(found) < limit; at++ {
			if one := u.offers[at]; one.table == table && one.name == name && u.root == within.root {
				found = append(found, one)
			}
		}
	}
	return found
}
