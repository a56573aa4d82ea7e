package erase

import (
	"errors"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/record"
)

// trial is the judging of one block. It keeps the first error, after which its sets are empty.
type trial struct {
	*erasure
	part  *registry.Part
	block *block.Block
	held  []block.Rows // by hold, once findHeld has run
	err   error
}

// findHeld finds the rows that each hold's filter matches.
func (t *trial) findHeld() {
	for _, sel := range t.holds {
		t.held = append(t.held, t.matching(sel))
	}
}

// ruleOf returns the tag that a row has once it is edited.
func (t *trial) ruleOf(row int, meta *block.Meta) uint32 {
	if i := slices.IndexFunc(t.held, func(rows block.Rows) bool { return rows[row] == 1 }); i >= 0 && meta.Rule == 0 {
		return t.Holds[i].Tag
	}
	return meta.Rule
}

func (t *trial) rows(rows block.Rows, err error) block.Rows {
	if err != nil {
		t.err = errors.Join(t.err, err)
		return t.block.NoRows()
	}
	return rows
}

// matching returns the rows that any of the selectors matches.
func (t *trial) matching(selectors ...*read.Selector) block.Rows {
	all := t.block.NoRows()
	for _, sel := range t.reaching(selectors, t.part) {
		all.Add(t.rows(t.block.Select(sel.Tree, sel.Bounds)))
	}
	return all
}

// judgeBlock decides what becomes of each row of a block, and counts that in found.
func (e *erasure) judgeBlock(p *registry.Part, b *block.Block, found *counts) (blockFate, error) {
	t := trial{erasure: e, part: p, block: b}
	doomed, anonymized, edited := t.expired(), t.matching(e.anonymize...), b.NoRows()
	doomed.Add(t.matching(e.deletes...))
	t.err = errors.Join(t.err, b.DropAnonymized(anonymized))
	if e.pinned != nil && t.err == nil {
		t.err = t.judgeTargets(doomed, edited, found)
	}
	anonymized.Remove(doomed)
	found.Deleted += int64(doomed.Count())
	found.Anonymized += int64(anonymized.Count())
	if found.Deleted == b.Count {
		return blockFate{whole: true}, t.err
	}
	return blockFate{doomed: listOf(doomed), edited: listOf(edited), anonymized: listOf(anonymized)}, t.err
}

// expired returns the rows that retention deletes. An entry with the tag of a hold goes by that
// hold and by no filter, but stays while another hold's filter matches it.
func (t *trial) expired() block.Rows {
	expired := t.matching(t.expires...)
	if len(t.expires) == 0 && !slices.ContainsFunc(t.due, func(sel *read.Selector) bool { return sel != nil }) {
		return expired
	}
	for i, hold := range t.Holds {
		if !t.holds[i].Reaches(t.state, t.part) {
			continue
		}
		held := t.rows(t.block.HeldBy(hold.Tag))
		if !held.Any() {
			continue
		}
		others := t.matching(slices.Delete(slices.Clone(t.holds), i, i+1)...)
		others.Remove(expired)
		expired.Remove(held)
		held.Keep(t.matching(t.due[i]))
		held.Remove(others)
		expired.Add(held)
	}
	return expired
}

// judgeTargets adds the rows that the people and secrets doom or change. Most of a person's own
// rows are judged by their user and time alone, and only the other candidates are rebuilt.
func (t *trial) judgeTargets(doomed, edited block.Rows, found *counts) error {
	b, judge := t.block, t.targets.Judge()
	open, inside := t.matching(t.pinned), t.matching(t.within)
	open.Remove(doomed)
	theirs := b.NoRows()
	var times []int64
	var undated block.Rows
	err := b.UsersLike(judge.Finder, open, func(row int, user []byte) {
		owners := judge.Finder.Owners(user)
		if len(owners) == 0 {
			return
		}
		if undated == nil {
			var err error
			times, err = b.Times()
			undated = t.rows(b.Undated())
			t.err = errors.Join(t.err, err)
		}
		switch {
		case t.err != nil:
		case inside[row] == 0:
			found.remainingEntries++
		case undated[row] == 0 && !t.narrowed() && times[row] <= store.NanosOf(t.now) && judge.Deletes(owners, t.part.Instance, times[row]):
			doomed[row] = 1
			found.count(forget.Deleted, owners)
		default:
			theirs[row] = 1
		}
		open[row] = 0
	})
	candidates := t.rows(b.MayName(judge.Finder, open))
	if candidates.Add(theirs); !candidates.Any() || err != nil || t.err != nil {
		return errors.Join(err, t.err)
	}
	t.findHeld()
	err = b.Records(candidates, func(row int, r *record.Record, meta *block.Meta) {
		verdict := judge.VerdictFrom(meta.Source, r, t.part.Instance, meta.Nanos)
		if inside[row] == 0 {
			verdict = forget.Verdict{Named: verdict.Named || verdict.Fate != forget.Kept}
		}
		switch verdict.Fate {
		case forget.Deleted:
			doomed[row] = 1
		case forget.Anonymized, forget.Redacted:
			edited[row], meta.Rule = 1, t.ruleOf(row, meta)
		}
		found.note(t.erasure, judge, r, meta, verdict)
	})
	return errors.Join(err, t.err)
}

func listOf(rows block.Rows) (list []int32) {
	for row := range rows.All() {
		list = append(list, int32(row))
	}
	return list
}

func rowsOf(b *block.Block, list []int32) block.Rows {
	rows := b.NoRows()
	for _, row := range list {
		rows[row] = 1
	}
	return rows
}
