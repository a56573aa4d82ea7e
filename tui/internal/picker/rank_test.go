package picker

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRank(t *testing.T) {
	check := func(labels, text, want string) {
		t.Helper()
		var items []Item
		for label := range strings.FieldsSeq(labels) {
			items = append(items, Item{Label: label})
		}
		var got []string
		for _, m := range rank(t.Context(), items, text) {
			got = append(got, m.Label)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q ranks %v, want %s", text, got, want)
		}
	}
	check("b a c", "", "b a c")
	check("u_1_9 u_190 u_19 x", "u_19", "u_19 u_190 u_1_9")
	check("Ada ada", "ada", "ada Ada")
	long := strings.Repeat("ab", 30)
	check(long+"x "+long+"y", long+"y", long+"y")
}

func TestAnyLabelFindsItselfAndDraws(t *testing.T) {
	texts := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "A", "İ", "東", "\x00", "\xff", "\x1b", "_"}), 1, 20),
		func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(rt *rapid.T) {
		items := []Item{{Label: texts.Draw(rt, "label")}, {Label: texts.Draw(rt, "other")}}
		text := items[0].Label
		matches := rank(t.Context(), items, text)
		if !strings.Contains(text, "\x00") && (len(matches) == 0 || matches[0].Label != text) {
			rt.Fatalf("%q did not come first", text)
		}
		for _, m := range matches {
			if width := m.view(30, 0).Width(); width != 30 {
				rt.Fatalf("a row of %d cells", width)
			}
		}
	})
}
