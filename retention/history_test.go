package retention_test

import (
	"slices"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/saved"
	"github.com/shardlog/shardlog/retention"
)

func TestAnErasureByQueryTakesItsValuesOutOfTheHistory(t *testing.T) {
	f := newFixture(t)
	f.add("web", aged(day, `"email":"ann@example.com","level":"info"`))
	memory := cache.Open(f.Disk(), f.Now)
	for _, typed := range []string{"Ann@Example.com timeout", `"order 7731"`, "joann@example.com", "level:info"} {
		f.must(memory.Set(t.Context(), saved.HistoryKeys+typed, []byte(typed), 0))
	}
	filter := engine.Filter{Query: `level:info (email:ann@example.com OR "Order 7731")`}
	plan, err := retention.Prepare(t.Context(), f.Store, retention.Request{Action: retention.Delete, Filter: filter})
	f.must(err)
	_, err = plan.Apply(t.Context(), f.Store, nil)
	f.must(err)

	items, err := memory.List(saved.HistoryKeys)
	f.must(err)
	var left []string
	for _, item := range items {
		left = append(left, string(item.Value))
	}
	if want := []string{"joann@example.com", "level:info"}; !slices.Equal(left, want) {
		t.Errorf("the history holds %q, want %q", left, want)
	}
}

func TestAnErasureByQueryNamesAndDiscardsTheViewsThatHoldItsValues(t *testing.T) {
	f := newFixture(t)
	f.add("web", aged(day, `"email":"ann@example.com"`))
	memory := cache.Open(f.Disk(), f.Now)
	for name, typed := range map[string]string{"hers": "email:ann@example.com", "ann@example.com": "timeout", "slow": "took:>5"} {
		f.must(memory.Set(t.Context(), saved.ViewKeys+name, []byte("name="+name+"\x00query="+typed), 0))
	}
	filter := engine.Filter{Query: "email:ann@example.com OR query"}
	plan, err := retention.Prepare(t.Context(), f.Store, retention.Request{Action: retention.Delete, Filter: filter})
	f.must(err)
	if !slices.Equal(plan.Views, []string{"ann@example.com", "hers"}) {
		t.Errorf("the plan's views are %q", plan.Views)
	}
	_, err = plan.Apply(t.Context(), f.Store, nil)
	f.must(err)
	if left, err := memory.List(saved.ViewKeys); err != nil || len(left) != 1 || left[0].Key != saved.ViewKeys+"slow" {
		t.Errorf("the views are %q, %v", left, err)
	}
}

func TestTheEnginesDeletePurgesCacheKeysThatHoldTheID(t *testing.T) {
	f := newFixture(t)
	f.add("web", aged(day, `"user":42`))
	memory := cache.Open(f.Disk(), f.Now)
	for _, key := range []string{"cart:42:1", "cart:420:1"} {
		f.must(memory.Set(t.Context(), key, []byte("full"), 0))
	}
	_, err := f.Delete(t.Context(), engine.Filter{Users: []string{"42"}})
	f.must(err)
	if left, err := memory.List("cart:"); err != nil || len(left) != 1 || left[0].Key != "cart:420:1" {
		t.Errorf("the cache holds %q, %v", left, err)
	}
}
