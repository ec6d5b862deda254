package golang

import (
	"go/token"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// digest is an FNV-1a hash. Equal types have equal digests.
type digest uint64

const (
	emptyDigest digest = 14695981039346656037
	// open is the fingerprint of a type with a type parameter or an unknown part.
	open digest = 0
)

func (d digest) with(number uint64) digest {
	d = (d ^ digest(number)) * 1099511628211
	return d ^ d>>32
}

func (d digest) withText(text string) digest {
	for i := range len(text) {
		d = d.with(uint64(text[i]))
	}
	return d.with(0)
}

// head digests all of a type but its parts.
func (r *resolver) head(t typ) digest {
	d := emptyDigest.with(uint64(t.pointers))
	switch t.kind {
	case basicKind:
		return d.with(uint64(t.id))
	case namedKind:
		pkg := r.files[t.file].pkg
		if !pkg.isPrelude {
			// Two modules may have one path.
			return d.with(uint64(pkg.identity)).withText(r.name(t.symbol()))
		}
		return d.withText(pkg.path).withText(r.name(t.symbol()))
	case outsideKind:
		importPath, name := r.outsideName(t)
		return d.withText(importPath).withText(name)
	case literalKind:
		expr, file := r.literal(t.base()), &r.files[t.file]
		d = d.with(uint64(expr.Kind)<<32 | uint64(expr.Op)<<16).with(uint64(len(file.ExprList(expr.Args)))).with(uint64(min(expr.X, 1)))
		if expr.Kind == structExpr || expr.Kind == interfaceExpr {
			for _, member := range file.DeclList(expr.Args) {
				d = d.withText(file.Name(member))
			}
		}
		return d
	}
	return open
}

// fingerprint digests a whole type.
func (e *evaluator) fingerprint(t typ) digest {
	d := e.head(t)
	if d == open || !e.enter() {
		return open
	}
	defer e.leave()
	for i := range e.partCount(t) {
		part := e.fingerprint(e.part(t, i))
		if part == open {
			return open
		}
		d = d.with(uint64(part))
	}
	return d
}

// mayBeIdentical compares types, and lets a type parameter stand for any type.
func (e *evaluator) mayBeIdentical(a, b typ) bool {
	headA, headB := e.head(a), e.head(b)
	if headA == open || headB == open {
		return (headA == open && a.pointers <= b.pointers || headB == open && b.pointers <= a.pointers) && e.steps > 0
	}
	if headA != headB || e.partCount(a) != e.partCount(b) || !e.enter() {
		return false
	}
	defer e.leave()
	for i := range e.partCount(a) {
		if !e.mayBeIdentical(e.part(a, i), e.part(b, i)) {
			return false
		}
	}
	return true
}

// methodName identifies a method: one that is not exported, only with its package.
type methodName struct {
	name string
	pkg  *goPackage
}

func (r *resolver) methodName(method symbol) methodName {
	if name := r.name(method); !token.IsExported(name) {
		return methodName{name, r.files[method.File].pkg}
	}
	return methodName{name: r.name(method)}
}

// method is a member of a method set.
type method struct {
	decl        symbol
	twins       []symbol
	signature   typ
	fingerprint digest
}

// contract is what an interface asks of a type.
type contract struct {
	methods []method
	// terms are the types that a constraint admits, if it lists any.
	terms []typ
}

// methodsOfInterface leaves the fingerprints blank. It lacks the methods of
// embedded interfaces that are outside the project and the prelude.
func (e *evaluator) methodsOfInterface(of typ) (c contract) {
	seen := map[methodName]bool{}
	e.walkEmbedded(of, func(t, structure typ, depth int) bool {
		switch expr := e.literal(structure); {
		case depth > 1:
			return false
		case expr.Kind == interfaceExpr:
			for _, id := range e.files[structure.file].DeclList(expr.Args) {
				if decl := (symbol{File: structure.file, Decl: id}); !seen[e.methodName(decl)] && e.decl(decl).Kind == facts.Method {
					seen[e.methodName(decl)] = true
					c.methods = append(c.methods, method{decl: decl, signature: e.memberType(structure, id)})
				}
			}
		case expr.Kind == facts.Either:
			for i := range e.partCount(structure) {
				c.terms = append(c.terms, e.part(structure, i).base())
			}
		case !structure.isOutside() && structure.kind != unknownKind:
			c.terms = append(c.terms, t)
		}
		return true
	})
	return c
}
