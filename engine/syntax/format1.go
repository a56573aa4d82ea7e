package syntax

import "github.com/shardlog/shardlog/engine/record"

// Format1 splits lines exactly as the releases that wrote storage format 1 did. Their active
// parts hold a line and the numbers of its slots, which only that split can explain.
// The zero value is ready, for one goroutine.
type Format1 struct{ splitter splitter }

// Split returns a record without roles, which is valid until the next call.
func (f *Format1) Split(line []byte) (*record.Record, error) {
	parsed, err := f.splitter.split(line)
	if err != nil {
		return nil, err
	}
	return &parsed.Record, nil
}
