package when

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestAReaderIsNotSwayedByTheTimesBefore(t *testing.T) {
	layouts := []string{
		"2006-01-02 15:04:05,000", "02/Jan/2006:15:04:05 -0700", "Jan _2 15:04:05", "2006-01-02 15:04:05.999999 -07:00", "I0102 15:04:05.000000",
		"Mon Jan 02 15:04:05 MST 2006", "Jan 2, 2006 3:04:05 PM", "2006-01-02 15:04", "15:04:05", "20060102-15:04:05", "2006-01-02:15:04:05", "Jan 2:15:04", "01/02/2006 15:04:05",
	}
	followers := []string{"", "", " INFO x", " PM", " CET x", ".5", ":123 x", " +0100", " 2026", "7"}
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"UTC", "Europe/Berlin", "Australia/Lord_Howe", "Pacific/Chatham"} {
		zone, err := Zone(name)
		if err != nil {
			t.Fatal(err)
		}
		_, change := time.Date(2026, 3, 1, 0, 0, 0, 0, zone).ZoneBounds()
		if change.IsZero() {
			change = time.Date(2026, 1, 1, 0, 0, 0, 0, zone)
		}
		for _, layout := range layouts {
			used := &Reader{Zone: zone}
			for at := change.Add(-30 * time.Hour); at.Before(change.Add(3 * time.Hour)); at = at.Add(time.Duration(random.Int64N(int64(6 * time.Minute)))) {
				text := []byte(at.Format(layout) + followers[random.IntN(len(followers))])
				got, gotLength := used.At(text)
				if want, length := (&Reader{Zone: zone}).At(text); got != want || gotLength != length {
					t.Fatalf("At(%q) in %s: got %+v, want %+v", text, name, got, want)
				}
				if got, want := used.Value(text), (&Reader{Zone: zone}).Value(text); got != want {
					t.Fatalf("Value(%q) in %s: got %+v, want %+v", text, name, got, want)
				}
			}
		}
	}
}
