package sentence

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
)

// maxHeadWords is how far into a line a proxy writes its client and its status.
const maxHeadWords = 16

// request derives the fields of the `"GET /cart HTTP/1.1"` in a message, if a status goes with it.
// Application servers write the status after the request, and load balancers after their timers.
func request(d *draft.Draft, line []byte, start int) bool {
	method := start + bytes.IndexByte(line[start:], '"') + 1
	if method == start {
		return false
	}
	methodEnd := draft.LettersEnd(line, method)
	pathEnd := draft.WordEnd(line, methodEnd+1)
	if methodEnd == method || draft.Peek(line, methodEnd) != ' ' || !draft.Has(line, pathEnd, " HTTP/") {
		return false
	}
	end := draft.QuoteEnd(line, pathEnd)
	if end < 0 {
		return false
	}
	client, status := head(line[:method-1])
	if after := draft.Span(end+len(`" `), draft.WordEnd(line, end+len(`" `))); draft.Peek(line, end+1) == ' ' && isStatus(line, after) {
		status = after
	}
	if !isStatus(line, status) {
		return false
	}
	derive := func(name string, start, end int) { d.Derive(name, record.Span{}, record.Bare, start, end) }
	if client.End > 0 {
		derive("client", int(client.Start), int(client.End))
	}
	derive("method", method, methodEnd)
	derive("path", methodEnd+1, pathEnd)
	derive("protocol", pathEnd+1, end)
	derive("status", int(status.Start), int(status.End))
	return true
}

func isStatus(line []byte, word record.Span) bool {
	start, end := int(word.Start), int(word.End)
	return end-start == len("200") && draft.DigitsEnd(line, start) == end
}

// head finds, before a request, the first address that has a port and the word that follows the timers.
// HAProxy's timers are 10/0/30/69/109, and those of AWS are 0.086 0.048 0.037.
func head(line []byte) (client, afterTimers record.Span) {
	const leastTimers = 3
	timers := 0
	for at, words := 0, 0; at < len(line) && words < maxHeadWords && timers < leastTimers; words++ {
		end := draft.WordEnd(line, at)
		word := line[at:end]
		if port := bytes.LastIndexByte(word, ':'); client.End == 0 && port > 0 && record.LooksLikeAddress(word[:port]) {
			client = draft.Span(at, at+port)
		}
		if len(bytes.Trim(word, "0123456789./+-")) == 0 {
			timers += 1 + bytes.Count(word, []byte("/"))
		} else {
			timers = 0
		}
		if at = draft.BlanksEnd(line, end); timers >= leastTimers && client.End > 0 {
			afterTimers = draft.Span(at, draft.WordEnd(line, at))
		}
	}
	return client, afterTimers
}
