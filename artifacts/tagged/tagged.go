// Package tagged owns a compact, checksummed form of Go values in which fields are
// stored under their names, so that a reader skips those that it lacks and leaves
// out those that the writer lacked. It must not know what the values mean.
//
// A value may hold structs with exported fields, slices, maps with string keys,
// pointers, strings, booleans and integers. Equal values give equal bytes.
package tagged

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"sync"
)

// Format is one kind of stored value.
type Format struct {
	// Name says in messages what the file is.
	Name, Magic string
	Version     uint32
	// KeepsEmpty tells an empty slice or map from a nil one.
	KeepsEmpty bool
}

// ErrDamaged means that the data is cut short or fails its checksum.
var ErrDamaged = errors.New("damaged")

// trailer is the size of the checksum at the end.
const trailer = 4

// A value is one varint, whose low two bits say what its other bits are.
const (
	numberTag = iota // the number, in zigzag form
	stringTag        // an index into the strings
	listTag          // the count of the values that follow
	recordTag        // the count of the pairs that follow: a name's index, and a value
)

var fieldNames sync.Map // of reflect.Type to []string

func namesOf(record reflect.Type) []string {
	if names, known := fieldNames.Load(record); known {
		return names.([]string)
	}
	names := make([]string, record.NumField())
	for i := range names {
		names[i] = record.Field(i).Name
	}
	fieldNames.Store(record, names)
	return names
}

type decoder struct {
	data    []byte
	strings []string
	names   map[reflect.Type][]string
	failed  bool
}

// Decode reads the stored form into what a pointer points at.
func (f Format) Decode(data []byte, pointer any) error {
	header, damaged := len(f.Magic)+4, fmt.Errorf("%s is %w", f.Name, ErrDamaged)
	if len(data) < header+trailer || string(data[:len(f.Magic)]) != f.Magic {
		return damaged
	}
	if version := binary.LittleEndian.Uint32(data[len(f.Magic):]); version != f.Version {
		return fmt.Errorf("%s has format %d, but this build reads format %d", f.Name, version, f.Version)
	}
	end := len(data) - trailer
	if crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return damaged
	}
	d := decoder{data: data[header:end], names: map[reflect.Type][]string{}}
	d.strings = make([]string, d.count(d.varint()))
	for i := range d.strings {
		size := d.count(d.varint())
		d.strings[i], d.data = string(d.data[:size]), d.data[size:]
	}
	if d.value(reflect.ValueOf(pointer).Elem(), 0); d.failed || len(d.data) > 0 {
		return damaged
	}
	return nil
}

func (d *decoder) varint() uint64 {
	number, size := binary.Uvarint(d.data)
	if size <= 0 {
		d.failed = true
		return 0
	}
	d.data = d.data[size:]
	return number
}

// count refuses more items than there are bytes left.
func (d *decoder) count(number uint64) int {
	if d.failed = d.failed || number > uint64(len(d.data)); d.failed {
		return 0
	}
	return int(number)
}

func (d *decoder) text(index uint64) string {
	if d.failed = d.failed || index >= uint64(len(d.strings)); d.failed {
		return ""
	}
	return d.strings[index]
}

// value fills v. If v is no value, as for a field that this build lacks, it only skips.
func (d *decoder) value(v reflect.Value, depth int) {
	const maxDepth = 32
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	head := d.varint()
	tag, payload, kind := head&3, head>>2, v.Kind()
	switch {
	case depth > maxDepth:
		d.failed = true
	case kind == reflect.Invalid:
		for i := 0; tag >= listTag && i < int(payload) && !d.failed; i++ {
			if tag == recordTag {
				d.varint()
			}
			d.value(v, depth+1)
		}
	case tag == stringTag && kind == reflect.String:
		v.SetString(d.text(payload))
	case tag == listTag && kind == reflect.Slice:
		count := d.count(payload)
		v.Set(reflect.MakeSlice(v.Type(), count, count))
		for i := 0; i < count && !d.failed; i++ {
			d.value(v.Index(i), depth+1)
		}
	case tag == recordTag && kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for count := d.count(payload); count > 0 && !d.failed; count-- {
			key, item := reflect.ValueOf(d.text(d.varint())), reflect.New(v.Type().Elem()).Elem()
			d.value(item, depth+1)
			v.SetMapIndex(key, item)
		}
	case tag == recordTag && kind == reflect.Struct:
		d.record(v, d.count(payload), depth)
	case tag == numberTag && kind == reflect.Bool:
		v.SetBool(payload != 0)
	case tag == numberTag && v.CanUint():
		v.SetUint(payload >> 1)
	case tag == numberTag && v.CanInt():
		v.SetInt(int64(payload>>1) ^ -int64(payload&1))
	default:
		d.failed = true
	}
}

func (d *decoder) record(v reflect.Value, pairs, depth int) {
	names := d.names[v.Type()]
	if names == nil {
		names = namesOf(v.Type())
		d.names[v.Type()] = names
	}
	next := 0 // fields mostly come in their order
	for ; pairs > 0 && !d.failed; pairs-- {
		name, field := d.text(d.varint()), reflect.Value{}
		for i := range names {
			if at := (next + i) % len(names); names[at] == name {
				field, next = v.Field(at), at+1
				break
			}
		}
		d.value(field, depth+1)
	}
}
