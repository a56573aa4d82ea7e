package tui

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
)

func openShop(t *testing.T) (*driver, *engine.Store) {
	t.Helper()
	t.Parallel()
	store := newStore(t, shop()...)
	return start(t, Options{Source: store, PageSize: 50}, large), store
}

// The cursor and its number agree with an index into a slice, through a window far smaller than the list.
func TestMovingAgreesWithASlice(t *testing.T) {
	t.Parallel()
	const total = 100
	var lines []string
	for i := range total { // three entries share each time
		lines = append(lines, fmt.Sprintf(`{"time":%q,"n":%d}`, today.Add(time.Duration(i/3)*40*time.Hour).Format(time.RFC3339), i))
	}
	store := newStore(t, lines...)
	rapid.Check(t, func(t *rapid.T) {
		d := start(t, Options{Source: store, PageSize: 8}, small)
		row, oldestFirst := 0, false
		for range 4 {
			steps := rapid.IntRange(1, 40).Draw(t, "steps")
			switch key := rapid.SampledFrom([]string{"j", "j", "k", "g", "G", "o"}).Draw(t, "key"); key {
			case "j":
				d.typeAhead(strings.Repeat(key, steps))
				row = min(row+steps, total-1)
			case "k":
				d.typeAhead(strings.Repeat(key, steps))
				row = max(row-steps, 0)
			case "g":
				d.press(key)
				row = 0
			case "G":
				d.press(key)
				row = total - 1
			case "o":
				d.press(key)
				if oldestFirst = !oldestFirst; row > 0 {
					row = total - 1 - row
				}
			}
			n := total - 1 - row
			if oldestFirst {
				n = row
			}
			d.isOn(fmt.Sprintf(`"n":%d}`, n))
			d.shows(fmt.Sprintf(" %d of %d ", row+1, total))
		}
	})
}

func TestSearchShowsResultsAsYouTypeAndEscReturns(t *testing.T) {
	d, _ := openShop(t)
	d.press("jjj", "/", "pool")
	d.shows("30 matches", "pool exhausted")
	d.press(" ", "(")
	d.shows("30 matches") // half a query keeps the last results
	d.press("esc")
	d.shows("390 entries")
	d.isOn(`"n":356}`)
}

func TestCompletionAndHistory(t *testing.T) {
	d, store := openShop(t)
	d.press("/", "serv", "tab", "or", "tab", "enter")
	d.shows("/ service:orders", "30 matches")

	later := start(t, Options{Source: store}, small)
	later.press("/", "up", "enter")
	later.shows("/ service:orders", "30 matches")
}

func TestKeysTypedAheadReachTheirDialogs(t *testing.T) {
	d, _ := openShop(t)
	d.typeAhead("/cart", "enter", "t2026-02", "enter", "uada", "enter")
	d.shows("/ cart", "user ada", "2026-02-01 → 2026-03-01", "28 matches")
}

func TestKeysThatRunTogetherOrAreCutApart(t *testing.T) {
	d, _ := openShop(t)
	alt := func(text string) { d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Alt: true}) }
	d.press("?")
	alt("j") // Esc, then j
	alt("[") // a wheel report in three reads
	d.press("<65;1", "4;20Mj")
	d.shows("3 of 390")
}

func TestDamageStaysInSight(t *testing.T) {
	t.Parallel()
	store := newStore(t, shop()...)
	if err := os.RemoveAll(filepath.Join(store.Dir(), "shards", "2026-02")); err != nil {
		t.Fatal(err)
	}
	d := start(t, Options{Source: store}, large)
	d.shows("default:2026-02:shard:", "2026-03-31")
	d.press("j")
	d.shows("incomplete: damage")
	d.press("t", "2026-02", "enter")
	d.shows("The entries could not be read")
}

func TestPasteIsTextAndNeverKeys(t *testing.T) {
	d, _ := openShop(t)
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("slow query\n"), Paste: true})
	d.press("enter")
	d.shows("/ slow query", "30 matches")
}

func TestFindingASpike(t *testing.T) {
	d, _ := openShop(t)
	d.typeAhead("!z!z")
	d.shows("pool exhausted")
	d.lacks("request completed")
	d.press("Z", "Z")
	d.shows("390 entries")
	d.isOn("pool exhausted")
}

func TestSteppingAndJumping(t *testing.T) {
	d, _ := openShop(t)
	d.typeAhead("[[[]")
	d.isOn("2026-03-29T18:")
	d.press("@", "2026-01-15", "enter")
	d.isOn("2026-01-15T00:")
	d.press("o", "]")
	d.isOn("2026-01-16T00:")
	d.press("@", "11:30", "enter")
	d.isOn("2026-01-16T12:")
	d.press("enter", "]")
	d.isOn("2026-01-17T00:")
}

func TestTheListComesBackAsItWasLeft(t *testing.T) {
	t.Parallel()
	d := start(t, Options{Source: newStore(t, shop()...)}, small)
	d.press("pgdown", "jjjjjjjjj")
	before := d.text()
	for _, keys := range [][]string{{"enter", "enter"}, {"/", "pool", "esc"}, {"enter", "*", "esc"}, {"c", "G", "esc"}} {
		if d.press(keys...); d.text() != before {
			t.Errorf("after %q the screen is\n%swant\n%s", keys, d.text(), before)
		}
	}
}

func TestTheUserPageChartsEveryStep(t *testing.T) {
	t.Parallel()
	var lines []string
	for day := range 100 { // the first day's bar is the only tall one
		for range 1 + 99*(1-min(day, 1)) {
			lines = append(lines, fmt.Sprintf(`{"time":%q,"userId":"ada"}`, today.AddDate(0, 0, day-100).Format(time.RFC3339)))
		}
	}
	d := start(t, Options{Source: newStore(t, lines...)}, small)
	d.press("U")
	d.shows("┤█")
}

func TestErrorsAndMarksBeyondTheWindow(t *testing.T) {
	d, store := openShop(t)
	d.press("e")
	d.isOn(`"n":389}`)
	d.press("m", "G", "m", "E")
	d.isOn(`"n":360}`)
	d.press("e")
	d.shows("No error below")

	later := start(t, Options{Source: store, PageSize: 50}, small)
	for _, n := range []int{389, 0, 389} {
		later.press("M")
		later.isOn(fmt.Sprintf(`"n":%d}`, n))
	}
}

func TestFollowingARequestAndItsContext(t *testing.T) {
	d, _ := openShop(t)
	d.press("u", "ada", "enter", "j", "enter", "jjjjj", "*")
	d.shows("r-0176", "2 matches")
	d.press("c", "kk")
	d.shows("Context")
	d.isOn(`"n":355}`)
	d.press("esc")
	d.isOn(`"n":353}`)
	d.press("esc")
	d.shows("user ada")
	d.isOn(`"n":352}`)
}

func TestFilteringFromDetailsKeepsAnOrTogether(t *testing.T) {
	d, _ := openShop(t)
	d.press("/", "pool OR slow", "enter", "enter", "j", "-")
	d.shows("/ (pool OR slow) NOT .level:warn", "30 matches")
}

func TestFieldsAndPatternsFilter(t *testing.T) {
	d, _ := openShop(t)
	d.press("2", "f", "service", "enter", "enter")
	d.shows("/ service:catalog", "150 matches", "TIME ↓")
	d.press("X", "3", "-")
	d.shows("210 matches")
	d.press("enter")
	d.shows("150 matches", "cache refreshed")
}

func TestCursorStaysOnItsEntryUnlessFollowing(t *testing.T) {
	d, store := openShop(t)
	d.press("jj")
	add(t, store, `{"time":"2026-04-01T00:00:00Z","msg":"first arrival"}`)
	d.poll()
	d.isOn(`"n":357}`)
	d.shows("4 of 391")

	if _, err := store.Delete(t.Context(), engine.Filter{Query: "n:357"}); err != nil {
		t.Fatal(err)
	}
	d.poll()
	d.isOn(`"n":356}`)

	d.press("F")
	add(t, store, `{"time":"2026-04-01T00:00:01Z","msg":"second arrival"}`)
	d.poll()
	d.isOn("second arrival")
	d.press("j")
	d.lacks("following")
}

func TestTemporaryStoreFillsAndOffersNoDelete(t *testing.T) {
	t.Parallel()
	store := newStore(t)
	d := start(t, Options{Source: store, Temporary: true, Load: func(ctx context.Context, report func(Loading)) error {
		report(Loading{Status: "50%"})
		return store.Append(ctx, engine.DefaultInstance, []byte(shop()[0]), []byte(shop()[1]))
	}}, large)
	d.shows("2 entries", "1 of 2")
	d.lacks("delete")
	d.press("D")
	d.shows("temporary copy")
}

func TestSavedViews(t *testing.T) {
	d, store := openShop(t)
	d.press("/", "cart", "enter", "u", "bob", "enter", "t", "30d", "enter", "2", "f", "ms", "enter", "C", ":", "save this", "enter", "Bob lately", "enter")

	later := start(t, Options{Source: store}, large)
	later.press(":", "lately", "enter")
	later.shows("/ cart", "user bob", "since 2026-03-03 09:00", "  ms  MESSAGE")
	later.press(":", "discard", "enter", ":")
	later.lacks("Bob lately")
}

func TestMouse(t *testing.T) {
	d, _ := openShop(t)
	d.press("u", "ada", "enter")
	d.click("r-0174")
	d.isOn(`"n":348}`)
	d.send(tea.MouseMsg{Button: tea.MouseButtonWheelDown})
	d.isOn(`"n":336}`)
	d.click("×")
	d.shows("390 entries")
	d.click("Patterns")
	d.click("request completed")
	d.shows("180 matches")
}

func TestShardsVerifySealAndBrowse(t *testing.T) {
	t.Parallel()
	d := start(t, Options{Source: newStore(t, shop()[:40]...)}, large)
	d.press("4")
	d.shows("default:2026-01", "active", "Top users")
	d.press("v")
	d.shows("Verified 1 shard and 40 entries")
	d.press("s")
	d.shows("sealed")
	d.lacks("active")
	d.press("o")
	d.shows("shard ", "40 matches")
}

func TestACursorMoveRedrawsLittle(t *testing.T) {
	d, _ := openShop(t)
	before := strings.Split(d.View(), "\n")
	d.press("j")
	changed := 0
	for i, line := range strings.Split(d.View(), "\n") {
		if line != before[i] {
			changed += len(line)
		}
	}
	if changed >= 1000 {
		t.Errorf("a move changes lines of %d bytes", changed)
	}
}

func TestWithoutColour(t *testing.T) {
	d, _ := openShop(t)
	d.painter = draw.NewPainter(false)
	for _, code := range styleCode.FindAllString(d.View(), -1) {
		if strings.ContainsAny(code, "356890") {
			t.Fatalf("the frame holds %q", code)
		}
	}
}

func TestTheManualNamesEveryKey(t *testing.T) {
	d, _ := openShop(t)
	manual, err := os.ReadFile("../docs/screen.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, keys := range [][]string{{"1"}, {"enter"}, {"2"}, {"enter"}, {"3"}, {"4"}, {"5"}, {"1", "esc", "jj", "U"}, {"esc", "m", "'"}, {"esc", "="}, {"esc", "3", "j", "v"}, {"esc", "/", "| stats count", "enter"}, {"/"}} {
		d.press(keys...)
		for _, action := range slices.Concat(d.actions(), d.terminalActions()) {
			if help := action.Help(); help.Key != "" && help.Desc != "" && !strings.Contains(string(manual), "`"+help.Key+"`") {
				t.Errorf("docs/screen.md lacks `%s`: %s", help.Key, help.Desc)
			}
		}
	}
}

// BenchmarkKey measures update plus view while a key is held down, through page after page.
func BenchmarkKey(b *testing.B) {
	var lines []string
	for range 15 {
		lines = append(lines, shop()...)
	}
	store := newStore(b, lines...)
	for _, bench := range []struct {
		name     string
		size     draw.Size
		setUp    []string
		down, up string
	}{
		{"row-160x48", large, nil, "j", "k"},
		{"page-160x48", large, nil, "pgdown", "pgup"},
		{"page-250x70", draw.Size{Width: 250, Height: 70}, []string{"/", "e", "enter"}, "pgdown", "pgup"},
		{"wrapped-80x24", small, []string{"w"}, "j", "k"},
		{"details-160x48", large, []string{"enter"}, "J", "K"},
	} {
		b.Run(bench.name, func(b *testing.B) {
			d := start(b, Options{Source: store}, bench.size)
			d.press(bench.setUp...)
			keys, run := [2]tea.KeyMsg{keyMsg(bench.down), keyMsg(bench.up)}, 5000
			if bench.down == "pgdown" {
				run /= bench.size.Height
			}
			for i := 0; b.Loop(); i++ {
				d.send(keys[i/run%2])
				d.settle()
			}
		})
	}
}
