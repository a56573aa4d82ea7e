package importer

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shardlog/shardlog/engine/syntax"
)

// framing says what the text around a position is made of. Marks store its numbers.
type framing uint8

const (
	atDocument    framing = iota // at the start, or a line after a document: an array on one line may open
	inLines                      // one entry to a line
	afterDocument                // on the line where a document ended
	inArray
	inRecords    // the array of {"Records":[...]}
	afterRecords // between its ] and its }
)

// arrayLookahead is how far a line that opens an array is checked for being an ordinary line after all.
const arrayLookahead = 1 << 20

var errPastLimit = errors.New("past the limit")

// startsRecord tells the usual line from one that may need framing, at a glance.
func (s *scanner) startsRecord() bool {
	rest := s.buf[s.pos:]
	return len(rest) > 2 && rest[0] == '{' && rest[1] == '"' && !s.dropping
}

// frame takes one step through text that may be other than an entry to a line.
func (s *scanner) frame() outcome {
	c := s.buf[s.pos]
	switch {
	case c == 0:
		s.advance(len(s.buf) - s.pos - len(bytes.TrimLeft(s.buf[s.pos:], "\x00")))
		return skipped
	case s.offset() < s.plainUntil:
		return s.line()
	case s.framing >= inArray:
		return s.element()
	case s.framing == afterDocument:
		if c == ',' || c != '\n' && isSpace(c) {
			s.advance(1)
		} else {
			s.framing = atDocument
		}
		return skipped
	case c == byteOrderMark[0]: // also where files were concatenated
		if n, _ := s.match(0, byteOrderMark); n > 0 {
			s.advance(n)
			return skipped
		}
	case c == '[' || c == '{':
		if step, ok := s.openArray(); ok {
			return step
		}
		if c == '{' && s.framing == atDocument && s.adjoinedObject() {
			return found
		}
	}
	return s.line()
}

// adjoinedObject takes an object that another follows on its line, as Firehose writes them.
func (s *scanner) adjoinedObject() bool {
	value, err := s.value(syntax.MaxLineBytes)
	if err != nil || s.fragment > 0 {
		return false
	}
	next := len(value)
	for s.have(next+1) && next < len(value)+maxGap && (s.buf[s.pos+next] == ' ' || s.buf[s.pos+next] == ',') {
		next++
	}
	if !s.have(next+1) || s.buf[s.pos+next] != '{' {
		return false
	}
	s.framing = afterDocument
	s.takeValue(s.buf[s.pos : s.pos+len(value)])
	return true
}

// openArray enters an array of objects, bare or as the one member of {"Records":[...]}.
func (s *scanner) openArray() (outcome, bool) {
	inside, opening := inArray, []string{"["}
	if s.buf[s.pos] == '{' {
		inside, opening = inRecords, []string{"{", `"Records"|"records"`, ":", "["}
	}
	n, undecided := s.match(0, opening...)
	first := 0
	if n > 0 {
		first, undecided = s.match(n, "{|]")
	}
	if undecided && !s.atEnd() {
		return starved, true
	}
	if first == 0 {
		return skipped, false
	}
	if bytes.IndexByte(s.buf[s.pos:s.pos+first], '\n') < 0 && (s.framing == inLines || !s.onlyArray(inside)) {
		return skipped, false
	}
	s.skip(n)
	s.framing = inside
	return skipped, true
}

// onlyArray tells a file's array from a line such as `[{"a":1}] done` or `{"Records":[],"level":"info"}`.
func (s *scanner) onlyArray(inside framing) bool {
	value, err := s.value(arrayLookahead)
	if err != nil {
		return errors.Is(err, errPastLimit) || errors.Is(err, io.ErrUnexpectedEOF)
	}
	end := len(value)
	closed := bytes.HasSuffix(bytes.TrimRight(value[:end-1], " \t\r\n"), []byte("]")) || inside == inArray
	next := s.pastSpace(end)
	if !s.have(next + 1) {
		return closed
	}
	after := s.buf[s.pos+end : s.pos+next+1]
	return closed && end > len("[]") && bytes.ContainsAny(after, "\n[{")
}

// element takes one step through an array.
func (s *scanner) element() outcome {
	c := s.buf[s.pos]
	switch {
	case isSpace(c), c == ',' && s.framing != afterRecords:
	case c == ']' && s.framing == inRecords:
		s.framing = afterRecords
	case c == ']' && s.framing == inArray, c == '}' && s.framing == afterRecords:
		s.framing = afterDocument
	case s.framing == afterRecords:
		s.framing = afterDocument // more members follow: they are kept as lines
		return skipped
	default:
		value, err := s.value(syntax.MaxLineBytes)
		if err == nil {
			return s.takeValue(value)
		}
		return s.giveUp(err)
	}
	s.skip(1)
	return skipped
}

// opensObject reports a line that looks like the first of a pretty-printed object.
func (s *scanner) opensObject(line []byte) bool {
	if len(line) == 0 || line[len(line)-1] == '}' {
		return false
	}
	line = bytes.TrimSpace(line)
	return len(line) > 0 && line[0] == '{' && bytes.IndexByte([]byte("{[,"), line[len(line)-1]) >= 0 &&
		s.offset() >= s.plainUntil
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
func (s *scanner) prettyObject() (outcome, bool) {
	value, err := s.value(syntax.MaxLineBytes)
	if err != nil {
		step := s.giveUp(err)
		return step, step == starved
	}
	if bytes.IndexByte(value, '\n') < 0 {
		return skipped, false
	}
	s.framing = afterDocument
	return s.takeValue(value), true
}

func (s *scanner) takeValue(value []byte) outcome {
	r := s.documents
	r.compact = append(r.compact[:0], value...)
	_ = r.compact.Compact() // it has been validated
	s.item = item{text: r.compact, line: s.lines + 1}
	s.skip(len(value))
	return found
}

// giveUp waits for the rest of a value or, if that cannot help, has its lines kept as they are.
func (s *scanner) giveUp(err error) outcome {
	cut := errors.Is(err, io.ErrUnexpectedEOF)
	if cut && !s.atEnd() {
		return starved
	}
	reach := int64(s.documents.read)
	var syntax *jsontext.SyntacticError
	if !cut {
		s.framing = inLines
		if errors.As(err, &syntax) {
			reach = syntax.ByteOffset
		}
	}
	s.plainUntil = s.offset() + max(reach, 1)
	return skipped
}

func (s *scanner) skip(n int) {
	s.lines += int64(bytes.Count(s.buf[s.pos:s.pos+n], []byte("\n")))
	s.advance(n)
}
