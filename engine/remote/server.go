package remote

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"sync"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
)

// Opener opens the store that a client names by its path, or with "" the usual one. The store
// must take origin as [engine.Options.Origin]. What the client may do is the opener's choice alone.
type Opener func(path, origin string) (*engine.Store, error)

// Serve answers the calls of one client, until that hangs up or ctx ends.
func Serve(ctx context.Context, client io.ReadWriteCloser, open Opener) error {
	if _, err := fmt.Fprint(client, greeting, version, "\n"); err != nil {
		return err
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	s := &server{open: open, calls: http.NewServeMux()}
	s.route()
	listener := &soleListener{ctx: ctx, conn: servedConn{pipeConn{client}, hangUp}}
	_ = (&http.Server{ // it ends in the listener's error
		Handler: s.calls, Protocols: plainHTTP2(), ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
	}).Serve(listener)
	s.working.Lock() // an erasure that has committed still has files to remove
	defer s.working.Unlock()
	return nil
}

type server struct {
	open    Opener
	calls   *http.ServeMux
	working sync.RWMutex // each call holds it for reading
}

// call is what a handler has to work with.
type call struct {
	ctx   context.Context
	store *engine.Store
	w     http.ResponseWriter
}

func (s *server) route() {
	handle(s, callState, func(c call, _ none) (engine.State, error) { return c.store.State(c.ctx) })
	handle(s, callEntries, call.entries)
	handle(s, callAggregate, call.aggregate)

	handle(s, callRegistries, func(c call, _ none) ([]engine.Registry, error) { return c.store.Registries() })
	handle(s, callShardID, func(c call, name string) (string, error) { return c.store.ShardID(name) })
	handle(s, callShard, func(c call, id string) (engine.ShardDetail, error) { return c.store.Shard(c.ctx, id) })

	handle(s, callPolicy, func(c call, _ none) ([]byte, error) { return c.store.Policy() })
	handle(s, callSwapPolicy, call.swapPolicy)

	handle(s, callLink, func(c call, a linkArguments) (engine.Links, error) { return c.store.Link(c.ctx, a.Users, a.Known) })
	handle(s, callPlan, func(c call, change engine.Change) (engine.Plan, error) { return c.store.Plan(c.ctx, change) })
	handle(s, callApply, func(c call, plan engine.Plan) (engine.Outcome, error) { return c.store.Apply(c.ctx, plan, c.progress) })
	handle(s, callReceipts, func(c call, user string) ([]engine.Receipt, error) { return c.store.Receipts(user) })
	handle(s, callTombstones, func(c call, _ none) ([]engine.Tombstone, error) { return c.store.Tombstones(c.ctx) })
	handle(s, callVerify, func(c call, people []engine.Person) (engine.Verification, error) {
		return c.store.Verify(c.ctx, people)
	})
}

func handle[Arguments, Result any](s *server, name string, work func(call, Arguments) (Result, error)) {
	s.calls.HandleFunc("POST "+name, func(w http.ResponseWriter, r *http.Request) {
		s.working.RLock()
		defer s.working.RUnlock()
		var o outcome
		var arguments Arguments
		path, pathErr := url.QueryUnescape(r.Header.Get(pathHeader))
		origin, originErr := url.QueryUnescape(r.Header.Get(originHeader))
		err := errors.Join(pathErr, originErr, json.NewDecoder(io.LimitReader(r.Body, maxFrameBytes)).Decode(&arguments))
		var store *engine.Store
		if err == nil {
			store, err = s.open(path, origin)
		}
		if err == nil {
			result, workErr := work(call{r.Context(), store, w}, arguments)
			o.Result, err = json.Marshal(result)
			err = engine.JoinErrors(workErr, err)
		}
		o.setError(err)
		encoded, _ := json.Marshal(o)            // it is plain data
		_ = writeFrame(w, outcomeFrame, encoded) // the client may have gone
	})
}

func (c call) entries(r engine.Request) (_ none, err error) {
	var frame entryFrame
	for e, readErr := range c.store.Entries(c.ctx, r) {
		if err = readErr; err != nil {
			break
		}
		frame.add(&e)
		if len(frame.Writer) >= usualFrameBytes {
			if _, err := c.Write(frame.Writer); err != nil {
				return none{}, err
			}
			frame.reset()
		}
	}
	_, writeErr := c.Write(frame.Writer)
	return none{}, engine.JoinErrors(err, writeErr)
}

func (c call) aggregate(a aggregateArguments) (none, error) {
	partials, err := c.store.Aggregate(c.ctx, a.Filter, a.Specs...)
	defer aggregate.CloseAll(partials)
	for i := 0; i < len(partials) && !engine.Failed(err); i++ {
		err = engine.JoinErrors(err, partials[i].Encode(c))
	}
	return none{}, err
}

func (c call) swapPolicy(a swapArguments) (none, error) {
	return none{}, c.store.UpdatePolicy(c.ctx, func(old []byte) ([]byte, error) {
		if !bytes.Equal(old, a.Old) {
			return nil, engine.ErrConflict
		}
		return a.New, nil
	})
}

// Write sends a frame of data.
func (c call) Write(data []byte) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	return len(data), writeFrame(c.w, dataFrame, data)
}

func (c call) progress(done, total int64) {
	data, _ := binary.Append(nil, binary.LittleEndian, [2]int64{done, total}) // of fixed size
	if writeFrame(c.w, progressFrame, data) == nil {
		_ = http.NewResponseController(c.w).Flush() // a bar may miss a step
	}
}

// soleListener gives one connection, and then fails once its context has ended.
type soleListener struct {
	ctx  context.Context
	conn net.Conn
}

func (l *soleListener) Accept() (net.Conn, error) {
	if conn := l.conn; conn != nil {
		l.conn = nil
		return conn, nil
	}
	<-l.ctx.Done()
	return nil, net.ErrClosed
}

func (*soleListener) Close() error   { return nil }
func (*soleListener) Addr() net.Addr { return &net.UnixAddr{} }

// servedConn says when the server is done with it.
type servedConn struct {
	pipeConn
	closed func()
}

func (c servedConn) Close() error {
	c.closed()
	return c.pipeConn.Close()
}
