package tui

import (
	"errors"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// retryInterval is how often a read is tried again that failed, or that lacked a host.
const retryInterval = 2 * time.Second

// lack is what is wrong with the answers on the screen. The reads report it afresh after each event.
type lack struct {
	partial engine.PartialError
	failing bool // a read gave nothing, for a reason that may pass
}

func (l *lack) mayPass() bool { return l.failing || len(l.partial.Hosts) > 0 }

func (a *app) Lacks(err error) {
	if partial, ok := errors.AsType[*engine.PartialError](err); ok {
		a.lack.partial.Include(partial)
	} else if pane.MayPass(err) {
		a.lack.failing = true
	}
}

func (a *app) Attempt() int { return a.attempt }

// retry makes every read that is worth it try again, at the next sync.
func (a *app) retry() { a.attempt++ }

// badge outlasts the notice of an error, for as long as the screen shows less than it was asked for.
func (l *lack) badge(width int) draw.Line {
	var text string
	switch hosts := l.partial.Hosts; {
	case l.failing:
		text = "failed: trying again"
	case len(hosts) > 0:
		origins := make([]string, len(hosts))
		for i, host := range hosts {
			origins[i] = host.Origin
		}
		text = "without " + strings.Join(origins, ", ")
	case len(l.partial.Shards) > 0:
		text = "incomplete: damage"
	default:
		return nil
	}
	style := draw.Danger.Badge()
	return draw.Text(style, " "+text).Clip(width).Add(style, " ").Join(draw.Space(1))
}
