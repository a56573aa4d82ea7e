package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/syntax"
)

// parsers keep the shapes that they have learned from one Append to the next.
var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.Options{Zone: time.UTC}) }}

// Append parses lines and commits them.
func (s *Ingester) Append(ctx context.Context, instance string, lines ...[]byte) error {
	w, err := s.NewWriter(instance)
	if err != nil {
		return err
	}
	parser := parsers.Get().(*syntax.Parser)
	var batch Batch
	now := s.Now().UnixNano()
	for i, line := range lines {
		if cut, ended := bytes.CutSuffix(line, []byte("\n")); ended {
			line = bytes.TrimSuffix(cut, []byte("\r"))
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if bytes.IndexByte(line, '\n') >= 0 {
			return store.Invalid(fmt.Errorf("line %d holds a newline; write each line as an entry of its own", i+1))
		}
		r, err := parser.Parse(line)
		if err != nil {
			return store.Invalid(errors.Join(fmt.Errorf("line %d cannot be stored, so none was", i+1), err))
		}
		if !r.HasTime {
			r.Nanos = now
		}
		batch.Add(&r.Record, r.Level, r.Nanos, "")
	}
	parsers.Put(parser)
	w.Write(&batch)
	return w.Commit(ctx)
}
