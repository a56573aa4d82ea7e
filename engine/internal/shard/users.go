package shard

import (
	"fmt"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/wire"
)

// A sealed shard's user index is a sorted list of postings, each a user's hash followed
// by a block's number. It is cut into buckets by the hash's first bits, and a look-up
// reads one.
const (
	blockBits  = 32 - block.UserHashBits
	bucketBits = 4
	buckets    = 1 << bucketBits

	// MaxBlocks is how many blocks a sealed shard can hold.
	MaxBlocks = 1 << blockBits
)

func bucketOf(hash uint32) int { return int(hash >> (block.UserHashBits - bucketBits)) }

func bucketKey(bucket int) string { return fmt.Sprintf("users:%x", bucket) }

func userIndexPairs(blocks []block.Packed) (pairs []kv.Pair) {
	var encoder column.Encoder
	var list []uint64
	for rest := slices.Compact(sortedPostings(blocks)); len(rest) > 0; rest = rest[len(list):] {
		bucket := bucketOf(rest[0] >> blockBits)
		for list = list[:0]; len(list) < len(rest) && bucketOf(rest[len(list)]>>blockBits) == bucket; {
			list = append(list, uint64(rest[len(list)]))
		}
		var w wire.Writer
		w.Len(len(list))
		encoder.Ints(&w, list)
		pairs = append(pairs, kv.Pair{Key: bucketKey(bucket), Value: w})
	}
	return pairs
}

// sortedPostings is a radix sort, which takes a tenth of the time of one by comparison.
// The blocks' numbers are in order from the start.
func sortedPostings(blocks []block.Packed) []uint32 {
	count := 0
	for i := range blocks {
		count += len(blocks[i].Users)
	}
	postings, sorted := make([]uint32, 0, count), make([]uint32, count)
	for number := range blocks {
		for _, hash := range blocks[number].Users {
			postings = append(postings, hash<<blockBits|uint32(number))
		}
	}
	for shift := blockBits; shift < 32; shift += 8 {
		var next [256]int // the place of the next posting that has each byte
		for _, posting := range postings {
			next[byte(posting>>shift)]++
		}
		place := 0
		for b, count := range next {
			next[b], place = place, place+count
		}
		for _, posting := range postings {
			sorted[next[byte(posting>>shift)]] = posting
			next[byte(posting>>shift)]++
		}
		postings, sorted = sorted, postings
	}
	return postings
}

// decoders spare a look-up in many shards fresh memory for each, which would cost more than the work.
var decoders = sync.Pool{New: func() any { return new(column.Decoder) }}

// postings returns a bucket's list, which lives until the decoder is reset.
func (r *Reader) postings(d *column.Decoder, bucket int) (list []uint64, err error) {
	value, err := r.table.Get(bucketKey(bucket))
	if value == nil {
		return nil, err
	}
	defer column.Catch(&err)
	in := wire.NewReader(value)
	return d.Ints(in, in.Below(int(r.Count)+1)), nil
}

// markPackedUsers reads each bucket once at most, and no more once every block is marked.
func (r *Reader) markPackedUsers(users []string, holds []bool) (err error) {
	d := decoders.Get().(*column.Decoder)
	defer decoders.Put(d)
	defer d.Reset()
	var lists [buckets][]uint64
	var loaded [buckets]bool
	for i := 0; err == nil && i < len(users) && slices.Contains(holds, false); i++ {
		hash := block.UserHash([]byte(users[i]))
		bucket := bucketOf(hash)
		if !loaded[bucket] {
			loaded[bucket] = true
			lists[bucket], err = r.postings(d, bucket)
		}
		first, _ := slices.BinarySearch(lists[bucket], uint64(hash)<<blockBits)
		for _, posting := range lists[bucket][first:] {
			if posting>>blockBits != uint64(hash) {
				break
			}
			holds[int(posting%MaxBlocks)%len(holds)] = true
		}
	}
	return err
}

// UsersByBlock returns the sorted user hashes of each block of a sealed shard.
func (r *Reader) UsersByBlock() ([][]uint32, error) {
	users := make([][]uint32, MaxBlocks)
	var d column.Decoder
	for bucket := range buckets {
		d.Reset()
		list, err := r.postings(&d, bucket)
		if err != nil {
			return nil, err
		}
		for _, posting := range list {
			users[posting%MaxBlocks] = append(users[posting%MaxBlocks], uint32(posting>>blockBits))
		}
	}
	return users, nil
}
