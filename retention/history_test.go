package retention_test

import (
	"slices"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/retention"
)

func TestAnErasureByQueryTakesItsValuesOutOfTheHistory(t *testing.T) {
	f := newFixture(t)
	f.add("web", aged(day, `"email":"ann@example.com","level":"info"`))
	memory := cache.Open(f.Disk(), f.Now)
	for _, typed := range []string{"Ann@Example.com timeout", `"order 7731"`, "joann@example.com", "level:info"} {
		f.must(memory.Set(t.Context(), retention.HistoryKeys+typed, []byte(typed), 0))
	}
	filter := engine.Filter{Query: `level:info (email:ann@example.com OR "Order 7731")`}
	plan, err := retention.Prepare(t.Context(), f.Store, retention.Request{Action: retention.Delete, Filter: filter})
	f.must(err)
	_, err = plan.Apply(t.Context(), f.Store, nil)
	f.must(err)

	items, err := memory.List(retention.HistoryKeys)
	f.must(err)
	var left []string
	for _, item := range items {
		left = append(left, string(item.Value))
	}
	if want := []string{"joann@example.com", "level:info"}; !slices.Equal(left, want) {
		t.Errorf("the history holds %q, want %q", left, want)
	}
}
