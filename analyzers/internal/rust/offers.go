package rust

import (
	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// Describe implements resolve.Tracker. It answers for each key that reads.go records.
func (r *resolver) Describe(id resolve.FileID, out *resolve.Offers) {
	file := r.sources[id]
	out.Shared = file.place
	out.Own = r.librariesDigest().Text(file.modulePath).Flag(file.holdsTests)
	if len(file.found.Routes)+len(file.found.Requests) > 0 {
		out.Findings = &file.found
	}
	out.Entries = make([]resolve.Entry, 0, len(file.names)+8)
	r.describeNames(file, out)
	r.describeScopes(file, out)
	r.describeImpls(file, out)
	r.describeMethodNames(file, out)
}

// describeNames offers each name at the top of a file. The outline has the rest of a declaration.
func (r *resolver) describeNames(file *source, out *resolve.Offers) {
	for key, entries := range file.names {
		if key.holder != 0 {
			continue
		}
		digest := file.place
		for _, e := range entries {
			if e.imported != nil {
				digest = digest.With(file.importDigest(e.imported))
			} else if decl := &file.Decls[e.decl]; decl.Is(flagOutOfLine) {
				digest = digest.Number(int(decl.Flags)).With(file.submodulesDigest(e.decl))
			} else {
				digest = digest.Flag(true)
			}
		}
		out.Add(file.nameKey(key.name), digest)
	}
	for name, child := range file.adopted {
		out.Add(file.nameKey(name), child.identity)
		out.Own += child.identity.Text(name)
	}
}

// describeScopes offers where globs and mod items lead, and the imports as a whole.
// Those of a block belong to the body, so that editing them concerns few.
func (r *resolver) describeScopes(file *source, out *resolve.Offers) {
	var topGlobs, ofModules, ofBlocks resolve.Digest
	add := func(scope facts.DeclID, digest resolve.Digest) {
		if digest = digest.With(r.identify(symbol{file, scope})); file.Decls[scope].Kind == facts.Namespace {
			ofBlocks = ofBlocks.With(digest)
		} else {
			ofModules = ofModules.With(digest)
		}
	}
	for i := range file.Imports {
		imported := &file.Imports[i]
		digest := file.importDigest(imported)
		if imported.Flags&importGlob != 0 {
			for _, g := range file.globs[imported.Scope] {
				if g.Import == imported {
					digest = digest.With(r.entitiesDigest(g.targets))
				}
			}
			if imported.Scope == 0 {
				topGlobs = topGlobs.With(digest)
			}
		}
		add(imported.Scope, digest)
	}
	for _, id := range file.outOfLine {
		add(file.Decls[id].Parent, file.submodulesDigest(id))
	}
	out.Add(file.key(ofModule), file.place.With(topGlobs))
	out.Add(file.key(ofImports), ofModules)
	if ofBlocks != 0 {
		out.Add(resolve.BodyKey(file.identity), ofBlocks)
	}
	out.Own = out.Own.With(ofModules).With(ofBlocks)
}

// describeImpls puts what the impls mean into the outline. Those for the types of
// other files are also offered to all who may ask for them.
func (r *resolver) describeImpls(file *source, out *resolve.Offers) {
	for _, block := range file.impls {
		out.Shared = out.Shared.With(r.typeDigest(block.self)).With(r.typeDigest(block.trait)).Flag(block.boundedByProject)
		if block.derefField.exists() {
			out.Shared = out.Shared.Text(block.derefField.name())
		}
		if block.isIndexed() && block.head().def.src != file {
			r.describeOuterImpl(block, out)
		}
	}
}

// describeOuterImpl offers only what the block is found by. Whoever finds it reads the outline.
func (r *resolver) describeOuterImpl(block *impl, out *resolve.Offers) {
	of := block.head()
	digest := block.src.identity.With(r.identify(of.def)).Text(of.name)
	if !of.def.inProject() {
		for _, item := range block.items {
			out.Add(resolve.KeyOf(ofMethods, item.name()), digest)
		}
		if block.trait.isTrait() {
			out.Add(traitKey(block.trait.def), digest)
		}
		return
	}
	for _, item := range block.items {
		digest = digest.Text(item.name())
	}
	if block.trait.isTrait() {
		digest = digest.With(r.identify(block.trait.def))
	}
	out.Add(of.def.src.key(ofOuterImpls), digest)
}

// describeMethodNames offers the tables that go by a name. Where they only sum up, the
// first file that has the name offers the sum, so that one more fn new concerns nobody.
func (r *resolver) describeMethodNames(file *source, out *resolve.Offers) {
	for _, name := range file.firstFunctions {
		out.Add(resolve.KeyOf(ofMethods, name), r.identify(r.index.functions[name]))
	}
	for _, path := range file.firstForeignTraits {
		out.Add(resolve.KeyOf(ofForeignTraits, path), 0)
	}
	for i := range file.Decls {
		switch item := (symbol{file, facts.DeclID(i)}); {
		case item.is(facts.Trait):
			// Which the only impl is needs no digest: whoever asked has read its outline.
			use := r.index.traits[item]
			out.Add(traitKey(item), r.identify(item).Number(min(use.impls, 2)).Flag(use.extendsLibrary).Flag(use.generated))
		case item.is(facts.Method) && item.parent().is(facts.Trait):
			out.Add(resolve.KeyOf(ofMethods, item.name()), r.identify(item.parent()).Flag(true))
		case item.decl().Is(flagMacroRule):
			out.Add(resolve.KeyOf(ofMacros, item.name()), file.place)
		}
	}
}
