package details

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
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
	role("origin", e.Origin, draw.Muted, false)
	return fields
}

// term returns the test for a field's value. Of a trace or another long text it takes the line that the cursor is on.
func (f field) term(line string) *query.Node {
	if !strings.Contains(f.value, "\n") && len(f.value) <= query.MaxBytes/16 {
		return pane.Term(query.Term(f.name, f.value))
	}
	if phrase := strings.TrimSpace(draw.Start(line, phraseBytes)); phrase != "" || f.name == "" {
		return query.Phrase(phrase)
	}
	return query.Has(query.ParseField(f.name))
}

// termAnywhere is term, except that it finds an id under any key and within any text:
// the services that a request passes through seldom agree on what to call it.
func (f field) termAnywhere(line string) *query.Node {
	switch {
	case !f.isID():
		return f.term(line)
	case len(f.value) >= randomID:
		return query.Phrase(f.value)
	default: // it may be a count, and req-12 must not find req-123
		return pane.Term(`~"\b` + regexp.QuoteMeta(f.value) + `\b"`)
	}
}

// randomID is the length from which an id is unlikely to be a part of another.
const randomID = 12

var (
	idValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.:/+=@|;-]{2,254}\w$`) })
	idName  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i:(^|[^a-z])(id|rid|uuid|guid)|(req|request|trace|span|correlation|session|txn|transaction)(id)?)$|[a-z]I[dD]$`)
	})
)

// isID reports that a value is unlikely to stand anywhere by chance: by its field's name, or else by its looks.
func (f field) isID() bool {
	if strings.HasPrefix(f.label, "(") || !idValue().MatchString(f.value) {
		return false
	}
	mixed := strings.ContainsFunc(f.value, unicode.IsDigit) && strings.ContainsFunc(f.value, unicode.IsLetter)
	if idName().MatchString(f.label) {
		return mixed || len(f.value) >= 8 // a short number could as well be a size
	}
	return mixed && len(f.value) >= randomID && !strings.ContainsAny(f.value, "/:.")
}
