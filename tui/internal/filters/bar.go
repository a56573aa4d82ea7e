// Package filters shows the scope as a row of chips, and holds the pickers that set its parts.
package filters

import (
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// chip is one part of a scope.
type chip struct {
	text    string
	style   draw.Style
	without pane.Scope
}

func chips(scope pane.Scope, zone *time.Location) []chip {
	var chips []chip
	add := func(set bool, text string, style draw.Style, drop func(*pane.Scope)) {
		if set {
			without := scope
			drop(&without)
			chips = append(chips, chip{text, style, without})
		}
	}
	add(scope.Query != "", scope.Query, draw.Strong, func(s *pane.Scope) { s.Query = "" })
	add(scope.Instance != "", "instance "+scope.Instance, draw.Good.Badge(), func(s *pane.Scope) { s.Instance = "" })
	add(scope.Shard != "", "shard "+scope.Shard, draw.Good.Badge(), func(s *pane.Scope) { s.Shard = "" })
	add(len(scope.Users) > 0, "user "+strings.Join(scope.Users, ", "), draw.Person.Badge(), func(s *pane.Scope) { s.Users, s.Mentions = nil, false })
	add(scope.Level != entry.NoLevel, "≥ "+scope.Level.String(), draw.OfLevel(scope.Level).Badge(), func(s *pane.Scope) { s.Level = entry.NoLevel })
	add(scope.Timed(), scope.Span(zone), draw.Name.Badge(), func(s *pane.Scope) { *s = s.Between(time.Time{}, time.Time{}) })
	return chips
}

// Describe spells a scope on one line.
func Describe(scope pane.Scope, zone *time.Location) string {
	var parts []string
	for _, c := range chips(scope, zone) {
		parts = append(parts, c.text)
	}
	return strings.Join(parts, " · ")
}

// DropLast removes the filter that stands last in the bar.
func DropLast(env pane.Env) {
	if chips := chips(env.Scope(), env.Zone); len(chips) > 0 {
		env.Adjust(chips[len(chips)-1].without)
	}
}

// Bar draws the query and the chips in width. The longest give way first, so that no filter is ever out of sight.
func Bar(env pane.Env, width int, search func()) draw.Line {
	scope := env.Scope()
	chips := chips(scope, env.Zone)
	line := draw.Text(draw.Title, " / ")
	if scope.IsZero() {
		line = line.Add(draw.Muted, "search")
	}
	const frame = len("  x  ")
	texts := make([]draw.Line, len(chips))
	for i, c := range chips {
		texts[i] = draw.Text(c.style, c.text)
	}
	needed := func(limit int) int {
		total := line.Width()
		for _, text := range texts {
			total += min(text.Width(), limit) + frame
		}
		return total
	}
	limit := width
	for limit > 4 && needed(limit) > width {
		limit--
	}
	for i, c := range chips {
		text := texts[i].Clip(limit).Restyle(func(draw.Style) draw.Style { return c.style })
		if i > 0 || scope.Query == "" {
			text = draw.Text(c.style, " ").Join(text)
		}
		cross := c.style
		cross.Bold, cross.Faint = false, !c.style.Reverse
		line = line.Join(text, draw.Text(cross, " × ").OnClick(func() { env.Adjust(c.without) }), draw.Space(1))
	}
	return line.Fit(width).OnClick(search)
}
