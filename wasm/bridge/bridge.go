//go:build js && wasm

// Package bridge serves calls from JavaScript. Its other half is js/src/instance.ts.
package bridge

import (
	"context"
	"maps"
	"runtime"
	"syscall/js"
	"time"
	"unsafe"

	"github.com/norunners/vert"

	"limid/core"
	"limid/wasm/call"
	"limid/wasm/tape"
)

// The request and the reply are copied straight in and out of linear memory.
// Through syscall/js, each would cost a handle with a finalizer.

//go:wasmimport limid readOrder
func readOrder(into unsafe.Pointer)

//go:wasmimport limid readRequest
func readRequest(into unsafe.Pointer)

//go:wasmimport limid writeReply
func writeReply(from unsafe.Pointer, size uint32)

// Serve publishes each operation under its name on the port that the loader provides,
// and then answers one call at a time, for ever. All run on this goroutine, which can
// wait for the event loop and keeps the stack that it has grown.
func Serve(groups ...call.Ops) {
	ops := call.Ops{}
	b := &bridge{ops: ops, port: js.Global().Get("port"), resumed: make(chan bool, 1), kept: map[float64]*call.Kept{}}
	ops["keep"] = call.Keeping(func(k *call.Kept) { b.kept[b.handle], b.keptSize = k, b.keptSize+k.Size })
	for _, group := range groups {
		maps.Copy(ops, group)
	}
	orders := make(chan order, 1)
	for name := range ops {
		b.port.Set(name, js.FuncOf(func(js.Value, []js.Value) any {
			o := order{op: name}
			readOrder(unsafe.Pointer(&o.header))
			orders <- o
			return nil
		}))
	}
	b.port.Set("release", js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle := args[0].Float()
		b.keptSize -= b.kept[handle].Size
		delete(b.kept, handle)
		return nil
	}))
	b.port.Set("resume", js.FuncOf(func(_ js.Value, args []js.Value) any {
		b.resumed <- args[0].Bool()
		return nil
	}))
	var took time.Duration
	for o := range orders {
		began := time.Now()
		if took > longCall {
			runtime.GC()
		}
		reply := b.answer(o, began.Add(-time.Duration(o.spent*float64(time.Millisecond))))
		took = time.Since(began)
		writeReply(unsafe.Pointer(unsafe.SliceData(reply)), uint32(len(reply)))
	}
}

// longCall may leave much garbage, which would stay until the heap had grown well
// past that call's peak. Collecting it is cheap while nothing is live.
const longCall = 200 * time.Millisecond

type order struct {
	op string
	header
}

// header announces a request of some bytes, which the host has spent some milliseconds on. Where watched
// is 1, the call reports its progress and pauses for the event loop. A handle above 0 names its model.
type header struct{ size, spent, watched, handle float64 }

type bridge struct {
	ops  call.Ops
	port js.Value
	// resumed ends a pause, and says whether the caller has given up since.
	resumed chan bool
	// cells are reused from call to call, to spare the collector.
	cells []float64
	// kept has the models that JavaScript holds handles to, and handle is that of the running call.
	kept     map[float64]*call.Kept
	handle   float64
	keptSize int
}

type progress struct {
	ExpectedUtility float64 `js:"expectedUtility"`
	UpperBound      float64 `js:"upperBound"`
	Milliseconds    float64 `js:"milliseconds"`
}

func (b *bridge) answer(o order, began time.Time) []byte {
	size := int(o.size)
	cells := b.cells
	if o.op == "keep" {
		// The model's tables are views of these, and outlive the call.
		cells = make([]float64, size/8)
	} else if len(cells) < size/8 {
		cells = make([]float64, size/8)
		b.cells = cells
	}
	readRequest(unsafe.Pointer(unsafe.SliceData(cells)))
	request := call.Request{Fields: tape.Read(cells[:size/8]).(map[string]any), Began: began, Size: size, KeptSize: b.keptSize, FlatPolicies: true}
	request.Op, request.Kept, b.handle = o.op, b.kept[o.handle], o.handle

	ctx := context.Background()
	if o.watched == 1 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		request.OnProgress = func(p core.Progress) {
			report := vert.ValueOf(progress{p.ExpectedUtility, p.UpperBound, call.Milliseconds(p.Elapsed)}).JSValue()
			if p.StandardError > 0 {
				report.Set("standardError", p.StandardError)
			}
			if p.Draws > 0 {
				report.Set("draws", p.Draws)
			}
			if p.Points > 0 {
				report.Set("points", p.Points)
			}
			if aborted := b.port.Call("progress", report).Bool(); aborted {
				cancel()
			}
		}
		request.Yield = func() {
			b.port.Call("pause")
			if aborted := <-b.resumed; aborted {
				cancel()
			}
		}
	}

	reply, failure := b.ops.Handle(ctx, request)
	if failure != nil {
		return call.ErrorJSON(failure)
	}
	return reply
}
