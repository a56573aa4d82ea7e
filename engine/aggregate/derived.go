package aggregate

import (
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/query"
)

// derive appends what a Pattern, Variable or Magnitude key makes of one of its field's values, if it makes anything.
func (p *plan) derive(dst []byte, key int, value []byte) (_ []byte, ok bool) {
	switch p.Keys[key].Kind {
	case Pattern:
		return pattern.Append(dst, value), true
	case Variable:
		p.templates[key].Values(value, func(place int, text []byte) {
			if place+1 == p.Keys[key].Place {
				dst, ok = append(dst, text...), true
			}
		})
		return dst, ok
	default:
		x, ok := query.Number(value)
		return append(dst, magnitudes().names[magnitudes().of(x)]...), ok
	}
}

// encodeDerived gives each row the code of what a key makes of its value.
func (p *Partial) encodeDerived(codes *block.Codes, key int, b *block.Block, rows block.Rows) error {
	g := &p.grouper
	if err := b.Encode(&g.underlying, p.keyFields[key], rows); err != nil {
		return err
	}
	codes.Reset(len(rows))
	g.numbers = append(g.numbers[:0], 0)
	for code := 1; code < g.underlying.Size(); code++ {
		var ok bool
		if g.form, ok = p.derive(g.form[:0], key, g.underlying.Value(uint32(code))); ok {
			g.numbers = append(g.numbers, codes.New(g.form))
		} else {
			g.numbers = append(g.numbers, 0)
		}
	}
	for row, code := range g.underlying.OfRow {
		codes.OfRow[row] = g.numbers[code]
	}
	return nil
}

// countMagnitudes counts a field's numbers without spelling any.
func (p *Partial) countMagnitudes(field query.Field, b *block.Block, rows block.Rows) error {
	g, scale := &p.grouper, magnitudes()
	g.numbers = append(g.numbers[:0], make([]uint32, len(scale.bounds))...)
	err := b.Numbers(field, rows, func(_ int, numbers []float64, marks block.Rows) {
		for at, x := range numbers {
			if marks[at] == 1 && !math.IsNaN(x) {
				g.numbers[scale.of(x)]++
			}
		}
	})
	for i, count := range g.numbers {
		if count > 0 {
			p.addValue(scale.names[i], int64(count))
		}
	}
	return err
}

// A scale is the numbers of two significant digits, from a millionth to about 10^15, their negatives, and zero.
type scale struct {
	bounds []float64
	names  [][]byte
	near   []uint16 // by the leading bits of a positive number: a bound at or just below it
}

// The leading bits of a float64 are its exponent and seven of its fraction, which is about as fine as the scale.
const (
	trailingBits = 45
	leastLeading = (1023 - 20) << (52 - trailingBits) // of a number just under a millionth
)

var magnitudes = sync.OnceValue(func() *scale {
	s := &scale{bounds: []float64{math.Inf(-1), 0}}
	for exponent := -7; exponent <= 13; exponent++ {
		for digits := 10.0; digits < 100; digits++ {
			bound := digits * math.Pow10(max(exponent, 0)) / math.Pow10(max(-exponent, 0)) // one rounding, as in parsing
			s.bounds = append(s.bounds, bound, -bound)
		}
	}
	slices.Sort(s.bounds)
	for _, bound := range s.bounds {
		s.names = append(s.names, strconv.AppendFloat(nil, bound, 'f', -1, 64))
	}
	for leading, at := uint64(leastLeading), 0; at+1 < len(s.bounds); leading++ {
		at = s.from(at, math.Float64frombits(leading<<trailingBits))
		s.near = append(s.near, uint16(at))
	}
	return s
})

// of returns the place of the greatest bound that is not above x.
func (s *scale) of(x float64) int {
	if leading := math.Float64bits(x)>>trailingBits - leastLeading; leading < uint64(len(s.near)) {
		return s.from(int(s.near[leading]), x)
	}
	at, found := slices.BinarySearch(s.bounds, x)
	if found {
		return at
	}
	return max(at-1, 0)
}

func (s *scale) from(at int, x float64) int {
	for at+1 < len(s.bounds) && s.bounds[at+1] <= x {
		at++
	}
	return at
}
