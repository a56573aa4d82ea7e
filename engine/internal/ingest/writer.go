package ingest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Writer gathers batches for one instance and commits them. It serves one goroutine.
// It holds only memory, so dropping it abandons what was not committed.
type Writer struct {
	ingester *Ingester
	instance string
	months   []*monthLoad
	count    uint64

	sifted     *forget.Targets // whose past is known not to be among its entries
	suppressed map[string]int64
}

// NewWriter returns a writer to an instance; "" is DefaultInstance.
func (s *Ingester) NewWriter(instance string) (*Writer, error) {
	if s.ReadOnly {
		return nil, store.ErrReadOnly
	}
	instance = cmp.Or(instance, DefaultInstance)
	return &Writer{ingester: s, instance: instance, suppressed: map[string]int64{}}, CheckInstance(instance)
}

// CheckInstance returns an ErrInvalid for a name that an instance cannot have.
func CheckInstance(name string) error {
	const longest = 100
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	if len(name) > longest || strings.ContainsFunc(name, odd) {
		return store.Invalid(fmt.Errorf("%q cannot name an instance; use up to %d letters, digits, dots, dashes and underscores", name, longest))
	}
	return nil
}

// Write takes a batch's entries, and leaves it empty for reuse.
func (w *Writer) Write(b *Batch) {
	w.takeSieve(b)
	b.Pack()
	w.take(b.months, b.count)
	b.reset()
}

// take adds count entries, whose ids start at 0, after its own.
func (w *Writer) take(months []*monthLoad, count uint64) {
	for _, from := range months {
		if from.empty() {
			continue
		}
		to := monthOf(&w.months, from.first)
		for _, packed := range from.Packed {
			packed.Shift(w.count)
			to.Packed = append(to.Packed, packed)
		}
		for r, meta := range from.Loose.All() {
			meta.ID += w.count
			to.Add(r, meta)
		}
	}
	w.count += count
}

// Full reports that the writer holds a shard's worth: commit now, to bound its memory.
func (w *Writer) Full() bool {
	const rowOverhead = 100
	var held int64
	for _, m := range w.months {
		var packed int64
		for _, b := range m.Packed {
			packed += b.Size
		}
		if packed >= w.ingester.Limits.ShardBytes/2 || len(m.Packed) >= shard.MaxBlocks*7/8 {
			return true
		}
		held += packed + m.Loose.Info().RawBytes + m.Loose.Info().Count*rowOverhead
	}
	return held >= w.ingester.Limits.WriterBytes
}

// CheckpointChange replaces the checkpoint under Key, provided that it is still Old. A checkpoint says how
// much of a source an instance holds, in a form that only its writer knows. It outlives deletes.
type CheckpointChange struct {
	Key      string
	Old, New []byte
}

// Commit durably stores what was written, with the checkpoints, all or nothing. Then it seals and
// merges shards as needed. After [kv.ErrUnsynced] the entries are stored; after any other error none is.
// Whatever the outcome, the writer is empty afterwards.
func (w *Writer) Commit(ctx context.Context, checkpoints ...CheckpointChange) error {
	c := &commit{Writer: *w, checkpoints: checkpoints, done: make(chan error, 1)}
	*w = Writer{ingester: c.ingester, instance: c.instance, suppressed: c.suppressed}
	if c.count == 0 && len(checkpoints) == 0 {
		return nil
	}
	return c.ingester.await(ctx, c)
}

// build writes a month's share of a commit of count entries: a few as a part of the
// active shard, and more as sealed shards.
func (w *Writer) build(txn *registry.Txn, m *monthLoad, firstID, count uint64) ([]registry.Part, error) {
	s, out := w.ingester, w.ingester.NewOutput(txn, w.instance, m.name)
	if len(m.Packed) == 0 && int64(count) < s.Limits.KeyedRows && m.Loose.Info().RawBytes < s.Limits.KeyedBytes {
		err := out.Build(func(label *shard.Label) []kv.Pair { return shard.Keyed(label, &m.Loose, firstID) })
		return out.Parts, err
	}
	m.Pack()
	blocks := slices.Clone(m.Packed) // the commit may have to be built again
	for i := range blocks {
		blocks[i].Shift(firstID)
	}
	return out.Finish(blocks...)
}

func (w *Writer) moveCheckpoints(draft *registry.Draft, checkpoints []CheckpointChange) error {
	for _, change := range checkpoints {
		current, err := draft.Checkpoint(w.instance, change.Key)
		if err != nil {
			return err
		}
		if !bytes.Equal(current, change.Old) {
			return store.ErrConflict
		}
		draft.SetCheckpoint(w.instance, change.Key, change.New)
	}
	return nil
}

// Checkpoints returns an instance's checkpoints by key.
func (s *Ingester) Checkpoints(instance string) (checkpoints map[string][]byte, err error) {
	err = s.Snapshot(context.Background(), func(state *registry.State) error {
		checkpoints, err = state.Checkpoints(s.Disk, cmp.Or(instance, DefaultInstance))
		return s.Stale(state.LedgerDir(), err)
	})
	return checkpoints, err
}
