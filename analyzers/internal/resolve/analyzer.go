// Package resolve owns the contract between the registry and the languages:
// what an analyzer is, the project that its resolver sees, and the links that
// it reports. It must not know any one language, and starts no goroutine.
package resolve

import (
	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/syntax"
)

// Analyzer turns files of one dialect into facts.
type Analyzer struct {
	// Name is unique and part of the cache key: "go", "tsx", "pom".
	Name string
	// Language is the language of files.json for a file whose extension tells
	// none in Schema 3. Left empty, such a file is text.
	Language string
	// Patterns pick the files by base name: "go.mod", or "*.go" in any case. A
	// whole name wins over an ending, and a longer ending over a shorter one.
	Patterns []string
	// Interpreters pick files without an extension by their #! line.
	Interpreters []string
	// Extract records the facts of a file. The source is valid UTF-8 with LF line
	// ends and no byte order mark. Its memory is reused once Extract returns.
	Extract func(b *facts.Builder, parser *syntax.Parser, source string)
}

// Language is a family of analyzers whose files one resolver links.
type Language struct {
	Analyzers []Analyzer
	// Provides is what the language reports. Anything else is shown as unavailable.
	Provides Provision
	// NewResolver builds the tables that linking reads, given the language's
	// files in path order. Whatever grows with the code runs in Project.Each.
	// It is nil where files have nothing to link.
	NewResolver func(project *Project, files []FileID) Resolver
	// Reads names the analyzers of other languages with a resolver whose top-level
	// declarations this one needs.
	Reads []string
	// Patch, if set, returns a Tracker that loads only the files which it needs, or nil
	// if the edits may change the Offers of any other file. It is asked to link the edited
	// files and their readers. It serves one goroutine, unless it is a Widener. A panic
	// gives the patch up.
	Patch func(project *Project, files []FileID, patch Patch) Resolver
}

// Provision is a set of things that a language reports.
type Provision uint8

// What a language can report.
const (
	Symbols Provision = 1 << iota
	Relations
	Calls
	Tests
	Routes
	Clients
	Persistence
)

// Resolver binds the names in a language's files.
//
// Link runs concurrently for different files, in any order, and its result must
// not depend on that order. So the tables do not change after NewResolver, and
// an answer that was cut short by a cycle or a depth limit is not shared
// between files.
type Resolver interface {
	Link(file FileID, out *Links)
}
