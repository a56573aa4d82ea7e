package fleet_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/fleet"
)

// breaking is a store whose answers break off after so many entries.
type breaking struct {
	*engine.Store
	after int
}

func (b breaking) Entries(ctx context.Context, r engine.Request) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		sent := 0
		for e, err := range b.Store.Entries(ctx, r) {
			if sent++; sent > b.after {
				e, err = entry.Entry{}, engine.ErrUnreachable
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

func lineAt(name string, at time.Time) string {
	return fmt.Sprintf(`{"time":%q,"msg":%q}`, at.Format(time.RFC3339), name)
}

// followed returns the messages of the first so many entries, sorted.
func followed(t *testing.T, source engine.Source, after engine.Watermark, count int) (got []string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for page := range engine.Follow(ctx, source, engine.Filter{After: after}) {
		for _, e := range page {
			got = append(got, e.Message)
		}
		if len(got) >= count {
			break
		}
	}
	slices.Sort(got)
	return got
}

func TestAFollowerSeesEachEntryOnceThoughAnswersBreakOff(t *testing.T) {
	var want []string
	member := func(origin string, after int) fleet.Member {
		var lines []string
		for n := range 5 {
			want = append(want, fmt.Sprint(origin, n))
			lines = append(lines, lineAt(fmt.Sprint(origin, n), time.Unix(1e9+int64(n), 0)))
		}
		return fleet.Member{Origin: origin, Source: breaking{storeOf(t, origin, lines...), after}}
	}
	a, b, c := member("a", 1), member("b", 3), member("c", 9)
	for count, source := range map[int]engine.Source{5: a.Source, 10: fleet.New(a, b), 15: fleet.New(a, b, c)} {
		if got := followed(t, source, "", count); !slices.Equal(got, want[:count]) {
			t.Errorf("got %q, want %q", got, want[:count])
		}
	}
}

func TestAFollowerSkipsThePastOfAHostThatWasDownAtItsStart(t *testing.T) {
	a := fleet.Member{Origin: "a", Source: storeOf(t, "a", lineAt("seen", time.Unix(1e9, 0)))}
	b := fleet.Member{Origin: "b", Source: storeOf(t, "b", lineAt("past", time.Unix(1e9, 0)), lineAt("meanwhile", time.Now().Add(time.Hour)))}
	state, _ := fleet.New(a, fleet.Member{Origin: "b", Err: errDown}).State(t.Context())
	if got := followed(t, fleet.New(a, b), state.Watermark, 1); !slices.Equal(got, []string{"meanwhile"}) {
		t.Errorf("got %q", got)
	}
}
