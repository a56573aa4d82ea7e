package when

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestBuckets(t *testing.T) {
	check := func(zone, text, from string, want ...string) {
		t.Helper()
		step, err := ParseStep(text)
		if err != nil || step.String() != text {
			t.Fatalf("ParseStep(%q) = %v, %v", text, step, err)
		}
		at, err := Parse(from, time.Now(), mustZone(t, zone))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for at = step.Floor(at); len(got) < len(want); at = step.Next(at) {
			got = append(got, at.Format("01-02T15:04Z07"))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	check("Europe/Berlin", "1d", "2026-03-29 12:00", "03-29T00:00+01", "03-30T00:00+02")
	check("Europe/Berlin", "1h", "2026-10-25 01:30", "10-25T01:00+02", "10-25T02:00+02", "10-25T02:00+01", "10-25T03:00+01")
	check("Europe/Berlin", "2h", "2026-03-29 01:00", "03-29T00:00+01", "03-29T03:00+02", "03-29T04:00+02")
	check("America/Havana", "1d", "2026-11-01 12:00", "11-01T00:00-04", "11-02T00:00-05")
	check("Asia/Kolkata", "1h", "2026-02-10 08:45", "02-10T08:00+05", "02-10T09:00+05")
	check("UTC", "1w", "2026-02-15", "02-09T00:00Z", "02-16T00:00Z")
	check("UTC", "3mo", "2026-02-15", "01-01T00:00Z", "04-01T00:00Z")
	check("Europe/Berlin", "1y", "2040-12-31 12:00", "01-01T00:00+01", "01-01T00:00+01")
}

func TestBucketsTileTime(t *testing.T) {
	var zones []*time.Location
	for name := range strings.FieldsSeq("UTC Europe/Berlin America/Sao_Paulo America/Havana Australia/Lord_Howe Pacific/Apia") {
		zones = append(zones, mustZone(t, name))
	}
	rapid.Check(t, func(t *rapid.T) {
		step, _ := ParseStep(rapid.SampledFrom(strings.Fields("7min 30min 1h 2h 6h 24h 1d 1w 1mo 1y")).Draw(t, "step"))
		at := time.Unix(rapid.Int64Range(1e9, 3e9).Draw(t, "seconds"), 0).In(rapid.SampledFrom(zones).Draw(t, "zone"))
		if change, _ := at.ZoneBounds(); !change.IsZero() {
			at = change.Add(time.Duration(rapid.IntRange(-200, 200).Draw(t, "minutes")) * time.Minute)
		}
		start, end := step.Floor(at), step.Next(at)
		if start.After(at) || !end.After(at) || !step.Next(start).Equal(end) || !step.Floor(end).Equal(end) || !step.Floor(end.Add(-1)).Equal(start) {
			t.Fatalf("%v is in the bucket from %v to %v", at, start, end)
		}
	})
}

func TestRoundStep(t *testing.T) {
	for span, want := range map[time.Duration]string{0: "1ms", time.Hour: "1min", time.Hour + 1: "2min", 90 * day: "2d", 4 * year: "1mo", 200 * year: "4y"} {
		if got := RoundStep(span, 60).String(); got != want {
			t.Errorf("RoundStep(%v, 60) = %s, want %s", span, got, want)
		}
	}
}
