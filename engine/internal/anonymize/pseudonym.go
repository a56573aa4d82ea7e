package anonymize

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/query/freetext"
)

// pseudonyms are keyed hashes under a key that is never kept, so they hold within one export alone.
type pseudonyms struct {
	key    []byte
	people []mention.Person
}

// NewForExport returns an Anonymizer that gives each of the people, and every other identifier, a pseudonym.
func NewForExport(people ...mention.Person) *Anonymizer {
	a := New(mention.NewSet(people...))
	a.pseudonyms = &pseudonyms{[]byte(rand.Text()), people}
	return a
}

func (p *pseudonyms) ofPerson(number int) string {
	if p == nil {
		return Placeholder
	}
	return p.of(p.people[number].ID)
}

// of gives a number for a number, so that a field keeps its type.
func (p *pseudonyms) of(id string) string {
	if p == nil {
		return Placeholder
	}
	digest := mention.Digest(p.key, []byte(mention.OwnerText(id)))
	if !strings.ContainsFunc(id, func(r rune) bool { return r > '9' || !freetext.IsDigit(byte(r)) }) {
		const least = 1e14 // fifteen digits are exact in a float64
		return strconv.FormatUint(least+binary.BigEndian.Uint64(digest)%(9*least), 10)
	}
	return "anon-" + hex.EncodeToString(digest[:6])
}
