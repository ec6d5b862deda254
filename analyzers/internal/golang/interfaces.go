package golang

import (
	"cmp"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// interfaceIndex files each interface under its rarest method, so that a type is
// compared only with those of which it has that method. Each list is sorted by
// the method's fingerprint.
type interfaceIndex map[methodName][]*indexedInterface

type indexedInterface struct {
	contract
	file fileID
	decl facts.DeclID // 0 if it has no name
	// filedAs and key are the name and the fingerprint of its rarest method.
	filedAs methodName
	key     digest
	// isCommon marks an interface of one method that very many types have.
	isCommon bool
}

// maxImplementers is how many types may declare the only method of an interface
// before it counts as common, like String() string.
const maxImplementers = 50

type methodKey struct {
	methodName
	fingerprint digest
}

func (r *resolver) indexInterfaces(project *resolve.Project) {
	interfaces := make([][]*indexedInterface, len(r.packages))
	declared := make([]map[methodKey]int, len(r.packages))
	project.Each(len(r.packages), func(i int) {
		declared[i] = map[methodKey]int{}
		for _, id := range r.packages[i].files {
			if !r.packages[i].isPrelude {
				file, e := &r.files[id], r.viewFrom(id, r.files[id].build.home)
				file.interfaces = e.ownInterfaces(project)
				if interfaces[i] = append(interfaces[i], file.interfaces...); e.reads != nil {
					file.behindInterfaces, e.reads = e.reads.Keys(), nil
				}
				e.countOwnMethods(declared[i])
				e.release()
			}
		}
	})
	all := slices.Concat(interfaces...)
	counts := map[methodKey]int{}
	for _, iface := range all {
		for _, m := range iface.methods {
			counts[methodKey{r.methodName(m.decl), m.fingerprint}] = 0
		}
	}
	for _, inPackage := range declared {
		for key, count := range inPackage {
			if before, wanted := counts[key]; wanted {
				counts[key] = before + count
			}
		}
	}
	count := func(m method) int { return counts[methodKey{r.methodName(m.decl), m.fingerprint}] }
	r.interfaces = interfaceIndex{}
	for _, iface := range all {
		rarest := slices.MinFunc(iface.methods, func(a, b method) int { return cmp.Compare(count(a), count(b)) })
		iface.key, iface.isCommon = rarest.fingerprint, len(iface.methods) == 1 && count(rarest) > maxImplementers
		iface.filedAs = r.methodName(rarest.decl)
		r.interfaces[iface.filedAs] = append(r.interfaces[iface.filedAs], iface)
	}
	for _, filed := range r.interfaces {
		slices.SortStableFunc(filed, func(a, b *indexedInterface) int { return cmp.Compare(a.key, b.key) })
	}
}

// ownInterfaces returns the viewer's interfaces that have methods, named or not.
func (e *evaluator) ownInterfaces(project *resolve.Project) (found []*indexedInterface) {
	file := &e.files[e.viewer]
	for id := range file.Exprs {
		if expr := &file.Exprs[id]; expr.Kind == interfaceExpr && (expr.Args != 0 || expr.X != 0) {
			if e.begin(); e.reads == nil {
				e.reads = project.NewReads()
			}
			iface := &indexedInterface{file: e.viewer, decl: expr.Decl}
			iface.contract = e.methodsOfInterface(e.typeOf(e.viewer, facts.ExprID(id), nil))
			for i := range iface.methods {
				e.begin()
				iface.methods[i].fingerprint = e.fingerprint(iface.methods[i].signature)
			}
			if len(iface.methods) > 0 {
				found = append(found, iface)
			}
		}
	}
	return found
}

func (e *evaluator) countOwnMethods(counts map[methodKey]int) {
	decls := e.files[e.viewer].Decls
	for id := range decls {
		if decls[id].Owner != 0 {
			e.begin()
			name := e.methodName(symbol{File: e.viewer, Decl: facts.DeclID(id)})
			counts[methodKey{name, e.fingerprint(e.typeOf(e.viewer, decls[id].Type, nil))}]++
		}
	}
}

// filedUnder returns the interfaces whose rarest method a method may match.
func (index interfaceIndex) filedUnder(name methodName, fingerprint digest) []*indexedInterface {
	filed := index[name]
	if fingerprint == open {
		return filed
	}
	run := func(key digest) []*indexedInterface {
		start, _ := slices.BinarySearchFunc(filed, key, func(iface *indexedInterface, key digest) int { return cmp.Compare(iface.key, key) })
		end := start
		for end < len(filed) && filed[end].key == key {
			end++
		}
		return filed[start:end]
	}
	return slices.Concat(run(open), run(fingerprint))
}
