package format

import (
	"bytes"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
)

// The names of text that is no field.
const (
	prefixKey = "_prefix" // before a record, such as a container runtime puts there
	textKey   = "_text"   // among its fields
)

// Row is what a line on the screen or of Text says of an entry, besides its time, level and user.
type Row struct {
	// Headline is the message. For a web request it begins with the method, path, status and duration.
	Headline string
	// FurtherLines counts the record's lines after the first, such as a stack trace.
	FurtherLines int
	// Extras are the fields that nothing else in the row shows. Text that is no field comes last, as _prefix or _text.
	Extras []record.Field
}

// RowOf returns an entry's row.
func RowOf(e entry.Entry) Row {
	r, fields, roles := e.Record(), e.Fields(), e.Split.Roles
	row := Row{Headline: e.Message}
	// A system log's message may be where its level came from.
	if word, rest, found := strings.Cut(e.Message, ": "); found && r.Shape.Syntax == record.Syslog && e.Level != entry.NoLevel {
		if strings.EqualFold(word, e.Level.String()) || e.Level == entry.Warn && strings.EqualFold(word, "warning") {
			row.Headline = rest
		}
	}
	if further := r.Continuation(); further != nil {
		row.FurtherLines = bytes.Count(further, []byte("\n")) + 1
	}
	shown := []int{int(roles.Time), int(roles.Level), int(roles.Message), int(roles.User)}
	if roles.Level == record.NoSlot && e.Level != entry.NoLevel { // format 1 did not record which field it was
		shown[1] = slices.IndexFunc(fields, func(f record.Field) bool { return strings.EqualFold(f.Value, e.Level.String()) })
	}
	if headline, slots := requestHeadline(fields, int(roles.Message)); slots != nil {
		row.Headline, shown = headline, append(shown, slots...)
	}
	row.Extras = extras(r, fields, shown, e.Message)
	return row
}

// FurtherLinesNote returns "(+12 lines)", or "" where there are none.
func (r Row) FurtherLinesNote() string {
	if r.FurtherLines == 0 {
		return ""
	}
	return "(+" + Counted(int64(r.FurtherLines), "line", "lines") + ")"
}

// Extras returns [Row.Extras].
func Extras(e entry.Entry) []record.Field { return RowOf(e).Extras }

func extras(r *record.Record, fields []record.Field, shown []int, message string) []record.Field {
	inline, isText := r.Shape.Inline(), r.Shape.Syntax != record.Object
	extras, sentences := make([]record.Field, 0, len(fields)), []string{message}
	var texts []record.Field
	for i, f := range fields {
		switch {
		case slices.Contains(shown, i), f.Path == record.ContinuationPath && f.Kind == record.Bare:
		case (f.Path == "@mt" || f.Path == "MessageTemplate") && int(r.Roles.Message) >= inline: // the message is its rendering
		case f.Kind == record.Text && i >= inline && strings.Contains(message, f.Value): // a shipper's message holds it
		case f.Kind == record.Text:
			if f.Path == "" || f.Path == "message" && int(r.Roles.Message) < inline { // the others are spelled out elsewhere
				if f.Path, f.Value = textKey, strings.TrimSpace(f.Value); i == 0 {
					f.Path = prefixKey
				}
				texts = append(texts, f)
			}
		case isText && f.Slot == record.WrapperSlot() && i < inline && strings.HasPrefix(r.Shape.Gaps[0], "{"):
		case i >= inline && slices.ContainsFunc(sentences, func(s string) bool { return says(s, f.Path, string(r.Raw(i))) }):
		default:
			if extras = append(extras, f); f.Path == "context" || f.Path == "extra" {
				sentences = append(sentences, f.Value)
			}
		}
	}
	return append(extras, texts...)
}

// says reports whether a sentence holds a field that was derived from one.
func says(sentence, path, raw string) bool {
	switch path {
	case "client", "method", "path", "protocol", "status": // a sentence has these without their names
		return strings.Contains(sentence, raw)
	}
	return strings.Contains(sentence, raw) && strings.Contains(sentence, strings.TrimPrefix(path, "message.")+"=")
}
