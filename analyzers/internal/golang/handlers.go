package golang

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

var pathParameter = regexp.MustCompile(`\{(\w+)|/[:*](\w+)`)

// describeHandler names the function that serves a route, and what it reads and writes.
func (m *machine) describeHandler(route *web.Route, handler *val) {
	for _, match := range pathParameter.FindAllStringSubmatch(route.Path, -1) {
		route.Parameters = append(route.Parameters, web.Parameter{Name: match[1] + match[2], Location: "path", Required: true})
	}
	if handler.kind != functionVal {
		if handler.kind != textVal {
			route.HandlerName = handler.text
		}
		return
	}
	function, decl := handler.decl, m.decl(handler.decl)
	// A literal stands for the function that returns it, unless it is written at the route.
	around := symbol{File: function.File, Decl: decl.Parent}
	isAtRoute := route.Place == resolve.At(function.File, decl.Line)
	if decl.Is(facts.Listed) || !isAtRoute && around.Exists() && !m.follows[around] && m.decl(around).Is(facts.Listed) {
		route.Handler = m.ref(function)
	} else {
		route.Inline = web.Lines{File: int32(function.File), First: decl.Line, Last: decl.EndLine}
	}
	file := &m.files[function.File]
	m.fuel -= len(file.Calls) / callsPerFuel / 4
	for _, site := range file.Calls {
		if site.Owner == function.Decl {
			m.describeCall(route, function.File, &file.Exprs[site.Expr])
			m.addStatuses(route, function.File, &file.Exprs[site.Expr])
		}
	}
}

var (
	inputLocations = map[string]string{
		"Query": "query", "DefaultQuery": "query", "GetQuery": "query", "QueryArray": "query", "QueryParam": "query",
		"GetHeader": "header", "Header": "header", "Cookie": "cookie",
	}
	bodyReaders = setOf("Bind BindJSON ShouldBind ShouldBindJSON ShouldBindWith ShouldBindBodyWith ShouldBindBodyWithJSON Decode DecodeJSON")
	bodyWriters = setOf("JSON IndentedJSON PureJSON JSONPretty Encode")
)

func (m *machine) describeCall(route *web.Route, id fileID, call *facts.Expr) {
	file := &m.files[id]
	name, args := calleeName(file.File, call.X), file.ExprList(call.Args)
	location := inputLocations[name]
	if receiver := file.Exprs[call.X].X; name == "Get" {
		// r.URL.Query().Get and r.Header.Get
		if file.Exprs[receiver].Kind == facts.Call {
			receiver = file.Exprs[receiver].X
		}
		location = inputLocations[calleeName(file.File, receiver)]
	} else if name == "Header" {
		return
	}
	if len(args) == 0 || location == "" && !bodyReaders[name] && !bodyWriters[name] {
		return
	}
	library, source := m.origin(m.ask(id, call.X).typ)
	isJSON := library == "encoding/json" || library == "github.com/go-chi/render"
	switch {
	case !isJSON && (frameworkOf(library) == nil || source != "Context" && source != "Request"):
	case location != "":
		parameter := web.Parameter{Name: m.text(m.valueIn(id, args[0])), Location: location}
		if !urls.HasHole(parameter.Name) && !slices.Contains(route.Parameters, parameter) {
			route.Parameters = append(route.Parameters, parameter)
		}
	case bodyReaders[name] && route.RequestType == "":
		if isJSON {
			args = args[len(args)-1:]
		}
		route.RequestType = m.payload(route, id, args[0])
	case bodyWriters[name] && isJSON:
		route.ResponseType = cmp.Or(m.payload(route, id, args[len(args)-1]), route.ResponseType)
	case bodyWriters[name] && len(args) > 1:
		if status, _ := m.number(m.valueIn(id, args[0])); status/100 == 2 {
			route.ResponseType = cmp.Or(route.ResponseType, m.payload(route, id, args[1]))
		}
	}
}
