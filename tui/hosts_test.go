package tui

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/draw"
)

// hosts is a Source with no capability, of two stores whose ids and times collide. The second can be down, or both.
type hosts struct {
	stores       [2]*engine.Store
	oneDown, all atomic.Bool
	reads        atomic.Int64
}

func newHosts(t *testing.T) *hosts {
	h := &hosts{}
	for i, origin := range []string{"web1", "web2"} {
		store, err := engine.Open(t.TempDir(), engine.Options{Create: true, Origin: origin})
		if err != nil {
			t.Fatal(err)
		}
		add(t, store, lineAt(today, "info", "started on "+origin), lineAt(today.Add(time.Second), "error", "failed on "+origin))
		h.stores[i] = store
	}
	return h
}

func (h *hosts) answering() ([]*engine.Store, error) {
	switch {
	case h.all.Load():
		return nil, errors.New("the network is unreachable")
	case h.oneDown.Load():
		return h.stores[:1], &engine.PartialError{Hosts: []engine.MissingHost{{Origin: "web2", Problem: "connection refused"}}}
	default:
		return h.stores[:], nil
	}
}

func (h *hosts) State(context.Context) (engine.State, error) {
	return engine.State{Generation: 1, Watermark: "start", Count: 4, Oldest: today, Newest: today.Add(time.Second)}, nil
}

func (h *hosts) Entries(ctx context.Context, r engine.Request) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		h.reads.Add(1)
		stores, err := h.answering()
		var merged []entry.Entry
		for _, store := range stores {
			for e, err := range store.Entries(ctx, r) {
				if err != nil {
					yield(e, err)
					return
				}
				merged = append(merged, e)
			}
		}
		slices.SortFunc(merged, func(a, b entry.Entry) int { return a.Cursor().Compare(b.Cursor()) })
		if !r.OldestFirst {
			slices.Reverse(merged)
		}
		for _, e := range merged[:min(len(merged), r.Limit)] {
			if !yield(e, nil) {
				return
			}
		}
		if err != nil {
			yield(entry.Entry{}, err)
		}
	}
}

func (h *hosts) Aggregate(ctx context.Context, f engine.Filter, specs ...aggregate.Spec) (merged []*aggregate.Partial, _ error) {
	h.reads.Add(1)
	stores, missing := h.answering()
	for _, store := range stores {
		partials, err := store.Aggregate(ctx, f, specs...)
		if err != nil {
			return nil, err
		}
		if merged == nil {
			merged = partials
			continue
		}
		for i, partial := range partials {
			if err := merged[i].Merge(partial); err != nil {
				return nil, err
			}
		}
	}
	return merged, missing
}

// tryAgain does what the watcher would after a while.
func (d *driver) tryAgain() {
	d.retry()
	d.sync()
	d.settle()
}

func TestEntriesAreToldApartByOrigin(t *testing.T) {
	t.Parallel()
	d := start(t, Options{Source: newHosts(t)}, large)
	d.shows("ORIGIN", "web2    failed on web2", "web1    failed on web1")
	d.lacks("Shards")
	d.lacks("delete")
	d.press("j", "m", "G", "M")
	d.isOn("failed on web1")
	if marks := strings.Count(d.text(), "●"); marks != 1 {
		t.Errorf("%d rows are marked", marks)
	}
	d.press("enter", "K")
	d.shows("msg         failed on web2")
	d.press("G", "+")
	d.shows("/ origin:web2", "2 matches")
}

func TestAMissingHostIsNamedUntilItIsBack(t *testing.T) {
	t.Parallel()
	h := newHosts(t)
	h.oneDown.Store(true)
	d := start(t, Options{Source: h}, large)
	d.shows("connection refused", "started on web1")
	d.press("j")
	d.tryAgain()
	d.shows("without web2", "2 of 2 entries")
	d.lacks("connection refused") // it has been said

	h.oneDown.Store(false)
	d.tryAgain()
	d.shows("started on web2", "4 of 4 entries")
	d.lacks("without")
	d.isOn("started on web1")

	before := h.reads.Load()
	if d.tryAgain(); h.reads.Load() != before || d.retrying.Load() {
		t.Error("the screen goes on trying")
	}
}

func TestAMarkOnAMissingHostIsNotCalledErased(t *testing.T) {
	t.Parallel()
	h := newHosts(t)
	d := start(t, Options{Source: h}, large)
	d.press("m")
	h.oneDown.Store(true)
	d.press("'")
	d.shows("This entry could not be read.")
	h.oneDown.Store(false)
	d.tryAgain()
	d.shows("ERROR failed on web2")
}

func TestAFailedReadIsTriedAgain(t *testing.T) {
	t.Parallel()
	h := newHosts(t)
	h.all.Store(true)
	d := start(t, Options{Source: h}, large)
	d.shows("The entries could not be read", "trying again")
	h.all.Store(false)
	d.tryAgain()
	d.shows("4 entries", "failed on web2")
	d.lacks("unreachable")
}

func TestFramesOfHosts(t *testing.T) {
	frames(t, "missing-host", func(t *testing.T, size draw.Size) *driver {
		h := newHosts(t)
		h.oneDown.Store(true)
		return start(t, Options{Source: h, Title: "web1 and web2"}, size)
	})
}
