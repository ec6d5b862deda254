package main

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/goregraph/goregraph/artifacts/schema"
)

type record = map[string]any

// field follows a dotted key.
func field(r record, key string) any {
	if outer, inner, nested := strings.Cut(key, "."); nested {
		return field(r[outer].(record), inner)
	}
	return r[key]
}

func recordsIn(c *checkout, name string) []record {
	if file, key, nested := strings.Cut(name, "#"); nested {
		var items []record
		c.must(json.Unmarshal(load[map[string]json.RawMessage](c, "index/"+file+".json")[key], &items))
		return items
	}
	return load[[]record](c, "index/"+name+".json")
}

func TestOutputFollowsSchema3(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, wideProject(t))
	c.write(tree{"main.go.txt.ts": "export function sortsBeforeMainGo() {}\n"})
	c.run("build", "dashboard", "--file-timeout", "0s")

	t.Run("shapes", func(t *testing.T) {
		checker, _ := os.Getwd()
		if checker += "/../../../shared/spec/check-shapes"; !isFile(checker) {
			t.Skip("needs ../shared/spec/check-shapes")
		}
		wantText(t, c.finish(c.command("python3", checker, "goregraph-out")).stdout, "checked, 0 problems")
	})
	t.Run("layout", func(t *testing.T) {
		for name, content := range c.output() {
			var indented bytes.Buffer
			if strings.HasSuffix(name, ".json") && (json.Indent(&indented, []byte(content), "", "  ") != nil ||
				indented.String() != content || !strings.HasSuffix(content, "\n") || strings.Contains(content, ": null")) {
				t.Errorf("%s is not JSON with two spaces, a final line break and no null", name)
			}
		}
	})
	t.Run("order", func(t *testing.T) {
		for name, keys := range map[string]string{
			"files": "path", "symbols": "file line kind name", "relations": "from to type line",
			"graph#nodes": "id", "graph#edges": "from to type", "symbols-full": "id", "relations-full": "id",
			"graph-full#nodes": "id", "graph-full#edges": "id", "evidence": "id", "analyzers": "language",
			"callgraph#edges": "source_file from.method to.method line", "architecture-capabilities": "language file line",
			"package-graph#nodes": "name path", "package-graph#edges": "from to", "maven-graph#nodes": "kind id", "maven-graph#edges": "from to",
		} {
			items := recordsIn(c, name)
			if len(items) < 2 || !slices.IsSortedFunc(items, byKeys(strings.Fields(keys))) {
				t.Errorf("the %d records of %s are not sorted by %s", len(items), name, keys)
			}
		}
	})
	t.Run("http", func(t *testing.T) { wantSoundHTTPMap(t, c) })
	t.Run("references", func(t *testing.T) {
		wantText(t, c.run("doctor").stdout, "OK   ids:")
		nodes := map[any]bool{}
		for _, node := range recordsIn(c, "graph#nodes") {
			if nodes[node["id"]] {
				t.Errorf("node %s repeats", node["id"])
			}
			nodes[node["id"]] = true
		}
		for _, edge := range recordsIn(c, "graph#edges") {
			if !nodes[edge["from"]] || !nodes[edge["to"]] {
				t.Errorf("edge %v dangles", edge)
			}
		}
		wantEqual(t, "rich edges", len(recordsIn(c, "graph-full#edges")), len(recordsIn(c, "symbols-full"))+len(recordsIn(c, "relations-full")))
	})
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func byKeys(keys []string) func(a, b record) int {
	return func(a, b record) (order int) {
		for _, key := range keys {
			if number, ok := field(a, key).(float64); ok {
				order = cmp.Or(order, cmp.Compare(number, field(b, key).(float64)))
			} else {
				order = cmp.Or(order, cmp.Compare(field(a, key).(string), field(b, key).(string)))
			}
		}
		return order
	}
}

func TestIDsAreTheSchemasHashes(t *testing.T) {
	t.Parallel()
	h := func(parts ...string) string {
		return fmt.Sprintf("%x", sha1.Sum([]byte(strings.Join(parts, "\x00")+"\x00")))[:24]
	}
	whole := func(parts ...string) string {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
	}
	s := func(parts ...string) string { return whole(parts...)[:32] }
	files := smallProject()
	c := newCheckout(t, files)
	c.scan()
	price := "symbol:" + s("function", "", "web/price", "typescript", "web/price#price", "web/price.ts")
	show := "symbol:" + s("function", "", "web/app", "typescript", "web/app#show", "web/app.ts")
	for name, ids := range map[string][]string{
		"symbols-full": {h("symbol", "cart/cart.go", "function", "Total", "3"), price, "symbol:" + s("class", "", "", "java", "a.App", "java/a/App.java")},
		"relations-full": {
			h("relation", "main.go", "imports", "cart/cart.go", "3"),
			"usage:" + s(price, "", show, "direct_reference", "calls_export", price, "web/app.ts", "3"),
		},
		"graph-full": {h("file", "main.go"), h("edge", "contains", "web/price.ts", price)},
		"callgraph":  {h("call", "App", "run", "Util", "help", "4"), h("call", "main.go", "main", "cart/cart.go", "Total", "6")},
		"evidence":   {"evidence:" + s("shop", "main.go", "6:0-0:0", "go", "", "syntax", "calls", whole(files["main.go"]))},
	} {
		for _, id := range ids {
			wantText(t, c.output()["index/"+name+".json"], `"id": "`+id+`"`)
		}
	}
	var rows []string
	for _, path := range c.scanned() {
		rows = append(rows, path, whole(files[path]))
	}
	wantEqual(t, "fingerprint", load[schema.Freshness](c, "index/freshness.json").SourceFingerprint, whole(rows...))
	wantText(t, c.run("explain", ".", price).stdout, "web/price#price", "`web/app#show` calls")
	usage := "usage:" + s(price, "", show, "direct_reference", "calls_export", price, "web/app.ts", "3")
	wantText(t, c.run("explain", ".", usage).stdout, "`web/app#show` calls_export `web/price#price`")
	wantText(t, c.run("callers", h("symbol", "cart/cart.go", "function", "Total", "3")).stdout, "main.go:6")
}

func TestWhatHasNoAnalyzerIsNeverComplete(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, tree{"a.go": "package a\n\nfunc f(g func()) { g() }\n", "b.kt": "class B { fun f() { f() } }\n", "c.py": "def f(): f()\n"})
	c.scan()
	for key, want := range map[string]string{
		"go symbols": "COMPLETE", "go calls": "PARTIAL", "python calls": "COMPLETE",
		"kotlin symbols": "COMPLETE", "kotlin calls": "UNAVAILABLE", "kotlin routes": "UNAVAILABLE", "go messaging": "UNAVAILABLE",
	} {
		language, capability, _ := strings.Cut(key, " ")
		wantEqual(t, key, c.coverage(language, capability), want)
	}
	wantText(t, c.run("callers", "B.f").stdout, "No callers found", "b.kt  calls_not_analysed")
}

func TestEmptyProjectHasAWholeOutput(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, nil)
	wantText(t, c.scan().stdout, "Scanned 0 files, skipped 0 files.")
	c.run("doctor")
	wantEqual(t, "files", c.output()["index/files.json"], "[]\n")
	wantEqual(t, "search", c.run("symbol", "x").stdout, "No matches.\n")
}

// The folder holds what each released format wrote. It is never regenerated.
func TestStoredOutputKeepsOpening(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"graph-1", "graph-2"} {
		c := newCheckout(t, nil)
		for name, content := range readTree(t, "../../testdata/formats/"+format) {
			c.write(tree{"goregraph-out/" + name: content})
		}
		wantText(t, c.run("callers", "Total", "--no-verify").stdout, "(cart/cart.go:3)\n  main.go:6  shop.main\n")
		wantText(t, c.run("path", "App.run", "help", "--no-verify").stdout, "java/a/App.java:4  run -> a.Util.help")
		wantText(t, c.run("explain", ".", "web/price.ts", "--no-verify").stdout, "`web/app.ts` imports `web/price.ts`")
		c.write(smallProject())
		c.scan()
		c.run("doctor")
	}
}

func TestDamagedOutputIsNamed(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, smallProject())
	c.scan()
	whole := c.output()
	for _, damage := range []struct{ file, content, command, message string }{
		{"index/symbols.json", "[{", "doctor", "FAIL files: index/symbols.json: not valid JSON"},
		{"index/evidence.json", "[]", "doctor", "FAIL ids: index/callgraph.json: 3 IDs repeat or name nothing"},
		{"index/graph.bin", strings.Replace(whole["index/graph.bin"], "Total", "Tutal", 1), "doctor", "FAIL graph:"},
		{"index/graph.bin", strings.Replace(whole["index/graph.bin"], "Total", "Tutal", 1), "callers Total", "graph.bin: the compact graph is damaged; run"},
		{"index/graph.bin", "short", "callers Total", "graph.bin: the compact graph is damaged; run"},
		{"manifest.json", "{", "report", "manifest.json: not a valid manifest"},
		{"manifest.json", `{"tool": "goregraph", "schema": 2}`, "report", "schema 2, but only schema 3 of goregraph is supported; run `goregraph scan .`"},
	} {
		c.write(tree{"goregraph-out/" + damage.file: damage.content})
		result := c.try(strings.Fields(damage.command)...)
		wantEqual(t, "exit code", result.code, exitFailure)
		wantText(t, result.stdout+result.stderr, damage.message)
		c.scan()
		wantSameTree(t, "after the next scan", c.output(), whole)
	}
}
