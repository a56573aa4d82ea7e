package syntax

import (
	"sync"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/object"
)

// Limits on a record.
const (
	MaxLineBytes = object.MaxLineBytes
	MaxDepth     = object.MaxDepth // objects and arrays within each other
)

// The errors of [Parser.Parse].
var (
	ErrTooLong = object.ErrTooLong
	ErrTooDeep = object.ErrTooDeep
	ErrTooWide = object.ErrTooWide
)

// NonFinite reports whether a Literal is NaN, Infinity or -Infinity.
func NonFinite(literal []byte) bool { return object.NonFinite(literal) }

// DropStrayCommas removes, in place, each comma of an object that only a closing bracket follows.
func DropStrayCommas(text []byte) []byte { return object.DropStrayCommas(text) }

type objectTester struct {
	splitter object.Splitter
	record   record.Record
}

var objectTesters = sync.Pool{New: func() any { return new(objectTester) }}

// IsObject reports whether a line is one object, with no prefix. It is safe for concurrent use.
func IsObject(line []byte) bool {
	if object.Start(line) != 0 {
		return false
	}
	t := objectTesters.Get().(*objectTester)
	defer objectTesters.Put(t)
	memo, _ := t.splitter.Split(line, &t.record, false)
	return memo != nil
}
