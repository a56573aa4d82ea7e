package logger_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/slogtest"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/logger"
)

// start returns a logger on a new store, and a function that closes it and reads the store afresh, oldest first.
func start(t testing.TB, options logger.Options) (*logger.Logger, func() []entry.Entry) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "store")
	store, err := engine.Open(dir, engine.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	l, err := logger.New(store, options)
	if err != nil {
		t.Fatal(err)
	}
	return l, func() (entries []entry.Entry) {
		reader, err := engine.Open(dir, engine.Options{ReadOnly: true})
		if err = errors.Join(err, l.Close()); err != nil {
			t.Fatal(err)
		}
		for e, err := range reader.Entries(t.Context(), engine.Request{OldestFirst: true}) {
			if err != nil {
				t.Fatal(err)
			}
			entries = append(entries, e)
		}
		return entries
	}
}

func object(t *testing.T, e entry.Entry) (fields map[string]any) {
	t.Helper()
	if err := json.Unmarshal(e.Line, &fields); err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestHandlerKeepsSlogsRules(t *testing.T) {
	var stored func() []entry.Entry
	slogtest.Run(t, func(t *testing.T) slog.Handler {
		var l *logger.Logger
		l, stored = start(t, logger.Options{})
		return l.Handler()
	}, func(t *testing.T) map[string]any { return object(t, stored()[0]) })
}

func TestAttributesCannotTakeTheRecordsOwnRoles(t *testing.T) {
	l, stored := start(t, logger.Options{Level: slog.Level(-100), AddSource: true})
	at := time.Date(2026, 2, 10, 8, 0, 0, 7, time.UTC)
	for _, level := range []slog.Level{-20, -4, 2, 4, 8, 12} {
		r := slog.NewRecord(at, level, "own", 0)
		r.Add("time", at.Add(time.Hour), "timestamp", at.Add(time.Hour), "level", "info", "message", "other", "msg", "other", "user_id", 7)
		if err := l.Handler().Handle(t.Context(), r); err != nil {
			t.Fatal(err)
		}
	}
	var got string
	for _, e := range stored() {
		if got += e.Level.String() + " "; !e.Time().Equal(at) || e.Message != "own" || e.User != "7" {
			t.Errorf("got %v, %q, %q", e.Time(), e.Message, e.User)
		}
	}
	if want := "trace debug info warn error fatal "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEvents(t *testing.T) {
	l, stored := start(t, logger.Options{AddSource: true})
	for _, event := range []func(logger.Client, string, ...any){
		l.Auth, l.Security, l.Suspicious, l.System, l.User, l.Maintenance, l.Info, l.Warning, l.Error,
	} {
		event(logger.Client{User: "ann", IP: "192.0.2.1:5000"}, "m", "userId", "bob")
	}
	var got []string
	for _, e := range stored() {
		got = append(got, fmt.Sprint(e.Level, ":", object(t, e)["category"]))
		if e.User != "ann" || e.IP != "192.0.2.1" || !strings.Contains(string(e.Line), "logger_test.go") {
			t.Errorf("%s has the user %q and the address %q", e.Line, e.User, e.IP)
		}
	}
	want := "info:auth info:security warn:security info:system info:user info:maintenance info:<nil> warn:<nil> error:<nil>"
	if strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestAwkwardValues(t *testing.T) {
	long := "x" + strings.Repeat("é", logger.MaxValueBytes)
	deep := json.RawMessage(strings.Repeat("[", 600) + strings.Repeat("]", 600))
	many := make([]any, 300)
	for i := range many {
		many[i] = slog.String(fmt.Sprint("a", i), long)
	}
	cases := []struct {
		args []any
		want string
	}{
		{[]any{"v", long}, `é…[cut 65538 bytes]"`},
		{[]any{"v", errors.New(long)}, `é…[cut 65538 bytes]"`},
		{[]any{"v", make([]int, logger.MaxValueBytes)}, `,0…[cut 65537 bytes]"`},
		{[]any{"v", map[string]string{"a": "<\n>"}}, `"v":{"a":"<\n>"}`},
		{[]any{"v", (*fs.PathError)(nil)}, `"v":"<nil>"`},
		{[]any{"v", []float64{math.NaN()}}, `"v":"!ERROR`},
		{[]any{"v", deep}, `"msg":"m","cut":"all attributes: the line nests`},
		{many, `"msg":"m","cut":"all attributes: the line is longer`},
	}
	l, stored := start(t, logger.Options{})
	for _, c := range cases {
		slog.New(l.Handler()).Info("m", c.args...)
	}
	entries := stored()
	for i, c := range cases {
		if line := string(entries[i].Line); !entries[i].JSON || !strings.Contains(line, c.want) {
			t.Errorf("a line that ends in %s lacks %s", line[max(0, len(line)-80):], c.want)
		}
	}
}

func TestEveryGoroutinesEntriesAreStored(t *testing.T) {
	l, stored := start(t, logger.Options{Instance: "shop"})
	var group sync.WaitGroup
	for user := range 8 {
		group.Go(func() {
			log := slog.New(l.Handler()).With("userId", user)
			for n := range 500 {
				log.Info(fmt.Sprint(n))
				log.Debug("below the level")
			}
			if err := l.Flush(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	seen := map[string]bool{}
	entries := stored()
	for _, e := range entries {
		seen[e.Instance+" "+e.User+" "+e.Message] = true
	}
	if len(entries) != 4000 || len(seen) != 4000 || !seen["shop 7 499"] {
		t.Errorf("%d entries, of which %d differ", len(entries), len(seen))
	}
}

func TestARecordOfTooManyValuesKeepsItsMessage(t *testing.T) {
	l, stored := start(t, logger.Options{})
	var args []any
	for i := range 40 {
		args = append(args, fmt.Sprint("list", i), make([]int, 30_000))
	}
	slog.New(l.Handler()).Info("wide", args...)
	if entries := stored(); len(entries) != 1 || entries[0].Message != "wide" || object(t, entries[0])["cut"] == nil {
		t.Errorf("got %d entries", len(entries))
	}
}

// BenchmarkHandler includes the last commit, and for the file its sync.
func BenchmarkHandler(b *testing.B) {
	run := func(b *testing.B, h slog.Handler, finish func() error) {
		log := slog.New(h)
		b.ResetTimer()
		for i := range b.N {
			log.Info("request completed", "userId", 1000+i%5000, "ip", "192.0.2.1", "path", "/api/cart", "status", 200, "requestId", uint64(i)*0x9e3779b97f4a7c15)
		}
		if err := finish(); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "entries/s")
	}
	b.Run("store", func(b *testing.B) {
		l, _ := start(b, logger.Options{})
		run(b, l.Handler(), l.Close)
	})
	b.Run("JSON file", func(b *testing.B) {
		file, err := os.Create(filepath.Join(b.TempDir(), "log"))
		if err != nil {
			b.Fatal(err)
		}
		defer file.Close()
		run(b, slog.NewJSONHandler(file, nil), file.Sync)
	})
}
