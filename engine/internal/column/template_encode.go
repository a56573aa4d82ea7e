package column

import (
	"bytes"
	"slices"

	"github.com/shardlog/shardlog/engine/wire"
)

// templateEncoder is the working memory for packing a column as templates.
type templateEncoder struct {
	pieces   // with the variables of every value, end to end
	distinct interner
	texts    []byte     // the memory behind distinct
	codes    []uint64   // of each value
	members  [][]uint32 // for each template, where its values' variables start
	stream   []uint64
}

// template gives up, having written nothing, when the values do not share templates.
func (e *Encoder) template(w *wire.Writer, values [][]byte, summary *Summary) bool {
	t := &e.templates
	if !t.cutAll(values) {
		return false
	}
	e.forms(w, t.distinct.values, summary)
	summary.addFilter(values, templateFilterBits)
	e.Ints(w, t.codes)
	for code, text := range t.distinct.values {
		members := t.members[code]
		w.Len(len(members))
		position := uint32(0)
		for _, b := range text {
			if isMarker(b) {
				e.variable(w, members, position, b)
				position++
			}
		}
	}
	return true
}

// forms starts a column of templates.
func (e *Encoder) forms(w *wire.Writer, texts [][]byte, summary *Summary) {
	w.Byte(templateEncoding)
	w.Len(len(texts))
	e.lines(w, texts)
	summary.Alphabet = alphabetOf(e.text) | alphabetOf([]byte(decimalDigitSet))
	if slices.ContainsFunc(e.text, func(b byte) bool { return b&0xf0 == hexMarker }) {
		summary.Alphabet |= alphabetOf([]byte(hexDigits))
	}
}

// variable appends one variable's stream and, for a decimal, the stream of its widths:
// its digits where some value has leading zeros, and otherwise zeros.
func (e *Encoder) variable(w *wire.Writer, members []uint32, position uint32, marker byte) {
	t := &e.templates
	t.stream = slices.Grow(t.stream[:0], len(members))
	stream, padded := t.stream[:len(members)], false
	for i, start := range members {
		v := &t.variables[start+position]
		stream[i], padded = v.value, padded || v.padded
	}
	e.Ints(w, stream)
	if marker != decimalMarker {
		return
	}
	if !padded {
		e.Ints(w, nil)
		return
	}
	for i, start := range members {
		stream[i] = uint64(t.variables[start+position].digits)
	}
	e.Ints(w, stream)
}

func (t *templateEncoder) cutAll(values [][]byte) bool {
	const (
		valuesPerTemplate = 12  // fewer do not pay for the template's streams
		trial             = 128 // values after which next to no sharing means that it is hopeless
	)
	limit := len(values) / valuesPerTemplate
	if limit == 0 {
		return false // before a value of megabytes is cut in vain
	}
	t.distinct.reset(limit)
	t.texts, t.members = t.texts[:0], t.members[:0]
	t.codes, t.variables = slices.Grow(t.codes[:0], len(values)), slices.Grow(t.variables[:0], len(values))
	code, constant := 0, false
	for i, value := range values {
		start := uint32(len(t.variables))
		// A constant text, as many messages are, need not be cut each time.
		if !constant || !bytes.Equal(value, t.template) {
			if !t.cut(value) {
				return false
			}
			constant = len(t.variables) == int(start)
		}
		if i == 0 || !bytes.Equal(t.template, t.distinct.values[code]) {
			if code = t.numberTemplate(); code >= limit || code > i-i/8 && i >= trial {
				return false
			}
		}
		t.codes = append(t.codes, uint64(code))
		t.members[code] = append(t.members[code], start)
	}
	return true
}

// numberTemplate returns the code of the template in hand, which may be new.
func (t *templateEncoder) numberTemplate() int {
	code := int(t.distinct.number(t.template))
	if code == len(t.members) {
		start := len(t.texts)
		t.texts = append(t.texts, t.template...)
		t.distinct.values[code] = t.texts[start:] // the next cut overwrites the template
		t.members = slices.Grow(t.members, 1)[:code+1]
		t.members[code] = t.members[code][:0]
	}
	return code
}
