package golang

import (
	"regexp"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// findRequests runs the functions that make requests, and then the callers of
// those that leave the path to a parameter. A wrapper that nothing calls stays as
// a dynamic request.
func (s *survey) findRequests(functions []symbol) {
	follows, waiting := map[symbol]bool{}, map[web.Place]bool{}
	byRoot, results := map[symbol][]madeRequest{}, resolve.OpenResults[run[[]madeRequest]](s.project, "requests")
	var order []symbol
	for level := 0; level < maxCallers && len(functions) > 0; level++ {
		own := map[symbol]bool{}
		roots := s.outermost(functions, own)
		for function := range own {
			follows[function] = follows[function] || s.decl(function).Parent != 0
		}
		k := s.newRound(level, follows, waiting)
		runs, stale := recall(k, results, roots)
		s.each(len(stale), func(i int) {
			root := roots[stale[i]]
			m := k.start(root, clientFuel)
			runs[stale[i]] = finish(k, root, m, m.madeRequests(root, waiting))
		})
		keep(k, results, roots, runs)
		var wrappers []symbol
		for i, root := range roots {
			if _, seen := byRoot[root]; !seen {
				order = append(order, root)
			}
			byRoot[root] = runs[i].Result
			for _, request := range runs[i].Result {
				if request.IsOpen && !waiting[request.Place] {
					waiting[request.Place], follows[root], wrappers = true, true, append(wrappers, root)
				}
			}
		}
		functions = s.callersOf(wrappers, true)
	}
	var all []madeRequest
	for _, root := range order {
		all = append(all, byRoot[root]...)
	}
	s.reportRequests(all)
}

// reportRequests reports each request where its path is last added to. A caller
// that only passes on a run-time value leaves the wrapper's own record standing.
func (r *resolver) reportRequests(all []madeRequest) {
	byPlace := map[web.Place][]*madeRequest{}
	called := map[web.Place]bool{}
	for i := range all {
		request := &all[i]
		byPlace[request.Place] = append(byPlace[request.Place], request)
		// A test does not stand for the callers that the product may have.
		if !r.files[request.File].isTest || r.files[request.Through.File].isTest {
			called[request.Through] = true
		}
	}
	type key struct {
		*madeRequest
		method string
	}
	reported := map[key]bool{}
	for i := range all {
		request := &all[i]
		if request.IsOpen && called[request.Place] {
			continue
		}
		method := request.Method
		for range maxCallers {
			inner := byPlace[request.Through]
			at := slices.IndexFunc(inner, func(wrapper *madeRequest) bool {
				return wrapper.IsOpen && spelledPath(wrapper.Path) == spelledPath(request.Path)
			})
			if at < 0 {
				break
			}
			request = inner[at]
		}
		// Beside a path that is known, a way on which nothing is known adds nothing.
		if reported[key{request, method}] || request.Path == "" && slices.ContainsFunc(byPlace[request.Place], func(other *madeRequest) bool { return other.Path != "" }) {
			continue
		}
		reported[key{request, method}] = true
		record := request.Request
		record.Method, record.Dynamic = method, record.Dynamic || request.NeedsPath
		found := r.findingsOf(request.Place)
		found.Requests = append(found.Requests, record)
	}
}

var placeholder = regexp.MustCompile(`\{\w*\}`)

func spelledPath(path string) string { return placeholder.ReplaceAllString(path, "{}") }
