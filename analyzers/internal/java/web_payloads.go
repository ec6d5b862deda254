package java

import (
	"cmp"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

const jackson = "com.fasterxml.jackson.annotation"

// wireFields returns the fields of a class and of its superclasses, as Jackson names them.
func (r *recogniser) wireFields(c *class, typeOf func(*field) *jtype) (fields []web.Field) {
	for _, owner := range slices.Backward(r.signed(c).lineage()) {
		for _, held := range owner.unit.classAt(owner.id).fieldsInOrder() {
			if r.begin(); !r.annotated(&held.member, jackson, "JsonIgnore").exists() {
				name := urls.Spell(r.text(r.annotated(&held.member, jackson, "JsonProperty").element("value")))
				fields = append(fields, web.Field{Name: cmp.Or(name, held.simpleName()), Type: spell(typeOf(held)), Required: r.isRequired(&held.member)})
			}
		}
	}
	return fields
}

// addTypes lists the project's classes within a type, and those of their fields.
func (r *recogniser) addTypes(route *web.Route, t *jtype) {
	t.mentions(func(part *jtype) bool {
		if isProjectClass(part) && part.class.decl.Kind != facts.Enum {
			route.AddType(r.placeOf(&part.class.member), spell(part), func() []web.Field {
				return r.wireFields(part.class, func(held *field) *jtype {
					typ := held.typ.seenFrom(asSuper(part, held.outer))
					r.addTypes(route, typ)
					return typ
				})
			})
		}
		return false
	})
}

var (
	responseBuilders = []string{"org.springframework.http.ResponseEntity", jaxRS + ".core.Response", "org.jboss.resteasy.reactive.RestResponse"}
	statusCarriers   = append([]string{"org.springframework.web.server.ResponseStatusException", jaxRS + ".WebApplicationException"}, responseBuilders...)
)

// addStatuses lists what a handler declares, builds and throws, and the framework's default.
func (r *recogniser) addStatuses(route *web.Route, o operation) {
	declaredOn := func(members []*member) int {
		r.begin()
		return r.statusOf(r.firstAnnotated(members, springWeb, "ResponseStatus").element("value", "code"))
	}
	declared, setsStatus := declaredOn(slices.Concat(o.declarations(), o[0].outer.lineage())), false
	for _, call := range r.callsOf(o[0].unit, o[0].id, nil) {
		switch r.begin(); {
		case call.kind() == facts.New:
			if made := r.typeAt(call); isProjectClass(made) {
				route.AddStatus(declaredOn(made.class.lineage()))
			} else if r.isType(made, statusCarriers...) {
				for _, arg := range call.args() {
					if arg.kind() != facts.String && (arg.kind() != facts.Literal || call.arity() == 1) {
						route.AddStatus(r.statusOf(arg))
					}
				}
			}
		case call.kind() != invoke:
		case call.name() == "setStatus" || call.name() == "setStatusCode":
			setsStatus = setsStatus || slices.ContainsFunc(o[0].params, func(t *jtype) bool { return hasAnyPrefix(simpleName(libraryName(t)), "HttpServlet", "Server") })
		case call.name() == "status" && r.isStatic(call, responseBuilders...):
			route.AddStatus(r.statusOf(call.arg(0)))
		case web.StatusNamed(call.name()) != 0 && r.isStatic(call, responseBuilders...):
			route.AddStatus(web.StatusNamed(call.name()))
		}
	}
	result := o[0].result
	switch {
	case result.mentions(func(part *jtype) bool { return r.isType(part, responseBuilders...) }):
	case declared != 0:
		route.AddStatus(declared)
	case route.Framework != "Spring" && spell(result) == "void":
		route.AddStatus(204)
	case setsStatus:
	// A view's name may be a redirect.
	case route.Framework != "Spring" || r.firstAnnotated(slices.Concat(o.declarations(), o[0].outer.lineage()), springWeb, "RestController", "ResponseBody").exists():
		route.AddStatus(200)
	}
}
