package frame

import (
	"bytes"
	"errors"
	"io"

	"github.com/shardlog/shardlog/engine/syntax"
)

// framing says what the text around a position is made of. Checkpoints store its numbers.
type framing int64

const (
	atDocument    framing = iota // at the start, or a line after a document: an array on one line may open
	inLines                      // one entry to a line
	afterDocument                // on the line where a document ended
	inArray
	inRecords    // the array of {"Records":[...]}
	afterRecords // between its ] and its }
	afterObject  // on the line of an object that was given before its line end came

	lastFraming = afterObject
)

func (f framing) insideArray() bool { return f == inArray || f == inRecords || f == afterRecords }

// arrayLookahead is how far a line that opens an array is checked for being an ordinary line after all.
const arrayLookahead = 1 << 20

// recordSeparator starts each record of a JSON text sequence (RFC 7464).
const recordSeparator = 0x1e

var errPastLimit = errors.New("past the limit")

// startsLine tells the usual line from one that may need framing, at a glance.
func (f *Framer) startsLine() bool {
	rest := f.buf[f.pos:]
	if startsObject(rest) {
		return len(rest) >= len(`{"logE`) && !mayStartBatch(rest[len(`{"`):])
	}
	if rest[0] == '[' {
		return len(rest) > 1 && (isDigit(rest[1]) || isLetter(rest[1]))
	}
	return rest[0] > ' ' && rest[0] != '{' && rest[0] != byteOrderMark[0]
}

// frame takes one step through text that may be other than an entry to a line.
func (f *Framer) frame() outcome {
	c := f.buf[f.pos]
	switch {
	case c == 0:
		f.advance(len(f.buf) - f.pos - len(bytes.TrimLeft(f.buf[f.pos:], "\x00")))
		return skipped
	case f.offset() < f.plainUntil:
		return f.line()
	case f.framing.insideArray():
		return f.element()
	case f.framing == afterObject && (c == '\n' || c == '\r'):
		f.framing = inLines
		return skipped
	case f.framing == afterDocument, f.framing == afterObject:
		if c == ',' || c != '\n' && isSpace(c) {
			f.advance(1)
		} else {
			f.framing = atDocument
		}
		return skipped
	case c == byteOrderMark[0]: // also where files were concatenated
		if n, _ := f.match(0, byteOrderMark); n > 0 {
			f.advance(n)
			return skipped
		}
	case f.linesOnly:
	case c == recordSeparator:
		if n, _ := f.match(1, "{|["); n == len("\x1e{") {
			f.advance(1)
			return skipped
		}
	case c == '[' || c == '{':
		if step, ok := f.openBatch(); ok {
			return step
		}
		if step, ok := f.openArray(); ok {
			return step
		}
		if c == '{' && f.framing == atDocument && f.adjoinedObject() {
			return found
		}
	}
	return f.line()
}

// adjoinedObject takes an object that another follows on its line, as Firehose writes them.
func (f *Framer) adjoinedObject() bool {
	value, err := f.value(0, syntax.MaxLineBytes)
	if err != nil || f.fragment > 0 {
		return false
	}
	next := len(value)
	for f.have(next+1) && next < len(value)+maxGap && (f.buf[f.pos+next] == ' ' || f.buf[f.pos+next] == ',') {
		next++
	}
	if !f.have(next+1) || f.buf[f.pos+next] != '{' {
		return false
	}
	f.framing = afterDocument
	f.takeValue(f.buf[f.pos : f.pos+len(value)])
	return true
}

// openArray enters an array of objects, bare or as the one member of {"Records":[...]}.
func (f *Framer) openArray() (outcome, bool) {
	inside, opening := inArray, []string{"["}
	if f.buf[f.pos] == '{' {
		inside, opening = inRecords, []string{"{", `"Records"|"records"`, ":", "["}
	}
	n, undecided := f.match(0, opening...)
	first := 0
	if n > 0 {
		first, undecided = f.match(n, "{|]")
	}
	if undecided && !f.atEnd() {
		return starved, true
	}
	if first == 0 {
		return skipped, false
	}
	if bytes.IndexByte(f.buf[f.pos:f.pos+first], '\n') < 0 && (f.framing == inLines || !f.onlyArray(inside)) {
		return skipped, false
	}
	if inside == inArray {
		if text, undecided := f.bracketIsText(first); undecided || text {
			return starved, undecided
		}
	}
	f.skip(n)
	f.framing = inside
	return skipped, true
}

// bracketIsText tells whether a [ at pos is a line of a text log. The token after it ends at first.
// Among lines, it is one unless an object follows; an empty array is one if text follows.
func (f *Framer) bracketIsText(first int) (text, undecided bool) {
	empty := f.buf[f.pos+first-1] == ']'
	switch {
	case empty && f.framing == inLines:
		return true, false
	case empty:
		if next := f.pastSpace(first); f.have(next + 1) {
			return f.buf[f.pos+next] != '[' && f.buf[f.pos+next] != '{', false
		}
		return false, f.end == Growing
	case f.framing == inLines:
		_, err := f.value(first-1, syntax.MaxLineBytes)
		if err != nil {
			return true, f.giveUp(err) == starved
		}
	}
	return false, false
}

// onlyArray tells a file's array from a line such as `[{"a":1}] done` or `{"Records":[],"level":"info"}`.
func (f *Framer) onlyArray(inside framing) bool {
	value, err := f.value(0, arrayLookahead)
	if err != nil {
		return errors.Is(err, errPastLimit) || errors.Is(err, io.ErrUnexpectedEOF)
	}
	end := len(value)
	closed := bytes.HasSuffix(bytes.TrimRight(value[:end-1], " \t\r\n"), []byte("]")) || inside == inArray
	next := f.pastSpace(end)
	if !f.have(next + 1) {
		return closed
	}
	after := f.buf[f.pos+end : f.pos+next+1]
	return closed && end > len("[]") && bytes.ContainsAny(after, "\n[{")
}

// element takes one step through an array.
func (f *Framer) element() outcome {
	c := f.buf[f.pos]
	switch {
	case isSpace(c), c == ',' && f.framing != afterRecords:
	case c == ']' && f.framing == inRecords:
		f.framing = afterRecords
	case c == ']' && f.framing == inArray, c == '}' && f.framing == afterRecords:
		f.framing = afterDocument
	case f.framing == afterRecords:
		if step, ok := f.skipPaging(); ok {
			return step
		}
		f.framing = afterDocument // more members follow: they are kept as lines
		return skipped
	default:
		value, err := f.value(0, syntax.MaxLineBytes)
		if err == nil {
			return f.takeValue(value)
		}
		return f.giveUp(err)
	}
	f.skip(1)
	return skipped
}

// opensObject reports a line that looks like the first of a pretty-printed object.
func (f *Framer) opensObject(line []byte) bool {
	if len(line) == 0 || line[len(line)-1] == '}' || f.linesOnly {
		return false
	}
	line = bytes.TrimSpace(line)
	return len(line) > 0 && line[0] == '{' && bytes.IndexByte([]byte("{[,"), line[len(line)-1]) >= 0 &&
		f.offset() >= f.plainUntil
}

// opensTooDeep reports a line that starts with brackets, and nests them past the limit.
// A splitter refuses only an object for that, and would take these for plain text.
func opensTooDeep(line []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(line) && depth <= syntax.MaxDepth; i++ {
		switch c := line[i]; {
		case quoted && c == '\\':
			i++
		case quoted:
			quoted = c != '"'
		case c == '[' || c == '{':
			depth++
		case isSpace(c):
		case depth == 0:
			return false
		case c == ']' || c == '}':
			if depth--; depth == 0 {
				return false
			}
		default:
			quoted = c == '"'
		}
	}
	return depth > syntax.MaxDepth
}

// prettyObject takes an object that spans lines, if there is one at pos.
func (f *Framer) prettyObject() (outcome, bool) {
	value, err := f.value(0, syntax.MaxLineBytes)
	if err != nil {
		step := f.giveUp(err)
		return step, step == starved
	}
	if bytes.IndexByte(value, '\n') < 0 {
		return skipped, false
	}
	return f.joinToObject(len(value)), true
}

func (f *Framer) takeValue(value []byte) outcome {
	r := f.documents
	r.compact = appendCompact(r.compact[:0], value)
	f.record = Record{Text: r.compact, Line: f.lines + 1}
	f.skip(len(value))
	return found
}

// giveUp waits for the rest of a value or, if that cannot help, has its lines kept as they are.
func (f *Framer) giveUp(err error) outcome {
	cut := errors.Is(err, io.ErrUnexpectedEOF)
	if cut && !f.atEnd() {
		return starved
	}
	if !cut {
		f.framing = inLines
	}
	f.plainUntil = f.offset() + int64(max(f.documents.read, 1))
	return skipped
}
