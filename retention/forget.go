package retention

import (
	"context"
	"fmt"
	"slices"

	"github.com/shardlog/shardlog/engine/query"
)

// erasedUser takes the place of an erased user's id in a rule. Dropping the
// whole rule instead would expose the other entries that it keeps.
const erasedUser = "erased-user"

// ruleNotes tells what a plan means for the rules that name its people or secrets.
func ruleNotes(rules []Rule, p *Plan) (notes []string) {
	traces := p.Traces()
	for _, rule := range rules {
		switch where, needed := p.forget(rule.Where); {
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

// forgetInRules takes a plan's users out of the rules, once it is applied.
func (p *Plan) forgetInRules(ctx context.Context, store Keeper) error {
	without := func(rules []Rule) ([]Rule, error) {
		var kept []Rule
		for _, rule := range rules {
			where, needed := p.forget(rule.Where)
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

// forget returns a rule's query without the plan's users, and whether the rule is still needed. The new query selects
// the same of the entries that remain: only user: terms change, and only if the plan takes all that the users have.
func (p *Plan) forget(where string) (_ string, needed bool) {
	if narrowed(p.aim) {
		return where, true
	}
	after := query.ReplaceUsers(where, p.aim.Users, erasedUser)
	tree, err := query.Parse(after)
	if err != nil || after == where {
		return where, true
	}
	users, only := tree.NamedUsers()
	switch {
	case !only || !slices.Equal(users, []string{erasedUser}):
		return after, true
	case Action(p.Action) != Anonymize:
		return after, false
	}
	// The anonymised entries still go by the rule. Its tag tells it from those of other such users.
	return query.ReplaceUsers(where, p.aim.Users, fmt.Sprint(erasedUser, "-", Rule{Key: Key{Where: where}}.tag())), true
}
