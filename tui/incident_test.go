package tui

import (
	"fmt"
	"testing"
	"time"
)

func lineAt(at time.Time, level, message string) string {
	return fmt.Sprintf(`{"time":%q,"level":%q,"msg":%q}`, at.Format(time.RFC3339Nano), level, message)
}

func TestTheSpikeKeyGoesToWhereTheErrorsBegan(t *testing.T) {
	t.Parallel()
	var lines []string
	began := time.Date(2026, 3, 19, 23, 52, 0, 0, time.UTC) // just before a step's edge, and long before the peak
	for hour := range 30 * 24 {
		at := today.Add(-time.Duration(hour) * time.Hour)
		if lines = append(lines, lineAt(at, "info", "tick")); hour%50 == 0 || at.Equal(began.Add(-4*time.Hour-52*time.Minute)) {
			lines = append(lines, lineAt(at, "error", "stray"))
		}
	}
	lines = append(lines, lineAt(began.Add(-time.Minute), "info", "flag switched on"))
	for minute := range 60 {
		for i := range 1 + minute/6 {
			lines = append(lines, lineAt(began.Add(time.Duration(minute)*time.Minute+time.Duration(i)*time.Second), "error", fmt.Sprintf("failure %d.%d", minute, i)))
		}
	}
	d := start(t, Options{Source: newStore(t, lines...)}, small)
	for _, keys := range []string{"!", "z!", "z", "!"} {
		d.typeAhead(keys)
		d.isOn("failure 0.0")
		d.shows("flag switched on")
	}
}

func TestTheDetailsLeaveWhatCameJustBeforeInSight(t *testing.T) {
	t.Parallel()
	var lines []string
	for i := range 40 {
		lines = append(lines, lineAt(today.Add(time.Duration(i)*time.Second), "info", fmt.Sprintf("event %02d", i)))
	}
	d := start(t, Options{Source: newStore(t, lines...)}, small)
	d.press("jjjjjjjjj", "enter")
	d.shows("Details", "event 30", "event 27")
	d.press("esc", "o", "enter")
	d.shows("Details", "event 30", "event 27")
}

func TestTheHistogramHasAScale(t *testing.T) {
	d, _ := openShop(t)
	d.shows(" 34┤", " 0┤")
}

func TestFollowingShowsArrivalsBehindAClockThatIsAhead(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"", "o"} {
		var ahead []string
		for i := range 100 {
			ahead = append(ahead, lineAt(today.Add(2*time.Hour+time.Duration(i)*time.Second), "info", "from the future"))
		}
		store := newStore(t, ahead...)
		d := start(t, Options{Source: store, PageSize: 20}, small)
		d.press(order + "F")
		arrive := func(after time.Duration, message string) {
			add(t, store, lineAt(today.Add(after), "info", message))
			d.poll()
			d.isOn(message)
		}
		arrive(3*time.Hour, "on time")
		d.lacks("order of arrival")
		arrive(0, "first late")
		arrive(4*time.Hour, "ahead again")
		arrive(time.Second, "second late")
		d.shows("order of arrival", "first late", "ahead again", "104 entries")

		d.press("F") // the entry goes to its place in time, and the cursor with it
		d.isOn("second late")
		d.lacks("ahead again")
		d.shows("first late")
	}
}

func TestAnIDIsFoundUnderAnyKey(t *testing.T) {
	t.Parallel()
	d := start(t, Options{Source: newStore(t,
		`{"time":"2026-03-01T10:00:05Z","requestId":"req-12","status":500}`,
		`{"time":"2026-03-01T10:00:04Z","trace":{"rid":"req-12"},"took":500}`,
		`{"time":"2026-03-01T10:00:03Z","msg":"retrying [req-12] now"}`,
		`time=2026-03-01T10:00:02Z request_id=req-12 msg=charged`,
		`{"time":"2026-03-01T10:00:00Z","requestId":"req-123"}`,
		`2026-03-01 10:00:01 ERROR req-12: card declined`,
	)}, large)
	d.press("enter", "j", "*")
	d.shows("5 matches")
	d.press("enter", "jj", "*") // a number means something only in its field
	d.shows("/ status:500", "1 match")
}

func TestComparingLeadsToTheCause(t *testing.T) {
	t.Parallel()
	var lines []string
	for i := range 1200 { // in the second hour one host fails, and the nightly job is over
		at, host, level, message := today.Add(time.Duration(i)*6*time.Second), fmt.Sprint("web", i%4), "info", "request served"
		if i >= 600 && host == "web2" {
			level, message = "error", "disk is full"
		} else if i < 600 && i%7 == 0 {
			level, message = "warn", "backup running"
		}
		lines = append(lines, fmt.Sprintf(`{"time":%q,"level":%q,"msg":%q,"host":%q}`, at.Format(time.RFC3339), level, message, host))
	}
	d := start(t, Options{Source: newStore(t, lines...)}, large)
	d.press("t", "2026-04-02 10:00..2026-04-02 11:00", "enter", "=")
	d.shows("BEFORE  2026-04-02 09:00 → 10:00", "disk is full", "gone         0      86  backup running")
	d.press("enter")
	d.shows("host:web2", "2026-04-02 10:00 → 11:00", "150 matches")

	d.press("X", "/", "-level:error", "enter", "t", "2026-04-02 10:00..2026-04-02 11:00", "enter", "=")
	d.shows("▸gone", "host web2")
	d.press("enter") // what has gone is shown where it still was
	d.shows("2026-04-02 09:00 → 10:00", "150 matches")

	d.press("X", "L", "error", "enter", "=")
	d.shows("REST    the other entries")
	d.click("host web2")
	d.press("enter")
	d.shows("/ host:web2", "≥ error", "150 matches")
}

func TestTheVariablePartsOfAPatternFilter(t *testing.T) {
	t.Parallel()
	var lines []string
	for i := range 30 {
		lines = append(lines, lineAt(today, "warn", fmt.Sprintf("refused 10.0.0.%d on port %d", 1+i%3, 8000+i%2)))
	}
	d := start(t, Options{Source: newStore(t, lines...)}, large)
	d.press("3", "v")
	d.shows("10.0.0.3")
	d.press("tab", "j", "enter")
	d.shows("15 matches", "port 8001")
	d.lacks("port 8000")
}
