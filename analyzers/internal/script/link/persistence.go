package link

import (
	"cmp"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/web"
)

// databaseLibraries gives the framework of each package whose queries are marked.
var databaseLibraries = map[string]string{
	"typeorm": "TypeORM", "@prisma/client": "Prisma", "nestjs-prisma": "Prisma", "mongoose": "Mongoose", "mongodb": "MongoDB",
	"sequelize": "Sequelize", "sequelize-typescript": "Sequelize", "knex": "knex", "drizzle-orm": "Drizzle",
	"pg": "pg", "mysql": "mysql", "mysql2": "mysql", "better-sqlite3": "SQLite", "sqlite3": "SQLite",
}

const (
	documentQueries = `find findOne findOneAndUpdate findOneAndDelete findOneAndReplace insertOne insertMany updateOne updateMany
	replaceOne deleteOne deleteMany countDocuments estimatedDocumentCount distinct aggregate bulkWrite `
	builderQueries = "select selectDistinct insert update delete "
)

// queryMethods are the methods that send a query, or begin one, by framework.
var queryMethods = map[string]map[string]bool{
	"TypeORM": wordSet(`find findBy findOne findOneBy findOneOrFail findOneByOrFail findAndCount findAndCountBy findByIds count countBy
		exists existsBy exist save insert update upsert delete remove softDelete softRemove restore recover increment decrement
		query createQueryBuilder clear sum average minimum maximum`),
	"Prisma": wordSet(`findUnique findUniqueOrThrow findFirst findFirstOrThrow findMany create createMany createManyAndReturn update
		updateMany upsert delete deleteMany count aggregate groupBy $queryRaw $queryRawUnsafe $executeRaw $executeRawUnsafe`),
	"Mongoose": wordSet(documentQueries + "findById findByIdAndUpdate findByIdAndDelete findByIdAndRemove findOneAndRemove create save remove update count exists paginate"),
	"MongoDB":  wordSet(documentQueries),
	"Sequelize": wordSet(`findAll findOne findByPk findOrCreate findAndCountAll create bulkCreate update upsert destroy restore count
		max min sum increment decrement save reload query`),
	"knex":    wordSet(builderQueries + "del first count pluck truncate increment decrement upsert raw batchInsert"),
	"Drizzle": wordSet(builderQueries + "execute findMany findFirst"),
	"pg":      wordSet("query"), "mysql": wordSet("query execute"), "SQLite": wordSet("prepare exec run all get each"),
}

var anyQueryMethod = func() map[string]bool {
	all := map[string]bool{}
	for _, methods := range queryMethods {
		for method := range methods {
			all[method] = true
		}
	}
	return all
}()

// markQueries reports the calls whose receiver comes from a database library.
func (l *linker) markQueries() {
	u := l.unit
	var f *folder
	marked := map[facts.ExprID]bool{}
	for _, site := range u.Calls {
		calleeID := model.Callee(u.File, site.Expr)
		callee := &u.Exprs[calleeID]
		name := u.Str(callee.Name)
		if callee.Kind != facts.Member || !anyQueryMethod[name] {
			continue
		}
		if f == nil {
			f = newFolder(l.evaluator)
		}
		f.refill()
		framework := l.databaseOf(f, calleeID)
		// One chain of a query builder is one query.
		owner, continues := queryOwner(u, callee.X, marked)
		if queryMethods[framework][name] && !continues {
			marked[site.Expr] = true
			l.out.Web.Markers = append(l.out.Web.Markers, web.Marker{
				Place: resolve.At(u.id, site.Line), Capability: "persistence", Kind: "persistence", Framework: framework,
				Symbol: l.project.Ref(resolve.Symbol{File: u.id, Decl: site.Owner}), Owner: cmp.Or(owner, framework), Name: name,
			})
		}
	}
}

// databaseOf returns the framework whose method is called, by its type or else by its value.
func (l *linker) databaseOf(f *folder, method facts.ExprID) string {
	u := l.unit
	if l.locate(u, method, model.Value).isDeclared() {
		return ""
	}
	origin := l.eval(u, method).text
	if !strings.Contains(origin, "#") {
		origin = f.fold(u, method, nil).options()[0].origin()
	}
	if member, ok := strings.CutPrefix(origin, "fastify#FastifyInstance."); ok {
		origin = l.servers.Decorations[u.root][member[:strings.IndexAny(member+".", ".(")]]
	}
	library, rest, _ := strings.Cut(origin, "#")
	if strings.HasPrefix(rest, "PrismaClient") {
		return "Prisma" // also where it is generated into a folder of its own
	}
	framework := databaseLibraries[libraryOf(library)]
	// What a query gave is data, but for the documents and rows that save themselves.
	name := u.Str(u.Exprs[method].Name)
	if receiver := &u.Exprs[u.Exprs[method].X]; (name == "find" || name == "get" || name == "all") && receiver.Kind != facts.Call && holdsResult(framework, rest) ||
		strings.HasPrefix(rest, "Schema") || strings.HasPrefix(rest, ".Schema") {
		return ""
	}
	return framework
}

func holdsResult(framework, origin string) bool {
	for piece := range strings.SplitSeq(origin, ".") {
		if method, isCall := strings.CutSuffix(piece, "()"); isCall && queryMethods[framework][method] {
			return true
		}
	}
	return false
}

// queryOwner names the receiver at the start of a chain of calls, and says
// whether one of them is marked already.
func queryOwner(u *unit, receiver facts.ExprID, marked map[facts.ExprID]bool) (owner string, continues bool) {
	for id := receiver; id != 0; id = u.Exprs[id].X {
		switch x := &u.Exprs[id]; x.Kind {
		case facts.Call, facts.New:
			if owner = ""; marked[id] {
				return "", true
			}
		case facts.Member, facts.Ident:
			if owner == "" {
				owner = u.Str(x.Name)
			}
		case facts.Generic, model.Await:
		default:
			return owner, false
		}
	}
	return owner, false
}
