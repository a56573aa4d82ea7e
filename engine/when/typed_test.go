package when

import (
	"testing"
	"time"
)

func TestParseRange(t *testing.T) {
	berlin := mustZone(t, "Europe/Berlin")
	now := time.Date(2026, 3, 30, 12, 0, 0, 0, berlin) // the day after the clocks went forward
	spell := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.Format("2006-01-02T15:04Z07")
	}
	check := func(want string, texts ...string) {
		t.Helper()
		for _, text := range texts {
			since, until, err := ParseRange(text, now.UTC(), berlin)
			got := spell(since) + ".." + spell(until)
			if err != nil {
				got = "error"
			}
			if got != want {
				t.Errorf("ParseRange(%q) = %s (%v), want %s", text, got, err, want)
			}
		}
	}
	check("2026-03-30T11:45+02..", "15m", "-15min", "15 minutes ago", "15m..", "11:45", "09:45Z", "2026-03-30 11:45", "2026-03-30T09:45:00Z", "1774863900")
	check("2026-03-29T00:00+01..2026-03-30T00:00+02", "yesterday", "2026-03-29", "Yesterday .. today", "2026-03-29..2026-03-30", "29 Mar 2026")
	check("2026-03-01T00:00+01..2026-04-01T00:00+02", "2026-03", "2026-03..2026-04")
	check("2026-01-01T00:00+01..2027-01-01T00:00+01", "2026")
	check("..2026-03-30T12:00+02", "..now")
	check("..", "..")
	check("error", "", "soon", "15", "6M", "2026-02-30", "2026-13", "25:00", "9999", "today..yesterday", "2026-03-30 11:45 XYZ", "2026-03-30 11", "1d..x")
}

func TestADayWithoutMidnightStartsWhenTheClocksChange(t *testing.T) {
	got, err := Parse("2018-11-04", time.Now(), mustZone(t, "America/Sao_Paulo"))
	if want := "2018-11-04T01:00:00-02:00"; err != nil || got.Format(time.RFC3339) != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]string{
		"90d": "90d", "2w": "14d", "1y": "1y", "36h": "36h", "15m": "15min", "6mo": "180d", "1.1h": "66min", "1h 30m": "90min", "250ms": "250ms", "0s": "0s",
	} {
		d, err := ParseDuration(text)
		if again, _ := ParseDuration(want); err != nil || FormatDuration(d) != want || again != d {
			t.Errorf("%q: got %s, %v; want %s", text, FormatDuration(d), err, want)
		}
	}
	for _, text := range []string{"", "90", "d", "-1d", "1x", "293y", "200y200y", "1d2"} {
		if d, err := ParseDuration(text); err == nil {
			t.Errorf("%q: got %v, want an error", text, d)
		}
	}
}

func TestAmbiguousUnit(t *testing.T) {
	for text, want := range map[string]bool{
		"6m": true, "1y6m": true, "6m ago": true, "2026-01..3m": true, "6min": false, "6mo": false, "5ms": false, "2026-03-01 8:00 pm": false,
	} {
		if got := AmbiguousUnit(text); got != want {
			t.Errorf("AmbiguousUnit(%q) = %v", text, got)
		}
	}
}

func TestZone(t *testing.T) {
	if _, offset := time.Now().In(mustZone(t, "+05:30")).Zone(); offset != 19800 {
		t.Errorf("+05:30 is %d seconds", offset)
	}
	if _, err := Zone("Europe/Atlantis"); err == nil {
		t.Error("an unknown zone was accepted")
	}
}
