package graph

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

func splitOf(files []Encoded) map[string][]byte {
	var head bytes.Buffer
	_ = WriteHead(&head, files)
	stored := map[string][]byte{FileName: head.Bytes()}
	for part, name := range PartNames(len(files)) {
		var out bytes.Buffer
		_ = WritePart(&out, files, part)
		stored[name] = out.Bytes()
	}
	return stored
}

func openStored(dir string, stored map[string][]byte) (g *Graph, closeAll func(), err error) {
	var opened []*os.File
	g, err = OpenFiles(func(name string) (*os.File, error) {
		data, exists := stored[name]
		if !exists {
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		name = filepath.Join(dir, path.Base(name))
		err := os.WriteFile(name, data, 0o666)
		file, openErr := os.Open(name)
		opened = append(opened, file)
		return file, errors.Join(err, openErr)
	})
	return g, func() {
		for _, file := range opened {
			file.Close()
		}
	}, err
}

func chainOf(count int32) (files []Encoded) {
	for i := range count {
		name := "f" + strconv.Itoa(int(i))
		files = append(files, Encode(&File{
			FileInfo: FileInfo{Path: name}, Symbols: []Symbol{{Name: name, Parent: TopLevel}},
			Edges: []Edge{{From: ID{i, 0}, To: ID{(i + 1) % count, 0}}}, Routes: []Route{{Path: "/" + name}},
		}))
	}
	return files
}

func TestASplitGraphHoldsWhatAWholeOneDoes(t *testing.T) {
	files := chainOf(2*filesPerPart + 1)
	var whole bytes.Buffer
	if err := Write(&whole, files); err != nil {
		t.Fatal(err)
	}
	records := func(stored map[string][]byte) (all []any) {
		g, closeAll, err := openStored(t.TempDir(), stored)
		defer closeAll()
		if err != nil {
			t.Fatal(err)
		}
		for i := range int32(len(g.Files)) {
			all = append(all, g.Symbols(i), g.Edges(i), g.Routes(i), g.FilesMentioning(ID{i, 0}))
		}
		if err := g.Verify(); err != nil || len(all) != 4*len(files) {
			t.Fatalf("%d records: %v", len(all), err)
		}
		return all
	}
	if !reflect.DeepEqual(records(splitOf(files)), records(map[string][]byte{FileName: whole.Bytes()})) {
		t.Error("the records differ")
	}
	head := splitOf(files)[FileName]
	if _, err := Open(bytes.NewReader(head), int64(len(head))); err == nil {
		t.Error("a head alone passes for a graph")
	}
}

func TestADamagedPartIsNamed(t *testing.T) {
	const name = "index/graph-001.bin"
	for what, damage := range map[string]func(stored map[string][]byte){
		"missing": func(stored map[string][]byte) { delete(stored, name) },
		"short":   func(stored map[string][]byte) { stored[name] = stored[name][1:] },
		"long":    func(stored map[string][]byte) { stored[name] = append(stored[name], 0) },
		"altered": func(stored map[string][]byte) { stored[name][len(stored[name])/2]++ },
	} {
		stored := splitOf(chainOf(filesPerPart + 9))
		damage(stored)
		g, closeAll, err := openStored(t.TempDir(), stored)
		if err == nil {
			err = g.Verify()
		}
		if closeAll(); err == nil || !strings.Contains(err.Error(), path.Base(name)) {
			t.Errorf("%s: %v", what, err)
		}
	}
}
