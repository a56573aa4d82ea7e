package when

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"
)

// sameHour remembers a timestamp. Most of a log's differ from the one before only
// in their minutes and seconds, and then those alone need reading.
type sameHour struct {
	text     []byte // empty when nothing is remembered
	minutes  int    // where they begin in text
	decimals int    // of the second
	stamp    Stamp  // at the start of the hour

	// What follows a timestamp may belong to it, as PM or a zone does. These have followed without doing so.
	harmless []uint64
}

const minutesAndSeconds = len("04:05")

// recall reads the timestamp that begins text, or returns 0.
func (h *sameHour) recall(text []byte, stamp *Stamp) (length int) {
	past, ok := h.pastTheHour(text)
	if !ok || !slices.Contains(h.harmless, firstBytes(text[len(h.text):])) {
		return 0
	}
	*stamp = h.stamp
	stamp.Nanos += int64(past)
	stamp.written.clock += past
	return len(h.text)
}

func (h *sameHour) pastTheHour(text []byte) (time.Duration, bool) {
	at := h.minutes
	if len(h.text) == 0 || len(text) < len(h.text) || text[at+2] != ':' || string(text[:at]) != string(h.text[:at]) {
		return 0, false
	}
	minute, second, nanos := pair(text, at), pair(text, at+3), 0
	if at += minutesAndSeconds; h.decimals > 0 {
		for i, b := range text[at+1:][:h.decimals] {
			if !isDigit(b) {
				return 0, false
			}
			nanos += int(b-'0') * decimalNanos[i]
		}
		if text[at] != h.text[at] {
			return 0, false
		}
		at += 1 + h.decimals
	}
	return time.Duration((minute*60+second)*1e9 + nanos), minute < 60 && second < 60 && string(text[at:len(h.text)]) == string(h.text[at:])
}

// remember notes a timestamp that was read the long way, and that takes the first length bytes of text.
func (r *Reader) remember(h *sameHour, text []byte, length int, stamp Stamp) {
	const maxBytes, maxHarmless = 48, 16
	past := stamp.written.clock % time.Hour
	stamp.Nanos, stamp.written.clock = stamp.Nanos-int64(past), stamp.written.clock-past
	if _, same := h.pastTheHour(text); !same || length != len(h.text) || stamp != h.stamp {
		h.text, h.harmless = h.text[:0], h.harmless[:0]
		if length > maxBytes || !stamp.Dated() || !r.holdsAllHour(&stamp) {
			return
		}
		if !h.findMinutes(text[:length], past) {
			h.text = h.text[:0]
			return
		}
		h.stamp = stamp
	}
	if len(h.harmless) < maxHarmless {
		h.harmless = append(h.harmless, firstBytes(text[length:]))
	}
}

// findMinutes looks for the first ":04:05" that no further colon follows, and checks that it spells past.
func (h *sameHour) findMinutes(text []byte, past time.Duration) bool {
	at := bytes.IndexByte(text, ':') + 1
	if at+minutesAndSeconds < len(text) && text[at+minutesAndSeconds] == ':' { // the first colon ends the date
		at += len("15:")
	}
	end := at + minutesAndSeconds
	// With no seconds to go by, hours and minutes could pass for minutes and seconds.
	if at == 0 || past%time.Minute < time.Second || end > len(text) || end < len(text) && (text[end] == ':' || isDigit(text[end])) {
		return false
	}
	s := scanner{text: text, at: end}
	s.fraction()
	h.text, h.minutes, h.decimals = append(h.text, text...), at, max(s.at-end-1, 0)
	if h.decimals > len(decimalNanos) {
		return false
	}
	read, ok := h.pastTheHour(text)
	return ok && read == past
}

// holdsAllHour reports whether the zone's offset stays as it is through the hour that a stamp begins.
func (r *Reader) holdsAllHour(stamp *Stamp) bool {
	const hour = int64(time.Hour / time.Second)
	seconds := stamp.Nanos / 1e9
	wall := seconds + r.steady.offset
	return seconds > 0 && seconds+hour < endOfTime && (stamp.Lacks&NoZone == 0 || r.steady.from <= wall && wall+hour <= r.steady.until)
}

// firstBytes returns up to eight bytes as a number.
func firstBytes(text []byte) uint64 {
	if len(text) >= 8 {
		return binary.LittleEndian.Uint64(text)
	}
	var padded [8]byte
	copy(padded[:], text)
	return binary.LittleEndian.Uint64(padded[:])
}
