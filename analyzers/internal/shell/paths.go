package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// An expanded word holds these bytes where it has no text.
const (
	treeRoot = "\x01" // the folder that was scanned
	gap      = "\x02" // text that is not known
)

// homeFolder stands for $HOME, which is outside the tree.
const homeFolder = "/~"

// The bounds on expanding one word.
const (
	maxExpansions = 64
	maxSteps      = 500
)

// expander expands the words of one file.
type expander struct {
	*neighbourhood
	steps int
	// reading holds the variables that are being expanded.
	reading []resolve.Symbol
}

func (e *expander) expand(file resolve.FileID, id facts.ExprID) []string {
	source := &e.project.Files[file]
	if e.steps++; e.steps > maxSteps {
		return []string{gap}
	}
	var texts []string
	switch word := &source.Exprs[id]; word.Kind {
	case facts.String:
		if word.Op == 0 {
			return []string{source.Str(word.Name)}
		}
	case exprOwnFile:
		return []string{treeRoot + "/" + source.Path}
	case exprTreeRoot:
		// The scan may have begun above or below the top of the work tree.
		return []string{treeRoot, gap}
	case exprFolderOf:
		for _, text := range e.expand(file, word.X) {
			if strings.HasSuffix(text, gap) {
				texts = add(texts, gap)
			} else {
				texts = add(texts, text+"/..")
			}
		}
	case facts.Either:
		for _, alternative := range source.ExprList(word.Args) {
			if texts = add(texts, e.expand(file, alternative)...); e.steps > maxSteps {
				break
			}
		}
	case facts.Concat:
		texts = []string{""}
		for _, part := range source.ExprList(word.Args) {
			tails := e.expand(file, part)
			if e.steps += len(texts) * len(tails); e.steps > maxSteps {
				return []string{gap}
			}
			texts = joinEach(texts, tails)
		}
	case facts.Ident:
		texts = e.variable(file, word)
	}
	if len(texts) == 0 {
		return []string{gap}
	}
	return texts
}

func add(texts []string, more ...string) []string {
	for _, text := range more {
		if len(texts) >= maxExpansions || len(text) > facts.MaxStringLength {
			text = gap
		}
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

func joinEach(heads, tails []string) (joined []string) {
	for _, head := range heads {
		for _, tail := range tails {
			joined = add(joined, head+tail)
		}
	}
	return joined
}

// variable expands a variable that its file has not set: by the file's last
// value if a function reads it, and else by the files that run in the same shell.
func (e *expander) variable(file resolve.FileID, read *facts.Expr) (texts []string) {
	name := e.project.Files[file].Str(read.Name)
	if name == "HOME" {
		return []string{homeFolder}
	}
	found := e.variablesNamed(name)
	if own := in(found, file); len(own) > 0 && read.Op == readLater {
		found = own
	} else {
		found, _ = e.nearest(found)
	}
	for _, variable := range found {
		if slices.Contains(e.reading, variable) {
			continue
		}
		e.reading = append(e.reading, variable)
		texts = add(texts, e.expand(variable.File, e.valueOf(variable))...)
		e.reading = e.reading[:len(e.reading)-1]
	}
	return texts
}

// located is the files that a word names.
type located struct {
	files []resolve.FileID
	// guessed says that the folder was not known, and was taken to be one above the script.
	guessed bool
	// outside says that the word is a path outside the tree.
	outside bool
}

// locate finds the files of a word. A ShellCheck directive counts where the word itself is not certain.
func (n *neighbourhood) locate(word facts.ExprID, directive string) located {
	texts := (&expander{neighbourhood: n}).expand(n.file, word)
	own := n.project.Files[n.file].Dir()
	found := located{outside: true}
	for _, text := range texts {
		found.outside = found.outside && strings.HasPrefix(text, "/") && !strings.Contains(text, gap)
		if rest, anchored := strings.CutPrefix(text, treeRoot+"/"); anchored {
			found.files = append(found.files, n.matching(path.Clean(rest))...)
		} else if isRelative(text) {
			found.files = append(found.files, n.matching(path.Join(own, text))...)
		}
	}
	if len(found.files) == 0 && isRelative(directive) {
		found.files = n.above(own, directive)
	}
	if len(found.files) == 0 {
		found.guessed = true
		for _, text := range texts {
			if rest := strings.TrimPrefix(text, gap+"/"); isRelative(rest) && (rest == text || !strings.HasPrefix(rest, "*")) {
				found.files = append(found.files, n.above(own, rest)...)
			} else if strings.HasPrefix(text, "/") && !strings.HasPrefix(text, homeFolder+"/") {
				found.files = append(found.files, n.installedAs(text)...)
			}
		}
	}
	slices.Sort(found.files)
	found.files = slices.DeleteFunc(slices.Compact(found.files), func(file resolve.FileID) bool {
		return file == n.file && found.guessed
	})
	return found
}

// installedAs returns the file whose whole path, with at least one folder,
// ends an absolute path: the tree may be installed there.
func (r *resolver) installedAs(absolute string) []resolve.FileID {
	for rest := absolute[1:]; strings.Contains(rest, "/"); _, rest, _ = strings.Cut(rest, "/") {
		if file := r.project.Find(rest); file != resolve.NoFile {
			return []resolve.FileID{file}
		}
	}
	return nil
}

func isRelative(text string) bool {
	return text != "" && text[0] != '/' && !strings.ContainsAny(text, treeRoot+gap)
}

// above returns the files at a path from the nearest folder, at or above dir, that has any.
func (r reader) above(dir, relative string) []resolve.FileID {
	for {
		if files := r.matching(path.Join(dir, relative)); len(files) > 0 || dir == path.Dir(dir) {
			return files
		}
		dir = path.Dir(dir)
	}
}

// matching returns the file at a path, or the scripts that a pattern matches.
func (r reader) matching(pattern string) (files []resolve.FileID) {
	if file := r.project.Find(pattern); file != resolve.NoFile {
		return []resolve.FileID{file}
	}
	wildcard := strings.IndexAny(pattern, "*?[")
	if wildcard < 0 {
		return nil
	}
	scripts := r.allScripts()
	first, _ := slices.BinarySearchFunc(scripts, pattern[:wildcard], func(file resolve.FileID, prefix string) int {
		return strings.Compare(r.project.Files[file].Path, prefix)
	})
	for _, file := range scripts[first:] {
		if !strings.HasPrefix(r.project.Files[file].Path, pattern[:wildcard]) {
			break
		}
		if matches, _ := path.Match(pattern, r.project.Files[file].Path); matches {
			files = append(files, file)
		}
	}
	return files
}
