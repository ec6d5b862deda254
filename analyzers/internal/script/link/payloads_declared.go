package link

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/web"
)

// The names of bodies whose types have none in the source.
const unnamedRequest, unnamedResponse = "Body", "Reply"

// bodyPositions tell which type arguments are the bodies of the request and of the response, or -1.
type bodyPositions struct{ request, response int }

var (
	expressPositions = bodyPositions{2, 1}
	// byRouteGeneric stands for Fastify's one argument, whose members are Body and Reply.
	byRouteGeneric = bodyPositions{-1, -1}

	genericBodies = map[string]bodyPositions{
		"express#Request": expressPositions, "express#RequestHandler": expressPositions, "express#Response": {-1, 0},
		"next#NextApiResponse": {-1, 0}, "next#NextApiHandler": {-1, 0}, "next/server#NextResponse": {-1, 0},
		"fastify#FastifyRequest": byRouteGeneric, "fastify#FastifyReply": byRouteGeneric, "fastify#RouteHandler": byRouteGeneric,
	}
)

// payloadReader finds what a handler of Express, Fastify or Next.js takes and answers. The first evidence counts.
type payloadReader struct {
	*startup
	route *web.Route
	// pure folds without running anything.
	pure *folder
}

func (w *startup) readerOf(route *web.Route) payloadReader {
	w.budget = startupBudget
	return payloadReader{w, route, newFolder(w.evaluator)}
}

// declare takes a written type for a body that has none yet.
func (p payloadReader) declare(body *string, u *unit, id facts.ExprID) {
	if *body != "" || id == 0 {
		return
	}
	name := unnamedRequest
	if body == &p.route.ResponseType {
		name = unnamedResponse
	}
	x := &u.Exprs[id]
	// z.infer<typeof schema> and Static<typeof schema> are the schema's shape, also behind an alias.
	if p.refuel(); x.Kind == model.Named && x.Args == 0 {
		if alias := p.resolved(u, x.X, model.Type); alias.decl != 0 && alias.get().Kind == facts.TypeName {
			if inferred := p.inferredShape(alias.unit, alias.get().Type); inferred.isKnown() {
				*body = inferred.spellAs(p.route, u.Str(u.Exprs[x.X].Name), name)
				return
			}
		}
	}
	if inferred := p.inferredShape(u, id); inferred.isKnown() {
		*body = inferred.spellAs(p.route, u.Str(u.Exprs[u.ExprList(x.Args)[0]].Name), name)
	} else if x.Kind == model.ObjectType && len(u.children[x.Decl]) > 0 {
		*body = name
		p.route.AddType(resolve.At(u.id, u.Decls[x.Decl].Line), name, func() []web.Field { return p.declaredFields(p.route, symbol{u, x.Decl}, 0) })
	} else {
		*body = spellDeclaredType(u, id, 0)
		p.addTypes(p.route, u, id, 0)
	}
}

func (p payloadReader) inferredShape(u *unit, id facts.ExprID) shape {
	if x := &u.Exprs[id]; x.Kind == model.Named && len(u.ExprList(x.Args)) == 1 && model.IsName(u.File, u.ExprList(x.Args)[0]) {
		if isOfSchemaLibrary(p.eval(u, id).text) {
			p.pure.refill()
			return p.pure.shapeOf(p.pure.fold(u, u.ExprList(x.Args)[0], nil))
		}
	}
	return shape{}
}

// readTypeArguments takes those of a library's type or of the call that adds a route.
func (p payloadReader) readTypeArguments(u *unit, list facts.List, at bodyPositions) {
	arguments := u.ExprList(list)
	argument := func(position int) facts.ExprID {
		if position >= 0 && position < len(arguments) {
			return arguments[position]
		}
		return 0
	}
	if at != byRouteGeneric {
		p.declare(&p.route.RequestType, u, argument(at.request))
		p.declare(&p.route.ResponseType, u, argument(at.response))
		return
	}
	if body := p.memberOfType(u, argument(0), "Body"); body.decl != 0 {
		p.declare(&p.route.RequestType, body.unit, body.get().Type)
	}
	reply := p.memberOfType(u, argument(0), "Reply")
	if reply.decl == 0 {
		return
	}
	// A reply may have a type for each status.
	for _, status := range successes {
		if one := p.memberOfType(reply.unit, reply.get().Type, status); one.decl != 0 {
			reply = one
			break
		}
	}
	p.declare(&p.route.ResponseType, reply.unit, reply.get().Type)
}

var successes = []string{"200", "201", "202", "2xx"}

func (p payloadReader) memberOfType(u *unit, id facts.ExprID, name string) symbol {
	if p.refuel(); id != 0 {
		if t := p.eval(u, id); t.kind == isInstance && t.unit != p.builtins {
			return symbol{t.unit, t.members[memberKey{t.decl, name}]}
		}
	}
	return symbol{}
}

// readCall takes the type arguments of the call that adds a route.
func (p payloadReader) readCall(call exprKey, at bodyPositions) {
	if call.unit != nil {
		if callee := &call.Exprs[call.Exprs[call.expr].X]; callee.Kind == facts.Generic {
			p.readTypeArguments(call.unit, callee.Args, at)
		}
	}
}

// readDeclared takes the type of a handler, of one of its parameters, or of its result.
func (p payloadReader) readDeclared(u *unit, id facts.ExprID) {
	x := &u.Exprs[id]
	if x.Kind == model.Named && x.Args != 0 && u.Str(u.Exprs[x.X].Name) == "Promise" {
		id = u.ExprList(x.Args)[0]
		x = &u.Exprs[id]
	}
	if p.refuel(); x.Kind != model.Named {
		return
	}
	if t := p.eval(u, id); t.kind == isExternal {
		if at, isGeneric := genericBodies[strings.Replace(t.text, "#.", "#", 1)]; isGeneric {
			p.readTypeArguments(u, x.Args, at)
		}
	} else if body := p.memberOfType(u, id, "body"); body.decl != 0 {
		// The project's own request type, whose body may be a type parameter.
		named := body.Exprs[body.Exprs[body.get().Type].X].Decl
		if at := slices.Index(t.DeclList(t.get().TypeParams), named); at < 0 {
			p.declare(&p.route.RequestType, body.unit, body.get().Type)
		} else {
			p.readTypeArguments(u, x.Args, bodyPositions{at, -1})
		}
	}
}

// readValidators takes the schema that middleware is made with, where that is said to be the body's.
func (p payloadReader) readValidators(chain []*term) {
	for _, middleware := range chain {
		maker, arguments := middleware.lastName(), middleware.parts
		if middleware.kind == functionTerm && middleware.scope != nil {
			maker, arguments = middleware.scope.name(), middleware.scope.arguments
		}
		isForBody := strings.Contains(strings.ToLower(maker), "body") || p.names(arrayOf(arguments...), "body")
		for _, argument := range arguments {
			var body shape
			if argument.kind == objectTerm && isLibrarySchema(p.shown(argument, "body")) {
				body = p.shapeOf(p.shown(argument, "body"))
			} else if isLibrarySchema(argument) && isForBody {
				body = p.shapeOf(argument)
			} else if isLibrarySchema(argument) {
				body = bodyOfRequest(p.shapeOf(argument))
			}
			if p.route.RequestType == "" && body.isKnown() {
				p.route.RequestType = body.spellAs(p.route, "", unnamedRequest)
			}
		}
	}
}

var requestParts = wordSet("body query params headers cookies")

// bodyOfRequest returns the body in the shape of a whole request.
func bodyOfRequest(request shape) (body shape) {
	for _, field := range request.fields {
		if !requestParts[field.name] {
			return shape{}
		} else if field.name == "body" && field.primitive == "" {
			body = field.shape
		}
	}
	return body
}

// readRouteSchema takes the query, the bodies and the statuses in the "schema" of a Fastify route.
func (p payloadReader) readRouteSchema(schema *term) {
	for _, field := range p.shapeOf(firstGiven(p.shown(schema, "querystring"), p.shown(schema, "query"))).fields {
		p.route.Parameters = append(p.route.Parameters, web.Parameter{Name: field.name, Location: "query", Type: field.primitive, Required: !field.isOptional})
	}
	p.route.RequestType = p.shapeOf(p.shown(schema, "body")).spellAs(p.route, nameOfField(schema, "body"), unnamedRequest)
	responses := p.shown(schema, "response")
	for _, status := range successes {
		if p.route.ResponseType == "" {
			p.route.ResponseType = p.shapeOf(p.shown(responses, status)).spellAs(p.route, nameOfField(responses, status), unnamedResponse)
		}
	}
	statuses, _ := p.allKeys(responses)
	for _, status := range statuses {
		p.addStatus(&term{kind: literalTerm, text: status})
	}
}
