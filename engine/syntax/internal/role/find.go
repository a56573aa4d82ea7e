// Package role finds a record's time, level, message, user and client address. It goes by the
// names of the fields, and so serves every syntax.
package role

import (
	"bytes"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/cri"
	"github.com/shardlog/shardlog/engine/when"
)

// Names overrides the usual names of the roles. A role whose name is set is looked for under that path alone.
type Names struct{ Time, Level, Message, User, IP string }

// Facts are what a record says of itself.
type Facts struct {
	Level entry.Level

	// Stamp is the time as it was written. Where it lacks something, the lines around it may settle that.
	Stamp       when.Stamp
	Nanos       int64
	HasTime     bool  // it may hold without a time slot, for a timestamp at the start of a Text value
	AssumedZone bool  // the time named no zone
	UnreadTime  int32 // without HasTime: the slot of a value that is named as the time, but is in no known form

	// Guesses are the dates in a record that has no time, best first. Any may be its time,
	// or a birthday: only a whole source can tell.
	Guesses []Guess
}

// NoFacts returns the facts of a record that has not been read yet.
func NoFacts() Facts { return noFacts }

var noFacts = Facts{UnreadTime: record.NoSlot}

// SetTime notes the record's own timestamp.
func (f *Facts) SetTime(stamp when.Stamp) {
	f.Stamp, f.Nanos = stamp, stamp.Nanos
	f.HasTime, f.AssumedZone = stamp.Dated(), stamp.Lacks&when.NoZone != 0
}

// Finder finds the roles of records, for one goroutine.
type Finder struct {
	Times when.Reader

	overrides [roleCount]string // folded
	known     *vocabulary

	folded, scratch, finer, joined []byte
	guesses                        []Guess
}

// NewFinder returns a finder.
func NewFinder(names Names, times when.Reader) *Finder {
	f := &Finder{Times: times, known: knownNames()}
	for r, name := range [roleCount]string{timeRole: names.Time, levelRole: names.Level, messageRole: names.Message, userRole: names.User, ipRole: names.IP} {
		f.overrides[r] = string(fold(nil, strings.TrimPrefix(name, ".")))
	}
	return f
}

// Find gives each role to the first field, in order of precedence, whose value suits it.
// The caller starts from [record.NoRoles] and [NoFacts], and may set what its syntax knows by
// position. That is kept, unless the user named a field for the role.
func (f *Finder) Find(r *record.Record, memo *Memo, facts *Facts) {
	c := &memo.candidates
	if c.finder != f {
		*c = f.list(r.Shape, memo)
	}
	f.findValue(r, &r.Roles.Message, c.roles[messageRole], isMessage)
	f.findUser(r, c.roles[userRole])
	f.findValue(r, &r.Roles.IP, c.roles[ipRole], isAddress)
	if facts.Level == entry.NoLevel || f.overrides[levelRole] != "" {
		f.findLevel(r, c, facts)
	}
	if !facts.Stamp.Found() || f.overrides[timeRole] != "" {
		f.findTime(r, c.roles[timeRole], facts)
	}
	if facts.Stamp.Lacks&^when.NoZone != 0 {
		f.preferEnvelopeTime(r, c, facts)
	}
	if c.prefixed {
		f.readPrefix(r, facts)
	}
	if !facts.Stamp.Found() && facts.UnreadTime == record.NoSlot && f.overrides[timeRole] == "" {
		f.guessTime(r, c, facts)
		if r.Shape.Syntax == record.General && !facts.Stamp.Found() && len(facts.Guesses) == 0 {
			f.guessInText(r, facts)
		}
	}
}

// FindInText reads a record that has no fields. Its last value is its message.
func (f *Finder) FindInText(r *record.Record, facts *Facts) {
	r.Roles.Message = int32(len(r.Spans) - 1)
	facts.Level = LevelOfText(r.Raw(int(r.Roles.Message)))
	if facts.SetTime(f.Times.Leading(r.Line)); !facts.Stamp.Found() {
		f.guessInText(r, facts)
	}
}

func (*Finder) findValue(r *record.Record, slot *int32, list []candidate, suits func(c *candidate, raw []byte) bool) {
	for i := range list {
		if c := &list[i]; (*slot == record.NoSlot || c.named) && suits(c, r.Raw(int(c.slot))) {
			*slot = c.slot
			return
		}
	}
}

func isMessage(c *candidate, raw []byte) bool {
	return len(raw) > 0 && (c.kind != record.Literal || c.named && string(raw) != "null")
}

func isAddress(c *candidate, raw []byte) bool {
	if c.named {
		return isUser(c, raw)
	}
	return c.kind != record.Literal && record.LooksLikeAddress(raw)
}

func (f *Finder) value(r *record.Record, c *candidate) []byte {
	return c.kind.Decode(&f.scratch, r.Raw(int(c.slot)))
}

func (f *Finder) findLevel(r *record.Record, list *candidates, facts *Facts) {
	for i := range list.roles[levelRole] {
		c := &list.roles[levelRole][i]
		if level := c.scale.level(f.value(r, c), list.syslog); level != entry.NoLevel {
			r.Roles.Level, facts.Level = c.slot, level
			return
		}
	}
	switch {
	case facts.Level != entry.NoLevel:
	case list.implied != entry.NoLevel:
		facts.Level = list.implied
	case list.saysLevel && r.Roles.Message != record.NoSlot:
		facts.Level = LevelOfText(r.Value(&f.scratch, int(r.Roles.Message)))
	}
}

// readPrefix takes from the text before an object what the object did not say.
func (f *Finder) readPrefix(r *record.Record, facts *Facts) {
	prefix := r.Raw(0)
	if !facts.Stamp.Found() {
		facts.SetTime(f.Times.InPrefix(prefix))
	}
	if facts.Level == entry.NoLevel {
		facts.Level = LevelOfText(prefix)
	}
	if r.Roles.Message == record.NoSlot && !isEnvelope(prefix) {
		r.Roles.Message = 0
	}
}

// isEnvelope tells a container runtime's prefix from a program's own words before an object.
func isEnvelope(prefix []byte) bool {
	if cri.PrefixEnd(prefix) == len(prefix) {
		return true
	}
	if _, rest, isCompose := bytes.Cut(prefix, []byte("|")); isCompose && len(rest) > 0 && rest[0] <= ' ' {
		prefix = rest
	}
	return bytes.IndexByte(bytes.TrimSpace(prefix), ' ') < 0 && bytes.IndexByte(prefix, '\t') < 0 // a timestamp or a pod's name
}
