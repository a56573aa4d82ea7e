package logs

import (
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/format"
	"github.com/shardlog/shardlog/tui/internal/draw"
)

const (
	rowBytes    = 4096 // of an entry's text; the details show the rest
	cachedRows  = 512
	columnWidth = 28 // at most
	nameWidth   = 18 // of a file or a user, at most
	panStep     = 16
)

// The cells that any row may have, before those of the chosen columns. One that no row has filled takes no room.
const (
	originCell = iota
	sourceCell
	userCell
	fixedCells
)

var fixedHeadings = [fixedCells]string{"ORIGIN", "SOURCE", "USER"}

// table turns entries into rows: time, level, store, file, user, the chosen columns, then
// the message with every other field dimmed behind it.
type table struct {
	zone    *time.Location
	search  *query.Node // whose matches are highlighted
	columns []string
	wrap    bool
	years   bool // the store spans so long that a date needs its year
	pan     int  // cells of the message that are scrolled out to the left

	files, origins names
	widths         []int // of the cells; they only grow, so that scrolling does not shake them
	levels         bool  // a row has had one
	cache          map[entry.Cursor]row
}

// row is the costly part of drawing an entry.
type row struct {
	cells []draw.Line
	body  draw.Line
}

// forget drops what was derived from entries.
func (t *table) forget() { t.cache = map[entry.Cursor]row{} }

// reset also lets the columns shrink.
func (t *table) reset() {
	t.forget()
	t.widths, t.levels = make([]int, fixedCells+len(t.columns)), false
	for i, name := range t.columns {
		t.widths[fixedCells+i] = min(draw.Text(draw.Plain, name).Width(), columnWidth)
	}
}

// meet notes the files and the stores of entries that may be shown.
func (t *table) meet(files, origins []string) {
	newFile, newOrigin := t.files.meet(files...), t.origins.meet(origins...)
	if newFile || newOrigin {
		t.forget()
	}
}

func (t *table) marked(line draw.Line, style draw.Style, text string) draw.Line {
	text = draw.Start(text, rowBytes)
	return line.AddMarked(style, draw.Match, text, t.search.Highlights(text))
}

func (t *table) row(e item) row {
	if r, ok := t.cache[e.Cursor()]; ok {
		return r
	}
	r := row{cells: make([]draw.Line, fixedCells), body: t.body(e)}
	r.cells[originCell] = t.origins.of(e.Origin)
	r.cells[userCell] = t.marked(nil, draw.Person, e.User)
	if t.files.several() {
		r.cells[sourceCell] = t.files.of(e.Source)
	}
	for i, cell := range r.cells {
		if len(cell) > 0 {
			t.widths[i] = max(t.widths[i], len(fixedHeadings[i]), min(cell.Width(), nameWidth))
		}
	}
	t.levels = t.levels || e.Level != entry.NoLevel
	for i, field := range t.columns {
		value, _ := format.Value(e.Entry, field)
		r.cells = append(r.cells, t.marked(nil, draw.Plain, value))
		t.widths[fixedCells+i] = max(t.widths[fixedCells+i], min(r.cells[fixedCells+i].Width(), columnWidth))
	}
	if len(t.cache) >= cachedRows {
		t.forget()
	}
	t.cache[e.Cursor()] = r
	return r
}

// body puts the fields that the search names or hits first, so that a row shows why it is there.
func (t *table) body(e item) draw.Line {
	style := draw.Plain
	if e.Level >= entry.Error {
		style = draw.Style{Color: draw.Red}
	}
	var relevant, others draw.Line
	row, named, room := format.RowOf(e.Entry), t.search.Paths(), rowBytes
	for _, field := range row.Extras {
		if slices.ContainsFunc(t.columns, func(name string) bool { return query.ParseField(name).Path == field.Path }) {
			continue
		}
		if slices.Contains(named, field.Path) || len(t.search.Highlights(draw.Start(field.Value, rowBytes))) > 0 {
			relevant = t.marked(relevant.Add(draw.Name, " "+draw.Start(field.Path, rowBytes)+"="), draw.Plain, field.Value)
		} else {
			others = others.Add(draw.Muted, " "+draw.Start(field.Path, rowBytes)+"="+draw.Start(field.Value, rowBytes))
		}
		if room -= len(field.Path) + len(field.Value) + 2; room < 0 {
			others = others.Add(draw.Muted, " …")
			break
		}
	}
	headline, _, _ := strings.Cut(row.Headline, "\n")
	message := t.marked(nil, style, strings.ReplaceAll(strings.TrimSuffix(headline, "\r"), "\t", " "))
	if row.FurtherLines = max(furtherLines(row), e.furtherLines); row.FurtherLines > 0 {
		message = message.Add(draw.Accent, " "+row.FurtherLinesNote())
	}
	if len(message) == 0 {
		return relevant.Join(others).Skip(1)
	}
	return message.Join(draw.Space(1), relevant, others)
}

// timeLayout spends more on the time where there is more room.
func (t *table) timeLayout(width int) string {
	layout := "01-02 15:04:05"
	if width >= 100 {
		layout += ".000"
	}
	if width >= 150 || t.years {
		layout = "2006-" + layout
	}
	return layout
}

// lead draws what comes before the message.
func (t *table) lead(when, level draw.Line, cells []draw.Line, width int) draw.Line {
	gap := draw.Space(1 + min(width/100, 1))
	line := when.Fit(len(t.timeLayout(width))).Join(gap)
	if t.levels {
		line = line.Join(level.Fit(len("LEVEL")), gap)
	}
	for i, cell := range cells {
		if t.widths[i] > 0 {
			line = line.Join(cell.Fit(min(t.widths[i], width/6)), gap)
		}
	}
	return line
}

func (t *table) header(width int, r reader, flip func()) draw.Line {
	order := " ↓"
	if r.ranked {
		order = ""
	} else if r.oldestFirst {
		order = " ↑"
	}
	var cells []draw.Line
	for _, name := range slices.Concat(fixedHeadings[:], t.columns) {
		cells = append(cells, draw.Text(draw.Strong, strings.TrimPrefix(name, ".")))
	}
	when := draw.Text(draw.Strong, "TIME").Add(draw.Accent, order).OnClick(flip)
	return t.lead(when, draw.Text(draw.Strong, "LEVEL"), cells, width).Add(draw.Strong, "MESSAGE")
}

// lines draws an entry and the note on its mark: on one line, or when wrapping on at most limit.
func (t *table) lines(e item, note string, width, limit int) []draw.Line {
	r := t.row(e)
	if note != "" {
		r.body = draw.Text(draw.Caution, "["+note+"] ").Join(r.body)
	}
	when := draw.Text(draw.Muted, e.Time().In(t.zone).Format(t.timeLayout(width)))
	lead := t.lead(when, draw.Text(draw.OfLevel(e.Level), strings.ToUpper(e.Level.String())), r.cells, width)
	if !t.wrap {
		return []draw.Line{lead.Join(r.body.Skip(t.pan))}
	}
	indent := lead.Width()
	if indent > width/2 {
		return lead.Join(r.body).Wrap(width, limit)
	}
	body := r.body.Wrap(width-indent, limit)
	return append([]draw.Line{lead.Join(body[0])}, draw.Indent(body[1:], indent)...)
}
