// Package timeline is the histogram of the matches: bars stacked by level, to step along and zoom.
package timeline

import (
	"context"
	"fmt"
	"sort"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// Model is the histogram of the screen's scope.
type Model struct {
	env   pane.Env
	read  pane.Read[Chart]
	zooms []zoom
}

// zoom is one step in, which a step out undoes.
type zoom struct{ from, to pane.Scope }

// New returns a timeline, which reads nothing until Sync.
func New(env pane.Env) *Model { return &Model{env: env} }

// Sync reads the histogram for a screen of that width.
func (m *Model) Sync(width int) {
	env, scope := m.env, m.env.Scope().Matches()
	m.read.Want(env, fmt.Sprint(width, scope.Key()), func(ctx context.Context) (Chart, error) {
		return Read(ctx, env, scope.Filter, width-2)
	})
}

// Stop cancels the read. The old bars stay, dimmed, until there are new ones.
func (m *Model) Stop() { m.read.Stop() }

// buckets returns the steps of the present scope, or none while they are read.
func (m *Model) buckets() []engine.Bucket {
	if !m.read.Ready {
		return nil
	}
	return m.read.Value.Buckets
}

// Total returns the number of matches, once that is known.
func (m *Model) Total() (int64, bool) { return m.read.Value.total, m.read.Ready && m.read.Err == nil }

// Failed reports that the histogram could not be read.
func (m *Model) Failed() bool { return m.read.Err != nil }

// index returns the step that holds t, or -1.
func (m *Model) index(t time.Time) int {
	buckets := m.buckets()
	i := sort.Search(len(buckets), func(i int) bool { return t.Before(buckets[i].End) })
	if i == len(buckets) || t.Before(buckets[i].Start) {
		return -1
	}
	return i
}

// At returns the step that holds t, or the zero Bucket.
func (m *Model) At(t time.Time) engine.Bucket {
	if i := m.index(t); i >= 0 {
		return m.buckets()[i]
	}
	return engine.Bucket{}
}

// Step returns the nearest step with entries that is earlier (-1) or later (1) than that of t.
func (m *Model) Step(t time.Time, by int) (engine.Bucket, bool) {
	buckets := m.buckets()
	for i := m.index(t) + by; i >= 0 && i < len(buckets); i += by {
		if buckets[i].Count > 0 {
			return buckets[i], true
		}
	}
	return engine.Bucket{}, false
}

func errorsIn(b engine.Bucket) int64 { return b.By[entry.Error.String()] + b.By[entry.Fatal.String()] }

// within narrows a scope to a span of time.
func within(scope pane.Scope, since, until time.Time) pane.Scope {
	if scope.Since.After(since) {
		since = scope.Since
	}
	if !scope.Until.IsZero() && scope.Until.Before(until) {
		until = scope.Until
	}
	return scope.Between(since, until)
}

// ZoomIn narrows the scope to the step that holds t and its two neighbours,
// since a cause comes before its effect and may lie just across a step's edge.
func (m *Model) ZoomIn(t time.Time) {
	i, buckets := m.index(t), m.buckets()
	if i < 0 {
		return
	}
	from, length := m.env.Scope(), buckets[i].End.Sub(buckets[i].Start)
	since, until := buckets[i].Start.Add(-length), buckets[i].End.Add(length)
	if i > 0 { // days and months differ in length
		since = buckets[i-1].Start
	}
	if i+1 < len(buckets) {
		until = buckets[i+1].End
	}
	to := within(from, since, until)
	if to.Range() == from.Range() {
		m.env.Notify("This is the finest step")
		return
	}
	m.zooms = append(m.zooms, zoom{from, to})
	m.env.Adjust(to)
}

// ZoomOut undoes ZoomIn, or else triples the range. A bound that passes the store's own is dropped.
func (m *Model) ZoomOut() {
	scope, state := m.env.Scope(), m.env.State()
	if last := len(m.zooms) - 1; last >= 0 && m.zooms[last].to.Range() == scope.Range() {
		from := m.zooms[last].from
		m.zooms = m.zooms[:last]
		m.env.Adjust(scope.Between(from.Since, from.Until))
		return
	}
	m.zooms = nil
	since, until := scope.Since, scope.Until
	if since.IsZero() {
		since = state.Oldest
	}
	if until.IsZero() {
		until = state.Newest
	}
	span := max(until.Sub(since).Abs(), time.Second)
	if since = since.Add(-span); !since.After(state.Oldest) {
		since = time.Time{}
	}
	if until = until.Add(span); until.After(state.Newest) {
		until = time.Time{}
	}
	m.env.Adjust(scope.Between(since, until))
}

// Caption says what the step that holds t has in it.
func (m *Model) Caption(t time.Time) draw.Line {
	i := m.index(t)
	if i < 0 {
		return nil
	}
	b := m.buckets()[i]
	line := draw.Text(draw.Accent, "▲ ").Add(draw.Plain, m.read.Value.name(b)).Add(draw.Muted, " · "+draw.Entries(b.Count))
	if errors := errorsIn(b); errors > 0 {
		line = line.Add(draw.Muted, " · ").Add(draw.Style{Color: draw.Red}, draw.Counted(errors, "error", "errors"))
	}
	return line
}

// View draws bars and an axis that suit a pane of that size, and marks the time t. A click on a bar picks it.
func (m *Model) View(size draw.Size, t time.Time, pick func(start, end time.Time)) []draw.Line {
	height := min(size.Height/7, 6)
	if height < 2 {
		return nil
	}
	chart := &m.read.Value
	lines := chart.Draw(draw.Size{Width: size.Width - 2, Height: height}, m.index(t), pick)
	if !m.read.Ready {
		for y, line := range lines {
			lines[y] = line.Faded()
		}
	}
	return draw.Indent(lines, 1)
}
