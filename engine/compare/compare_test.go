package compare_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/compare"
	"github.com/shardlog/shardlog/engine/query"
)

const requests = 6000 // one a second; an incident takes the second half

var (
	start  = time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)
	period = engine.Filter{Since: start.Add(requests / 2 * time.Second), Until: start.Add(requests * time.Second)}
)

// request is one entry of a service's log, most of whose fields are noise.
type request struct {
	Time      time.Time `json:"time"`
	Level     string    `json:"level"`
	Message   string    `json:"msg"`
	Host      string    `json:"host"`
	Version   string    `json:"version"`
	Region    string    `json:"region"`
	Path      string    `json:"path"`
	Tenant    int       `json:"tenant_id"`
	Client    string    `json:"client_ip"`
	Status    int       `json:"status"`
	Took      float64   `json:"took_ms"`
	Bytes     int       `json:"bytes"`
	RequestID string    `json:"request_id"`
	Session   string    `json:"session"`
	Sequence  int       `json:"n"`
	Received  string    `json:"received"`
	Heap      int       `json:"heap"`
	Replica   string    `json:"replica,omitempty"`
	Caller    string    `json:"caller"`
	Kind      string    `json:"error.kind,omitempty"`
	Stack     string    `json:"stack,omitempty"`
}

func (r *request) fail() {
	r.Level, r.Status, r.Message, r.Caller = "error", 502, "upstream failed after 3 tries", "proxy.go:88"
	r.Kind, r.Stack, r.Took = "Unavailable", "proxy.go:88\nserve.go:12", r.Took+900
}

// An incident changes one request of the second half. chance is true with a probability.
type incident func(r *request, chance func(float64) bool)

// storeOf makes a log with an incident. With wandering, a gauge drifts all the while, and has no part in it.
func storeOf(t testing.TB, seed uint64, wandering bool, change incident) *engine.Store {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	chance := func(p float64) bool { return random.Float64() < p }
	lines := make([][]byte, requests)
	for i := range lines {
		at := start.Add(time.Duration(i) * time.Second)
		r := request{
			Time: at, Level: "info", Status: 200, Caller: "serve.go:40", Sequence: i, Received: at.Format("2006-01-02 15:04"),
			Message: pick("request served", "request served", fmt.Sprintf("cache filled with %d keys", random.IntN(900))),
			Host:    fmt.Sprintf("web-%d", random.IntN(8)), Version: pick("4.1", "4.1", "4.1", "4.2"), Region: pick("eu", "us", "ap"),
			Path:   pick("/health", "/search", fmt.Sprintf("/orders/%d/pay", random.IntN(1e5)), fmt.Sprintf("/users/%d", random.IntN(1e5))),
			Tenant: 1000 + random.IntN(60), Client: fmt.Sprintf("10.0.%d.%d", random.IntN(250), random.IntN(250)),
			Took: math.Round(100*math.Exp(3+random.NormFloat64()*0.7)) / 100, Bytes: random.IntN(5000),
			RequestID: fmt.Sprintf("%016x", random.Uint64()), Session: fmt.Sprintf("s%d", i/25+random.IntN(3)),
		}
		if r.Replica = pick("", "", "r2"); wandering {
			r.Heap = int(5e8+1e8*math.Sin(float64(i)/700)) + random.IntN(1e7)
		}
		if i%250 == 0 {
			r.Message = "scheduler is alive"
		}
		if chance(0.01) {
			r.fail()
		}
		if i >= requests/2 {
			change(&r, chance)
		}
		var err error
		if lines[i], err = json.Marshal(r); err != nil {
			t.Fatal(err)
		}
	}
	store, err := engine.Open(t.TempDir(), engine.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	if err := store.Append(t.Context(), engine.DefaultInstance, lines...); err != nil {
		t.Fatal(err)
	}
	return store
}

func failing(when func(r *request) bool, share float64) incident {
	return func(r *request, chance func(float64) bool) {
		if when(r) && chance(share) {
			r.fail()
		}
	}
}

func changing(share float64, change func(r *request)) incident {
	return func(r *request, chance func(float64) bool) {
		if chance(share) {
			change(r)
		}
	}
}

func TestTheCauseIsInTheFirstThreeRows(t *testing.T) {
	failures := engine.Filter{Query: "level:error"}
	badVersion := failing(func(r *request) bool { return r.Version == "4.2" }, 0.3)
	badHost := failing(func(r *request) bool { return r.Host == "web-3" }, 0.4)
	slowRoute := changing(1, func(r *request) {
		if strings.HasSuffix(r.Path, "/pay") {
			r.Took *= 6
		}
	})
	for seed, c := range []struct {
		name   string
		change incident
		filter engine.Filter
		cause  string
	}{
		{"a bad version, from the errors", badVersion, failures, "version=4.2"},
		{"a bad version, from the period", badVersion, period, "version=4.2"},
		{"one host, from the errors", badHost, failures, "host=web-3"},
		{"one host, from the period", badHost, period, "host=web-3"},
		{"a slow route, from the period", slowRoute, period, "path=/orders/<*>/pay"},
		{"a slow route, from the slow", slowRoute, engine.Filter{Query: "took_ms:>100"}, "path=/orders/<*>/pay"},
		{"one tenant fails", failing(func(r *request) bool { return r.Tenant == 1017 }, 0.9), period, "tenant_id=1017"},
		{"one client floods", changing(0.15, func(r *request) { r.Client, r.Status = "203.0.113.9", 429 }), period, "client_ip=203.0.113.9"},
		{"a host goes silent", changing(1, func(r *request) { r.Host = strings.Replace(r.Host, "web-5", fmt.Sprint("web-", r.Bytes%5), 1) }), period, "host=web-5"},
		{"a message stops", changing(1, func(r *request) {
			if strings.HasPrefix(r.Message, "cache") {
				r.Message = "request served"
			}
		}), period, "pattern=cache filled"},
		{"a rare message stops", changing(1, func(r *request) { r.Message = strings.Replace(r.Message, "scheduler is alive", "request served", 1) }), period, "pattern=scheduler"},
		{"a field is gone", changing(1, func(r *request) { r.Replica = "" }), period, "replica="},
		{"a small tenant fails, and hardly adds to the errors", failing(func(r *request) bool { return r.Tenant == 1003 }, 0.4), period, "tenant_id=1003"},
		{"one host is slow while another fails", func(r *request, chance func(float64) bool) {
			if badHost(r, chance); r.Host == "web-6" {
				r.Bytes *= 3
			}
		}, period, "host=web-6"},
		{"one kind of work is slow, and only its message tells which", changing(1, func(r *request) {
			if strings.HasPrefix(r.Message, "cache") {
				r.Took *= 5
			}
		}), period, "pattern=cache filled"},
		{"replies grow", changing(0.3, func(r *request) { r.Bytes += 20000 }), period, "bytes=>="},
		{"a message becomes frequent", changing(0.1, func(r *request) { r.Message = "upstream failed after 3 tries" }), period, "pattern=upstream failed"},
		{"one new line, then errors", func(r *request, chance func(float64) bool) {
			switch {
			case r.Sequence == requests/2+5:
				r.Message = "pool resized to 2"
			case r.Sequence == requests-9, r.Sequence == requests-8:
				r.Message = "alert sent"
			case chance(0.2):
				r.fail()
				r.Message = []string{"no connection is free", "gave up waiting"}[r.Bytes%2]
			}
		}, period, "pattern=pool resized to <*>"},
		{"a region in a rollout", func(r *request, chance func(float64) bool) {
			if r.Host += "-new"; r.Region == "ap" && chance(0.2) {
				r.fail()
			}
		}, period, "region=ap"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			store := storeOf(t, uint64(seed), true, c.change)
			result, err := compare.Run(t.Context(), store, c.filter, compare.Options{})
			if err != nil {
				t.Fatal(err)
			}
			var rows []string
			for _, f := range result.Findings {
				rows = append(rows, f.Field+"="+f.Value)
				checkCounts(t, store, c.filter, result, f)
				if slices.Contains([]string{"request_id", "session", "n", "received", "time"}, f.Field) || strings.HasPrefix(c.filter.Query, f.Field+":") {
					t.Errorf("noise or the query's own term is listed: %+v", f)
				}
			}
			t.Logf("%q", rows[:min(len(rows), 4)])
			if at := slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, c.cause) }); at < 0 || at >= 3 {
				t.Errorf("%s is not in the first three of %q", c.cause, rows)
			}
		})
	}
}

// checkCounts holds a finding to what its query selects on each side.
func checkCounts(t *testing.T, store *engine.Store, matches engine.Filter, result compare.Result, f compare.Finding) {
	t.Helper()
	term, err := query.Parse(f.Query)
	if err != nil {
		t.Fatal(err)
	}
	baseline := engine.Filter{Since: result.BaselineSince, Until: result.BaselineUntil}
	if result.Against == compare.Rest {
		baseline.Query = "NOT " + matches.Query
	}
	count, err := store.Count(t.Context(), matches.And(term))
	baselineCount, baselineErr := store.Count(t.Context(), baseline.And(term))
	if err != nil || baselineErr != nil || count != f.Count || baselineCount != f.BaselineCount {
		t.Errorf("%+v: its query selects %d and %d (%v, %v)", f, count, baselineCount, err, baselineErr)
	}
}

func TestExtractedFieldsAreCompared(t *testing.T) {
	store := storeOf(t, 1, false, func(r *request, chance func(float64) bool) {
		if r.Message = "sent to " + []string{"east", "west"}[r.Bytes%2]; r.Bytes%2 == 0 && r.Region == "ap" && chance(0.5) {
			r.Status = 503
		}
	})
	const extract = `| extract "sent to <side>"`
	for text, want := range map[string]string{"status:503 " + extract: "side=east", extract + " | where side:east status:503": "region=ap"} {
		result, err := compare.Run(t.Context(), store, engine.Filter{Query: text}, compare.Options{Limit: 3})
		if err != nil || !slices.ContainsFunc(result.Findings, func(f compare.Finding) bool { return f.Field+"="+f.Value == want }) {
			t.Errorf("%s lacks %s: %+v, %v", text, want, result, err)
		}
	}
	for _, text := range []string{"status:503 | head 5", "status:503 | stats count", extract} {
		if _, err := compare.Run(t.Context(), store, engine.Filter{Query: text}, compare.Options{}); !errors.Is(err, engine.ErrInvalid) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAQuietPeriodHasNoFindings(t *testing.T) {
	for seed := range uint64(3) {
		result, err := compare.Run(t.Context(), storeOf(t, seed, false, changing(0, nil)), period, compare.Options{})
		if err != nil || len(result.Findings) > 0 || result.Count != requests/2 || result.BaselineCount != requests/2 {
			t.Errorf("got %+v, %v", result, err)
		}
	}
}

func TestAComparisonNeedsABaseline(t *testing.T) {
	store := storeOf(t, 1, false, changing(0, nil))
	for _, against := range []compare.Baseline{compare.Default, compare.Previous, compare.Rest, "yesterday"} {
		if _, err := compare.Run(t.Context(), store, engine.Filter{}, compare.Options{Against: against}); !errors.Is(err, engine.ErrInvalid) {
			t.Errorf("against %q: got %v", against, err)
		}
	}
}
