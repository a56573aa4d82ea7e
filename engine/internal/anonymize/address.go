package anonymize

import (
	"bytes"
	"net/netip"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/query/freetext"
)

const (
	ipv6KeptBits = 48
	longestIPv6  = len("ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255:65535")
)

// findIPv4 cuts addresses to /24. Unless it is certain that they are addresses, it spares versions.
func (s *scrubber) findIPv4(text []byte, certain bool) {
	for dot := next(text, 0, '.'); dot >= 0; {
		start := freetext.RunStart(text, dot, freetext.IsDigit)
		var ends [6]int // of the numbers that dots join; with this many they are something else
		numbers, end := 0, dot
		for from := start; freetext.IsDigit(freetext.At(text, from)); from = end + 1 {
			end = freetext.RunEnd(text, from, freetext.IsDigit)
			if numbers < 4 && (end-from > 3 || end-from == 3 && string(text[from:end]) > "255") {
				numbers = len(ends)
			}
			ends[min(numbers, len(ends)-1)] = end
			if numbers++; freetext.At(text, end) != '.' {
				break
			}
		}
		// tcpdump writes the port as a fifth number; object identifiers start with one digit.
		isAddress := numbers == 4 || numbers == 5 && ends[0]-start > 1
		if isAddress && (certain || !isVersion(text, start, ends[3])) {
			s.replace(ends[2]+1, ends[3], "0")
		}
		dot = next(text, max(end, dot+1), '.')
	}
}

// isVersion recognises v1.2.3.4, version 1.2.3.4, and Chrome/120.0.1.2 as a user agent spells it.
func isVersion(text []byte, start, end int) bool {
	if freetext.At(text, end) == ':' && freetext.IsDigit(freetext.At(text, end+1)) {
		return false // it has a port
	}
	if freetext.At(text, start-1) == '/' {
		product := freetext.RunStart(text, start-1, freetext.IsAlnum)
		initial, before := freetext.At(text, product), freetext.At(text, product-1)
		return 'A' <= initial && initial <= 'Z' && (before == 0 || before == ' ' || before == '(' || before == '"') &&
			!freetext.IsAmong(text[product:start-1], "tcp", "udp", "ip", "ipv4", "host", "client")
	}
	wordEnd := freetext.RunStart(text, start, func(b byte) bool { return b == ' ' || b == '=' || b == ':' || b == '"' })
	word := text[freetext.RunStart(text, wordEnd, freetext.IsLetter):wordEnd]
	return freetext.IsAmong(word, "version", "ver", "rv", "build", "release") || wordEnd == start && freetext.IsAmong(word, "v")
}

// findIPv6 cuts addresses to /48.
func (s *scrubber) findIPv6(text []byte) {
	inAddress := func(b byte) bool { return freetext.IsHex(b) || b == ':' || b == '.' }
	for colon := next(text, 0, ':'); colon >= 0; {
		start, end := freetext.RunStart(text, colon, freetext.IsHex), freetext.RunEnd(text, colon, inAddress)
		// In src:2001:db8::1 the first colon belongs to a label.
		if freetext.IsAlnum(freetext.At(text, start-1)) || colon-start > 4 || colon == start && freetext.At(text, colon+1) != ':' {
			start = colon + 1
		}
		// In ::1:error the last letters belong to a word.
		last := end
		if freetext.IsAlnum(freetext.At(text, end)) {
			last = freetext.RunStart(text, end, freetext.IsHex)
		}
		if last-start > 2 && last-start <= longestIPv6 {
			s.cutIPv6(text[start:last], start)
		}
		colon = next(text, end, ':')
	}
}

// cutIPv6 takes a candidate that may end in a port or in punctuation.
func (s *scrubber) cutIPv6(candidate []byte, offset int) {
	if !bytes.Contains(candidate, []byte("::")) && bytes.Count(candidate, []byte(":")) < 6 {
		return
	}
	if !bytes.ContainsAny(candidate, "0123456789") {
		return // Face::add
	}
	for range 3 {
		if ip, err := netip.ParseAddr(string(candidate)); err == nil {
			// An IPv4 address in IPv6's dotted spelling is findIPv4's.
			if ip.Is6() && (!ip.Is4In6() || !bytes.Contains(candidate, []byte("."))) {
				s.replace(offset, offset+len(candidate), network(ip).String())
			}
			return
		}
		candidate = candidate[:max(bytes.LastIndexAny(candidate, ":."), 0)]
	}
}

func network(ip netip.Addr) netip.Addr {
	bits := ipv6KeptBits
	if ip.Is4In6() {
		bits = ip.BitLen() - 8
	}
	return netip.PrefixFrom(ip, bits).Masked().Addr()
}

// findEmails masks the domain too, since many people have one of their own.
func (s *scrubber) findEmails(text []byte) {
	for i := next(text, 0, '@'); i >= 0; i = next(text, i+1, '@') {
		if start, end, ok := emailAround(text, i); ok {
			s.replace(start, end, maskedEmail)
		}
	}
}

func isEmail(value []byte) bool {
	i := bytes.IndexByte(value, '@')
	if i < 0 {
		return false
	}
	start, end, ok := emailAround(value, i)
	return ok && start == 0 && end == len(value)
}

func emailAround(text []byte, sign int) (start, end int, ok bool) {
	inDomain := func(b byte) bool { return freetext.IsAlnum(b) || b == '.' || b == '-' || b >= utf8.RuneSelf }
	start = freetext.RunStart(text, sign, func(b byte) bool { return inDomain(b) || b == '_' || b == '+' || b == '\'' })
	start = freetext.RunEnd(text, start, func(b byte) bool { return b == '\'' || b == '.' })
	end = freetext.RunEnd(text, sign+1, inDomain)
	end = freetext.RunStart(text, end, func(b byte) bool { return b == '.' || b == '-' })

	dot := bytes.LastIndexByte(text[sign:end], '.')
	ending := text[sign+dot+1 : end]
	// lodash@4.17.21, logo@2x.png and getty@tty1.service only look like one.
	return start, end, start < sign && dot > 1 && len(ending) > 1 && !freetext.IsDigit(ending[0]) &&
		!freetext.IsAmong(ending, "png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "service", "socket", "timer", "slice")
}
