package golang

import (
	"slices"
	"sync"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// operand is what an expression means.
type operand struct {
	typ
	mode  mode
	marks marks
	// isContested says that nothing favours decl over its twins.
	isContested bool
	// decl is the declaration that the expression names, if it names one.
	decl symbol
	// twins are all the declarations that it may name, if there are several.
	twins []symbol
}

type mode uint8

const (
	valueMode   mode = iota
	untypedMode      // a constant that takes its type from where it is used
	typeMode
	packageMode    // id is the index of an import of file
	builtinMode    // id is a builtin
	genericMode    // a function that may lack type arguments
	methodExprMode // T.Method, whose signature lacks the receiver
	outsideMode    // a name or member that is declared outside the project
)

// marks say what an answer rests on. They pass to all that is derived from it.
type marks uint8

const (
	// inferred marks what a heuristic chose.
	inferred marks = 1 << iota
	// varies marks what another build configuration may bind otherwise.
	varies
)

const (
	// maxEvaluationDepth and maxSteps bound the work on one question, so that
	// cyclic and exponential types end as unknown.
	maxEvaluationDepth = 400
	maxSteps           = 20_000
)

// evaluator answers questions as one file sees the project in one build
// configuration. It serves one goroutine, and its memory goes with it.
type evaluator struct {
	*resolver
	viewer fileID
	config configuration
	// trail is set where the answers go into a run of the survey.
	trail *runTrail
	// reads is set where the answers go into a file's links.
	reads *resolve.Reads

	depth, steps int
	marks        marks // of all that the current question has used
	// rivals are the builds of the twins that lost a choice.
	rivals []*build
	fits   map[*build]fit

	// An index into answers is stored plus one, and inProgress marks a cycle.
	ownAnswers   []int32 // by the viewer's ExprID
	otherAnswers map[uint64]int32
	answers      []operand
}

const inProgress = -1

var evaluators = sync.Pool{New: func() any {
	return &evaluator{fits: map[*build]fit{}, otherAnswers: map[uint64]int32{}}
}}

// viewFrom returns an evaluator, which must be released.
func (r *resolver) viewFrom(viewer fileID, config configuration) *evaluator {
	e := evaluators.Get().(*evaluator)
	e.resolver, e.viewer, e.config = r, viewer, config
	count := len(r.files[viewer].Exprs)
	e.ownAnswers = slices.Grow(e.ownAnswers[:0], count)[:count]
	clear(e.ownAnswers)
	e.begin()
	return e
}

func (e *evaluator) release() {
	// Clearing costs as much as the largest file so far.
	if len(e.otherAnswers) > 1024 {
		e.otherAnswers = map[uint64]int32{}
	}
	clear(e.otherAnswers)
	clear(e.fits)
	clear(e.answers)
	e.resolver, e.reads, e.trail, e.answers, e.rivals = nil, nil, nil, e.answers[:0], nil
	evaluators.Put(e)
}

// noteRead spares the files of libraries, of which a run sees only the declarations.
func (e *evaluator) noteRead(file fileID) {
	if e.trail != nil && e.trail.visitOf(file).marks&wasRead == 0 && e.files[file].pkg != nil && !e.isLibrary(symbol{File: file}) {
		e.trail.mark(wasRead, file)
	}
}

func (e *evaluator) decl(s symbol) *facts.Decl {
	if e.trail != nil {
		e.noteRead(s.File)
		e.trail.meet(s)
	}
	return e.resolver.decl(s)
}

// begin starts a question with a fresh budget.
func (e *evaluator) begin() { e.steps, e.marks = maxSteps, 0 }

// enter takes a step down. If it reports true, leave must follow.
func (e *evaluator) enter() bool {
	if !e.step() || e.depth >= maxEvaluationDepth {
		return false
	}
	e.depth++
	return true
}

func (e *evaluator) leave() { e.depth-- }

// step reports whether the budget allows for one more.
func (e *evaluator) step() bool {
	e.steps--
	return e.steps > 0
}

// eval returns what an expression means, and works that out once.
func (e *evaluator) eval(file fileID, id facts.ExprID) operand {
	key := uint64(file)<<32 | uint64(id)
	var slot int32
	if file == e.viewer {
		slot = e.ownAnswers[id]
	} else {
		slot = e.otherAnswers[key]
	}
	if slot > 0 {
		e.marks |= e.answers[slot-1].marks
		return e.answers[slot-1]
	}
	if slot == inProgress || id == 0 || !e.enter() {
		return operand{}
	}
	remember := func(slot int32) {
		if file == e.viewer {
			e.ownAnswers[id] = slot
		} else {
			e.otherAnswers[key] = slot
		}
	}
	remember(inProgress)
	e.noteRead(file)
	outer := e.marks
	e.marks = 0
	answer := e.compute(file, id)
	answer.marks = e.marks
	e.marks |= outer
	e.answers = append(e.answers, answer)
	remember(int32(len(e.answers)))
	e.leave()
	return answer
}
