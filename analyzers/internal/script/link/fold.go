package link

import (
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

// folder works out terms: it follows constants, imports, fields, templates and
// the results of the project's functions with their arguments bound. Call
// refill before each piece of work.
type folder struct {
	*evaluator
	effects   effects // nil unless code is run
	outermost scope   // holds what is known outside every scope
	// asOf is the call whose arguments are folded: later assignments do not count.
	asOf           statement
	dependsOnPlace bool // outermost knows a value that holds only as of that call
	assignments    map[*unit]*assignments
	folding        map[fieldKey]bool // the fields whose assignments are being folded
	written        map[writeKey][]*term
	looker         *folder // finds what is written; it has isLooking set
	isLooking      bool
	budget         int
	spent          int
	nesting        int
	maxNesting     int
	calls          int // the functions that are being folded
}

// statement is a line of a function, or of a module's top level.
type statement struct {
	body symbol
	line uint32
}

// effects is what running code adds to folding it: each body has runs, and each
// call happens once.
type effects interface {
	// override returns the term of an expression, or nil to leave it to the folder.
	override(u *unit, id facts.ExprID, in *scope) *term
	// frameworkField returns a member of a term of the kinds that only runs have.
	frameworkField(of *term, name string) *term
	// invoke runs a function in its new scope, and returns the result.
	invoke(run *scope, function *term) *term
	runOf(body symbol, from *scope) *scope
	// runOn returns the run of a method, or of a class's initializers, on an instance.
	runOn(instance *term, body symbol) *scope
	// supplied returns the value of a declaration that source gives none.
	supplied(s symbol, otherwise *term) *term
}

// The limits on one piece of folding.
const (
	foldSteps    = 20_000
	foldNesting  = 120
	maxFoldCalls = 8
)

func newFolder(e *evaluator) *folder {
	return &folder{evaluator: e, maxNesting: foldNesting, assignments: map[*unit]*assignments{}, budget: foldSteps}
}

func (f *folder) refill() {
	f.refuel()
	if f.budget = foldSteps; f.spent > fileSteps {
		f.budget = fewSteps
	}
}

// descend takes one step deeper, if the limits allow. Then ascend must follow.
func (f *folder) descend() bool {
	if f.budget <= 0 || f.nesting >= f.maxNesting {
		f.budget -= f.budget/32 + 1 // what is this deep is a cycle, and its siblings are too
		return false
	}
	f.budget--
	f.spent++
	f.nesting++
	return true
}

func (f *folder) ascend() { f.nesting-- }

// fold returns the term of an expression.
func (f *folder) fold(u *unit, id facts.ExprID, in *scope) *term {
	if !f.descend() {
		return opaque("")
	}
	defer f.ascend()
	if f.readBody(u); f.effects != nil {
		if t := f.effects.override(u, id, in); t != nil {
			return t
		}
	}
	switch x := &u.Exprs[id]; x.Kind {
	case facts.String:
		if x.Op == 0 {
			return textOf(u.Str(x.Name))
		}
	case facts.Literal:
		if x.Op == model.Nothing {
			return absent
		} else if x.Op == model.OtherLiteral && x.Name != 0 {
			return &term{pattern: u.Str(x.Name)}
		} else if x.Name != 0 {
			return &term{kind: literalTerm, text: u.Str(x.Name)}
		}
	case facts.Concat:
		return concat(f.foldAll(u, x.Args, in)...)
	case facts.Ident:
		return f.foldName(u, id, in)
	case model.ImportedName:
		return f.foldImport(u, id)
	case model.Module:
		return f.foldModule(u, id)
	case facts.Unary, facts.Binary:
		return f.foldCondition(u, x, in)
	case facts.Member:
		return f.foldMember(u, id, in)
	case facts.Index:
		return f.foldIndex(f.fold(u, x.X, in), f.fold(u, u.ExprList(x.Args)[0], in))
	case facts.Call, facts.New:
		return f.foldCall(u, id, in)
	case facts.This, facts.Super:
		return f.foldThis(u, x, in)
	case facts.Either:
		if options := u.ExprList(x.Args); x.Op == model.Default && len(options) == 2 {
			return withDefault(f.fold(u, options[0], in), f.fold(u, options[1], in))
		}
		return f.foldBranches(u, x, in)
	case facts.Cast:
		return f.withType(f.fold(u, u.ExprList(x.Args)[0], in), u, x.X)
	case facts.Generic, model.Await, model.Narrowed:
		return f.fold(u, x.X, in)
	case model.Element:
		list := f.fold(u, x.X, in)
		if list.kind == arrayTerm && len(list.parts) > 0 {
			return choice(list.parts...)
		}
	case facts.Func:
		return &term{kind: functionTerm, symbol: symbol{u, x.Decl}, scope: in}
	case facts.Array:
		return &term{kind: arrayTerm, parts: f.foldAll(u, x.Args, in)}
	case facts.Composite:
		return &term{kind: objectTerm, symbol: symbol{unit: u}, expr: id, scope: in}
	case model.Markup:
		return &term{kind: markupTerm, symbol: symbol{unit: u}, expr: id, scope: in}
	}
	return opaque("")
}

// foldAll folds arguments or items, with spread arrays in their place.
func (f *folder) foldAll(u *unit, list facts.List, in *scope) []*term {
	var terms []*term
	for _, id := range u.ExprList(list) {
		if u.Exprs[id].Kind != model.Spread {
			terms = append(terms, f.fold(u, id, in))
			continue
		}
		for _, spread := range f.fold(u, u.Exprs[id].X, in).options() {
			if spread.kind == arrayTerm && len(terms)+len(spread.parts) <= maxItems {
				terms = append(terms, spread.parts...)
			} else {
				items := opaque(spread.text, spread)
				if spread.kind == libraryTerm && strings.Contains(spread.text, "routes#") {
					items.from = spread // the routes that a helper of React Router returns
				}
				terms = append(terms, items)
			}
		}
	}
	return terms
}

// maxItems bounds an array that is put together from others.
const maxItems = 2048

// argumentsOf folds the arguments of the call that made a term.
func (f *folder) argumentsOf(made *term) []*term {
	if made.expr == 0 || made.kind != libraryTerm {
		return nil
	} else if made.parts != nil {
		return made.parts
	}
	return f.foldAll(made.unit, made.Exprs[made.expr].Args, made.scope)
}

// withDefault folds "first || second". A setting that source does not give has
// its default, while other unknown values stay unknown.
func withDefault(first, second *term) *term {
	return first.mapOptions(func(t *term) *term {
		switch {
		case t.kind == absentTerm, t.kind == textTerm && t.text == "":
			return second
		case t.kind != opaqueTerm && t.kind != libraryTerm, second.kind == absentTerm:
			return t
		case t.kind == libraryTerm:
			if isSetting(t) && second.kind != opaqueTerm || second.kind == textTerm && strings.Contains(second.text, "/") {
				return withSetting(second, t.setting)
			}
			return t
		case second.kind == libraryTerm && !isSetting(second), second.kind == instanceTerm, second.kind == functionTerm,
			len(t.open) == 0 && (second.kind == objectTerm || second.kind == arrayTerm || second.kind == textTerm && strings.Contains(second.text, "/")):
			return withSetting(second, t.setting)
		}
		kept := *t
		kept.from = second.orDefault()
		return &kept
	})
}

// withSetting names the setting of which a text is the default.
func withSetting(t *term, setting string) *term {
	if t.kind != textTerm || setting == "" {
		return t
	}
	named := *t
	named.setting = setting
	return &named
}

const environment = "process.env"

func isSetting(t *term) bool { return strings.HasPrefix(t.text, environment) }

// withType gives something opaque the type that it is declared with.
func (f *folder) withType(t *term, u *unit, declared facts.ExprID) *term {
	if t.kind != opaqueTerm || declared == 0 {
		return t
	}
	typed := *t
	typed.typed = f.eval(u, declared)
	return &typed
}

func (f *folder) foldIndex(of, key *term) *term {
	return key.mapOptions(func(key *term) *term {
		name, known := key.constant()
		if known {
			return f.field(of, name)
		}
		if of.kind == libraryTerm {
			return f.field(of, model.IndexSignature)
		}
		return opaque(key.text, of, key)
	})
}
