package pane

import (
	"context"
	"errors"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
)

// Read is an answer from the store that keeps itself up to date.
type Read[T any] struct {
	Value T     // the latest answer, which is to an earlier question until Ready
	Err   error // why there is no Value
	Ready bool

	job        Job
	question   string
	generation uint64
	restUntil  time.Time
}

// Want asks a question, which is named by a text that is not empty. A new question
// cancels the last. The same one is asked again only once the store has changed and
// the last answer is in, and after a rest, so that a busy importer keeps most of the machine.
func (r *Read[T]) Want(env Env, question string, read func(context.Context) (T, error)) {
	generation := env.State().Generation
	switch {
	case question != r.question:
		r.question, r.Ready, r.Err, r.restUntil = question, false, nil, time.Time{}
	case generation == r.generation || r.job.Busy():
		return
	}
	r.generation = generation
	rest := time.Until(r.restUntil)
	r.job.Start(env.Runner, func(ctx context.Context) Reply {
		Sleep(ctx, rest)
		start := time.Now()
		value, err := read(ctx)
		restUntil := time.Now().Add(3 * time.Since(start))
		return func() {
			r.Value, r.Err, r.Ready, r.restUntil = value, nil, true, restUntil
			if err != nil {
				env.Fail(err)
			}
			if !Usable(err) {
				r.Err = err
			}
		}
	})
}

// Current reports that the answer is in, and that the store has not changed since.
func (r *Read[T]) Current(env Env) bool {
	return r.Ready && !r.job.Busy() && r.generation == env.State().Generation
}

// Stop cancels a read that is under way. The next Want starts afresh.
func (r *Read[T]) Stop() {
	r.job.Stop()
	r.question, r.Ready = "", false
}

// Placeholder returns what to show while there is no answer, or nil when there is one.
func (r *Read[T]) Placeholder(size draw.Size) []draw.Line {
	switch {
	case !r.Ready:
		return draw.Notice(size, draw.Muted, "Reading…")
	case r.Err != nil:
		return draw.Notice(size, draw.Danger, "This could not be read", r.Err.Error())
	default:
		return nil
	}
}

// Usable reports whether a result came with err: a damaged shard costs only its own entries.
func Usable(err error) bool {
	var damage *engine.DamageError
	return err == nil || errors.As(err, &damage)
}
