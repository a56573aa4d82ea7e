package ingest

import (
	"cmp"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/record"
)

// Batch is lines on their way into a store. Fill and pack batches on any number of
// goroutines, one to a batch, and hand them to one [Writer] in order. The zero value is ready.
type Batch struct {
	months  []*monthLoad
	current *monthLoad
	count   uint64
	packed  bool
	trimmer *trimmer // nil keeps every record whole
	sieve   *sieve   // nil until a writer knows of an erasure
}

// monthLoad is the entries of one month in a batch or a writer.
type monthLoad struct {
	store.Blocks
	name        string
	first, last int64 // its nanoseconds
}

func (m *monthLoad) empty() bool { return len(m.Packed) == 0 && m.Loose.Info().Count == 0 }

// monthOf finds or adds the month of a time.
func monthOf(months *[]*monthLoad, nanos int64) *monthLoad {
	for _, m := range *months {
		if m.first <= nanos && nanos <= m.last {
			return m
		}
	}
	t := store.TimeOf(nanos)
	start := time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC)
	m := &monthLoad{name: start.Format(monthLayout), first: store.NanosOf(start), last: store.NanosOf(start.AddDate(0, 1, 0).Add(-1))}
	*months = append(*months, m)
	return m
}

const monthLayout = "2006-01"

// Prepare lets a batch leave out what the store's question, if it has one, does not need. It also
// lets the batch suppress the past of erased people as it is filled, which is quicker than afterwards.
func (s *Ingester) Prepare(b *Batch, instance string) {
	if targets := s.erasures.current(); targets != nil && b.sieve == nil && b.count == 0 {
		b.sieve = newSieve(targets, cmp.Or(instance, DefaultInstance))
	}
	if s.Question != nil && b.trimmer == nil {
		b.trimmer = newTrimmer(s.Question)
	}
}

// Add takes an entry; entries get their ids in this order. It keeps r.Line, but not r,
// until Pack returns.
func (b *Batch) Add(r *record.Record, level entry.Level, nanos int64, source string) {
	if b.trimmer != nil {
		if r = b.trimmer.trim(r, level); r == nil {
			return
		}
	}
	meta := block.Meta{Nanos: nanos, ID: b.count}
	meta.Level, meta.Source = level, source
	if b.sieve != nil {
		if r = b.sieve.pass(r, &meta); r == nil {
			return
		}
	}
	if b.current == nil || nanos < b.current.first || nanos > b.current.last {
		b.current = monthOf(&b.months, nanos)
	}
	b.current.Add(r, &meta)
	b.count++
	b.packed = false
}

// Pack does the heavy work. Afterwards the batch no longer refers to the lines' memory.
func (b *Batch) Pack() {
	if b.packed {
		return
	}
	for _, m := range b.months {
		// A month's few entries are left for the writer, which gathers them across batches.
		if info := m.Loose.Info(); info.Count >= block.FullRows/4 || info.RawBytes >= block.FullBytes/4 {
			m.Pack()
		} else {
			m.Loose.CopyLines()
		}
	}
	b.packed = true
}

func (b *Batch) reset() {
	for _, m := range b.months {
		m.Loose.Reset()
	}
	if b.trimmer != nil {
		b.trimmer.reset()
	}
	*b = Batch{trimmer: b.trimmer, sieve: b.sieve}
}
