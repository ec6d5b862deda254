package stages

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"sync"

	"github.com/goregraph/goregraph/analyzers"
	"github.com/goregraph/goregraph/bus"
	"github.com/goregraph/goregraph/stages/internal/reconcile"
	"github.com/goregraph/goregraph/stages/internal/stored"
)

// load reads the links and the memory.
func (e *earlier) load(b *bus.Bus, stage *bus.Stage, open func(name string) (*os.File, error)) error {
	memory, fault := analyzers.DecodeMemory(e.Memory)
	linked, err := readLinks(b, stage, open, e.scannedFiles())
	if err = cmp.Or(err, fault); err == nil {
		e.linked, e.memory = linked, memory
	}
	return err
}

func (e *earlier) scannedFiles() (count int) {
	for i := range e.Entries {
		if e.Entries[i].Skip == "" {
			count++
		}
	}
	return count
}

// openedFiles opens each file of the last generation once, and closes them all in the end.
type openedFiles struct {
	mutex sync.Mutex
	files map[string]*os.File
}

func (s *scan) openFromOutput(name string) (file *os.File, err error) {
	s.opened.mutex.Lock()
	defer s.opened.mutex.Unlock()
	if file = s.opened.files[name]; file == nil {
		if file, err = s.writer.Earlier(name); err == nil {
			s.opened.files[name] = file
		}
	}
	return file, err
}

// readLinks reads the links of a generation that holds that many files.
func readLinks(b *bus.Bus, stage *bus.Stage, open func(name string) (*os.File, error), files int) (*reconcile.Project, error) {
	var linked *reconcile.Project
	if err := decodeFile(open, stored.HeadName, func(data []byte) (err error) {
		linked, err = stored.DecodeHead(data, files)
		return err
	}); err != nil {
		return nil, err
	}
	faults := make([]error, stored.SegmentCount(files))
	if err := bus.Each(b, stage, len(faults), func(i int) error {
		faults[i] = decodeFile(open, stored.SegmentName(i), func(data []byte) error { return stored.DecodeSegment(data, stored.Segment(linked.Files, i)) })
		return nil
	}); err != nil {
		return nil, err
	}
	return linked, cmp.Or(faults...)
}

var readBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func decodeFile(open func(name string) (*os.File, error), name string, decode func([]byte) error) error {
	file, err := open(name)
	if err != nil {
		return err
	}
	buffer := readBuffers.Get().(*bytes.Buffer)
	defer readBuffers.Put(buffer)
	buffer.Reset()
	if _, err = buffer.ReadFrom(io.NewSectionReader(file, 0, math.MaxInt64)); err == nil {
		err = decode(buffer.Bytes())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file.Name(), err)
	}
	return nil
}
