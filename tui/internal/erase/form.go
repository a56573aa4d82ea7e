// Package erase is the dialogs that destroy: they ask what, show the plan that
// package retention makes of it, take a typed confirmation, and end on the receipt.
package erase

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/when"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/picker"
)

// verb returns an action as the start of a sentence.
func verb(action retention.Action) string {
	switch action {
	case retention.Delete:
		return "Delete"
	case retention.Anonymize:
		return "Anonymize"
	default:
		return "Run retention"
	}
}

// Choices returns the ways to delete and to anonymise. The user is proposed, and may be "".
func Choices(env pane.Env, user string) []picker.Item {
	var items []picker.Item
	for _, action := range []retention.Action{retention.Delete, retention.Anonymize} {
		items = append(items,
			picker.Item{Label: verb(action) + " by user", Note: "one person, wherever they are named", Pick: func() { ByUser(env, action, user) }},
			picker.Item{Label: verb(action) + " by time", Note: "everything in a range", Pick: func() { byTime(env, action) }},
			picker.Item{Label: verb(action) + " by filter", Note: "every match of the filter", Pick: func() { byFilter(env, action) }},
		)
	}
	return items
}

// form asks for a user or a range. It takes nothing from the screen's filter that it does not show.
type form struct {
	env      pane.Env
	action   retention.Action
	byUser   bool
	proposed string

	user, period, instance pane.Input
	mentions               bool
	focus                  int
	problem                error
}

// ByUser asks whose entries are to go.
func ByUser(env pane.Env, action retention.Action, user string) {
	env.Open(&form{
		env: env, action: action, byUser: true, proposed: user, user: pane.Propose(user, "the exact id"),
		period: pane.NewInput("", "all time"), instance: pane.NewInput("", "every instance"),
	})
}

func byTime(env pane.Env, action retention.Action) {
	env.Open(&form{
		env: env, action: action,
		period: pane.NewInput("", "..2026-02-01   ..90d   2026-01   a..b"), instance: pane.NewInput("", "every instance"),
	})
}

func byFilter(env pane.Env, action retention.Action) {
	scope := env.Scope()
	if scope.IsZero() {
		env.Fail(errors.New("there is no filter, so this would be every entry; set one first, with / t or u"))
		return
	}
	if scope.Level != entry.NoLevel { // the plan must say in full that it takes the worse levels too
		scope = scope.And(query.AtLeast(scope.Level))
		scope.Level = entry.NoLevel
	}
	request(env, retention.Request{Action: action, Filter: scope.Filter}, nil)
}

func request(env pane.Env, r retention.Request, back func()) {
	open(&dialog{env: env, action: r.Action, aim: r.Describe(env.Zone), filter: r.Filter, back: back},
		func(ctx context.Context) (retention.Plan, error) {
			return retention.Prepare(ctx, env.Source.(engine.Eraser), r)
		})
}

// RunRules shows what the store's rules find due, and offers to carry it out.
func RunRules(env pane.Env) {
	open(&dialog{env: env, action: retention.Run, aim: "Run retention on whatever the store's rules find due"},
		func(ctx context.Context) (retention.Plan, error) {
			return retention.PrepareRun(ctx, env.Source.(retention.Keeper))
		})
}

type field struct {
	label string
	input *pane.Input // nil for the switch
}

func (f *form) fields() []field {
	fields := []field{{"Time", &f.period}, {"Instance", &f.instance}}
	if f.byUser {
		fields = slices.Insert(fields, 0, field{"User", &f.user})
	}
	if f.byUser && f.action == retention.Delete {
		fields = append(fields, field{"Mentions", nil})
	}
	return fields
}

func (f *form) filter() (engine.Filter, error) {
	filter := engine.Filter{Instance: strings.TrimSpace(f.instance.Text()), Mentions: f.mentions}
	if f.byUser {
		user := strings.TrimSpace(f.user.Text())
		if untouched := pane.NewInput(f.proposed, ""); f.user.Text() == untouched.Text() {
			user = f.proposed // exactly, with any spaces and control characters that a field cannot hold
		}
		if user == "" {
			return filter, errors.New("type the user's id")
		}
		filter.Users = []string{user}
	}
	period := strings.TrimSpace(f.period.Text())
	if period == "" && f.byUser {
		return filter, nil
	}
	var err error
	filter.Since, filter.Until, err = parsePeriod(period, f.env.Now(), f.env.Zone)
	return filter, err
}

// parsePeriod is stricter than a search, where "90d" means the last 90 days: here that is rarely what is meant.
func parsePeriod(text string, now time.Time, zone *time.Location) (since, until time.Time, err error) {
	if text == "" {
		return since, until, errors.New("type a range, such as ..2026-02-01 for everything before February")
	}
	if err := retention.CheckTyped(text); err != nil {
		return since, until, err
	}
	since, until, err = when.ParseRange(text, now, zone)
	if err == nil && until.IsZero() && !strings.Contains(text, "..") {
		err = fmt.Errorf("write ..%[1]s for what is older, or %[1]s.. for what is newer", text)
	}
	return since, until, err
}

func (f *form) submit() {
	filter, err := f.filter()
	if f.problem = err; err == nil {
		f.env.Close()
		request(f.env, retention.Request{Action: f.action, Filter: filter}, func() { f.env.Open(f) })
	}
}

func (f *form) Actions() []pane.Action {
	count := len(f.fields())
	move := func(by int) func() { return func() { f.focus = (f.focus + by + count) % count } }
	return []pane.Action{
		pane.Act("Show the plan", f.submit, "enter").Hinted("preview"),
		pane.Act("Switch", func() { f.mentions = !f.mentions }, " ").Hinted("switch").When(f.fields()[f.focus].input == nil),
		pane.Act("Next field", move(1), "tab", "down").Hinted("next field"),
		pane.Act("Previous field", move(-1), "shift+tab", "up"),
		pane.Act("Cancel", f.env.Close, "esc").Hinted("cancel"),
	}
}

func (f *form) Type(key tea.KeyMsg) {
	if input := f.fields()[f.focus].input; input != nil && input.Type(key) {
		f.problem = nil
	}
}

func (*form) Sync(draw.Size) {}
func (*form) Stop()          {}

func (f *form) Draw(screen []draw.Line, size draw.Size) {
	width := draw.DialogWidth(size, dialogWidth)
	lines := []draw.Line{nil}
	for i, field := range f.fields() {
		label := draw.Text(draw.Muted, "  "+field.label)
		if i == f.focus {
			label = draw.Text(draw.Title, "▸ "+field.label)
		}
		var value draw.Line
		switch {
		case field.input != nil:
			value = field.input.View(width-12, i == f.focus)
		case f.mentions:
			value = draw.Text(draw.Strong, "[x] delete the other entries that name them")
		default:
			value = draw.Text(draw.Muted, "[ ] delete the other entries that name them, not just redact")
		}
		lines = append(lines, label.Fit(12).Join(value).OnClick(func() { f.focus = i }))
	}
	note := draw.Paragraph(draw.Muted, "Nothing changes until you have seen the plan and confirmed it.", width)
	if f.problem != nil {
		note = draw.Paragraph(draw.Danger, f.problem.Error(), width)
	}
	title := verb(f.action) + " by time"
	if f.byUser {
		title = verb(f.action) + " by user"
	}
	draw.Panel(title, true).Dialog(screen, size, width, append(append(lines, nil), note...))
}
