package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// answer is the far side's answer to one call, as it arrives.
type answer struct {
	ctx      context.Context
	body     io.ReadCloser
	frames   *bufio.Reader
	data     bytes.Buffer // what is unread of the last frame of data
	progress engine.Progress
	outcome  *outcome // nil until it has come
}

var errLost error = farError{"the connection was lost, or the host stopped answering", engine.ErrUnreachable}

// send makes a call. Close its answer's body.
func send[Arguments any](ctx context.Context, s *Store, name string, arguments Arguments) (*answer, error) {
	body, err := json.Marshal(arguments)
	if err != nil {
		return nil, store.Invalid(err)
	}
	if bytes.Contains(bytes.ReplaceAll(body, []byte(`\\`), nil), []byte(`\ufffd`)) { // what JSON makes of other bytes
		return nil, store.Invalid(errors.New("text that is not UTF-8 cannot be sent to another host; run the command there"))
	}
	conn, err := s.connection(ctx)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://shardlog"+name, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set(pathHeader, url.QueryEscape(s.address.Path))
	request.Header.Set(originHeader, url.QueryEscape(s.options.Origin))
	response, err := conn.RoundTrip(request)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), errLost)
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, errMalformed
	}
	return &answer{ctx: ctx, body: response.Body, frames: bufio.NewReader(response.Body)}, nil
}

// next reads up to the next frame of data. At the outcome it returns io.EOF.
func (a *answer) next() error {
	for a.outcome == nil {
		kind, err := readFrame(a.frames, &a.data)
		switch {
		case errors.Is(err, errMalformed):
			return err
		case err != nil:
			return cmp.Or(a.ctx.Err(), errLost)
		case kind == dataFrame:
			return nil
		case kind == progressFrame:
			var counts [2]int64
			if binary.Read(&a.data, binary.LittleEndian, &counts) == nil && a.progress != nil {
				a.progress(min(max(counts[0], 0), counts[1]), counts[1])
			}
		default:
			a.outcome = new(outcome)
			if kind != outcomeFrame || json.Unmarshal(a.data.Next(a.data.Len()), a.outcome) != nil {
				*a.outcome = outcome{Problem: errMalformed.Error()}
			}
		}
	}
	return io.EOF
}

// Read gives the data of frame after frame.
func (a *answer) Read(p []byte) (int, error) {
	for a.data.Len() == 0 {
		if err := a.next(); err != nil {
			return 0, err
		}
	}
	return a.data.Read(p)
}

// end reads the outcome, which must come next, and returns its error.
func (a *answer) end() error {
	if err := a.next(); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errMalformed)
	}
	return a.outcome.error()
}

// ask makes a call whose result is all in its outcome.
func ask[Result, Arguments any](ctx context.Context, s *Store, name string, arguments Arguments, progress engine.Progress) (result Result, err error) {
	defer func() { err = s.named(err) }()
	a, err := send(ctx, s, name, arguments)
	if err != nil {
		return result, err
	}
	defer a.body.Close()
	a.progress = progress
	err = a.end()
	if a.outcome != nil && json.Unmarshal(a.outcome.Result, &result) != nil && !engine.Failed(err) {
		err = errMalformed
	}
	return result, err
}
