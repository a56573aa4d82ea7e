package mention

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/query/freetext"
	"github.com/shardlog/shardlog/engine/record"
)

// longestIdentifier is the length of the longest e-mail address.
const longestIdentifier = 254

// The kinds of field that give an identifier only together, or in a part of their value.
const (
	firstName Kind = "first name"
	lastName  Kind = "last name"
	cookies   Kind = "cookies"
)

// TieFinder finds the identifiers that records tie to their own user. The zero value is ready, for one goroutine.
type TieFinder struct {
	kinds   map[*record.Shape][]Kind
	decoded []byte
}

// Ties returns the identifiers in those fields of a record that describe its own user, such as
// email or session.id, and in such pairs of its sentence. A field such as to or target.email is somebody else's.
func (t *TieFinder) Ties(r *record.Record) (ties []Identifier) {
	if r.Roles.User == record.NoSlot {
		return nil
	}
	// A record with more such fields is a list of people, and no description of one.
	const mostFields = 64
	fields := 0
	var first, last string
	tie := func(kind Kind, value []byte) {
		if id, ok := identifierOf(kind, string(bytes.TrimSpace(value))); ok && len(ties) < mostFields && !slices.Contains(ties, id) {
			ties = append(ties, id)
		}
	}
	for slot, kind := range t.kindsOf(r.Shape) {
		if kind != "" {
			fields++
		}
		switch {
		case int32(slot) == r.Roles.User, fields > mostFields:
		case kind != "" && t.besideOtherID(r, slot):
		case kind == firstName:
			first = string(r.Value(&t.decoded, slot))
		case kind == lastName:
			last = string(r.Value(&t.decoded, slot))
		case kind == cookies:
			for cookie := range strings.SplitSeq(string(r.Value(&t.decoded, slot)), ";") {
				if key, value, _ := strings.Cut(cookie, "="); kindOf(key) == Session {
					tie(Session, []byte(value))
				}
			}
		case kind != "":
			tie(kind, r.Value(&t.decoded, slot))
		case isSentence(r, slot) && slot < r.Shape.Inline():
			for key, value := range freetext.Pairs(r.Value(&t.decoded, slot)) {
				tie(kindOf(string(key)), value)
			}
		}
	}
	if name := first + " " + last; isFullName(name) {
		tie(Name, []byte(name))
	}
	return ties
}

func (t *TieFinder) kindsOf(shape *record.Shape) []Kind {
	kinds, known := t.kinds[shape]
	if !known {
		if t.kinds == nil || len(t.kinds) == maxShapes {
			t.kinds = map[*record.Shape][]Kind{}
		}
		for _, slot := range shape.Slots {
			kinds = append(kinds, kindOf(slot.Path))
		}
		t.kinds[shape] = kinds
	}
	return kinds
}

// besideOtherID reports whether a field is in the object of a person who has an id that is not the record's user's.
func (t *TieFinder) besideOtherID(r *record.Record, slot int) bool {
	parents, _ := cutKey(r.Shape.Slots[slot].Path)
	if _, parent := cutKey(parents); !IsPerson(FoldKey(parent)) {
		return false
	}
	id := slices.IndexFunc(r.Shape.Slots, func(s record.Slot) bool { return s.Path == parents+".id" })
	return id >= 0 && !bytes.Equal(r.Raw(id), r.Raw(int(r.Roles.User)))
}

// MayTie reports whether a field could tie an identifier to its record's user.
func MayTie(path string) bool { return kindOf(path) != "" }

// kindOf returns the kind of identifier that a field holds of its record's own user, or "".
func kindOf(path string) Kind {
	parents, last := cutKey(path)
	_, parent := cutKey(parents)
	key, parent := FoldKey(last), FoldKey(parent)
	var kind Kind
	switch {
	case key == "mail" || HasSuffix(key, "email", "emails", "emailaddress", "emailaddr"):
		kind = Email
	case key == "tel" || HasSuffix(key, "phone", "phonenumber", "mobile", "mobilenumber", "msisdn"):
		kind = Phone
	case key == "sid" || key == "id" && parent == "session" || HasSuffix(key, "session", "sessionid", "sessid", "sessiontoken", "sessionkey"):
		kind = Session
	case key == "user" || key == "login" || key == "name" && parent == "user" ||
		HasSuffix(key, "username", "userlogin", "nickname", "screenname", "fullname", "realname") && !HasSuffix(parent, "repo", "repository"):
		kind = Name
	case path == "name" || key == "displayname" || key == "name" && IsPerson(parent) || key == "customername":
		kind = PossibleName
	case key == "firstname" || key == "givenname":
		kind = firstName
	case key == "lastname" || key == "familyname" || key == "surname":
		kind = lastName
	case key == "cookie":
		kind = cookies
	default:
		return ""
	}
	if slices.ContainsFunc(wordsOf(path), isOtherParty) {
		return ""
	}
	return kind
}

// wordsOf returns the words of a path, in lower case.
func wordsOf(path string) []string {
	return strings.FieldsFunc(strings.ToLower(spaced(path)), func(r rune) bool { return r >= 0x80 || asciiWord[r] == 0 })
}

// spaced puts a space before each word of a name in camel case.
func spaced(name string) string {
	var words strings.Builder
	for i := range len(name) {
		if i > 0 && name[i]-'A' < 26 && name[i-1]-'a' < 26 {
			words.WriteByte(' ')
		}
		words.WriteByte(name[i])
	}
	return words.String()
}

func isOtherParty(word string) bool {
	return freetext.IsAmong([]byte(strings.TrimSuffix(word, "s")), "to", "from", "cc", "bcc", "reply", "target", "recipient", "receiver", "sender", "other", "invitee", "invited",
		"invite", "friend", "assignee", "support", "owner", "author", "admin", "seller", "merchant", "vendor", "shop", "store", "company", "org",
		"impersonated", "impersonator", "reviewer", "approver", "manager", "referrer", "referred", "payee", "member", "agent", "subject", "peer",
		"shared", "db", "database", "smtp", "proxy", "service", "query", "search", "filter", "result", "affected", "created", "deleted")
}

// identifierOf takes a value that has the form of its kind. So "unknown" is no session, and 0 no phone number.
func identifierOf(kind Kind, text string) (Identifier, bool) {
	const leastPhoneDigits, leastSessionBytes, leastSessionLetters, leastNameBytes = 7, 6, 12, 3
	if kind == Name && isEmail(text) {
		kind = Email
	}
	var fits bool
	switch digits := digitsOf(text); kind {
	case Email:
		fits = isEmail(text)
	case Phone:
		fits = len(digits) >= leastPhoneDigits && strings.Trim(digits, digits[:1]) != "" && strings.Trim(text, "0123456789+-(). ") == ""
	case Session:
		// Without a digit it must be too long, and have the wrong ending, for a state such as "authenticated".
		random := len(text) >= leastSessionLetters && freetext.RunEnd([]byte(text), 0, freetext.IsLetter) == len(text) && !HasSuffix(folded(text), "ed", "ing", "ion", "ent", "ble", "ive")
		fits = len(text) >= leastSessionBytes && !strings.Contains(text, " ") &&
			(random || strings.Trim(digits, "0") != "" && (strengthOf(text) == distinct || digits == text))
	case PossibleName:
		fits = isFullName(text)
	case Name:
		fits = len(text) >= leastNameBytes && len(digits) < len(text) && !freetext.IsAmong([]byte(text),
			Redacted, "anonymized", "anonymous", "unknown", "guest", "null", "nil", "none", "n/a", "undefined", "true", "false", "system", "root", "admin")
	}
	return Identifier{kind, text}, fits && len(text) <= longestIdentifier && !record.LooksLikeAddress([]byte(text))
}

// IsPersonalName tells Ann Berg and Ludwig van Beethoven from web, OrderService and GET /cart.
func IsPersonalName(name string) bool {
	const mostWords = 5
	words := strings.Fields(name)
	if len(words) == 0 || len(words) > mostWords || strings.ContainsAny(name, "0123456789/_:=@") {
		return false
	}
	isLower := func(word string) bool {
		first, _ := utf8.DecodeRuneInString(word)
		return unicode.IsLower(first)
	}
	_, initial := utf8.DecodeRuneInString(name)
	return !isLower(words[0]) && !isLower(words[len(words)-1]) && (len(words) > 1 || !strings.ContainsFunc(name[initial:], unicode.IsUpper))
}

func isFullName(name string) bool { return len(strings.Fields(name)) > 1 && IsPersonalName(name) }

// Same returns what two spellings of one identifier have in common.
func (id Identifier) Same() string {
	if id.Kind == Phone {
		return digitsOf(id.Text)
	}
	return folded(id.Text)
}

// IsLookalike reports whether a hit in another user's id makes that id one of the same sort,
// as ann.berg.jr is to ann.berg, and Bob to bob. An id such as tenant/ann.berg names the person.
func IsLookalike(user []byte, h Hit) bool {
	return h.End-h.Start == len(user) && h.strength == ambiguous ||
		h.Sure && (joinedBefore(user, h.Start, "._-+") || joinedAfter(user, h.End, "._-"))
}
