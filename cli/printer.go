package cli

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/format"
)

// printer streams a store's entries in a line format.
type printer struct {
	store engine.Source
	out   *format.Writer

	matched atomic.Bool // it may be asked while a stream whose reader has left is still winding down
}

// printed says how a stream ended.
type printed struct {
	matches int
	more    entry.Cursor // where to go on, if it is known that there is more
}

// print writes the matches, each among its neighbours. With peek it finds out whether the limit left any out.
func (p *printer) print(ctx context.Context, r engine.Request, neighbours int, peek bool) (result printed, err error) {
	limit := r.Limit
	if peek && limit > 0 {
		r.Limit++
	}
	around := surroundings{printer: p, size: neighbours, request: r}
	var last entry.Cursor
	var readErr error
	for e, err := range p.store.Entries(ctx, r) {
		if readErr = err; err != nil {
			break
		}
		if limit > 0 && result.matches == limit {
			result.more = last
			continue // to the end, where any damage is reported
		}
		if result.matches == 0 {
			p.matched.Store(true)
		}
		if neighbours > 0 {
			if err := around.writeBetween(ctx, last, e.Cursor()); err != nil {
				return result, err
			}
		}
		if err := p.out.Write(e); err != nil {
			return result, err
		}
		result.matches, last = result.matches+1, e.Cursor()
	}
	if neighbours > 0 && result.matches > 0 && !failed(readErr) {
		err = around.writeAfter(ctx, last)
	}
	return result, cmp.Or(err, p.out.Flush(), readErr, around.damage)
}

// follow writes the newest matches, oldest first, and then those that are committed, until ctx ends.
// A shard or a host that cannot be read is no reason to miss the rest, so it gets only a warning.
func (p *printer) follow(ctx context.Context, r engine.Request, warnf func(string, ...any)) error {
	live := r.Filter
	var err error
	if r.Filter, err = engine.Pin(ctx, p.store, r.Filter); !failed(err) && r.Limit > 0 {
		live.After, err = r.Through, p.printNewest(ctx, r)
	}
	if failed(err) {
		return err
	} else if err != nil && r.Limit > 0 {
		warnf("%v", err)
	}
	for entries, err := range engine.Follow(ctx, p.store, live) {
		if err := cmp.Or(p.writeAll(entries), err); errors.Is(err, engine.ErrUnreachable) {
			warnf("%v; trying again", strings.ReplaceAll(err.Error(), "\n", "; "))
		} else if failed(err) {
			return err
		} else if err != nil {
			warnf("%v", err)
		}
	}
	return ctx.Err()
}

func (p *printer) printNewest(ctx context.Context, r engine.Request) error {
	r.OldestFirst = false
	entries, err := collect(p.store.Entries(ctx, r))
	slices.Reverse(entries)
	return cmp.Or(p.writeAll(entries), err)
}

// followUntil writes the matches of a new store as they are committed, and returns after the last once ended is closed.
func (p *printer) followUntil(ctx context.Context, f engine.Filter, ended <-chan struct{}) error {
	const interval = 100 * time.Millisecond
	for last := false; !last; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ended:
			last = true
		case <-time.After(interval):
		}
		state, err := p.store.State(ctx)
		if err != nil {
			return err
		}
		if state.Watermark != f.After {
			f.Through = state.Watermark
			if _, err := p.print(ctx, engine.Request{Filter: f, OldestFirst: true}, 0, false); err != nil {
				return err
			}
			f.After = f.Through
		}
	}
	return nil
}

func collect(stream iter.Seq2[entry.Entry, error]) (entries []entry.Entry, _ error) {
	for e, err := range stream {
		if err != nil {
			return entries, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func (p *printer) writeAll(entries []entry.Entry) error {
	for _, e := range entries {
		if err := p.out.Write(e); err != nil {
			return err
		}
	}
	return p.out.Flush()
}

// whileRead runs a job that streams to standard output and has nothing to clean up. It returns
// early on a signal, although a pager may have the job blocked in a write, and when the pipe
// is closed, although the job may have nothing to write for a long time.
func (a *app) whileRead(ctx context.Context, job func() error) error {
	done := make(chan error, 2)
	go func() { done <- job() }()
	go func() {
		watch := []unix.PollFd{{Fd: int32(a.stdout.Fd())}} // with no events asked for, only a closing wakes it
		for {
			if _, err := unix.Poll(watch, -1); err != unix.EINTR {
				break
			}
		}
		if watch[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			done <- syscall.EPIPE
		}
	}()
	select {
	case err := <-done:
		return a.written(err)
	case <-ctx.Done():
		return ctx.Err()
	}
}
