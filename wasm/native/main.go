// Command native times the request on standard input in a native build, for the
// benchmark that compares WebAssembly with it. It prints the median milliseconds
// of warm calls, from the request's plain tree to the reply. With -reply, it makes
// one call and prints its reply.
package main

import (
	"context"
	"encoding/json/v2"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"time"

	"limid/wasm/call"
)

func main() {
	wantsReply := flag.Bool("reply", false, "print the reply of one call")
	flag.Parse()
	var fields map[string]any
	if err := json.UnmarshalRead(os.Stdin, &fields); err != nil {
		log.Fatal(err)
	}
	unboxed(fields)
	op, _ := fields["op"].(string)
	delete(fields, "op")
	var times []time.Duration
	for began := time.Now(); len(times) < 3 || time.Since(began) < time.Second; {
		start := time.Now()
		reply, failure := call.Solver().Handle(context.Background(), call.Request{Op: op, Fields: maps.Clone(fields), Began: start})
		if failure != nil {
			log.Fatal(failure)
		}
		if *wantsReply {
			fmt.Printf("%s\n", reply)
			return
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	fmt.Println(call.Milliseconds(times[len(times)/2]))
}

// unboxed turns each list of numbers into one slice, as JavaScript sends it.
func unboxed(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		for key, value := range tree {
			tree[key] = unboxed(value)
		}
	case []any:
		var numbers []float64
		for i, item := range tree {
			if number, is := item.(float64); is {
				numbers = append(numbers, number)
			}
			tree[i] = unboxed(item)
		}
		if len(numbers) > 0 && len(numbers) == len(tree) {
			return numbers
		}
	}
	return tree
}
