package syntax

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/record"
)

// describe spells a record's syntax, time of day, level and fields. A role stands before its value.
func describe(r *Parsed) string {
	if r == nil {
		return "nothing"
	}
	clock := "-"
	if r.HasTime {
		clock = time.Unix(0, r.Nanos).UTC().Format("15:04:05.999")
	}
	parts := []string{r.Shape.Syntax.String(), clock, cmp.Or(r.Level.String(), "-")}
	for i, f := range r.Fields() {
		role := map[int32]string{r.Roles.Message: "MESSAGE:", r.Roles.User: "USER:", r.Roles.IP: "IP:"}[int32(i)]
		switch {
		case f.Kind == record.Text && role != "":
			parts = append(parts, fmt.Sprintf("%s%q", role, f.Value))
		case f.Kind != record.Text && int32(i) != r.Roles.Time && int32(i) != r.Roles.Level:
			parts = append(parts, fmt.Sprintf("%s%s=%q", role, f.Path, f.Value))
		}
	}
	return strings.Join(parts, " ")
}

// checkSound holds a split to its line, and to itself once it is stored and joined again.
func checkSound(t rapid.TB, r *Parsed, line string) {
	t.Helper()
	if len(r.Line) < len(line) && hasCut([]byte(line)) {
		line = string(r.Line)
	}
	joined := record.Join(r.Shape, r.Roles, func(dst []byte, slot int) []byte { return append(dst, r.Raw(slot)...) })
	if len(r.Spans) != len(r.Shape.Slots) || string(r.Line) != line || string(joined.Line) != line {
		t.Fatalf("%q reads back as %q", line, joined.Line)
	}
	for _, slot := range []int32{r.Roles.Time, r.Roles.Level, r.Roles.Message, r.Roles.User, r.Roles.IP, r.UnreadTime} {
		if slot < record.NoSlot || int(slot) >= len(r.Spans) {
			t.Fatalf("%q has the roles %v", line, r.Roles)
		}
	}
	for _, gap := range r.Shape.Gaps {
		if strings.Contains(gap, "\n") && r.Shape.Syntax != record.Object && r.Shape.Syntax != record.Console && r.Shape.Syntax != record.General && r.Continuation() == nil && !r.Shape.JSON {
			t.Fatalf("%q has further lines in the gap %q", line, gap)
		}
	}
}

type example struct{ line, want string }

// examples reads testdata/text.txt, in which each record is followed by its description.
func examples(t testing.TB) (all []example) {
	text, err := os.ReadFile("testdata/text.txt")
	if err != nil {
		t.Fatal(err)
	}
	visible := strings.NewReplacer("⏎", "\n", "␛", "\x1b", "→", "\t")
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSuffix(line, "\n")
		if want, ok := strings.CutPrefix(line, "\t"); ok {
			all[len(all)-1].want = want
		} else if line != "" && !strings.HasPrefix(line, "# ") {
			all = append(all, example{line: visible.Replace(line)})
		}
	}
	return all
}

func TestExamplesOfEachSyntax(t *testing.T) {
	p := NewParser(Options{Zone: time.UTC})
	for _, e := range examples(t) {
		r, err := p.Parse([]byte(e.line))
		if got := describe(r); err != nil || got != e.want {
			t.Fatalf("%q: %v\ngot  %s\nwant %s", e.line, err, got, e.want)
		}
		checkSound(t, r, e.line)
	}
}

func TestOptionsChooseTheSyntax(t *testing.T) {
	check := func(o Options, line, want string) {
		t.Helper()
		o.Zone = time.UTC
		if r, err := NewParser(o).Parse([]byte(line)); o.Check() != nil || err != nil || describe(r) != want {
			t.Errorf("got %s, %v\nwant %s", describe(r), err, want)
		}
	}
	const line = "2026-02-10T08:00:00+00:00 gate1 cart: user=ann"
	check(Options{Syntax: "syslog"}, line, `syslog 08:00:00 - host="gate1" app="cart" MESSAGE:"user=ann" USER:user="ann"`)
	check(Options{Syntax: "text"}, line, `text 08:00:00 - MESSAGE:"gate1 cart: user=ann" USER:user="ann"`)
	check(Options{Syntax: "json"}, line, `plain 08:00:00 - MESSAGE:"`+line+`"`)
	check(Options{Syntax: "plain"}, `{"a":1}`, `plain - - MESSAGE:"{\"a\":1}"`)
	check(Options{Names: Names{User: "who"}}, "2026-02-10 08:00:00 INFO paid who=bob user=ann", `text 08:00:00 info MESSAGE:"paid who=bob user=ann" USER:who="bob" user="ann"`)

	layout := Options{Pattern: "<app> | <_> <level> <message>"}
	check(layout, "cart | 17 warn low stock sku=7", `pattern - warn app="cart" MESSAGE:message="low stock sku=7" sku="7"`)
	check(layout, "2026-02-10T08:00:00Z stdout F cart | 17 warn low", `pattern 08:00:00 warn app="cart" MESSAGE:message="low"`)
	check(layout, "a=1 b=2", `logfmt - - a="1" b="2"`)

	for _, o := range []Options{{Syntax: "xml"}, {Pattern: "no field"}, {Pattern: "<a><b>"}, {Pattern: "<a> <a>"}} {
		if o.Check() == nil {
			t.Errorf("%+v is accepted", o)
		}
	}
}

func TestACutLineBecomesOneLine(t *testing.T) {
	check := func(want string, lines ...string) {
		t.Helper()
		if r, _ := NewParser(Options{}).Parse([]byte(strings.Join(lines, "\n"))); string(r.Line) != want {
			t.Errorf("got  %s\nwant %s", r.Line, want)
		}
	}
	const first, second = "2026-02-10T08:00:01Z stdout ", "2026-02-10T08:00:02Z stdout "
	check(first+"F ab c\n"+second+"P de", first+"P a", second+"P b", second+"F  c", second+"P d", second+"P e")
	docker := func(text string) string { return `{"log":"` + text + `","stream":"stdout"}` }
	check(docker(`a\\nb\n`), docker(`a\\n`), docker(`b\n`))
	check(docker("a")+"\n"+docker("  b"), docker("a"), docker("  b"))
}

func TestGapsHoldNothingThatVaries(t *testing.T) {
	p := NewParser(Options{})
	for _, e := range examples(t) {
		first, _ := p.Parse([]byte(e.line))
		shape := first.Shape
		if second, _ := p.Parse([]byte(strings.ReplaceAll(e.line, "7", "9"))); !shape.Reordered() && !slices.Equal(second.Shape.Gaps, shape.Gaps) {
			t.Errorf("%q has a number in its gaps %q", e.line, shape.Gaps)
		}
	}
}

// fuzzParser checks that any text reads back, and that a parser's past has no effect on its split.
func fuzzParser(f *testing.F, o Options) {
	o.Zone = time.UTC
	for _, e := range examples(f) {
		f.Add(e.line)
	}
	used := NewParser(o)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := used.Parse([]byte(text))
		if err != nil {
			return
		}
		checkSound(t, r, text)
		if fresh, _ := NewParser(o).Parse([]byte(text)); describe(fresh) != describe(r) {
			t.Fatalf("%q is %s at first, and later %s", text, describe(fresh), describe(r))
		}
	})
}

func FuzzAnySyntax(f *testing.F) { fuzzParser(f, Options{}) }
func FuzzLogfmt(f *testing.F)    { fuzzParser(f, Options{Syntax: "logfmt"}) }
func FuzzSyslog(f *testing.F)    { fuzzParser(f, Options{Syntax: "syslog"}) }
func FuzzAccess(f *testing.F)    { fuzzParser(f, Options{Syntax: "access"}) }
func FuzzKlog(f *testing.F)      { fuzzParser(f, Options{Syntax: "klog"}) }
func FuzzText(f *testing.F)      { fuzzParser(f, Options{Syntax: "text"}) }
func FuzzPattern(f *testing.F)   { fuzzParser(f, Options{Pattern: "<time> <_> [<level>] <message> "}) }

func FuzzTable(f *testing.F) {
	f.Add("time,message", `2026-02-10,"a ""b""`+"\n"+`c",more`)
	f.Add("a;b", `"open;`)
	p := NewParser(Options{})
	f.Fuzz(func(t *testing.T, header, row string) {
		table, _ := ReadHeader([]byte(header))
		r, err := p.ParseRow(table, []byte(row))
		if err != nil {
			t.Fatal(err)
		}
		checkSound(t, r, row)
	})
}
