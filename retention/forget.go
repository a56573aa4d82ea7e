package retention

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
)

// erasedUser takes the place of an erased user's id in a rule. Dropping the
// whole rule instead would expose the other entries that it keeps.
const erasedUser = "erased-user"

// ruleNotes tells what erasing the matches of f means for rules that name its users.
func ruleNotes(store *engine.Store, f engine.Filter) ([]string, error) {
	if len(f.Users) == 0 {
		return nil, nil
	}
	rules, err := Rules(store)
	var notes []string
	for _, rule := range rules {
		switch where, needed := forget(rule.Where, f); {
		case !needed:
			notes = append(notes, fmt.Sprintf("The retention rule for %s goes with the user.", rule.Key))
		case len(query.Mentions(f.Users...).Highlights(where)) > 0:
			notes = append(notes, fmt.Sprintf("The retention rule for %s keeps the id in the store until it is cleared.", rule.Key))
		case where != rule.Where:
			notes = append(notes, fmt.Sprintf("The retention rule for %s becomes %s.", rule.Key, quoteQuery(where)))
		}
	}
	return notes, err
}

// forgetInRules takes f's users out of the rules, once the matches of f are erased.
func forgetInRules(ctx context.Context, store *engine.Store, f engine.Filter) error {
	without := func(rules []Rule) ([]Rule, error) {
		var kept []Rule
		for _, rule := range rules {
			var needed bool
			if rule.Where, needed = forget(rule.Where, f); needed {
				kept = append(kept, rule)
			}
		}
		return kept, nil
	}
	rules, err := Rules(store)
	if kept, _ := without(rules); err != nil || slices.Equal(kept, rules) {
		return err
	}
	return updateRules(ctx, store, without)
}

// forget returns a rule's query without f's users, and whether the rule is still needed. The new query selects
// the same of the entries that remain: only user: terms change, and only if f takes all that the users have.
func forget(where string, f engine.Filter) (_ string, needed bool) {
	if narrowed(f) {
		return where, true
	}
	before := where
	for _, id := range f.Users {
		_, spelling, _ := strings.Cut(query.Term("user", id), ":")
		where = replaceUser(replaceUser(where, id, spelling), id, id)
	}
	tree, err := query.Parse(where)
	return where, err != nil || where == before || !onlyErased(tree)
}

// replaceUser replaces each spelling in the query that the parser takes for that user's id.
func replaceUser(where, id, spelling string) string {
	for at := len(where) - len(spelling); at >= 0; at-- {
		if rest, found := strings.CutPrefix(where[at:], spelling); found {
			changed := where[:at] + erasedUser + rest
			if userTerms(changed, id) < userTerms(where, id) && userTerms(changed, erasedUser) > 0 {
				where = changed
			}
		}
	}
	return where
}

// userTerms counts how often a query asks for exactly that user.
func userTerms(text, id string) int {
	tree, err := query.Parse(text)
	if err != nil {
		return 0
	}
	count := 0
	for pending := []*query.Node{tree}; len(pending) > 0; pending = append(pending[1:], pending[0].Children...) {
		for _, user := range exactUsers(pending[0]) {
			if user == id {
				count++
			}
		}
	}
	return count
}

func exactUsers(n *query.Node) []string {
	if n.Op != query.Match || n.Field.Role != query.User {
		return nil
	}
	return n.Test.Exact()
}

// onlyErased reports whether a query can match nothing but entries of erased users.
func onlyErased(n *query.Node) bool {
	switch n.Op {
	case query.And:
		return slices.ContainsFunc(n.Children, onlyErased)
	case query.Or:
		return !slices.ContainsFunc(n.Children, func(child *query.Node) bool { return !onlyErased(child) })
	default:
		users := exactUsers(n)
		return len(users) > 0 && !slices.ContainsFunc(users, func(user string) bool { return user != erasedUser })
	}
}
