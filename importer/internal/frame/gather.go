package frame

import (
	"time"

	"github.com/shardlog/shardlog/engine/syntax"
)

// MaxFurtherBytes limits the lines that are joined to a record's first. The next line starts a new record.
const MaxFurtherBytes = 1 << 20

// So many lines of other streams may lie between two lines of a trace, and between two parts of a line.
const (
	maxLinesBetween = 16
	maxLinesInCut   = 1000
)

// maxShortParts is how soon a line must end if its first part is only [maybeCut].
const maxShortParts = 16

// A gatherer puts the lines of one record into its framer's members.
type gatherer struct {
	*Framer
	first span
	head  envelope // its content is stale once the buffer has moved
	room  int      // bytes that the record may still grow by
}

// gather returns false if the record must wait for more text.
func (g *gatherer) gather() bool {
	g.members = append(g.members[:0], g.first)
	g.room = syntax.MaxLineBytes - (g.first.end - g.first.start)
	if result := g.addParts(g.head.cut); result != present || g.options.NoContinuations {
		return result != awaited
	}
	g.room = min(g.room, MaxFurtherBytes)
	var t *trace
	for kept := len(g.members); ; {
		e, result := g.addLine(maxLinesBetween)
		v := foreign
		if result == present && len(g.members) == 2 && g.isJavaRecord(e) {
			g.trace, t, v = newTrace(e.text(&g.scratch)), &g.trace, belongs
		} else if result == present && !e.startsEvent() {
			if t == nil {
				head := openEnvelope(g.text(g.first))
				g.trace = newTrace(head.text(&g.scratch))
				t = &g.trace
			}
			v = g.judge(t, e.text(&g.scratch))
		}
		if v != foreign {
			result = g.addParts(e.cut)
		} else if result == awaited && !g.waitsForLine(e.content) {
			result = absent
		}
		switch {
		case result == awaited:
			return false
		case result == absent, v == foreign:
			g.members = g.members[:kept]
			return true
		case v == belongs:
			kept = len(g.members)
		}
	}
}

// isJavaRecord reports whether the first line and this one are the two that java.util.logging writes.
func (g *gatherer) isJavaRecord(second envelope) bool {
	return syntax.IsJavaMessage(second.content) && syntax.IsJavaHeader(openEnvelope(g.text(g.first)).content)
}

// judge lets a pattern that starts with white space overrule the sign of an indent.
func (g *gatherer) judge(t *trace, text []byte) verdict {
	if pattern := g.options.Syntax.Pattern; pattern != "" && isSpace(pattern[0]) && g.parser().MatchesPattern(text) {
		return foreign
	}
	return t.judge(text)
}

// waitsForLine decides for a record whose next line has not come, or only its start.
func (g *gatherer) waitsForLine(start []byte) bool {
	indent, text := cutIndent(start)
	if g.end == Paused {
		return indent > 0 && len(text) > 0
	}
	if g.head.stream == 0 {
		g.holding = g.end == Growing && (!startsEvent(start) || len(g.members) == 1 && syntax.IsJavaHeader(g.text(g.first)))
	} else {
		g.holding = g.end == Growing && !g.streamHasPaused()
	}
	return g.holding
}

// streamHasPaused reports that only other streams have added to the text for a while.
func (g *gatherer) streamHasPaused() bool {
	if end := g.offset() + int64(g.members[len(g.members)-1].next); end > g.heldTo {
		g.heldTo, g.heldSince = g.base+int64(len(g.buf)), time.Now()
	}
	return g.options.Patience > 0 && time.Since(g.heldSince) >= g.options.Patience
}

// addLine adds the stream's next line, looking past so many lines of other streams.
func (g *gatherer) addLine(between int) (envelope, search) {
	at, limit := g.members[len(g.members)-1].next, g.room-len("\n")
	if g.head.stream != 0 {
		limit = syntax.MaxLineBytes
	}
	for passed := range between + 1 {
		s, result := g.lineAt(at, limit)
		if result != present {
			return envelope{content: g.text(s)}, result
		}
		e := openEnvelope(g.text(s))
		if e.stream == g.head.stream || e.stream == 0 && g.head.label && passed == 0 {
			if g.room -= len("\n") + s.end - s.start; g.room < 0 {
				break
			}
			g.members = append(g.members, s)
			return e, present
		}
		if e.stream == 0 || g.head.stream == 0 {
			break
		}
		at = s.next
	}
	return envelope{}, absent
}

// addParts adds the rest of a line that a runtime has cut. Parts whose end never comes are kept together.
func (g *gatherer) addParts(first cut) search {
	before, room := len(g.members), g.room
	for last := first; last != notCut; {
		between := maxLinesInCut
		if first == maybeCut {
			between = maxLinesBetween
		}
		e, result := g.addLine(between)
		switch {
		case result == awaited && g.end == Growing:
			g.holding = first == maybeCut
			return awaited
		case result == awaited && g.end == Paused && first == surelyCut:
			return awaited
		case first == maybeCut && (result != present || len(g.members)-before > maxShortParts):
			g.members, g.room = g.members[:before], room
			return present
		case result != present:
			return absent
		}
		last = e.cut
	}
	return present
}
