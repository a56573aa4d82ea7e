package kv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy means that another process kept a lock for the whole wait.
var ErrBusy = errors.New("the store is busy")

// LockWait is how long a writer waits for a lock that is normally held for milliseconds.
const LockWait = 10 * time.Second

// queue is where this process's goroutines wait for a lock file. Were they all to poll
// the file, some would never get it.
type queue struct {
	turn  chan struct{}
	moves atomic.Uint64
}

var queues sync.Map // by path

// await gives up only when the queue has stood still for the whole wait.
func (q *queue) await(ctx context.Context, wait time.Duration) error {
	select {
	case q.turn <- struct{}{}:
		return nil
	default:
	}
	for {
		moves := q.moves.Load()
		select {
		case q.turn <- struct{}{}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
			if wait == 0 || q.moves.Load() == moves {
				return context.DeadlineExceeded
			}
		}
	}
}

func (q *queue) leave() {
	q.moves.Add(1)
	<-q.turn
}

// Lock takes the exclusive lock "<name>.lock", unless one holder keeps it for the whole wait.
// The system releases it when its holder dies. Readers take no lock.
func (d *Disk) Lock(ctx context.Context, name string, wait time.Duration) (unlock func(), err error) {
	path := d.Path(name + ".lock")
	defer func() {
		if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
			holder, _ := os.ReadFile(path)
			err = fmt.Errorf("%w: %q has held its %s lock for over %v; wait for it, or end it", ErrBusy, holder, name, wait)
		}
	}()
	stored, _ := queues.LoadOrStore(path, &queue{turn: make(chan struct{}, 1)})
	q := stored.(*queue)
	if err := q.await(ctx, wait); err != nil {
		return nil, err
	}
	release, err := d.lockFile(ctx, path, wait)
	if err != nil {
		q.leave()
		return nil, err
	}
	return func() {
		release()
		q.leave()
	}, nil
}

func (d *Disk) lockFile(ctx context.Context, path string, wait time.Duration) (unlock func(), err error) {
	note, err := d.openFile(path, 0)
	if err != nil {
		return nil, err
	}
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if !locked && err == nil {
		waiting, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		locked, err = lock.TryLockContext(waiting, time.Millisecond)
	}
	if !locked {
		note.Close()
		return nil, err
	}
	// The note only improves a message, so a full disk may lose it. It leaves out
	// the arguments, which may name a user who is being erased.
	_ = note.Truncate(0) // a holder that died has left its own
	_, _ = fmt.Fprintf(note, "%s, process %d", filepath.Base(os.Args[0]), os.Getpid())
	return func() {
		_ = note.Truncate(0)
		note.Close()
		lock.Close()
	}, nil
}
