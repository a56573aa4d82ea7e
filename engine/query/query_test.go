package query

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/entry"
)

func mustParse(t rapid.TB, text string) *Node {
	t.Helper()
	node, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return node
}

// describe spells a tree out.
func describe(n *Node) string {
	if n.Op != Match {
		parts := []string{[...]string{And: "and", Or: "or", Not: "not"}[n.Op]}
		for _, child := range n.Children {
			parts = append(parts, describe(child))
		}
		return "(" + strings.Join(parts, " ") + ")"
	}
	switch name, t := n.Field.String(), n.Test; t.kind {
	case Exact:
		return fmt.Sprintf("%s=%v", name, t.texts)
	case Wildcard:
		return name + "[" + strings.Join(t.folded, "|") + "]"
	case Comparison:
		return name + t.order.String() + t.texts[0]
	case Network:
		return name + " in " + t.prefix.String()
	case Regex:
		return name + "~" + t.regex.String()
	default:
		return name + "?"
	}
}

func TestParse(t *testing.T) {
	check := func(text, want string) {
		t.Helper()
		if got := describe(mustParse(t, text)); got != want {
			t.Errorf("Parse(%q) = %s, want %s", text, got, want)
		}
	}
	check(" ", "(and)")
	check("*", "(and)")
	check(`Time*Out "a * B"`, "(and [|time|out|] [|a * b|])")
	check("a b OR c AND d", "(or (and [|a|] [|b|]) (and [|c|] [|d|]))")
	check("a or ORDER", "(and [|a|] [|or|] [|order|])")
	check("-a NOT(b OR c) -(d)", "(and (not [|a|]) (not (or [|b|] [|c|])) (not [|d|]))")
	check("a.b:X a=1 a==2 a!=3", "(and a.b=[X] a=[1] a=[2] (not a=[3]))")
	check(`p:/API/* p:"/a/*" p:*`, "(and p[/api/|] p=[/a/*] p?)")
	check(`n:>=2 n<-1 n:>"3" n=<=4`, "(and n>=2 n<-1 n>3 n<=4)")
	check("s:(b OR a OR c* OR b)", "(or s=[a b] s[c|])")
	check("s:b OR t:c OR s:a", "(or s=[a b] t=[c])")
	check("s!=(a OR b) n:(>1 AND NOT 5)", "(and (not s=[a b]) (and n>1 (not n=[5])))")
	check("msg:A message=A message:a*b message=a*b", "(and message[|a|] message=[A] message[|a|b|] message[a|b])")
	check("message:(a b)", "(and message[|a|] message[|b|])")
	check("level:>=warn level:WARNING level<info", "(and level=[error fatal warn] level=[warn] level=[debug trace])")
	check("level:*R level:~^d level:>fatal", "(and level=[error] level=[debug] level=[])")
	check(`.level:30 "user":x`, "(and .level=[30] .user=[x])")
	check(`"a b/c":x "status": 500 @t:1 größe:2`, `(and "a b/c"=[x] status=[500] @t=[1] größe=[2])`)
	check("ip:10.2.0.0/16 ip:::1 ip:fe80::/10", "(and ip in 10.2.0.0/16 ip=[::1] ip in fe80::/10)")
	check(`p:~"^\d \"" (p:~^(a|b)$)`, `(and p~^\d \" p~^(a|b)$)`)
	check(`f:"a\"\\\n\u00e9\d"`, "f=[a\"\\\né\\d]")
	check("url:https://example.com/a?b=c at:08:15:02", "(and url=[https://example.com/a?b=c] at=[08:15:02])")
	check("(call(a, b) OR c)", "(or (and [|call(a,|] [|b)|]) [|c|])")
}

func TestPastedTextIsSearchedFor(t *testing.T) {
	for _, text := range []string{
		"https://example.com:8443/a?b=c&d=(e)#f", "08:15:02", "2026-03-01T08:15:02.123+02:00",
		"ca55e534-9356-4eea-a416-9675f25dcf7d", "ann+tag@example.com", "git@example.com:a/b.git",
		"2001:db8::1", "fe80::1%eth0", "::1", "[::1]:80", "fd00:1::/64", "10.0.0.1:8080", "aa:bb:cc:00:11:22",
		"Error: boom", "-5", "-0.25", "--verbose", "a -> b", "a - b", "/var/log/app.log", "worker/run.go:91",
		`C:\Users\ann`, "foo(bar)", "foo(a, b)", "std::vector", "List<String>", "dGVzdA==", "it's", `5"`, "x = 1",
	} {
		words := 0
		mustParse(t, text).walk(true, func(leaf *Node, positive bool) {
			words++
			if !positive || leaf.Field.Role != AnyValue || !leaf.Test.Match([]byte("<"+text+">")) {
				t.Errorf("%q is read as %s", text, describe(mustParse(t, text)))
			}
		})
		if want := len(strings.Fields(text)); words != want {
			t.Errorf("%q gives %d terms, want %d", text, words, want)
		}
	}
}

func TestErrorsPointAtTheirColumn(t *testing.T) {
	check := func(text string, column int, problem string) {
		t.Helper()
		_, err := Parse(text)
		got, ok := errors.AsType[*SyntaxError](err)
		if !ok || got.Column != column || !strings.Contains(got.Problem, problem) {
			t.Errorf("Parse(%.40q): %v, want column %d: %s", text, err, column, problem)
		}
	}
	check("a (s:1", 3, "never closed")
	check(`größe "x`, 7, "never closed")
	check("a b)", 4, "closes nothing")
	check("a OR", 5, "missing")
	check("OR a", 1, "each side")
	check("()", 2, "missing")
	check("NOT", 4, "missing")
	check("n:>", 4, "missing")
	check("n:>=10kB", 5, "plain number")
	check("level:loud", 7, ".level")
	check("ip:10.0.0.0/33", 4, "not a network")
	check(`p:~"[a"`, 4, "missing closing ]")
	check("s:(a, b)", 7, "OR or AND")
	check(`"a b"*c`, 7, "all of it")
	check(`f:"a"b`, 6, "space must follow")
	check(`"":a`, 1, "empty")
	check(strings.Repeat("(", MaxDepth+1)+"a", MaxDepth+2, "nests")
	check(strings.Repeat("a ", MaxBytes), 1, "limit")
	mustParse(t, strings.Repeat("(", MaxDepth)+"a"+strings.Repeat(")", MaxDepth))
}

func TestMatch(t *testing.T) {
	check := func(test *Test, passing, failing []string) {
		t.Helper()
		for i, value := range slices.Concat(passing, failing) {
			if got := test.Match([]byte(value)); got != (i < len(passing)) {
				t.Errorf("Match(%q) = %v", value, got)
			}
			checkShortcuts(t, test, []byte(value))
		}
	}
	of := func(text string) *Test { return mustParse(t, text).Test }
	type values = []string

	check(of("größe"), values{"GRÖßE", "x Größe y"}, values{"grosse", ""})
	check(of("STRASSE"), values{"Straße", "STRAẞE", "ſtraſſe"}, values{"strase"})
	check(of("ΟΔΟΣ"), values{"οδος", "οδοσ"}, values{"οδο"})
	check(of("f:>200ms"), values{"250ms", "1.5s", "1m30s", "201"}, values{"900µs", "0.2s", "-1s", "5 s", "ms", "1d"})
	check(of("ok"), values{"O\u212a", "\xffOK"}, values{"o k"})
	check(of("f:ab*ba"), values{"abba", "AB-BA"}, values{"aba", "xabba", "abbax"})
	check(of("f:Ab"), values{"Ab"}, values{"ab", "Abc"})
	check(of("f:>=500"), values{"500", "5e2", "0503", "+501.5"}, values{"499.9", "n/a", "", "0x500", "Inf", "1e999", "6_00", " 600"})
	check(of("f:>9007199254740992"), values{"9007199254740993", "1e16"}, values{"9007199254740992"})
	check(of("f:<-9007199254740992"), values{"-9007199254740993"}, values{"-9007199254740992", "9007199254740993"})
	check(of("f:10.2.0.0/16"), values{"10.2.3.4", "10.2.3.4:80", "::ffff:10.2.0.1", "10.2.0.0/16"}, values{"10.3.0.1", "10.2", ""})
	check(of("ip:10.2.3.4"), values{"10.2.3.4", "::ffff:10.2.3.4"}, values{"10.2.3.40"})
	check(of("ip:::ffff:10.2.3.4"), values{"10.2.3.4", "::ffff:10.2.3.4"}, values{"::10.2.3.4"})
	check(of("ip:2001:DB8:0::7"), values{"2001:db8::7", "2001:DB8:0::7"}, values{"2001:db8::70"})
	check(of("f:fe80::/10"), values{"FE80::1", "fe80::1%eth0", "[fe80::1]:80"}, values{"::1", "10.2.3.4"})
	check(of(`f:~"(?i)disk (full)+x?"`), values{"di\u017fk FULL"}, values{"disk"})
	check(of(`f:~"a(bcd){0,2}|e"`), values{"a", "e"}, values{"A"})
	check(of(`f:~~"Took 5 ms"`), values{"Took 1.5 ms", "Took <*> ms"}, values{"took 5 ms", "Took no ms", "Took 5 ms!"})
	check(Users().Test, nil, values{"", "a"})
	check(AtLeast(entry.Error).Test, values{"error", "fatal"}, values{"warn", ""})
}

// checkShortcuts holds Exact, Needle and Interval to what Match says.
func checkShortcuts(t rapid.TB, test *Test, value []byte) {
	t.Helper()
	matched := test.Match(value)
	if exact := test.Exact(); exact != nil && slices.Contains(exact, string(value)) != matched {
		t.Errorf("Exact() = %q, but Match(%q) = %v", exact, value, matched)
	}
	needle, sufficient := test.Needle()
	if holds := strings.Contains(fold(string(value)), needle); matched && !holds || sufficient && holds != matched {
		t.Errorf("Needle() = %q, %v, but Match(%q) = %v", needle, sufficient, value, matched)
	}
	least, most := test.Interval()
	if n, ok := Number(value); test.Numeric() && ok && max(n, -n) < 1<<53 && (least <= n && n <= most) != matched {
		t.Errorf("the interval, for %v, differs from Match(%q) = %v", n, value, matched)
	}
}

func TestNeedles(t *testing.T) {
	for text, want := range map[string]string{
		"TimeOut": "timeout true", "f:a*Long*b": "long false", `f:~"^/v[12]/Carts"`: "/carts false", `f:~"a|bc"`: " false",
	} {
		if needle, sufficient := mustParse(t, text).Test.Needle(); fmt.Sprint(needle, " ", sufficient) != want {
			t.Errorf("the needle of %s is %q, %v; want %s", text, needle, sufficient, want)
		}
	}
}

func TestMatchDoesNotAllocate(t *testing.T) {
	values := [][]byte{[]byte("10.2.3.4:80"), []byte("1.5e3"), []byte("Größe " + strings.Repeat("X", 2000))}
	for _, text := range []string{"word", "f:a*b", "f:(a OR b)", "f:>5", "f:10.0.0.0/8"} {
		test := mustParse(t, text).Test
		for _, value := range values {
			if n := testing.AllocsPerRun(100, func() { test.Match(value) }); n > 0 {
				t.Errorf("%s allocates %v times on %.20q", text, n, value)
			}
		}
	}
}

func TestNumberAgreesWithStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[-+]?[0-9]{0,18}\.?[0-9]{0,9}([eE.][-+]?[0-9]{0,3})?`).Draw(t, "text")
		want, err := strconv.ParseFloat(text, 64)
		if got, ok := Number([]byte(text)); ok != (err == nil) || ok && got != want {
			t.Fatalf("Number(%q) = %v, %v; want %v, %v", text, got, ok, want, err)
		}
	})
}

func TestHighlights(t *testing.T) {
	check := func(query, text string, want ...string) {
		t.Helper()
		var got []string
		for _, r := range mustParse(t, query).Highlights(text) {
			got = append(got, text[r[0]:r[1]])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s marks %q in %q, want %q", query, got, text, want)
		}
	}
	check("out -up", "Up: OUT and out", "OUT", "out")
	check("time meo NOT NOT up", "up TIMEOUT", "up", "TIMEO")
	check("ok", "İ\xff O\u212a!", "O\u212a")
	check(`message:~"\d+" status:5`, "5 of 12", "5", "12")
	check("user:ann level:info", "ann", "ann")
	check("main.go:91", "at Main.go:91", "Main.go:91")
	check("a*z", "a b")
}

func TestDescriptions(t *testing.T) {
	node := mustParse(t, `ann (a:x OR .user:>1) -a:* user:(ann OR bob) "b c":~ann`)
	if got, want := node.Masked(), `? (?:? OR ?:>?) NOT ?:* user:? ?:~?`; got != want {
		t.Errorf("Masked() = %s, want %s", got, want)
	}
	if got, want := node.Paths(), []string{"a", "user", "b c"}; !slices.Equal(got, want) {
		t.Errorf("Paths() = %q, want %q", got, want)
	}
	for text, want := range map[string]bool{
		`""`: true, `NOT f:""`: true, "a user:": true, "f!=": true, "*": true, `f:(a OR "")`: true, `f:~""`: true,
		"": false, "f:*": false, `"Error:"`: false, "a f:b": false,
	} {
		if got := mustParse(t, text).HasEmptyValue(); got != want {
			t.Errorf("HasEmptyValue(%s) = %v", text, got)
		}
	}
}

func TestNamedUsers(t *testing.T) {
	for text, want := range map[string]string{
		"": "[] false", "user:a": "[a] true", "user:(b OR a) x": "[a b] true", "user:a OR x": "[a] false",
		"(user:a x) OR (user:b y)": "[a b] true", "user:a (user:b OR x)": "[a b] true",
		"NOT user:a": "[] false", "user:a*": "[] false", ".user:a": "[] false",
	} {
		if ids, only := mustParse(t, text).NamedUsers(); fmt.Sprint(ids, only) != want {
			t.Errorf("NamedUsers(%s) = %v %v, want %s", text, ids, only, want)
		}
	}
}

func TestReplaceUsers(t *testing.T) {
	for text, want := range map[string]string{
		`user:ann ann owner:ann user:anna`:           `user:X ann owner:ann user:anna`,
		`-user:("a b" OR bob OR "\x61nn") user!=ann`: `-user:(X OR bob OR X) user!=X`,
		`(user:ann`: `(user:ann`,
	} {
		if got := ReplaceUsers(text, []string{"ann", "a b"}, "X"); got != want {
			t.Errorf("ReplaceUsers(%s) = %s, want %s", text, got, want)
		}
	}
}

func TestDoubtsSyntaxThatIsReadAsText(t *testing.T) {
	for text, want := range map[string]string{
		"NOT took>250kB": "plain numbers", "ts>=2026-02-01": "--since", "took > 250": "no spaces", "took >250": "no spaces",
		"level: error": "no spaces", "a = b": "no spaces", "a or b": "operators", "a && b": "operators",
		`a "or" "b>c"`: "", "took>250 order ::1 https://a/?b=c": "",
	} {
		if got := mustParse(t, text).Doubt(); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("Doubt(%s) = %q, want %q", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		`a "b c" OR -d`, "f:(a* OR >=5)", `p:~"(?i)^/v[12]/s"`, "ip:10.0.0.0/8", "level:>=warn", `"k\"":"\x00é"`, "f(a, b)", "m:~~a<*>",
	} {
		f.Add(text, "A \u212a\xff 10.0.0.1")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		if got, want := fold(fold(value)), fold(value); got != want {
			t.Errorf("folding %q twice gives %q, and once %q", value, got, want)
		}
		node, err := Parse(text)
		if err != nil {
			if problem, ok := errors.AsType[*SyntaxError](err); !ok || problem.Column < 1 || problem.Column > len(text)+1 {
				t.Fatalf("Parse(%q): %v", text, err)
			}
			return
		}
		node.Masked()
		node.walk(true, func(leaf *Node, _ bool) { checkShortcuts(t, leaf.Test, []byte(value)) })
		end := -1
		for _, r := range node.Highlights(value) {
			if r[0] <= end || r[1] <= r[0] || r[1] > len(value) {
				t.Fatalf("%q marks %v in %q", text, r, value)
			}
			end = r[1]
		}
	})
}

// FuzzTerm holds that any key and any value can be written into a query.
func FuzzTerm(f *testing.F) {
	for _, path := range []string{"a.b", "level", "msg", ".x", "a b", "OR", "-a", "9", `"`, "fe80", "c", "\xff"} {
		for _, value := range []string{"", "a", "*", "-1", ">5", "//x", ":1", "10.0.0.0/8", "a\n\"\\", "(a)", "\xff", "OR"} {
			f.Add(path, value)
		}
	}
	f.Fuzz(func(t *testing.T, path, value string) {
		if path == "" || len(path)+len(value) > MaxBytes/8 {
			t.Skip()
		}
		field := Field{Path: path}
		term := Term(field.String(), value)
		node := mustParse(t, "(NOT "+term+")").Children[0]
		if node.Op != Match || node.Field != field || !slices.Equal(node.Test.Exact(), []string{value}) {
			t.Fatalf("%s is read as %s", term, describe(node))
		}
	})
}

func BenchmarkWord(b *testing.B) {
	test := mustParse(b, "timeout").Test
	value := []byte("Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15")
	b.SetBytes(int64(len(value)))
	for b.Loop() {
		test.Match(value)
	}
}
