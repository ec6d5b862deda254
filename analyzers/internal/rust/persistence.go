package rust

import (
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/web"
)

// database is a library with the methods that run a query.
type database struct {
	name    string
	crates  []string
	methods map[string]bool
	// byTraits says that traits put its methods on the project's own tables and
	// entities. Each such method takes the connection as its argument.
	byTraits, awaited bool
}

var databases = []database{
	{name: "sqlx", crates: []string{"sqlx"}, methods: wordSet("fetch fetch_one fetch_all fetch_optional fetch_many execute execute_many")},
	{name: "Diesel", crates: []string{"diesel", "diesel_async"}, byTraits: true, methods: wordSet("load load_iter load_stream first get_result get_results execute save_changes")},
	{name: "SeaORM", crates: []string{"sea_orm"}, byTraits: true, awaited: true, methods: wordSet(
		"one all count stream exec exec_with_returning exec_without_returning insert update save delete execute execute_unprepared query_one query_all fetch_page")},
	{name: "rusqlite", crates: []string{"rusqlite"}, methods: wordSet("execute execute_batch prepare prepare_cached query_row")},
	{name: "postgres", crates: []string{"postgres", "tokio_postgres", "deadpool_postgres"}, methods: wordSet("execute batch_execute query query_one query_opt")},
	{name: "MongoDB", crates: []string{"mongodb"}, methods: wordSet(
		"find find_one insert_one insert_many update_one update_many replace_one delete_one delete_many aggregate count_documents find_one_and_update find_one_and_delete")},
}

// linkPersistence marks the calls that run a query.
func (l *linker) linkPersistence(file *source, out *web.Findings) {
	for _, db := range l.databases {
		l.linkQueries(file, db, out)
	}
}

func (db *database) owns(path string) bool {
	for _, crate := range db.crates {
		if crateOf(path) == crate {
			return true
		}
	}
	return false
}

func (l *linker) linkQueries(file *source, db *database, out *web.Findings) {
	var awaited map[facts.ExprID]bool
	for _, site := range file.Calls {
		if site.Role == roleUnparsed || !db.methods[file.calledName(site.Expr)] {
			continue
		}
		if awaited == nil && db.awaited {
			awaited = file.awaitedCalls()
		}
		if (!db.awaited || awaited[site.Expr]) && l.runsQuery(site, db) {
			out.Markers = append(out.Markers, web.Marker{
				Place: file.at(site.Line), Capability: "persistence", Kind: "persistence", Framework: db.name,
				Symbol: l.project.Ref(symbol{file, site.Owner}.public()), Owner: db.name, Name: file.calledName(site.Expr),
			})
		}
	}
}

func (s *source) awaitedCalls() map[facts.ExprID]bool {
	awaited := map[facts.ExprID]bool{}
	for i := range s.Exprs {
		if e := &s.Exprs[i]; e.Kind == facts.Unary && e.Op == opAwait {
			awaited[e.X] = true
		}
	}
	return awaited
}

func (l *linker) runsQuery(site facts.Site, db *database) bool {
	file := l.file
	callee, args := &file.Exprs[file.function(site.Expr)], file.ExprList(file.Exprs[site.Expr].Args)
	if callee.Kind != exprMethod || len(args) == 0 || len(l.calleeOf(file, site.Expr).candidates) > 0 {
		return false
	}
	receiver := l.typeOf(file, callee.X)
	for t := range l.derefs(receiver) {
		if db.owns(t.name) {
			return true
		}
	}
	if db.owns(l.chainOrigin(site.Expr)) {
		return true
	}
	// The query comes from elsewhere: the library must be in scope, and the argument must be able to be a connection.
	kind := file.Exprs[args[0]].Kind
	if len(args) != 1 || kind == facts.Func || kind == facts.String || kind == exprPath || kind == exprName || receiver.is(tyForeign) {
		return false
	}
	if !db.byTraits {
		return strings.HasPrefix(file.Str(callee.Name), "fetch_") && l.importsFrom(symbol{file, site.Owner}.scope(), db, 0)
	}
	return l.importsFrom(symbol{file, site.Owner}.scope(), db, 2)
}

// importsFrom reports whether a scope imports from a library, also through a few globs of the project.
func (l *linker) importsFrom(scope symbol, db *database, globs int) bool {
	file, module := scope.src, scope.module()
	imports := l.importsOf(scope)
	for i := range imports {
		imported := &imports[i]
		if imported.Scope != scope.id && imported.Scope != module.id {
			continue
		}
		for _, found := range l.imported(file, imported, types) {
			if db.owns(found.foreign) || globs > 0 && imported.Flags&importGlob != 0 && found.isModule() && l.importsFrom(found.symbol, db, globs-1) {
				return true
			}
		}
	}
	return false
}
