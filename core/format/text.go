package format

import (
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"limid/core/format/internal/scan"
	"limid/core/model"
)

var xmlEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*?\sencoding\s*=\s*["']([^"']+)`)

// decode turns bytes into UTF-8 with \n at the end of each line, by their byte
// order mark or else the encoding that they declare. Others pass as they are.
func decode(data []byte, decoded bool) string {
	declared := encoding.Nop
	if match := xmlEncoding.FindSubmatch(data); match != nil && !decoded {
		var err error
		// A declaration that could be read byte by byte is not in UTF-16, whatever it says.
		if name := strings.ToLower(string(match[1])); !strings.HasPrefix(name, "utf") {
			if declared, err = htmlindex.Get(name); err != nil {
				scan.Fail(1, "unknown encoding %s. Save the file as UTF-8.", model.Quote(name))
			}
		}
	}
	text, _, err := transform.String(unicode.BOMOverride(declared.NewDecoder()), string(data))
	if err != nil {
		scan.Fail(1, "the file cannot be read as text: %v.", err)
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
