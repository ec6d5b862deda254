package analyzers

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// A forged path in the kept results shows whether a service's routes are taken from there.
func TestAServiceIsNotRunAgainForAnEditOfAnother(t *testing.T) {
	for _, c := range []struct{ archive, orders, users string }{
		{"go-services", "orders/main.go", "users/main.go"},
		{"script-services", "orders/app.js", "users/app.js"},
	} {
		files := services(t, c.archive)
		orders, _ := placeOf(files, c.orders)
		for edited, want := range map[string]string{c.users: "/forged", c.orders: "/orders"} {
			tree := linkTree(t, files)
			for _, known := range tree.memory.languages {
				for name, encoded := range known.Results {
					known.Results[name] = bytes.ReplaceAll(encoded, []byte("/orders"), []byte("/forged"))
				}
			}
			at, _ := placeOf(files, edited)
			inputs := extractAll(withFile(files, edited, "\n"+string(files[at].Data)))
			change := Change{Path: edited, Analyzer: inputs[at].Analyzer, Edited: &Edit{Index: at, Before: func() *Facts { return tree.inputs[at].Facts }}}
			linker := Relink(inputs, []Change{change}, tree.memory, nil, inOrder)
			if !slices.Contains(linker.Pending(), orders) {
				t.Fatalf("after an edit of %s, %s is as it was", edited, c.orders)
			}
			if got := linker.Link(orders).Web.Routes[0].Path; !strings.HasSuffix(got, want) {
				t.Errorf("after an edit of %s, %s serves %s, want %s", edited, c.orders, got, want)
			}
		}
	}
}

func TestWhatAKeptResultHasReadStillCountsForTheNextEdit(t *testing.T) {
	for _, c := range []struct{ archive, orders, paths string }{
		{"go-services", "orders/main.go", "shared/paths/paths.go"},
		{"script-services", "orders/app.js", "paths/index.js"},
	} {
		tree := linkTree(t, services(t, c.archive))
		for _, name := range []string{c.orders, c.paths} {
			at, _ := placeOf(tree.files, name)
			edited := strings.NewReplacer("/orders", "/carts", "/users", "/people").Replace(string(tree.files[at].Data))
			tree = tree.change(t, name, withFile(tree.files, name, edited))
		}
	}
}

func services(t *testing.T, name string) []txtar.File {
	archive, err := txtar.ParseFile("../testdata/relink/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}
