package logs

import (
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/recall"
)

func (m *Model) toggleMark(e item) {
	note, marked := m.memory.Note(e.Cursor())
	if !marked {
		_ = m.memory.Mark(recall.Mark{Place: e.Cursor()}) // only a note can be refused
		return
	}
	m.memory.Unmark(e.Cursor())
	if note != "" {
		m.env.Notify("Removed the mark and its note: " + note)
	}
}

func (m *Model) nextMark() {
	places := recall.Places(m.memory.Marks())
	if len(places) == 0 {
		m.env.Notify("Nothing is marked; m marks an entry")
		return
	}
	m.follow = false
	m.list().seekMark(places)
	m.warnOfHiddenMarks()
}

func (m *Model) goToMark(place entry.Cursor) {
	m.goTo(target{place, down})
	m.warnOfHiddenMarks()
}

func (m *Model) warnOfHiddenMarks() {
	if m.context == nil && !m.env.Scope().IsZero() {
		m.env.Notify("A mark that the filter hides leads to its nearest match")
	}
}
