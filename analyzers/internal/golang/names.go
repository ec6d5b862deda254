package golang

import (
	"go/token"
	"slices"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

// fit is how a declaration's file suits the viewer.
type fit uint8

const (
	_         fit = iota
	never         // no build holds both
	elsewhere     // some configuration holds both
	here          // the evaluator's configuration holds both
)

func (e *evaluator) fitOf(id fileID) fit {
	file, viewer := &e.files[id], &e.files[e.viewer]
	if file.isTest && (!viewer.isTest || file.pkg.dir != viewer.pkg.dir) {
		return never
	}
	return e.fitOfBuild(file.build)
}

func (e *evaluator) fitOfBuild(other *build) fit {
	own := e.files[e.viewer].build
	if other.isUnconditional() || other == own {
		return here
	}
	result := e.fits[other]
	if result == 0 {
		if other.holdsIn(e.config) {
			result = here
		} else if _, shared := own.sharedWith(other); shared || !own.satisfiable || !other.satisfiable {
			result = elsewhere
		} else {
			result = never
		}
		e.fits[other] = result
	}
	return result
}

// maxRivals bounds the other configurations in which a file's calls are bound again.
const maxRivals = 48

func (e *evaluator) addRival(file fileID) {
	if rival := e.files[file].build; len(e.rivals) < maxRivals && !slices.Contains(e.rivals, rival) {
		e.rivals = append(e.rivals, rival)
	}
}

// choose picks among declarations of one name, which are in file order. Only the
// operand's decl, twins and isContested are set.
func (e *evaluator) choose(declared []symbol) (chosen operand) {
	if len(declared) == 1 {
		if e.fitOf(declared[0].File) != never {
			chosen.decl = declared[0]
		}
		return chosen
	}
	if own, found := slices.BinarySearchFunc(declared, e.viewer, func(s symbol, file fileID) int { return int(s.File - file) }); found {
		return operand{decl: declared[own]}
	}
	favoured := 0
	for _, s := range declared {
		switch e.fitOf(s.File) {
		case never:
			continue
		case here:
			if favoured++; favoured == 1 {
				chosen.decl = s
			}
		case elsewhere:
			e.addRival(s.File)
		}
		chosen.twins = append(chosen.twins, s)
	}
	if favoured == 0 && len(chosen.twins) > 0 {
		chosen.decl = chosen.twins[0]
	}
	if len(chosen.twins) <= 1 {
		return operand{decl: chosen.decl}
	}
	e.marks |= varies
	chosen.isContested = favoured != 1
	return chosen
}

// freeName binds a name that no function declares: in the file's imports, its
// package, its dot imports, or the universe.
func (e *evaluator) freeName(id fileID, ident facts.ExprID, name string) operand {
	file := &e.files[id]
	if index, found := file.qualifiers[name]; found {
		return operand{typ: typ{file: id, id: uint32(index)}, mode: packageMode}
	}
	if chosen := e.choose(e.lookUp(file.pkg, name)); chosen.decl.Exists() {
		// A stand-in for a newer built-in leaves it alone where it is not compiled.
		if _, shadows := universe[name]; !shadows || e.fitOf(chosen.decl.File) == here {
			return e.declared(chosen)
		}
	}
	if token.IsExported(name) {
		var outside operand
		for _, index := range file.dotImports {
			if found := e.importedName(id, ident, &file.imports[index], name); found.decl.Exists() {
				return found
			} else if found.mode == outsideMode {
				outside = found
			}
		}
		return outside
	}
	if predeclared, found := universe[name]; found {
		return predeclared
	}
	return e.declared(e.choose(e.prelude[universePath].names[name]))
}

// importedName binds a name of an imported package, which is spelled at an expression.
func (e *evaluator) importedName(file fileID, at facts.ExprID, imported *importee, name string) operand {
	if file != e.viewer && e.reads != nil {
		e.reads.Entry(entryKey(e.files[file].identity, ofImports, imported.path))
	}
	if imported.pkg != nil && token.IsExported(name) {
		if chosen := e.choose(e.lookUp(imported.pkg, name)); chosen.decl.Exists() {
			if imported.isInferred {
				e.marks |= inferred
			}
			return e.declared(chosen)
		}
	}
	if imported.inProject() || imported.isMissing {
		return operand{}
	}
	return operand{typ: typ{kind: outsideKind, file: file, id: uint32(at)}, mode: outsideMode}
}

// declared adds the type and mode of the declaration that an operand names.
func (e *evaluator) declared(named operand) operand {
	if !named.decl.Exists() {
		return named
	}
	file, decl := named.decl.File, e.decl(named.decl)
	switch {
	case decl.Kind == facts.TypeParam:
		named.mode, named.typ = typeMode, typ{kind: paramKind, file: file, id: uint32(named.decl.Decl)}
	case decl.Is(isAlias) && decl.TypeParams == 0:
		named.mode, named.typ = typeMode, e.typeOf(file, decl.Type, nil)
	case decl.Kind.IsType():
		named.mode, named.typ = typeMode, typ{kind: namedKind, file: file, id: uint32(named.decl.Decl)}
	case decl.Type != 0:
		if named.typ = e.typeOf(file, decl.Type, nil); decl.TypeParams != 0 {
			named.mode = genericMode
		}
	default:
		value := e.eval(file, decl.Value)
		if named.typ = value.valueType(); decl.Kind == facts.Constant && value.mode == untypedMode {
			named.mode = untypedMode
		}
	}
	return named
}

// valueType is the type of a variable that holds the operand.
func (o *operand) valueType() typ {
	switch o.mode {
	case packageMode, builtinMode:
		return typ{}
	case outsideMode:
		return o.derived()
	}
	return o.typ
}
