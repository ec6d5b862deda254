package java

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

const (
	springSecurity  = "org.springframework.security"
	resourceServer  = springSecurity + ".oauth2.config.annotation.web.configuration"
	securityAdapter = springSecurity + ".config.annotation.web.configuration.WebSecurityConfigurerAdapter"
	permitAll       = "permit_all"
	configSource    = "security_config_call"

	// The orders that Spring gives where the source states none.
	ignoringOrder       = math.MinInt32
	resourceServerOrder = 3
	adapterOrder        = 100
	lowestOrder         = math.MaxInt32
)

// filterChain is one configuration of Spring Security.
type filterChain struct {
	order int
	// covers is empty for a chain that takes every request.
	covers []matcher
	rules  []accessRule
	// mechanisms are the ways to log in.
	mechanisms []web.Auth
	// conditional says that a profile or a condition may leave the chain out.
	conditional bool
	// implied marks the chain of @EnableResourceServer, which a configurer replaces.
	implied bool
}

// accessRule decides on the requests that match and are not excluded.
type accessRule struct {
	matchers, excluded []matcher
	auth               web.Auth
	conditional        bool
	// sparesMarked says that it does not apply to a handler that an annotation opens.
	sparesMarked bool
}

var (
	accessKinds = map[string]string{
		"permitAll": permitAll, "anonymous": permitAll, "denyAll": "deny_all",
		"authenticated": "authenticated", "fullyAuthenticated": "authenticated", "rememberMe": "authenticated",
		"hasRole": "has_role", "hasAnyRole": "has_any_role", "hasAuthority": "has_authority", "hasAnyAuthority": "has_any_authority",
		"access": "", "hasIpAddress": "",
	}
	mechanismKinds = map[string]string{
		"httpBasic": "http_basic", "formLogin": "form_login", "oauth2Login": "oauth2_login",
		"oauth2ResourceServer": "oauth2_resource_server", "x509": "x509",
	}
	matcherCalls = []string{
		"anyRequest", "anyExchange", "antMatchers", "mvcMatchers", "regexMatchers", "requestMatchers", "pathMatchers", "matchers", "dispatcherTypeMatchers",
	}
	scopeCalls = []string{"securityMatcher", "antMatcher", "mvcMatcher", "regexMatcher", "requestMatcher"}
)

// everything is the rule of Spring's adapters.
func everything(at web.Place) []accessRule {
	return []accessRule{{matchers: anyRequest, auth: web.Auth{Place: at, Kind: "authenticated", Expression: "authenticated()", Source: configSource}}}
}

// filterChains reads the configurations that a class declares.
func (f *tracer) filterChains(c *class) (chains []*filterChain) {
	bearer := func(at web.Place) web.Auth {
		return web.Auth{Place: at, Kind: "oauth2_resource_server", Expression: "@EnableResourceServer", Source: configSource}
	}
	if a := f.annotated(&c.member, resourceServer, "EnableResourceServer"); a.exists() {
		chains = append(chains, &filterChain{
			order: resourceServerOrder, rules: everything(a.place()), mechanisms: []web.Auth{bearer(a.place())}, implied: true, conditional: f.isConditional(&c.member),
		})
	}
	for _, m := range c.routines {
		chain := &filterChain{order: adapterOrder, conditional: f.isConditional(&c.member) || f.isConditional(&m.member)}
		configures := func(builder string) bool {
			return m.simpleName() == "configure" && len(m.params) == 1 && f.isType(m.params[0], springSecurity+".config.annotation.web.builders."+builder)
		}
		switch {
		case configures("WebSecurity"), f.isType(m.result, springSecurity+".config.annotation.web.configuration.WebSecurityCustomizer"):
			for _, call := range f.callsOf(m.unit, m.id, nil) {
				f.begin()
				if _, ignores := f.chainOf(call).link("ignoring"); ignores && slices.Contains(matcherCalls, call.name()) {
					chains = append(chains, &filterChain{
						order: ignoringOrder, covers: f.matchers(call), conditional: chain.conditional || call.site().Role == roleConditional,
						rules: []accessRule{{matchers: anyRequest, auth: web.Auth{Place: call.place(), Kind: permitAll, Expression: "ignoring()", Source: configSource}}},
					})
				}
			}
			continue
		case configures("HttpSecurity") && f.isType(c.self, resourceServer+".ResourceServerConfigurerAdapter", resourceServer+".ResourceServerConfigurer"):
			chain.order, chain.mechanisms = resourceServerOrder, []web.Auth{bearer(f.placeOf(&m.member))}
		case configures("HttpSecurity") && f.isType(c.self, securityAdapter, "org.keycloak.adapters.springsecurity.config.KeycloakWebSecurityConfigurerAdapter"):
			chain.order = f.orderOf(&c.member, adapterOrder)
		case f.annotated(&m.member, springContext, "Bean").exists() &&
			f.isType(m.result, springSecurity+".web.SecurityFilterChain", springSecurity+".web.server.SecurityWebFilterChain"):
			chain.order = f.orderOf(&m.member, lowestOrder)
		default:
			continue
		}
		f.readChain(chain, m, nil, map[*method]bool{})
		chains = append(chains, chain)
	}
	if super := c.superclass(); !isProjectClass(super) && f.isType(super, securityAdapter) && !c.decl.Is(facts.Abstract) &&
		!slices.ContainsFunc(c.routines, func(m *method) bool { return len(m.params) == 1 && spell(m.params[0]) == "HttpSecurity" }) {
		chains = append(chains, &filterChain{order: f.orderOf(&c.member, adapterOrder), rules: everything(f.placeOf(&c.member)), conditional: f.isConditional(&c.member)})
	}
	return chains
}

func (f *tracer) placeOf(m *member) web.Place {
	f.file(m.unit)
	return web.Place{File: int32(m.unit.id), Line: m.decl.Line}
}

func (f *tracer) isConditional(m *member) bool {
	return f.annotated(m, springContext, "Profile", "Conditional").exists() ||
		f.annotated(m, "org.springframework.boot.autoconfigure.condition", "ConditionalOnProperty", "ConditionalOnExpression").exists()
}

func (f *tracer) orderOf(m *member, otherwise int) int {
	given := f.annotated(m, "org.springframework.core.annotation", "Order").element("value")
	if given.id == 0 {
		return otherwise
	}
	if order, err := strconv.Atoi(f.text(given)); err == nil {
		return order
	}
	if given.name() == "HIGHEST_PRECEDENCE" {
		return ignoringOrder + 1
	}
	// Of an order that is not known, nothing says that the chain comes first or last.
	return otherwise
}

// readChain takes a method's calls in the order in which they run, which is the
// same for the chained and the lambda style. It enters the project's methods
// that are handed a part of the configuration.
func (f *tracer) readChain(chain *filterChain, m *method, passed *passing, entered map[*method]bool) {
	if entered[m] || len(entered) > maxHops {
		return
	}
	entered[m] = true
	for _, call := range f.callsOf(m.unit, m.id, passed) {
		f.begin()
		name := call.name()
		kind, decides := accessKinds[name]
		switch helper := f.callee(call); {
		case helper != nil && helper.decl.Is(facts.Abstract) && slices.ContainsFunc(helper.params, isSecurityBuilder):
			// Its implementations may add any rule.
			chain.rules = append(chain.rules, accessRule{matchers: anyRequest, conditional: true})
		case helper != nil:
			if slices.ContainsFunc(helper.params, isSecurityBuilder) || isSecurityBuilder(helper.result) {
				first := len(chain.rules)
				f.readChain(chain, helper, &passing{helper, call.args()}, entered)
				for i := first; i < len(chain.rules) && call.site().Role == roleConditional; i++ {
					chain.rules[i].conditional = true
				}
			}
		case call.kind() != invoke || call.expr().X == 0 || f.valuesOf(call.u).evaluate(call.receiver().id).isName:
		case name == "configure" && call.receiver().kind() == facts.Super && f.isType(m.outer.self, securityAdapter, resourceServer+".ResourceServerConfigurerAdapter"):
			chain.rules = append(chain.rules, everything(call.place())...)
		case decides:
			on, negated := f.origin(call.receiver()), false
			if on.name() == "not" {
				on, negated = on.receiver(), true
			}
			if on.kind() == invoke && slices.Contains(matcherCalls, on.name()) {
				auth := web.Auth{Place: call.place(), Kind: kind, Expression: f.ruleText(call), Source: configSource}
				if name == "permitAll" && strings.HasPrefix(on.name(), "any") {
					auth.Expression = openToAll
				}
				if negated {
					auth.Kind = ""
				} else if name == "access" {
					auth.Kind = expressionKind(f.text(call.arg(0)))
				}
				chain.rules = append(chain.rules, accessRule{matchers: f.matchers(on), auth: auth, conditional: call.site().Role == roleConditional})
			}
		case slices.Contains(scopeCalls, name), slices.Contains(matcherCalls, name) && call.arity() > 0 && f.narrowsChain(call):
			chain.covers = append(chain.covers, f.matchers(call)...)
		case mechanismKinds[name] != "" && !f.isDisabled(call):
			chain.mechanisms = append(chain.mechanisms, web.Auth{Place: call.place(), Kind: mechanismKinds[name], Expression: name + "()", Source: configSource})
		}
	}
}

func isSecurityBuilder(t *jtype) bool {
	return t.mentions(func(part *jtype) bool {
		return strings.HasPrefix(libraryName(part), springSecurity+".config") || strings.HasSuffix(libraryName(part), "HttpSecurity")
	})
}

// narrowsChain reports whether a matcher follows requestMatchers() or securityMatchers().
func (f *tracer) narrowsChain(call term) bool {
	for call.kind() == invoke && slices.Contains(matcherCalls, call.name()) && call.arity() > 0 {
		call = call.receiver()
	}
	if v := f.variable(call); v != nil && v.decl.Kind == facts.Param {
		call = f.consumer(call.part(f.valuesOf(v.unit).lambdas[v.decl.Parent]))
	}
	return call.kind() == invoke && (call.name() == "requestMatchers" || call.name() == "securityMatchers")
}

func (f *tracer) isDisabled(call term) bool {
	setting := call.arg(0)
	if setting.kind() == facts.Func {
		setting = setting.part(setting.u.Decls[setting.expr().Decl].Value)
	}
	after := f.onward(call)
	return setting.name() == "disable" || len(after) > 1 && after[1].name() == "disable"
}

func (f *tracer) ruleText(call term) string {
	var texts []string
	for _, arg := range call.args() {
		if call.name() != "hasIpAddress" {
			texts = append(texts, urls.Spell(f.text(arg)))
		}
	}
	return call.name() + "(" + strings.Join(texts, ", ") + ")"
}

// expressionKind judges an expression of Spring's language. It is "" for one
// that may let an anonymous request through.
func expressionKind(expression string) string {
	switch text := strings.TrimSuffix(strings.TrimSpace(expression), "()"); {
	case text == "permitAll" || text == "isAnonymous" || text == "true":
		return permitAll
	case text == "denyAll":
		return "deny_all"
	case strings.Contains(text, "permitAll") || strings.Contains(text, "isAnonymous") && !strings.Contains(text, "!isAnonymous"):
		return ""
	case strings.Contains(text, "Role("):
		return "has_role"
	case strings.Contains(text, "Authority(") || strings.Contains(text, "Scope("):
		return "has_authority"
	case strings.Contains(text, "Authenticated") || strings.Contains(text, "!isAnonymous"):
		return "authenticated"
	}
	return ""
}
