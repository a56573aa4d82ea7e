package query

import (
	"errors"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/mention"
)

// Filter selects entries. The zero Filter selects all.
type Filter struct {
	Query        string           // in the language of docs/query.md
	Since, Until time.Time        // inclusive and exclusive; zero is unbounded
	Users        []string         // any of them, exactly
	Mentions     bool             // all that an erasure of Users would touch: also the entries that name one
	People       []mention.Person `json:",omitempty"` // for Mentions: Users with their linked identifiers; nil goes by the ids alone
	Level        entry.Level      // that or worse
	Instance     string
	Shard        string // a shard's id

	// After and Through take only what was stored after one watermark, and up to another. "" is unbounded.
	After, Through Watermark
	// AfterID and MaxID do the same by the ids of one store, for code that holds a Store. A MaxID of 0 is unbounded.
	AfterID, MaxID uint64
}

// And returns the filter narrowed by one more term; see [Pipeline.And]. A query with a syntax error stays as it is.
func (f Filter) And(term *Node) Filter {
	if pipeline, err := ParsePipeline(f.Query); err == nil {
		f.Query = pipeline.And(term).String()
	}
	return f
}

// Tree returns the filter's level, users and query as one And, with the cheapest terms first.
func (f Filter) Tree() (*Node, error) {
	parsed, err := Parse(f.Query)
	if err != nil {
		return nil, err
	}
	if slices.Contains(f.Users, "") {
		return nil, errors.New("a user id is empty; give the id, or leave the filter out")
	}
	all := &Node{Op: And}
	if f.Level != entry.NoLevel {
		all.Children = append(all.Children, AtLeast(f.Level))
	}
	if len(f.Users) > 0 {
		users := Users(f.Users...)
		if f.Mentions {
			users = Naming(f.people()...)
		}
		all.Children = append(all.Children, users)
	}
	if parsed.Op == And {
		all.Children = append(all.Children, parsed.Children...)
	} else {
		all.Children = append(all.Children, parsed)
	}
	return all, nil
}

func (f Filter) people() []mention.Person {
	if f.People != nil {
		return f.People
	}
	people := make([]mention.Person, len(f.Users))
	for i, id := range f.Users {
		people[i].ID = id
	}
	return people
}

// Request is an ordered read.
type Request struct {
	Filter
	Cursor      entry.Cursor // start after it, in the direction of the read
	OldestFirst bool
	Limit       int  // for Page, 0 is DefaultPageSize; for Entries, 0 is every match
	LinesOnly   bool // leave User, IP and Message empty, which is faster
	PlacesOnly  bool // with LinesOnly: a source may give an empty object for each entry, at its cursor
}
