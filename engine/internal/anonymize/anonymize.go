// Package anonymize rewrites a record so that it no longer identifies a person, and changes nothing else.
//
// Fields are judged by their names, and all other text by what it looks like. In a store every
// replacement is a constant, so there is no way back, and no way to tell that two anonymised
// entries were the same person's. An export keeps people apart by pseudonyms.
package anonymize

import (
	"bytes"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/edit"
	"github.com/shardlog/shardlog/engine/internal/mention"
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
	maxAliases = 32
	minAlias   = 3 // anything shorter is as likely to be another word
	maxNesting = 4 // of JSON inside strings; deeper, it is treated as text

	maxShapeBytes = 4 << 20 // of the lines whose shapes one worker remembers
)

// Anonymizer is safe for concurrent use.
type Anonymizer struct {
	people     *mention.Set
	pseudonyms *pseudonyms // nil where replacements are constants
	workers    sync.Pool
	remains    remains
}

// New returns an Anonymizer that replaces these people in every record, as well as the record's own user.
func New(people *mention.Set) *Anonymizer {
	a := &Anonymizer{people: people}
	a.workers.New = func() any { return a.newWorker(0) }
	return a
}

// Record returns the anonymised record, in memory of its own.
func (a *Anonymizer) Record(r *record.Record) record.Record {
	w := a.workers.Get().(*worker)
	defer a.workers.Put(w)
	edits := w.editsOf(r, nil)
	a.remains.note(r, w.shapeOf(r).classes, edits)
	return edit.Record(r, edits)
}

// worker holds what one goroutine reuses from record to record.
type worker struct {
	*Anonymizer
	scrubber
	finder     *mention.Finder
	shapes     map[*record.Shape]*shapeFacts
	shapeBytes int
	all        []edit.Edit
	wholes     []edit.Edit // of whole values
	decoded    []byte

	// For JSON that a value holds as text.
	nesting int
	parser  *syntax.Parser
	inner   *worker
}

// shapeFacts is what holds for every record of a shape.
type shapeFacts struct {
	classes  []class
	keyEdits []edit.Edit
}

func (a *Anonymizer) newWorker(nesting int) *worker {
	return &worker{Anonymizer: a, finder: a.people.Finder(), nesting: nesting}
}

// editsOf returns the edits that a record needs, until the next call. A nested record is given the person of the one around it.
func (w *worker) editsOf(r *record.Record, own *ownPerson) []edit.Edit {
	facts := w.shapeOf(r)
	line := fields{Record: r, roles: r.Roles, classes: facts.classes, userObject: userObject(r.Shape, r.Roles)}
	if own == nil {
		own = w.personOf(line)
	}
	// Of two edits of one place the first wins: that by a field's name, then a known person's pseudonym.
	w.all, w.wholes = w.all[:0], w.wholes[:0]
	for _, h := range w.finder.Record(r) {
		if h.Sure {
			w.all = append(w.all, h.Edit(w.pseudonyms.ofPerson(h.Person)))
		}
	}
	if own.finder != nil {
		for _, h := range own.finder.Record(r) {
			if h.Sure {
				w.all = append(w.all, h.Edit(w.pseudonyms.of(own.id)))
			}
		}
	}
	for slot := range r.Shape.Slots {
		w.editValue(line, slot, own)
	}
	w.all = edit.Mirror(r, append(slices.Insert(w.all, 0, w.wholes...), facts.keyEdits...))
	return w.all
}

func (w *worker) shapeOf(r *record.Record) *shapeFacts {
	facts := w.shapes[r.Shape]
	if facts == nil {
		if w.shapeBytes += len(r.Line); w.shapes == nil || w.shapeBytes > maxShapeBytes {
			w.shapes, w.shapeBytes = map[*record.Shape]*shapeFacts{}, len(r.Line)
		}
		facts = &shapeFacts{classifyShape(r.Shape), w.findInKeys(r.Shape)}
		w.shapes[r.Shape] = facts
	}
	return facts
}

// ownPerson is whom a record is about. It has no finder where the anonymizer's own knows all their names.
type ownPerson struct {
	id     string
	finder *mention.Finder
}

// personOf collects the record's user, and the other names that it gives a person.
func (w *worker) personOf(line fields) *ownPerson {
	var p mention.Person
	for slot := range line.Shape.Slots {
		if line.class(slot) != identity {
			continue
		}
		value := line.Value(&w.decoded, slot)
		if slot == int(line.roles.User) {
			p.ID = string(value)
		} else if len(p.Linked) < maxAliases && isAlias(value) {
			p.Linked = append(p.Linked, mention.Identifier{Kind: mention.Name, Text: string(value)})
		}
	}
	if len(p.Linked) == 0 && (p.ID == "" || len(w.finder.OwnersOf(line.Record)) > 0) {
		return &ownPerson{}
	}
	if p.ID == "" {
		p.ID = p.Linked[0].Text
	}
	return &ownPerson{p.ID, mention.NewSet(p).Finder()}
}

// isAlias reports a value that is worth looking for in the rest of its record. An e-mail address is found in any case.
func isAlias(value []byte) bool {
	return len(value) >= minAlias && !freetext.IsSmallNumber(value) && !isKeyword(value) && !isReplacement(value) && !isEmail(value)
}

// editValue adds the edits that a value needs by its field's name, and by what it looks like.
func (w *worker) editValue(line fields, slot int, own *ownPerson) {
	c, kind, value := line.class(slot), line.Shape.Slots[slot].Kind, line.Value(&w.decoded, slot)
	if c == timestamp || len(value) == 0 || kind == record.Literal && isKeyword(value) || isReplacement(value) {
		return
	}
	replace := func(with string) {
		w.wholes = append(w.wholes, edit.Edit{Place: edit.Place{Index: slot, End: len(value)}, With: with})
	}
	switch {
	case c == identity && (w.pseudonyms != nil || !isEmail(value)):
		replace(w.pseudonyms.of(string(value)))
	case c == identity:
		replace(maskedEmail)
	case c == detail, c == place, c == latitude && kind != record.Literal && isCoordinate(value), kind == record.Literal && isCardNumber(value):
		replace(Placeholder)
	case c == location && !bytes.ContainsAny(value, "/:{") && !isSourceFile(value), c == anyAddress && isPostal(value):
		replace(countryOf(value))
	case kind == record.Literal || freetext.IsSmallNumber(value):
	default:
		if nested := w.split(value); nested != nil {
			if edits := w.inner.editsOf(nested, own); len(edits) > 0 {
				replace(string(edit.Record(nested, edits).Line))
			}
			return
		}
		for _, e := range w.findUnlessClean(value, c) {
			e.Index = slot
			w.all = append(w.all, e)
		}
	}
}

// split returns the record that a value holds as text, or nil.
func (w *worker) split(value []byte) *record.Record {
	if w.nesting == maxNesting || !bytes.HasPrefix(value, []byte(`{"`)) || bytes.IndexByte(bytes.TrimSpace(value), '\n') >= 0 {
		return nil
	}
	if w.inner == nil {
		w.parser, w.inner = syntax.NewParser(syntax.Options{}), w.newWorker(w.nesting+1)
	}
	nested, err := w.parser.Parse(value)
	if err != nil || nested.Shape.Syntax != record.Object {
		return nil
	}
	nested.Roles = record.NoRoles()
	return &nested.Record
}

func isKeyword(value []byte) bool {
	return string(value) == "true" || string(value) == "false" || string(value) == "null"
}

// isReplacement reports a value that names nobody any more, or never did.
func isReplacement(value []byte) bool {
	return string(value) == Placeholder || string(value) == mention.Redacted || string(value) == maskedEmail || string(value) == "-"
}
