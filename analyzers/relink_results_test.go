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
		archive, err := txtar.ParseFile("../testdata/relink/" + c.archive + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		orders, _ := placeOf(archive.Files, c.orders)
		for edited, want := range map[string]string{c.users: "/forged", c.orders: "/orders"} {
			tree := linkTree(t, archive.Files)
			for _, known := range tree.memory.languages {
				for name, encoded := range known.Results {
					known.Results[name] = bytes.ReplaceAll(encoded, []byte("/orders"), []byte("/forged"))
				}
			}
			at, _ := placeOf(archive.Files, edited)
			inputs := extractAll(withFile(archive.Files, edited, "\n"+string(archive.Files[at].Data)))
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
