// Package remote reaches a store, or a file, on another host by running the user's own ssh.
//
// The far side is 'shardlog serve'. After a line of greeting, its standard input and output carry
// HTTP/2, which gives the calls of one connection their own flow control and cancellation.
// A call is a POST of its arguments as JSON. Its answer is frames, of which the last is the outcome.
package remote

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
)

// The far side greets with its version of the protocol, which both sides must share.
const (
	greeting = "shardlog serves protocol "
	version  = 1
)

// The headers of each call, escaped as in a URL. Going there, they never meet the remote shell.
const (
	pathHeader   = "Shardlog-Store"
	originHeader = "Shardlog-Origin"
)

// The calls.
const (
	callState      = "/state"
	callEntries    = "/entries"
	callAggregate  = "/aggregate"
	callRegistries = "/registries"
	callShardID    = "/shard-id"
	callShard      = "/shard"
	callLink       = "/link"
	callPlan       = "/plan"
	callApply      = "/apply"
	callReceipts   = "/receipts"
	callTombstones = "/tombstones"
	callPolicy     = "/policy"
	callSwapPolicy = "/swap-policy"
	callVerify     = "/verify"
)

// The arguments of the calls that have several.
type (
	aggregateArguments struct {
		Filter engine.Filter
		Specs  []aggregate.Spec
	}
	linkArguments struct {
		Users []string
		Known engine.Links
	}
	swapArguments struct{ Old, New []byte }
	none          struct{}
)

// A frame is its kind, the length of its bytes in 32 bits, and those.
const (
	dataFrame     = 'd'
	progressFrame = 'p' // two 64-bit numbers: done and total
	outcomeFrame  = 'o' // an outcome as JSON

	// maxFrameBytes is room for the largest entry with its split.
	maxFrameBytes = 128 << 20
)

func writeFrame(w io.Writer, kind byte, data []byte) error {
	if _, err := w.Write(binary.LittleEndian.AppendUint32([]byte{kind}, uint32(len(data)))); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}

var errMalformed = errors.New("its answer is not one that shardlog gives")

func readFrame(r *bufio.Reader, data *bytes.Buffer) (kind byte, err error) {
	var head [5]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, err
	}
	length := binary.LittleEndian.Uint32(head[1:])
	if length > maxFrameBytes {
		return 0, errMalformed
	}
	data.Reset()
	_, err = io.CopyN(data, r, int64(length)) // memory grows with what arrives, not with what is claimed
	return head[0], err
}

// outcome ends an answer.
type outcome struct {
	Result  json.RawMessage      `json:"result,omitempty"`
	Partial *engine.PartialError `json:"partial,omitempty"`
	Problem string               `json:"problem,omitempty"`
	Cause   int                  `json:"cause,omitempty"` // its place in causes, from 1
}

// causes are the errors that callers tell apart.
var causes = []error{engine.ErrInvalid, engine.ErrReadOnly, engine.ErrBusy, engine.ErrNoStore, engine.ErrRegistryDamaged, engine.ErrConflict}

func (o *outcome) setError(err error) {
	if partial, ok := errors.AsType[*engine.PartialError](err); ok {
		o.Partial = partial
	} else if err != nil {
		o.Problem = err.Error()
		o.Cause = 1 + slices.IndexFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
	}
}

func (o *outcome) error() error {
	const longestProblem = 2000
	switch {
	case o.Partial != nil && (len(o.Partial.Hosts) > 0 || len(o.Partial.Shards) == 0): // a host speaks only for its own shards
		return errMalformed
	case o.Partial != nil:
		for i, shard := range o.Partial.Shards {
			o.Partial.Shards[i].Problem = fmt.Sprintf("%.*s", longestProblem, shard.Problem)
		}
		return o.Partial
	case o.Problem == "":
		return nil
	}
	far := farError{text: fmt.Sprintf("%.*s", longestProblem, o.Problem)}
	if o.Cause > 0 && o.Cause <= len(causes) {
		far.cause = causes[o.Cause-1]
	}
	return far
}

// farError is an error in words of its own, such as the far side's, whose cause callers can still tell.
type farError struct {
	text  string
	cause error
}

func (e farError) Error() string { return e.text }
func (e farError) Unwrap() error { return e.cause }

func plainHTTP2() *http.Protocols {
	protocols := new(http.Protocols)
	protocols.SetUnencryptedHTTP2(true)
	return protocols
}

// pipeConn lets package http use a pair of pipes. HTTP/2's pings take the place of deadlines.
type pipeConn struct{ io.ReadWriteCloser }

func (pipeConn) LocalAddr() net.Addr              { return &net.UnixAddr{} }
func (pipeConn) RemoteAddr() net.Addr             { return &net.UnixAddr{} }
func (pipeConn) SetDeadline(time.Time) error      { return nil }
func (pipeConn) SetReadDeadline(time.Time) error  { return nil }
func (pipeConn) SetWriteDeadline(time.Time) error { return nil }
