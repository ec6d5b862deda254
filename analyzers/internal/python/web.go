package python

import (
	"strings"
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// libraries is a set of the libraries that recognisers read.
type libraries uint8

const (
	usesFastAPI libraries = 1 << iota
	usesFlask
	usesDjango
	usesClient
	usesSQLAlchemy
	usesUnsupported

	usesServer = usesFastAPI | usesFlask | usesDjango
)

var readLibraries = map[string]libraries{
	"fastapi": usesFastAPI, "flask": usesFlask, "flask_restful": usesFlask, "flask_restx": usesFlask,
	"django": usesDjango, "rest_framework": usesDjango,
	"requests": usesClient, "httpx": usesClient, "starlette": usesClient,
	"sqlalchemy": usesSQLAlchemy, "sqlmodel": usesSQLAlchemy, "flask_sqlalchemy": usesSQLAlchemy,
}

// unsupportedLibraries gives the capability that each import lowers. A key is a
// package, or a module or a name in one.
var unsupportedLibraries = map[string]string{
	"sanic": "routes", "quart": "routes", "falcon": "routes", "bottle": "routes", "pyramid": "routes", "litestar": "routes",
	"cherrypy": "routes", "connexion": "routes", "ninja": "routes", "chalice": "routes", "blacksheep": "routes",
	"apiflask": "routes", "flask_smorest": "routes", "flask_appbuilder": "routes", "tastypie": "routes",
	"rest_framework_nested": "routes", "fastapi_utils.cbv": "routes", "tornado.web": "routes", "aiohttp.web": "routes",
	"starlette.applications": "routes", "starlette.routing.Route": "routes",
	"aiohttp": "api_clients", "urllib3": "api_clients", "httplib2": "api_clients", "pycurl": "api_clients",
	"tornado.httpclient": "api_clients", "urllib.request": "api_clients", "http.client": "api_clients",
}

// webTables is what the recognisers know about the whole project.
type webTables struct {
	uses  libraries
	files []resolve.FileID
	// reporter is the file whose Link reports all routes, since mounts join many files.
	reporter resolve.FileID
	// These are built when a recogniser first asks, from facts alone.
	callsByName   func() callsByName
	settingsFiles func() []resolve.FileID
	configuration func() map[string][]resolve.Symbol
	django        func() *djangoSites
}

func (r *resolver) librariesOf(file resolve.FileID) (uses libraries) {
	source := r.project.Files[file].File
	for i := range source.Imports {
		if r.tables[file].imports[i].external {
			top, _, _ := strings.Cut(source.Str(source.Imports[i].Path), ".")
			if uses |= readLibraries[top]; unsupportedName(source, &source.Imports[i]) != "" {
				uses |= usesUnsupported
			}
		}
	}
	return uses
}

func unsupportedName(source *facts.File, imported *facts.Import) string {
	module := source.Str(imported.Path)
	top, _, _ := strings.Cut(module, ".")
	for _, name := range [...]string{module + "." + source.Str(imported.Name), module, top} {
		if unsupportedLibraries[name] != "" {
			return strings.Clone(name)
		}
	}
	return ""
}

func (r *resolver) indexWeb(files []resolve.FileID) {
	r.web = webTables{files: files, reporter: resolve.NoFile}
	for _, file := range files {
		if r.web.uses |= r.tables[file].uses; r.web.uses&usesServer != 0 && r.web.reporter == resolve.NoFile {
			r.web.reporter = file
		}
	}
	r.web.settingsFiles = sync.OnceValue(r.findSettings)
	r.web.configuration = sync.OnceValue(r.findConfiguration)
	r.web.django = sync.OnceValue(r.readDjangoSites)
	r.web.callsByName = sync.OnceValue(func() callsByName {
		index := callsByName{}
		for _, file := range files {
			source := r.project.Files[file].File
			for _, site := range source.Calls {
				if call := &source.Exprs[site.Expr]; r.callable.has(source.Str(call.Name)) {
					index[source.Str(call.Name)] = append(index[source.Str(call.Name)], place{file, site.Expr})
				}
			}
		}
		return index
	})
}

// reportWeb runs the recognisers whose libraries the project imports.
func (l *linker) reportWeb(out *web.Findings, isReporter bool) {
	source := l.project.Files[l.file].File
	for i := 0; i < len(source.Imports) && l.tablesOf(l.file).uses&usesUnsupported != 0; i++ {
		if name := unsupportedName(source, &source.Imports[i]); name != "" && l.targetOf(l.file, i).external {
			out.Unsupported = append(out.Unsupported, web.Unsupported{
				Place: resolve.At(l.file, source.Imports[i].Line), Name: name, Capability: unsupportedLibraries[name],
			})
		}
	}
	uses := l.uses
	if uses == 0 {
		return
	}
	t := newTracer(l, out)
	sends := uses&usesClient != 0 || uses&usesServer != 0 && holdsTests(l.project.Files[l.file].Path)
	for _, site := range source.Calls {
		at := place{l.file, site.Expr}
		if sends && sendsRequest(t.calledName(at)) {
			t.reportRequest(at)
		}
		if uses&(usesSQLAlchemy|usesDjango) != 0 {
			t.reportQuery(site)
		}
	}
	if isReporter && uses&(usesFastAPI|usesFlask) != 0 {
		t.reportRouters()
	}
	if isReporter && uses&usesDjango != 0 {
		out.Routes = append(out.Routes, l.djangoSites().routes...)
	}
}
