package when

import (
	"bytes"
	"slices"
	"time"
)

// Leading reads the timestamp that begins a plain line. It looks past what commonly stands
// before one: a bracket, a syslog priority, a level, a compose prefix, an access log's client.
func (r *Reader) Leading(line []byte) Stamp {
	stamp, _, _ := r.Locate(line)
	return stamp
}

// Locate is [Reader.Leading] that also says where the timestamp lies. Both places are 0 where there is none.
func (r *Reader) Locate(line []byte) (stamp Stamp, start, end int) {
	const maxBytes = 256
	s := scanner{text: line[:min(len(line), maxBytes)]}
	s.spaces()
	for {
		word := s.at
		s.opening()
		stamp, length := r.At(s.text[s.at:])
		if length == 0 && word == 0 {
			stamp, length = leadingMillis(s.text[s.at:])
		}
		if length > 0 {
			isDuration := stamp.Lacks&NoDate != 0 && endsInLabel(s.text[:word])
			isValue := s.at == word && endsInName(s.text[:word]) && (s.at+length == len(line) || startsInCapitals(s.text[:word]))
			if !isDuration && !isValue {
				return stamp, s.at, s.at + length
			}
		}
		if s.at = word; !s.preamble() {
			return Stamp{}, 0, 0
		}
	}
}

// endsInName recognises the "last-login " after which a time that ends the line is a value, and not the line's own.
func endsInName(text []byte) bool {
	name := bytes.TrimRight(text, " ")
	return len(name) > 0 && (isDigit(name[len(name)-1]) || 'a' <= name[len(name)-1] && name[len(name)-1] <= 'z')
}

// startsInCapitals recognises the level in "WARN backup.tar ", where the message has begun before the time.
func startsInCapitals(text []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimLeft(text, " ["), []byte(" "))
	first = bytes.TrimRight(first, "]:")
	return len(first) >= len("INF") && !slices.ContainsFunc(first, func(b byte) bool { return b < 'A' || b > 'Z' })
}

// endsInLabel recognises the "elapsed: " after which 00:12:33 is a duration.
func endsInLabel(text []byte) bool {
	word, isLabel := bytes.CutSuffix(bytes.TrimRight(text, " "), []byte(":"))
	return isLabel && len(word) > 0 && word[len(word)-1] >= 'a'
}

// leadingMillis reads an epoch in milliseconds. Unless it is recent, a number of that length is rather an id or a product's code.
func leadingMillis(text []byte) (Stamp, int) {
	const recent = 10 * 365 * 24 * time.Hour
	s := scanner{text: text}
	if digits := s.digits(); len(digits) == len("1770710400000") && (s.peek() == ' ' || s.peek() == '\t' || s.peek() == ']') {
		if nanos, ok := epoch(digits); ok && time.Unix(0, nanos).Before(time.Now().Add(24*time.Hour)) && time.Since(time.Unix(0, nanos)) < recent {
			return instant(nanos), s.at
		}
	}
	return Stamp{}, 0
}

// InPrefix reads the timestamp in the text before a record, however many words precede it.
// One that a word such as "since" introduces is something else's.
func (r *Reader) InPrefix(prefix []byte) Stamp {
	if stamp := r.Leading(prefix); stamp.found {
		return stamp
	}
	var previous []byte
	for s := (scanner{text: prefix}); s.at < len(prefix); {
		start := s.at
		s.opening()
		if stamp, _ := r.At(prefix[s.at:]); stamp.Dated() {
			if introducesTime(previous) {
				break
			}
			return stamp
		}
		for s.at = start; s.peek() > ' ' && s.peek() != '|'; {
			s.at++
		}
		if s.at > start {
			previous = prefix[start:s.at]
		}
		s.at++
	}
	return Stamp{}
}

func introducesTime(word []byte) bool {
	var lower [len("registered")]byte
	if word = bytes.TrimSuffix(word, []byte(":")); len(word) > len(lower) {
		return false
	}
	for i, b := range word {
		lower[i] = b | 0x20
	}
	switch string(lower[:len(word)]) {
	case "on", "at", "of", "for", "by", "to", "from", "since", "until", "before", "after", "is", "was", "born", "dob", "due", "expires", "expired", "created", "updated", "modified", "registered", "login":
		return true
	}
	return false
}

// opening skips what is joined to the front of a timestamp.
func (s *scanner) opening() {
	for s.skipText("\x1b[") { // a colour
		s.at += bytes.IndexByte(s.text[s.at:], 'm') + 1
	}
	switch s.peek() {
	case '[', '"':
		s.at++
	case '<':
		s.at++
		s.digits()
		s.skip('>')
	case 't':
		_ = s.skipText("time=") || s.skipText("ts=") || s.skipText("timestamp=") || s.skipText("t=")
		s.skip('"')
	case 'D', 'E', 'F', 'I', 'P', 'T', 'W': // logrus joins a level of four letters to it
		if start := s.at; len(s.letters()) != len("INFO") || !s.skip('[') {
			s.at = start
		}
	}
}

// preamble skips a word that may stand before a timestamp. Prose may not: the date in
// "expires on 2030-01-01 00:00" is not the line's.
func (s *scanner) preamble() bool {
	word, rest, found := bytes.Cut(s.text[s.at:], []byte(" "))
	rest = bytes.TrimLeft(rest, " ")
	s.at = len(s.text) - len(rest)
	if !found || len(word) == 0 || len(rest) == 0 {
		return false
	}
	if rest[0] != '[' && rest[0] != '|' && introducesTime(word) {
		return false
	}
	if rest[0] == '|' || rest[0] == '[' {
		return true
	}
	switch string(word) {
	case "http", "https", "grpcs", "ws", "wss": // a load balancer of AWS begins with the scheme
		return true
	}
	for _, b := range word {
		if !isLetter(b) && word[len(word)-1] != ':' {
			return true
		}
	}
	return word[len(word)-1] >= 'A' && word[len(word)-1] <= 'Z'
}
