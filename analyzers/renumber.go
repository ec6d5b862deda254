package analyzers

// Renumber moves every mention of a file from its index i to moved[i], which must
// keep the files' order. It changes the lists in place.
func (f *File) Renumber(moved []int32) {
	f.eachMention(func(file *int32) { *file = moved[*file] })
	if f.Web != nil {
		f.Web = orderFindings(f.Web.Renumbered(func(file int32) int32 { return moved[file] }))
	}
}

// eachMention visits the index of every file that the links name, but for those in Web.
func (f *File) eachMention(visit func(file *int32)) {
	mention := func(file *int32) {
		if *file >= 0 {
			visit(file)
		}
	}
	mentionAll := func(symbols []SymbolID) {
		for i := range symbols {
			mention(&symbols[i].File)
		}
	}
	for i := range f.Imports {
		mention(&f.Imports[i].Target)
	}
	for i := range f.Calls {
		mention(&f.Calls[i].To.File)
	}
	for i := range f.OpenCalls {
		mentionAll(f.OpenCalls[i].Candidates)
	}
	for i := range f.Dispatch {
		mention(&f.Dispatch[i].From.File)
		mention(&f.Dispatch[i].To.File)
	}
	for i := range f.References {
		reference := &f.References[i]
		mention(&reference.To.File)
		if mentionAll(reference.Candidates); reference.Script != nil {
			mention(&reference.Script.File)
		}
	}
}
