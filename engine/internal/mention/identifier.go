// Package mention finds where records name people. It is the one matcher behind export,
// erasure, redaction, anonymising and verifying, so they all agree.
//
// A [Set] holds any number of identifiers, in the clear or as keyed hashes. One word of each
// is its anchor. A [Finder] hashes the words of a text in one pass, and compares an identifier
// only where its anchor stands, so the cost does not grow with the set.
package mention

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/shardlog/shardlog/engine/query/freetext"
	"github.com/shardlog/shardlog/engine/record"
)

// Kind says what sort of identifier a text is.
type Kind string

// The kinds of identifier.
const (
	Email   Kind = "email"
	Phone   Kind = "phone"
	Name    Kind = "name"
	Session Kind = "session"
	// PossibleName looks like a person's name and stands beside their id, but may be a product's or an event's.
	PossibleName Kind = "possible name"
)

// Identifier is a text that stands for one person, besides their id.
type Identifier struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
}

// Person is somebody to look for.
type Person struct {
	ID     string       `json:"userId"`
	Linked []Identifier `json:"linked,omitempty"`
	// Shared are identifiers that others have too. They never count, but are reported as doubtful.
	Shared []Identifier `json:"shared,omitempty"`
	// Lookalikes are other users whose ids have this one in them, such as ann.berg.jr, or Bob beside bob. They are spared.
	Lookalikes []string `json:"lookalikes,omitempty"`
}

// strength says where a spelling counts as a mention. The numbers are part of the storage format.
type strength uint8

const (
	distinct  strength = iota // it could be nothing else, and counts wherever it stands
	short                     // such as u1: it counts as a word of its own, in its own letter case
	ambiguous                 // a number or a word: it counts only in a place that holds a person
	alias                     // an ambiguous name that is linked to an id
	lookalike                 // somebody else's id, which hides the identifiers inside it
	shared                    // it is always doubtful
	namesake                  // somebody else's id that differs from an ambiguous one in its letter case alone
	inside                    // a secret that counts inside a word too
	strengths
)

// spelling is one way to write an identifier.
type spelling struct {
	text string
	strength
}

// strengthOf judges whether a text could turn up by chance.
func strengthOf(text string) strength {
	const (
		shortBytes      = 3
		phoneDigits     = 10 // with separators
		unlikelyDigits  = 12 // without
		unspacedLetters = 3
	)
	letters, digits, words, unspaced := 0, 0, 0, 0
	for _, r := range text {
		switch {
		case unicode.IsDigit(r):
			digits++
		case isUnspaced(r):
			unspaced++
		case unicode.IsLetter(r):
			letters++
		}
	}
	for start, end := nextWord([]byte(text), 0); start < end; start, end = nextWord([]byte(text), end) {
		words++
	}
	switch {
	case record.LooksLikeAddress([]byte(text)), isTechnicalTerm(text):
		return ambiguous
	case letters+unspaced == 0:
		if digits >= unlikelyDigits || digits >= phoneDigits && digits < len(text) {
			return distinct
		}
	case letters+digits == 0:
		if unspaced >= unspacedLetters {
			return distinct
		}
	case len(text) <= shortBytes:
		if digits > 0 {
			return short
		}
	case digits > 0 || words > 1:
		return distinct
	}
	return ambiguous
}

// isTechnicalTerm knows the words of logs that look like ids.
func isTechnicalTerm(text string) bool {
	word := []byte(text)
	return len(word) > 1 && word[0]|freetext.CaseBit == 'v' && freetext.IsSmallNumber(word[1:]) && len(word) <= 3 ||
		freetext.IsAmong(word, "s3", "ec2", "h2", "h3", "k8s", "md5", "mp3", "mp4", "x64", "x86", "p50", "p90", "p95", "p99", "2fa",
			"utf8", "utf-8", "sha1", "sha256", "http2", "ipv4", "ipv6", "oauth2", "base64", "amd64", "arm64", "ssh2", "log4j", "i18n", "eth0")
}

// spellings returns the ways to write all of a person's identifiers.
func (p Person) spellings() []spelling {
	all := spellingsOf(p.ID, strengthOf(p.ID))
	for _, linked := range p.Linked {
		s := strengthOf(linked.Text)
		switch {
		case linked.Kind == Phone && len(digitsOf(linked.Text)) < len(linked.Text), linked.Kind == Session && !isNumber([]byte(linked.Text)):
			s = distinct
		case s == ambiguous:
			s = alias
		}
		all = append(all, spellingsOf(linked.Text, s)...)
		if linked.Kind == Phone {
			all = append(all, regrouped(linked.Text)...)
		}
	}
	for _, id := range p.Shared {
		all = append(all, spelling{id.Text, shared})
	}
	for _, other := range p.Lookalikes {
		if folded(other) == folded(p.ID) {
			all = append(all, spelling{other, namesake})
		} else {
			all = append(all, spelling{other, lookalike})
		}
	}
	return all
}

// spellingsOf adds to a text the forms that no unescaping leads back from.
func spellingsOf(text string, s strength) []spelling {
	all := []spelling{{text, s}}
	// An accent may be part of its letter or follow it, as it does in a file's name on macOS.
	for _, form := range []norm.Form{norm.NFC, norm.NFD} {
		if !form.IsNormalString(text) {
			all = append(all, spelling{form.String(text), s})
		}
	}
	if strings.Contains(text, " ") {
		all = append(all, spelling{strings.ReplaceAll(text, " ", "+"), s})
	}
	if strings.Contains(text, `"`) {
		all = append(all, spelling{strings.ReplaceAll(text, `"`, `""`), s})
	}
	const uuidDigits = 32
	if bare := strings.ReplaceAll(text, "-", ""); len(bare) == uuidDigits && freetext.RunEnd([]byte(bare), 0, freetext.IsHex) == uuidDigits {
		dashed := bare[:8] + "-" + bare[8:12] + "-" + bare[12:16] + "-" + bare[16:20] + "-" + bare[20:]
		all = append(all, spelling{bare, s}, spelling{dashed, s})
	}
	return slices.Compact(all)
}

// regrouped returns a phone number with other separators, and without its country's code if that stands apart.
func regrouped(phone string) (all []spelling) {
	const unlikelyDigits = 10
	groups := strings.FieldsFunc(phone, func(r rune) bool { return !unicode.IsDigit(r) })
	forms := [][]string{groups}
	if strings.HasPrefix(phone, "+") && len(groups) > 1 {
		forms = append(forms, groups[1:])
	}
	for _, form := range forms {
		for _, separator := range []string{"", " ", "-", "."} {
			if number := (spelling{strings.Join(form, separator), distinct}); len(digitsOf(number.text)) >= unlikelyDigits && !slices.Contains(all, number) {
				all = append(all, number)
			}
		}
		if len(form) == 3 && len(strings.Join(form, "")) >= unlikelyDigits {
			all = append(all, spelling{"(" + form[0] + ") " + form[1] + "-" + form[2], distinct})
		}
	}
	return all
}

// encodingsOf returns a secret in hexadecimal, and what it contributes to base64 at each of the three alignments.
func encodingsOf(secret string) []string {
	all := []string{hex.EncodeToString([]byte(secret))}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for before := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, before), secret...))
			all = append(all, encoded[(8*before+5)/6:8*(before+len(secret))/6])
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf || !freetext.IsDigit(byte(r)) {
			return -1
		}
		return r
	}, text)
}

// isEmail reports whether all of a text has the form of an e-mail address.
func isEmail(text string) bool {
	local, domain, _ := strings.Cut(text, "@")
	dot := strings.LastIndexByte(domain, '.')
	return local != "" && dot > 0 && dot < len(domain)-2 && !strings.ContainsAny(text, " \t\n,;<>\"*") && !strings.Contains(domain, "@")
}
