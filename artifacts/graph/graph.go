// Package graph owns the compact graph: the binary projection that commands
// read in place of the JSON. It must not know any language.
//
// Each scanned file has one block per kind of record, and a hash table maps a
// name or a target to the files that mention it, so a query reads only those
// blocks. docs/formats.md gives the layout.
package graph

import "github.com/goregraph/goregraph/artifacts/schema"

// FileName is the graph's place in an output root.
const FileName = "index/graph.bin"

// The layouts.
const (
	// FormatVersion is that of a graph in one file.
	FormatVersion = 1
	// SplitFormatVersion is that of one whose blocks lie in parts beside it.
	SplitFormatVersion = 2
)

// TopLevel stands in for a symbol's index where code lies in no symbol.
const TopLevel = -1

// ID names a symbol, or with Index TopLevel a file. A File of -1 names nothing.
type ID struct{ File, Index int32 }

// FileInfo is a file that the scan saw.
type FileInfo struct {
	Path, Language string
	Size           int64
	Lines          uint32
	Hash           [32]byte
	// Skip is the reason why the file was not read, or "".
	Skip string
	// Gap says why calls in this file may be missing, or is "".
	Gap string
	// RouteGap says why routes in this file may be missing besides, or is "".
	RouteGap   string
	HoldsTests bool
}

// Symbol is a declaration.
type Symbol struct {
	Name, Kind, Owner, Qualified string
	Line, EndLine                uint32
	Parent                       int32
	IsTest, IsConstructor        bool
	// Declaration is the hash in its "symbol:" ID, if that is Wide.
	Declaration schema.ID
}

// EdgeKind is how one symbol leads to another.
type EdgeKind uint8

// The kinds of edge. A MayCall edge ends at one candidate of an ambiguous call.
const (
	Calls EdgeKind = iota
	Infers
	MayCall
	Extends
	Implements
	Overrides
)

// IsCall tells a call from a dispatch relation.
func (k EdgeKind) IsCall() bool { return k <= MayCall }

// Edge is a call or a dispatch relation. Line lies in From's file.
type Edge struct {
	Kind     EdgeKind
	From, To ID
	Line     uint32
}

// OpenCall is a call without a target or candidates.
type OpenCall struct {
	From     int32
	Line     uint32
	Name     string
	External bool
}

// Relation is a record of relations.json.
type Relation struct {
	Type string
	// Target is a file, or -1 with the imported Name.
	Target int32
	Name   string
	Line   uint32
}

// Usage is a "usage:" record of relations-full.json.
type Usage struct {
	ID   schema.ID
	Type string
	From ID
	Line uint32
	// To names nothing if the target lies outside the project; then Name is set.
	To   ID
	Name string
}

// Route is an endpoint or a page.
type Route struct {
	// Method is ANY where every method matches, and ROUTE for a page.
	Method, Path, Framework, Handler string
	// Security joins the catalog's kinds with commas. A page has no unknown.
	Security string
	Line     uint32
	// Partial says that a piece of the path is unknown.
	Partial bool
	// PossibleCallers counts the calls that may end here and are not matched.
	Callers, PossibleCallers, Tests uint32
}

// File is all that the graph holds about one file.
type File struct {
	FileInfo
	Symbols   []Symbol
	Edges     []Edge
	OpenCalls []OpenCall
	Relations []Relation
	Usages    []Usage
	Routes    []Route
}
