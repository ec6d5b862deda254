package rust

import (
	"bytes"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// SameOutline implements resolve.Tracker.
func (r *resolver) SameOutline(file resolve.FileID, before *facts.File) bool {
	return bytes.Equal(outlineOf(before), outlineOf(r.sources[file].File))
}

// outlineOf spells the items of a file with their signatures, and the rules of its macros
// in full. Imports and attributes are left out: Describe offers what comes of them.
func outlineOf(file *facts.File) []byte {
	// Only a macro's rule leads to locals and closures.
	isLocal := func(decl *facts.Decl) bool {
		return decl.Kind == facts.Variable || decl.Kind == facts.Param || decl.Kind == facts.Lambda
	}
	outline := facts.Outline{File: file, ShowsValue: isLocal, ShowsHeading: isLocal, OnName: func(string) {}}
	for i := range file.Decls {
		decl := &file.Decls[i]
		if isLocal(decl) && !decl.Is(flagMacroRule) || decl.Kind == facts.Namespace ||
			decl.Kind == facts.Constant && file.Decls[decl.Parent].Kind == facts.Namespace {
			continue
		}
		outline.AddDecl(facts.DeclID(i))
		outline.AddNumbers(len(file.DeclList(decl.Params)))
		for _, param := range file.DeclList(decl.Params) {
			outline.AddExpr(file.Decls[param].Type)
		}
	}
	return outline.Text
}
