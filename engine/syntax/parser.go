// Package syntax reads a record in whichever syntax it is written: it splits it into a shape
// and values, and finds its time, level, message, user and client address.
package syntax

import (
	"cmp"
	"time"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/object"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
	"github.com/shardlog/shardlog/engine/when"
)

// Names overrides the usual names of the roles. A role whose name is set is looked for under that path alone.
type Names = role.Names

// Options are what a user may say about a log. The zero value goes by content and the usual names.
type Options struct {
	Names      Names
	Zone       *time.Location // of times that name none; the machine's when nil
	TimeFormat *when.Format   // tried before the usual forms of a time
}

// Parsed is a record, and what it says of itself.
type Parsed struct {
	record.Record
	role.Facts
}

// Parser serves one goroutine, and is faster for the shapes that it has seen.
type Parser struct {
	parsed  Parsed
	objects object.Splitter
	finder  *role.Finder
}

// NewParser returns a parser.
func NewParser(o Options) *Parser {
	return &Parser{finder: role.NewFinder(o.Names, when.Reader{Zone: cmp.Or(o.Zone, time.Local), Format: o.TimeFormat})}
}

// Parse returns a result that is valid until the next call, but for its Shape, which is valid
// for ever. Only the limits cause an error.
func (p *Parser) Parse(line []byte) (*Parsed, error) {
	r := &p.parsed
	memo, err := p.objects.Split(line, &r.Record)
	if err != nil {
		return nil, err
	}
	r.Roles, r.Facts = record.NoRoles(), role.NoFacts()
	if memo == nil {
		splitPlain(&r.Record)
		p.finder.FindInText(&r.Record, &r.Facts)
	} else {
		p.finder.Find(&r.Record, memo, &r.Facts)
	}
	return r, nil
}
