package logger

import (
	"cmp"
	"context"
	"errors"
	"testing"

	"github.com/shardlog/shardlog/engine"
)

// faultyWriter fails its next commit, before or after that has stored the entries.
type faultyWriter struct {
	*engine.Writer
	fault  error
	stores bool
}

func (w *faultyWriter) Commit(ctx context.Context, _ ...engine.MarkChange) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	fault := w.fault
	if w.fault = nil; fault != nil && !w.stores {
		cancel()
	}
	return cmp.Or(fault, w.Writer.Commit(ctx))
}

func TestAFailedCommitIsStoredOnce(t *testing.T) {
	lines := []byte(`{"time":"2026-02-10T08:00:00Z","level":"INFO","msg":"again"}` + "\n")
	for _, stores := range []bool{false, true} {
		store, err := engine.Open(t.TempDir(), engine.Options{Create: true})
		if err != nil {
			t.Fatal(err)
		}
		sound, err := store.NewWriter("")
		w := &faultyWriter{Writer: sound, stores: stores}
		c := newCommitter(store, w)
		err = errors.Join(err, c.commit(lines)) // an earlier twin must not pass for the failed one
		w.fault = errDiskFull
		if err := c.commit(lines); !errors.Is(err, errDiskFull) {
			t.Fatalf("the fault gave %v", err)
		}
		err = errors.Join(err, c.commit(lines), c.commit(lines))
		if count, countErr := store.Count(t.Context(), engine.Filter{}); count != 3 || err != nil || countErr != nil {
			t.Errorf("stores=%v: %d entries, want 3: %v, %v", stores, count, err, countErr)
		}
	}
}
