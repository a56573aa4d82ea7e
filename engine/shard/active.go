package shard

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/shardlog/shardlog/engine/block"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/kv"
	"github.com/shardlog/shardlog/engine/record"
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
	for r, meta := range entries.All() {
		place := fmt.Sprintf("%019d:%020d", meta.Nanos, meta.ID+shift)
		var w wire.Writer
		w.Bytes(r.Line)
		w.Text(meta.Source)
		block.WriteRoles(&w, meta.Roles)
		w.Bool(meta.Anonymized)
		pairs = append(pairs, kv.Pair{Key: logPrefix + place, Value: w})
		if meta.User != record.NoSlot {
			pairs = append(pairs, kv.Pair{Key: userPrefix(string(r.Value(&scratch, int(meta.User)))) + place})
		}
	}
	label.Active = true
	info := entries.Info()
	info.Shift(shift)
	return append(pairs, metaPair(label, []block.Info{info}))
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

// splitters keep the shapes that they have learned from one part to the next.
var splitters = sync.Pool{New: func() any { return new(record.Splitter) }}

func (r *Reader) readKeyed(into *block.Builder) error {
	splitter := splitters.Get().(*record.Splitter)
	defer splitters.Put(splitter)
	var malformed error
	err := r.table.Scan(logPrefix, func(key string, value []byte) bool {
		malformed = r.addKeyed(into, splitter, key, value)
		return malformed == nil
	})
	return errors.Join(err, malformed)
}

func (r *Reader) addKeyed(into *block.Builder, splitter *record.Splitter, key string, value []byte) error {
	in := wire.NewReader(value)
	place, placeErr := entry.ParseCursor(strings.TrimPrefix(key, logPrefix))
	split, splitErr := splitter.Split(in.Bytes())
	if err := errors.Join(placeErr, splitErr); err != nil {
		return err
	}
	traits := block.Traits{Source: in.Text(), Roles: block.ReadRoles(in, len(split.Spans)), Anonymized: in.Bool()}
	if in.Err() == nil {
		into.Add(split, &block.Meta{Nanos: place.Nanos, ID: place.ID + r.shift, Traits: traits})
	}
	return in.Err()
}
