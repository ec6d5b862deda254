package java

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

const springBoot = "org.springframework.boot.autoconfigure"

// stereotypes are in the order in which they decide a component's kind.
var stereotypes = []struct{ pkg, name, kind string }{
	{springWeb, "RestController", "rest_controller"},
	{springStereotype, "Controller", "controller"},
	{springStereotype, "Service", "service"},
	{springStereotype, "Repository", "repository"},
	{springContext, "Configuration", "configuration"},
	{springBoot, "AutoConfiguration", "configuration"},
	{springBoot, "SpringBootApplication", "configuration"},
	{springStereotype, "Component", "component"},
	{springWeb, "RestControllerAdvice", "component"},
	{springWeb, "ControllerAdvice", "component"},
}

func (f *tracer) componentKind(c *class) string {
	for _, s := range stereotypes {
		if f.annotated(&c.member, s.pkg, s.name).exists() {
			return s.kind
		}
	}
	return ""
}

// reportWiring reports a class's roles in Spring, its beans and what it is injected with.
func (r *recogniser) reportWiring(c *class) {
	spring, self := &r.out.Spring, r.ref(c.unit, c.id)
	if repository := r.dataRepository(c.self); repository != nil && !r.annotated(&c.member, "org.springframework.data.repository", "NoRepositoryBean").exists() {
		found := web.SpringType{Type: self, Role: "data_repository"}
		if len(repository.args) == 2 {
			if found.EntityName, found.IDType = spell(repository.args[0]), spell(repository.args[1]); isProjectClass(repository.args[0]) {
				found.Entity = r.ref(repository.args[0].class.unit, repository.args[0].class.id)
			}
		}
		spring.Types = append(spring.Types, found)
	}
	if c.decl.Annotations == 0 {
		return
	}
	if a := r.annotated(&c.member, springBoot, "SpringBootApplication"); a.exists() {
		spring.Types = append(spring.Types, web.SpringType{
			Type: self, Role: "application", ScanBasePackages: urls.Spell(strings.Join(r.texts(a.element("scanBasePackages")), ",")),
		})
	}
	table := cmp.Or(r.annotated(&c.member, "javax.persistence", "Table"), r.annotated(&c.member, "org.springframework.data.mongodb.core.mapping", "Document"),
		r.annotated(&c.member, "org.springframework.data.relational.core.mapping", "Table"))
	if table.exists() || r.annotated(&c.member, "javax.persistence", "Entity").exists() {
		spring.Types = append(spring.Types, web.SpringType{Type: self, Role: "entity", Table: urls.Spell(r.text(table.element("name", "collection", "value")))})
	}
	for _, m := range c.routines {
		if r.annotated(&m.member, springContext, "Bean").exists() {
			r.begin()
			spring.Beans = append(spring.Beans, web.Bean{Method: r.ref(m.unit, m.id), Name: urls.Spell(r.beanName(m)), Type: spell(m.result)})
		}
	}
	if kind := r.componentKind(c); kind != "" {
		found := web.SpringType{Type: self, Role: kind}
		for _, id := range c.unit.ExprList(c.decl.Annotations) {
			found.Annotations = append(found.Annotations, annotation{term: term{u: c.unit, id: id}}.typeName())
		}
		spring.Types = append(spring.Types, found)
		r.reportInjections(c)
	}
}

func (f *tracer) isInjected(m *member) bool {
	return f.annotated(m, springBeans, "Autowired").exists() || f.annotated(m, "javax.inject", "Inject").exists() ||
		f.annotated(m, "javax.annotation", "Resource").exists()
}

func (r *recogniser) reportInjections(c *class) {
	inject := func(into *member, kind string) {
		typ := r.declaredType(into).erased()
		if typ.unboxed() != 0 || r.isType(typ, "java.lang.String") || r.annotated(into, springBeans, "Value").exists() {
			return
		}
		name, _, _ := strings.Cut(spell(typ), "<")
		injection := web.Injection{Place: r.placeOf(into), From: r.ref(c.unit, c.id), ToName: name, Field: into.simpleName(), Kind: kind}
		if isProjectClass(typ) {
			injection.To = r.ref(typ.class.unit, typ.class.id)
		}
		r.out.Spring.Injections = append(r.out.Spring.Injections, injection)
	}
	for _, held := range c.fieldsInOrder() {
		if r.isInjected(&held.member) {
			inject(&held.member, "field")
		}
	}
	for _, m := range c.routines {
		// A class's only constructor needs no annotation.
		if !r.isInjected(&m.member) && (m != c.constructors || m.next != nil) {
			continue
		}
		for _, param := range m.parameters() {
			if m.decl.Kind == facts.Constructor {
				inject(param, "constructor")
			} else {
				inject(param, "field")
			}
		}
	}
}

func (f *tracer) isValidated(m *member) bool {
	return f.annotated(m, "javax.validation", "Valid").exists() || f.isRequired(m)
}

func (f *tracer) isRequired(m *member) bool {
	return f.annotated(m, "javax.validation.constraints", "NotNull", "NotBlank", "NotEmpty").exists() ||
		f.annotated(m, "org.hibernate.validator.constraints", "NotBlank", "NotEmpty").exists()
}

// reportTransferObject reports a class that a route takes or returns.
func (r *recogniser) reportTransferObject(c *class) {
	found := web.SpringType{Type: r.ref(c.unit, c.id), Role: "dto"}
	if c.decl.Kind == facts.Enum || slices.ContainsFunc(r.out.Spring.Types, func(t web.SpringType) bool { return t.Type == found.Type && t.Role == "dto" }) {
		return
	}
	found.Fields = r.wireFields(c, func(held *field) *jtype { return held.typ })
	r.out.Spring.Types = append(r.out.Spring.Types, found)
}
