package aggregate

import (
	"cmp"
	"maps"
	"slices"
)

// Values returns the distinct values that the groups so far have for one of the keys,
// and whether that is all of them. It stops at more than the memory of a Partial.
func (p *Partial) Values(key int) (values []string, all bool, _ error) {
	distinct, size := map[string]bool{}, 0
	all = p.eachGroup(func(t *table, number int) bool {
		if _, value, _ := splitKey(t.key(number), key); value != nil && !distinct[string(value)] {
			distinct[string(value)], size = true, size+len(value)+groupBytes
		}
		return size <= budgetBytes
	})
	return slices.Collect(maps.Keys(distinct)), all, p.err
}

// Rename gives each value of one of the keys a new name, and merges the groups that then have the same keys.
// Names holds all that [Partial.Values] returns.
func (p *Partial) Rename(key int, names map[string]string) error {
	for _, member := range p.members {
		p.err = cmp.Or(p.err, member.Rename(key, names))
	}
	renamed := newPartial(p.plan, p.budget, p.file)
	var newKey []byte
	p.eachGroup(func(t *table, number int) bool {
		newKey = append(newKey[:0], t.key(number)...)
		if before, value, after := splitKey(t.key(number), key); value != nil {
			newKey = append(appendValue(newKey[:len(before)], []byte(names[string(value)])), after...)
		}
		renamed.take(newKey, t, number)
		return renamed.fit()
	})
	p.table, p.spilled, p.err = renamed.table, renamed.spilled, cmp.Or(p.err, renamed.err)
	return p.err
}

// splitKey cuts a group's key around its nth value.
func splitKey(key []byte, n int) (before, value, after []byte) {
	after = key
	for range n + 1 {
		before = key[:len(key)-len(after)]
		value, after, _ = cutValue(after)
	}
	return before, value, after
}
