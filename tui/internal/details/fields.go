package details

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/tui/internal/draw"
)

// phraseBytes is how much of a long text stands for it in a filter.
const phraseBytes = 200

const furtherLines = "(further lines)"

type field struct {
	label string
	name  string // as a query says it; "" for text that has no key
	value string
	style draw.Style
}

// fieldsOf lists an entry's values, and then what the store knows of it that no field says.
func fieldsOf(e entry.Entry) []field {
	var fields []field
	roles, whole := e.Split.Roles, e.Record()
	var scratch []byte
	named := map[int32]bool{}
	for i, slot := range whole.Shape.Slots[:min(len(whole.Spans), maxRows)] {
		keyed := slot.Kind != record.Text && slot.Path != ""
		if !keyed && (slot.Path == "raw" || slot == record.OrderSlot() || slices.Contains([]int32{roles.Level, roles.User, roles.IP}, int32(i))) {
			continue // other fields spell it out, or it is listed below under the name of its role
		}
		f := field{label: slot.Path, name: query.Field{Path: slot.Path}.String(), value: string(whole.Value(&scratch, i))}
		if named[int32(i)] = true; !keyed {
			f.label, f.name = "("+cmp.Or(strings.Trim(slot.Path, "_"), "text")+")", ""
		}
		switch {
		case slot.Path == record.ContinuationPath:
			f.label = furtherLines
		case int32(i) == roles.Message && !keyed:
			f.label, f.style = "(message)", draw.Strong
		case int32(i) == roles.Message:
			f.style = draw.Strong
		case int32(i) == roles.User:
			f.style = draw.Person
		case int32(i) == roles.Level || strings.EqualFold(f.value, e.Level.String()):
			f.style, named[roles.Level] = draw.OfLevel(e.Level), true
		case slot.Kind == record.Literal:
			f.style = draw.Caution
		}
		fields = append(fields, f)
	}
	role := func(name, value string, style draw.Style, listed bool) {
		if value != "" && !listed {
			fields = append(fields, field{"(" + name + ")", name, value, style})
		}
	}
	role("level", e.Level.String(), draw.OfLevel(e.Level), named[roles.Level])
	role("user", e.User, draw.Person, named[roles.User])
	role("ip", e.IP, draw.Plain, named[roles.IP])
	role("instance", e.Instance, draw.Muted, false)
	role("source", e.Source, draw.Muted, false)
	return fields
}

// term returns the query for a field's value. Of a trace or another long text it takes the line that the cursor is on.
func (f field) term(line string) string {
	if strings.Contains(f.value, "\n") || len(f.value) > query.MaxBytes/16 {
		if phrase := strings.TrimSpace(draw.Start(line, phraseBytes)); phrase != "" {
			return query.Term("", phrase)
		}
		return f.name + ":*"
	}
	return query.Term(f.name, f.value)
}

// termAnywhere is term, except that it finds an id under any key and within any text:
// the services that a request passes through seldom agree on what to call it.
func (f field) termAnywhere(line string) string {
	if !f.isID() {
		return f.term(line)
	}
	return wholeWord(f.value)
}

func wholeWord(id string) string { return query.Term("", id) }

// isID reports that a value is unlikely to stand anywhere by chance.
func (f field) isID() bool {
	const shortestID, shortestUnnamed, longest = 4, 12, 256
	if len(f.value) < shortestID || len(f.value) > longest || strings.ContainsFunc(f.value, unicode.IsSpace) || f.style == draw.Muted {
		return false
	}
	hasDigit, hasLetter := strings.ContainsFunc(f.value, unicode.IsDigit), strings.ContainsFunc(f.value, unicode.IsLetter)
	if namedAsID := regexp.MustCompile(`(?i:(^|[^a-z])(id|rid|uuid|guid)|(req|request|trace|span|correlation|session|txn|transaction)(id)?)$|[a-z]I[dD]$`); namedAsID.MatchString(f.label) {
		return hasDigit && hasLetter || len(f.value) >= 2*shortestID
	}
	return hasDigit && hasLetter && len(f.value) >= shortestUnnamed && !strings.ContainsAny(f.value, "/:.")
}
