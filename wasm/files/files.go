// Package files has the operations that read and write model files. It stands
// apart from package call so that the module behind solve links no reader.
package files

import (
	"context"
	"errors"

	"limid/core/format"
	"limid/core/model"
	"limid/wasm/call"
)

// Ops returns parse, serialize and unroll.
func Ops() call.Ops {
	return call.Ops{
		"parse":     {Arguments: []string{"source", "options"}, Run: parse},
		"serialize": {Arguments: []string{"model", "options"}, Run: serialize},
		"unroll":    {Arguments: []string{"model", "options"}, Run: unroll},
	}
}

func parse(_ context.Context, r call.Request) ([]byte, error) {
	var o format.Options
	err := call.ReadOptions(r.Fields["options"], map[string]call.Setter{
		"format":   call.Text(&o.Format),
		"recall":   call.Text(&o.Recall),
		"horizon":  call.Whole(&o.Horizon, 1, model.MaxNodes),
		"discount": optional(&o.Discount),
		"rescale":  flag(&o.Rescale),
	})
	if err != nil {
		return nil, err
	}
	files, ok := readSource(r.Fields["source"])
	if !ok {
		return nil, call.Invalid("source", "The source must be a file's text or bytes, or { uai, id, pvo } with those of the three UAI files.")
	}
	m, err := format.Parse(files, o)
	if err != nil {
		return nil, err
	}
	// The reply is about as long as the file, and growing to that would leave several times as much garbage.
	reply := make([]byte, 0, len(files.Data)+len(files.Data)/8)
	return appendModel(reply, m, r)
}

func appendModel(reply []byte, m *model.Model, r call.Request) ([]byte, error) {
	if r.FlatPolicies {
		return appendPacked(reply, m), nil
	}
	if err := model.FitsAsText(m); err != nil {
		return nil, err
	}
	return model.AppendJSON(reply, m), nil
}

func unroll(_ context.Context, r call.Request) ([]byte, error) {
	var values map[string]float64
	if err := call.ReadOptions(r.Fields["options"], map[string]call.Setter{"values": call.Numbers(&values)}); err != nil {
		return nil, err
	}
	m, err := r.Model(0)
	if err != nil {
		return nil, err
	}
	c, err := model.Check(m)
	if err == nil {
		c, err = c.With(values)
	}
	if err == nil {
		err = c.RequireValues()
	}
	if err == nil {
		m, err = c.Unrolled()
	}
	if err != nil {
		return nil, err
	}
	return appendModel(nil, m, r)
}

func optional(dst **float64) call.Setter {
	return func(value any) error {
		x, ok := value.(float64)
		if !ok {
			return errors.New("a number")
		}
		*dst = &x
		return nil
	}
}

func flag(dst *bool) call.Setter {
	return func(value any) error {
		set, ok := value.(bool)
		if !ok {
			return errors.New("true or false")
		}
		*dst = set
		return nil
	}
}

func readSource(source any) (files format.Files, ok bool) {
	parts, isUAI := source.(map[string]any)
	if !isUAI {
		_, files.Decoded = source.(string)
		files.Data = content(source)
		return files, files.Data != nil
	}
	files = format.Files{Data: content(parts["uai"]), ID: content(parts["id"]), PVO: content(parts["pvo"])}
	return files, files.Data != nil && files.ID != nil && files.PVO != nil
}

// content is nil only for what is neither text nor bytes.
func content(file any) []byte {
	switch file := file.(type) {
	case string:
		return append([]byte{}, file...)
	case []byte:
		return file
	}
	return nil
}

func serialize(_ context.Context, r call.Request) ([]byte, error) {
	var target format.Format
	if err := call.ReadOptions(r.Fields["options"], map[string]call.Setter{"format": call.Text(&target)}); err != nil {
		return nil, err
	}
	m, err := r.Model(0)
	if err != nil {
		return nil, err
	}
	files, err := format.Serialize(m, target)
	if err != nil {
		return nil, err
	}
	if target != format.UAI {
		return model.AppendJSONString(nil, string(files.Data)), nil
	}
	reply := model.AppendJSONString([]byte(`{"uai":`), string(files.Data))
	reply = model.AppendJSONString(append(reply, `,"id":`...), string(files.ID))
	reply = model.AppendJSONString(append(reply, `,"pvo":`...), string(files.PVO))
	return append(reply, '}'), nil
}
