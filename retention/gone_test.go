package retention_test

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/retention"
)

const victim = "zoltan_quixby"

// victimsData is what only the victim's entries and the mentions of them hold.
var victimsData = []string{victim, "zq@example.org", "198.51.100.213", "40471123581321"}

// everyHidingPlace is where the search must find the victim before an erasure.
var everyHidingPlace = []string{
	"cache key", "cache value", "column", "column name", "file", "registry value",
	"shape", "shards key", "shards value", "user index", "zstd frame",
}

// populated returns a store with the victim in a shard of several blocks, in a shard
// of their own, in an active shard of another instance, in the cache and in a rule.
func populated(t *testing.T) fixture {
	f := newFixture(t)
	own := func(age time.Duration) []byte {
		return aged(age, `"userId":"%s","ip":"198.51.100.213","phone":40471123581321,"msg":"mail to zq@example.org","seen":{"%[1]s":1}`, victim)
	}
	other := func(age time.Duration, n int) []byte {
		return aged(age, `"userId":"u%d",  "ip":"10.0.0.%d","phone":%d,"msg":"caf\u00e9 order %[3]d is ready"`, n%50, n%200, n)
	}
	var lines [][]byte
	for n := range enginetest.BlockRows + 600 {
		age := 60*day - time.Duration(n)*time.Second
		if lines = append(lines, other(age, n)); n > enginetest.BlockRows && n%100 == 0 {
			lines = append(lines, own(age), aged(age, `"userId":"admin","msg":"locked \u007a%s"`, victim[1:]))
		}
	}
	f.add("web", lines...)
	f.add("web", own(100*day), aged(100*day, `"userId":"%s","note":"%s"`, victim, strings.Repeat(victim+" ", 20)))
	f.sealAll()
	f.add("api", other(day, 1), own(day))
	f.add("api", own(day), other(day, 2), []byte("a plain line about "+victim))

	views := cache.Open(f.Disk(), f.Now)
	f.must(views.Set(t.Context(), "history:1", []byte("user:"+victim), 0))
	f.must(views.Set(t.Context(), "view:"+victim, []byte("level:error"), 0))
	f.set(retention.Rule{Key: where("user:(u1 OR " + victim + ")"), Keep: retention.Forever})
	return f
}

func isVictims(e entry.Entry) bool { return strings.Contains(string(e.Line), victim[1:]) }

func TestErasedMeansGone(t *testing.T) {
	original := populated(t)
	before, everything := original.entries(), engine.Filter{Users: []string{victim}, Mentions: true}
	survivors := slices.DeleteFunc(slices.Clone(before), isVictims)
	wantGone := func(f fixture) {
		f.t.Helper()
		if found := enginetest.Traces(f.t, f.Store, victimsData...); len(found) > 0 {
			f.t.Errorf("traces are left in: %q", found)
		}
	}

	t.Run("the search finds every trace when nothing is rewritten", func(t *testing.T) {
		f := fixture{original.Store, t}.copy()
		plan := f.prepare(retention.Delete, everything)
		plan.People = nil
		_, err := f.Apply(t.Context(), plan.Plan, nil)
		f.must(err)
		if found := enginetest.Traces(f.t, f.Store, victimsData...); !slices.Equal(found, everyHidingPlace) {
			t.Errorf("found %q\nwant  %q", found, everyHidingPlace)
		}
	})

	t.Run("delete", func(t *testing.T) {
		f := fixture{original.Store, t}.copy()
		receipt := f.apply(f.prepare(retention.Delete, everything)).Receipt
		wantGone(f)
		if want := (engine.Tally{Deleted: int64(len(before) - len(survivors)), ShardsDropped: 1, ShardsRewritten: 2}); receipt.Tally != want {
			t.Errorf("the receipt says %+v, want %+v", receipt.Tally, want)
		}
		if !reflect.DeepEqual(f.entries(), survivors) {
			t.Error("the survivors differ in their bytes, ids or order")
		}
	})

	t.Run("anonymize", func(t *testing.T) {
		f := fixture{original.Store, t}.copy()
		f.apply(f.prepare(retention.Anonymize, everything))
		wantGone(f)
		after := f.entries()
		if !slices.EqualFunc(before, after, func(old, now entry.Entry) bool {
			if isVictims(old) {
				own := old.User == victim
				return now.Anonymized == own && (now.User == old.User) != own && now.Cursor() == old.Cursor() && now.JSON == old.JSON
			}
			return reflect.DeepEqual(old, now)
		}) {
			t.Error("an entry was lost, moved, or changed without cause")
		}
	})

	t.Run("the next delete finishes a removal that failed", func(t *testing.T) {
		f := fixture{original.Store, t}.copy()
		enginetest.DropShardsAndDie(t, f.Store)
		if found := enginetest.Traces(f.t, f.Store, victimsData...); !slices.Contains(found, "column") {
			t.Fatalf("the search misses shards that no registry names: %q", found)
		}

		again := f.prepare(retention.Delete, everything)
		if f.apply(again); !again.Empty() {
			t.Errorf("the commit left %d entries", again.Deleted)
		}
		wantGone(f)
	})
}

func TestADamagedShardMakesTheReceiptIncomplete(t *testing.T) {
	f := newFixture(t)
	f.add("web", aged(day, `"userId":"u1"`), aged(40*day, `"userId":"u1"`), aged(40*day, `"userId":"u2"`))
	registries, err := f.Registries()
	f.must(err)
	f.must(os.Truncate(f.Disk().Path("shards/2026-05/"+registries[0].ActiveShardID+"/000001.sst"), 40))

	plan, err := retention.Prepare(t.Context(), f.Store, retention.Request{Action: retention.Delete, Filter: user("u1")})
	if damage, ok := errors.AsType[*engine.DamageError](err); !ok || len(damage.Shards) != 1 {
		t.Fatalf("Prepare: %v", err)
	}
	outcome, err := plan.Apply(t.Context(), f.Store, nil)
	if _, ok := errors.AsType[*engine.DamageError](err); !ok || !outcome.Incomplete || outcome.Deleted != 1 {
		t.Errorf("Apply: %+v, %v", outcome.Receipt, err)
	}
}
