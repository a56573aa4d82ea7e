package when

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func mustZone(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := Zone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// describe spells a result as "" for none, and marks an assumed zone with "?".
func describe(nanos int64, assumed, ok bool) string {
	if !ok {
		return ""
	}
	text := time.Unix(0, nanos).UTC().Format(time.RFC3339Nano)
	if assumed {
		text += "?"
	}
	return text
}

func TestLog(t *testing.T) {
	tokyo := mustZone(t, "Asia/Tokyo")
	check := func(want string, texts ...string) {
		t.Helper()
		for _, text := range texts {
			if got := describe(Log([]byte(text), tokyo)); got != want {
				t.Errorf("Log(%q) = %q, want %q", text, got, want)
			}
		}
	}
	check("2026-02-10T08:00:00Z",
		"2026-02-10T08:00:00Z", "2026-02-10t08:00:00z", "2026-02-10T00:00:00-0800", "2026-02-10T13:30:00+05:30",
		"2026-02-10T09:00:00,000+01", "2026-02-10 08:00:00 UTC", "2026-02-10 10:00:00 CEST", "2026-02-10 11:00:00.000 +03",
		"2026-02-10 09:00:00 +0100 CET m=+0.001", "2026-02-10 11:00:00 +0300 +03", "2026-02-10T09:00:00+01:00[Europe/Paris]",
		"20260210T080000Z", "2026-02-10T08:00Z", "2026-02-10T07:59:60Z", "10/Feb/2026:08:00:00 +0000", "[10/FEB/2026:09:00:00 +0100]",
		"Tue, 10 Feb 2026 08:00:00 GMT", "Tue Feb 10 03:00:00 EST 2026", "Tue Feb 10 2026 09:00:00 GMT+0100 (Central European Time)",
		"February 10, 2026 12:00:00 AM PST", "1770710400", "1770710400000", "1770710400000000", "1770710400000000000", "1.7707104e9", "1.7707104E+12")
	check("2026-02-10T08:00:00Z?", "2026-02-10 17:00:00", "2026/02/10 17:00:00", "10-Feb-2026 17:00:00", "Tue Feb 10 17:00:00 2026",
		"Feb 10, 2026 5:00:00 PM", "2026-02-10 17:00:00 XYZT")
	check("2026-02-09T15:00:00Z?", "2026-02-10")
	check("2026-02-10T08:00:00.123456Z", "1770710400.123456", "1770710400123.456", "1770710400123456")
	check("2026-02-10T08:00:00.000000007Z", "1770710400000000007", "1770710400.0000000079", "2026-02-10T08:00:00.0000000079Z")
	check("1999-01-01T00:00:00Z", "915148800", "915148800000")
	check("2024-02-29T00:00:00Z", "2024-02-29T00:00:00Z")
	check("", "", "0", "123", "0.25", "-1770710400", "20260210", "354031107242", "9999999999999999999", "1e99", "1770710400x", "null",
		"0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "2026-02-29T00:00:00Z", "2026-13-01T00:00:00Z", "2026-02-10T24:00:00Z",
		"202x-02-10T08:00:00Z", "2026-02-10T08:00:00+25:00", "2026-02-10T08:00:00Z started", "02/10/2026 08:00:00", "08:00:00", "May 5", "10.2.0.1")
}

func TestAmbiguousZoneWordMeansTheReadersOwn(t *testing.T) {
	for zone, want := range map[string]string{"Asia/Shanghai": "2026-02-10T00:00:00Z", "UTC": "2026-02-10T14:00:00Z"} {
		if got := describe(Log([]byte("2026-02-10 08:00:00 CST"), mustZone(t, zone))); got != want {
			t.Errorf("in %s: got %s, want %s", zone, got, want)
		}
	}
}

func leading(line string) (nanos int64, assumed, ok bool) {
	stamp := (&Reader{Zone: time.UTC}).Leading([]byte(line))
	return stamp.Nanos, stamp.Lacks&NoZone != 0, stamp.Dated()
}

func TestLeading(t *testing.T) {
	check := func(want string, lines ...string) {
		t.Helper()
		for _, line := range lines {
			if got := describe(leading(line)); got != want {
				t.Errorf("Leading(%q) = %q, want %q", line, got, want)
			}
		}
	}
	check("2026-02-10T08:00:00Z", "2026-02-10T08:00:00Z stdout F hello", "[2026-02-10T09:00:00+01:00] app.INFO: hello",
		`192.0.2.1 - ann [10/Feb/2026:08:00:00 +0000] "GET /"`, "<34>1 2026-02-10T08:00:00Z host app", "web  | 2026-02-10T08:00:00Z hello",
		`time="2026-02-10T08:00:00Z" level=info`, "level=info ts=2026-02-10T08:00:00Z", "1770710400.000    12 192.0.2.1 TCP_MISS/200")
	check("2026-02-10T08:00:00Z?", "2026/02/10 08:00:00 listening", "2026-02-10 08:00:00,000 INFO hello", "2026-02-10 08:00:00 - hello",
		"INFO 2026-02-10 08:00:00 hello", "[Tue Feb 10 08:00:00.000000 2026] [core:error]", "1:M 10 Feb 2026 08:00:00.000 * Ready",
		"2026-02-10 08:00:00 EST-1 is a host")
	check("", "", "booting worker 4", "expires on 2030-01-01 00:00:00", "2026-02-10 was a Tuesday", "1770710400 rows", "elapsed: 00:12:33", "\tat Main.run(Main.java:10)")
}

func TestAMissingYearIsTheLatestPossible(t *testing.T) {
	now := time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)
	for text, want := range map[string]int{"Jan  5 08:00:00": 2026, "Dec 31 08:00:00": 2025, "I0104 08:00:00.5": 2026, "Feb 29 08:00:00": 2024} {
		if got, err := Parse(text, now, time.UTC); err != nil || got.Year() != want {
			t.Errorf("%q: got %v, %v; want the year %d", text, got, err, want)
		}
	}
}

func TestLogReadsWhatTheStandardLibraryWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nanos := rapid.Int64Range(firstEpoch*1e9, endOfTime*1e9-1).Draw(t, "nanos")
		at := time.Unix(0, nanos).In(time.FixedZone("", 900*rapid.IntRange(-48, 56).Draw(t, "quarters")))
		for text, unit := range map[string]int64{
			at.Format(time.RFC3339Nano): 1, at.String(): 1, at.Format(time.RFC1123Z): 1e9, at.Format(time.RubyDate): 1e9,
			fmt.Sprint(nanos): 1, fmt.Sprint(at.UnixMilli()): 1e6, fmt.Sprintf("%d.%09d", at.Unix(), at.Nanosecond()): 1,
		} {
			if got, _, ok := Log([]byte(text), time.UTC); (!ok || got != nanos-nanos%unit) && at.Year() <= lastYear {
				t.Fatalf("Log(%q) = %d, %v; want %d", text, got, ok, nanos-nanos%unit)
			}
		}
	})
}

func FuzzLog(f *testing.F) {
	for _, seed := range []string{"2026-02-10T08:00:00.5+01:00", "1.7707104e9", "Tue, 10 Feb 2026 08:00:00 GMT", "I0210 08:00:00", "1h30m..now"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		nanos, _, ok := Log([]byte(text), time.UTC)
		leading, _, _ := leading(text)
		if min(nanos, leading) < 0 || max(nanos, leading) >= endOfTime*1e9 {
			t.Fatalf("%q gives the implausible %d and %d", text, nanos, leading)
		}
		if want, err := time.Parse(time.RFC3339Nano, text); ok && err == nil && nanos != want.UnixNano() {
			t.Fatalf("Log(%q) = %d, want %d", text, nanos, want.UnixNano())
		}
		if since, _, err := ParseRange(text, time.Unix(1770710400, 0), time.UTC); err == nil && !since.IsZero() && !time.Unix(0, since.UnixNano()).Equal(since) {
			t.Fatalf("%q gives %v, which overflows", text, since)
		}
	})
}

func BenchmarkLog(b *testing.B) {
	for name, text := range map[string]string{"iso": "2026-02-10T08:00:00.123Z", "epoch": "1770710400123", "spaced": "2026-02-10 08:00:00.123 UTC"} {
		b.Run(name, func(b *testing.B) {
			value := []byte(text)
			for b.Loop() {
				Log(value, time.UTC)
			}
		})
	}
}

func TestAtSaysWhatATimeLacks(t *testing.T) {
	check := func(stamp, rest string, lacks Lack, want string) {
		t.Helper()
		got, length := (&Reader{Zone: time.UTC}).At([]byte(stamp + rest))
		if text := describe(got.Nanos, false, got.Dated()); length != len(stamp) || got.Lacks != lacks || !strings.HasSuffix(text, want) {
			t.Errorf("%q gives %s of %d bytes, which lacks %04b", stamp+rest, text, length, got.Lacks)
		}
	}
	const want = "2026-02-13T08:00:00Z"
	check("2026-02-13T08:00:00Z", " a", 0, want)
	check("Fri Feb 13 08:00:00 XYZT 2026", " a", NoZone, want)
	check("Feb 13 08:00:00", " GATE 2026 a", NoZone|NoYear, want[4:])
	check("13 Feb 08:00:00", " a", NoZone|NoYear, want[4:])
	check("02-13 08:00:00.000", "  17 D a", NoZone|NoYear, want[4:])
	for _, stamp := range []string{"02/13/2026 8:00:00 AM", "13-02-2026 08:00:00", "13.02.26 08:00", "02/13/26 08:00:00", "13-Feb-26 08:00:00", "260213 080000", "2026-02-13-08.00.00.000000", "260213  8:00:00", "20260213-08:00:00:000", "20260213-8:0:0", "2026/02/13 - 08:00:00"} {
		check(stamp, " a", NoZone, want)
	}
	check("02/10/2026 08:00:00 +0100", "]", NoOrder, "")
	check("08:00:00.123", " [main]", NoZone|NoDate, "")
	check("08:00:00", ": a", NoZone|NoDate, "")
	for _, none := range []string{"08:00 a", "00:11:22:33:44:55", "00:11:22:aa:bb:cc", "25:00:00", "13/13/2026 08:00:00", "1.2.30 a", "123456 654321 rows"} {
		check("", none, 0, "")
	}
}

func TestAZoneWordMeansTheReadersOwnInEitherSeason(t *testing.T) {
	for _, day := range []string{"2026-02-10", "2026-07-10", "2026-10-25"} {
		if got := describe(Log([]byte(day+" 01:30:00 IST"), mustZone(t, "Europe/Dublin"))); got != day+"T00:30:00Z" {
			t.Errorf("%s: got %s", day, got)
		}
	}
}

func TestATimeInAPrefix(t *testing.T) {
	for prefix, want := range map[string]string{
		"prod eu west shop web one two 2026-02-10T08:00:00Z ": "2026-02-10T08:00:00Z",
		"shop|web|[2026-02-10T08:00:00Z] sent ":               "2026-02-10T08:00:00Z",
		"a member since 2019-02-10T08:00:00Z ":                "",
	} {
		if got := (&Reader{Zone: time.UTC}).InPrefix([]byte(prefix)); describe(got.Nanos, false, got.Found()) != want {
			t.Errorf("%q: got %+v", prefix, got)
		}
	}
}

func TestFormat(t *testing.T) {
	check := func(layout, text, want string) {
		t.Helper()
		format, err := ParseFormat(layout)
		if err != nil {
			t.Fatal(err)
		}
		if got := (&Reader{Zone: time.UTC, Format: format}).Value([]byte(text)); describe(got.Nanos, false, got.Dated()) != want {
			t.Errorf("%q as %q: got %+v, want %s", text, layout, got, want)
		}
	}
	check("%d/%m/%Y %H:%M:%S", "02/10/2026 08:00:00", "2026-10-02T08:00:00Z")
	check("%m/%d/%Y %T", "02/10/2026 09:00:00.25 +0100", "2026-02-10T08:00:00.25Z")
	check("%-m/%-d/%y", "2/10/26 08:00", "2026-02-10T08:00:00Z")
	check("%y/%m/%d %I.%M.%S,%f %p %Z", "26/02/10 12.00.00,5 AM PST", "2026-02-10T08:00:00.5Z")
	check("%Y%m%d%H%M%S", "20260210080000", "2026-02-10T08:00:00Z")
	check("%a  %e %B %Y, %Hh%M%z", "Tue 10 February 2026, 09h00+01:00", "2026-02-10T08:00:00Z")
	check("%Y.%j %R", "2024.061 08:00", "2024-03-01T08:00:00Z")
	check("%s", "86400", "1970-01-02T00:00:00Z")
	check("%d/%m/%Y %T", "2026-02-10T08:00:00Z", "2026-02-10T08:00:00Z")
	check("%d/%m/%Y %T", "30/02/2026 08:00:00", "")
	for _, layout := range []string{"", "dd/MM/yyyy", "%d/%m/%Q", "%F %", "%Y %H"} {
		if _, err := ParseFormat(layout); err == nil {
			t.Errorf("%q was accepted", layout)
		}
	}
}

func FuzzFormat(f *testing.F) {
	f.Add("%d/%m/%y %I:%M:%S.%f %p %Z", "a b 02/10/26 08:00:00.5 PM CET")
	f.Add("%j %s %b%e", "366 1 Feb 3")
	f.Fuzz(func(t *testing.T, layout, text string) {
		format, _ := ParseFormat(layout)
		r := Reader{Zone: time.UTC, Format: format}
		stamp, start, end := r.Locate([]byte(text))
		if end > len(text) || stamp.Found() != (start < end) {
			t.Fatalf("%q has a time from %d to %d", text, start, end)
		}
		for _, s := range []Stamp{stamp, r.Value([]byte(text)), r.InPrefix([]byte(text))} {
			if s.Nanos < 0 || s.Nanos >= endOfTime*1e9 {
				t.Fatalf("%q gives the implausible %d", text, s.Nanos)
			}
		}
	})
}
