package cluster

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

var errSilent = errors.New("it has stopped answering")

// do sends a request. An answer may rightly take long, so while it waits it asks whether the server still answers at all.
func (c *Cluster) do(request *http.Request) (*http.Response, error) {
	ctx, end := context.WithCancelCause(request.Context())
	interval := cmp.Or(c.options.Patience, 10*time.Second) / 2
	go func() {
		for sleep(ctx, interval) == nil {
			if c.isSilent(ctx, interval) {
				end(errSilent)
			}
		}
	}()
	answer, err := c.client.Do(request.WithContext(ctx))
	if err != nil {
		end(nil)
		return nil, err
	}
	answer.Body = watchedBody{answer.Body, end}
	return answer, nil
}

// isSilent takes any answer for a sign of life, even a proxy's refusal.
func (c *Cluster) isSilent(ctx context.Context, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.address.base+"/health", nil)
	if err != nil {
		return false
	}
	c.identify(request)
	answer, err := c.client.Do(request)
	if err == nil {
		answer.Body.Close()
	}
	return errors.Is(err, context.DeadlineExceeded)
}

// watchedBody ends the watch over its request when it is closed.
type watchedBody struct {
	io.ReadCloser
	end context.CancelCauseFunc
}

func (b watchedBody) Close() error {
	defer b.end(nil)
	return b.ReadCloser.Close()
}
