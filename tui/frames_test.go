package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/golden"
	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/internal/draw"
)

var (
	styleCode = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// What differs between runs, or with the encoding of blocks.
	unstable = regexp.MustCompile(`(│ (?:Receipt|By|User hash|Shards) {3,})([^│]*)`)
)

// sound checks what must hold of every frame: it fits, and it holds no code but styles.
func (d *driver) sound() {
	d.t.Helper()
	lines := strings.Split(styleCode.ReplaceAllString(d.View(), ""), "\n")
	if len(lines) > max(d.size.Height, 1) {
		d.t.Fatalf("%d lines in %v", len(lines), d.size)
	}
	for _, line := range lines {
		harmful := strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) || r == '\u202e' })
		if harmful || !utf8.ValidString(line) || ansi.StringWidth(line) > d.size.Width {
			d.t.Fatalf("in %v, a line of %d cells: %q", d.size, ansi.StringWidth(line), line)
		}
	}
}

// frames compares the screen that arrange makes, at both sizes, with its golden frames.
func frames(t *testing.T, name string, arrange func(t *testing.T, size draw.Size) *driver) {
	for _, size := range []draw.Size{small, large} {
		t.Run(fmt.Sprintf("%s-%dx%d", name, size.Width, size.Height), func(t *testing.T) {
			t.Parallel()
			d := arrange(t, size)
			d.sound()
			golden.RequireEqual(t, unstable.ReplaceAllStringFunc(d.text(), func(fact string) string {
				parts := unstable.FindStringSubmatch(fact)
				return parts[1] + "…" + strings.Repeat(" ", ansi.StringWidth(parts[2])-1)
			}))
		})
	}
}

func TestFrames(t *testing.T) {
	after := func(store *engine.Store, name string, keys ...string) {
		frames(t, name, func(t *testing.T, size draw.Size) *driver {
			// Temporary, or read-only, would change the frame; a copy keeps the history apart.
			d := start(t, Options{Source: copyOf(t, store, engine.Options{})}, size)
			d.press(keys...)
			return d
		})
	}
	full := newStore(t, shop()...)
	after(full, "logs")
	after(full, "filtered", "/", "cart ms:>20", "enter", "u", "ada", "enter", "t", "2026-02", "enter", "j", "m", "j")
	after(full, "zoomed", "!", "z")
	after(full, "details", "jj", "enter", "jjjj", "C", "k")
	after(full, "context", "L", "warn", "enter", "c", "j")
	after(full, "context-of-few", "/", "r-0100", "enter", "enter", "c")
	after(full, "completion", "/", "http.status:", "down")
	after(full, "syntax-error", "/", "(a OR", "enter")
	after(full, "no-match", "/", "http.staus:500", "enter")
	after(full, "no-match-fields", "/", "http.staus:500", "enter", "2")
	after(full, "user-picker", "u")
	after(full, "time-picker", "t")
	after(full, "palette", ":", "zoom")
	after(full, "help", "?")
	after(full, "user", "jj", "U")
	after(full, "export", "u", "bob", "enter", "S")
	after(full, "fields", "2", "f", "ms", "enter")
	after(full, "patterns", "3")
	after(full, "delete-form", "jjj", "D", "enter")
	after(full, "delete-plan", "jjj", "D", "enter", "enter", "del")
	after(full, "delete-receipt", "jjj", "D", "enter", "enter", "delete", "enter")

	ruled := copyOf(t, full, engine.Options{})
	if _, err := retention.Set(t.Context(), ruled, retention.Key{}, func(r *retention.Rule) { r.Keep = 60 * 24 * time.Hour }); err != nil {
		t.Fatal(err)
	}
	after(ruled, "retention", "jjj", "D", "enter", "enter", "delete", "enter", "enter", "5")

	after(newStore(t, `{"time":"2024-09-04T15:20:40Z","msg":"earlier"}`, `{"time":"2026-03-19T16:12:33Z","msg":"later"}`), "years-without-levels")

	after(full, "rows", "/", "| stats count, p95(ms) by http.path", "enter", "l", "s")
	after(full, "rows-over-time", "/", "| stats count by level, 7d", "enter", "j")
	after(full, "slowest", "/", "| sort -ms | head 5", "enter")
	after(full, "stage-completion", "/", "cart | ")
	after(full, "stage-error", "/", "cart | stats middle(ms)", "enter")
	after(full, "hint", "/", "http.status:5xx", "enter")
	after(full, "compare", "!", "=")
	after(full, "pattern-values", "3", "jjj", "v")
	after(full, "marks", "!", "N", "first failure", "enter", "j", "m", "'")
	after(importFiles(t, server()...), "files")

	odd := newStore(t, awkward()...)
	after(odd, "awkward-logs")
	after(odd, "awkward-wrapped", "w")
	after(odd, "awkward-details", "j", "enter")
	after(odd, "awkward-fields", "2", "f", "msg", "enter")
	after(odd, "awkward-patterns", "3")

	empty := newStore(t)
	for i, view := range []string{"logs", "fields", "patterns", "shards", "retention"} {
		key := fmt.Sprint(i + 1)
		after(empty, "empty-"+view, key)
		frames(t, "loading-"+view, func(t *testing.T, size draw.Size) *driver {
			d := launch(t, Options{Source: full}, size)
			d.send(keyMsg(key))
			return d
		})
	}
	for i, view := range []string{"logs", "fields", "patterns"} {
		frames(t, "error-"+view, func(t *testing.T, size draw.Size) *driver {
			d := start(t, Options{Source: full, Filter: engine.Filter{Query: "a OR"}}, size)
			d.press(fmt.Sprint(i + 1))
			return d
		})
	}
	frames(t, "error-import", func(t *testing.T, size draw.Size) *driver {
		return start(t, Options{Source: empty, Temporary: true, Title: "app.log", Load: func(context.Context, func(Loading)) error {
			return errors.New("open app.log: permission denied")
		}}, size)
	})
}

func copyOf(t testing.TB, store *engine.Store, o engine.Options) *engine.Store {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "store")
	if err := os.CopyFS(dir, os.DirFS(store.Dir())); err != nil {
		t.Fatal(err)
	}
	o.Now = store.Now
	twin, err := engine.Open(dir, o)
	if err != nil {
		t.Fatal(err)
	}
	return twin
}

// Whatever is pressed, clicked or resized, and whenever the replies come, every frame is sound.
func TestAnyInputLeavesASoundFrame(t *testing.T) {
	t.Chdir(t.TempDir()) // for exports
	store := newStore(t, append(shop()[320:], awkward()...)...)
	keys := strings.Fields(`j k G g h l ctrl+d pgup enter enter enter esc esc tab up down backspace / t u L I x X [ ] ! z Z @
		c e E m M N ' U F o w y Y S D : ? 1 2 3 4 5 + - * C J K f v V r R s = 東 level: ( "`)
	queries := []string{"", "", "| stats count, max(ms) by userId, 1d", "| sort -ms | head 9", `| extract "<first> "`}
	rapid.Check(t, func(t *rapid.T) {
		d := launch(t, Options{Source: store, PageSize: 8, Filter: engine.Filter{Query: rapid.SampledFrom(queries).Draw(t, "query")}}, small)
		for range 25 {
			switch rapid.IntRange(0, 11).Draw(t, "event") {
			case 0:
				d.send(tea.WindowSizeMsg{Width: rapid.IntRange(0, 250).Draw(t, "width"), Height: rapid.IntRange(0, 70).Draw(t, "height")})
			case 1:
				button := rapid.SampledFrom([]tea.MouseButton{tea.MouseButtonLeft, tea.MouseButtonWheelDown}).Draw(t, "button")
				d.send(tea.MouseMsg{X: rapid.IntRange(0, 90).Draw(t, "x"), Y: rapid.IntRange(0, 30).Draw(t, "y"), Button: button})
			case 2, 3, 4:
				d.settle()
			default:
				d.send(keyMsg(rapid.SampledFrom(keys).Draw(t, "key")))
			}
			d.sound()
		}
	})
}
