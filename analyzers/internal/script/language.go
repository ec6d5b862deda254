// Package script owns JavaScript and TypeScript, which one resolver links. Its
// parts are mend (text), extract (facts), modules (specifiers) and link (names
// and types). It must not know any other language.
package script

import (
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/extract"
	"github.com/goregraph/goregraph/analyzers/internal/script/link"
)

// Language is JavaScript and TypeScript, in their own files and in components.
var Language = resolve.Language{
	Provides:    resolve.Symbols | resolve.Relations | resolve.Calls | resolve.Tests | resolve.Routes | resolve.Clients | resolve.Persistence,
	NewResolver: link.NewResolver,
	Patch:       link.Patch,
	Analyzers: []resolve.Analyzer{
		{
			Name: "javascript", Language: "javascript", Extract: extract.JavaScript,
			Patterns: []string{"*.js", "*.jsx", "*.mjs", "*.cjs"}, Interpreters: []string{"node", "nodejs"},
		},
		{
			Name: "typescript", Language: "typescript", Extract: extract.TypeScript,
			Patterns: []string{"*.ts", "*.mts", "*.cts"}, Interpreters: []string{"ts-node", "tsx", "deno", "bun"},
		},
		{Name: "tsx", Patterns: []string{"*.tsx"}, Extract: extract.TSX},
		{Name: "vue", Language: "vue", Patterns: []string{"*.vue"}, Extract: extract.Component},
		{Name: "svelte", Language: "svelte", Patterns: []string{"*.svelte"}, Extract: extract.Component},
	},
}
