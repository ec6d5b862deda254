package java

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file reads the filters of servlets and of JAX-RS, and Spring Boot's default security.

// readFilter notes a class that is a filter, and the filters that it registers.
func (f *tracer) readFilter(c *class, s *setup) {
	if a := f.annotated(&c.member, "javax.servlet.annotation", "WebFilter"); a.exists() {
		s.interceptors = append(s.interceptors, f.filterRule(c.self, a.place(), f.texts(a.element("value", "urlPatterns")))...)
	}
	if c.methods["filter"] != nil && f.isType(c.self, jaxRS+".container.ContainerRequestFilter") {
		f.readRequestFilter(c, s)
	}
	if !c.unit.importsFrom("org.springframework.boot.web.servlet") {
		return
	}
	for _, m := range c.routines {
		if simpleName(libraryName(m.result)) != "FilterRegistrationBean" || f.isConditional(&m.member) {
			continue
		}
		var filter *jtype
		var patterns []string
		for _, call := range f.callsOf(m.unit, m.id, nil) {
			switch f.begin(); {
			case call.name() == "setFilter", call.kind() == facts.New && call.arity() > 0 && simpleName(libraryName(f.typeAt(call))) == "FilterRegistrationBean":
				filter = f.typeAt(f.origin(call.arg(0)))
			case call.name() == "addUrlPatterns", call.name() == "setUrlPatterns":
				for _, arg := range call.args() {
					patterns = append(patterns, f.texts(arg)...)
				}
			case call.name() == "setEnabled":
				patterns = append(patterns, "/*") // it may be off
			}
		}
		s.interceptors = append(s.interceptors, f.filterRule(filter, f.placeOf(&m.member), patterns)...)
	}
}

// filterRule judges a servlet filter. One for all paths has to let a login through, so its refusals prove nothing.
func (f *tracer) filterRule(filter *jtype, at web.Place, patterns []string) []accessRule {
	if !isProjectClass(filter) || len(patterns) == 0 || slices.Contains(patterns, "/*") || filter.class.methods["shouldNotFilter"] != nil {
		return nil
	}
	for _, name := range []string{"doFilter", "doFilterInternal"} {
		if found := f.conductOf(filter, name); found.rejects && !found.readsPath && !found.readsMarks {
			rule := accessRule{auth: filterGuard(filter.class, at)}
			for _, pattern := range patterns {
				rule.matchers = append(rule.matchers, servletMatcher(pattern))
			}
			return []accessRule{rule}
		}
	}
	return nil
}

// filterGuard is inferred, since the filter may turn away only wrong credentials.
func filterGuard(filter *class, at web.Place) web.Auth {
	return web.Auth{Place: at, Kind: "authenticated", Expression: filter.name, Source: "middleware", Inferred: true}
}

// servletMatcher reads a pattern of the servlet specification: exact, /prefix/*, *.extension or the default /.
func servletMatcher(pattern string) matcher {
	switch {
	case pattern == "/":
		return anyRequest[0]
	case strings.HasSuffix(pattern, "/*"):
		return matcher{pattern: pattern + "*"}
	case strings.HasPrefix(pattern, "*."):
		return matcher{pattern: "/**/" + pattern}
	}
	return matcher{pattern: pattern}
}

// readRequestFilter notes a filter that refuses, if annotations say which resources it guards or spares.
func (f *tracer) readRequestFilter(c *class, s *setup) {
	bindings := f.ownAnnotations(&c.member, func(own *class) bool { return f.annotated(&own.member, jaxRS, "NameBinding").exists() })
	if len(bindings) == 1 && f.conductOf(c.self, "filter").rejects {
		s.bind(f.annotationClass(bindings[0]), c)
	} else if len(bindings) == 0 {
		if rule, guardsAll := f.ruleOf(c.self, "filter", f.placeOf(&c.member), s); guardsAll && rule.sparesMarked {
			rule.matchers = anyRequest
			s.interceptors = append(s.interceptors, rule)
		}
	}
}

func (s *setup) bind(mark, filter *class) {
	if s.boundFilters == nil {
		s.boundFilters = map[*class]*class{}
	}
	s.boundFilters[mark] = filter
}

func namesOpening(annotation string) bool {
	return hasAnyPrefix(annotation, "Anonymous", "AllowAnonymous", "PermitAll", "Public", "NoAuth", "NoLogin", "NoToken", "NoNeedLogin", "PassToken",
		"IgnoreAuth", "IgnoreLogin", "IgnoreToken", "AuthIgnore", "SkipAuth", "SkipLogin")
}

func namesLogin(annotation string) bool {
	return slices.Contains([]string{"Login", "Auth", "Authenticated", "Authorize", "Authorization", "Secured", "UserLoginToken"}, annotation) ||
		hasAnyPrefix(annotation, "Require", "NeedLogin", "NeedAuth", "CheckLogin", "CheckToken", "LoginRequire", "AuthRequire", "AuthCheck")
}

func (f *tracer) annotationClass(a annotation) *class {
	if t := f.file(a.u).names.typeOf(a.expr().X); isProjectClass(t) {
		return t.class
	}
	return nil
}

// ownAnnotations returns a declaration's uses of those annotations of the project that are wanted.
func (f *tracer) ownAnnotations(m *member, wanted func(*class) bool) (found []annotation) {
	for _, id := range f.annotationsOf(m) {
		if a := (annotation{term: term{u: m.unit, id: id}}); f.isComposed(a.typeName()) && f.annotationClass(a) != nil && wanted(f.annotationClass(a)) {
			found = append(found, a)
		}
	}
	return found
}

// boundGuards returns the filters that the nearest annotation binds to a resource method.
// A switch on the annotation, such as optional = true, leaves the outcome open.
func (f *tracer) boundGuards(marked []*member) (guards []web.Auth) {
	for _, s := range f.setups(guardsTable) {
		for i := 0; i < len(marked) && len(s.boundFilters) > 0; i++ {
			found := f.ownAnnotations(marked[i], func(own *class) bool { return s.boundFilters[own] != nil })
			for _, a := range found {
				if !slices.ContainsFunc(a.args(), opensBySwitch) {
					guards = append(guards, filterGuard(s.boundFilters[f.annotationClass(a)], a.place()))
				}
			}
			if len(found) > 0 {
				break
			}
		}
	}
	return guards
}

func opensBySwitch(element term) bool {
	if element.kind() != facts.Pair {
		return element.name() == "false"
	}
	value := element.receiver().name()
	return (value == "true" || value == "false") && (value == "false") == strings.HasPrefix(element.name(), "require")
}

// isMarkedOpen reports whether an annotation's name, or that of one which it carries, says that anyone may call.
func (f *tracer) isMarkedOpen(marked []*member, depth int) bool {
	for _, m := range marked {
		for _, id := range f.annotationsOf(m) {
			a := annotation{term: term{u: m.unit, id: id}}
			if namesOpening(a.typeName()) {
				return true
			}
			if depth > 0 && f.isComposed(a.typeName()) && f.annotationClass(a) != nil && f.isMarkedOpen([]*member{&f.annotationClass(a).member}, depth-1) {
				return true
			}
		}
	}
	return false
}

var securityStarters = []string{"spring-boot-starter-security", "spring-boot-starter-oauth2-resource-server", "spring-boot-starter-oauth2-client"}

// defaultChain is the one that Spring Boot sets up where an application has a starter and
// configures nothing. It is inferred, since a library outside the tree may bring a chain.
func (f *tracer) defaultChain() []*filterChain {
	host := f.web.hosts[f.home]
	_, isOff := f.web.settings[host][manifests.SecurityOff]
	if !host.hasSecurityStarter || !f.web.declared[host].isApplication || isOff || f.web.hasUnreadConfiguration ||
		slices.ContainsFunc(f.setups(guardsTable), func(s *setup) bool { return s.configuresSecurity }) {
		return nil
	}
	rules := everything(resolve.At(host.securityStarter, 1))
	rules[0].auth.Expression, rules[0].auth.Inferred = "Spring Boot's default", true
	return []*filterChain{{rules: rules}}
}
