package capture

import (
	"strings"
	"testing"
)

func TestFindAndMatch(t *testing.T) {
	check := func(pattern, text, wantFound, wantMatched string) {
		t.Helper()
		p, err := Compile(pattern)
		if err != nil {
			t.Fatal(err)
		}
		found, _ := p.Find(nil, []byte(text))
		matched, _ := p.Match(nil, []byte(text), nil)
		var values [2][]string
		for i, span := range append(found, matched...) {
			which := min(i/max(len(found), 1), 1)
			values[which] = append(values[which], text[span.Start:span.End])
		}
		if got := strings.Join(values[0], "|"); got != wantFound {
			t.Errorf("Find: got %q, want %q", got, wantFound)
		}
		if got := strings.Join(values[1], "|"); got != wantMatched {
			t.Errorf("Match: got %q, want %q", got, wantMatched)
		}
	}
	check("for <who> from <address> ", "failed for ann from 192.0.2.1 port 22", "ann|192.0.2.1", "")
	check("<a> <_> <b>", "one   two  three four", "one|two|three four", "one|two|three four")
	check("[<a>]", "[x[1]]", "x[1", "x[1]")
	check("a<3 <<b>>", "a<3 <c>", "c", "c")
	check("<a>,<b>", ",", "|", "|")
	check("<a>;", "none", "", "")
}

func TestAPatternThatCannotWorkIsRefused(t *testing.T) {
	for _, pattern := range []string{"", "words", "<a><b>", "<a> <a>"} {
		if _, err := Compile(pattern); err == nil {
			t.Errorf("%q is accepted", pattern)
		}
	}
}
