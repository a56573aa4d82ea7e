package retention

import (
	"context"
	"fmt"
	"slices"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
)

// erasedUser takes the place of an erased user's id in a rule. Dropping the
// whole rule instead would expose the other entries that it keeps.
const erasedUser = "erased-user"

// ruleNotes tells what a plan means for the rules that name its people or secrets.
func ruleNotes(rules []Rule, p *Plan) (notes []string) {
	traces := p.Traces()
	for _, rule := range rules {
		switch where, needed := forget(rule.Where, p.aim); {
		case !needed:
			notes = append(notes, fmt.Sprintf("The retention rule for %s goes with the user.", rule.Key))
		case traces.Names(where):
			notes = append(notes, fmt.Sprintf("The retention rule for %s keeps the id in the store until it is cleared.", rule.Key))
		case where != rule.Where:
			notes = append(notes, fmt.Sprintf("The retention rule for %s becomes %s.", rule.Key, quoteQuery(where)))
		}
	}
	return notes
}

// forgetInRules takes f's users out of the rules, once the matches of f are erased.
func forgetInRules(ctx context.Context, store Keeper, f engine.Filter) error {
	without := func(rules []Rule) ([]Rule, error) {
		var kept []Rule
		for _, rule := range rules {
			where, needed := forget(rule.Where, f)
			if where != rule.Where {
				rule.Tag, rule.Where = rule.tag(), where
			}
			if needed {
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
	after := query.ReplaceUsers(where, f.Users, erasedUser)
	tree, err := query.Parse(after)
	if err != nil || after == where {
		return where, true
	}
	users, only := tree.NamedUsers()
	return after, !only || !slices.Equal(users, []string{erasedUser})
}
