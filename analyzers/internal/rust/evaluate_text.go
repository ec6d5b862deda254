package rust

import (
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/urls"
)

// text is a string with a urls.Hole for each piece that is unknown.
type text struct {
	folded string
	// supplier is the argument that first handed its path to a function of the project.
	supplier operand
}

const maxTextLength = 2048

// passed notes on a text that it was an argument.
func passed(found value, argument operand) value {
	if t, ok := found.(text); ok && t.supplier.in == nil && strings.Contains(t.folded, "/") {
		t.supplier = argument
		return t
	}
	return found
}

func (v *evaluator) fold(o operand) text {
	if t, ok := v.eval(o).(text); ok {
		return t
	}
	return text{folded: urls.Hole(o.name())}
}

// foldPath is fold for a piece that, if it is unknown, may have several segments.
func (v *evaluator) foldPath(o operand) text {
	if t, ok := v.eval(o).(text); ok {
		return t
	}
	return text{folded: urls.Hole("path")}
}

// trimmed reads the methods that take slashes or spaces off a text.
func (v *evaluator) trimmed(t text, c *invocation) value {
	cutset := " "
	if len(c.args) > 0 {
		if cutset = strings.Trim(v.fold(c.arg(0)).folded, "'"); cutset != "/" {
			return nil
		}
	}
	if !strings.HasPrefix(c.name, "trim_end") {
		t.folded = strings.TrimLeft(t.folded, cutset)
	}
	if !strings.HasPrefix(c.name, "trim_start") {
		t.folded = strings.TrimRight(t.folded, cutset)
	}
	return t
}

func (v *evaluator) concat(pieces []operand) value {
	var whole text
	for _, o := range pieces {
		piece := v.fold(o)
		if whole.folded += piece.folded; len(whole.folded) > maxTextLength {
			return nil
		}
		// What ends the path supplies it, and a base before that does not.
		if piece.supplier.in != nil || strings.Contains(piece.folded, "/") {
			whole.supplier = piece.supplier
		}
	}
	return whole
}

// editingMethods change a String or a Url in place.
var editingMethods = wordSet("push_str set_path path_segments_mut")

// edited applies the calls that have changed a local before its use.
func (v *evaluator) edited(found value, local operand) value {
	file := local.in.src
	for _, id := range file.bodies().edits[file.Exprs[local.id].Decl] {
		if id >= local.at {
			break
		}
		whole, known := found.(text)
		if !known {
			whole.folded = urls.Hole(local.name())
		}
		piece := text{folded: "/" + urls.Hole("path")}
		if args := file.ExprList(file.Exprs[id].Args); len(args) == 1 {
			piece = v.foldPath(operand{in: local.in, id: args[0], at: id})
		}
		if file.calledName(id) == "set_path" {
			whole.folded = urls.Under(originOf(whole.folded), piece.folded)
		} else {
			whole.folded += piece.folded
		}
		if len(whole.folded) > maxTextLength {
			return nil
		}
		if piece.supplier.in != nil {
			whole.supplier = piece.supplier
		}
		found = whole
	}
	return found
}

// originOf cuts the path off a URL.
func originOf(url string) string {
	scheme, rest, found := strings.Cut(url, "//")
	if !found {
		return urls.Hole("base")
	}
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "//" + host
}

// joined reads Url::join, where a relative path replaces the last segment.
func (v *evaluator) joined(c *invocation) value {
	base, path := v.fold(c.receiver).folded, v.foldPath(c.arg(0))
	origin := originOf(base)
	if slash := strings.LastIndexByte(base, '/'); strings.HasPrefix(path.folded, "/") {
		base = origin
	} else if slash >= 0 && base != origin {
		base = base[:slash]
	}
	if path.folded = urls.Under(base, path.folded); len(path.folded) > maxTextLength {
		return nil
	}
	return path
}

// appendsSegments reports whether a function is a project's method of Url that
// extends the path, itself or through another such method.
func (v *evaluator) appendsSegments(method symbol) bool {
	if !method.is(facts.Method) {
		return false
	}
	block := method.parent()
	if use := v.in(method.src).useOf(block); use.only != nil {
		block = use.only.symbol
	}
	if !block.is(facts.Impl) || block.name() != "Url" {
		return false
	}
	calls := func(f symbol, accept func(name string) bool) bool {
		return f.exists() && slices.ContainsFunc(f.src.bodies().calls[f.id], func(site facts.Site) bool { return accept(f.src.calledName(site.Expr)) })
	}
	extends := func(name string) bool { return name == "path_segments_mut" }
	return calls(method, func(name string) bool {
		return extends(name) || calls(block.member(name, facts.Method), extends)
	})
}

// appended puts a path, or a list of segments, behind the receiver.
func (v *evaluator) appended(c *invocation) value {
	whole := v.fold(c.receiver)
	segments, ok := v.eval(c.arg(0)).(list)
	if !ok {
		segments = list{{given: v.foldPath(c.arg(0))}}
	}
	for _, segment := range segments {
		piece := v.fold(segment)
		if whole = (text{urls.Under(whole.folded, piece.folded), piece.supplier}); len(whole.folded) > maxTextLength {
			return nil
		}
	}
	return whole
}

// name is what the source calls a value.
func (o operand) name() string {
	if o.in == nil {
		return ""
	}
	file := o.in.src
	for id := o.id; id != 0; id = file.Exprs[id].X {
		if e := &file.Exprs[id]; e.Name != 0 && e.Kind != facts.String && (e.Kind != exprMethod || !keepingMethods[file.Str(e.Name)] && !trimmingMethods[file.Str(e.Name)]) {
			return file.Str(e.Name)
		}
	}
	return ""
}

var httpMethods = wordSet("GET POST PUT PATCH DELETE HEAD OPTIONS TRACE CONNECT")

// httpMethod returns the method that a function or a constant is named after, or "".
func httpMethod(name string) string {
	if name = strings.ToUpper(name); httpMethods[name] {
		return name
	}
	return ""
}

// methods reads Method::GET, "GET", or a list of them.
func (v *evaluator) methods(o operand) (methods []string) {
	for _, found := range v.each(o) {
		method := ""
		switch found := found.(type) {
		case foreign:
			method = httpMethod(lastSegment(string(found)))
		case text:
			method = httpMethod(found.folded)
		}
		if method == "" {
			return nil
		}
		methods = append(methods, method)
	}
	return methods
}
