package erase

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine/internal/anonymize"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// erasure is a plan set against one state of the store.
type erasure struct {
	Change
	store Eraser
	state *registry.State
	now   time.Time

	deletes, expires, anonymize []*read.Selector
	holds, due                  []*read.Selector // one of each for each of Holds; due is nil where nothing is
	pinned, within              *read.Selector   // the plan's entries, and those of them where targets are erased; nil without targets
	targets                     *forget.Targets

	anonymizer *anonymize.Anonymizer // for the Anonymize filters
	key        []byte                // of the tombstones
	userIDs    []string              // for the receipt
	tombstones []forget.Tombstone    // that the commit stored or replayed

	victims   []*victim // in the state's order
	unchanged []*victim // parts that were examined, and stay as they are
	damage    store.DamageLog
}

// survey is what an erasure found in each part. Parts never change, so what a plan found
// holds when it is applied, and a long survey beside a busy writer comes to an end.
type survey struct {
	of    []byte // all else that the findings depend on, in JSON
	key   []byte
	parts sync.Map // of *victim, by the part's id
}

// surveyFor returns a plan's own survey if that still answers it, and otherwise an empty one.
func (s Eraser) surveyFor(ctx context.Context, plan Plan) (*survey, error) {
	b, err := s.book(ctx)
	key := b.key
	if key == nil && plan.survey != nil {
		key = plan.survey.key
	} else if key == nil {
		key = []byte(rand.Text()) // the first receipt makes it the store's
	}
	of, jsonErr := json.Marshal(struct {
		Change
		Dir   string
		MaxID uint64
		Key   []byte
	}{plan.Change, s.Dir, plan.MaxID, key})
	if jsonErr == nil && plan.survey != nil && bytes.Equal(plan.survey.of, of) {
		return plan.survey, err
	}
	return &survey{of: of, key: key}, err
}

// victim is a part that an erasure examines.
type victim struct {
	part *registry.Part
	counts
	fates []blockFate // nil when the part is dropped unread
}

// blockFate is the rows of a block that change. They are lists, since few do as a rule.
type blockFate struct {
	whole                      bool // all are deleted
	doomed, edited, anonymized []int32
}

func (f *blockFate) changes() bool { return len(f.doomed)+len(f.edited)+len(f.anonymized) > 0 }

func (v *victim) dropped() bool { return v.Deleted == v.part.Count }

func (s Eraser) newErasure(state *registry.State, plan Plan) (*erasure, error) {
	err := plan.Check()
	if err != nil {
		return nil, err
	}
	compile := func(filters ...query.Filter) (selectors []*read.Selector) {
		for _, f := range filters {
			sel, compileErr := read.Compile(f)
			if compileErr != nil {
				err, sel = compileErr, new(read.Selector)
			}
			sel.Bounds.MaxID = min(sel.Bounds.MaxID, plan.MaxID)
			selectors = append(selectors, sel)
		}
		return selectors
	}
	e := &erasure{Change: plan.Change, store: s, state: state, now: s.Now(), targets: plan.Targets(), userIDs: plan.UserIDs()}
	e.deletes, e.expires, e.anonymize = compile(plan.Delete...), compile(plan.Expire...), compile(plan.Anonymize...)
	for _, hold := range plan.Holds {
		e.holds, e.due = append(e.holds, compile(hold.Filter)...), append(e.due, nil)
		if !hold.Due.IsZero() {
			e.due[len(e.due)-1] = compile(query.Filter{Instance: hold.Filter.Instance, Until: hold.Due})[0]
		}
	}
	if e.targets.Set.Len() > 0 {
		e.pinned, e.within = compile(query.Filter{AfterID: plan.Within.AfterID})[0], compile(plan.Within)[0]
	}
	return e, err
}

// selectors returns all that bound where the erasure changes entries.
func (e *erasure) selectors() []*read.Selector {
	all := slices.Concat(e.deletes, e.expires, e.anonymize, e.due, []*read.Selector{e.within})
	return slices.DeleteFunc(all, func(sel *read.Selector) bool { return sel == nil })
}

// findVictims completes a survey. A part that is damaged is no victim, unless it is dropped unread.
func (e *erasure) findVictims(ctx context.Context, s *survey) error {
	e.key = s.key
	all := make([]*victim, len(e.state.Parts))
	err := store.Parallel(ctx, len(all), store.Workers(), func(_, i int) error {
		p := &e.state.Parts[i]
		if known, ok := s.parts.Load(p.ID); ok {
			all[i] = &victim{p, known.(*victim).counts, known.(*victim).fates}
			return nil
		}
		all[i] = &victim{part: p}
		err := e.examine(ctx, all[i])
		if err == nil {
			s.parts.Store(p.ID, all[i])
		} else if len(e.reaching(e.selectors(), p)) == 0 && store.IsDamage(err) {
			all[i], err = nil, nil // it was read only to count what remains
		}
		return e.damage.Absorb(e.state, p, err)
	})
	for _, v := range all {
		switch {
		case v == nil || e.damage.Has(v.part):
		case v.Entries() > 0:
			e.victims = append(e.victims, v)
		default:
			e.unchanged = append(e.unchanged, v)
		}
	}
	return err
}

func (e *erasure) reaching(selectors []*read.Selector, p *registry.Part) []*read.Selector {
	return slices.DeleteFunc(slices.Clone(selectors), func(sel *read.Selector) bool { return sel == nil || !sel.Reaches(e.state, p) })
}

// coversWhole reports that some entries of a part are all deleted, whatever they hold.
func (e *erasure) coversWhole(p *registry.Part, extent *block.Extent) bool {
	selectors := e.deletes
	if len(e.reaching(e.holds, p)) == 0 {
		selectors = slices.Concat(e.deletes, e.expires)
	}
	return slices.ContainsFunc(e.reaching(selectors, p), func(sel *read.Selector) bool { return sel.Covers(extent) })
}

func (e *erasure) examine(ctx context.Context, v *victim) error {
	if e.coversWhole(v.part, &v.part.Extent) {
		v.Deleted = v.part.Count
		return nil
	}
	selectors := e.reaching(append(e.selectors(), e.pinned), v.part)
	if len(selectors) == 0 {
		return nil
	}
	p, err := e.store.OpenPart(v.part)
	if err != nil {
		return err
	}
	defer p.Close()
	v.fates = make([]blockFate, len(p.Reader.Blocks))
	possible := make([]bool, len(v.fates))
	for _, sel := range selectors {
		found, err := sel.Candidates(p)
		if err != nil {
			return err
		}
		for _, c := range found {
			possible[c.Number] = true
		}
	}
	var mutex sync.Mutex
	return store.Parallel(ctx, len(possible), store.Workers(), func(_, number int) (err error) {
		var found counts
		switch info := &p.Reader.Blocks[number]; {
		case !possible[number]:
			return nil
		case e.coversWhole(v.part, &info.Extent):
			v.fates[number].whole, found.Deleted = true, info.Count
		default:
			err = p.WithBlock(number, func(b *block.Block) (err error) {
				v.fates[number], err = e.judgeBlock(v.part, b, &found)
				return err
			})
		}
		mutex.Lock()
		defer mutex.Unlock()
		v.add(&found)
		return err
	})
}
