package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Options are the choices made when a store on another host is opened.
type Options struct {
	SSH
	Program  string // shardlog's name or path there; "" is shardlog
	Origin   string // as in [engine.Options]
	ReadOnly bool
}

// Store is a store on another host. Filters, summaries and erasures run there, and only their
// answers travel. It is safe for concurrent use, and all its calls share one connection.
type Store struct {
	address Address
	options Options
	life    context.Context
	end     context.CancelFunc

	dials sync.WaitGroup
	first sync.Once
	tried chan struct{} // closed once the first connection has been made, or has failed

	mutex   sync.Mutex
	live    *http.ClientConn
	failure error // why there is none
	dialing bool
	backoff time.Duration
	retryAt time.Time
}

var (
	_ engine.Inspector = (*Store)(nil)
	_ engine.Eraser    = (*Store)(nil)
)

// Open returns a store without connecting to it. Close it.
func Open(address Address, options Options) *Store {
	s := &Store{address: address, options: options, tried: make(chan struct{})}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// ReadOnly implements [engine.Eraser].
func (s *Store) ReadOnly() bool { return s.options.ReadOnly }

// named says which host a failure is about, unless the store is one of several, whose reader does.
func (s *Store) named(err error) error {
	if !engine.Failed(err) || s.options.Origin != "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.address.Host, err)
}

// State implements [engine.Source].
func (s *Store) State(ctx context.Context) (engine.State, error) {
	return ask[engine.State](ctx, s, callState, none{}, nil)
}

// Entries implements [engine.Source].
func (s *Store) Entries(ctx context.Context, r engine.Request) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		if err := s.entries(ctx, r, yield); err != nil {
			yield(entry.Entry{}, s.named(err))
		}
	}
}

func (s *Store) entries(ctx context.Context, r engine.Request, yield func(entry.Entry, error) bool) error {
	if _, err := r.Tree(); err != nil { // here the error can point at its column
		return store.Invalid(err)
	}
	a, err := send(ctx, s, callEntries, r)
	if err != nil {
		return err
	}
	defer a.body.Close()
	last, count := r.Cursor, 0
	for {
		if err := a.next(); errors.Is(err, io.EOF) {
			return a.outcome.error()
		} else if err != nil {
			return err
		}
		for e, err := range entriesOf(a.data.Bytes(), r.LinesOnly) {
			e.Origin = s.options.Origin
			order := e.Cursor().Compare(last)
			inOrder := last.IsZero() || order != 0 && order > 0 == r.OldestFirst
			if count++; err != nil || !inOrder || count > r.Limit && r.Limit > 0 {
				return errMalformed
			}
			if last = e.Cursor(); !yield(e, nil) {
				return nil
			}
		}
	}
}

// Aggregate implements [engine.Source].
func (s *Store) Aggregate(ctx context.Context, f engine.Filter, specs ...aggregate.Spec) (partials []*aggregate.Partial, err error) {
	defer func() {
		if engine.Failed(err) {
			aggregate.CloseAll(partials)
			partials, err = nil, s.named(err)
		}
	}()
	if _, err := f.Tree(); err != nil {
		return nil, store.Invalid(err)
	}
	a, err := send(ctx, s, callAggregate, aggregateArguments{f, specs})
	if err != nil {
		return nil, err
	}
	defer a.body.Close()
	for _, spec := range specs {
		partial, err := aggregate.New(spec)
		if err != nil {
			return partials, store.Invalid(err)
		}
		partials = append(partials, partial)
		if err := partial.Decode(a); err != nil {
			if a.outcome != nil { // it says why the summary was cut short
				err = engine.JoinErrors(a.outcome.error(), err)
			}
			return partials, err
		}
	}
	return partials, a.end()
}

// Registries implements [engine.Inspector].
func (s *Store) Registries() ([]engine.Registry, error) {
	return ask[[]engine.Registry](s.life, s, callRegistries, none{}, nil)
}

// ShardID implements [engine.Inspector].
func (s *Store) ShardID(name string) (string, error) {
	return ask[string](s.life, s, callShardID, name, nil)
}

// Shard implements [engine.Inspector].
func (s *Store) Shard(ctx context.Context, id string) (engine.ShardDetail, error) {
	return ask[engine.ShardDetail](ctx, s, callShard, id, nil)
}

// Link implements [engine.Eraser].
func (s *Store) Link(ctx context.Context, users []string, known engine.Links) (engine.Links, error) {
	return ask[engine.Links](ctx, s, callLink, linkArguments{users, known}, nil)
}

// Plan implements [engine.Eraser].
func (s *Store) Plan(ctx context.Context, c engine.Change) (engine.Plan, error) {
	plan, err := ask[engine.Plan](ctx, s, callPlan, c, nil)
	plan.Change = c // what is applied is what was asked for, whatever the host sent back
	return plan, err
}

// Apply implements [engine.Eraser].
func (s *Store) Apply(ctx context.Context, plan engine.Plan, progress engine.Progress) (engine.Outcome, error) {
	return ask[engine.Outcome](ctx, s, callApply, plan, progress)
}

// Receipts implements [engine.Eraser].
func (s *Store) Receipts(userID string) ([]engine.Receipt, error) {
	return ask[[]engine.Receipt](s.life, s, callReceipts, userID, nil)
}

// Tombstones implements [engine.Eraser].
func (s *Store) Tombstones(ctx context.Context) ([]engine.Tombstone, error) {
	return ask[[]engine.Tombstone](ctx, s, callTombstones, none{}, nil)
}

// Verify implements [engine.Eraser].
func (s *Store) Verify(ctx context.Context, people []engine.Person) (engine.Verification, error) {
	return ask[engine.Verification](ctx, s, callVerify, people, nil)
}

// Now returns this machine's time.
func (s *Store) Now() time.Time { return time.Now() }

// Policy is [engine.Store.Policy].
func (s *Store) Policy() ([]byte, error) { return ask[[]byte](s.life, s, callPolicy, none{}, nil) }

// UpdatePolicy is [engine.Store.UpdatePolicy]. It calls update again if somebody else came between.
func (s *Store) UpdatePolicy(ctx context.Context, update func(old []byte) ([]byte, error)) error {
	for {
		var swap swapArguments
		var err error
		if swap.Old, err = s.Policy(); err != nil {
			return err
		}
		if swap.New, err = update(swap.Old); err != nil {
			return err
		}
		if _, err = ask[none](ctx, s, callSwapPolicy, swap, nil); !errors.Is(err, engine.ErrConflict) {
			return err
		}
	}
}
