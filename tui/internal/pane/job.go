package pane

import (
	"context"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// Reply is the end of a piece of background work. The root calls it, so it may touch any model.
type Reply func()

// Runner does work off the update loop, and relays the replies to it.
type Runner struct {
	ctx     context.Context
	replies chan Reply
	workers sync.WaitGroup
	pending int // work whose reply has not run yet
}

// NewRunner returns a runner whose work ends with ctx.
func NewRunner(ctx context.Context) *Runner { return &Runner{ctx: ctx, replies: make(chan Reply)} }

// Context is that of all the work.
func (r *Runner) Context() context.Context { return r.ctx }

// Next is the command that waits for a reply.
func (r *Runner) Next() tea.Msg {
	select {
	case reply := <-r.replies:
		return reply
	case <-r.ctx.Done():
		return nil
	}
}

// Post hands a reply to the update loop. It must be called from off the loop.
func (r *Runner) Post(reply Reply) {
	select {
	case r.replies <- reply:
	case <-r.ctx.Done():
	}
}

// Go starts work that no newer request replaces.
func (r *Runner) Go(work func(context.Context) Reply) {
	r.pending++
	r.workers.Go(func() {
		reply := work(r.ctx)
		r.Post(func() {
			r.pending--
			reply()
		})
	})
}

// Idle reports that no reply is owed.
func (r *Runner) Idle() bool { return r.pending == 0 }

// Wait returns when all work has ended, which it does soon after the context.
func (r *Runner) Wait() { r.workers.Wait() }

// Job is a slot for one piece of work at a time. The zero Job is idle.
type Job struct{ cancel context.CancelFunc }

// Start cancels the job's last work, whose reply is then dropped, and starts this.
// The work runs off the update loop and so must not touch a model; its reply may.
func (j *Job) Start(r *Runner, work func(context.Context) Reply) {
	j.Stop()
	ctx, cancel := context.WithCancel(r.ctx)
	j.cancel = cancel
	r.Go(func(context.Context) Reply {
		reply := work(ctx)
		return func() {
			if ctx.Err() == nil {
				j.Stop()
				reply()
			}
		}
	})
}

// Stop cancels the work, if there is any.
func (j *Job) Stop() {
	if j.cancel != nil {
		j.cancel()
		j.cancel = nil
	}
}

// Busy reports that a reply is awaited.
func (j *Job) Busy() bool { return j.cancel != nil }

// Sleep waits, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return ctx.Err() == nil
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Meter holds how far a long job has come.
type Meter struct{ Done, Total int64 }

// Watch returns a function for the job to report to. It passes on ten reports a second at most.
func (m *Meter) Watch(r *Runner) func(done, total int64) {
	*m = Meter{}
	last := time.Now()
	return func(done, total int64) {
		if time.Since(last) >= 100*time.Millisecond {
			last = time.Now()
			r.Post(func() { *m = Meter{done, total} })
		}
	}
}
