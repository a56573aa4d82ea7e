package engine

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
)

// Source is somewhere that entries are read from: a [Store], a store on another host, a cluster, or several
// of those as one. It is safe for concurrent use. enginetest.TestSource holds every Source to the same behaviour.
//
// Each method may return a usable result together with a [*PartialError].
type Source interface {
	// State is cheap enough to poll.
	State(ctx context.Context) (State, error)
	// Entries streams the matches in the order of their cursors. An error is the last thing that it yields.
	Entries(ctx context.Context, r Request) iter.Seq2[entry.Entry, error]
	// Aggregate returns a Partial for each of the specs, over the same matches. The caller closes them.
	Aggregate(ctx context.Context, f Filter, specs ...aggregate.Spec) ([]*aggregate.Partial, error)
}

// Inspector is a Source whose shards can be looked into.
type Inspector interface {
	Source
	Registries() ([]Registry, error)
	ShardID(name string) (string, error)
	Shard(ctx context.Context, id string) (ShardDetail, error)
}

// ViewKeeper is a Source that keeps saved views, marks and the history of queries.
type ViewKeeper interface {
	Source
	Cache() *cache.Cache
}

var (
	_ Inspector  = (*Store)(nil)
	_ ViewKeeper = (*Store)(nil)
)

// Watermark stands for all that a source had stored at some moment. Only that source can read it.
type Watermark = query.Watermark

// State is a source's totals at one moment.
type State struct {
	Generation     uint64    // rises with every commit
	Watermark      Watermark // never ""; see Filter.After and Filter.Through
	LastID         uint64    // of a single store
	Count          int64
	Bytes          int64     // of the shards on disk
	Oldest, Newest time.Time // zero when there is no entry
	Instances      []string
}

// Pin returns a filter that leaves out what is stored from now on, so that several reads agree.
func Pin(ctx context.Context, source Source, f Filter) (Filter, error) {
	if f.Through != "" {
		return f, nil
	}
	state, err := source.State(ctx)
	f.Through = state.Watermark
	return f, err
}

// Count returns how many entries match.
func Count(ctx context.Context, source Source, f Filter) (int64, error) {
	return summarize(ctx, source, f, aggregate.Spec{}, total)
}

// Count is [Count] on the store.
func (s *Store) Count(ctx context.Context, f Filter) (int64, error) { return Count(ctx, s, f) }

func total(partial *aggregate.Partial) (count int64, _ error) {
	for g, err := range partial.Groups() {
		if err != nil {
			return 0, err
		}
		count += g.Count
	}
	return count, nil
}

// summarize runs one aggregation, and has finish make the result of it.
func summarize[Result any](ctx context.Context, source Source, f Filter, spec aggregate.Spec,
	finish func(*aggregate.Partial) (Result, error),
) (result Result, _ error) {
	partials, readErr := source.Aggregate(ctx, f, spec)
	if Failed(readErr) {
		return result, readErr
	}
	defer aggregate.CloseAll(partials)
	result, err := finish(partials[0])
	return result, JoinErrors(err, readErr)
}

func firstEntry(ctx context.Context, source Source, r Request) (first entry.Entry, found bool, _ error) {
	r.Limit = 1
	for e, err := range source.Entries(ctx, r) {
		if err != nil {
			return first, found, err
		}
		first, found = e, true
	}
	return first, found, nil
}

// together runs reads at the same time, so that a distant source costs one round trip for them all.
func together(reads ...func() error) error {
	errs := make([]error, len(reads))
	var running sync.WaitGroup
	for i, read := range reads {
		running.Go(func() { errs[i] = read() })
	}
	running.Wait()
	return JoinErrors(errs...)
}
