package export

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestAShellReadsAQuotedWordBack(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("needs bash")
	}
	pieces := rapid.SampledFrom([]string{
		"a", "7", " ", "'", `"`, `\`, "$HOME", "$(echo)", "`echo`", ";", "!", "*", "~", "#", "=", "{a,b}",
		"\n", "\t", "\x1b[201~", "\x03", "\xff", "é", "東", "\u202e",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "")
		word := quote(text)
		if strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%q cannot be pasted", word)
		}
		got, err := exec.Command(bash, "-c", "printf '<%s>' "+word).Output()
		if err != nil || string(got) != "<"+text+">" {
			t.Fatalf("%s gave %q, %v; want %q", word, got, err, text)
		}
	})
}
