package rust

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// identify tells a declaration from all others of one scan. For an item at the top
// of a file, that stays the same when other items come and go.
func (r *resolver) identify(s symbol) resolve.Digest {
	switch {
	case !s.exists():
		return 0
	case s.id == 0:
		return s.src.identity
	case !s.inProject():
		return resolve.Digest(0).Number(int(s.id))
	}
	digest := s.src.identity.Text(s.name()).Number(int(s.decl().Kind))
	if s.decl().Parent == 0 {
		return digest.Number(slices.Index(s.parent().members(s.name()), entry{decl: s.id}))
	}
	return digest.Number(int(r.project.Ref(s.public()).Index))
}

func (r *resolver) entitiesDigest(entities []entity) (digest resolve.Digest) {
	for _, e := range entities {
		digest = digest.With(r.identify(e.symbol)).Text(e.foreign)
	}
	return digest
}

func (r *resolver) typeDigest(t *ty) resolve.Digest {
	if t == nil {
		return 0
	}
	digest := r.identify(t.def).Number(int(t.kind)).Text(t.name).With(r.entitiesDigest(t.twins))
	for _, arg := range t.args {
		digest = digest.With(r.typeDigest(arg))
	}
	return digest
}

func (s *source) importDigest(imported *facts.Import) resolve.Digest {
	return resolve.Digest(imported.Flags).Text(s.Str(imported.Path)).Text(s.Str(imported.Alias))
}

func (s *source) submodulesDigest(module facts.DeclID) (digest resolve.Digest) {
	for _, child := range s.submodules[module] {
		digest = digest.With(child.identity)
	}
	return digest
}

// rootPlace digests a crate with the crates that all its modules can name. An edit of a
// manifest links everything, so only what the source files decide needs to be in it.
func (c *crate) rootPlace() resolve.Digest {
	root := c.root
	digest := root.identity
	if c.pkg != nil {
		var libraries resolve.Digest
		for _, library := range c.pkg.libraries {
			libraries += library.root.identity
		}
		digest = digest.With(libraries).Text(c.pkg.dir).Flag(c == c.pkg.library)
	}
	for i := range root.Imports {
		if imported := &root.Imports[i]; imported.Scope == 0 && imported.Flags&importCrate != 0 {
			digest = digest.With(root.importDigest(imported))
		}
	}
	return digest
}

// placeUnder digests the way from a crate's root to a file in a module.
func (r *resolver) placeUnder(parent symbol, file *source) resolve.Digest {
	digest := parent.src.place
	for ; parent.id != 0; parent = parent.super() {
		digest = digest.With(r.identify(parent))
	}
	return digest.With(file.identity)
}
