package java

import (
	"cmp"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// serviceGroup is a set of @HttpExchange interfaces that share their settings.
type serviceGroup struct {
	name     string
	types    []*class
	packages []string
}

func (f *tracer) serviceGroups(c *class) (groups []serviceGroup) {
	if !c.unit.importsFrom("org.springframework.web.service.registry") {
		return nil
	}
	for _, id := range c.unit.ExprList(c.decl.Annotations) {
		a := annotation{term: term{u: c.unit, id: id}}
		if a.typeName() != "ImportHttpServices" {
			continue
		}
		group := serviceGroup{name: cmp.Or(f.text(a.element("group")), "default"), packages: f.texts(a.element("basePackages"))}
		listed := f.items(a.element("types", "value"))
		for i, item := range slices.Concat(listed, f.items(a.element("basePackageClasses"))) {
			if t := f.literalClass(item); isProjectClass(t) && i < len(listed) {
				group.types = append(group.types, t.class)
			} else if isProjectClass(t) {
				group.packages = append(group.packages, t.class.unit.pkg)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

func proxyCalls(u *unit) (calls []term) {
	if !u.importsFrom("org.springframework.web.service.invoker") {
		return nil
	}
	for _, site := range u.Calls {
		if t := (term{u, site.Expr, site.Expr, nil}); t.name() == "createClient" && t.arity() == 1 {
			calls = append(calls, t)
		}
	}
	return calls
}

// proxyOf returns the base URL and the credentials of the client behind an
// @HttpExchange interface. The base is a hole if its proxies disagree.
func (f *tracer) proxyOf(c *class) (base string, auth []web.Auth) {
	var bases []string
	for _, s := range f.setups(proxiesTable) {
		for _, group := range s.serviceGroups {
			if slices.Contains(group.types, c) || inPackages(c, group.packages) {
				bases = append(bases, f.property(manifests.SettingKey("spring.http.serviceclient."+group.name+".base-url")))
			}
		}
		for _, call := range s.proxies {
			for _, made := range f.proxiesFor(c, call) {
				f.begin()
				client := f.chainOf(f.adaptedClient(made))
				bases = append(bases, f.baseURLs(client)...)
				auth = append(auth, f.sentAuth(client.links)...)
			}
		}
	}
	if bases = slices.Compact(bases); len(bases) > 1 {
		return urls.Hole("base"), nil
	}
	return cmp.Or(bases...), auth
}

// proxiesFor returns a call of createClient for each time that it is given an
// interface, directly or by a caller of the method around it.
func (f *tracer) proxiesFor(c *class, call term) []term {
	f.file(call.u)
	uses := []term{call}
	if v, helper := f.variable(call.arg(0)), call.u.methodAround(call.site().Owner); v != nil && v.decl.Kind == facts.Param && helper != nil {
		for _, caller := range f.callersOf(helper) {
			call.passed = &passing{helper, caller.args()}
			uses = append(uses, call)
		}
	}
	return slices.DeleteFunc(uses, func(use term) bool {
		f.begin()
		t := f.literalClass(f.origin(use.arg(0)))
		return !isProjectClass(t) || t.class != c
	})
}

// adaptedClient goes from a proxy through its factory and adapter to the client, or to a blank.
func (f *tracer) adaptedClient(proxy term) term {
	for _, link := range f.chainOf(proxy.receiver()).links {
		if link.arity() == 1 && slices.Contains([]string{"builderFor", "builder", "exchangeAdapter", "clientAdapter"}, link.name()) {
			if adapter, found := f.chainOf(link.arg(0)).link("create", "forClient"); found {
				return adapter.arg(0)
			}
		}
	}
	return proxy.part(0)
}
