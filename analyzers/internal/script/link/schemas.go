package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// shape is the data that a schema admits. The zero value is unknown.
type shape struct {
	primitive string
	item      *shape // of an array
	// at is set for an object whose fields the source shows in full.
	at         web.Place
	fields     []shapeField
	isOptional bool
}

type shapeField struct {
	name string
	shape
}

func (s shape) isKnown() bool { return s.primitive != "" || s.item != nil || s.at.Line != 0 }

const fluentSchema = "fluent-json-schema"

// schemaLibraries tells whether a library's fields are optional unless they say otherwise.
var schemaLibraries = map[string]bool{
	"zod": false, "valibot": false, "typebox": false, "@sinclair/typebox": false, "@fastify/type-provider-typebox": false,
	"joi": true, "@hapi/joi": true, "celebrate": true, "yup": true, fluentSchema: true,
}

// primitives are named as JSON Schema's types and, in lower case, as the libraries' constructors.
var primitives = map[string]string{
	"string": "string", "email": "string", "uuid": "string", "url": "string", "datetime": "string",
	"number": "number", "integer": "number", "int": "number", "boolean": "boolean", "bool": "boolean",
}

// shapeOf reads a JSON Schema, or a schema of one of the schemaLibraries.
func (f *folder) shapeOf(schema *term) shape {
	if !f.descend() {
		return shape{}
	}
	defer f.ascend()
	if schema.kind == objectTerm {
		return f.jsonSchemaShape(schema)
	} else if !isLibrarySchema(schema) {
		return shape{}
	}
	name, arguments := strings.ToLower(schema.from.lastName()), f.argumentsOf(schema)
	if receiver := schema.from.from; receiver != nil && isLibrarySchema(receiver) {
		return f.refinedShape(f.shapeOf(receiver), name, arguments, schema)
	}
	switch first := argumentAt(arguments, 0); name {
	case "optional", "exactoptional", "nullish", "nullable", "readonly", "pipe", "partial", "required", "pick", "omit":
		return f.refinedShape(f.shapeOf(first), name, arguments[min(1, len(arguments)):], schema)
	case "object", "strictobject", "looseobject":
		object := f.objectShape(first, schema)
		object.isOptional = isOptionalByDefault(schema)
		return object
	case "array":
		return shape{item: new(f.shapeOf(first)), isOptional: isOptionalByDefault(schema)}
	}
	options := argumentAt(arguments, len(arguments)-1)
	return shape{primitive: primitives[name], isOptional: isOptionalByDefault(schema) || options.kind == objectTerm && f.shown(options, "default") != absent}
}

func libraryOfOrigin(origin string) string {
	module, _, _ := strings.Cut(origin, "#")
	return libraryOf(module)
}

func isOptionalByDefault(schema *term) bool { return schemaLibraries[libraryOfOrigin(schema.text)] }

func isOfSchemaLibrary(origin string) bool {
	_, isKnown := schemaLibraries[libraryOfOrigin(origin)]
	return isKnown
}

func isLibrarySchema(t *term) bool {
	return isOfSchemaLibrary(t.text) && t.kind == libraryTerm && t.expr != 0 && t.from != nil
}

// refinedShape applies a method of a schema. Most add a check, and leave the shape alone.
func (f *folder) refinedShape(s shape, method string, arguments []*term, call *term) shape {
	first := argumentAt(arguments, 0)
	switch method {
	case "optional", "exactoptional", "nullish", "default", "prefault", "catch", "notrequired":
		s.isOptional = true
	case "required", "exist", "defined", "nonoptional", "partial":
		isFluent := libraryOfOrigin(call.text) == fluentSchema && len(s.fields) > 0
		if isFluent && first == absent {
			first = textOf(s.fields[len(s.fields)-1].name)
		} else if !isFluent && (s.at.Line == 0 || isOptionalByDefault(call) && method != "partial") {
			s.isOptional = method == "partial"
			break
		}
		s.fields = slices.Clone(s.fields)
		for i := range s.fields {
			if first == absent || f.names(first, s.fields[i].name) {
				s.fields[i].isOptional = method == "partial"
			}
		}
	case "pick", "omit":
		s.fields = slices.DeleteFunc(slices.Clone(s.fields), func(field shapeField) bool { return f.names(first, field.name) != (method == "pick") })
	case "keys", "shape", "extend", "safeextend", "append":
		if isLibrarySchema(first) {
			return s.with(f.shapeOf(first))
		}
		return s.with(f.objectShape(first, call))
	case "prop":
		field := shapeField{first.text, f.shapeOf(argumentAt(arguments, 1))}
		field.isOptional = field.isOptional || !isLibrarySchema(argumentAt(arguments, 1))
		if first.kind != textTerm {
			return s.with(shape{})
		}
		return s.with(shape{at: s.at, fields: []shapeField{field}})
	case "merge", "concat", "and":
		return s.with(f.shapeOf(first))
	case "array":
		return shape{item: new(s)}
	case "items", "of":
		s.item = new(f.shapeOf(first))
	case "or", "keyof", "when", "alter", "fork":
		return shape{isOptional: s.isOptional || method != "or" && method != "keyof"}
	}
	return s
}

// names reports whether a list of keys, or an object that marks some, has one.
func (f *folder) names(keys *term, name string) bool {
	return keys.kind == objectTerm && f.shown(keys, name).isTrue() ||
		slices.ContainsFunc(flatten(false, keys), func(key *term) bool { return key.kind == textTerm && key.text == name })
}

// with adds the fields of another object.
func (s shape) with(other shape) shape {
	if s.at.Line == 0 || other.at.Line == 0 {
		return shape{isOptional: s.isOptional}
	}
	kept := slices.DeleteFunc(slices.Clone(s.fields), func(own shapeField) bool {
		return slices.ContainsFunc(other.fields, func(added shapeField) bool { return added.name == own.name })
	})
	s.at, s.fields = other.at, append(kept, other.fields...)
	return s
}

// objectShape reads an object of schemas. The literal or the call that is written gives its place.
func (f *folder) objectShape(properties, written *term) (object shape) {
	names, isComplete := f.allKeys(properties)
	if !isComplete || written.expr == 0 {
		return shape{}
	}
	object.at = resolve.At(written.id, lineOfExpr(written.unit, written.expr))
	for _, name := range names {
		object.fields = append(object.fields, shapeField{name, f.shapeOf(f.field(properties, name))})
	}
	return object
}

// lineOfExpr knows the lines of calls, and of object literals by their first field.
func lineOfExpr(u *unit, id facts.ExprID) uint32 {
	if x := &u.Exprs[id]; x.Kind == facts.Composite {
		for _, pair := range u.ExprList(x.Args) {
			if u.Exprs[pair].Kind == facts.Pair {
				return uint32(u.Exprs[pair].Decl)
			}
		}
	} else if at := slices.IndexFunc(u.Calls, func(site facts.Site) bool { return site.Expr == id }); at >= 0 {
		return u.Calls[at].Line
	}
	return 1
}

func (f *folder) jsonSchemaShape(schema *term) shape {
	kind, properties := argumentAt(flatten(false, f.shown(schema, "type")), 0), f.shown(schema, "properties")
	switch {
	case properties.kind == objectTerm:
		object := f.objectShape(properties, schema)
		for i := range object.fields {
			field := &object.fields[i]
			field.isOptional = field.isOptional || !f.names(f.shown(schema, "required"), field.name)
		}
		return object
	case kind.text == "array":
		return shape{item: new(f.shapeOf(f.shown(schema, "items")))}
	}
	return shape{primitive: primitives[kind.text], isOptional: f.shown(schema, "default") != absent}
}

// spell returns a shape's type, and lists the objects in it. The outermost of those gets the name.
func (s shape) spell(route *web.Route, name string) string {
	switch {
	case s.item != nil:
		return cmp.Or(s.item.spell(route, name), "any") + "[]"
	case s.at.Line == 0:
		return s.primitive
	}
	route.AddType(s.at, name, func() (fields []web.Field) {
		for _, field := range s.fields {
			fields = append(fields, web.Field{Name: field.name, Type: cmp.Or(field.spell(route, name+"."+field.name), "any"), Required: !field.isOptional})
		}
		return fields
	})
	return name
}

// spellAs is spell for a whole body, whose schema may have a name in the source.
func (s shape) spellAs(route *web.Route, name, otherwise string) string {
	if name != "" && s.item != nil {
		otherwise = name + ".item"
	} else if name != "" {
		otherwise = name
	}
	return cmp.Or(s.spell(route, otherwise), name)
}
