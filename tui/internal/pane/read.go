package pane

import (
	"context"
	"errors"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
)

// Read is an answer from the source that keeps itself up to date.
type Read[T any] struct {
	Value T     // the latest answer, which is to an earlier question until Ready
	Err   error // why there is no Value
	Ready bool

	job        Job
	question   string
	generation uint64
	trouble    Trouble
	restUntil  time.Time
}

// Want asks a question, which is named by a text that is not empty. A new question cancels the last. The same
// one is asked again only once the last answer is in, and the store has changed or that answer is worth another
// try. Even then it rests first, so that a busy importer keeps most of the machine.
func (r *Read[T]) Want(env Env, question string, read func(context.Context) (T, error)) {
	generation := env.State().Generation
	if question != r.question {
		r.question, r.Ready, r.Err, r.trouble, r.restUntil = question, false, nil, Trouble{}, time.Time{}
	} else if due := r.trouble.Report(env); r.job.Busy() || generation == r.generation && !due {
		return
	}
	r.generation = generation
	rest := time.Until(r.restUntil)
	r.job.Start(env.Runner, func(ctx context.Context) Reply {
		Sleep(ctx, rest)
		start := time.Now()
		value, err := read(ctx)
		restUntil := time.Now().Add(min(3*time.Since(start), longestRest))
		return func() {
			r.trouble.Set(env, err)
			r.restUntil = restUntil
			switch {
			case Usable(err):
				r.Value, r.Err, r.Ready = value, nil, true
			case !r.Ready || r.Err != nil || !MayPass(err): // else the last answer is better than none
				r.Value, r.Err, r.Ready = value, err, true
			}
		}
	})
}

// longestRest keeps a read that ran into a timeout from putting off the next for long.
const longestRest = 10 * time.Second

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

// Usable reports whether a result came with err: a damaged shard or a missing host costs only its own entries.
func Usable(err error) bool { return !engine.Failed(err) }

// MayPass reports whether the same read may succeed later with no change to the store, as when a host comes back.
func MayPass(err error) bool {
	if partial, ok := errors.AsType[*engine.PartialError](err); ok {
		return len(partial.Hosts) > 0
	}
	return err != nil && !errors.Is(err, engine.ErrInvalid)
}

// Trouble is what went wrong with the latest of a series of reads. The zero Trouble is none.
type Trouble struct {
	err     error
	attempt int
}

// Set takes in a read's error, which may be nil. It tells the user, unless the read before failed in the same way.
func (t *Trouble) Set(host Host, err error) {
	if err != nil && (t.err == nil || t.err.Error() != err.Error()) {
		host.Fail(err)
	}
	t.err, t.attempt = err, host.Attempt()
}

// Report keeps the trouble in sight until the next event, and returns whether it is time to try again.
func (t *Trouble) Report(host Host) (due bool) {
	if t.err != nil {
		host.Lacks(t.err)
	}
	return MayPass(t.err) && t.attempt != host.Attempt()
}
