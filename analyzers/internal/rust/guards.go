package rust

import (
	"cmp"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/web"
)

const (
	sourceMiddleware = "middleware"
	sourceExtractor  = "extractor"
)

// verdict says whether code can turn a request away for want of credentials.
type verdict uint8

const (
	admits verdict = iota
	// forbids is a 403 that may have other grounds, such as an address or a user agent.
	forbids
	refusesByName
	refuses
)

// judge decides which middleware and which extractors are guards.
type judge struct {
	files    linkers
	verdicts map[symbol]verdict
	nesting  int
	// exempt holds the routes that the middleware at a place lets through.
	exempt map[web.Place][]exemption
}

// maxJudgedCalls bounds the calls between a guard and its refusal.
const maxJudgedCalls = 12

func newJudge(files linkers) *judge {
	return &judge{files: files, verdicts: map[symbol]verdict{}, exempt: map[web.Place][]exemption{}}
}

func (r *resolver) readRefused(files []*source) {
	found := make([][]symbol, len(files))
	r.project.Each(len(files), func(i int) {
		var l *linker
		for _, site := range files[i].Sites {
			if site.Role != roleRefused {
				continue
			}
			if l == nil {
				l = r.newLinker(nil)
			}
			if shape := l.shapeOf(files[i], site.Expr).symbol; shape.inProject() {
				found[i] = append(found[i], shape)
			}
		}
	})
	r.refused = map[symbol]bool{}
	for _, variant := range slices.Concat(found...) {
		r.refused[variant] = true
	}
}

func guardAt(item symbol, name, source string, found verdict) []web.Auth {
	if found <= forbids {
		return nil
	}
	return []web.Auth{{Place: item.src.at(item.decl().Line), Kind: "authenticated", Expression: name, Source: source, Inferred: found == refusesByName}}
}

// functionGuards judges a middleware function by its body and by its extractors.
func (j *judge) functionGuards(f symbol) []web.Auth {
	return append(guardAt(f, cmp.Or(f.name(), "closure"), sourceMiddleware, j.everywhere(f)), j.extractorGuards(f)...)
}

// traitMembers returns the items of those names in a type's impls of traits from libraries.
func (j *judge) traitMembers(t *ty, names ...string) (items []symbol) {
	if !t.inProject() {
		return nil
	}
	for _, name := range names {
		for _, m := range j.files.in(t.def.src).membersOf(t.head(), name) {
			if m.impl.forTrait && !m.impl.trait.inProject() {
				items = append(items, m.symbol)
			}
		}
	}
	return items
}

// typeGuards judges a tower Layer or an actix Transform by the service that it makes.
func (j *judge) typeGuards(t *ty) []web.Auth {
	methods := j.traitMembers(t, "validate", "authorize")
	for _, alias := range j.traitMembers(t, "Service", "Transform") {
		methods = append(methods, j.traitMembers(j.files.in(alias.src).written(alias.src, alias.decl().Type), "call")...)
	}
	for _, method := range methods {
		if found := j.everywhere(method); found > forbids {
			return guardAt(method, t.simpleName(), sourceMiddleware, found)
		}
	}
	return nil
}

func (j *judge) extractorGuards(f symbol) (guards []web.Auth) {
	for _, id := range f.src.DeclList(f.decl().Params) {
		param := &f.src.Decls[id]
		guards = append(guards, j.extractorGuard(j.files.in(f.src).written(f.src, param.Type), f.src.at(param.Line))...)
	}
	return guards
}

// libraryExtractors reject a request without credentials.
var libraryExtractors = map[string]string{
	"actix_web_httpauth BearerAuth": "bearer", "actix_web_httpauth BasicAuth": "basic", "actix_identity Identity": "session",
	"axum_auth AuthBearer": "bearer", "axum_auth AuthBasic": "basic",
}

// extractorGuard judges the type of a parameter. Under Option or Result it rejects nothing.
func (j *judge) extractorGuard(t *ty, place web.Place) []web.Auth {
	if t == nil {
		return nil
	}
	guard := web.Auth{Place: place, Kind: libraryExtractors[crateOf(t.name)+" "+t.simpleName()], Expression: spell(t), Source: sourceExtractor}
	switch header := t.arg(0); {
	case frameworkType(t) == "WithRejection":
		return j.extractorGuard(header, place)
	case frameworkType(t) == "TypedHeader" && header.is(tyForeign) && header.simpleName() == "Authorization":
		guard.Kind = cmp.Or(map[string]string{"Bearer": "bearer", "Basic": "basic"}[header.arg(0).simpleName()], "authenticated")
	case t.inProject() && !j.isOptional(t.def):
		for _, method := range j.traitMembers(t, "from_request_parts", "from_request") {
			if found := j.body(method); found > forbids && method.parent().implementedName() != "OptionalFromRequestParts" {
				guard.Kind, guard.Inferred = "authenticated", found == refusesByName
			}
		}
	}
	if guard.Kind == "" {
		return nil
	}
	return []web.Auth{guard}
}

func (s symbol) implementedName() string {
	for _, id := range s.src.ExprList(s.decl().Supers) {
		trait, _ := s.src.withoutArguments(id)
		return s.src.exprName(trait)
	}
	return ""
}

// isOptional reports whether a type can stand for nobody: all its fields are
// Options, or it has a variant without fields beside one with.
func (j *judge) isOptional(def symbol) bool {
	file, l := def.src, j.files.in(def.src)
	empty, full := 0, 0
	for id := def.id + 1; int(id) < len(file.Decls) && file.Decls[id].Parent >= def.id; id++ {
		switch part := (symbol{file, id}); {
		case part.parent() != def:
		case part.is(facts.Field) && l.written(file, part.decl().Type).isNamed(l.std.option):
			empty++
		case part.is(facts.Constructor) && (int(id)+1 == len(file.Decls) || file.Decls[id+1].Parent != id):
			empty++
		case part.is(facts.Field), part.is(facts.Constructor):
			full++
		}
	}
	return empty > 0 && (full > 0) == def.is(facts.Enum)
}

// attributeGuards reads the attributes of the crates that check authorities.
func (j *judge) attributeGuards(f symbol) (guards []web.Auth) {
	for _, id := range f.src.ExprList(f.decl().Annotations) {
		e := &f.src.Exprs[id]
		path := j.files.in(f.src).macroOrigin(f.src, e.X)
		if crate := crateOf(path); crate == "actix_web_grants" || crate == "protect_axum" {
			guards = append(guards, web.Auth{Place: f.src.at(uint32(e.Decl)), Kind: "has_authority", Expression: lastSegment(path), Source: "decorator"})
		}
	}
	return guards
}
