// Package access scans a web server's access log: the common and the combined format, and those with more at the end.
package access

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/sentence"
)

// Scan reads the line from a place on. Where it returns false, it has added nothing.
func Scan(d *draft.Draft, line []byte, start int) bool {
	const maxHeadBytes = 512
	bracket := start + bytes.IndexByte(line[start:min(len(line), start+maxHeadBytes)], '[')
	if bracket < start+len("h - - ") || line[bracket-1] != ' ' {
		return false
	}
	timeEnd := bracket + bytes.IndexByte(line[bracket:], ']')
	if timeEnd < bracket || !draft.Has(line, timeEnd, `] "`) {
		return false
	}
	request := timeEnd + len(`] "`)
	requestEnd := fieldEnd(line, request)
	if requestEnd < 0 {
		return false
	}
	status := requestEnd + len(`" `)
	statusEnd := draft.DigitsEnd(line, status)
	if statusEnd-status != len("200") || draft.WordEnd(line, statusEnd) != statusEnd {
		return false
	}
	stamp := d.Times.Value(line[bracket+1 : timeEnd])
	if !stamp.Found() || !visitor(d, line[:bracket-1], start) {
		return false
	}
	d.Time(stamp, bracket+1, timeEnd)
	requestLine(d, line[:requestEnd], request)
	d.Field("status", status, statusEnd)
	tail(d, line, statusEnd)
	return true
}

// fieldEnd finds the quote that closes a field. Old servers leave the quotes inside one unescaped.
func fieldEnd(line []byte, at int) int {
	for {
		if at = draft.QuoteEnd(line, at); at < 0 || at+1 == len(line) || line[at+1] == ' ' {
			return at
		}
		at++
	}
}

// visitor reads "[host] client ident user". The client may be a list of proxies, and the user may have spaces.
func visitor(d *draft.Draft, head []byte, start int) bool {
	client, clientEnd := start, listEnd(head, start)
	identEnd := draft.WordEnd(head, clientEnd+1)
	if identEnd > clientEnd+len(" -") && identEnd < len(head) && bytes.IndexByte(head[identEnd+1:], ' ') >= 0 && record.LooksLikeAddress(head[clientEnd+1:identEnd]) {
		client = clientEnd + 1
		clientEnd = listEnd(head, client)
		identEnd = draft.WordEnd(head, clientEnd+1)
	}
	if identEnd >= len(head) {
		return false
	}
	ident, isAddress := head[clientEnd+1:identEnd], record.LooksLikeAddress(head[client:clientEnd])
	if string(ident) != "-" && !isAddress {
		return false
	}
	if client > start {
		d.Field("vhost", start, client-1)
	}
	if slot := d.Field("client", client, clientEnd); isAddress {
		d.Roles.IP = slot
	}
	if string(ident) != "-" {
		d.Field("ident", clientEnd+1, identEnd)
	}
	if user := head[identEnd+1:]; string(user) != "-" && string(user) != `""` && len(user) > 0 {
		d.Roles.User = d.Field("user", identEnd+1, len(head))
	}
	return true
}

func listEnd(head []byte, at int) int {
	for at = draft.WordEnd(head, at); at < len(head) && draft.Peek(head, at-1) == ','; {
		at = draft.WordEnd(head, at+1)
	}
	return at
}

// requestLine reads "GET /path HTTP/1.1". Whatever else a client sent is the field request.
func requestLine(d *draft.Draft, line []byte, start int) {
	methodEnd := start
	for methodEnd < len(line) && (line[methodEnd]-'A' <= 'Z'-'A' || line[methodEnd] == '-' || line[methodEnd] == '_') {
		methodEnd++
	}
	if methodEnd == start || methodEnd+1 >= len(line) || line[methodEnd] != ' ' {
		d.Roles.Message = quoted(d, "request", start, len(line))
		return
	}
	d.Field("method", start, methodEnd)
	pathEnd := bytes.LastIndexByte(line, ' ')
	if pathEnd == methodEnd || !draft.Has(line, pathEnd, " HTTP/") {
		pathEnd = len(line)
	}
	d.Roles.Message = quoted(d, "path", methodEnd+1, pathEnd)
	if pathEnd < len(line) {
		d.Field("protocol", pathEnd+1, len(line))
	}
}

// quoted leaves \x16 as it is written, since it mostly stands for a byte that is no text.
func quoted(d *draft.Draft, name string, start, end int) int32 {
	return d.Add(name, record.Span{}, record.String, start, end)
}

// tail reads what follows the status.
func tail(d *draft.Draft, line []byte, at int) {
	if end := draft.WordEnd(line, at+1); end > at+1 && draft.DigitsEnd(line, at+1) == end {
		d.Field("bytes", at+1, end)
		at = end
	} else if end == at+len(" -") && line[at+1] == '-' {
		at = end
	}
	for _, name := range [...]string{"referer", "agent"} {
		if !draft.Has(line, at, ` "`) {
			break
		}
		start := at + len(` "`)
		end := fieldEnd(line, start)
		if end < 0 { // the line was cut short
			end = len(line)
		}
		quoted(d, name, start, end)
		at = end + 1
	}
	if at = draft.BlanksEnd(line, at); at < len(line) {
		d.Field("extra", at, len(line))
		sentence.Pairs(d, line, at)
	}
}
