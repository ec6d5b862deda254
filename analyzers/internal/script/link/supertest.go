package link

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// testRequests finds what a test file requests by supertest and Fastify's inject.
type testRequests struct {
	*folder
	unit *unit
	// byCall holds each request under its call and the calls chained to it.
	byCall map[facts.ExprID]*web.Request
}

// addInjectors notes the helpers of a test file that pass their options on to inject.
func (t *serverTables) addInjectors(u *unit) {
	if !t.Injecting[u.root] || !holdsTests(u.path) {
		return
	}
	for _, site := range u.Calls {
		if callee := &u.Exprs[model.Callee(u.File, site.Expr)]; callee.Kind == facts.Member && u.Str(callee.Name) == "inject" {
			function := site.Owner
			for function != 0 && !u.Decls[function].Is(model.Signature) {
				function = u.Decls[function].Parent
			}
			if u.Decls[function].Params != 0 && u.Name(function) != "" {
				putWithin(&t.Injectors, globalKey{u.root, u.Name(function)}, true)
				u.part = u.part.Text(u.Name(function))
			}
		}
	}
}

func (l *linker) reportTestRequests() {
	u := l.unit
	t := testRequests{folder: newFolder(l.evaluator), unit: u, byCall: map[facts.ExprID]*web.Request{}}
	var found []*web.Request
	for _, site := range u.Calls {
		t.refill()
		callee := &u.Exprs[model.Callee(u.File, site.Expr)]
		if earlier := t.byCall[callee.X]; earlier != nil && callee.Kind == facts.Member {
			t.byCall[site.Expr] = earlier
			t.chain(earlier, u.Str(callee.Name), site.Expr)
		} else if request := t.requestAt(site); request != nil {
			request.Place, request.InProcess = resolve.At(u.id, site.Line), true
			request.Caller = l.project.Ref(resolve.Symbol{File: u.id, Decl: site.Owner})
			t.byCall[site.Expr], found = request, append(found, request)
		} else if len(found) > 0 {
			t.assertion(site.Expr)
		}
	}
	for _, request := range found {
		for i := range request.Auth {
			request.Auth[i].Place = request.Place
		}
		l.out.Web.Requests = append(l.out.Web.Requests, *request)
	}
}

func (t *testRequests) arguments(call facts.ExprID) []*term {
	return t.foldAll(t.unit, t.unit.Exprs[call].Args, nil)
}

func (t *testRequests) requestAt(site facts.Site) *web.Request {
	u, calleeID := t.unit, model.Callee(t.unit.File, site.Expr)
	callee := &u.Exprs[calleeID]
	name := u.Str(callee.Name)
	if name == "del" {
		name = "delete"
	}
	switch {
	case callee.Kind == facts.Member && routeVerbs[name] && u.Exprs[site.Expr].Args != 0:
		return t.verbRequest(t.fold(u, callee.X, nil).options()[0], name, argumentAt(t.arguments(site.Expr), 0))
	case callee.Kind == facts.Member && name == "inject" && t.servers.Injecting[u.root], t.servers.Injectors[u.root][name]:
		for _, options := range t.arguments(site.Expr) {
			if request := t.injected(options, name == "inject"); request != nil {
				return request
			}
		}
	}
	return nil
}

func (t *testRequests) verbRequest(agent *term, verb string, path *term) *web.Request {
	origin := agent.origin()
	if origin == "" && agent.typed != nil {
		origin = agent.typed.text
	}
	request := &web.Request{Client: "supertest", Method: strings.ToUpper(verb)}
	address := path.options()[0].spelled()
	switch last := strings.TrimSuffix(origin[strings.LastIndexAny(origin, ".#")+1:], "()"); {
	case strings.HasSuffix(origin, ".inject()"):
		request.Client = "inject"
	case libraryOf(strings.Replace(origin, "#", "/", 1)) != "supertest" || last != "" && last != "agent" && !strings.Contains(last, "Agent") && last != "SuperTest":
		return nil
	case agent.kind == libraryTerm:
		if base := argumentAt(t.argumentsOf(agent), 0); base.kind == textTerm {
			address = urls.Under(base.text, address)
		}
	}
	request.URL = urls.Parse(address)
	return request
}

func (t *testRequests) injected(options *term, takesPath bool) *web.Request {
	request, address := &web.Request{Client: "inject", Method: "GET"}, options
	if options.kind == objectTerm {
		if address = t.field(options, "url"); address == absent {
			address = t.field(options, "path")
		}
		if method := t.field(options, "method"); method != absent {
			text, _ := method.constant()
			request.Method = strings.ToUpper(text)
		}
		t.sendsAll(request, t.field(options, "headers"))
		if slices.Contains(keysOf(options), "cookies") {
			t.sends(request, "cookie", options)
		}
	} else if !takesPath {
		return nil
	}
	if address = address.options()[0]; address.kind != textTerm {
		return nil
	}
	request.URL = urls.Parse(address.text)
	return request
}

// sends notes the kind of a credential in a header, and never its value.
func (t *testRequests) sends(request *web.Request, header string, v *term) {
	kind := map[string]string{"authorization": "bearer", "cookie": "session", "x-api-key": "api_key"}[strings.ToLower(header)]
	if kind == "bearer" && strings.HasPrefix(v.text, "Basic ") {
		kind = "basic"
	}
	if v != absent && kind != "" {
		request.Auth = append(request.Auth, web.Auth{Kind: kind, Expression: header, Source: sentAuth})
	}
}

func (t *testRequests) sendsAll(request *web.Request, headers *term) {
	for _, name := range keysOf(headers) {
		t.sends(request, name, t.field(headers, name))
	}
}

func (t *testRequests) chain(request *web.Request, method string, call facts.ExprID) {
	switch method {
	case "expect":
		request.ExpectedStatus = cmp.Or(request.ExpectedStatus, statusIn(argumentAt(t.arguments(call), 0)))
	case "set":
		given := t.arguments(call)
		if header := argumentAt(given, 0); header.kind == objectTerm {
			t.sendsAll(request, header)
		} else {
			t.sends(request, header.text, argumentAt(given, 1))
		}
	case "auth":
		kind := "basic"
		if given := t.arguments(call); t.field(argumentAt(given, len(given)-1), "type").text == "bearer" {
			kind = "bearer"
		}
		request.Auth = append(request.Auth, web.Auth{Kind: kind, Expression: "auth", Source: sentAuth})
	}
}

// assertion reads expect(res.status).toBe(200) and assert.equal(res.statusCode, 200).
func (t *testRequests) assertion(call facts.ExprID) {
	u := t.unit
	subjects, callee := u.ExprList(u.Exprs[call].Args), &u.Exprs[u.Exprs[call].X]
	if name := strings.ToLower(u.Str(callee.Name)); name != "tobe" && !strings.HasSuffix(name, "equal") || strings.HasPrefix(name, "not") {
		return
	}
	for callee.Kind == facts.Member && u.Str(callee.Name) != "not" {
		callee = &u.Exprs[callee.X]
	}
	if callee.Kind == facts.Call {
		subjects = u.ExprList(callee.Args)
	}
	for _, id := range subjects {
		if x := &u.Exprs[id]; x.Kind == facts.Member && strings.HasPrefix(u.Str(x.Name), "status") {
			response := u.Decls[u.Exprs[x.X].Decl].Value
			if request := t.byCall[u.Exprs[response].X]; request != nil && u.Exprs[response].Kind == model.Await {
				for _, given := range t.arguments(call) {
					request.ExpectedStatus = cmp.Or(request.ExpectedStatus, statusIn(given))
				}
			}
		}
	}
}

var statusNames = map[string]int{
	"OK": 200, "CREATED": 201, "ACCEPTED": 202, "NO_CONTENT": 204, "FOUND": 302, "BAD_REQUEST": 400, "UNAUTHORIZED": 401, "FORBIDDEN": 403,
	"NOT_FOUND": 404, "CONFLICT": 409, "UNPROCESSABLE_ENTITY": 422, "TOO_MANY_REQUESTS": 429, "INTERNAL_SERVER_ERROR": 500,
}

func statusIn(t *term) int {
	if status, err := strconv.Atoi(t.text); err == nil && t.kind == literalTerm && status >= 100 && status < 600 {
		return status
	} else if t.kind == libraryTerm {
		return statusNames[t.text[strings.LastIndexAny(t.text, ".#")+1:]]
	}
	return 0
}
