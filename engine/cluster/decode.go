package cluster

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/engine/wire"
)

// item is an entry as it was read, with its place on the cluster.
type item struct {
	entry.Entry
	rowName
	host    string
	stream  string // of a foreign row: its labels
	wrapped bool   // its line has the row's message under the name of [record.WrapperSlot]
	edit    string // marks the rows that one step of an erasure has inserted
}

// rowName tells an entry on the cluster from all others, but from foreign rows that equal it in every way.
type rowName struct {
	home    string // the identity of its store, or a foreign row's stream id
	number  uint64 // its id in that store, or the hash of a foreign row
	nanos   int64
	foreign bool // another shipper sent it
}

// decoder makes entries of rows, and trusts none of them. It serves one goroutine.
type decoder struct {
	origin  string
	shapes  map[string]*record.Shape
	parts   assembler
	parsers map[syntax.Names]*syntax.Parser
}

func (c *Cluster) newDecoder() *decoder {
	return &decoder{c.options.Origin, map[string]*record.Shape{}, assembler{}, map[syntax.Names]*syntax.Parser{}}
}

// decode returns a row's entry, unless more of its parts are to come.
func (d *decoder) decode(r *row) (it item, complete bool, err error) {
	it.rowName = rowName{home: r.get(storeField), number: uint64(r.number(idField)), nanos: r.nanos(timeField)}
	it.Nanos, it.edit = it.nanos, r.get(editField)
	shipped := false
	if r.get(partField) != "" && isIdentity(it.home) {
		data, complete := d.parts.add(strings.Join([]string{it.home, r.get(idField), r.get(timeField), it.edit}, " "), r)
		if !complete {
			return it, false, nil
		}
		in := wire.NewReader(data)
		shipped = readShipped(&it, readShape(in.Bytes()), in.Bytes(), in.Bytes())
	} else if split, err := base64.StdEncoding.DecodeString(r.get(splitField)); err == nil && isIdentity(it.home) {
		shipped = readShipped(&it, d.shape(r.get(shapeField)), split, []byte(r.get(rawField)))
	}
	if !shipped {
		err = d.readForeign(&it, r)
	}
	it.Origin = cmp.Or(d.origin, it.host)
	return it, err == nil, err
}

func (d *decoder) shape(encoded string) *record.Shape {
	const mostShapes = 1 << 12
	shape, known := d.shapes[encoded]
	if !known {
		if len(d.shapes) == mostShapes {
			clear(d.shapes)
		}
		if data, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			shape = readShape(data)
		}
		d.shapes[encoded] = shape
	}
	return shape
}

func readShape(data []byte) *record.Shape {
	in := wire.NewReader(data)
	if shape := record.ReadShape(in); in.Err() == nil {
		return shape
	}
	return nil
}

// readShipped undoes [encoder.writeSplit], and reports whether the shape and the split make up the line.
func readShipped(it *item, shape *record.Shape, split, line []byte) bool {
	in := wire.NewReader(split)
	if shape == nil || in.Byte() != rowFormat {
		return false
	}
	host, instance, source := in.Text(), in.Text(), in.Text()
	var traits block.Traits
	roles := block.ReadTraits(in, &traits, len(shape.Slots))
	text := append(slices.Clip(line), in.Bytes()...)
	var end int64
	room := 8 * int64(len(text)) // derived values repeat parts of a line, but a false split must not multiply it
	r := record.Join(shape, roles, func(dst []byte, slot int) []byte {
		start, length := end+in.Int(), int64(in.Below(len(text)+1))
		if end, room = start+length, room-length; start < 0 || start > int64(len(text))-length || room < 0 {
			in.Fail()
			return dst
		}
		if slot == 0 {
			dst = slices.Grow(dst, len(text))
		}
		return append(dst, text[start:end]...)
	})
	if in.Err() != nil || !bytes.Equal(r.Line, line) || instance == "" || engine.CheckInstance(instance) != nil || shape.JSON && !record.IsObject(line) {
		return false
	}
	it.SetRecord(&r)
	it.host, it.Instance, it.Source, it.Level, it.Anonymized = host, instance, source, traits.Level, traits.Anonymized
	// Several stores have the same ids, so some bits of a store's identity go above them.
	const idBits = 40
	it.ID = hashOf(it.home, nil)>>(idBits+1)<<idBits ^ it.number
	return true
}

// filler starts the message that VictoriaLogs gives a row which has none.
const filler = "missing _msg field"

// readForeign makes a JSON line of a row's fields, and finds its roles as an import would.
func (d *decoder) readForeign(it *item, r *row) error {
	names, line := syntax.Names{Time: timeField}, startRow(nil, it.nanos)
	// Under the name that Docker gives it, a message is read in its own syntax, and so shows its level and its user.
	switch message, wrapper := r.get(messageField), record.WrapperSlot().Path; {
	case message == "" || strings.HasPrefix(message, filler):
	case r.get(wrapper) == "":
		it.wrapped, line = true, appendField(line, wrapper, message)
	default:
		names.Message, line = messageField, appendField(line, messageField, message)
	}
	slices.SortStableFunc(r.fields, func(a, b field) int { return cmp.Compare(a.name, b.name) })
	for _, f := range r.fields {
		if !slices.Contains([]string{timeField, messageField, streamField, streamIDField, editField}, f.name) {
			line = appendField(line, f.name, f.value)
		}
	}
	line = append(line, '}')
	if d.parsers[names] == nil {
		d.parsers[names] = syntax.NewParser(syntax.Options{Names: names, Zone: time.UTC})
	}
	parsed, err := d.parsers[names].Parse(line)
	if err != nil {
		// What a row's message holds may be nested too deep to split, and the row is then a plain sentence.
		if parsed, err = syntax.NewParser(syntax.Options{Syntax: record.Plain.String()}).Parse(line); err != nil {
			return err
		}
	}
	it.SetRecord(&record.Record{Line: parsed.Line, Split: record.Split{
		Shape: parsed.Shape, Spans: slices.Clone(parsed.Spans), Extra: slices.Clone(parsed.Extra), Roles: parsed.Roles,
	}})
	it.Level, it.Instance, it.stream = parsed.Level, engine.DefaultInstance, r.get(streamField)
	it.home, it.foreign = r.get(streamIDField), true
	it.number = hashOf(it.home, line)
	it.ID = it.number>>2 + 1
	return nil
}

// foreignRow undoes [decoder.readForeign]. VictoriaLogs brings the labels of the stream into line with the fields.
func (it *item) foreignRow() []byte {
	line := slices.Clone(bytes.TrimSuffix(it.Line, []byte("}")))
	if it.wrapped {
		line = bytes.Replace(line, []byte(`,"`+record.WrapperSlot().Path+`":`), []byte(`,"`+messageField+`":`), 1)
	}
	return append(appendField(line, streamField, it.stream), '}')
}

func hashOf(home string, line []byte) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(home))
	hash.Write(line)
	return hash.Sum64()
}
