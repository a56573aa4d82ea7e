package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/erase"
	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/record"
)

// An erased person's past is suppressed: their entries are dropped, and their mentions redacted.
// A batch does that as it is filled, once a writer has told it who was erased. A batch or a
// writer that went by older knowledge is unpacked and judged again before it is committed.

// errErasedMeanwhile means that a receipt was issued while a commit was being built.
var errErasedMeanwhile = errors.New("an erasure came between")

// erasures is what an ingester knows of the people who were erased.
type erasures struct {
	mutex   sync.Mutex
	loaded  bool
	head    string          // of the chain of receipts that they were read from
	targets *forget.Targets // nil when there are none
}

func (e *erasures) current() *forget.Targets {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.targets
}

// erasedAsOf returns the people who were erased by a state, at least.
func (s *Ingester) erasedAsOf(ctx context.Context, state *registry.State) (*forget.Targets, error) {
	e := &s.erasures
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if s.RestoreErased || state.LedgerDir() == "" || e.loaded && e.head == state.Chain.Head {
		return e.targets, nil
	}
	stones, err := erase.Eraser{Store: s.Store}.Tombstones(ctx)
	if err != nil {
		return nil, err
	}
	// Tombstones are only ever added, and most receipts have none.
	if e.loaded, e.head = true, state.Chain.Head; len(stones) > 0 && (e.targets == nil || e.targets.Set.Len() != len(stones)) {
		e.targets = forget.NewTargets()
		for _, stone := range stones {
			stone.Mentions = false // on their way in, mentions are redacted and kept
			e.targets.AddTombstone(stone)
		}
	}
	return e.targets, nil
}

// Expect reads who was erased ahead of a long import, so that its batches need not be judged twice.
func (s *Ingester) Expect() {
	if state, err := s.Load(); err == nil {
		_, _ = s.erasedAsOf(context.Background(), state) // the first commit meets any failure again, and reports it
	}
}

// sieve suppresses entries on their way into one instance, on one goroutine.
type sieve struct {
	*forget.Judge
	instance string
	dropped  map[string]int64 // by source
}

func newSieve(targets *forget.Targets, instance string) *sieve {
	return &sieve{targets.Judge(), instance, map[string]int64{}}
}

// pass returns a record as it may be stored, or nil.
func (s *sieve) pass(r *record.Record, meta *block.Meta) *record.Record {
	if !s.MayCover(r, meta.Nanos) {
		return r
	}
	// An id that is the word which replaces it would be found for ever.
	const mostRounds = 16
	for range mostRounds {
		verdict := s.VerdictFrom(meta.Source, r, s.instance, meta.Nanos)
		switch verdict.Fate {
		case forget.Kept:
			return r
		case forget.Deleted:
			s.dropped[meta.Source]++
			return nil
		}
		meta.Source, meta.Anonymized = verdict.Source, meta.Anonymized || verdict.Fate == forget.Anonymized
		meta.Rule = cmp.Or(meta.Rule, s.RuleOf(r, verdict))
		if r = new(s.Edit(r, verdict)); !s.KnowsLines() {
			break
		}
	}
	return r
}

// Suppressor returns a function, for one goroutine, that reports whether an instance would leave an entry out.
// It is nil where nobody was erased.
func (s *Ingester) Suppressor(instance string) func(r *record.Record, nanos int64) bool {
	s.Expect()
	targets := s.erasures.current()
	if targets == nil {
		return nil
	}
	sieve := newSieve(targets, cmp.Or(instance, DefaultInstance))
	return func(r *record.Record, nanos int64) bool { return sieve.pass(r, &block.Meta{Nanos: nanos}) == nil }
}

// sift passes the entries that some months already hold.
func (s *sieve) sift(months []*monthLoad) error {
	for _, m := range months {
		var passed store.Blocks
		add := func(r *record.Record, meta *block.Meta) {
			if r = s.pass(r, meta); r != nil {
				passed.Add(r, meta)
			}
		}
		for _, packed := range m.Packed {
			if !s.MayCoverFrom(packed.MinNanos) {
				passed.Packed = append(passed.Packed, packed)
				continue
			}
			b, err := block.Open(bytes.NewReader(packed.Data), packed.Info, s.instance)
			if err != nil {
				return err
			}
			err = b.Records(b.AllRows(), func(_ int, r *record.Record, meta *block.Meta) { add(r, meta) })
			if b.Close(); err != nil {
				return err
			}
			passed.Pack()
		}
		for r, meta := range m.Loose.All() {
			add(r, meta)
		}
		m.Blocks = passed
	}
	return nil
}

// sift makes sure that what a writer holds has passed the sieve of the targets.
func (w *Writer) sift(targets *forget.Targets) error {
	if targets == nil || w.sifted == targets {
		return nil
	}
	s := newSieve(targets, w.instance)
	s.dropped, w.sifted = w.suppressed, targets
	return s.sift(w.months)
}

// takeSieve notes what a batch has suppressed, and equips it for its next load.
func (w *Writer) takeSieve(b *Batch) {
	targets := w.ingester.erasures.current()
	if targets == nil {
		return
	}
	sifted := b.sieve != nil && b.sieve.Targets == targets && b.sieve.instance == w.instance
	if !sifted {
		fresh := newSieve(targets, w.instance)
		if b.sieve != nil {
			fresh.dropped = b.sieve.dropped
		}
		// After a failure the commit tries again, and reports it.
		b.sieve, sifted = fresh, fresh.sift(b.months) == nil
	}
	if !sifted || w.count > 0 && w.sifted != targets {
		targets = nil
	}
	w.sifted = targets
	for source, n := range b.sieve.dropped {
		w.suppressed[source] += n
	}
	clear(b.sieve.dropped)
}

// TakeSuppressed returns, by source, how many entries of erased people the writer has dropped since it was last asked.
func (w *Writer) TakeSuppressed() map[string]int64 {
	dropped := w.suppressed
	w.suppressed = map[string]int64{}
	return dropped
}
