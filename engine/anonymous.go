package engine

import (
	"context"
	"iter"

	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/anonymize"
	"github.com/shardlog/shardlog/engine/internal/mention"
)

// Anonymous is a source whose entries come out anonymised, for an export. Each user has a pseudonym
// that holds for this value alone. Filters and summaries still go by the entries as they are stored.
type Anonymous struct {
	Source
	anonymizer *anonymize.Anonymizer
}

// NewAnonymous reads the ids of all a source's users, and the identifiers that the entries of
// a request tie to them, so that those are replaced wherever they stand.
func NewAnonymous(ctx context.Context, source Source, r Request) (*Anonymous, error) {
	linked, readErr := tiesIn(ctx, source, r)
	if Failed(readErr) {
		return nil, readErr
	}
	people, err := summarize(ctx, source, Filter{}, aggregate.By("user"), func(p *aggregate.Partial) (people []Person, _ error) {
		for g, err := range p.Groups() {
			if err != nil {
				return nil, err
			}
			people = append(people, Person{ID: string(g.Keys[0]), Linked: linked[string(g.Keys[0])]})
		}
		return people, nil
	})
	return &Anonymous{source, anonymize.NewForExport(people...)}, JoinErrors(err, readErr)
}

// tiesIn returns identifiers by the first user who has each.
func tiesIn(ctx context.Context, source Source, r Request) (map[string][]Identifier, error) {
	var finder mention.TieFinder
	linked, seen := map[string][]Identifier{}, map[Identifier]bool{}
	for e, err := range source.Entries(ctx, r) {
		if err != nil {
			return linked, err
		}
		for _, id := range finder.Ties(e.Record()) {
			// An e-mail address is masked in any case.
			if id.Kind != mention.Email && !seen[id] {
				seen[id], linked[e.User] = true, append(linked[e.User], id)
			}
		}
	}
	return linked, nil
}

// Entries implements [Source]. An entry loses the name of its file too, which may be a person's.
func (a *Anonymous) Entries(ctx context.Context, r Request) iter.Seq2[entry.Entry, error] {
	r.LinesOnly = false
	return func(yield func(entry.Entry, error) bool) {
		for e, err := range a.Source.Entries(ctx, r) {
			if err == nil {
				e.SetRecord(new(a.anonymizer.Record(e.Record())))
				e.Source, e.Anonymized = "", true
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

// MayRemain returns the fields of the entries so far that were kept, and may yet lead to a person.
func (a *Anonymous) MayRemain() []Remainder { return a.anonymizer.Remaining() }
