package tui

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

var (
	small = draw.Size{Width: 80, Height: 24}
	large = draw.Size{Width: 160, Height: 48}
	today = time.Date(2026, 4, 2, 9, 0, 0, 0, time.UTC)
)

// failer is what the driver needs of a test, a benchmark or a property.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// driver plays Bubble Tea's part for the real app, with no clock: after each key it runs replies until none is owed.
type driver struct {
	t failer
	*app
	terminal bytes.Buffer
}

func start(t failer, o Options, size draw.Size) *driver {
	t.Helper()
	d := launch(t, o, size)
	d.settle()
	return d
}

// launch is start without waiting for any read.
func launch(t failer, o Options, size draw.Size) *driver {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	runner := pane.NewRunner(ctx)
	t.Cleanup(func() {
		cancel()
		runner.Wait()
	})
	d := &driver{t: t}
	o.Zone = time.UTC
	if o.Title == "" {
		o.Title = "/var/lib/shardlog"
	}
	if _, local := o.Source.(*engine.Store); local && o.Flags == nil {
		o.Flags = []Flag{{Name: "store", Value: o.Source.(*engine.Store).Dir()}}
	}
	var err error
	if d.app, err = newApp(o, runner, &d.terminal, draw.NewPainter(true)); err != nil {
		t.Fatalf("%v", err)
	}
	d.send(tea.WindowSizeMsg{Width: size.Width, Height: size.Height})
	return d
}

func (d *driver) send(msg tea.Msg) {
	d.Update(msg)
	d.View()
}

func (d *driver) settle() {
	for !d.env.Runner.Idle() {
		d.send(d.env.Runner.Next())
	}
}

// keyMsg makes a named key, such as "enter", or else a burst of text.
func keyMsg(key string) tea.KeyMsg {
	for kind := tea.KeyF1; kind <= tea.KeyBackspace; kind++ {
		if kind != tea.KeyRunes && kind != tea.KeyDelete && kind.String() == key {
			return tea.KeyMsg{Type: kind, Runes: []rune(strings.Repeat(" ", strings.Count(key, " ")))}
		}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(key)}
}

func (d *driver) press(keys ...string) {
	for _, key := range keys {
		d.send(keyMsg(key))
		d.settle()
	}
}

// typeAhead sends keys faster than any read can answer.
func (d *driver) typeAhead(keys ...string) {
	for _, key := range keys {
		d.send(keyMsg(key))
	}
	d.settle()
}

// poll does what the watcher would.
func (d *driver) poll() {
	d.Changed()
	d.settle()
}

func (d *driver) text() string {
	lines := strings.Split(ansi.Strip(d.View()), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

func (d *driver) shows(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		if !strings.Contains(d.text(), text) {
			d.t.Fatalf("the screen lacks %q:\n%s", text, d.text())
		}
	}
}

func (d *driver) lacks(text string) {
	d.t.Helper()
	if strings.Contains(d.text(), text) {
		d.t.Fatalf("the screen shows %q:\n%s", text, d.text())
	}
}

func (d *driver) click(text string) {
	d.t.Helper()
	d.shows(text)
	for y, line := range strings.Split(d.text(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			d.send(tea.MouseMsg{X: ansi.StringWidth(before), Y: y, Button: tea.MouseButtonLeft, Action: tea.MouseActionPress})
			d.settle()
			return
		}
	}
}

// copied presses a key, and returns what it put on the clipboard.
func (d *driver) copied(key string) string {
	d.t.Helper()
	d.terminal.Reset()
	d.press(key)
	encoded, found := strings.CutPrefix(d.terminal.String(), "\x1b]52;c;")
	text, err := base64.StdEncoding.DecodeString(strings.TrimSuffix(encoded, "\a"))
	if !found || err != nil {
		d.t.Fatalf("the terminal was sent %q:\n%s", d.terminal.String(), d.text())
	}
	return string(text)
}

// isOn checks that the selected entry's line holds text.
func (d *driver) isOn(text string) {
	d.t.Helper()
	if line := d.copied("y"); !strings.Contains(line, text) {
		d.t.Fatalf("the cursor is on %s, want %s", line, text)
	}
	d.notice = nil
}

func newStore(t testing.TB, lines ...string) *engine.Store {
	t.Helper()
	store, err := engine.Open(t.TempDir(), engine.Options{Create: true, Now: func() time.Time { return today }})
	if err != nil {
		t.Fatal(err)
	}
	add(t, store, lines...)
	return store
}

func add(t testing.TB, store *engine.Store, lines ...string) {
	t.Helper()
	if len(lines) == 0 {
		return
	}
	raw := make([][]byte, len(lines))
	for i, line := range lines {
		raw[i] = []byte(line)
	}
	if err := store.Append(t.Context(), engine.DefaultInstance, raw...); err != nil {
		t.Fatal(err)
	}
}

func count(t testing.TB, store *engine.Store, filter engine.Filter) int64 {
	t.Helper()
	n, err := store.Count(t.Context(), filter)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// shop returns 360 lines, four a day from January to March, with 30 errors more on 10 March.
// Line i has "n":i; ada has every fourth of the 360, from the first.
func shop() []string {
	var lines []string
	line := func(at time.Time, level, message, rest string) {
		lines = append(lines, fmt.Sprintf(`{"time":%q,"level":%q,"msg":%q,%s,"n":%d}`, at.Format(time.RFC3339Nano), level, message, rest, len(lines)))
	}
	for i := range 360 {
		at := time.Date(2026, 1, 1, 6*i, i%60, i*7%60, i*1e6, time.UTC)
		request := func(user string, status int) string {
			return fmt.Sprintf(`"userId":%q,"ip":"10.0.0.%d","requestId":"r-%04d","http":{"path":"/cart/%d","status":%d},"ms":%d`, user, 1+i%3, i/2, i%7, status, 5+i*i%90)
		}
		switch {
		case i%4 == 0:
			line(at, "info", "request completed", request("ada", 200))
		case i%4 == 1:
			line(at, "info", "request completed", request([]string{"bob", "cyd", "bob"}[i%3], 200))
		case i%12 == 2:
			line(at, "warn", fmt.Sprintf("slow query took %d ms", 900+i), `"service":"search"`)
		default:
			line(at, "debug", fmt.Sprintf("cache refreshed with %d keys", 11*i), `"service":"catalog"`)
		}
	}
	for i := range 30 {
		line(time.Date(2026, 3, 10, 14, i, 30, 0, time.UTC), "error", fmt.Sprintf("pool exhausted after %d ms", 5000+i), `"service":"orders","http":{"status":503}`)
	}
	return lines
}

// awkward returns lines that try to break a terminal or its layout.
func awkward() []string {
	var lines []string
	for i, rest := range []string{
		`"msg":"注文を受け付けました 👩‍👩‍👧 ありがとうございました、またのご利用をお待ちしております","userId":"山田太郎","都市":"東京"`,
		`"msg":"\u001b[2J\u001b[31mred\u001b]0;title\u0007 \u009b1m","userId":"\u001b[5mevil","\u001b[1mkey":"a\rb\bc\u0000"`,
		`"msg":"invoice \u202egpj.exe","note":"e\u0301 and\ta tab"`,
		`"level":"fatal","msg":"panic: nil map\n\tat main.go:12\n\tat run.go:40\n","long":"` + strings.Repeat("lorem ipsum ", 30) + `"`,
	} {
		lines = append(lines, fmt.Sprintf(`{"time":"2026-03-01T10:00:0%dZ",%s}`, 5-i, rest))
	}
	return append(lines, "2026-03-01 10:00:00 plain text with \x1b[1mcodes and bad bytes \xff\xfe")
}
