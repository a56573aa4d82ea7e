package format

import (
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/record"
)

// The parts of a web request, in the order in which a row shows them.
const (
	methodPart = iota
	pathPart
	statusPart
	durationPart
	requestParts
	noPart = -1
)

// requestHeadline returns "GET /cart 200 12ms" and the slots that it shows, or nil for an entry that
// is no access or proxy record. One with a message of its own is none.
func requestHeadline(fields []record.Field, message int) (string, []int) {
	if message != record.NoSlot && !describesRequest(fields[message]) {
		return "", nil
	}
	parts := [requestParts]int{noPart, noPart, noPart, noPart}
	for i, f := range fields {
		if part := requestPart(f); part != noPart && parts[part] == noPart {
			parts[part] = i
		}
	}
	if message != record.NoSlot && lastName(fields[message].Path) == "request" { // the whole request line
		parts[methodPart], parts[pathPart] = noPart, message
	} else if parts[methodPart] == noPart {
		return "", nil
	}
	if parts[pathPart] == noPart || parts[statusPart] == noPart {
		return "", nil
	}
	var words []string
	var slots []int
	for part, slot := range parts {
		if slot == noPart {
			continue
		}
		word := fields[slot].Value
		if part == durationPart && !strings.HasSuffix(word, "s") { // only its name can say the unit
			word = fields[slot].Path + "=" + word
		}
		words, slots = append(words, word), append(slots, slot)
	}
	if message != record.NoSlot && !slices.Contains(slots, message) {
		words = append(words, fields[message].Value)
	}
	return strings.Join(words, " "), slots
}

// describesRequest reports whether a message says no more than that there was a request.
func describesRequest(message record.Field) bool {
	if requestPart(message) == pathPart || lastName(message.Path) == "request" {
		return true
	}
	const longest = 32 // of a message such as "handled request" or "HTTP request failed"
	return len(message.Value) <= longest && slices.Contains(strings.Fields(strings.ToLower(message.Value)), "request")
}

func requestPart(f record.Field) int {
	if f.Kind == record.Text || f.Value == "" || f.Value == "null" {
		return noPart
	}
	switch lastName(f.Path) {
	case "method", "requestmethod", "httpmethod", "clientrequestmethod", "csmethod":
		return methodPart
	case "path", "uri", "url", "requesturi", "requesturl", "requestpath", "clientrequesturi", "xenvoyoriginpath", "csuristem":
		return pathPart
	case "status", "statuscode", "responsecode", "responsestatus", "downstreamstatus", "edgeresponsestatus", "scstatus":
		if len(f.Value) == len("200") {
			return statusPart
		}
	case "duration", "durationms", "requesttime", "responsetime", "latency", "elapsed", "took", "rt", "timems", "timetaken":
		return durationPart
	}
	return noPart
}

// lastName returns a path's last key in lower case and without separators.
func lastName(path string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(path[strings.LastIndexByte(path, '.')+1:]))
}
