package engine_test

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine"
)

// Each table row of docs/query.md that starts with a query and some line numbers is run on the page's own log.
func TestTheQueryManualsExamples(t *testing.T) {
	page, err := os.ReadFile("../docs/query.md")
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, numbered := range regexp.MustCompile(`(?m)^\d  (.+)$`).FindAllStringSubmatch(string(page), -1) {
		lines = append(lines, numbered[1])
	}
	store := storeOfLines(t, lines...)

	examples := regexp.MustCompile("(?m)^\\| `([^`]+)` \\| ([\\d ]+|none|error) \\|").FindAllStringSubmatch(string(page), -1)
	if rows := strings.Count(string(page), "\n| `"); len(examples) != rows || rows == 0 {
		t.Fatalf("%d of %d rows are examples", len(examples), rows)
	}
	for _, example := range examples {
		text, want := example[1], example[2]
		result, err := store.Page(t.Context(), engine.Request{Filter: engine.Filter{Query: text}})
		var numbers []string
		for _, e := range result.Entries {
			numbers = append(numbers, strconv.Itoa(slices.Index(lines, string(e.Line))+1))
		}
		slices.Sort(numbers)
		got := strings.Join(numbers, " ")
		if err != nil {
			got = "error"
		} else if got == "" {
			got = "none"
		}
		if got != want {
			t.Errorf("%s finds %s (%v), and the manual says %s", text, got, err, want)
		}
	}
}
