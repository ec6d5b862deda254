package java

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/manifests"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
)

// readSettings gives each module its configuration, in Spring's order: bootstrap,
// application, the active profiles, and last what a config server holds for it.
func (w *webIndex) readSettings(modules []*module) {
	byStem, byDir := map[string][]*resolve.File{}, moduleSet{}
	for _, id := range slices.Concat(w.project.AnalyzedBy(manifests.SpringYAML), w.project.AnalyzedBy(manifests.SpringProperties)) {
		if file := &w.project.Files[id]; file.Root != 0 && !isTestRoot(file.Dir()) {
			stem := strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path))
			byStem[stem] = append(byStem[stem], file)
		}
	}
	for _, m := range modules {
		byDir[m.dir] = m
	}
	w.settings = map[*module]map[string]string{}
	for _, m := range modules {
		values := map[string]string{}
		read := func(stem string, applies func(*resolve.File) bool) {
			for _, file := range byStem[stem] {
				if applies(file) {
					for key, value := range manifests.Document(file.File).Members() {
						values[key] = value.Text()
					}
				}
			}
		}
		isOwn := func(file *resolve.File) bool {
			dir := strings.TrimSuffix(file.Dir(), "/config")
			return (dir == m.dir || path.Base(dir) == "resources") && byDir.around(dir) == m
		}
		read("bootstrap", isOwn)
		read("application", isOwn)
		for profile := range strings.SplitSeq(cmp.Or(values["spring.profiles.active"], "default"), ",") {
			read("bootstrap-"+profile, isOwn)
			read("application-"+profile, isOwn)
		}
		if served := byStem[values["spring.application.name"]]; len(served) > 0 {
			served = slices.DeleteFunc(slices.Clone(served), func(file *resolve.File) bool {
				return !strings.Contains(strings.ToLower(file.Dir()), "config") && !strings.Contains(file.Dir(), "resources")
			})
			if len(served) == 1 {
				name := values["spring.application.name"]
				beside := func(file *resolve.File) bool { return file.Dir() == served[0].Dir() }
				read("application", func(file *resolve.File) bool { return beside(file) && path.Base(file.Dir()) != "resources" })
				read(name, beside)
			}
		}
		w.settings[m] = values
	}
}

// property returns the first of the keys that is configured, or "".
func (f *tracer) property(keys ...string) string {
	for _, key := range keys {
		if value, found := f.web.settings[f.web.hosts[f.home]][key]; found {
			return f.expand(value)
		}
	}
	return ""
}

// contextPath is what the server puts before every route.
func (f *tracer) contextPath() string {
	return f.property("server.servlet.contextpath", "server.contextpath", "spring.webflux.basepath", "quarkus.http.rootpath")
}

// servletPath is where Spring's dispatcher lies within the context.
func (f *tracer) servletPath() string {
	return strings.TrimSuffix(cmp.Or(f.property("spring.mvc.servlet.path", "server.servlet.path", "server.servletpath"), f.web.declared[f.home].dispatcher), "*")
}

// expand fills in ${key} and ${key:default}.
func (f *tracer) expand(text string) string {
	if strings.HasPrefix(text, "#{") {
		return urls.Hole("expression")
	}
	for range maxHops {
		start := strings.LastIndex(text, "${")
		if start < 0 {
			return text
		}
		inner, rest, closed := strings.Cut(text[start+2:], "}")
		if !closed {
			return text
		}
		key, fallback, hasDefault := strings.Cut(inner, ":")
		value, found := f.web.settings[f.web.hosts[f.home]][manifests.SettingKey(key)]
		if !found {
			if value = fallback; !hasDefault || secretName.MatchString(key) {
				value = settingHole(key)
			}
		}
		text = text[:start] + value + rest
	}
	return urls.Hole("")
}

// settingHole keeps the whole key, by which a deployment's variable is found: orders.url is ORDERS_URL.
func settingHole(key string) string {
	return urls.Hole(strings.NewReplacer(".", "_", "-", "_").Replace(key))
}

const (
	springBeans      = "org.springframework.beans.factory.annotation"
	springContext    = "org.springframework.context.annotation"
	springProperties = "org.springframework.boot.context.properties"
)

// setting returns the placeholder from which Spring fills a variable, or "".
func (f *tracer) setting(v *member) string {
	if a := f.annotated(v, springBeans, "Value"); a.exists() {
		return f.stated(a.element("value"))
	}
	if v.decl.Kind == facts.Field && v.outer != nil && !v.decl.Is(facts.Static) {
		if a := f.annotated(&v.outer.member, springProperties, "ConfigurationProperties"); a.exists() {
			return "${" + f.stated(a.element("prefix", "value")) + "." + v.simpleName() + "}"
		}
	}
	return ""
}

// settingAt is setting for a name or a getter.
func (f *tracer) settingAt(t term) string {
	if v := f.variable(t); v != nil {
		return f.setting(v)
	}
	if getter := f.callee(t); getter != nil && len(getter.params) == 0 && getter.accessed() != nil {
		return f.setting(&getter.accessed().member)
	}
	return ""
}

// stated folds an annotation's element within the question at hand.
func (f *tracer) stated(t term) string {
	if t.id == 0 {
		return ""
	}
	return f.fold(t, 0)[0]
}

// configurationGroups returns the top-level keys that a class reads.
func (f *tracer) configurationGroups(c *class) []string {
	if c == nil {
		return nil
	}
	groups := map[string]bool{}
	note := func(text string) {
		for _, placeholder := range strings.Split(text, "${")[1:] {
			if end := strings.IndexAny(placeholder, ".:}"); end > 0 && !urls.HasHole(placeholder[:end]) {
				groups[placeholder[:end]] = true
			}
		}
	}
	notePrefix := func(m *member) {
		note("${" + f.text(f.annotated(m, springProperties, "ConfigurationProperties").element("prefix", "value")) + "}")
	}
	notePrefix(&c.member)
	for _, key := range []string{"url", "name", "value", "path"} {
		note(f.text(f.feignClient(c).element(key)))
	}
	for id := c.id + 1; int(id) < len(c.unit.Decls) && c.unit.Decls[id].Parent >= c.id; id++ {
		if decl := &c.unit.Decls[id]; decl.Annotations != 0 {
			note(f.text(f.annotated(c.unit.memberAt(id), springBeans, "Value").element("value")))
		}
	}
	for _, held := range c.fields {
		if isProjectClass(held.typ) {
			notePrefix(&held.typ.class.member)
		}
	}
	return slices.Sorted(maps.Keys(groups))
}

// beanFor returns the @Bean method that supplies an injected field or parameter, or nil.
func (f *tracer) beanFor(v *member) *method {
	if v == nil || v.decl.Kind == facts.Variable || v.decl.Type == 0 {
		return nil
	}
	if owner := &v.unit.Decls[v.decl.Parent]; owner.Kind == facts.Method && owner.Annotations == 0 {
		return nil
	}
	typ, qualifier := f.declaredType(v), f.stated(f.annotated(v, springBeans, "Qualifier").element("value"))
	var fitting, primary []*method
	for _, s := range f.setups(beansTable) {
		for _, bean := range s.beans {
			if !sameErasure(bean.result, typ) || bean.unit == v.unit && bean.id == v.decl.Parent {
				continue
			}
			if f.beanName(bean) == cmp.Or(qualifier, v.simpleName()) {
				return bean
			}
			if fitting = append(fitting, bean); f.annotated(&bean.member, springContext, "Primary").exists() {
				primary = append(primary, bean)
			}
		}
	}
	if len(primary) > 0 {
		fitting = primary
	}
	if len(fitting) == 1 && qualifier == "" {
		return fitting[0]
	}
	return nil
}

func (f *tracer) beanName(bean *method) string {
	for _, name := range f.items(f.annotated(&bean.member, springContext, "Bean").element("value", "name")) {
		return f.stated(name)
	}
	return bean.simpleName()
}
