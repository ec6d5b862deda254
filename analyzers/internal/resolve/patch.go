package resolve

import (
	"bytes"
	"encoding/gob"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/web"
)

// Rememberer is a Resolver whose language can be patched.
type Rememberer interface {
	// Remember is called once every file is linked, in a patch too. It returns what Language.Patch
	// needs to know of the files that it does not load. That must name a file by
	// its place among the language's, since others may come and go.
	Remember() []byte
}

// Patch asks for the links of a few edited files. Nothing else that the language
// looked at has changed since its tables were last built.
type Patch struct {
	// Before holds the earlier facts of each edited file. The project has the new ones.
	Before map[FileID]*facts.File
	// Memory is what Remember returned.
	Memory []byte
	// Load puts the facts of files into Project.Files, where all others are blank.
	Load func(files ...FileID)
	// HasManyReaders asks a Widener once more, since a patch without a part concerned too many files.
	HasManyReaders bool
	// Findings returns those of a file's earlier links, or nil.
	Findings func(file FileID) *web.Findings
}

// MaxEditsAlone bounds the files that are linked one by one. Beyond that, building tables on all workers is faster.
const MaxEditsAlone = 64

// OneByOne stands in for Project.Each where a patch serves one goroutine.
func OneByOne(count int, work func(i int)) {
	for i := range count {
		work(i)
	}
}

// Widener is the Resolver of a patch that may have built the tables of a part of the project.
type Widener interface {
	// Widen returns the files of that part, or nil. Only their Offers can have changed, and they
	// can be linked concurrently. The patch is given up if any other file is concerned.
	Widen() []FileID
}

// Reporter is the Resolver of a patch that may have found all of its language's routes and requests anew.
type Reporter interface {
	// Reported returns those by the file that reports them, or nil if they are as they were.
	// The files for which they have changed are linked too.
	Reported() map[FileID]*web.Findings
}

// Memorize encodes a value with exported fields for Remember.
func Memorize(value any) []byte {
	var out bytes.Buffer
	if err := gob.NewEncoder(&out).Encode(value); err != nil {
		panic(err) // the type is at fault, not the input
	}
	return out.Bytes()
}

// Recall decodes what Memorize encoded. A panic abandons the patch.
func Recall[T any](patch Patch) (value T) {
	if err := gob.NewDecoder(bytes.NewReader(patch.Memory)).Decode(&value); err != nil {
		panic(err)
	}
	return value
}
