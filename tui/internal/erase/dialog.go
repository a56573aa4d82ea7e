package erase

import (
	"context"
	"errors"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

type stage int

const (
	planning stage = iota
	confirming
	applying
	applied
	failed // or refused
)

// dialog takes one plan from its making to its receipt.
type dialog struct {
	env    pane.Env
	action retention.Action
	aim    string        // in words
	filter engine.Filter // of a request
	back   func()        // reopens the form; may be nil

	stage   stage
	job     pane.Job
	plan    retention.Plan
	input   pane.Input
	typo    bool
	meter   pane.Meter
	cancel  context.CancelFunc // of the work of applying, whose outcome is wanted even so
	outcome retention.Outcome
	err     error
	text    pane.Scroller
}

func open(d *dialog, prepare func(context.Context) (retention.Plan, error)) {
	d.input = pane.NewInput("", "")
	d.env.Open(d)
	d.job.Start(d.env.Runner, func(ctx context.Context) pane.Reply {
		plan, err := prepare(ctx)
		return func() {
			d.plan, d.err, d.stage = plan, err, confirming
			if !pane.Usable(err) {
				d.stage = failed
			}
		}
	})
}

// word is what must be typed.
func (d *dialog) word() string {
	if d.action == retention.Run {
		return "run"
	}
	return string(d.action)
}

// pointless reports a run with nothing due. An empty request still earns a receipt, which shows that somebody looked.
func (d *dialog) pointless() bool { return d.action == retention.Run && d.plan.Empty() }

func (d *dialog) confirm() {
	if d.typo = strings.TrimSpace(d.input.Text()) != d.word(); d.typo {
		return
	}
	stop, cancel := context.WithCancel(context.Background())
	d.stage, d.cancel = applying, cancel
	plan, eraser, progress := d.plan, d.env.Source.(engine.Eraser), d.meter.Watch(d.env.Runner)
	d.env.Runner.Go(func(ctx context.Context) pane.Reply {
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		outcome, err := plan.Apply(stop, eraser, progress)
		return func() { d.finish(outcome, err) }
	})
}

func (d *dialog) finish(outcome retention.Outcome, err error) {
	d.outcome, d.err, d.stage, d.text = outcome, err, applied, pane.Scroller{}
	d.env.Changed()
	if outcome.ID != "" {
		d.filter.People = d.plan.People
		d.env.Erased(d.filter)
		return
	}
	d.stage = failed
	if errors.Is(err, context.Canceled) {
		d.err = errors.New("stopped before the end; preview it again to see what is left")
	}
}

func (d *dialog) leave() {
	d.env.Close()
	if d.back != nil {
		d.back()
	}
}

func (d *dialog) Actions() []pane.Action {
	switch {
	case d.stage == applying:
		return []pane.Action{pane.Act("Stop", d.cancel, "esc").Hinted("stop")}
	case d.stage == applied:
		return append([]pane.Action{
			pane.Act("Close", d.env.Close, "enter", "esc", "q").Hinted("close"),
			pane.Act("Copy the receipt", func() { CopyReceipt(d.env, d.outcome.Receipt) }, "y").Hinted("copy receipt"),
		}, d.text.Actions()...)
	case d.stage == confirming && !d.pointless():
		scroll := func(key string) func() { return func() { pane.Dispatch(d.text.Actions(), key) } }
		return []pane.Action{
			pane.Act("Confirm", d.confirm, "enter").Hinted("confirm"),
			pane.Act("Scroll down", scroll("down"), "down", pane.WheelDown),
			pane.Act("Scroll up", scroll("up"), "up", pane.WheelUp),
			pane.Act("Back", d.leave, "esc").Hinted("back"),
		}
	default:
		return []pane.Action{pane.Act("Back", d.leave, "esc").Hinted("back")}
	}
}

// Type takes the confirmation only once the plan is on the screen.
func (d *dialog) Type(key tea.KeyMsg) {
	if d.stage == confirming && d.input.Type(key) {
		d.typo = false
	}
}

func (*dialog) Sync(draw.Size) {}
func (d *dialog) Stop()        { d.job.Stop() }
