// Package erase deletes and anonymises entries for good, by writing their shards again.
package erase

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Eraser erases from one store.
type Eraser struct{ *store.Store }

// Change is an erasure. An entry that any Delete filter matches goes. Otherwise, one that
// any Anonymize filter matches has its line replaced and loses its user: once, unless
// the filter takes mentions.
type Change struct {
	Action    string // for the receipt: "delete", "anonymize" or "retention"
	Delete    []query.Filter
	Anonymize []query.Filter
	// Anonymizer returns an entry's new record, and is called from several goroutines. The entry
	// keeps its time, id and level.
	Anonymizer func(r *record.Record) record.Record
}

// Plan is what a Change would do. It is pinned to the entries that existed when it was made.
type Plan struct {
	Change
	MaxID  uint64
	Months []MonthPlan
	Tally
}

// Tally counts the effects of a change.
type Tally struct {
	Deleted         int64 `json:"deleted"`
	Anonymized      int64 `json:"anonymized"`
	ShardsDropped   int   `json:"shardsDropped"`
	ShardsRewritten int   `json:"shardsRewritten"`
}

// MonthPlan is one registry's share of a plan.
type MonthPlan struct {
	Instance string `json:"instance"`
	Month    string `json:"month"`
	Tally
}

// Plan works out what a change would do, and changes nothing.
func (s Eraser) Plan(ctx context.Context, c Change) (Plan, error) {
	var plan Plan
	var e *erasure
	var examined sync.Map
	err := s.Snapshot(ctx, func(state *registry.State) (err error) {
		plan = Plan{Change: c, MaxID: state.LastID}
		e, err = s.survey(ctx, state, plan, &examined)
		return err
	})
	if err != nil {
		return Plan{}, err
	}
	for rest := e.victims; len(rest) > 0; {
		first := rest[0].part
		n := slices.IndexFunc(rest, func(v *victim) bool { return v.part.Registry() != first.Registry() })
		if n < 0 {
			n = len(rest)
		}
		month, _ := e.tally(rest[:n])
		plan.Months, rest = append(plan.Months, MonthPlan{first.Instance, first.Month, month}), rest[n:]
	}
	plan.Tally, _ = e.tally(e.victims)
	return plan, e.damage.Or(nil)
}

// erasure is a plan set against one state of the store.
type erasure struct {
	Change
	store     *store.Store
	state     *registry.State
	deletes   []*read.Selector
	anonymize []*read.Selector
	victims   []*victim // in the state's order
	damage    store.DamageLog
}

// victim is a part that an erasure changes.
type victim struct {
	part                *registry.Part
	deleted, anonymized atomic.Int64
	touched             []bool // by block; nil when the part is dropped unread
}

func (v *victim) dropped() bool { return v.deleted.Load() == v.part.Count }

// survey finds the victims. A part that is damaged is none, unless it is dropped unread.
// examined keeps each part's result by id, or a long survey beside a busy writer would never end.
func (s Eraser) survey(ctx context.Context, state *registry.State, plan Plan, examined *sync.Map) (*erasure, error) {
	if len(plan.Anonymize) > 0 && plan.Anonymizer == nil {
		return nil, store.Invalid(errors.New("a change that anonymises needs an Anonymizer"))
	}
	e := &erasure{Change: plan.Change, store: s.Store, state: state}
	for i, f := range slices.Concat(plan.Delete, plan.Anonymize) {
		sel, err := read.Compile(f)
		if err != nil {
			return nil, err
		}
		sel.Bounds.MaxID = min(sel.Bounds.MaxID, plan.MaxID)
		if i < len(plan.Delete) {
			e.deletes = append(e.deletes, sel)
		} else {
			e.anonymize = append(e.anonymize, sel)
		}
	}
	all := make([]*victim, len(state.Parts))
	err := store.Parallel(ctx, len(all), store.Workers(), func(_, i int) error {
		p := &state.Parts[i]
		if known, ok := examined.Load(p.ID); ok {
			all[i] = known.(*victim)
			return nil
		}
		all[i] = &victim{part: p}
		err := e.examine(ctx, all[i])
		if err == nil {
			examined.Store(p.ID, all[i])
		}
		return e.damage.Absorb(state, p, err)
	})
	e.victims = slices.DeleteFunc(all, func(v *victim) bool {
		return v == nil || v.deleted.Load()+v.anonymized.Load() == 0 || e.damage.Has(v.part)
	})
	return e, err
}

func (e *erasure) reaching(selectors []*read.Selector, p *registry.Part) []*read.Selector {
	return slices.DeleteFunc(slices.Clone(selectors), func(sel *read.Selector) bool { return !sel.Reaches(e.state, p) })
}

func (e *erasure) coversWhole(p *registry.Part, extent *block.Extent) bool {
	return slices.ContainsFunc(e.reaching(e.deletes, p), func(sel *read.Selector) bool { return sel.Covers(extent) })
}

func (e *erasure) examine(ctx context.Context, v *victim) error {
	if e.coversWhole(v.part, &v.part.Extent) {
		v.deleted.Store(v.part.Count)
		return nil
	}
	selectors := e.reaching(slices.Concat(e.deletes, e.anonymize), v.part)
	if len(selectors) == 0 {
		return nil
	}
	p, err := e.store.OpenPart(v.part)
	if err != nil {
		return err
	}
	defer p.Close()
	v.touched = make([]bool, len(p.Reader.Blocks))
	for _, sel := range selectors {
		found, err := sel.Candidates(p)
		if err != nil {
			return err
		}
		for _, c := range found {
			v.touched[c.Number] = true
		}
	}
	return store.Parallel(ctx, len(v.touched), store.Workers(), func(_, number int) error {
		if !v.touched[number] {
			return nil
		}
		if info := &p.Reader.Blocks[number]; e.coversWhole(v.part, &info.Extent) {
			v.deleted.Add(info.Count)
			return nil
		}
		return p.WithBlock(number, func(b *block.Block) error {
			doomed, edited, err := e.judge(v.part, b)
			v.deleted.Add(int64(doomed.Count()))
			v.anonymized.Add(int64(edited.Count()))
			v.touched[number] = doomed.Any() || edited.Any()
			return err
		})
	})
}

// judge returns the rows of a block that are to be deleted, and those that are to be anonymised.
func (e *erasure) judge(p *registry.Part, b *block.Block) (doomed, edited block.Rows, err error) {
	matching := func(selectors []*read.Selector) block.Rows {
		all := b.NoRows()
		for _, sel := range e.reaching(selectors, p) {
			rows, selectErr := b.Select(sel.Tree, sel.Bounds)
			if err = errors.Join(err, selectErr); selectErr == nil {
				all.Add(rows)
			}
		}
		return all
	}
	doomed, edited = matching(e.deletes), matching(e.anonymize)
	err = errors.Join(err, b.DropAnonymized(edited))
	// An entry that was anonymised for one person may still mention another.
	edited.Add(matching(slices.DeleteFunc(slices.Clone(e.anonymize), func(sel *read.Selector) bool { return !sel.Mentions })))
	edited.Remove(doomed)
	return doomed, edited, err
}

// tally adds victims up, and names their shards. An active shard counts once, however many of its parts change.
func (e *erasure) tally(victims []*victim) (t Tally, shards []string) {
	remaining := map[string]int64{}
	for i := range e.state.Parts {
		remaining[e.state.ShardID(&e.state.Parts[i])] += e.state.Parts[i].Count
	}
	names := map[string]string{}
	for _, v := range victims {
		id := e.state.ShardID(v.part)
		t.Deleted += v.deleted.Load()
		t.Anonymized += v.anonymized.Load()
		remaining[id] -= v.deleted.Load()
		names[id] = store.ShardName(v.part, id)
	}
	for id, name := range names {
		if shards = append(shards, name); remaining[id] == 0 {
			t.ShardsDropped++
		} else {
			t.ShardsRewritten++
		}
	}
	slices.Sort(shards)
	return t, shards
}
