package link

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/web"
)

const deepestPayload = 6

// addTypes lists the project's classes, interfaces and object types within a declared type.
func (w *startup) addTypes(route *web.Route, u *unit, id facts.ExprID, depth int) {
	x := &u.Exprs[id]
	if id == 0 || depth > deepestPayload {
		return
	}
	if x.Kind == model.ArrayType {
		w.addTypes(route, u, x.X, depth+1)
	}
	if x.Kind != model.Named && x.Kind != facts.Either {
		return
	}
	for _, part := range u.ExprList(x.Args) {
		w.addTypes(route, u, part, depth+1)
	}
	w.refuel()
	if t := w.eval(u, id); x.Kind == model.Named && x.Args == 0 && t.kind == isInstance && t.unit != w.builtins {
		route.AddType(resolve.At(t.id, t.get().Line), spellDeclaredType(u, id, 0), func() []web.Field { return w.declaredFields(route, t.symbol, 0) })
	}
}

// declaredFields returns the fields of a type, after those of its bases. Decorators are those of
// class-validator and class-transformer.
func (w *startup) declaredFields(route *web.Route, owner symbol, depth int) (fields []web.Field) {
	for _, id := range owner.ExprList(owner.get().Supers) {
		w.refuel()
		base := w.eval(owner.unit, id)
		if owner.get().Kind == facts.Class {
			base = w.constructed(base, nil)
		}
		if base.kind == isInstance && base.unit != w.builtins && depth < deepestPayload {
			fields = append(fields, w.declaredFields(route, base.symbol, depth+1)...)
		}
	}
	for _, id := range slices.Backward(owner.children[owner.decl]) {
		decl, name := &owner.Decls[id], owner.Name(id)
		if decl.Kind != facts.Field || decl.Is(facts.Static|facts.Private) {
			continue
		}
		marked := func(decorator string) bool {
			return slices.ContainsFunc(owner.ExprList(decl.Annotations), func(a facts.ExprID) bool { return owner.Str(owner.Exprs[owner.Exprs[a].X].Name) == decorator })
		}
		if fields = slices.DeleteFunc(fields, func(old web.Field) bool { return old.Name == name }); !marked("Exclude") {
			w.addTypes(route, owner.unit, decl.Type, 0)
			fields = append(fields, web.Field{
				Name: name, Type: spellDeclaredType(owner.unit, decl.Type, 0), Required: !decl.Is(facts.Optional) && decl.Value == 0 && !marked("IsOptional"),
			})
		}
	}
	return fields
}

// addNestStatus lists the status of a success, unless the handler takes the response over.
func (w *startup) addNestStatus(route *web.Route, h nestHandler) {
	for _, id := range h.method.DeclList(h.method.get().Params) {
		if decorators := w.decoratorsOf(symbol{h.method.unit, id}); findDecorator(decorators, "Res") != absent || findDecorator(decorators, "Response") != absent {
			return
		}
	}
	switch code := findDecorator(h.onMethod, "HttpCode"); {
	case code != absent:
		number, _ := strconv.Atoi(argumentAt(code.parts, 0).text)
		route.AddStatus(cmp.Or(number, web.StatusNamed(argumentAt(code.parts, 0).lastName())))
	case findDecorator(h.onMethod, "Redirect") != absent:
	case route.Method == "POST":
		route.AddStatus(201)
	default:
		route.AddStatus(200)
	}
}
