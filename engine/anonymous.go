package engine

import (
	"context"
	"iter"

	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/anonymize"
)

// Anonymous is a source whose entries come out anonymised, for an export. Each user has a pseudonym
// that holds for this value alone. Filters and summaries still go by the entries as they are stored.
type Anonymous struct {
	Source
	anonymizer *anonymize.Anonymizer
}

// NewAnonymous reads the ids of all a source's users, so that they are replaced wherever they stand.
func NewAnonymous(ctx context.Context, source Source) (*Anonymous, error) {
	users, err := summarize(ctx, source, Filter{}, aggregate.By("user"), func(p *aggregate.Partial) (users []string, _ error) {
		for g, err := range p.Groups() {
			if err != nil {
				return nil, err
			}
			users = append(users, string(g.Keys[0]))
		}
		return users, nil
	})
	return &Anonymous{source, anonymize.NewForExport(users)}, err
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
