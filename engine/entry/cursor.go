package entry

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Cursor is a place in a store, whose entries are ordered by time and then by id.
// It stays valid when the entry that it was taken from is deleted.
// Ids start at 1, so the zero Cursor stands for "from the start".
type Cursor struct {
	Nanos int64
	ID    uint64
}

// ParseCursor reads the form that [Cursor.String] writes.
func ParseCursor(text string) (Cursor, error) {
	before, after, _ := strings.Cut(text, ":")
	nanos, nanosErr := strconv.ParseInt(before, 10, 64)
	id, idErr := strconv.ParseUint(after, 10, 64)
	if nanosErr != nil || idErr != nil {
		return Cursor{}, fmt.Errorf("cursor %q is not <unixNanos>:<id>; pass the nextCursor of the previous page", text)
	}
	return Cursor{Nanos: nanos, ID: id}, nil
}

// String returns "<unixNanos>:<id>".
func (c Cursor) String() string { return fmt.Sprintf("%d:%d", c.Nanos, c.ID) }

// IsZero reports whether c marks no place.
func (c Cursor) IsZero() bool { return c == Cursor{} }

// Compare is negative when c is older than other, and positive when it is newer.
func (c Cursor) Compare(other Cursor) int {
	if c.Nanos != other.Nanos {
		return cmp.Compare(c.Nanos, other.Nanos)
	}
	return cmp.Compare(c.ID, other.ID)
}
