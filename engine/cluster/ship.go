package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
)

const (
	// batchIDs is how many entries are sent before the cluster is asked whether it has them.
	batchIDs = 100_000
	// safeAfter is twice the time that a storage node keeps new rows only in its memory, by default.
	safeAfter = 10 * time.Second
	// patience is how long a cluster may fail before a ship that does not follow gives up.
	patience = 5 * time.Minute
)

// ShipOptions shape a run of [Cluster.Ship]. Each function may be nil.
type ShipOptions struct {
	Host     string // the machine's name, which becomes the entries' origin
	Follow   bool   // go on until the context ends, and wait out every outage
	Recheck  bool   // ask the cluster about every entry, and not only about those after the checkpoint
	Progress engine.Progress
	Retrying func(err error, wait time.Duration)
	Dropped  func(Drop)
}

// Shipped is what a run of [Cluster.Ship] did, in entries.
type Shipped struct {
	Shipped    int64  `json:"shipped"`
	Suppressed int64  `json:"suppressed"` // they were erased on the cluster
	Dropped    int64  `json:"dropped"`
	Doubled    int64  `json:"doubled"` // they are there twice, and the cluster would not delete a copy
	Drops      []Drop `json:"drops,omitempty"`
}

// Drop names entries that the cluster did not store, although they were sent twice. They stay in their store.
type Drop struct {
	Count int64     `json:"count"`
	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
}

// shipper is one run of Ship.
type shipper struct {
	*Cluster
	ShipOptions
	from     *engine.Store
	identity string
	checkpoint
	saved []byte // the checkpoint as the store has it

	contacted bool
	doubtful  bool   // rows of the next batch may be on their way
	arrived   uint64 // what the cluster had of the store when it was first asked
	had       *int   // how many entries of the batch the cluster had before this run sent any, once that is known
	announced time.Time
	base, end uint64 // for the progress
	erased    erased
	encoder   encoder
	result    Shipped
}

// Ship sends the cluster each entry of a store that it has not had yet, once. Whenever it is
// stopped, the next run finds out what arrived. The result is valid even with an error.
func (c *Cluster) Ship(ctx context.Context, from *engine.Store, o ShipOptions) (Shipped, error) {
	if from.ReadOnly() || c.ReadOnly() {
		return Shipped{}, engine.ErrReadOnly
	}
	unlock, err := from.Disk().Lock(ctx, fmt.Sprintf("ship-%x", hashOf(c.address.String(), nil)), time.Second)
	if err != nil {
		return Shipped{}, err
	}
	defer unlock()
	s := &shipper{Cluster: c, ShipOptions: o, from: from}
	if err := s.loadCheckpoint(ctx); err != nil {
		return Shipped{}, err
	}
	s.doubtful = s.InFlight
	err = s.run(ctx)
	return s.result, err
}

func (s *shipper) run(ctx context.Context) error {
	const firstWait, longestWait, followInterval = time.Second, 30 * time.Second, 250 * time.Millisecond
	var failing time.Time
	for backoff := firstWait; ; {
		before, wait := s.Through, followInterval
		err := s.catchUp(ctx)
		if err == nil || s.Through != before || failing.IsZero() {
			backoff, failing = firstWait, time.Now()
		}
		if !s.Follow && (err == nil || !s.contacted || time.Since(failing) > patience) || err != nil && !mayPass(err) {
			return err
		}
		if err != nil {
			if wait, backoff = backoff, min(2*backoff, longestWait); s.Retrying != nil {
				s.Retrying(err, wait)
			}
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// catchUp ships what the store holds now.
func (s *shipper) catchUp(ctx context.Context) error {
	state, err := s.from.State(ctx)
	if err != nil {
		return err
	}
	if err := s.contact(ctx); err != nil {
		return err
	}
	for s.end = state.LastID; ; {
		if err := s.recount(ctx); err != nil {
			return err
		}
		if s.Through >= s.end {
			break
		}
		if err := s.shipBatch(ctx, batch{After: s.Through, Through: min(s.Through+batchIDs, s.end)}); err != nil {
			return err
		}
	}
	// The cluster's retention takes old arrivals too.
	if time.Since(s.announced) > time.Hour {
		if err := s.announceProgress(ctx); err != nil {
			return err
		}
	}
	if !s.Follow {
		s.flush(ctx)
	}
	return s.save(ctx)
}

// contact goes back to where the cluster says that the store stands, if that is behind the checkpoint.
func (s *shipper) contact(ctx context.Context) error {
	if s.contacted {
		return nil
	}
	through := map[string]uint64{}
	if err := s.arrivals(ctx, among(subjectField, s.identity), through); err != nil {
		return err
	}
	s.contacted, s.arrived = true, max(through[s.identity], s.Through)
	if s.InFlight {
		s.arrived += batchIDs
	}
	if s.Through = min(s.Through, through[s.identity]); s.Recheck {
		s.Through = 0
	}
	s.Recent = slices.DeleteFunc(s.Recent, func(b batch) bool { return b.Through > s.Through })
	s.base = s.Through
	return nil
}

func (s *shipper) shipBatch(ctx context.Context, b batch) error {
	// Retention may have emptied the store of its first ids.
	if count, err := s.from.Count(ctx, b.filter()); err == nil && count == 0 {
		s.Through, s.announced = b.Through, time.Time{}
		return nil
	}
	s.InFlight = true
	if err := s.save(ctx); err != nil {
		return err
	}
	d := delivery{shipper: s, batch: &b, unsettled: s.doubtful, ask: s.doubtful || b.After < s.arrived}
	s.doubtful = true
	if err := d.run(ctx); err != nil {
		return err
	}
	s.Through, s.Recent, s.InFlight, s.doubtful = b.Through, append(s.Recent, b), false, false
	return s.announceProgress(ctx)
}

func (s *shipper) announceProgress(ctx context.Context) error {
	s.announced = time.Time{}
	if err := s.announce(ctx, s.identity, s.Through); err != nil {
		return err
	}
	s.announced = time.Now()
	return nil
}

// recount delivers again a batch that a storage node lost in a crash, or stored twice, after it was counted.
func (s *shipper) recount(ctx context.Context) error {
	for len(s.Recent) > 0 && time.Since(s.Recent[0].At).Abs() > safeAfter {
		b := s.Recent[0]
		count, err := s.count(ctx, shippedBy(s.identity, b.After, b.Through))
		if err != nil {
			return err
		}
		if count != b.Rows {
			d := delivery{shipper: s, batch: &b, unsettled: true, ask: true}
			if err := d.run(ctx); err != nil {
				return err
			}
			s.Recent = append(s.Recent, b)
		}
		s.Recent = s.Recent[1:]
	}
	return nil
}

func (b batch) filter() engine.Filter { return engine.Filter{AfterID: b.After, MaxID: b.Through} }
