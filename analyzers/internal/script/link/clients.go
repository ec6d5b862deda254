package link

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/web"
)

// sending is a request that a call sends, itself or through wrappers.
type sending struct {
	client      string
	method, url *term
	auth        []web.Auth
	query       []string
	generated   bool
	// through are the calls within wrappers, from the one into the library outward.
	through []callSite
	// at and caller are set where they are not those of the call.
	at     web.Place
	caller symbol
}

type callSite struct {
	*unit
	index int // into Calls
}

func (c callSite) site() facts.Site { return c.Calls[c.index] }
func (c callSite) place() web.Place { return resolve.At(c.id, c.site().Line) }

// clientCall is a call that may send a request.
type clientCall struct {
	callSite
	in               *scope
	name             string
	receiver, callee *term
	// library and chain are the callee's origin: "axios" and create(), get.
	library string
	chain   []string
	given   []*term
}

func (c *clientCall) argument(position int) *term { return argumentAt(c.given, position) }

// last returns the name that the library has for the callee.
func (c *clientCall) last() string {
	if len(c.chain) == 0 {
		return ""
	}
	return c.chain[len(c.chain)-1]
}

// splitOriginName cuts a qualified name into its module, or its global, and the rest.
func splitOriginName(origin string) (library string, chain []string) {
	library, rest, isModule := strings.Cut(origin, "#")
	if !isModule {
		library, rest, _ = strings.Cut(origin, ".")
	}
	return library, strings.FieldsFunc(rest, func(r rune) bool { return r == '.' })
}

var httpVerbs = wordSet("get post put patch delete head options")

// clientFinder finds the requests of a project. It starts at the calls into
// libraries, and goes on to the callers of each function that turns out to be
// given its path, round by round.
type clientFinder struct {
	*resolver
	scripts []*unit
	// wrappers are the functions that are given a path, with their calls that send it.
	wrappers map[symbol][]callSite
	// implementers are the wrappers by the interface through which they may be called.
	implementers map[fieldKey][]*term
	subclasses   func() map[symbol][]symbol
	// senders are the names of all that sends, as far as the rounds have come.
	senders  map[string]bool
	settings map[clientKey]clientSettings
	outcomes []map[int]callOutcome // by position in scripts, then in Calls
	// isReplay says that the scripts are only the edited ones, whose wrappers and settings are not known.
	isReplay bool
}

type callOutcome struct {
	requests []web.Request
	// unbound is what is known of the requests whose path the callers of wrapper give.
	unbound   []web.Request
	wrapper   symbol
	ways      []requestWay
	generated bool
	// lost is the path that the call gives to a wrapper which cannot be folded.
	lost string
}

// requestWay is one way of a request through wrappers.
type requestWay struct {
	web.URL
	through []callSite // as of a sending
}

// direct returns the call within the outermost wrapper.
func (w requestWay) direct() callSite { return w.through[len(w.through)-1] }

// maxWrapping bounds the wrappers between a path and its library.
const maxWrapping = 6

// findRequests adds the HTTP calls of all scripts to their units' findings.
func (r *resolver) findRequests(project *resolve.Project, scripts []*unit) {
	c := &clientFinder{
		resolver: r, scripts: scripts,
		wrappers: map[symbol][]callSite{}, outcomes: make([]map[int]callOutcome, len(scripts)),
	}
	wanted := c.firstNames()
	if len(wanted.names) == 0 {
		return
	}
	c.gatherSettings()
	c.senders, c.subclasses = map[string]bool{}, sync.OnceValue(c.findSubclasses)
	for round := 0; round < maxWrapping && len(wanted.names)+len(wanted.makers) > 0; round++ {
		notes := roundNotes{Names: slices.Sorted(maps.Keys(wanted.names)), Makers: slices.Sorted(maps.Keys(wanted.makers))}
		c.addAliases(wanted)
		notes.WithAliases = slices.Sorted(maps.Keys(wanted.names))
		r.passes.Rounds = append(r.passes.Rounds, notes)
		maps.Copy(c.senders, wanted.names)
		project.Each(len(scripts), func(i int) { c.examine(i, wanted.names) })
		wanted = c.addWrappers()
	}
	c.report()
}

// sender folds the requests of one file's calls.
type sender struct {
	*folder
	finder   *clientFinder
	wrapping int
	evidence map[*unit][]authEvidence
	chains   map[*unit]map[facts.ExprID]facts.ExprID
}

func (c *clientFinder) newSender(asker *unit) *sender {
	return &sender{folder: newFolder(c.passEvaluator(asker)), finder: c}
}

func (c *clientFinder) examine(i int, names map[string]bool) {
	var s *sender
	u := c.scripts[i]
	for index, site := range u.Calls {
		if !isWanted(u, site, names) && !handsOver(u, site, names) {
			continue
		}
		if s == nil {
			s = c.newSender(u)
		}
		s.refill()
		at := callSite{u, index}
		s.setPlace(statement{bodyOf(u, site.Owner), site.Line})
		if sent := s.sendings(at, nil); len(sent) > 0 {
			c.involve(u)
			put(&c.outcomes[i], index, s.leftToSubclasses(at, s.withLostPath(at, c.outcomeOf(at, sent))))
		}
	}
}

// sendings returns the requests that a call sends.
func (s *sender) sendings(at callSite, in *scope) (sent []sending) {
	u, id := at.unit, at.site().Expr
	x := &u.Exprs[model.Callee(u.File, id)]
	call := clientCall{callSite: at, in: in, name: u.Str(x.Name), receiver: absent}
	callees := s.fold(u, model.Callee(u.File, id), in)
	if x.Kind == facts.Member || x.Kind == facts.Index {
		call.receiver = s.fold(u, x.X, in)
	}
	// In helpers[method](…), any verb stands for the one that is not known.
	anyVerb := x.Kind == facts.Index && callees.kind == opaqueTerm && call.receiver.kind != opaqueTerm
	if anyVerb {
		callees = s.field(call.receiver, "get")
	}
	if callees.kind == opaqueTerm && x.Kind == facts.Member {
		callees = firstGiven(s.implementations(call.receiver, call.name), callees)
	}
	arguments := func() []*term { return s.foldAll(u, u.Exprs[id].Args, in) }
	for _, callee := range callees.options() {
		call.callee = callee
		found := s.sentBy(&call, arguments)
		if len(found) == 0 {
			found = s.sentByArguments(&call, arguments)
		}
		sent = append(sent, found...)
	}
	for i := 0; anyVerb && i < len(sent); i++ {
		sent[i].method = opaque("method")
	}
	return s.generatedCall(&call, sent)
}

// sentBy returns what a library's function or a wrapper sends for the arguments.
func (s *sender) sentBy(call *clientCall, arguments func() []*term) (sent []sending) {
	if s.wrapping >= maxWrapping || !s.descend() {
		return nil
	}
	s.wrapping++
	defer func() { s.wrapping--; s.ascend() }()
	if callee := call.callee; callee.kind == functionTerm {
		if inner := s.callsWithin(callee.symbol); len(inner) > 0 {
			run := runOf(callee, arguments())
			for _, at := range inner {
				for _, one := range s.sendings(at, run) {
					one.through = append(slices.Clip(one.through), at)
					sent = append(sent, one)
				}
			}
		}
		return sent[:min(len(sent), maxOptions)]
	}
	call.library, call.chain = splitOriginName(call.callee.origin())
	if call.library == "" {
		call.library, call.chain = injected(call)
	} else if isVueHTTP(call.library, call.chain) {
		call.library = vueResource
	}
	if recognise := clientLibraries[call.library]; recognise != nil {
		call.given = arguments()
		sent = recognise(s, call)
	}
	return sent
}
