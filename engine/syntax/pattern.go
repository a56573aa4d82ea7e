package syntax

import (
	"strings"

	"github.com/shardlog/shardlog/engine/internal/capture"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/envelope"
	"github.com/shardlog/shardlog/engine/syntax/internal/sentence"
)

// MatchesPattern reports whether [Options.Pattern] describes a line, with or without its envelope.
func (p *Parser) MatchesPattern(line []byte) bool {
	return p.pattern != nil && (p.matchPattern(line[envelope.End(line):]) || p.matchPattern(line))
}

func (p *Parser) matchPattern(line []byte) (ok bool) {
	p.spans, ok = p.pattern.Match(p.spans[:0], line, func(field int, rest []byte) int {
		if name := p.pattern.Names()[field]; name != p.names.Time && name != "ts" && !strings.Contains(name, "time") {
			return 0
		}
		_, length := p.finder.Times.At(rest)
		return length
	})
	return ok
}

// byPattern returns nil unless there is a pattern, and it describes the line.
func (p *Parser) byPattern(line []byte) *Parsed {
	if p.pattern == nil || !p.matchPattern(line) {
		return nil
	}
	d, message := &p.draft, record.Span{}
	d.Begin(line)
	for i, name := range p.pattern.Names() {
		span := p.spans[i]
		if name == capture.Skip {
			d.Text(name, int(span.Start), int(span.End))
			continue
		}
		d.Field(name, int(span.Start), int(span.End))
		if name == "message" || name == "msg" {
			message = span
		}
	}
	sentence.Fields(d, line[:message.End], int(message.Start))
	return p.finish(record.Pattern)
}
