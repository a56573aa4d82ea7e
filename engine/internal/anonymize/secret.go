package anonymize

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/shardlog/shardlog/engine/query/freetext"
)

// findSecrets finds card numbers, tokens and passwords.
func (s *scrubber) findSecrets(text []byte, h hints) {
	if h&hintCard != 0 {
		s.findCardNumbers(text)
	}
	if h&hintDot != 0 {
		s.findWebTokens(text)
	}
	if h&hintAt != 0 && h&hintColon != 0 {
		s.findURLPasswords(text)
	}
	// Few texts have a part of one of the words that findArguments looks for.
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	if h&hintSpace != 0 && (has(" -") || has("earer ") || has("asic ") || h&hintColon != 0 && (has("ass") || has("ASS"))) {
		s.findArguments(text)
	}
}

const leastCardDigits, mostCardDigits = 14, 19

// findCardNumbers takes the digits of a card also in groups, with a space or a dash between them.
func (s *scrubber) findCardNumbers(text []byte) {
	for start := 0; start+leastCardDigits <= len(text); start++ {
		if !freetext.IsDigit(text[start]) {
			continue
		}
		first := freetext.RunEnd(text, start, freetext.IsDigit)
		apart := func(separator, beyond int) bool {
			b := freetext.At(text, separator)
			return !freetext.IsAlnum(b) && (b != '.' && b != '-' || !freetext.IsAlnum(freetext.At(text, beyond)))
		}
		for end := first; apart(start-1, start-2) && end-start <= mostCardDigits+4; end = freetext.RunEnd(text, end+1, freetext.IsDigit) {
			if apart(end, end+1) && isCardNumber(text[start:end]) {
				s.replace(start, end, Placeholder)
			}
			if b := freetext.At(text, end); first-start != 4 || b != ' ' && b != '-' || !freetext.IsDigit(freetext.At(text, end+1)) {
				break
			}
		}
		start = first
	}
}

// isCardNumber goes by the issuer's prefix, the length and Luhn's check digit.
func isCardNumber(text []byte) bool {
	if len(text) < leastCardDigits || len(text) > mostCardDigits+4 {
		return false
	}
	sum, digits := 0, 0
	for i := len(text) - 1; i >= 0; i-- {
		if text[i] == ' ' || text[i] == '-' {
			continue
		} else if !freetext.IsDigit(text[i]) {
			return false
		}
		digit := int(text[i]-'0') << (digits % 2)
		sum, digits = sum+digit/10+digit%10, digits+1
	}
	switch prefix := string(text[:2]); {
	case sum%10 != 0:
		return false
	case prefix == "34", prefix == "37":
		return digits == 15
	case prefix == "30", prefix == "36", prefix == "38":
		return digits == 14
	default:
		return digits == 16 && ("40" <= prefix && prefix <= "65" || "22" <= prefix && prefix <= "27" || prefix == "35")
	}
}

// findWebTokens finds JSON Web Tokens, whose header is base64 of an object.
func (s *scrubber) findWebTokens(text []byte) {
	inToken := func(b byte) bool { return freetext.IsAlnum(b) || b == '-' || b == '_' || b == '.' }
	for end := 0; ; {
		gap := bytes.Index(text[end:], []byte("eyJ"))
		if gap < 0 {
			return
		}
		start := end + gap
		if end = freetext.RunEnd(text, start, inToken); bytes.Count(text[start:end], []byte(".")) >= 2 {
			s.replace(start, start+len(bytes.TrimRight(text[start:end], ".")), Placeholder)
		}
	}
}

// findURLPasswords finds the user and the password of scheme://user:password@host.
func (s *scrubber) findURLPasswords(text []byte) {
	for end := 0; ; {
		gap := bytes.Index(text[end:], []byte("://"))
		if gap < 0 {
			return
		}
		start := end + gap + len("://")
		end = freetext.RunEnd(text, start, func(b byte) bool { return b > ' ' && b != '/' && b != '"' })
		if sign := bytes.LastIndexByte(text[start:end], '@'); sign > 0 && bytes.IndexByte(text[start:start+sign], ':') >= 0 {
			s.replace(start, start+sign, Placeholder)
		}
	}
}

// findArguments finds the word after one that announces a secret, such as --password or Bearer, and the -pSECRET of mysql.
func (s *scrubber) findArguments(text []byte) {
	const leastTokenBytes = 12
	var before []byte
	takesP := false // the command's -p is a password
	for start, end := 0, 0; start < len(text); start = end + 1 {
		end = freetext.RunEnd(text, start, func(b byte) bool { return b > ' ' })
		word := text[start:end]
		if len(word) == 0 {
			continue
		}
		from, to := start, start+freetext.RunStart(word, len(word), func(b byte) bool { return strings.IndexByte(`"',;)}`, b) >= 0 })
		if quote := word[0]; quote == '"' || quote == '\'' {
			from, to = start+1, freetext.RunEnd(text[:min(len(text), end+256)], start+1, func(b byte) bool { return b != quote })
		}
		option := bytes.TrimLeft(before, "-")
		switch value := text[from:max(from, to)]; {
		case len(value) == 0 || isReplacement(value):
		case takesP && len(value) > 2 && bytes.HasPrefix(word, []byte("-p")):
			s.replace(start+2, start+len(bytes.TrimSuffix(word, []byte(";"))), Placeholder)
		case value[0] == '-':
		case takesP && string(before) == "-p",
			len(option) < len(before) && freetext.IsAmong(option, "password", "passwd", "pass", "token", "secret", "api-key", "apikey"),
			len(option) < len(before) && freetext.IsAmong(option, "u", "user") && bytes.IndexByte(value, ':') > 0,
			freetext.IsAmong(before, "password:", "passwd:", "passphrase:"),
			freetext.IsAmong(before, "bearer", "basic") && len(value) >= leastTokenBytes && bytes.ContainsAny(value, "0123456789="),
			freetext.IsAmong(before, "basic") && isLogin(value):
			s.replace(from, to, Placeholder)
		}
		program := word[bytes.LastIndexAny(word, `/="'`)+1:]
		takesP = takesP || freetext.IsAmong(program, "mysql", "mysqldump", "mysqladmin", "mariadb", "sshpass", "mongo", "mongosh")
		before = word
	}
}

// isLogin reports whether a word is user:password in base64.
func isLogin(word []byte) bool {
	login, err := base64.StdEncoding.AppendDecode(nil, word)
	return err == nil && bytes.IndexByte(login, ':') > 0 && freetext.RunEnd(login, 0, func(b byte) bool { return ' ' <= b && b <= '~' }) == len(login)
}
