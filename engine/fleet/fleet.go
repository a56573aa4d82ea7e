// Package fleet reads and erases several stores as one: local ones, hosts behind ssh and clusters.
//
// Every call goes to all of them at once, so it takes as long as the slowest. A store that fails
// is left out of the result and named in an [engine.PartialError]; only when all fail is there no result.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// Member is one of a fleet's stores. Its Source must have been opened with that Origin.
type Member struct {
	Origin string
	Source engine.Source
	Err    error // why the store is left out of every call, as when it could not be opened
}

// Fleet is safe for concurrent use.
type Fleet struct{ members []Member }

var _ engine.Source = (*Fleet)(nil)

// New returns the members as one. Their origins must differ.
func New(members ...Member) *Fleet { return &Fleet{members} }

// Members returns the stores, for what each keeps on its own, such as retention rules.
func (f *Fleet) Members() []Member { return f.members }

// Without returns the fleet with the hosts that an error names left out, even if they answer again.
func (f *Fleet) Without(err error) *Fleet {
	members := slices.Clone(f.members)
	if partial, ok := errors.AsType[*engine.PartialError](err); ok {
		for _, host := range partial.Hosts {
			if i := slices.IndexFunc(members, func(m Member) bool { return m.Origin == host.Origin }); i >= 0 {
				members[i].Err = errors.New(host.Problem)
			}
		}
	}
	return New(members...)
}

// each calls ask for every member at once, and then use for each usable answer, one at a time and in the members' order.
func each[Answer any](f *Fleet, ask func(Member) (Answer, error), use func(Member, Answer)) error {
	answers, errs := make([]Answer, len(f.members)), make([]error, len(f.members))
	done := make([]sync.WaitGroup, len(f.members))
	for i, m := range f.members {
		if errs[i] = m.Err; m.Err == nil {
			done[i].Go(func() { answers[i], errs[i] = ask(m) })
		}
	}
	for i, m := range f.members {
		if done[i].Wait(); !engine.Failed(errs[i]) {
			use(m, answers[i])
		}
	}
	return f.verdict(errs)
}

// verdict turns the members' errors into that of the whole.
func (f *Fleet) verdict(errs []error) error {
	named, answered := slices.Clone(errs), false
	for i, err := range errs {
		switch {
		case !engine.Failed(err):
			answered = true
		case errors.Is(err, engine.ErrInvalid), errors.Is(err, context.Canceled):
			return err // no other store would do better
		default:
			named[i] = &engine.PartialError{Hosts: []engine.MissingHost{{Origin: f.members[i].Origin, Problem: err.Error()}}}
		}
	}
	if answered {
		return engine.JoinErrors(named...)
	}
	for i, err := range errs {
		named[i] = fmt.Errorf("%s: %w", f.members[i].Origin, err)
	}
	return errors.Join(named...)
}

// State implements [engine.Source].
func (f *Fleet) State(ctx context.Context) (all engine.State, _ error) {
	watermarks := map[string]engine.Watermark{}
	err := each(f, func(m Member) (engine.State, error) { return m.Source.State(ctx) }, func(m Member, s engine.State) {
		watermarks[m.Origin] = s.Watermark
		all.Generation += s.Generation
		all.Count += s.Count
		all.Bytes += s.Bytes
		all.Instances = append(all.Instances, s.Instances...)
		if !s.Oldest.IsZero() && (all.Oldest.IsZero() || s.Oldest.Before(all.Oldest)) {
			all.Oldest = s.Oldest
		}
		if s.Newest.After(all.Newest) {
			all.Newest = s.Newest
		}
	})
	slices.Sort(all.Instances)
	all.Instances, all.Watermark = slices.Compact(all.Instances), query.JoinWatermarks(watermarks)
	return all, err
}

var errUnpinned = errors.New("it did not answer when this read began")

// filterFor gives a member its own share of a filter's watermarks.
func filterFor(m Member, f engine.Filter) (engine.Filter, error) {
	if m.Err != nil {
		return f, m.Err
	}
	pinned := f.Through != ""
	after, afterErr := f.After.ByOrigin()
	through, throughErr := f.Through.ByOrigin()
	if err := errors.Join(afterErr, throughErr); err != nil {
		return f, store.Invalid(err)
	}
	if f.After, f.Through = after[m.Origin], through[m.Origin]; pinned && f.Through == "" {
		return f, errUnpinned
	}
	return f, nil
}

// Aggregate implements [engine.Source].
func (f *Fleet) Aggregate(ctx context.Context, filter engine.Filter, specs ...aggregate.Spec) (all []*aggregate.Partial, _ error) {
	var mergeErr error
	err := each(f, func(m Member) ([]*aggregate.Partial, error) {
		own, err := filterFor(m, filter)
		if err != nil {
			return nil, err
		}
		return m.Source.Aggregate(ctx, own, specs...)
	}, func(_ Member, partials []*aggregate.Partial) {
		if all == nil {
			all = partials
			return
		}
		for i, partial := range partials {
			mergeErr = errors.Join(mergeErr, all[i].Merge(partial))
		}
	})
	if err = engine.JoinErrors(mergeErr, err); engine.Failed(err) {
		aggregate.CloseAll(all)
		return nil, err
	}
	return all, err
}
