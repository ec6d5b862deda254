package java

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// recogniser reports what one file does with the frameworks.
type recogniser struct {
	*tracer
	unit *unit
	out  *web.Findings
	// groups remembers the configuration groups of each class.
	groups map[*class][]string
	// databases remembers how each receiver's type reaches a database.
	databases map[calledOwner]database
}

func (l *linker) reportWeb() {
	l.reportUnsupported()
	if l.web == nil {
		return
	}
	r := &recogniser{tracer: l.newTracer(l.unit), unit: l.unit, out: &l.out.Web, groups: map[*class][]string{}, databases: map[calledOwner]database{}}
	r.file(l.unit).values = l.evaluator
	for _, c := range l.unit.classes {
		if !c.isListed() || l.unit.isTest {
			continue
		}
		r.reportWiring(c)
		r.reportFunctionalRoutes(c)
		switch {
		case c.isInterface():
			r.reportDeclarativeClient(c)
		case !c.decl.Is(facts.Abstract):
			r.reportController(c)
			r.reportResource(c)
			r.reportMissingInterface(c)
		}
	}
	r.reportGatewayRoutes()
	for _, site := range l.unit.Calls {
		t := term{u: l.unit, id: site.Expr}
		if t.kind() == invoke && sendingNames[t.name()] {
			r.reportRequest(t)
		}
		if !l.unit.isTest && (t.kind() == invoke || t.kind() == methodRef) {
			r.reportQuery(t, site)
		}
	}
}

func (f *tracer) ref(u *unit, id facts.DeclID) web.Ref {
	return f.web.project.Ref(resolve.Symbol{File: u.id, Decl: id})
}

// addRoute completes a route whose path lies within the context and may hold holes.
// One that is partial already lies under a prefix that is not known.
func (r *recogniser) addRoute(route web.Route, own []web.Auth, isMarkedOpen bool) {
	guarded := route.Path
	if route.Partial {
		guarded = urls.Join(urls.Hole(""), guarded)
	}
	route.Guards = r.guards(route.Method, guarded, own, isMarkedOpen)
	// Rules that are computed at run time tend to open the handlers that carry such a mark.
	if isMarkedOpen && !slices.ContainsFunc(own, restricts) && slices.ContainsFunc(route.Guards, func(guard web.Auth) bool { return guard.Inferred }) {
		route.Guards = nil
	}
	full := urls.Join(r.contextPath(), route.Path)
	route.Path, route.Partial = urls.Spell(full), route.Partial || urls.HasHole(full)
	r.out.Routes = append(r.out.Routes, route)
}

// reportMissingInterface names an API whose mappings lie in an interface outside
// the tree, as with those that a build generates from OpenAPI.
func (r *recogniser) reportMissingInterface(c *class) {
	for _, super := range c.supers {
		name := libraryName(super)
		if !super.is(kindForeign) || hasAnyPrefix(name, "java.", "javax.", "org.springframework.") ||
			!slices.ContainsFunc([]string{"Api", "API", "ApiDelegate", "Resource"}, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			continue
		}
		if strings.HasSuffix(r.componentKind(c), "controller") || strings.HasSuffix(name, "Delegate") || c.unit.importsFrom(jaxRS) {
			r.out.Unsupported = append(r.out.Unsupported, web.Unsupported{Place: r.placeOf(&c.member), Name: simpleName(name), Capability: "routes"})
		}
	}
}

// unreadLibraries are the web frameworks and HTTP clients that have no recogniser.
var unreadLibraries = []struct{ prefix, name, capability string }{
	{"io.javalin.", "Javalin", "routes"},
	{"spark.Spark", "Spark", "routes"},
	{"io.vertx.ext.web.Router", "Vert.x Web", "routes"},
	{"io.micronaut.http.annotation.", "Micronaut", "routes"},
	{"io.helidon.webserver.", "Helidon", "routes"},
	{"io.jooby.", "Jooby", "routes"},
	{"ratpack.", "Ratpack", "routes"},
	{"play.mvc.", "Play", "routes"},
	{"org.apache.struts", "Struts", "routes"},
	{"com.linecorp.armeria.server.", "Armeria", "routes"},
	{"javax.servlet.annotation.WebServlet", "Servlet", "routes"},
	{"com.sun.net.httpserver.HttpServer", "JDK HttpServer", "routes"},
	{"org.springframework.data.rest.core.annotation.", "Spring Data REST", "routes"},
	{"java.net.http.HttpClient", "JDK HttpClient", "api_clients"},
	{"java.net.HttpURLConnection", "HttpURLConnection", "api_clients"},
	{"okhttp3.OkHttpClient", "OkHttp", "api_clients"},
	{"retrofit2.http.", "Retrofit", "api_clients"},
	{"org.apache.http.client.methods.", "Apache HttpClient", "api_clients"},
	{"org.apache.hc.client5.http.classic.methods.", "Apache HttpClient", "api_clients"},
	{"javax.ws.rs.client.", "JAX-RS client", "api_clients"},
	{"io.vertx.ext.web.client.", "Vert.x Web Client", "api_clients"},
	{"io.micronaut.http.client.", "Micronaut client", "api_clients"},
	{"kong.unirest.", "Unirest", "api_clients"},
}

func (l *linker) reportUnsupported() {
	if l.unit.isTest {
		return
	}
	for i, imported := range l.unit.Imports {
		name := asJavax(l.unit.Str(imported.Path))
		for _, library := range unreadLibraries {
			whole := imported.Flags == importOnDemand && name == strings.TrimSuffix(library.prefix, ".")
			if (whole || strings.HasPrefix(name, library.prefix)) && !isProjectClass(l.unit.imports.resolved[i]) {
				l.out.Web.Unsupported = append(l.out.Web.Unsupported, web.Unsupported{
					Place: resolve.At(l.unit.id, imported.Line), Name: library.name, Capability: library.capability,
				})
			}
		}
	}
}
