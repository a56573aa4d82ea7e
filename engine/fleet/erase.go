package fleet

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/registry"
)

var (
	_ engine.Eraser = (*Fleet)(nil)

	errCannotErase = errors.New("nothing can be erased from it")
	errUnplanned   = errors.New("it did not answer when the plan was made")
)

// eachEraser is [each] for the members' capability to erase.
func eachEraser[Answer any](f *Fleet, ask func(origin string, e engine.Eraser) (Answer, error), use func(origin string, answer Answer)) error {
	return each(f, func(m Member) (none Answer, _ error) {
		if eraser, ok := m.Source.(engine.Eraser); ok {
			return ask(m.Origin, eraser)
		}
		return none, errCannotErase
	}, func(m Member, answer Answer) { use(m.Origin, answer) })
}

// ReadOnly implements [engine.Eraser].
func (f *Fleet) ReadOnly() bool {
	return !slices.ContainsFunc(f.members, func(m Member) bool {
		eraser, ok := m.Source.(engine.Eraser)
		return ok && !eraser.ReadOnly()
	})
}

// Link implements [engine.Eraser]. It asks twice: an identifier that one store ties to a user,
// another may tie to somebody else.
func (f *Fleet) Link(ctx context.Context, users []string, known engine.Links) (links engine.Links, err error) {
	for round := 0; round < 2 && !engine.Failed(err); round++ {
		links = engine.Links{}
		err = eachEraser(f.Without(err), func(_ string, e engine.Eraser) (engine.Links, error) { return e.Link(ctx, users, known) },
			func(_ string, found engine.Links) { links.Merge(found) })
		known = links
	}
	return links, err
}

// Plan implements [engine.Eraser].
//
// If a host was missed when these people were erased before, the others no longer hold the entries that
// tied their identifiers to them. So each member also replays the erasures of them that only others have recorded.
func (f *Fleet) Plan(ctx context.Context, c engine.Change) (engine.Plan, error) {
	if err := engine.CheckChange(ctx, f, c); engine.Failed(err) {
		return engine.Plan{}, err
	}
	recorded, recordedErr := f.earlierErasures(ctx, c.People)
	if engine.Failed(recordedErr) {
		return engine.Plan{}, recordedErr
	}
	c.Run = registry.NewID()
	all := engine.Plan{Change: c, Members: map[string]engine.Plan{}}
	err := eachEraser(f.Without(recordedErr), func(origin string, e engine.Eraser) (engine.Plan, error) {
		own := c
		own.Replay = slices.Concat(c.Replay, f.missedBy(origin, recorded, c))
		return e.Plan(ctx, own)
	}, func(origin string, plan engine.Plan) {
		all.Members[origin] = plan
		for _, month := range plan.Months {
			month.Origin = origin
			all.Months = append(all.Months, month)
		}
		addTally(&all.Tally, plan.Tally)
		addFindings(&all.Findings, plan.Findings)
		const mostSamples = 3
		all.Samples = append(all.Samples, plan.Samples[:min(len(plan.Samples), mostSamples-len(all.Samples))]...)
		all.Views, all.Shipped = append(all.Views, plan.Views...), all.Shipped || plan.Shipped
	})
	return all, err
}

// earlierErasures returns, by origin, the recorded erasures of some people.
func (f *Fleet) earlierErasures(ctx context.Context, people []engine.Person) (map[string][]engine.Tombstone, error) {
	recorded := map[string][]engine.Tombstone{}
	if len(people) == 0 {
		return recorded, nil
	}
	err := eachEraser(f, func(_ string, e engine.Eraser) ([]engine.Tombstone, error) {
		stones, err := e.Tombstones(ctx)
		return slices.DeleteFunc(stones, func(stone engine.Tombstone) bool {
			return !slices.ContainsFunc(people, func(p engine.Person) bool { return stone.IsOf(p.ID) })
		}), err
	}, func(origin string, stones []engine.Tombstone) { recorded[origin] = stones })
	return recorded, err
}

// missedBy returns the erasures that only other members have recorded. None takes more than the present change would.
func (f *Fleet) missedBy(origin string, recorded map[string][]engine.Tombstone, c engine.Change) (missed []engine.Tombstone) {
	has := map[string]bool{}
	for _, stone := range recorded[origin] {
		has[stone.ID] = true
	}
	for _, m := range f.members {
		for _, stone := range recorded[m.Origin] {
			if !has[stone.ID] {
				stone.Anonymize, stone.Mentions = stone.Anonymize || c.Action == engine.ActionAnonymize, stone.Mentions && c.Mentions
				missed, has[stone.ID] = append(missed, stone), true
			}
		}
	}
	return missed
}

// Apply implements [engine.Eraser]. Each member commits on its own, and gives its own receipts.
func (f *Fleet) Apply(ctx context.Context, plan engine.Plan, progress engine.Progress) (all engine.Outcome, _ error) {
	sum := progressSum{report: progress, byOrigin: map[string][2]int64{}}
	err := eachEraser(f, func(origin string, e engine.Eraser) (engine.Outcome, error) {
		own, planned := plan.Members[origin]
		if !planned {
			return engine.Outcome{}, errUnplanned
		}
		return e.Apply(ctx, own, sum.of(origin))
	}, func(origin string, o engine.Outcome) {
		if all.Time.IsZero() {
			all.ID, all.Time, all.Operator, all.Action, all.Reference, all.Scope = o.ID, o.Time, o.Operator, o.Action, o.Reference, o.Scope
		}
		addTally(&all.Tally, o.Tally)
		addFindings(&all.Findings, o.Findings)
		all.Incomplete = all.Incomplete || o.Incomplete
		all.Receipts = append(all.Receipts, issuedBy(origin, o.Receipts)...)
		all.MayRemain = append(all.MayRemain, o.MayRemain...)
	})
	all.Remains, all.Incomplete = all.Findings.Remains, all.Incomplete || err != nil
	return all, err
}

func issuedBy(origin string, receipts []engine.Receipt) []engine.Receipt {
	for i := range receipts {
		receipts[i].Origin = origin
	}
	return receipts
}

// Receipts implements [engine.Eraser].
func (f *Fleet) Receipts(userID string) ([]engine.Receipt, error) {
	all := []engine.Receipt{}
	err := eachEraser(f, func(_ string, e engine.Eraser) ([]engine.Receipt, error) { return e.Receipts(userID) },
		func(origin string, receipts []engine.Receipt) { all = append(all, issuedBy(origin, receipts)...) })
	slices.SortStableFunc(all, func(a, b engine.Receipt) int { return b.Time.Compare(a.Time) })
	return all, err
}

// Tombstones implements [engine.Eraser].
func (f *Fleet) Tombstones(ctx context.Context) (all []engine.Tombstone, _ error) {
	err := eachEraser(f, func(_ string, e engine.Eraser) ([]engine.Tombstone, error) { return e.Tombstones(ctx) },
		func(_ string, stones []engine.Tombstone) { all = append(all, stones...) })
	return all, err
}

// Verify implements [engine.Eraser]. Each member has a chain of its own, so the whole has several heads.
func (f *Fleet) Verify(ctx context.Context, people []engine.Person) (engine.Verification, error) {
	all := engine.Verification{Breaks: []string{}, Heads: map[string]string{}}
	err := eachEraser(f, func(_ string, e engine.Eraser) (engine.Verification, error) { return e.Verify(ctx, people) },
		func(origin string, v engine.Verification) {
			all.Receipts += v.Receipts
			all.Acknowledged = append(all.Acknowledged, v.Acknowledged...)
			all.Searched += v.Searched
			all.Erased = max(all.Erased, v.Erased) // an erasure is recorded on each
			all.Entries += v.Entries
			all.Mentions += v.Mentions
			all.Doubtful = addDoubts(all.Doubtful, v.Doubtful)
			if v.Head != "" {
				all.Heads[origin] = v.Head
			}
			for _, sentence := range v.Breaks {
				all.Breaks = append(all.Breaks, origin+": "+sentence)
			}
		})
	return all, err
}

// progressSum reports the members' progress as one.
type progressSum struct {
	mutex    sync.Mutex
	report   engine.Progress
	byOrigin map[string][2]int64
}

func (p *progressSum) of(origin string) engine.Progress {
	if p.report == nil {
		return nil
	}
	return func(done, total int64) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.byOrigin[origin], done, total = [2]int64{done, total}, 0, 0
		for _, own := range p.byOrigin {
			done, total = done+own[0], total+own[1]
		}
		p.report(done, total)
	}
}
