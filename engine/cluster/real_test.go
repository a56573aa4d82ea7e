package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cluster"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/engine/entry"
)

// tenant is a test's own part of the cluster that .ci/servers starts.
type tenant struct {
	*cluster.Cluster
	t       *testing.T
	base    string
	account uint32
}

func newTenant(t *testing.T) *tenant {
	base := os.Getenv("SHARDLOG_TEST_CLUSTER")
	if base == "" {
		t.Skip("no cluster is named in SHARDLOG_TEST_CLUSTER; run this through .ci/servers")
	}
	c := &tenant{t: t, base: base, account: rand.Uint32()}
	c.Cluster = c.openAt(base)
	return c
}

func (c *tenant) openAt(base string) *cluster.Cluster {
	address, err := cluster.ParseAddress(fmt.Sprintf("%s?AccountID=%d", base, c.account))
	if err != nil {
		c.t.Fatal(err)
	}
	opened := cluster.Open(address, cluster.Options{Scratch: func() (*engine.Store, func() error, error) {
		store, _ := enginetest.StoreOf(c.t, engine.Options{}, nil)
		return store, func() error { return nil }, nil
	}})
	c.t.Cleanup(func() { opened.Close() })
	return opened
}

func (c *tenant) ship(store *engine.Store) cluster.Shipped {
	c.t.Helper()
	result, err := c.Ship(c.t.Context(), store, cluster.ShipOptions{Host: "web1"})
	if c.Expire(); err != nil {
		c.t.Fatal(err)
	}
	return result
}

// insert stores rows as another shipper would.
func (c *tenant) insert(rows ...string) {
	c.t.Helper()
	for _, path := range []string{"/insert/jsonline?_stream_fields=app", "/internal/force_flush"} {
		request, _ := http.NewRequestWithContext(c.t.Context(), http.MethodPost, c.base+path, strings.NewReader(strings.Join(rows, "\n")))
		request.Header.Set("AccountID", fmt.Sprint(c.account))
		answer, err := http.DefaultClient.Do(request)
		if err != nil {
			c.t.Fatal(err)
		}
		answer.Body.Close()
	}
	c.Expire()
}

func entriesOf(t *testing.T, source engine.Source, query string) (entries []entry.Entry) {
	t.Helper()
	for e, err := range source.Entries(t.Context(), engine.Request{Filter: engine.Filter{Query: query}}) {
		if err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		entries = append(entries, e)
	}
	return entries
}

// linesOf returns the matches in sorted order, and holds their count to them.
func linesOf(t *testing.T, source engine.Source, query string) (lines []string) {
	t.Helper()
	for _, e := range entriesOf(t, source, query) {
		lines = append(lines, string(e.Line))
	}
	if count, err := engine.Count(t.Context(), source, engine.Filter{Query: query}); err != nil || count != int64(len(lines)) {
		t.Errorf("%s has %d entries, and a count of %d, %v", query, len(lines), count, err)
	}
	slices.Sort(lines)
	return lines
}

func checkSame(t *testing.T, got, want engine.Source, query string) {
	t.Helper()
	if got, want := linesOf(t, got, query), linesOf(t, want, query); !slices.Equal(got, want) {
		t.Errorf("%q gives %d entries: %.120q\nwant %d: %.120q", query, len(got), got[:min(len(got), 20)], len(want), want[:min(len(want), 20)])
	}
}

// stamp returns a time some seconds into yesterday.
func stamp(seconds int) string {
	return time.Now().UTC().Truncate(24 * time.Hour).Add(time.Duration(seconds)*time.Second - 24*time.Hour).Format(time.RFC3339)
}

// dated gives each of some objects' members a time and braces.
func dated(members ...string) (lines []string) {
	for i, m := range members {
		lines = append(lines, fmt.Sprintf(`{"time":%q,%s}`, stamp(i), m))
	}
	return lines
}

func TestAClusterIsASource(t *testing.T) {
	enginetest.TestSource(t, func(t *testing.T, lines []string) (engine.Source, func(...string)) {
		c := newTenant(t)
		one, addToOne := enginetest.StoreOf(t, engine.Options{}, lines[:len(lines)/2])
		other, _ := enginetest.StoreOf(t, engine.Options{}, lines[len(lines)/2:])
		c.ship(one)
		c.ship(other)
		return c, func(lines ...string) {
			addToOne(lines...)
			c.ship(one)
		}
	})
}
