package java

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// databaseLibraries lists the types that reach a database, and how their methods that do so begin.
var databaseLibraries = []struct {
	framework    string
	types, verbs []string
}{
	{"JDBC", []string{
		"org.springframework.jdbc.core.JdbcTemplate", "org.springframework.jdbc.core.JdbcOperations", "org.springframework.jdbc.core.simple.JdbcClient",
		"org.springframework.jdbc.core.simple.SimpleJdbcInsert", "org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate",
		"org.springframework.jdbc.core.namedparam.NamedParameterJdbcOperations", "org.springframework.r2dbc.core.DatabaseClient",
		"java.sql.Statement", "java.sql.PreparedStatement", "java.sql.CallableStatement",
	}, []string{"query", "update", "batchUpdate", "execute", "call", "sql"}},
	{"JPA", []string{"javax.persistence.EntityManager", "org.hibernate.Session"}, []string{
		"persist", "merge", "remove", "find", "getReference", "refresh", "save", "update", "delete",
		"createQuery", "createNamed", "createNativeQuery", "createStoredProcedureQuery",
	}},
	{"MyBatis", []string{"org.apache.ibatis.session.SqlSession", "org.mybatis.spring.SqlSessionTemplate"}, []string{"select", "insert", "update", "delete"}},
	{"Spring Data", []string{
		"org.springframework.data.mongodb.core.MongoTemplate", "org.springframework.data.mongodb.core.MongoOperations",
		"org.springframework.data.mongodb.core.ReactiveMongoTemplate", "org.springframework.data.r2dbc.core.R2dbcEntityTemplate",
	}, []string{"find", "select", "save", "insert", "update", "upsert", "remove", "delete", "count", "exists", "aggregate"}},
	{"jOOQ", []string{"org.jooq.DSLContext"}, []string{"select", "insert", "update", "delete", "fetch", "execute", "merge", "batch"}},
}

// dataRepository returns the interface of Spring Data that an interface extends, or nil.
func (f *tracer) dataRepository(t *jtype) *jtype {
	if !t.is(kindClass) || !t.class.isInterface() {
		return nil
	}
	for _, super := range append([]*jtype{t}, t.class.ancestors...) {
		name := libraryName(super)
		if !strings.HasSuffix(name, "Repository") {
			continue
		}
		if strings.HasPrefix(name, "org.springframework.data.") || name == simpleName(name) && f.interfaceImportsFrom(t.class, "org.springframework.data.") {
			return super
		}
	}
	return nil
}

func (f *tracer) isMapper(c *class) bool {
	const myBatis = "org.apache.ibatis.annotations"
	return c.isInterface() && (f.interfaceImportsFrom(c, myBatis) || f.isType(c.self, "com.baomidou.mybatisplus.core.mapper.BaseMapper") ||
		slices.ContainsFunc(f.setups(mappersTable), func(s *setup) bool {
			return slices.ContainsFunc(s.mapperPackages, func(scanned string) bool {
				return matchSegments(append(strings.Split(scanned, "."), "**"), strings.Split(c.unit.pkg, ".")) == yes
			})
		}))
}

// database is how a type reaches a database. The zero value does not.
type database struct {
	framework string
	// verbs is empty where every method is a query.
	verbs []string
}

func (r *recogniser) databaseOf(t *jtype) database {
	switch {
	case r.dataRepository(t) != nil:
		return database{framework: "Spring Data"}
	case isProjectClass(t) && r.isMapper(t.class):
		return database{framework: "MyBatis"}
	}
	for _, library := range databaseLibraries {
		if r.isType(t, library.types...) {
			return database{library.framework, library.verbs}
		}
	}
	return database{}
}

// reportQuery marks a call that reaches a database.
func (r *recogniser) reportQuery(t term, site facts.Site) {
	if t.expr().X == 0 {
		return
	}
	on := r.typeAt(t.receiver())
	if !on.is(kindClass) && !on.is(kindForeign) {
		return
	}
	key := calledOwner{class: on.class, name: on.name}
	found, known := r.databases[key]
	if !known {
		found = r.databaseOf(on)
		r.databases[key] = found
	}
	if found.framework == "" || len(found.verbs) > 0 && !hasAnyPrefix(t.name(), found.verbs...) || isObjectMethod(t.name(), t.arity()) || t.name() == "getClass" {
		return
	}
	owner, _, _ := strings.Cut(spell(on), "<")
	r.out.Markers = append(r.out.Markers, web.Marker{
		Place: resolve.At(t.u.id, site.Line), Capability: "persistence", Kind: "persistence", Framework: found.framework,
		Symbol: r.ref(t.u, site.Owner), Owner: owner, Name: t.name(),
	})
}
