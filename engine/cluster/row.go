package cluster

import (
	"bytes"
	"encoding/base64"
	"iter"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// The fields of a row; docs/cluster.md says what each holds.
const (
	timeField     = "_time"
	messageField  = "_msg"
	streamField   = "_stream"
	streamIDField = "_stream_id"

	ownPrefix     = "shardlog."
	storeField    = ownPrefix + "store"
	hostField     = ownPrefix + "host"
	instanceField = ownPrefix + "instance"
	idField       = ownPrefix + "id"
	levelField    = ownPrefix + "level"
	userField     = ownPrefix + "user"
	ipField       = ownPrefix + "ip"
	sourceField   = ownPrefix + "source"
	rawField      = ownPrefix + "raw"
	textField     = ownPrefix + "text"
	shapeField    = ownPrefix + "shape"
	splitField    = ownPrefix + "split"
	inexactField  = ownPrefix + "inexact"
	partField     = ownPrefix + "part"
	dataField     = ownPrefix + "data"
	editField     = ownPrefix + "edit"
	controlField  = ownPrefix + "control"
	subjectField  = ownPrefix + "subject"
	throughField  = ownPrefix + "through"
)

const (
	rowFormat = 1 // the first byte of a split

	// These keep within the defaults of VictoriaLogs: 256 KiB in a line, 1,000 fields, and 128 bytes in a name.
	longestLine = 250 << 10
	mostFields  = 900
	longestName = 128
)

// shipment is an entry of one of the stores that ship.
type shipment struct {
	entry.Entry
	store, host string
}

// encoder makes rows. It serves one goroutine.
type encoder struct {
	layouts map[*record.Shape]*layout

	line, text, inexact, scratch []byte
	split                        wire.Writer
}

// layout is what the rows of one shape have in common.
type layout struct {
	shape    []byte
	encoded  string
	own      []int  // the slots that get a field of their own
	repeated []byte // the names that several slots have, as they stand in the list of inexact fields
	fits     bool
}

func (en *encoder) layoutOf(shape *record.Shape) *layout {
	const mostLayouts = 1 << 12
	if l := en.layouts[shape]; l != nil {
		return l
	}
	if en.layouts == nil || len(en.layouts) == mostLayouts {
		en.layouts = map[*record.Shape]*layout{}
	}
	var w wire.Writer
	shape.Write(&w)
	l, uses := &layout{shape: w, encoded: base64.StdEncoding.EncodeToString(w)}, map[string]int{}
	for _, s := range shape.Slots {
		if s.Kind != record.Text && isUsableName(s.Path) {
			if uses[s.Path]++; uses[s.Path] == 2 {
				l.repeated = append(append(l.repeated, s.Path...), ',')
			}
		}
	}
	for slot, s := range shape.Slots {
		if s.Kind != record.Text && uses[s.Path] == 1 {
			l.own = append(l.own, slot)
		}
	}
	l.fits, en.layouts[shape] = len(l.own) <= mostFields, l
	return l
}

// rows yields the label and the line of each of an entry's parts. Most entries take one row, whose label is "".
// A line is valid until the next.
func (en *encoder) rows(s *shipment) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		l := en.layoutOf(s.Split.Shape)
		en.writeSplit(s)
		if l.fits && len(s.Line) < longestLine && isHeldExactly(s.Line) && en.writeWhole(s, l) {
			yield("", en.line)
			return
		}
		var data wire.Writer
		data.Bytes(l.shape)
		data.Bytes(en.split)
		data.Bytes(s.Line)
		const excerptBytes = 200
		message := s.Message[:min(len(s.Message), excerptBytes)]
		for label, text := range partsOf(data) {
			en.start(s)
			en.line = appendField(appendField(appendField(en.line, messageField, message), partField, label), dataField, text)
			if en.line = append(en.line, '}'); !yield(label, en.line) {
				return
			}
		}
	}
}

func (en *encoder) start(s *shipment) {
	en.line = appendField(startRow(en.line[:0], s.Nanos), storeField, s.store)
	en.line = appendField(appendField(en.line, hostField, s.host), instanceField, s.Instance)
	en.line = appendField(en.line, idField, strconv.AppendUint(en.scratch[:0], s.ID, 10))
}

// writeSplit spells all that an entry has besides its time, its id, its line and its shape.
func (en *encoder) writeSplit(s *shipment) {
	en.split = append(en.split[:0], rowFormat)
	en.split.Text(s.host)
	en.split.Text(s.Instance)
	en.split.Text(s.Source)
	block.WriteTraits(&en.split, &block.Traits{Level: s.Level, Anonymized: s.Anonymized}, s.Split.Roles)
	en.split.Bytes(s.Split.Extra)
	var end uint32
	for _, span := range s.Split.Spans {
		en.split.Int(int64(span.Start) - int64(end))
		en.split.Uint(uint64(span.End - span.Start))
		end = span.End
	}
}

// writeWhole makes the one row of an entry, and reports whether it fits in a line.
func (en *encoder) writeWhole(s *shipment, l *layout) bool {
	r := record.Record{Line: s.Line, Split: *s.Split}
	en.start(s)
	en.inexact = append(append(en.inexact[:0], ','), l.repeated...)
	en.check(hostField, s.host, s.host != "")
	en.check(instanceField, s.Instance, true)
	// A row without a message gets a filler from VictoriaLogs.
	en.addRole(messageField, s.Message, true)
	en.addRole(levelField, s.Level.String(), s.Level != entry.NoLevel)
	en.addRole(userField, s.User, r.Roles.User != record.NoSlot)
	en.addRole(ipField, s.IP, r.Roles.IP != record.NoSlot)
	en.addRole(sourceField, s.Source, s.Source != "")
	for _, slot := range l.own {
		path, value := r.Shape.Slots[slot].Path, r.Value(&en.scratch, slot)
		// The row has the time and the message already.
		twice := int32(slot) == r.Roles.Time || int32(slot) == r.Roles.Message
		if twice || !isHeldExactly(value) || string(value) == "null" {
			en.inexact = append(append(en.inexact, path...), ',')
		}
		if !twice {
			en.line = appendField(en.line, path, value)
		}
	}
	en.line = appendField(appendField(en.line, rawField, s.Line), textField, en.hiddenText(&r))
	en.line = append(append(appendField(en.line, inexactField, en.inexact), `,"`+shapeField+`":"`...), l.encoded...)
	en.line = base64.StdEncoding.AppendEncode(append(en.line, `","`+splitField+`":"`...), en.split)
	en.line = append(en.line, `"}`...)
	return len(en.line) <= longestLine
}

func (en *encoder) addRole(name, value string, present bool) {
	en.line = appendField(en.line, name, value)
	en.check(name, value, present)
}

func (en *encoder) check(name, value string, present bool) {
	if present && !isHeldExactly([]byte(value)) {
		en.inexact = append(append(en.inexact, name...), ',')
	}
}

// hiddenText returns, folded, the text that a search finds in a record but a regular expression would not find in its line.
func (en *encoder) hiddenText(r *record.Record) []byte {
	en.text = en.text[:0]
	add := func(text []byte) { en.text = append(query.AppendFolded(en.text, text), '\n') }
	if !isASCII(r.Line) {
		add(r.Line)
	}
	if len(r.Extra) == 0 && bytes.IndexByte(r.Line, '\\') < 0 {
		return en.text
	}
	for slot := range r.Spans {
		value := r.Value(&en.scratch, slot)
		if len(value) != len(r.Raw(slot)) || slot >= r.Shape.Inline() && r.Shape.Slots[slot] != record.OrderSlot() && !bytes.Contains(r.Line, value) {
			add(value)
		}
	}
	return en.text
}

func startRow(line []byte, nanos int64) []byte {
	return append(store.TimeOf(nanos).AppendFormat(append(line, `{"`+timeField+`":"`...), timeLayout), '"')
}

// appendField leaves an empty value out, as VictoriaLogs would.
func appendField[Text string | []byte](line []byte, name string, value Text) []byte {
	if len(value) > 0 {
		// The only error says that invalid UTF-8 was replaced, and a value that has any counts as inexact.
		line, _ = jsontext.AppendQuote(append(line, ','), name)
		line, _ = jsontext.AppendQuote(append(line, ':'), value)
	}
	return line
}

// isUsableName reports whether a field of an entry can be a field of its row.
func isUsableName(path string) bool {
	return path != "" && len(path) <= longestName && path[0] != '_' && !strings.HasPrefix(path, ownPrefix) &&
		!strings.ContainsAny(path, "*,") && utf8.ValidString(path)
}

// isHeldExactly reports whether VictoriaLogs gives a value back as it was sent. It drops an empty one, and it
// stores what looks like a number, an address or a time as that: 12.10 comes back as 12.1, and 1_000 as 1000.
func isHeldExactly(value []byte) bool {
	const mostDigits, timeLength = 15, len("2006-01-02T15:04:05.000Z")
	for _, b := range value {
		if (b < '0' || b > '9') && b != '.' && b != '_' && b != '-' && b != '+' {
			return utf8.Valid(value) && (len(value) != timeLength || value[4] != '-' || value[timeLength-1] != 'Z')
		}
	}
	if bytes.Count(value, []byte(".")) == 3 {
		_, err := netip.ParseAddr(string(value))
		return err == nil
	}
	if len(value) == 0 || len(value) > mostDigits {
		return false
	}
	var spelled [2 * mostDigits]byte
	number, err := strconv.ParseFloat(string(value), 64)
	return err == nil && string(value) != "-0" && bytes.Equal(value, strconv.AppendFloat(spelled[:0], number, 'f', -1, 64))
}

func isASCII(text []byte) bool {
	var all byte
	for _, b := range text {
		all |= b
	}
	return all < utf8.RuneSelf
}
