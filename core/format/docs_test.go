package format_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestTheManualsModelsAreWorthWhatItSays(t *testing.T) {
	page := string(read(t, "../../docs/models.md")) + string(read(t, "../../docs/recall.md"))
	examples := regexp.MustCompile("(?s)```json\n(.*?)```\n\nThis model is worth ([0-9.]*[0-9])").FindAllStringSubmatch(page, -1)
	if len(examples) != strings.Count(page, "```json") {
		t.Fatal("an example does not say what it is worth")
	}
	for _, example := range examples {
		want, _ := strconv.ParseFloat(example[2], 64)
		if got := solve(t, parseText(t, example[1])).ExpectedUtility; !near(got, want) {
			t.Errorf("got %v, want %v, for %s", got, want, example[1])
		}
	}
}
