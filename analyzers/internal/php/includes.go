package php

import (
	"path"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// rootMark stands for the project's folder in a folded path. No source holds it.
const rootMark = "\x00"

// includedFiles returns the file of each require and include.
func (r reader) includedFiles(file resolve.FileID) (targets []resolve.FileID) {
	f := &r.Files[file]
	for _, site := range f.Sites {
		const steps = 64
		folder, target := pathFolder{reader: r, budget: steps}, resolve.NoFile
		if text, ok := folder.fold(file, f.Exprs[site.Expr].X); ok {
			target = r.findIncluded(file, strings.ReplaceAll(text, `\`, "/"))
		}
		targets = append(targets, target)
	}
	return targets
}

// findIncluded tries a relative path from the file's folder, and then from the
// likely working directories.
func (r *resolver) findIncluded(from resolve.FileID, text string) resolve.FileID {
	if rest, anchored := strings.CutPrefix(text, rootMark+"/"); anchored {
		return r.Find(path.Join(".", rest))
	}
	if path.IsAbs(text) {
		return resolve.NoFile
	}
	if target := r.Find(path.Join(r.Files[from].Dir(), text)); target != resolve.NoFile {
		return target
	}
	if packages := r.units[from].packages; len(packages) > 0 {
		return r.Find(path.Join(packages[0].dir, text))
	}
	return r.Find(path.Clean(text))
}

// pathFolder works out the text of a path within a budget of steps.
type pathFolder struct {
	reader
	budget int
}

func (p *pathFolder) fold(file resolve.FileID, id facts.ExprID) (string, bool) {
	if p.budget--; p.budget < 0 {
		return "", false
	}
	f := &p.Files[file]
	switch x := &f.Exprs[id]; x.Kind {
	case facts.String:
		return f.Str(x.Name), x.Op == 0
	case facts.Concat:
		var joined strings.Builder
		for _, part := range f.ExprList(x.Args) {
			text, ok := p.fold(file, part)
			if !ok {
				return "", false
			}
			joined.WriteString(text)
		}
		return joined.String(), true
	case constantName:
		return p.foldConstant(file, x)
	case facts.Call:
		if f.Exprs[x.X].Kind == functionName && x.Args != 0 {
			return p.foldCall(file, lastSegment(f.Str(f.Exprs[x.X].Name)), f.ExprList(x.Args))
		}
	}
	return "", false
}

func (p *pathFolder) foldConstant(file resolve.FileID, name *facts.Expr) (string, bool) {
	f := &p.Files[file]
	switch strings.ToUpper(lastSegment(f.Str(name.Name))) {
	case "__FILE__":
		return rootMark + "/" + f.Path, true
	case "__DIR__":
		return path.Join(rootMark, f.Dir()), true
	case "DIRECTORY_SEPARATOR":
		return "/", true
	}
	// Each entry script may define the constant, which is of use if they all agree.
	agreed, known := "", false
	for _, constant := range p.lookupExpr(file, name).symbols {
		text, ok := p.fold(constant.File, p.valueIn(constant))
		if !ok || known && path.Clean(text) != path.Clean(agreed) {
			return "", false
		}
		agreed, known = text, true
	}
	return agreed, known
}

func (p *pathFolder) foldCall(file resolve.FileID, function string, args []facts.ExprID) (string, bool) {
	text, ok := p.fold(file, args[0])
	switch strings.ToLower(function) {
	case "realpath":
		return text, ok
	case "dirname":
		const maxLevels = 64
		levels := 1
		if f := &p.Files[file]; len(args) > 1 {
			levels, _ = strconv.Atoi(f.Str(f.Exprs[args[1]].Name))
		}
		for range min(levels, maxLevels) {
			if text = path.Clean(text); text == rootMark {
				return "", false
			}
			text = path.Dir(text)
		}
		return text, ok && levels > 0
	}
	return "", false
}
