package kv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy means that another process kept a lock for the whole wait.
var ErrBusy = errors.New("the store is busy")

// LockWait is how long a writer waits for a lock that is normally held for milliseconds.
const LockWait = 10 * time.Second

// Lock takes the exclusive lock "<name>.lock", waiting at most wait. The system
// releases it when its holder dies. Readers take no lock.
func (d *Disk) Lock(ctx context.Context, name string, wait time.Duration) (unlock func(), err error) {
	path := d.Path(name + ".lock")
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
		if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
			holder, _ := os.ReadFile(path)
			err = fmt.Errorf("%w: %q has held its %s lock for over %v; wait for it, or end it", ErrBusy, holder, name, wait)
		}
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
