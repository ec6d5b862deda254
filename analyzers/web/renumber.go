package web

import "reflect"

// Renumbered returns a copy in which move has replaced the index of every file that is mentioned.
func (f *Findings) Renumbered(move func(file int32) int32) Findings { return Renumbered(*f, move) }

// Renumbered does the same for any value that holds records in exported fields and slices.
func Renumbered[T any](value T, move func(file int32) int32) T {
	return renumbered(reflect.ValueOf(value), move).Interface().(T)
}

// renumbered returns a deep copy, since records may share their lists. It goes by
// reflection, which no new field can escape.
func renumbered(value reflect.Value, move func(int32) int32) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	switch record := copied.Addr().Interface().(type) {
	case *Place:
		if record.Line != 0 {
			record.File = move(record.File)
		}
		return copied
	case *Lines:
		if record.Last != 0 {
			record.File = move(record.File)
		}
		return copied
	case *Ref:
		if record.Known {
			record.File = move(record.File)
		}
		return copied
	}
	switch {
	case value.Kind() == reflect.Struct:
		for i := range value.NumField() {
			copied.Field(i).Set(renumbered(value.Field(i), move))
		}
	case value.Kind() == reflect.Slice && !value.IsNil():
		copied.Set(reflect.MakeSlice(value.Type(), value.Len(), value.Len()))
		for i := range value.Len() {
			copied.Index(i).Set(renumbered(value.Index(i), move))
		}
	case value.Kind() == reflect.Pointer && !value.IsNil():
		copied.Set(renumbered(value.Elem(), move).Addr())
	}
	return copied
}
