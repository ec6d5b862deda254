package jsonw

import (
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// flushAt keeps the buffer inside the CPU's cache.
const flushAt = 128 << 10

// field is a member of an object, and where a struct holds it.
type field struct {
	key       string
	index     []int
	omitEmpty bool
	// inner has those of the struct that it holds, perhaps in a slice, a map or a pointer.
	inner *[]field
}

var (
	fieldsByType sync.Map // of reflect.Type to *[]field
	buffers      = sync.Pool{New: func() any { return new([]byte) }}
)

// Stream is a Writer whose bytes go out as they gather.
type Stream struct {
	Writer
	out    io.Writer
	buffer *[]byte
	err    error
}

// NewStream starts a document, which Close ends.
func NewStream(out io.Writer) *Stream {
	buffer := buffers.Get().(*[]byte)
	return &Stream{Writer: Writer{Buf: (*buffer)[:0]}, out: out, buffer: buffer}
}

// Drain writes what has gathered, if that is enough.
func (s *Stream) Drain() {
	if len(s.Buf) >= flushAt && s.out != nil {
		s.flush()
	}
}

func (s *Stream) flush() {
	if s.err == nil {
		_, s.err = s.out.Write(s.Buf)
	}
	s.Buf = s.Buf[:0]
}

// Close ends the last line, and returns the first fault of a write.
func (s *Stream) Close() error {
	s.Buf = append(s.Buf, '\n')
	s.flush()
	*s.buffer = s.Buf
	buffers.Put(s.buffer)
	return s.err
}

// Encode streams a document that is made of structs with json tags, slices, maps
// from strings, pointers and scalars. It writes what encoding/json does when that indents,
// at several times the speed, except that a nil slice is [].
func Encode(out io.Writer, document any) error {
	s := NewStream(out)
	s.value(reflect.ValueOf(document), fieldsOf(reflect.TypeOf(document)))
	return s.Close()
}

// Record writes, as an item of an array, a value of the kinds that Encode takes.
func (w *Writer) Record(record any) {
	s := Stream{Writer: *w}
	s.next()
	s.value(reflect.ValueOf(record), fieldsOf(reflect.TypeOf(record)))
	*w = s.Writer
}

func (s *Stream) value(v reflect.Value, fields *[]field) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		s.Buf = append(appendEscaped(append(s.Buf, '"'), v.String()), '"')
	case kind == reflect.Struct:
		s.object(v, *fields)
	case kind == reflect.Slice:
		s.open('[')
		for i := 0; i < v.Len() && s.err == nil; i++ {
			s.next()
			s.value(v.Index(i), fields)
			s.Drain()
		}
		s.close(']')
	case kind == reflect.Map:
		s.open('{')
		for _, key := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			s.key(string(appendEscaped(nil, key.String())))
			s.value(v.MapIndex(key), fields)
		}
		s.close('}')
	case kind == reflect.Pointer && v.IsNil():
		s.Buf = append(s.Buf, "null"...)
	case kind == reflect.Pointer:
		s.value(v.Elem(), fields)
	case kind == reflect.Bool:
		s.Buf = strconv.AppendBool(s.Buf, v.Bool())
	case v.CanUint():
		s.Buf = strconv.AppendUint(s.Buf, v.Uint(), 10)
	case v.CanInt():
		s.Buf = strconv.AppendInt(s.Buf, v.Int(), 10)
	default:
		s.Buf = strconv.AppendFloat(s.Buf, v.Float(), 'f', -1, 64)
	}
}

func (s *Stream) object(v reflect.Value, fields []field) {
	s.open('{')
	for i := range fields {
		member := v.FieldByIndex(fields[i].index)
		if kind := member.Kind(); fields[i].omitEmpty && (member.IsZero() || (kind == reflect.Slice || kind == reflect.Map) && member.Len() == 0) {
			continue
		}
		s.key(fields[i].key)
		s.value(member, fields[i].inner)
	}
	s.close('}')
}

// fieldsOf returns those of the struct that a type is or holds, or nil.
func fieldsOf(of reflect.Type) *[]field {
	if known, ok := fieldsByType.Load(of); ok {
		return known.(*[]field)
	}
	fields := describe(of, map[reflect.Type]*[]field{})
	fieldsByType.Store(of, fields)
	return fields
}

// describe ends at the types that it has seen, since one may hold itself.
func describe(of reflect.Type, seen map[reflect.Type]*[]field) *[]field {
	switch kind := of.Kind(); {
	case kind == reflect.Slice, kind == reflect.Map, kind == reflect.Pointer:
		return describe(of.Elem(), seen)
	case kind == reflect.Struct && seen[of] == nil:
		fields := new([]field)
		seen[of] = fields
		for _, member := range reflect.VisibleFields(of) {
			if key, options, _ := strings.Cut(member.Tag.Get("json"), ","); key != "" && key != "-" {
				*fields = append(*fields, field{key, member.Index, options == "omitempty", describe(member.Type, seen)})
			}
		}
	}
	return seen[of]
}
