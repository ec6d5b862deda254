package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	htmlpage "github.com/goregraph/goregraph/artifacts/page"
)

var pageViews = []string{"architecture", "catalog", "endpoints", "flow", "data", "code", "diagnostics", "coverage"}

func (c *checkout) pageURL() string { return fileURL(strings.TrimSpace(c.run("dashboard").stdout)) }

// noOverlap holds if no two boxes or cards meet, and no label is wider than its box.
const noOverlap = `$$(".box rect, .tree .card").map((e) => e.getBoundingClientRect()).every((a, i, all) =>
	all.slice(0, i).every((b) => a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top)) &&
	$$(".box").every((box) => box.querySelector("text").getBBox().width < box.querySelector("rect").getBBox().width)`

func TestPageViews(t *testing.T) {
	needBrowser(t)
	c := newShop(t)
	c.write(tree{
		"users/goregraph.yml":      "editor_url_template: vscode://file/{file}:{line}\n",
		"web/goregraph.yml":        "editor_url_template: https://code.invalid/web/{file}#L{line}\n",
		"web/logo.png":             "\x89PNG\x00\x00",
		"web/playwright.config.ts": "import { defineConfig } from '@playwright/test';\nexport default defineConfig({});\n",
		"client/pom.xml": "<project><groupId>x</groupId><artifactId>client</artifactId><dependencies><dependency>" +
			"<groupId>com.example.shop</groupId><artifactId>orders</artifactId></dependency></dependencies></project>",
		"client/A.java": "import shop.orders.Order;\nclass A {}\n",
	})
	c.workspace("build all")
	b := openTab(t, c.pageURL())
	for name, check := range map[string]func(){
		"architecture": func() { checkArchitecture(b) }, "catalog": func() { checkCatalog(b) }, "flows": func() { checkFlows(b, c) },
		"reports": func() { checkReports(b) },
	} {
		t.Log(name)
		check()
	}
	wantEqual(t, "assets loaded before a symbol is wanted", b.loadedAssets(), 0)

	b.visit("code?file=orders/src/main/java/shop/orders/OrderService.java")
	b.click("article a", "OrderService.place")
	b.shows("article", "Direct usages 1", "OrderController.place", "OrderController.java:20", "Endpoints that lead to it 1", "/orders", "Usages through HTTP 1", "placeOrder")
	wantEqual(t, "assets loaded for one symbol", b.loadedAssets(), 1)
	b.search("Order", "orders")
	b.shows(".panel h2", "orders")
	b.search("order.java", "Order.java")
	b.click("article .item a", "Order")
	b.shows("article", "Usages in other projects 1", "client", "A.java:1")
	b.search("post /orders", "POST /orders")
	b.shows("main[data-view=endpoints] h2", "POST /orders")
	b.search("loadUser", "loadUser")
	b.shows("article", "Direct usages", "Profile")

	const background = "return getComputedStyle(document.body).backgroundColor"
	light := eval[string](b, background)
	b.click(".theme", "")
	b.do(chromedp.Reload())
	if b.shows("article h2", "loadUser"); eval[string](b, background) == light {
		t.Error("the other theme did not outlast a reload")
	}
	for i, view := range pageViews {
		b.press(fmt.Sprint(i + 1))
		b.counts("main[data-view="+view+"]", 1)
	}
}

func checkArchitecture(b *tab) {
	b.visit("architecture")
	b.counts(".box", 7)
	b.counts(".arrow", 7)
	b.holds(noOverlap)
	b.shows(".panel", "6 services 5 endpoints 7 HTTP calls", "Where requests start web")
	b.click(".arrow.bad", "mailer → users: 1 call")
	b.shows(".panel", "mailer → users", "mismatch")
	b.click(".box", "inventory")
	b.click(".focus", "")
	b.counts(".box", 2)
	b.shows(".panel", "inventory", "Called by 1 orders")
	eval[int](b, "history.back(); return 0")
	b.counts(".box", 7)

	const camera = `$(".scene").getAttribute("transform")`
	for _, move := range []func(){func() { b.click("button", "+") }, func() { b.do(chromedp.DragAndDropXY(30, 130, 130, 160, 3)) }} {
		before := eval[string](b, "return %s", script(camera))
		move()
		b.holds(fmt.Sprintf("%s !== %q", camera, before))
	}
	var drawing struct {
		Labels []string `xml:"g>a>text"`
	}
	if err := xml.Unmarshal([]byte(exportedSVG(b)), &drawing); err != nil || len(drawing.Labels) != 7 {
		b.t.Errorf("the exported drawing has the labels %q: %v", drawing.Labels, err)
	}
}

func exportedSVG(b *tab) string {
	return eval[string](b, `let blob;
		URL.createObjectURL = (made) => (blob = made, "#");
		HTMLAnchorElement.prototype.click = () => {};
		$(".export").click();
		return blob.text()`)
}

func checkCatalog(b *tab) {
	b.visit("catalog")
	b.counts(".item", 5)
	b.shows(".list", "POST /orders orders Order Order No auth evidence detected 1 1", "/orders/of/{customer}", "Role or permission check")
	b.click("[data-sort=service]", "")
	b.shows(".head", "Service ↑")
	b.click("[data-sort=service]", "")
	b.shows("[data-row='0']", "users")
	b.choose("[name=security]", "Role or permission check")
	b.counts(".item", 1)
	b.click(".filter", "")
	b.press("nothing like it")
	b.shows(".empty", "No endpoint matches")
	b.holds(`location.hash.includes("q=nothing+like+it")`)
	b.click(".empty a", "Clear")
	b.click(".item a", "/stock/")
	b.shows("article", "Who calls it 1", "orders → inventory", "What a change would reach 2 services 1 endpoints 1 pages", "/orders", "/checkout")
	b.click(".picker [data-row='0'] a", "")
	b.press(kb.ArrowDown + "\r")
	b.counts(".picker [data-row='1'][aria-current]", 1)
	b.visit("endpoints?service=orders&route=GET+/gone")
	b.shows(".empty", "This endpoint is not in the system")
}

func checkFlows(b *tab, c *checkout) {
	b.visit("flow?q=page:/checkout")
	b.shows(".card", "page extracted /checkout", "component extracted Checkout", "placeOrder", "HTTP call extracted POST /api/shop/orders", "via nginx",
		"endpoint resolved POST /orders", "handler extracted OrderController.place", "OrderService.place", "repository", "OrderRepository.save", "test matched")
	b.holds(noOverlap)
	wantText(b.t, eval[string](b, `return $$(".card a.source").map((link) => link.href).join(" ")`),
		"https://code.invalid/web/src/App.tsx#L8 ", "vscode://file"+c.path("orders/src/main/java/shop/orders/OrderController.java:18 "))
	b.click(".button", "Data Flow")
	b.shows("article", "Request", "Body Order", "sku", "OrderRepository.save", "Response", "Where the trail is lost", "Which fields reach POST /invoices is not known")
	b.click(".stages a", "/invoices")
	b.shows("article", "Call leaves what is indexed")
}

func checkReports(b *tab) {
	b.visit("diagnostics")
	b.shows("article", "Call uses a method that its route lacks error", "Cause The path agrees", "Next check Compare", "Evidence: the calls 1", "server.js:", "Evidence: the endpoints")
	b.click(".picker a", "billing")
	b.shows("article", "billing /invoices", "unscanned_service")
	b.visit("coverage")
	b.click(".item a", "python")
	b.shows(".why", "Why: python in users", "symbols complete", "messaging not analysed")
	b.click(".tabs a", "skipped")
	b.shows(".list", "web/logo.png skipped binary")
	b.click(".tabs a", "Missing")
	b.shows(".list", "billing only named 1")
	b.click(".tabs a", "Tooling")
	b.shows(".list", "web/playwright.config.ts", "playwright")
}

func TestPageKeepsNamesAsText(t *testing.T) {
	needBrowser(t)
	t.Parallel()
	const route, dir = `/</script><img src=x onerror=console.error(1)>"'<!--`, `javascript:console.error(2)"'<b>&amp;`
	c := newCheckout(t, tree{
		"goregraph.yml":             "editor_url_template: \"{file}\"\n",
		".goregraph-dashboard.json": `{"schema": 1, "architecture": {"groups": {"__proto__": {"label": "</script><b>"}}, "services": {"client": {"group": "__proto__"}}}}`,
		dir + "/package.json":       `{"name": "api", "dependencies": {"express": "4"}}`,
		dir + "/<i>.js":             "const app = require('express')();\napp.get(`" + route + "`, show);\nfunction show(request, response) {}\n",
		dir + "/README.md":          "# </script><b>\"); console.error(3) //\u2028\n",
		"client/package.json":       `{"name": "client"}`,
		"client/a.js":               "export function load() { fetch(`" + route + "`); fetch(`/gone" + route + "`); }\n",
	})
	c.scan()
	b := openTab(t, c.pageURL())
	const isClean = `!$("main img, main i:not(.swatch, .legend i), main script") && $$("a[href]").every((link) => link.getAttribute("href").startsWith("#/"))`
	for view, text := range map[string]string{"architecture": "</script><b>", "catalog": route, "endpoints": route, "flow": route, "data": route, "diagnostics": route, "code": "<i>.js"} {
		b.visit(view)
		b.shows("main", text)
		b.holds(isClean)
	}
	b.search("console.error(3)", `console.error(3)`)
	b.shows("article", "console.error(3)", dir+"/README.md:1")
	b.visit("architecture")
	b.click(".box", "javascript:")
	b.shows(".panel h2", dir)
	if err := xml.Unmarshal([]byte(exportedSVG(b)), new(struct{})); err != nil {
		t.Error(err)
	}

	c.write(tree{"goregraph.yml": "editor_url_template: \" JavaScript:console.error('{file}')\"\n"})
	c.scan()
	b.do(chromedp.Reload())
	b.visit("catalog")
	b.shows(".source", "<i>.js:2")
	b.holds(isClean)
}

// crowdedProject is a project of three assets. The last file calls the first.
func crowdedProject() tree {
	files := tree{"go.mod": "module example.com/many\n", "a.go": "package many\n\nfunc First() {}\n", "z.go": "package many\n\nfunc Last() {\n\tFirst()\n}\n"}
	for i := range 1030 {
		files[fmt.Sprintf("m/%04d.go", i)] = fmt.Sprintf("package m\n\nfunc F%d() {}\n", i)
	}
	return files
}

func TestPageOfOneProject(t *testing.T) {
	needBrowser(t)
	t.Parallel()
	c := newCheckout(t, crowdedProject())
	c.scan("--index", "compact")
	b := openTab(t, c.pageURL())
	b.shows(".panel", "No HTTP call between two services was detected")
	for view, text := range map[string]string{
		"catalog": "No endpoints were detected", "endpoints": "No endpoints were detected", "flow": "There are no flows", "data": "There are no flows",
		"diagnostics": "No HTTP call was detected", "coverage?tab=tooling": "No file names Storybook", "nowhere": "There is no such view",
	} {
		b.visit(view)
		b.shows(".empty", text)
	}
	b.visit("code?file=a.go&symbol=First&line=99")
	b.shows("article", "Direct usages 1 Last calls", "z.go:4")
	b.shows(".picker", "1,033 files")
	b.holds(`$$(".picker .item").length < 60`)
	b.click(".picker [data-row='0'] a", "")
	b.shows("article h2", "a.go")
	b.press(kb.End)
	b.shows(".picker a:focus", "z.go") // the row is drawn a frame after the scroll
	b.press("\r")
	b.shows("article h2", "z.go")

	// A page that stays open across a scan must not mix two generations.
	b.visit("architecture")
	b.do(chromedp.Reload())
	c.write(tree{"a.go": "package many\n\nfunc Zeroth() {}\n\nfunc First() {}\n"})
	c.scan("--index", "compact")
	b.visit("code?file=a.go&symbol=First")
	b.shows("article", "The output has been rebuilt")
	b.do(chromedp.Reload())
	b.shows("article", "a.go:5", "Direct usages 1 Last")
}

func TestPageFoldsALargeSystem(t *testing.T) {
	needBrowser(t)
	t.Parallel()
	files := tree{"package.json": `{"workspaces": ["*/*"]}`}
	for i := range 75 {
		home := fmt.Sprintf("team%d/s%d/", i/15, i)
		files[home+"package.json"] = fmt.Sprintf(`{"name": "s%d", "dependencies": {"express": "4"}}`, i)
		files[home+"a.js"] = fmt.Sprintf("require('express')().get('/x', () => { fetch('http://s%d/x'); fetch('http://s%d/x'); });\n", (i+1)%75, (i*7+3)%75)
	}
	c := newCheckout(t, files)
	c.scan()
	b := openTab(t, c.pageURL())
	b.counts(".box", 5)
	b.click(".box", "team2 (15)")
	b.counts(".box", 15+4)
	b.holds(noOverlap)
	// No arrow runs through a box.
	b.holds(`$$(".reach").every((path) => Array.from({ length: 99 }, (_, i) => path.getPointAtLength(path.getTotalLength() * (i + 1) / 100)).every((point) =>
		$$(".box rect").every((box) => !box.isPointInFill(point))))`)
	b.click(".box", "s31")
	b.shows(".panel", "s31", "Calls 2")
}

func TestPageAssetsFollowEdits(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, crowdedProject())
	asset := func(run int) string { return c.path("goregraph-out/" + htmlpage.AssetName(".", run)) }
	c.scan("--index", "compact")
	c.write(tree{"a.go": "package many\n\nfunc Zeroth() {}\n\nfunc First() {}\n"})
	c.scan("--index", "compact")
	c.must(os.WriteFile(asset(1), []byte(c.output()[htmlpage.AssetName(".", 1)]+"damage"), 0o666))
	c.write(tree{"z.go": "package many\n\nfunc Last() { Zeroth() }\n"})
	c.scan("--index", "compact")
	c.write(tree{"m/0700.go": "package m\n\nfunc G() { F3() }\n"})
	c.scan("--index", "compact")
	warm := c.output()
	c.must(os.RemoveAll(c.path("goregraph-out")))
	c.scan("--index", "compact")
	wantSameTree(t, "after edits and damage", warm, c.output())
	wantText(t, warm[htmlpage.FileName], `"mentions":[0]`, "preact", "Permission is hereby granted")
}
