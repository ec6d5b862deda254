package web

import (
	"reflect"
	"slices"
	"testing"
)

// eachLeaf gives every list one item, and visits every field that is no struct, list or pointer.
func eachLeaf(value reflect.Value, visit func(reflect.Value)) {
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			eachLeaf(value.Field(i), visit)
		}
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		eachLeaf(value.Index(0), visit)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		eachLeaf(value.Elem(), visit)
	default:
		visit(value)
	}
}

func TestSpellingTellsEveryFieldAndTheFilesThatAreRenumbered(t *testing.T) {
	var found Findings
	spelling := func() (text string, files []int32) {
		found.Spell(func(file int32) uint64 { files = append(files, file); return uint64(file) }, func(record []byte) { text += string(record) })
		return text, files
	}
	count := 0
	eachLeaf(reflect.ValueOf(&found).Elem(), func(leaf reflect.Value) {
		before, _ := spelling()
		switch count++; leaf.Kind() {
		case reflect.String:
			leaf.SetString("x")
		case reflect.Bool:
			leaf.SetBool(true)
		default:
			leaf.Set(reflect.ValueOf(count).Convert(leaf.Type()))
		}
		var renumbered []int32
		found.Renumbered(func(file int32) int32 { renumbered = append(renumbered, file); return file })
		if after, files := spelling(); after == before || !slices.Equal(files, renumbered) {
			t.Fatalf("field %d is spelled alike: %v; files %v, want %v", count, after == before, files, renumbered)
		}
	})
}
