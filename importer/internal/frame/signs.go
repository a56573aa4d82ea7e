package frame

import (
	"bytes"
	"slices"
	"strings"
)

const (
	signBytes    = 512 // the start of a line, which is enough to tell what it is
	maxAlignment = 2   // spaces with which a logger pads its first column
	tabWidth     = 8
)

// The fixed phrases with which lines of traces start.
var (
	// These name a further exception of the same trace.
	causes = []string{"Caused by:", "Wrapped by:", "Previous exception:"}
	// These announce one, or a stack.
	links = []string{
		"During handling of the above exception", "The above exception was the direct cause",
		"Stack trace:", "[stacktrace]", "stack backtrace:", "runtime stack:",
	}
	// These stand between frames, or after the last.
	remarks = []string{
		"--- End of ", "exit status ", "Node.js v", "note: run with `RUST_BACKTRACE",
		"[SQL: ", "[parameters: ", "(Background on this error", "DETAIL:  ", "HINT:  ", "CONTEXT:  ", "LINE 1: ",
	}
	// These start Python's.
	tracebacks = []string{"Traceback (most recent call last)", "Stack (most recent call last)"}
	// These name an exception, and could start nothing else.
	uncaught = []string{"Exception in thread ", "Unhandled exception. ", "Unhandled Exception: ", "Exception ignored "}
	// These name one if a stack follows.
	crashes = []string{"panic: ", "fatal error: ", "SIGQUIT: ", "SIGSEGV: ", "SIGABRT: ", "Uncaught ", "thread '"}
)

// The lines with which .NET's OpenTelemetry exporter starts a record, and goes on after a blank line.
const exportOpening = "LogRecord.Timestamp:"

var exportSections = []string{"Instrumentation scope", "Resource associated with LogRecord:"}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func hasAnyPrefix(text []byte, prefixes []string) bool {
	for _, prefix := range prefixes {
		if len(text) > 0 && text[0] == prefix[0] && hasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isUpper(c byte) bool  { return c-'A' <= 'Z'-'A' }
func isLetter(c byte) bool { return isUpper(c &^ 0x20) }

func digitsLength(text []byte) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// cutColors removes the color codes with which a line starts.
func cutColors(line []byte) []byte {
	for hasPrefix(line, "\x1b[") {
		rest := bytes.TrimLeft(line[len("\x1b["):], "0123456789;")
		if !hasPrefix(rest, "m") {
			break
		}
		line = rest[len("m"):]
	}
	return line
}

// cutIndent returns the width of a line's leading white space, and the rest.
func cutIndent(line []byte) (width int, text []byte) {
	line = cutColors(line)
	for i, c := range line {
		switch c {
		case ' ':
			width++
		case '\t':
			width += tabWidth
		default:
			return width, line[i:]
		}
	}
	return width, nil
}

func startsObject(text []byte) bool { return len(text) > 1 && text[0] == '{' && text[1] == '"' }

// startsEvent reports text that starts as log lines do: with an object, a time, an address, a level
// or a key=value pair. What follows those first bytes, a line end included, cannot change a yes.
func startsEvent(text []byte) bool {
	if len(text) < 2 {
		return false
	}
	switch text[0] {
	case '{':
		return text[1] == '"'
	case '<':
		return isDigit(text[1])
	case '\x1b':
		rest := cutColors(text)
		return len(rest) < len(text) && startsEvent(rest)
	case '[':
		text = text[1:]
	}
	if n := digitsLength(text); n > 0 {
		return n >= len("260210") || n+1 < len(text) && isDigit(text[n+1]) && (text[n] == '-' || text[n] == '.' || text[n] == '/' || text[n] == ':')
	}
	n := 0
	for n < len(text) && (isLetter(text[n]) || text[n] == '_') {
		n++
	}
	if n == 0 || n == len(text) {
		return false
	}
	switch string(text[:n]) {
	case "TRACE", "DEBUG", "INFO", "NOTICE", "WARN", "WARNING", "ERROR", "SEVERE", "CRITICAL", "FATAL":
		return text[n] != '\n' && text[n] != '\r'
	case "trce", "dbug", "info", "warn", "fail", "crit":
		return text[n] == ':'
	case "I", "W", "E", "F":
		return digitsLength(text[n:]) >= len("0210")
	case "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec":
		return n+1 < len(text) && text[n] == ' ' && (text[n+1] == ' ' || isDigit(text[n+1]))
	case "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun":
		return n+1 < len(text) && text[n] == ' ' && isUpper(text[n+1])
	}
	return text[n] == '='
}

// startsAnother reports a line that is no part of a message: another trace, a warning of Python's, or one with a time of day.
func startsAnother(text []byte) bool {
	if hasAnyPrefix(text, tracebacks) || namesException(text) || bytes.Contains(text, []byte("Warning: ")) {
		return true
	}
	for at := len("08"); at+len(":00:00") <= len(text); at++ {
		if text[at] == ':' && text[at+len(":00")] == ':' && isDigit(text[at-1]) && digitsLength(text[at+1:]) == len("00") {
			return true
		}
	}
	return false
}

// isFrame reports a stack frame, given without its indent.
func isFrame(text []byte) bool {
	if call, ok := bytes.CutPrefix(text, []byte("at ")); ok {
		return hasSuffix(call, ")") || bytes.ContainsAny(call, "(:<") // "at noon" is a sentence
	}
	return isPythonFrame(text) || isGoLocation(text)
}

// isPHPFrame reports a line such as "#0 /srv/a.php(3): pay()" or "#1 {main}".
func isPHPFrame(text []byte) bool {
	if !hasPrefix(text, "#") {
		return false
	}
	n := digitsLength(text[1:])
	return n > 0 && hasPrefix(text[1+n:], " ")
}

func isPythonFrame(text []byte) bool { return hasPrefix(text, `File "`) }

// isGoLocation reports the second line of a Go frame, such as "/app/main.go:9 +0x1d".
func isGoLocation(text []byte) bool {
	path, _, _ := bytes.Cut(text, []byte(" +0x"))
	path, _, _ = bytes.Cut(path, []byte(" fp=0x"))
	path, ok := cutLineNumber(path)
	return ok && (hasSuffix(path, ".go") || hasSuffix(path, ".s") || hasPrefix(path, "<autogenerated>"))
}

// isGoFunction reports what may be the first line of a Go frame, such as "main.(*T).run(0x1, 0x2)".
func isGoFunction(text []byte) bool {
	name, _, _ := bytes.Cut(text, []byte(" "))
	return hasPrefix(text, "created by ") || hasPrefix(text, "panic") && len(name) == len(text) || hasPrefix(text, "panic(") ||
		bytes.IndexByte(name, '.') > 0 && (len(name) == len(text) || bytes.IndexByte(name, '(') > 0)
}

func isGoroutine(text []byte) bool {
	rest, ok := bytes.CutPrefix(text, []byte("goroutine "))
	return ok && digitsLength(rest) > 0 && hasSuffix(rest, "]:")
}

// isScriptLocation reports the line with which Node starts to report a crash, such as "/app/a.js:3".
func isScriptLocation(text []byte) bool {
	path, ok := cutLineNumber(text)
	return ok && bytes.IndexByte(path, ' ') < 0 && (bytes.ContainsAny(path, `/\[`) || hasPrefix(path, "node:"))
}

func cutLineNumber(text []byte) (path []byte, ok bool) {
	n := len(text)
	for n > 0 && isDigit(text[n-1]) {
		n--
	}
	if n == len(text) || !hasSuffix(text[:n], ":") {
		return nil, false
	}
	return text[:n-len(":")], true
}

// nameLength measures the class's name in a line such as "a.b.Name: text" or "Name", or returns 0.
func nameLength(text []byte) int {
	n := 0
	for n < len(text) && (isLetter(text[n]) || n > 0 && isDigit(text[n]) || isNameMark(text[n])) {
		n++
	}
	if rest := text[n:]; len(rest) == 0 || rest[0] == ':' || hasPrefix(rest, " [") || hasPrefix(rest, " (0x") {
		return n
	}
	return 0
}

func isNameMark(c byte) bool { return c == '.' || c == '_' || c == '$' || c == '<' || c == '>' }

// namesException reports a line that is an exception's first, if a stack follows.
func namesException(text []byte) bool {
	return endsLikeException(text[:nameLength(text)]) || hasAnyPrefix(text, uncaught) || hasAnyPrefix(text, crashes)
}

func isExceptionClass(name []byte) bool { return endsLikeException(name) && isQualified(name) }

func endsLikeException(name []byte) bool {
	return hasSuffix(name, "Exception") || hasSuffix(name, "Error") || hasSuffix(name, "Throwable")
}

func isQualified(name []byte) bool {
	dot := bytes.LastIndexByte(name, '.')
	return dot > 0 && dot+1 < len(name) && isUpper(name[dot+1])
}

// isClass reports a name such as shop.Declined or CardDeclined.
func isClass(name []byte) bool {
	return isQualified(name) || len(name) > 0 && isUpper(name[0]) && slices.ContainsFunc(name[1:], isUpper) && !isUpper(name[len(name)-1])
}

func closesBracket(text []byte) bool {
	return strings.IndexByte("}])", text[0]) >= 0 && len(bytes.TrimLeft(text, "}]),; ")) == 0
}
