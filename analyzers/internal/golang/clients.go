package golang

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// sender is a function of net/http that makes a request.
type sender struct {
	// method is "" where the argument before the URL gives it.
	method string
	url    int
	args   int
}

var senders = map[string]*sender{
	"Get": {"GET", 0, 1}, "Head": {"HEAD", 0, 1}, "Post": {"POST", 0, 3}, "PostForm": {"POST", 0, 2},
	"NewRequest": {"", 1, 3}, "NewRequestWithContext": {"", 2, 4},
}

// testServer stands for the address of an httptest.Server.
const testServer = "http://httptest.invalid"

// isSender reports whether a call makes a request, given the name from which its
// receiver was derived. Headers have a Get too.
func isSender(library, source, name string) bool {
	return senders[name] != nil && (library == httpPackage || library == httptestPackage) &&
		(source == name || source == "Client" || source == "DefaultClient" || library == httptestPackage && strings.HasSuffix(source, "Server"))
}

// outgoing is a request that a run makes.
type outgoing struct {
	// frames are the calls that lead to it, the innermost first.
	frames    []callSite
	methods   []string
	urls      []string
	inProcess bool
	// needsMethod says that a parameter gives the method.
	needsMethod bool
	status      int
	auth        []web.Auth
}

type callSite struct {
	web.Place
	function symbol
}

// calling is the part of a machine that collects requests.
type calling struct{ requests []*outgoing }

// send runs a call that makes a request. It returns nil for any other.
func (m *machine) send(callee *val, args []*val) *val {
	source := callee.text
	if of := callee.of; of != nil {
		if source = of.text; of.kind == objectVal {
			_, source = m.origin(of.typ)
		} else if source == callee.text {
			return nil
		}
	}
	form := senders[callee.text]
	if !isSender(callee.library, source, callee.text) || len(args) != form.args {
		return nil
	}
	request := &outgoing{methods: []string{form.method}, urls: m.texts(args[form.url]), inProcess: callee.library == httptestPackage && callee.of == nil}
	if form.method == "" {
		if request.methods = m.methodsOf(args[form.url-1]); request.methods == nil {
			request.methods, request.needsMethod = []string{""}, m.supplied[m.text(args[form.url-1])]
		}
	}
	for f := m.top; f != nil; f = f.caller {
		if f.function.Exists() || f.call != 0 {
			request.frames = append(request.frames, callSite{m.place(f), f.function})
		}
	}
	m.requests = append(m.requests, request)
	if form.method != "" {
		return unknown
	}
	return tupleOf(&val{kind: requestVal, request: request}, unknown)
}

// changeRequest runs a method of a request, or of its header.
func (m *machine) changeRequest(callee *val, args []*val) *val {
	switch callee.text {
	case "WithContext", "Clone":
		return &val{kind: requestVal, request: callee.request}
	case "SetBasicAuth":
		m.sends(callee.request, "basic", "SetBasicAuth")
	case "Set", "Add":
		m.sendHeader(callee.request, m.text(item(args, 0)), item(args, 1))
	}
	return unknown
}

func (m *machine) sendHeaders(request *outgoing, header *val) {
	for _, name := range slices.Sorted(maps.Keys(header.fields)) {
		m.sendHeader(request, name, item(header.fields[name].items, 0))
	}
}

func (m *machine) sendHeader(request *outgoing, name string, content *val) {
	if urls.HasHole(name) || !credentialName.MatchString(name) || forgeryName.MatchString(name) {
		return
	}
	kind := "api_key"
	if strings.EqualFold(name, "Authorization") {
		scheme, _, _ := strings.Cut(strings.ToLower(m.text(content)), " ")
		if kind = "authenticated"; scheme == "bearer" || scheme == "basic" {
			kind = scheme
		}
	}
	m.sends(request, kind, name)
}

func (m *machine) sends(request *outgoing, kind, expression string) {
	if auth := (web.Auth{Place: m.place(m.top), Kind: kind, Expression: expression, Source: "http_call_config"}); !slices.Contains(request.auth, auth) {
		request.auth = append(request.auth, auth)
	}
}

// expectStatus notes that a test compares the status of its last request with a number.
func (m *machine) expectStatus(operands []*val) {
	if len(m.requests) == 0 || !m.files[m.top.function.File].isTest {
		return
	}
	last := m.requests[len(m.requests)-1]
	if last.status == 0 && slices.ContainsFunc(operands, func(v *val) bool { return v.kind != textVal && (v.text == "Code" || v.text == "StatusCode") }) {
		for _, v := range operands {
			if status, _ := strconv.Atoi(v.text); v.kind == numberVal && status >= 100 && status < 600 {
				last.status = status
			}
		}
	}
}

var (
	pathName = regexp.MustCompile(`(?i)path|endpoint|uri|\x00(rel\w*)?url|route|resource|suffix`)
	// These accessors return one segment of the path that a handler was called with.
	routeParameter = regexp.MustCompile(`\x00(PathValue|PathParam(eter)?|URLParam(FromCtx)?)\x00`)
	literalPath    = regexp.MustCompile(`(^|/)[\w.-]+(/|$)`)
)

// needsCaller reports whether a parameter of the function that was run supplies the path.
func (m *machine) needsCaller(address string) bool {
	address, _, _ = strings.Cut(address, "?")
	for _, at := range slices.Backward(anyHole.FindAllStringIndex(address, -1)) {
		if hole := address[at[0]:at[1]]; m.supplied[hole] {
			if !literalPath.MatchString(address[len(withoutPath(address)):]) {
				return true
			}
			return !literalPath.MatchString(address[at[1]:]) && pathName.MatchString(hole) && !routeParameter.MatchString(hole)
		}
	}
	return false
}

// madeRequest is a request as the function that was run makes it.
type madeRequest struct {
	web.Request
	// Through is the call, in a wrapper, for which this one supplies the path.
	Through web.Place
	// IsOpen says that a caller may know more, and NeedsPath that this is the path.
	IsOpen, NeedsPath bool
}

// madeRequests returns the requests of a run that it makes itself, or through the
// calls that are waiting for a path.
func (m *machine) madeRequests(root symbol, waiting map[web.Place]bool) (made []madeRequest) {
	for _, request := range m.requests {
		// The first call outside a wrapper is the one that supplies the path.
		at := slices.IndexFunc(request.frames, func(site callSite) bool {
			return m.topLevel(site.function) == root || !waiting[site.Place]
		})
		if at < 0 || m.topLevel(request.frames[at].function) != root && request.frames[at].function.Exists() {
			continue
		}
		site := request.frames[at]
		for _, address := range request.urls {
			found := madeRequest{NeedsPath: m.needsCaller(address), Request: web.Request{
				Place: site.Place, Client: "net/http", Caller: m.ref(root), URL: urls.Parse(address), Auth: request.auth,
				InProcess: request.inProcess || strings.HasPrefix(address, testServer) || m.files[root.File].isTest && strings.HasPrefix(address, "/"),
			}}
			if found.IsOpen = found.NeedsPath || request.needsMethod; at > 0 {
				found.Through = request.frames[at-1].Place
			}
			if found.InProcess {
				found.Client, found.Host, found.ExpectedStatus = "httptest", "", request.status
			}
			for _, found.Method = range request.methods {
				if !slices.ContainsFunc(made, func(old madeRequest) bool {
					return old.Place == found.Place && old.Method == found.Method && old.Path == found.Path && old.Host == found.Host
				}) {
					made = append(made, found)
				}
			}
		}
	}
	return made
}

func (r *resolver) topLevel(s symbol) symbol {
	for r.decl(s).Parent != 0 {
		s.Decl = r.decl(s).Parent
	}
	return s
}
