package syntax

import (
	"bytes"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/when"
)

// Names overrides the usual names of the roles. A role whose name is set is looked for under that path alone.
type Names struct{ Time, Level, Message, User, IP string }

// finder finds the roles of records, for one goroutine.
type finder struct {
	overrides [roleCount]string // folded
	zone      *time.Location
	known     *vocabulary

	folded, scratch, joined []byte
}

// newFinder returns a finder that takes times without a zone to be in zone, or with nil in the machine's.
func newFinder(names Names, zone *time.Location) *finder {
	if zone == nil {
		zone = time.Local
	}
	f := &finder{zone: zone, known: knownNames()}
	for r, name := range [roleCount]string{timeRole: names.Time, levelRole: names.Level, messageRole: names.Message, userRole: names.User, ipRole: names.IP} {
		f.overrides[r] = string(fold(nil, strings.TrimPrefix(name, ".")))
	}
	return f
}

// find gives each role to the first field, in order of precedence, whose value suits it.
func (f *finder) find(r *Parsed) {
	r.Roles, r.Level, r.UnreadTime = record.NoRoles(), entry.NoLevel, record.NoSlot
	r.Nanos, r.HasTime, r.AssumedZone = 0, false, false
	if r.leaf == nil {
		r.Roles.Message = int32(len(r.Spans) - 1)
		r.Level = levelOfText(r.Raw(int(r.Roles.Message)))
		r.Nanos, r.AssumedZone, r.HasTime = when.Leading(r.Line, f.zone)
		return
	}
	c := &r.leaf.candidates
	if c.finder != f {
		*c = f.list(r.leaf)
	}
	r.Roles.Message = firstValue(r, c.roles[messageRole], isMessage)
	r.Roles.User = firstValue(r, c.roles[userRole], isUser)
	r.Roles.IP = firstValue(r, c.roles[ipRole], isAddress)
	f.findLevel(r, c)
	f.findTime(r, c.roles[timeRole], false)
	if c.prefixed {
		f.readPrefix(r, r.Raw(0))
	}
	if !r.HasTime && f.overrides[timeRole] == "" {
		if !c.hasGuesses {
			c.guesses, c.hasGuesses = f.listGuesses(r.Shape), true
		}
		f.findTime(r, c.guesses, true)
	}
}

func firstValue(r *Parsed, list []candidate, suits func(c candidate, raw []byte) bool) int32 {
	for _, c := range list {
		if suits(c, r.Raw(int(c.slot))) {
			return c.slot
		}
	}
	return record.NoSlot
}

func isMessage(c candidate, raw []byte) bool {
	return len(raw) > 0 && (c.kind != record.Literal || c.named && string(raw) != "null")
}

func isUser(c candidate, raw []byte) bool {
	if c.kind == record.Literal {
		point := bytes.IndexByte(raw, '.') // 0.25 is a share of the processor; 7.0 is an id that has been a float
		return isDigit(raw[len(raw)-1]) && (point < 0 || string(raw[point:]) == ".0")
	}
	return len(raw) > 0 && string(raw) != "-" && string(raw) != "undefined" && string(raw) != "<nil>"
}

func isAddress(c candidate, raw []byte) bool {
	if c.named {
		return isUser(c, raw)
	}
	return c.kind != record.Literal && record.LooksLikeAddress(raw)
}

func (f *finder) value(r *Parsed, c candidate) []byte {
	return c.kind.Decode(&f.scratch, r.Raw(int(c.slot)))
}

func (f *finder) findTime(r *Parsed, list []candidate, guessing bool) {
	for _, c := range list {
		value := f.value(r, c)
		if c.finer != record.NoSlot {
			value = f.join(value, r.Raw(int(c.finer)), r.Shape.Slots[c.finer].Path)
		}
		// Under just any name, a number may be an id, and a day a birthday.
		if guessing && !c.named && bytes.IndexByte(value, ':') < 0 {
			continue
		}
		if r.Nanos, r.AssumedZone, r.HasTime = when.Log(value, f.zone); r.HasTime {
			r.Roles.Time = c.slot
			return
		}
		if !guessing && r.UnreadTime == record.NoSlot && c.kind != record.Literal && len(value) >= len("1/2/26") {
			r.UnreadTime = c.slot
		}
	}
}

// join adds a clock time to a date, or nanoseconds to seconds. It leaves any other value as it is.
func (f *finder) join(coarse, fine []byte, fineName string) []byte {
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

func (f *finder) findLevel(r *Parsed, list *candidates) {
	for _, c := range list.roles[levelRole] {
		if r.Level = c.scale.level(f.value(r, c), list.syslog); r.Level != entry.NoLevel {
			r.Roles.Level = c.slot
			return
		}
	}
	switch {
	case list.implied != entry.NoLevel:
		r.Level = list.implied
	case r.Roles.Message != record.NoSlot && r.Shape.Slots[r.Roles.Message] == wrapperSlot:
		r.Level = levelOfText(r.Raw(int(r.Roles.Message)))
	}
}

// readPrefix takes from the text before an object what the object did not say.
func (f *finder) readPrefix(r *Parsed, prefix []byte) {
	if !r.HasTime {
		r.Nanos, r.AssumedZone, r.HasTime = when.Leading(prefix, f.zone)
	}
	if r.Level == entry.NoLevel {
		r.Level = levelOfText(prefix)
	}
	if r.Roles.Message == record.NoSlot && !isEnvelope(prefix) {
		r.Roles.Message = 0
	}
}
