package php

import (
	"slices"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// testClient finds the requests that the feature tests of one file make.
type testClient struct {
	folder
	// relays are the calls through which a helper sends the path that it is given.
	relays map[resolve.Symbol][]facts.Site
	budget int
}

// sending is a call of the framework's own client, in the frame that reached it.
type sending struct {
	method, uri operand
	auth        string
}

const (
	maxHelperDepth = 6
	maxHelperCalls = 2000 // behind one call of a test
)

func (v *evaluator) reportTestRequests(file resolve.FileID, out *web.Findings) {
	if !v.hasRouter() {
		return
	}
	t := testClient{folder: folder{evaluator: v}, relays: map[resolve.Symbol][]facts.Site{}}
	top := v.frameOf(resolve.Symbol{File: file}, nil)
	statuses := assertedStatuses(top)
	for _, site := range top.source.Calls {
		owner := resolve.Symbol{File: file, Decl: site.Owner}
		t.budget = maxHelperCalls
		sendings := t.sendings(top, site, 0)
		if len(sendings) == 0 || slices.Contains(t.relaysOf(owner, 0), site) {
			continue
		}
		for _, s := range sendings {
			request := web.Request{
				Place: top.place(site), Client: "Laravel HTTP tests", Caller: v.Ref(owner), InProcess: true, ExpectedStatus: statuses[site.Expr],
			}
			if s.auth != "" {
				request.Auth = []web.Auth{{Place: request.Place, Kind: s.auth, Source: "http_call_config"}}
			}
			out.Requests = append(out.Requests, t.requests(request, s)...)
		}
	}
}

// requests gives one record for each turn of a test's loops. Where the application's
// own code picks the address, a test takes just one of them, so they are candidates.
func (t *testClient) requests(request web.Request, s sending) (all []web.Request) {
	undecided := map[string]int{} // by method
	t.variants(nil, func() {
		r := request
		if method := t.text(s.method); !urls.HasHole(method) {
			r.Method = strings.ToUpper(method)
		}
		if r.URL = urls.Parse(t.address(s.uri)); len(r.Path) > 1 {
			r.Path = strings.TrimSuffix(r.Path, "/")
		}
		if slices.ContainsFunc(t.choices, func(c choice) bool { return c.count > 1 && !t.inTests(c.at.file) }) {
			if i, seen := undecided[r.Method]; seen {
				addCandidate(&all[i].URL, r.Path)
				return
			}
			undecided[r.Method] = len(all)
		}
		all = append(all, r)
	})
	return all
}

func addCandidate(url *web.URL, path string) {
	if path == url.Path && !url.Dynamic {
		return
	}
	for _, candidate := range [...]string{url.Path, path} {
		if candidate != "" && !slices.Contains(url.Candidates, candidate) {
			url.Candidates = append(url.Candidates, candidate)
		}
	}
	url.Path, url.Dynamic = "", true
}

func (t *testClient) sendings(in *frame, site facts.Site, depth int) (all []sending) {
	call := in.call(site)
	if t.budget--; t.budget < 0 || depth > maxHelperDepth || call.expr().Kind != facts.Call || call.expr().Args == 0 {
		return nil
	}
	name, receiver := call.method()
	if target, this := t.callee(call); target.Exists() {
		if t.inTests(target.File) {
			helper := t.frameOf(target, this).bind(call)
			for _, site := range t.relaysOf(helper.Symbol, depth+1) {
				all = append(all, t.sendings(helper, site, depth+1)...)
			}
		}
	} else {
		var s sending
		switch verb := strings.TrimSuffix(name+call.function(), "json"); verb {
		case "get", "post", "put", "patch", "delete", "options", "head":
			s = sending{method: operand{literal: verb}, uri: call.argument(0, "uri")}
		case "", "call":
			s = sending{method: call.argument(0, "method"), uri: call.argument(1, "uri")}
		}
		if s.uri.given() && (name != "" && t.isTestCase(receiver) || isPestHelper(call)) {
			all = []sending{s}
		}
	}
	for i := range all {
		if all[i].auth == "" {
			all[i].auth = t.sentAuth(in, site)
		}
	}
	return all
}

func (t *testClient) inTests(file resolve.FileID) bool {
	return t.units[file] != nil && t.units[file].holdsTests
}

func isPestHelper(call operand) bool {
	return call.function() != "" && strings.HasPrefix(call.inner().name(), `Pest\Laravel\`)
}

func (t *testClient) relaysOf(helper resolve.Symbol, depth int) []facts.Site {
	d := t.Decl(helper)
	if relays, known := t.relays[helper]; known || d.Params == 0 || d.Is(facts.IsTest) || d.Kind == facts.Lambda {
		return relays
	}
	t.relays[helper] = nil
	in := t.frameOf(helper, nil)
	for _, site := range t.sites(helper) {
		relays := false
		for _, s := range t.sendings(in, site, depth) {
			t.variants(nil, func() { relays = relays || takesPath(in, t.address(s.uri)) })
		}
		if relays {
			t.relays[helper] = append(t.relays[helper], site)
		}
	}
	return t.relays[helper]
}

// takesPath reports whether a parameter is the path of an address, and not just a key in it.
func takesPath(helper *frame, address string) bool {
	return slices.ContainsFunc(helper.source.DeclList(helper.source.Decls[helper.Decl].Params), func(param facts.DeclID) bool {
		name := helper.source.Name(param)
		isPath := slices.Contains([]string{"url", "uri", "path", "endpoint"}, strings.ToLower(name))
		return strings.HasPrefix(strings.TrimPrefix(address, "/"), urls.Hole(name)) || isPath && strings.Contains(address, urls.Hole(name))
	})
}

// address folds a URI, which route() may give by the route's name.
func (t *testClient) address(uri operand) string {
	o := t.follow(uri)
	switch {
	case o.function() == "route":
		name := t.text(o.argument(0, "name"))
		var paths []operand
		for _, path := range t.pathsOf(routeName{t.applicationDir(o.in.File), name}) {
			paths = append(paths, operand{literal: strings.ReplaceAll(path, "?}", "}")})
		}
		if len(paths) > 0 {
			return t.choose(o, paths).literal
		} else if t.follow(o.argument(0, "name")).expr().Kind == facts.Ident {
			return name // so that a helper which takes the name counts as a relay
		}
	case o.expr().Kind == facts.Concat && o.args()[0].function() == "route":
		address := t.address(o.args()[0])
		for _, part := range o.args()[1:] {
			address += t.text(part)
		}
		return address
	}
	return t.text(uri)
}

func (t *testClient) isTestCase(o operand) bool {
	for {
		if c := t.classOfReceiver(o); c != nil {
			return isFeatureTest(c) || slices.ContainsFunc(t.usersOf(c), isFeatureTest)
		}
		name, receiver := o.method()
		if !keepsTestCase(name) {
			// Pest binds its closures to the test case.
			return o.isVariable("this") || o.function() == "test" && o.expr().Args == 0 || isPestHelper(o) && keepsTestCase(o.function())
		}
		o = receiver
	}
}

func keepsTestCase(method string) bool {
	return method == "be" || method == "from" || method == "followingredirects" || strings.HasPrefix(method, "with") || strings.HasPrefix(method, "actingas")
}

func isFeatureTest(c *class) bool {
	base := libraryBase(c)
	return base == illuminate+`Foundation\Testing\TestCase` || base == `Orchestra\Testbench\TestCase` || base == `Laravel\BrowserKitTesting\TestCase`
}

// sentAuth returns the last credential that a function gives the test case before a request.
func (t *testClient) sentAuth(in *frame, request facts.Site) (kind string) {
	for _, site := range t.sites(resolve.Symbol{File: in.File, Decl: request.Owner}) {
		if site == request {
			break
		}
		name, _ := in.call(site).method()
		switch name + in.call(site).function() {
		case "withtoken":
			kind = "bearer"
		case "withbasicauth":
			kind = "basic"
		case "actingas", "be":
			kind = authenticated
		case "withouttoken", "actingasguest", "logout":
			kind = ""
		}
	}
	return kind
}

// statusNames are spelled as in assertNotFound and, with underscores, in HTTP_NOT_FOUND.
var statusNames = map[string]int{
	"ok": 200, "created": 201, "accepted": 202, "nocontent": 204, "movedpermanently": 301, "found": 302, "notmodified": 304,
	"badrequest": 400, "unauthorized": 401, "paymentrequired": 402, "forbidden": 403, "notfound": 404, "methodnotallowed": 405,
	"conflict": 409, "gone": 410, "unprocessable": 422, "unprocessableentity": 422, "toomanyrequests": 429,
	"internalservererror": 500, "serviceunavailable": 503,
}

// statusOf reads a number, or a constant such as Response::HTTP_FORBIDDEN. It gives 0 for the rest.
func statusOf(o operand) (status int) {
	if passed := o.passed(); passed.given() {
		o = passed
	}
	switch o.expr().Kind {
	case facts.Pair:
		return statusOf(o.inner())
	case facts.Literal:
		status, _ = strconv.Atoi(o.name())
	case classConst:
		if name, ok := strings.CutPrefix(o.name(), "HTTP_"); ok {
			status = statusNames[strings.ToLower(strings.ReplaceAll(name, "_", ""))]
		}
	}
	return status
}

// assertedStatuses returns the status that a file asserts on the result of each call.
func assertedStatuses(top *frame) map[facts.ExprID]int {
	statuses := map[facts.ExprID]int{}
	subjects := map[facts.ExprID]operand{} // an assertion returns the response
	for _, site := range top.source.Calls {
		call := top.call(site)
		name, response := call.method()
		asserted, ok := strings.CutPrefix(name, "assert")
		if !ok {
			continue
		}
		if earlier, chained := subjects[response.id]; chained {
			response = earlier
		}
		subjects[site.Expr] = response
		if asserted == "status" {
			statuses[response.id] = statusOf(call.argument(0, "status"))
		} else if status := statusNames[asserted]; status != 0 {
			statuses[response.id] = status
		}
	}
	return statuses
}
