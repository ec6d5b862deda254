package rust

import (
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// impl is an impl block, or what a #[derive] stands for.
type impl struct {
	symbol      // the block, or the type that derives
	self, trait *ty
	// forTrait says that it names a trait, be it known or not.
	forTrait bool
	// boundedByProject says that a parameter must have a trait of the project.
	boundedByProject bool
	items            []symbol
	// derefField is what a derived Deref leads to.
	derefField symbol
}

// member is a method, a constant or a type in an impl.
type member struct {
	symbol
	impl *impl
}

type memberKey struct {
	head
	name string
}

type implKey struct {
	head
	trait symbol
}

// implIndex has what any file can add to the types, traits and macros of the project.
type implIndex struct {
	members map[memberKey][]member
	impls   map[implKey][]*impl
	traits  map[symbol]traitUse
	// declaring gives the traits that have a method of a name.
	declaring map[string][]symbol
	// functions has the name of every function of the project. It gives the
	// trait that all of them belong to, if there is one.
	functions map[string]symbol
	// foreignTraits has the paths of the traits that are neither declared nor modelled.
	foreignTraits map[string]bool
	macroRules    map[macroKey][]symbol
	// macroCrates gives the crates that define a macro of a name.
	macroCrates map[string][]*crate
	// libraryMethods has the names in the library's model.
	libraryMethods map[string]bool
}

// traitUse sums up the impls of a trait.
type traitUse struct {
	impls int
	// only is the impl, if there is exactly one.
	only *impl
	// extendsLibrary says that types from outside the project have it.
	extendsLibrary bool
	// generated says that macros write some of its impls.
	generated bool
}

func (block *impl) head() head {
	if block.self.is(tyParam) {
		return anyHead
	}
	if block.self.is(tyBounds) && block.self.arg(0) != nil {
		return block.self.args[0].head()
	}
	return block.self.head()
}

func (block *impl) isIndexed() bool {
	// With references left out, an impl for &T would pass for one for every T.
	isForAnyReference := block.self.is(tyParam) && block.decl().Is(flagForReference)
	return block.self != nil && !isForAnyReference && block.head() != head{}
}

func (l *linker) readImpls(file *source) {
	byDecl := map[facts.DeclID]*impl{}
	for i := range file.Decls {
		item := symbol{file, facts.DeclID(i)}
		switch decl := item.decl(); decl.Kind {
		case facts.Impl:
			byDecl[item.id] = l.readImpl(item)
			file.impls = append(file.impls, byDecl[item.id])
		case facts.Struct, facts.Enum:
			for arguments := range item.annotations("derive") {
				for _, id := range arguments {
					if trait := (symbol{l.library, 0}).member(file.exprName(id), facts.Trait); trait.exists() {
						file.impls = append(file.impls, l.derivedImpl(item, trait))
					}
				}
			}
		case facts.Method, facts.Constant, facts.TypeName:
			if block := byDecl[decl.Parent]; block != nil {
				block.items = append(block.items, item)
			}
		}
	}
}

func (l *linker) derivedImpl(item, trait symbol) *impl {
	block := &impl{symbol: item, self: ownType(item), trait: namedType(trait), forTrait: true}
	if trait != l.std.derefTrait {
		return block
	}
	// It leads to the field that is marked #[deref], or else to the only one.
	for id := item.id + 1; int(id) < len(item.src.Decls) && item.src.Decls[id].Parent == item.id; id++ {
		field := symbol{item.src, id}
		if field.is(facts.Field) && !block.derefField.exists() {
			block.derefField = field
		}
		for range field.annotations("deref") {
			block.derefField = field
		}
	}
	return block
}

func (l *linker) readImpl(item symbol) *impl {
	file := item.src
	block := &impl{symbol: item, self: l.written(file, item.decl().Type)}
	for _, id := range file.ExprList(item.decl().Supers) {
		block.trait, block.forTrait = l.written(file, id), true
	}
	for _, param := range file.DeclList(item.decl().TypeParams) {
		bounds := l.writtenList(file, file.ExprList(file.Decls[param].Supers))
		block.boundedByProject = block.boundedByProject || slices.ContainsFunc(bounds, (*ty).inProject)
	}
	return block
}

func indexImpls(files []*source) implIndex {
	x := implIndex{
		members: map[memberKey][]member{}, impls: map[implKey][]*impl{}, traits: map[symbol]traitUse{},
		declaring: map[string][]symbol{}, functions: map[string]symbol{},
		macroRules: map[macroKey][]symbol{}, macroCrates: map[string][]*crate{},
		foreignTraits: map[string]bool{}, libraryMethods: map[string]bool{},
	}
	for _, file := range files {
		for _, block := range file.impls {
			x.addImpl(block)
		}
		for i := range file.Decls {
			if item := (symbol{file, facts.DeclID(i)}); item.is(facts.Method) && item.parent().is(facts.Trait) {
				x.declaring[item.name()] = append(x.declaring[item.name()], item.parent())
				x.noteFunction(item, item.parent())
			} else if item.is(facts.Function) {
				x.noteFunction(item, symbol{})
			} else if item.decl().Is(flagMacroRule) {
				x.addMacroRule(item)
			}
		}
	}
	for _, file := range files {
		for _, site := range file.Sites {
			if site.Role != roleGenerated {
				continue
			}
			name := file.exprName(site.Expr)
			if _, known := x.functions[name]; !known {
				x.functions[name], file.firstFunctions = symbol{}, append(file.firstFunctions, name)
			}
			for _, trait := range x.declaring[name] {
				use := x.traits[trait]
				use.generated = true
				x.traits[trait] = use
			}
		}
	}
	return x
}

func (x *implIndex) noteFunction(function, trait symbol) {
	name := function.name()
	if !function.inProject() {
		x.libraryMethods[name] = true
		return
	}
	if other, known := x.functions[name]; !known {
		function.src.firstFunctions = append(function.src.firstFunctions, name)
	} else if other != trait {
		trait = symbol{}
	}
	x.functions[name] = trait
}

func (x *implIndex) addImpl(block *impl) {
	var trait symbol
	if block.trait.isTrait() {
		trait = block.trait.def
	} else if block.trait.is(tyForeign) && !x.foreignTraits[block.trait.name] {
		block.src.firstForeignTraits = append(block.src.firstForeignTraits, block.trait.name)
		x.foreignTraits[block.trait.name] = true
	}
	for _, item := range block.items {
		x.noteFunction(item, trait)
	}
	if !block.isIndexed() {
		return
	}
	for _, item := range block.items {
		key := memberKey{block.head(), item.name()}
		x.members[key] = append(x.members[key], member{item, block})
	}
	if trait.exists() {
		key := implKey{block.head(), trait}
		x.impls[key] = append(x.impls[key], block)
	}
	if trait.inProject() {
		use := x.traits[trait]
		if use.impls, use.only = use.impls+1, nil; use.impls == 1 {
			use.only = block
		}
		use.extendsLibrary = use.extendsLibrary || !block.self.inProject()
		x.traits[trait] = use
	}
}
