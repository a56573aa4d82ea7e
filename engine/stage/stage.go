// Package stage runs the stages of a query over any source: FILTER | extract | where | stats | sort | head.
//
// A query with stats gives [Rows], and any other gives [Entries]. What the source can do from its
// columns is left to it: the filter, a stats with the extracts and wheres before it, and finding the bound for sort | head.
package stage

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// entries is a stream, of which an error is the last thing.
type entries = iter.Seq2[entry.Entry, error]

// Over returns a source that also takes queries with stages, as long as those give entries.
// So a pipeline can be paged, followed and summarised like any other query.
func Over(source engine.Source) engine.Source { return staged{source} }

type staged struct{ engine.Source }

func (s staged) Entries(ctx context.Context, r engine.Request) iter.Seq2[entry.Entry, error] {
	return Entries(ctx, s.Source, r)
}

func (s staged) Aggregate(ctx context.Context, f engine.Filter, specs ...aggregate.Spec) ([]*aggregate.Partial, error) {
	run, err := prepareEntries(s.Source, engine.Request{Filter: f})
	if err != nil {
		return nil, err
	}
	return run.aggregate(ctx, specs...)
}

// Entries streams what a query with stages gives, or one without. The request's order is that in which
// entries reach the first stage, and its limit and cursor apply after the last.
func Entries(ctx context.Context, source engine.Source, r engine.Request) iter.Seq2[entry.Entry, error] {
	run, err := prepareEntries(source, r)
	if err != nil {
		return func(yield func(entry.Entry, error) bool) { yield(entry.Entry{}, err) }
	}
	return run.entries(ctx)
}

// run is a request whose query is a filter alone, and the stages that follow it.
type run struct {
	source  engine.Source
	request engine.Request
	stages  []query.Stage
}

func prepare(source engine.Source, r engine.Request) (run, error) {
	pipeline, err := query.ParsePipeline(r.Query)
	if err != nil {
		return run{}, store.Invalid(err)
	}
	filter, stages := pipeline.Filter, pipeline.Stages
	for ; len(stages) > 0; stages = stages[1:] { // the source itself can filter, and sort by time
		if where, ok := stages[0].(*query.Where); ok {
			filter = query.All(filter, where.Filter)
		} else if sort, ok := stages[0].(*query.Sort); ok && sort.By[0].Field == (query.Field{}) {
			r.OldestFirst = !sort.By[0].Descending
		} else {
			break
		}
	}
	if len(pipeline.Stages) > 0 {
		r.Query = filter.String()
	}
	return run{source, r, stages}, nil
}

func prepareEntries(source engine.Source, r engine.Request) (run, error) {
	prepared, err := prepare(source, r)
	if slices.ContainsFunc(prepared.stages, is[*query.Stats]) {
		err = store.Invalid(errors.New("stats gives rows, and this needs entries; leave that stage out"))
	}
	return prepared, err
}

func is[Kind query.Stage](stage query.Stage) bool {
	_, ok := stage.(Kind)
	return ok
}

// needsOthers reports a stage whose result for one entry depends on the other entries.
func needsOthers(stage query.Stage) bool { return is[*query.Sort](stage) || is[*query.Head](stage) }

func (r run) entries(ctx context.Context) entries {
	if len(r.stages) == 0 {
		return r.source.Entries(ctx, r.request)
	}
	stages, limit, resume := r.stages, r.request.Limit, r.request.Cursor
	r.request.Limit, r.request.LinesOnly, r.request.PlacesOnly = 0, false, false
	if slices.ContainsFunc(stages, needsOthers) {
		r.request.Cursor = entry.Cursor{}
	} else {
		resume = entry.Cursor{}
	}
	if limit > 0 && resume.IsZero() {
		stages, limit = append(slices.Clone(stages), &query.Head{Count: limit}), 0
	}
	input := &input{run: r}
	stream := input.stream(ctx, stages)
	for i, stage := range stages {
		switch stage := stage.(type) {
		case *query.Extract:
			stream = extract(stream, stage)
		case *query.Where:
			stream = where(stream, stage.Filter.Batched())
		case *query.Sort:
			stream = sortEntries(stream, stage, wanted(stages[i+1:]))
		case *query.Head:
			if i > 0 { // the source has applied the first as its limit
				stream = head(stream, stage.Count)
			}
		}
	}
	if !resume.IsZero() {
		stream = after(stream, resume)
	}
	if limit > 0 {
		stream = head(stream, limit)
	}
	return input.withMissing(ctx, stream)
}

// wanted returns how many of the entries or rows before some stages can reach their end, or 0 for all.
func wanted(stages []query.Stage) (count int) {
	for _, stage := range stages {
		if head, ok := stage.(*query.Head); ok && (count == 0 || head.Count < count) {
			count = head.Count
		} else if !ok && !is[*query.Extract](stage) {
			break
		}
	}
	return count
}

func (r run) aggregate(ctx context.Context, specs ...aggregate.Spec) ([]*aggregate.Partial, error) {
	if len(r.stages) == 0 {
		return r.source.Aggregate(ctx, r.request.Filter, specs...)
	}
	if !slices.ContainsFunc(r.stages, func(stage query.Stage) bool { return !aggregate.Runs(stage) }) && !slices.ContainsFunc(specs, listsFields) {
		specs = slices.Clone(specs)
		for i := range specs {
			specs[i].Stages = (&query.Pipeline{Filter: query.All(), Stages: r.stages}).String() + " " + specs[i].Stages
		}
		return r.source.Aggregate(ctx, r.request.Filter, specs...)
	}
	r.request.Limit, r.request.Cursor = 0, entry.Cursor{}
	return aggregateEntries(r.entries(ctx), specs...)
}

// listsFields reports a spec that groups by the names of fields, among which a source would not count the extracted ones.
func listsFields(spec aggregate.Spec) bool {
	return slices.ContainsFunc(spec.Keys, func(key aggregate.Key) bool { return key.Kind == aggregate.FieldName })
}

func aggregateEntries(stream entries, specs ...aggregate.Spec) (partials []*aggregate.Partial, err error) {
	defer func() {
		if engine.Failed(err) {
			aggregate.CloseAll(partials)
			partials = nil
		}
	}()
	for _, spec := range specs {
		partial, err := aggregate.New(spec)
		if err != nil {
			return partials, store.Invalid(err)
		}
		partials = append(partials, partial)
	}
	for batch, err := range batches(stream) {
		for i := 0; err == nil && i < len(partials); i++ {
			err = partials[i].AddEntries(batch)
		}
		if err != nil {
			return partials, err
		}
	}
	return partials, nil
}

// batches gathers entries for the evaluator, which works on many at once. A batch is valid until the next.
// The first are small, so that a head does not wait for entries that it will not need.
func batches(stream entries) iter.Seq2[[]entry.Entry, error] {
	const first, most, mostBytes = 64, 2048, block.FullBytes
	return func(yield func([]entry.Entry, error) bool) {
		var batch []entry.Entry
		var bytes int64
		var err error
		size := first
		for e, readErr := range stream {
			if err = readErr; err != nil {
				break
			}
			if batch, bytes = append(batch, e), bytes+read.SizeOf(&e); len(batch) < size && bytes < mostBytes {
				continue
			}
			if !yield(batch, nil) {
				return
			}
			batch, bytes, size = batch[:0], 0, min(2*size, most)
		}
		if (len(batch) == 0 || yield(batch, nil)) && err != nil {
			yield(nil, err)
		}
	}
}

func where(stream entries, filter *query.Node) entries {
	return func(yield func(entry.Entry, error) bool) {
		for batch, err := range batches(stream) {
			var matches block.Rows
			if err == nil {
				matches, err = block.MatchEntries(batch, filter, block.Unbounded())
			}
			if err != nil {
				yield(entry.Entry{}, err)
				return
			}
			for i := range matches.All() {
				if !yield(batch[i], nil) {
					return
				}
			}
		}
	}
}

func head(stream entries, count int) entries {
	return func(yield func(entry.Entry, error) bool) {
		left := count
		for e, err := range stream {
			if left--; !yield(e, err) || left == 0 {
				return
			}
		}
	}
}

// after skips the entries up to the one at a cursor.
func after(stream entries, cursor entry.Cursor) entries {
	return func(yield func(entry.Entry, error) bool) {
		passed := false
		for e, err := range stream {
			if (passed || err != nil) && !yield(e, err) || engine.Failed(err) {
				return
			}
			passed = passed || e.Cursor() == cursor
		}
		if !passed {
			yield(entry.Entry{}, store.Invalid(errors.New("the cursor's entry is no longer in the result of sort or head; start again without it")))
		}
	}
}
