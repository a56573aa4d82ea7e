// Package entry is the vocabulary that every layer shares: an entry, its level,
// and the cursor that marks its place in a store.
package entry

import (
	"time"

	"github.com/shardlog/shardlog/engine/record"
)

// Entry is one stored line, with the roles that were found in it when it was written.
type Entry struct {
	ID       uint64 // rises in commit order, and survives every rewrite
	Nanos    int64  // since the Unix epoch
	Origin   string // the name of its store where several are read as one, and otherwise ""
	Instance string
	Source   string // the file that it came from, or ""
	Line     []byte // byte for byte what was written, without its last line end

	User    string
	IP      string // without a port
	Message string
	Level   Level

	// Split says where the line's fields are. It is nil only for a JSON line that was read with LinesOnly.
	Split *record.Split

	JSON       bool // Line as a whole is a JSON object in valid UTF-8
	Anonymized bool
}

// Time returns when the entry happened, in UTC.
func (e Entry) Time() time.Time { return time.Unix(0, e.Nanos).UTC() }

// Cursor returns the entry's place in the order of a store.
func (e Entry) Cursor() Cursor { return Cursor{Nanos: e.Nanos, ID: e.ID, Origin: e.Origin} }

// Record returns the line with its split.
func (e Entry) Record() *record.Record { return &record.Record{Line: e.Line, Split: *e.Split} }

// Fields returns every value of the entry in order, decoded.
func (e Entry) Fields() []record.Field { return e.Record().Fields() }

// SetRecord gives the entry a line and its split, and the user, address and message that they hold.
func (e *Entry) SetRecord(r *record.Record) {
	var scratch []byte
	value := func(slot int32) []byte {
		if slot == record.NoSlot {
			return nil
		}
		return r.Value(&scratch, int(slot))
	}
	e.Line, e.Split, e.JSON = r.Line, &r.Split, r.Shape.JSON
	e.User = string(value(r.Roles.User)) // one at a time, since they share scratch
	e.IP = string(record.Address(value(r.Roles.IP)))
	e.Message = string(value(r.Roles.Message))
}
