package java

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

var (
	annotationKinds = map[string]string{
		"PreAuthorize": "pre_authorize", "PostAuthorize": "post_authorize", "Secured": "secured", "RolesAllowed": "roles_allowed",
		"DenyAll": "deny_all", "PermitAll": permitAll, "Authenticated": "authenticated",
		"RequiresAuthentication": "authenticated", "RequiresUser": "authenticated", "RequiresRoles": "has_role", "RequiresPermissions": "has_authority",
	}
	// guardFamilies are checked one by one. Only within one does a method's annotation replace its class's.
	guardFamilies = []struct {
		// enabledBy is the switch without which Spring passes over the family.
		enabledBy string
		names     []packageNames
	}{
		{prePostEnabled, []packageNames{{springSecurity + ".access.prepost", []string{"PreAuthorize"}}}},
		{prePostEnabled, []packageNames{{springSecurity + ".access.prepost", []string{"PostAuthorize"}}}},
		{securedEnabled, []packageNames{{springSecurity + ".access.annotation", []string{"Secured"}}}},
		{jsr250Enabled, []packageNames{
			{"javax.annotation.security", []string{"DenyAll", "RolesAllowed", "PermitAll"}}, {"io.quarkus.security", []string{"Authenticated"}},
		}},
		{"", []packageNames{{"org.apache.shiro.authz.annotation", []string{"RequiresAuthentication", "RequiresUser", "RequiresRoles", "RequiresPermissions"}}}},
	}
)

type packageNames struct {
	pkg   string
	names []string
}

const prePostEnabled, securedEnabled, jsr250Enabled = "prePostEnabled", "securedEnabled", "jsr250Enabled"

// methodChecks returns the switches that a class turns on.
func (f *tracer) methodChecks(c *class) (on []string) {
	a := f.annotated(&c.member, springSecurity+".config.annotation.method.configuration",
		"EnableMethodSecurity", "EnableGlobalMethodSecurity", "EnableReactiveMethodSecurity")
	for _, name := range [...]string{prePostEnabled, securedEnabled, jsr250Enabled} {
		byDefault := name == prePostEnabled && a.typeName() != "EnableGlobalMethodSecurity"
		if a.exists() && !a.isFalse(name) && (byDefault || a.element(name).id != 0) {
			on = append(on, name)
		}
	}
	return on
}

// methodGuards returns the annotations of a handler and of its class.
func (f *tracer) methodGuards(c *class, o operation) (guards []web.Auth) {
	declared, lineage := o.declarations(), c.lineage()
	for _, family := range guardFamilies {
		a, source := f.firstOfFamily(declared, family.names), "method_annotation"
		if !a.exists() {
			a, source = f.firstOfFamily(lineage, family.names), "class_annotation"
		}
		text := urls.Spell(strings.Join(f.texts(a.element("value")), ", "))
		if !a.exists() || expressionKind(text) == permitAll || text == "IS_AUTHENTICATED_ANONYMOUSLY" {
			continue
		}
		auth := web.Auth{Place: a.place(), Kind: annotationKinds[a.typeName()], Expression: a.typeName() + "(" + text + ")", Source: source}
		// A JAX-RS runtime checks the standard annotations itself.
		needsSwitch := family.enabledBy != "" && (family.enabledBy != jsr250Enabled || strings.HasSuffix(f.componentKind(c), "controller"))
		auth.Inferred = needsSwitch && !slices.ContainsFunc(f.setups(guardsTable), func(s *setup) bool { return slices.Contains(s.methodChecks, family.enabledBy) })
		guards = append(guards, auth)
	}
	return guards
}

func (f *tracer) firstOfFamily(members []*member, family []packageNames) annotation {
	for _, m := range members {
		for _, in := range family {
			if a := f.annotated(m, in.pkg, in.names...); a.exists() {
				return a
			}
		}
	}
	return annotation{}
}
