package java

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// openToAll is the rule of an application that may leave its guarding to a filter of its own.
const openToAll = "anyRequest().permitAll()"

// guards decides on a route by the rules of its application and its own annotations.
func (f *tracer) guards(method, route string, own []web.Auth, isMarkedOpen bool) []web.Auth {
	var chains []*filterChain
	var constrained []web.Auth
	own, filtered := slices.Clone(own), false
	for _, s := range f.setups(guardsTable) {
		chains, filtered = append(chains, s.chains...), filtered || s.filtersRequests
		constrained = append(constrained, f.constrain(s.constraints, method, route)...)
		for _, rule := range s.interceptors {
			if (!rule.sparesMarked || !isMarkedOpen) && f.match(rule.matchers, method, route) == yes && f.match(rule.excluded, method, route) == no {
				own = append(own, rule.auth)
			}
		}
	}
	if own = append(own, constrained...); len(chains) == 0 {
		chains = f.defaultChain()
	}
	// An annotation cannot open what a chain keeps shut.
	if len(chains) > 0 {
		own = slices.DeleteFunc(own, opens)
	}
	all := f.decide(chains, method, route)
	if len(all) > 0 && opens(all[0]) {
		// Some matchers see the servlet's path, and some do not.
		if within, cut := strings.CutPrefix(route, strings.TrimSuffix(f.servletPath(), "/")); cut && within != route &&
			!slices.ContainsFunc(f.decide(chains, method, urls.Join(within)), opens) {
			all = nil
		} else if filtered && all[0].Expression == openToAll {
			all = nil
		}
	}
	all = append(all, own...)
	if slices.ContainsFunc(all, restricts) {
		return slices.DeleteFunc(all, opens)
	}
	return all
}

func opens(auth web.Auth) bool { return auth.Kind == permitAll }

func restricts(auth web.Auth) bool { return auth.Kind != permitAll }

// decide asks the first chain that takes the route. Where several may, they have to agree.
func (f *tracer) decide(chains []*filterChain, method, route string) (guards []web.Auth) {
	chains = slices.Clone(chains)
	if slices.ContainsFunc(chains, func(c *filterChain) bool { return c.order == resourceServerOrder && !c.implied }) {
		chains = slices.DeleteFunc(chains, func(c *filterChain) bool { return c.implied })
	}
	slices.SortStableFunc(chains, func(a, b *filterChain) int { return cmp.Compare(a.order, b.order) })
	var taken *filterChain
	covered, doubtful := false, false
	for _, c := range chains {
		covers := yes
		if len(c.covers) > 0 {
			covers = f.match(c.covers, method, route)
		}
		// Spring refuses to start with a chain behind one that takes everything.
		if covers == no || taken != nil && (c.order != taken.order || c.order == ignoringOrder || len(taken.covers) > 0 && len(c.covers) == 0) {
			continue
		}
		found := f.firstRule(c, method, route)
		switch {
		case covers == maybe && len(found) > 0 && opens(found[0]):
			doubtful = true
			continue
		case len(found) == 0 || len(guards) > 0 && opens(guards[0]) != opens(found[0]):
			return nil
		}
		if guards, covered = append(guards, found...), covered || covers == yes; covers == yes && !c.conditional {
			taken = c
		}
	}
	if !covered {
		return nil
	}
	for i := range guards {
		guards[i].Inferred = guards[i].Inferred || doubtful && restricts(guards[i])
	}
	return guards
}

// firstRule returns the first rule that matches, unless one that may match before it says otherwise.
func (f *tracer) firstRule(c *filterChain, method, route string) []web.Auth {
	mayOpen, mayRestrict := false, false
	for i, rule := range c.rules {
		switch found := f.match(rule.matchers, method, route); {
		case found == no:
		case found == maybe || rule.conditional:
			mayOpen, mayRestrict = mayOpen || opens(rule.auth), mayRestrict || restricts(rule.auth)
		case rule.auth.Kind == "", opens(rule.auth) && mayRestrict:
			return nil
		case opens(rule.auth) && slices.ContainsFunc(c.rules[i:], func(later accessRule) bool {
			return restricts(later.auth) && slices.Equal(later.matchers, rule.matchers)
		}):
			// Either they lie on two branches, or the chained style lets the later one win.
			return nil
		case opens(rule.auth):
			return []web.Auth{rule.auth}
		default:
			rule.auth.Inferred = rule.auth.Inferred || mayOpen
			return append([]web.Auth{rule.auth}, c.mechanisms...)
		}
	}
	return nil
}
