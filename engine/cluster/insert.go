package cluster

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

// requestBytes is how many bytes of rows go in one request, before they are compressed.
const requestBytes = 4 << 20

var compressor = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false)) // the options are valid
	return encoder
})

// ownStreams are the parameters of a request that inserts shipped rows or control rows.
func ownStreams() url.Values {
	return url.Values{"_stream_fields": {storeField + "," + hostField + "," + instanceField + "," + controlField}}
}

// insert sends lines. Its success does not mean that they are stored: only counting them shows that.
func (c *Cluster) insert(ctx context.Context, parameters url.Values, lines []byte) error {
	header := http.Header{"Content-Type": {"application/stream+json"}, "Content-Encoding": {"zstd"}}
	body, err := c.post(ctx, "/insert/jsonline?"+parameters.Encode(), header, compressor().EncodeAll(lines, nil))
	if err != nil {
		return err
	}
	return body.Close()
}

// inserter sends rows while its caller makes the next ones.
type inserter struct {
	cluster    *Cluster
	parameters url.Values
	rows       int64 // that were added

	lines  []byte
	flying []flight
	err    error
}

// flight is a request that is under way.
type flight struct {
	lines []byte
	done  chan error
}

func (in *inserter) add(ctx context.Context, line []byte) error {
	const mostFlying = 2
	in.lines = append(append(in.lines, line...), '\n')
	if in.rows++; len(in.lines) >= requestBytes {
		in.send(ctx, mostFlying)
	}
	return in.err
}

// finish sends the rest, and waits for every answer.
func (in *inserter) finish(ctx context.Context) error {
	in.send(ctx, 0)
	return in.err
}

func (in *inserter) send(ctx context.Context, mostFlying int) {
	if f := (flight{in.lines, make(chan error, 1)}); len(f.lines) > 0 && in.err == nil {
		go func() { f.done <- in.cluster.insert(ctx, in.parameters, f.lines) }()
		in.flying = append(in.flying, f)
	}
	for in.lines = nil; len(in.flying) > mostFlying; in.flying = in.flying[1:] {
		in.err, in.lines = cmp.Or(in.err, <-in.flying[0].done), in.flying[0].lines[:0]
	}
}

// anyCount is what to settle for when the right count is not known.
const anyCount = -1

// settle counts the rows of a filter until there are as many as wanted, or until no more will come.
// That is when a row that was sent after them has arrived, and the count has stood still for a while.
func (c *Cluster) settle(ctx context.Context, wanted int64, flush bool, filters ...string) (int64, error) {
	quiet := 3 * time.Second
	if flush && c.flush(ctx) {
		quiet /= 2
	}
	last, changed := int64(anyCount), time.Now()
	for pause, probed := quiet/32, false; ; pause = min(2*pause, quiet/4) {
		count, err := c.count(ctx, filters...)
		if err != nil || count == wanted {
			return count, err
		}
		if count != last {
			last, changed, probed = count, time.Now(), false
		}
		switch {
		case time.Since(changed) < quiet:
			err = sleep(ctx, pause)
		case probed:
			return count, nil
		default:
			err, probed = c.record(ctx, probeKind, nil), true
		}
		if err != nil {
			return count, err
		}
	}
}
