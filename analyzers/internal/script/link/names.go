package link

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

// place is where a name leads: a declaration, an expression of a unit, a bare
// value, or one of several places. The zero value is nowhere.
type place struct {
	symbol
	expr  facts.ExprID
	value *value
	env   *env
	anyOf []place
}

func (p place) exists() bool { return p.unit != nil || p.value != nil || p.anyOf != nil }

// isDeclared reports whether source shows the place, which is then more than a guess.
func (p place) isDeclared() bool { return p.unit != nil || p.anyOf != nil }

func (e *evaluator) valueAt(p place) *value {
	switch {
	case p.value != nil:
		return p.value
	case p.decl != 0:
		return e.substitute(e.valueOf(p.symbol), p.env)
	case p.unit != nil:
		return e.substitute(e.eval(p.unit, p.expr), p.env)
	case p.anyOf != nil:
		values := make([]*value, len(p.anyOf))
		for i, choice := range p.anyOf {
			values[i] = e.valueAt(choice)
		}
		return combine(isUnion, values...)
	}
	return unknown
}

// locate returns the place that an expression names, without following it further.
func (e *evaluator) locate(u *unit, id facts.ExprID, meaning model.Meaning) place {
	switch x := &u.Exprs[id]; x.Kind {
	case facts.Ident:
		if x.Decl == 0 {
			return e.global(u, u.Str(x.Name), meaning)
		}
		if decl := &u.Decls[x.Decl]; decl.Is(model.Member) {
			if found := u.declared(decl.Parent, u.Str(decl.Name), meaning); found.exists() {
				return found
			}
		}
		return place{symbol: symbol{u, x.Decl}}
	case model.ImportedName:
		return e.exportOf(e.eval(u, x.X), u.Str(x.Name), meaning)
	case facts.Member:
		if meaning == model.Value {
			of := e.eval(u, x.X)
			if added := e.addedMember(u, of, u.Str(x.Name)); added.exists() {
				return added
			}
			return e.member(of, u.Str(x.Name))
		}
		return e.within(e.resolved(u, x.X, model.Space), u.Str(x.Name), meaning)
	}
	return place{symbol: symbol{unit: u}, expr: id}
}

// declared returns the declaration of a name in a file or a namespace. A
// namespace or an import stands back behind a namesake of the same meaning.
func (u *unit) declared(parent facts.DeclID, name string, meaning model.Meaning) (found place) {
	for id := u.members[memberKey{parent, name}]; id != 0; id = u.next[id] {
		if decl := &u.Decls[id]; model.MeaningOf(decl)&meaning != 0 {
			if decl.Kind != facts.Namespace && decl.Kind != facts.Imported {
				return place{symbol: symbol{u, id}}
			}
			if found.decl == 0 || decl.Kind == facts.Namespace && meaning == model.Space {
				found.symbol = symbol{u, id}
			}
		}
	}
	return found
}

// within looks a type or a namespace up in a namespace or a module.
func (e *evaluator) within(space place, name string, meaning model.Meaning) place {
	if space.decl != 0 {
		if space.get().Kind == facts.Enum {
			return space
		}
		if found := space.declared(space.decl, name, meaning); found.exists() || meaning&model.Value == 0 {
			return found
		}
	}
	return e.exportOf(e.valueAt(space), name, meaning)
}

type followKey struct {
	exprKey
	meaning model.Meaning
}

// resolved locates a name and follows it through all imports.
func (e *evaluator) resolved(u *unit, id facts.ExprID, meaning model.Meaning) place {
	if x := &u.Exprs[id]; x.Kind == facts.Ident && u.Decls[x.Decl].Kind == facts.TypeParam {
		return place{symbol: symbol{u, x.Decl}}
	}
	key := followKey{exprKey{u, id}, meaning}
	found, known := e.followed[key]
	if !known && e.enter() {
		e.followed[key] = place{}
		found = e.follow(e.locate(u, id, meaning), meaning)
		e.followed[key] = found
		e.leave()
	}
	return found
}

// follow passes imports and exported names, up to the definition.
func (e *evaluator) follow(p place, meaning model.Meaning) place {
	switch {
	case p.decl != 0 && p.get().Kind == facts.Imported:
		return e.resolved(p.unit, p.get().Value, meaning)
	case p.decl != 0 || p.unit == nil || p.env != nil:
	case p.Exprs[p.expr].Kind == model.Module:
		module := e.eval(p.unit, p.expr)
		if module.kind == isModule && module.op == model.AsRequired && module.exports[model.WholeModule] != 0 {
			return e.resolved(module.unit, module.exports[model.WholeModule], meaning)
		}
		return place{value: module}
	case model.IsName(p.File, p.expr):
		return e.resolved(p.unit, p.expr, meaning)
	}
	return p
}

// module returns the value of the module at a specifier.
func (e *evaluator) module(u *unit, specifier facts.Str, how uint16) *value {
	target := u
	if specifier != 0 {
		if u != e.asker {
			e.reads.Entry(u.importKey(specifier))
		}
		switch to, known := u.modules[specifier]; {
		case to.external:
			return external(strings.TrimPrefix(u.Str(specifier), "node:"), "#", 0)
		case !known || e.placeOf(to.file) < 0:
			return unknown
		default:
			target = e.visit(to.file)
		}
	}
	return &value{kind: isModule, op: how, symbol: symbol{unit: target}}
}

// exportOf returns an export of a module, or a member of any other value.
func (e *evaluator) exportOf(module *value, name string, meaning model.Meaning) place {
	if module.kind == isExternal {
		return e.externalMember(module, name, meaning)
	}
	if module.kind != isModule {
		return e.member(module, name)
	}
	if !e.enter() {
		return place{}
	}
	defer e.leave()
	u := module.unit
	if found := u.ownExport(name, meaning); found.exists() {
		return found
	}
	if whole := u.exports[model.WholeModule]; whole != 0 {
		return e.commonExport(u, whole, name, meaning)
	}
	if name == "default" {
		// The default import of a CommonJS module is all its exports.
		if strings.HasSuffix(u.path, ".vue") || strings.HasSuffix(u.path, ".svelte") {
			return place{}
		}
		return place{value: module}
	}
	if len(u.exportAll) == 0 {
		return place{}
	}
	return e.starredExport(u, name, meaning)
}

func (u *unit) ownExport(name string, meaning model.Meaning) place {
	found := u.declared(0, name, meaning)
	// A declaration file exports all that it declares.
	if found.decl != 0 && (found.get().Is(facts.Exported) ||
		found.get().Kind != facts.Imported && u.exports == nil && u.isDeclarationFile()) {
		return found
	}
	if exported, ok := u.exports[name]; ok {
		return place{symbol: symbol{unit: u}, expr: exported}
	}
	return place{}
}

// commonExport looks into what "module.exports =" or "export =" exports.
func (e *evaluator) commonExport(u *unit, whole facts.ExprID, name string, meaning model.Meaning) place {
	var found place
	if meaning&model.Value == 0 {
		found = e.within(e.resolved(u, whole, model.Space), name, meaning)
	} else {
		found = e.member(e.eval(u, whole), name)
	}
	if name == "default" && !found.isDeclared() {
		return place{symbol: symbol{unit: u}, expr: whole}
	}
	return found
}

// externalMember returns a member of something outside the project, under its
// qualified name.
func (e *evaluator) externalMember(of *value, name string, meaning model.Meaning) place {
	library, isModule := strings.CutSuffix(of.text, "#")
	switch {
	case !isModule && len(of.parts) > 0:
		return place{value: &value{kind: isExternal, op: of.op, text: of.text + "." + name, parts: of.parts[:0]}}
	case !isModule && of.parts != nil:
		// A property of a generic type may be of one of its type arguments.
		return place{value: external(of.text, "."+name, mayBeOwn)}
	case !isModule:
		return place{value: external(of.text, "."+name, of.op)}
	case name == "default":
		return place{value: of}
	case meaning == model.Type && (library == "typebox" || library == "@sinclair/typebox"):
		// Its ReturnType, Partial and the like are values alone, which hide no global type.
		if found := e.builtins.declared(0, name, meaning); found.exists() {
			return found
		}
	}
	for _, block := range e.builtins.ambient {
		if e.builtins.Name(block) == library {
			if found := e.builtins.declared(block, name, meaning); found.exists() {
				return found
			}
		}
	}
	return place{value: external(of.text, name, 0)}
}

// global binds a name that its file does not declare.
func (e *evaluator) global(u *unit, name string, meaning model.Meaning) place {
	if found := e.builtins.declared(0, name, meaning); found.exists() {
		return found
	}
	if name == "window" && meaning == model.Value {
		if extended := e.global(u, "Window", model.Type); extended.decl != 0 {
			return place{value: instance(extended.symbol)}
		}
	}
	if name == "React" {
		return place{value: external("react", "#", 0)}
	}
	var found []place
	for _, one := range e.offered(globalTable, u, name, maxParts) {
		s := symbol{one.unit, one.decl}
		if model.MeaningOf(s.get())&meaning != 0 && (s.get().Kind == facts.Namespace || meaning != model.Value || !runtimeGlobals[name]) && !slices.ContainsFunc(found, func(p place) bool { return p.unit == s.unit }) {
			found = append(found, place{symbol: s})
		}
	}
	switch {
	case len(found) > 1 && meaning == model.Value:
		return place{anyOf: found}
	case len(found) > 0:
		return found[0]
	case meaning&model.Value == 0 || runtimeGlobals[name]:
		// Code that compiles has its other types from the runtime or a library.
		return place{value: external(name, "", 0)}
	}
	return place{}
}

// runtimeGlobals are the values that the language, browsers, Node and test
// runners declare, besides those of builtins.d.ts.
var runtimeGlobals = wordSet(`AbortController AbortSignal AggregateError ArrayBuffer Atomics Audio BigInt BigInt64Array
	Blob Boolean BroadcastChannel Buffer Bun CustomEvent DOMException DOMParser DataView Date Deno Element Error EvalError
	Event EventSource EventTarget File FileReader FinalizationRegistry Float32Array Float64Array FormData Function
	HTMLElement Headers Image Int16Array Int32Array Int8Array IntersectionObserver Intl JSON Math MessageChannel
	MutationObserver Number RangeError ReadableStream ReferenceError Reflect RegExp Request ResizeObserver Response
	SharedArrayBuffer String Symbol SyntaxError TextDecoder TextEncoder TransformStream TypeError URIError URL
	URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakSet WebAssembly WebSocket Worker
	WritableStream XMLHttpRequest alert atob btoa caches cancelAnimationFrame clearImmediate clearInterval clearTimeout
	confirm console crypto customElements decodeURI decodeURIComponent document encodeURI encodeURIComponent escape eval
	fetch getComputedStyle history indexedDB isFinite isNaN localStorage location matchMedia navigator parseFloat
	parseInt performance process prompt queueMicrotask requestAnimationFrame require sessionStorage setImmediate
	setInterval setTimeout structuredClone unescape
	after afterAll afterEach before beforeAll beforeEach describe expect it jest test vi
	defineEmits defineExpose defineModel defineOptions defineProps withDefaults $derived $effect $props $state`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
