package cluster

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// Aggregate implements [engine.Source]. The cluster counts the rows that it can count exactly, and the others travel.
func (c *Cluster) Aggregate(ctx context.Context, f engine.Filter, specs ...aggregate.Spec) (partials []*aggregate.Partial, err error) {
	defer func() {
		if err != nil {
			aggregate.CloseAll(partials)
			partials = nil
		}
	}()
	sel, err := c.selectionOf(f)
	if err != nil {
		return nil, err
	}
	for _, spec := range specs {
		partial, err := aggregate.New(spec)
		if err != nil {
			return partials, store.Invalid(err)
		}
		partials = append(partials, partial)
	}
	for _, s := range sel.shares {
		if err := c.aggregateShare(ctx, sel, s, partials); err != nil {
			return partials, err
		}
	}
	return partials, ctx.Err()
}

func (c *Cluster) aggregateShare(ctx context.Context, sel *selection, s share, partials []*aggregate.Partial) error {
	counted := s.sure
	for _, partial := range partials {
		counted = all(counted, c.countable(partial.Spec, s.foreign))
	}
	if len(counted) > longestClause/2 {
		counted = nothing
	}
	for _, partial := range partials {
		if err := c.countGroups(ctx, all(between(sel.first, sel.last), s.rows, counted), partial); err != nil {
			return err
		}
	}
	var entries []entry.Entry
	return c.scan(ctx, sel, s, all(s.maybe, not(counted)), func(items []item) error {
		entries = entries[:0]
		for i := range items {
			entries = append(entries, items[i].Entry)
		}
		for _, partial := range partials {
			if err := partial.AddEntries(entries); err != nil {
				return err
			}
		}
		return nil
	})
}

// countable matches the rows whose group the cluster knows.
func (c *Cluster) countable(spec aggregate.Spec, foreign bool) string {
	if spec.Stages != "" || slices.ContainsFunc(spec.Measures, func(m aggregate.Measure) bool { return m.Field != "" }) {
		return nothing
	}
	var exact []string
	for i, key := range spec.Keys {
		column := c.columnOf(query.ParseField(key.Field))
		switch {
		case key.Kind == aggregate.Time && !slices.ContainsFunc(spec.Keys[:i], func(k aggregate.Key) bool { return k.Kind == aggregate.Time }):
		case key.Kind == aggregate.Value && column != "" && !foreign:
			exact = append(exact, not(inexact(column)))
		default:
			return nothing
		}
	}
	return all(exact...)
}

func (c *Cluster) countGroups(ctx context.Context, filter string, partial *aggregate.Partial) error {
	if filter == nothing {
		return nil
	}
	var by []string
	columns := make([]string, len(partial.Keys))
	for i, key := range partial.Keys {
		if key.Kind == aggregate.Time {
			by = append(by, fmt.Sprintf("%s:%dns", timeField, grainOf(key)))
		} else if columns[i] = c.columnOf(query.ParseField(key.Field)); !slices.Contains(columns[:i], columns[i]) {
			by = append(by, strconv.Quote(columns[i]))
		}
	}
	const countField = ownPrefix + "count" // no column has this name
	values := make([][]byte, len(columns))
	return c.query(ctx, fmt.Sprintf("%s | stats by (%s) count() %s", filter, strings.Join(by, ","), countField), func(r *row) error {
		for i, column := range columns {
			values[i] = nil
			if value := r.get(column); value != "" {
				values[i] = []byte(value)
			}
		}
		if partial.AddGroup(r.nanos(timeField), values, r.number(countField)); partial.MaxGroups > 0 && partial.GaveUp() {
			return store.ErrEnough
		}
		return partial.Err()
	})
}

// grainOf returns a length of time whose multiples include the start of each of a key's steps.
func grainOf(key aggregate.Key) time.Duration {
	grain := 15 * time.Minute // every zone's offset is a multiple of it
	if zone := key.Zone.Location; zone == nil || zone == time.UTC {
		grain = 24 * time.Hour
	}
	for step := key.Step.Fixed; step != 0; {
		grain, step = step, grain%step
	}
	return grain
}
