package export

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// Flag is a flag of the command line, without its dashes.
type Flag struct{ Name, Value string }

// Command returns the command line that prints a request's matches. Where holds the flags that name the store or the files.
func Command(where []Flag, r engine.Request, columns []string, zone *time.Location) (string, error) {
	words := []string{"shardlog", "query"}
	flag := func(name, value string) {
		if value != "" {
			words = append(words, "--"+name+"="+quote(value))
		}
	}
	for _, f := range where {
		flag(f.Name, f.Value)
	}
	if zone != time.Local {
		flag("tz", zone.String())
	}
	flag("instance", r.Instance)
	flag("shard", r.Shard)
	flag("since", pane.Exact(r.Since))
	flag("until", pane.Exact(r.Until))
	for _, user := range r.Users {
		flag("user", user)
	}
	if r.Level != entry.NoLevel {
		flag("level", r.Level.String())
	}
	flag("fields", strings.Join(fieldsWith(columns), ","))
	if r.OldestFirst {
		words = append(words, "--oldest-first")
	}
	if r.Query != "" {
		words = append(words, "--", quote(r.Query))
	}
	if strings.Contains(strings.Join(r.Users, "")+r.Query, "\x00") {
		return "", errors.New("a command line cannot hold the NUL character that this filter has")
	}
	return strings.Join(words, " "), nil
}

// quote makes text one word for a shell, which runs no part of it. Backslashes stay
// outside the quotes, where fish reads them as the others do, and what cannot
// be shown is spelled by its bytes, since a pasted control character would act as a key.
func quote(text string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,@+"
	if text != "" && strings.Trim(text, bare) == "" {
		return text
	}
	var word strings.Builder
	quoted := false
	setQuoted := func(want bool) {
		if quoted != want {
			word.WriteByte('\'')
			quoted = want
		}
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		character := text[:size]
		text = text[size:]
		switch {
		case r == '\'' || r == '\\':
			setQuoted(false)
			word.WriteString(`\` + character)
		case !unicode.IsPrint(r) || r == utf8.RuneError:
			setQuoted(false)
			for _, b := range []byte(character) {
				fmt.Fprintf(&word, `$'\x%02x'`, b)
			}
		default:
			setQuoted(true)
			word.WriteString(character)
		}
	}
	setQuoted(false)
	return word.String()
}
