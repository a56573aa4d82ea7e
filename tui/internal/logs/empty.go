package logs

import (
	"context"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// WhyEmpty is what any view of the matches shows when there are none. It is nil when there are some.
func (m *Model) WhyEmpty(size draw.Size) []draw.Line {
	if len(m.list().items) > 0 {
		return nil
	}
	return m.emptyView(size)
}

// emptyView says why there is nothing, and what to do next.
func (m *Model) emptyView(size draw.Size) []draw.Line {
	l, state := m.list(), m.env.State()
	switch {
	case l.opening != nil:
		return draw.Notice(size, draw.Muted, "Reading…")
	case l.err != nil:
		return draw.Notice(size, draw.Danger, "The entries could not be read", l.err.Error())
	case state.Count == 0 && m.filling:
		return draw.Notice(size, draw.Muted, "Waiting for the first lines…")
	case state.Count == 0 && m.env.Temporary:
		return draw.Notice(size, draw.Strong, "No lines were read", "q quits")
	case state.Count == 0:
		return draw.Notice(size, draw.Strong, "This store is empty",
			"Fill it with: shardlog import FILE", "Entries appear here as they arrive.")
	}
	var advice []string
	if m.unknown.Ready {
		for _, field := range m.unknown.Value {
			sentence := "No entry has the field " + field.Name + "."
			if field.Nearest != "" {
				sentence += " Did you mean " + field.Nearest + "?"
			}
			advice = append(advice, sentence)
		}
	}
	if m.env.Scope().Timed() {
		advice = append(advice, "The store covers "+draw.Moment(state.Oldest, m.env.Zone)+" to "+draw.Moment(state.Newest, m.env.Zone)+".")
	}
	return draw.Notice(size, draw.Strong, "No entry matches",
		append(advice, "esc goes back, x drops the last filter, X drops them all")...)
}

// readUnknownFields looks for a misspelt field, when nothing matches.
func (m *Model) readUnknownFields(scope pane.Scope) {
	if len(m.matches.items) > 0 || m.matches.err != nil || len(m.table.search.Paths()) == 0 {
		return
	}
	source := m.env.Source
	m.unknown.Want(m.env, scope.Query, func(ctx context.Context) ([]engine.UnknownField, error) {
		return engine.UnknownFields(ctx, source, scope.Query)
	})
}
