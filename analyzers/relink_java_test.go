package analyzers

import (
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// A patch counts Java's methods by name, and does not know in which files they are.
func TestAJavaPatchLeavesTrailsThatLaterChangesFind(t *testing.T) {
	tree := linkTree(t, txtar.Parse([]byte(`-- A.java --
class A { void call() { unknown().run(); } }
-- B.java --
class B { void run() {} }
-- C.java --
class C { void run() {} }
`)).Files)
	edit := func(name, data string, want ...int) {
		t.Helper()
		if tree = tree.change(t, data, withFile(tree.files, name, data)); !slices.Equal(tree.pending, want) {
			t.Errorf("%s links %v, want %v", data, tree.pending, want)
		}
	}
	edit("C.java", "class C {}", 0, 2)
	edit("B.java", "class B {}", 0, 1)
	edit("B.java", "class B { void run() {} }", 0, 1)
	if tree = tree.change(t, "removing B", slices.Delete(slices.Clone(tree.files), 1, 2)); !slices.Equal(tree.pending, []int{0}) {
		t.Errorf("removing the last method of a name links %v", tree.pending)
	}
}
