package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/stage"
	"github.com/shardlog/shardlog/tui/format"
)

// validateStages refuses the flags of query that would mean nothing beside the stages.
func (o queryOptions) validateStages(p *query.Pipeline, followsFiles bool) error {
	cuts := slices.ContainsFunc(p.Stages, func(s query.Stage) bool {
		_, isHead := s.(*query.Head)
		return isHead
	})
	switch {
	case len(p.Stages) == 0:
		return nil
	case o.context != 0:
		return errors.New("--context does not go with stages")
	case (o.follow || followsFiles) && !p.Streams():
		return errors.New("stats, sort and head need the end of the entries, so --follow goes only with extract and where")
	case o.checkpoint != "" && cuts && !p.MakesRows():
		return errors.New("--checkpoint prints all that is new, so it does not go with head")
	case p.MakesRows() && (o.cursor != "" || len(o.fields) > 0 || o.anonymize || o.format == string(format.Raw)):
		return errors.New("stats gives rows, which have no --cursor, --fields, --anonymize or --format raw")
	}
	return nil
}

// fieldsOfRows returns what a query reads of its entries, if that is only what a stats names.
func fieldsOfRows(p *query.Pipeline) (fields []query.Field, only bool) {
	if len(p.Stages) == 0 {
		return nil, false
	}
	stats, only := p.Stages[0].(*query.Stats)
	for i := 0; only && i < len(stats.Columns); i++ {
		if c := stats.Columns[i]; c.Kind == query.PatternColumn {
			fields = append(fields, query.Field{Role: query.Message})
		} else if c.Of != (query.Field{}) {
			fields = append(fields, c.Of)
		}
	}
	return fields, only
}

// printRows answers a query that ends in rows. A terminal gets a page of them unless it asks for more.
func (a *app) printRows(ctx context.Context, s *selection, request engine.Request, o queryOptions) (err error) {
	output := format.Options{Kind: format.NDJSON, Terminal: isTerminal(a.stdout)}
	paged := output.Terminal && o.format == "" && !a.json && !o.limitGiven && o.checkpoint == ""
	if o.format != "" {
		if output.Kind, err = format.ParseKind(o.format); err != nil {
			return usagef("%w", err)
		}
	} else if output.Terminal {
		output.Kind = format.Text
	}
	if paged {
		request.Limit = engine.DefaultPageSize + 1
	}
	rows, readErr := stage.Rows(ctx, s.store, request, a.zone)
	if failed(readErr) {
		return readErr
	}
	more := paged && len(rows.Rows) > engine.DefaultPageSize
	if more {
		rows.Rows = rows.Rows[:engine.DefaultPageSize]
	}
	if a.json || output.Kind == format.Text {
		err = a.report(rowsJSON(rows, a.json), readErr, func(w io.Writer) { a.printTable(w, rows) })
	} else {
		err = cmp.Or(a.written(format.NewWriter(a.stdout, output).WriteTable(rows)), readErr)
	}
	if more {
		a.hintf("There are more rows: take all with --limit 0.")
	}
	if rows.RelativeError > 0 {
		a.notef("Percentiles are within %.2g%%; the rest is exact.", 100*rows.RelativeError)
	}
	return a.explain(ctx, s, err, rows.Found())
}

func rowsJSON(rows *stage.Table, wanted bool) jsontext.Value {
	data := []byte{'['}
	for i := 0; wanted && i < len(rows.Rows); i++ {
		if i > 0 {
			data = append(data, ',')
		}
		data = format.AppendTableRow(data, rows.Columns, rows.Rows[i])
	}
	return append(data, ']')
}

// printTable prints rows for people. If the first function counts, each row gets a bar for it.
func (a *app) printTable(w io.Writer, rows *stage.Table) {
	if len(rows.Rows) == 0 {
		return
	}
	headings, numbers := make([]string, len(rows.Columns)), make([]func(float64) string, len(rows.Columns))
	for i, column := range rows.Columns {
		if headings[i] = column.Name; column.Kind == stage.Number {
			headings[i], numbers[i] = ">"+column.Name, format.Numbers(rows.Rows, i)
		}
	}
	first := slices.IndexFunc(rows.Columns, func(c stage.Column) bool { return c.Kind == stage.Number })
	t, cells := a.newTable(headings...), make([]string, len(rows.Columns))
	for _, row := range rows.Rows {
		for i, cell := range row.Cells {
			switch kind := rows.Columns[i].Kind; {
			case cell.Missing:
				cells[i] = "-"
			case kind == stage.Number:
				cells[i] = numbers[i](cell.Number)
			case kind == stage.Time && row.End.Sub(row.Start)%time.Second != 0:
				cells[i] = row.Start.Format(time.DateTime + ".000")
			case kind == stage.Time:
				cells[i] = a.showTime(row.Start)
			default:
				cells[i] = showValue(cell.Text)
			}
		}
		if t.add(cells...); first > 0 && rows.Columns[first].Counts() {
			t.bar(segment{int64(row.Cells[first].Number), format.Cyan})
		}
	}
	t.print(w)
}
