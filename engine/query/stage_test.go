package query

import (
	"errors"
	"strings"
	"testing"
)

func TestPipelinesPrintBack(t *testing.T) {
	check := func(text, want string) {
		t.Helper()
		for _, text := range []string{text, want} {
			if got, err := ParsePipeline(text); err != nil || got.String() != want {
				t.Errorf("%s prints as %v, %v; want %s", text, got, err, want)
			}
		}
	}
	check(`a|b "c | d" e| |f`, `a|b "c | d" e| |f`)
	check("|  stats count() , p99.9( ms ) as slow by  msg,5m , pattern", "| stats count, p99.9(ms) as slow by msg, 5min, pattern")
	check(`x | stats sum("a b") by "k/v", .pattern, .level | sort -sum("a b"), "k/v" | head 3`,
		`x | stats sum("a b") by "k/v", .pattern, .level | sort -"sum(\"a b\")", "k/v" | head 3`)
	check("| stats p95(ms) by level | where p95(ms):>1s level:error", `| stats p95(ms) by level | where "p95(ms)":>1s level:error`)
	check("| stats avg(ms), median(ms) by a | sort avg(ms) desc, a asc", `| stats mean(ms) as "avg(ms)", p50(ms) as "median(ms)" by a | sort -"avg(ms)", a`)
	check(`call(a | extract ~"(?P<n>\d)" from .msg | sort time, -.time`, `"call(a" | extract ~"(?P<n>\d)" from .msg | sort time, -.time`)
}

func TestErrorsInStagesPointAtTheirColumn(t *testing.T) {
	check := func(before, from, problem string) {
		t.Helper()
		_, err := ParsePipeline(before + from)
		if got, ok := errors.AsType[*SyntaxError](err); !ok || got.Column != len(before)+1 || !strings.Contains(got.Problem, problem) {
			t.Errorf("%s%s: %v, want column %d: %s", before, from, err, len(before)+1, problem)
		}
	}
	check("error | ", "timeout", "write OR")
	check("a |", "", "a stage should follow")
	check("(a ", "| b)", "inside parentheses")
	check("| stats ", "average(ms)", "mean")
	check("| stats ", "p101(ms)", "p100")
	check("| stats sum", " ms", "in parentheses")
	check("| stats count(", "ms)", "field:*")
	check("| stats count by a ", "b", "commas")
	check("| stats count by ", "5x", "not a duration")
	check("| stats count by a, ", "a", "two columns")
	check("| stats count by a | sort -", "cuont", "they have a, count")
	check("| stats count | where ", "ms:>1", "no such column")
	check("| stats count | ", `extract "<a>"`, "before stats")
	check("| extract ", `"no field"`, "no field")
	check("| extract ~", `"(\d+)"`, "no field")
	check("| extract ", "<a>", "in quotes")
	check("| head ", "0", "1 or more")
	check("| sort", "", "missing")
	check("| where", "", "missing")
	if _, err := Parse("a | head 1"); err == nil || !strings.Contains(err.Error(), "column 3: only") {
		t.Errorf("a filter with a stage: %v", err)
	}
}

func TestHintsAtOtherLanguages(t *testing.T) {
	for text, want := range map[string]string{
		"error|timeout": "error OR timeout", "code:a|b": "code:(a OR b)", "http.status:5xx": "http.status:5*", "4XX": "status:4*",
		"error|stats count": "a space on each side", `"a|b" f:"5xx" f:~a|b`: "",
	} {
		if got := mustParse(t, text).Hint(); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("the hint for %s is %q, want %q", text, got, want)
		}
	}
}

func TestATermGoesWhereItsFieldExists(t *testing.T) {
	f := Filter{Query: `a OR b | extract "<who> " | head 1`}.And(Equals(Field{Path: "who"}, "ann")).And(Phrase("x y"))
	if want := `(a OR b) "x y" | extract "<who> " | where who:(ann) | head 1`; f.Query != want {
		t.Errorf("got %s, want %s", f.Query, want)
	}
}

// FuzzPrint holds that what is parsed prints as text which parses, and prints the same again.
func FuzzPrint(f *testing.F) {
	for _, text := range []string{
		`a -"b c"*"d" OR f!=x(`, `msg:(a* b) msg=*a* ip:::1 level:>fatal`, `p:~a"b | stats uniq(x) as "y z" by 1d, "é/" | where "y z">1`, `| extract "<a> <_>" | sort -a`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pipeline, err := ParsePipeline(text)
		if err != nil || len(text) > 100 {
			return
		}
		printed := pipeline.String()
		if again, err := ParsePipeline(printed); err != nil || again.String() != printed {
			t.Errorf("%q prints as %q, and that as %q, %v", text, printed, again, err)
		}
	})
}
