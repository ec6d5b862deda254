//go:build unix

package main

import (
	"fmt"
	"log"
	"os"
)

var handlerEdits = map[string]bodyEdit{
	"miniflux": {"copy3/internal/api/feed_handlers.go", "func (h *handler) createFeedHandler(w http.ResponseWriter, r *http.Request) {\n", "\trequest.UserID(r) // %d\n"},
	"umami":    {"copy3/src/app/api/websites/route.ts", "export async function POST(request: Request) {\n", "  json(%d);\n"},
}

// handlerEdits times the edits that cost most: in a monorepo of services, they reach the routes and all that is made from them.
func (b *bench) handlerEdits() {
	var results table
	results.row("Ten copies of", "Cold", "One handler edited", "Of the cold scan")
	for _, name := range []string{"miniflux", "umami"} {
		if !b.wants(name) {
			continue
		}
		dir, ok := b.corpus(name, recipes[name])
		if ok {
			must(os.RemoveAll(outputRoot(dir)))
			dir, ok = b.corpus(name+"-x10", tenTimes(dir))
		}
		if !ok {
			continue
		}
		log.Printf("timing the edit of a handler in ten copies of %s", name)
		// With a cache, nine of the ten copies would not be parsed.
		cold := repeat(b.repeats, func() cost { return b.coldBuild("all", dir, jobs, "--no-cache", "--index", "compact") })
		b.scanAfresh(dir, "compact")
		edit, restore := handlerEdits[name].editing(dir)
		edited := repeat(b.repeats, func() cost { edit(); return b.scanAgain(dir, "compact") })
		restore()
		must(os.RemoveAll(outputRoot(dir)))
		results.row(name, cold.cells()[0], edited.cells()[0], fmt.Sprintf("%.0f%%", 100*edited.wall/cold.wall))
	}
	results.print("Changes to a monorepo of services, with --index compact")
}
