package block

import (
	"slices"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// UsersLike visits the user of each of the rows where that is, or may hold, an identifier of the finder's people.
func (b *Block) UsersLike(f *mention.Finder, rows Rows, visit func(row int, user []byte)) (err error) {
	defer column.Catch(&err)
	user := query.Field{Role: query.User}
	like := func(value []byte) bool { return f.Candidate(value) || len(f.Owners(value)) > 0 }
	if found := b.passing(user, rows, probesOf(f.Set(), like), f.Set().Shortest()); found.Any() {
		b.eachValue(user, found, visit)
	}
	return nil
}

// MayName returns those of the rows whose values, keys or source may name one of the finder's people.
// It reads only the columns whose summaries allow that, and of those mostly the distinct values or words.
func (b *Block) MayName(f *mention.Finder, rows Rows) (_ Rows, err error) {
	defer column.Catch(&err)
	if !rows.Any() {
		return b.NoRows(), nil
	}
	found := b.passing(query.Field{Role: query.AnyValue}, rows, probesOf(f.Set(), f.Candidate), f.Set().Shortest())
	b.loadLayout()
	naming := b.decoder.NoMarks(len(b.steps))
	for i, s := range b.steps {
		if f.Candidate(s.gap) || s.end == notTheEnd && f.Candidate(b.columns[s.column].path) {
			naming[i] = 1
		}
	}
	source, inSource, inKeys := "", false, naming.Any()
	for _, g := range b.groups {
		if name := b.traits[g.traits].Source; name != source {
			source, inSource = name, f.Candidate([]byte(name))
		}
		if inSource || inKeys && slices.ContainsFunc(b.shapeSteps[b.shapeEnds[g.shape]:b.shapeEnds[g.shape+1]], func(step int32) bool { return naming[step] == 1 }) {
			copy(g.in(found), g.in(rows))
		}
	}
	return found, nil
}

// naming returns those of the rows that are of the set's people, or surely name one.
func (b *Block) naming(set *mention.Set, rows Rows) Rows {
	f, found, others := set.Finder(), b.NoRows(), b.decoder.CopyMarks(rows)
	must(b.UsersLike(f, rows, func(row int, user []byte) {
		if len(f.Owners(user)) > 0 {
			found[row], others[row] = 1, 0
		}
	}))
	candidates, err := b.MayName(f, others)
	if must(err); candidates.Any() {
		must(b.Records(candidates, func(row int, r *record.Record, meta *Meta) {
			if slices.ContainsFunc(f.Record(r), mention.IsSure) || slices.ContainsFunc(f.Text([]byte(meta.Source)), mention.IsSure) {
				found[row] = 1
			}
		}))
	}
	return found
}

// must passes an error on to the deferred Catch.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// MayTie returns those of the rows that may tie an identifier to their user.
func (b *Block) MayTie(rows Rows) (_ Rows, err error) {
	defer column.Catch(&err)
	if slices.ContainsFunc(b.columns, func(c storedColumn) bool { return mention.MayTie(string(c.path)) }) {
		return rows, nil
	}
	pairs := column.Probe{Needle: "=", Match: func(value []byte) bool { return slices.Contains(value, '=') }}
	return b.passing(query.Field{Role: query.Message}, rows, []column.Probe{pairs}, 0), nil
}

// probesOf returns probes of which a value passes one, if it is a candidate for the set.
func probesOf(set *mention.Set, candidate func([]byte) bool) []column.Probe {
	needles := set.Needles()
	if needles == nil {
		return []column.Probe{{Match: candidate, ByWord: set.ByWord()}}
	}
	var probes []column.Probe
	for _, needle := range slices.Concat(needles, []string{`\`, "%", "&"}) {
		probes = append(probes, column.Probe{Match: candidate, Needle: string(query.AppendFolded(nil, []byte(needle)))})
	}
	return probes
}

// passing returns those of the rows in which a value of a field, of so many bytes at least, passes one of the probes.
func (b *Block) passing(field query.Field, rows Rows, probes []column.Probe, shortest int) Rows {
	found := b.NoRows()
	for c := range b.columnsOf(field, false) {
		for i := range probes {
			if c.summary.Longest < shortest || !b.mayPass(c, field, &probes[i]) || column.IsClock(b.column(c)) {
				continue
			}
			values := b.valuesIn(c, field, rows)
			if b.column(c).Narrow(values, &probes[i]); !values.Any() {
				continue
			}
			for r := range b.runsOf(c, field) {
				r.ofRows(found).Add(r.ofValues(values))
			}
		}
	}
	return found
}

// Undated returns the rows whose lines have no slot for their time.
func (b *Block) Undated() (Rows, error) {
	return b.rowsWhere(func(t *groupTraits) bool { return t.roles.Time == record.NoSlot })
}

// HeldBy returns the rows that carry the tag of a retention rule.
func (b *Block) HeldBy(rule uint32) (Rows, error) {
	return b.rowsWhere(func(t *groupTraits) bool { return t.Rule == rule })
}

func (b *Block) rowsWhere(holds func(*groupTraits) bool) (rows Rows, err error) {
	defer column.Catch(&err)
	b.loadLayout()
	rows = b.NoRows()
	for _, g := range b.groups {
		if holds(&b.traits[g.traits]) {
			g.in(rows).Fill()
		}
	}
	return rows, nil
}
