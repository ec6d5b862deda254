package golang

import (
	"maps"
	"regexp"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
)

func (m *machine) selection(id facts.ExprID, expr *facts.Expr) *val {
	file := &m.files[m.top.function.File]
	name := file.Str(expr.Name)
	if x := &file.Exprs[expr.X]; x.Kind == facts.Ident && x.Decl == 0 {
		if _, isPackage := file.qualifiers[file.Str(x.Name)]; isPackage {
			return m.named(id, name)
		}
	}
	receiver := m.value(expr.X)
	static := m.ask(m.top.function.File, id)
	isAdapted := (receiver.kind == wrappedVal || receiver.kind == forwardVal) && name != "ServeHTTP"
	if static.decl.Exists() && m.decl(static.decl).Owner != 0 && !m.isLibrary(static.decl) && (receiver.kind == pendingVal || isAdapted && !m.decl(static.decl).Is(facts.Abstract)) {
		return &val{kind: functionVal, decl: static.decl, of: receiver}
	}
	receiver = m.likeliest(receiver)
	if found := m.memberOf(receiver, name, 0); found != nil {
		m.trial.noticeOption(name, found)
		return found
	}
	return m.staticMember(id, receiver, name, &static)
}

// stored evaluates what is put in a variable or a field. A struct that is read from another is copied.
func (m *machine) stored(id facts.ExprID) *val {
	v, file := m.value(id), m.top.function.File
	if kind := m.files[file].Exprs[id].Kind; v.kind != objectVal || v.library != "" || kind == facts.Composite || kind == facts.Call {
		return v
	}
	return m.copied(v, m.ask(file, id).typ)
}

func (m *machine) copied(v *val, t typ) *val {
	m.begin()
	structure := m.underlying(t)
	if v == nil || v.kind != objectVal || m.literal(structure).Kind != structExpr || !m.descend() {
		return v
	}
	defer m.ascend()
	twin, file := *v, &m.files[structure.file]
	twin.fields, twin.doubt = maps.Clone(v.fields), int16(m.doubt)
	for _, id := range file.DeclList(m.literal(structure).Args) {
		if field := v.fields[file.Name(id)]; field != nil && field.kind == objectVal {
			twin.fields[file.Name(id)] = m.copied(field, m.memberType(structure, id))
		}
	}
	return &twin
}

// memberOf returns a member that the value itself shows, or nil.
func (m *machine) memberOf(receiver *val, name string, depth int) *val {
	switch receiver.kind {
	case routerVal, requestVal:
		return &val{kind: receiver.kind, text: name, router: receiver.router, request: receiver.request}
	case forwardVal, wrappedVal:
		return receiver
	case exchangeVal:
		return m.trial.part(receiver, name)
	case libraryVal:
		if name == "URL" && receiver.library == httptestPackage {
			return textOf(testServer)
		}
		return &val{kind: libraryVal, library: receiver.library, text: name, of: receiver, isSupplied: receiver.isSupplied}
	case objectVal:
		return m.objectMember(receiver, name, depth)
	}
	return nil
}

func (m *machine) objectMember(object *val, name string, depth int) *val {
	const deepestEmbedding = 4
	if field := object.fields[name]; field != nil && field.kind != unknownVal {
		return field
	}
	if object.library != "" {
		return &val{kind: libraryVal, library: object.library, text: name, of: object}
	}
	m.begin()
	structure := m.underlying(object.typ)
	if own := m.ownMember(object.typ, structure, name, nil).decl; own.Exists() {
		if m.decl(own).Kind == facts.Method {
			return &val{kind: functionVal, decl: own, of: object}
		}
		return object.fields[name]
	}
	if m.literal(structure).Kind == structExpr && depth < deepestEmbedding {
		for _, id := range m.embeddedIn(structure) {
			if inner := object.fields[m.files[structure.file].Name(id)]; inner != nil {
				if found := m.memberOf(m.likeliest(inner), name, depth+1); found != nil {
					return found
				}
			}
		}
	}
	return nil
}

// staticMember returns what types say of a member that the value does not show.
func (m *machine) staticMember(id facts.ExprID, receiver *val, name string, static *operand) *val {
	file := &m.files[m.top.function.File]
	if static.mode == outsideMode || static.decl.Exists() && m.isLibrary(static.decl) {
		owner := m.ask(m.top.function.File, file.Exprs[id].X).typ
		if static.mode == outsideMode && !owner.isOutside() {
			owner = static.typ // promoted from an embedded type
			owner.kind = outsideKind
		}
		library, typeName := m.origin(owner)
		if found := m.unseenRouter(owner); found != nil {
			return m.memberOf(found, name, 0)
		}
		return m.memberOf(&val{kind: libraryVal, library: library, text: typeName, isSupplied: receiver.isSupplied, of: receiver}, name, 0)
	}
	if !static.decl.Exists() {
		return &val{text: name, isSupplied: receiver.isSupplied}
	}
	if decl := m.decl(static.decl); decl.Kind == facts.Method {
		return &val{kind: functionVal, decl: static.decl, of: receiver}
	}
	field := m.globals[static.decl]
	if field == nil {
		m.globals[static.decl] = unknown
		if field = m.initialText(static.decl, static.typ); field == nil {
			field = m.standIn(id, name, false)
		}
		m.globals[static.decl] = field
	}
	if m.settings++; field.kind == unknownVal && !isVariableName(field.text) {
		return &val{text: name, isSupplied: receiver.isSupplied}
	}
	return field
}

// initialText returns the URL or path that a field gets from the only literal of
// its package that sets it, or nil.
func (m *machine) initialText(field symbol, t typ) *val {
	if library, _ := m.origin(t); t != basic(stringType) && library != "net/url" || !addressName.MatchString(m.name(field)) {
		return nil
	}
	var found []*val
	pkg := m.files[field.File].pkg
	m.trail.mark(gaveAddresses, pkg.files...)
	for _, set := range pkg.addresses()[m.name(field)] {
		if m.begin(); len(found) < 2 && m.member(m.typeOf(set.file, set.literalType, nil), m.name(field), pkg).decl == field {
			found = append(found, m.valueIn(set.file, set.value))
		}
	}
	if len(found) != 1 || !strings.Contains(m.text(found[0]), "/") && (found[0].kind != unknownVal || !isVariableName(found[0].text)) {
		return nil
	}
	return found[0]
}

// fieldSetting is a field in a struct literal.
type fieldSetting struct {
	file               fileID
	literalType, value facts.ExprID
}

// addressSettings returns, by name, the fields of a package's literals that may hold an address.
func (r *resolver) addressSettings(pkg *goPackage) map[string][]fieldSetting {
	settings, isAddress := map[string][]fieldSetting{}, map[string]bool{}
	for _, id := range pkg.files {
		r.files[id].addAddressSettings(id, settings, isAddress)
	}
	return settings
}

// addAddressSettings keeps in isAddress what it has learned of names.
func (f *sourceFile) addAddressSettings(id fileID, settings map[string][]fieldSetting, isAddress map[string]bool) {
	for i := range f.Exprs {
		if f.Exprs[i].Kind != facts.Composite || f.isTest {
			continue
		}
		for _, element := range f.ExprList(f.Exprs[i].Args) {
			if pair := &f.Exprs[element]; pair.Kind == facts.Pair {
				name := f.Str(pair.Name)
				if _, known := isAddress[name]; !known {
					isAddress[name] = addressName.MatchString(name)
				}
				if isAddress[name] {
					settings[name] = append(settings[name], fieldSetting{id, f.Exprs[i].X, pair.X})
				}
			}
		}
	}
}

var addressName = regexp.MustCompile(`(?i)url|uri|base|prefix|endpoint|host|addr|root`)
