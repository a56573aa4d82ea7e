package block

import (
	"slices"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// CanRun reports whether [Block.After] takes a stage. It cannot extract a trait, which is one value for many rows.
func CanRun(stage query.Stage) bool {
	switch stage := stage.(type) {
	case *query.Where:
		return true
	case *query.Extract:
		return !slices.ContainsFunc(stage.Names, func(name string) bool {
			role := query.ParseField(name).Role
			return role != query.Key && somePlay(role) == 0
		})
	}
	return false
}

// After calls use with the rows that are left after some stages, if any are. During the call,
// the fields that the stages extract can be matched, counted and measured like stored ones.
func (b *Block) After(stages []query.Stage, rows Rows, use func(Rows) error) (err error) {
	defer column.Catch(&err)
	b.indexRuns() // now, while the columns are those of the layout
	stored := b.columns
	b.columns, rows = slices.Clone(stored), b.decoder.CopyMarks(rows)
	defer func() { b.columns = stored }()
	for _, stage := range stages {
		switch stage := stage.(type) {
		case *query.Where:
			b.narrow(rows, stage.Filter)
		case *query.Extract:
			b.extract(stage, rows)
		}
	}
	if !rows.Any() {
		return nil
	}
	return use(rows)
}

// rowValue is a value that a row has.
type rowValue struct {
	row   int
	value []byte
}

func (b *Block) keep(row int, value []byte) rowValue {
	return rowValue{row, append(b.decoder.Bytes(len(value))[:0], value...)}
}

func (b *Block) extract(stage *query.Extract, rows Rows) {
	open := b.decoder.CopyMarks(rows) // that may fit, and have not yet
	b.narrow(open, stage.Candidates())
	found := make([][]rowValue, len(stage.Names))
	var spans []record.Span
	b.eachValueOrTrait(stage.From, b.decoder.CopyMarks(open), func(row int, value []byte) {
		var fits bool
		if spans, fits = stage.Find(spans[:0], value); !fits || open[row] == 0 {
			return
		}
		open[row] = 0
		for i, span := range spans {
			if stage.Names[i] != "" && span != query.NoSpan() {
				found[i] = append(found[i], b.keep(row, value[span.Start:span.End]))
			}
		}
	})
	for i, name := range stage.Names {
		if len(found[i]) == 0 {
			continue
		}
		b.replace(query.Field{Path: name}, found[i], rows)
		if role := query.ParseField(name).Role; role != query.Key {
			b.replace(query.Field{Role: role}, found[i], rows)
		}
	}
}

// replace gives a field a new column, which has some new values, and the old ones of the other rows.
func (b *Block) replace(field query.Field, values []rowValue, rows Rows) {
	others := b.decoder.CopyMarks(rows)
	for _, v := range values {
		others[v.row] = 0
	}
	values = slices.Clip(values)
	b.eachValue(field, others, func(row int, value []byte) { values = append(values, b.keep(row, value)) })
	roleFlags := somePlay(field.Role) | allPlay(field.Role)
	for c := range b.columnsOf(field, false) {
		if c.flags &^= roleFlags; field.Role == query.Key {
			c.path = nil
		}
	}

	slices.SortStableFunc(values, func(x, y rowValue) int { return x.row - y.row })
	c := storedColumn{path: []byte(field.Path), kind: record.Bare, flags: oneToARow | roleFlags, count: len(values), summary: column.Unsummarized()}
	texts := make([][]byte, len(values))
	for i, v := range values {
		if texts[i] = v.value; i > 0 && v.row == values[i-1].row+1 {
			c.runs[len(c.runs)-1].count++
			continue
		}
		if c.runs = append(c.runs, run{int32(v.row), int32(i), 1, somePlay(field.Role)}); i > 0 && v.row == values[i-1].row {
			c.flags &^= oneToARow
		}
	}
	c.open = b.decoder.InMemory(texts)
	b.columns = append(b.columns, c)
}
