// Package anonymize rewrites a line so that it no longer identifies a person, and changes nothing else.
//
// Fields are judged by their names, and all other text by what it looks like.
// Every replacement is a constant, so there is no way back, and no way to tell
// that two anonymised entries were the same person's.
package anonymize

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/shardlog/shardlog/engine/query/freetext"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
)

// What takes the place of personal data. A number becomes null.
const (
	Placeholder = "anonymized"
	maskedEmail = "***@***"
)

const (
	maxAliases = 32 // each is searched for in the whole line
	minAlias   = 3  // anything shorter is as likely to be another word
	maxNesting = 4  // of JSON inside strings; deeper, it is treated as text

	maxShapeBytes = 4 << 20 // of the lines whose shapes one worker remembers
)

// Anonymizer is safe for concurrent use.
type Anonymizer struct {
	users   [][]byte
	workers sync.Pool
}

// New returns an Anonymizer that replaces these users in every line, as well as the line's own.
func New(users ...string) *Anonymizer {
	a := &Anonymizer{workers: sync.Pool{New: func() any { return new(worker) }}}
	for _, user := range users {
		a.users = append(a.users, []byte(user))
	}
	return a
}

// Record returns the anonymised record, in memory of its own.
func (a *Anonymizer) Record(r *record.Record) record.Record {
	w := a.workers.Get().(*worker)
	defer a.workers.Put(w)
	return w.rewriteRecord(r, a.users)
}

// worker holds what one goroutine reuses from line to line.
type worker struct {
	scrubber
	classes    map[*record.Shape][]class
	shapeBytes int
	decoded    []byte
	changed    []byte

	// For JSON that a value holds as text.
	nesting int
	parser  *syntax.Parser
	inner   *worker
}

func (w *worker) rewriteRecord(r *record.Record, users [][]byte) record.Record {
	line := fields{Record: r, roles: r.Roles, classes: w.classify(r), userObject: userObject(r.Shape, r.Roles)}
	w.learnIDs(line, users)
	shape := *r.Shape
	shape.Gaps, shape.Slots = slices.Clone(shape.Gaps), slices.Clone(shape.Slots)
	for i, gap := range shape.Gaps {
		keep := ""
		if i < shape.Inline() {
			keep = line.roleKey(i)
		}
		shape.Gaps[i] = string(w.appendGap(nil, gap, keep))
	}
	for i, slot := range shape.Slots {
		shape.Slots[i].Path = string(w.appendGap(nil, slot.Path, line.roleKey(i)))
	}
	return record.Join(&shape, r.Roles, func(dst []byte, i int) []byte {
		kind, raw := shape.Slots[i].Kind, r.Raw(i)
		switch changed, ok := w.rewrite(line.class(i), kind, raw); {
		case !ok:
			return append(dst, raw...)
		case kind == record.Literal:
			return append(dst, "null"...)
		default:
			return kind.Encode(dst, string(changed))
		}
	})
}

func (w *worker) classify(r *record.Record) []class {
	classes, known := w.classes[r.Shape]
	if !known {
		if w.shapeBytes += len(r.Line); w.classes == nil || w.shapeBytes > maxShapeBytes {
			w.classes, w.shapeBytes = map[*record.Shape][]class{}, len(r.Line)
		}
		classes = classifyShape(r.Shape)
		w.classes[r.Shape] = classes
	}
	return classes
}

// learnIDs collects what to look for everywhere: the users, and the other names that the line gives a person.
func (w *worker) learnIDs(line fields, users [][]byte) {
	w.ids = w.ids[:0]
	for _, user := range users {
		w.addID(user)
	}
	aliases := 0
	for i, slot := range line.Shape.Slots {
		if line.class(i) != identity {
			continue
		}
		var decoded []byte // must outlast w.decoded
		value := slot.Kind.Decode(&decoded, line.Raw(i))
		if i == int(line.roles.User) {
			w.addID(value)
		} else if aliases < maxAliases && len(value) >= minAlias && !freetext.IsSmallNumber(value) && !isKeyword(value) {
			w.addID(value)
			aliases++
		}
	}
}

// rewrite returns a value's new text, if it needs one.
func (w *worker) rewrite(c class, kind record.Kind, raw []byte) (changed []byte, ok bool) {
	if c == timestamp || len(raw) == 0 || kind == record.Literal && isKeyword(raw) {
		return nil, false
	}
	value := kind.Decode(&w.decoded, raw)
	switch {
	case c == identity && !isEmail(value), c == detail, c == place:
		return append(w.changed[:0], Placeholder...), true
	case c == location && !bytes.ContainsAny(value, "/:{") && !isSourceFile(value),
		c == anyAddress && isPostal(value):
		return append(w.changed[:0], countryOf(value)...), true
	case kind == record.Literal || freetext.IsSmallNumber(value):
		// Whose id a small number is, if anyone's, only its key can tell.
		return append(w.changed[:0], Placeholder...), w.isID(value) && (c == reference || !freetext.IsSmallNumber(value))
	}
	if nested := w.split(value); nested != nil {
		nested.Roles = record.NoRoles()
		w.changed = w.inner.rewriteRecord(nested, w.ids).Line
		return w.changed, !bytes.Equal(w.changed, value)
	}
	edits := w.find(value, c)
	if len(edits) == 0 {
		return nil, false
	}
	w.changed = apply(w.changed[:0], value, edits)
	return w.changed, true
}

// split returns the record that a value holds as text, or nil.
func (w *worker) split(value []byte) *record.Record {
	if w.nesting == maxNesting || !bytes.HasPrefix(value, []byte("{")) {
		return nil
	}
	if w.inner == nil {
		w.parser, w.inner = syntax.NewParser(syntax.Options{}), &worker{nesting: w.nesting + 1}
	}
	nested, err := w.parser.Parse(value)
	if err != nil || nested.Shape.Syntax != record.Object {
		return nil
	}
	return &nested.Record
}

// appendGap rewrites the keys between two values, but for a last one that must stay.
func (w *worker) appendGap(dst []byte, gap, keep string) []byte {
	end := len(gap)
	if keep != "" {
		if i := strings.LastIndex(gap, keep); i >= 0 {
			end = i
		}
	}
	start := len(dst)
	dst = append(dst, gap[:end]...)
	if edits := w.findInKeys(dst[start:]); len(edits) > 0 {
		dst = apply(dst[:start], []byte(gap[:end]), edits)
	}
	return append(dst, gap[end:]...)
}

func isKeyword(value []byte) bool {
	return string(value) == "true" || string(value) == "false" || string(value) == "null"
}
