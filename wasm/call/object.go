package call

import (
	"math"
	"strconv"
	"time"

	"limid/core/model"
	"limid/internal/lean"
)

// object is a JSON object under construction. Linking encoding/json instead
// would add a third to what solve downloads.
type object []byte

// key starts a member. The caller appends its value.
func (o object) key(name string) object {
	if len(o) == 0 {
		o = append(o, '{')
	} else if o[len(o)-1] != '{' {
		o = append(o, ',')
	}
	return append(model.AppendJSONString(o, name), ':')
}

// open starts a member that is an object, whose own members follow until end.
func (o object) open(name string) object { return append(o.key(name), '{') }

func (o object) text(name, value string) object { return model.AppendJSONString(o.key(name), value) }

func (o object) flag(name string, value bool) object { return strconv.AppendBool(o.key(name), value) }

func (o object) count(name string, value int64) object {
	return strconv.AppendInt(o.key(name), value, 10)
}

func (o object) number(name string, value float64) object {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return o.json(name, []byte("null"))
	}
	if whole := int32(value); float64(whole) == value {
		return o.count(name, int64(whole)) // which is quicker, and turns -0 into 0
	}
	return strconv.AppendFloat(o.key(name), value, 'g', -1, 64)
}

func (o object) json(name string, value []byte) object { return append(o.key(name), value...) }

func (o object) end() object {
	if len(o) == 0 {
		o = append(o, '{')
	}
	return append(o, '}')
}

// Milliseconds is d in the unit that hosts use.
func Milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// ErrorJSON is the reply that reports e.
func ErrorJSON(e *model.Error) []byte {
	fields := object{}.text("code", string(e.Code)).text("message", e.Message)
	if e.Path != "" {
		fields = fields.text("path", e.Path)
	}
	if e.Line != 0 {
		fields = fields.count("line", int64(e.Line))
	}
	return object{}.json("error", fields.end()).end()
}

// list appends an array of objects.
func list[T any](dst object, items []T, write func(T) object) object {
	return appendList(dst, items, func(dst []byte, item T) []byte { return append(dst, write(item).end()...) })
}

func (o object) texts(name string, values []string) object {
	return appendList(o.key(name), values, model.AppendJSONString)
}

func (o object) numbers(name string, values []float64) object {
	return appendList(o.key(name), values, model.AppendJSONNumber)
}

// lists adds a member for each.
func (o object) lists(byName map[string][]float64) object {
	for _, name := range lean.Keys(byName) {
		o = o.numbers(name, byName[name])
	}
	return o
}

func appendList[T any](dst []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(dst, item)
	}
	return append(dst, ']')
}
