package link

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

// sharing is how one file offers a value to the others of its package without an
// export: as a global, a property of all components, or an injectable of AngularJS.
type sharing uint8

const (
	asGlobal   sharing = iota // window.name, or the top level of a classic script
	asProperty                // Vue.prototype.$name, globalProperties.$name, or Nuxt's inject
	asConstant                // module.constant or module.value
	asFactory                 // module.factory, whose function returns the value
	asService                 // module.service, whose function is constructed
	asPlugin                  // an import of vue-resource, which gives all components $http
)

// maxSharers bounds the declarations of one name that are kept.
const maxSharers = 64

var (
	globalObjects = wordSet("window globalThis self global")
	injectables   = map[string]sharing{"constant": asConstant, "value": asConstant, "factory": asFactory, "service": asService}
)

func (u *unit) offerShared() {
	if importsModule(u, vueResource) {
		u.addOffer(sharedTable, offer{how: asPlugin, name: vueResource})
	}
	for id := 1; id < len(u.Decls) && u.Flags&(model.IsModule|model.Typed) == 0; id++ {
		if decl := &u.Decls[id]; decl.Parent == 0 && decl.Is(model.Member) && decl.Kind != facts.Imported {
			u.addOffer(sharedTable, offer{name: u.Str(decl.Name), decl: facts.DeclID(id)})
		}
	}
	for _, site := range u.Sites {
		if site.Role != model.AssignSite {
			continue
		}
		target := &u.Exprs[assignedTo(u, site)]
		of, one := &u.Exprs[target.X], offer{expr: u.Exprs[site.Expr].X, name: u.Str(target.Name)}
		switch holder := u.Str(of.Name); {
		case target.Kind != facts.Member:
		case of.Kind == facts.Ident && of.Decl == 0 && globalObjects[holder]:
			u.addOffer(sharedTable, one)
		case holder == "globalProperties" || holder == "prototype" && u.Str(u.Exprs[of.X].Name) == "Vue":
			one.how = asProperty
			u.addOffer(sharedTable, one)
		}
	}
	for _, site := range u.Calls {
		call := &u.Exprs[site.Expr]
		callee, arguments := &u.Exprs[call.X], u.ExprList(call.Args)
		if len(arguments) != 2 || u.Exprs[arguments[0]].Kind != facts.String {
			continue
		}
		one := offer{expr: arguments[1], name: u.Str(u.Exprs[arguments[0]].Name)}
		if how, registers := injectables[u.Str(callee.Name)]; registers && callee.Kind == facts.Member {
			one.how = how
			u.addOffer(sharedTable, one)
		} else if u.Str(callee.Name) == "inject" && u.Decls[callee.Decl].Kind == facts.Param {
			one.how, one.name = asProperty, "$"+one.name
			u.addOffer(sharedTable, one)
		}
	}
}

func (e *evaluator) usesVueResource(u *unit) bool {
	return len(e.offered(sharedTable, u, vueResource, 1)) > 0
}

// sharedAs returns the one value that a package shares under a name in one of
// some ways, or absent. That of the asking file comes first.
func (f *folder) sharedAs(u *unit, name string, ways ...sharing) *term {
	var offered []offer
	for _, one := range f.offered(sharedTable, u, name, maxSharers) {
		if slices.Contains(ways, one.how) {
			offered = append(offered, one)
		}
	}
	if slices.ContainsFunc(offered, func(one offer) bool { return one.unit == u }) {
		offered = slices.DeleteFunc(offered, func(one offer) bool { return one.unit != u })
	}
	key := fieldKey{name: name}
	if len(offered) != 1 || f.folding[key] {
		return absent
	}
	put(&f.folding, key, true)
	defer delete(f.folding, key)
	if t := f.sharedTerm(offered[0]); t.kind != opaqueTerm && t.kind != literalTerm && (t.kind != textTerm || t.text != "") {
		return withoutSecret(t, name)
	}
	return absent
}

func (f *folder) sharedTerm(one offer) *term {
	if one.decl != 0 {
		return f.foldDecl(symbol{one.unit, one.decl}, nil)
	}
	t := f.fold(one.unit, one.expr, nil)
	if t.kind == arrayTerm && one.how >= asFactory {
		t = argumentAt(t.parts, len(t.parts)-1) // after the names of what it is injected
	}
	switch {
	case one.how < asFactory:
		return t
	case t.decl == 0 || t.kind == objectTerm:
		return absent
	}
	returned := f.fold(t.unit, t.get().Value, nil)
	if one.how == asService && returned.kind != objectTerm {
		return instanceOf(t.symbol)
	}
	return returned
}

// componentField returns a member of "this" in a Vue component, or a property that all components have.
func (f *folder) componentField(u *unit, of *term, name string) *term {
	if of.kind == objectTerm && of.expr != 0 {
		for _, section := range []string{"methods", "computed", "data"} {
			if ownPair(of, section) == nil {
				continue
			}
			members := f.field(of, section)
			if members.kind == functionTerm {
				members = f.call(members)
			}
			switch t := f.shown(members, name); {
			case t == absent:
			case t.kind == functionTerm:
				method := *t
				if method.from = of; section == "computed" {
					return f.call(&method)
				}
				return &method
			case t.kind == textTerm && strings.Contains(t.text, "/"), t.kind == instanceTerm, t.kind == libraryTerm:
				return t
			default:
				return opaque(name) // a first value, which is there to be changed
			}
		}
	}
	switch t := f.sharedAs(u, name, asProperty); {
	case t == absent && name == nuxtAxios:
		return libraryValue("@nuxtjs/axios#", nil, nil)
	case t == absent && name == "$http" && f.usesVueResource(u):
		return libraryValue("vue#http", nil, nil)
	default:
		return t
	}
}

// nuxtAxios is the name under which Nuxt's axios module offers its client everywhere.
const nuxtAxios = "$axios"
