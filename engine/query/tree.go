// Package query parses the search language into a tree of tests, and decides
// whether one value passes one test. Applying a tree to entries is block's job.
package query

// Op is what a node does.
type Op uint8

// The operations of a tree.
const (
	And   Op = iota // every child matches; with no children, every entry does
	Or              // some child matches
	Not             // its one child does not match
	Match           // some value of Field passes Test
)

// Node is a parsed query, or a part of one. It is safe for concurrent use.
type Node struct {
	Op       Op
	Children []*Node
	Field    Field
	Test     *Test

	blank     bool     // its value was left out or empty
	doubt     string   // see [Node.Doubt]
	spellings []string // see [Node.Spellings]
}

// Role says where a field's values come from.
type Role uint8

// The places that a query can look in.
const (
	Key      Role = iota // the values at Field.Path
	AnyValue             // every value of the line
	AnyText              // every value and every key of the line
	User
	Level // the level's name; an entry with no level has no value
	IP    // the client address, without its port
	Message
	Instance
	Source
)

// Field names values of an entry.
type Field struct {
	Role Role
	Path string // for Key
}
