package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file reads the fields of models and serializers, and the statuses of handlers.

// payload spells a type, and lists the project's classes in it.
func (t *tracer) payload(route *web.Route, declared *term, depth int) string {
	switch declared = declared.one(); {
	case depth > maxTypeNesting:
	case declared.kind == termClass && !t.inherits(declared.symbol, isEnumBase):
		at := resolve.At(declared.symbol.File, t.project.Decl(declared.symbol).Line)
		route.AddType(at, t.displayName(declared), func() []web.Field { return t.modelFields(route, declared) })
	case declared.kind == termOperator:
		for _, part := range declared.parts {
			t.payload(route, part, depth+1)
		}
	case declared.kind == termIndex:
		for _, argument := range t.traceAll(declared.call) {
			t.payload(route, argument, depth+1)
		}
	}
	return t.typeName(declared, 0)
}

// modelFields reads a Pydantic model, a dataclass or a serializer, bases first.
func (t *tracer) modelFields(route *web.Route, class *term) (fields []web.Field) {
	isSerializer := slices.ContainsFunc(t.libraryBases(class.symbol), func(base string) bool { return strings.HasPrefix(base, "rest_framework.") })
	for _, declaring := range slices.Backward(append([]*value{{kind: kindInstance, symbol: class.symbol}}, t.class(class.symbol).order...)) {
		if declaring.kind != kindInstance {
			continue
		}
		source, end := t.body(declaring.symbol.File), t.project.Decl(declaring.symbol).EndLine
		for id := declaring.symbol.Decl + 1; int(id) < len(source.Decls) && source.Decls[id].Line <= end; id++ {
			decl, read := &source.Decls[id], t.annotatedField
			if decl.Parent != declaring.symbol.Decl || decl.Kind != facts.Field || strings.HasPrefix(source.Name(id), "_") {
				continue
			}
			if isSerializer {
				read = t.serializerField
			}
			if field := read(route, resolve.Symbol{File: declaring.symbol.File, Decl: id}); field.Name != "" {
				fields = append(slices.DeleteFunc(fields, func(old web.Field) bool { return old.Name == field.Name }), field)
			}
		}
	}
	if listed := t.ownField(t.ownField(class, "Meta").one(), "fields").one(); isSerializer && listed.kind == termList {
		declared := fields
		fields = nil
		for _, name := range t.items(listed) {
			if at := slices.IndexFunc(declared, func(field web.Field) bool { return field.Name == name.name }); at >= 0 {
				fields = append(fields, declared[at])
			} else if name.kind == termText {
				fields = append(fields, web.Field{Name: name.name})
			}
		}
	}
	return fields
}

func (t *tracer) annotatedField(route *web.Route, symbol resolve.Symbol) web.Field {
	decl := t.project.Decl(symbol)
	declared, initial, maker := t.trace(symbol.File, decl.Type, nil).one(), invocation{}, ""
	// The value of a typed variable lies within its name.
	if at := (place{symbol.File, t.facts(symbol.File).Exprs[decl.Value].X}); t.facts(at.file).Exprs[at.id].Kind == facts.Call {
		initial, maker = t.invocationAt(at, nil), t.calledName(at)
	}
	if decl.Type == 0 || declared.kind == termIndex && t.displayName(declared.of) == "ClassVar" || maker == "Relationship" {
		return web.Field{}
	}
	field := web.Field{Name: t.project.Name(symbol), Type: t.payload(route, declared, 0), Required: decl.Value == 0 || t.trace(symbol.File, decl.Value, nil).is("...")}
	if strings.EqualFold(maker, "Field") {
		fallback := t.arg(initial, 0, "default")
		field.Required = (fallback == absent || fallback.is("...")) && t.arg(initial, -1, "default_factory") == absent
		if alias := t.arg(initial, -1, "alias"); alias.kind == termText {
			field.Name = alias.name
		}
	}
	return field
}

var serializedTypes = map[string]string{
	"Char": "str", "Slug": "str", "URL": "str", "Email": "EmailStr", "UUID": "UUID", "Integer": "int", "Float": "float",
	"Boolean": "bool", "DateTime": "datetime",
}

func (t *tracer) serializerField(route *web.Route, symbol resolve.Symbol) web.Field {
	made, field := t.trace(symbol.File, t.project.Decl(symbol).Value, nil).one(), web.Field{Name: t.project.Name(symbol)}
	name := strings.TrimSuffix(made.nameIn("rest_framework"), "Field()")
	switch {
	case made.kind == termInstance:
		field.Type = t.payload(route, t.definitionTerm(made.symbol), 0)
	case made.isResult():
		field.Type = serializedTypes[name]
	default:
		return web.Field{}
	}
	if t.arg(made.call, -1, "many").is("True") {
		field.Type = "list[" + cmp.Or(field.Type, "Any") + "]"
	}
	field.Required = !t.arg(made.call, -1, "required").is("False") && !t.arg(made.call, -1, "read_only").is("True") &&
		t.arg(made.call, -1, "default") == absent && name != "SerializerMethod" && name != "ReadOnly"
	return field
}

// addStatuses lists those that a handler gives to the frameworks' responses and exceptions, or returns beside a body.
func (t *tracer) addStatuses(route *web.Route, handler resolve.Symbol) {
	for _, site := range t.callsIn(handler) {
		if !carriesStatus(t.calledName(place{handler.File, site.Expr})) || t.reaches(handler.File, site, asked{route: route, isSignedIn: true}) == never {
			continue
		}
		call := t.invocationAt(place{handler.File, site.Expr}, nil)
		switch name := t.callee(call).nameIn("fastapi", "starlette", "flask", "flask_restful", "flask_restx", "django", "rest_framework"); name {
		case "":
		case "HTTPException", "abort":
			route.AddStatus(statusOf(t.arg(call, 0, "status_code")))
		default:
			route.AddStatus(cmp.Or(statusOf(t.arg(call, 1, "status")), statusOf(t.arg(call, -1, "status_code")), web.StatusNamed(strings.TrimPrefix(name, "HttpResponse"))))
		}
	}
	if decl := t.project.Decl(handler); route.Framework == "Flask" && decl.Kind != facts.Class {
		for _, result := range t.trace(handler.File, decl.Value, nil).alternatives() {
			if result.kind == termList {
				route.AddStatus(statusOf(t.arg(result.call, 1, "")))
			}
		}
	}
}

func carriesStatus(name string) bool {
	return name == "HTTPException" || name == "abort" || name == "make_response" || strings.Contains(name, "Response")
}
