package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// heapFloor is how large the heap may grow before garbage is worth collecting. Most runs end below it.
	heapFloor = 256 << 20
	// minGrowth is the percentage by which a heap that has outgrown the floor grows between collections.
	minGrowth = 60
	// runtimeFloor is the runtime's own floor, which it scales by the percentage.
	runtimeFloor = 4 << 20
)

// tuneHeap suits memory to a short run that keeps most of what it allocates. Go's defaults are a server's, and spend a
// quarter of such a run on collections. A memory limit would not do: a project that needs more would
// collect without pause.
func tuneHeap() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		pace()
	}
}

// pace puts the next collection off until the heap reaches the floor, and does so again after it.
func pace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	size := int(live[0].Value.Uint64()) + runtimeFloor
	debug.SetGCPercent(max(minGrowth, 100*(heapFloor-size)/size))
	runtime.AddCleanup(new(*byte), func(struct{}) { pace() }, struct{}{})
}
