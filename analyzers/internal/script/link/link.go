package link

import (
	"path"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/internal/topology"
	"github.com/goregraph/goregraph/analyzers/web"
)

// linker reports the links of one file.
type linker struct {
	*evaluator
	unit     *unit
	out      *resolve.Links
	scratch  []resolve.Symbol
	typeUses map[typeUse]bool
}

// Link implements resolve.Resolver.
func (r *resolver) Link(file resolve.FileID, out *resolve.Links) {
	u := r.unitOf(file)
	l := linker{evaluator: newEvaluator(r, u, out.Reads), unit: u, out: out, typeUses: map[typeUse]bool{}}
	out.Module, out.WorkspacePackage, out.HoldsTests = moduleName(u.path), u.npmName, holdsTests(u.path)
	out.Reads.Entry(builtinsKey)
	u.found.addTo(&out.Web)
	if rules := topology.ScriptRules(u.path, u.File); len(rules) > 0 {
		out.Web.Gateways = []web.Gateway{{Place: resolve.At(file, rules[0].Line), Rules: rules}}
	}
	for _, imported := range u.Imports {
		out.Imports = append(out.Imports, resolve.Import{
			Type: "imports", Name: u.Str(imported.Path), Target: u.modules[imported.Path].file, Line: imported.Line,
		})
		l.referImport(imported)
	}
	for _, site := range u.Calls {
		l.linkCall(site)
	}
	for _, site := range u.Sites {
		switch l.refuel(); site.Role {
		case model.TypeSite:
			l.referType(site)
		case model.ExportListSite:
			l.referExport(site)
			l.export(site.Expr)
		case model.ExportSite:
			l.export(site.Expr)
		}
	}
	for id := range u.Decls {
		s := symbol{u, facts.DeclID(id)}
		if decl := s.get(); decl.Is(facts.Exported) && decl.Parent == 0 {
			out.Exports = append(out.Exports, resolve.Export{Decl: s.decl, Name: s.name()})
		}
		l.dispatch(s)
	}
	if u.typed() {
		l.dispatchObjects()
	}
	l.reportServers()
}

// export names the declarations behind an exported Pair.
func (l *linker) export(id facts.ExprID) {
	u, pair := l.unit, &l.unit.Exprs[id]
	name := u.Str(pair.Name)
	switch x := &u.Exprs[pair.X]; {
	case x.Kind == facts.Composite && name == model.WholeModule:
		for _, property := range u.ExprList(x.Args) {
			if u.Exprs[property].Kind == facts.Pair {
				l.export(property)
			}
		}
	case x.Kind == facts.Ident || x.Kind == facts.Func:
		if name == model.WholeModule {
			name = "default"
		}
		l.out.Exports = append(l.out.Exports, resolve.Export{Decl: x.Decl, Name: name})
		if u.Decls[x.Decl].Is(model.Member) {
			for id := u.members[memberKey{0, u.Name(x.Decl)}]; id != 0; id = u.next[id] {
				l.out.Exports = append(l.out.Exports, resolve.Export{Decl: id, Name: name})
			}
		}
	}
}

func moduleName(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// holdsTests applies the conventions of Jest, Mocha, Vitest, Cypress and Deno.
func holdsTests(file string) bool {
	dir, name := path.Split(moduleName(file))
	for _, suffix := range []string{".test", ".spec", "-spec", "-test", "_test", "_spec", ".cy", ".e2e", ".test-d"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	for folder := range strings.SplitSeq(dir, "/") {
		switch folder {
		case "test", "tests", "__tests__", "__test__", "__mocks__", "spec", "e2e", "cypress":
			return true
		}
	}
	return name == "test"
}
