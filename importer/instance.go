package importer

import (
	"errors"
	"math"
	"time"

	"github.com/shardlog/shardlog/engine"
)

// An instance shows the checkpoints what a feed has stored.
type instance struct{ *feed }

func (in instance) Settle() { in.sync() }

func (in instance) Lines(oldest, newest int64, visit func(source string, line []byte)) error {
	if in.store == nil {
		return nil
	}
	request := engine.Request{OldestFirst: true, LinesOnly: true}
	request.Instance = in.Instance
	if oldest > math.MinInt64 {
		request.Since = time.Unix(0, oldest)
	}
	if newest < math.MaxInt64 {
		request.Until = time.Unix(0, newest+1)
	}
	for e, err := range in.store.Entries(in.ctx, request) {
		switch {
		case err == nil:
			visit(e.Source, e.Line)
		case !errors.As(err, new(*engine.DamageError)): // what a damaged shard held is better imported again
			return storeError{err}
		}
	}
	return nil
}

// storeError tells a failure of the store from one of the file that was being read.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }
