package link

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

// maxWrites bounds the assignments to one name that are looked at.
const maxWrites = 64

// offerWrites enters the assignments to a member, or to a name that the file does not declare.
func (u *unit) offerWrites() {
	for _, site := range u.Sites {
		if site.Role != model.AssignSite {
			continue
		}
		target := &u.Exprs[assignedTo(u, site)]
		if target.Kind == facts.Member && model.IsName(u.File, target.X) || target.Kind == facts.Ident && target.Decl == 0 {
			u.addOffer(writeTable, offer{expr: site.Expr, name: u.Str(target.Name)})
		}
	}
}

// withWrites adds what other code assigns to a field of a long-lived object or,
// if holder is no object, to a variable at the top of a classic script.
func (f *folder) withWrites(t, holder *term, name string) *term {
	if f.effects != nil || f.isLooking || t.kind != textTerm && t.kind != literalTerm {
		return t
	}
	key := writeKey{exprKey{holder.unit, holder.expr}, name}
	values, known := f.written[key]
	if !known {
		values = f.writtenTo(holder, name)
		put(&f.written, key, values)
	}
	for _, value := range values {
		switch first := t.options()[0]; {
		case value.kind == textTerm && len(value.open) == 0:
			t = withoutPlaceholders(choice(t, value), name)
		case baseName.MatchString(name): // a base URL that can be configured counts as its default
		case strings.Contains(first.text, "/"):
			t = choice(t, opaque(name))
		default:
			return opaque(name)
		}
	}
	return blankAs(t, name)
}

type writeKey struct {
	holder exprKey
	name   string
}

// blankAs marks an empty text as the first value of a name. Code that is not
// followed may set it, and surely does if it stands for a segment of a path.
func blankAs(t *term, name string) *term {
	if t.kind != textTerm || t.text != "" {
		return t
	}
	marked := *t
	marked.blank = name
	return &marked
}

// writtenTo uses a folder of its own, since this one is amid the declarations that it would meet.
func (f *folder) writtenTo(holder *term, name string) (values []*term) {
	for _, w := range f.offered(writeTable, holder.unit, name, maxWrites) {
		if f.looker == nil {
			f.looker = newFolder(f.evaluator)
			f.looker.isLooking = true
		}
		f.looker.budget = foldSteps / maxWrites
		target := &w.Exprs[assignedTo(w.unit, facts.Site{Expr: w.expr})]
		if (target.Kind == facts.Member) == (holder.kind == objectTerm) && (target.Kind == facts.Ident || f.looker.mayBe(w.unit, target.X, holder)) {
			values = append(values, f.looker.fold(w.unit, w.Exprs[w.expr].X, nil))
		}
	}
	return values
}

// mayBe reports whether a name means an object, or is a parameter that one of the two files gives it to.
func (f *folder) mayBe(u *unit, id facts.ExprID, object *term) bool {
	isObject := func(t *term) bool { return t.kind == objectTerm && t.unit == object.unit && t.expr == object.expr }
	if slices.ContainsFunc(f.fold(u, id, nil).options(), isObject) {
		return true
	}
	x := &u.Exprs[id]
	if x.Kind != facts.Ident || u.Decls[x.Decl].Kind != facts.Param {
		return false
	}
	function := symbol{u, u.Decls[x.Decl].Parent}
	position := slices.Index(u.DeclList(function.get().Params), x.Decl)
	for _, caller := range slices.Compact([]*unit{u, object.unit}) {
		for _, site := range caller.Calls {
			call := &caller.Exprs[site.Expr]
			if arguments := caller.ExprList(call.Args); position >= 0 && position < len(arguments) && function.name() != "" &&
				caller.Str(caller.Exprs[call.X].Name) == function.name() && model.IsName(caller.File, arguments[position]) &&
				isObject(f.fold(caller, arguments[position], nil)) {
				return true
			}
		}
	}
	return false
}
