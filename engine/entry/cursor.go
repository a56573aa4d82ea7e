package entry

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
)

// Cursor is a place among entries, which are ordered by time, then by origin and then by id.
// It stays valid when the entry that it was taken from is deleted.
// Ids start at 1, so the zero Cursor stands for "from the start".
type Cursor struct {
	Nanos  int64
	ID     uint64
	Origin string `json:",omitempty"` // "" where one store is read
}

// ParseCursor reads the form that [Cursor.String] writes.
func ParseCursor(text string) (Cursor, error) {
	nanosText, rest, _ := strings.Cut(text, ":")
	idText, originText, hasOrigin := strings.Cut(rest, ":")
	nanos, nanosErr := strconv.ParseInt(nanosText, 10, 64)
	id, idErr := strconv.ParseUint(idText, 10, 64)
	origin, originErr := url.QueryUnescape(originText)
	if nanosErr != nil || idErr != nil || originErr != nil || hasOrigin && origin == "" {
		return Cursor{}, fmt.Errorf("cursor %q is not <unixNanos>:<id>; pass the nextCursor of the previous page", text)
	}
	return Cursor{Nanos: nanos, ID: id, Origin: origin}, nil
}

// String returns "<unixNanos>:<id>", followed by ":<origin>" if there is one. No shell or JSON needs it quoted.
func (c Cursor) String() string {
	if c.Origin == "" {
		return fmt.Sprintf("%d:%d", c.Nanos, c.ID)
	}
	return fmt.Sprintf("%d:%d:%s", c.Nanos, c.ID, url.QueryEscape(c.Origin))
}

// IsZero reports whether c marks no place.
func (c Cursor) IsZero() bool { return c == Cursor{} }

// Compare is negative when c is older than other, and positive when it is newer.
func (c Cursor) Compare(other Cursor) int {
	if c.Nanos != other.Nanos {
		return cmp.Compare(c.Nanos, other.Nanos)
	}
	if c.Origin != other.Origin {
		return cmp.Compare(c.Origin, other.Origin)
	}
	return cmp.Compare(c.ID, other.ID)
}

// JustBefore returns the place from which a read, oldest first, starts with the entry at c.
func (c Cursor) JustBefore() Cursor {
	if c.ID > 0 {
		c.ID--
	}
	if c.IsZero() {
		return endOf(-1)
	}
	return c
}

// JustAfter returns the place from which a read, newest first, starts with the entry at c.
func (c Cursor) JustAfter() Cursor {
	if c.ID < math.MaxUint64 {
		c.ID++
	}
	return c
}

// Within returns the same place among the entries of one origin, as a cursor that has none.
func (c Cursor) Within(origin string) Cursor {
	place := Cursor{Nanos: c.Nanos}
	switch {
	case c.IsZero():
		return c
	case c.Origin == origin:
		place.ID = c.ID
	case c.Origin > origin:
		return endOf(c.Nanos)
	}
	if place.IsZero() {
		return endOf(-1)
	}
	return place
}

// endOf returns the place after one store's entries of an instant.
func endOf(nanos int64) Cursor { return Cursor{Nanos: nanos, ID: math.MaxUint64} }
