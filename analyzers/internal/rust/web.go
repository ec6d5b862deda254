package rust

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// The crates whose routes are read.
const (
	axum  = "axum"
	actix = "actix_web"
)

// webTables are what the recognisers share.
type webTables struct {
	// libraries has the published crates that anything in the project depends on.
	libraries map[string]bool
	// databases and hasUnsupported are all that a Link may know of them.
	databases      []*database
	hasUnsupported bool
	// refused has the variants that the project answers with 401 or 403.
	refused map[symbol]bool
}

// unsupported gives the capability that the import of a crate or a module lowers.
var unsupported = func() map[string]string {
	paths := map[string]string{}
	for path := range strings.FieldsSeq(`rocket warp poem poem_openapi tide salvo ntex gotham iron nickel rouille
		tiny_http trillium viz thruster dropshot loco_rs pavex aide apistos paperclip utoipa_axum utoipa_actix_web
		axum_typed_routing axum_extra::routing hyper::server hyper::Server`) {
		paths[path] = "routes"
	}
	for path := range strings.FieldsSeq(`ureq surf isahc awc attohttpc minreq
		gloo_net::http hyper::client hyper::Client hyper_util::client`) {
		paths[path] = "api_clients"
	}
	return paths
}()

func crateOf(path string) string {
	crate, _, _ := strings.Cut(strings.TrimPrefix(path, "::"), "::")
	return crate
}

func (r *resolver) noteLibraries(packages map[string]*cargoPackage, files []*source) {
	r.libraries = map[string]bool{}
	for _, pkg := range packages {
		for _, found := range pkg.dependencies {
			r.libraries[found.name] = true
		}
	}
	if len(packages) == 0 {
		for _, file := range files {
			for _, imported := range file.Imports {
				r.libraries[crateOf(file.Str(imported.Path))] = true
			}
		}
	}
	for i := range databases {
		if slices.ContainsFunc(databases[i].crates, func(crate string) bool { return r.libraries[crate] }) {
			r.databases = append(r.databases, &databases[i])
		}
	}
	for path := range unsupported {
		r.hasUnsupported = r.hasUnsupported || r.libraries[crateOf(path)]
	}
}

func (r *resolver) librariesDigest() resolve.Digest {
	digest := resolve.Digest(0).Flag(r.hasUnsupported)
	for _, db := range r.databases {
		digest = digest.Text(db.name)
	}
	return digest
}

// readWeb finds what no single file shows: routes under their mounts, and
// requests behind their wrappers.
func (r *resolver) readWeb(files []*source) {
	if r.libraries[axum] || r.libraries[actix] {
		r.readRefused(files)
		r.readRoutes(files)
	}
	if r.libraries[axum] || r.libraries[actix] || r.libraries["reqwest"] || r.libraries["reqwest_middleware"] {
		r.readRequests(files)
	}
}

func (l *linker) linkWeb(file *source, out *web.Findings) {
	out.Routes, out.Requests = slices.Clone(file.found.Routes), slices.Clone(file.found.Requests)
	l.linkPersistence(file, out)
	l.linkUnsupported(file, out)
}

// linkUnsupported names each such library once, where the file first imports or calls it.
func (l *linker) linkUnsupported(file *source, out *web.Findings) {
	note := func(path string, line uint32) {
		name, rest, _ := strings.Cut(path, "::")
		if unsupported[name] == "" {
			name += "::" + crateOf(rest)
		}
		if unsupported[name] != "" && !slices.ContainsFunc(out.Unsupported, func(u web.Unsupported) bool { return u.Name == name }) {
			out.Unsupported = append(out.Unsupported, web.Unsupported{Place: file.at(line), Name: name, Capability: unsupported[name]})
		}
	}
	if !l.hasUnsupported {
		return
	}
	for i := range file.Imports {
		note(foreignPath(l.imported(file, &file.Imports[i], types)), file.Imports[i].Line)
	}
	for _, site := range file.Calls {
		if function := file.function(site.Expr); file.Exprs[function].Kind == exprPath {
			note(foreignPath(l.named(file, function, values)), site.Line)
		}
	}
}

func (s *source) at(line uint32) web.Place { return resolve.At(s.id, line) }

// function returns what a call calls, without its type arguments.
func (s *source) function(call facts.ExprID) facts.ExprID {
	function, _ := s.withoutArguments(s.Exprs[call].X)
	return function
}

func (s *source) calledName(call facts.ExprID) string { return s.exprName(s.function(call)) }

func foreignPath(found []entity) string {
	if len(found) == 0 {
		return ""
	}
	return found[0].foreign
}

// origin returns the path outside the project that a name or a path stands for, or "".
func (l *linker) origin(file *source, id facts.ExprID) string {
	id, _ = file.withoutArguments(id)
	e := &file.Exprs[id]
	if e.Kind == exprPath && l.throughType(file, e.X) {
		if owner := l.written(file, e.X); owner != nil && owner.kind <= tyForeign && owner.name != "" {
			return owner.name + "::" + file.Str(e.Name)
		}
		return ""
	}
	path := foreignPath(l.named(file, id, values))
	if e.Kind != exprName || path == "" {
		return path
	}
	// Of several globs into libraries, the framework's is the one that has its functions.
	if scope, name := (symbol{file, e.Decl}).module(), file.Str(e.Name); l.entriesIn(scope, name) == nil {
		for _, g := range l.globsOf(scope) {
			if module := foreignPath(g.targets); module == "axum::routing" || module == "actix_web::web" {
				return module + "::" + name
			}
		}
	}
	return path
}

// macroOrigin is origin for macros and attributes, which a function of the same name does not hide.
func (l *linker) macroOrigin(file *source, id facts.ExprID) string {
	e := &file.Exprs[id]
	if e.Kind != exprName {
		return l.origin(file, id)
	}
	name, module := file.Str(e.Name), symbol{file, e.Decl}.module()
	for _, member := range l.entriesIn(module, name) {
		if member.imported != nil {
			if path := foreignPath(l.imported(file, member.imported, values)); path != "" {
				return path
			}
		}
	}
	if path := foreignPath(l.named(file, id, types)); path != "" {
		return path
	}
	// #[macro_use] extern crate brings a crate's macros into every module.
	for _, member := range (symbol{file.crate.root, 0}).members(actix) {
		if member.imported != nil && member.imported.Flags&importCrate != 0 {
			return actix + "::" + name
		}
	}
	return ""
}

// tail returns the last two segments of a path, such as Router::new.
func tail(path string) string {
	return path[strings.LastIndexByte(strings.TrimSuffix(path, "::"+lastSegment(path)), ':')+1:]
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// maxChain bounds the calls and locals between a call and the start of its chain.
const maxChain = 64

// chainOrigin returns the library's function or macro that starts a chain of methods, or "".
func (l *linker) chainOrigin(id facts.ExprID) string {
	file := l.file
	for range maxChain {
		switch e := &file.Exprs[id]; e.Kind {
		case facts.Call:
			if found := l.calleeOf(file, id); l.target(found).exists() {
				return l.producedBy(id)
			}
			id = e.X
		case facts.Generic, facts.Unary, exprMethod:
			id = e.X
		case facts.Ident:
			id = file.Decls[e.Decl].Value
		case facts.Either:
			id = file.ExprList(e.Args)[0]
		case exprMacro:
			return l.macroOrigin(file, e.X)
		case exprName, exprPath:
			return l.origin(file, id)
		default:
			return ""
		}
	}
	return ""
}

// producedBy returns the library's type that a function of the project returns, or "".
func (l *linker) producedBy(call facts.ExprID) string {
	t := l.typeOf(l.file, call)
	for t.isNamed(l.std.async) || t.isNamed(l.std.result) {
		t = t.arg(0)
	}
	if t.is(tyForeign) {
		return t.name
	}
	return ""
}
