package retention

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/query"
)

// share is the entries of one instance that a rule has a say in, or decides.
type share struct {
	rule  Rule
	query string // "" is all of them
}

// governed divides an instance's entries among the rules, for one action; no two shares overlap.
// A rule yields to one that narrows it. Of the rules that then match an entry, the longest wins.
func governed(rules []Rule, instance string, action Action) []share {
	rules = slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool {
		return r.period(action) == 0 || r.Instance != "" && r.Instance != instance
	})
	var contenders []share
	for _, rule := range rules {
		var narrower []string
		for _, other := range rules {
			if other.narrows(rule.Key) {
				narrower = append(narrower, other.query())
			}
		}
		if query, some := except(rule.query(), narrower); some {
			contenders = append(contenders, share{rule, query})
		}
	}
	slices.SortStableFunc(contenders, func(a, b share) int {
		return cmp.Compare(b.rule.period(action), a.rule.period(action))
	})

	var shares []share
	for i, c := range contenders {
		var longer []string
		for _, other := range contenders[:i] {
			// Where one narrows the other, they are apart already.
			if !other.rule.narrows(c.rule.Key) && !c.rule.narrows(other.rule.Key) {
				longer = append(longer, other.query)
			}
		}
		if query, some := except(c.query, longer); some {
			shares = append(shares, share{c.rule, query})
		}
	}
	return shares
}

// query returns the key's query in a spelling that never takes a field's test for text.
func (k Key) query() string {
	tree, err := query.Parse(k.Where)
	if err != nil || k.Where == "" {
		return k.Where
	}
	return tree.FieldsOnly().String()
}

// narrows reports whether k has every part of the wider key, and more.
func (k Key) narrows(wider Key) bool {
	return k != wider && (wider.Instance == "" || wider.Instance == k.Instance) && (wider.Where == "" || wider.Where == k.Where)
}

// except returns a query for the matches of query that match none of the others, and whether there can be any.
func except(query string, others []string) (rest string, some bool) {
	if slices.Contains(others, "") || slices.Contains(others, query) {
		return "", false
	}
	if len(others) == 0 {
		return query, true
	}
	var terms []string
	if query != "" {
		terms = append(terms, "("+query+")")
	}
	for _, other := range others {
		terms = append(terms, "NOT ("+other+")")
	}
	return strings.Join(terms, " "), true
}
