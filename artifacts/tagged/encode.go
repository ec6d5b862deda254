package tagged

import (
	"encoding/binary"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"
)

const pieceBytes = 256 << 10

type encoder struct {
	Format
	// body is the last piece of the values, which follows the full ones. One buffer would be copied as it grows.
	full    [][]byte
	body    []byte
	indexOf map[string]uint64
	strings []string
}

// slot is a place for values of one type: a field, or the items of a slice. It spares them their look-ups.
type slot struct {
	name string
	// nameIndex and lastIndex are indices into the strings, plus one.
	nameIndex, lastIndex uint64
	last                 string
	// inner has the fields of a struct, or the one slot for what a slice, map or pointer holds.
	inner []slot
}

// Encode returns the stored form of what a pointer points at.
func (f Format) Encode(pointer any) []byte {
	e := encoder{Format: f, indexOf: map[string]uint64{}}
	e.value(reflect.ValueOf(pointer).Elem(), new(slot))
	head := binary.AppendUvarint(binary.LittleEndian.AppendUint32([]byte(f.Magic), f.Version), uint64(len(e.strings)))
	for _, text := range e.strings {
		head = append(binary.AppendUvarint(head, uint64(len(text))), text...)
	}
	out := slices.Concat(slices.Concat([][]byte{head}, e.full, [][]byte{e.body, make([]byte, trailer)})...)
	end := len(out) - trailer
	return binary.LittleEndian.AppendUint32(out[:end], crc32.ChecksumIEEE(out[:end]))
}

func (e *encoder) put(tag, payload uint64) { e.body = binary.AppendUvarint(e.body, payload<<2|tag) }

func (e *encoder) intern(text string) uint64 {
	index, known := e.indexOf[text]
	if !known {
		index = uint64(len(e.strings))
		e.indexOf[text], e.strings = index, append(e.strings, text)
	}
	return index
}

func (e *encoder) isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.String:
		return v.Len() == 0
	case reflect.Slice, reflect.Map:
		return v.IsNil() || v.Len() == 0 && !e.KeepsEmpty
	case reflect.Struct:
		for i := range v.NumField() {
			if !e.isEmpty(v.Field(i)) {
				return false
			}
		}
		return true
	}
	return v.IsZero()
}

func (s *slot) content() *slot {
	if s.inner == nil {
		s.inner = make([]slot, 1)
	}
	return &s.inner[0]
}

func (e *encoder) value(v reflect.Value, at *slot) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		if text := v.String(); at.lastIndex == 0 || text != at.last {
			at.last, at.lastIndex = text, e.intern(text)+1
		}
		e.put(stringTag, at.lastIndex-1)
	case kind == reflect.Struct:
		e.record(v, at)
	case kind == reflect.Slice:
		e.put(listTag, uint64(v.Len()))
		for i := range v.Len() {
			e.value(v.Index(i), at.content())
		}
	case kind == reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		e.put(recordTag, uint64(len(keys)))
		for _, key := range keys {
			e.body = binary.AppendUvarint(e.body, e.intern(key.String()))
			e.value(v.MapIndex(key), at.content())
		}
	case kind == reflect.Pointer:
		e.value(v.Elem(), at.content())
	case kind == reflect.Bool && v.Bool():
		e.put(numberTag, 2)
	case kind == reflect.Bool:
		e.put(numberTag, 0)
	case v.CanUint():
		e.put(numberTag, v.Uint()<<1)
	default:
		e.put(numberTag, uint64(v.Int()<<1^v.Int()>>63))
	}
}

func (e *encoder) record(v reflect.Value, at *slot) {
	if at.inner == nil {
		for _, name := range namesOf(v.Type()) {
			at.inner = append(at.inner, slot{name: name})
		}
	}
	if len(e.body) >= pieceBytes {
		e.full, e.body = append(e.full, e.body), make([]byte, 0, pieceBytes+pieceBytes/16)
	}
	var few [32]int
	filled := few[:0]
	for i := range at.inner {
		if !e.isEmpty(v.Field(i)) {
			filled = append(filled, i)
		}
	}
	e.put(recordTag, uint64(len(filled)))
	for _, i := range filled {
		field := &at.inner[i]
		if field.nameIndex == 0 {
			field.nameIndex = e.intern(field.name) + 1
		}
		e.body = binary.AppendUvarint(e.body, field.nameIndex-1)
		e.value(v.Field(i), field)
	}
}
