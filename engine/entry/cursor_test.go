package entry_test

import (
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine/entry"
)

func FuzzCursor(f *testing.F) {
	for _, seed := range []string{"1772352000000000000:4711", "-1:1", "+01:02", "0:0", "", ":", "1:-1", "1:2:3", "9223372036854775808:1", "1:\x1b[2J"} {
		f.Add(seed, int64(-5), uint64(7))
	}
	f.Fuzz(func(t *testing.T, text string, nanos int64, id uint64) {
		made := entry.Cursor{Nanos: nanos, ID: id, Origin: text}
		if again, err := entry.ParseCursor(made.String()); err != nil || again != made {
			t.Fatalf("%v reads back as %v, %v", made, again, err)
		}
		parsed, err := entry.ParseCursor(text)
		if err != nil {
			if !parsed.IsZero() || strings.Contains(err.Error(), "\x1b") {
				t.Fatalf("%q gives %v with %q", text, parsed, err)
			}
			return
		}
		if parts := strings.SplitN(text, ":", 3); len(parts) < 2 || strings.Trim(parts[0]+parts[1], "0123456789+-") != "" {
			t.Fatalf("%q was taken for %v", text, parsed)
		}
		if order := parsed.Compare(made); order != -made.Compare(parsed) || order == 0 != (parsed == made) {
			t.Fatalf("%v and %v are not ordered", parsed, made)
		}
	})
}
