package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine"
)

func TestPatternsAreExactPastTheFormsThatTheyAreLearnedFrom(t *testing.T) {
	const names = 6000
	lines := [][]byte{[]byte(`{"msg":"started"}`), []byte(`{"msg":"zone 7 is down"}`)}
	for i := range names {
		name := strings.Map(func(digit rune) rune { return digit - '0' + 'k' }, fmt.Sprint(i))
		lines = append(lines, fmt.Appendf(nil, `{"msg":"key refused for %s from 10.0.0.%d"}`, name, i%3))
	}
	store, err := engine.Open(t.TempDir(), engine.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	if err := store.Append(t.Context(), "", lines...); err != nil {
		t.Fatal(err)
	}
	for limit, want := range map[int]int{1: 1, 50: 3, 0: 3} {
		patterns, err := engine.Patterns(t.Context(), store, engine.Filter{}, limit)
		if err != nil || len(patterns) != want || patterns[0].Pattern != "key refused for <*> from <*>" || patterns[0].Count != names {
			t.Fatalf("limit %d: got %+v, %v", limit, patterns, err)
		}
		for _, p := range patterns {
			if count, err := store.Count(t.Context(), engine.Filter{Query: p.Query}); err != nil || count != p.Count {
				t.Errorf("%+v selects %d, %v", p, count, err)
			}
		}
	}
	values, err := engine.PatternValues(t.Context(), store, engine.Filter{}, "key refused for <*> from <*>", 1)
	if err != nil || len(values) != 2 || values[1].Value != "10.0.0.0" || values[1].Count != names/3 {
		t.Errorf("got the values %+v, %v", values, err)
	}
}
