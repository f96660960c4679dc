// This program prints a dot for each megabyte that it gets, until it dies.
package main

import (
	"os"
	"runtime/debug"
)

var hoard [][]byte

func main() {
	debug.SetGCPercent(-1)
	for {
		bytes := make([]byte, 1<<20)
		bytes[len(bytes)-1] = 1
		hoard = append(hoard, bytes)
		os.Stdout.WriteString(".")
	}
}
