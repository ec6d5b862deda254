package python

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// node is an expression or, if it is odd, a declaration.
type node uint32

func exprNode(id facts.ExprID) node { return node(2 * id) }
func declNode(id facts.DeclID) node { return node(2*id + 1) }

// matching pairs the nodes of two versions of a file from which an evaluation finds the same,
// apart from lines. A node has one partner at most, since evaluations tell objects apart by their nodes.
type matching struct {
	before, now *version
	// trial holds the nodes of before that the running matchAll has paired.
	trial []node
	// differing holds the pairs that were found not to match.
	differing map[[2]node]bool
}

type version struct {
	*facts.File
	partners  map[node]node
	symbols   []facts.DeclID
	initCalls []facts.Site
}

func newMatching(before, now *facts.File) *matching {
	of := func(source *facts.File) *version {
		blanks := map[node]node{exprNode(0): exprNode(0), declNode(0): declNode(0)}
		return &version{source, blanks, symbolsOf(source), callsNamed(source, "__init__")}
	}
	return &matching{before: of(before), now: of(now), differing: map[[2]node]bool{}}
}

// matchAll pairs two lists and all that they lead to, or else nothing.
func (m *matching) matchAll(before, now []node) bool {
	if m.trial = m.trial[:0]; slices.EqualFunc(before, now, m.match) {
		return true
	}
	for _, paired := range m.trial {
		delete(m.now.partners, m.before.partners[paired])
		delete(m.before.partners, paired)
	}
	return false
}

func (m *matching) match(a, b node) (same bool) {
	if partner, isPaired := m.before.partners[a]; isPaired {
		return partner == b
	}
	if _, isPaired := m.now.partners[b]; isPaired || a%2 != b%2 || m.differing[[2]node{a, b}] {
		return false
	}
	m.before.partners[a], m.now.partners[b], m.trial = b, a, append(m.trial, a)
	if a%2 == 0 {
		same = m.sameExpr(&m.before.Exprs[a/2], &m.now.Exprs[b/2])
	} else {
		same = m.sameDecl(facts.DeclID(a/2), facts.DeclID(b/2))
	}
	if !same {
		m.differing[[2]node{a, b}] = true
	}
	return same
}

func (m *matching) expr(a, b facts.ExprID) bool { return m.match(exprNode(a), exprNode(b)) }
func (m *matching) decl(a, b facts.DeclID) bool { return m.match(declNode(a), declNode(b)) }
func (m *matching) text(a, b facts.Str) bool    { return m.before.Str(a) == m.now.Str(b) }

func (m *matching) exprs(a, b facts.List) bool {
	return slices.EqualFunc(m.before.ExprList(a), m.now.ExprList(b), m.expr)
}

func (m *matching) decls(a, b facts.List) bool {
	return slices.EqualFunc(m.before.DeclList(a), m.now.DeclList(b), m.decl)
}

func (m *matching) sameExpr(a, b *facts.Expr) bool {
	if a.Kind != b.Kind || a.Op != b.Op || !m.text(a.Name, b.Name) || !m.expr(a.X, b.X) || !m.exprs(a.Args, b.Args) {
		return false
	}
	switch a.Kind {
	case facts.Annotation:
		return true // Decl is a line
	case exprImport:
		x, y := &m.before.Imports[a.Decl], &m.now.Imports[b.Decl]
		return x.Flags == y.Flags && m.text(x.Path, y.Path) && m.text(x.Name, y.Name)
	}
	return m.decl(a.Decl, b.Decl)
}

func (m *matching) sameDecl(first, second facts.DeclID) bool {
	a, b := &m.before.Decls[first], &m.now.Decls[second]
	if !m.sameHeading(first, second) || !m.decl(a.Parent, b.Parent) || !m.decls(a.TypeParams, b.TypeParams) || !m.decls(a.Params, b.Params) ||
		!m.exprs(a.Supers, b.Supers) || !m.exprs(a.Annotations, b.Annotations) || !m.expr(a.Type, b.Type) || !m.expr(a.Value, b.Value) {
		return false
	}
	// These two are found by their lines, without a look at the body.
	if a.Kind.IsCallable() {
		return m.expr(initCallIn(m.before.File, first, m.before.initCalls), initCallIn(m.now.File, second, m.now.initCalls))
	}
	return a.Kind != facts.Class || slices.EqualFunc(methodsIn(m.before.File, first), methodsIn(m.now.File, second), m.sameHeading)
}

// sameHeading also compares places among the symbols, by which links name them.
// Where symbols have come or gone, all links that name one are made anew anyway.
func (m *matching) sameHeading(first, second facts.DeclID) bool {
	a, b := &m.before.Decls[first], &m.now.Decls[second]
	was, _ := slices.BinarySearch(m.before.symbols, first)
	is, _ := slices.BinarySearch(m.now.symbols, second)
	return a.Kind == b.Kind && a.Flags == b.Flags && m.text(a.Name, b.Name) &&
		(was == is || !a.Is(facts.Listed) || len(m.before.symbols) != len(m.now.symbols))
}
