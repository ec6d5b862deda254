package java

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// linker reports the links of one file.
type linker struct {
	*evaluator
	out *resolve.Links
	// calledOwners holds the types that each symbol is known to call.
	calledOwners map[calledOwner]bool
}

// Link reports a file's imports, calls, dispatch relations and references.
func (r *resolver) Link(file resolve.FileID, out *resolve.Links) {
	u := r.units[file]
	if r.shelf != nil {
		r.shelf.complete(u)
	}
	l := linker{evaluator: reader{r, out.Reads}.newEvaluator(u), out: out, calledOwners: map[calledOwner]bool{}}
	out.Package, out.Artifact = u.pkg, u.module.artifact
	out.HoldsTests = u.isTest || slices.ContainsFunc(u.Imports, func(imported facts.Import) bool {
		name := u.Str(imported.Path) + "."
		return strings.HasPrefix(name, "org.junit.") || strings.HasPrefix(name, "org.testng.") || strings.HasPrefix(name, "junit.framework.")
	})
	l.reportImports()
	l.reportDeclarations()
	// Inner expressions come first, so that long chains need no deep recursion.
	for _, site := range u.Calls {
		l.reportCall(site, l.callAt(site.Expr))
	}
	for _, c := range u.classes {
		l.reportDispatch(c)
	}
	l.reportWeb()
}

func (l *linker) reportCall(site facts.Site, c *call) {
	e := &l.unit.Exprs[site.Expr]
	if e.Kind == facts.New && c.created.is(kindClass) && c.created.class.decl.Kind == facts.Enum {
		l.reportEnumConstant(site, c)
		return
	}
	reported := resolve.Call{Owner: site.Owner, Line: site.Line, Name: l.unit.Str(e.Name), Binding: c.binding}
	constructs := e.Kind == facts.New || e.Kind == delegate || reported.Name == "new"
	if constructs {
		reported.Name = l.constructedName(e, c.created)
	}
	switch c.binding {
	case resolve.Exact, resolve.Inferred:
		// No edge ends at what a library or the compiler supplies.
		if reported.Target = c.target(c.chosen.method, e); !reported.Target.Exists() {
			reported.Binding = resolve.External
		}
	case resolve.Ambiguous:
		if reported.Candidates = c.candidates(e); len(reported.Candidates) == 0 {
			reported.Binding = resolve.External
		}
	case resolve.Unbound:
		if !constructs && !l.isMethodName(reported.Name) {
			reported.Binding = resolve.External
		}
	}
	l.out.Calls = append(l.out.Calls, reported)
	if !constructs {
		l.referToOwner(site, c)
	} else if e.Kind != delegate {
		l.refer("instantiates", site.Owner, site.Line, c.created)
	}
}

// reportEnumConstant keeps a constant's constructor as a candidate. The source
// spells out no call, so there is no edge, but the constructor has its callers.
func (l *linker) reportEnumConstant(site facts.Site, c *call) {
	reported, fitting := resolve.Call{Owner: site.Owner, Line: site.Line, Name: c.created.class.name, Binding: resolve.Ambiguous}, c.rivals
	if len(fitting) == 0 {
		fitting = []candidate{c.chosen}
	}
	for _, m := range fitting {
		if m.method != nil && m.isListed() {
			reported.Candidates = append(reported.Candidates, m.symbol())
		}
	}
	if len(reported.Candidates) > 0 {
		l.out.Calls = append(l.out.Calls, reported)
	}
}

func (l *linker) constructedName(e *facts.Expr, created *jtype) string {
	switch {
	case created.is(kindClass):
		return created.class.name
	case created != nil && created.name != "":
		return simpleName(created.name)
	case e.Kind == facts.New:
		return l.unit.Str(l.unit.Exprs[e.X].Name)
	}
	return l.unit.Str(e.Name)
}

// target returns where an edge to a method ends: at the class, for a "new"
// expression whose constructor the source does not spell out.
func (c *call) target(m *method, e *facts.Expr) resolve.Symbol {
	switch {
	case m != nil && m.isListed():
		return m.symbol()
	case e.Kind == facts.New && c.created.is(kindClass) && c.created.class.isListed():
		return c.created.class.symbol()
	}
	return resolve.Symbol{}
}

func (c *call) candidates(e *facts.Expr) (symbols []resolve.Symbol) {
	if c.created.is(kindContested) {
		return rivalClasses(c.created)
	}
	for _, rival := range c.rivals {
		if symbol := c.target(rival.method, e); symbol.Exists() {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}

func rivalClasses(contested *jtype) (symbols []resolve.Symbol) {
	for _, rival := range contested.args {
		symbols = append(symbols, rival.class.symbol())
	}
	return symbols
}

func (l *linker) reportDispatch(c *class) {
	for _, super := range c.supers {
		if super.is(kindClass) && super.class.isListed() && !super.class.isObject && c.isListed() {
			kind := resolve.Extends
			if super.class.isInterface() && !c.isInterface() {
				kind = resolve.Implements
			}
			l.out.Dispatch = append(l.out.Dispatch, resolve.Dispatch{Type: kind, From: c.symbol(), To: super.class.symbol()})
		}
	}
	if !slices.ContainsFunc(c.ancestors, isProjectClass) {
		return
	}
	for _, m := range l.signed(c).routines {
		if m.decl.Kind == facts.Method && m.isListed() && !m.decl.Is(facts.Static|facts.Private) {
			l.reportOverridden(c, candidate{m, c.self})
		}
	}
	if !c.isInterface() {
		l.reportInheritedImplementations(c)
	}
}

func isProjectClass(t *jtype) bool { return t.is(kindClass) && !t.class.unit.isLibrary() }

// reportOverridden ties a method to the nearest one that it overrides on each path.
func (l *linker) reportOverridden(c *class, m candidate) {
	var buffer [4]*method
	overridden, name := buffer[:0], l.unit.Str(m.decl.Name)
	for _, ancestor := range c.ancestors {
		if !isProjectClass(ancestor) {
			continue
		}
		for other := ancestor.class.methods[name]; other != nil; other = other.next {
			if other.isListed() && !other.isStatic() && other.isInheritedBy(c) && sameSignature(m, candidate{other, ancestor}) {
				overridden = append(overridden, other)
			}
		}
	}
	for _, other := range overridden {
		if !slices.ContainsFunc(overridden, func(nearer *method) bool { return nearer != other && nearer.outer.inherits(other.outer) }) {
			l.out.Dispatch = append(l.out.Dispatch, resolve.Dispatch{Type: resolve.Overrides, From: m.symbol(), To: other.symbol()})
		}
	}
}

// reportInheritedImplementations finds a superclass's methods that implement
// an interface which only the subclass names.
func (l *linker) reportInheritedImplementations(c *class) {
	super := c.superclass()
	if !isProjectClass(super) {
		return
	}
	for _, ancestor := range c.ancestors {
		if !isProjectClass(ancestor) || super.class.inherits(ancestor.class) {
			continue
		}
		for _, wanted := range ancestor.class.routines {
			if wanted.decl.Is(facts.Static | facts.Private) {
				continue
			}
			for _, m := range l.appendMethods(nil, c.self, wanted.unit.Str(wanted.decl.Name)) {
				if m.outer != c && !m.outer.isInterface() && !m.outer.isObject && m.isListed() && sameSignature(m, candidate{wanted, ancestor}) {
					l.out.Dispatch = append(l.out.Dispatch, resolve.Dispatch{Type: resolve.Overrides, From: m.symbol(), To: wanted.symbol()})
				}
			}
		}
	}
}
