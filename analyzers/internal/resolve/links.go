package resolve

import (
	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/web"
)

// Links is what a resolver reports about one file. Order and repeats do not
// matter: the records are sorted and made unique afterwards.
type Links struct {
	// Package prefixes the qualified names of the file's symbols: a Go import
	// path, a Java package, a Python or Rust module. Enclosing symbols follow it.
	Package string
	// Module is a Go module's path, or a script's path without its extension.
	Module string
	// Artifact is a Java file's "group:artifact" or "gradle:…".
	Artifact string
	// WorkspacePackage is the name in the nearest package.json.
	WorkspacePackage string
	// HoldsTests says that the file is test code, by the language's conventions.
	HoldsTests bool

	// KeepsDispatch, in a patch, says that Dispatch is as it was before the edit.
	KeepsDispatch bool
	// Reads is where a Tracker records what it looks at. The files that the links name are added for it.
	Reads *Reads

	Imports    []Import
	Calls      []Call
	Dispatch   []Dispatch
	References []Reference
	// Exports gives the names under which a script's declarations are exported.
	Exports []Export
	// Web is what the framework recognisers found.
	Web web.Findings
}

// Import is an imported file, or the name of what lies outside the project.
type Import struct {
	Type   string // imports, imports_internal, imports_external, includes or sources
	Name   string // as written
	Target FileID // or NoFile
	Line   uint32
}

// Binding is how far a call was bound.
type Binding uint8

// The ways in which a call can be bound. Only the first two make an edge.
const (
	// Exact calls are bound through scopes, imports and types.
	Exact Binding = iota
	// Inferred calls are bound by a heuristic.
	Inferred
	// Ambiguous calls have several candidates.
	Ambiguous
	// External calls are known to leave the project: a library or a built-in.
	External
	// Unbound calls may end anywhere: the receiver's type is unknown, or a
	// function value is called.
	Unbound
)

// Call is a call site with what became of it.
type Call struct {
	Owner      facts.DeclID // the innermost declaration around it, listed or not
	Line       uint32
	Name       string // the callee's simple name
	Binding    Binding
	Target     Symbol   // a listed declaration, if Exact or Inferred
	Candidates []Symbol // if Ambiguous
}

// The types of Dispatch.
const (
	Extends    = "extends"
	Implements = "implements"
	Overrides  = "overrides"
)

// Dispatch ties a type of this file to a direct supertype, or a method to one
// that it overrides or implements. Both are listed declarations.
type Dispatch struct {
	Type string
	// From is usually in this file. It is not where a type satisfies an interface
	// with a method that it inherits.
	From, To Symbol
}

// Reference is a use of a Java type or of a script's top-level declaration: a
// "usage:" record of relations-full.json.
type Reference struct {
	Type       string       // field_type, imports_value and so on
	Owner      facts.DeclID // the innermost declaration around it
	Line       uint32
	Target     Symbol   // or none
	Candidates []Symbol // if there are several targets
	// Name is the qualified name of a target outside the project, as far as the
	// file shows it. Scripts leave it out where Module and Export say it.
	Name string
	// Script is set for JavaScript and TypeScript.
	Script *ScriptReference
}

// ScriptReference is how a script spells a reference.
type ScriptReference struct {
	Module, Export, LocalName, ExportAlias string
	// File is the module's file, or NoFile.
	File FileID
}

// Export is the name under which a declaration leaves its module.
type Export struct {
	Decl facts.DeclID
	Name string
}

// AddCall reports a call with one target, several, or none that is known.
func (l *Links) AddCall(site facts.Site, name string, targets ...Symbol) {
	call := Call{Owner: site.Owner, Line: site.Line, Name: name, Binding: Unbound}
	switch {
	case len(targets) == 1 && targets[0].Exists():
		call.Binding, call.Target = Exact, targets[0]
	case len(targets) > 1:
		call.Binding, call.Candidates = Ambiguous, append([]Symbol(nil), targets...)
	}
	l.Calls = append(l.Calls, call)
}

// AddInferredCall reports a call whose target a heuristic chose.
func (l *Links) AddInferredCall(site facts.Site, name string, target Symbol) {
	l.Calls = append(l.Calls, Call{Owner: site.Owner, Line: site.Line, Name: name, Binding: Inferred, Target: target})
}

// AddExternalCall reports a call that is known to leave the project.
func (l *Links) AddExternalCall(site facts.Site, name string) {
	l.Calls = append(l.Calls, Call{Owner: site.Owner, Line: site.Line, Name: name, Binding: External})
}
