package retention

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
)

// Keeper is the capability of a source that has retention rules of its own, as an [engine.Store] does.
type Keeper interface {
	engine.Eraser
	Policy() ([]byte, error)
	UpdatePolicy(ctx context.Context, update func(old []byte) ([]byte, error)) error
	Registries() ([]engine.Registry, error)
	Now() time.Time
}

// Rules returns the store's rules, the default first.
func Rules(store Keeper) ([]Rule, error) {
	policy, err := store.Policy()
	if err != nil {
		return nil, err
	}
	return decodeRules(policy)
}

// Set creates or changes the rule for a key, and returns it. Edit sets limits on the rule as
// it stands; with a nil edit the rule keeps entries for 30 days. Nothing is deleted yet.
func Set(ctx context.Context, store Keeper, key Key, edit func(*Rule)) (Rule, error) {
	if err := key.check(); err != nil {
		return Rule{}, err
	}
	key.Where = strings.TrimSpace(key.Where)
	checked, err := checkKeyFields(ctx, store, key)
	if err != nil {
		return Rule{}, err
	}
	var rule Rule
	err = updateRules(ctx, store, func(rules []Rule) ([]Rule, error) {
		rule = Rule{Key: key}
		if i := slices.IndexFunc(rules, key.names); i >= 0 {
			rule = rules[i]
		}
		rule = rule.edited(edit)
		rule.Unchecked = !checked
		return append(slices.DeleteFunc(rules, key.names), rule), rule.check()
	})
	return rule, err
}

// CheckFirst returns what [Set] would refuse in a store with no rules and no entries, so that none is created in vain.
func CheckFirst(key Key, edit func(*Rule)) error {
	return cmp.Or(key.check(), Rule{Key: key}.edited(edit).check())
}

func (r Rule) edited(edit func(*Rule)) Rule {
	if edit == nil {
		r.Keep = defaultKeep
	} else {
		edit(&r)
	}
	return r
}

// Clear removes the rule for a key, and reports whether there was one.
func Clear(ctx context.Context, store Keeper, key Key) (found bool, err error) {
	key.Where = strings.TrimSpace(key.Where)
	err = updateRules(ctx, store, func(rules []Rule) ([]Rule, error) {
		found = slices.ContainsFunc(rules, key.names)
		return slices.DeleteFunc(rules, key.names), nil
	})
	return found, err
}

// ClearAll removes every rule.
func ClearAll(ctx context.Context, store Keeper) error {
	return store.UpdatePolicy(ctx, func([]byte) ([]byte, error) { return nil, nil })
}

func (k Key) names(r Rule) bool { return r.Key == k }

// check refuses a key that is bad in any store.
func (k Key) check() error {
	if err := engine.CheckInstance(k.Instance); err != nil || k.Where == "" {
		return err
	}
	if blank(k.Where) {
		return refuse("the query is empty: is a variable unset?")
	}
	if _, err := engine.ParseDestructive(k.Where); err != nil {
		return err
	}
	// A run nests the query in others, which a stray parenthesis in a word would upset.
	if _, err := query.Parse("NOT (NOT (" + k.Where + "))"); err != nil {
		return refuse("a rule's query needs balanced parentheses: put words that have a stray one in quotes")
	}
	return nil
}

// checkKeyFields refuses a field that no entry has, and reports whether there were entries to check against.
func checkKeyFields(ctx context.Context, store Keeper, key Key) (checked bool, err error) {
	if key.Where == "" {
		return true, nil
	}
	state, err := store.State(ctx)
	if err != nil || state.Count == 0 || key.Instance != "" && !slices.Contains(state.Instances, key.Instance) {
		return false, err
	}
	// An existing rule can be changed even if it has deleted the last entry that had its field.
	rules, err := Rules(store)
	if err != nil || slices.ContainsFunc(rules, func(r Rule) bool { return r.Key == key && !r.Unchecked }) {
		return true, err
	}
	return true, engine.CheckDestructive(ctx, store, engine.Filter{Query: key.query()})
}

func updateRules(ctx context.Context, store Keeper, update func([]Rule) ([]Rule, error)) error {
	return store.UpdatePolicy(ctx, func(old []byte) ([]byte, error) {
		rules, err := decodeRules(old)
		if err != nil {
			return nil, err
		}
		if rules, err = update(rules); err != nil || len(rules) == 0 {
			return nil, err
		}
		slices.SortStableFunc(rules, func(a, b Rule) int {
			return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Where, b.Where))
		})
		return json.Marshal(rules)
	})
}

func decodeRules(policy []byte) ([]Rule, error) {
	if len(policy) == 0 {
		return nil, nil
	}
	var rules []Rule
	if err := json.Unmarshal(policy, &rules); err != nil {
		return nil, fmt.Errorf("the retention rules are unreadable; clear them all and set them again: %w", err)
	}
	return rules, nil
}
