package tally

import (
	"maps"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// count runs every pass over the values, on three goroutines.
func count(t rapid.TB, values []string, budget int) (counts map[string]int64, passes int) {
	counts = map[string]int64{}
	tally := New(budget, 3)
	for more := true; more; more = tally.Next() {
		passes++
		var workers sync.WaitGroup
		for first := range 3 {
			workers.Go(func() {
				for i := first; i < len(values); i += 3 {
					tally.Locals[first].Add([]byte(values[i]), 2)
				}
			})
		}
		workers.Wait()
		tally.Finish()
		if size := tally.table.size(); size > budget && len(tally.table.items) > 2 {
			t.Fatalf("%d bytes are held, and the budget is %d", size, budget)
		}
		for value, n := range tally.All() {
			if counts[string(value)] != 0 {
				t.Fatalf("%q came in two passes", value)
			}
			counts[string(value)] = n
		}
	}
	return counts, passes
}

func TestCountsAreExactAtAnyBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var values []string
		want := map[string]int64{}
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 400), 200, 1000).Draw(t, "values") {
			value := strings.Repeat(strconv.Itoa(n), n%50)
			values, want[value] = append(values, value), want[value]+2
		}
		if got, _ := count(t, values, rapid.IntRange(100, 50_000).Draw(t, "budget")); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestPassesAreFew(t *testing.T) {
	values := make([]string, 100_000)
	for i := range values {
		values[i] = strconv.Itoa(1e9 + i)
	}
	need := len(values) * (itemBytes + len(values[0]))
	for budget, most := range map[int]int{need: 1, need / 4: 5} {
		if counts, passes := count(t, values, budget); len(counts) != len(values) || passes > most {
			t.Errorf("a budget of %d gave %d values in %d passes, want at most %d", budget, len(counts), passes, most)
		}
	}
}
