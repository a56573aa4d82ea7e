package logger

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	// commitEvery leaves a reader time to see an entry within a second, yet groups a trickle into few commits.
	commitEvery = 400 * time.Millisecond
	// queueBytes of lines may wait while as many again are being committed.
	queueBytes = 8 << 20
)

// queue carries lines from the goroutines that log to the one that commits.
type queue struct {
	mu      sync.Mutex
	room    sync.Cond
	waiting []byte // lines, each with its newline
	closed  bool

	commit func(lines []byte) error
	taken  []byte // the lines being committed, which a failure leaves here for the next try

	full     chan struct{}
	flushes  chan chan error
	stop     chan struct{}
	failures chan error
	running  sync.WaitGroup
	lost     error
}

func startQueue(commit func(lines []byte) error, onError func(error)) *queue {
	q := &queue{
		commit: commit,
		full:   make(chan struct{}, 1), flushes: make(chan chan error), stop: make(chan struct{}), failures: make(chan error, 1),
	}
	q.room.L = &q.mu
	q.running.Go(q.run)
	if onError != nil {
		// On its own goroutine, onError may log, and wait for room, without holding up the commit that makes room.
		q.running.Go(func() {
			for err := range q.failures {
				onError(err)
			}
		})
	}
	return q
}

// add waits until there is room for line.
func (q *queue) add(line []byte) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) >= queueBytes && !q.closed {
		q.room.Wait()
	}
	if q.closed {
		return ErrClosed
	}
	if q.waiting = append(q.waiting, line...); len(q.waiting) >= queueBytes {
		offer(q.full, struct{}{})
	}
	return nil
}

func (q *queue) flush(ctx context.Context) error {
	result := make(chan error, 1)
	select {
	case q.flushes <- result:
	case <-q.stop:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (q *queue) close() error {
	q.mu.Lock()
	if !q.closed {
		q.closed = true
		q.room.Broadcast()
		close(q.stop)
	}
	q.mu.Unlock()
	q.running.Wait()
	return q.lost
}

func (q *queue) run() {
	defer close(q.failures)
	ticker := time.NewTicker(commitEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = q.drain() // it is reported, and tried again
		case <-q.full:
			_ = q.drain()
		case result := <-q.flushes:
			result <- q.drain()
		case <-q.stop:
			if err := q.drain(); err != nil {
				newline := []byte("\n")
				q.lost = fmt.Errorf("%d log entries were not stored: %w", bytes.Count(q.taken, newline)+bytes.Count(q.waiting, newline), err)
			}
			return
		}
	}
}

// drain commits what an earlier failure left, and then what is waiting.
func (q *queue) drain() error {
	if err := q.commitTaken(); err != nil {
		return err
	}
	q.mu.Lock()
	q.taken, q.waiting = q.waiting, q.taken
	q.room.Broadcast()
	q.mu.Unlock()
	return q.commitTaken()
}

func (q *queue) commitTaken() error {
	if len(q.taken) == 0 {
		return nil
	}
	if err := q.commit(q.taken); err != nil {
		offer(q.failures, err)
		return err
	}
	q.taken = q.taken[:0]
	return nil
}

// offer sends a value unless the last one is still unread.
func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}
