// Package syntax reads a record in whichever syntax it is written: it splits it into a shape
// and values, and finds its time, level, message, user and client address.
//
// A record is read from the outside in: its further lines, a container's envelope, colours, an object
// at its end, and then the text itself. Each part is split alone, and the parts are combined.
// The result depends on the record and the options, and never on the records before it.
package syntax

import (
	"bytes"
	"cmp"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/capture"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/access"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/envelope"
	"github.com/shardlog/shardlog/engine/syntax/internal/general"
	"github.com/shardlog/shardlog/engine/syntax/internal/klog"
	"github.com/shardlog/shardlog/engine/syntax/internal/logfmt"
	"github.com/shardlog/shardlog/engine/syntax/internal/object"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
	"github.com/shardlog/shardlog/engine/syntax/internal/syslog"
	"github.com/shardlog/shardlog/engine/when"
)

// Parsed is a record, and what it says of itself.
type Parsed struct {
	record.Record
	role.Facts
}

// Parser serves one goroutine, and is faster for the shapes that it has seen.
type Parser struct {
	names   Names
	allowed syntaxSet
	pattern *capture.Pattern // nil without one
	finder  *role.Finder

	objects    object.Splitter
	draft      draft.Draft
	parts      parts
	combined   combinedShapes
	spans      []record.Span // of the pattern's fields
	wholeBytes int           // of the record, which no part of it has
	tooBig     error         // the limit that a part of the record has passed
}

// NewParser returns a parser. It ignores the options that [Options.Check] refuses.
func NewParser(o Options) *Parser {
	p := &Parser{names: o.Names, allowed: o.allowed()}
	p.finder = role.NewFinder(o.Names, when.Reader{Zone: cmp.Or(o.Zone, time.Local), Format: o.TimeFormat})
	p.draft.Times = &p.finder.Times
	if o.Pattern != "" {
		p.pattern, _ = capture.Compile(o.Pattern)
	}
	return p
}

// Parse reads a record: one line, or several joined by newlines, each in its envelope if it has one.
// Parts of a line that a container runtime has cut become one line; otherwise the result has the text as it is.
// The result is valid until the next call, but for its Shape, which is valid for ever. Only the limits cause an error.
func (p *Parser) Parse(text []byte) (*Parsed, error) {
	if len(text) > MaxLineBytes {
		return nil, ErrTooLong
	}
	p.parts.reset()
	p.tooBig, p.wholeBytes = nil, len(text)
	r := p.record(text, mayBeWrapped)
	if p.tooBig != nil {
		return nil, p.tooBig
	}
	return r, nil
}

// wrapping says whether a text may have an envelope. One inside another is the program's own text.
type wrapping bool

const mayBeWrapped, unwrapped wrapping = true, false

func (p *Parser) record(text []byte, w wrapping) *Parsed {
	if r := p.wholeObject(text, w); r != nil {
		return r
	}
	end := bytes.IndexByte(text, '\n')
	if end < 0 {
		return p.line(text, w)
	}
	if w == mayBeWrapped {
		if whole := uncut(text); len(whole) < len(text) {
			return p.record(whole, w)
		}
	}
	return p.lines(text, end, w)
}

// wholeObject returns nil unless text is one JSON object.
func (p *Parser) wholeObject(text []byte, w wrapping) *Parsed {
	if len(text) == 0 || text[0] != '{' && (text[0] > ' ' || object.Start(text) != 0) {
		return nil
	}
	r := p.object(text)
	switch {
	case r == nil:
		return nil
	case w == mayBeWrapped && isWrapper(r):
		return p.insideWrapper(r)
	case !p.allowed.has(record.Object):
		return nil
	}
	return p.withShippedLine(r)
}

// object returns nil unless text is an object, or a short prefix and an object.
func (p *Parser) object(text []byte) *Parsed {
	r := &p.parts.take().Parsed
	r.Extra = nil // it may be another part's memory
	memo, err := p.objects.Split(text, &r.Record, len(text) == p.wholeBytes)
	if memo == nil {
		p.tooBig = cmp.Or(p.tooBig, err)
		return nil
	}
	r.Roles, r.Facts = record.NoRoles(), role.NoFacts()
	p.finder.Find(&r.Record, memo, &r.Facts)
	return r
}

// line reads one line that is not wholly an object.
func (p *Parser) line(line []byte, w wrapping) *Parsed {
	if w == unwrapped {
		return p.coloured(line)
	}
	if end := envelope.End(line); end > 0 {
		return p.behindPrefix(line, end)
	}
	return p.coloured(line)
}

// body reads what a program wrote, without envelope or colours.
func (p *Parser) body(line []byte) *Parsed {
	if r := p.byPattern(line); r != nil {
		return r
	}
	if r := p.endingInObject(line); r != nil {
		return r
	}
	if draft.Has(line, 0, `{"`) {
		return p.sentence(line) // it is broken JSON, whatever else it looks like
	}
	if r := p.text(line, len(line)); r != nil {
		return r
	}
	return p.sentence(line)
}

// scanners are the syntaxes of text. The strictest comes first.
var scanners = [...]struct {
	syntax record.Syntax
	scan   func(d *draft.Draft, line []byte) bool
}{
	{record.Klog, klog.Scan},
	{record.Syslog, syslog.Scan},
	{record.Logfmt, logfmt.Scan},
	{record.Access, func(d *draft.Draft, line []byte) bool { return access.Scan(d, line, 0) }},
	{record.General, general.Scan},
}

// text reads a line in the first syntax that takes it, or returns nil. What follows end is a gap.
func (p *Parser) text(line []byte, end int) *Parsed {
	p.draft.Begin(line)
	for i := range scanners {
		s := &scanners[i]
		if !p.allowed.has(s.syntax) {
			continue
		}
		if s.scan(&p.draft, line[:end]) {
			return p.finish(s.syntax)
		}
		p.draft.Undo()
	}
	return nil
}

// finish turns the draft into a record, and finds the roles that its syntax left open.
func (p *Parser) finish(syntax record.Syntax) *Parsed {
	r := p.parts.take()
	r.Extra = r.buffer
	memo := p.draft.Finish(syntax, &r.Record)
	r.buffer, r.Facts = r.Extra, p.draft.Facts
	p.finder.Find(&r.Record, memo, &r.Facts)
	if message := r.Roles.Message; r.Level == entry.NoLevel && message != record.NoSlot && r.Shape.Slots[message].Kind == record.Text {
		r.Level = role.LevelOfText(r.Raw(int(message)))
	}
	return &r.Parsed
}

// sentence makes a record whose only value is its message.
func (p *Parser) sentence(line []byte) *Parsed {
	r := p.fixed(line, plainShape, draft.Span(0, len(line)))
	p.finder.FindInText(&r.Record, &r.Facts)
	return r
}

// fixed makes a record without roles, of a shape that is known beforehand.
func (p *Parser) fixed(line []byte, shape *record.Shape, spans ...record.Span) *Parsed {
	r := &p.parts.take().Parsed
	r.Line, r.Shape, r.Spans, r.Extra = line, shape, append(r.Spans[:0], spans...), nil
	r.Roles, r.Facts = record.NoRoles(), role.NoFacts()
	return r
}
