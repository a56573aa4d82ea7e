package importer

import (
	"iter"

	"github.com/shardlog/shardlog/engine/syntax"
)

// planDates gives a run what its worker needs to date it.
func (f *feed) planDates(r *run) {
	src := r.source
	r.dates = src.dates.Plan(f.parser.entries(f.chunk), r.from, r.to, src.now, f.rest(src))
	src.datesSoFar, f.dated = src.dates.State, &src.dates
}

// rest yields the records of a file that have not been accepted yet. A stream cannot be read ahead.
func (f *feed) rest(src *source) iter.Seq[*syntax.Parsed] {
	if src.reader == nil {
		return nil
	}
	return func(yield func(*syntax.Parsed) bool) {
		for record := range src.reader.Rest(src.reader.Position()) {
			if r, err := f.parser.record(record.Text, record.Table); err == nil && !yield(r) {
				return
			}
		}
	}
}
