// Package format reads and writes models in the file formats of other tools, and in JSON.
//
// Every failure is a *model.Error. One in a file has its line.
package format

import (
	"strings"

	"limid/core/format/bifxml"
	"limid/core/format/dne"
	"limid/core/format/internal/recall"
	"limid/core/format/internal/scan"
	"limid/core/format/json"
	"limid/core/format/net"
	"limid/core/format/pgmx"
	"limid/core/format/pomdp"
	"limid/core/format/pomdpx"
	"limid/core/format/silverdecisions"
	"limid/core/format/uai"
	"limid/core/format/xdsl"
	"limid/core/model"
)

// Format names a file format.
type Format string

// The formats.
const (
	JSON            Format = "json"
	UAI             Format = "uai"
	BIFXML          Format = "bifxml"
	XDSL            Format = "xdsl"
	NET             Format = "net"
	DNE             Format = "dne"
	PGMX            Format = "pgmx"
	POMDP           Format = "pomdp"
	DPOMDP          Format = "dpomdp"
	POMDPX          Format = "pomdpx"
	SilverDecisions Format = "silverdecisions"
)

var (
	all      = []Format{JSON, UAI, BIFXML, XDSL, NET, DNE, PGMX, POMDP, DPOMDP, POMDPX, SilverDecisions}
	writable = []Format{JSON, UAI, BIFXML, XDSL, NET}
)

// Files hold one model.
type Files struct {
	// Data is the file, or for UAI the .uai file.
	Data []byte
	// ID and PVO are the other two files of UAI.
	ID, PVO []byte
	// Decoded says that Data was text already, now in UTF-8, so that an
	// encoding which it declares no longer applies. Set it for a JavaScript string.
	Decoded bool
}

// Options steer Parse. The zero value of each field is its default.
type Options struct {
	// Format is read from the content unless given.
	Format Format
	// Recall overrides the file's or the format's own.
	Recall model.Recall
	// Horizon is the number of steps of a POMDP, POMDPX or DPOMDP file. With none, the model is endless.
	Horizon int
	// Discount, from 0 to 1, overrides that of such a file, and gives a temporal plate one.
	Discount *float64
	// Rescale takes every row of a JSON file that sums to within 0.01 of 1, as the other formats do.
	Rescale bool
}

// Parse reads a model, which passes model.Check.
func Parse(files Files, options Options) (m *model.Model, err error) {
	defer scan.Catch(&err)
	if options.Recall != "" && options.Recall != model.Limited && options.Recall != model.Full {
		return nil, badOption("recall", "Unknown recall "+model.Quote(string(options.Recall))+`. Use "limited" or "full".`)
	}
	if options.Horizon < 0 {
		return nil, badOption("horizon", "The horizon must be 1 or more.")
	}
	if d := options.Discount; d != nil && !(*d >= 0 && *d <= 1) {
		return nil, badOption("discount", "The discount must be from 0 to 1.")
	}
	text, format := decode(files.Data, files.Decoded), options.Format
	if format == "" {
		format = detect(text, files.ID != nil)
	}
	switch format {
	case JSON:
		m, err = json.Read(text, options.Rescale)
	case UAI:
		m, err = uai.Read(uai.Files{UAI: text, ID: decode(files.ID, true), PVO: decode(files.PVO, true)})
	case BIFXML:
		m, err = bifxml.Read(text)
	case XDSL:
		m, err = xdsl.Read(text, options.Discount)
	case NET:
		m, err = net.Read(text)
	case DNE:
		m, err = dne.Read(text)
	case PGMX:
		m, err = pgmx.Read(text, options.Horizon, options.Discount)
	case POMDP, DPOMDP:
		m, err = pomdp.Read(text, options.Horizon, options.Discount)
	case SilverDecisions:
		m, err = silverdecisions.Read(text)
	case POMDPX:
		m, err = pomdpx.Read(text, options.Horizon, options.Discount)
	default:
		return nil, badOption("format", "Unknown format "+model.Quote(string(format))+". Use one of "+list(all)+".")
	}
	switch {
	case err != nil:
		return nil, err
	case options.Recall == model.Limited && m.Tree != nil:
		return nil, badOption("recall", "The file is a tree, in which a decision sees the whole path. Leave the option recall out.")
	case options.Recall != "":
		m.Recall = options.Recall
	case m.Recall == model.Full && (format == XDSL || format == DNE || format == PGMX):
		recall.RequireOrder(m)
	}
	return m, nil
}

func badOption(name, message string) error {
	return &model.Error{Code: model.InvalidOption, Path: name, Message: message}
}

func list(formats []Format) string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = string(f)
	}
	return strings.Join(names, ", ")
}

// Serialize writes a model so that the format's own tool finds the same
// optimum, or refuses. It writes JSON, UAI, BIFXML, XDSL and NET.
func Serialize(m *model.Model, format Format) (files Files, err error) {
	switch format {
	case JSON:
		if _, err = model.CheckOpening(m); err == nil {
			err = model.FitsAsText(m)
		}
		if err == nil {
			files.Data = model.AppendJSON(nil, m)
		}
	case UAI:
		var texts uai.Files
		texts, err = uai.Write(m)
		files = Files{Data: []byte(texts.UAI), ID: []byte(texts.ID), PVO: []byte(texts.PVO)}
	case BIFXML:
		files.Data, err = bifxml.Write(m)
	case XDSL:
		files.Data, err = xdsl.Write(m)
	case NET:
		files.Data, err = net.Write(m)
	default:
		err = badOption("format", "Cannot write the format "+model.Quote(string(format))+". Use one of "+list(writable)+".")
	}
	if err != nil {
		return Files{}, err
	}
	return files, nil
}
