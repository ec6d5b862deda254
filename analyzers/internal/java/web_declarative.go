package java

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

const microProfile = "org.eclipse.microprofile.rest.client.inject"

func (f *tracer) feignClient(c *class) annotation {
	if a := f.annotated(&c.member, "org.springframework.cloud.openfeign", "FeignClient"); a.exists() {
		return a
	}
	return f.annotated(&c.member, "org.springframework.cloud.netflix.feign", "FeignClient")
}

// reportDeclarativeClient reports the methods of an interface of Feign, of
// Spring's HTTP service clients or of MicroProfile.
func (r *recogniser) reportDeclarativeClient(c *class) {
	feign, rest := r.feignClient(c), r.annotated(&c.member, microProfile, "RegisterRestClient")
	if !feign.exists() && !rest.exists() && !c.unit.importsFrom(springExchange, "feign") {
		return
	}
	base := urls.Under(withScheme(r.expand(r.text(feign.element("url")))), r.expand(r.text(feign.element("path"))))
	service := r.expand(r.text(feign.element("name", "value", "serviceId")))
	if rest.exists() {
		base = urls.Under(r.text(rest.element("baseUri")), r.text(r.firstAnnotated(c.lineage(), jaxRS, "Path").element("value")))
		service = r.text(rest.element("configKey"))
	}
	if service = strings.TrimPrefix(service, "http://"); urls.HasHole(service) || strings.ContainsAny(service, "/@") {
		service = ""
	}
	outer := r.mappingOf(c.lineage())
	var auth []web.Auth
	if feign.exists() {
		auth = r.feignAuth(feign)
	} else if !rest.exists() {
		base, auth = r.proxyOf(c)
	}
	base = urls.Under(base, outer.paths[0])
	for _, o := range r.operations(c) {
		request := web.Request{Client: "Feign", Caller: r.ref(o[0].unit, o[0].id), Service: service, Auth: slices.Clone(auth)}
		declared, path := o.declarations(), ""
		inner, line := r.mappingOf(declared), r.firstAnnotated(declared, "feign", "RequestLine")
		switch verb := r.firstAnnotated(declared, jaxRS, httpMethods...); {
		case inner.exists() && (feign.exists() || strings.HasSuffix(inner.typeName(), "Exchange")):
			request.Place, request.Method, path = inner.place(), slices.Concat(inner.methods, outer.methods, []string{"GET"})[0], inner.paths[0]
			if !feign.exists() {
				request.Client = "HttpExchange"
			}
			// An argument of type HttpMethod overrides the annotation.
			if !feign.exists() && slices.ContainsFunc(o[0].params, func(t *jtype) bool { return r.isType(t, "org.springframework.http.HttpMethod") }) {
				request.Method = ""
			}
		case line.exists():
			words := append(strings.Fields(r.text(line.element("value"))), "", "")
			if request.Place, path = line.place(), words[1]; slices.Contains(httpMethods, words[0]) {
				request.Method = words[0]
			}
		case verb.exists() && (rest.exists() || feign.exists()):
			request.Place, request.Method, path = verb.place(), verb.typeName(), r.text(r.firstAnnotated(declared, jaxRS, "Path").element("value"))
			if rest.exists() {
				request.Client = "MicroProfile"
			}
		default:
			continue
		}
		address := urls.Under(base, path)
		if address == "" || isHole(address) && path == "" {
			address += "/"
		}
		for i, typ := range o[0].params {
			declared := o.parameter(i)
			// An argument of type URI takes the place of Feign's target, and of the whole URL of an exchange.
			if r.isType(typ, "java.net.URI") && declared[0].decl.Annotations == 0 && !rest.exists() {
				if address, request.Service = urls.Hole(declared[0].simpleName()), ""; request.Client == "Feign" {
					address = urls.Under(address, path)
				}
			}
			parameter := r.springParameter(declared, typ)
			if rest.exists() {
				parameter = r.resourceParameter(declared, typ)
			}
			switch name := cmp.Or(parameter.Name, declared[0].simpleName()); {
			case parameter.Location == "query" && declared[0].decl.Annotations != 0:
				address = addQuery(address, name)
			case parameter.Location == "header":
				request.Auth = append(request.Auth, headerAuth(request.Place, name, "")...)
			}
		}
		for _, header := range slices.Concat(r.texts(inner.element("headers")), r.texts(r.firstAnnotated(append(declared, &c.member), "feign", "Headers").element("value"))) {
			if at := strings.IndexAny(header, "=:"); at > 0 {
				request.Auth = append(request.Auth, headerAuth(request.Place, header[:at], header[at+1:])...)
			}
		}
		if request.Method == anyMethod {
			request.Method = ""
		}
		request.URL, request.ConfigurationGroups = urls.Parse(address), r.groupsOf(c)
		if request.Client == "HttpExchange" {
			request.Service = serviceAt(request.Host)
		}
		r.out.Requests = append(r.out.Requests, request)
	}
}

// withScheme completes a Feign client's URL, which starts with its host if it has no scheme.
func withScheme(url string) string {
	if host, _, _ := strings.Cut(url, "/"); host == "" || strings.Contains(url, "://") || urls.HasHole(host) && !strings.Contains(host, ":") {
		return url
	}
	return "http://" + url
}

// feignAuth reads the interceptors of a client's own configuration, and those that hold for all clients.
func (r *recogniser) feignAuth(client annotation) (auth []web.Auth) {
	var own []*class
	for _, item := range r.items(client.element("configuration")) {
		if t := r.file(item.u).names.typeOf(item.expr().X); item.kind() == classLiteral && isProjectClass(t) {
			own = append(own, t.class)
			auth = append(auth, r.interceptorAuth(t)...)
		}
	}
	for _, s := range r.setups(beansTable) {
		for _, interceptor := range s.feignInterceptors {
			auth = append(auth, r.interceptorAuth(interceptor.self)...)
		}
		for _, bean := range s.beans {
			if (r.isType(bean.result, "feign.RequestInterceptor") || strings.HasSuffix(libraryName(bean.result), "RequestInterceptor")) &&
				(slices.Contains(own, bean.outer) || r.componentKind(bean.outer) != "") {
				auth = append(auth, r.sentAuth([]term{r.bodyOf(bean, nil)})...)
			}
		}
	}
	for i := range auth {
		auth[i].Source = interceptorSource
	}
	return auth
}

// interceptorAuth reads what a class of the project adds to each request.
func (f *tracer) interceptorAuth(t *jtype) (auth []web.Auth) {
	if !isProjectClass(t) {
		return nil
	}
	for _, m := range f.signed(t.class).routines {
		if name := m.simpleName(); m.decl.Kind == facts.Method && (name == "apply" || name == "intercept" || name == "filter") {
			for _, call := range f.callsOf(m.unit, m.id, nil) {
				auth = append(auth, f.callAuth(call)...)
			}
		}
	}
	return auth
}
