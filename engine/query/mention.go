package query

import "github.com/shardlog/shardlog/engine/internal/mention"

// Naming matches the entries that an erasure of some people would touch: their own, and those that surely name one.
func Naming(people ...mention.Person) *Node {
	t := &Test{kind: Mention, people: mention.NewSet(people...)}
	for _, p := range people {
		t.texts = append(t.texts, p.ID)
	}
	return match(Field{Role: AnyText}, t)
}

// People returns whom a test of mentions looks for, or nil. Such a test is about a whole entry, and passes no single value.
func (t *Test) People() *mention.Set { return t.people }
