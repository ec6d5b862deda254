package web

import (
	"encoding/binary"
	"reflect"
)

// Spell gives each record to a function as bytes that tell it from all others, and that hold only during
// the call. In them, nameOf stands in for the index of every file that is mentioned.
func (f *Findings) Spell(nameOf func(file int32) uint64, onRecord func(spelled []byte)) {
	s := speller{nameOf: nameOf}
	s.records(reflect.ValueOf(f).Elem(), onRecord)
}

// speller goes by reflection, which no new field can escape.
type speller struct {
	nameOf func(file int32) uint64
	text   []byte
}

func (s *speller) records(lists reflect.Value, onRecord func([]byte)) {
	for i := range lists.NumField() {
		list := lists.Field(i)
		if list.Kind() == reflect.Struct {
			s.records(list, onRecord)
			continue
		}
		for j := range list.Len() {
			s.text = append(s.text[:0], list.Type().Elem().Name()...)
			s.value(list.Index(j))
			onRecord(s.text)
		}
	}
}

func (s *speller) number(number uint64) { s.text = binary.AppendUvarint(s.text, number) }

func (s *speller) flag(isSet bool) {
	if s.number(0); isSet {
		s.text[len(s.text)-1] = 1
	}
}

func (s *speller) value(value reflect.Value) {
	switch value.Kind() {
	case reflect.Struct:
		first := 0
		if mentionsFile(value) {
			s.number(s.nameOf(int32(value.Field(0).Int())))
			first = 1
		}
		for i := first; i < value.NumField(); i++ {
			s.value(value.Field(i))
		}
	case reflect.Slice:
		s.flag(value.IsNil())
		s.number(uint64(value.Len()))
		for i := range value.Len() {
			s.value(value.Index(i))
		}
	case reflect.Pointer:
		if s.flag(value.IsNil()); !value.IsNil() {
			s.value(value.Elem())
		}
	case reflect.String:
		s.number(uint64(value.Len()))
		s.text = append(s.text, value.String()...)
	case reflect.Bool:
		s.flag(value.Bool())
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		s.number(uint64(value.Int()))
	default:
		s.number(value.Uint())
	}
}

// mentionsFile reports whether the first field of a struct is the index of a file.
func mentionsFile(record reflect.Value) bool {
	switch record.Type() {
	case reflect.TypeFor[Place](), reflect.TypeFor[Lines](), reflect.TypeFor[Ref]():
		// The last field, a line or Known, is zero where no file is meant.
		return !record.Field(record.NumField() - 1).IsZero()
	}
	return false
}
