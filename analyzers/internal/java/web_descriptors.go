package java

import (
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file reads web.xml.

// constraint is a security-constraint for one of its patterns.
type constraint struct {
	pattern          string
	methods, omitted []string
	auth             web.Auth
}

func elementTexts(parent manifests.Value, key string) (texts []string) {
	for _, element := range parent.All(key) {
		texts = append(texts, element.Text())
	}
	return texts
}

func (r *resolver) readDescriptors(units []*unit, modules []*module) {
	w, byDir := r.web, moduleSet{}
	for _, m := range modules {
		byDir[m.dir] = m
	}
	if slices.ContainsFunc(modules, func(m *module) bool { return m.hasSecurityStarter }) {
		w.hasUnreadConfiguration = w.project.AnyEndingIn([]string{".kt", ".groovy", ".xml"}, func(name string) bool {
			return strings.Contains(strings.ToLower(name), "secur") && path.Base(name) != "pom.xml"
		})
	}
	for _, id := range w.project.AnalyzedBy(manifests.WebXML) {
		file := &w.project.Files[id]
		m := byDir.around(file.Dir())
		if m == nil || path.Base(file.Dir()) != "WEB-INF" || isTestRoot(strings.TrimPrefix(path.Dir(file.Dir()), m.dir+"/")) {
			continue
		}
		s, descriptor, at := w.declared[m], manifests.Document(file.File), resolve.At(id, 1)
		s.readServlets(descriptor)
		s.readConstraints(descriptor, at)
		for _, filter := range descriptor.All("filter") {
			name := filter.Get("filter-class").Text()
			for _, u := range units {
				if _, isUsed := m.classPath[u.module]; (isUsed || !m.declared) && u.pkg != "" && strings.HasPrefix(name, u.pkg) && len(u.classes) > 0 && name == u.pkg+"."+u.classes[0].name {
					patterns := mappedPatterns(descriptor, "filter", filter.Get("filter-name").Text())
					rules := reader{resolver: r}.newTracer(u).filterRule(u.classes[0].self, at, patterns)
					s.interceptors = append(s.interceptors, rules...)
					w.offer(u, m, &setup{interceptors: rules})
				}
			}
		}
	}
}

// mappedPatterns returns the patterns of a servlet or of a filter.
func mappedPatterns(descriptor manifests.Value, kind, name string) (patterns []string) {
	for _, mapping := range descriptor.All(kind + "-mapping") {
		if mapping.Get(kind+"-name").Text() == name {
			patterns = append(patterns, elementTexts(mapping, "url-pattern")...)
		}
	}
	return patterns
}

// readServlets notes where the servlets of JAX-RS and of Spring are mapped.
func (s *setup) readServlets(descriptor manifests.Value) {
	var dispatchers []string
	for _, servlet := range descriptor.All("servlet") {
		name, class := servlet.Get("servlet-name").Text(), simpleName(servlet.Get("servlet-class").Text())
		switch patterns := mappedPatterns(descriptor, "servlet", name); {
		case class == "DispatcherServlet":
			dispatchers = append(dispatchers, patterns...)
		// A servlet without a class is named after an application of JAX-RS.
		case class == "" && !servlet.Get("jsp-file").Exists(), slices.Contains([]string{"ServletContainer", "HttpServletDispatcher", "HttpServlet30Dispatcher", "CXFNonSpringJaxrsServlet"}, class):
			for _, pattern := range patterns {
				s.mounts = append(s.mounts, resourceMount{path: strings.TrimSuffix(pattern, "*")})
			}
		}
	}
	if len(dispatchers) == 1 && strings.HasSuffix(dispatchers[0], "/*") {
		s.dispatcher = dispatchers[0]
	}
}

func (s *setup) readConstraints(descriptor manifests.Value, at web.Place) {
	for _, element := range descriptor.All("security-constraint") {
		auth := web.Auth{Place: at, Kind: "has_any_role", Expression: "security-constraint", Source: configSource}
		switch roles := elementTexts(element.Get("auth-constraint"), "role-name"); {
		case !element.Get("auth-constraint").Exists():
			// It may only ask for TLS, and says nothing of the application's own checks.
			auth.Kind = ""
		case len(roles) == 0:
			auth.Kind = "deny_all"
		case slices.Contains(roles, "**"):
			auth.Kind = "authenticated"
		}
		for _, resources := range element.All("web-resource-collection") {
			for _, pattern := range elementTexts(resources, "url-pattern") {
				s.constraints = append(s.constraints, constraint{pattern, elementTexts(resources, "http-method"), elementTexts(resources, "http-method-omission"), auth})
			}
		}
	}
}

// rank orders patterns as a container does: exact, the longest prefix, an extension, the default.
func (c constraint) rank() int {
	const exact = 1 << 20
	switch {
	case c.pattern == "/":
		return 1
	case strings.HasPrefix(c.pattern, "*."):
		return 2
	case strings.HasSuffix(c.pattern, "/*"):
		return 2 + len(c.pattern)
	}
	return exact
}

// constrain applies the constraints of the best pattern. Among them a denial wins, and then one that asks for no role.
func (f *tracer) constrain(constraints []constraint, method, route string) (guards []web.Auth) {
	best := 0
	var applying []web.Auth
	for _, c := range constraints {
		if c.rank() < best || f.match([]matcher{servletMatcher(c.pattern)}, method, route) != yes {
			continue
		}
		if c.rank() > best {
			best, applying = c.rank(), nil
		}
		if (c.methods == nil || slices.Contains(c.methods, method)) && !slices.Contains(c.omitted, method) && (c.omitted == nil || method != anyMethod) {
			applying = append(applying, c.auth)
		}
	}
	if at := slices.IndexFunc(applying, func(auth web.Auth) bool { return auth.Kind == "deny_all" }); at >= 0 {
		return applying[at : at+1]
	} else if slices.ContainsFunc(applying, func(auth web.Auth) bool { return auth.Kind == "" }) {
		return nil
	}
	return applying
}
