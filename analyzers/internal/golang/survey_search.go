package golang

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// foundFunction is a symbol as the result of a search keeps it.
type foundFunction struct {
	File resolve.Digest
	Decl facts.DeclID
}

// The keys of the two searches that a survey starts from.
const (
	routingKey resolve.Digest = iota
	sendingKey
)

// searched returns the files that a search looks into: in a patch, only the edited ones of all.
func (s *survey) searched(all []fileID) []fileID {
	if s.patch == nil {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(id fileID) bool { return s.patch.Before[id] == nil })
}

// complete keeps what a search has found, in file order. In a patch it adds what was found
// earlier in the other files, which depends only on their bodies and on outlines.
func (s *survey) complete(key resolve.Digest, found []symbol) []symbol {
	if s.patch != nil {
		earlier, isKnown := s.searches.Earlier(key)
		if !isKnown {
			panic("a new search needs the whole tables")
		}
		var files []fileID
		for _, function := range earlier {
			if id := s.byIdentity[function.File]; s.patch.Before[id] == nil {
				found, files = append(found, symbol{File: id, Decl: function.Decl}), append(files, id)
			}
		}
		s.load(slices.Compact(files))
		slices.SortStableFunc(found, func(a, b symbol) int { return cmp.Compare(a.File, b.File) })
	}
	found = slices.Compact(found)
	kept := make([]foundFunction, len(found))
	for i, function := range found {
		kept[i] = foundFunction{s.files[function.File].identity, function.Decl}
		s.involved[kept[i].File] = true
	}
	s.searches.Keep(key, kept)
	return found
}

func (s *survey) usersOfWeb() (routing, sending []symbol) {
	files := s.searched(s.own)
	routingIn, sendingIn := make([][]symbol, len(files)), make([][]symbol, len(files))
	s.each(len(files), func(i int) { routingIn[i], sendingIn[i] = s.webFunctions(files[i]) })
	return s.complete(routingKey, slices.Concat(routingIn...)), s.complete(sendingKey, slices.Concat(sendingIn...))
}

// webFunctions returns the functions of a file that use a router, and those that
// make a request.
func (r *resolver) webFunctions(id fileID) (routing, sending []symbol) {
	file := &r.files[id]
	if !file.pkg.usesWeb {
		return nil, nil
	}
	e := r.viewFrom(id, file.build.home)
	defer e.release()
	for _, site := range file.Calls {
		callee := file.Exprs[site.Expr].X
		name := file.Str(file.Exprs[callee].Name)
		if file.Exprs[callee].Kind != facts.Member || !routingNames[name] && senders[name] == nil && verb(name) == "" {
			continue
		}
		e.begin()
		named := e.eval(id, callee)
		library, source := e.origin(named.typ)
		if named.decl.Exists() {
			if library, source = "", cmp.Or(e.files[named.decl.File].Str(e.decl(named.decl).Owner), name); e.isLibrary(named.decl) {
				library = withoutVersion(e.files[named.decl.File].pkg.path)
			}
		}
		owner := symbol{File: id, Decl: site.Owner}
		if found := frameworkOf(library); isSender(library, source, name) {
			sending = append(sending, owner)
		} else if found != nil && !file.isTest && found.makesRouters(source) {
			routing = append(routing, owner)
		}
	}
	return routing, sending
}

// callersOf returns the functions that call any of the given ones, directly or
// through an interface, from their packages or from those that import them.
func (s *survey) callersOf(functions []symbol, withTests bool) []symbol {
	byName, key := map[string][]symbol{}, resolve.Digest(0).Flag(withTests)
	var files []fileID
	seen := map[*goPackage]bool{}
	add := func(packages ...*goPackage) {
		for _, pkg := range packages {
			if !seen[pkg] {
				seen[pkg], files = true, append(files, pkg.files...)
			}
		}
	}
	for _, function := range functions {
		name, file := s.name(function), &s.files[function.File]
		if name == "main" || name == "init" || s.decl(function).Is(facts.IsTest) {
			continue
		}
		byName[name], s.sought[name] = append(byName[name], function), true
		key += s.lastingIdentityOf(function)
		if add(file.pkg); token.IsExported(name) && !file.isTest {
			add(file.pkg.importedBy...)
		}
	}
	if len(byName) == 0 {
		return nil
	}
	files = s.searched(files)
	slices.Sort(files)
	callers := make([][]symbol, len(files))
	s.each(len(files), func(i int) {
		if withTests || !s.files[files[i]].isTest {
			callers[i] = s.callersIn(files[i], byName)
		}
	})
	return s.complete(key, slices.Concat(callers...))
}

// lastingIdentityOf names a top-level declaration in a way that no edit of a body changes.
func (r *resolver) lastingIdentityOf(s symbol) resolve.Digest {
	file, own, namesakes := &r.files[s.File], r.decl(s), 0
	for i := range file.Decls[:s.Decl] {
		if other := &file.Decls[i]; other.Name == own.Name && other.Parent == 0 {
			namesakes++
		}
	}
	return file.identity.Text(r.name(s)).Number(namesakes)
}

func (r *resolver) callersIn(id fileID, byName map[string][]symbol) (callers []symbol) {
	file := &r.files[id]
	var e *evaluator
	for _, site := range file.Calls {
		callee := file.Exprs[site.Expr].X
		wanted := byName[calleeName(file.File, callee)]
		if wanted == nil {
			continue
		}
		if e == nil {
			e = r.viewFrom(id, file.build.home)
		}
		e.begin()
		if target := e.eval(id, callee).decl; target.Exists() && (slices.Contains(wanted, target) || r.decl(target).Is(facts.Abstract) && !e.isLibrary(target)) {
			callers = append(callers, symbol{File: id, Decl: site.Owner})
		}
	}
	if e != nil {
		e.release()
	}
	return callers
}
