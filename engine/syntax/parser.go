// Package syntax reads a record in whichever syntax it is written: it splits it into a shape
// and values, and finds its time, level, message, user and client address.
package syntax

import (
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
)

// Options are what a user may say about a log. The zero value goes by content and the usual names.
type Options struct {
	Names Names
	Zone  *time.Location // of times that name none; the machine's when nil
}

// Parsed is a record, and what it says of itself.
type Parsed struct {
	record.Record
	Level       entry.Level
	Nanos       int64
	HasTime     bool  // it may hold without a time slot, for a timestamp at the start of a Text value
	AssumedZone bool  // the time named no zone
	UnreadTime  int32 // without HasTime: the slot of a string that is named as the time, but is in no known form

	leaf *leaf // where the finder keeps what it knows of the shape
}

// Parser serves one goroutine, and is faster for the shapes that it has seen.
type Parser struct {
	splitter splitter
	finder   *finder
}

// NewParser returns a parser.
func NewParser(o Options) *Parser { return &Parser{finder: newFinder(o.Names, o.Zone)} }

// Parse returns a result that is valid until the next call, but for its Shape, which is valid
// for ever. Only the limits cause an error.
func (p *Parser) Parse(line []byte) (*Parsed, error) {
	parsed, err := p.splitter.split(line)
	if err == nil {
		p.finder.find(parsed)
	}
	return parsed, err
}
