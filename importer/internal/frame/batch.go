package frame

import (
	"bytes"
	"errors"
	"io"

	"github.com/shardlog/shardlog/engine/syntax"
)

// maxBatchGrowth bounds how many times its own size a batch's records may come to, since each
// repeats what the batch says once. A batch past it is kept as one record.
const maxBatchGrowth = 256

// batchKeys are the keys with which OTLP's and CloudWatch's batches start.
const batchKeys = `"resourceLogs"|"resource_logs"|"resource"|"messageType"|"owner"|"logEvents"|"logGroup"|"events"`

// pagingKeys follow the events in the output of CloudWatch's commands.
const pagingKeys = `"nextForwardToken"|"nextBackwardToken"|"nextToken"|"NextToken"|"searchedLogStreams"`

// mayStartBatch looks at the start of a line's first key, and is never wrong when it says no.
func mayStartBatch(key []byte) bool {
	switch string(key[:len("logE")]) {
	case "reso", "mess", "owne", "logE", "logG", "even":
		return !hasPrefix(key, `message"`) && !hasPrefix(key, `event"`)
	}
	return false
}

// openBatch takes the batch at pos, if there is one.
func (f *Framer) openBatch() (outcome, bool) {
	if n, _ := f.match(0, "{", batchKeys); n == 0 {
		return skipped, false // if the key is cut, so is the line, which then waits
	}
	events, _ := f.match(0, "{", `"events"`, ":", "[")
	value, err := f.value(f.pastSpace(events), maxPieceBytes)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) && !f.atEnd():
		return starved, true
	case err != nil && events == 0:
		return f.giveUp(err), true
	case err != nil:
		return skipped, false
	case events == 0:
		return found, f.takeBatch(value)
	case value[0] != '{' || !bytes.Contains(value, []byte(`"ingestionTime"`)):
		return skipped, false
	}
	f.skip(events) // these events say all about themselves, and so may be any number
	f.framing = inRecords
	return skipped, true
}

// skipPaging passes over a member that only says how to ask for more events.
func (f *Framer) skipPaging() (outcome, bool) {
	n, undecided := f.match(0, ",", pagingKeys, ":")
	if n > 0 {
		n = f.pastSpace(n)
		value, err := f.value(n, syntax.MaxLineBytes)
		if undecided = errors.Is(err, io.ErrUnexpectedEOF); err == nil {
			f.skip(n + len(value))
			return skipped, true
		}
	}
	return starved, undecided && !f.atEnd()
}

// takeBatch queues the records of the valid value at pos, if it is a batch that has any.
func (f *Framer) takeBatch(value []byte) bool {
	f.piece.reset()
	w := batchWalk{text: value, piece: &f.piece, line: f.lines + 1}
	top := new(level)
	w.object(0, top, 0)
	size := 0
	for _, r := range f.piece.records {
		size += r.within.size()
	}
	if w.odd || len(f.piece.records) == 0 || size > maxBatchGrowth*len(value) || w.events && !w.group {
		f.piece.reset()
		return false
	}
	f.piece.length, f.piece.batch, f.framing = len(value), true, afterDocument
	f.skip(len(value))
	f.nextOfPiece()
	return true
}

// A level is an object of a batch that has records somewhere below it.
type level struct {
	parent  *level
	members []byte // what it says of them all, compact, each member after a comma
}

func (l *level) size() int {
	if l == nil {
		return 0
	}
	return l.parent.size() + len(l.members)
}

func (l *level) appendMembers(dst []byte) []byte {
	if l == nil {
		return dst
	}
	return append(l.parent.appendMembers(dst), l.members...)
}

// appendRecord makes one object of an element and of what the levels above it say.
func (l *level) appendRecord(dst, element []byte) []byte {
	dst = appendCompact(dst, element)
	own := len(dst) - len("}")
	dst = append(l.appendMembers(dst[:own]), '}')
	if dst[own-1] == '{' && dst[own] == ',' {
		dst = append(dst[:own], dst[own+1:]...)
	}
	return dst
}

// A batchWalk finds the records of a batch in one pass.
type batchWalk struct {
	text    []byte
	piece   *piece
	line    int64 // of the place counted
	counted int

	odd    bool // a list holds something other than objects
	events bool // it has CloudWatch's list
	group  bool // and names a log group, as that service always does
}

// object walks the members of a level, and returns its end.
func (w *batchWalk) object(at int, l *level, depth int) int {
	const maxDepth = 2 // a request holds resources, which hold scopes
	for at = pastSeparators(w.text, at+1); w.text[at] != '}'; at = pastSeparators(w.text, at) {
		start := at
		at = stringEnd(w.text, at)
		key := w.text[start+1 : at-1]
		at = pastSeparators(w.text, at)
		switch string(key) {
		case "resourceLogs", "resource_logs", "scopeLogs", "scope_logs", "instrumentationLibraryLogs":
			if depth < maxDepth {
				at = w.list(at, func(at int) int { return w.object(at, &level{parent: l}, depth+1) })
				continue
			}
		case "logRecords", "log_records", "logEvents":
			w.events = string(key) == "logEvents"
			at = w.list(at, func(at int) int { return w.record(at, l) })
			continue
		case "messageType", "subscriptionFilters", "policyLevel", "schemaUrl", "schema_url":
			at = valueEnd(w.text, at) // these are about the delivery
			continue
		case "logGroup":
			w.group = true
		}
		at = valueEnd(w.text, at)
		l.members = appendCompact(append(l.members, ','), w.text[start:at])
	}
	return at + 1
}

// list gives each object of a list to walk, which returns its end.
func (w *batchWalk) list(at int, walk func(at int) int) int {
	start := at
	if w.text[at] == '[' {
		for at = pastSeparators(w.text, at+1); w.text[at] == '{'; {
			at = pastSeparators(w.text, walk(at))
		}
		if w.text[at] == ']' {
			return at + 1
		}
	}
	w.odd = w.odd || w.text[start] != 'n' // null is an empty list
	return valueEnd(w.text, start)
}

func (w *batchWalk) record(at int, within *level) int {
	w.line, w.counted = w.line+countLines(w.text[w.counted:at]), at
	end := valueEnd(w.text, at)
	w.piece.records = append(w.piece.records, queued{Record{Text: w.text[at:end], Line: w.line}, within})
	return end
}
