package role

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
)

// Memo is what a finder has worked out about one shape. A splitter keeps one beside each of its
// shapes, and the zero value is ready.
type Memo struct {
	// Inner holds the numbers of the slots that the program itself wrote, where the others are
	// an envelope's. They come first for every role.
	Inner record.Span
	// InMessage says that the inner slots came out of a message. Unless they have a level or a message
	// themselves, they are a payload that the program logged, and come last.
	InMessage bool

	candidates candidates
}

// IsInner reports whether a slot is among [Memo.Inner].
func (m *Memo) IsInner(slot int) bool {
	return m.Inner.Start <= uint32(slot) && uint32(slot) < m.Inner.End
}

// candidates are the slots of one shape that may play each role, best first.
// Which of them does depends on a line's values.
type candidates struct {
	finder     *Finder // whose names chose them
	roles      [roleCount][]candidate
	guesses    []candidate // for a time under an unknown name
	hasGuesses bool        // they are listed when a line first needs them
	prefixed   bool        // the first slot is text before the object
	syslog     bool        // levels from 0 to 7 are syslog's
	saysLevel  bool        // a message that is a program's line, inside an envelope, may begin with its level
	implied    entry.Level // of a record that names none
}

type candidate struct {
	slot       int32
	finer      int32 // unless NoSlot, the slot of the clock time to this date, or of the nanoseconds to these seconds
	order      int32 // lower is better
	kind       record.Kind
	scale      scale // of a level
	outside    bool  // it is an envelope's
	nested     bool  // it lies in a container
	inSentence bool  // it is a pair among the words of a message
	named      bool  // chosen by an override, or for a guess, named like a time
}

// envelopeNames mark the records of Docker and CloudWatch, whose message is a line that a program wrote.
var envelopeNames = []string{"log", "logGroup", "logStream", "logStreamName", "@logStream", "ingestionTime"}

// What a candidate's order is made of, besides its name's rank.
const (
	perContainer   = 1 << 8
	maxContainers  = 3
	whenDerived    = 1 << 11 // a pair in a message comes after the fields around the message
	lastResort     = 1 << 12
	outsideWrapper = 1 << 16

	// More than this many slots for a role are a list of things, not spellings of one.
	maxCandidates = 32
	// No longer path is a name, and reading it for each of its members would be slow.
	maxRolePathBytes = 200
)

func (f *Finder) list(shape *record.Shape, memo *Memo) candidates {
	c := candidates{finder: f, implied: impliedLevel(shape)}
	c.prefixed = shape.Syntax == record.Object && len(shape.Slots) > 0 && shape.Slots[0].Kind == record.Text
	c.saysLevel = hasAny(shape, envelopeNames)
	inner := shape.Slots[memo.Inner.Start:memo.Inner.End]
	isPayload := memo.InMessage && !NamesMessage(inner) && !names(inner, levelRole)
	arrays := 0 // that are open
	for i, slot := range shape.Slots {
		if inObject(shape, i) {
			arrays += strings.Count(shape.Gaps[i], "[") - strings.Count(shape.Gaps[i], "]")
		}
		if !mayPlayRole(shape, i) {
			continue
		}
		f.folded = fold(f.folded[:0], slot.Path)
		base := candidate{slot: int32(i), kind: slot.Kind}
		outside := memo.Inner != record.Span{} && memo.IsInner(i) == isPayload
		if base.outside = outside && !isPayload; outside {
			base.order = outsideWrapper
		}
		if i >= shape.Inline() {
			base.order += whenDerived
			base.inSentence = shape.Syntax != record.Object && shape.Syntax != record.Table
		}
		for r, override := range f.overrides {
			if override != "" && override == string(f.folded) {
				chosen := base
				chosen.named, chosen.scale = true, anyScale
				c.add(shape, role(r), chosen, arrays > 0)
			}
		}
		m, name, depth := f.known.lookUp(f.folded)
		c.syslog = c.syslog || m.syslog
		if m.doubtful && (depth > 0 || !hasAny(shape, m.companions)) || isEnvironment(base, slot.Path) {
			continue
		}
		// An envelope's time stays the fallback of a field that was asked for.
		if m.rank > 0 && (f.overrides[m.role] == "" || m.role == timeRole && outside) {
			base.order += int32(depth*perContainer + m.rank)
			base.scale, base.nested = scaleOf(name, slot.Path), depth > 0 || outside && isPayload
			c.add(shape, m.role, base, arrays > 0)
		}
	}
	if !isPayload {
		f.preferProducers(&c, shape, memo)
	}
	for i, t := range c.roles[timeRole] {
		c.roles[timeRole][i].finer = finerSlot(shape, t.slot)
	}
	together := slices.Concat(c.roles[:]...) // among thousands of shapes, each list would be a cache miss
	for r, list := range c.roles {
		list, together = together[:len(list)], together[len(list):]
		c.roles[r] = list
		slices.SortStableFunc(list, func(a, b candidate) int { return cmp.Compare(a.order, b.order) })
	}
	return c
}

// finerSlot finds the second half of a time that takes two fields, or returns NoSlot.
func finerSlot(shape *record.Shape, slot int32) int32 {
	path := shape.Slots[slot].Path
	for _, pair := range timePairs {
		if at := len(path) - len(pair[0]); at >= 0 && strings.EqualFold(path[at:], pair[0]) {
			finer := path[:at] + pair[1]
			if at := slices.IndexFunc(shape.Slots, func(s record.Slot) bool { return strings.EqualFold(s.Path, finer) }); at >= 0 {
				return int32(at)
			}
		}
	}
	return record.NoSlot
}

// NamesMessage reports whether some of the slots is named as a message is.
func NamesMessage(slots []record.Slot) bool { return names(slots, messageRole) }

func names(slots []record.Slot, r role) bool {
	var folded []byte
	return slices.ContainsFunc(slots, func(s record.Slot) bool {
		folded = fold(folded[:0], s.Path[:min(len(s.Path), maxRolePathBytes)])
		m, _, _ := knownNames().lookUp(folded)
		return m.role == r && m.rank > 0 && m.rank < lastResort
	})
}

func hasAny(shape *record.Shape, paths []string) bool {
	return slices.ContainsFunc(shape.Slots, func(s record.Slot) bool { return slices.Contains(paths, s.Path) })
}

// impliedLevel knows the two loggers that leave levels out: Serilog its Information, and klog all of them.
func impliedLevel(shape *record.Shape) entry.Level {
	has := func(path string) bool { return hasAny(shape, []string{path}) }
	switch {
	case has("@t"):
		return entry.Info
	case !has("ts") || !has("msg"):
		return entry.NoLevel
	case has("v"):
		return entry.Info
	case has("err") && has("caller"):
		return entry.Error
	}
	return entry.NoLevel
}

// add lists a candidate. Of a repeated key only the last counts, and of an array's elements the first.
// All the users in a sentence are listed, since they must agree.
func (c *candidates) add(shape *record.Shape, r role, next candidate, inArray bool) {
	list, worst := c.roles[r], 0
	for i, old := range list {
		if old.order == next.order && shape.Slots[old.slot].Path == shape.Slots[next.slot].Path && (r != userRole || !next.inSentence) {
			if !inArray {
				list[i] = next
			}
			return
		}
		if old.order > list[worst].order {
			worst = i
		}
	}
	if len(list) < maxCandidates {
		c.roles[r] = append(list, next)
	} else if next.order < list[worst].order {
		list[worst] = next
	}
}

// mayPlayRole leaves out a prefix, and the later elements of an array, before which no key stands.
func mayPlayRole(shape *record.Shape, i int) bool {
	slot := shape.Slots[i]
	return slot.Kind != record.Text && len(slot.Path) <= maxRolePathBytes && (!inObject(shape, i) || strings.IndexByte(shape.Gaps[i], ':') >= 0)
}

// inObject reports whether the gap before a slot is JSON.
func inObject(shape *record.Shape, i int) bool {
	return shape.Syntax == record.Object && i < shape.Inline() && shape.Slots[i].Kind != record.Bare
}

// lookUp finds a folded path in the tables, as it is or inside containers.
func (v *vocabulary) lookUp(path []byte) (m meaning, name []byte, depth int) {
	for ; depth <= maxContainers; depth++ {
		if m = v.meanings[string(path)]; m.rank > 0 || m.syslog {
			return m, path, depth
		}
		outer, inner, nested := bytes.Cut(path, []byte("."))
		if !nested || !v.meanings[string(outer)].container {
			break
		}
		path = inner
	}
	return meaning{}, nil, 0
}
