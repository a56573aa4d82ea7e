// Package cluster ships a store's entries to VictoriaLogs, and reads and erases what a VictoriaLogs
// server or cluster holds, whoever put it there. docs/cluster.md describes the rows.
//
// A filter is sent as LogsQL that matches at least as much, and the engine's own evaluator has the last
// word. An erasure is worked out in a scratch store by the engine's own eraser, and then carried out by ids.
package cluster

import (
	"net/http"
	"sync/atomic"
	"time"

	"github.com/shardlog/shardlog/engine"
)

// Options are the choices made when a cluster is opened.
type Options struct {
	// Credentials are used where the address has none.
	Credentials
	Origin   string // as in [engine.Options]; when it is "", an entry's origin is the host that shipped it
	ReadOnly bool
	// Patience is how long the cluster may be silent, even about its health, before it counts as down. 0 is ten seconds.
	Patience time.Duration
	// Scratch makes an empty temporary store, and a function that removes it. Erasing needs it.
	Scratch func() (store *engine.Store, remove func() error, err error)
}

// Credentials are a bearer token, or else a user and a password.
type Credentials struct{ Token, User, Password string }

// Cluster is one tenant of a VictoriaLogs server or cluster. It is safe for concurrent use.
type Cluster struct {
	address Address
	options Options
	client  *http.Client
	skew    atomic.Int64 // how far the cluster's clock is ahead of ours, in nanoseconds
	polled  polled
}

var _ engine.Eraser = (*Cluster)(nil)

// Open returns a cluster without connecting to it. The usual variables name its proxy and its certificate authority.
func Open(address Address, options Options) *Cluster {
	if address.credentials != (Credentials{}) {
		options.Credentials = address.credentials
	}
	const longestCall = 10 * time.Minute
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: dialer().DialContext, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 8,
		IdleConnTimeout: 30 * time.Second, TLSHandshakeTimeout: 10 * time.Second, ResponseHeaderTimeout: 2 * time.Minute,
	}
	// A redirect would turn a POST into a GET, which stores nothing, or take the logs to another host.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Cluster{address: address, options: options, client: &http.Client{Transport: transport, CheckRedirect: stay, Timeout: longestCall}}
}

// Close ends the idle connections.
func (c *Cluster) Close() error {
	c.client.CloseIdleConnections()
	return nil
}

// Origin returns the cluster's name among several stores, or "".
func (c *Cluster) Origin() string { return c.options.Origin }

// ReadOnly implements [engine.Eraser].
func (c *Cluster) ReadOnly() bool { return c.options.ReadOnly }

// now goes by the cluster's clock, so that a host whose own is wrong still dates its control rows well.
func (c *Cluster) now() time.Time { return time.Now().Add(time.Duration(c.skew.Load())) }
