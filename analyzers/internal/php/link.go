package php

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// Link leaves Links.Package empty: a file may hold several namespaces, and each is
// the symbol around its declarations.
func (r *resolver) Link(file resolve.FileID, out *resolve.Links) {
	out.HoldsTests = r.units[file].holdsTests
	f := &r.Files[file]
	v := evaluator{reader: reader{r, out.Reads}, known: make(map[place]value, len(f.Calls))}
	v.linkImports(file, out)
	for _, c := range r.units[file].classes {
		v.linkDispatch(c, out)
	}
	for _, site := range f.Calls {
		call := &f.Exprs[site.Expr]
		name, t := calleeName(f.File, call), v.targetsOf(file, call)
		switch {
		// A first-class callable is made here and called elsewhere.
		case len(t.symbols) == 1 && (t.inferred || t.open || t.external || call.Kind == callableOf):
			out.AddInferredCall(site, name, t.symbols[0])
		case len(t.symbols) == 0 && t.external && !t.open && !t.inferred:
			out.AddExternalCall(site, name)
		default:
			out.AddCall(site, name, t.symbols...)
		}
	}
	// The recognisers come last, so that what they evaluate cannot change a binding.
	v.reportUnsupported(file, &out.Web)
	if out.HoldsTests {
		v.reportTestRequests(file, &out.Web)
	} else {
		v.reportQueries(file, out)
	}
	if r.reportsRoutes(file) {
		out.Web.Routes = slices.Clone(r.routes.routes)
		out.Web.Unsupported = append(out.Web.Unsupported, r.routes.unread...)
	}
}

func calleeName(f *facts.File, call *facts.Expr) string {
	switch callee := &f.Exprs[call.X]; {
	case callee.Kind == functionName, callee.Kind == className:
		return lastSegment(f.Str(callee.Name))
	case call.Kind == facts.New:
		return constructorName
	case callee.Kind == facts.Member, callee.Kind == facts.Ident, callee.Kind == keyOf:
		return f.Str(callee.Name)
	}
	return ""
}

func (r reader) linkImports(file resolve.FileID, out *resolve.Links) {
	f := &r.Files[file]
	for _, use := range f.Imports {
		imported := resolve.Import{Type: "imports", Name: f.Str(use.Path), Target: resolve.NoFile, Line: use.Line}
		if symbols := r.lookup(file, nameKind(use.Flags), imported.Name).symbols; len(symbols) > 0 && symbols[0].File == symbols[len(symbols)-1].File {
			imported.Target = symbols[0].File
		}
		if imported.Target != file {
			out.Imports = append(out.Imports, imported)
		}
	}
	for i, site := range f.Sites {
		out.Imports = append(out.Imports, resolve.Import{
			Type: "includes", Name: f.Str(f.Exprs[site.Expr].Name), Target: r.units[file].includes[i], Line: site.Line,
		})
	}
}

func (r reader) linkDispatch(c *class, out *resolve.Links) {
	r.meet(c)
	relate := func(relation string, from, to resolve.Symbol) {
		out.Dispatch = append(out.Dispatch, resolve.Dispatch{Type: relation, From: from, To: to})
	}
	// Methods that come from a trait or a parent can fill what another supertype declares.
	suppliers := []*class{c}
	for _, s := range c.supers {
		if s.class != nil && s.relation != implementsInterface && len(c.supers) > 1 && c.decl.Kind != facts.Interface {
			suppliers = c.ancestry
		}
	}
	for _, s := range c.supers {
		switch {
		case s.class == nil:
		case s.relation == extendsClass:
			relate(resolve.Extends, c.Symbol, s.class.Symbol)
		case s.relation == implementsInterface:
			relate(resolve.Implements, c.Symbol, s.class.Symbol)
		}
	}
	if len(c.ancestry) == 1 {
		return
	}
	for _, supplier := range suppliers {
		for _, id := range supplier.methods {
			method := resolve.Symbol{File: supplier.File, Decl: id}
			name := strings.ToLower(r.Name(method))
			if supplier != c && (r.Decl(method).Is(facts.Abstract) || r.method(c, name) != method) {
				continue
			}
			for _, s := range c.supers {
				if s.class == nil || supplier != c && s.class.inherits(supplier) {
					continue
				}
				if replaced := r.method(s.class, name); replaced.Exists() && r.canOverride(replaced, s, supplier == c) {
					relate(resolve.Overrides, method, replaced)
				}
			}
		}
	}
}

// canOverride reports whether a call of a supertype's method can end at its
// namesake in a class. Between two traits, insteadof decides and nothing is replaced.
func (r *resolver) canOverride(replaced resolve.Symbol, s super, byOwnMethod bool) bool {
	d := r.Decl(replaced)
	if d.Is(facts.Abstract) {
		return true
	}
	if s.relation == usesTrait {
		return byOwnMethod && d.Kind != facts.Constructor
	}
	return d.Kind != facts.Constructor && !d.Is(facts.Private)
}
