package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// tracer follows expressions to their origin, for the recognisers. Like the
// linker, it lives for one Link call.
type tracer struct {
	*linker
	out    *web.Findings
	terms  map[tracedAt]*term
	judged map[resolve.Symbol]bool // which functions turn a request away
	// judgedByCaller says which of them do so for who is asking, and strict is a tracer that ignores 403.
	judgedByCaller map[resolve.Symbol]bool
	strict         *tracer
	// called holds all callers of a function, and sampled a few.
	called, sampled map[resolve.Symbol][]invocation
	hooks           map[web.Auth]hook
	// nesting and steps bound the work for one expression.
	nesting, steps int
	// ignoresForbidden says that only a 401 or a login redirect counts as a refusal.
	ignoresForbidden bool
	// namesPaths says that Django's patterns are being read, so that reverse cannot ask for them.
	namesPaths bool
}

func newTracer(l *linker, out *web.Findings) *tracer {
	return &tracer{
		linker: l, out: out, terms: map[tracedAt]*term{}, hooks: map[web.Auth]hook{},
		judged: map[resolve.Symbol]bool{}, judgedByCaller: map[resolve.Symbol]bool{},
		called: map[resolve.Symbol][]invocation{}, sampled: map[resolve.Symbol][]invocation{},
	}
}

type tracedAt struct {
	place
	env *frame
}

const (
	maxNesting = 120
	maxSteps   = 4000
	maxFrames  = 8
)

func (t *tracer) trace(file resolve.FileID, id facts.ExprID, env *frame) *term {
	at := tracedAt{place{file, id}, env}
	if known := t.terms[at]; known != nil {
		return known
	}
	if t.nesting == 0 {
		t.steps = 0
	}
	if t.steps++; t.steps > maxSteps || t.nesting > maxNesting {
		return &term{}
	}
	t.terms[at] = &term{} // for a cycle
	t.nesting++
	found := t.traceNew(file, id, env)
	t.nesting--
	t.terms[at] = found
	return found
}

func (t *tracer) traceNew(file resolve.FileID, id facts.ExprID, env *frame) *term {
	source := t.facts(file)
	e := &source.Exprs[id]
	here := invocation{place{file, id}, source.ExprList(e.Args), env}
	switch e.Kind {
	case facts.Ident:
		return t.traceName(file, e, env)
	case facts.Member:
		return t.attribute(t.trace(file, e.X, env), source.Str(e.Name))
	case facts.Call:
		return t.invoke(t.trace(file, e.X, env), here)
	case facts.Annotation:
		if e.Args == 0 {
			return t.trace(file, e.X, env)
		}
		return t.invoke(t.trace(file, e.X, env), here)
	case facts.Func:
		if source.Decls[e.Decl].Kind == facts.Class {
			return &term{kind: termClass, symbol: resolve.Symbol{File: file, Decl: e.Decl}}
		}
		return &term{kind: termFunction, symbol: resolve.Symbol{File: file, Decl: e.Decl}, call: invocation{env: env}}
	case facts.This:
		return t.receiver(file, e, env)
	case facts.Super:
		return &term{name: "super", symbol: resolve.Symbol{File: file, Decl: e.Decl}, of: t.trace(file, e.X, env)}
	case facts.String:
		if e.Op == 0 {
			return textTerm(source.Str(e.Name))
		}
	case facts.Literal:
		return &term{kind: termLiteral, name: cmp.Or(source.Str(e.Name), "None")}
	case facts.Concat:
		return concatenate(t.traceAll(here)...)
	case facts.Either:
		if flag := &source.Exprs[e.X]; flag.Kind == facts.Ident && source.Decls[flag.Decl].Kind == facts.Param && env != nil {
			if given := t.trace(file, e.X, env); given.is("True") && !given.open.Exists() {
				return t.trace(file, here.args[0], env)
			} else if given.is("False") && !given.open.Exists() {
				return t.trace(file, here.args[1], env)
			}
		}
		return eitherTerm(t.traceAll(here)...)
	case facts.Binary:
		return t.operate(e.Op, t.traceAll(here))
	case facts.Array:
		return &term{kind: termList, call: here}
	case facts.Composite:
		return &term{kind: termDict, call: here}
	case facts.Index:
		return t.index(t.trace(file, e.X, env), here)
	case exprImport:
		return t.traceImport(file, int(e.Decl))
	case exprInherited:
		return t.freeName(file, source.Str(e.Name))
	case exprAssigned, exprNarrowed, exprExcluded, exprEntered, exprAwaited:
		return t.trace(file, e.X, env)
	case exprElement:
		return t.anyItem(t.trace(file, e.X, env))
	case exprItem:
		return t.itemAt(t.trace(file, e.X, env), int(e.Op))
	}
	return &term{}
}

func (t *tracer) traceAll(list invocation) []*term {
	terms := make([]*term, len(list.args))
	for i, id := range list.args {
		terms[i] = t.trace(list.file, id, list.env)
	}
	return terms
}

func (t *tracer) traceName(file resolve.FileID, e *facts.Expr, env *frame) *term {
	symbol := resolve.Symbol{File: file, Decl: e.Decl}
	switch decl := t.project.Decl(symbol); {
	case e.Decl == 0:
		return t.freeName(file, t.facts(file).Str(e.Name))
	case decl.Kind == facts.Param:
		return t.traceParameter(symbol, env)
	case e.X != 0:
		return t.orDeclared(t.trace(file, e.X, env), symbol)
	case decl.Parent == 0:
		env = nil
	}
	return t.traceVariable(symbol, env)
}

func (t *tracer) traceVariable(variable resolve.Symbol, env *frame) *term {
	return t.orDeclared(t.trace(variable.File, t.project.Decl(variable).Value, env), variable)
}

// orDeclared falls back on a variable's type and name where its value says nothing.
func (t *tracer) orDeclared(found *term, variable resolve.Symbol) *term {
	name, first := t.project.Name(variable), found.one()
	if first.kind == termText && isSecretName(name) {
		return &term{name: name}
	}
	if first.kind != termUnknown && !first.is("None") || first.isSetting {
		return found
	}
	typed := *t.instanceOfType(t.trace(variable.File, t.project.Decl(variable).Type, nil), 0)
	if typed.open = first.open; typed.kind == termUnknown {
		typed.name = name
	}
	return &typed
}

// instanceOfType returns some object of the class that an annotation spells.
func (t *tracer) instanceOfType(spelled *term, depth int) *term {
	switch spelled = spelled.one(); {
	case depth > maxFrames:
	case spelled.kind == termClass:
		return &term{kind: termInstance, symbol: spelled.symbol}
	case spelled.kind == termLibrary && !isStandardName(spelled.name):
		return &term{kind: termLibrary, name: spelled.name + "()", of: spelled}
	case spelled.kind == termOperator:
		return t.instanceOfType(spelled.parts[0], depth+1)
	case spelled.kind == termIndex && wrapsType(lastName(spelled.of.name)):
		return t.instanceOfType(t.arg(spelled.call, 0, ""), depth+1)
	}
	return &term{}
}

var wrapsType = wordSet("Annotated Optional Union Final ClassVar")

func (t *tracer) freeName(file resolve.FileID, name string) *term {
	if found := t.globalTerm(file, name); found != absent {
		return found
	}
	if v := t.inherited(file, name); v.kind == kindExternal {
		if isBuiltin(name) {
			return libraryTerm("builtins." + name)
		}
		return libraryTerm(v.name)
	}
	return &term{name: name}
}

// globalTerm returns a module's own or starred variable, or absent.
func (t *tracer) globalTerm(file resolve.FileID, name string) *term {
	for pending, at := []resolve.FileID{file}, 0; at < len(pending) && at < maxAncestors; at++ {
		if variable := t.declared(pending[at], 0, name); variable != 0 {
			return t.traceVariable(resolve.Symbol{File: pending[at], Decl: variable}, nil)
		}
		for _, star := range t.starsOf(pending[at]) {
			if next := star.file; next != resolve.NoFile && !slices.Contains(pending, next) {
				pending = append(pending, next)
			}
		}
	}
	return absent
}

func (t *tracer) traceImport(file resolve.FileID, index int) *term {
	source, target := t.facts(file), t.targetOf(file, index)
	switch v := t.imported(file, index); {
	case v.kind == kindModule:
		return &term{kind: termModule, module: v}
	case target.external:
		return libraryTerm(v.name)
	case target.file == resolve.NoFile:
		return &term{}
	}
	return t.attribute(&term{kind: termModule, module: moduleValue(target.module, "")}, source.Str(source.Imports[index].Name))
}

// attribute returns an attribute of a term.
func (t *tracer) attribute(object *term, name string) *term {
	found := absent
	switch object.kind {
	case termEither:
		return eachTerm(object, func(v *term) *term { return t.attribute(v, name) })
	case termModule:
		if inner := t.moduleMember(object.module, name); inner.kind == kindModule {
			return &term{kind: termModule, module: inner}
		}
		if file := object.module.symbol.File; file != resolve.NoFile {
			found = t.globalTerm(file, name)
		}
	case termClass, termInstance:
		found = t.classAttribute(object, object.symbol, name, 0)
	case termLibrary:
		if object.name == "django.conf.settings" {
			found = eitherTerm(t.djangoSetting(resolve.NoFile, name)...)
		} else if len(object.name) < facts.MaxStringLength {
			found = &term{kind: termLibrary, name: object.name + "." + name, of: object, open: object.open}
		}
	case termUnknown:
		if object.symbol.Exists() {
			found = t.classAttribute(object.of, object.symbol, name, 1)
		}
	}
	if found == absent {
		return &term{name: name, of: object}
	}
	return found
}

func eachTerm(v *term, change func(*term) *term) *term {
	var changed []*term
	for _, alternative := range v.alternatives() {
		changed = append(changed, change(alternative))
	}
	return eitherTerm(changed...)
}

// classAttribute searches a class's order from a place on. What the project does
// not declare is taken from the first base that a library gives.
func (t *tracer) classAttribute(receiver *term, class resolve.Symbol, name string, from int) *term {
	field := t.lookup(class, name, from).field
	if !field.Exists() {
		bases := t.libraryBases(class)
		if len(bases) == 0 {
			return absent
		}
		if receiver.kind == termInstance {
			return &term{kind: termLibrary, name: bases[0] + "()." + name, of: receiver}
		}
		return &term{kind: termLibrary, name: bases[0] + "." + name, of: receiver}
	}
	decl := t.project.Decl(field)
	if value := &t.facts(field.File).Exprs[decl.Value]; value.Kind == facts.Func && t.facts(field.File).Decls[value.Decl].Kind != facts.Class {
		method := &term{kind: termFunction, symbol: resolve.Symbol{File: field.File, Decl: value.Decl}, of: receiver}
		if t.project.Decl(method.symbol).Is(isProperty) {
			return t.invoke(method, invocation{env: receiver.call.env})
		}
		return method
	}
	// Dataclasses and settings classes take their fields as keywords.
	if decl.Type != 0 && decl.Is(isClassLevel) || decl.Value == 0 {
		if given := t.arg(receiver.call, -1, name); given != absent && !isSecretName(name) {
			return given
		}
	}
	env, _ := t.construction(receiver)
	return t.traceVariable(field, env)
}

// libraryBases returns the names of the libraries' classes in a class's order.
func (t *tracer) libraryBases(class resolve.Symbol) (names []string) {
	for _, base := range t.class(class).order {
		if base.isLibraryObject() {
			names = append(names, base.name)
		}
	}
	return names
}

// classesOf returns the names of the libraries' classes of which an object is an instance.
func (t *tracer) classesOf(object *term) []string {
	switch {
	case object.kind == termInstance:
		return t.libraryBases(object.symbol)
	case object.isResult():
		return []string{strings.TrimSuffix(object.name, "()")}
	}
	return nil
}

// shortName spells a library's class without the modules between: flask.Blueprint.
func shortName(qualified string) string {
	top, _, _ := strings.Cut(qualified, ".")
	return top + "." + lastName(qualified)
}

func (t *tracer) index(object *term, key invocation) *term {
	name := t.arg(key, 0, "").one()
	switch object = object.one(); {
	case name.kind == termText && !isSecretName(name.name) && t.entry(object, name.name) != absent:
		return t.entry(object, name.name)
	case name.kind == termText && lastName(object.name) == "config" && t.flaskSetting(name.name) != absent:
		return t.flaskSetting(name.name)
	case name.kind == termText && lastName(object.name) == "config" && !isSecretName(name.name) && t.assignedSetting(key.file, name.name) != absent:
		return t.assignedSetting(key.file, name.name)
	case name.kind == termText:
		return &term{name: name.name, isSetting: object.name == "os.environ"}
	case object.kind == termLibrary || object.kind == termClass:
		return &term{kind: termIndex, of: object, call: key}
	}
	return &term{}
}

// items returns the items of lists and of their sums, each once.
func (t *tracer) items(list *term) (found []*term) {
	seen := map[*term]bool{}
	var walk func(v *term, depth int)
	walk = func(v *term, depth int) {
		if seen[v] || v == absent || depth > maxNesting {
			return
		}
		seen[v] = true
		switch {
		case v.kind == termEither || v.kind == termOperator && v.name == "+":
			for _, part := range v.parts {
				walk(part, depth+1)
			}
		case v.kind == termList:
			for _, id := range v.call.args {
				if e := &t.facts(v.call.file).Exprs[id]; e.Kind == exprSplat {
					walk(t.trace(v.call.file, e.X, v.call.env), depth+1)
				} else {
					found = append(found, t.trace(v.call.file, id, v.call.env))
				}
			}
		case !v.is("None"):
			found = append(found, v)
		}
	}
	walk(list, 0)
	return found
}

func (t *tracer) anyItem(list *term) *term {
	if kind := list.one().kind; kind != termList && kind != termOperator {
		return &term{}
	}
	return &term{kind: termEither, parts: t.items(list)}
}

func (t *tracer) itemAt(tuples *term, position int) *term {
	return eachTerm(tuples, func(tuple *term) *term {
		if tuple.kind != termList || position >= len(tuple.call.args) {
			return &term{}
		}
		return t.arg(tuple.call, position, "")
	})
}

// entry returns what a dictionary holds under a key, or absent.
func (t *tracer) entry(dict *term, key string) *term {
	if dict = dict.one(); dict.kind != termDict && dict.kind != termRest {
		return absent
	}
	return t.arg(dict.call, -1, key)
}
