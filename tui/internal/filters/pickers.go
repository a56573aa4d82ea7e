package filters

import (
	"context"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/when"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/picker"
)

// listedValues bounds a picker's memory. A rarer value can still be typed in full.
const listedValues = 100_000

// pickValue offers a role's values among the entries of a scope, with their counts.
func pickValue(env pane.Env, scope pane.Scope, title, role string, style draw.Style, first []picker.Item, pick func(value string)) {
	picker.Open(env, picker.Options{
		Title: title, Placeholder: "type to narrow", Items: first,
		Load: func(ctx context.Context) ([]picker.Item, error) {
			values, err := engine.Top(ctx, env.Staged(), scope.Matches().Filter, role, listedValues)
			items := make([]picker.Item, len(values))
			for i, v := range values {
				items[i] = picker.Item{Label: v.Value, Style: style, Count: v.Count, Pick: func() { pick(v.Value) }}
			}
			return items, err
		},
		Typed: func(text string) (picker.Item, error) {
			return picker.Item{Label: text, Note: "exactly as typed", Pick: func() { pick(text) }}, nil
		},
	})
}

// dropping offers to remove a filter, if it is set.
func dropping(env pane.Env, label string, without pane.Scope) []picker.Item {
	if without.Key() == env.Scope().Key() {
		return nil
	}
	return []picker.Item{{Label: label, Note: "drop this filter", Pick: func() { env.Adjust(without) }}}
}

// narrow shows a new scope from its start, in whichever view is open.
func narrow(env pane.Env, scope pane.Scope) {
	env.Preview(scope)
	env.Adjust(scope)
}

// PickUser filters by user.
func PickUser(env pane.Env) {
	scope := env.Scope()
	scope.Users, scope.Mentions = nil, false
	pickValue(env, scope, "User", "user", draw.Person, dropping(env, "Everyone", scope), func(user string) {
		one := scope
		one.Users = []string{user}
		narrow(env, one)
	})
}

// AskUser picks any user of the store, for some other end than filtering.
func AskUser(env pane.Env, title string, pick func(user string)) {
	pickValue(env, pane.Scope{}, title, "user", draw.Person, nil, pick)
}

// PickInstance filters by instance.
func PickInstance(env pane.Env) {
	scope := env.Scope()
	scope.Instance = ""
	pickValue(env, scope, "Instance", "instance", draw.Good, dropping(env, "Every instance", scope), func(instance string) {
		one := scope
		one.Instance = instance
		narrow(env, one)
	})
}

// PickLevel filters by a level, and those worse than it. Each count is what the choice would show.
func PickLevel(env pane.Env) {
	scope := env.Scope()
	scope.Level = entry.NoLevel
	picker.Open(env, picker.Options{
		Title: "Level, or worse", Placeholder: "type to narrow", Items: dropping(env, "Any level", scope), Rows: entry.Levels,
		Load: func(ctx context.Context) ([]picker.Item, error) {
			values, err := engine.Top(ctx, env.Staged(), scope.Matches().Filter, "level", entry.Levels)
			var items []picker.Item
			var count int64
			for level := entry.Fatal; level >= entry.Trace; level-- {
				for _, v := range values {
					if v.Value == level.String() {
						count += v.Count
					}
				}
				worse := scope
				worse.Level = level
				style := draw.Style{Color: draw.OfLevel(level).Color}
				items = append(items, picker.Item{Label: level.String(), Style: style, Count: count, Note: "none", Pick: func() { narrow(env, worse) }})
			}
			return items, err
		},
	})
}

// PickTime filters by a preset or a typed range. Some presets count back from
// the newest entry, since an imported file usually ends well before now.
func PickTime(env pane.Env) {
	scope, newest := env.Scope(), env.State().Newest
	typed := func(text string) (picker.Item, error) {
		since, until, err := when.ParseRange(text, env.Now(), env.Zone)
		timed := scope.Between(since, until)
		timed.Period = text
		return picker.Item{Label: text, Note: timed.Span(env.Zone), Pick: func() { narrow(env, timed) }}, err
	}
	var recent, final []picker.Item
	for _, preset := range [][2]string{
		{"Last 15 minutes", "15m"}, {"Last hour", "1h"}, {"Today", "today"}, {"Yesterday", "yesterday"},
		{"Last 24 hours", "24h"}, {"Last 7 days", "7d"}, {"Last 30 days", "30d"},
	} {
		if item, err := typed(preset[1]); err == nil {
			recent = append(recent, picker.Item{Label: preset[0], Note: preset[1], Pick: item.Pick})
		}
	}
	if !newest.IsZero() && env.Now().Sub(newest) > time.Hour {
		for _, preset := range []struct {
			name   string
			length time.Duration
		}{{"hour", time.Hour}, {"day", 24 * time.Hour}, {"week", 7 * 24 * time.Hour}} {
			timed := scope.Between(newest.Add(-preset.length).Truncate(time.Minute), time.Time{})
			final = append(final, picker.Item{Label: "The log's final " + preset.name, Note: timed.Span(env.Zone), Pick: func() { narrow(env, timed) }})
		}
	}
	picker.Open(env, picker.Options{
		Title: "Time range", Placeholder: "15m   2026-03-14   2026-03-01..2026-03-08   ..yesterday",
		Items: slices.Concat(dropping(env, "All time", scope.Between(time.Time{}, time.Time{})), final, recent),
		Typed: typed, TypedFirst: true,
	})
}
