package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/shardlog/shardlog/tui/format"
)

const (
	progressDelay    = 200 * time.Millisecond // so that quick jobs do not flicker
	progressInterval = 100 * time.Millisecond
	progressWidth    = 29
)

// progressBar is a line on standard error that is redrawn in place. Away from a terminal
// it draws nothing. It is safe for concurrent use.
type progressBar struct {
	out   *os.File // nil away from a terminal
	label string

	mu    sync.Mutex
	due   time.Time
	shown bool
}

// newProgress starts a bar. Clear it before printing anything else.
func (a *app) newProgress(label string) *progressBar {
	p := &progressBar{label: label, due: time.Now().Add(progressDelay)}
	if isTerminal(a.stderr) && os.Getenv("TERM") != "dumb" {
		p.out = a.stderr
	}
	return p
}

// update is an engine.Progress.
func (p *progressBar) update(done, total int64) { p.updateWith(done, total, "") }

// updateWith puts a note after the bar. A total of 0 is unknown, and leaves only the note.
func (p *progressBar) updateWith(done, total int64, note string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if p.out == nil || now.Before(p.due) {
		return
	}
	p.due, p.shown = now.Add(progressInterval), true
	line := p.label
	if total > 0 {
		filled, empty, share := format.Progress(done, total, progressWidth)
		colours := palette(p.out)
		line += " " + colours.Paint(format.Cyan, filled) + colours.Paint(format.Faint, empty) + share
	}
	line += "  " + format.Printable(note)
	fmt.Fprint(p.out, "\r", ansi.Truncate(line, terminalWidth(p.out)-1, "…"), ansi.EraseLineRight)
}

// clear takes the bar off the screen, until the next update.
func (p *progressBar) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		p.shown = false
		fmt.Fprint(p.out, "\r", ansi.EraseLineRight)
	}
}
