package role

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/when"
)

// Guess is a date in a field that is not known to hold the record's own time.
type Guess struct {
	Slot  int32 // NoSlot for a date among the words of a text
	Stamp when.Stamp
}

// maxGuesses is how many of a record's dates are considered.
const maxGuesses = 8

func (f *Finder) findTime(r *record.Record, list []candidate, facts *Facts) {
	for i := range list {
		c := &list[i]
		// Where the record's own time cannot be read, one in its payload is no substitute.
		if c.nested && facts.UnreadTime != record.NoSlot {
			continue
		}
		value := f.value(r, c)
		if c.finer != record.NoSlot {
			value = f.join(value, r.Value(&f.finer, int(c.finer)), r.Shape.Slots[c.finer].Path)
		}
		stamp := f.Times.Value(value)
		switch {
		case stamp.Lacks == 0 && stamp.Found(): // the fast path
			facts.SetTime(stamp)
			r.Roles.Time = c.slot
			return
		case !stamp.Found():
			if facts.UnreadTime == record.NoSlot && looksLikeTime(value) {
				facts.UnreadTime = c.slot
			}
		case stamp.Lacks&when.NoDate != 0 && facts.Stamp.Found():
		case len(value) <= len("2006-01-02") && isDayAlone(value) && !c.named && strings.HasSuffix(strings.ToLower(r.Shape.Slots[c.slot].Path), "date"):
			// A day under such a name is as likely a booking's, and is left to the guesses.
		case facts.Stamp.Lacks&when.NoDate != 0 && c.nested:
		default:
			facts.SetTime(stamp)
			// A time of day may be a duration, so a whole time under a later name is better.
			if r.Roles.Time = c.slot; stamp.Lacks&when.NoDate == 0 {
				return
			}
		}
	}
}

// looksLikeTime tells a time that cannot be read from a duration, a count or a null.
func looksLikeTime(value []byte) bool {
	whole, _, _ := bytes.Cut(value, []byte("."))
	isSpreadsheetDay := len(whole) == len("46063") && whole[0] == '4'
	return len(value) >= len("1/2/26") && (isSpreadsheetDay || !allDigits(whole) || len(whole) >= len("20260210") || bytes.Count(value, []byte(".")) > 1)
}

func isDayAlone(value []byte) bool { return !allDigits(value) && bytes.IndexByte(value, ':') < 0 }

// join adds a clock time to a date, nanoseconds to seconds, or a zone to a time. It leaves any other value as it is.
func (f *Finder) join(coarse, fine []byte, fineName string) []byte {
	const zeros = "000000000"
	f.joined = append(f.joined[:0], coarse...)
	switch {
	case endsInWord(fineName, "zone"):
		f.joined = append(append(append(f.joined, '['), fine...), ']')
	case !endsInWord(fineName, "time") && allDigits(fine) && len(fine) <= len(zeros):
		f.joined = append(append(append(f.joined, '.'), zeros[len(fine):]...), fine...)
	case bytes.IndexByte(coarse, ':') < 0 && bytes.IndexByte(fine, ':') > 0:
		f.joined = append(append(f.joined, ' '), fine...)
	}
	return f.joined
}

// preferEnvelopeTime replaces a time that lacks its year or its day by an envelope's that is whole.
func (f *Finder) preferEnvelopeTime(r *record.Record, c *candidates, facts *Facts) {
	isWhole := func(s when.Stamp) bool { return s.Found() && s.Lacks&^when.NoZone == 0 }
	for _, outer := range c.roles[timeRole] {
		if !outer.outside {
			continue
		}
		if stamp := f.Times.Value(f.value(r, &outer)); isWhole(stamp) {
			facts.SetTime(stamp)
			r.Roles.Time = outer.slot
			return
		}
	}
	if !c.prefixed {
		return
	}
	if stamp := f.Times.Leading(r.Raw(0)); isWhole(stamp) {
		facts.SetTime(stamp)
		r.Roles.Time = record.NoSlot
	}
}

// guessTime takes a time whose name says that it is the record's own, or else lists the record's dates.
func (f *Finder) guessTime(r *record.Record, list *candidates, facts *Facts) {
	if !list.hasGuesses {
		list.guesses, list.hasGuesses = f.listGuesses(r.Shape), true
	}
	// The guesses of a record's other parts may still be in use, so their memory is not reused.
	if f.guesses = f.guesses[len(f.guesses):]; cap(f.guesses) < maxGuesses {
		f.guesses = make([]Guess, 0, 16*maxGuesses)
	}
	for _, c := range list.guesses {
		value := f.value(r, &c)
		// Under just any name, a number may be an id, and a day a birthday.
		if !c.named && bytes.IndexByte(value, ':') < 0 {
			continue
		}
		stamp := f.Times.Value(value)
		if !stamp.Dated() {
			continue
		}
		if c.order == ownTime {
			facts.SetTime(stamp)
			r.Roles.Time = c.slot
			return
		}
		if f.guesses = append(f.guesses, Guess{c.slot, stamp}); len(f.guesses) == maxGuesses {
			break
		}
	}
	facts.Guesses = slices.Clip(f.guesses)
}

// guessInText finds a date after any words, which may be a prefix or a sentence.
func (f *Finder) guessInText(r *record.Record, facts *Facts) {
	const maxBytes = 256
	if text := r.Line[:min(len(r.Line), maxBytes)]; bytes.IndexByte(text, ':') >= 0 {
		if stamp := f.Times.InPrefix(text); stamp.Dated() {
			facts.Guesses = []Guess{{record.NoSlot, stamp}}
		}
	}
}

// ownTime is the order of a guess whose name leaves no doubt, such as event_ts.
const ownTime = -1

// listGuesses applies the general rule: fields named like a time come first, then any string,
// and among those the least nested.
func (f *Finder) listGuesses(shape *record.Shape) []candidate {
	const unnamed = 1 << 16
	var guesses []candidate
	for i, slot := range shape.Slots {
		if !mayPlayRole(shape, i) {
			continue
		}
		f.folded = fold(f.folded[:0], slot.Path)
		name := string(f.folded)
		guess := candidate{slot: int32(i), kind: slot.Kind, order: int32(strings.Count(name, "."))}
		guess.named = f.known.meanings[name].doubtful
		for _, suffix := range f.known.timeSuffixes {
			if !endsInWord(slot.Path, suffix) {
				continue
			}
			stem := strings.TrimSuffix(name, suffix)
			if guess.named = true; suffix != "date" && (stem == "" || slices.Contains(f.known.ownTimeWords, stem)) {
				guess.order = ownTime
			}
		}
		if !guess.named {
			guess.order += unnamed
		}
		isOther := slices.ContainsFunc(f.known.otherTimeWords, func(word string) bool { return strings.Contains(name, word) })
		if (guess.named || slot.Kind != record.Literal) && !isOther {
			guesses = append(guesses, guess)
		}
	}
	slices.SortStableFunc(guesses, func(a, b candidate) int { return cmp.Compare(a.order, b.order) })
	return guesses
}

// endsInWord finds the "ts" of event_ts and eventTs, but not that of requests.
// A long word needs no boundary.
func endsInWord(path, word string) bool {
	at := len(path) - len(word)
	if at < 0 || !strings.EqualFold(path[at:], word) {
		return false
	}
	return at == 0 || len(word) >= len("time") || !isLetter(path[at-1]) || path[at] < 'a' && path[at-1] >= 'a'
}
