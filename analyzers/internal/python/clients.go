package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file reads the calls of requests and httpx, and those of the frameworks' test clients.

var sendsRequest = wordSet("get post put patch delete head options request stream generic open build_request Request")

// httpClients gives the name of the client behind a class or a factory, by short name.
var httpClients = map[string]string{
	"requests.Session": "requests", "requests.session": "requests", "requests_toolbelt.BaseUrlSession": "requests",
	"requests_oauthlib.OAuth2Session": "requests", "httpx.Client": "httpx", "httpx.AsyncClient": "httpx",
	"fastapi.TestClient": "TestClient", "starlette.TestClient": "TestClient",
	"flask.test_client": "Flask test client", "flask.FlaskClient": "Flask test client",
	"django.Client": djangoClient, "django.AsyncClient": djangoClient, "rest_framework.APIClient": djangoClient,
}

const djangoClient = "Django test client"

// pluginClient returns the client that a framework's pytest plugin passes under a name, or absent.
func (t *tracer) pluginClient(fixture string) *term {
	switch {
	case t.uses&usesServer == usesDjango && (fixture == "client" || fixture == "admin_client" || fixture == "async_client"):
		return libraryTerm("django.test.Client()")
	case t.uses&usesServer == usesFlask && fixture == "client":
		return libraryTerm("flask.testing.FlaskClient()")
	}
	return absent
}

// clientOf names the client that an object is, or returns "".
func (t *tracer) clientOf(object *term) string {
	if object.kind == termLibrary && (object.name == "requests" || object.name == "httpx" || object.name == "requests.api") {
		return strings.TrimSuffix(object.name, ".api")
	}
	for _, class := range t.classesOf(object) {
		if client := httpClients[shortName(class)]; client != "" {
			return client
		}
	}
	if name := lastName(object.name); object.of != nil && (name == "client" || name == "async_client") {
		for _, class := range t.classesOf(object.of) {
			if strings.HasPrefix(class, "django.test.") || strings.HasPrefix(class, "rest_framework.test.") {
				return djangoClient
			}
		}
	}
	return ""
}

var namesPath = wordSet("path endpoint url uri route resource suffix api_path url_path sub_path subpath")

func (t *tracer) reportRequest(at place) {
	name := t.calledName(at)
	t.inContexts(at, func(call invocation, chain []caller, final bool) (wanted resolve.Symbol) {
		object, callee := t.calledOn(call).one(), t.callee(call)
		if object == absent && callee.kind == termLibrary {
			object = libraryTerm(strings.TrimSuffix(callee.name, "."+name))
		}
		client := t.clientOf(object)
		if client == "" || callee.kind == termFunction {
			// A parameter without a type is worth following if it is given a path.
			if object.open.Exists() && object.kind == termUnknown && !final && isVerb(name) && strings.Contains(t.arg(call, 0, "url").text(), "/") {
				return object.open
			}
			return wanted
		}
		method, position := textTerm(name), 0
		if name == "open" {
			method = cmp.Or(t.given(call, -1, "method"), textTerm("get"))
		} else if !isVerb(name) {
			method, position = t.arg(call, 0, "method"), 1
		}
		address := cmp.Or(t.given(call, position, "url"), t.given(call, position, "path"), &term{})
		base := t.option(object, -1, "base_url")
		for _, text := range address.texts() {
			if wanted = cmp.Or(t.pathParameter(text), method.one().open, text.base, base.texts()[0].base); wanted.Exists() && !final {
				return wanted
			}
		}
		if !t.isSpareWrapper(address, chain) {
			t.addRequests(call, chain, object, client, method, address)
		}
		return resolve.Symbol{}
	})
}

// pathParameter returns the parameter through which a wrapper's callers supply the path, if there is one.
func (t *tracer) pathParameter(text *term) resolve.Symbol {
	if text.open.Exists() {
		url, hole := urls.Parse(text.name), "{"+t.project.Name(text.open)+"}"
		endsWithIt := strings.HasSuffix(strings.TrimSuffix(url.Path, "/"), hole)
		if url.Dynamic || endsWithIt && (namesPath(t.project.Name(text.open)) || url.Path == "/"+hole && !strings.Contains(text.name, "://")) {
			return text.open
		}
	}
	return resolve.Symbol{}
}

// isSpareWrapper reports whether a call only passes on the URL of a method that nothing in the project calls.
func (t *tracer) isSpareWrapper(address *term, chain []caller) bool {
	text := address.texts()[0]
	return len(chain) > 0 && text.open.Exists() && isVerb(t.project.Name(t.ownerOf(text.open))) && urls.Parse(text.name).Dynamic
}

// supplier returns the call that supplies the path: the outermost one whose arguments change it.
func (t *tracer) supplier(call invocation, chain []caller, position int) place {
	at := call.place
	for i, step := range chain {
		inner := t.invocationAt(call.place, t.bind(chain[:i]))
		text := cmp.Or(t.given(inner, position, "url"), t.arg(inner, position, "path")).texts()[0]
		if t.project.Decl(step.function).Kind != facts.Constructor && t.pathParameter(text).Exists() && t.ownerOf(text.open) == step.function {
			at = step.at
		}
	}
	return at
}

func (t *tracer) addRequests(call invocation, chain []caller, object *term, client string, method, address *term) {
	position := 0
	if name := t.calledName(call.place); !isVerb(name) && name != "open" {
		position = 1
	}
	// Callers that know no more than the wrapper add nothing to it.
	if isOnlyHoles(address.text()) && !holdsTests(t.project.Files[call.file].Path) {
		chain = nil
	}
	at := t.supplier(call, chain, position)
	request := web.Request{
		Place: t.placeOf(at), Client: client, Caller: t.project.Ref(resolve.Symbol{File: at.file, Decl: t.siteOf(at).Owner}),
		InProcess: client != "requests" && client != "httpx" || t.option(object, -1, "app") != absent ||
			strings.HasSuffix(t.option(object, -1, "transport").one().name, "SGITransport()"),
		Auth: t.sentAuth(call, object),
	}
	if request.InProcess {
		request.ExpectedStatus = t.assertedStatus(at)
	}
	query, paramsAt := "", -1
	if object.name == "requests" && t.calledName(call.place) == "get" {
		paramsAt = 1
	}
	for _, name := range t.keysOf(t.arg(call, paramsAt, "params"), 0) {
		query += "&" + name
	}
	for _, text := range address.texts() {
		full := urls.Under(t.option(object, -1, "base_url").text(), text.name)
		if query != "" && !strings.Contains(full, "?") {
			full += "?"
		}
		request.URL = urls.Parse(full + query)
		request.Dynamic = request.Dynamic || t.pathParameter(text).Exists() || isOnlyHoles(text.name)
		for _, verb := range method.texts() {
			if request.Method = ""; !urls.HasHole(verb.name) {
				request.Method = strings.ToUpper(verb.name)
			} else if name := method.nameIn("http"); name != "" {
				request.Method = name
			}
			t.out.Requests = append(t.out.Requests, request)
		}
	}
}

// isOnlyHoles reports whether source gives nothing of a URL but slashes.
func isOnlyHoles(text string) bool {
	for piece := range strings.SplitSeq(urls.Spell(text), "{") {
		if strings.Trim(piece[strings.IndexByte(piece, '}')+1:], "/") != "" {
			return false
		}
	}
	return urls.HasHole(text)
}

// keysOf returns the keys of a dictionary and of those that it spreads.
func (t *tracer) keysOf(dict *term, depth int) (keys []string) {
	if dict = dict.one(); dict.kind != termDict && dict.kind != termRest || depth > 2 {
		return nil
	}
	source := t.facts(dict.call.file)
	for _, id := range dict.call.args {
		if e := &source.Exprs[id]; e.Kind == facts.Pair && e.Name != 0 {
			keys = append(keys, source.Str(e.Name))
		} else if e.Kind == exprSplat {
			keys = append(keys, t.keysOf(t.trace(dict.call.file, e.X, dict.call.env), depth+1)...)
		}
	}
	return keys
}

// sentAuth returns the authentication that a call or its client is given.
func (t *tracer) sentAuth(call invocation, client *term) (sent []web.Auth) {
	add := func(name string, value *term) {
		kind := authKind(name, value.one())
		if kind != "" && !slices.ContainsFunc(sent, func(auth web.Auth) bool { return auth.Kind == kind }) {
			sent = append(sent, web.Auth{Place: t.placeOf(call.place), Kind: kind, Expression: name, Source: "http_call_config"})
		}
	}
	addHeaders := func(headers *term) {
		for _, key := range t.keysOf(headers, 0) {
			add(key, t.entry(headers, key))
		}
	}
	add("auth", cmp.Or(t.given(call, -1, "auth"), t.option(client, -1, "auth")))
	add("Authorization", t.arg(call, -1, "HTTP_AUTHORIZATION"))
	addHeaders(t.arg(call, -1, "headers"))
	addHeaders(t.option(client, -1, "headers"))
	if client.call.id == 0 {
		return sent
	}
	// What the file that makes a session sets on it afterwards.
	file, source := client.call.file, t.body(client.call.file)
	isClient := func(id facts.ExprID) bool { return t.trace(file, id, nil).one().call.place == client.call.place }
	for _, site := range source.Sites {
		if pair := &source.Exprs[site.Expr]; site.Role == roleSetting && isClient(pair.X) {
			add(source.Str(pair.Name), t.trace(file, source.ExprList(pair.Args)[0], nil))
		}
	}
	for _, site := range source.Calls {
		if update := &source.Exprs[site.Expr]; source.Str(update.Name) == "update" {
			if headers := &source.Exprs[source.Exprs[update.X].X]; headers.Kind == facts.Member && source.Str(headers.Name) == "headers" && isClient(headers.X) {
				addHeaders(t.arg(t.invocationAt(place{file, site.Expr}, nil), 0, ""))
			}
		}
	}
	return sent
}

// authKind returns the kind of authentication in a header or an auth argument, or "".
func authKind(name string, value *term) string {
	name, text := strings.ToLower(name), strings.ToLower(value.name)
	switch {
	case value == absent || value.is("None"):
	case name == "auth" && (value.kind == termList || strings.HasSuffix(text, "basicauth()")):
		return "basic"
	case name == "authorization" && strings.HasPrefix(text, "bearer "):
		return "bearer"
	case name == "authorization" && strings.HasPrefix(text, "basic "):
		return "basic"
	case name == "auth" || name == "authorization":
		return authenticated
	case strings.HasSuffix(name, "-key") && name != "idempotency-key", name == "apikey", strings.HasSuffix(name, "-token") && !strings.Contains(name, "srf"):
		return "api_key"
	}
	return ""
}

// assertedStatus returns the status that a test asserts on a call's response, or 0.
func (t *tracer) assertedStatus(at place) int {
	source, line := t.body(at.file), t.siteOf(at).Line
	isResponse := func(id facts.ExprID) bool {
		return id == at.id || source.Exprs[id].Kind == exprAwaited && source.Exprs[id].X == at.id
	}
	for _, site := range source.Sites {
		if pair := &source.Exprs[site.Expr]; site.Role == roleStatus && isResponse(pair.X) {
			return statusOf(t.trace(at.file, source.ExprList(pair.Args)[0], nil))
		}
	}
	for _, site := range source.Calls {
		call := &source.Exprs[site.Expr]
		if args := source.ExprList(call.Args); site.Line+1 >= line && len(args) >= 2 && source.Str(call.Name) == "assertEqual" {
			for i, id := range args[:2] {
				if read := &source.Exprs[id]; read.Kind == facts.Member && isResponse(read.X) && source.Str(read.Name) == "status_code" {
					return statusOf(t.trace(at.file, args[1-i], nil))
				}
			}
		}
	}
	return 0
}
