package java

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// describeForWeb adds the entries that only the recognisers read.
func describeForWeb(u *unit, out *resolve.Offers) {
	out.Add(u.key(marksTable), u.digestMarks())
	for _, whole := range u.imports.onDemand {
		out.Add(resolve.KeyOf(wholeTable, asJavax(whole.name)), 0)
	}
	for _, c := range u.classes {
		if c.mayBeComposed() {
			out.Add(resolve.KeyOf(classTable, c.name), 0)
		}
	}
	out.Entries = append(out.Entries, u.offered...)
}

func (u *unit) digestMarks() (d resolve.Digest) {
	for i := range u.Decls {
		decl := &u.Decls[i]
		if decl.Kind == facts.Variable || decl.Kind == facts.Lambda || u.Decls[decl.Parent].Kind == facts.Lambda {
			continue
		}
		d = d.Text(u.Str(decl.Name))
		for _, id := range u.ExprList(decl.Annotations) {
			d = d.Flag(true).Text(annotation{term: term{u: u, id: id}}.typeName())
		}
	}
	if slices.ContainsFunc(u.classes, (*class).isInterface) {
		for _, imported := range u.Imports {
			d = d.Text(u.Str(imported.Path))
		}
	}
	return d
}

// identity tells a method from the others for as long as its class has the same members.
func (m *method) identity() resolve.Digest {
	return m.outer.shaped().Number(slices.Index(m.outer.routines, m))
}

// offer notes what a file adds to the setup of a module. Of a method or a call it says only
// which is meant: whoever follows one into its file records that.
func (w *webIndex) offer(u *unit, to *module, s *setup) {
	add := func(table byte, d resolve.Digest) {
		if d != 0 {
			u.offered = append(u.offered, resolve.Entry{Key: resolve.KeyOf(table, to.dir), Digest: d.With(u.identity)})
		}
	}
	var beans, mounts, proxies resolve.Digest
	for _, bean := range s.beans {
		beans = withType(beans.With(bean.identity()), bean.result, (*class).shaped)
	}
	for _, mount := range s.mounts {
		mounts = withTexts(mounts.Text(mount.path), mount.packages)
	}
	for _, group := range s.serviceGroups {
		proxies = withClasses(withTexts(proxies.Text(group.name), group.packages), group.types)
	}
	if len(s.proxies) > 0 {
		proxies = proxies.Number(len(s.proxies))
	}
	add(guardsTable, w.digestGuards(s))
	add(beansTable, withClasses(beans, s.feignInterceptors))
	add(mountsTable, mounts)
	add(mappersTable, withTexts(0, s.mapperPackages))
	add(proxiesTable, proxies)
}

// digestGuards is zero for a setup that has no say in who may call a route.
func (w *webIndex) digestGuards(s *setup) (d resolve.Digest) {
	for mark, filter := range s.boundFilters {
		d += mark.shaped().With(filter.shaped())
	}
	if s.filtersRequests || s.configuresSecurity {
		d = d.Flag(s.filtersRequests).Flag(s.configuresSecurity)
	}
	for _, chain := range s.chains {
		d = w.withRules(withMatchers(d.Number(chain.order).Flag(chain.conditional).Flag(chain.implied), chain.covers), chain.rules)
		for _, mechanism := range chain.mechanisms {
			d = w.withAuth(d, mechanism)
		}
		d = d.Number(len(chain.rules))
	}
	return withTexts(w.withRules(d, s.interceptors), s.methodChecks)
}

func (w *webIndex) withRules(d resolve.Digest, rules []accessRule) resolve.Digest {
	for _, rule := range rules {
		d = w.withAuth(withMatchers(withMatchers(d, rule.matchers), rule.excluded), rule.auth).Flag(rule.conditional).Flag(rule.sparesMarked)
	}
	return d
}

func (w *webIndex) withAuth(d resolve.Digest, auth web.Auth) resolve.Digest {
	d = d.With(w.project.Identity(resolve.FileID(auth.File))).Number(int(auth.Line))
	return d.Text(auth.Kind).Text(auth.Expression).Text(auth.Source).Flag(auth.Inferred)
}

func withMatchers(d resolve.Digest, matchers []matcher) resolve.Digest {
	for _, m := range matchers {
		d = d.Text(m.method).Text(m.pattern).Flag(m.regex != nil).Flag(m.isSetting)
	}
	return d.Number(len(matchers))
}

func withTexts(d resolve.Digest, texts []string) resolve.Digest {
	for i, text := range texts {
		d = d.Number(i).Text(text)
	}
	return d
}

func withClasses(d resolve.Digest, classes []*class) resolve.Digest {
	for _, c := range classes {
		d = d.With(c.shaped())
	}
	return d
}
