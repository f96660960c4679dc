// This program fills 64 MB with pages, and keeps one in every so many. Under a limit
// of 24 MB it then makes 1,000 pages of garbage, and prints how many collections that took.
package main

import (
	"os"
	"runtime"
	"strconv"

	"limid/wasm/collector"
)

type page [8 << 10]byte

var (
	pages   [8 << 10]*page
	garbage *page
)

func main() {
	every, _ := strconv.Atoi(os.Args[1])
	for i := range pages {
		pages[i] = new(page)
	}
	for i := range pages {
		if i%every != 0 {
			pages[i] = nil
		}
	}
	collector.Tune(24 << 20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 1000 {
		garbage = new(page)
	}
	runtime.ReadMemStats(&after)
	os.Stdout.WriteString(strconv.Itoa(int(after.NumGC - before.NumGC)))
}
