package logs

import (
	"context"
	"fmt"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/internal/draw"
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
	advice := m.Misspellings()
	if hint := m.pipeline.Filter.Hint(); hint != "" {
		advice = append([]string{strings.ToUpper(hint[:1]) + hint[1:] + "."}, advice...)
	}
	if m.env.Scope().Timed() {
		advice = append(advice, "The store covers "+draw.Moment(state.Oldest, m.env.Zone)+" to "+draw.Moment(state.Newest, m.env.Zone)+".")
	}
	return draw.Notice(size, draw.Strong, "No entry matches",
		append(advice, "esc goes back, x drops the last filter, X drops them all")...)
}

// Misspellings names the query's fields that no entry has, in a sentence each.
func (m *Model) Misspellings() (sentences []string) {
	if !m.unknown.Ready || m.matches.opening != nil {
		return nil
	}
	for _, field := range m.unknown.Value {
		sentence := "No entry has the field " + field.Name + "."
		if field.Nearest != "" {
			sentence += " Did you mean " + field.Nearest + "?"
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

// readUnknownFields looks for a misspelt field: in the filter when nothing matches, and else in the stages.
func (m *Model) readUnknownFields() {
	var filter string
	var names []string
	if scope := m.env.Scope(); strings.Contains(scope.Query, "|") || len(m.matches.items) == 0 {
		pipeline := scope.Pipeline()
		for _, key := range (&query.Pipeline{Filter: query.All(), Stages: pipeline.Stages}).Keys() {
			names = append(names, query.Field{Path: key.Path}.String())
		}
		if len(m.matches.items) == 0 && len(pipeline.Filter.Paths()) > 0 {
			filter = pipeline.Filter.String()
		}
	}
	if m.matches.err != nil || filter == "" && names == nil {
		m.unknown.Stop()
		return
	}
	source := m.env.Source
	m.unknown.Want(m.env, fmt.Sprintf("%q %q", filter, names), func(ctx context.Context) ([]engine.UnknownField, error) {
		return engine.UnknownFields(ctx, source, filter, names...)
	})
}
