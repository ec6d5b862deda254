package java

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// webIndex is what the recognisers need to know of the whole project.
type webIndex struct {
	project *resolve.Project
	// wholePackages are imported on demand by some file.
	wholePackages map[string]bool
	// composed are the names of the project's types that may be annotations which carry others.
	composed map[string]bool
	// hosts maps a module to the application that it runs in, which may be itself.
	hosts    map[*module]*module
	settings map[*module]map[string]string
	// declared holds what each module's main code sets up.
	declared map[*module]*setup
	// nestedRouters are the methods whose RouterFunction is part of another.
	nestedRouters map[*method]bool
	// hasUnreadConfiguration says that Kotlin, Groovy or XML may set up security.
	hasUnreadConfiguration bool
	// callers maps the name of a method to the files that call one of that name.
	callers func() map[string][]*unit
}

// setup is what configuration classes declare.
type setup struct {
	isApplication, filtersRequests bool
	// methodChecks are the switches of Spring's method security that are on.
	methodChecks []string
	// feignInterceptors are the components that change every request of Feign.
	feignInterceptors []*class
	beans             []*method
	chains            []*filterChain
	interceptors      []accessRule
	mounts            []resourceMount
	// configuresSecurity says that some file imports Spring Security's configuration.
	configuresSecurity bool
	// boundFilters are the filters and interceptors that refuse, by the annotations that bind them.
	boundFilters map[*class]*class
	// constraints are those of web.xml, and dispatcher is where it maps Spring's servlet.
	constraints []constraint
	dispatcher  string
	// mapperPackages are those that MyBatis scans.
	mapperPackages []string
	// proxies are the calls that make a client of an @HttpExchange interface.
	proxies []term
	// serviceGroups are the uses of @ImportHttpServices.
	serviceGroups []serviceGroup
}

var frameworkPackages = []string{
	"org.springframework.", "javax.ws.rs", "javax.persistence", "org.hibernate", "org.apache.ibatis.", "org.mybatis.",
	"com.baomidou.", "feign", "javax.servlet.annotation", "io.restassured", "io.quarkus.", "org.jooq", jerseyServlets,
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (u *unit) importsFrom(prefixes ...string) bool {
	return slices.ContainsFunc(u.Imports, func(imported facts.Import) bool { return hasAnyPrefix(asJavax(u.Str(imported.Path)), prefixes...) })
}

// indexWeb works in two phases, since rules may hold settings and those depend on the applications.
func (r *resolver) indexWeb(project *resolve.Project, units []*unit) {
	usesFramework := make([]bool, len(units))
	project.Each(len(units), func(i int) { usesFramework[i] = units[i].importsFrom(frameworkPackages...) })
	if !slices.Contains(usesFramework, true) && (r.district == nil || !r.district.memory.usesFramework()) {
		return
	}
	w := &webIndex{
		project: project, wholePackages: map[string]bool{}, composed: map[string]bool{}, declared: map[*module]*setup{},
		callers: sync.OnceValue(func() map[string][]*unit { return indexCallers(units) }),
	}
	r.web = w
	modules := modulesOf(r.all[:len(r.units)])
	for _, m := range modules {
		if w.declared[m] = (&setup{boundFilters: map[*class]*class{}}); r.district != nil && !r.district.isLoaded[m] {
			w.recall(m, r.district.memory.Modules[m.dir])
		}
	}
	var configuring []*unit
	for i, u := range units {
		w.noteNames(u)
		if usesFramework[i] && !u.isTest {
			configuring = append(configuring, u)
			w.declared[u.module].isApplication = w.declared[u.module].isApplication || u.startsApplication()
		}
	}
	w.hosts = findHosts(modules, func(m *module) bool { return w.declared[m].isApplication })
	w.readSettings(modules)
	found := make([]setup, len(configuring))
	project.Each(len(configuring), func(i int) {
		u := configuring[i]
		found[i] = reader{resolver: r}.newTracer(u).setupOf(u)
		w.offer(u, u.module, &found[i])
	})
	for i, s := range found {
		all := w.declared[configuring[i].module]
		all.configuresSecurity = all.configuresSecurity || s.configuresSecurity
		maps.Copy(all.boundFilters, s.boundFilters)
		all.methodChecks = append(all.methodChecks, s.methodChecks...)
		all.filtersRequests = all.filtersRequests || s.filtersRequests
		all.feignInterceptors = append(all.feignInterceptors, s.feignInterceptors...)
		all.beans, all.chains = append(all.beans, s.beans...), append(all.chains, s.chains...)
		all.interceptors = append(all.interceptors, s.interceptors...)
		all.mounts = append(all.mounts, s.mounts...)
		all.proxies, all.serviceGroups = append(all.proxies, s.proxies...), append(all.serviceGroups, s.serviceGroups...)
		all.mapperPackages = append(all.mapperPackages, s.mapperPackages...)
	}
	r.findNestedRouters(configuring)
	r.readDescriptors(units, modules)
}

func (u *unit) startsApplication() bool {
	return !u.isTest && u.importsFrom("org.springframework.boot.SpringApplication", "org.springframework.boot.autoconfigure.SpringBootApplication")
}

// recall stands in for the files of a module that is not loaded.
func (w *webIndex) recall(m *module, known moduleMemory) {
	w.declared[m].isApplication = known.IsApplication
	for name := range strings.FieldsSeq(known.WholePackages) {
		w.wholePackages[name] = true
	}
	for name := range strings.FieldsSeq(known.Composed) {
		w.composed[name] = true
	}
}

func (r *resolver) findNestedRouters(units []*unit) {
	nested := make([][]*method, len(units))
	r.web.project.Each(len(units), func(i int) {
		if units[i].importsFrom("org.springframework.web.reactive.function.server", "org.springframework.web.servlet.function") {
			nested[i] = reader{resolver: r}.newTracer(units[i]).nestedRouters(units[i])
		}
	})
	r.web.nestedRouters = map[*method]bool{}
	for i, u := range units {
		for _, m := range nested[i] {
			r.web.nestedRouters[m] = true
			u.offered = append(u.offered, resolve.Entry{Key: m.unit.key(routersTable), Digest: m.identity()})
		}
	}
}

func (w *webIndex) noteNames(u *unit) {
	for _, whole := range u.imports.onDemand {
		w.wholePackages[asJavax(whole.name)] = true
	}
	for _, c := range u.classes {
		if c.mayBeComposed() {
			w.composed[c.name] = true
		}
	}
}

func (c *class) mayBeComposed() bool { return c.isInterface() && c.decl.Annotations != 0 }

func indexCallers(units []*unit) map[string][]*unit {
	callers := map[string][]*unit{}
	for _, u := range units {
		for _, site := range u.Calls {
			name := u.Str(u.Exprs[site.Expr].Name)
			if known := callers[name]; len(u.classes) > 0 && (len(known) == 0 || known[len(known)-1] != u) {
				callers[name] = append(known, u)
			}
		}
	}
	return callers
}

// findHosts puts a library into the application that uses it, if only one does.
func findHosts(modules []*module, isApplication func(*module) bool) map[*module]*module {
	users, hosts := map[*module][]*module{}, map[*module]*module{}
	for _, m := range modules {
		if isApplication(m) {
			for used := range m.classPath {
				users[used] = append(users[used], m)
			}
		}
	}
	for _, m := range modules {
		if hosts[m] = m; !isApplication(m) && len(users[m]) == 1 {
			hosts[m] = users[m][0]
		}
	}
	return hosts
}

// setups returns what applies in the home module: its application's, then that of the libraries.
// Only the parts that the table stands for may be read.
func (f *tracer) setups(table byte) (found []*setup) {
	host := f.web.hosts[f.home]
	modules := make([]*module, len(host.classPath))
	for used, rank := range host.classPath {
		modules[rank] = used
	}
	for _, used := range modules {
		if s := f.web.declared[used]; s != nil && (used == host || !s.isApplication) {
			f.reads.Entry(resolve.KeyOf(table, used.dir))
			found = append(found, s)
		}
	}
	return found
}

func (f *tracer) setupOf(u *unit) (s setup) {
	s.configuresSecurity = u.importsFrom(springSecurity+".config.annotation.web", springSecurity+".config.web", springSecurity+".web.SecurityFilterChain", springBoot+".security", "org.springframework.boot.security")
	for _, c := range u.classes {
		for _, m := range c.routines {
			if f.annotated(&m.member, springContext, "Bean").exists() {
				s.beans = append(s.beans, m)
			}
		}
		if a := f.annotated(&c.member, jaxRS, "ApplicationPath"); a.exists() {
			s.mounts = append(s.mounts, resourceMount{path: strings.TrimSuffix(f.text(a.element("value")), "*")})
		}
		s.mapperPackages = append(s.mapperPackages, f.texts(f.annotated(&c.member, "org.mybatis.spring.annotation", "MapperScan").element("value", "basePackages"))...)
		s.methodChecks = append(s.methodChecks, f.methodChecks(c)...)
		s.serviceGroups = append(s.serviceGroups, f.serviceGroups(c)...)
		s.filtersRequests = s.filtersRequests || f.filtersRequests(c)
		if c.methods["apply"] != nil && f.isType(c.self, "feign.RequestInterceptor") && f.componentKind(c) != "" {
			s.feignInterceptors = append(s.feignInterceptors, c)
		}
		if u.importsFrom(springSecurity) {
			s.chains = append(s.chains, f.filterChains(c)...)
		}
		f.readFilter(c, &s)
		if u.importsFrom(springMVCConfig) {
			rules := f.interceptorRules(c, &s)
			s.interceptors = append(s.interceptors, rules...)
		}
	}
	s.mounts, s.proxies = append(s.mounts, f.servletMounts(u)...), proxyCalls(u)
	return s
}

// callersOf returns the calls of a method, and of those that it overrides.
func (f *tracer) callersOf(m *method) (calls []term) {
	name := m.simpleName()
	f.askUsersOf(m.unit.module)
	if !isNamedMethod(m.decl) && !f.isMethodName(name) {
		return nil
	}
	f.reads.Mention(name)
	for _, u := range f.web.callers()[name] {
		if u.isTest && !m.unit.isTest || u.distance(m.outer, true) == invisible && m.unit.distance(u.classes[0], true) == invisible {
			continue
		}
		for _, site := range u.Calls {
			t := term{u: u, id: site.Expr}
			if t.kind() != invoke || t.name() != name {
				continue
			}
			if called := f.callee(t); called == m || called != nil && called.outer != m.outer && m.outer.inherits(called.outer) &&
				sameSignature(candidate{m, m.outer.self}, candidate{called, asSuper(m.outer.self, called.outer)}) {
				calls = append(calls, t)
			}
		}
	}
	return calls
}
