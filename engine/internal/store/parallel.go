package store

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// ErrEnough stops a parallel loop or a scan early, and is no failure.
var ErrEnough = errors.New("enough")

// Workers is fixed on first use, since callers size their per-worker state by it. Each may open a few files.
var Workers = sync.OnceValue(func() int { return min(runtime.GOMAXPROCS(0), max(openFileLimit()/8, 2)) })

// Parallel calls do for 0 to n-1 on up to limit goroutines, which take the items in order.
// After an error no more are taken, and those in hand are finished.
func Parallel(ctx context.Context, n, limit int, do func(worker, item int) error) error {
	var next atomic.Int64
	work := func(worker int) error {
		for item := int(next.Add(1)) - 1; item < n; item = int(next.Add(1)) - 1 {
			err := ctx.Err()
			if err == nil {
				err = do(worker, item)
			}
			if err != nil {
				next.Store(int64(n))
			}
			if err != nil && !errors.Is(err, ErrEnough) {
				return err
			}
		}
		return nil
	}
	var group errgroup.Group
	for worker := 1; worker < min(n, limit); worker++ {
		group.Go(func() error { return work(worker) })
	}
	err := work(0)
	if otherErr := group.Wait(); err == nil {
		err = otherErr
	}
	return err
}

// Progress hears how much of a long job is done, from one goroutine at a time. It may be nil.
type Progress func(done, total int64)

// Meter adds up the work of several goroutines for a Progress.
type Meter struct {
	mutex  sync.Mutex
	Report Progress
	Total  int64
	done   int64
}

// Add reports that n more is done.
func (m *Meter) Add(n int64) {
	if m.Report == nil {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.done += n
	m.Report(m.done, m.Total)
}
