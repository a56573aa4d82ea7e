package query

import "slices"

// NamedUsers returns the users whose entries the query asks for by id, sorted,
// and whether it can match only theirs.
func (n *Node) NamedUsers() (ids []string, only bool) {
	switch n.Op {
	case Not:
		return nil, false
	case Match:
		if n.Field.Role == User {
			ids = n.Test.Exact()
		}
		return ids, ids != nil
	}
	some, all := false, true
	for _, child := range n.Children {
		theirs, onlyTheirs := child.NamedUsers()
		ids, some, all = append(ids, theirs...), some || onlyTheirs, all && onlyTheirs
	}
	slices.Sort(ids)
	return slices.Compact(ids), some && (all || n.Op == And)
}

// userValue is where a query spells the exact id of a user.
type userValue struct {
	id       string
	from, to int
}

// ReplaceUsers puts a plain word for the ids wherever a query tests the user against one
// of them, however it spells them. A query with a syntax error stays as it is.
func ReplaceUsers(text string, ids []string, word string) string {
	p := parser{text: text}
	if _, err := p.query(); err != nil {
		return text
	}
	for _, value := range slices.Backward(p.users) {
		if slices.Contains(ids, value.id) {
			text = text[:value.from] + word + text[value.to:]
		}
	}
	return text
}
