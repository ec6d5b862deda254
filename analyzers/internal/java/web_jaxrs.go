package java

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

const (
	jaxRS          = "javax.ws.rs"
	jerseyServlets = "org.glassfish.jersey.servlet"
	jerseyServlet  = jerseyServlets + ".ServletContainer"
	// maxLocators bounds the resources that one root leads to.
	maxLocators = 256
)

// reportResource reports a root resource of JAX-RS.
func (r *recogniser) reportResource(c *class) {
	root := r.firstAnnotated(c.lineage(), jaxRS, "Path")
	if !root.exists() || r.firstAnnotated(c.lineage(), microProfile, "RegisterRestClient").exists() {
		return
	}
	prefix, known := r.resourcePrefix(c)
	r.reportResourceMethods([]*class{c}, urls.Join(prefix, r.text(root.element("value"))), !known, new(maxLocators))
}

// resourceMount is the path of an application or of its servlet.
type resourceMount struct {
	path string
	// packages are those that it scans, if the source names them.
	packages []string
}

// servletMounts reads where a file maps Jersey's servlet, in Jetty or in Spring Boot.
func (f *tracer) servletMounts(u *unit) (mounts []resourceMount) {
	if !u.importsFrom(jerseyServlets) {
		return nil
	}
	for _, site := range u.Calls {
		t := term{u, site.Expr, site.Expr, nil}
		if t.arity() != 2 || t.name() != "addServlet" && (t.kind() != facts.New || simpleName(libraryName(f.typeAt(t))) != "ServletRegistrationBean") {
			continue
		}
		var calls []term
		f.begin()
		f.reach([]term{t.arg(0)}, func(call term) { calls = append(calls, call) })
		mount, isJersey := resourceMount{path: strings.TrimSuffix(f.text(t.arg(1)), "*")}, f.namesClass(t.arg(0), jerseyServlet)
		for _, call := range calls {
			isJersey = isJersey || call.kind() == facts.New && f.isType(f.typeAt(call), jerseyServlet)
			for _, arg := range call.args() {
				if isJersey = isJersey || f.namesClass(arg, jerseyServlet); call.name() == "packages" && arg.kind() != facts.Literal {
					mount.packages = append(mount.packages, f.texts(arg)...)
				}
			}
		}
		if slices.ContainsFunc(mount.packages, urls.HasHole) {
			mount.packages = nil
		}
		if isJersey {
			mounts = append(mounts, mount)
		}
	}
	return mounts
}

func (f *tracer) namesClass(t term, qualified string) bool {
	return f.isType(f.literalClass(t), qualified)
}

// literalClass returns the X of X.class, or nil.
func (f *tracer) literalClass(t term) *jtype {
	if t.kind() != classLiteral {
		return nil
	}
	return f.file(t.u).names.typeOf(t.expr().X)
}

// resourcePrefix returns what stands before a root resource's path.
func (r *recogniser) resourcePrefix(c *class) (prefix string, known bool) {
	if prefix = r.property("spring.jersey.applicationpath", "quarkus.rest.path", "quarkus.resteasy.path", "quarkus.resteasyreactive.path"); prefix != "" {
		return prefix, true
	}
	var scanning, others []string
	stated := false
	for _, s := range r.setups(mountsTable) {
		for _, mount := range s.mounts {
			if stated = true; len(mount.packages) == 0 {
				others = append(others, mount.path)
			}
		}
	}
	// An application may scan the packages of a module that it uses.
	r.askUsersOf(r.home)
	for user, s := range r.web.declared {
		if _, sees := user.classPath[r.home]; !sees {
			continue
		}
		r.reads.Entry(resolve.KeyOf(mountsTable, user.dir))
		for _, mount := range s.mounts {
			if inPackages(c, mount.packages) {
				scanning = append(scanning, mount.path)
			}
		}
	}
	if len(scanning) == 0 {
		scanning = others
	}
	if scanning = slices.Compact(scanning); len(scanning) == 1 {
		return scanning[0], true
	}
	// A deployment descriptor may map the servlet anywhere.
	project := r.web.project
	return "", !stated && project.Nearest(project.Files[c.unit.id].Dir(), "webapp/WEB-INF/web.xml") == resolve.NoFile
}

// inPackages reports whether a class lies in one of the packages, or below it.
func inPackages(c *class, packages []string) bool {
	return slices.ContainsFunc(packages, func(pkg string) bool { return strings.HasPrefix(c.unit.pkg+".", pkg+".") })
}

// resourceDeclaration ends at the nearest declaration with an annotation of JAX-RS,
// which hides all that it would inherit.
func (r *recogniser) resourceDeclaration(o operation) operation {
	for i, m := range o {
		if r.firstAnnotated(append(m.parameters(), &m.member), jaxRS, resourceAnnotations...).exists() {
			return o[:i+1]
		}
	}
	return o
}

var resourceAnnotations = slices.Concat(httpMethods, parameterAnnotations, []string{"Path", "Consumes", "Produces"})

var parameterAnnotations = []string{"PathParam", "QueryParam", "HeaderParam", "CookieParam", "FormParam", "MatrixParam", "BeanParam"}

// reportResourceMethods reports the last class of a trail of sub-resource locators.
func (r *recogniser) reportResourceMethods(trail []*class, prefix string, unmounted bool, budget *int) {
	c := trail[len(trail)-1]
	for _, o := range r.operations(c) {
		annotated := r.resourceDeclaration(o)
		declared := annotated.declarations()
		verb, own := r.firstAnnotated(declared, jaxRS, httpMethods...), r.firstAnnotated(declared, jaxRS, "Path")
		path := urls.Join(prefix, r.text(own.element("value")))
		if !verb.exists() {
			located := o[0].result
			if r.isType(located, "java.lang.Class") && len(located.args) == 1 {
				located = located.args[0]
			}
			if own.exists() && isProjectClass(located) && !slices.Contains(trail, located.class) && *budget > 0 {
				*budget--
				r.reportResourceMethods(append(slices.Clip(trail), located.class), path, unmounted, budget)
			}
			continue
		}
		media := func(name string) []string {
			return r.mediaTypes(r.firstAnnotated(declared, jaxRS, name).element("value"), r.firstAnnotated(c.lineage(), jaxRS, name).element("value"))
		}
		route := web.Route{
			Place: verb.place(), Framework: "JAX-RS", Method: verb.typeName(), Path: path, Partial: unmounted,
			Handler: r.ref(o[0].unit, o[0].id), Consumes: media("Consumes"), Produces: media("Produces"),
		}
		r.describe(&route, annotated, r.resourceParameter)
		marked := slices.Concat(o.declarations(), c.lineage())
		r.addRoute(route, append(r.methodGuards(c, o), r.boundGuards(marked)...), r.isMarkedOpen(marked, maxAnnotationDepth))
	}
}

func (r *recogniser) resourceParameter(declared []*member, typ *jtype) web.Parameter {
	a := r.firstAnnotated(declared, jaxRS, parameterAnnotations...)
	location := strings.ToLower(strings.TrimSuffix(a.typeName(), "Param"))
	switch {
	case location == "form" || location == "matrix" || location == "bean":
		location = "unknown"
	case a.exists():
	case declared[0].decl.Annotations == 0 && !strings.HasPrefix(libraryName(typ), jaxRS), r.isValidated(declared[0]):
		location = "body"
	}
	return web.Parameter{Name: r.text(a.element("value")), Location: location, Required: location == "path" || location == "body"}
}
