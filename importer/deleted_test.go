package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine"
)

func TestSinglyDeletedLinesStayOutOfALargeEditedFile(t *testing.T) {
	const n = 3000
	for kind, line := range map[string]func(n int, word string) string{
		"dated": func(n int, word string) string { return records(word, n, n+1) },
		"of one second": func(n int, word string) string {
			return fmt.Sprintf(`{"time":%d,"msg":"%s %d"}`+"\n", epoch.Unix(), word, n)
		},
		"undated": func(n int, word string) string { return fmt.Sprintln(word, n) },
	} {
		var lines []string
		for i := range n {
			lines = append(lines, line(i, []string{"kept", "kept", "dropped", "kept", "kept"}[i%5]))
		}
		for edit, c := range map[string]struct {
			from, to int
			added    string
		}{
			"the first line is removed":       {0, 1, ""},
			"a deleted line is removed":       {1502, 1503, ""},
			"a line is changed":               {1501, 1502, line(1501, "changed")},
			"a line is put among stored ones": {1500, 1500, line(1500, "new")},
		} {
			t.Run(kind+", "+edit, func(t *testing.T) {
				b := newBench(t)
				b.write("a", strings.Join(lines, ""))
				b.imports(n, 0, "a")
				_, err := b.store.Delete(t.Context(), engine.Filter{Query: "dropped"})
				b.check(err)
				b.write("edited", strings.Join(slices.Replace(slices.Clone(lines), c.from, c.to, c.added), ""))
				b.rename("edited", "a")
				b.imports(int64(strings.Count(c.added, "\n")), int64(n-c.to+c.from), "a")
			})
		}
	}
}

// The ids that other files took between two imports of a file are no room that deleted lines have left.
func TestALinePutBetweenTwoImportsIsNew(t *testing.T) {
	b := newBench(t)
	b.write("a", records("a", 0, 1501))
	b.write("other", records("other", 0, 5))
	b.imports(1506, 0, "a", "other")
	b.append("a", records("a", 1501, 3000))
	b.imports(1499, 1501, "a")
	b.write("a", records("a", 0, 1501)+records("new", 1500, 1501)+records("a", 1501, 3000))
	b.imports(1, 3000, "a")
}

func TestDeletedLinesStayOutOfAFileThatTookManyImports(t *testing.T) {
	b := newBench(t)
	for _, end := range []int{1501, 1503, 1505, 2995, 3000} {
		b.write("a", records("a", 0, end))
		b.append("other", records("other", end, end+1))
		_, err := b.run(t.Context(), Options{}, "a", "other")
		b.check(err)
	}
	_, err := b.store.Delete(t.Context(), engine.Filter{Query: `message:("a 1500" OR "a 1502" OR "a 2994" OR "a 2999")`})
	b.check(err)
	b.write("a", records("a", 0, 1501)+records("new", 1500, 1501)+records("a", 1502, 2996)+records("a", 2997, 3002))
	b.imports(3, 2998, "a")
}

func TestShortFilesThatAreCutOrJoined(t *testing.T) {
	b := newBench(t)
	b.write("a", records("a", 0, 6))
	b.write("b", records("b", 0, 6))
	b.imports(12, 0, "a", "b")
	b.write("all", records("new", 0, 1)+records("b", 0, 6)+records("new", 1, 2)+records("a", 0, 6))
	b.imports(2, 12, "all")
	b.write("a", records("a", 4, 8))
	b.imports(2, 2, "a")
}
