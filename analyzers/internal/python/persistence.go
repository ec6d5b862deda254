package python

import (
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file marks the calls that reach a database. A chain is marked once, where it starts.

var (
	isSessionMethod = wordSet(`add add_all delete merge commit flush refresh execute exec scalar scalars get get_one query stream
		stream_scalars bulk_save_objects bulk_insert_mappings bulk_update_mappings get_or_404 first_or_404 one_or_404 paginate`)
	isSession = wordSet(`Session() AsyncSession() sessionmaker()() async_sessionmaker()() scoped_session() scoped_session()()
		async_scoped_session() async_scoped_session()() Connection() AsyncConnection() connect() begin() session SQLAlchemy()`)
	isModelMethod = wordSet("save delete refresh_from_db asave adelete arefresh_from_db")
	isCursorCall  = wordSet("execute executemany callproc")
)

func (t *tracer) reportQuery(site facts.Site) {
	source := t.facts(t.file)
	call := t.invocationAt(place{t.file, site.Expr}, nil)
	name, method := t.calledName(call.place), &source.Exprs[source.Exprs[site.Expr].X]
	through := ""
	if receiver := &source.Exprs[method.X]; method.Kind == facts.Member && receiver.Kind == facts.Member {
		through = source.Str(receiver.Name)
	}
	framework, owner := "", ""
	switch {
	case name == "get_object_or_404" || name == "get_list_or_404":
		if t.callee(call).nameIn("django") != "" {
			framework, owner = "Django ORM", t.displayName(t.arg(call, 0, "klass").one())
		}
	case method.Kind != facts.Member:
	case through == "objects" || through == "query":
		if model := t.trace(t.file, source.Exprs[method.X].X, nil).one(); t.callee(call).kind != termFunction {
			framework, owner = t.frameworkOfModel(model), t.displayName(model)
		}
	default:
		framework, owner = t.queryOn(call, name)
	}
	if framework != "" {
		t.out.Markers = append(t.out.Markers, web.Marker{
			Place: resolve.At(t.file, site.Line), Capability: "persistence", Kind: "persistence", Framework: framework,
			Symbol: t.project.Ref(resolve.Symbol{File: t.file, Decl: site.Owner}), Owner: owner, Name: name,
		})
	}
}

func (t *tracer) frameworkOfModel(model *term) string {
	bases := []string{model.name}
	if model.kind == termClass {
		bases = t.libraryBases(model.symbol)
		// Flask-SQLAlchemy's db.Model is an attribute of an object, which the class order does not name.
		for _, declaring := range append([]*value{{symbol: model.symbol}}, t.class(model.symbol).order...) {
			if file := declaring.symbol.File; declaring.symbol.Exists() {
				for _, id := range t.facts(file).ExprList(t.project.Decl(declaring.symbol).Supers) {
					bases = append(bases, t.trace(file, id, nil).one().name)
				}
			}
		}
	}
	for _, base := range bases {
		switch {
		case strings.HasPrefix(base, "django.") && (strings.Contains(base, ".models.") || strings.Contains(base, "User") || strings.Contains(base, "get_user_model")):
			return "Django ORM"
		case libraryTerm(base).nameIn("sqlalchemy", "flask_sqlalchemy") != "":
			return "SQLAlchemy"
		}
	}
	return ""
}

// queryOn knows the methods of sessions, connections, cursors and Django's models.
func (t *tracer) queryOn(call invocation, name string) (framework, owner string) {
	if t.uses&usesDjango != 0 && isModelMethod(name) {
		for method := range t.eval(call.file, t.facts(call.file).Exprs[call.id].X).alternatives {
			if method.kind == kindAttribute && method.of.kind == kindInstance {
				if model := t.definitionTerm(method.of.symbol); t.frameworkOfModel(model) == "Django ORM" {
					return "Django ORM", t.displayName(model)
				}
			}
		}
	}
	if !isCursorCall(name) && (t.uses&usesSQLAlchemy == 0 || !isSessionMethod(name)) {
		return "", ""
	}
	object := t.calledOn(call).one()
	if name != "get" {
		object = t.passedFor(object, maxCallerDepth+1)
	}
	switch last := object.nameIn("sqlalchemy", "flask_sqlalchemy", "sqlmodel"); {
	case object.nameIn("django") == "cursor()":
		return "Django ORM", "Cursor"
	case !isSession(last):
		return "", ""
	case strings.HasPrefix(object.name, "sqlmodel."):
		return "SQLModel", "Session"
	}
	return "SQLAlchemy", "Session"
}
