package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/engine/entry"
)

func TestAStoreIsASource(t *testing.T) {
	t.Parallel()
	enginetest.TestSource(t, func(t *testing.T, lines []string) (engine.Source, func(...string)) {
		return enginetest.StoreOf(t, engine.Options{}, lines)
	})
}

func TestASourceWorksThroughItsEncodings(t *testing.T) {
	t.Parallel()
	enginetest.TestSource(t, func(t *testing.T, lines []string) (engine.Source, func(...string)) {
		store, add := enginetest.StoreOf(t, engine.Options{Origin: "web 1:/logs"}, lines)
		if _, err := store.Compact(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		return encodingSource{store, t}, add
	})
}

// encodingSource encodes and decodes every question, state and aggregation, as a connection would.
type encodingSource struct {
	engine.Source
	t *testing.T
}

func throughJSON[Value any](t *testing.T, value Value) (again Value) {
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &again)
	}
	if err != nil {
		t.Error(err)
	}
	return again
}

func (s encodingSource) State(ctx context.Context) (engine.State, error) {
	state, err := s.Source.State(ctx)
	return throughJSON(s.t, state), err
}

func (s encodingSource) Entries(ctx context.Context, r engine.Request) iter.Seq2[entry.Entry, error] {
	return s.Source.Entries(ctx, throughJSON(s.t, r))
}

func (s encodingSource) Aggregate(ctx context.Context, f engine.Filter, specs ...aggregate.Spec) ([]*aggregate.Partial, error) {
	partials, err := s.Source.Aggregate(ctx, throughJSON(s.t, f), throughJSON(s.t, specs)...)
	var connection bytes.Buffer
	for i, far := range partials {
		partials[i], _ = aggregate.New(specs[i])
		err = engine.JoinErrors(err, far.Encode(&connection), partials[i].Decode(&connection))
		far.Close()
	}
	return partials, err
}

func TestOriginIsARole(t *testing.T) {
	store, _ := enginetest.StoreOf(t, engine.Options{Origin: "b"}, []string{`{"time":"2026-01-01T00:00:00Z","origin":"key"}`})
	for text, want := range map[string]int64{"origin:b": 1, "origin:a": 0, ".origin:key": 1} {
		if count, err := store.Count(t.Context(), engine.Filter{Query: text}); err != nil || count != want {
			t.Errorf("%s counts %d, %v; want %d", text, count, err, want)
		}
	}
	// A store that has no origin leaves the name to its logs.
	alone, add := enginetest.StoreOf(t, engine.Options{}, []string{`{"other":1}`})
	if _, err := alone.Delete(t.Context(), engine.Filter{Query: "NOT origin:eu"}); !errors.Is(err, engine.ErrInvalid) {
		t.Errorf("deleting by a field that no entry has: %v", err)
	}
	add(`{"origin":"eu"}`, `{"origin":["us","us"]}`)
	top, err := engine.Top(t.Context(), alone, engine.Filter{Query: "NOT origin:eu"}, "origin", 0)
	if err != nil || len(top) != 1 || top[0] != (engine.ValueCount{Value: "us", Count: 1}) {
		t.Errorf("the key's values are %v, %v", top, err)
	}

	page, _ := store.Page(t.Context(), engine.Request{})
	cursor := page.Entries[0].Cursor()
	// Within one instant, the entries of origin a come before all of b's, whatever their ids.
	for origin, older := range map[string]int{"a": 0, "c": 1} {
		cursor.Origin = origin
		before, _ := store.Page(t.Context(), engine.Request{Cursor: cursor})
		after, _ := store.Page(t.Context(), engine.Request{Cursor: cursor, OldestFirst: true})
		if len(before.Entries) != older || len(after.Entries) != 1-older {
			t.Errorf("%d entries are before %v, and %d after", len(before.Entries), cursor, len(after.Entries))
		}
	}
}
