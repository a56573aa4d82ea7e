// Package rules is the Retention view: the store's rules, what the next run would do, and the receipts.
package rules

import (
	"context"
	"math"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/erase"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// From this width on, boxes stand in pairs.
const sideBySide = 130

// Model is the view.
type Model struct {
	keeper   retention.Keeper
	env      pane.Env
	rules    pane.Read[[]retention.Rule]
	plan     pane.Read[retention.Plan]
	receipts pane.Read[[]engine.Receipt]

	cursor    pane.Cursor
	inReceipt bool
	onRules   bool
	text      pane.Scroller // of whichever of those two has the focus
}

// New returns the view.
func New(env pane.Env, keeper retention.Keeper) *Model { return &Model{env: env, keeper: keeper} }

// Sync reads all three.
func (m *Model) Sync(draw.Size) {
	store := m.keeper
	m.rules.Want(m.env, "rules", func(context.Context) ([]retention.Rule, error) { return retention.Rules(store) })
	m.receipts.Want(m.env, "receipts", func(context.Context) ([]engine.Receipt, error) { return store.Receipts("") })
	if len(m.rules.Value) > 0 {
		m.plan.Want(m.env, "plan", func(ctx context.Context) (retention.Plan, error) { return retention.PrepareRun(ctx, store) })
	}
	m.cursor.Move(0, len(m.receipts.Value))
}

func (m *Model) focus(onRules, inReceipt bool) func() {
	return func() { m.onRules, m.inReceipt, m.text = onRules, inReceipt, pane.Scroller{} }
}

// Actions lists what keys do.
func (m *Model) Actions() []pane.Action {
	receipts, reading := m.receipts.Value, m.onRules || m.inReceipt
	actions := []pane.Action{
		pane.Act("Back to the receipts", m.focus(false, false), "esc").Hinted("back").When(reading),
		pane.Act("Run the rules now", func() { erase.RunRules(m.env) }, "R").Hinted("run now").When(len(m.rules.Value) > 0 && m.env.Writable()),
		pane.Act("Read the rules in full", m.focus(true, false), "r").Hinted("rules").When(len(m.rules.Value) > 0 && !reading),
		pane.Act("Read this receipt", m.focus(false, true), "enter").Hinted("receipt").When(len(receipts) > 0 && !reading),
		pane.Act("Copy this receipt", func() { erase.CopyReceipt(m.env, receipts[m.cursor.Index]) }, "y").Hinted("copy").When(len(receipts) > 0),
	}
	if reading {
		return append(actions, m.text.Actions()...)
	}
	return append(actions, m.cursor.Actions(len(receipts))...)
}

// View draws the rules above the receipts, or whichever is being read.
func (m *Model) View(size draw.Size) []draw.Line {
	rules := m.rulesView(size.Width - 4)
	switch {
	case m.onRules:
		return m.text.View(draw.Panel("Rules", true), rules, size)
	case m.inReceipt && len(m.receipts.Value) > 0:
		return m.receiptView(&m.text, size)
	}
	top := draw.Size{Width: size.Width, Height: min(len(rules)+2, size.Height*2/3)}
	lines := new(pane.Scroller).View(draw.Panel("Rules", false), rules, top)
	size.Height -= top.Height
	if size.Width < sideBySide || len(m.receipts.Value) == 0 {
		return append(lines, m.receiptsView(size)...)
	}
	side := draw.Size{Width: size.Width * 2 / 5, Height: size.Height}
	size.Width -= side.Width
	return append(lines, draw.Beside(m.receiptsView(size), m.receiptView(new(pane.Scroller), side))...)
}

func (m *Model) rulesView(width int) []draw.Line {
	area := draw.Size{Width: width, Height: 5}
	if placeholder := m.rules.Placeholder(area); placeholder != nil {
		return placeholder
	}
	if len(m.rules.Value) == 0 {
		return draw.Fill(draw.Notice(area, draw.Strong, "No rule is set, so entries are kept for ever",
			"shardlog retention set --keep 90d --anonymize-after 30d"), area.Height)
	}
	keys := 0
	for _, rule := range m.rules.Value {
		keys = max(keys, draw.Text(draw.Name, rule.Key.String()).Width())
	}
	var lines []draw.Line
	for _, rule := range m.rules.Value {
		line := draw.Text(draw.Name, rule.Key.String()).Fit(max(keys+2, 12)).Add(draw.Plain, rule.Limits())
		lines = append(lines, line.Wrap(width, math.MaxInt)...)
	}
	plan := m.plan.Placeholder(area)
	if plan == nil {
		plan = erase.Plan(m.plan.Value, m.env.Zone, width)
	}
	return append(append(lines, nil, draw.Heading("The next run", width)), plan...)
}

func (m *Model) receiptsView(size draw.Size) []draw.Line {
	box, inner, receipts := draw.Panel("Receipts", true), size.Inner(), m.receipts.Value
	if placeholder := m.receipts.Placeholder(inner); placeholder != nil {
		return box.Around(placeholder, size)
	}
	if len(receipts) == 0 {
		return box.Around(draw.Notice(inner, draw.Strong, "Nothing has been erased",
			"Each delete, anonymization and retention run leaves a receipt here."), size)
	}
	columns := func(style draw.Style, when, action, effect string, scope draw.Line) draw.Line {
		return draw.Text(style, when).Fit(21).Join(draw.Text(style, action).Fit(11), draw.Text(style, effect).Clip(21).Fit(22), scope)
	}
	header := columns(draw.Strong, "TIME", "ACTION", "ENTRIES", draw.Text(draw.Strong, "SCOPE"))
	inner.Height--
	rows := m.cursor.View(inner, pane.Rows{Count: len(receipts), Focused: true, Open: m.focus(false, true), Row: func(i int) draw.Line {
		r, style := receipts[i], draw.Plain
		if r.Incomplete {
			style = draw.Caution
		}
		return columns(style, draw.Moment(r.Time, m.env.Zone), r.Action, retention.Effect(r.Tally), draw.Text(draw.Muted, strings.Join(r.Scope, "; ")))
	}})
	box.Status = m.cursor.Position(len(receipts))
	return box.Around(append([]draw.Line{draw.Space(1).Join(header)}, rows...), size)
}

func (m *Model) receiptView(text *pane.Scroller, size draw.Size) []draw.Line {
	return text.View(draw.Panel("Receipt", m.inReceipt), erase.Receipt(m.receipts.Value[m.cursor.Index], m.env.Zone, size.Width-4), size)
}
