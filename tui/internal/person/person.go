// Package person is the page about one user: all that the store holds of them, whatever the filter.
package person

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/erase"
	"github.com/shardlog/shardlog/tui/internal/export"
	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/timeline"
)

const pageWidth = 110

type page struct {
	env     pane.Env
	user    string
	profile pane.Read[engine.Profile]
	chart   pane.Read[timeline.Chart]
	text    pane.Scroller
}

// Open shows the page.
func Open(env pane.Env, user string) { env.Open(&page{env: env, user: user}) }

func (p *page) filter() engine.Filter { return engine.Filter{Users: []string{p.user}} }

func (p *page) Sync(size draw.Size) {
	env, user, filter := p.env, p.user, p.filter()
	p.profile.Want(env, "profile", func(ctx context.Context) (engine.Profile, error) {
		return engine.ProfileOf(ctx, env.Source, engine.Filter{}, user)
	})
	width := draw.DialogWidth(size, pageWidth)
	p.chart.Want(env, strconv.Itoa(width), func(ctx context.Context) (timeline.Chart, error) {
		return timeline.Read(ctx, env, filter, width)
	})
}

func (p *page) Stop() {
	p.profile.Stop()
	p.chart.Stop()
}

func (*page) Type(tea.KeyMsg) {}

func (p *page) Actions() []pane.Action {
	destroy := func(action retention.Action) func() {
		return func() {
			p.env.Close()
			erase.ByUser(p.env, action, p.user)
		}
	}
	return append([]pane.Action{
		pane.Act("Browse their entries", func() {
			p.env.Close()
			p.env.Browse(pane.Scope{Filter: p.filter()})
		}, "enter").Hinted("browse"),
		pane.Act("Export their entries", func() { export.Open(p.env, engine.Request{Filter: p.filter()}, nil) }, "S").Hinted("export"),
		pane.Act("Delete their entries", destroy(retention.Delete), "D").Hinted("delete").When(p.env.Erasable()),
		pane.Act("Anonymize their entries", destroy(retention.Anonymize), "A").Hinted("anonymize").When(p.env.Erasable()),
		pane.Act("Close", p.env.Close, "esc", "q").Hinted("close"),
	}, p.text.Actions()...)
}

func (p *page) Draw(screen []draw.Line, size draw.Size) {
	width := draw.DialogWidth(size, pageWidth)
	box := draw.Panel("User ", true)
	box.Title = box.Title.Add(draw.Style{Color: draw.Magenta, Bold: true}, p.user)
	box.Note = draw.Text(draw.Muted, "the whole store")
	small := draw.Size{Width: width, Height: 9}
	lines := p.profile.Placeholder(small)
	switch {
	case lines != nil:
		lines = draw.Fill(lines, small.Height)
	case p.profile.Value.Count == 0:
		lines = draw.Fill(draw.Notice(small, draw.Strong, "The store holds no entry of this user"), small.Height)
	default:
		lines = p.view(width, size.Height)
	}
	draw.Float(screen, size, p.text.View(box, lines, draw.Size{Width: width + 4, Height: min(len(lines)+2, size.Height)}))
}

func (p *page) view(width, height int) []draw.Line {
	profile, zone := p.profile.Value, p.env.Zone
	summary := draw.Text(draw.Strong, draw.Entries(profile.Count)).
		Add(draw.Muted, "   first ").Add(draw.Plain, draw.Moment(profile.FirstSeen, zone)).
		Add(draw.Muted, "   last ").Add(draw.Plain, draw.Moment(profile.LastSeen, zone))
	lines := slices.Concat([]draw.Line{summary, nil}, p.chart.Value.Draw(draw.Size{Width: width, Height: max(height/10, 2)}, -1, nil))

	rows := min(max(len(profile.Levels), len(profile.Categories), len(profile.Addresses)), max(height/5, 5))
	third := (width - 6) / 3
	levels := ranking("Levels", profile.Levels, rows, third, func(value string) draw.Style {
		level, _ := entry.ParseLevel(value)
		return draw.OfLevel(level)
	})
	plain := func(string) draw.Style { return draw.Plain }
	lines = slices.Concat(lines, []draw.Line{nil}, draw.Beside(levels, draw.Beside(
		draw.Indent(ranking("Categories", profile.Categories, rows, third-3, plain), 3),
		draw.Indent(ranking("Addresses", profile.Addresses, rows, width-2*third-3, plain), 3))))

	lines = append(lines, nil, draw.Heading("Latest", width))
	for _, e := range profile.Latest {
		level := draw.Text(draw.OfLevel(e.Level), strings.ToUpper(e.Level.String())).Fit(6)
		lines = append(lines, draw.Text(draw.Muted, draw.Moment(e.Time(), zone)+" ").Join(level).Add(draw.Plain, draw.Start(e.Message, 4*width)))
	}
	return lines
}

func ranking(name string, values []engine.ValueCount, rows, width int, style func(string) draw.Style) []draw.Line {
	if len(values) > rows {
		name += fmt.Sprintf(" (%d of %d)", rows, len(values))
	}
	lines := draw.Fill([]draw.Line{draw.Heading(name, width), draw.Text(draw.Muted, "none")}, rows+1)
	var most int64
	for _, v := range values {
		most = max(most, v.Count)
	}
	for i, v := range values[:min(len(values), rows)] {
		lines[1+i] = draw.Ranked(draw.Text(style(v.Value), v.Value), v.Count, most, width)
	}
	for y, line := range lines {
		lines[y] = line.Fit(width)
	}
	return lines
}
