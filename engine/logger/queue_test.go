package logger

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var errDiskFull = errors.New("disk full")

// disk counts the lines that it is given, unless it is full.
type disk struct {
	full           atomic.Bool
	lines, commits atomic.Int64
}

func (d *disk) commit(lines []byte) error {
	if d.full.Load() {
		return errDiskFull
	}
	d.lines.Add(int64(bytes.Count(lines, []byte("\n"))))
	d.commits.Add(1)
	return nil
}

func mustAdd(t *testing.T, q *queue, line string) {
	t.Helper()
	if err := q.add([]byte(line + "\n")); err != nil {
		t.Error(err)
	}
}

func TestATrickleIsCommittedSoonAndInGroups(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d disk
		q := startQueue(d.commit, nil)
		defer q.close()
		for range 100 {
			mustAdd(t, q, "line")
			time.Sleep(100 * time.Millisecond)
		}
		time.Sleep(commitEvery)
		if d.lines.Load() != 100 || d.commits.Load() > 30 {
			t.Errorf("%d lines in %d commits", d.lines.Load(), d.commits.Load())
		}
	})
}

func TestAFullDiskBlocksAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lines, lineBytes = 40, 1 << 20
		var d disk
		var added, reports atomic.Int64
		var q *queue
		d.full.Store(true)
		ready := make(chan struct{})
		q = startQueue(d.commit, func(err error) {
			<-ready
			mustAdd(t, q, fmt.Sprint("a report that is itself logged: ", err))
			reports.Add(1)
		})
		close(ready)
		go func() {
			for range lines {
				mustAdd(t, q, strings.Repeat("x", lineBytes))
				added.Add(1)
			}
		}()
		time.Sleep(time.Minute)
		if err := q.flush(t.Context()); !errors.Is(err, errDiskFull) || added.Load()*lineBytes > 2*queueBytes {
			t.Errorf("flush gave %v, with %d lines taken in", err, added.Load())
		}
		d.full.Store(false)
		time.Sleep(time.Minute)
		if err := q.close(); err != nil || reports.Load() == 0 || d.lines.Load() != lines+reports.Load() {
			t.Errorf("close gave %v, with %d lines stored and %d reports", err, d.lines.Load(), reports.Load())
		}
	})
}

func TestCloseSaysWhatWasLost(t *testing.T) {
	var d disk
	d.full.Store(true)
	q := startQueue(d.commit, nil)
	mustAdd(t, q, "one")
	mustAdd(t, q, "two")
	for range 2 {
		if err := q.close(); !errors.Is(err, errDiskFull) || !strings.HasPrefix(err.Error(), "2 log entries") {
			t.Errorf("close gave %v", err)
		}
	}
	if added, flushed := q.add([]byte("late\n")), q.flush(t.Context()); !errors.Is(added, ErrClosed) || !errors.Is(flushed, ErrClosed) {
		t.Errorf("after close, add gave %v and flush %v", added, flushed)
	}
}
