package erase

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

const dialogWidth = 72

// Draw keeps the prompt in sight, and scrolls the text above it if it must.
func (d *dialog) Draw(screen []draw.Line, size draw.Size) {
	width := draw.DialogWidth(size, dialogWidth)
	box := draw.Box{Title: draw.Text(draw.Danger, verb(d.action)), Border: draw.Style{Color: draw.Red}}
	text := append(draw.Paragraph(draw.Strong, d.aim, width), nil)
	var prompt draw.Line
	switch d.stage {
	case planning:
		text = append(text, draw.Text(draw.Muted, "Counting…"))
	case failed:
		text = append(text, draw.Paragraph(draw.Danger, d.err.Error(), width)...)
	case confirming:
		text = slices.Concat(text, Plan(d.plan, d.env.Zone, width), d.trouble(width))
		prompt = d.prompt(width)
	case applying:
		text = append(text, Plan(d.plan, d.env.Zone, width)...)
		prompt = draw.Progress(d.meter.Done, d.meter.Total, width)
	case applied:
		box = draw.Box{Title: draw.Text(draw.Style{Color: draw.Green, Bold: true}, "Done"), Border: draw.Good}
		if d.err != nil {
			box = draw.Box{Title: draw.Text(draw.Caution, "Done in part"), Border: draw.Caution}
		}
		text = slices.Concat(Receipt(d.outcome.Receipt, d.env.Zone, width), d.trouble(width),
			[]draw.Line{nil}, details(d.outcome.Details(), width))
	}

	var foot []draw.Line
	if prompt != nil {
		foot = []draw.Line{nil, draw.Space(1).Join(prompt)}
	}
	outer := draw.Size{Width: width + 4, Height: min(len(text)+len(foot)+2, size.Height)}
	lines := d.text.View(box, text, draw.Size{Width: outer.Width, Height: max(outer.Height-len(foot), 3)})
	lines = slices.Insert(lines, len(lines)-1, box.Around(foot, draw.Size{Width: outer.Width, Height: len(foot) + 2})[1:len(foot)+1]...)
	draw.Float(screen, size, lines)
}

func (d *dialog) prompt(width int) draw.Line {
	if d.pointless() {
		return nil
	}
	style := draw.Plain
	if d.typo {
		style = draw.Danger
	}
	line := draw.Text(style, "This cannot be undone. Type ").Add(draw.Danger, d.word()).Add(style, " to confirm: ")
	if line.Width()+12 > width {
		line = draw.Text(style, "Type ").Add(draw.Danger, d.word()).Add(style, ": ")
	}
	return line.Join(d.input.View(width-line.Width(), true))
}

// trouble says what could not be read.
func (d *dialog) trouble(width int) []draw.Line {
	if d.err == nil {
		return nil
	}
	return append([]draw.Line{nil}, draw.Paragraph(draw.Caution, d.err.Error(), width)...)
}

func details(report []retention.Line, width int) (lines []draw.Line) {
	for _, line := range report {
		switch {
		case line.Excerpt:
			lines = append(lines, draw.Text(draw.Muted, line.Text).Fit(width))
		case line.Warning:
			lines = append(lines, draw.Paragraph(draw.Caution, line.Text, width)...)
		default:
			lines = append(lines, draw.Paragraph(draw.Plain, line.Text, width)...)
		}
	}
	return lines
}

// Plan draws a plan: its total first, then its reasons and its count for each month.
func Plan(plan retention.Plan, zone *time.Location, width int) []draw.Line {
	lines := []draw.Line{draw.Text(draw.Good, "No entry would change.")}
	if !plan.Empty() {
		lines = []draw.Line{
			draw.Fact("Entries", draw.Text(draw.Danger, retention.Prospect(plan.Tally))),
			draw.Fact("Shards", draw.Text(draw.Plain, fmt.Sprintf("%d to drop, %d to rewrite", plan.ShardsDropped, plan.ShardsRewritten))),
			nil,
		}
	}
	for _, r := range plan.Reasons {
		reason := draw.Text(draw.Strong, verb(r.Action)+" "+draw.Count(r.Count)).
			Add(draw.Plain, " from before "+draw.Moment(r.Before, zone)).Add(draw.Muted, " ("+r.Rule+": "+r.Why+")")
		lines = append(lines, reason.Wrap(width, math.MaxInt)...)
	}
	var most int64
	for _, month := range plan.Months {
		most = max(most, month.Entries())
	}
	for _, month := range plan.Months {
		label := draw.Text(draw.Plain, month.Month).Fit(12).Add(draw.Muted, retention.On(month.Origin, month.Instance))
		lines = append(lines, draw.Ranked(label, month.Entries(), most, min(width, 60)))
	}
	return append(lines, details(plan.Details(), width)...)
}

// Receipt draws a receipt.
func Receipt(r engine.Receipt, zone *time.Location, width int) (lines []draw.Line) {
	styles := map[string]draw.Style{"Entries": draw.Strong, "Receipt": draw.Accent, "Doubtful": draw.Caution, "Incomplete": draw.Caution}
	for _, fact := range retention.Facts(r, zone) {
		label := fact.Label
		for _, line := range draw.Paragraph(styles[fact.Label], fact.Text, width-12) {
			lines, label = append(lines, draw.Fact(label, line)), ""
		}
	}
	return lines
}

// CopyReceipt puts a receipt on the clipboard, as the audit command's JSON has it.
func CopyReceipt(env pane.Env, r engine.Receipt) {
	text, err := json.Marshal(r)
	if err != nil {
		env.Fail(err)
		return
	}
	env.Copy("the receipt", string(text))
}
