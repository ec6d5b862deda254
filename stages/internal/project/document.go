package project

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/goregraph/goregraph/artifacts/output"
	"github.com/goregraph/goregraph/bus"
	"github.com/goregraph/goregraph/stages/internal/jsonw"
)

// document is one output file: parts, a function that writes it whole, or one that makes it by itself.
type document struct {
	name  string
	parts []part
	whole func(io.Writer) error
	made  func() error
}

// part appends a stretch of a file.
type part func(w *jsonw.Writer)

func literal(text string) part {
	return func(w *jsonw.Writer) { w.Buf = append(w.Buf, text...) }
}

func atDepth(depth int, parts []part) []part {
	nested := make([]part, len(parts))
	for i, write := range parts {
		nested[i] = func(w *jsonw.Writer) { w.Depth = depth; write(w) }
	}
	return nested
}

// arrayDocument is a file that is one array.
func arrayDocument(name string, items ...[]part) document {
	return document{name: name, parts: slices.Concat([]part{literal("[")}, atDepth(1, slices.Concat(items...)), []part{literal("\n]\n")})}
}

// member is a key of a file that is one object: an array of items, or a value as it is spelled.
type member struct {
	key   string
	items []part
	value string
}

func objectDocument(name string, members ...member) document {
	var parts []part
	opening := "{"
	for _, m := range members {
		parts = append(parts, literal(opening+"\n  \""+m.key+"\": "+cmp.Or(m.value, "[")))
		if opening = ","; m.value == "" {
			parts = append(append(parts, atDepth(2, m.items)...), literal("\n  ]"))
		}
	}
	return document{name: name, parts: append(parts, literal("\n}\n"))}
}

// smallDocument is a file that is small enough for reflection.
func smallDocument[T any](name string, value func() T) document {
	return document{name: name, whole: func(out io.Writer) error { return jsonw.Encode(out, value()) }}
}

// fixedDocument is a file whose JSON does not depend on the project.
func fixedDocument(name, compact string) document {
	return document{name: name, whole: func(out io.Writer) error {
		var indented bytes.Buffer
		if err := json.Indent(&indented, []byte(compact+"\n"), "", "  "); err != nil {
			return err
		}
		_, err := indented.WriteTo(out)
		return err
	}}
}

// sink gives the parts of one file their offsets, in order.
type sink struct {
	file *output.File
	// placed[i] closes once all parts before i have their offsets.
	placed []chan struct{}
	size   int64
	last   byte
}

var writers = sync.Pool{New: func() any { return &jsonw.Writer{Buf: make([]byte, 0, 256<<10)} }}

func (s *sink) write(b *bus.Bus, index int, encode part) error {
	w := writers.Get().(*jsonw.Writer)
	defer writers.Put(w)
	*w = jsonw.Writer{Buf: w.Buf[:0]}
	encode(w)
	if err := b.Wait(s.placed[index]); err != nil {
		return err
	}
	data, offset := jsonw.Join(s.last, w.Buf), s.size
	if len(data) > 0 {
		s.size, s.last = s.size+int64(len(data)), data[len(data)-1]
	}
	close(s.placed[index+1])
	_, err := s.file.WriteAt(data, offset)
	return err
}

// write takes the parts of all files in turn, so that workers seldom
// wait for each other or for one file's lock in the kernel.
func (p *projector) write(b *bus.Bus, stage *bus.Stage, documents []document) (err error) {
	create := p.options.Output.Update
	type task struct {
		progress float64
		run      func() error
	}
	var tasks []task
	for _, d := range documents {
		if only := p.options.Only; only != "" && d.name != only {
			continue
		} else if d.made != nil {
			tasks = append(tasks, task{-1, d.made})
			continue
		} else if d.whole != nil { // these cannot be split, so they go first
			tasks = append(tasks, task{-1, func() error { return writeWhole(create, d) }})
			continue
		}
		s := &sink{placed: make([]chan struct{}, len(d.parts)+1)}
		if s.file, err = create(d.name); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, s.file.Close()) }()
		for i := range s.placed {
			s.placed[i] = make(chan struct{})
		}
		close(s.placed[0])
		for i, encode := range d.parts {
			tasks = append(tasks, task{float64(i) / float64(len(d.parts)), func() error { return s.write(b, i, encode) }})
		}
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(a.progress, b.progress) })
	stage.Expect(len(tasks))
	return bus.Each(b, stage, len(tasks), func(i int) error {
		defer stage.Advance(1)
		return tasks[i].run()
	})
}

func writeWhole(create func(string) (*output.File, error), d document) error {
	file, err := create(d.name)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err = d.whole(buffered); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Close())
}

// perFile returns the parts that call write for each file, in path order.
func (p *projector) perFile(write func(w *jsonw.Writer, file int32)) []part {
	return p.perFileIn(nil, write)
}

// perFileIn is perFile in another order of the files.
func (p *projector) perFileIn(order []int32, write func(w *jsonw.Writer, file int32)) []part {
	parts := make([]part, len(p.runs))
	for i, r := range p.runs {
		parts[i] = func(w *jsonw.Writer) {
			for file := r.start; file < r.end; file++ {
				if order == nil {
					write(w, file)
				} else {
					write(w, order[file])
				}
			}
		}
	}
	return parts
}

// The record of a route or a request is several times that of a symbol.
const itemsPerPart = recordsPerPart / 8

// perItem returns the parts that call write for each item.
func perItem[T any](items []T, write func(w *jsonw.Writer, item T)) (parts []part) {
	for chunk := range slices.Chunk(items, itemsPerPart) {
		parts = append(parts, func(w *jsonw.Writer) {
			for _, item := range chunk {
				write(w, item)
			}
		})
	}
	return parts
}

// perID returns the parts that call write for the first entry of each ID in a list.
func (p *projector) perID(name list, write func(w *jsonw.Writer, e entry)) (parts []part) {
	entries := p.sorted[name]
	for start := 0; start < len(entries); start += recordsPerPart {
		parts = append(parts, func(w *jsonw.Writer) {
			end := min(start+recordsPerPart, len(entries))
			for i := start; i < end; i++ {
				if (i-start)%recordsPerWarming == 0 {
					p.warm(entries[i:min(i+recordsPerWarming, end)])
				}
				if i == 0 || !entries[i].sameID(entries[i-1]) {
					write(w, entries[i])
				}
			}
		})
	}
	return parts
}
