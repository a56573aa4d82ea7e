package mention

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/derived"
	"github.com/shardlog/shardlog/engine/internal/edit"
	"github.com/shardlog/shardlog/engine/query/freetext"
	"github.com/shardlog/shardlog/engine/record"
)

// Redacted takes the place of an identifier. It is a plain word, so it is valid in every syntax.
const Redacted = "redacted"

// maxShapes bounds the shapes whose keys a finder remembers.
const maxShapes = 1 << 14

// OwnersOf returns the people whose entry a record is.
func (f *Finder) OwnersOf(r *record.Record) []int {
	if r.Roles.User == record.NoSlot {
		return nil
	}
	return f.Owners(r.Value(&f.decoded, int(r.Roles.User)))
}

// Record returns the hits in a record's values and keys. They are valid until the next search.
func (f *Finder) Record(r *record.Record) []Hit {
	keys := f.keysOf(r.Shape)
	f.hits = append(f.hits[:0], keys...)
	unescaped := !freetext.HasLeader(r.Line) && !freetext.HasLeader(r.Extra)
	for slot := range r.Shape.Slots {
		s := &r.Shape.Slots[slot]
		if span := r.Spans[slot]; int(span.End-span.Start) < f.set.shortest || int32(slot) == r.Roles.Time && s.Kind != record.Text {
			continue
		}
		if unescaped && f.isInnocent(r.Raw(slot)) || derived.IsByteList(r, slot) {
			continue
		}
		value := r.Value(&f.decoded, slot)
		hits := f.search(value, edit.Place{Index: slot}, 0)
		for i, h := range hits {
			switch {
			case h.Sure || !h.dependsOnPlace() || !fillsValue(value, h):
			case int32(slot) == r.Roles.User:
				// An id that differs in its letter case may be another user's.
				hits[i].Sure = h.strength == alias || slices.Contains(f.Owners(value), h.Person)
			default:
				hits[i].Sure = holdingOf(s.Path).takes(h)
			}
		}
	}
	if len(f.hits) > 1 {
		f.confirm(r)
	}
	return f.hits
}

// isInnocent reports that a value without escapes has no anchor. Long values often repeat, such as
// a browser's name, and hashing one whole is several times quicker than hashing its words.
func (f *Finder) isInnocent(value []byte) bool {
	const worthBytes, remembered = 12, 1 << 10
	if len(value) < worthBytes {
		return !f.hasAnchor(value)
	}
	if f.innocent == nil {
		f.innocent, f.seed = make([]uint64, remembered), maphash.MakeSeed()
	}
	hash := maphash.Bytes(f.seed, value)
	if known := &f.innocent[hash%remembered]; *known != hash {
		if f.hasAnchor(value) {
			return false
		}
		*known = hash
	}
	return true
}

// confirm settles doubtful hits by the sure ones. Where a field names a person, the same word in
// the record's sentence is that person too. So is the same number, if one of the two places is
// derived from the other, as a rendered template is from its fields.
func (f *Finder) confirm(r *record.Record) {
	type evidence struct{ field, derived bool }
	named := map[int]evidence{}
	inline := r.Shape.Inline()
	for _, h := range f.hits {
		if h.Sure && h.Part == edit.Value && h.dependsOnPlace() {
			named[h.Person] = evidence{true, named[h.Person].derived || h.Index >= inline}
		}
	}
	var value []byte
	slot := record.NoSlot
	for i, h := range f.hits {
		known := named[h.Person]
		if h.Sure || h.Part != edit.Value || !known.field || !h.dependsOnPlace() {
			continue
		}
		if slot != h.Index {
			slot, value = h.Index, r.Value(&f.decoded, h.Index)
		}
		if h.strength == short && !joinedBefore(value, h.Start, "-.:") && !joinedAfter(value, h.End, "_-.:") && int32(slot) != r.Roles.User {
			f.hits[i].Sure = true
			continue
		}
		if !isSentence(r, slot) && (!known.derived || slot >= inline || fillsValue(value, h)) {
			continue
		}
		_, between := keyBefore(value, h.Start)
		f.hits[i].Sure = standsAlone(value, h) && !bytes.ContainsRune(between, '=') && (!h.number || known.derived && slot < inline || slot >= inline && int32(slot) == r.Roles.Message)
	}
}

func isSentence(r *record.Record, slot int) bool {
	s := r.Shape.Slots[slot]
	return int32(slot) == r.Roles.Message || s.Kind == record.Text || s.Path == record.ContinuationPath
}

func (f *Finder) keysOf(shape *record.Shape) []Hit {
	hits, known := f.keys[shape]
	if !known {
		if f.keys == nil || len(f.keys) == maxShapes {
			f.keys = map[*record.Shape][]Hit{}
		}
		found := f.hits // they may be in use
		f.hits = nil
		hits, f.hits = f.searchKeys(shape), found
		f.keys[shape] = hits
	}
	return hits
}

// searchKeys takes an ambiguous key for a person only below a key such as users.
func (f *Finder) searchKeys(shape *record.Shape) []Hit {
	f.decoded = f.decoded[:0]
	for _, gap := range shape.Gaps {
		f.decoded = append(append(f.decoded, gap...), ' ')
	}
	for _, s := range shape.Slots {
		f.decoded = append(append(f.decoded, s.Path...), ' ')
	}
	if !f.Candidate(f.decoded) {
		return nil
	}
	type slotKey struct {
		slot int
		key  string
	}
	inPaths := map[slotKey]bool{}
	for slot, s := range shape.Slots {
		hits := f.search([]byte(s.Path), edit.Place{Part: edit.Path, Index: slot}, 0)
		for i, h := range hits {
			if !h.dependsOnPlace() {
				continue
			}
			before, after := s.Path[:h.Start], s.Path[h.End:]
			_, parent := cutKey(strings.TrimSuffix(before, "."))
			whole := (before == "" || strings.HasSuffix(before, ".")) && (after == "" || after[0] == '.')
			parent = FoldKey(parent)
			ofPeople := strings.HasSuffix(parent, "s") && IsPerson(parent[:len(parent)-1]) || HasSuffix(parent, "byuser", "peruser", "byuserid")
			if hits[i].Sure = h.strength == short && (h.Sure || whole) || whole && ofPeople; hits[i].Sure {
				inPaths[slotKey{slot, s.Path[h.Start:h.End]}] = true
			}
		}
	}
	for number, gap := range shape.Gaps {
		// The escapes of a key are real ones, so a hit must not begin inside one.
		firstLayer, wrapped := 0, strings.Contains(gap, `\":`) && !shape.JSON || hasWrapped(shape, number)
		if shape.Syntax == record.Object && strings.Contains(gap, `\`) {
			firstLayer = 1
		}
		from := len(f.hits)
		hits := slices.DeleteFunc(f.search([]byte(gap), edit.Place{Part: edit.Gap, Index: number}, firstLayer), func(h Hit) bool {
			stretch := gap[h.Start:h.End]
			if !wrapped {
				stretch = strings.ReplaceAll(stretch, `\"`, "")
			}
			return strings.Contains(stretch, `"`) // it reaches beyond one key
		})
		for i, h := range hits {
			if h.dependsOnPlace() {
				hits[i].Sure = h.strength == short && h.Sure || inPaths[slotKey{number, gap[h.Start:h.End]}]
			}
		}
		f.hits = f.hits[:from+len(hits)]
	}
	f.searchDottedPaths(shape)
	return f.hits
}

// searchDottedPaths finds an e-mail address that is a key below others. In a path, the dots between
// the keys make it look like a longer one, so the gap that has the key decides.
func (f *Finder) searchDottedPaths(shape *record.Shape) {
	var named []int
	for _, h := range f.hits {
		if h.Sure && h.Part == edit.Gap && !slices.Contains(named, h.Person) {
			named = append(named, h.Person)
		}
	}
	if named == nil {
		return
	}
	f.ignoreDots = true
	defer func() { f.ignoreDots = false }()
	for slot, s := range shape.Slots {
		from := len(f.hits)
		hits := slices.DeleteFunc(f.search([]byte(s.Path), edit.Place{Part: edit.Path, Index: slot}, 0), func(h Hit) bool {
			return h.strength != distinct || !slices.Contains(named, h.Person)
		})
		f.hits = f.hits[:from+len(hits)]
	}
}

// hasWrapped reports whether a gap is next to a value of a record that lies inside a JSON string.
func hasWrapped(shape *record.Shape, gap int) bool {
	return slices.ContainsFunc(shape.Slots[max(gap-1, 0):min(gap+1, len(shape.Slots))], func(s record.Slot) bool { return s.Kind == record.Wrapped })
}

// Edit returns the edit that replaces a hit. A number in JSON becomes null, unless it gives way to another.
func (h Hit) Edit(with string) edit.Edit {
	if h.bare && !isNumber([]byte(with)) {
		with = "null"
	}
	return edit.Edit{Place: h.Place, With: with}
}

// Redact returns a record without the identifiers of its sure hits. If one was all of its user, it has none.
func Redact(r *record.Record, hits []Hit) record.Record {
	var edits []edit.Edit
	roles := r.Roles
	for _, h := range hits {
		if !h.Sure {
			continue
		}
		edits = append(edits, h.Edit(Redacted))
		if h.Part == edit.Value && int32(h.Index) == r.Roles.User && h.End-h.Start == len(r.Value(new([]byte), h.Index)) {
			roles.User = record.NoSlot
		}
	}
	redacted := edit.Record(r, edits)
	redacted.Roles = roles
	return redacted
}

func (h Hit) dependsOnPlace() bool { return h.strength != distinct && h.strength != shared }

// Field names where a hit is, in words that do not give the identifier away.
func (f *Finder) Field(r *record.Record, h Hit) string {
	if h.Part != edit.Value || slices.ContainsFunc(f.keysOf(r.Shape), func(key Hit) bool { return key.Part == edit.Path && key.Index == h.Index }) {
		return "(a key)"
	}
	return cmp.Or(r.Shape.Slots[h.Index].Path, "message")
}

// IsSure reports whether a hit is sure.
func IsSure(h Hit) bool { return h.Sure }
