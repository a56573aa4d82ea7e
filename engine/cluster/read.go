package cluster

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// A window is the rows that one query sorts and sends.
const (
	leastWindow = 64
	mostWindow  = 1 << 15
	windowBytes = 32 << 20
)

// Entries implements [engine.Source].
func (c *Cluster) Entries(ctx context.Context, r engine.Request) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		count := 0
		err := c.inOrder(ctx, r, func(items []item) error {
			for i := range items {
				if count++; !yield(items[i].Entry, nil) || count == r.Limit {
					return store.ErrEnough
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, store.ErrEnough) {
			yield(entry.Entry{}, err)
		}
	}
}

// inOrder hands use the matches a window at a time. The cluster sorts by time alone, so a window holds whole instants.
func (c *Cluster) inOrder(ctx context.Context, r engine.Request, use func([]item) error) error {
	sel, err := c.selectionOf(r.Filter)
	if err != nil {
		return err
	} else if r.Limit < 0 {
		return store.Invalid(fmt.Errorf("the limit %d is negative", r.Limit))
	}
	w := window{Cluster: c, oldestFirst: r.OldestFirst, near: sel.last, far: sel.first, size: mostWindow / 16}
	if r.OldestFirst {
		w.near, w.far = w.far, w.near
	}
	if !r.Cursor.IsZero() && w.precedes(w.near, r.Cursor.Nanos) {
		w.near = r.Cursor.Nanos
	}
	if r.Limit > 0 {
		w.size = min(r.Limit, mostWindow/2) + leastWindow
	}
	for more := !w.precedes(w.far, w.near); more; w.size = min(4*w.size, mostWindow) {
		var items []item
		if items, more, err = w.next(ctx, sel.shares); err != nil {
			return err
		}
		items = slices.DeleteFunc(arrange(items, r.OldestFirst), func(it item) bool {
			order := it.Cursor().Compare(r.Cursor)
			return !r.Cursor.IsZero() && (order == 0 || order < 0 == r.OldestFirst)
		})
		if items, err = keep(sel.Filter, items); err != nil {
			return err
		}
		if err := use(items); err != nil {
			return err
		}
	}
	return nil
}

// window moves through time, from near to far. Both are included.
type window struct {
	*Cluster
	oldestFirst bool
	near, far   int64
	size        int
}

func (w *window) precedes(a, b int64) bool { return a != b && a < b == w.oldestFirst }

// next returns the rows of the next instants, and reports whether there may be more.
func (w *window) next(ctx context.Context, shares []share) (items []item, more bool, _ error) {
	direction := "desc"
	if w.oldestFirst {
		direction = "asc"
	}
	edge := w.far // with more, the first instant that some share has not sent all of
	for _, s := range shares {
		span := between(min(w.near, edge), max(w.near, edge))
		logsQL := fmt.Sprintf("%s%s | sort by (%s %s) limit %d", all(span, s.candidates()), s.fields(), timeField, direction, w.size)
		rows, bytes, d := 0, 0, w.newDecoder()
		err := w.query(ctx, logsQL, func(r *row) error {
			if rows, bytes = rows+1, bytes+len(r.line); rows == w.size || bytes > windowBytes {
				edge, more = r.nanos(timeField), true
				return store.ErrEnough
			}
			it, complete, err := d.decode(r)
			if complete {
				items = append(items, it)
			}
			return err
		})
		if err != nil {
			return nil, false, err
		}
	}
	if !more {
		return items, false, nil
	}
	if w.precedes(w.near, edge) {
		w.near = edge
		return slices.DeleteFunc(items, func(it item) bool { return !w.precedes(it.Nanos, edge) }), true, nil
	}
	return w.instant(ctx, shares)
}

// instant returns all the rows of the nearest instant, which are more than a window holds.
func (w *window) instant(ctx context.Context, shares []share) (items []item, more bool, _ error) {
	for _, s := range shares {
		err := w.eachItem(ctx, all(between(w.near, w.near), s.candidates())+s.fields(), func(it item, _ *row) error {
			items = append(items, it)
			return nil
		})
		if err != nil {
			return nil, false, err
		}
	}
	more = w.near != w.far
	if w.oldestFirst {
		w.near++
	} else {
		w.near--
	}
	return items, more, nil
}

// eachItem hands use the entries of a query, each with its last row.
func (c *Cluster) eachItem(ctx context.Context, logsQL string, use func(item, *row) error) error {
	d := c.newDecoder()
	return c.query(ctx, logsQL, func(r *row) error {
		it, complete, err := d.decode(r)
		if !complete {
			return err
		}
		return use(it, r)
	})
}

// arrange sorts whole instants, and gives rows that are alike ids of their own.
func arrange(items []item, oldestFirst bool) []item {
	slices.SortFunc(items, func(a, b item) int { return a.Cursor().Compare(b.Cursor()) })
	for i := 1; i < len(items); i++ {
		if items[i].Cursor().Compare(items[i-1].Cursor()) <= 0 {
			items[i].ID = items[i-1].ID + 1
		}
	}
	if !oldestFirst {
		slices.Reverse(items)
	}
	return items
}

// keep is [engine.Keep] for items.
func keep(f engine.Filter, items []item) ([]item, error) {
	if f.Query == "" && f.Instance == "" && f.Level == entry.NoLevel && len(f.Users) == 0 {
		return items, nil // the cluster has decided their times
	}
	entries := make([]entry.Entry, len(items))
	for i := range items {
		entries[i] = items[i].Entry
		entries[i].ID = uint64(i)
	}
	entries, err := engine.Keep(f, entries)
	for i, e := range entries {
		items[i] = items[e.ID]
	}
	return items[:len(entries)], err
}

// scan hands use, in no order, those rows of a share that pass a filter and are entries of the selection.
// It asks for a span of time after another, since the cluster ends a query that takes over 30 seconds.
func (c *Cluster) scan(ctx context.Context, sel *selection, s share, filter string, use func([]item) error) error {
	const mostRows, batchItems, batchBytes = 200_000, 8192, 8 << 20
	var batch []item
	bytes := 0
	finish := func() error {
		kept, err := keep(sel.Filter, batch)
		if batch, bytes = batch[:0], 0; err != nil {
			return err
		}
		return use(kept)
	}
	add := func(it item, _ *row) error {
		if batch, bytes = append(batch, it), bytes+len(it.Line); len(batch) < batchItems && bytes < batchBytes {
			return nil
		}
		return finish()
	}
	within := func(span [2]int64) string { return all(between(span[0], span[1]), s.rows, filter) }
	for spans := [][2]int64{{sel.first, sel.last}}; len(spans) > 0 && within(spans[0]) != nothing; spans = spans[1:] {
		var count, first, last int64
		err := c.query(ctx, fmt.Sprintf("%s | stats count() n, min(%[2]s) first, max(%[2]s) last", within(spans[0]), timeField), func(r *row) error {
			count, first, last = r.number("n"), r.nanos("first"), r.nanos("last")
			return nil
		})
		if middle := first + (last-first)/2; err == nil && count > mostRows && first < last {
			spans = append(spans, [2]int64{first, middle}, [2]int64{middle + 1, last})
		} else if err == nil && count > 0 {
			err = c.eachItem(ctx, within([2]int64{first, last})+s.fields(), add)
		}
		if err != nil {
			return err
		}
	}
	return finish()
}
