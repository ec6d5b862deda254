package golang

import (
	"go/token"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// Link binds a file's calls, imports and types.
func (r *resolver) Link(id fileID, out *resolve.Links) {
	file := &r.files[id]
	out.Package, out.HoldsTests = r.qualifiedPath(r.opened(file.pkg)), file.isTest
	if file.pkg.module != nil {
		out.Module = file.pkg.module.path
	}
	e := r.viewFrom(id, file.build.home)
	e.reads = out.Reads
	e.linkCalls(out)
	e.linkImports(out)
	if out.KeepsDispatch = r.patch != nil; !out.KeepsDispatch {
		e.linkTypes(out)
	}
	r.linkWeb(id, &out.Web)
	e.release()
}

// varyingCall is a method call whose receiver has another type in another build.
type varyingCall struct {
	callee facts.ExprID
	index  int // in Links.Calls
}

func (e *evaluator) linkCalls(out *resolve.Links) {
	file := &e.files[e.viewer]
	var varying []varyingCall
	for _, site := range file.Calls {
		e.begin()
		id := file.Exprs[site.Expr].X
		callee := e.eval(e.viewer, id)
		if callee.mode == typeMode {
			continue
		}
		call := resolve.Call{Owner: site.Owner, Line: site.Line, Name: calleeName(file.File, id)}
		e.bind(&call, callee)
		e.markQuery(site, call.Name, &callee, &out.Web)
		if expr := &file.Exprs[id]; callee.marks&varies != 0 && expr.Kind == facts.Member && e.eval(e.viewer, expr.X).mode != packageMode {
			varying = append(varying, varyingCall{id, len(out.Calls)})
		}
		out.Calls = append(out.Calls, call)
	}
	if len(varying) > 0 {
		e.bindInRivalBuilds(varying, out.Calls)
	}
	// A call with both a target and candidates is reported once for each.
	for i := range out.Calls {
		if call := &out.Calls[i]; len(call.Candidates) > 0 {
			if call.Target.Exists() {
				edge := *call
				edge.Candidates = nil
				out.Calls = append(out.Calls, edge)
			}
			out.Calls[i].Binding, out.Calls[i].Target = resolve.Ambiguous, symbol{}
		}
	}
}

// calleeName returns the last name in a callee, or "func" if it has none.
func calleeName(file *facts.File, id facts.ExprID) string {
	for file.Exprs[id].Kind == facts.Index || file.Exprs[id].Kind == facts.Unary {
		id = file.Exprs[id].X
	}
	if expr := &file.Exprs[id]; expr.Kind == facts.Ident || expr.Kind == facts.Member {
		return file.Str(expr.Name)
	}
	return "func"
}

// bind sets a call's binding and target, and as candidates whatever else it may run.
func (e *evaluator) bind(call *resolve.Call, callee operand) {
	call.Binding = resolve.Unbound
	switch {
	case callee.mode == builtinMode, callee.mode == outsideMode,
		callee.decl.Exists() && e.files[callee.decl.File].pkg.isPrelude:
		call.Binding = resolve.External
		return
	case !callee.decl.Exists():
		return
	}
	decl := e.decl(callee.decl)
	if decl.Is(facts.Listed) && !callee.isContested {
		if call.Binding, call.Target = resolve.Exact, callee.decl; callee.marks&inferred != 0 || callee.twins != nil {
			call.Binding = resolve.Inferred
		}
	}
	for _, twin := range callee.twins {
		e.addCandidate(call, twin)
	}
	if decl.Kind == facts.Variable && !decl.Is(isReassigned) && e.enter() {
		e.bindHeld(call, callee.decl)
		e.leave()
	}
}

// bindHeld follows a variable to the function or method value that initializes
// it. Any file may assign to a package's variable, so there it is only a candidate.
func (e *evaluator) bindHeld(call *resolve.Call, variable symbol) {
	decl := e.decl(variable)
	held := *call
	held.Target = symbol{}
	e.bind(&held, e.eval(variable.File, decl.Value))
	if !decl.Is(inPackageScope) {
		*call = held
		return
	}
	call.Candidates = held.Candidates
	e.addCandidate(call, held.Target)
}

func (r *resolver) addCandidate(call *resolve.Call, candidate symbol) {
	if candidate.Exists() && candidate != call.Target && r.decl(candidate).Is(facts.Listed) && !r.files[candidate.File].pkg.isPrelude {
		call.Candidates = append(call.Candidates, candidate)
	}
}

// bindInRivalBuilds adds as candidates the targets that calls have where the file
// is compiled with the twins that it did not choose.
func (e *evaluator) bindInRivalBuilds(varying []varyingCall, calls []resolve.Call) {
	for _, rival := range e.rivals {
		config, found := e.files[e.viewer].build.sharedWith(rival)
		if !found {
			continue
		}
		other := e.viewFrom(e.viewer, config)
		other.reads = e.reads
		for _, site := range varying {
			other.begin()
			call := &calls[site.index]
			if target := other.eval(e.viewer, site.callee).decl; target.Exists() && target != call.Target && !slices.Contains(call.Candidates, target) {
				if e.addCandidate(call, target); call.Binding == resolve.Exact {
					call.Binding = resolve.Inferred
				}
			}
		}
		other.release()
	}
}

// linkImports ties an import to the files that declare the names which the
// importer takes from it and the methods that it calls.
func (e *evaluator) linkImports(out *resolve.Links) {
	file := &e.files[e.viewer]
	used := map[*goPackage][]fileID{}
	seen := map[fileID]bool{}
	use := func(declared ...symbol) {
		for _, s := range declared {
			if pkg := e.files[s.File].pkg; s.Exists() && pkg != file.pkg && !seen[s.File] {
				seen[s.File], used[pkg] = true, append(used[pkg], s.File)
			}
		}
	}
	useName := func(imported *importee, name string) {
		if imported.inProject() {
			chosen := e.choose(e.lookUp(imported.pkg, name))
			use(chosen.decl)
			use(chosen.twins...)
		}
	}
	for qualifier, name := range file.qualifiedNames {
		if index, found := file.qualifiers[qualifier]; found {
			useName(&file.imports[index], name)
		}
	}
	for _, index := range file.dotImports {
		for i := range file.Exprs {
			if expr := &file.Exprs[i]; expr.Kind == facts.Ident && expr.Decl == 0 && token.IsExported(file.Str(expr.Name)) {
				useName(&file.imports[index], file.Str(expr.Name))
			}
		}
	}
	for i := range out.Calls {
		use(out.Calls[i].Target)
	}
	for i, imported := range file.imports {
		targets := []fileID{resolve.NoFile}
		if imported.inProject() {
			if targets = used[imported.pkg]; targets == nil {
				targets = []fileID{e.representative(imported.pkg)}
			}
		}
		for _, target := range targets {
			out.Imports = append(out.Imports, resolve.Import{Type: "imports", Name: imported.path, Target: target, Line: file.Imports[i].Line})
		}
	}
}

// representative returns the file that stands for a package: of those that suit
// the viewer best, the one named after it, or else the first.
func (e *evaluator) representative(pkg *goPackage) fileID {
	rank := func(id fileID) int {
		if strings.TrimSuffix(e.files[id].name, ".go") == pkg.name {
			return 2*int(e.fitOf(id)) + 1
		}
		return 2 * int(e.fitOf(id))
	}
	e.found(pkg, ofFiles, "", nil)
	return slices.MaxFunc(e.opened(pkg).files, func(a, b fileID) int { return rank(a) - rank(b) })
}
