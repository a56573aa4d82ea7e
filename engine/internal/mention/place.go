package mention

import (
	"bytes"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/query/freetext"
)

// holding is what the name of a place says of its value.
type holding uint8

const (
	holdsAnything holding = iota
	holdsName             // a word there is a person, but a number may be a count or another thing's id
	holdsSession          // a session that is linked to a person, but no id of theirs
	holdsPerson
)

func (h holding) takes(hit Hit) bool {
	return h == holdsPerson || h == holdsName && !hit.number || h == holdsSession && hit.strength == alias
}

// FoldKey spells user_id, userId and User-ID alike.
func FoldKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r >= 0x80 || asciiWord[r] == 0 {
			return -1
		}
		return rune(asciiWord[r])
	}, key)
}

// HasSuffix reports whether a key ends in one of the suffixes.
func HasSuffix(key string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(key, suffix) {
			return true
		}
	}
	return false
}

// IsPerson reports whether a folded key is a noun for a person.
func IsPerson(key string) bool {
	return key == "usr" || HasSuffix(key, "user", "useridentity", "userinfo", "userprofile", "principal", "customer",
		"member", "person", "owner", "author", "sender", "recipient", "assignee", "buyer", "seller", "payer", "payee",
		"employee", "patient", "student", "subscriber", "reviewer", "approver", "requester", "creator", "invitee", "follower", "friend",
		"followee", "inviter", "requestor", "reporter", "commenter", "moderator", "passenger", "applicant") ||
		key == "player" || key == "rider" ||
		strings.HasSuffix(key, "actor") && !HasSuffix(key, "factor", "reactor", "tractor", "compactor")
}

// holdingOf judges a field's path, or a key in a text.
func holdingOf(path string) holding {
	parents, last := cutKey(path)
	_, parent := cutKey(parents)
	key := FoldKey(last)
	if key == "id" || key == "ids" || key == "name" {
		key = strings.TrimSuffix(FoldKey(parent), "s") + key
	}
	noun := key
	for _, suffix := range []string{"ids", "id", "names", "name", "login", "number"} {
		if cut, ok := strings.CutSuffix(key, suffix); ok {
			noun = cut
			break
		}
	}
	switch {
	case IsPerson(key) && slices.ContainsFunc(wordsOf(parent+"."+last), isMeasure):
		return holdsName
	case IsPerson(noun), key == "uid", key == "sub", HasSuffix(key, "phone", "mobile", "msisdn", "phonenumber"),
		HasSuffix(noun, "edby") && !HasSuffix(noun, "sortedby", "groupedby", "orderedby", "increasedby", "decreasedby", "exceededby", "delayedby"):
		return holdsPerson
	case IsPerson(strings.TrimSuffix(noun, "s")), HasSuffix(noun, "account", "target", "subject", "nick", "handle"),
		key == "login", key == "to", key == "from", key == "cc", key == "who":
		return holdsName
	case kindOf(path) == Session:
		return holdsSession
	}
	return holdsAnything
}

// isMeasure knows the words that make a number beside a person an amount, as in cpu.user and maxPerUser.
func isMeasure(word string) bool {
	return freetext.IsAmong([]byte(word), "per", "cpu", "max", "min", "avg", "total", "num", "count", "is", "has", "time", "times", "usage", "rusage")
}

// hasUnit reports whether a unit follows a number.
func hasUnit(text []byte, end int) bool {
	start := end + 1
	return freetext.At(text, end) == ' ' && freetext.At(text, freetext.RunEnd(text, start, freetext.IsAlnum)) != '=' &&
		freetext.IsAmong(text[start:freetext.RunEnd(text, start, freetext.IsAlnum)], "ms", "ns", "sec", "seconds", "bytes", "kb", "mb", "gb", "times")
}

// cutKey parts a path's last key from those before it.
func cutKey(path string) (parents, key string) {
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		return path[:dot], path[dot+1:]
	}
	return "", path
}

// longestKey bounds the look back from a hit, so that a search takes linear time.
const longestKey = 64

// keyBefore returns the word that leads up to a place, and what stands between them.
func keyBefore(text []byte, start int) (key, between []byte) {
	text = text[max(start-longestKey, 0):start]
	end := freetext.RunStart(text, len(text), func(b byte) bool { return isOneOf(b, " =:\"'\\/#_-[({<>") })
	inKey := func(b byte) bool { return freetext.IsAlnum(b) || isOneOf(b, "_-.") }
	return text[freetext.RunStart(text, end, inKey):end], text[end:]
}

// followsPerson reports whether the text around a hit says that a person stands there:
// user 200, customerId=200, /users/200, user_200.pdf, /home/ann, or "for ann from".
func followsPerson(text []byte, h Hit) bool {
	if h.number && isOneOf(freetext.At(text, h.End), ".-") && freetext.IsDigit(freetext.At(text, h.End+1)) || h.number && hasUnit(text, h.End) ||
		!h.number && h.strength >= ambiguous && (joinedAfter(text, h.End, "._-") || joinedBefore(text, h.Start, "._-")) {
		return false
	}
	key, between := keyBefore(text, h.Start)
	name := string(key)
	switch {
	case len(key) == 0 && isListed(text, h.Start):
		return true
	case len(between) == 0:
		return !h.number && isOneOf(freetext.At(text, h.Start-1), "@~") && !freetext.IsAlnum(freetext.At(text, h.Start-2))
	case bytes.IndexByte(between, '/') >= 0 || string(between) == `\`:
		return len(between) == 1 && (IsPerson(strings.TrimSuffix(FoldKey(name), "s")) || freetext.IsAmong(key, "u", "people", "profile", "profiles") ||
			!h.number && freetext.IsAmong(key, "home", "accounts"))
	case freetext.At(text, h.Start-len(between)-len(key)-1) == '/' && bytes.IndexByte(between, ' ') >= 0:
		return false // what follows a path, as in GET /user 200, is no part of it
	case bytes.ContainsAny(between, "=:>"):
		// The id of User(id=200) and of "user":{"id":200} is a person's, but not that of role=user id=200.
		keyStart := h.Start - len(between) - len(key)
		if noun, opening := keyBefore(text, keyStart); freetext.IsAmong(key, "id", "name") && (bytes.ContainsAny(opening, "({[") ||
			string(opening) == " " && freetext.At(text, keyStart-len(noun)-2) != '=') {
			name = string(noun) + "." + name
		}
		return holdingOf(name).takes(h)
	case freetext.IsAmong(key, "id"):
		noun, _ := keyBefore(text, h.Start-len(between)-len(key))
		return IsPerson(FoldKey(string(noun)))
	case !h.number && freetext.IsAmong(key, "for"):
		return bytes.HasPrefix(text[h.End:], []byte(" from "))
	case !h.number && freetext.IsAmong(key, "by"):
		verb, _ := keyBefore(text, h.Start-len(between)-len(key))
		return holdingOf(string(verb)+"by") == holdsPerson
	}
	return holdingOf(name) == holdsPerson && !freetext.IsAmong(key, "sub", "login", "mobile")
}

// isListed reports whether a place is a later item of a list of people's ids, as in userIds=[12, 200].
func isListed(text []byte, start int) bool {
	const longestList = 1 << 10 // it bounds the look back
	text = text[max(start-longestList, 0):start]
	first := freetext.RunStart(text, len(text), func(b byte) bool { return freetext.IsDigit(b) || isOneOf(b, ", ") })
	key, _ := keyBefore(text, first)
	return bytes.IndexByte(text[first:], ',') > 0 && HasSuffix(FoldKey(string(key)), "ids") && holdingOf(string(key)) == holdsPerson
}

// fillsValue reports whether a hit is all of a value, or one item of a list.
func fillsValue(value []byte, h Hit) bool {
	padding := func(b byte) bool { return isOneOf(b, ` "'`) }
	start, end := freetext.RunStart(value, h.Start, padding), freetext.RunEnd(value, h.End, padding)
	return (start == 0 || isOneOf(value[start-1], `,;[\`)) && (end == len(value) || isOneOf(value[end], ",;]"))
}

// standsAlone reports whether a hit is a word of a sentence, and no part of a path or a longer name.
func standsAlone(text []byte, h Hit) bool {
	return freetext.At(text, h.Start-1) != '/' && freetext.At(text, h.End) != '/' && freetext.At(text, h.End) != '=' &&
		!joinedBefore(text, h.Start, "._-") && !joinedAfter(text, h.End, "._-")
}
