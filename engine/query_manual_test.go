package engine_test

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/stage"
)

// Each table row of docs/query.md that starts with a query and some line numbers is run on the page's own log.
func TestTheQueryManualsExamples(t *testing.T) {
	page, lines, store := queryManual(t)
	examples := regexp.MustCompile("(?m)^\\| `([^`]+)` \\| ([\\d ]+|none|error) \\|").FindAllStringSubmatch(page, -1)
	if rows := strings.Count(page, "\n| `"); len(examples) != rows || rows == 0 {
		t.Fatalf("%d of %d rows are examples", len(examples), rows)
	}
	for _, example := range examples {
		text, want := example[1], example[2]
		result, err := store.Page(t.Context(), engine.Request{Filter: engine.Filter{Query: text}})
		numbers := lineNumbers(lines, result)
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

// Each text block of docs/query.md is a query with stages, and then the numbers of the lines or the rows that it gives.
func TestTheQueryManualsStages(t *testing.T) {
	page, lines, store := queryManual(t)
	examples := regexp.MustCompile("(?s)```text\n(.*?)\n(.*?)\n```").FindAllStringSubmatch(page, -1)
	if len(examples) == 0 {
		t.Fatal("there are no examples")
	}
	for _, example := range examples {
		r := engine.Request{Filter: engine.Filter{Query: example[1]}}
		var got []string
		if !strings.Contains(r.Query, "| stats") {
			result, err := engine.ReadPage(t.Context(), stage.Over(store), r)
			if got := strings.Join(lineNumbers(lines, result), " "); err != nil || got != example[2] {
				t.Errorf("%s gives %s (%v), and the manual says %s", r.Query, got, err, example[2])
			}
			continue
		}
		table, err := stage.Rows(t.Context(), store, r, nil)
		if err != nil {
			t.Fatal(err)
		}
		cells := make([]string, len(table.Columns))
		for i, column := range table.Columns {
			cells[i] = column.Name
		}
		got = append(got, strings.Join(cells, ","))
		for _, row := range table.Rows {
			for i, cell := range row.Cells {
				cells[i] = cell.Text
			}
			got = append(got, strings.Join(cells, ","))
		}
		if got := strings.Join(got, "\n"); got != example[2] {
			t.Errorf("%s gives\n%s\nand the manual says\n%s", r.Query, got, example[2])
		}
	}
}

// queryManual returns the page, its log, and a store of that.
func queryManual(t *testing.T) (page string, lines []string, _ *engine.Store) {
	data, err := os.ReadFile("../docs/query.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, numbered := range regexp.MustCompile(`(?m)^\d  (.+)$`).FindAllStringSubmatch(string(data), -1) {
		lines = append(lines, numbered[1])
	}
	return string(data), lines, storeOfLines(t, lines...)
}

func lineNumbers(lines []string, page engine.Page) (numbers []string) {
	for _, e := range page.Entries {
		numbers = append(numbers, strconv.Itoa(slices.Index(lines, string(e.Line))+1))
	}
	return numbers
}
