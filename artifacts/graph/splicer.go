package graph

import (
	"bufio"
	"cmp"
	"io"
	"os"
)

// splicer copies a file while it replaces stretches of it, and keeps the first error.
type splicer struct {
	from, to *os.File
	buffered *bufio.Writer
	at       int64 // in from
	err      error
}

func newSplicer(from, to *os.File, at int64) *splicer {
	return &splicer{from: from, to: to, buffered: bufio.NewWriterSize(to, 256<<10), at: at}
}

// finish copies the rest of a file of that size.
func (s *splicer) finish(size int64) error {
	s.replace(size, size, nil)
	return cmp.Or(s.err, s.buffered.Flush())
}

// The kernel copies a longer stretch faster by itself.
const longStretch = 128 << 10

func (s *splicer) write(pieces ...[]byte) {
	for _, piece := range pieces {
		if s.err == nil {
			_, s.err = s.buffered.Write(piece)
		}
	}
}

func (s *splicer) replace(start, end int64, content []byte) {
	size, copied := start-s.at, int64(0)
	switch {
	case s.err != nil:
	case size < longStretch:
		stretch := append(s.buffered.AvailableBuffer(), make([]byte, max(0, size))...)
		count, _ := s.from.ReadAt(stretch, s.at)
		copied = int64(count)
		s.write(stretch)
	default:
		if s.err = s.buffered.Flush(); s.err == nil {
			_, s.err = s.from.Seek(s.at, io.SeekStart)
		}
		if s.err == nil {
			copied, s.err = s.to.ReadFrom(io.LimitReader(s.from, size))
		}
	}
	if s.err == nil && copied != size {
		s.err = ErrDamaged
	}
	s.write(content)
	s.at = end
}
