package main

import (
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync/atomic"

	"github.com/goregraph/goregraph/artifacts/graph"
	"github.com/goregraph/goregraph/artifacts/system"
	"github.com/goregraph/goregraph/stages"
)

const (
	// A syntax tree and its garbage take up to about 100 times their source, so
	// this keeps the parses in flight to a fifth of a memory limit.
	limitPerSourceByte = 512
	// The rest of a limit is for tree-sitter and the binary itself.
	goHeapShare = 0.7

	minHeadroom   = 96 << 20
	headroomShare = 0.4
)

// tuneRuntime fits the Go runtime to --jobs and to the memory limit, and returns
// the bytes of source that may be in flight. GOGC and a lower GOMEMLIMIT win where set.
func tuneRuntime(jobs int, limit memory) (sourceBudget int64) {
	runtime.GOMAXPROCS(min(jobs, runtime.NumCPU())) // so that --jobs bounds the collector too
	heap := debug.SetMemoryLimit(-1)
	if limit.bytes < heap {
		debug.SetMemoryLimit(int64(float64(limit.bytes) * goHeapShare))
	}
	if os.Getenv("GOGC") == "" {
		paceCollector(struct{}{})
	}
	return max(1, min(stages.DefaultSourceBudget, min(heap, limit.bytes)/limitPerSourceByte))
}

// queryHeap is about what a query allocates.
const queryHeap = 24 << 20

// expectedHeap is room for what a scan is known to keep alive, which no collection could free.
var expectedHeap atomic.Int64

// expectLinks makes that room for the links and the system of a project's output, which a scan holds if it goes on from there.
func expectLinks(project *stages.Project) {
	var size int64
	for pattern, heapPerByte := range map[string]int64{strings.Replace(graph.FileName, ".", "*.", 1): 4, system.FileName: 32} {
		root := os.DirFS(project.OutputRoot())
		names, _ := fs.Glob(root, pattern) // the patterns are sound
		for _, name := range names {
			if info, err := fs.Stat(root, name); err == nil {
				size += heapPerByte * info.Size()
			}
		}
	}
	if size > 0 {
		expectHeap(size)
	}
}

func expectHeap(size int64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	if expectedHeap.Swap(size) == 0 && size > queryHeap && size < debug.SetMemoryLimit(-1)/4 {
		preferHugePages(size)
	}
	setPace()
}

// comparisonHeap holds the links and facts of a few million lines. A comparison with a base is short, and keeps nearly all that it loads.
const comparisonHeap = 384 << 20

// expectProjects makes room for a workspace's records, which stay alive while all its files are made.
// With less, a large workspace is marked again for each few projects' garbage, and so costs more per project than a small one.
func expectProjects(count int) {
	const heapPerProject, most = 640 << 10, 320 << 20
	expectedHeap.Store(min(most, int64(count)*heapPerProject))
}

// paceCollector runs after each collection. The default pace collects a small
// heap too often and lets a large one double, though facts are cheap to mark.
func paceCollector(struct{}) {
	setPace()
	runtime.AddCleanup(new(*byte), paceCollector, struct{}{})
}

func setPace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	const runtimeMinHeap = 4 << 20
	bytes := float64(max(runtimeMinHeap, live[0].Value.Uint64()))
	debug.SetGCPercent(int(100 * max(headroomShare, max(minHeadroom, float64(expectedHeap.Load()))/bytes)))
}
