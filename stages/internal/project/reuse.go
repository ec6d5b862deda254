package project

import (
	"io"
	"math"
	"slices"

	"github.com/goregraph/goregraph/stages/internal/stored"
)

// Delta is how a project differs from the generation that Options.Earlier opens.
// A file whose words may have changed has its Terms.
type Delta struct {
	// Changed are the files with other content or links, in order.
	Changed []int32
	// Removed names the files that are gone.
	Removed []string
	// IsRenumbered says that files have come or gone.
	IsRenumbered bool
}

// adopted is a file that is taken as it is from the earlier generation.
func (p *projector) adopted(name string) document {
	return document{name: name, made: func() error {
		file, err := p.options.Earlier(name)
		if err != nil {
			return err
		}
		return p.options.Output.Adopt(name, file)
	}}
}

func (p *projector) readEarlier(name string) ([]byte, error) {
	file, err := p.options.Earlier(name)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt64))
}

func binaryDocument(name string, encode func() ([]byte, error)) document {
	return document{name: name, whole: func(out io.Writer) error {
		data, err := encode()
		if err == nil {
			_, err = out.Write(data)
		}
		return err
	}}
}

// isUntouched reports whether a segment's files and links are those of the earlier generation.
func (p *projector) isUntouched(segment int) bool {
	delta := p.options.Delta
	if delta == nil || delta.IsRenumbered {
		return false
	}
	at, _ := slices.BinarySearch(delta.Changed, int32(segment*stored.FilesPerSegment))
	return at == len(delta.Changed) || int(delta.Changed[at])/stored.FilesPerSegment != segment
}

func (p *projector) storedLinks() []document {
	documents := []document{binaryDocument(stored.HeadName, func() ([]byte, error) { return stored.EncodeHead(p.Project), nil })}
	for segment := range stored.SegmentCount(len(p.Files)) {
		if p.isUntouched(segment) {
			documents = append(documents, p.adopted(stored.SegmentName(segment)))
			continue
		}
		documents = append(documents, binaryDocument(stored.SegmentName(segment), func() ([]byte, error) {
			return stored.EncodeSegment(stored.Segment(p.Files, segment)), nil
		}))
	}
	return documents
}
