package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// delivery brings one batch to the cluster, in as many rounds as that takes.
type delivery struct {
	*shipper
	batch     *batch
	ask       bool // the cluster may have some of it, so a round begins by asking which
	unsettled bool // and more may be on the way

	rejudge    bool // what the cluster has may have been sent before an erasure that ought to change it
	keepCopies bool // the cluster would not delete them
}

// entryKey has the time as well as the id, because a store that was restored from a backup gives ids out again.
type entryKey struct {
	id    uint64
	nanos int64
}

// holdings are the labels of the rows that the cluster has of each entry.
type holdings map[entryKey][]string

// round is one pass over a batch.
type round struct {
	held       holdings
	inserter   inserter
	sent       []int64    // the time of each entry of which a row was sent
	unstorable []int64    // and of each that cannot be sent
	wrong      []entryKey // the cluster has a row of these that it should not have
	whole      int        // the entries that the cluster had
	suppressed int64
}

func (d *delivery) run(ctx context.Context) error {
	rows := shippedBy(d.identity, d.batch.After, d.batch.Through)
	if d.unsettled {
		if _, err := d.settle(ctx, anyCount, true, rows); err != nil {
			return err
		}
	}
	if _, err := d.refresh(ctx); err != nil {
		return err
	}
	const mostRounds = 10
	d.rejudge = d.ask
	if !d.ask {
		d.had = new(0)
	}
	for attempt := 1; attempt <= mostRounds; attempt++ {
		r, held, err := d.send(ctx, rows)
		if err != nil {
			return err
		}
		d.ask, d.rejudge, d.had = true, false, cmp.Or(d.had, &r.whole)
		wanted := held + r.inserter.rows
		if d.batch.Rows, err = d.settle(ctx, wanted, !d.Follow, rows); err != nil {
			return err
		}
		if d.rejudge, err = d.refresh(ctx); err != nil {
			return err
		}
		refused := attempt > 1 && d.batch.Rows == held // nothing of a second try has arrived
		switch {
		case len(r.wrong) > 0 && !d.keepCopies:
			if err := d.withdraw(ctx, r); err != nil {
				return err
			}
		case !d.rejudge && (d.batch.Rows == wanted || refused):
			if refused {
				r.unstorable, r.sent = append(r.unstorable, r.sent...), nil
			}
			d.result.Shipped += int64(max(r.whole+len(r.sent)-*d.had, 0))
			d.batch.At, d.had = time.Now(), nil
			d.result.Suppressed += r.suppressed
			d.result.Doubled += int64(len(r.wrong))
			d.noteDrops(r.unstorable)
			return nil
		}
	}
	return d.failure(ctx, 0, "the cluster's count of the entries does not come to rest")
}

// send sends what the cluster lacks, and also returns how many rows it had.
func (d *delivery) send(ctx context.Context, rows string) (r *round, held int64, err error) {
	r = &round{held: holdings{}, inserter: inserter{cluster: d.Cluster, parameters: ownStreams()}}
	if d.ask {
		err = d.query(ctx, fmt.Sprintf("%s | fields %s,%s,%s", rows, timeField, idField, partField), func(found *row) error {
			key := entryKey{uint64(found.number(idField)), found.nanos(timeField)}
			r.held[key], held = append(r.held[key], found.get(partField)), held+1
			return nil
		})
		if err != nil {
			return nil, 0, err
		}
	}
	done := d.batch.After
	for e, readErr := range d.from.Entries(ctx, engine.Request{Filter: d.batch.filter(), OldestFirst: true}) {
		if err = readErr; err == nil {
			err = d.sendEntry(ctx, r, e)
		}
		if err != nil {
			break
		}
		if done++; d.Progress != nil && done%1024 == 0 && done > d.base {
			d.Progress(int64(done-d.base), int64(d.end-d.base))
		}
	}
	return r, held, engine.JoinErrors(r.inserter.finish(ctx), err)
}

func (d *delivery) sendEntry(ctx context.Context, r *round, e entry.Entry) error {
	key := entryKey{e.ID, e.Nanos}
	held := r.held[key]
	if d.erased.hasSeen(d.identity, key) {
		if held == nil {
			r.suppressed++
		}
		return nil
	}
	fate := d.erased.judge(&e)
	switch {
	case held != nil && fate != forget.Kept && d.rejudge:
		r.wrong = append(r.wrong, key)
		return nil
	case fate == forget.Deleted:
		r.suppressed++
		return nil
	case isWhole(held): // its parts may be cut otherwise now, as when the host has another name
		r.whole++
		return nil
	case e.Nanos <= 0: // VictoriaLogs would give it the present time, or drop it
		r.unstorable = append(r.unstorable, e.Nanos)
		return nil
	}
	var labels map[string]bool
	if held != nil {
		labels = make(map[string]bool, len(held))
		for _, label := range held {
			labels[label] = true
		}
	}
	before, found := r.inserter.rows, 0
	for label, line := range d.encoder.rows(&shipment{e, d.identity, d.Host}) {
		if labels[label] {
			found++
		} else if err := r.inserter.add(ctx, line); err != nil {
			return err
		}
	}
	if r.inserter.rows > before {
		r.sent = append(r.sent, e.Nanos)
	}
	if found < len(held) {
		r.wrong = append(r.wrong, key)
	}
	return nil
}

// withdraw deletes all the rows of some entries, which the next round then sends anew.
func (d *delivery) withdraw(ctx context.Context, r *round) error {
	uses := map[uint64]int{}
	for key := range r.held {
		uses[key.id]++
	}
	var each []string
	byID := changes{}
	for _, key := range r.wrong {
		if uses[key.id] == 1 {
			byID[rowName{home: d.identity, number: key.id, nanos: key.nanos}] = nil
		} else {
			each = append(each, all(shippedBy(d.identity, key.id-1, key.id), between(key.nanos, key.nanos)))
		}
	}
	left, err := d.remove(ctx, append(each, placesOf(byID)...), everything)
	if d.keepCopies = left > 0 || errors.Is(err, errCannotDelete); d.keepCopies {
		return nil
	}
	return err
}

// noteDrops names the entries that were too old for the cluster apart from those that were too new.
func (d *delivery) noteDrops(times []int64) {
	var drops [2]Drop
	for _, nanos := range times {
		t, drop := store.TimeOf(nanos), &drops[0]
		if t.After(d.batch.At) {
			drop = &drops[1]
		}
		if drop.Count++; drop.Count == 1 || t.Before(drop.From) {
			drop.From = t
		}
		if drop.Count == 1 || t.After(drop.To) {
			drop.To = t
		}
	}
	const mostDrops = 1000 // a ship may follow for years
	for _, drop := range drops {
		if d.result.Dropped += drop.Count; drop.Count > 0 && len(d.result.Drops) < mostDrops {
			d.result.Drops = append(d.result.Drops, drop)
		}
		if drop.Count > 0 && d.Dropped != nil {
			d.Dropped(drop)
		}
	}
}
