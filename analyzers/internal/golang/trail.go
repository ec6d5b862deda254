package golang

import (
	"bytes"
	"maps"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// The tables whose entries a file's linking records.
const (
	ofNames      = 'n' // a name in a package's scope
	ofMethods    = 'm' // the methods of one type
	ofImports    = 'i' // where one import of one file leads
	ofFiles      = 'f' // the files of a package
	ofInterfaces = 'I' // the interfaces that are filed under a method's name
	ofEdges      = 'e' // the packages that one imports
)

// anyEdge is changed with the imports of any package.
var anyEdge = entryKey(0, ofEdges, "")

func entryKey(owner resolve.Digest, table byte, name string) resolve.Key {
	return (owner + resolve.Digest(table)).Text(name).Key()
}

func packageIdentity(dir, clause string) resolve.Digest {
	return resolve.Digest(0).Text(dir).Text(clause)
}

func (n methodName) key() resolve.Key {
	if n.pkg == nil {
		return entryKey(0, ofInterfaces, n.name)
	}
	return entryKey(n.pkg.identity, ofInterfaces, n.name)
}

// lookUp returns a package's declarations of a name.
func (e *evaluator) lookUp(pkg *goPackage, name string) []symbol {
	return e.found(pkg, ofNames, name, e.opened(pkg).names[name])
}

// methodsOf returns the methods of a package-level type, sorted by name.
func (e *evaluator) methodsOf(pkg *goPackage, owner string) []symbol {
	e.found(pkg, ofMethods, owner, nil)
	return pkg.methods[owner]
}

// found records a look-up and what it found. Nothing else leads an evaluator into another file,
// but for the index of interfaces.
func (e *evaluator) found(pkg *goPackage, table byte, name string, declared []symbol) []symbol {
	if e.reads != nil && !pkg.isPrelude {
		e.reads.Entry(entryKey(pkg.identity, table, name))
		e.sees(declared)
	}
	return declared
}

func (e *evaluator) sees(declared []symbol) {
	for _, s := range declared {
		e.reads.Outline(s.File)
	}
}

// Differences implements resolve.Differ for the names that a package gains. Whoever
// found one that it loses has read the file's outline.
func (r *resolver) Differences(id fileID, before *facts.File) []resolve.Key {
	gained := r.declaredKeys(id, r.files[id].File)
	if before != nil {
		for key := range r.declaredKeys(id, before) {
			delete(gained, key)
		}
	}
	return slices.Collect(maps.Keys(gained))
}

func (r *resolver) declaredKeys(id fileID, version *facts.File) map[resolve.Key]bool {
	keys, pkg := map[resolve.Key]bool{}, packageIdentity(r.files[id].pkg.dir, version.Str(version.Package))
	for i := range version.Decls {
		if version.Decls[i].Is(inPackageScope) {
			keys[entryKey(pkg, ofNames, version.Name(facts.DeclID(i)))] = true
		}
	}
	return keys
}

// Describe implements resolve.Tracker.
func (r *resolver) Describe(id fileID, out *resolve.Offers) {
	if out.AreKept = r.patch != nil; out.AreKept {
		return
	}
	file := &r.files[id]
	pkg := file.pkg
	out.Shared, out.Own, out.Findings = file.oddQualifiers().Text(pkg.path), out.Own.Text(r.qualifiedPath(pkg)), r.surveyed[id]
	for _, imported := range file.imports {
		leadsTo := imported.digest()
		out.Own = out.Own.With(leadsTo)
		out.Add(entryKey(file.identity, ofImports, imported.path), leadsTo)
	}
	// The file that stands for a package depends on the names and builds of all.
	out.Add(entryKey(pkg.identity, ofFiles, ""), resolve.Digest(0).Text(file.Str(file.Constraint)).Flag(file.usesCgo()))
	methods := map[facts.Str]resolve.Digest{}
	for i := range file.Decls {
		if decl := &file.Decls[i]; decl.Owner != 0 && !decl.Is(inPackageScope) {
			methods[decl.Owner] += resolve.Digest(0).Text(file.Str(decl.Name))
		}
	}
	for owner, names := range methods {
		out.Add(entryKey(pkg.identity, ofMethods, r.withoutAlias(pkg, file.Str(owner))), names)
	}
	for _, iface := range file.interfaces {
		out.Add(iface.filedAs.key(), r.describeInterface(iface))
	}
	if id == pkg.files[0] {
		var edges resolve.Digest
		for _, imported := range pkg.imports {
			edges += imported.identity
		}
		out.Add(entryKey(pkg.identity, ofEdges, ""), edges)
		out.Add(anyEdge, edges)
	}
}

// digest tells where an import leads.
func (i *importee) digest() resolve.Digest {
	leadsTo := resolve.Digest(0).Flag(i.isMissing).Flag(i.isInferred)
	if i.pkg != nil {
		return leadsTo.With(i.pkg.identity)
	}
	return leadsTo
}

// oddQualifiers digests the imports that do not go by the name that their own line suggests.
func (f *sourceFile) oddQualifiers() (odd resolve.Digest) {
	for name, index := range f.qualifiers {
		if name != f.Str(f.Imports[index].Alias) && name != likelyName(f.imports[index].path) {
			odd += resolve.Digest(0).Text(name).Text(f.imports[index].path)
		}
	}
	for i, imported := range f.imports {
		if index, isBound := f.qualifiers[likelyName(imported.path)]; f.Imports[i].Alias == 0 && (!isBound || index != i) {
			odd += resolve.Digest(0).Text(imported.path)
		}
	}
	return odd
}

// describeInterface digests all that matching reads of an interface whose fingerprints are not open.
func (r *resolver) describeInterface(iface *indexedInterface) resolve.Digest {
	file := &r.files[iface.file]
	d := file.pkg.identity.Text(file.Str(file.Constraint)).Flag(file.usesCgo()).Text(file.Name(iface.decl)).Flag(iface.isCommon).Flag(iface.terms != nil)
	for _, m := range iface.methods {
		d = d.With(r.files[m.decl.File].identity).Number(int(r.methodName(m.decl).key())).With(resolve.Digest(m.fingerprint))
	}
	return d
}

// SameOutline implements resolve.Tracker.
func (r *resolver) SameOutline(id fileID, before *facts.File) bool {
	return bytes.Equal(r.files[id].outline(), r.earlierVersion(id, before).outline())
}

func (r *resolver) earlierVersion(id fileID, before *facts.File) *sourceFile {
	earlier := r.files[id]
	earlier.File = before
	r.bindFile(&earlier, map[string]importee{})
	return &earlier
}

// outline spells all of a file but the statements of its functions. Local types
// belong to it, since any type may implement any interface.
func (f *sourceFile) outline() []byte {
	o := f.newOutline(func(decl *facts.Decl) bool { return !decl.Kind.IsCallable() || decl.Type == 0 }, func(*facts.Decl) bool { return false })
	o.AddFile()
	for i, imported := range f.imports {
		if imported.path == "C" || slices.Contains(f.dotImports, i) {
			o.AddText(imported.path)
		}
	}
	for id := range f.Decls {
		if decl := &f.Decls[id]; decl.Is(inPackageScope|facts.Listed) || decl.Kind.IsType() {
			o.AddDecl(facts.DeclID(id))
		}
	}
	for id := range f.Exprs {
		if expr := &f.Exprs[id]; expr.Kind == interfaceExpr && (expr.Args != 0 || expr.X != 0) {
			o.AddExpr(facts.ExprID(id))
		}
	}
	return o.Text
}

func (f *sourceFile) newOutline(showsValue, showsHeading func(*facts.Decl) bool) *facts.Outline {
	o := &facts.Outline{File: f.File, ShowsValue: showsValue, ShowsHeading: showsHeading}
	o.ListsDecls = func(kind facts.ExprKind) bool {
		return kind == structExpr || kind == interfaceExpr || kind == embeddedExpr
	}
	o.OnName = func(name string) {
		if index, isQualifier := f.qualifiers[name]; isQualifier {
			o.AddText(f.imports[index].path)
		}
	}
	return o
}
