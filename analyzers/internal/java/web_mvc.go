package java

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

const (
	springWeb        = "org.springframework.web.bind.annotation"
	springExchange   = "org.springframework.web.service.annotation"
	springStereotype = "org.springframework.stereotype"
	anyMethod        = "ANY"
)

// mapping is what @RequestMapping, @HttpExchange or one of their short forms says.
type mapping struct {
	annotation
	// paths holds at least "".
	paths, methods []string
}

func (f *tracer) mappingOf(members []*member) (m mapping) {
	for _, declared := range members {
		m.annotation = f.annotated(declared, springWeb, "RequestMapping", "GetMapping", "PostMapping", "PutMapping", "PatchMapping", "DeleteMapping")
		if !m.exists() {
			m.annotation = f.annotated(declared, springExchange, "HttpExchange", "GetExchange", "PostExchange", "PutExchange", "PatchExchange", "DeleteExchange")
		}
		if m.exists() {
			break
		}
	}
	if m.paths = f.texts(m.element("value", "path", "url")); len(m.paths) == 0 {
		m.paths = []string{""}
	}
	if verb := strings.ToUpper(strings.TrimSuffix(strings.TrimSuffix(m.typeName(), "Mapping"), "Exchange")); slices.Contains(httpMethods, verb) {
		m.methods = []string{verb}
	}
	for _, item := range f.items(m.element("method")) {
		m.methods = append(m.methods, cmp.Or(f.httpMethod(item), anyMethod))
	}
	return m
}

// reportController reports the annotated routes of Spring MVC and WebFlux.
func (r *recogniser) reportController(c *class) {
	lineage := c.lineage()
	if !r.firstAnnotated(lineage, springWeb, "RestController").exists() && !r.firstAnnotated(lineage, springStereotype, "Controller").exists() &&
		!r.annotated(&c.member, springWeb, "RequestMapping").exists() {
		return
	}
	outer, operations := r.mappingOf(lineage), r.operations(c)
	// Spring calls these before each of the controller's handlers.
	var preparers []web.Ref
	for _, o := range operations {
		if r.firstAnnotated(o.declarations(), springWeb, "ModelAttribute").exists() && !r.mappingOf(o.declarations()).exists() {
			preparers = append(preparers, r.ref(o[0].unit, o[0].id))
		}
	}
	for _, o := range operations {
		inner := r.mappingOf(o.declarations())
		if !inner.exists() {
			continue
		}
		route := web.Route{
			Place: inner.place(), Framework: "Spring", Handler: r.ref(o[0].unit, o[0].id),
			Consumes: r.mediaTypes(inner.element("consumes"), outer.element("consumes")),
			Produces: r.mediaTypes(inner.element("produces"), outer.element("produces")),
		}
		route.Components = preparers
		r.describe(&route, o, r.springParameter)
		marked := slices.Concat(o.declarations(), lineage)
		methods, own := slices.Concat(outer.methods, inner.methods), append(r.methodGuards(c, o), r.boundGuards(marked)...)
		if len(methods) == 0 {
			methods = []string{anyMethod}
		}
		for _, prefix := range outer.paths {
			for _, path := range inner.paths {
				for _, route.Method = range methods {
					// A method's path takes the place of a class's closing wildcard.
					if route.Path = urls.Join(r.servletPath(), prefix, path); path != "" && strings.HasSuffix(prefix, "/*") {
						route.Path = urls.Join(r.servletPath(), strings.TrimSuffix(prefix, "*"), path)
					}
					r.addRoute(route, own, r.isMarkedOpen(marked, maxAnnotationDepth))
				}
			}
		}
	}
}

var mediaTypeNames = map[string]string{
	"APPLICATION_JSON": "application/json", "APPLICATION_JSON_UTF8": "application/json", "APPLICATION_XML": "application/xml",
	"APPLICATION_FORM_URLENCODED": "application/x-www-form-urlencoded", "APPLICATION_OCTET_STREAM": "application/octet-stream",
	"APPLICATION_PDF": "application/pdf", "APPLICATION_NDJSON": "application/x-ndjson", "MULTIPART_FORM_DATA": "multipart/form-data",
	"TEXT_PLAIN": "text/plain", "TEXT_HTML": "text/html", "TEXT_XML": "text/xml", "TEXT_EVENT_STREAM": "text/event-stream",
	"IMAGE_PNG": "image/png", "IMAGE_JPEG": "image/jpeg",
}

// mediaTypes reads the method's element, or else the class's.
func (f *tracer) mediaTypes(inner, outer term) (types []string) {
	if inner.id == 0 {
		inner = outer
	}
	for _, item := range f.items(inner) {
		if text := cmp.Or(mediaTypeNames[strings.TrimSuffix(item.name(), "_VALUE")], f.text(item)); text != "" && !urls.HasHole(text) {
			types = append(types, text)
		}
	}
	return types
}

// describe gives a route its parameters and types. read leaves Location empty for what is no input.
func (r *recogniser) describe(route *web.Route, o operation, read func([]*member, *jtype) web.Parameter) {
	for i, typ := range o[0].params {
		typ = typ.seenFrom(o[0].owner)
		declared := o.parameter(i)
		parameter := read(declared, typ)
		if parameter.Location == "" {
			continue
		}
		parameter.Name, parameter.Type = cmp.Or(urls.Spell(parameter.Name), declared[0].simpleName()), spell(typ)
		if route.Parameters = append(route.Parameters, parameter); parameter.Location == "body" && route.RequestType == "" {
			route.RequestType = r.payload(route, typ)
		}
	}
	route.ResponseType = r.payload(route, o[0].result.seenFrom(o[0].owner))
	r.addStatuses(route, o)
}

var envelopes = []string{"ResponseEntity", "HttpEntity", "RequestEntity", "Mono", "Uni", "Optional", "CompletableFuture", "CompletionStage", "Callable", "DeferredResult", "RestResponse"}

// payload spells what travels within a type, and reports the project's classes in it.
func (r *recogniser) payload(route *web.Route, t *jtype) string {
	for t = t.bare(); slices.Contains(envelopes, simpleName(libraryName(t))); t = t.args[0].bare() {
		if len(t.args) != 1 {
			return ""
		}
	}
	t.mentions(func(part *jtype) bool {
		if isProjectClass(part) {
			r.reportTransferObject(part.class)
		}
		return false
	})
	r.addTypes(route, t)
	if name := spell(t); name != "?" && name != "void" && name != "Void" && !r.isType(t, jaxRS+".core.Response") {
		return name
	}
	return ""
}

var springLocations = map[string]string{
	"PathVariable": "path", "RequestParam": "query", "RequestHeader": "header", "CookieValue": "cookie",
	"RequestBody": "body", "RequestPart": "body", "ModelAttribute": "unknown",
}

func (r *recogniser) springParameter(declared []*member, typ *jtype) web.Parameter {
	a := r.firstAnnotated(declared, springWeb, "PathVariable", "RequestParam", "RequestHeader", "CookieValue", "RequestBody", "RequestPart", "ModelAttribute")
	parameter := web.Parameter{Name: r.text(a.element("value", "name")), Location: springLocations[a.typeName()]}
	switch name := simpleName(libraryName(typ)); {
	case name == "MultipartFile" || name == "HttpEntity" || name == "RequestEntity":
		parameter.Location = "body"
	case !a.exists() && declared[0].decl.Annotations == 0 && (name == "String" || typ.unboxed() != 0):
		parameter.Location = "query"
	}
	parameter.Required = a.exists() && !a.isFalse("required") && a.element("defaultValue").id == 0 && simpleName(libraryName(typ)) != "Optional"
	return parameter
}

func (c *class) fieldsInOrder() (fields []*field) {
	for _, held := range c.fields {
		if !held.decl.Is(facts.Static) {
			fields = append(fields, held)
		}
	}
	slices.SortFunc(fields, func(a, b *field) int { return cmp.Compare(a.id, b.id) })
	return fields
}
