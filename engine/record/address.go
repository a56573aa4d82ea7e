package record

import "bytes"

// Address returns the client's address within a value: without a port, brackets, a host name
// before a slash, or the proxies that follow it in a list.
func Address(value []byte) []byte {
	if comma := bytes.IndexByte(value, ','); comma >= 0 {
		value = value[:comma]
	}
	value = bytes.TrimSpace(value)
	// Java writes "host/192.0.2.1:80", and PostgreSQL "192.0.2.1/32".
	if host, rest, found := bytes.Cut(value, []byte("/")); found {
		if value = host; bytes.ContainsAny(rest, ".:") {
			value = rest
		}
	}
	if len(value) > 0 && value[0] == '[' {
		value, _, _ = bytes.Cut(value[1:], []byte("]"))
		return value
	}
	// One colon, or a colon after a dot, starts a port. IPv6 has several, and its dots come last.
	if colon := bytes.LastIndexByte(value, ':'); colon >= 0 {
		if host := value[:colon]; bytes.IndexByte(host, ':') < 0 || bytes.IndexByte(host, '.') >= 0 {
			return host
		}
	}
	return value
}

// LooksLikeAddress tells an IP address from "-", a host's name or a MAC address. It does not validate it.
func LooksLikeAddress(value []byte) bool {
	if isDotted(value) {
		return true
	}
	address, _, _ := bytes.Cut(Address(value), []byte("%"))
	for _, b := range address {
		if !isDigit(b) && !isHexLetter(b) && b != ':' && b != '.' {
			return false
		}
	}
	return isDotted(address) || bytes.Contains(address, []byte("::")) || bytes.Count(address, []byte(":")) >= 6
}

func isDotted(address []byte) bool {
	dots := 0
	for _, b := range address {
		if b == '.' {
			dots++
		} else if !isDigit(b) {
			return false
		}
	}
	return dots == 3
}
