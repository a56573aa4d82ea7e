// Package query is the search language. A query is a value: a tree of tests and the stages after it,
// which is parsed from text, composed, walked and printed back. What it matches depends on the entry alone.
//
// This package decides whether one value passes one test. The engine applies a tree to entries.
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
	// OrText is how a test of a key was typed, where that could as well be text out of a log, as main.go:91 could.
	// An entry that has no value at the key matches if it holds one of these as a phrase.
	OrText []string

	asText *Node // OrText as a query, once it is batched

	word  string // as it was typed, if it is a word
	blank bool   // its value was left out or empty
	doubt string // see [Node.Doubt]
	hint  string // see [Node.Hint]
}

// Role says where a field's values come from.
type Role uint8

// The places that a query can look in.
const (
	Key      Role = iota // the values at Field.Path
	AnyValue             // every value; for a word or a phrase, also the whole of a line that is no JSON object
	AnyText              // every value and every key of the line
	User
	Level // the level's name; an entry with no level has no value
	IP    // the client address, without its port
	Message
	Instance
	Source
	Origin // the name of the entry's store, where several are read as one
)

// Field names values of an entry.
type Field struct {
	Role Role
	Path string // for Key
}
