package record

import (
	"bytes"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/when"
)

// Names overrides the usual names of the roles. A role whose name is set is looked for under that path alone.
type Names struct{ Time, Level, Message, User, IP string }

// Found is what a record says of itself.
type Found struct {
	Roles
	LevelSlot   int32
	Nanos       int64
	HasTime     bool  // it may hold without a time slot, for a timestamp at the start of a Text value
	AssumedZone bool  // the time named no zone
	UnreadTime  int32 // without HasTime: the slot of a string that is named as the time, but is in no known form
}

// Finder finds the roles of records, for one goroutine.
type Finder struct {
	overrides [roleCount]string // folded
	zone      *time.Location
	known     *vocabulary

	folded, scratch, joined []byte
}

// NewFinder returns a finder that takes times without a zone to be in zone, or with nil in the machine's.
func NewFinder(names Names, zone *time.Location) *Finder {
	if zone == nil {
		zone = time.Local
	}
	f := &Finder{zone: zone, known: knownNames()}
	for r, name := range [roleCount]string{timeRole: names.Time, levelRole: names.Level, messageRole: names.Message, userRole: names.User, ipRole: names.IP} {
		f.overrides[r] = string(fold(nil, strings.TrimPrefix(name, ".")))
	}
	return f
}

// Find gives each role to the first field, in order of precedence, whose value suits it.
func (f *Finder) Find(r *Record) (found Found) {
	found = Found{Roles: Roles{Time: NoSlot, Message: NoSlot, User: NoSlot, IP: NoSlot}, LevelSlot: NoSlot, UnreadTime: NoSlot}
	if r.Plain() {
		found.Message = int32(len(r.Spans) - 1)
		found.Level = levelOfText(r.Raw(int(found.Message)))
		found.Nanos, found.AssumedZone, found.HasTime = when.Leading(r.Line, f.zone)
		return found
	}
	c := f.candidates(r)
	found.Message = firstValue(r, c.roles[messageRole], isMessage)
	found.User = firstValue(r, c.roles[userRole], isUser)
	found.IP = firstValue(r, c.roles[ipRole], isAddress)
	f.findLevel(r, c, &found)
	f.findTime(r, c.roles[timeRole], false, &found)
	if c.prefixed {
		f.readPrefix(r.Raw(0), &found)
	}
	if !found.HasTime && f.overrides[timeRole] == "" {
		if !c.hasGuesses {
			c.guesses, c.hasGuesses = f.listGuesses(r.Shape), true
		}
		f.findTime(r, c.guesses, true, &found)
	}
	return found
}

func (f *Finder) candidates(r *Record) *candidates {
	if r.leaf == nil { // no Splitter made this record
		return new(f.list(r.Shape))
	}
	if r.leaf.finder != f {
		r.leaf.candidates = f.list(r.Shape)
	}
	return &r.leaf.candidates
}

func firstValue(r *Record, list []candidate, suits func(c candidate, raw []byte) bool) int32 {
	for _, c := range list {
		if suits(c, r.Raw(int(c.slot))) {
			return c.slot
		}
	}
	return NoSlot
}

func isMessage(c candidate, raw []byte) bool {
	return len(raw) > 0 && (c.kind != Literal || c.named && string(raw) != "null")
}

func isUser(c candidate, raw []byte) bool {
	if c.kind == Literal {
		point := bytes.IndexByte(raw, '.') // 0.25 is a share of the processor; 7.0 is an id that has been a float
		return isDigit(raw[len(raw)-1]) && (point < 0 || string(raw[point:]) == ".0")
	}
	return len(raw) > 0 && string(raw) != "-" && string(raw) != "undefined" && string(raw) != "<nil>"
}

func isAddress(c candidate, raw []byte) bool {
	if c.named {
		return isUser(c, raw)
	}
	return c.kind != Literal && looksLikeAddress(raw)
}

func (f *Finder) value(r *Record, c candidate) []byte {
	return r.Value(&f.scratch, int(c.slot))
}

func (f *Finder) findTime(r *Record, list []candidate, guessing bool, found *Found) {
	for _, c := range list {
		value := f.value(r, c)
		if c.finer != NoSlot {
			value = f.join(value, r.Raw(int(c.finer)), r.Shape.Slots[c.finer].Path)
		}
		// Under just any name, a number may be an id, and a day a birthday.
		if guessing && !c.named && bytes.IndexByte(value, ':') < 0 {
			continue
		}
		if found.Nanos, found.AssumedZone, found.HasTime = when.Log(value, f.zone); found.HasTime {
			found.Time = c.slot
			return
		}
		if !guessing && found.UnreadTime == NoSlot && c.kind != Literal && len(value) >= len("1/2/26") {
			found.UnreadTime = c.slot
		}
	}
}

// join adds a clock time to a date, or nanoseconds to seconds. It leaves any other value as it is.
func (f *Finder) join(coarse, fine []byte, fineName string) []byte {
	const zeros = "000000000"
	f.joined = append(f.joined[:0], coarse...)
	switch {
	case !endsInWord(fineName, "time") && digitsEnd(fine, 0) == len(fine) && len(fine) <= len(zeros):
		f.joined = append(append(append(f.joined, '.'), zeros[len(fine):]...), fine...)
	case bytes.IndexByte(coarse, ':') < 0 && bytes.IndexByte(fine, ':') > 0:
		f.joined = append(append(f.joined, ' '), fine...)
	}
	return f.joined
}

func (f *Finder) findLevel(r *Record, list *candidates, found *Found) {
	for _, c := range list.roles[levelRole] {
		if found.Level = c.scale.level(f.value(r, c), list.syslog); found.Level != entry.NoLevel {
			found.LevelSlot = c.slot
			return
		}
	}
	switch {
	case list.implied != entry.NoLevel:
		found.Level = list.implied
	case found.Message != NoSlot && r.Shape.Slots[found.Message] == wrapperSlot:
		found.Level = levelOfText(r.Raw(int(found.Message)))
	}
}

// readPrefix takes from the text before an object what the object did not say.
func (f *Finder) readPrefix(prefix []byte, found *Found) {
	if !found.HasTime {
		found.Nanos, found.AssumedZone, found.HasTime = when.Leading(prefix, f.zone)
	}
	if found.Level == entry.NoLevel {
		found.Level = levelOfText(prefix)
	}
	if found.Message == NoSlot && !isEnvelope(prefix) {
		found.Message = 0
	}
}
