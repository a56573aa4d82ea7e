package forget

import (
	"cmp"
	"math"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/anonymize"
	"github.com/shardlog/shardlog/engine/internal/edit"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/record"
)

// Targets are the people and secrets that are to go, numbered from 0 as they are added.
// Once all are added, any number of judges may share them.
type Targets struct {
	Set        mention.Set
	tombstones []Tombstone // the terms of each
	anonymizer *anonymize.Anonymizer

	latest  int64 // no dated entry after it is covered
	undated bool  // some undated entry is
}

// NewTargets returns none.
func NewTargets() *Targets {
	return &Targets{anonymizer: anonymize.New(new(mention.Set)), latest: math.MinInt64}
}

// AddPerson adds a person whose identifiers are known.
func (t *Targets) AddPerson(p mention.Person, terms Terms) {
	t.Set.Add(p)
	t.note(Tombstone{Terms: terms})
}

// AddSecret adds a value that is to be redacted wherever it stands.
func (t *Targets) AddSecret(secret string) {
	t.Set.AddSecret(secret)
	t.note(Tombstone{Terms: Always()})
}

// AddTombstone adds a person who was erased before.
func (t *Targets) AddTombstone(stone Tombstone) {
	t.Set.AddHashed(stone.Key, stone.Person)
	t.note(stone)
}

func (t *Targets) note(stone Tombstone) {
	t.tombstones = append(t.tombstones, stone)
	t.latest = max(t.latest, stone.Through)
	if len(stone.Lines) > 0 {
		t.latest, t.undated = max(t.latest, stone.Latest), true
	}
}

// MayCover reports, at next to no cost, whether an entry is old enough to be judged.
func (t *Targets) MayCover(r *record.Record, nanos int64) bool {
	return nanos <= t.latest || t.undated && Undated(r)
}

// MayCoverFrom is MayCover for any number of entries, of which the oldest has this time.
func (t *Targets) MayCoverFrom(nanos int64) bool { return nanos <= t.latest || t.undated }

// KnowsLines reports whether some entries are known by their lines. An erasure knows a line as it was stored,
// which is as those before it left it, so an entry that was edited must be judged again.
func (t *Targets) KnowsLines() bool { return t.undated }

// Deletes reports whether the entries that some people own at a time are surely deleted, whatever their lines are.
func (t *Targets) Deletes(owners []int, instance string, nanos int64) bool {
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(person int) bool {
		return t.tombstones[person].Anonymize || !t.tombstones[person].reaches(instance, nanos)
	})
}

// Remaining returns what the entries that were anonymised so far may still give away.
func (t *Targets) Remaining() []anonymize.Remainder { return t.anonymizer.Remaining() }

// Fate is what becomes of an entry.
type Fate uint8

// The fates, from the mildest.
const (
	Kept Fate = iota
	Redacted
	Anonymized
	Deleted
)

// Verdict is valid until its judge's next.
type Verdict struct {
	Fate   Fate
	Owners []int         // the targets whose entry it is
	Hits   []mention.Hit // of the targets; none are looked for in an entry that is deleted as theirs
	// Theirs and Named say that the entry is a target's, or surely names one, but lies outside their terms.
	Theirs, Named bool

	// Of [Judge.VerdictFrom]: the name that its file is to have, and the targets that the old one named.
	Source   string
	InSource []int
}

// Judge serves one goroutine.
type Judge struct {
	*Targets
	Finder *mention.Finder
	owners []int

	source     string // the last name of a file that was searched
	sourceHits []mention.Hit
}

// Judge returns a new judge.
func (t *Targets) Judge() *Judge { return &Judge{Targets: t, Finder: t.Set.Finder()} }

// Verdict decides an entry's fate.
func (j *Judge) Verdict(r *record.Record, instance string, nanos int64) (v Verdict) {
	j.owners = j.owners[:0]
	for _, person := range j.Finder.OwnersOf(r) {
		switch stone := &j.tombstones[person]; {
		case !stone.covers(r, instance, nanos):
			v.Theirs = true
			continue
		case stone.Anonymize:
			v.Fate = max(v.Fate, Anonymized)
		default:
			v.Fate = Deleted
		}
		j.owners = append(j.owners, person)
	}
	if v.Owners = j.owners; v.Fate == Deleted {
		return v
	}
	// A line may name a person many times, and looking it up takes a hash of all of it.
	last, covered := -1, false
	v.Hits = slices.DeleteFunc(j.Finder.Record(r), func(h mention.Hit) bool {
		stone := &j.tombstones[h.Person]
		if h.Person != last {
			last, covered = h.Person, stone.covers(r, instance, nanos)
		}
		switch {
		case !h.Sure:
		case !covered:
			v.Named = true
		case stone.Mentions && !stone.Anonymize:
			v.Fate = Deleted
		default:
			v.Fate = max(v.Fate, Redacted)
		}
		return !covered
	})
	return v
}

// VerdictFrom is Verdict for an entry that is stored with the name of its file, which is redacted too.
func (j *Judge) VerdictFrom(source string, r *record.Record, instance string, nanos int64) Verdict {
	if source != j.source {
		j.source, j.sourceHits = source, slices.Clone(j.Finder.Text([]byte(source)))
	}
	v := j.Verdict(r, instance, nanos)
	var edits []edit.Edit
	for _, h := range j.sourceHits {
		if h.Sure && v.Fate != Deleted && j.tombstones[h.Person].covers(r, instance, nanos) {
			edits, v.Fate = append(edits, h.Edit(mention.Redacted)), max(v.Fate, Redacted)
			v.InSource = append(v.InSource, h.Person)
		}
	}
	if v.Source = source; edits != nil {
		v.Source = string(edit.Text(nil, []byte(source), edits))
	}
	return v
}

// RuleOf returns the tag of the retention rule that an entry kept when an erasure first edited it, or 0.
func (j *Judge) RuleOf(r *record.Record, v Verdict) (tag uint32) {
	people := slices.Concat(v.Owners, v.InSource)
	for _, h := range v.Hits {
		people = append(people, h.Person)
	}
	for _, person := range slices.Compact(people) {
		tag = cmp.Or(tag, j.tombstones[person].ruleOf(r.Line))
	}
	return tag
}

// Edit returns the new record of an entry that is redacted or anonymised, in memory of its own.
func (j *Judge) Edit(r *record.Record, v Verdict) record.Record {
	if v.Fate == Redacted {
		return mention.Redact(r, v.Hits)
	}
	// The anonymizer goes first, since it learns from the user's id where else the line has it.
	edited := j.anonymizer.Record(r)
	edited.Roles.User = record.NoSlot
	if hits := j.Finder.Record(&edited); slices.ContainsFunc(hits, mention.IsSure) {
		return mention.Redact(&edited, hits)
	}
	return edited
}
