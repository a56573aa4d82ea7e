package stage

import (
	"context"
	"math"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
)

// input is the entries that reach the first stage. It keeps aside what the source says is missing,
// so that a head, which stops reading early, cannot hide that.
type input struct {
	run
	missing   error
	stoppedAt time.Time // of the last entry that was read, if a stage wanted no more
}

// stream reads no more than the stages can use.
func (in *input) stream(ctx context.Context, stages []query.Stage) entries {
	return func(yield func(entry.Entry, error) bool) {
		in.missing, in.stoppedAt = nil, time.Time{}
		request := in.request
		request.Limit = wanted(stages)
		requests := []engine.Request{request}
		if len(stages) > 1 {
			requests[0].Filter = narrowedByWhere(request.Filter, stages[0], stages[1])
		}
		if sort, ok := stages[0].(*query.Sort); ok {
			var err error
			if requests, err = in.contenders(ctx, sort, wanted(stages[1:])); err != nil {
				yield(entry.Entry{}, err)
				return
			}
		}
		for _, r := range requests {
			if !in.read(ctx, r, yield) {
				return
			}
		}
	}
}

// narrowedByWhere spares the source the entries that an extract cannot fit, if the where after it would drop them all.
func narrowedByWhere(f engine.Filter, first, second query.Stage) engine.Filter {
	extract, isExtract := first.(*query.Extract)
	where, isWhere := second.(*query.Where)
	if !isExtract || !isWhere || extract.Candidates().Op != query.Match {
		return f
	}
	// An entry that the extract leaves alone passes the where just when it would do so as it is stored.
	if narrowed := f.And(query.Any(extract.Candidates(), where.Filter)); len(narrowed.Query) <= query.MaxBytes/2 {
		return narrowed
	}
	return f
}

func (in *input) read(ctx context.Context, r engine.Request, yield func(entry.Entry, error) bool) (more bool) {
	for e, err := range in.source.Entries(ctx, r) {
		switch {
		case engine.IsPartial(err):
			in.missing = engine.JoinErrors(in.missing, err)
		case !yield(e, err) || err != nil:
			if err == nil {
				in.stoppedAt = e.Time()
			}
			return false
		}
	}
	return true
}

// withMissing ends a stream by naming what was missing from the part of the input that it went by.
func (in *input) withMissing(ctx context.Context, stream entries) entries {
	return func(yield func(entry.Entry, error) bool) {
		for e, err := range stream {
			if !yield(e, err) || err != nil {
				return
			}
		}
		if f := in.request.Filter; !in.stoppedAt.IsZero() {
			// Only a read that comes to its end says what it lacked.
			from, to := in.stoppedAt, f.Until
			if cursor := in.request.Cursor; !cursor.IsZero() {
				to = time.Unix(0, cursor.Nanos).Add(1)
			}
			if in.request.OldestFirst {
				from, to = f.Since, in.stoppedAt.Add(1)
				if cursor := in.request.Cursor; !cursor.IsZero() {
					from = time.Unix(0, cursor.Nanos)
				}
			}
			f.Since, f.Until = from, to
			_, err := engine.Count(ctx, in.source, f)
			in.missing = engine.JoinErrors(in.missing, err)
		}
		if in.missing != nil {
			yield(entry.Entry{}, in.missing)
		}
	}
}

// contenders returns reads that hold every entry which could be among the first of a sort. Where its first key
// is a field of numbers, the source finds from that column alone which number is needed to get so far.
func (in *input) contenders(ctx context.Context, sort *query.Sort, count int) ([]engine.Request, error) {
	const manyTies = 32
	key, all := sort.By[0], []engine.Request{in.request}
	if count == 0 || count+manyTies > aggregate.MaxRank || key.Field.Path == "" {
		return all, nil
	}
	function, beyond := aggregate.Least, "<"
	if key.Descending {
		function, beyond = aggregate.Greatest, ">"
	}
	name := key.Field.String()
	partials, err := in.source.Aggregate(ctx, in.request.Filter, aggregate.Spec{Measures: []aggregate.Measure{
		{Func: function, Field: name, Rank: count}, {Func: function, Field: name, Rank: count + manyTies},
	}})
	if engine.Failed(err) {
		return nil, err
	}
	defer aggregate.CloseAll(partials)
	in.missing = err
	for g, err := range partials[0].Groups() {
		// Above 2^53, numbers that sort as equal may compare as different.
		if err != nil || !(math.Abs(g.Values[0]) < 1<<53) {
			return all, err
		}
		bound, r := g.Values[0], in.request
		if r.Filter = r.And(query.Compare(key.Field, beyond+"=", bound)); len(sort.By) > 1 || g.Values[1] != bound {
			return []engine.Request{r}, nil
		}
		// So many have just that number that the first of them will do.
		better, tied := in.request, r
		better.Filter = better.And(query.Compare(key.Field, beyond, bound))
		tied.Filter, tied.Limit = tied.And(query.Negate(query.Compare(key.Field, beyond, bound))), count
		return []engine.Request{better, tied}, nil
	}
	return all, nil
}
