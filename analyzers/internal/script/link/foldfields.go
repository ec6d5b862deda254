package link

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

func (f *folder) foldMember(u *unit, id facts.ExprID, in *scope) *term {
	x := &u.Exprs[id]
	name := u.Str(x.Name)
	if x.X == 0 && name == "env" {
		return &term{kind: libraryTerm, text: environment} // import.meta.env
	}
	of := f.fold(u, x.X, in)
	if super := u.Exprs[x.X]; super.Kind == facts.Super && of.kind == instanceTerm {
		super.Kind = facts.This
		return f.classField(f.foldThis(u, &super, in), of.symbol, name)
	}
	if of.kind == libraryTerm && globalObjects[of.text] {
		return f.globalNamed(u, name)
	}
	t := withoutSecret(f.field(of, name), name)
	isUnknown := t == absent || t.kind == opaqueTerm && t.origin() == "" || t.kind == libraryTerm
	if isThis := u.Exprs[x.X].Kind == facts.This || x.X == 0; isUnknown && (t == absent && of.kind == objectTerm || isThis || strings.HasPrefix(name, "$")) {
		if t = firstGiven(f.componentField(u, of, name), t); t == absent && isThis {
			return opaque(name)
		}
	}
	if t == absent && of.kind == objectTerm || t.kind == opaqueTerm && f.effects != nil {
		// The types know the functions that are added by assignment.
		if p := f.resolved(u, id, model.Value); p.decl != 0 && p.unit != f.builtins && p.get().Value != 0 && p.Decls[p.get().Parent].Is(model.Extended) {
			return f.boundTo(f.foldDecl(p.symbol, cmp.Or(of.scope, in)), of)
		}
	}
	if isArgument := in != nil && u.Decls[model.Root(u.File, x.X).Decl].Kind == facts.Param; of.kind == objectTerm && of.expr != 0 && of.scope == nil && !isArgument {
		t = f.withWrites(t, of, name)
	}
	if of.kind == objectTerm && of.decl != 0 && of.unit == u {
		return t
	}
	if sites := f.assignmentsOf(u).members[id]; len(sites) > 0 && (t.kind == textTerm || t.kind == literalTerm) && of.kind != requestTerm {
		return opaque(name)
	} else if len(sites) == 1 && t == absent && of.kind == objectTerm {
		return f.fold(u, u.Exprs[sites[0].Expr].X, f.runOfSite(u, sites[0], in))
	}
	return t
}

// field returns a member of a term, which is absent if it is known to have none.
func (f *folder) field(of *term, name string) *term {
	if !f.descend() {
		return opaque(name)
	}
	defer f.ascend()
	switch of.kind {
	case absentTerm:
		return absent
	case choiceTerm:
		return of.mapOptions(func(option *term) *term { return f.field(option, name) })
	case objectTerm:
		return f.withAssigned(f.objectField(of, name), of, name)
	case libraryTerm:
		return f.libraryField(of, name)
	case staticTerm, functionTerm:
		if of.isModule() {
			return firstGiven(f.exported(of.typed.unit, name), opaque(name))
		}
		return f.classField(of, of.symbol, name)
	case instanceTerm:
		return f.classField(of, of.symbol, name)
	case textTerm:
		if name == "href" {
			return of
		} else if origin, path := splitOrigin(of.text); name == "pathname" && strings.Contains(origin, "//") {
			return &term{kind: textTerm, text: path, open: of.open}
		}
	case arrayTerm:
		if position, err := strconv.Atoi(name); err == nil {
			return argumentAt(of.parts, position)
		} else if name == "length" && !slices.ContainsFunc(of.parts, func(item *term) bool { return item.kind == opaqueTerm }) {
			return &term{kind: literalTerm, text: strconv.Itoa(len(of.parts))}
		}
	case opaqueTerm:
		return f.typedField(of, name)
	case routerTerm, decorationTerm, requestTerm:
		return f.effects.frameworkField(of, name)
	}
	return opaque(name, of)
}

var vueReferences = wordSet("vue#ref vue#shallowRef vue#computed")

func (f *folder) libraryField(of *term, name string) *term {
	if globalObjects[of.text] {
		return libraryValue(name, nil, nil)
	}
	if name == "value" && of.expr != 0 && vueReferences[of.from.text] {
		held := argumentAt(f.argumentsOf(of), 0)
		if held.kind == functionTerm {
			held = f.call(held)
		} else if held.kind != instanceTerm && held.kind != libraryTerm {
			held = absent // a first value, which is there to be changed
		}
		if held != absent && held.kind != opaqueTerm {
			return held
		}
		return opaque("")
	}
	t := &term{kind: libraryTerm, text: external(of.text, "."+name, 0).text, from: of, open: opaque(name, of).open}
	if of.text == environment {
		t.setting = name
	}
	if len(of.text) > 0 && of.text[len(of.text)-1] == '#' && of.from == nil {
		// A module's member is its export, however it was imported.
		if t.text = of.text + name; name == "default" {
			return of
		}
	}
	return t
}

// typedField looks into something opaque by its type.
func (f *folder) typedField(of *term, name string) *term {
	t := opaque(name, of)
	if of.typed == nil || of.typed == unknown {
		return t
	}
	if v := f.bound(of.typed); v.kind == isInstance && v.unit != f.builtins && v.get().Kind == facts.Class {
		// An injected service has its methods and clients, but a record's text is not its initial one.
		found := f.classField(&term{kind: instanceTerm, symbol: v.symbol}, v.symbol, name)
		if found.kind != literalTerm && (found.kind != textTerm || found.text != "") && found.kind != opaqueTerm && found.kind != absentTerm {
			return found
		}
	}
	found := f.member(of.typed, name)
	if found.decl != 0 && found.unit != f.builtins && found.get().Is(model.Signature) && found.get().Value != 0 && !found.get().Is(model.Getter) {
		f.readBody(found.unit)
		return &term{kind: functionTerm, symbol: found.symbol}
	}
	t.typed = f.valueAt(found)
	return t
}

// objectField takes the last field of a name that source shows. A spread of
// something unknown overrides none.
func (f *folder) objectField(object *term, name string) *term {
	found := absent
	inherit := func(from *term) bool {
		t := f.field(from, name)
		if isShown := t != absent && from.kind != opaqueTerm && from.kind != libraryTerm && (t.kind != opaqueTerm || from.kind == objectTerm && ownPair(from, name) != nil); isShown {
			// An empty text is a placeholder, which is there to be overridden.
			if found == absent || t.kind != textTerm || t.text != "" {
				found = t
			}
			return true
		}
		if found == absent {
			found = t
		}
		return false
	}
	if method := object.from; method != nil && httpVerbs[name] {
		loop := &term{symbol: symbol{method.unit, method.get().Parent}, scope: method.scope}
		return &term{kind: functionTerm, symbol: method.symbol, scope: runOf(loop, []*term{textOf(name)})}
	}
	if object.expr == 0 {
		for _, part := range slices.Backward(object.parts) {
			if inherit(part) {
				break
			}
		}
		return found
	}
	u := object.unit
	pairs := u.ExprList(u.Exprs[object.expr].Args)
	f.budget -= len(pairs) / 32
	for _, id := range slices.Backward(pairs) {
		switch pair := &u.Exprs[id]; {
		case pair.Kind == model.Spread:
			if inherit(f.fold(u, pair.X, object.scope)) {
				return found
			}
		case pair.Kind == facts.Pair && f.keyOf(object, pair) == name:
			t := f.boundTo(f.fold(u, pair.X, object.scope), object)
			if t.kind == opaqueTerm && t.text == "" && t.from == nil && t.pattern == "" {
				return opaque(name, t)
			}
			return t
		}
	}
	return found
}

func (f *folder) keyOf(object *term, pair *facts.Expr) string {
	if pair.Op != model.ComputedKey {
		return object.Str(pair.Name)
	}
	key, _ := f.fold(object.unit, object.ExprList(pair.Args)[0], object.scope).constant()
	return key
}

// ownPair returns the Pair of a name that an object literal spells itself.
func ownPair(object *term, name string) *facts.Expr {
	if object.kind == objectTerm && object.expr != 0 {
		for _, id := range object.ExprList(object.Exprs[object.expr].Args) {
			if pair := &object.Exprs[id]; pair.Kind == facts.Pair && object.Str(pair.Name) == name {
				return pair
			}
		}
	}
	return nil
}

// boundTo gives a method its receiver, and runs a getter.
func (f *folder) boundTo(member, receiver *term) *term {
	if member.kind != functionTerm || member.from != nil {
		return member
	}
	method := *member
	if method.from = receiver; member.get().Is(model.Getter) {
		return f.call(&method)
	}
	return &method
}

// shown returns a field of a library's options, which is absent unless source shows it.
func (f *folder) shown(options *term, name string) *term {
	t := f.field(options, name)
	if (t.kind == opaqueTerm || t.kind == libraryTerm) && t.lastName() == name && ownPair(options, name) == nil {
		return absent
	}
	return t
}

// allKeys returns the names of an object's fields, and whether source shows them all.
func (f *folder) allKeys(object *term) (names []string, complete bool) {
	if object.isClass() && object.get().Kind == facts.Enum {
		for _, id := range object.children[object.decl] {
			names = append(names, object.Name(id))
		}
		return names, true
	}
	if object.kind != objectTerm || !f.descend() {
		return nil, object == absent
	}
	defer f.ascend()
	complete = true
	add := func(more []string, all bool) {
		complete = complete && all
		for _, name := range more {
			if f.budget--; f.budget > 0 && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, part := range object.parts {
		add(f.allKeys(part))
	}
	if object.expr != 0 {
		for _, id := range object.ExprList(object.Exprs[object.expr].Args) {
			if pair := &object.Exprs[id]; pair.Kind == model.Spread {
				add(f.allKeys(f.fold(object.unit, pair.X, object.scope)))
			} else if key := f.keyOf(object, pair); key != "" {
				add([]string{key}, true)
			}
		}
	}
	return names, complete
}
