package java

import (
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

func (l *linker) reportImports() {
	for i, imported := range l.unit.Imports {
		if imported.Flags&requiresModule != 0 {
			continue
		}
		reported := resolve.Import{Type: "imports_external", Name: l.unit.Str(imported.Path), Target: resolve.NoFile, Line: imported.Line}
		if imported.Flags&importOnDemand != 0 {
			reported.Name += ".*"
		}
		t := l.unit.imports.resolved[i]
		switch {
		case isProjectClass(t):
			reported.Type, reported.Target = "imports_internal", t.class.unit.id
		case t.is(kindContested):
			reported.Type = "imports_internal"
		case t.is(kindPackage) && l.reportPackageImport(reported, t.name):
			continue
		}
		l.out.Imports = append(l.out.Imports, reported)
		if imported.Flags&importStatic != 0 {
			l.refer("static_import", 0, imported.Line, t)
		} else {
			l.refer("imports_type", 0, imported.Line, t)
		}
	}
}

// reportPackageImport ties "import p.*" to the files of p whose classes the file
// names. It reports false if the package is not the project's.
func (l *linker) reportPackageImport(reported resolve.Import, pkg string) bool {
	reported.Type = "imports_internal"
	before := len(l.out.Imports)
	l.reads.Entry(resolve.KeyOf(packageTable, pkg))
	classes := l.packages[pkg]
	if l.shelf != nil {
		classes = l.shelf.namesIn(pkg)
	}
	for i := 0; i < len(l.unit.Exprs) && len(classes) > 0; i++ {
		e := &l.unit.Exprs[i]
		if e.Kind != typeName && e.Kind != freeName || classes[l.unit.Str(e.Name)] == nil {
			continue
		}
		if found := l.evaluate(facts.ExprID(i)); found.isName && isProjectClass(found.typ) && found.typ.class.unit.pkg == pkg {
			reported.Target = found.typ.class.unit.id
			l.out.Imports = append(l.out.Imports, reported)
		}
	}
	if len(l.out.Imports) > before {
		return true
	}
	for name := range classes {
		if isProjectClass(l.visibleClass(l.unit, pkg, name, true)) {
			l.out.Imports = append(l.out.Imports, reported)
			return true
		}
	}
	return false
}

func (l *linker) reportDeclarations() {
	u := l.unit
	for i := range u.Decls {
		id, decl := facts.DeclID(i), &u.Decls[i]
		if decl.Is(facts.Synthetic) {
			continue
		}
		for _, annotation := range u.ExprList(decl.Annotations) {
			e := &u.Exprs[annotation]
			l.refer("annotation_type", id, uint32(e.Decl), l.typeOf(e.X))
		}
		switch {
		case decl.Kind == facts.Field && (u.Decls[decl.Parent].Kind != facts.Enum || u.Exprs[decl.Type].Kind != facts.Ident):
			l.refer("field_type", id, decl.Line, l.typeOf(decl.Type))
		case decl.Kind == facts.Method:
			l.refer("return_type", id, decl.Line, l.typeOf(decl.Type))
		case decl.Kind == facts.Param && u.Decls[decl.Parent].Kind != facts.Lambda:
			l.refer("parameter_type", id, decl.Line, l.typeOf(decl.Type))
		case decl.Kind.IsType() && decl.Name != 0:
			for at, super := range u.ExprList(decl.Supers) {
				kind := "implements_type"
				if decl.Kind == facts.Interface || at == 0 && decl.Is(hasSuperclass) {
					kind = "extends_type"
				}
				l.refer(kind, id, decl.Line, l.typeOf(super))
			}
		}
	}
}

// refer reports a use of a type. A declared type also refers to its arguments.
func (l *linker) refer(kind string, owner facts.DeclID, line uint32, t *jtype) {
	if t == nil {
		return
	}
	reference := resolve.Reference{Type: kind, Owner: owner, Line: line, Name: t.name}
	switch t.kind {
	case kindArray, kindWildcard:
		l.refer(kind, owner, line, t.elem)
		return
	case kindContested:
		reference.Candidates = rivalClasses(t)
	case kindClass:
		if t.class.isListed() {
			reference.Target = t.class.symbol()
		} else if t.class.unit.isLibrary() {
			reference.Name = t.class.qualifiedName()
		}
	case kindForeign:
	default:
		return
	}
	if name, inLang := strings.CutPrefix(reference.Name, "java.lang."); reference.Target.Exists() ||
		name != "" && (!inLang || startsWithPackage(name)) {
		l.out.References = append(l.out.References, reference)
	}
	if t.kind != kindContested && (kind == "field_type" || kind == "parameter_type" || kind == "return_type") {
		for _, arg := range t.args {
			l.refer(kind, owner, line, arg)
		}
	}
}

// calledOwner is a type whose methods a symbol calls.
type calledOwner struct {
	caller facts.DeclID
	class  *class
	name   string
}

// referToOwner reports the type that declares a called method, once for each
// caller and not for the caller's own type.
func (l *linker) referToOwner(site facts.Site, c *call) {
	owner := c.receiver.erased()
	if c.chosen.method != nil && len(c.rivals) == 0 {
		owner = c.chosen.outer.raw
	} else if isProjectClass(owner) {
		return
	}
	if owner == nil || owner.is(kindArray) {
		return
	}
	decls, caller := l.unit.Decls, site.Owner
	for caller != 0 && !decls[caller].Is(facts.Listed) {
		caller = decls[caller].Parent
	}
	if owner.is(kindClass) && owner.class.unit == l.unit {
		own := caller
		for own != 0 && (!decls[own].Kind.IsType() || decls[own].Name == 0) {
			own = decls[own].Parent
		}
		if own == owner.class.id {
			return
		}
	}
	if key := (calledOwner{caller, owner.class, owner.name}); !l.calledOwners[key] {
		l.calledOwners[key] = true
		l.refer("calls_method_owner", caller, site.Line, owner)
	}
}
