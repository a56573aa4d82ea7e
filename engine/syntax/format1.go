package syntax

import (
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/object"
)

// Format1 splits lines exactly as the releases that wrote storage format 1 did. Their active
// parts hold a line and the numbers of its slots, which only that split can explain.
// The zero value is ready, for one goroutine.
type Format1 struct {
	objects object.Splitter
	record  record.Record
}

// Split returns a record without roles, which is valid until the next call.
func (f *Format1) Split(line []byte) (*record.Record, error) {
	f.objects.Format1 = true
	memo, err := f.objects.Split(line, &f.record, false)
	if err != nil {
		return nil, err
	}
	if memo == nil {
		splitPlain(&f.record)
	}
	return &f.record, nil
}
