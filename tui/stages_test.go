package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRowsSortAndLeadToTheirEntries(t *testing.T) {
	d, _ := openShop(t)
	d.press("/", "cart | stats count, max(ms) by user", "enter")
	d.shows("180 matches", "▸ada")
	d.press("s", "s")
	d.shows("count ↑", "▸cyd")
	d.press("j", "enter")
	d.shows("/ cart user:bob", "60 matches", "request completed")
	d.press("esc")
	d.shows("count ↑", "▸bob")
	d.click("user  ")
	d.shows("user ↑", "▸ada")
	if got := d.copied("Y"); !strings.HasSuffix(got, `-- 'cart | stats count, max(ms) by user'`) {
		t.Errorf("Y copied %s", got)
	}
	path := filepath.Join(t.TempDir(), "rows.csv")
	d.press("S", path, "enter")
	d.shows("Exported 3 rows")
	if text, err := os.ReadFile(path); !strings.HasPrefix(strings.TrimPrefix(string(text), "\ufeff"), "user,count,max(ms)") || !strings.Contains(string(text), "bob,60,") {
		t.Errorf("exported %q (%v)", text, err)
	}
}

func TestAStepOfTimeIsChartedAndLeadsToItsEntries(t *testing.T) {
	d, _ := openShop(t)
	d.press("/", "level:error | stats count by 10m", "enter", "j")
	d.shows("10┤", "▲ count")
	d.press("enter")
	d.shows("2026-03-10 14:10 → 14:20", "10 matches")
}

func TestTheOtherViewsDescribeWhatTheRowsAreMadeOf(t *testing.T) {
	d, _ := openShop(t)
	d.press("/", `slow | extract "took <took> ms" | where took:>1200 | stats count by service`, "enter")
	d.shows("▸search", "5 matches")
	d.press("2", "f", "took", "enter", "enter")
	d.shows("▸search", "1 match")
}

func TestSortedEntriesKeepTheirOrder(t *testing.T) {
	d, store := openShop(t)
	d.press("/", "| sort -n | head 200", "enter")
	d.isOn(`"n":389}`)
	d.press("G")
	d.shows("the first 150", "150 of 390")
	d.isOn(`"n":240}`)
	add(t, store, `{"time":"2026-01-01T00:00:00Z","n":1000}`)
	d.poll()
	d.press("g")
	d.isOn(`"n":1000}`)

	path := filepath.Join(t.TempDir(), "top.log")
	d.press("S", path, "enter")
	if text, err := os.ReadFile(path); strings.Count(string(text), "\n") != 200 {
		t.Errorf("exported %d lines (%v)", strings.Count(string(text), "\n"), err)
	}
}

func TestAFilterWithStagesErasesNothing(t *testing.T) {
	d, _ := openShop(t)
	d.press("/", "cart | head 1", "enter", "D", "filter", "enter")
	d.shows("stage")
	d.lacks("to confirm")
}

func TestStagesAreCompleted(t *testing.T) {
	d, _ := openShop(t)
	d.press("/", "| st", "tab", "co", "tab", ", p9", "tab", "m", "down", "tab")
	d.shows("/ | stats count, p95(message")
	d.press("esc", "/", "| stats count by serv", "tab", "enter")
	d.shows("▸", "catalog")
}

func TestAnEmptyAnswerComesWithAHint(t *testing.T) {
	d, _ := openShop(t)
	d.press("/", "pool|slow", "enter")
	d.shows("pool OR slow")
	d.press("X", "/", "| stats count by servise", "enter")
	d.shows("Did you mean service?")
}
