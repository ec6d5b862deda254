package link

import (
	"maps"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

// outliner digests all of a unit that the types of another can lead to. It numbers
// declarations and expressions as it meets them, since their handles shift.
type outliner struct {
	*unit
	digest resolve.Digest
	// numbers holds those of the declarations, then of the expressions; 0 is for one not met yet.
	numbers []int32
	// ranks are the places of the declarations among the listed ones, by which links name them.
	ranks []int32
	met   []int32 // indexes of numbers
}

// outlineOf starts at what a unit exports or declares globally.
func outlineOf(u *unit) resolve.Digest {
	o := outliner{unit: u, numbers: make([]int32, len(u.Decls)+len(u.Exprs)), ranks: make([]int32, len(u.Decls))}
	o.digest = resolve.Digest(u.Flags)
	showsAll, listed := u.declaresGlobals() || u.isDeclarationFile(), int32(0)
	for id := range u.Decls {
		decl := &u.Decls[id]
		if decl.Is(facts.Listed) && decl.Name != 0 {
			listed++
			o.ranks[id] = listed
		}
		if decl.Kind == facts.Module || decl.Parent == 0 && decl.Is(model.Member) && (showsAll || decl.Is(facts.Exported)) {
			o.meetDecl(facts.DeclID(id))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(u.exports)) {
		o.digest = o.digest.Text(name)
		o.meetExpr(u.exports[name])
	}
	o.meetExprs(u.exportAll)
	for i := 0; i < len(o.met); i++ {
		if index := int(o.met[i]); index < len(u.Decls) {
			o.addDecl(facts.DeclID(index))
		} else {
			o.addExpr(facts.ExprID(index - len(u.Decls)))
		}
	}
	return o.digest
}

func (o *outliner) meet(index int, isBlank bool) {
	if !isBlank && o.numbers[index] == 0 {
		o.met = append(o.met, int32(index))
		o.numbers[index] = int32(len(o.met))
	}
	o.digest = o.digest.Number(int(o.numbers[index]))
}

func (o *outliner) meetDecl(id facts.DeclID) { o.meet(int(id), id == 0) }
func (o *outliner) meetExpr(id facts.ExprID) { o.meet(len(o.Decls)+int(id), id == 0) }

func (o *outliner) meetDecls(ids []facts.DeclID) {
	o.digest = o.digest.Number(len(ids))
	for _, id := range ids {
		o.meetDecl(id)
	}
}

func (o *outliner) meetExprs(ids []facts.ExprID) {
	o.digest = o.digest.Number(len(ids))
	for _, id := range ids {
		o.meetExpr(id)
	}
}

func (o *outliner) addDecl(id facts.DeclID) {
	decl, name := &o.Decls[id], o.Name(id)
	o.digest = o.digest.Text(name).With(resolve.Digest(decl.Kind)<<32 | resolve.Digest(decl.Flags)).Number(int(o.ranks[id])).Flag(decl.Owner != 0).Flag(decl.Value != 0)
	o.meetDecl(decl.Parent)
	if name != "" {
		o.meetDecl(o.members[memberKey{decl.Parent, name}])
		o.meetDecl(o.next[id])
	}
	o.meetDecls(o.children[id])
	o.meetDecls(o.DeclList(decl.TypeParams))
	o.meetDecls(o.DeclList(decl.Params))
	o.meetExprs(o.ExprList(decl.Supers))
	o.meetExprs(o.implements[id])
	// A declared type hides the value, and so the body of a function.
	if o.meetExpr(decl.Type); decl.Type == 0 || decl.Kind == facts.TypeParam || decl.Kind == facts.Imported {
		o.meetExpr(decl.Value)
	}
}

func (o *outliner) addExpr(id facts.ExprID) {
	x := &o.Exprs[id]
	o.digest = o.digest.Number(int(x.Kind)<<16 | int(x.Op)).Text(o.Str(x.Name))
	switch x.Kind {
	case model.Markup, facts.Concat, facts.Unary, facts.Binary:
		return // their parts do not decide their type
	case facts.Call, facts.New:
		o.meetExpr(o.expected[id])
	}
	if x.Kind != facts.Pair { // whose Decl is a line
		o.meetDecl(x.Decl)
	}
	if x.Kind != facts.Either { // whose X holds conditions
		o.meetExpr(x.X)
	}
	o.meetExprs(o.ExprList(x.Args))
}
