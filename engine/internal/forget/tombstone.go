// Package forget decides what becomes of one entry when people are erased or secrets redacted,
// and makes its new record. An erasure, a replay and every later import all ask the same [Judge].
package forget

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/record"
)

// Terms say which entries an erasure of a person takes, and what it does with them.
type Terms struct {
	Anonymize bool   `json:"anonymize,omitempty"` // their entries stay, anonymised
	Mentions  bool   `json:"mentions,omitempty"`  // the entries that name them are deleted, not redacted
	Instance  string `json:"instance,omitempty"`  // "" is every instance
	// From and Through are inclusive, in nanoseconds since the Unix epoch.
	From    int64 `json:"from"`
	Through int64 `json:"through"`
}

// Always returns terms that take entries of any time.
func Always() Terms { return Terms{From: math.MinInt64, Through: math.MaxInt64} }

// Tombstone is what a store keeps of an erased person or a redacted secret, so that their past is not stored again.
type Tombstone struct {
	ID     string         `json:"id"`
	Key    []byte         `json:"key,omitempty"` // of the hashes
	Person mention.Hashed `json:"person"`
	Terms

	// An entry with no time of its own, or one from a clock that ran ahead, would come back dated
	// after its erasure. Lines has the sorted LineHash of each, and Latest the last time among them.
	// An erasure that a query narrowed has every line there, and terms that take no time.
	Lines  []uint64 `json:"lines,omitempty"`
	Latest int64    `json:"latest,omitempty"`

	// Held has, by the tag of a retention rule, the sorted LineHash of the edited entries that the rule kept.
	Held map[uint32][]uint64 `json:"held,omitempty"`
}

// LineHash is how a tombstone knows a line.
func LineHash(key, line []byte) uint64 { return binary.BigEndian.Uint64(mention.Digest(key, line)) }

// Undated reports whether an entry's time may differ from one import to the next.
func Undated(r *record.Record) bool { return r.Roles.Time == record.NoSlot }

func (t *Terms) reaches(instance string, nanos int64) bool {
	return (t.Instance == "" || t.Instance == instance) && t.From <= nanos && nanos <= t.Through
}

func (t *Tombstone) covers(r *record.Record, instance string, nanos int64) bool {
	if t.reaches(instance, nanos) {
		return true
	}
	if len(t.Lines) == 0 || t.Instance != "" && t.Instance != instance || nanos > t.Latest && !Undated(r) {
		return false
	}
	_, known := slices.BinarySearch(t.Lines, LineHash(t.Key, r.Line))
	return known
}

// ruleOf returns the tag that a line was given when it was edited, or 0.
func (t *Tombstone) ruleOf(line []byte) uint32 {
	for tag, lines := range t.Held {
		if _, known := slices.BinarySearch(lines, LineHash(t.Key, line)); known {
			return tag
		}
	}
	return 0
}

// IsOf reports whether the tombstone is that of a user.
func (t *Tombstone) IsOf(user string) bool {
	return slices.ContainsFunc([]string{user, mention.OwnerText(user)}, func(id string) bool {
		return bytes.Equal(t.Person.Owner, mention.Digest(t.Key, []byte(id)))
	})
}
