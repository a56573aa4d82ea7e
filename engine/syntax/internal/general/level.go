package general

import (
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
)

// levelWord is a level, and where the header spells it. Its end is 0 where the word belongs to the message.
type levelWord struct {
	level      entry.Level
	start, end int
}

// Level returns the level near the start of what follows a timestamp.
func Level(text []byte) entry.Level { return findLevel(text, 0, true).level }

// findLevel looks from a place on, until the text reads like a sentence.
func findLevel(line []byte, from int, afterTime bool) levelWord {
	const maxBytes, maxParts = 160, 4
	limit := min(len(line), from+maxBytes)
	depth, parts, plainWords, first := 0, 0, 0, true
	for at := from; at < limit; at++ {
		switch b := line[at]; {
		case b == '[' || b == '(':
			depth++
		case b == ']' || b == ')':
			depth = max(depth-1, 0)
		case b == '"' || b == '{':
			return levelWord{}
		case draft.IsBlank(b) && depth == 0 && at > from && isWordEnd(line[at-1]):
			if parts++; parts > maxParts || !afterTime && parts > 1 {
				return levelWord{}
			}
		case draft.IsLetter(b):
			end := draft.LettersEnd(line, at)
			if level := role.LevelOfWord(line[at:end]); level != entry.NoLevel {
				if word, ok := judge(line, levelWord{level, at, end}, first, afterTime); ok {
					return word
				}
			}
			// A header may have one plain word, the name of a logger. A sentence begins with a capital, or goes on.
			if before, after := draft.Peek(line, at-1), draft.Peek(line, end); depth == 0 && before <= ' ' && (after == ' ' || after == ':') {
				named := after == ' ' && (draft.Has(line, end, " - ") || draft.Has(line, end, " | "))
				capitalised := b < 'a' && line[end-1] >= 'a'
				if plainWords++; plainWords > 1 || !named && (capitalised || !afterTime) {
					return levelWord{}
				}
			}
			at, first = end-1, false
		}
	}
	return levelWord{}
}

func isWordEnd(b byte) bool { return b != ' ' && b != '-' && b != '|' }

// judge decides whether a word that could be a level is one.
func judge(line []byte, w levelWord, first, afterTime bool) (levelWord, bool) {
	word := line[w.start:w.end]
	capitals := word[len(word)-1] < 'a'
	if b := draft.Peek(line, w.end); capitals && (b == '+' || b == '-') && draft.IsDigit(draft.Peek(line, w.end+1)) {
		w.end = draft.DigitsEnd(line, w.end+1) // slog's INFO+2
	} else if capitals {
		w.end = draft.DigitsEnd(line, w.end) // PostgreSQL's DEBUG1
	}
	before, after, next := draft.Peek(line, w.start-1), draft.Peek(line, w.end), draft.Peek(line, draft.BlanksEnd(line, w.end))
	switch {
	case !isEdge(before) && (before != '.' || after != ':' || !capitals), !isEdge(after), string(word) == "HTTP", string(word) == "http":
		return w, false
	case next == ']' && (before == '[' || before == ':' || first), before == '<' && after == '>':
		return w, true
	case capitals:
		return w, string(word) != "LOG" && string(word) != "SUCCESS" || next == ':' || next == '|'
	case !first:
		return w, before == '\t' && after == '\t'
	case !afterTime: // "panic: …" says more with its first word
		return levelWord{level: w.level}, after == ':' && w.start == 0
	case after == '\t' || after == ':' || next == '|' || draft.Has(line, w.end, "  ") || draft.Has(line, w.end, " - "):
		return w, true
	}
	switch string(word) {
	case "debug", "info", "warn", "notice", "Debug", "Info", "Warn":
		return w, after == ' '
	case "error", "Error", "warning", "Warning", "fatal", "Fatal": // as in "error reading the file"
		return levelWord{level: w.level}, after == ' '
	}
	return w, false
}

// isEdge reports whether b may stand next to a level.
func isEdge(b byte) bool {
	switch b {
	case 0, ' ', '\t', '[', ']', '(', ')', '<', '>', ':', '|', ',':
		return true
	}
	return false
}
