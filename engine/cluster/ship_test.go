package cluster_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cluster"
	"github.com/shardlog/shardlog/engine/enginetest"
)

var recheck = cluster.ShipOptions{Recheck: true}

func numbered(from, to int) []string {
	var members []string
	for n := range to {
		members = append(members, fmt.Sprintf(`"n":%d`, n))
	}
	return dated(members...)[from:]
}

// behindProxy opens the tenant through a proxy that lets fault have the first request for a path. forward passes a copy of it on.
func (c *tenant) behindProxy(path string, fault func(w http.ResponseWriter, forward func())) *cluster.Cluster {
	target, _ := url.Parse(c.base)
	proxy := httputil.NewSingleHostReverseProxy(target)
	var struck atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, path) || struck.Swap(true) {
			proxy.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		fault(w, func() {
			again := r.Clone(context.WithoutCancel(r.Context()))
			again.Body = io.NopCloser(bytes.NewReader(body))
			proxy.ServeHTTP(httptest.NewRecorder(), again)
		})
	}))
	c.t.Cleanup(server.Close)
	return c.openAt(server.URL)
}

func TestEachEntryArrivesOnce(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(http.ResponseWriter, func()){
		"stored, but the answer is lost": func(w http.ResponseWriter, forward func()) { forward(); w.WriteHeader(http.StatusGatewayTimeout) },
		"refused":                        func(w http.ResponseWriter, _ func()) { w.WriteHeader(http.StatusServiceUnavailable) },
		"accepted, and lost":             func(http.ResponseWriter, func()) {},
		"stored twice":                   func(_ http.ResponseWriter, forward func()) { forward(); forward() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newTenant(t)
			store, _ := enginetest.StoreOf(t, engine.Options{}, append(numbered(0, 50), awkwardLines()...))
			if result, err := c.behindProxy("/insert", fault).Ship(t.Context(), store, cluster.ShipOptions{}); err != nil || result.Shipped != int64(50+len(awkwardLines())) || result.Doubled > 0 {
				t.Fatalf("shipping gives %+v, %v", result, err)
			}
			// The same cluster under another address has it all, too.
			if result := c.ship(store); result.Shipped != 0 {
				t.Errorf("shipping again gives %+v", result)
			}
			checkSame(t, c, store, "")
		})
	}
}

func TestAShipThatWasStoppedIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	c := newTenant(t)
	store, add := enginetest.StoreOf(t, engine.Options{}, numbered(0, 50))
	ctx, stop := context.WithCancel(t.Context())
	to := c.behindProxy("/insert", func(_ http.ResponseWriter, forward func()) { stop(); forward() })
	if _, err := to.Ship(ctx, store, cluster.ShipOptions{}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	add(numbered(50, 60)...)
	if result, err := to.Ship(t.Context(), store, cluster.ShipOptions{}); err != nil || result.Shipped != 10 {
		t.Errorf("the next gives %+v, %v", result, err)
	}
	checkSame(t, c, store, "")
}

func TestARestoredBackupShipsWhatIsNew(t *testing.T) {
	t.Parallel()
	c := newTenant(t)
	store, add := enginetest.StoreOf(t, engine.Options{}, numbered(0, 10))
	c.ship(store)
	dir := filepath.Join(t.TempDir(), "backup")
	if err := store.Backup(t.Context(), dir, nil); err != nil {
		t.Fatal(err)
	}
	add(numbered(10, 20)...)
	c.ship(store)
	restored, err := engine.Open(dir, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The first five are imported again, and the others get ids that the cluster has seen.
	for _, line := range append(numbered(10, 15), numbered(20, 25)...) {
		if err := restored.Append(t.Context(), "", []byte(line)); err != nil {
			t.Fatal(err)
		}
	}
	add(numbered(20, 25)...)
	if result := c.ship(restored); result.Shipped != 5 {
		t.Errorf("shipping the backup gives %+v", result)
	}
	checkSame(t, c, store, "")
}

func TestWhatTheClusterDropsIsNamed(t *testing.T) {
	t.Parallel()
	c := newTenant(t)
	store, _ := enginetest.StoreOf(t, engine.Options{}, append(numbered(0, 3), `{"time":"2199-01-01T00:00:00Z"}`))
	result := c.ship(store)
	if result.Shipped != 3 || result.Dropped != 1 || len(result.Drops) != 1 || result.Drops[0].From.Year() != 2199 {
		t.Errorf("shipping gives %+v", result)
	}
}
