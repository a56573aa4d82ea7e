package remote

import (
	"bytes"
	"iter"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// Entries travel with their splits, in frames that each stand alone. A frame spells each
// shape once, and an instance and a source only where they change.

// usualFrameBytes is large enough for shapes to cost little, and small enough for the first rows to show early.
const usualFrameBytes = 128 << 10

// What stands for an entry's shape, unless that is an earlier one's number plus knownShapes.
const (
	lineOnly = iota // the entry is JSON, and was read without its split
	newShape
	knownShapes
)

// entryFrame is a frame that is being filled.
type entryFrame struct {
	wire.Writer
	shapes   map[*record.Shape]int
	previous entry.Entry
}

func (f *entryFrame) reset() { *f = entryFrame{Writer: f.Writer[:0]} }

func (f *entryFrame) add(e *entry.Entry) {
	f.Int(e.Nanos - f.previous.Nanos)
	f.Int(int64(e.ID - f.previous.ID))
	moved := e.Instance != f.previous.Instance || e.Source != f.previous.Source
	f.Bool(moved)
	if moved {
		f.Text(e.Instance)
		f.Text(e.Source)
	}
	f.previous = *e
	traits := block.Traits{Level: e.Level, Anonymized: e.Anonymized}
	if e.Split == nil {
		f.Len(lineOnly)
		block.WriteTraits(&f.Writer, &traits, record.NoRoles())
		f.Bytes(e.Line)
		return
	}
	f.addShape(e.Split.Shape)
	block.WriteTraits(&f.Writer, &traits, e.Split.Roles)
	e.Record().WriteValues(&f.Writer)
}

func (f *entryFrame) addShape(shape *record.Shape) {
	if number, known := f.shapes[shape]; known {
		f.Len(knownShapes + number)
		return
	}
	if f.shapes == nil {
		f.shapes = map[*record.Shape]int{}
	}
	f.shapes[shape] = len(f.shapes)
	f.Len(newShape)
	shape.Write(&f.Writer)
}

// entriesOf yields a frame's entries, in memory of their own. It trusts none of it.
func entriesOf(frame []byte, linesOnly bool) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		var shapes []*record.Shape
		var e entry.Entry
		for in := wire.NewReader(frame); in.More(); {
			e = entry.Entry{Nanos: e.Nanos + in.Int(), ID: e.ID + uint64(in.Int()), Instance: e.Instance, Source: e.Source}
			if in.Bool() {
				e.Instance, e.Source = in.Text(), in.Text()
			}
			var traits block.Traits
			if number := in.Below(knownShapes + len(shapes)); number == lineOnly {
				block.ReadTraits(in, &traits, 0)
				e.Line, e.JSON = bytes.Clone(in.Bytes()), true
			} else {
				if number == newShape {
					number, shapes = knownShapes+len(shapes), append(shapes, record.ReadShape(in))
				}
				shape := shapes[number-knownShapes]
				r := record.ReadValues(in, shape, block.ReadTraits(in, &traits, len(shape.Slots)))
				e.SetRecord(&r)
			}
			e.Level, e.Anonymized = traits.Level, traits.Anonymized
			if in.Err() != nil || e.Split == nil && !linesOnly || e.JSON && !record.IsObject(e.Line) {
				yield(entry.Entry{}, errMalformed)
				return
			}
			if linesOnly {
				e.User, e.IP, e.Message = "", "", ""
			}
			if !yield(e, nil) {
				return
			}
		}
	}
}
