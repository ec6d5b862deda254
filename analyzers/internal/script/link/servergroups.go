package link

import (
	"cmp"
	"maps"
	"path"
	"slices"
)

// serverGroup is packages whose servers start together, since they may hand routers to each other.
// Groups start side by side, and each has its own limits.
type serverGroup struct {
	units []*unit // without the tests
	// near are the files that may build routers.
	near map[*unit]bool
	// frameworks goes by package root, and serves for parameters without a type.
	frameworks map[string]string
	nextRoots  map[string]bool
}

// maxImportDistance is how many imports away from a framework routers are looked for.
const maxImportDistance = 3

// wholeGroup returns all that is known of servers before any is started.
func (r *resolver) wholeGroup(scripts []*unit) *serverGroup {
	g := newServerGroup()
	for _, u := range scripts {
		if u.uses.next {
			g.nextRoots[u.root] = true
		}
		if holdsTests(u.path) {
			continue
		}
		if path.Base(moduleName(u.path)) == "next.config" {
			g.nextRoots[path.Dir(u.path)] = true
		}
		if g.units = append(g.units, u); u.uses.framework != "" {
			g.near[u], g.frameworks[u.root] = true, max(g.frameworks[u.root], u.uses.framework)
			r.passReads.Entry(u.keyOf(frameworkTable, ""))
		}
	}
	for step := 0; step < maxImportDistance && len(g.near) > 0; step++ {
		var next []*unit
		for _, u := range g.units {
			if g.near[u] {
				r.passReads.Entry(nearKey(u.identity))
			}
			for _, to := range u.modules {
				if g.near[r.unitOf(to.file)] {
					next = append(next, u)
					break
				}
			}
		}
		for _, u := range next {
			g.near[u] = true
		}
	}
	return g
}

func newServerGroup() *serverGroup {
	return &serverGroup{near: map[*unit]bool{}, frameworks: map[string]string{}, nextRoots: map[string]bool{}}
}

// splitGroup returns the groups in the order of their first files. A package that builds no router
// and is not served belongs to none: each group that imports it folds it for itself.
func (r *resolver) splitGroup(whole *serverGroup) (groups []*serverGroup) {
	if len(whole.near)+len(whole.nextRoots) == 0 {
		return nil
	}
	routing, imports := map[string]bool{}, map[string]map[string]bool{}
	for _, u := range whole.units {
		if whole.near[u] {
			routing[u.root] = true
		}
		for _, to := range u.modules {
			if target := r.unitOf(to.file); target != nil && target.root != u.root {
				putWithin(&imports, globalKey{u.root, target.root}, true)
			}
		}
	}
	leaders := rootLeaders{}
	for _, root := range slices.Concat(slices.Collect(maps.Keys(routing)), slices.Collect(maps.Keys(whole.nextRoots))) {
		for queue, seen := []string{root}, map[string]bool{root: true}; len(queue) > 0; queue = queue[1:] {
			for imported := range imports[queue[0]] {
				if routing[imported] {
					leaders.join(root, imported)
				} else if !seen[imported] {
					seen[imported], queue = true, append(queue, imported)
				}
			}
		}
		// Fastify loads folders, which may be packages, without importing them.
		for above := root; above != path.Dir(above); {
			if above = path.Dir(above); whole.frameworks[above] == fastifyName {
				leaders.join(root, above)
			}
		}
	}
	byLeader := map[string]*serverGroup{}
	for _, u := range whole.units {
		if !routing[u.root] && !whole.nextRoots[u.root] {
			continue
		}
		leader := leaders.of(u.root)
		if byLeader[leader] == nil {
			byLeader[leader] = newServerGroup()
			groups = append(groups, byLeader[leader])
		}
		g := byLeader[leader]
		g.units, g.frameworks[u.root], g.nextRoots[u.root] = append(g.units, u), whole.frameworks[u.root], whole.nextRoots[u.root]
		if whole.near[u] {
			g.near[u] = true
		}
	}
	return groups
}

// rootLeaders joins package roots into sets.
type rootLeaders map[string]string

func (leaders rootLeaders) of(root string) string {
	for leaders[root] != "" {
		leaders[root], root = cmp.Or(leaders[leaders[root]], leaders[root]), leaders[root]
	}
	return root
}

func (leaders rootLeaders) join(a, b string) {
	if a, b = leaders.of(a), leaders.of(b); a != b {
		leaders[a] = b
	}
}
