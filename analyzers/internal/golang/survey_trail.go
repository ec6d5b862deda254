package golang

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// surveyMark says what the survey of routes and requests took from a file.
type surveyMark = uint32

const (
	wasRead       surveyMark = 1 << iota // its variables, constants and types, and some of its functions
	wasSearched                          // its calls of the sought names
	gaveAddresses                        // the addresses in its struct literals
	isCited                              // a finding names it, and maybe its lines
)

// surveyTrail records which bodies the survey depends on.
type surveyTrail struct {
	marks []atomic.Uint32 // by file
	// met has a bit for each declaration. Those of a file start at its firstBit.
	met      []atomic.Uint32
	firstBit []int
	sought   map[string]bool
	// lacksRuns says that some results are those of earlier runs, whose trail is in byFile.
	lacksRuns atomic.Bool
	byFile    *resolve.Results[surveyed]
}

func newSurveyTrail(project *resolve.Project, files []sourceFile) *surveyTrail {
	t := &surveyTrail{marks: make([]atomic.Uint32, len(files)), firstBit: make([]int, len(files)+1), sought: map[string]bool{}}
	t.byFile = resolve.OpenResults[surveyed](project, "trail")
	for i := range files {
		if t.firstBit[i+1] = t.firstBit[i]; files[i].File != nil {
			t.firstBit[i+1] += len(files[i].Decls)
		}
	}
	t.met = make([]atomic.Uint32, t.firstBit[len(files)]/32+1)
	return t
}

func setBits(word *atomic.Uint32, bits uint32) {
	if word.Load()&bits != bits {
		word.Or(bits)
	}
}

func (t *surveyTrail) mark(mark surveyMark, files ...fileID) {
	for _, id := range files {
		setBits(&t.marks[id], mark)
	}
}

func (t *surveyTrail) bitOf(s symbol) (*atomic.Uint32, uint32) {
	bit := t.firstBit[s.File] + int(s.Decl)
	return &t.met[bit/32], 1 << (bit % 32)
}

// meet must come before a run looks into a function.
func (t *surveyTrail) meet(s symbol) { setBits(t.bitOf(s)) }

// surveyed is what a patch knows of the survey's interest in one file.
type surveyed struct {
	Marks surveyMark
	// Functions names the top-level ones that runs have met, each between spaces.
	Functions string
}

func functionKey(file *facts.File, id facts.DeclID) string {
	return " " + file.Str(file.Decls[id].Owner) + "." + file.Name(id) + " "
}

// rememberSurvey fills in what the survey took from each file.
func (r *resolver) rememberSurvey(m *memory) {
	m.Sought, m.Surveyed = slices.Sorted(maps.Keys(r.trail.sought)), map[int]surveyed{}
	for _, found := range r.surveyed {
		found.Renumbered(func(file int32) int32 {
			r.trail.mark(wasRead|isCited, fileID(file))
			return file
		})
	}
	for place, id := range r.own {
		known, file := surveyed{Marks: r.trail.marks[id].Load()}, r.files[id].File
		functions := map[string]bool{}
		if r.trail.lacksRuns.Load() {
			earlier, _ := r.trail.byFile.Earlier(r.files[id].identity)
			known.Marks |= earlier.Marks &^ (isCited | wasSearched)
			for name := range strings.FieldsSeq(earlier.Functions) {
				functions[" "+name+" "] = true
			}
		}
		if known.Marks&wasRead != 0 {
			for i := range file.Decls {
				s := symbol{File: id, Decl: facts.DeclID(i)}
				if word, bit := r.trail.bitOf(s); word.Load()&bit != 0 && r.decl(r.topLevel(s)).Kind.IsCallable() {
					functions[functionKey(file, r.topLevel(s).Decl)] = true
				}
			}
			known.Functions = strings.Join(slices.Collect(maps.Keys(functions)), "")
		}
		if known.Marks != 0 {
			m.Surveyed[place] = known
			r.trail.byFile.Keep(r.files[id].identity, known)
		}
	}
}

// covers tells for each declaration of a file whether the survey may have looked into it.
func (s surveyed) covers(file *facts.File) []bool {
	covered := make([]bool, len(file.Decls))
	for i, decl := range file.Decls {
		if decl.Parent != 0 {
			covered[i] = covered[decl.Parent]
		} else {
			covered[i] = s.Marks&wasRead != 0 && (!decl.Kind.IsCallable() || strings.Contains(s.Functions, functionKey(file, facts.DeclID(i))))
		}
	}
	return covered
}

// spell gives equal text for two versions of a file in which the survey sees no difference.
// Unless findings cite them, lines count only by which are the same.
func (s surveyed) spell(file *sourceFile) []byte {
	always := func(*facts.Decl) bool { return true }
	o, covered, lines := file.newOutline(always, always), s.covers(file.File), map[uint32]int{}
	addLine := func(line uint32) {
		if s.Marks&isCited != 0 {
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
	if s.Functions != "" {
		o.AddNumbers(len(file.Calls) / callsPerFuel)
	}
	return o.Text
}

// leavesSurveyAlone reports whether the survey would find the same after an edit that leaves a file's outline alone.
func (r *resolver) leavesSurveyAlone(id fileID, before *facts.File, known surveyed, sought []string) bool {
	now, earlier := &r.files[id], r.earlierVersion(id, before)
	if !bytes.Equal(known.spell(now), known.spell(earlier)) ||
		known.Marks&gaveAddresses != 0 && (setsAddress(now) || setsAddress(earlier)) {
		return false
	}
	// No other function may join those that were run.
	covered := known.covers(now.File)
	routing, sending := r.webFunctions(id)
	if slices.ContainsFunc(slices.Concat(routing, sending), func(s symbol) bool { return !covered[s.Decl] }) {
		return false
	}
	return known.Marks&wasSearched == 0 || !slices.ContainsFunc(now.Calls, func(site facts.Site) bool {
		_, isSought := slices.BinarySearch(sought, calleeName(now.File, now.Exprs[site.Expr].X))
		return isSought && !covered[site.Owner]
	})
}

func setsAddress(file *sourceFile) bool {
	settings := map[string][]fieldSetting{}
	file.addAddressSettings(0, settings, map[string]bool{})
	return len(settings) > 0
}

// surveyOf returns the routes and requests that a file reports.
func (r *resolver) surveyOf(id fileID) *web.Findings {
	if r.patch != nil {
		return r.patch.Findings(id)
	}
	return r.surveyed[id]
}
