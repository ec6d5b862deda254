package python

import (
	"slices"
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// linker is the state of one Link call. What it remembers can depend on where an
// evaluation began, so none of it outlives the call.
type linker struct {
	// shared is for reads.go alone, which records in reads what is asked of it.
	shared *resolver
	reads  *resolve.Reads
	// readsBodies says that anything may be looked at in a file that is entered.
	readsBodies bool

	project *resolve.Project
	// uses are the libraries of the whole project.
	uses    libraries
	file    resolve.FileID
	own     []*value // by expression of file
	others  map[place]*value
	starred map[globalName]*value
	classes map[resolve.Symbol]*classInfo
	depth   int
	// callerDepth counts the parameters whose callers are being read.
	callerDepth int
	// solving says that a call's type variables are being solved.
	solving bool
}

// place is an expression anywhere in the project.
type place struct {
	file resolve.FileID
	id   facts.ExprID
}

// maxDepth bounds the chain of expressions that one value is followed through.
const maxDepth = 200

// These mark an expression that is being evaluated, for the first or the second time.
var entered, reentered = &value{}, &value{}

var linkers = sync.Pool{New: func() any { return new(linker) }}

func newLinker(r *resolver, file resolve.FileID, reads *resolve.Reads) *linker {
	l, count := linkers.Get().(*linker), len(r.project.Files[file].Exprs)
	*l = linker{
		shared: r, reads: reads, project: r.project, uses: r.web.uses &^ usesUnsupported,
		file: file, own: slices.Grow(l.own[:0], count)[:count],
		others: emptied(l.others), starred: emptied(l.starred), classes: emptied(l.classes),
	}
	return l
}

func (l *linker) release() {
	clear(l.own)
	l.shared, l.reads, l.project = nil, nil, nil
	linkers.Put(l)
}

func (l *linker) remember(at place, v *value) {
	if at.file == l.file {
		l.own[at.id] = v
	} else {
		l.others[at] = v
	}
}

// eval returns the value of an expression. In a cycle such as `a = a.next()` it
// goes round once, with the values that are known by then.
func (l *linker) eval(file resolve.FileID, id facts.ExprID) *value {
	at := place{file, id}
	var known *value
	if file == l.file {
		known = l.own[id]
	} else {
		known = l.others[at]
	}
	switch {
	case known == reentered:
		return nothing
	case known != nil && known != entered:
		return known
	case l.depth >= maxDepth:
		return unknown
	case known == entered:
		l.remember(at, reentered)
	default:
		l.remember(at, entered)
	}
	solving := l.solving
	l.depth, l.solving = l.depth+1, false
	v := l.compute(at)
	l.depth, l.solving = l.depth-1, solving
	l.remember(at, v)
	return v
}

func (l *linker) compute(at place) *value {
	source := l.facts(at.file)
	e := &source.Exprs[at.id]
	args := source.ExprList(e.Args)
	switch e.Kind {
	case facts.Ident:
		return l.name(at.file, e)
	case facts.Member:
		return l.member(l.eval(at.file, e.X), source.Str(e.Name))
	case facts.Call:
		return l.eval(at.file, e.X).each(func(callee *value) *value { return l.result(callee, callSite{at, args}) })
	case facts.Func:
		return l.definition(resolve.Symbol{File: at.file, Decl: e.Decl})
	case facts.This:
		self := made(value{kind: kindInstance, isSelf: true, symbol: resolve.Symbol{File: at.file, Decl: e.Decl}})
		if e.Op == thisClass {
			self.kind = kindClass
		}
		return self
	case facts.Super:
		return made(value{kind: kindSuper, symbol: resolve.Symbol{File: at.file, Decl: e.Decl}, of: l.eval(at.file, e.X)})
	case facts.String, facts.Concat:
		return text
	case facts.Literal:
		return [...]*value{literalNone: none, literalNumber: number, literalBool: boolean, literalEllipsis: unknown}[e.Op]
	case facts.Either:
		return l.either(at, args)
	case facts.Binary:
		return l.binary(at.file, e.Op, args)
	case facts.Index:
		return l.eval(at.file, e.X).each(func(object *value) *value { return l.subscript(object, callSite{at, args}) })
	case facts.Array:
		return l.display(at.file, e.Op, args)
	case facts.Composite:
		return l.dictionary(at, args)
	case exprImport:
		return l.imported(at.file, int(e.Decl))
	case exprInherited:
		return l.inherited(at.file, source.Str(e.Name))
	case exprAssigned:
		return l.assigned(at.file, e.X, args[0])
	case exprNarrowed:
		return l.narrowed(l.eval(at.file, e.X), l.annotation(at.file, args[0]))
	case exprExcluded:
		return l.excluded(l.eval(at.file, e.X), l.annotation(at.file, args[0]))
	case exprInstance:
		return l.annotation(at.file, e.X)
	case exprItem:
		return l.eval(at.file, e.X).each(func(whole *value) *value { return l.unpacked(whole, int(e.Op)) })
	case exprElement:
		return l.element(l.eval(at.file, e.X))
	case exprEntered:
		return l.eval(at.file, e.X).each(l.entered)
	case exprAwaited:
		return l.eval(at.file, e.X).each(l.awaited)
	case exprSlice:
		return l.eval(at.file, e.X).each(l.sliced)
	}
	return unknown
}

func (l *linker) either(at place, alternatives []facts.ExprID) *value {
	result := nothing
	for _, alternative := range alternatives {
		l.remember(at, result)
		result = union(result, l.eval(at.file, alternative))
	}
	return result
}

func (l *linker) definition(symbol resolve.Symbol) *value {
	if l.project.Decl(symbol).Kind == facts.Class {
		return &value{kind: kindClass, symbol: symbol}
	}
	return &value{kind: kindFunction, symbol: symbol}
}

// assigned returns an attribute or an outer variable that this body has set.
// Code that ran since may have set it again, which a placeholder invites.
func (l *linker) assigned(file resolve.FileID, last, anywhere facts.ExprID) *value {
	v := l.eval(file, last)
	if !v.isBlank() && v.kind < kindSequence {
		return v
	}
	if general := l.eval(file, anywhere); !general.isBlank() {
		return general
	}
	return v
}

var operatorMethods = map[uint16]string{
	'+': "__add__", '-': "__sub__", '*': "__mul__", '/': "__truediv__", '%': "__mod__", '|': "__or__", '&': "__and__",
}

func (l *linker) binary(file resolve.FileID, operator uint16, operands []facts.ExprID) *value {
	left := l.eval(file, operands[0])
	if operator == '|' && left.has(func(v *value) bool {
		return v.kind == kindClass || v.kind == kindType || v.kind == kindExternal
	}) || operator == '|' && (left == none || l.isTypeOperand(file, operands[1])) {
		return union(left, l.eval(file, operands[1]))
	}
	return left.each(func(v *value) *value {
		switch {
		case v.kind == kindInstance:
			return l.callMethod(v, operatorMethods[operator], callSite{place{file: file}, operands[1:]})
		case v.kind == kindSequence && operator == '+':
			return container(kindSequence, v.name, union(v.arg(0), l.element(l.eval(file, operands[1]))))
		case v.kind == kindTuple:
			return container(kindSequence, v.name, guess(l.element(v)))
		case v == text, v.kind == kindSequence, v.kind == kindQuery, v.kind == kindForeign && v.name == "pathlib.Path":
			return v
		}
		return unknown
	})
}

func (l *linker) isTypeOperand(file resolve.FileID, id facts.ExprID) bool {
	kind := l.eval(file, id).kind
	return kind == kindNone || kind == kindClass || kind == kindType
}
