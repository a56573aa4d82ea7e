package logger

import (
	"cmp"
	"context"
	"errors"
	"testing"

	"github.com/shardlog/shardlog/engine"
)

// faultyStore fails its next commit, before or after that has stored the entries.
type faultyStore struct {
	*engine.Store
	fault error
}

func (s *faultyStore) Append(ctx context.Context, instance string, lines ...[]byte) error {
	fault := s.fault
	if s.fault = nil; errors.Is(fault, errDiskFull) {
		return fault
	}
	return cmp.Or(s.Store.Append(ctx, instance, lines...), fault)
}

func TestAFailedCommitIsStoredOnce(t *testing.T) {
	lines := []byte(`{"time":"2026-02-10T08:00:00Z","level":"INFO","msg":"again"}` + "\n")
	for _, fault := range []error{errDiskFull, engine.ErrUnsynced} {
		store, err := engine.Open(t.TempDir(), engine.Options{Create: true})
		if err != nil {
			t.Fatal(err)
		}
		c := &committer{store: &faultyStore{store, fault}}
		if err := c.commit(lines); !errors.Is(err, fault) {
			t.Fatalf("the fault gave %v", err)
		}
		err = errors.Join(c.commit(lines), c.commit(lines)) // the first is the retry
		if count, countErr := store.Count(t.Context(), engine.Filter{}); count != 2 || err != nil || countErr != nil {
			t.Errorf("after %v: %d entries, want 2: %v, %v", fault, count, err, countErr)
		}
	}
}
