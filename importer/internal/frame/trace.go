package frame

import "bytes"

const (
	maxBlankLines = 2  // in a row, inside a record
	maxDoubtLines = 64 // of an exception's text, before the frame that proves them part of a trace
)

// A verdict says whether a line is part of the record before it.
type verdict uint8

const (
	foreign  verdict = iota // it is not, and neither are the doubtful lines before it
	doubtful                // it is if a later line belongs
	belongs                 // it is, and so are the doubtful lines before it
)

// A trace judges the lines that follow a record's first, one by one. A line belongs only on
// evidence: it is indented, it is a fixed phrase of some runtime, a stack frame follows it, or a
// colon has announced it.
type trace struct {
	indent int // of the first line

	further  bool // some line has belonged
	indented bool // the last line that belonged was indented
	named    bool // an exception has been named, and nothing has announced another
	framed   bool // its stack has begun
	open     bool // its text may go on in the next line
	python   bool // a traceback has yet to name its exception, which comes last

	raised    bool // a traceback has named its exception, whose message may go on
	textLines int  // so many more lines may go on with a message that ended in a colon

	object bool // the record is JSON, so the next object is a record too, however it is indented
	export bool // the record is one of .NET's OpenTelemetry exporter, which indents few of its lines

	blanks   int  // blank lines in a row
	doubts   int  // doubtful lines that are not blank
	function bool // the last line may be the first of a Go frame's two
}

func newTrace(first []byte) trace {
	indent, text := cutIndent(first)
	t := trace{indent: indent}
	switch {
	case hasPrefix(text, "{"):
		t.object = startsObject(text)
	case hasPrefix(text, exportOpening):
		t.export = true
	case indent > 0 && isFrame(text):
		t.framed, t.indented, t.python = true, true, isPythonFrame(text)
	case t.judgePhrase(text) == foreign:
		t.open = bytes.Contains(text, []byte("Exception:")) || bytes.Contains(text, []byte("Error:"))
		if startsEvent(text) {
			t.expectText(text)
		}
	}
	return t
}

// expectText lets the next lines go on with a message that ends in a colon.
func (t *trace) expectText(message []byte) {
	if hasSuffix(bytes.TrimRight(message, " "), ":") {
		t.textLines = maxDoubtLines
	}
}

func (t *trace) judge(line []byte) verdict {
	indent, text := cutIndent(line)
	if len(text) == 0 {
		if t.blanks++; t.blanks > maxBlankLines {
			return foreign
		}
		return doubtful
	}
	var v verdict
	if indent > 0 {
		v = t.judgeIndented(indent, text)
	} else {
		v = t.judgeUnindented(text)
	}
	t.blanks = 0
	switch v {
	case belongs:
		t.further, t.indented, t.doubts, t.function = true, indent > 0, 0, false
	case doubtful:
		if t.doubts++; t.doubts > maxDoubtLines {
			return foreign
		}
	}
	return v
}

func (t *trace) judgeIndented(indent int, text []byte) verdict {
	switch {
	case isFrame(text):
		proves := t.open || t.function && isGoLocation(text)
		if t.doubts > 0 && !proves {
			return foreign
		}
		t.framed, t.open, t.python = true, false, t.python || isPythonFrame(text)
		t.textLines, t.raised = 0, false
		return belongs
	case indent <= max(t.indent, maxAlignment) && startsEvent(text), startsObject(text) && (!t.further || t.object):
		return foreign
	case t.raised && t.doubts == 1 && t.blanks == 0: // an item of a list in the message, and its detail
		return belongs
	case t.doubts > 0 && t.open:
		return doubtful
	case t.doubts > 0, t.blanks > 0 && !t.further:
		return foreign
	case indent > t.indent, t.framed, t.indented && closesBracket(text):
		return belongs
	}
	return foreign
}

func (t *trace) judgeUnindented(text []byte) verdict {
	if startsEvent(text) || hasPrefix(text, exportOpening) {
		return foreign
	}
	if t.export && (t.blanks == 0 || hasAnyPrefix(text, exportSections)) {
		return belongs
	}
	if t.indented && t.doubts == 0 && t.blanks == 0 {
		if t.python && nameLength(text) > 0 && !hasAnyPrefix(text, tracebacks) {
			t.python, t.open = false, true
			t.raised = true
			t.expectText(text)
			return belongs
		}
		if closesBracket(text) {
			return belongs
		}
	}
	if t.further && t.doubts == 0 && t.blanks == 0 && (isPHPFrame(text) || hasPrefix(text, `"}`)) {
		return belongs
	}
	t.function = isGoFunction(text)
	v := t.judgePhrase(text)
	if t.textLines > 0 && t.blanks == 0 && t.doubts == 0 && !startsAnother(text) {
		t.textLines--
		return belongs
	}
	t.textLines, t.raised = 0, t.raised && t.blanks == 0 && !startsAnother(text)
	if v != foreign {
		return v
	}
	if t.open && !namesException(text) || t.function && t.doubts == 0 && t.blanks == 0 {
		return doubtful
	}
	return foreign
}

// judgePhrase knows the unindented lines that runtimes write. A second trace that nothing
// links to the first is foreign, and so starts a record of its own.
func (t *trace) judgePhrase(text []byte) verdict {
	switch {
	case hasAnyPrefix(text, causes):
		t.named, t.open = true, true
		return belongs
	case hasAnyPrefix(text, links):
		t.named, t.framed, t.open = false, false, false
		return belongs
	case isGoroutine(text), t.framed && (hasAnyPrefix(text, remarks) || hasSuffix(text, " frames elided...")):
		t.framed, t.open = true, false
		return belongs
	case hasAnyPrefix(text, tracebacks):
		if t.framed {
			t.open = false
			return foreign
		}
		t.python, t.open = true, false
		return belongs
	case namesException(text):
		if t.named || t.framed {
			return foreign
		}
		t.named, t.open = true, true
		if hasAnyPrefix(text, uncaught) || isExceptionClass(text[:nameLength(text)]) {
			return belongs
		}
		return doubtful
	case !t.named && !t.framed && !t.open && (isClass(text[:nameLength(text)]) || isScriptLocation(text)):
		t.open = true
		return doubtful
	}
	return foreign
}
