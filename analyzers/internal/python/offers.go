package python

import (
	"iter"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// SameOutline implements resolve.Tracker. No Link reads an outline as a whole:
// Differences tells which of a file's names have changed.
func (r *resolver) SameOutline(resolve.FileID, *facts.File) bool { return true }

// Describe implements resolve.Tracker.
func (r *resolver) Describe(file resolve.FileID, out *resolve.Offers) {
	source, tables := &r.project.Files[file], &r.tables[file]
	out.Entries = make([]resolve.Entry, 0, len(source.Imports)+4)
	out.Own = digestOf(tables.dir.moduleName(source.Path)).Number(int(r.web.uses &^ usesUnsupported)).Flag(file == r.web.reporter)
	for i, target := range tables.imports {
		// An import that is not offered leads to a library.
		if !target.external {
			leadsTo := r.digestOfTarget(target).Text(source.Str(source.Imports[i].Path))
			out.Own = out.Own.Number(i).With(leadsTo)
			out.Add(importKey(source, i), leadsTo)
		}
	}
	traits := resolve.Digest(0).Flag(source.Flags&fileIsScript != 0)
	for _, star := range tables.stars {
		traits = traits.Text(star.path).With(r.digestOfTarget(star.importTarget))
	}
	out.Add(tables.key, traits)
	for _, key := range tables.commonNames {
		out.Add(key, 0)
	}
	r.describePlace(file, out)
	if r.web.uses&^usesUnsupported != 0 {
		r.describeForWeb(file, out)
	}
}

func (r *resolver) digestOfTarget(target importTarget) resolve.Digest {
	digest := r.project.Identity(target.file).Flag(target.external)
	for _, dir := range [...]*folder{target.dir, target.root} {
		if digest = digest.Flag(dir != nil); dir != nil {
			digest = digest.With(dir.identity)
		}
	}
	return digest
}

// describePlace offers a file's module, and the folders that it stands for.
func (r *resolver) describePlace(file resolve.FileID, out *resolve.Offers) {
	source, dir := &r.project.Files[file], r.tables[file].dir
	stem, offered := strings.TrimSuffix(lastPiece(source.Path), ".py"), source.Identity
	if stem == "conftest" {
		for _, plugin := range r.withPlugins(file) {
			offered = offered.With(r.project.Identity(plugin))
		}
	}
	out.Add(nameKey(dir.identity, stem), offered)
	for ; dir.parent != nil; dir = dir.parent {
		if file == dir.init || dir.init == resolve.NoFile && file == dir.first {
			out.Add(nameKey(dir.parent.identity, dir.name), source.Identity)
		}
	}
	if file == dir.first {
		out.Add(keyOf(ofLayout, 0), r.digestOfLayout())
	}
}

// digestOfLayout leaves out the manifests, since a change to one links all files.
func (r *resolver) digestOfLayout() (sum resolve.Digest) {
	for _, file := range r.web.files {
		sum += r.project.Identity(file)
	}
	for _, dir := range r.folders {
		sum += dir.identity.Flag(dir.imported.Load()).Flag(r.extendsPath(module{dir.init, dir}))
	}
	return sum
}

func (r *resolver) describeForWeb(file resolve.FileID, out *resolve.Offers) {
	identity, last := r.project.Identity(file), resolve.NoFile
	for imported := range r.importedFiles(file) {
		if imported != last {
			out.Add(keyOf(ofImporters, r.project.Identity(imported)), identity)
		}
		last = imported
	}
	if r.holdsSettings(file) {
		out.Add(keyOf(ofSettings, 0), identity)
	}
	if file == r.web.reporter {
		for name, path := range r.web.django().paths {
			out.Add(keyOf(ofPath, digestOf(name)), digestOf(path))
		}
	}
}

// importedFiles yields the modules that a file imports, or imports names from.
func (r *resolver) importedFiles(from resolve.FileID) iter.Seq[resolve.FileID] {
	return func(yield func(resolve.FileID) bool) {
		source := &r.project.Files[from]
		for i, target := range r.tables[from].imports {
			if target.file != resolve.NoFile && !yield(target.file) {
				return
			}
			if inner := target.dir.child(source.Str(source.Imports[i].Name)); inner.file != resolve.NoFile && inner.dir == nil && !yield(inner.file) {
				return
			}
		}
	}
}
