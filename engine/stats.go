package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/quantile"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// The memory of Stats goes by the sketches' cells.
const (
	workerCells = 1 << 18 // a worker then hands its sketches over
	exactCells  = 1 << 20 // every sketch is then coarsened
	maxCells    = 1 << 22
	groupCells  = 6 // what a sketch costs before it holds any number
	cellBytes   = 32
)

// Stats describes the numbers of a field, for one value of the grouping field.
type Stats struct {
	By    string  `json:"by,omitempty"`
	Count int64   `json:"count"`
	Min   float64 `json:"min"`
	Mean  float64 `json:"mean"`
	P50   float64 `json:"p50"`
	P95   float64 `json:"p95"`
	P99   float64 `json:"p99"`
	Max   float64 `json:"max"`
	// RelativeError bounds the percentiles; 0 means that they are exact.
	RelativeError float64 `json:"relativeError"`
}

// Stats describes the numbers of a field. With by, it gives a row to each value of that
// field, the largest first, and leaves out the entries that have none.
func (s *Store) Stats(ctx context.Context, f Filter, field, by string) ([]Stats, error) {
	measured, err := parseField(field)
	if err != nil {
		return nil, err
	}
	var result []Stats
	err = s.view(ctx, f, func(v *read.View) (err error) {
		result, err = stats(ctx, v, measured, by)
		return err
	})
	return result, err
}

func stats(ctx context.Context, v *read.View, measured query.Field, by string) (_ []Stats, err error) {

	var mutex sync.Mutex
	var all sketches
	handOver := func(own *sketches) error {
		mutex.Lock()
		defer mutex.Unlock()
		if all.take(own); all.cells() > maxCells {
			return store.Invalid(fmt.Errorf("%s has too many values to describe each; narrow the filter, or group by another field", by))
		}
		return nil
	}
	grouping, own := query.ParseField(by), make([]sketches, store.Workers())
	err = v.Scan(ctx, func(worker int, c read.Candidate) error {
		err := c.Read(func(b *block.Block, rows block.Rows) error { return own[worker].add(b, rows, measured, grouping) })
		if err == nil && own[worker].cells() > workerCells {
			return handOver(&own[worker])
		}
		return err
	})
	for worker := 0; err == nil && worker < len(own); worker++ {
		err = handOver(&own[worker])
	}
	if err != nil {
		return nil, err
	}
	return all.rows(), nil
}

// sketches is a sketch for each value of the grouping field.
type sketches struct {
	byValue map[string]*quantile.Sketch
	fixed   int // cells' worth of the values and of the sketches themselves
	counted int // the sketches' own cells
	coarse  bool

	links []link
	heads []int32 // for each row, its first link's number plus one
}

// link chains the sketches of one row, which has several where its grouping field is an array.
type link struct {
	sketch *quantile.Sketch
	next   int32
}

func (s *sketches) cells() int { return s.fixed + s.counted }

func (s *sketches) of(value []byte) *quantile.Sketch {
	sketch := s.byValue[string(value)]
	if sketch == nil {
		if s.byValue == nil {
			s.byValue = map[string]*quantile.Sketch{}
		}
		sketch = new(quantile.Sketch)
		s.byValue[string(value)] = sketch
		s.fixed += groupCells + len(value)/cellBytes
	}
	return sketch
}

func (s *sketches) add(b *block.Block, rows block.Rows, field, by query.Field) error {
	s.links, s.heads = s.links[:0], append(s.heads[:0], make([]int32, len(rows))...)
	if by == (query.Field{}) {
		s.links = append(s.links, link{sketch: s.of(nil)})
		for row := range s.heads {
			s.heads[row] = 1
		}
	} else if err := b.Values(by, rows, func(row int, value []byte) {
		s.links = append(s.links, link{s.of(value), s.heads[row]})
		s.heads[row] = int32(len(s.links))
	}); err != nil {
		return err
	}
	return b.Numbers(field, rows, func(row int, number float64) {
		for at := s.heads[row]; at != 0; at = s.links[at-1].next {
			sketch := s.links[at-1].sketch
			s.counted -= sketch.Cells()
			sketch.Add(number)
			s.counted += sketch.Cells()
		}
	})
}

// take moves all of other into s.
func (s *sketches) take(other *sketches) {
	for value, from := range other.byValue {
		if from.Count == 0 {
			continue
		}
		into := s.of([]byte(value))
		s.counted -= into.Cells()
		if into.Merge(from); s.coarse {
			into.Coarsen()
		}
		s.counted += into.Cells()
	}
	*other = sketches{}
	if s.counted > exactCells && !s.coarse {
		s.coarse, s.counted = true, 0
		for _, sketch := range s.byValue {
			sketch.Coarsen()
			s.counted += sketch.Cells()
		}
	}
}

func (s *sketches) rows() []Stats {
	rows := make([]Stats, 0, len(s.byValue))
	for value, sketch := range s.byValue {
		p := sketch.Percentiles(50, 95, 99)
		row := Stats{By: value, Count: sketch.Count, Min: sketch.Min, Mean: sketch.Mean(), P50: p[0], P95: p[1], P99: p[2], Max: sketch.Max}
		if !sketch.Exact() {
			row.RelativeError = quantile.RelativeError
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b Stats) int { return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.By, b.By)) })
	return rows
}
