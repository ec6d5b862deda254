package link

import (
	"slices"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/web"
)

var (
	validatingMethods = wordSet("parse parseAsync safeParse safeParseAsync validate validateAsync validateSync")
	statusMethods     = wordSet("status sendStatus code writeHead")
)

// readHandler takes what a function declares, and what its own statements do with the request and the response.
func (p payloadReader) readHandler(handler *term) {
	if handler = p.servingFunction(handler); handler.kind != functionTerm || handler.unit == p.builtins {
		return
	}
	u, decl := handler.unit, handler.get()
	params := append(slices.Clip(u.DeclList(decl.Params)), 0, 0)
	h := handlerBody{handler.symbol, params[0], params[1]}
	if p.route.Method != "ANY" && p.route.Framework == nextName && h.asksForMethod() {
		return // each method has its own branch
	}
	for _, id := range u.ExprList(decl.Supers) {
		if u.Exprs[id].Kind == model.DeclaredAs {
			p.readDeclared(u, u.Exprs[id].X)
		}
	}
	for _, id := range [...]facts.ExprID{u.Decls[h.request].Type, u.Decls[h.response].Type, decl.Type} {
		p.readDeclared(u, id)
	}
	for id := range u.Decls {
		if local := &u.Decls[id]; local.Value != 0 && !local.Is(model.Signature) && h.holds(facts.DeclID(id)) {
			if h.isBody(local.Value, 0) {
				p.declare(&p.route.RequestType, u, local.Type)
			}
			p.readCast(h, local.Value)
		}
	}
	for _, site := range u.Calls {
		if h.holds(site.Owner) {
			p.readStatement(h, site.Expr)
		}
	}
}

// readCast finds "req.body as T", also below the members that a pattern takes from it.
func (p payloadReader) readCast(h handlerBody, id facts.ExprID) {
	if x := model.Root(h.File, id); x.Kind == facts.Cast && h.isBody(h.ExprList(x.Args)[0], 0) {
		p.declare(&p.route.RequestType, h.unit, x.X)
	}
}

func (p payloadReader) readStatement(h handlerBody, call facts.ExprID) {
	calleeID := model.Callee(h.File, call)
	callee, arguments := &h.Exprs[calleeID], h.ExprList(h.Exprs[call].Args)
	fold := func(id facts.ExprID) *term {
		p.pure.refill()
		return p.pure.fold(h.unit, id, nil)
	}
	for _, argument := range arguments {
		p.readCast(h, argument)
	}
	switch name := h.Str(callee.Name); {
	case len(arguments) == 0:
	case validatingMethods[name] && p.route.RequestType == "" && (h.isBody(arguments[0], 0) || h.isBody(arguments[len(arguments)-1], 0)):
		schema := callee.X
		if !h.isBody(arguments[0], 0) {
			schema = arguments[0] // as in Valibot
		}
		if written := fold(schema); isLibrarySchema(written) {
			p.route.RequestType = p.pure.shapeOf(written).spellAs(p.route, h.nameOf(schema), unnamedRequest)
		}
	case statusMethods[name] && callee.Kind == facts.Member && h.isResponse(callee.X):
		p.addStatus(fold(arguments[0]))
	case len(arguments) == 2 && (name == "json" || h.Exprs[call].Kind == facts.New):
		if maker := strings.TrimSuffix(fold(calleeID).origin(), ".json"); maker == "Response" || maker == "next/server#NextResponse" {
			p.addStatus(p.pure.shown(fold(arguments[1]), "status"))
		}
	}
}

func (p payloadReader) addStatus(status *term) {
	for _, option := range status.options() {
		switch option.kind {
		case literalTerm:
			number, _ := strconv.Atoi(option.text)
			p.route.AddStatus(number)
		case libraryTerm:
			p.route.AddStatus(web.StatusNamed(option.lastName()))
		}
	}
}

// handlerBody is a handler with its first two parameters, either of which may be 0.
type handlerBody struct {
	symbol
	request, response facts.DeclID
}

func (h handlerBody) holds(id facts.DeclID) bool {
	for id > h.decl {
		id = h.Decls[id].Parent
	}
	return id == h.decl
}

func (h handlerBody) isParam(id facts.ExprID, param facts.DeclID) bool {
	return param != 0 && h.Exprs[id].Kind == facts.Ident && h.Exprs[id].Decl == param
}

func (h handlerBody) asksForMethod() bool {
	return slices.ContainsFunc(h.Exprs, func(x facts.Expr) bool {
		return x.Kind == facts.Member && h.isParam(x.X, h.request) && h.Str(x.Name) == "method"
	})
}

// isBody knows req.body and await request.json(), and the variables that hold them.
func (h handlerBody) isBody(id facts.ExprID, steps int) bool {
	switch x := &h.Exprs[id]; {
	case steps > maxAnswerSteps:
	case x.Kind == model.Await, x.Kind == model.Narrowed:
		return h.isBody(x.X, steps+1)
	case x.Kind == facts.Ident && x.Decl != 0 && !h.Decls[x.Decl].Is(model.Signature|model.Reassigned):
		return h.isBody(h.Decls[x.Decl].Value, steps+1)
	case x.Kind == facts.Member:
		return h.Str(x.Name) == "body" && h.isParam(x.X, h.request)
	case x.Kind == facts.Call:
		return h.Str(h.Exprs[x.X].Name) == "json" && h.isParam(h.Exprs[x.X].X, h.request)
	}
	return false
}

// isResponse holds for the response, and for what a chain of its methods returns.
func (h handlerBody) isResponse(id facts.ExprID) bool {
	for h.Exprs[id].Kind == facts.Call && h.Exprs[h.Exprs[id].X].Kind == facts.Member {
		id = h.Exprs[h.Exprs[id].X].X
	}
	return h.isParam(id, h.response)
}

func (h handlerBody) nameOf(id facts.ExprID) string {
	if model.IsName(h.File, id) {
		return h.Str(h.Exprs[id].Name)
	}
	return ""
}
