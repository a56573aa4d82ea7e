package importer

import (
	"iter"
	"math"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/importer/internal/checkpoint"
)

// An instance shows the checkpoints what a feed has stored.
type instance struct{ *feed }

func (in instance) Settle() { in.sync() }

func (in instance) Entries(source string, oldest, newest int64) iter.Seq2[entry.Entry, error] {
	request := engine.Request{OldestFirst: true, LinesOnly: true}
	request.Instance = in.Instance
	if source != checkpoint.AnySource {
		request.Filter = request.And(query.Equals(query.Field{Role: query.Source}, source))
	}
	if oldest > math.MinInt64 {
		request.Since = time.Unix(0, oldest)
	}
	if newest < math.MaxInt64 {
		request.Until = time.Unix(0, newest+1)
	}
	return func(yield func(entry.Entry, error) bool) {
		if in.store == nil {
			return
		}
		for e, err := range in.store.Entries(in.ctx, request) {
			if engine.Failed(err) {
				yield(e, storeError{err})
				return
			}
			if err == nil && !yield(e, nil) { // what a damaged shard held is better imported again
				return
			}
		}
	}
}

// storeError tells a failure of the store from one of the file that was being read.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }
