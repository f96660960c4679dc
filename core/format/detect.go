package format

import (
	"regexp"
	"strings"

	"limid/core/format/internal/scan"
	"limid/core/format/silverdecisions"
	"limid/core/model"
)

var (
	// preamble is what any of the formats may have before its first word.
	preamble = regexp.MustCompile(`^(?s:\s+|(?://|%|#)[^\n]*|/\*.*?\*/|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)*`)
	opening  = regexp.MustCompile(`^(?:[{\[]|<?\w+)`)
	// kpuOpening has three counts on a line, where UAI has one.
	kpuOpening = regexp.MustCompile(`^LIMID\s+\d+[ \t]+\d+[ \t]+\d+[ \t]*\n`)

	openings = map[string]Format{
		"{": JSON, "[": JSON,
		"<bif": BIFXML, "<smile": XDSL, "<probmodelxml": PGMX, "<pomdpx": POMDPX,
		"id": UAI, "limid": UAI, "bayes": UAI, "markov": UAI,
		"bnet": DNE,
		"net":  NET, "class": NET, "node": NET, "discrete": NET, "continuous": NET, "decision": NET, "utility": NET,
		"agents":   DPOMDP,
		"discount": POMDP, "values": POMDP, "states": POMDP, "actions": POMDP, "observations": POMDP, "start": POMDP,
	}
)

// detect tells the format from the first word of a text, which may have come with the other files of UAI.
func detect(text string, withUAIFiles bool) Format {
	skipped := preamble.FindString(text)
	rest, line := text[len(skipped):], 1+strings.Count(skipped, "\n")
	format, known := openings[strings.ToLower(opening.FindString(rest))]
	if rest == "" {
		scan.Fail(1, "the file holds no model.")
	} else if !known {
		start, _, _ := strings.Cut(rest, "\n")
		scan.Fail(line, "no format that limid reads starts with %s. It reads %s.", model.Quote(start), list(all))
	}
	if format == UAI && !withUAIFiles && (kpuOpening.MatchString(rest) || strings.HasPrefix(rest, "LIMID") && strings.Contains(skipped, "/*")) {
		scan.Refuse(line, "", "the .limid files of kpu-pp", "limid reads "+list(all)+".")
	}
	if format == JSON && silverdecisions.Is(text) {
		return SilverDecisions
	}
	return format
}
