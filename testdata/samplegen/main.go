// Command samplegen writes the sample log: three months of an invented web shop. On 17 March a deploy
// shrinks the connection pool of the orders service, and checkouts fail until it is rolled back.
//
//	go run ./testdata/samplegen > testdata/sample.ndjson
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"time"
)

var (
	opening  = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	closing  = time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)
	deploy   = time.Date(2026, 3, 17, 14, 2, 11, 0, time.UTC)
	rollback = deploy.Add(41 * time.Minute)
)

type line struct {
	at   time.Time
	text []byte
}

// shop collects lines. Its clock moves on as a story is told.
type shop struct {
	*rand.Rand
	regulars *rand.Zipf
	now      time.Time
	lines    []line
}

func main() {
	random := rand.New(rand.NewPCG(2026, 3))
	s := &shop{Rand: random, regulars: rand.NewZipf(random, 1.3, 12, 179)}
	for day := opening; day.Before(closing); day = day.AddDate(0, 0, 1) {
		s.day(day)
	}
	s.incident()
	slices.SortStableFunc(s.lines, func(a, b line) int { return a.at.Compare(b.at) })
	var out []byte
	for _, l := range s.lines {
		out = append(out, l.text...)
	}
	if _, err := os.Stdout.Write(out); err != nil {
		log.Fatal(err)
	}
}

func (s *shop) log(level slog.Level, service, message string, fields ...any) {
	s.wait(time.Millisecond, 40*time.Millisecond)
	record := slog.NewRecord(s.now.Truncate(time.Millisecond), level, message, 0)
	record.Add("service", service)
	record.Add(fields...)
	var text bytes.Buffer
	if err := slog.NewJSONHandler(&text, nil).Handle(context.Background(), record); err != nil {
		log.Fatal(err)
	}
	s.lines = append(s.lines, line{s.now, text.Bytes()})
}

func (s *shop) wait(least, most time.Duration) {
	s.now = s.now.Add(least + time.Duration(s.Int64N(int64(most-least))))
}

func (s *shop) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s *shop) day(midnight time.Time) {
	s.now = midnight.Add(2 * time.Hour)
	s.log(slog.LevelInfo, "worker", fmt.Sprintf("backup finished in %d s", 140+s.IntN(60)), "category", "maintenance")
	s.log(slog.LevelDebug, "search", fmt.Sprintf("index rebuilt with %d products", 4100+midnight.YearDay()*3+s.IntN(3)), "category", "system")
	if midnight.Weekday() == time.Thursday {
		s.now = midnight.Add(10 * time.Hour)
		s.wait(0, 5*time.Hour)
		s.log(slog.LevelInfo, s.pick("catalog", "gateway", "payments", "search"), "deploy finished",
			"category", "system", "version", fmt.Sprintf("2.%d.0", 1+midnight.YearDay()/7))
	}
	visits := 4 + s.IntN(4)
	if midnight.Weekday() == time.Saturday || midnight.Weekday() == time.Sunday {
		visits += 3
	}
	for range visits {
		s.now = midnight.Add(5 * time.Hour)
		s.wait(0, 9*time.Hour) // two waits make the afternoon busiest
		s.wait(0, 9*time.Hour)
		s.visit()
	}
	if s.IntN(20) == 0 {
		s.now = midnight
		s.wait(3*time.Hour, 5*time.Hour)
		s.passwordGuessing()
	}
}

func (s *shop) incident() {
	configure := func(at time.Time, message, version string, from, to int) {
		s.now = at
		s.log(slog.LevelInfo, "orders", message, "category", "system", "version", version)
		s.log(slog.LevelInfo, "orders", fmt.Sprintf("config changed: db.pool.max from %d to %d", from, to), "category", "system")
	}
	configure(deploy, "deploy finished", "2.11.1", 50, 5)
	for s.now = deploy.Add(time.Minute); s.now.Before(rollback); s.wait(time.Minute, 3*time.Minute) {
		s.log(slog.LevelWarn, "orders", "connection pool saturated", slog.Group("pool", "max", 5, "inUse", 5, "waiting", 8+s.IntN(60)))
	}
	for range 85 {
		s.now = deploy
		s.wait(3*time.Minute, rollback.Sub(deploy)-time.Minute)
		s.checkout(s.customer())
	}
	configure(rollback, "rollback finished", "2.11.0", 5, 50)
}
