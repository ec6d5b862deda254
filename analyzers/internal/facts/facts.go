// Package facts owns the per-file model: what one source file declares,
// imports and calls. Facts depend on a file's bytes and language alone, so this
// package must not know paths, other files or the clock.
//
// The tables hold no pointers. The collector never scans them, and the cache
// stores them as they lie in memory. Index 0 of Decls, Exprs, Lists and the
// strings is a blank entry, so a zero handle means "none" and is safe to read.
package facts

// Str is a handle of a string of one file. Within a file, equal strings have
// equal handles.
type Str uint32

// List is a handle of a run of IDs in File.Lists.
type List uint32

// File is everything that is known about one file. It never changes once built.
type File struct {
	// Package is the Go package name or the Java package, as declared.
	Package Str
	// Constraint says when the file is compiled, such as a //go:build expression.
	Constraint Str
	// Root is the document of a manifest, or a value that stands for the file.
	Root ExprID
	// Flags belong to the language.
	Flags uint32

	Decls    []Decl
	Exprs    []Expr
	Imports  []Import
	Calls    []Site
	Sites    []Site // what else a resolver needs: uses of types, assignments, exports
	Problems []Problem
	Lists    []uint32 // each run is its length, then its items

	text string   // all strings, joined
	ends []uint32 // string i is text[ends[i-1]:ends[i]]
}

// Str returns the string behind a handle, without allocating.
func (f *File) Str(s Str) string {
	if s == 0 {
		return ""
	}
	return f.text[f.ends[s-1]:f.ends[s]]
}

// Strings yields every string of the file.
func (f *File) Strings(yield func(string) bool) {
	for s := 1; s < len(f.ends); s++ {
		if !yield(f.Str(Str(s))) {
			return
		}
	}
}

// Name returns the name of a declaration.
func (f *File) Name(d DeclID) string { return f.Str(f.Decls[d].Name) }

// ExprList returns a list that was built from expressions.
func (f *File) ExprList(l List) []ExprID { return recast[ExprID](f.run(l)) }

// DeclList returns a list that was built from declarations.
func (f *File) DeclList(l List) []DeclID { return recast[DeclID](f.run(l)) }

func (f *File) run(l List) []uint32 {
	end := uint32(l) + 1 + f.Lists[l]
	return f.Lists[l+1 : end : end]
}

// Import is one imported module, or one name imported from it.
type Import struct {
	Path  Str    // the module, package or file, as written
	Name  Str    // the imported name, if there is one
	Alias Str    // the local or re-exported name, if it differs
	Scope DeclID // the declaration that holds the import; 0 at the top level
	Line  uint32
	Flags uint32 // the language's own: static, wildcard, type-only and so on
}

// Site is a place in the file at which an expression stands.
type Site struct {
	Expr  ExprID
	Owner DeclID // the innermost declaration around it; 0 at the top level
	Line  uint32 // for a call, the line of the callee's name
	Role  uint32 // the language's own
}

// ProblemKind says why a file's facts are incomplete.
type ProblemKind uint32

// The kinds of problem. Those from Timeout on depend on more than the file's
// bytes, so such facts are never cached.
const (
	SyntaxError ProblemKind = iota + 1
	TooDeep
	Minified
	Timeout
	Crashed
)

// Problem records that part of a file was not understood.
type Problem struct {
	Kind   ProblemKind
	Line   uint32
	Detail Str
}

// MaxDepth is the deepest nesting of syntax that is analysed.
const MaxDepth = 2000
