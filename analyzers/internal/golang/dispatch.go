package golang

import (
	"go/token"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// dispatcher finds the supertypes of one file's types.
type dispatcher struct {
	*evaluator
	out *resolve.Links
	// below and above are the packages that the viewer's reaches through imports,
	// and those that reach it. Each is made when it is first needed.
	below, above []bool

	subject typ
	methods map[methodName]method // of the subject, as far as they were asked for
}

func (e *evaluator) linkTypes(out *resolve.Links) {
	d := dispatcher{evaluator: e, out: out, methods: map[methodName]method{}}
	decls := e.files[e.viewer].Decls
	for id := range decls {
		if !decls[id].Kind.IsType() || decls[id].Is(isAlias) {
			continue
		}
		e.begin()
		d.subject = typ{kind: namedKind, file: e.viewer, id: uint32(id)}
		structure := e.underlying(d.subject)
		if decls[id].Kind != facts.TypeName {
			for _, embedded := range e.appendEmbedded(nil, structure) {
				if embedded.kind == namedKind {
					d.relate(resolve.Extends, d.subject.symbol(), embedded.symbol())
				}
			}
		}
		if e.literal(structure).Kind != interfaceExpr && structure.pointers == 0 {
			d.findInterfaces()
		}
	}
}

func (d *dispatcher) relate(relation string, from, to symbol) {
	if !d.files[from.File].pkg.isPrelude && !d.files[to.File].pkg.isPrelude {
		d.out.Dispatch = append(d.out.Dispatch, resolve.Dispatch{Type: relation, From: from, To: to})
	}
}

// findInterfaces relates the subject, or a pointer to it, to what it implements.
func (d *dispatcher) findInterfaces() {
	clear(d.methods)
	for _, name := range d.indexedMethodNames() {
		own := d.method(name)
		if !own.decl.Exists() {
			continue
		}
		for _, iface := range d.interfaces.filedUnder(name, own.fingerprint) {
			if !d.satisfies(iface) || !d.canMeet(iface) {
				continue
			}
			d.relate(resolve.Implements, d.subject.symbol(), symbol{File: iface.file, Decl: iface.decl})
			for _, wanted := range iface.methods {
				own := d.method(d.methodName(wanted.decl))
				d.relate(resolve.Overrides, own.decl, wanted.decl)
				for _, twin := range own.twins {
					d.relate(resolve.Overrides, twin, wanted.decl)
				}
			}
		}
	}
}

// indexedMethodNames returns the names of the subject's own and promoted methods
// under which some interface is filed.
func (d *dispatcher) indexedMethodNames() (names []methodName) {
	seen := map[methodName]bool{}
	add := func(declared symbol) {
		name := d.methodName(declared)
		if d.reads.Entry(name.key()); d.interfaces[name] != nil && !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	d.walkEmbedded(d.subject, func(t, structure typ, _ int) bool {
		if t.kind == namedKind && d.decl(t.symbol()).Is(inPackageScope) {
			for _, declared := range d.methodsOf(d.files[t.file].pkg, d.name(t.symbol())) {
				add(declared)
			}
		}
		if expr := d.literal(structure); expr.Kind == interfaceExpr {
			for _, id := range d.files[structure.file].DeclList(expr.Args) {
				add(symbol{File: structure.file, Decl: id})
			}
		}
		return true
	})
	return names
}

func (d *dispatcher) method(name methodName) method {
	found, known := d.methods[name]
	if !known {
		d.begin()
		if member := d.member(d.subject, name.name, name.pkg); member.decl.Exists() && d.decl(member.decl).Kind == facts.Method {
			found = method{member.decl, member.twins, member.typ, d.fingerprint(member.typ)}
		}
		d.methods[name] = found
	}
	return found
}

func (d *dispatcher) satisfies(iface *indexedInterface) bool {
	for _, wanted := range iface.methods {
		own := d.method(d.methodName(wanted.decl))
		switch d.begin(); {
		case !own.decl.Exists():
			return false
		case own.fingerprint == open || wanted.fingerprint == open:
			if d.looksInto(iface); !d.mayBeIdentical(own.signature, wanted.signature) {
				return false
			}
		case own.fingerprint != wanted.fingerprint:
			return false
		}
	}
	if iface.terms == nil {
		return true
	}
	d.looksInto(iface)
	return slices.ContainsFunc(iface.terms, func(term typ) bool {
		return d.mayBeIdentical(d.subject, term) || d.mayBeIdentical(d.underlying(d.subject), term)
	})
}

// looksInto records that more of an interface is read than its entry in the index digests.
func (d *dispatcher) looksInto(iface *indexedInterface) {
	d.reads.Outline(iface.file)
	d.reads.Include(d.files[iface.file].behindInterfaces)
}

// canMeet reports whether a value of the subject can plausibly be held in an
// interface whose methods it has. Go needs no declaration for that, so without
// these limits every service's types would implement every other's interfaces.
func (d *dispatcher) canMeet(iface *indexedInterface) bool {
	own, other := &d.files[d.viewer], &d.files[iface.file]
	imports := func(a, b *goPackage) bool {
		d.found(a, ofEdges, "", nil)
		_, found := slices.BinarySearchFunc(a.imports, b, byIndex)
		return found
	}
	switch {
	case d.fitOfBuild(other.build) == never:
		return false
	case own.pkg == other.pkg, own.pkg.dir == other.pkg.dir && (own.isTest || other.isTest):
		return true
	case own.isTest && other.isTest:
		return false
	case iface.isCommon && !imports(other.pkg, own.pkg) && (!imports(own.pkg, other.pkg) || !token.IsExported(other.Name(iface.decl))):
		return false
	case !own.isEntry() && !other.isEntry() && own.pkg.module == other.pkg.module:
		return true
	}
	return !other.isEntry() && d.reached(&d.below, func(pkg *goPackage) []*goPackage { return pkg.imports })[other.pkg.index] ||
		!own.isEntry() && d.reached(&d.above, func(pkg *goPackage) []*goPackage { return pkg.importedBy })[other.pkg.index]
}

// isEntry reports whether nothing can import the file's declarations.
func (f *sourceFile) isEntry() bool { return f.isTest || f.pkg.name == "main" }

// reached returns, by index, the packages to which edges lead from the viewer's.
func (d *dispatcher) reached(cache *[]bool, edges func(*goPackage) []*goPackage) []bool {
	if *cache == nil {
		d.reads.Entry(anyEdge)
		*cache = make([]bool, len(d.packages))
		for queue := []*goPackage{d.files[d.viewer].pkg}; len(queue) > 0; queue = queue[1:] {
			for _, next := range edges(queue[0]) {
				if !(*cache)[next.index] {
					(*cache)[next.index], queue = true, append(queue, next)
				}
			}
		}
	}
	return *cache
}
