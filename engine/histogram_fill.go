package engine

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"sort"
	"sync/atomic"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/internal/tally"
	"github.com/shardlog/shardlog/engine/query"
)

// grid counts entries by bucket and level, from any goroutine.
type grid struct {
	edges  []int64 // bucket i is from edges[i] to just before edges[i+1]; the outer two are open
	levels [][entry.Levels]atomic.Int64
}

// fillBuckets counts the matches into buckets that cover them all. The zero Field leaves them unsplit.
func fillBuckets(ctx context.Context, v *read.View, buckets []Bucket, by query.Field) error {
	g := &grid{edges: []int64{math.MinInt64}, levels: make([][entry.Levels]atomic.Int64, len(buckets))}
	for _, b := range buckets[1:] {
		g.edges = append(g.edges, store.NanosOf(b.Start))
	}
	g.edges = append(g.edges, math.MaxInt64)

	var err error
	if by == (query.Field{}) || by.Role == query.Level {
		err = v.Scan(ctx, func(_ int, c read.Candidate) error { return g.addBlock(c) })
	} else {
		err = splitBuckets(ctx, v, g, buckets, by)
	}
	for i := range buckets {
		for level := range entry.Level(entry.Levels) {
			count := g.levels[i][level].Load()
			if buckets[i].Count += count; count > 0 && level != entry.NoLevel && by.Role == query.Level {
				buckets[i].set(level.String(), count)
			}
		}
	}
	return err
}

func (b *Bucket) set(value string, count int64) {
	if b.By == nil {
		b.By = map[string]int64{}
	}
	b.By[value] = count
}

// bucketOf finds a time's bucket, which is likely to be the guess.
func (g *grid) bucketOf(nanos int64, guess int) int {
	if g.edges[guess] <= nanos && nanos < g.edges[guess+1] {
		return guess
	}
	return sort.Search(len(g.levels)-1, func(i int) bool { return nanos < g.edges[i+1] })
}

// soleBucket returns the bucket of a block's first entry, and whether it is that of them all.
func (g *grid) soleBucket(e *block.Extent) (bucket int, sole bool) {
	bucket = g.bucketOf(e.MinNanos, 0)
	return bucket, g.bucketOf(e.MaxNanos, bucket) == bucket
}

func (g *grid) addBlock(c read.Candidate) error {
	bucket, sole := g.soleBucket(&c.Extent)
	if _, exact := c.Selector.LevelMatches(c.Info); !sole || !exact {
		return c.Read(g.addRows)
	}
	for level, count := range c.Levels {
		one := block.Info{Extent: c.Extent}
		one.Levels[level] = count
		count, _ = c.Selector.LevelMatches(&one)
		g.levels[bucket][level].Add(count)
	}
	return nil
}

func (g *grid) addRows(b *block.Block, rows block.Rows) error {
	bucket, sole := g.soleBucket(&b.Extent)
	if sole {
		for s := range b.Stretches() {
			g.levels[bucket][s.Level].Add(int64(rows[s.From:s.To].Count()))
		}
		return nil
	}
	times, err := b.Times()
	if err != nil {
		return err
	}
	for s := range b.Stretches() {
		var count int64
		for row := s.From; row < s.To; row++ {
			if rows[row] == 0 {
				continue
			}
			if next := g.bucketOf(times[row], bucket); next != bucket {
				g.levels[bucket][s.Level].Add(count)
				bucket, count = next, 0
			}
			count++
		}
		g.levels[bucket][s.Level].Add(count)
	}
	return nil
}

// splitBuckets fills the grid, and each bucket's counts by value. It tallies values behind their bucket's number.
func splitBuckets(ctx context.Context, v *read.View, g *grid, buckets []Bucket, by query.Field) error {
	counts := tally.New(tallyBytes, store.Workers())
	err := v.Scan(ctx, func(worker int, c read.Candidate) error {
		if !counts.Whole() {
			return store.ErrEnough
		}
		return c.Read(func(b *block.Block, rows block.Rows) error {
			if err := g.addRows(b, rows); err != nil {
				return err
			}
			return g.tallyValues(b, rows, by, &counts.Locals[worker])
		})
	})
	if err != nil {
		return err
	}
	if counts.Finish(); !counts.Whole() {
		return store.Invalid(fmt.Errorf("%s has too many values to split each step by; narrow the filter, take a longer step, or use top", by))
	}
	for key, count := range counts.All() {
		bucket, length := binary.Uvarint(key)
		buckets[bucket].set(string(key[length:]), count)
	}
	return nil
}

func (g *grid) tallyValues(b *block.Block, rows block.Rows, by query.Field, counts *tally.Local) error {
	bucket, sole := g.soleBucket(&b.Extent)
	var key []byte
	add := func(value []byte, count int64) {
		key = append(binary.AppendUvarint(key[:0], uint64(bucket)), value...)
		counts.Add(key, count)
	}
	if sole {
		counter := column.Counter{Add: add}
		defer counter.Flush()
		return b.Tally(by, rows, &counter)
	}
	times, err := b.Times()
	if err != nil {
		return err
	}
	return b.Values(by, rows, func(row int, value []byte) {
		bucket = g.bucketOf(times[row], bucket)
		add(value, 1)
	})
}
