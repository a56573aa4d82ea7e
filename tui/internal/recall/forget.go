package recall

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
)

// Forget follows an erasure. It purges its traces, and keeps them out of the history from now on.
func (m *Memory) Forget(traces *engine.Traces) {
	if traces.Empty() {
		return
	}
	m.erased = append(m.erased, traces)
	maps.DeleteFunc(m.items, func(key string, item cache.Item) bool { return traces.In(key, item.Value) })
	m.write("", func(ctx context.Context, own *cache.Cache) error {
		shared, err := m.shared.open(false)
		if shared != nil {
			err = shared.Purge(ctx, traces.In)
		}
		return errors.Join(own.Purge(ctx, traces.In), err)
	})
}

// barred reports whether storing an item would bring back what was erased on this screen.
func (m *Memory) barred(key, value string) bool {
	return slices.ContainsFunc(m.erased, func(t *engine.Traces) bool { return t.In(key, []byte(value)) })
}

// namesErasedUser asks the receipts and tombstones, which know of earlier runs and of other processes:
// looking for a person to see that they are gone must not put their identifiers back on disk.
func (m *Memory) namesErasedUser(ctx context.Context, text string) (bool, error) {
	receiptsOf, tombstones := m.shared.Receipts, m.shared.Tombstones
	if eraser, ok := m.env.Source.(engine.Eraser); ok && !m.env.Temporary {
		receiptsOf, tombstones = eraser.Receipts, eraser.Tombstones
	}
	if tombstones != nil {
		erased, err := tombstones(ctx)
		if change := (engine.Change{Replay: erased}); err != nil || change.Traces().Names(text) {
			return err == nil, err
		}
	}
	if receiptsOf == nil {
		return false, nil
	}
	receipts, err := receiptsOf("")
	if !slices.ContainsFunc(receipts, func(r engine.Receipt) bool { return len(r.UserHashes) > 0 }) {
		return false, err
	}
	for _, word := range words(text) {
		if receipts, err := receiptsOf(word); err != nil || len(receipts) > 0 {
			return len(receipts) > 0, err
		}
		if err := ctx.Err(); err != nil {
			return false, err
		}
	}
	return false, nil
}

// words returns the parts of a query or a saved view that might be a user's id, which can itself hold a colon or a space.
func words(text string) []string {
	var parts []string
	for _, separators := range []string{`"`, `" ()`, `" ():=*/,`} {
		for _, part := range strings.FieldsFunc(text, func(r rune) bool { return r < ' ' || strings.ContainsRune(separators, r) }) {
			parts = append(parts, part, part[strings.IndexAny(part, ":=")+1:])
		}
	}
	slices.Sort(parts)
	return slices.DeleteFunc(slices.Compact(parts), func(part string) bool { return part == "" })
}
