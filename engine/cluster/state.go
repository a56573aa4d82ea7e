package cluster

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/store"
)

const (
	// pollInterval is how long a state is reused.
	pollInterval = 500 * time.Millisecond
	// foreignLag is how long after its time another shipper's row is expected to be on the cluster.
	foreignLag = 5 * time.Second
)

// polled is the last state, and what makes the next one cheap.
type polled struct {
	mutex sync.Mutex
	state engine.State
	position
	at time.Time

	totalsAt   time.Time
	totalsOf   engine.Watermark
	totalsCost time.Duration
	large      bool // exact totals take too long
}

// expire has the next State ask for everything again.
func (p *polled) expire() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.at, p.totalsAt = time.Time{}, time.Time{}
}

// State implements [engine.Source]. The totals take a scan, so on a large cluster they lag behind the watermark.
func (c *Cluster) State(ctx context.Context) (engine.State, error) {
	const idleShare = 20 // the totals may keep the cluster busy for one part in so many of the time
	p := &c.polled
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if time.Since(p.at) < pollInterval {
		return p.state, ctx.Err()
	}
	next, err := c.advance(ctx, p.position, p.at)
	if err != nil {
		return engine.State{}, err
	}
	state := p.state
	state.Watermark = next.watermark()
	// An erasure from elsewhere, or a row that came late, changes the totals and not the watermark.
	if age := time.Since(p.totalsAt); age > idleShare*p.totalsCost && (state.Watermark != p.totalsOf || age > 30*time.Second) {
		start := time.Now()
		if err := c.takeTotals(ctx, &state); err != nil {
			return engine.State{}, err
		}
		p.totalsAt, p.totalsOf, p.totalsCost = time.Now(), state.Watermark, time.Since(start)
	}
	if state.Watermark != p.state.Watermark || state.Count != p.state.Count {
		state.Generation++
	}
	p.state, p.position, p.at = state, next, time.Now()
	return state, nil
}

// advance returns the position of now, given that of an earlier moment, which may be zero.
func (c *Cluster) advance(ctx context.Context, p position, at time.Time) (position, error) {
	const overlap = 5 * time.Minute // an arrival may have been held up on its way
	next, recent := position{p.foreign, map[string]uint64{}}, everything
	maps.Copy(next.through, p.through)
	if !at.IsZero() {
		recent = between(store.NanosOf(c.now().Add(-time.Since(at)-overlap)), math.MaxInt64)
	}
	if err := c.arrivals(ctx, recent, next.through); err != nil {
		return next, err
	}
	// On a busy cluster the newest foreign row is among the last minute's, and the rest need not be read.
	last := store.NanosOf(c.now().Add(-foreignLag))
	minute := last - int64(time.Minute)
	for _, span := range []string{between(max(p.foreign, minute)+1, last), between(p.foreign+1, minute)} {
		if span == nothing || next.foreign > p.foreign {
			break
		}
		err := c.query(ctx, fmt.Sprintf("%s | stats max(%s) last", all(foreignRows, span), timeField), func(r *row) error {
			next.foreign = max(next.foreign, r.nanos("last"))
			return nil
		})
		if err != nil {
			return next, err
		}
	}
	return next, nil
}

// takeTotals counts rows in place of entries once the cluster has proved large, since that reads no field.
func (c *Cluster) takeTotals(ctx context.Context, state *engine.State) error {
	const patience = 5 * time.Second
	if p := &c.polled; !p.large {
		hurried, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		err := c.totalsOf(hurried, anyOf(all(shippedRows, anyOf(not(has(partField)), matches(partField, "^1/"))), foreignRows), state)
		if p.large = err != nil && hurried.Err() != nil && ctx.Err() == nil; !p.large {
			return err
		}
	}
	return c.totalsOf(ctx, "{"+controlField+`=""}`, state)
}

func (c *Cluster) totalsOf(ctx context.Context, entries string, state *engine.State) error {
	state.Count, state.Instances, state.Oldest, state.Newest = 0, nil, time.Time{}, time.Time{}
	logsQL := fmt.Sprintf("%s | stats by (%s) count() n, min(%[3]s) first, max(%[3]s) last", entries, instanceField, timeField)
	err := c.query(ctx, logsQL, func(r *row) error {
		first, last := store.TimeOf(r.nanos("first")), store.TimeOf(r.nanos("last"))
		if state.Count == 0 || first.Before(state.Oldest) {
			state.Oldest = first
		}
		if last.After(state.Newest) {
			state.Newest = last
		}
		instance := r.get(instanceField)
		if instance == "" {
			instance = engine.DefaultInstance
		}
		state.Count, state.Instances = state.Count+r.number("n"), append(state.Instances, instance)
		return nil
	})
	slices.Sort(state.Instances)
	state.Instances = slices.Compact(state.Instances)
	return err
}
