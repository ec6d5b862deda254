package link

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/script/model"
)

// addedKey names a member that the project adds to an interface of a library.
type addedKey struct{ owner, name string }

const (
	fastifyInstance = "fastify#FastifyInstance"
	fastifyRequest  = "fastify#FastifyRequest"
	fastifyReply    = "fastify#FastifyReply"
)

// addedInterfaces yields those of `declare module` and `declare global`, each after its block.
func (u *unit) addedInterfaces(yield func(block, id facts.DeclID) bool) {
	for _, block := range u.ambient {
		for _, id := range u.children[block] {
			if u.Decls[id].Kind == facts.Interface && !yield(block, id) {
				return
			}
		}
	}
}

func (r *resolver) mergeAugmentations() {
	var files []resolve.FileID
	for place, file := range r.files {
		if r.traits[place]&augments != 0 {
			files = append(files, file)
		}
	}
	r.load(files...)
	e := r.passEvaluator(nil)
	for _, file := range files {
		e.addAugmentations(e.visit(file))
	}
}

// addAugmentations merges the interfaces of `declare module "./m"` into those of
// that module or library, and global ones into their namesakes.
func (e *evaluator) addAugmentations(u *unit) {
	number := 0
	for block, id := range u.addedInterfaces {
		e.refuel()
		original := e.global(u, u.Name(id), model.Type)
		if u.Name(block) != model.Global {
			original = e.follow(e.exportOf(e.module(u, u.Decls[block].Name, model.AsNamespace), u.Name(id), model.Type), model.Type)
		}
		number++
		if added := (symbol{u, id}); original.decl != 0 && original.symbol != added {
			e.augmentations[original.symbol] = append(e.augmentations[original.symbol], added)
			// What is merged into a type is part of the outline of that type's file.
			entry := resolve.Entry{Key: resolve.OutlineKey(original.identity), Digest: u.identity.Number(number).With(original.pathDigest())}
			if original.unit == e.builtins {
				entry.Key = builtinsKey
			}
			u.merges = append(u.merges, entry)
		} else if original.value != nil && original.value.kind == isExternal && u.Name(block) != model.Global {
			e.addLibraryMembers(original.value.text, added)
		}
	}
}

// pathDigest tells the members of a file apart without their handles.
func (s symbol) pathDigest() (digest resolve.Digest) {
	for ; s.decl != 0; s.decl = s.get().Parent {
		digest = digest.Text(s.name())
		for id := s.next[s.decl]; id != 0; id = s.next[id] {
			digest = digest.Flag(true)
		}
	}
	return digest
}

// libraryKey stands for all that the project adds to the library of an interface.
func libraryKey(owner string) resolve.Key {
	return resolve.KeyOf(libraryTable, owner[:strings.IndexByte(owner, '#')+1])
}

// addLibraryMembers notes what an interface in `declare module "library"` declares.
func (r *resolver) addLibraryMembers(owner string, added symbol) {
	for _, id := range added.children[added.decl] {
		// The first of several overloads stands for all.
		if name := added.Name(id); added.members[memberKey{added.decl, name}] == id {
			key := addedKey{interfaceOf(owner), name}
			put(&r.libraryMembers, key, append(r.libraryMembers[key], symbol{added.unit, id}))
			digest := added.identity.Text(key.owner).With(symbol{added.unit, id}.pathDigest())
			added.merges = append(added.merges, resolve.Entry{Key: libraryKey(key.owner), Digest: digest})
		}
	}
}

// addedMember returns the member that the project adds to a library's value. A
// package's own declaration comes first; that of another counts if it is the only one.
func (e *evaluator) addedMember(from *unit, of *value, name string) place {
	if of.kind != isExternal {
		return place{}
	}
	owner := interfaceOf(of.text)
	e.reads.Entry(libraryKey(owner))
	declared := e.libraryMembers[addedKey{owner, name}]
	at := slices.IndexFunc(declared, func(s symbol) bool { return s.root == from.root })
	if at < 0 && len(declared) != 1 {
		return place{}
	}
	found := declared[max(at, 0)]
	e.readOutline(found.unit)
	// "typeof f" is how a decoration names the function that it holds.
	if decl := found.get(); decl.Kind == facts.Field && model.IsName(found.File, decl.Type) {
		return place{symbol: symbol{unit: found.unit}, expr: decl.Type}
	}
	return place{symbol: found}
}

// interfaceOf returns the interface of a library's value, where the library's
// own declarations would give it another name.
func interfaceOf(origin string) string {
	if rest, ok := strings.CutPrefix(origin, "express-serve-static-core#"); ok {
		return "express#" + rest
	}
	switch origin = strings.TrimSuffix(origin, ".withTypeProvider()"); origin {
	case "fastify#()", "fastify#fastify()", "fastify#Fastify()", fastifyRequest + ".server", fastifyReply + ".server":
		return fastifyInstance
	}
	return origin
}

// callbackParam returns a parameter of a function that has a library's type, or
// that is passed to a library's function.
func callbackParam(expected string, at int) *value {
	if params := fastifyParams(expected); at < len(params) {
		return external(params[at], "", 0)
	}
	return nil
}

func fastifyParams(expected string) []string {
	library, name, _ := strings.Cut(expected, "#")
	if !strings.Contains(library, "fastify") {
		return nil
	}
	if library == "fastify-plugin" || strings.HasPrefix(name, "FastifyPlugin") && !strings.ContainsAny(name, ".(") {
		return []string{fastifyInstance}
	}
	switch dot := strings.LastIndexByte(expected, '.'); {
	case dot < 0 || interfaceOf(expected[:dot]) != fastifyInstance:
	case expected[dot+1:] == "register":
		return []string{fastifyInstance}
	case routeVerbs[expected[dot+1:]]:
		return []string{fastifyRequest, fastifyReply}
	}
	return nil
}
