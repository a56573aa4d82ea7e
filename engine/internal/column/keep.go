package column

import (
	"bytes"
	"iter"
	"slices"

	"github.com/shardlog/shardlog/engine/wire"
)

// Keep packs some of a column's values, at least one, in the encoding that they have.
// That is several times faster than spelling them out and taking them apart again, and a
// delete has to do it for every block that it touches. Nothing remains of the other values:
// dictionaries, forms and vocabularies lose what is no longer used, and the filter is built anew.
//
// The summary's lengths stay as they were, since they need only be upper bounds.
func (e *Encoder) Keep(w *wire.Writer, c Column, marks Marks, old Summary) Summary {
	summary := Summary{Alphabet: old.Alphabet, Longest: old.Longest, Word: old.Word, oldFilter: old.Filter}
	c.keep(e, w, marks, &summary)
	return summary
}

func (c *clock) keep(_ *Encoder, w *wire.Writer, _ Marks, _ *Summary) {
	w.Byte(clockEncoding)
	c.layout.write(w)
}

func (p *plain) keep(e *Encoder, w *wire.Writer, marks Marks, summary *Summary) {
	e.values = p.marked(e.values[:0], marks)
	e.plain(w, e.values, summary)
}

// keep packs again only the pages that lose a value.
func (c *paged) keep(e *Encoder, w *wire.Writer, marks Marks, summary *Summary) {
	w.Byte(pagedEncoding)
	summary.Alphabet, e.values = 0, e.values[:0]
	for n := range c.pages {
		p := &c.pages[n]
		kept, from := p.of(marks), len(e.values)
		if summary.oldFilter != nil || !kept.Full() {
			e.values = p.marked(e.values, kept)
		}
		switch {
		case kept.Full():
			w.Len(p.count)
			writeBlob(w, p.blob.method, p.blob.size, p.blob.data)
			summary.Alphabet |= alphabetOf(p.unpack())
		case kept.Any():
			e.page(w, e.values[from:], p.blob.method, summary)
		}
	}
	if summary.oldFilter != nil {
		summary.addFilter(e.values, textFilterBits)
	}
}

// marked appends the marked values.
func (p *plain) marked(values [][]byte, marks Marks) [][]byte {
	for i := range marks.All() {
		values = append(values, p.value(i))
	}
	return values
}

func (c *dictionary) keep(e *Encoder, w *wire.Writer, marks Marks, summary *Summary) {
	used := c.codes.used(marks, c.size)
	w.Byte(dictionaryEncoding)
	w.Len(used.Count())
	c.codes.keepRenumbered(e, w, marks, used)
	if used.Full() {
		*w, summary.Filter = append(*w, c.stored...), summary.oldFilter
		return
	}
	c.distinct.keep(e, w, used, summary)
}

func (c *prose) keep(e *Encoder, w *wire.Writer, marks Marks, summary *Summary) {
	all, codes := c.codes.between(0, c.words), e.words.codes[:0]
	for first, end := range stretches(marks) {
		from, _ := c.span(first)
		_, to := c.span(end - 1)
		codes = slices.Grow(codes, to-from)[:len(codes)+to-from]
		added := codes[len(codes)-(to-from):]
		for i, code := range all[from:to] {
			added[i] = uint32(code)
		}
	}
	e.words.codes, e.values = codes, c.vocabulary.marked(e.values[:0], c.decoder.AllMarks(c.vocabulary.count))
	e.writeProse(w, c.lengths.marked(marks), codes, e.values, summary)
}

func (c *template) keep(e *Encoder, w *wire.Writer, marks Marks, summary *Summary) {
	used := c.codes.used(marks, len(c.forms))
	var texts [][]byte
	for code := range used.All() {
		texts = append(texts, c.forms[code].text)
	}
	e.forms(w, texts, summary)
	c.codes.keepRenumbered(e, w, marks, used)

	ofForm := make([]Marks, len(c.forms))
	for code := range c.forms {
		ofForm[code] = c.decoder.AllMarks(c.forms[code].count)
	}
	for i, mark := range marks {
		if mark == 0 {
			// A form with no variables has no ranks, so any of its marks will do.
			f, rank := c.locate(i)
			if of := ofForm[c.codes.at(i)]; len(f.slots) == 0 {
				ofForm[c.codes.at(i)] = of[1:]
			} else {
				of[rank] = 0
			}
		}
	}
	for code := range used.All() {
		w.Len(ofForm[code].Count())
		for n := range c.forms[code].slots {
			s := &c.forms[code].slots[n]
			if s.values.keepInto(e, w, ofForm[code]); s.marker == decimalMarker {
				s.widths.keepInto(e, w, ofForm[code])
			}
		}
	}
	if summary.oldFilter != nil {
		e.values = spellOut(slices.Grow(e.values[:0], len(marks)), c, marks, c.decoder.Bytes(marks.Count()*summary.Longest+8))
		summary.addFilter(e.values, templateFilterBits)
	}
}

// spellOut appends the marked values, in memory that is large enough for them.
func spellOut(values [][]byte, c Column, marks Marks, memory []byte) [][]byte {
	for i := range marks.All() {
		value := c.Append(memory[:0], i)
		values, memory = append(values, value), memory[len(value):]
	}
	return values
}

// keepInto appends a stream of the marked integers.
func (s *ints) keepInto(e *Encoder, w *wire.Writer, marks Marks) {
	switch {
	case s.constant() || marks.Full():
		*w = append(*w, s.stored...)
	case s.delta || !s.keepsBase(marks):
		e.Ints(w, s.marked(marks))
	default:
		// The planes lose some bytes, and are never joined.
		w.Byte(byte(s.width) << 1)
		w.Uint(s.base)
		for _, plane := range s.planes {
			e.plane = e.plane[:0]
			for from, to := range stretches(marks) {
				e.plane = append(e.plane, plane[from:to]...)
			}
			e.writePlane(w, e.plane)
		}
	}
}

// keepsBase reports whether the least integer is a marked one. If it is not, the base would give it away.
func (s *ints) keepsBase(marks Marks) bool {
	for place := range s.places(s.base) {
		if marks[place] == 1 {
			return true
		}
	}
	return false
}

// stretches yields the start and the end of each run of marked places.
func stretches(marks Marks) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from := 0; from < len(marks); {
			length := bytes.IndexByte(marks[from:], 0)
			if length < 0 {
				length = len(marks) - from
			}
			if length > 0 && !yield(from, from+length) {
				return
			}
			from += length + 1
		}
	}
}

// marked returns a copy of the marked integers.
func (s *ints) marked(marks Marks) []uint64 {
	kept, n := s.decoder.words.take(len(marks)), 0
	for i, v := range s.all()[:len(marks)] {
		kept[n] = v
		n += int(marks[i])
	}
	return kept[:n]
}

// used returns which codes, of those below limit, a marked place has.
func (s *ints) used(marks Marks, limit int) Marks {
	used := s.decoder.NoMarks(limit)
	for code, count := range s.histogram(marks, limit) {
		used[code] = byte(min(count, 1))
	}
	return used
}

// keepRenumbered appends a stream of the marked codes, with no number left unused.
func (s *ints) keepRenumbered(e *Encoder, w *wire.Writer, marks, used Marks) {
	if used.Full() {
		s.keepInto(e, w, marks)
		return
	}
	numbers, next := s.decoder.indexes.take(len(used)), uint32(0)
	for code, mark := range used {
		numbers[code] = next
		next += uint32(mark)
	}
	codes := s.marked(marks)
	for i, code := range codes {
		codes[i] = uint64(numbers[code])
	}
	e.Ints(w, codes)
}
