// Package entry is the vocabulary that every layer shares: an entry, its level,
// and the cursor that marks its place in a store.
package entry

import "time"

// Entry is one stored line, with the roles that were found in it when it was written.
type Entry struct {
	ID       uint64 // rises in commit order, and survives every rewrite
	Nanos    int64  // since the Unix epoch
	Instance string
	Source   string // the file that it came from, or ""
	Line     []byte // byte for byte what was written, without its line end

	User    string
	IP      string // without a port
	Message string
	Level   Level

	JSON       bool // Line as a whole is a JSON object in valid UTF-8
	Anonymized bool
}

// Time returns when the entry happened, in UTC.
func (e Entry) Time() time.Time { return time.Unix(0, e.Nanos).UTC() }

// Cursor returns the entry's place in the order of a store.
func (e Entry) Cursor() Cursor { return Cursor{Nanos: e.Nanos, ID: e.ID} }
