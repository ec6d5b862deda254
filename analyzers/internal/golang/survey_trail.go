package golang

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// surveyMark says what a run took from a file.
type surveyMark uint8

const (
	wasRead       surveyMark = 1 << iota // its variables, constants and types, and some of its functions
	gaveAddresses                        // the addresses in its struct literals
	isCited                              // the result names it, and maybe its lines
)

// runTrail records which bodies a run depends on.
type runTrail struct {
	*resolver
	visits map[fileID]*visit
	last   *visit
}

type visit struct {
	file  fileID
	marks surveyMark
	// met has a bit for each declaration.
	met []uint64
}

func (t *runTrail) visitOf(id fileID) *visit {
	if t.last == nil || t.last.file != id {
		if t.last = t.visits[id]; t.last == nil {
			t.last = &visit{file: id}
			t.visits[id] = t.last
		}
	}
	return t.last
}

func (t *runTrail) mark(mark surveyMark, files ...fileID) {
	for _, id := range files {
		t.visitOf(id).marks |= mark
	}
}

// meet must come before a run looks into a function.
func (t *runTrail) meet(s symbol) {
	v := t.visitOf(s.File)
	if missing := int(s.Decl)/64 + 1 - len(v.met); missing > 0 {
		v.met = append(v.met, make([]uint64, missing)...)
	}
	v.met[s.Decl/64] |= 1 << (s.Decl % 64)
}

// fileTrail is a run's interest in one file.
type fileTrail struct {
	File  resolve.Digest
	Marks surveyMark
	// Functions names the top-level ones that the run has met, each between spaces.
	Functions string
}

func functionKey(file *facts.File, id facts.DeclID) string {
	return " " + file.Str(file.Decls[id].Owner) + "." + file.Name(id) + " "
}

func (t *runTrail) byFile() (trails []fileTrail) {
	for id, v := range t.visits {
		file := &t.files[id]
		if v.marks == 0 || file.pkg == nil || file.pkg.isPrelude {
			continue
		}
		var functions []string
		for word, met := range v.met {
			for ; met != 0 && v.marks&wasRead != 0; met &= met - 1 {
				if top := t.topLevel(symbol{File: id, Decl: facts.DeclID(64*word + bits.TrailingZeros64(met))}); t.decl(top).Kind.IsCallable() {
					functions = append(functions, functionKey(file.File, top.Decl))
				}
			}
		}
		trails = append(trails, fileTrail{file.identity, v.marks, strings.Join(slices.Compact(functions), "")})
	}
	return trails
}

// crosses reports whether a run may see an edit that leaves the file's outline alone.
func (t fileTrail) crosses(now, earlier *sourceFile) bool {
	return t.Marks&gaveAddresses != 0 && (setsAddress(now) || setsAddress(earlier)) ||
		t.Marks&wasRead != 0 && !bytes.Equal(t.spell(now), t.spell(earlier))
}

// covers tells for each declaration of a file whether the run may have looked into it.
func (t fileTrail) covers(file *facts.File) []bool {
	covered := make([]bool, len(file.Decls))
	for i, decl := range file.Decls {
		if decl.Parent != 0 {
			covered[i] = covered[decl.Parent]
		} else {
			covered[i] = !decl.Kind.IsCallable() || strings.Contains(t.Functions, functionKey(file, facts.DeclID(i)))
		}
	}
	return covered
}

// spell gives equal text for two versions of a file in which the run sees no difference.
// Unless the result cites them, lines count only by which are the same.
func (t fileTrail) spell(file *sourceFile) []byte {
	always := func(*facts.Decl) bool { return true }
	o, covered, lines := file.newOutline(always, always), t.covers(file.File), map[uint32]int{}
	addLine := func(line uint32) {
		if t.Marks&isCited != 0 {
			lines[line] = int(line)
		} else if lines[line] == 0 {
			lines[line] = len(lines) + 1
		}
		o.AddNumbers(lines[line])
	}
	for i, decl := range file.Decls {
		if covered[i] {
			o.AddDecl(facts.DeclID(i))
			o.AddNumbers(int(decl.EndLine - decl.Line))
			addLine(decl.Line)
		}
	}
	for _, site := range file.Calls {
		if covered[site.Owner] {
			o.AddDecl(site.Owner)
			o.AddExpr(site.Expr)
			addLine(site.Line)
		}
	}
	if t.Functions != "" {
		o.AddNumbers(len(file.Calls) / callsPerFuel)
	}
	return o.Text
}

func setsAddress(file *sourceFile) bool {
	settings := map[string][]fieldSetting{}
	file.addAddressSettings(0, settings, map[string]bool{})
	return len(settings) > 0
}
