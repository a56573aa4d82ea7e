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
	HasTime     bool // it may hold without a time slot, for a timestamp at the start of a Text value
	AssumedZone bool // the time named no zone
}

// Finder finds the roles of records, for one goroutine.
type Finder struct {
	overrides [roleCount]string // folded
	zone      *time.Location
	known     *vocabulary

	byShape    map[*Shape]*candidates
	cacheBytes int

	folded, scratch []byte
}

// NewFinder returns a finder that takes times without a zone to be in zone, or with nil in the machine's.
func NewFinder(names Names, zone *time.Location) *Finder {
	if zone == nil {
		zone = time.Local
	}
	f := &Finder{zone: zone, known: knownNames(), byShape: map[*Shape]*candidates{}}
	for r, name := range [roleCount]string{timeRole: names.Time, levelRole: names.Level, messageRole: names.Message, userRole: names.User, ipRole: names.IP} {
		f.overrides[r] = string(fold(nil, strings.TrimPrefix(name, ".")))
	}
	return f
}

// Find gives each role to the first field, in order of precedence, whose value suits it.
func (f *Finder) Find(r *Record) Found {
	found := Found{Roles: Roles{Time: NoSlot, Message: NoSlot, User: NoSlot, IP: NoSlot}, LevelSlot: NoSlot}
	if r.Shape.Plain() {
		found.Message = int32(len(r.Spans) - 1)
		found.Level = levelOfText(r.Raw(int(found.Message)))
		found.Nanos, found.AssumedZone, found.HasTime = when.Leading(r.Line, f.zone)
		return found
	}
	c := f.candidates(r.Shape)
	found.Message = firstValue(r, c.roles[messageRole], isMessage)
	found.User = firstValue(r, c.roles[userRole], isUser)
	found.IP = firstValue(r, c.roles[ipRole], isAddress)
	f.findLevel(r, c, &found)
	f.findTime(r, c.roles[timeRole], false, &found)
	if len(r.Spans) > 0 && r.Shape.Slots[0].Kind == Text {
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

func (f *Finder) candidates(shape *Shape) *candidates {
	c := f.byShape[shape]
	if c != nil {
		return c
	}
	c = f.list(shape)
	if shape.bytes > maxShapeBytes {
		return c
	}
	const bytesPerEntry = 384
	if f.cacheBytes += shape.bytes + bytesPerEntry; f.cacheBytes > maxCacheBytes {
		clear(f.byShape)
		f.cacheBytes = 0
	}
	f.byShape[shape] = c
	return c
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
		return !isLetter(raw[0])
	}
	return len(raw) > 0 && string(raw) != "-"
}

func isAddress(c candidate, raw []byte) bool {
	if c.named {
		return isUser(c, raw)
	}
	return c.kind != Literal && looksLikeAddress(raw)
}

func (f *Finder) value(r *Record, c candidate) []byte {
	return c.kind.Decode(&f.scratch, r.Raw(int(c.slot)))
}

func (f *Finder) findTime(r *Record, list []candidate, guessing bool, found *Found) {
	for _, c := range list {
		value := f.value(r, c)
		// Under just any name, a number may be an id, and a day a birthday.
		if guessing && !c.named && bytes.IndexByte(value, ':') < 0 {
			continue
		}
		if found.Nanos, found.AssumedZone, found.HasTime = when.Log(value, f.zone); found.HasTime {
			found.Time = c.slot
			return
		}
	}
}

func (f *Finder) findLevel(r *Record, list *candidates, found *Found) {
	for _, c := range list.roles[levelRole] {
		if found.Level = c.scale.level(f.value(r, c), list.syslog); found.Level != entry.NoLevel {
			found.LevelSlot = c.slot
			return
		}
	}
	switch {
	case list.clef:
		found.Level = entry.Info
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
