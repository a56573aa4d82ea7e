package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/shardlog/shardlog/engine/internal/store"
)

// The kinds of control row. Each has a stream of its own, and none is an entry.
const (
	arrivalKind = "arrival" // all of a store's entries through an id are on the cluster
	erasureKind = "erasure" // an erasure has begun
	receiptKind = "receipt"
	probeKind   = "probe" // shows that inserts get through
)

func controlRows(kind string) string { return fmt.Sprintf("{%s=%q}", controlField, kind) }

func startControl(line []byte, kind string, now time.Time) []byte {
	line = startRow(line, store.NanosOf(now))
	line = appendField(line, messageField, "shardlog "+kind)
	return appendField(line, controlField, kind)
}

// announce says that a store's entries have arrived, through an id.
func (c *Cluster) announce(ctx context.Context, identity string, through uint64) error {
	line := appendField(startControl(nil, arrivalKind, c.now()), subjectField, identity)
	line = appendField(line, throughField, strconv.FormatUint(through, 10))
	return c.insert(ctx, ownStreams(), append(line, "}\n"...))
}

// arrivals raises the id of each store in through to that of its latest arrival within a span of time.
func (c *Cluster) arrivals(ctx context.Context, span string, through map[string]uint64) error {
	logsQL := fmt.Sprintf("%s %s | stats by (%s) max(%s) n", controlRows(arrivalKind), span, subjectField, throughField)
	return c.query(ctx, logsQL, func(r *row) error {
		if identity := r.get(subjectField); isIdentity(identity) {
			through[identity] = max(through[identity], uint64(r.number("n")))
		}
		return nil
	})
}

// record stores some JSON in control rows, and waits until they show.
func (c *Cluster) record(ctx context.Context, kind string, data []byte) error {
	const patience = 20 * time.Second
	subject, now := newIdentity(), c.now()
	var lines []byte
	var rows int64
	for label, text := range partsOf(data) {
		lines = appendField(startControl(lines, kind, now), subjectField, subject)
		lines = append(appendField(appendField(lines, partField, label), dataField, text), "}\n"...)
		rows++
	}
	if err := c.insert(ctx, ownStreams(), lines); err != nil {
		return err
	}
	c.flush(ctx)
	filter := all(controlRows(kind), between(store.NanosOf(now), store.NanosOf(now)), among(subjectField, subject))
	for start := time.Now(); time.Since(start) < patience; {
		if count, err := c.count(ctx, filter); err != nil || count >= rows {
			return err
		}
		if err := sleep(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
	return c.failure(ctx, 0, "the cluster takes rows but does not store them; is a storage node out of disk space?")
}

// records returns what [Cluster.record] has stored of a kind, oldest first.
func records[Record any](ctx context.Context, c *Cluster, kind string) ([]Record, error) {
	type name struct {
		nanos   int64
		subject string
	}
	whole, parts := map[name]Record{}, assembler{}
	err := c.query(ctx, controlRows(kind), func(r *row) error {
		data, complete := parts.add(r.get(subjectField), r)
		if !complete {
			return nil
		}
		var record Record
		if err := json.Unmarshal(data, &record); err != nil {
			return fmt.Errorf("the cluster's %s of %s is unreadable: %w", kind, r.get(timeField), err)
		}
		whole[name{r.nanos(timeField), r.get(subjectField)}] = record
		return nil
	})
	var list []Record
	for _, n := range slices.SortedFunc(maps.Keys(whole), func(a, b name) int {
		return cmp.Or(cmp.Compare(a.nanos, b.nanos), cmp.Compare(a.subject, b.subject))
	}) {
		list = append(list, whole[n])
	}
	return list, err
}

const identityLength = 13

// newIdentity returns a random name, which starts with a letter so that VictoriaLogs never takes it for a number.
func newIdentity() string { return "S" + rand.Text()[:identityLength-1] }

func isIdentity(text string) bool {
	_, err := base64.RawURLEncoding.DecodeString(text[min(1, len(text)):])
	return len(text) == identityLength && text[0] == 'S' && err == nil
}
