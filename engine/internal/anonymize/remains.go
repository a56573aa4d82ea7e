package anonymize

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/edit"
	"github.com/shardlog/shardlog/engine/query/freetext"
	"github.com/shardlog/shardlog/engine/record"
)

// Remainder is a field whose values were kept, and may yet lead to a person.
type Remainder struct {
	Field string `json:"field"`
	Holds string `json:"holds"` // "free text", which may have a name in it, or "ids" of other systems
	Count int64  `json:"count"` // of values
}

// maxRemainders bounds the memory for a log whose keys never repeat.
const maxRemainders = 1000

type remains struct {
	mutex  sync.Mutex
	counts map[Remainder]int64 // by a Remainder without its count
}

func (m *remains) note(r *record.Record, classes []class, edits []edit.Edit) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for slot, s := range r.Shape.Slots {
		raw := r.Raw(slot)
		holds := ""
		switch role := int32(slot); {
		case classes[slot] != text && classes[slot] != title, s.Kind == record.Literal, role == r.Roles.Time, role == r.Roles.User, role == r.Roles.IP:
		case bytes.Count(raw, []byte(" ")) > 0:
			holds = "free text"
		case looksLikeID(raw):
			holds = "ids"
		}
		// A key that was edited must not come back in the report.
		gone := func(e edit.Edit) bool {
			return e.Index == slot && (e.Part == edit.Path || e.Part == edit.Value && e.End-e.Start == len(raw))
		}
		if holds == "" || slices.ContainsFunc(edits[:min(len(edits), maxRemainders)], gone) || len(edits) > maxRemainders {
			continue
		}
		key := Remainder{Field: cmp.Or(s.Path, "message"), Holds: holds}
		if m.counts == nil {
			m.counts = map[Remainder]int64{}
		}
		if len(m.counts) < maxRemainders || m.counts[key] > 0 {
			m.counts[key]++
		}
	}
}

func looksLikeID(value []byte) bool {
	const leastBytes = 12
	inID := func(b byte) bool { return freetext.IsAlnum(b) || b == '-' || b == '_' }
	return len(value) >= leastBytes && freetext.RunEnd(value, 0, inID) == len(value) && bytes.ContainsAny(value, "0123456789")
}

// Remaining returns what the records so far may still give away, commonest first.
func (a *Anonymizer) Remaining() []Remainder {
	a.remains.mutex.Lock()
	defer a.remains.mutex.Unlock()
	list := slices.Collect(maps.Keys(a.remains.counts))
	for i, key := range list {
		list[i].Count = a.remains.counts[key]
	}
	slices.SortFunc(list, func(a, b Remainder) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Holds, b.Holds))
	})
	return list
}
