package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/format"
)

func TestContextIsWhatGrepWouldPrint(t *testing.T) {
	const entries = 3 * readAhead
	store := storeWith(t, numberedLines(entries)...)
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 4).Draw(t, "size")
		gap := rapid.OneOf(rapid.IntRange(1, 12), rapid.IntRange(readAhead-2, readAhead+12))
		request := engine.Request{OldestFirst: rapid.Bool().Draw(t, "oldestFirst")}
		var terms []string
		near := make([]bool, entries)
		for n := gap.Draw(t, "first") - 1; n < entries; n += gap.Draw(t, "gap") {
			terms = append(terms, fmt.Sprint("n:", n))
			for i := max(n-size, 0); i <= min(n+size, entries-1); i++ {
				near[i] = true
			}
		}
		request.Query = strings.Join(terms, " OR ")

		var want []string
		for i := range near {
			if near[i] && len(want) > 0 && !near[i-1] {
				want = append(want, "--")
			}
			if near[i] {
				want = append(want, strconv.Itoa(i))
			}
		}
		if !request.OldestFirst {
			slices.Reverse(want)
		}

		var out strings.Builder
		p := printer{store: store, out: format.NewWriter(&out, format.Options{Kind: format.Text, Fields: []string{"n"}})}
		if _, err := p.print(t.Context(), request, size, false); err != nil {
			t.Fatal(err)
		}
		if got := strings.Fields(out.String()); !slices.Equal(got, want) {
			t.Fatalf("got  %v\nwant %v", got, want)
		}
	})
}
