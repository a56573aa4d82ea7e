package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/when"
)

// checkSummary tries a summary on both kinds of store, under random filters.
func checkSummary(t *testing.T, check func(t *rapid.T, store *engine.Store, f engine.Filter, selected []sample)) {
	t.Parallel()
	c := newCorpus(t, 7, 900)
	rapid.Check(t, func(t *rapid.T) {
		filter, selected := c.drawFilter(t, rapid.IntRange(-1, 0).Draw(t, "depth"))
		check(t, c.stores[rapid.SampledFrom([]string{"packed", "active"}).Draw(t, "store")], filter, selected)
	})
}

func drawSummaryField(t *rapid.T) string {
	return rapid.SampledFrom(append([]string{"level"}, searchedFields...)).Draw(t, "summarised")
}

func distinctTexts(texts []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

func countSamples(samples []sample, valuesOf func(*sample) []string) map[string]int64 {
	counts := map[string]int64{}
	for _, s := range samples {
		for _, value := range distinctTexts(valuesOf(&s)) {
			counts[value]++
		}
	}
	return counts
}

func countField(samples []sample, field string) map[string]int64 {
	return countSamples(samples, func(s *sample) []string { return s.field(field) })
}

func checkRanking(t *rapid.T, got []engine.ValueCount, err error, counts map[string]int64, limit int) {
	t.Helper()
	var want []engine.ValueCount
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		want = append(want, engine.ValueCount{Value: value, Count: counts[value]})
	}
	slices.SortStableFunc(want, func(a, b engine.ValueCount) int { return cmp.Compare(b.Count, a.Count) })
	if limit > 0 {
		want = want[:min(limit, len(want))]
	}
	if err != nil || got == nil || !slices.Equal(got, want) {
		t.Fatalf("got %v, %v\nwant %v", got, err, want)
	}
}

func TestTopAgreesWithTheModel(t *testing.T) {
	checkSummary(t, func(t *rapid.T, store *engine.Store, f engine.Filter, selected []sample) {
		field, limit := drawSummaryField(t), rapid.IntRange(0, 20).Draw(t, "limit")
		got, err := engine.Top(t.Context(), store, f, field, limit)
		checkRanking(t, got, err, countField(selected, field), limit)
	})
}

func TestFieldsAgreeWithTheModel(t *testing.T) {
	checkSummary(t, func(t *rapid.T, store *engine.Store, f engine.Filter, selected []sample) {
		fields, err := engine.Fields(t.Context(), store, f)
		got := []engine.ValueCount{}
		for _, field := range fields {
			got = append(got, engine.ValueCount{Value: field.Name, Count: field.Count})
		}
		checkRanking(t, got, err, countSamples(selected, func(s *sample) (paths []string) {
			for _, v := range s.values {
				paths = append(paths, v.path)
			}
			return paths
		}), 0)
	})
}

func TestPatternsAgreeWithTheModelAndTheirQueries(t *testing.T) {
	checkSummary(t, func(t *rapid.T, store *engine.Store, f engine.Filter, selected []sample) {
		patterns, err := engine.Patterns(t.Context(), store, f, 0)
		got := []engine.ValueCount{}
		for _, p := range patterns {
			got = append(got, engine.ValueCount{Value: p.Pattern, Count: p.Count})
		}
		checkRanking(t, got, err, countSamples(selected, func(s *sample) (patterns []string) {
			for _, message := range s.field("message") {
				patterns = append(patterns, string(pattern.Append(nil, []byte(message))))
			}
			return patterns
		}), 0)
		if len(patterns) > 0 {
			p := rapid.SampledFrom(patterns).Draw(t, "pattern")
			f.Query += " " + p.Query
			if count, err := store.Count(t.Context(), f); err != nil || count != p.Count {
				t.Fatalf("%s selects %d, %v; want %d", f.Query, count, err, p.Count)
			}
		}
	})
}

func TestHistogramAgreesWithTheModel(t *testing.T) {
	zone, err := when.Zone("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	checkSummary(t, func(t *rapid.T, store *engine.Store, f engine.Filter, selected []sample) {
		o := engine.HistogramOptions{
			Step:    rapid.SampledFrom([]when.Step{{}, {Fixed: 3 * time.Hour}, {Days: 1}, {Months: 1}}).Draw(t, "step"),
			Buckets: rapid.IntRange(2, 50).Draw(t, "buckets"),
			By:      rapid.SampledFrom([]string{"", "level", "user", "tags", "web.code", "ip"}).Draw(t, "by"),
			Zone:    zone,
		}
		h, err := engine.HistogramOf(t.Context(), store, f, o)
		if err != nil || o.Step.IsZero() && len(h.Buckets) > o.Buckets {
			t.Fatalf("%d buckets, %v", len(h.Buckets), err)
		}
		rest := selected
		for i, b := range h.Buckets {
			inside := rest
			for len(rest) > 0 && !rest[len(rest)-1].time.Before(b.Start) && rest[len(rest)-1].time.Before(b.End) {
				rest = rest[:len(rest)-1]
			}
			inside = inside[len(rest):]
			if b.Count != int64(len(inside)) || o.By != "" && !maps.Equal(b.By, countField(inside, o.By)) {
				t.Fatalf("bucket %+v, want %d: %v", b, len(inside), countField(inside, o.By))
			}
			if i > 0 && !b.Start.Equal(h.Buckets[i-1].End) || h.Step.Days > 0 && b.Start.In(zone).Hour() != 0 {
				t.Fatalf("bucket %d starts at %v", i, b.Start)
			}
			if b.Count == 0 && (i == 0 && f.Since.IsZero() || i == len(h.Buckets)-1 && f.Until.IsZero()) {
				t.Fatalf("bucket %d lies beyond the matches", i)
			}
		}
		if len(rest) > 0 {
			t.Fatalf("%d entries are in no bucket", len(rest))
		}
	})
}

func TestStatsAgreeWithTheModel(t *testing.T) {
	checkSummary(t, func(t *rapid.T, store *engine.Store, f engine.Filter, selected []sample) {
		field := rapid.SampledFrom([]string{"took", "big", "web.code", "tags", "note"}).Draw(t, "numbers")
		by := rapid.SampledFrom([]string{"", "level", "tags", "user", "web.code"}).Draw(t, "by")
		groups := map[string][]float64{}
		for _, s := range selected {
			keys := []string{""}
			if by != "" {
				keys = distinctTexts(s.field(by))
			}
			for _, text := range s.field(field) {
				for i := 0; i < len(keys) && readDecimal(text) != nil; i++ {
					number, _ := readDecimal(text).Float64()
					groups[keys[i]] = append(groups[keys[i]], number)
				}
			}
		}
		rows, err := engine.StatsOf(t.Context(), store, f, field, by)
		if err != nil || len(rows) != len(groups) {
			t.Fatalf("%d rows, %v; want %d", len(rows), err, len(groups))
		}
		for i, got := range rows {
			numbers, mean := slices.Sorted(slices.Values(groups[got.By])), 0.0
			for _, number := range numbers {
				mean += number / float64(len(numbers))
			}
			at := func(percent int) float64 { return numbers[(percent*len(numbers)+99)/100-1] }
			want := engine.Stats{By: got.By, Count: int64(len(numbers)), Min: numbers[0], Mean: got.Mean,
				P50: at(50), P95: at(95), P99: at(99), Max: at(100)}
			if got != want || math.Abs(got.Mean-mean) > 1e-9*max(1, math.Abs(mean)) || i > 0 && got.Count > rows[i-1].Count {
				t.Fatalf("row %d is %+v, want %+v with the mean %v", i, got, want, mean)
			}
		}
	})
}

func TestProfileAgreesWithTheModel(t *testing.T) {
	checkSummary(t, func(t *rapid.T, store *engine.Store, f engine.Filter, selected []sample) {
		user := fmt.Sprintf("u_%04d", rapid.IntRange(0, 30).Draw(t, "user"))
		own := slices.DeleteFunc(selected, func(s sample) bool { return s.roles["user"] != user })
		p, err := engine.ProfileOf(t.Context(), store, f, user)
		checkRanking(t, p.Levels, err, countField(own, "level"), 0)
		checkRanking(t, p.Categories, err, countField(own, "category"), 0)
		checkRanking(t, p.Addresses, err, countField(own, "ip"), 0)
		if p.Count != int64(len(own)) || len(own) > 0 &&
			(!p.LastSeen.Equal(own[0].time) || !p.FirstSeen.Equal(own[len(own)-1].time) || string(p.Latest[0].Line) != own[0].line) {
			t.Fatalf("got %+v, want %d entries", p, len(own))
		}
	})
}

func TestUnknownFields(t *testing.T) {
	store := storeOfLines(t, `{"service":"a","http":{"status":200},"gone":null}`)
	got, err := engine.UnknownFields(t.Context(), store, "sevrice:a http:* NOT gone:1 user:u word lveel:x htt:1", "status", "ip", "sevrice", ".zzz")
	want := []engine.UnknownField{
		{Name: "sevrice", Nearest: "service", Phrase: `"sevrice:a"`}, {Name: "lveel", Nearest: "level", Phrase: `"lveel:x"`},
		{Name: "htt", Nearest: "http", Phrase: `"htt:1"`},
		{Name: "status", Nearest: "http.status"}, {Name: "zzz"},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestAbsurdSummariesAreRefused(t *testing.T) {
	store := storeOfLines(t, `{"time":"2026-01-01T00:00:00Z"}`, `{"time":"2026-06-01T00:00:00Z"}`)
	_, err := engine.HistogramOf(t.Context(), store, engine.Filter{}, engine.HistogramOptions{Step: when.Step{Fixed: time.Millisecond}})
	if !errors.Is(err, engine.ErrInvalid) || !strings.Contains(err.Error(), "longer step") {
		t.Errorf("a histogram of milliseconds: %v", err)
	}
	if _, err := engine.Top(t.Context(), store, engine.Filter{}, "", 1); !errors.Is(err, engine.ErrInvalid) {
		t.Errorf("the top of no field: %v", err)
	}
}

func TestStatsStateTheirErrorOnceNumbersAreMany(t *testing.T) {
	t.Parallel()
	lines := make([]string, 70_000)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"n":%d}`, i+1)
	}
	rows, err := engine.StatsOf(t.Context(), storeOfLines(t, lines...), engine.Filter{}, "n", "")
	if err != nil || len(rows) != 1 {
		t.Fatal(rows, err)
	}
	r := rows[0]
	if r.Count != 70_000 || r.Min != 1 || r.Max != 70_000 || r.Mean != 35_000.5 ||
		r.RelativeError == 0 || math.Abs(r.P95/66_500-1) > r.RelativeError {
		t.Errorf("got %+v", r)
	}
}
