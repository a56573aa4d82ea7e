package column

import "github.com/shardlog/shardlog/engine/wire"

// Keep packs some of a column's values, at least one, in the encoding that they have.
// That is several times faster than spelling them out and taking them apart again, and a
// delete has to do it for every block that it touches. Nothing remains of the other values:
// dictionaries, forms and vocabularies lose what is no longer used, and the filter is built anew.
//
// The summary's lengths stay as they were, since they need only be upper bounds.
func (e *Encoder) Keep(w *wire.Writer, c Column, marks Marks, old Summary) Summary {
	summary := Summary{Alphabet: old.Alphabet, Longest: old.Longest, Word: old.Word, keepsFilter: old.Filter != nil}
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
		if summary.keepsFilter || !kept.Full() {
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
	if summary.keepsFilter {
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
	codes, used := c.codes.renumbered(marks, c.size)
	w.Byte(dictionaryEncoding)
	w.Len(used.Count())
	e.Ints(w, codes)
	c.distinct.keep(e, w, used, summary)
}

func (c *prose) keep(e *Encoder, w *wire.Writer, marks Marks, summary *Summary) {
	all, codes := c.codes.between(0, c.words), e.words.codes[:0]
	for i := range marks.All() {
		from, to := c.span(i)
		for _, code := range all[from:to] {
			codes = append(codes, uint32(code))
		}
	}
	e.words.codes, e.values = codes, c.vocabulary.marked(e.values[:0], c.decoder.AllMarks(c.vocabulary.count))
	e.writeProse(w, c.lengths.marked(marks), codes, e.values, summary)
}

func (c *template) keep(e *Encoder, w *wire.Writer, marks Marks, summary *Summary) {
	codes, used := c.codes.renumbered(marks, len(c.forms))
	var texts [][]byte
	for code := range used.All() {
		texts = append(texts, c.forms[code].text)
	}
	e.forms(w, texts, summary)
	e.Ints(w, codes)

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
	if summary.keepsFilter {
		summary.addFilter(spellOut(c, marks, c.decoder.Bytes(marks.Count()*summary.Longest+8)), templateFilterBits)
	}
}

// spellOut returns the marked values, in memory that is large enough for them.
func spellOut(c Column, marks Marks, memory []byte) [][]byte {
	values := make([][]byte, 0, marks.Count())
	for i := range marks.All() {
		value := c.Append(memory[:0], i)
		values, memory = append(values, value), memory[len(value):]
	}
	return values
}

// keepInto appends a stream of the marked integers.
func (s *ints) keepInto(e *Encoder, w *wire.Writer, marks Marks) {
	if s.constant() {
		e.Ints(w, []uint64{s.base})
	} else {
		e.Ints(w, s.marked(marks))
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

// renumbered returns the marked codes, which are below limit, with no number left unused;
// and which of the old numbers they use.
func (s *ints) renumbered(marks Marks, limit int) (codes []uint64, used Marks) {
	codes, used = s.marked(marks), s.decoder.NoMarks(limit)
	for _, code := range codes {
		used[code] = 1
	}
	if used.Full() {
		return codes, used
	}
	numbers, next := s.decoder.indexes.take(limit), uint32(0)
	for code, mark := range used {
		numbers[code] = next
		next += uint32(mark)
	}
	for i, code := range codes {
		codes[i] = uint64(numbers[code])
	}
	return codes, used
}
