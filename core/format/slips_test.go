package format_test

import (
	"regexp"
	"strings"
	"testing"

	"limid/core"
	"limid/core/format"
)

// A reader that passes over what it does not know would give another answer in silence.
func TestAMisspeltWordIsRefusedOrChangesNothing(t *testing.T) {
	for _, name := range samples {
		files := sample(t, name)
		text, want := string(files.Data), solve(t, parse(t, files)).ExpectedUtility
		for _, at := range regexp.MustCompile(`[A-Za-z_]{4,}`).FindAllStringIndex(text, -1) {
			word, rest := text[at[0]:at[1]], text[at[1]:]
			slip := word[:2] + word[3:]
			if text[max(at[0]-1, 0)] == '<' && !regexp.MustCompile(`^[^>]*/>`).MatchString(rest) {
				rest = strings.Replace(rest, "</"+word+">", "</"+slip+">", 1)
			}
			files.Data = []byte(text[:at[0]] + slip + rest)
			m, err := format.Parse(files, format.Options{Horizon: 3})
			if err != nil {
				continue
			}
			if got, err := core.Solve(t.Context(), m, core.Options{}); err == nil && !near(got.ExpectedUtility, want) {
				t.Errorf("%s, line %d: %s for %s gives %v, not %v", name, 1+strings.Count(text[:at[0]], "\n"), slip, word, got.ExpectedUtility, want)
			}
		}
	}
}
