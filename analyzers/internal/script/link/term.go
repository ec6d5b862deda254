package link

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
)

// term is an expression as far as source gives its run-time value, where a
// value is only its type. It never changes once made.
type term struct {
	kind termKind
	// orAbsent marks a text or a literal that is the one option besides absent.
	orAbsent bool
	// text is the text with its holes, the name of what is opaque, or a library's
	// qualified name, such as "express#Router()" or "axios#.get".
	text string
	// The symbol is a function, a class, a namespace, or the variable through which an
	// object gets further fields. Its unit holds expr: an
	// object literal, markup, or the call that made a library's value.
	symbol
	expr  facts.ExprID
	scope *scope  // in which expr, or the function's body, is folded
	parts []*term // of an instance or a call's result, the arguments; of a router, the path of route()
	// from is what a library's value is a member or a result of, the receiver of
	// a method, the default of something opaque, or what a loop makes each verb of an object.
	from *term
	// typed is the type of something opaque, or a module.
	typed *value
	// open are the unbound parameters on which the term depends.
	open []openParam
	// setting names the environment variable or configuration key behind the start of a text.
	setting string
	pattern string // of something opaque: the regular expression that it is
	router  *serverRouter
	blank   string    // of an empty text: the name whose first value it is
	when    []premise // of a text: what holds where it is the value
}

type termKind uint8

const (
	opaqueTerm   termKind = iota
	absentTerm            // null, undefined, or a missing field or argument
	textTerm              // a string
	literalTerm           // a number or a boolean
	objectTerm            // the literal expr, or parts that are merged
	arrayTerm             // of parts
	functionTerm          // with the scope around it
	staticTerm            // a class, an enum, a namespace or a module
	instanceTerm          // of a class
	libraryTerm           // from outside the project
	markupTerm            // a JSX element
	choiceTerm            // one of parts

	// These exist only while a server starts.
	routerTerm     // a router or an application
	decorationTerm // a member of a Fastify instance, which any plugin may supply
	requestTerm    // the part of an anonymous request that text names
)

// openParam is a parameter with the name of the hole that it leaves.
type openParam struct {
	symbol
	hole   string
	isPath bool // it is all that follows a base URL
}

var (
	absent      = &term{kind: absentTerm}
	unknownTerm = &term{}
)

func instanceOf(class symbol) *term { return &term{kind: instanceTerm, symbol: class} }

func arrayOf(items ...*term) *term { return &term{kind: arrayTerm, parts: items} }

func libraryValue(name string, from *term, arguments []*term) *term {
	return &term{kind: libraryTerm, text: name, from: from, parts: arguments}
}

func textOf(text string) *term { return &term{kind: textTerm, text: text} }

// opaque returns an unknown value that is computed from the sources.
func opaque(name string, sources ...*term) *term {
	t := &term{text: name}
	for _, source := range sources {
		for _, option := range source.options() {
			for _, param := range option.open {
				if renamed := (openParam{symbol: param.symbol, hole: name}); len(t.open) < maxOptions && !slices.Contains(t.open, renamed) {
					t.open = append(t.open, renamed)
				}
			}
		}
	}
	return t
}

// The limits on the options of a choice, and on the length of a text.
const (
	maxOptions    = 16
	maxTextLength = 2048
)

// choice makes a flat choice without repeats. Absent stays only if it is alone.
func choice(terms ...*term) *term {
	var parts []*term
	for _, t := range terms {
		for _, option := range t.options() {
			if option.kind == routerTerm {
				return option
			}
			if option.kind == absentTerm {
				continue
			}
			if at := slices.IndexFunc(parts, option.equals); at < 0 {
				parts = append(parts, option)
			} else if len(parts[at].when) > 0 {
				parts[at] = parts[at].withPremises(sharedPremises(parts[at], option))
			}
		}
	}
	switch {
	case len(parts) == 0:
		return absent
	case len(parts) == 1 && (parts[0].kind == textTerm || parts[0].kind == literalTerm) &&
		slices.ContainsFunc(terms, func(t *term) bool { return t == absent || t.orAbsent }):
		optional := *parts[0]
		optional.orAbsent, optional.when = true, nil
		return &optional
	case len(parts) == 1:
		return parts[0]
	case len(parts) > maxOptions:
		parts = append(parts[:maxOptions-1], opaque(""))
	}
	return &term{kind: choiceTerm, parts: parts}
}

func (t *term) equals(other *term) bool {
	return t == other || t.kind == other.kind && t.text == other.text && t.symbol == other.symbol && t.expr == other.expr &&
		t.scope == other.scope && t.from == other.from && t.typed == other.typed &&
		slices.Equal(t.parts, other.parts) && slices.Equal(t.open, other.open)
}

// options returns the parts of a choice, or else the term itself.
func (t *term) options() []*term {
	if t.kind == choiceTerm {
		return t.parts
	}
	return []*term{t}
}

func (t *term) mapOptions(change func(*term) *term) *term {
	if t.kind != choiceTerm {
		return change(t)
	}
	results := make([]*term, len(t.parts))
	for i, part := range t.parts {
		results[i] = change(part)
	}
	return choice(results...)
}

// spelled returns one option as text, with a hole of package urls if it is none.
func (t *term) spelled() string {
	if t.kind == textTerm || t.kind == literalTerm {
		return t.text
	}
	return urls.Hole(t.lastName())
}

// optionalText spells a value that may be left out.
func (t *term) optionalText() string {
	if t == absent {
		return ""
	}
	return t.spelled()
}

// lastName returns the end of a library's name: "get" for "m#a.get()".
func (t *term) lastName() string {
	name := strings.TrimRight(t.text, "()")
	return name[strings.LastIndexAny(name, ".#")+1:]
}

func (t *term) isLibrary(name string) bool { return t.kind == libraryTerm && t.text == name }

// isClass also holds for an enum or a namespace.
func (t *term) isClass() bool { return t.kind == staticTerm && t.decl != 0 }

func (t *term) isModule() bool { return t.kind == staticTerm && t.typed != nil }

func (t *term) paramCount() int {
	if t.kind != functionTerm {
		return 0
	}
	return len(t.DeclList(t.get().Params))
}

// flatten spreads nested arrays, and the choices too if they are all wanted.
func flatten(choices bool, terms ...*term) (flat []*term) {
	steps := 0
	var add func(terms []*term)
	add = func(terms []*term) {
		for _, t := range terms {
			switch steps++; {
			case steps > 2*maxItems:
				return
			case t.kind == arrayTerm || t.kind == choiceTerm && choices:
				add(t.parts)
			case t != absent:
				flat = append(flat, t)
			}
		}
	}
	add(terms)
	return flat
}

// texts returns each text that a term can be, with holes. Absent has none.
func (t *term) texts() (texts []string) {
	for _, option := range t.options() {
		if option.kind != absentTerm {
			texts = append(texts, option.spelled())
		}
	}
	return texts
}

// constant returns the one text that a term is, if that has no hole.
func (t *term) constant() (string, bool) {
	if (t.kind == textTerm || t.kind == literalTerm) && !urls.HasHole(t.text) {
		return t.text, true
	}
	return "", false
}

// orDefault returns what "a || b" gives if its unknown a is not set.
func (t *term) orDefault() *term {
	if t.kind == opaqueTerm && t.from != nil {
		return t.from
	}
	return t
}

// origin returns the qualified name of a library's value, or of the library's
// type that something opaque is declared with.
func (t *term) origin() string {
	switch {
	case t.kind == libraryTerm:
		return t.text
	case t.kind == opaqueTerm && t.typed != nil && t.typed.kind == isExternal:
		return t.typed.text
	}
	return ""
}

var secretEndings = strings.Fields("token secret password passwd apikey api_key accesskey access_key appkey app_key privatekey private_key")

func isSecretName(name string) bool {
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.EqualFold(name[max(0, len(name)-len(ending)):], ending) })
}

// withoutSecret hides the text that a credential's name holds, since some APIs take it in the path.
func withoutSecret(t *term, name string) *term {
	if t.kind == textTerm && !strings.ContainsAny(t.text, "/ ") && isSecretName(name) && !isAuthHeader(t.text) {
		return opaque(name)
	}
	return t
}

// concat joins terms as text, in each combination of their options.
func concat(terms ...*term) *term {
	joined := textOf("")
	for _, next := range terms {
		if len(joined.options())*len(next.options()) > maxOptions {
			next = opaque("", next)
		}
		joined = combined(joined, next, func(left, right *term) *term {
			switch {
			case next.kind == choiceTerm && strings.Contains(left.text, "?"):
				right = next.parts[0] // what follows a query's start cannot change the path
			case right.blank != "" && strings.HasSuffix(left.text, "/") && hasWords(left.text):
				right = opaque(right.blank)
			}
			if len(left.text)+len(right.text) > maxTextLength {
				right = opaque("")
			}
			open := slices.Concat(left.open, right.open)
			return &term{kind: textTerm, text: left.spelled() + right.spelled(), open: open[:min(len(open), maxOptions)], setting: settingOf(left, right)}
		})
	}
	return joined
}

// settingOf returns the setting behind the start of two pieces of a URL.
func settingOf(left, right *term) string {
	if left.setting == "" && (left.text == "" || strings.HasSuffix(left.text, "//") || strings.HasSuffix(left.text, ":")) {
		return right.setting
	}
	return left.setting
}
