package python

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// classInfo is a class's place among its bases. A base is an instance of a class
// of the project, with type arguments in terms of parameters; or a library's
// object; or unknown.
type classInfo struct {
	bases []*value
	// order is the method resolution order, without the class itself.
	order      []*value
	parameters []*value
}

// maxAncestors bounds a class's order. The rest of a longer one is unknown.
const maxAncestors = 64

// isEmptyBase knows the bases that add nothing which a project's class could be asked for.
var isEmptyBase = wordSet("builtins.object abc.ABC typing.Generic typing.Protocol")

var cyclicClass = &classInfo{order: []*value{unknown}}

func (l *linker) class(symbol resolve.Symbol) *classInfo {
	if known := l.classes[symbol]; known != nil {
		return known
	}
	if l.depth >= maxDepth {
		return cyclicClass
	}
	l.classes[symbol] = cyclicClass
	l.depth++
	info := l.readBases(symbol)
	orders := make([][]*value, 0, len(info.bases)+1)
	for _, base := range info.bases {
		order := []*value{base}
		if base.kind == kindInstance {
			above := l.class(base.symbol)
			known := bindings{variables: above.parameters, values: base.args}
			for _, ancestor := range above.order {
				if ancestor.symbol != symbol {
					order = append(order, l.substitute(ancestor, &known))
				}
			}
		}
		orders = append(orders, order)
	}
	if len(orders) == 1 {
		info.order = orders[0]
	} else {
		info.order = linearize(append(orders, info.bases))
	}
	if len(info.order) > maxAncestors {
		info.order = append(info.order[:maxAncestors], unknown)
	}
	l.depth--
	l.classes[symbol] = info
	return info
}

func (l *linker) readBases(symbol resolve.Symbol) *classInfo {
	source, decl, info := l.facts(symbol.File), l.project.Decl(symbol), &classInfo{}
	for _, parameter := range source.DeclList(decl.TypeParams) {
		info.parameters = append(info.parameters, instanceOf(l.typeParameter(resolve.Symbol{File: symbol.File, Decl: parameter})))
	}
	var mentioned []*value
	for _, id := range source.ExprList(decl.Supers) {
		if source.Exprs[id].Kind == facts.Pair {
			continue
		}
		base := l.base(symbol.File, id)
		switch {
		case isEmptyBase(base.name):
			info.parameters = typeVariablesIn(base, info.parameters)
		case base.symbol != symbol && len(info.bases) <= maxAncestors:
			info.bases, mentioned = append(info.bases, base), typeVariablesIn(base, mentioned)
		}
	}
	if info.parameters == nil {
		info.parameters = mentioned
	}
	return info
}

func (l *linker) base(file resolve.FileID, id facts.ExprID) *value {
	written := l.eval(file, id)
	switch base := instanceOf(written); {
	case base.kind == kindInstance || base.isLibraryObject():
		return base
	case written.kind == kindExternal:
		return foreign(canonical(written.name))
	case written.kind == kindOpaque && written.of.kind == kindExternal:
		// A library made the class, as namedtuple and declarative_base do.
		return foreign(written.of.name)
	}
	return unknown
}

func sameBase(a, b *value) bool {
	return a.kind != kindUnknown && a.symbol == b.symbol && a.name == b.name
}

// linearize merges orders by C3. Where Python would refuse the class, the first order goes first.
func linearize(orders [][]*value) (merged []*value) {
	for len(merged) <= maxAncestors {
		if orders = slices.DeleteFunc(orders, func(order []*value) bool { return len(order) == 0 }); len(orders) == 0 {
			break
		}
		chosen := max(0, slices.IndexFunc(orders, func(candidate []*value) bool {
			return !slices.ContainsFunc(orders, func(order []*value) bool {
				return slices.ContainsFunc(order[1:], func(later *value) bool { return sameBase(candidate[0], later) })
			})
		}))
		next := orders[chosen][0]
		if !slices.ContainsFunc(merged, func(earlier *value) bool { return sameBase(next, earlier) }) {
			merged = append(merged, next)
		}
		for i, order := range orders {
			if i == chosen || sameBase(next, order[0]) {
				orders[i] = order[1:]
			}
		}
	}
	return merged
}

// derives reports whether a class is another, or inherits from it.
func (l *linker) derives(class, base resolve.Symbol) bool {
	return class == base || slices.ContainsFunc(l.class(class).order, func(v *value) bool { return v.symbol == base })
}

// inherits reports whether a class has a library's class with such a name among its bases.
func (l *linker) inherits(class resolve.Symbol, test func(name string) bool) bool {
	return slices.ContainsFunc(l.class(class).order, func(v *value) bool { return v.isLibraryObject() && test(v.name) })
}

// narrowed returns the alternatives of v that pass isinstance for one of the tested types.
func (l *linker) narrowed(v, tested *value) *value {
	return tested.each(func(wanted *value) *value {
		kept := v.each(func(alternative *value) *value {
			if l.isInstance(alternative, wanted) {
				return alternative
			}
			return nothing
		})
		switch {
		case kept != nothing && v.has((*value).isVague):
			return union(kept, wanted)
		case kept != nothing:
			return kept
		case wanted.kind == kindUnknown:
			return guess(v)
		case wanted.kind != kindInstance && v.kind == kindInstance:
			// A library's protocol or abstract class adds nothing to a known class.
			return v
		}
		return wanted
	})
}

func (l *linker) excluded(v, tested *value) *value {
	return v.eachMember(func(alternative *value) *value {
		if alternative.kind == kindArgument {
			return made(value{kind: kindArgument, symbol: alternative.symbol, of: l.excluded(alternative.of, tested)})
		}
		if tested.has(func(unwanted *value) bool { return l.isInstance(alternative, unwanted) }) {
			return nothing
		}
		return alternative
	})
}

func (l *linker) isInstance(v, of *value) bool {
	switch {
	case v.kind == kindInstance && of.kind == kindInstance:
		return l.derives(v.symbol, of.symbol)
	case v.kind == kindInstance && of.isLibraryObject():
		return l.inherits(v.symbol, func(name string) bool { return name == of.name })
	}
	return v.isLibraryObject() && of.isLibraryObject() && v.name == of.name
}

func (l *linker) reportBases(class resolve.Symbol, out *resolve.Links) {
	for _, base := range l.class(class).bases {
		if base.kind == kindInstance {
			out.Dispatch = append(out.Dispatch, resolve.Dispatch{Type: resolve.Extends, From: class, To: base.symbol})
		}
	}
	l.reportMixins(class, out)
}

// reportOverrides ties a method to the nearest one of its name along each base.
func (l *linker) reportOverrides(method resolve.Symbol, out *resolve.Links) {
	name := l.project.Name(method)
	if isPrivateName(name) || name == "__new__" || l.project.Decl(method).Is(isAccessor) {
		return
	}
	for _, base := range l.class(resolve.Symbol{File: method.File, Decl: l.project.Decl(method).Parent}).bases {
		if hidden := l.methodOf(base, name); hidden.Exists() {
			out.Dispatch = append(out.Dispatch, resolve.Dispatch{Type: resolve.Overrides, From: method, To: hidden})
		}
	}
}

// reportMixins ties the methods that a class takes from one base to those that they hide in a later base.
func (l *linker) reportMixins(class resolve.Symbol, out *resolve.Links) {
	bases := l.class(class).bases
	for i, mixin := range bases {
		if mixin.kind != kindInstance || !slices.ContainsFunc(bases[i+1:], func(v *value) bool { return v.kind == kindInstance }) {
			continue
		}
		source := l.facts(mixin.symbol.File)
		for _, id := range methodsIn(source.File, mixin.symbol.Decl) {
			method := resolve.Symbol{File: mixin.symbol.File, Decl: id}
			for _, later := range bases[i+1:] {
				hidden := l.methodOf(later, source.Name(id))
				if hidden.Exists() && !l.derives(l.ownerOf(hidden), mixin.symbol) {
					out.Dispatch = append(out.Dispatch, resolve.Dispatch{Type: resolve.Overrides, From: method, To: hidden})
				}
			}
		}
	}
}

// methodsIn returns the methods that a class declares, without accessors.
func methodsIn(source *facts.File, class facts.DeclID) (methods []facts.DeclID) {
	for id := class + 1; int(id) < len(source.Decls) && source.Decls[id].Line <= source.Decls[class].EndLine; id++ {
		if decl := &source.Decls[id]; decl.Kind == facts.Method && decl.Parent == class && !decl.Is(isAccessor) {
			methods = append(methods, id)
		}
	}
	return methods
}

func (l *linker) ownerOf(member resolve.Symbol) resolve.Symbol {
	return resolve.Symbol{File: member.File, Decl: l.project.Decl(member).Parent}
}

// methodOf returns the method of that name which a base declares or inherits.
func (l *linker) methodOf(base *value, name string) resolve.Symbol {
	if base.kind == kindInstance {
		if found := l.lookup(base.symbol, name, 0); found.field.Exists() {
			for v := range l.eval(found.field.File, l.project.Decl(found.field).Value).alternatives {
				if v.kind == kindFunction && l.project.Decl(v.symbol).Kind == facts.Method {
					return v.symbol
				}
			}
		}
	}
	return resolve.Symbol{}
}
