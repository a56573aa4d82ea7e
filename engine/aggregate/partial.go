package aggregate

import (
	"cmp"
	"errors"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/column"
)

// The memory policy. It goes by what the groups hold, before the room that tables keep free.
const (
	budgetBytes = 64 << 20
	leastShare  = 4 << 20 // of one of many goroutines
	exactCells  = 1 << 20 // past so many distinct numbers in all, percentiles are no longer exact
)

// Partial is an aggregation under way. It serves one goroutine at a time. Close it.
type Partial struct {
	table
	coarsenAt int
	members   []*Partial // for each Uniq, its field's distinct values within each group

	file    *spillFile
	helper  bool      // the file is another Partial's
	spilled [][]chunk // by partition; nil until something is spilled
	depth   int       // how many bytes of the hashes have been used to partition

	counter column.Counter // holds back some counts of a single key, as numbers
	batch   keyBatch       // empty between calls
	grouper grouper
	gaveUp  bool
	err     error
}

// New returns an empty aggregation.
func New(spec Spec) (*Partial, error) {
	if err := spec.Check(); err != nil {
		return nil, err
	}
	p := newPartial(planOf(spec), budgetBytes, new(spillFile))
	p.helper = false
	return p, nil
}

func newPartial(plan *plan, budget int, file *spillFile) *Partial {
	p := &Partial{table: table{plan: plan, budget: budget}, coarsenAt: exactCells, file: file, helper: true}
	p.counter = column.Counter{Add: p.addValue, Room: budget}
	for _, field := range plan.uniqs {
		p.members = append(p.members, newPartial(plan.distinctPlan(field), budget/len(plan.uniqs), file))
	}
	return p
}

// Helpers returns empty aggregations for n goroutines, which share p's memory. Merge each into p.
func (p *Partial) Helpers(n int) []*Partial {
	share := max(p.budget/n, min(p.budget, leastShare))
	if p.MaxGroups > 0 {
		share = p.budget // whether it gives up must not depend on the number of cores
	}
	helpers := make([]*Partial, n)
	for i := range helpers {
		helpers[i] = newPartial(p.plan, share, p.file)
	}
	return helpers
}

// Close releases the temporary file, if there is one.
func (p *Partial) Close() {
	if p != nil && !p.helper {
		p.file.close()
	}
}

// CloseAll closes each of the aggregations.
func CloseAll(partials []*Partial) {
	for _, p := range partials {
		p.Close()
	}
}

// Err returns the failure that ended the aggregation, such as a full disk.
func (p *Partial) Err() error {
	for _, member := range p.members {
		p.err = cmp.Or(p.err, member.err)
	}
	return p.err
}

// GaveUp reports that there were more groups than the Spec allows. There are then none.
func (p *Partial) GaveUp() bool {
	if p.MaxGroups > 0 {
		p.flushCounter()
	}
	return p.gaveUp
}

// AddEntries takes entries that were read with their fields.
func (p *Partial) AddEntries(entries []entry.Entry) error {
	err := block.OfEntries(entries, func(b *block.Block) error { return p.AddRows(b, b.AllRows()) })
	return cmp.Or(err, p.Err())
}

// AddCount takes so many entries, for a Spec that only counts.
func (p *Partial) AddCount(count int64) {
	if count > 0 {
		p.add(nil, count)
	}
}

// Merge moves into p all that another aggregation of the same Spec holds, and closes that one.
func (p *Partial) Merge(other *Partial) error {
	defer other.Close()
	if len(other.Keys) != len(p.Keys) || len(other.Measures) != len(p.Measures) {
		return errors.New("two different summaries cannot be merged")
	}
	for i := 0; i < len(p.members) && i < len(other.members); i++ {
		p.err = cmp.Or(p.err, p.members[i].Merge(other.members[i]))
	}
	if other.gaveUp {
		p.giveUp()
	}
	if p.stopped() || other.err != nil {
		p.err = cmp.Or(p.err, other.err)
		return p.err
	}
	if p.counter.Empty() {
		p.counter, other.counter = other.counter, p.counter
		p.counter.Add, other.counter.Add = p.addValue, other.addValue
	}
	p.counter.Take(&other.counter)
	other.flushCounter()
	switch {
	case other.gaveUp:
		p.giveUp()
	case other.spilled != nil && other.file == p.file:
		p.adoptSpilled(other)
	case other.spilled == nil && len(p.groups) == 0:
		other.budget = p.budget
		p.table = other.table
		p.fit()
	case len(p.Measures) == 0:
		other.eachGroup(func(from *table, number int) bool {
			p.addCounted(from.key(number), from.groups[number].count)
			return !p.stopped()
		})
		p.flushBatch()
	default:
		other.eachGroup(func(from *table, number int) bool {
			p.take(from.key(number), from, number)
			return p.fit()
		})
	}
	p.err = cmp.Or(p.err, other.err)
	return p.err
}

func (p *Partial) stopped() bool { return p.gaveUp || p.err != nil }

func (p *Partial) giveUp() {
	p.gaveUp, p.counter = true, column.Counter{Add: p.addValue}
	p.release()
}

// fit brings the groups back within the budget, and reports whether the aggregation goes on.
func (p *Partial) fit() bool {
	if p.cells > p.coarsenAt {
		p.coarsen()
		p.coarsenAt = max(exactCells, 2*p.cells)
	}
	full := p.size() > p.budget && len(p.groups) > 1
	if p.MaxGroups > 0 && (full || len(p.groups) > p.MaxGroups) {
		p.giveUp()
	} else if full && p.depth < maxDepth {
		p.spill()
	}
	return !p.stopped()
}

// addValue counts entries under their last key's value. The grouper holds the keys before it.
func (p *Partial) addValue(value []byte, count int64) {
	g, start := &p.grouper, len(p.batch.text)
	p.batch.text = appendValue(append(p.batch.text, g.key[:g.prefix]...), value)
	if p.batch.closeKey(start, count) {
		p.flushBatch()
	}
}

// addCounted counts entries under a key. Like addValue, it needs a flushBatch in the end.
func (p *Partial) addCounted(key []byte, count int64) {
	start := len(p.batch.text)
	if p.batch.text = append(p.batch.text, key...); p.batch.closeKey(start, count) {
		p.flushBatch()
	}
}

func (p *Partial) flushBatch() {
	if p.stopped() {
		p.batch = keyBatch{}
		return
	}
	p.addBatch(&p.batch)
	p.fit()
}

func (p *Partial) flushCounter() {
	if !p.counter.Empty() {
		p.reserve(min(p.counter.Held(), p.budget/groupBytes/2))
		p.counter.Flush()
		p.flushBatch()
	}
}
