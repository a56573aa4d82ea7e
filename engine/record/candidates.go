package record

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// candidates are the slots of one shape that may play each role, best first.
// Which of them does depends on a line's values.
type candidates struct {
	roles      [roleCount][]candidate
	guesses    []candidate // for a time under an unknown name
	hasGuesses bool        // they are listed when a line first needs them
	syslog     bool        // levels from 0 to 7 are syslog's
	clef       bool        // Serilog leaves out the level Information
}

type candidate struct {
	slot  int32
	order int32 // lower is better
	kind  Kind
	scale scale // of a level
	named bool  // chosen by an override, or for a guess, named like a time
}

// What a candidate's order is made of, besides its name's rank.
const (
	perContainer   = 1 << 8
	maxContainers  = 3
	outsideWrapper = 1 << 16

	// More than this many slots for a role are a list of things, not spellings of one.
	maxCandidates = 32
	// No longer path is a name, and reading it for each of its members would be slow.
	maxRolePathBytes = 200
)

func (f *Finder) list(shape *Shape) *candidates {
	c := new(candidates)
	for i, slot := range shape.Slots {
		if !mayPlayRole(shape, i) {
			continue
		}
		f.folded = fold(f.folded[:0], slot.Path)
		base := candidate{slot: int32(i), kind: slot.Kind}
		outside := shape.wrapped != Span{} && (uint32(i) < shape.wrapped.Start || uint32(i) >= shape.wrapped.End)
		if outside {
			base.order = outsideWrapper
		}
		for r, override := range f.overrides {
			if override != "" && override == string(f.folded) {
				chosen := base
				chosen.named, chosen.scale = true, anyScale
				c.add(shape, role(r), chosen)
			}
		}
		m, name, depth := f.known.lookUp(f.folded)
		c.syslog = c.syslog || m.syslog
		c.clef = c.clef || slot.Path == "@t"
		// An envelope's time stays the fallback of a field that was asked for.
		if m.rank > 0 && (f.overrides[m.role] == "" || m.role == timeRole && outside) {
			base.order += int32(depth*perContainer + m.rank)
			base.scale = scaleOf(name, slot.Path)
			c.add(shape, m.role, base)
		}
	}
	for _, list := range c.roles {
		slices.SortStableFunc(list, func(a, b candidate) int { return cmp.Compare(a.order, b.order) })
	}
	return c
}

// add lists a candidate. Of a repeated key, only the last counts.
func (c *candidates) add(shape *Shape, r role, next candidate) {
	list, worst := c.roles[r], 0
	for i, old := range list {
		if old.order == next.order && shape.Slots[old.slot].Path == shape.Slots[next.slot].Path {
			list[i] = next
			return
		}
		if old.order > list[worst].order {
			worst = i
		}
	}
	if len(list) < maxCandidates {
		c.roles[r] = append(list, next)
	} else if next.order < list[worst].order {
		list[worst] = next
	}
}

// mayPlayRole leaves out a prefix, and the later elements of an array, before which no key stands.
func mayPlayRole(shape *Shape, i int) bool {
	slot := shape.Slots[i]
	return slot.Kind != Text && len(slot.Path) <= maxRolePathBytes && strings.IndexByte(shape.Gaps[i], ':') >= 0
}

// lookUp finds a folded path in the tables, as it is or inside containers.
func (v *vocabulary) lookUp(path []byte) (m meaning, name []byte, depth int) {
	for ; depth <= maxContainers; depth++ {
		if m = v.meanings[string(path)]; m.rank > 0 || m.syslog {
			return m, path, depth
		}
		outer, inner, nested := bytes.Cut(path, []byte("."))
		if !nested || !v.meanings[string(outer)].container {
			break
		}
		path = inner
	}
	return meaning{}, nil, 0
}

// listGuesses applies the general rule: fields named like a time come first, then any string,
// and among those the least nested.
func (f *Finder) listGuesses(shape *Shape) []candidate {
	const unnamed = 1 << 16
	var guesses []candidate
	for i, slot := range shape.Slots {
		if !mayPlayRole(shape, i) {
			continue
		}
		f.folded = fold(f.folded[:0], slot.Path)
		name := string(f.folded)
		guess := candidate{slot: int32(i), kind: slot.Kind, order: int32(strings.Count(name, "."))}
		guess.named = slices.ContainsFunc(f.known.timeSuffixes, func(suffix string) bool { return endsInWord(slot.Path, suffix) })
		if !guess.named {
			guess.order += unnamed
		}
		if (guess.named || slot.Kind != Literal) && !slices.ContainsFunc(f.known.otherTimeWords, func(word string) bool { return strings.Contains(name, word) }) {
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
