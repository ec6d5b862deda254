package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

func (f *folder) foldName(u *unit, id facts.ExprID, in *scope) *term {
	x := &u.Exprs[id]
	if x.Decl != 0 {
		return f.foldDecl(symbol{u, x.Decl}, in)
	}
	name := u.Str(x.Name)
	if found := f.global(u, name, model.Value); found.decl != 0 && found.unit != f.builtins && found.get().Value != 0 {
		return f.foldDecl(found.symbol, nil)
	}
	// Sloppy code assigns to a name that it never declares.
	assigned := absent
	for _, site := range f.assignmentsOf(u).undeclared[name] {
		if key := (fieldKey{symbol{u, site.Owner}, name}); f.asOf.body == bodyOf(u, site.Owner) && site.Line <= f.asOf.line && !f.folding[key] {
			put(&f.folding, key, true)
			assigned, f.dependsOnPlace = choice(assigned, f.fold(u, u.Exprs[site.Expr].X, in)), true
			delete(f.folding, key)
		}
	}
	return firstGiven(assigned, f.globalNamed(u, name))
}

// globalNamed returns what another script defines. What none does is the runtime's, or a library's.
func (f *folder) globalNamed(u *unit, name string) *term {
	if clientLibraries[name] == nil && name != "angular" {
		if t := f.sharedAs(u, name, asGlobal); t != absent {
			return t
		}
	}
	return libraryValue(name, nil, nil)
}

func (f *folder) foldImport(u *unit, id facts.ExprID) *term {
	name := u.Str(u.Exprs[id].Name)
	if module := f.eval(u, u.Exprs[id].X); module.kind == isModule {
		return f.field(f.foldValue(module, ""), name)
	}
	return f.foldPlace(f.resolved(u, id, model.Value), name)
}

func (f *folder) foldModule(u *unit, id facts.ExprID) *term {
	x := &u.Exprs[id]
	if x.Op == model.AsPromise {
		return f.foldValue(f.module(u, x.Name, model.AsNamespace), "")
	}
	whole := f.foldPlace(f.resolved(u, id, model.Value), "")
	if module := f.eval(u, id); whole.kind == objectTerm && module.kind == isModule && len(module.exports) > 1 {
		return f.foldValue(module, "") // it has further exports
	}
	return whole
}

// exported returns an export of a module, which is absent if there is none.
func (f *folder) exported(u *unit, name string) *term {
	f.readOutline(u)
	if whole := u.exports[model.WholeModule]; whole != 0 && !u.ownExport(name, model.Value).exists() {
		all := f.fold(u, whole, nil)
		if name == "default" && ownPair(all, name) == nil {
			return all
		} else if found := f.field(all, name); found != absent && found.kind != opaqueTerm {
			return found
		}
	}
	if p := f.exportOf(&value{kind: isModule, symbol: symbol{unit: u}}, name, model.Value); p.exists() && p.value != unknown {
		if p.unit != nil && p.unit != f.builtins {
			return f.foldPlace(p, name) // step by step, since types lose what calls return
		}
		return f.foldPlace(f.follow(p, model.Value), name)
	}
	return absent
}

func (f *folder) foldPlace(p place, name string) *term {
	switch {
	case p.unit == f.builtins && p.decl != 0:
		return &term{kind: libraryTerm, text: p.Name(p.get().Parent) + "#" + p.name()}
	case p.decl != 0:
		return f.foldDecl(p.symbol, nil)
	case p.unit != nil:
		return f.fold(p.unit, p.expr, nil)
	case p.value != nil:
		return f.foldValue(p.value, name)
	}
	return opaque(name)
}

func (f *folder) foldValue(v *value, name string) *term {
	switch v.kind {
	case isExternal:
		return &term{kind: libraryTerm, text: v.text}
	case isModule:
		return &term{kind: staticTerm, typed: v}
	}
	return &term{text: name, typed: v}
}

// holder returns the scope that holds a declaration.
func (f *folder) holder(s symbol, from *scope) *scope {
	if f.effects != nil {
		return f.effects.runOf(bodyOf(s.unit, s.get().Parent), from)
	}
	return from.around(s)
}

// foldDecl returns what a declaration holds.
func (f *folder) foldDecl(s symbol, in *scope) *term {
	f.readBody(s.unit)
	decl := s.get()
	switch in = f.holder(s, in); {
	case decl.Kind == facts.Class || decl.Kind == facts.Enum || decl.Kind == facts.Namespace:
		return &term{kind: staticTerm, symbol: s, scope: in}
	case decl.Is(model.Signature):
		return &term{kind: functionTerm, symbol: s, scope: in}
	}
	holder := cmp.Or(in, &f.outermost)
	if t := holder.known[s]; t != nil {
		return t
	}
	put(&holder.known, s, opaque(s.name())) // what a cycle finds
	known := holder.known
	var t *term
	switch decl.Kind {
	case facts.Imported:
		t = f.fold(s.unit, decl.Value, nil)
	case facts.Param:
		t = f.reassigned(s, f.foldParam(s, in), in, known)
	default:
		t = f.foldVariable(s, in, known)
	}
	if t.isLibrary("react#useState().0") {
		t = opaque(s.name())
	}
	if t.kind == opaqueTerm && f.effects != nil && (decl.Kind == facts.Param || decl.Value == 0) {
		t = f.effects.supplied(s, t)
	}
	if t = withoutSecret(t, s.name()); t.kind == opaqueTerm && (t.typed == nil || t.typed == unknown || decl.Type != 0 || t.text == "") {
		named := opaque(s.name(), t)
		named.setting, named.parts, named.pattern = t.setting, t.parts, t.pattern
		if named.from, named.typed = t.from, f.valueOf(s); named.typed.kind == isFunction && t.origin() != "" {
			named.typed = t.typed // a library's method stays that in a callback's place
		}
		t = named
	}
	// While code runs, a later look may find more.
	if known[s] = t; f.budget <= 0 || f.effects != nil {
		delete(known, s)
	}
	return t
}

func (f *folder) foldParam(s symbol, in *scope) *term {
	decl := s.get()
	initial := decl.Value
	if x := &s.Exprs[initial]; x.Kind == facts.Either && x.Op == model.Default {
		initial = s.ExprList(x.Args)[1]
	}
	fallback := absent
	if decl.Is(facts.Optional) && initial != 0 && s.Exprs[initial].Kind != model.ParamOf {
		fallback = f.fold(s.unit, initial, in)
	}
	if in == nil || in.unbound || in.decl != decl.Parent {
		if s.name() == "$resource" {
			return libraryValue(s.name(), nil, nil)
		} else if injected := f.sharedAs(s.unit, s.name(), asConstant, asFactory, asService); injected != absent {
			return injected // AngularJS injects by name
		}
		t := &term{text: s.name(), open: []openParam{{symbol: s, hole: s.name()}}}
		if fallback != absent {
			t.from = fallback
		}
		return t
	}
	position := slices.Index(s.DeclList(in.get().Params), s.decl)
	if decl.Is(facts.Variadic) {
		return &term{kind: arrayTerm, parts: in.arguments[min(max(position, 0), len(in.arguments)):]}
	}
	if given := argumentAt(in.arguments, position); given != absent {
		return given
	}
	return fallback
}

func (f *folder) foldVariable(s symbol, in *scope, known map[symbol]*term) *term {
	decl, t := s.get(), absent
	if initial := f.initialValue(s); initial != 0 {
		t = f.fold(s.unit, initial, in)
	}
	if t = f.reassigned(s, t, in, known); decl.Is(model.Gathered|model.Reassigned) || decl.Kind == facts.Variable && t.kind == literalTerm {
		t = withoutPlaceholders(t, s.name())
	}
	if decl.Kind == facts.Variable && decl.Parent == 0 && s.Flags&(model.IsModule|model.Typed) == 0 {
		t = f.withWrites(t, &term{symbol: symbol{unit: s.unit}}, s.name())
	}
	if site, isRewritten := f.assignmentsOf(s.unit).rewritten[s.decl]; isRewritten && t.kind == objectTerm {
		if method := f.loopedMethod(s.unit, site, in); method != nil {
			return &term{kind: objectTerm, parts: []*term{t}, from: method}
		}
		return opaque(s.name())
	}
	t = f.withAdditions(t, memberKey{parent: s.decl}, s.unit, func(site facts.Site) *scope {
		known[s] = t
		return f.runOfSite(s.unit, site, in)
	})
	if s.Exprs[decl.Value].Kind == facts.New && t.options()[0].kind == textTerm {
		t = f.withPathname(t, s, in)
	}
	if t.kind == arrayTerm && len(t.parts) == 0 {
		return opaque(s.name()) // it is filled in ways that are not followed
	}
	if t.kind == objectTerm && t.unit == s.unit && t.expr == decl.Value && (decl.Is(model.Extended) || len(f.assignmentsOf(s.unit).properties[s.decl]) > 0) {
		completed := *t
		completed.decl = s.decl
		return &completed
	}
	if t == absent && (decl.Value == 0 || decl.Is(model.Reassigned)) {
		return opaque(s.name())
	}
	return t
}

// withoutPlaceholders drops the "" or the 0 that a variable or a field has until it is set.
func withoutPlaceholders(t *term, name string) *term {
	if t.kind == literalTerm && t.text == "0" {
		return opaque(name)
	}
	if t.kind != choiceTerm {
		return t
	}
	isQuery := slices.ContainsFunc(t.parts, func(part *term) bool { return strings.HasPrefix(part.text, "?") })
	// The same function may append a piece of a path, or leave it out.
	isTail := slices.ContainsFunc(t.parts, func(part *term) bool { return strings.HasPrefix(part.text, "/") && len(part.when) > 0 })
	return t.mapOptions(func(option *term) *term {
		if option.kind == textTerm && option.text == "" && !isQuery && !isTail || option.kind == literalTerm && option.text == "0" {
			return absent
		}
		return option
	})
}

func (f *folder) foldThis(u *unit, x *facts.Expr, in *scope) *term {
	if x.Kind == facts.Super {
		if base := f.baseOf(symbol{u, x.Decl}); base.isClass() {
			return instanceOf(base.symbol)
		} else if base.kind == libraryTerm {
			return base
		}
		return opaque("")
	}
	for s := in; s != nil; s = s.outer {
		if s.this != nil && s.unit == u && (s.this.kind == requestTerm || (s.this.kind == objectTerm) == (x.Decl == 0)) {
			return s.this
		}
	}
	switch {
	case x.Decl != 0 && x.Op == model.OfClass:
		return &term{kind: staticTerm, symbol: symbol{u, x.Decl}}
	case x.Decl != 0:
		return instanceOf(symbol{u, x.Decl})
	}
	return f.fold(u, x.X, in)
}

// defaultExport returns what a file exports by default, if there is such a file.
func (f *folder) defaultExport(file resolve.FileID) *term {
	u := f.open(file)
	if u == nil {
		return absent
	}
	if exported := max(u.exports["default"], u.exports[model.WholeModule]); exported != 0 {
		return f.fold(u, exported, nil)
	}
	return absent
}
