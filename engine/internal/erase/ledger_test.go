package erase

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/syntax"
)

func stored(t *testing.T, r Receipt) []byte {
	t.Helper()
	text, err := json.Marshal(page{Receipt: r})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestEveryChangeToTheReceiptsBreaksTheChain(t *testing.T) {
	state := new(registry.State)
	receipts := [][]byte{stored(t, Receipt{ID: "of-format-1"})}
	state.Chain.Add(receipts[0])
	for _, id := range []string{"a", "b", "c"} {
		receipts = append(receipts, stored(t, Receipt{ID: id, Previous: state.Chain.Last()}))
		state.Chain.Add(receipts[len(receipts)-1])
	}
	breaks := func(receipts [][]byte) []string {
		_, breaks, _ := (&book{state: state, stored: receipts}).follow()
		return breaks
	}
	if found := breaks(receipts); len(found) > 0 {
		t.Fatalf("a whole chain has the breaks %q", found)
	}
	for i := range receipts {
		changed, swapped := slices.Clone(receipts), slices.Clone(receipts)
		changed[i] = bytes.Replace(changed[i], []byte(`"deleted":0`), []byte(`"deleted":9`), 1)
		next := (i + 1) % len(receipts)
		swapped[i], swapped[next] = swapped[next], swapped[i]
		for what, tampered := range map[string][][]byte{"changing": changed, "moving": swapped, "removing": slices.Delete(slices.Clone(receipts), i, i+1)} {
			if len(breaks(tampered)) == 0 {
				t.Errorf("%s receipt %d goes unnoticed", what, i)
			}
		}
	}
}

func TestAReceiptOfFormat1KeepsOutWhatItTook(t *testing.T) {
	key, erased := []byte("key"), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	check := func(scope, line string, age time.Duration, want forget.Fate) {
		t.Helper()
		action, _, _ := strings.Cut(scope, " ")
		b := book{key: key, stored: [][]byte{stored(t, Receipt{Time: erased, Action: action, Scope: []string{scope}, UserHashes: []string{hashUser(key, "u_77")}})}}
		stones, err := b.tombstones()
		parsed, parseErr := syntax.NewParser(syntax.Options{}).Parse([]byte(line))
		if err != nil || parseErr != nil {
			t.Fatal(err, parseErr)
		}
		change := Change{Replay: stones}
		if got := change.Targets().Judge().Verdict(&parsed.Record, "web", erased.Add(-age).UnixNano()).Fate; got != want {
			t.Errorf("after %q, %s has the fate %d, want %d", scope, line, got, want)
		}
	}
	const own, mention = `{"userId":"u_77"}`, `{"msg":"locked u_77."}`
	check("delete 1 user", own, time.Hour, forget.Deleted)
	check("delete 1 user", own, -time.Hour, forget.Kept)
	check("delete 1 user", `{"userId":"u_78"}`, time.Hour, forget.Kept)
	check("delete 1 user", mention, time.Hour, forget.Kept)
	check("delete 1 user, and mentions", mention, time.Hour, forget.Deleted)
	check("anonymize 1 user, instance web", own, time.Hour, forget.Anonymized)
	check("delete 1 user, instance api", own, time.Hour, forget.Kept)
	check("delete 1 user, until 2026-02-01T00:00:00Z", own, time.Hour, forget.Kept)
	check("delete 1 user, since 2026-02-01T00:00:00Z", own, time.Hour, forget.Deleted)
	check("delete 1 user, where level:?", own, time.Hour, forget.Kept)
	check("delete where user:? level:?", own, time.Hour, forget.Kept)
}
