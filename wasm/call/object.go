package call

import (
	"math"
	"strconv"
	"time"

	"limid/core/model"
)

// object is a JSON object under construction. Linking encoding/json instead
// would add a third to what solve downloads.
type object []byte

// key starts a member. The caller appends its value.
func (o object) key(name string) object {
	separator := byte(',')
	if len(o) == 0 {
		separator = '{'
	}
	return append(model.AppendJSONString(append(o, separator), name), ':')
}

func (o object) text(name, value string) object { return model.AppendJSONString(o.key(name), value) }

func (o object) flag(name string, value bool) object { return strconv.AppendBool(o.key(name), value) }

func (o object) count(name string, value int64) object {
	return strconv.AppendInt(o.key(name), value, 10)
}

func (o object) number(name string, value float64) object {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return o.json(name, []byte("null"))
	}
	return strconv.AppendFloat(o.key(name), value+0, 'g', -1, 64) // adding 0 turns -0 into 0
}

func (o object) json(name string, value []byte) object { return append(o.key(name), value...) }

func (o object) end() []byte {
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
