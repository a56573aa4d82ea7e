package frame

import (
	"github.com/shardlog/shardlog/engine/syntax"
)

// standsAlone tells, at a glance, that nothing continues a line. Its successor starts at next.
func (f *Framer) standsAlone(line []byte, next int) bool {
	if !startsEvent(f.buf[f.pos+next:]) || syntax.IsJavaHeader(line) {
		return false
	}
	return startsObject(line) && !hasPrefix(line, dockerOpening) || openEnvelope(line).stream == 0
}

// join takes the record that starts at pos. If its lines enclose lines of other streams,
// it takes their records too, since a position can lie only where no record is open.
func (f *Framer) join() outcome {
	f.piece.reset()
	var joinedTo map[uint64]int // how far the lines of each stream have been put into records
	var last span
	for at, line := 0, f.lines+1; at == 0 || at < last.next; line++ {
		first, _ := f.lineAt(at, syntax.MaxLineBytes)
		at = first.next
		g := gatherer{Framer: f, first: first, head: openEnvelope(f.text(first))}
		if first.start < joinedTo[g.head.stream] || first.start > 0 && g.head.stream == 0 {
			continue // a bare line among wrapped ones is always a continuation
		}
		if !g.gather() {
			f.piece.reset()
			return starved
		}
		f.piece.records = append(f.piece.records, queued{Record: f.joinMembers(line)})
		end := f.members[len(f.members)-1]
		if end.next > last.next {
			last = end
		}
		if g.head.stream == 0 || at == last.next {
			break
		}
		if joinedTo == nil {
			joinedTo = map[uint64]int{}
		}
		joinedTo[g.head.stream] = end.next
	}
	f.piece.length = last.next
	f.skipThrough(last)
	return f.nextOfPiece()
}

// joinToObject takes the pretty-printed object of this length at pos, with the lines that continue it.
func (f *Framer) joinToObject(length int) outcome {
	rest, result := f.lineAt(length, maxGap)
	if result == awaited && f.end == Growing && isBlank(f.text(rest)) {
		f.holding = true
		return starved
	}
	g := gatherer{Framer: f, first: span{end: length, next: rest.next}}
	f.members = f.members[:0]
	if result == present && !rest.torn && isBlank(f.text(rest)) && !g.gather() {
		return starved
	}
	if len(f.members) < 2 {
		f.framing = afterDocument
		return f.takeValue(f.buf[f.pos : f.pos+length])
	}
	text := appendCompact(nil, f.text(g.first))
	for _, s := range f.members[1:] {
		text = append(append(text, '\n'), f.text(s)...)
	}
	last := f.members[len(f.members)-1]
	f.record, f.framing = Record{Text: text, Line: f.lines + 1, Torn: last.torn}, inLines
	f.skipThrough(last)
	return found
}

// skipThrough consumes the text up to the end of a line. One that is torn stays, in case it grows.
func (f *Framer) skipThrough(last span) {
	if !last.torn {
		f.skip(last.next)
		return
	}
	f.skip(last.start)
	f.fragment, f.plainUntil = last.next-last.start, 0
}

// joinMembers copies the lines that were gathered, since looking further may move the buffer.
func (f *Framer) joinMembers(line int64) Record {
	p := &f.piece
	start := len(p.joined)
	for i, s := range f.members {
		if i > 0 {
			p.joined = append(p.joined, '\n')
		}
		p.joined = append(p.joined, f.text(s)...)
	}
	return Record{Text: p.joined[start:], Line: line, Torn: f.members[len(f.members)-1].torn}
}
