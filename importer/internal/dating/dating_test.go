package dating

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/engine/when"
)

// A reading is the lines that an import finds new in a file, and the file's modification time.
type reading struct {
	written time.Time
	lines   []string
}

// dateAll reads a file in runs of a length, keeping only the encoded state between readings.
func dateAll(zone *time.Location, runLength int, readings ...reading) (times []time.Time) {
	var source Source
	for _, reading := range readings {
		source.Begin(Decode(source.Encode()), zone)
		parser, count := syntax.NewParser(syntax.Options{Zone: zone}), len(reading.lines)
		parse := func(i int) (*syntax.Parsed, error) { return parser.Parse([]byte(reading.lines[i])) }
		var runs []*Run
		for from := 0; from < count; from += runLength {
			to := min(from+runLength, count)
			runs = append(runs, source.Plan(parse, from, to, reading.written.UnixNano(), records(parse, to, count)))
		}
		source.Release()
		for i := range count {
			r, _ := runs[i/runLength].Parse(parse, i)
			times = append(times, time.Unix(0, r.Nanos).UTC())
		}
	}
	return times
}

// Each script has lines with the UTC times that they should get. "written T" begins a reading.
var scripts = map[string]string{
	"a line without a time is no older than it may be": `
		written 2026-03-01 12:00:00
		banner                          => 2026-02-10 08:00:00
		{"time":"2026-02-10T08:00:00Z"} => 2026-02-10 08:00:00
		soon after                      => 2026-02-10 08:00:30
		{"time":"2026-02-10T08:00:30Z"} => 2026-02-10 08:00:30
		at some point                   => 2026-02-20 08:00:00
		or other                        => 2026-02-20 08:00:00
		{"time":"2026-02-20T08:00:00Z"} => 2026-02-20 08:00:00
		d":"torn"}                      => 2026-02-20 08:00:00
		{"time":"2026-02-21T08:00:00Z", => 2026-02-21 08:00:00
		at the end                      => 2026-03-01 12:00:00
		written 2026-04-01 12:00:00
		appended                        => 2026-04-01 12:00:00`,
	"years go by the file's date": `
		written 2024-01-01 00:01:00
		Dec 31 23:59:58 gate1 tick: a => 2023-12-31 23:59:58
		Jan  1 00:00:02 gate1 tick: b => 2024-01-01 00:00:02
		written 2025-03-01 00:00:00
		Feb 29 10:00:00 gate1 tick: c => 2024-02-29 10:00:00`,
	"and count back in a file of several years": `
		written 2026-03-01 00:00:00
		Nov 10 08:00:00 gate1 tick: a => 2023-11-10 08:00:00
		Feb 29 08:00:00 gate1 tick: b => 2024-02-29 08:00:00
		Jul 10 08:00:00 gate1 tick: c => 2024-07-10 08:00:00
		Dec 10 08:00:00 gate1 tick: d => 2024-12-10 08:00:00
		Apr 10 08:00:00 gate1 tick: e => 2025-04-10 08:00:00
		Sep 10 08:00:00 gate1 tick: f => 2025-09-10 08:00:00
		Feb 10 08:00:00 gate1 tick: g => 2026-02-10 08:00:00`,
	"but not for a clock that was reset": `
		written 2026-07-03 00:00:00
		Jul  2 08:00:00 gate1 tick: a => 2026-07-02 08:00:00
		Jan  1 00:00:05 gate1 tick: b => 2026-01-01 00:00:05
		Jul  2 08:05:00 gate1 tick: c => 2026-07-02 08:05:00`,
	"times of day count back from the file's date": `
		written 2026-02-12 09:00:00
		22:00:00 INFO a => 2026-02-10 22:00:00
		00:00:01 INFO b => 2026-02-11 00:00:01
		23:59:59 INFO c => 2026-02-10 23:59:59
		00:00:02 INFO d => 2026-02-11 00:00:02
		18:00:00 INFO e => 2026-02-11 18:00:00
		08:00:00 INFO f => 2026-02-12 08:00:00
		written 2026-02-20 00:00:10
		23:59:00 INFO g => 2026-02-19 23:59:00`,
	"times of day go by a date in the file": `
		written 2026-06-01 12:00:00
		23:00:00 INFO a            => 2026-02-09 23:00:00
		2026-02-10 20:00:00 INFO b => 2026-02-10 20:00:00
		{"time":"01:00:00"}        => 2026-02-11 01:00:00`,
	"the repeated hour goes by line order": `
		zone Europe/Berlin
		written 2026-10-25 00:55:00
		2026-10-25 01:50:00 a => 2026-10-24 23:50:00
		2026-10-25 02:10:00 b => 2026-10-25 00:10:00
		2026-10-25 02:09:58 c => 2026-10-25 00:09:58
		2026-10-25 02:50:00 d => 2026-10-25 00:50:00
		written 2026-10-26 00:00:00
		Oct 25 02:10:00 e     => 2026-10-25 01:10:00
		2026-10-25 02:50:00 f => 2026-10-25 01:50:00
		2026-10-25 03:10:00 g => 2026-10-25 02:10:00`,
	"a 13th settles the month first, for good": `
		written 2026-06-01 12:00:00
		{"time":"02/10/2026 08:00:00"} => 2026-02-10 08:00:00
		{"time":"02/13/2026 08:00:00"} => 2026-02-13 08:00:00
		{"time":"03/01/2026 08:00:00"} => 2026-03-01 08:00:00
		written 2026-06-02 12:00:00
		{"time":"04/01/2026 08:00:00"} => 2026-04-01 08:00:00`,
	"or the day first": `
		written 2026-06-01 12:00:00
		13/01/2026 08:00:00 a => 2026-01-13 08:00:00
		written 2026-06-02 12:00:00
		02/03/2026 08:00:00 b => 2026-03-02 08:00:00`,
	"payloads' dates are no times": `
		written 2026-06-01 12:00:00
		{"timestamp":"02/10/2026 08:00:00","account":{"createdAt":"2019-05-01T10:00:00Z"}} => 2026-06-01 12:00:00
		{"timestamp":"the other day","data":{"time":"2019-05-01T10:00:01Z"}}               => 2026-06-01 12:00:00
		{"msg":"viewed","dob":"1984-03-02T00:00:00Z"}                                      => 2026-06-01 12:00:00
		{"msg":"changed","lastLoginAt":"2021-02-01T10:00:00Z"}                             => 2026-06-01 12:00:00
		{"msg":"booked","date":"2019-05-01"}                                               => 2026-06-01 12:00:00
		written 2026-06-02 12:00:00
		{"createdAt":"2019-05-01T10:00:00Z"} => 2026-06-02 12:00:00
		{"createdAt":"2019-05-01T10:00:00Z"} => 2026-06-02 12:00:00
		{"createdAt":"2020-01-01T10:00:00Z"} => 2026-06-02 12:00:00
		{"createdAt":"2026-06-02T11:59:58Z"} => 2026-06-02 11:59:58`,
	"a time after many words counts where every line has one": `
		written 2026-06-01 12:00:00
		prod west shop web 2026-02-10 08:00:00 started => 2026-02-10 08:00:00
		prod west shop web 2026-02-10 08:00:05 ready   => 2026-02-10 08:00:05`,
	"and not in a sentence or two": `
		written 2026-06-01 12:00:00
		restoring backup 2019-02-10 08:00:00 => 2026-06-01 12:00:00
		restoring backup 2019-02-10 08:00:05 => 2026-06-01 12:00:00
		done                                 => 2026-06-01 12:00:00`,
	"unless the source bears them out": `
		written 2026-06-01 12:00:00
		{"createdAt":"2019-05-01T10:00:00Z","moment":"2026-02-10T08:00:00Z"} => 2026-02-10 08:00:00
		{"createdAt":"2012-05-01T10:00:00Z","moment":"2026-02-10T08:00:07Z"} => 2026-02-10 08:00:07
		written 2026-06-02 12:00:00
		{"createdAt":"2015-05-01T10:00:00Z","moment":"2026-02-11T08:00:00Z"} => 2026-02-11 08:00:00`,
}

func TestDating(t *testing.T) {
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			var readings []reading
			var want []string
			zone := time.UTC
			for line := range strings.Lines(strings.TrimSpace(script)) {
				var err error
				line, result, _ := strings.Cut(strings.TrimSpace(line), "=> ")
				switch word, argument, _ := strings.Cut(line, " "); word {
				case "zone":
					zone, err = when.Zone(argument)
				case "written":
					readings = append(readings, reading{})
					readings[len(readings)-1].written, err = time.Parse(time.DateTime, argument)
				default:
					last := &readings[len(readings)-1]
					last.lines, want = append(last.lines, strings.TrimSpace(line)), append(want, result)
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			for _, runLength := range []int{1, 2, 3, 100} {
				for i, at := range dateAll(zone, runLength, readings...) {
					if got := at.Format(time.DateTime); got != want[i] {
						t.Errorf("in runs of %d, line %d is dated %s, want %s", runLength, i+1, got, want[i])
					}
				}
			}
		})
	}
}

// However a log spells its times and however it is cut into runs and readings, its lines get the times at
// which they were written, and those without one are not dated earlier than that.
func TestLinesGetTheTimesAtWhichTheyWereWritten(t *testing.T) {
	berlin, err := when.Zone("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom([]string{time.RFC3339, time.DateTime, time.Stamp, time.TimeOnly, "02/01/2006 15:04:05", "01/02/2006 15:04:05"}).Draw(t, "layout")
		now := rapid.SampledFrom([]time.Time{time.Date(2024, 10, 26, 20, 0, 0, 0, berlin), time.Date(2023, 12, 31, 20, 0, 0, 0, berlin), time.Date(2024, 3, 30, 20, 0, 0, 0, berlin)}).Draw(t, "start")
		readings, truth, timed := []reading{{}}, []time.Time{}, []bool{}
		for i := range 150 {
			if i > 0 && rapid.IntRange(0, 30).Draw(t, "pause") == 30 {
				readings = append(readings, reading{})
			}
			now = now.Add(time.Duration(rapid.IntRange(0, 1200).Draw(t, "seconds")) * time.Second)
			line, hasTime := "no time here", i == 0 || !timed[i-1] || rapid.Bool().Draw(t, "timed")
			if hasTime {
				line = fmt.Sprintf(`{"time":%q}`, now.Format(layout))
			}
			last := &readings[len(readings)-1]
			last.lines, last.written = append(last.lines, line), now
			truth, timed = append(truth, now), append(timed, hasTime)
		}
		got := dateAll(berlin, rapid.IntRange(1, 200).Draw(t, "run"), readings...)
		for i, want := range truth {
			if timed[i] && !got[i].Equal(want) || got[i].Before(want) {
				t.Fatalf("line %d, written at %v, is dated %v", i+1, want, got[i].In(berlin))
			}
		}
		if !slices.IsSortedFunc(got, func(a, b time.Time) int { return cmp.Compare(a.Unix(), b.Unix()) }) {
			t.Fatalf("the lines are out of order: %v", got)
		}
	})
}
