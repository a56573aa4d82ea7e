package remote

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Scheme starts the address of a store on another host.
const Scheme = "ssh://"

// Address is a store or a file on another host.
type Address struct {
	User, Host, Port string
	Path             string // "" is the usual store there; a relative path starts at the user's home
}

// ParseStore reads ssh://[user@]host[:port][/path]. The path is taken as it stands, with no
// escapes, and one that starts with /~/ lies in the user's home.
func ParseStore(text string) (Address, error) {
	authority, path, _ := strings.Cut(strings.TrimPrefix(text, Scheme), "/")
	a, rest := cutHost(authority)
	if inHome, found := strings.CutPrefix(path, "~/"); found {
		a.Path = inHome
	} else if path != "" {
		a.Path = "/" + path
	}
	a.Port = strings.TrimPrefix(rest, ":")
	if port, err := strconv.ParseUint(a.Port, 10, 16); rest != "" && (err != nil || port == 0) || !a.isSound() {
		a.User, _, _ = strings.Cut(a.User, ":") // what follows may be a password
		return Address{}, fmt.Errorf("the store at %q is not named as ssh://[user@]host[:port][/path]", a.destination())
	}
	return a, nil
}

// ParseFile reads [user@]host:path, as scp does, and reports whether text is of that form.
func ParseFile(text string) (Address, bool) {
	beforeSlash, _, _ := strings.Cut(text, "/")
	a, rest := cutHost(beforeSlash)
	path, found := strings.CutPrefix(text[len(beforeSlash)-len(rest):], ":")
	a.Path = strings.TrimPrefix(path, "~/")
	return a, found && a.isSound() && strings.Contains(path, "/") && !strings.HasPrefix(path, "//")
}

// cutHost takes [user@]host off the start of text. An IPv6 address stands in brackets.
func cutHost(text string) (a Address, rest string) {
	if at := strings.LastIndexByte(text, '@'); at >= 0 {
		a.User, text = text[:at], text[at+1:]
	}
	if inside, after, closed := strings.Cut(text, "]"); closed && strings.HasPrefix(inside, "[") {
		a.Host = inside[1:]
		return a, after
	}
	a.Host, _, _ = strings.Cut(text, ":")
	return a, text[len(a.Host):]
}

// isSound refuses what ssh would take for an option, or pass to a shell in a ProxyCommand.
func (a Address) isSound() bool {
	plain := func(name, marks string) bool {
		return !strings.HasPrefix(name, "-") && !strings.ContainsFunc(name, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
		})
	}
	return a.Host != "" && plain(a.Host, "._-:%+") && plain(a.User, "._-@+")
}

func (a Address) destination() string {
	if a.User == "" {
		return a.Host
	}
	return a.User + "@" + a.Host
}

// Place returns the host with the port and the path, to tell apart stores on one host.
func (a Address) Place() string {
	return strings.TrimSuffix(a.destination()+":"+a.Port, ":") + ":" + cmp.Or(a.Path, "~")
}
