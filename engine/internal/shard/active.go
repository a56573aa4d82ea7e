package shard

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/engine/wire"
)

const (
	logPrefix = "log:"

	// indexedUserBytes is how much of a user id goes into a key. The index only says where to look.
	indexedUserBytes = 1024
)

// Keyed returns the contents of one part of an active shard, and completes its label.
// shift is added to every id.
func Keyed(label *Label, entries *block.Builder, shift uint64) []kv.Pair {
	var pairs []kv.Pair
	var scratch []byte
	var shapes shapeTable
	for r, meta := range entries.All() {
		place := fmt.Sprintf("%019d:%020d", meta.Nanos, meta.ID+shift)
		var w wire.Writer
		w.Len(shapes.number(r.Shape))
		w.Text(meta.Source)
		block.WriteTraits(&w, &meta.Traits, r.Roles)
		r.WriteValues(&w)
		pairs = append(pairs, kv.Pair{Key: logPrefix + place, Value: w})
		if r.Roles.User != record.NoSlot {
			pairs = append(pairs, kv.Pair{Key: userPrefix(string(r.Value(&scratch, int(r.Roles.User)))) + place})
		}
	}
	label.Active = true
	info := entries.Info()
	info.Shift(shift)
	meta := metaPair(label, []block.Info{info})
	meta.Value = append(meta.Value, shapes.written...)
	return append(pairs, meta)
}

// shapeTable numbers the shapes of a part. It goes by content, since the entries of
// parts that are folded together bring equal shapes at different addresses.
type shapeTable struct {
	written   wire.Writer
	byAddress map[*record.Shape]int
	byContent map[string]int
}

func (t *shapeTable) number(shape *record.Shape) int {
	number, known := t.byAddress[shape]
	if known {
		return number
	}
	if t.byAddress == nil {
		t.byAddress, t.byContent = map[*record.Shape]int{}, map[string]int{}
	}
	var content wire.Writer
	shape.Write(&content)
	if number, known = t.byContent[string(content)]; !known {
		number = len(t.byContent)
		t.byContent[string(content)], t.written = number, append(t.written, content...)
	}
	t.byAddress[shape] = number
	return number
}

func userPrefix(user string) string {
	return fmt.Sprintf("user:%d:%s:", len(user), user[:min(len(user), indexedUserBytes)])
}

func (r *Reader) markKeyedUser(user string, holds []bool) error {
	return r.table.Scan(userPrefix(user), func(string, []byte) bool {
		holds[0] = true
		return false
	})
}

// keyedBlock packs the entries in memory, so that one evaluator serves both kinds of shard.
func (r *Reader) keyedBlock() (*block.Block, error) {
	var entries block.Builder
	if err := r.readKeyed(&entries); err != nil {
		return nil, err
	}
	if entries.Info() != r.Blocks[0] {
		return nil, errors.New("its entries differ from its description of them")
	}
	return entries.Open(r.Instance)
}

func (r *Reader) readKeyed(into *block.Builder) error {
	var malformed error
	err := r.table.Scan(logPrefix, func(key string, value []byte) bool {
		malformed = r.addKeyed(into, key, value)
		return malformed == nil
	})
	return errors.Join(err, malformed)
}

func (r *Reader) addKeyed(into *block.Builder, key string, value []byte) error {
	place, err := entry.ParseCursor(strings.TrimPrefix(key, logPrefix))
	if err != nil {
		return err
	}
	in, meta := wire.NewReader(value), block.Meta{Nanos: place.Nanos, ID: place.ID + r.shift}
	if r.version == 1 {
		return addFormat1(into, in, &meta)
	}
	number := in.Below(len(r.shapes))
	if in.Err() != nil {
		return in.Err()
	}
	shape := r.shapes[number]
	meta.Source = in.Text()
	stored := record.ReadValues(in, shape, block.ReadTraits(in, &meta.Traits, len(shape.Slots)))
	if in.Err() == nil {
		into.Add(&stored, &meta)
	}
	return in.Err()
}

// format1Splitters keep the shapes that they have learned from one entry to the next.
var format1Splitters = sync.Pool{New: func() any { return new(syntax.Format1) }}

// addFormat1 reads an entry that was stored without its split.
func addFormat1(into *block.Builder, in *wire.Reader, meta *block.Meta) error {
	splitter := format1Splitters.Get().(*syntax.Format1)
	defer format1Splitters.Put(splitter)
	r, err := splitter.Split(in.Bytes())
	if err != nil {
		return err
	}
	meta.Source = in.Text()
	r.Roles = block.ReadTraits(in, &meta.Traits, len(r.Spans))
	if in.Err() == nil {
		into.Add(r, meta)
	}
	return in.Err()
}
