package python

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// This file finds where a project's code turns an anonymous request away.

// These are the exceptions, responses and checks with which libraries turn a request away.
var (
	isChallenge = wordSet(`werkzeug.Unauthorized flask_login.unauthorized flask_jwt_extended.verify_jwt_in_request
		django.redirect_to_login django.handle_no_permission rest_framework.NotAuthenticated rest_framework.AuthenticationFailed`)
	isForbidding = wordSet("werkzeug.Forbidden django.PermissionDenied django.HttpResponseForbidden rest_framework.PermissionDenied")
)

// refusingFunction returns the code through which a function or a class of the project can turn a request away.
func (t *tracer) refusingFunction(v *term) resolve.Symbol {
	for _, code := range []*term{
		v, t.ownMethod(v, "__call__"), t.ownMethod(v, "dispatch"), t.ownMethod(v, "process_request"), t.ownMethod(v, "process_view"),
	} {
		if code.kind == termFunction && t.rejects(code.symbol, 0) {
			return code.symbol
		}
	}
	return resolve.Symbol{}
}

// maxGuardDepth bounds the helpers through which a refusal is followed.
const maxGuardDepth = 3

// rejects reports whether a function has a path to 401, 403 or a login page.
func (t *tracer) rejects(function resolve.Symbol, depth int) bool {
	if known, seen := t.judged[function]; seen || depth > maxGuardDepth {
		return known
	}
	t.judged[function] = false
	t.judged[function] = len(t.refusals(function, depth)) > 0
	return t.judged[function]
}

// challenges returns the refusals that ask for a login.
func (t *tracer) challenges(function resolve.Symbol) []facts.Site {
	if t.strict == nil {
		t.strict = newTracer(t.linker, t.out)
		t.strict.ignoresForbidden, t.strict.namesPaths = true, t.namesPaths
	}
	return t.strict.refusals(function, 0)
}

// rejectsCaller is rejects without the 403s that have other grounds than who is asking, such as the time.
func (t *tracer) rejectsCaller(function resolve.Symbol, depth int) bool {
	if depth > maxGuardDepth || !t.rejects(function, 0) {
		return false
	}
	known, seen := t.judgedByCaller[function]
	if !seen {
		t.judgedByCaller[function] = false
		known = len(t.challenges(function)) > 0 || slices.ContainsFunc(t.refusals(function, 0), func(site facts.Site) bool {
			if found := t.groundsOf(function.File, site); found != noGrounds {
				return found == callerGrounds
			}
			helper := t.callee(t.invocationAt(place{function.File, site.Expr}, nil))
			return helper.kind != termFunction || !t.rejects(helper.symbol, 0) || t.rejectsCaller(helper.symbol, depth+1)
		})
		t.judgedByCaller[function] = known
	}
	return known
}

// refusesOnlySometimes reports whether something else, such as a setting, decides if a function asks for a login at all.
func (t *tracer) refusesOnlySometimes(function resolve.Symbol) bool {
	return !slices.ContainsFunc(t.refusals(function, 0), func(site facts.Site) bool { return t.groundsOf(function.File, site) != otherGrounds })
}

// refusals returns the places at which a function, or one inside it, refuses.
func (t *tracer) refusals(function resolve.Symbol, depth int) []facts.Site {
	source, decl := t.body(function.File), t.project.Decl(function)
	found := slices.DeleteFunc(t.callsIn(function), func(site facts.Site) bool {
		return !t.isRefusingCall(t.invocationAt(place{function.File, site.Expr}, nil), depth)
	})
	listsReturns := false
	for _, site := range source.Sites {
		if site.Line < decl.Line || site.Line > decl.EndLine || site.Role != roleRaise && site.Role != roleReturn {
			continue
		}
		value := t.trace(function.File, site.Expr, nil).one()
		listsReturns = listsReturns || site.Role == roleReturn
		if t.isRefusingPair(value) || site.Role == roleRaise && t.isRefusingError(value) {
			found = append(found, site)
		}
	}
	for id := function.Decl; !listsReturns && int(id) < len(source.Decls) && source.Decls[id].Line <= decl.EndLine; id++ {
		inner := &source.Decls[id]
		if inner.Kind.IsCallable() && slices.ContainsFunc(t.trace(function.File, inner.Value, nil).alternatives(), t.isRefusingPair) {
			found = append(found, facts.Site{Owner: id, Line: inner.Line})
		}
	}
	if slices.ContainsFunc(t.decoratorsOf(function), func(d decorator) bool { return d.named.kind == termLibrary && restricts(t.guardsOf(d)) }) {
		found = append(found, facts.Site{Owner: function.Decl, Line: decl.Line})
	}
	// What only a signed-in user meets, such as a bad token, guards nothing.
	return slices.DeleteFunc(found, func(site facts.Site) bool { return t.reaches(function.File, site, asked{}) == never })
}

// isRefusingPair knows Flask's `return body, 401`.
func (t *tracer) isRefusingPair(result *term) bool {
	return result.kind == termList && t.isRefusingStatus(t.arg(result.call, 1, ""))
}

func (t *tracer) isRefusingError(raised *term) bool {
	return t.isRefusal(raised.name) || raised.kind == termClass && t.isRefusingClass(raised.symbol) ||
		raised.call.id != 0 && t.isRefusingCall(raised.call, maxGuardDepth)
}

func (t *tracer) isRefusingCall(call invocation, depth int) bool {
	callee := t.callee(call)
	if slices.ContainsFunc([]*term{t.arg(call, 0, ""), t.arg(call, 1, "status"), t.arg(call, -1, "status_code")}, t.isRefusingStatus) {
		return true
	}
	switch callee.kind {
	case termFunction:
		return t.rejects(callee.symbol, depth+1)
	case termClass:
		return t.isRefusingClass(callee.symbol)
	case termLibrary:
		if strings.Contains(strings.ToLower(lastName(callee.name)), "redirect") && t.namesLogin(t.arg(call, 0, "url")) {
			return true
		}
		name := shortName(strings.TrimSuffix(callee.name, "()"))
		return t.isRefusal(name) && !t.arg(call, -1, "optional").is("True") ||
			libraryGuards[name] != "" && restricts(t.guardsOf(t.asDecorator(callee, call)))
	}
	return false
}

func (t *tracer) namesLogin(target *term) bool {
	if target = target.one(); target.isResult() {
		target = t.arg(target.call, 0, "").one()
	}
	name := strings.ToLower(target.name)
	return strings.Contains(name, "login") || strings.Contains(name, "signin")
}

// isRefusingClass knows a project's own exception or response for 401 or 403.
func (t *tracer) isRefusingClass(class resolve.Symbol) bool {
	object := &term{kind: termInstance, symbol: class}
	return slices.ContainsFunc(t.libraryBases(class), t.isRefusal) ||
		t.isRefusingStatus(t.option(object, 0, "status_code")) ||
		t.isRefusingStatus(t.attribute(object, "status_code")) || t.isRefusingStatus(t.attribute(object, "code"))
}

func (t *tracer) isRefusingStatus(v *term) bool {
	return statusOf(v) == 401 || statusOf(v) == 403 && !t.ignoresForbidden
}

func (t *tracer) isRefusal(name string) bool {
	return isChallenge(shortName(name)) || isForbidding(shortName(name)) && !t.ignoresForbidden
}

// statusOf reads 401, status.HTTP_401_UNAUTHORIZED and HTTPStatus.UNAUTHORIZED, or returns 0.
func statusOf(v *term) int {
	if v = v.one(); v.kind != termLiteral && v.kind != termLibrary {
		return 0
	}
	name := lastName(strings.TrimSuffix(v.name, ".value"))
	digits, _, _ := strings.Cut(strings.TrimPrefix(name, "HTTP_"), "_")
	status, _ := strconv.Atoi(digits)
	return cmp.Or(status, web.StatusNamed(name))
}
