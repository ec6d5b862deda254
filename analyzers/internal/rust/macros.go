package rust

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// maxExpansions bounds the macros that are followed inside each other.
const maxExpansions = 6

// macroType returns the type of a macro call.
func (l *linker) macroType(file *source, name string, args []facts.ExprID) (t *ty) {
	rules := l.rulesOf(file.crate, name)
	if rules == nil {
		return l.libraryMacroType(file, name, args)
	}
	for _, rule := range rules[:min(len(rules), maxTwins)] {
		switch decl := rule.decl(); {
		case decl.Is(facts.Variadic):
			return t // it may be the rule that matches, unless an earlier one does
		case len(rule.src.DeclList(decl.Params)) == len(args):
			// Any rule of that length may be the one, also that of a namesake.
			result := l.ruleType(file, rule, args)
			if result == nil {
				return nil
			}
			t = merge(t, result)
		}
	}
	return t
}

type macroKey struct {
	crate *crate
	name  string
}

func (x *implIndex) addMacroRule(rule symbol) {
	key := macroKey{rule.src.crate, rule.name()}
	if x.macroRules[key] == nil {
		x.macroCrates[key.name] = append(x.macroCrates[key.name], key.crate)
	}
	x.macroRules[key] = append(x.macroRules[key], rule)
}

// rulesFor prefers a crate's own macros to those of its dependencies.
func (x *implIndex) rulesFor(from *crate, name string) []symbol {
	rules := x.macroRules[macroKey{from, name}]
	if rules == nil && from.pkg != nil {
		for _, other := range x.macroCrates[name] {
			if slices.Contains(from.pkg.libraries, other) {
				rules = append(rules, x.macroRules[macroKey{other, name}]...)
			}
		}
	}
	return rules
}

// ruleType works out a rule's body for the types of one call's arguments.
func (l *linker) ruleType(file *source, rule symbol, args []facts.ExprID) *ty {
	outer := l.frame
	if outer.expansions == maxExpansions {
		return nil
	}
	inner := frame{
		file: rule.src, expansions: outer.expansions + 1,
		sparse: map[facts.ExprID]*valueSlot{}, callees: map[facts.ExprID]*callee{},
	}
	for i, param := range rule.src.DeclList(rule.decl().Params) {
		inner.arguments = append(inner.arguments, bound{symbol{rule.src, param}, l.typeOf(file, args[i])})
	}
	l.frame = inner
	t := l.typeOf(rule.src, rule.decl().Value)
	l.frame = outer
	return t
}

func (l *linker) libraryMacroType(file *source, name string, args []facts.ExprID) *ty {
	switch name {
	case "vec", "smallvec":
		// The length in vec![item; n] is among the arguments.
		if len(args) == 2 || slices.Contains(args, 0) {
			args = args[:1]
		}
		return namedType(l.std.vec, l.commonType(file, args))
	case "dbg", "pin":
		if len(args) == 1 {
			return l.typeOf(file, args[0])
		}
	case "join", "try_join":
		outputs := make([]*ty, len(args))
		for i, arg := range args {
			if outputs[i] = l.unaryType(opAwait, l.typeOf(file, arg)); name == "try_join" {
				outputs[i] = l.unaryType(opTry, outputs[i])
			}
		}
		if name == "try_join" {
			return namedType(l.std.result, unitType.withArgs(outputs...), nil)
		}
		return unitType.withArgs(outputs...)
	case "ready":
		if len(args) == 1 && l.typeOf(file, args[0]).isNamed(l.std.poll) {
			return l.typeOf(file, args[0]).arg(0)
		}
	case "concat", "env", "include_str", "stringify":
		return namedType(l.std.str)
	}
	return nil
}
