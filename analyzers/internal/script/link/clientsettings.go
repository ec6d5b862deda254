package link

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
	"github.com/goregraph/goregraph/analyzers/web"
)

// clientKey names a client: the call that made it, or a library within a package.
type clientKey struct {
	made          exprKey
	library, root string
}

// clientSettings are what defaults and interceptors add to a client's requests.
type clientSettings struct {
	bases []string
	auth  []web.Auth
}

// baseTerm returns the base URL, which is unknown if it is set in several ways.
func (c clientSettings) baseTerm() *term {
	switch len(c.bases) {
	case 0:
		return absent
	case 1:
		return textOf(c.bases[0])
	}
	return opaque("baseURL")
}

type setting struct {
	clientKey
	clientSettings
}

// gatherSettings reads the statements that configure clients. Tests configure only themselves.
func (c *clientFinder) gatherSettings() {
	found := make([][]setting, len(c.scripts))
	c.project.Each(len(c.scripts), func(i int) {
		u := c.scripts[i]
		if holdsTests(u.path) {
			return
		}
		var s *sender
		reader := func() *sender {
			if s == nil {
				s = c.newSender(nil)
			}
			s.refill()
			return s
		}
		for _, site := range u.Sites {
			if site.Role == model.AssignSite && isSettingName(u.Str(u.Exprs[assignedTo(u, site)].Name)) {
				found[i] = append(found[i], reader().assignedSetting(u, site))
			}
		}
		for index, site := range u.Calls {
			callee := &u.Exprs[model.Callee(u.File, site.Expr)]
			switch name, of := u.Str(callee.Name), u.Str(u.Exprs[callee.X].Name); {
			case name == "use" && of == "request", name == "push" && of == "interceptors",
				name == "ajaxSetup", name == "setConfig", name == "createConfig", name == "clone" && importsModule(u, angularHTTP):
				found[i] = append(found[i], reader().calledSetting(callSite{u, index}, name))
			}
		}
	})
	for _, one := range slices.Concat(found...) {
		all := c.settings[one.clientKey]
		all.auth = slices.Clip(append(all.auth, one.auth...))
		for _, base := range one.bases {
			if !slices.Contains(all.bases, base) {
				all.bases = append(all.bases, base)
			}
		}
		put(&c.settings, one.clientKey, all)
	}
}

func importsModule(u *unit, module string) bool {
	return slices.ContainsFunc(u.Imports, func(imported facts.Import) bool { return u.Str(imported.Path) == module })
}

func isSettingName(name string) bool {
	return name == "baseURL" || name == "BASE" || name == "root" || name == "withCredentials" || isAuthHeader(name)
}

// ownerOf returns the client whose member, such as defaults, an expression lies under.
func (s *sender) ownerOf(u *unit, id facts.ExprID, member string) clientKey {
	for ; u.Exprs[id].Kind == facts.Member; id = u.Exprs[id].X {
		if u.Str(u.Exprs[id].Name) != member {
			continue
		}
		client := s.fold(u, u.Exprs[id].X, nil)
		switch library, _ := splitOriginName(client.origin()); {
		case library == "axios":
			return axiosKey(u, madeBy(client, "create"))
		case client.text == "$http" || client.text == "$httpProvider":
			return clientKey{library: "$http", root: u.root}
		}
	}
	return clientKey{}
}

func (s *sender) assignedSetting(u *unit, site facts.Site) (found setting) {
	target, at := assignedTo(u, site), resolve.At(u.id, site.Line)
	value := s.fold(u, u.Exprs[site.Expr].X, nil)
	found.clientKey = s.ownerOf(u, target, "defaults")
	if isVueHTTP(splitOriginName(s.fold(u, u.Exprs[target].X, nil).origin())) {
		found.clientKey = clientKey{library: vueResource, root: u.root}
	}
	switch name := u.Str(u.Exprs[target].Name); name {
	case "root":
		if found.library == vueResource {
			found.bases = value.orDefault().texts()
		}
	case "BASE":
		if u.Str(u.Exprs[u.Exprs[target].X].Name) == "OpenAPI" {
			found.clientKey, found.bases = clientKey{library: generatedClient, root: u.root}, value.orDefault().texts()
		}
	case "baseURL":
		found.bases = value.orDefault().texts()
	case "withCredentials":
		if value.text == "true" {
			found.auth = []web.Auth{sessionAuth(at, name)}
		}
	default:
		found.auth = headerAuth(name, value, at)
	}
	return found
}

func (s *sender) calledSetting(at callSite, name string) (found setting) {
	u, call := at.unit, at.site().Expr
	first := argumentAt(s.foldAll(u, u.Exprs[call].Args, nil), 0)
	switch name {
	case "use", "push":
		found.clientKey, found.auth = s.ownerOf(u, model.Callee(u.File, call), "interceptors"), s.authWithin(first)
	case "ajaxSetup":
		found.clientKey, found.auth = clientKey{library: "jQuery", root: u.root}, s.authIn(first, at.place())
	case "clone":
		found.clientKey = clientKey{library: "HttpClient", root: u.root}
		found.auth = slices.Concat(s.authIn(first, at.place()), s.authInHeaders(s.option(first, "setHeaders"), at.place()))
		for _, url := range s.baseOption(first, "url").texts() {
			if base, isPrefix := strings.CutSuffix(url, urls.Hole("url")); isPrefix && base != "" {
				found.bases = append(found.bases, base)
			}
		}
	default:
		found.clientKey = clientKey{library: generatedClient, root: u.root}
		found.bases = firstGiven(s.baseOption(first, "baseUrl"), s.baseOption(first, "baseURL")).texts()
	}
	return found
}
