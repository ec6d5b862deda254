package php

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
)

// text folds a string, with a hole for each piece that source does not give.
func (f *folder) text(written operand) string {
	switch o := f.follow(written); o.expr().Kind {
	case facts.String, facts.Literal:
		if o.expr().Op == 0 {
			return o.name()
		}
	case facts.Concat:
		var joined strings.Builder
		for _, part := range o.args() {
			if joined.WriteString(f.text(part)); joined.Len() > maxFoldedLength {
				return urls.Hole("")
			}
		}
		return joined.String()
	case classOf:
		if c := f.classOfReceiver(o.inner()); c != nil {
			return f.qualifiedName(c)
		} else if o.inner().expr().Kind == className {
			return o.inner().name()
		}
	case constantName:
		if text, ok := (&pathFolder{reader: f.reader}).foldConstant(o.in.File, o.expr()); ok {
			return strings.Replace(text, rootMark, projectRoot, 1)
		}
	case facts.Call:
		if text, ok := f.callText(o); ok {
			return text
		}
	case facts.Ident:
		return urls.Hole(o.name()) // the caller's name for it, where it was passed on
	default:
		if o.in == nil {
			return o.literal
		}
	}
	if written.expr().Kind == facts.Call {
		written = written.inner()
	} else if written.expr().Kind == facts.String {
		return urls.Hole("")
	}
	return urls.Hole(lastSegment(written.name()))
}

func (f *folder) callText(call operand) (string, bool) {
	first := func() string { return f.text(call.argument(0, "path")) }
	base := func() string { return path.Join(projectRoot, f.applicationDir(call.in.File)) }
	switch call.function() {
	case "base_path":
		return base() + "/" + first(), true
	case "app_path":
		return base() + "/app/" + first(), true
	case "module_path":
		return base() + "/Modules/" + first() + "/" + f.text(call.argument(1, "path")), true
	case "realpath", "url", "secure_url", "urlencode", "rawurlencode", "strval":
		return first(), true
	case "trim":
		return strings.Trim(first(), f.trimmed(call)), true
	case "ltrim":
		return strings.TrimLeft(first(), f.trimmed(call)), true
	case "rtrim":
		return strings.TrimRight(first(), f.trimmed(call)), true
	case "implode":
		list := f.follow(call.argument(1, "array"))
		text := strings.Join(f.texts(list), first())
		return text, isArray(list) && len(text) <= maxFoldedLength
	case "dirname":
		text := first()
		levels, _ := strconv.Atoi(f.text(call.argument(1, "levels")))
		return path.Join(text, strings.Repeat("../", min(max(levels, 1), maxAlternatives))), !urls.HasHole(text)
	case "basename":
		text := first()
		return strings.TrimSuffix(path.Base(text), f.text(call.argument(1, "suffix"))), !urls.HasHole(text)
	case "sprintf":
		pieces := strings.Split(strings.ReplaceAll(first(), "%d", "%s"), "%s")
		for i := 1; i < len(pieces); i++ {
			pieces[i] = f.text(call.argument(i, "")) + pieces[i]
		}
		text := strings.Join(pieces, "")
		return text, !strings.Contains(text, "%") && len(text) <= maxFoldedLength
	}
	return "", false
}

// trimmed returns the characters that a trim takes off, which never include those of a hole.
func (f *folder) trimmed(call operand) string {
	if characters := f.text(call.argument(1, "characters")); !urls.HasHole(characters) {
		return cmp.Or(characters, " ")
	}
	return ""
}

func (r *resolver) qualifiedName(c *class) string {
	return joinName(r.Files[c.File].Name(c.decl.Parent), r.Name(c.Symbol))
}

// classCalled returns the project's class of a name that was folded from a string, or nil.
func (r reader) classCalled(from resolve.FileID, name string) *class {
	if symbols := r.lookup(from, classKind, strings.TrimPrefix(name, `\`)).symbols; len(symbols) == 1 {
		return r.class(symbols[0])
	}
	return nil
}
