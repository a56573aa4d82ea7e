package importer

import (
	"math"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/importer/internal/checkpoint"
	"github.com/shardlog/shardlog/importer/internal/dating"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

// maxChunkLines keeps a chunk of tiny lines to one block.
const maxChunkLines = engine.BatchEntries

// A chunk is a batch's worth of entries, from any number of sources.
type chunk struct {
	text   []byte
	ends   []int32         // of each entry in text
	lines  []int64         // where each entry starts in its source
	tables []*syntax.Table // of which each entry is a row, or nil
	runs   []run

	batch  engine.Batch
	packed chan struct{}
	commit bool          // straight after this chunk
	stored chan struct{} // if not nil, it is closed after that commit
}

// A run is a chunk's consecutive entries from one source.
type run struct {
	source   *source
	from, to int                // entries
	dates    *dating.Run        // nil without entries
	progress progress           // of the source, after them
	change   *checkpoint.Change // nil for a stream
	result   result
}

func (c *chunk) entry(i int) []byte {
	if i == 0 {
		return c.text[:c.ends[0]]
	}
	return c.text[c.ends[i-1]:c.ends[i]]
}

func (c *chunk) fits(text []byte) bool {
	return len(c.ends) == 0 || len(c.text)+len(text) <= engine.BatchBytes && len(c.ends) < maxChunkLines
}

func (c *chunk) add(next *frame.Record) {
	if c.text == nil {
		c.text = make([]byte, 0, engine.BatchBytes)
	}
	c.text = append(c.text, next.Text...)
	c.ends = append(c.ends, int32(len(c.text)))
	c.lines, c.tables = append(c.lines, next.Line), append(c.tables, next.Table)
}

// huge reports a chunk of one line that is longer than a batch.
func (c *chunk) huge() bool { return len(c.text) > engine.BatchBytes }

func (c *chunk) reset() {
	if c.huge() {
		c.text, c.batch = nil, engine.Batch{}
	}
	clear(c.runs)
	c.text, c.ends, c.lines, c.tables, c.runs = c.text[:0], c.ends[:0], c.lines[:0], c.tables[:0], c.runs[:0]
	c.commit, c.stored = false, nil
}

// A parser finds the roles of lines, on one goroutine.
type parser struct {
	*syntax.Parser
	suppressed func(r *record.Record, nanos int64) bool // in a dry run, where somebody was erased
}

func newParser(o *Options) *parser {
	return &parser{Parser: syntax.NewParser(o.syntax())}
}

// record parses a record, which is a row if it has a table.
func (p *parser) record(text []byte, table *syntax.Table) (*syntax.Parsed, error) {
	if table != nil {
		return p.ParseRow(table, text)
	}
	return p.Parse(text)
}

// entries parses a chunk's entries by their numbers.
func (p *parser) entries(c *chunk) dating.Parse {
	return func(i int) (*syntax.Parsed, error) { return p.record(c.entry(i), c.tables[i]) }
}

// inspect tells the checkpoints what they weigh and look up a record by.
func (p *parser) inspect(r *frame.Record) checkpoint.Parsed {
	parsed, err := p.record(r.Text, r.Table)
	if err != nil {
		return checkpoint.Parsed{Line: r.Text}
	}
	return checkpoint.Parsed{Line: parsed.Line, Nanos: parsed.Nanos, Dated: parsed.HasTime}
}

// parse puts a run's entries into the chunk's batch or, in a dry run, notes their roles.
func (p *parser) parse(c *chunk, run *run, dryRun bool) {
	res, parse, name := &run.result, p.entries(c), run.source.name()
	res.oldest, res.newest = math.MaxInt64, math.MinInt64
	for i := run.from; i < run.to; i++ {
		r, err := run.dates.Parse(parse, i)
		if err != nil {
			res.reject(c.lines[i], err)
			continue
		}
		res.count(r, c.lines[i])
		if dryRun {
			res.noteRoles(r)
			if p.suppressed != nil && p.suppressed(&r.Record, r.Nanos) {
				res.Imported, res.Suppressed = res.Imported-1, res.Suppressed+1
			}
		} else {
			c.batch.Add(&r.Record, r.Level, r.Nanos, name)
		}
	}
}
