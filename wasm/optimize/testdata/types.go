// This program prints what the runtime makes of its types' descriptors.
package main

import (
	"errors"
	"os"
	"reflect"
	"runtime"
	"strconv"
)

func show(label string, n int) { os.Stdout.WriteString(label + " " + strconv.Itoa(n) + "\n") }

// A key is hashed field by field, but for the blank one.
type key struct {
	name   string
	_      int
	weight float64
	pair   [2]any
}

// A shelf is so large that the runtime works out where its pointers lie.
type shelf struct {
	rows [400]struct {
		gap   [20]int
		value *[4]int
	}
}

type (
	sized  interface{ Size() int }
	marked interface{ mark() }
	named  interface {
		sized
		name() string
	}
)

type (
	square int
	word   string
)

func (s square) Size() int    { return int(s * s) }
func (square) mark()          {}
func (w *word) Size() int     { return len(*w) }
func (w *word) name() string  { return string(*w) }
func (w *word) Error() string { return "bad " + string(*w) }

type lastType struct{}

func (*lastType) Size() int { return 6 }

// The linker puts the largest variable last, and leaves out the zeros after the address of that type.
var largest = [4000]any{3999: (*lastType)(nil)}

type report struct {
	Total int `js:"total"`
}

var (
	things  = []any{square(3), new(word("four")), 5}
	shelves []*shelf
	// The test adds these, which each read through the pointers of a struct.
	sums []func() int
)

func main() {
	counts := map[any]int{}
	for i := range 100 {
		counts[key{name: strconv.Itoa(i % 7), weight: float64(i % 2), pair: [2]any{i % 3, square(1)}}]++
		counts[[3]int32{int32(i % 5)}]++
	}
	show("keys", len(counts))

	shelves = append(shelves, &shelf{})
	for i := range shelves[0].rows {
		shelves[0].rows[i].value = &[4]int{i}
	}
	finalized := make(chan int)
	runtime.SetFinalizer(&[4]int{8}, func(box *[4]int) { finalized <- box[0] })
	runtime.GC()
	runtime.GC()
	show("finalized", <-finalized)
	show("shelved", shelves[0].rows[399].value[0])
	for _, sum := range sums {
		show("sum", sum())
	}

	for i, thing := range things {
		if _, is := thing.(marked); is {
			show("marked", i)
		}
		if s, is := thing.(sized); is {
			show("size", s.Size())
		}
		if n, is := thing.(named); is {
			show(n.name(), i)
		}
	}
	show("last", largest[len(largest)-1].(sized).Size())
	if w, is := errors.AsType[*word](errors.Join(os.ErrClosed, things[1].(error))); is {
		show(w.Error(), 0)
	}
	tagged := reflect.ValueOf(report{7})
	show(tagged.Type().Field(0).Tag.Get("js"), tagged.Field(0).Interface().(int))

	if len(os.Args) > 1 {
		// With the fields gone, this must not find the two equal.
		show("equal", len(strconv.FormatBool(reflect.DeepEqual(struct{ a []int }{}, struct{ a []int }{[]int{1}}))))
	}
}
