package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
	"github.com/shardlog/shardlog/engine/syntax"
)

// Writer gathers batches for one instance and commits them. It serves one goroutine.
// It holds only memory, so dropping it abandons what was not committed.
type Writer struct {
	store    *Store
	instance string
	months   []*monthLoad
	count    uint64
}

// NewWriter returns a writer to an instance; "" is DefaultInstance.
func (s *Store) NewWriter(instance string) (*Writer, error) {
	if s.options.ReadOnly {
		return nil, ErrReadOnly
	}
	instance = cmp.Or(instance, DefaultInstance)
	return &Writer{store: s, instance: instance}, CheckInstance(instance)
}

// CheckInstance returns an ErrInvalid for a name that an instance cannot have.
func CheckInstance(name string) error {
	const longest = 100
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	if len(name) > longest || strings.ContainsFunc(name, odd) {
		return invalidError{fmt.Errorf("%q cannot name an instance; use up to %d letters, digits, dots, dashes and underscores", name, longest)}
	}
	return nil
}

// Write takes a batch's entries, and leaves it empty for reuse.
func (w *Writer) Write(b *Batch) {
	b.Pack()
	for _, from := range b.months {
		if from.empty() {
			continue
		}
		to := monthOf(&w.months, from.first)
		for _, packed := range from.blocks {
			packed.Shift(w.count)
			to.blocks = append(to.blocks, packed)
		}
		for r, meta := range from.loose.All() {
			meta.ID += w.count
			to.add(r, meta)
		}
	}
	w.count += b.count
	b.reset()
}

// Full reports that the writer holds a shard's worth: commit now, to bound its memory.
func (w *Writer) Full() bool {
	const rowOverhead = 100
	var held int64
	for _, m := range w.months {
		var packed int64
		for _, b := range m.blocks {
			packed += b.Size
		}
		if packed >= w.store.limits.shardBytes/2 || len(m.blocks) >= shard.MaxBlocks*7/8 {
			return true
		}
		held += packed + m.loose.Info().RawBytes + m.loose.Info().Count*rowOverhead
	}
	return held >= w.store.limits.writerBytes
}

// MarkChange replaces the mark under Key, provided that it is still Old. A mark says how
// much of a source an instance holds, in a form that only its writer knows. It outlives deletes.
type MarkChange struct {
	Key      string
	Old, New []byte
}

// Commit durably stores what was written, with the marks, all or nothing. Then it seals and
// merges shards as needed. Whatever the outcome, the writer is empty afterwards.
func (w *Writer) Commit(ctx context.Context, marks ...MarkChange) error {
	s, months, count := w.store, w.months, w.count
	*w = Writer{store: s, instance: w.instance}
	if count == 0 && len(marks) == 0 {
		return nil
	}
	before, err := s.load()
	if err != nil {
		return err
	}
	txn := registry.Begin(s.disk)
	defer txn.Abandon()
	built := make([][]registry.Part, len(months))
	err = parallel(ctx, len(months), workers(), func(_, i int) (err error) {
		built[i], err = w.build(txn, months[i], before.LastID+1, count)
		return err
	})
	if err != nil {
		return fmt.Errorf("write a shard: %w", err)
	}
	after, err := txn.Commit(ctx, func(draft *registry.Draft) error {
		for _, p := range slices.Concat(built...) {
			p.Shift = draft.LastID - before.LastID
			p.Extent.Shift(p.Shift)
			draft.Parts = append(draft.Parts, p)
		}
		draft.LastID += count
		return w.moveMarks(draft, marks)
	})
	if err == nil {
		s.tidy(ctx, after)
	}
	return err
}

// build writes a month's share of a commit of count entries: a few as a part of the
// active shard, and more as sealed shards.
func (w *Writer) build(txn *registry.Txn, m *monthLoad, firstID, count uint64) ([]registry.Part, error) {
	s, out := w.store, w.store.newOutput(txn, w.instance, m.name)
	if len(m.blocks) == 0 && int64(count) < s.limits.keyedRows && m.loose.Info().RawBytes < s.limits.keyedBytes {
		err := out.build(func(label *shard.Label) []kv.Pair { return shard.Keyed(label, &m.loose, firstID) })
		return out.parts, err
	}
	m.pack()
	for i := range m.blocks {
		m.blocks[i].Shift(firstID)
	}
	return out.finish(m.blocks...)
}

func (w *Writer) moveMarks(draft *registry.Draft, marks []MarkChange) error {
	for _, change := range marks {
		current, err := draft.Mark(w.instance, change.Key)
		if err != nil {
			return err
		}
		if !bytes.Equal(current, change.Old) {
			return ErrConflict
		}
		draft.SetMark(w.instance, change.Key, change.New)
	}
	return nil
}

// Marks returns an instance's marks by key.
func (s *Store) Marks(instance string) (marks map[string][]byte, err error) {
	err = s.snapshot(context.Background(), func(state *registry.State) error {
		marks, err = state.Marks(s.disk, cmp.Or(instance, DefaultInstance))
		return s.stale(state.LedgerDir(), err)
	})
	return marks, err
}

var lineParsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.Options{Zone: time.UTC}) }}

// Append stores lines in one durable commit, and finds their roles by the usual names.
// A line with no time takes the present, and a time with no zone is UTC. A final line end
// is dropped, and so is a blank line.
func (s *Store) Append(ctx context.Context, instance string, lines ...[]byte) error {
	w, err := s.NewWriter(instance)
	if err != nil {
		return err
	}
	parser := lineParsers.Get().(*syntax.Parser)
	defer lineParsers.Put(parser)
	var batch Batch
	now := s.Now().UnixNano()
	for i, line := range lines {
		if cut, ended := bytes.CutSuffix(line, []byte("\n")); ended {
			line = bytes.TrimSuffix(cut, []byte("\r"))
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if bytes.IndexByte(line, '\n') >= 0 {
			return invalidError{fmt.Errorf("line %d holds a newline; write each line as an entry of its own", i+1)}
		}
		r, err := parser.Parse(line)
		if err != nil {
			return invalidError{errors.Join(fmt.Errorf("line %d cannot be stored, so none was", i+1), err)}
		}
		if !r.HasTime {
			r.Nanos = now
		}
		batch.Add(&r.Record, r.Level, r.Nanos, "")
	}
	w.Write(&batch)
	return w.Commit(ctx)
}
