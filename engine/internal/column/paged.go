package column

import (
	"iter"
	"sort"

	"github.com/shardlog/shardlog/engine/wire"
)

// pageBytes trades size for speed. To fetch or delete one value takes a page's worth of zstd,
// and zstd finds fewer repeats in a smaller page.
const pageBytes = 32 << 10

// paged is plain text too long to unpack for the sake of one value: several plain columns, end to end.
type paged struct {
	common
	pages []page
}

type page struct {
	plain
	from int // its first value
}

func (p *page) of(marks Marks) Marks { return marks[p.from:][:p.count] }

// pagesOf cuts values of so many bytes in all into pages of about equal size.
func pagesOf(values [][]byte, total int) iter.Seq[[][]byte] {
	return func(yield func([][]byte) bool) {
		full, from, size := total/(total/pageBytes), 0, 0
		for i, v := range values {
			if size += len(v); size >= full || i == len(values)-1 {
				if !yield(values[from : i+1]) {
					return
				}
				from, size = i+1, 0
			}
		}
	}
}

func (e *Encoder) paged(w *wire.Writer, values [][]byte, total int, summary *Summary) {
	w.Byte(pagedEncoding)
	summary.Alphabet = 0
	var method byte = rawMethod // until the first page has shown which is better
	for page := range pagesOf(values, total) {
		method = e.page(w, page, method, summary)
	}
	summary.addFilter(values, textFilterBits)
}

// page appends a page, and returns the method for the next. Random text such as ids has no phrases
// for zstd to find, and a Huffman code alone packs and unpacks it several times faster. That is worth a sixteenth.
func (e *Encoder) page(w *wire.Writer, values [][]byte, method byte, summary *Summary) (next byte) {
	w.Len(len(values))
	text := e.join(values)
	summary.Alphabet |= alphabetOf(text)
	var coded []byte
	if method != zstdMethod {
		coded = e.code(text)
	}
	if coded == nil {
		e.Text(w, text, 0)
		return zstdMethod
	}
	if start := len(*w); method != huffmanMethod {
		if e.Text(w, text, 0); len(*w)-start < len(coded)-len(coded)/16 {
			return zstdMethod
		}
		*w = (*w)[:start]
	}
	writeBlob(w, huffmanMethod, len(text), coded)
	return huffmanMethod
}

func openPaged(r *wire.Reader, shared common) *paged {
	c := &paged{common: shared}
	for from := 0; from < c.count; from += shared.count {
		if shared.count = r.Below(c.count - from + 1); shared.count == 0 {
			r.Fail()
		}
		must(r.Err())
		c.pages = append(c.pages, page{plain{common: shared, blob: readBlob(r)}, from})
	}
	return c
}

func (c *paged) Append(dst []byte, i int) []byte {
	p := &c.pages[sort.Search(len(c.pages), func(n int) bool { return c.pages[n].from > i })-1]
	return p.Append(dst, i-p.from)
}

func (c *paged) Narrow(marks Marks, probe *Probe) {
	for n := range c.pages {
		p := &c.pages[n]
		p.Narrow(p.of(marks), probe)
	}
}

func (c *paged) Numbers() []float64 { return c.numbersOfEach(c) }

func (c *paged) Encoding() string { return "text" }

func (c *paged) tally(marks Marks, counter *Counter) {
	for n := range c.pages {
		p := &c.pages[n]
		p.tally(p.of(marks), counter)
	}
}
