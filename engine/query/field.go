package query

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/shardlog/shardlog/engine/entry"
)

var roleNames = [...]string{
	User: "user", Level: "level", IP: "ip", Message: "message", Instance: "instance", Source: "source", Origin: "origin",
}

// ParseField reads a field as a query names it: a role, a path, a path after a dot, or a path in quotes.
// Any other name stands for the path that it spells.
func ParseField(name string) Field {
	if name == "msg" {
		return Field{Role: Message}
	}
	for role := User; role <= Origin; role++ {
		if name == roleNames[role] {
			return Field{Role: role}
		}
	}
	if quotedLength(name) == len(name) {
		return Field{Path: unquote(name)}
	}
	return Field{Path: strings.TrimPrefix(name, ".")}
}

// String returns the name by which a query, and [ParseField], know f. It is "" for AnyValue and AnyText.
func (f Field) String() string {
	switch {
	case f.Role != Key:
		return roleNames[f.Role]
	case f.Path == "" || f.Path[0] == '.' || nameLength(f.Path) != len(f.Path):
		return strconv.Quote(f.Path)
	case ParseField(f.Path).Role != Key:
		return "." + f.Path
	}
	return f.Path
}

// At returns what the field stands for in the entries of an origin. Logs have keys named origin too,
// so in an entry that has no origin, as those of a single store do not, that role is the key.
func (f Field) At(origin string) Field {
	if f.Role == Origin && origin == "" {
		return Field{Path: roleNames[Origin]}
	}
	return f
}

// RoleValue returns an entry's value in a role, or "".
func RoleValue(e *entry.Entry, role Role) string {
	return [...]string{
		User: e.User, Level: e.Level.String(), IP: e.IP, Message: e.Message, Instance: e.Instance, Source: e.Source, Origin: e.Origin,
	}[role]
}

// Lacks matches the entries that have no value at a field. Unlike `NOT field:*`, it takes null for a value, and an object for none.
func Lacks(field Field) *Node {
	if field.Role != Key {
		return Negate(Has(field))
	}
	anything, _ := regexTest("^")
	return Negate(match(field, anything))
}

// nameLength returns the length of the unquoted field name that text starts with.
// Names are narrow so that pasted times, paths and addresses are not taken for them.
func nameLength(text string) int {
	previous := '.'
	for i, r := range text {
		switch {
		case unicode.IsLetter(r), r == '_', r == '$', r == '.':
		case r == '@' && previous == '.':
		case i > 0 && (r == '-' || unicode.IsDigit(r)):
		default:
			return i
		}
		previous = r
	}
	return len(text)
}
