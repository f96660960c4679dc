//go:build js && wasm

// Command analysis is the module behind analyze, marginals and the studies
// in JavaScript. It has the solver anyway, so it offers that too.
package main

import (
	"limid/wasm/bridge"
	"limid/wasm/call"
)

func main() { bridge.Serve(call.Solver(), call.Support(), call.Analysis(), call.SharedDraws()) }
