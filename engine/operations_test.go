package engine_test

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/syntax"
)

// operation is a change to a store, and to the model.
type operation struct {
	name   string
	run    func(*testing.T, *engine.Store) error
	effect func(contents) contents
}

func noEffect(c contents) contents { return c }

func appending(entries []logged) operation {
	return operation{"append", func(t *testing.T, s *engine.Store) error {
		var lines [][]byte
		for _, l := range entries {
			lines = append(lines, []byte(l.line))
		}
		return s.Append(t.Context(), entries[0].instance, lines...)
	}, func(c contents) contents { return c.with(entries) }}
}

// importing commits batches together with a checkpoint, as the importer does. A long checkpoint moves to the ledger.
func importing(oldCheckpoint, newCheckpoint string, batches ...[]logged) operation {
	return operation{"import", func(t *testing.T, s *engine.Store) error {
		w, err := s.NewWriter("app")
		noError(t, err)
		var batch engine.Batch
		parser := syntax.NewParser(syntax.Options{Zone: time.UTC})
		for _, entries := range batches {
			for _, l := range entries {
				r, err := parser.Parse([]byte(l.line))
				noError(t, err)
				batch.Add(&r.Record, r.Level, l.Nanos, "app.log")
			}
			w.Write(&batch)
		}
		return w.Commit(t.Context(), engine.CheckpointChange{Key: "file", Old: []byte(oldCheckpoint), New: []byte(newCheckpoint)})
	}, func(c contents) contents {
		c.checkpoint = newCheckpoint
		return c.with(slices.Concat(batches...))
	}}
}

func withoutUser(line []byte) []byte {
	start := bytes.Index(line, []byte(`"user":"`)) + len(`"user":"`)
	return slices.Concat(line[:start], []byte("anonymized"), line[start+bytes.IndexByte(line[start:], '"'):])
}

func erasure(deletes, anonymize []engine.Filter) engine.Change {
	return engine.Change{Action: "retention", Delete: deletes, Anonymize: anonymize}
}

// erased applies a change to the entries up to an id.
func (c contents) erased(change engine.Change, maxID uint64) (after contents, tally engine.Tally) {
	after = c
	after.entries, after.receipts = nil, c.receipts+1
	for _, l := range c.entries {
		switch {
		case l.ID > maxID:
		case slices.ContainsFunc(change.Delete, l.matches):
			tally.Deleted++
			continue
		case slices.ContainsFunc(change.Anonymize, l.matches) && !l.anonymized:
			tally.Anonymized++
			l.line, l.user, l.anonymized = string(withoutUser([]byte(l.line))), "", true
		}
		after.entries = append(after.entries, l)
	}
	return after, tally
}

func erasing(name string, change engine.Change) operation {
	return operation{name, func(t *testing.T, s *engine.Store) error {
		plan, err := s.Plan(t.Context(), change)
		if err == nil {
			_, err = s.Apply(t.Context(), plan, nil)
		}
		return err
	}, func(c contents) contents {
		c, _ = c.erased(change, c.lastID)
		return c
	}}
}

func sealing() operation {
	return operation{"seal", func(t *testing.T, s *engine.Store) error {
		registries, err := s.Registries()
		for _, r := range registries {
			if r.ActiveShardID != "" {
				return s.Seal(t.Context(), r.ActiveShardID)
			}
		}
		return err
	}, noEffect}
}

func compacting() operation {
	return operation{"compact", func(t *testing.T, s *engine.Store) error {
		_, err := s.Compact(t.Context(), nil)
		return err
	}, noEffect}
}

func settingPolicy(policy string) operation {
	return operation{"policy", func(t *testing.T, s *engine.Store) error {
		return s.UpdatePolicy(t.Context(), func([]byte) ([]byte, error) { return []byte(policy), nil })
	}, func(c contents) contents {
		c.policy = policy
		return c
	}}
}

// overtaken has another writer commit while an append is building its shards.
func overtaken(slow, quick operation) operation {
	return operation{"overtaken " + slow.name, func(t *testing.T, s *engine.Store) error {
		var once sync.Once
		var quickErr error
		other := createStore(t, s.Dir(), &newYear)
		s.Intercept(func(kv.Op, string) error {
			once.Do(func() { quickErr = quick.run(t, other) })
			return nil
		})
		defer s.Intercept(nil)
		return errors.Join(slow.run(t, s), quickErr)
	}, func(c contents) contents { return slow.effect(quick.effect(c)) }}
}
