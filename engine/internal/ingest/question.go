package ingest

import (
	"bytes"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Question is all that will ever be asked of a store. Most of an import's work is packing
// values, so a store that is made for one question leaves out those that cannot change its answer.
type Question struct {
	Filter *query.Node   // only entries that match it are looked at; nil is all
	Fields []query.Field // what is read of them besides their times and levels; AnyValue is everything
}

// trimmer cuts records down to what a question needs. It serves one goroutine.
type trimmer struct {
	levels  [entry.Levels]bool // that cannot match
	needles [][]byte           // which every match holds, in lower case
	fields  []query.Field      // of the question and of its filter
	orText  []string           // the paths without which a record is searched as text

	plans   map[*record.Shape]*trimPlan
	lower   []byte
	values  []byte // the lines of the trimmed records
	trimmed record.Record
}

// trimPlan says how to trim the records of one shape. Without a shape they stay whole.
type trimPlan struct {
	shape *record.Shape
	roles record.Roles
	slots []int

	given record.Roles // of the records that it is for
	next  *trimPlan    // for the same shape with other roles
}

func newTrimmer(q *Question) *trimmer {
	t := &trimmer{fields: slices.Clone(q.Fields), plans: map[*record.Shape]*trimPlan{}}
	if q.Filter != nil {
		t.learn(q.Filter, true)
	}
	return t
}

// learn notes what a node looks at. required says that every match of the filter passes the node.
func (t *trimmer) learn(n *query.Node, required bool) {
	for _, child := range n.Children {
		t.learn(child, required && n.Op == query.And)
	}
	if n.Op != query.Match {
		return
	}
	t.fields = append(t.fields, n.Field)
	if len(n.Spellings(n.Field.Path)) > 0 {
		t.orText = append(t.orText, n.Field.Path)
	}
	needle, _ := n.Test.Needle()
	switch role := n.Field.Role; {
	case !required:
	case role == query.Level:
		for level := range t.levels {
			t.levels[level] = t.levels[level] || !n.Test.Match([]byte(entry.Level(level).String()))
		}
	case needle != "" && (role == query.Key || role == query.AnyValue || role == query.Message || role == query.User):
		t.needles = append(t.needles, []byte(needle))
	}
}

// trim returns what to store of a record, or nil. That is valid until the next call, and its line until reset.
func (t *trimmer) trim(r *record.Record, level entry.Level) *record.Record {
	const maxPlans = 1 << 12
	plan := t.plans[r.Shape]
	for plan != nil && plan.given != r.Roles {
		plan = plan.next
	}
	if plan == nil {
		if len(t.plans) == maxPlans {
			clear(t.plans)
		}
		// The first of each shape stays whole, so that the store can tell a mistyped field from one that was left out.
		plan = t.plan(r)
		plan.given, plan.next, t.plans[r.Shape] = r.Roles, t.plans[r.Shape], plan
		return r
	}
	if t.levels[level] || t.lacksNeedle(r) {
		return nil
	}
	if plan.shape == nil {
		return r
	}
	start, spans := len(t.values), t.trimmed.Spans[:0]
	for _, slot := range plan.slots {
		from := len(t.values)
		t.values = append(t.values, r.Raw(slot)...)
		spans = append(spans, record.Span{Start: uint32(from - start), End: uint32(len(t.values) - start)})
	}
	t.trimmed.Line, t.trimmed.Shape, t.trimmed.Spans, t.trimmed.Roles = t.values[start:], plan.shape, spans, plan.roles
	return &t.trimmed
}

// lacksNeedle reports whether a record is sure to fail. One with escapes or derived text may hold a needle unseen.
func (t *trimmer) lacksNeedle(r *record.Record) bool {
	if len(t.needles) == 0 || len(r.Extra) > 0 || bytes.IndexByte(r.Line, '\\') >= 0 {
		return false
	}
	t.lower = query.AppendFolded(t.lower[:0], r.Line)
	return slices.ContainsFunc(t.needles, func(needle []byte) bool { return !bytes.Contains(t.lower, needle) })
}

func (t *trimmer) plan(r *record.Record) *trimPlan {
	lacks := func(path string) bool {
		return !slices.ContainsFunc(r.Shape.Slots, func(s record.Slot) bool { return s.Path == path && s.Kind != record.Text })
	}
	everything := func(f query.Field) bool { return f.Role == query.AnyValue || f.Role == query.AnyText }
	if slices.ContainsFunc(t.fields, everything) || slices.ContainsFunc(t.orText, lacks) {
		return &trimPlan{}
	}
	plan := &trimPlan{shape: &record.Shape{}, roles: record.NoRoles()}
	for i, slot := range r.Shape.Slots {
		needed := slices.ContainsFunc(t.fields, func(f query.Field) bool {
			f = f.At("")
			return f.Role == query.Key && (slot.Path == f.Path || strings.HasPrefix(slot.Path, f.Path+"."))
		})
		keepRole := func(role query.Role, played int32, kept *int32) {
			if int32(i) == played && slices.Contains(t.fields, query.Field{Role: role}) {
				needed, *kept = true, int32(len(plan.slots))
			}
		}
		keepRole(query.Message, r.Roles.Message, &plan.roles.Message)
		keepRole(query.User, r.Roles.User, &plan.roles.User)
		keepRole(query.IP, r.Roles.IP, &plan.roles.IP)
		if needed {
			plan.slots, plan.shape.Slots = append(plan.slots, i), append(plan.shape.Slots, slot)
		}
	}
	plan.shape.Gaps = make([]string, len(plan.slots)+1)
	return plan
}

// reset takes back the memory of the trimmed lines.
func (t *trimmer) reset() { t.values = t.values[:0] }
