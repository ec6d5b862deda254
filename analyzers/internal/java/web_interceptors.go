package java

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/web"
)

const springMVCConfig = "org.springframework.web.servlet.config.annotation"

var loginPage = regexp.MustCompile(`(?i)log-?in|sign-?in`)

var refusingExceptions = []string{"NotAuthorizedException", "UnauthorizedException", "UnauthenticatedException", "NotLoginException"}

// interceptorRules reads the registered HandlerInterceptors that turn requests away.
func (f *tracer) interceptorRules(c *class, s *setup) (rules []accessRule) {
	for m := c.methods["addInterceptors"]; m != nil; m = m.next {
		for _, call := range f.callsOf(m.unit, m.id, nil) {
			f.begin()
			if call.kind() != invoke || call.name() != "addInterceptor" || call.site().Role == roleConditional ||
				!f.isType(f.typeAt(call.receiver()), springMVCConfig+".InterceptorRegistry") {
				continue
			}
			interceptor := f.typeAt(f.origin(call.arg(0)))
			if !isProjectClass(interceptor) {
				continue
			}
			rule, guardsAll := f.ruleOf(interceptor, "preHandle", call.place(), s)
			if !guardsAll {
				continue
			}
			for _, setting := range f.continued(call) {
				switch f.begin(); setting.name() {
				case "addPathPatterns":
					rule.matchers = append(rule.matchers, f.matchers(setting)...)
				case "excludePathPatterns":
					rule.excluded = append(rule.excluded, f.matchers(setting)...)
				}
			}
			if len(rule.matchers) == 0 {
				rule.matchers = anyRequest
			}
			rules = append(rules, rule)
		}
	}
	return rules
}

// filtersRequests reports whether a class is a filter or an interceptor that turns some requests away.
func (f *tracer) filtersRequests(c *class) bool {
	return slices.ContainsFunc([]string{"preHandle", "doFilter", "doFilterInternal", "filter"}, func(name string) bool {
		if c.methods[name] == nil {
			return false
		}
		return f.conductOf(c.self, name).rejects
	})
}

// ruleOf judges an interceptor or a filter. One that looks for an annotation which asks for a
// login is bound to that. guardsAll says that it guards each route that no annotation opens.
func (f *tracer) ruleOf(filter *jtype, method string, at web.Place, s *setup) (rule accessRule, guardsAll bool) {
	found := f.conductOf(filter, method)
	if !found.rejects || found.readsPath {
		return rule, false
	}
	rule, guardsAll = accessRule{auth: filterGuard(filter.class, at)}, !found.readsMarks || len(found.marks) > 0
	for _, mark := range found.marks {
		name, _, _ := strings.Cut(spell(mark), "<")
		if namesOpening(name) {
			rule.sparesMarked = true
			continue
		}
		if guardsAll = false; isProjectClass(mark) && namesLogin(name) {
			s.bind(mark.class, filter.class)
		}
	}
	return rule, guardsAll
}

// conduct is what a filter's method and its helpers are seen to do.
type conduct struct {
	// rejects is a 401, a 403 or a redirect to a login.
	rejects, readsPath, readsMarks bool
	// marks are the annotations that it looks for on a handler.
	marks []*jtype
}

func (f *tracer) conductOf(interceptor *jtype, name string) (found conduct) {
	var pending []*method
	for _, m := range f.appendMethods(nil, interceptor, name) {
		pending = append(pending, m.method)
	}
	for i := 0; i < len(pending) && i < maxHops; i++ {
		for _, call := range f.callsOf(pending[i].unit, pending[i].id, nil) {
			if helper := f.callee(call); helper != nil && interceptor.class.inherits(helper.outer) && !slices.Contains(pending, helper) {
				pending = append(pending, helper)
			}
			switch f.begin(); call.name() {
			case "getAnnotation", "getMethodAnnotation", "hasMethodAnnotation", "isAnnotationPresent", "findAnnotation":
				found.readsMarks = true
				if mark := f.literalClass(call.arg(call.arity() - 1)); mark != nil {
					found.marks = append(found.marks, mark)
				}
			case "getRequestURI", "getServletPath", "getRequestURL", "getPathInfo", "getUriInfo":
				found.readsPath = true
			case "sendRedirect":
				found.rejects = found.rejects || loginPage.MatchString(f.text(call.arg(0)))
			case "sendError", "setStatus", "setStatusCode", "status", "":
				status := f.statusOf(call.arg(0))
				found.rejects = found.rejects || status == 401 || status == 403 || call.kind() == facts.New && slices.Contains(refusingExceptions, call.receiver().name())
			}
		}
	}
	return found
}
