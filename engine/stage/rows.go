package stage

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Rows runs a query that has a stats stage. The request's limit cuts the rows, and zone is that of the steps
// of time. Unless a sort says otherwise, rows go by time, and then the largest group is first.
func Rows(ctx context.Context, source engine.Source, r engine.Request, zone *time.Location) (*Table, error) {
	grouped, err := prepare(source, r)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(grouped.stages, is[*query.Stats])
	if at < 0 {
		return nil, store.Invalid(errors.New("the query gives entries, and no rows; end it with a stage such as | stats count by level"))
	}
	stats, later := grouped.stages[at].(*query.Stats), slices.Clone(grouped.stages[at+1:])
	if grouped.stages = grouped.stages[:at]; r.Limit > 0 {
		later = append(later, &query.Head{Count: r.Limit})
	}

	t := newTable(stats)
	hasTime := slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Kind == Time })
	if !hasTime || !slices.ContainsFunc(grouped.stages, is[*query.Head]) {
		t.grouped = &grouped
	}
	partials, readErr := grouped.aggregate(ctx, specOf(stats, zone))
	if engine.Failed(readErr) {
		return nil, readErr
	}
	defer aggregate.CloseAll(partials)
	if err := t.joinPatterns(partials[0]); err != nil {
		return nil, err
	}
	if t, err = t.fill(ctx, partials[0], later, cmp.Or(zone, time.UTC)); err != nil {
		return nil, err
	}
	return t, readErr
}

func newTable(stats *query.Stats) *Table {
	kinds := [...]Kind{query.FieldColumn: Key, query.PatternColumn: Key, query.TimeColumn: Time, query.FunctionColumn: Number}
	t := &Table{Rows: []Row{}}
	for _, c := range stats.Columns {
		t.Columns = append(t.Columns, Column{c.Name, kinds[c.Kind], c})
	}
	return t
}

func specOf(stats *query.Stats, zone *time.Location) (spec aggregate.Spec) {
	for _, c := range stats.Columns {
		switch c.Kind {
		case query.FieldColumn:
			spec.Keys = append(spec.Keys, aggregate.Key{Kind: aggregate.Value, Field: c.Of.String(), Optional: true})
		case query.PatternColumn:
			spec.Keys = append(spec.Keys, aggregate.Key{Kind: aggregate.Pattern, Optional: true})
		case query.TimeColumn:
			spec.Keys = append(spec.Keys, aggregate.Key{Kind: aggregate.Time, Step: c.Step, Zone: aggregate.Zone{Location: zone}})
		case query.FunctionColumn:
			m := aggregate.Measure{Func: aggregate.Func(c.Func), Percent: c.Percent}
			if m.Func != aggregate.Count {
				m.Field = c.Of.String()
			}
			spec.Measures = append(spec.Measures, m)
		}
	}
	return spec
}

// joinPatterns merges the groups of the forms that make one pattern. Only now are all the forms known.
func (t *Table) joinPatterns(partial *aggregate.Partial) error {
	key := slices.IndexFunc(t.Columns, func(c Column) bool { return c.spec.Kind == query.PatternColumn })
	if key < 0 {
		return nil
	}
	forms, all, err := partial.Values(key)
	if err != nil {
		return err
	} else if !all {
		return store.Invalid(errors.New("too many messages differ to group by pattern; narrow the filter, or list the commonest with 'shardlog patterns'"))
	}
	names := make(map[string]string, len(forms))
	t.patterns = map[string][]string{}
	for _, p := range pattern.Group(forms) {
		t.patterns[p.Text] = append(t.patterns[p.Text], query.Like(p.Example, p.Except...))
		for _, form := range p.Forms {
			names[forms[form]] = p.Text
		}
	}
	return partial.Rename(key, names)
}

// rows is a stream in no particular order, of which an error is the last thing.
type rows = iter.Seq2[*Row, error]

// fill takes the groups through the stages, and returns the last table that those make.
// A sort only changes the order that is owed, so no more rows are held than a head lets through.
func (t *Table) fill(ctx context.Context, partial *aggregate.Partial, stages []query.Stage, zone *time.Location) (*Table, error) {
	stream, order := t.rowsOf(ctx, partial, zone), t.usualOrder
	for i, stage := range stages {
		switch stage := stage.(type) {
		case *query.Where:
			stream, t.filtered = t.where(stream, stage.Filter), true
		case *query.Sort:
			order = t.orderBy(stage, order)
		case *query.Head:
			stream = firstRows(stream, order, stage.Count)
		case *query.Stats:
			partials, err := aggregateEntries(t.asEntries(stream), specOf(stage, zone))
			if err != nil {
				return nil, err
			}
			defer aggregate.CloseAll(partials)
			next := newTable(stage)
			next.RelativeError = t.RelativeError
			return next.fill(ctx, partials[0], stages[i+1:], zone)
		}
	}
	for row, err := range firstRows(stream, order, 0) {
		if err != nil {
			return nil, err
		}
		t.Rows = append(t.Rows, *row)
	}
	return t, nil
}

func (t *Table) rowsOf(ctx context.Context, partial *aggregate.Partial, zone *time.Location) rows {
	return func(yield func(*Row, error) bool) {
		const rowsPerCheck = 1 << 12
		count := 0
		for g, err := range partial.Groups() {
			if count++; err == nil && count%rowsPerCheck == 0 {
				err = ctx.Err()
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(t.rowOf(g, zone), nil) {
				return
			}
		}
		if count == 0 && t.Columns[0].Kind == Number {
			yield(t.rowOfNothing(), nil)
		}
	}
}

func (t *Table) rowOf(g *aggregate.Group, zone *time.Location) *Row {
	row := &Row{Cells: make([]Cell, 0, len(t.Columns)), count: g.Count}
	for i, value := range g.Keys {
		if t.Columns[i].Kind == Time {
			row.Start = aggregate.TimeOf(value).In(zone)
			row.End = t.Columns[i].spec.Step.Next(row.Start)
			value = row.Start.AppendFormat(nil, time.RFC3339Nano)
		}
		row.Cells = append(row.Cells, Cell{Text: string(value), Missing: value == nil})
	}
	for _, number := range g.Values {
		row.Cells = append(row.Cells, numberCell(number))
	}
	if g.Approximate {
		t.RelativeError = aggregate.RelativeError
	}
	return row
}

// rowOfNothing is the one row of a stats without keys, where nothing matches.
func (t *Table) rowOfNothing() *Row {
	row := &Row{Cells: make([]Cell, len(t.Columns))}
	for i, c := range t.Columns {
		row.Cells[i].Missing = true
		if c.Counts() {
			row.Cells[i] = numberCell(0)
		}
	}
	return row
}

// usualOrder leaves no two rows equal.
func (t *Table) usualOrder(a, b *Row) int {
	order := cmp.Or(a.Start.Compare(b.Start), cmp.Compare(b.count, a.count))
	for i := 0; order == 0 && i < len(t.Columns) && t.Columns[i].Kind != Number; i++ {
		if order = t.compareCells(a, b, i, false); order == 0 {
			order = strings.Compare(a.Cells[i].Text, b.Cells[i].Text)
		}
	}
	return order
}

func (t *Table) orderBy(sort *query.Sort, before func(a, b *Row) int) func(a, b *Row) int {
	columns := make([]int, len(sort.By))
	for i, key := range sort.By {
		columns[i] = slices.IndexFunc(t.Columns, func(c Column) bool { return c.spec.Field == key.Field })
	}
	return func(a, b *Row) int {
		for i, column := range columns {
			if order := t.compareCells(a, b, column, sort.By[i].Descending); order != 0 {
				return order
			}
		}
		return before(a, b)
	}
}

// firstRows yields the first count rows in order, or with 0 all of them.
func firstRows(stream rows, order func(a, b *Row) int, count int) rows {
	return func(yield func(*Row, error) bool) {
		first := selection[Row]{compare: order, count: count, size: (*Row).size}
		for row, err := range stream {
			if err == nil && first.wants(row) {
				err = first.add(row, "rows")
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
		for _, row := range first.sorted() {
			if !yield(row, nil) {
				return
			}
		}
	}
}

func (r *Row) size() int64 {
	const rowBytes, cellBytes = 80, 32
	size := rowBytes
	for _, cell := range r.Cells {
		size += cellBytes + len(cell.Text)
	}
	return int64(size)
}

// where asks the one evaluator, which takes entries.
func (t *Table) where(stream rows, filter *query.Node) rows {
	return func(yield func(*Row, error) bool) {
		var waiting []*Row
		noting := func(yield func(*Row, error) bool) {
			for row, err := range stream {
				if waiting = append(waiting, row); !yield(row, err) {
					return
				}
			}
		}
		for batch, err := range batches(t.asEntries(noting)) {
			var matches block.Rows
			if err == nil {
				matches, err = block.MatchEntries(batch, filter, block.Unbounded())
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range matches.All() {
				if !yield(waiting[i], nil) {
					return
				}
			}
			waiting = waiting[len(batch):]
		}
	}
}

// asEntries gives each row the form of an entry, with a field for each cell that is not missing.
func (t *Table) asEntries(stream rows) entries {
	return func(yield func(entry.Entry, error) bool) {
		shapes := map[string]*record.Shape{} // by which cells they have
		var present []byte
		for row, err := range stream {
			if err != nil {
				yield(entry.Entry{}, err)
				return
			}
			e := entry.Entry{Split: &record.Split{Roles: record.NoRoles()}}
			present = present[:0]
			for i, cell := range row.Cells {
				if !cell.Missing {
					start := len(e.Line)
					present, e.Line = append(present, byte(i)), append(e.Line, cell.Text...)
					playRole(&e, &e.Split.Roles, t.Columns[i].spec.Field.Role, int32(len(e.Split.Spans)), e.Line[start:])
					e.Split.Spans = append(e.Split.Spans, record.Span{Start: uint32(start), End: uint32(len(e.Line))})
				}
			}
			if e.Split.Shape = shapes[string(present)]; e.Split.Shape == nil {
				e.Split.Shape = t.shapeOf(present)
				shapes[string(present)] = e.Split.Shape
			}
			if !yield(e, nil) {
				return
			}
		}
	}
}

func (t *Table) shapeOf(columns []byte) *record.Shape {
	shape := &record.Shape{Gaps: make([]string, len(columns)+1), Syntax: record.Object}
	for _, i := range columns {
		slot := record.Slot{Path: t.Columns[i].spec.Field.Path, Kind: record.Bare}
		if slot.Path == "" {
			slot = record.Slot{Path: t.Columns[i].Name, Kind: record.Text} // a role, which is no key
		}
		shape.Slots = append(shape.Slots, slot)
	}
	return shape
}
