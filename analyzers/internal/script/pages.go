package script

import (
	"regexp"
	"strings"
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/mend"
	"github.com/goregraph/goregraph/analyzers/internal/syntax"
	"github.com/goregraph/goregraph/analyzers/web"
)

// Pages notes the HTML files and templates whose inline scripts send requests.
// The scripts are not read, since a server fills in parts of them.
var Pages = resolve.Language{
	NewResolver: func(project *resolve.Project, _ []resolve.FileID) resolve.Resolver { return pages{project} },
	Analyzers: []resolve.Analyzer{{
		Name: "html", Extract: noteInlineRequest,
		Patterns: []string{"*.html", "*.htm", "*.ejs", "*.hbs", "*.handlebars", "*.njk", "*.jsp", "*.ftl", "*.twig", "*.jinja", "*.jinja2", "*.gohtml"},
	}},
}

var sendsRequest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(fetch\s*\(|XMLHttpRequest\b|axios\s*[.(]|sendBeacon\s*\()|(\$|jQuery)\.(ajax|get|post|getJSON)\s*\(|\$http\s*[.(]`)
})

func noteInlineRequest(b *facts.Builder, _ *syntax.Parser, source string) {
	if !strings.Contains(source, "<script") {
		return
	}
	script, _ := mend.ScriptBlocks(source)
	number := uint32(0)
	for line := range strings.Lines(script) {
		number++
		if mayMatch := strings.Contains(line, "$") || strings.Contains(line, "fetch") || strings.Contains(line, "axios") ||
			strings.Contains(line, "XMLHttp") || strings.Contains(line, "jQuery") || strings.Contains(line, "Beacon"); mayMatch && sendsRequest().MatchString(line) {
			b.Sites = append(b.Sites, facts.Site{Line: number})
			return
		}
	}
}

type pages struct{ project *resolve.Project }

// Link implements resolve.Resolver.
func (p pages) Link(file resolve.FileID, out *resolve.Links) {
	for _, site := range p.project.Files[file].Sites {
		out.Web.Unsupported = append(out.Web.Unsupported, web.Unsupported{Place: resolve.At(file, site.Line), Name: "inline-scripts", Capability: "api_clients"})
	}
}

// Describe implements resolve.Tracker. A page is linked by its own facts alone.
func (pages) Describe(resolve.FileID, *resolve.Offers) {}

// SameOutline implements resolve.Tracker.
func (pages) SameOutline(resolve.FileID, *facts.File) bool { return true }
