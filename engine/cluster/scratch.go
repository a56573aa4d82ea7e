package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/erase"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// scratch is a temporary store with copies of the entries that an erasure may touch.
type scratch struct {
	store  *engine.Store
	eraser erase.Eraser // it leaves out the store's checks of a query, which are about the whole cluster
	copies []original   // by id, less one
	known  map[rowName]bool
}

// original is the entry that a copy was made of.
type original struct {
	rowName
	line       uint64 // its hash
	anonymized bool
}

// withScratch hands use an empty scratch store, and removes it afterwards.
func (c *Cluster) withScratch(use func(*scratch) error) error {
	if c.options.Scratch == nil {
		return errors.New("erasing on a cluster needs Options.Scratch")
	}
	temporary, remove, err := c.options.Scratch()
	if err != nil {
		return err
	}
	core, err := store.Open(temporary.Dir(), store.Options{Temporary: true, Now: c.now, Origin: c.options.Origin})
	if err == nil {
		err = use(&scratch{store: temporary, eraser: erase.Eraser{Store: core}, known: map[rowName]bool{}})
	}
	return engine.JoinErrors(err, remove())
}

// gather copies those matches of a filter, and of a further one in LogsQL, that are wanted and not yet there.
func (c *Cluster) gather(ctx context.Context, s *scratch, f engine.Filter, filter string, wanted func(*item) bool) error {
	sel, err := c.selectionOf(f)
	if err != nil {
		return err
	}
	before := maps.Clone(s.known) // foreign rows that are alike have one name, and each of them counts
	for _, share := range sel.shares {
		err := c.scan(ctx, sel, share, all(share.maybe, anyOf(filter, has(partField))), func(items []item) error {
			return s.add(ctx, slices.DeleteFunc(items, func(it item) bool { return before[it.rowName] || !wanted(&it) }))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// gatherNaming copies the entries that may name somebody of a set. Apart are the same identifiers, each in a set of its own.
func (c *Cluster) gatherNaming(ctx context.Context, s *scratch, set *mention.Set, apart []*mention.Set) error {
	if set.Len() == 0 {
		return nil
	}
	finder := set.Finder()
	return c.gather(ctx, s, engine.Filter{}, mayName(apart...), func(it *item) bool {
		return finder.Candidate(it.Line) || len(finder.OwnersOf(it.Record())) > 0 || len(finder.Record(it.Record())) > 0
	})
}

// identifiersOf returns a set for each identifier of some people, since only a small set can say what to search for.
func identifiersOf(people []engine.Person) (sets []*mention.Set) {
	for _, p := range people {
		sets = append(sets, mention.NewSet(engine.Person{ID: p.ID}))
		for _, id := range slices.Concat(p.Linked, p.Shared) {
			sets = append(sets, mention.NewSet(engine.Person{ID: id.Text, Linked: []engine.Identifier{id}}))
		}
	}
	return sets
}

func (s *scratch) add(ctx context.Context, items []item) error {
	for len(items) > 0 {
		instance := items[0].Instance
		var batch engine.Batch
		items = slices.DeleteFunc(items, func(it item) bool {
			if it.Instance == instance {
				batch.Add(it.Record(), it.Level, it.Nanos, it.Source)
				s.copies, s.known[it.rowName] = append(s.copies, original{it.rowName, hashOf("", it.Line), it.Anonymized}), true
			}
			return it.Instance == instance
		})
		w, err := s.store.NewWriter(instance)
		if err != nil {
			return err
		}
		w.Write(&batch)
		if err := w.Commit(ctx); err != nil {
			return err
		}
	}
	return nil
}

// addUsers makes some users known to the anonymiser, by entries that come after all the copies.
func (s *scratch) addUsers(ctx context.Context, users []engine.ValueCount) error {
	lines := make([][]byte, len(users))
	for i, user := range users {
		lines[i], _ = json.Marshal(map[string]string{"userId": user.Value}) // strings always encode
	}
	return s.store.Append(ctx, engine.DefaultInstance, lines...)
}

// carryOut hands use, a batch at a time, how the store now differs from the entries that were copied into it.
func (s *scratch) carryOut(ctx context.Context, use func(changes) error) error {
	const batchBytes = 64 << 20
	for after := 0; after < len(s.copies); after += changesAtOnce {
		originals := s.copies[after:min(after+changesAtOnce, len(s.copies))]
		changed, stays, bytes := changes{}, make([]bool, len(originals)), 0
		for e, err := range s.store.Entries(ctx, engine.Request{Filter: engine.Filter{AfterID: uint64(after), MaxID: uint64(after + len(originals))}}) {
			if err != nil {
				return err
			}
			i := int(e.ID) - after - 1
			if stays[i] = true; hashOf("", e.Line) != originals[i].line || e.Anonymized && !originals[i].anonymized && !originals[i].foreign {
				e.Anonymized = e.Anonymized || originals[i].anonymized
				changed[originals[i].rowName], bytes = &e, bytes+len(e.Line)
			}
			if bytes > batchBytes {
				if err := use(changed); err != nil {
					return err
				}
				changed, bytes = changes{}, 0
			}
		}
		for i, o := range originals {
			if !stays[i] {
				changed[o.rowName] = nil
			}
		}
		if err := use(changed); err != nil {
			return err
		}
	}
	return nil
}
