package engine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
)

func readAll(t rapid.TB, store *engine.Store, text string) (entries []entry.Entry) {
	t.Helper()
	for e, err := range store.Entries(context.Background(), engine.Request{Filter: engine.Filter{Query: text}}) {
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		entries = append(entries, e)
	}
	return entries
}

func idsOf(entries []entry.Entry) (ids []uint64) {
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	return ids
}

// trickyLines hold as text what others hold as fields.
func trickyLines() []string {
	return []string{
		`{"level":"error","msg":"failed in main.go:91 with code=7","userId":"ann"}`,
		`{"level":"info","msg":"call(a, b) took 250ms","code":7,"took":"250ms","ip":"10.0.0.1"}`,
		`{"level":"warn","msg":"code:77 | OR NOT","code":"77","tags":["a","b c"],"f":"call(a,"}`,
		`{"msg":"Straße \"quoted\" f=call(a, b)","main.go":91,"code":null,"userId":"bob"}`,
		`{"msg":"","code":{"inner":7},"took":1.5e3,"tags":[]}`,
		`time=2026-02-10T08:00:00Z level=info msg="cache miss" code=7 user=ann`,
		`Feb 10 08:00:00 web1 sshd[25]: error: main.go:91 code:7`,
		`a plain line -5 --verbose a*b`,
	}
}

func drawQuery(t *rapid.T, depth int) string {
	switch form := rapid.IntRange(0, 8).Draw(t, "form"); {
	case depth > 0 && form < 4:
		return fmt.Sprintf([]string{"%s %s", "%s OR %s", "(%s OR %s)", "NOT (%s %s)"}[form], drawQuery(t, depth-1), drawQuery(t, depth-1))
	case depth > 0 && form == 4:
		return rapid.SampledFrom([]string{"-", "NOT "}).Draw(t, "not") + drawQuery(t, depth-1)
	}
	value := rapid.SampledFrom([]string{
		"7", "77", "91", "ann", "a", "call(a,", "b)", "7*", "*", "a*(*", `"b c"`, `"7"`, `"call("*", "*`, "null", "-5", "STRASSE", "error",
		">7", "<=250ms", "10.0.0.0/8", "10.0.0.1", `~"^7"`, `~a"|7`, `~~"cache miss"`, "(7 OR 77)", "(a AND NOT ann)", `"OR"`, `"|"`, "a|b", `""`,
	}).Draw(t, "value")
	if rapid.IntRange(0, 3).Draw(t, "word") == 0 {
		return value
	}
	return rapid.SampledFrom([]string{"code", `"code"`, "main.go", "f", "took", "tags", "user", "ip", "msg", "level", ".level", "absent"}).Draw(t, "field") +
		rapid.SampledFrom([]string{":", ":", "=", "!="}).Draw(t, "op") + value
}

func TestAQueryMeansTheSamePrintedAndOnPlainEntries(t *testing.T) {
	t.Parallel()
	store, _ := enginetest.StoreOf(t, engine.Options{}, trickyLines())
	all := readAll(t, store, "")
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			text := drawQuery(t, 2)
			tree, err := query.Parse(text)
			if err != nil {
				continue
			}
			want := idsOf(readAll(t, store, text))
			printed := tree.String()
			if again, err := query.Parse(printed); err != nil || again.String() != printed || again.HasEmptyValue() != tree.HasEmptyValue() {
				t.Fatalf("%s prints as %s, and that as %s, %v", text, printed, again, err)
			}
			if got := idsOf(readAll(t, store, printed)); !slices.Equal(got, want) {
				t.Fatalf("%s finds %v, and printed as %s finds %v", text, want, printed, got)
			}
			// Taken alone, an entry has no others to change what the query means.
			var alone []entry.Entry
			for _, e := range all {
				kept, err := engine.Keep(engine.Filter{Query: text}, []entry.Entry{e})
				if alone = append(alone, kept...); err != nil {
					t.Fatal(err)
				}
			}
			if got := idsOf(alone); !slices.Equal(got, want) {
				t.Fatalf("%s finds %v in the store, and %v one by one", text, want, got)
			}
		}
	})
}

func TestCountEntriesAndDeleteAgree(t *testing.T) {
	t.Parallel()
	var store *engine.Store
	rapid.Check(t, func(rt *rapid.T) {
		if store == nil {
			store, _ = enginetest.StoreOf(t, engine.Options{}, trickyLines())
		}
		f := engine.Filter{Query: drawQuery(rt, 1)}
		if err := engine.CheckDestructive(t.Context(), store, f); err != nil {
			if _, deleteErr := store.Delete(t.Context(), f); !errors.Is(err, engine.ErrInvalid) || !errors.Is(deleteErr, engine.ErrInvalid) {
				store = nil
				rt.Fatalf("%s is refused with %v, and its delete with %v", f.Query, err, deleteErr)
			}
			return
		}
		used := store
		store = nil
		words, longer, err := engine.SpareLongerWords(t.Context(), used, f)
		if err != nil {
			rt.Fatal(err)
		}
		if longer.Count > 0 {
			if _, err := used.Delete(t.Context(), f); !errors.Is(err, engine.ErrInvalid) {
				rt.Fatalf("%s would take longer words, and its delete gives %v", f.Query, err)
			}
			f = words
		}
		shown, spared := readAll(rt, used, f.Query), idsOf(readAll(rt, used, ""))
		spared = slices.DeleteFunc(spared, func(id uint64) bool { return slices.Contains(idsOf(shown), id) })
		count, countErr := used.Count(t.Context(), f)
		receipt, err := used.Delete(t.Context(), f)
		if err != nil || countErr != nil || count != int64(len(shown)) || receipt.Deleted != count || !slices.Equal(idsOf(readAll(rt, used, "")), spared) {
			rt.Fatalf("%s shows %d, counts %d and deletes %d: %v, %v", f.Query, len(shown), count, receipt.Deleted, countErr, err)
		}
	})
}

func TestAmbiguousQueriesDoNotDestroy(t *testing.T) {
	store, _ := enginetest.StoreOf(t, engine.Options{}, []string{`{"msg":"in main.go:91 with status:5000"}`, `{"status":500,"code":1}`})
	for text, want := range map[string]string{
		"NOT main.go:91": `"main.go:91"`, "status:500": "status:(500)", "NOT status:500": "as text", "code:1 | head 1": "no stages",
		"code:": "empty value", "a or b": "operators", "NOT cdoe:>1": `did you mean "code"`,
		"code:1": "", "status:(500)": "", `"main.go:91"`: "",
	} {
		err := engine.CheckDestructive(t.Context(), store, engine.Filter{Query: text})
		if want == "" && err != nil || want != "" && (!errors.Is(err, engine.ErrInvalid) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: %v; want %q", text, err, want)
		}
	}
}

func textLog(count int) (lines []string) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range count {
		n := random.IntN(40)
		lines = append(lines, pick(
			fmt.Sprintf(`10.0.0.%d - %s [10/Feb/2026:08:00:%02d +0000] "%s /a/%d HTTP/1.1" %s %d "-" "Agent \"%d\" (X; Y)"`, n, pick("-", "ann"), n, pick("GET", "PUT"), n, pick("200", "500"), n*7, n),
			fmt.Sprintf(`time=2026-02-10T08:00:%02dZ level=%s msg="said \"hi\"\nto Größe %d" user=%s empty= n=%d`, n, pick("info", "error"), n, pick("ann", "anna", `"a b"`), n),
			fmt.Sprintf(`Feb 10 08:00:%02d web%d sshd[%d]: %s: a a a  a user=ann`, n, n%3, n, pick("error", "Accepted")),
			fmt.Sprintf("2026-02-10 08:00:%02d,506 ERROR [exec-%d] com.example.Service - failed\tat Main.run(Main.java:%d)", n, n, n),
			fmt.Sprintf(`I0210 08:00:%02d.000000    %d main.go:91] "Started" pod="a/b%d"`, n, n, n),
		))
	}
	return lines
}

func TestAPhraseFromATextLineFindsIt(t *testing.T) {
	t.Parallel()
	lines := textLog(1500)
	store, _ := enginetest.StoreOf(t, engine.Options{}, lines)
	if _, err := store.Compact(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	fold := func(text string) string { return string(query.AppendFolded(nil, []byte(text))) }
	texts := map[uint64][]string{} // all that is searched of each entry
	all := readAll(t, store, "")
	for _, e := range all {
		texts[e.ID] = []string{fold(string(e.Line))}
		for _, field := range e.Fields() {
			texts[e.ID] = append(texts[e.ID], fold(field.Value))
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 4 {
			line := rapid.SampledFrom(lines).Draw(t, "line")
			first, second := drawPart(t, line), ""
			text := strconv.Quote(first)
			if rapid.IntRange(0, 4).Draw(t, "wildcard") == 0 {
				second = drawPart(t, line)
				second = string([]rune(second)[:min(len([]rune(second)), 3)])
				text += "*" + strconv.Quote(second)
			}
			var want int64
			for _, e := range all {
				if slices.ContainsFunc(texts[e.ID], func(searched string) bool {
					_, rest, found := strings.Cut(searched, fold(first))
					return found && strings.Contains(rest, fold(second))
				}) {
					want++
				}
			}
			if got, err := store.Count(t.Context(), engine.Filter{Query: text}); err != nil || got != want {
				t.Fatalf("%s counts %d, %v; want %d", text, got, err, want)
			}
		}
	})
}

func TestAListFindsWhatItsItemsDo(t *testing.T) {
	t.Parallel()
	lines := append(textLog(600), trickyLines()...)
	for i := range 2500 { // enough free text to be packed as words
		lines = append(lines, fmt.Sprintf(`{"note":"w%c said %d Größe x%c then y%c and z%c went home","ip":"10.%d.0.%d"}`, 'a'+i%26, i, 'a'+i*7%23, 'a'+i*5%19, 'a'+i*3%17, i%7, i%200))
	}
	store, _ := enginetest.StoreOf(t, engine.Options{}, lines)
	if _, err := store.Compact(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	terms := []string{
		"wq", "xb", "yc", "zd", "GRÖSSE", "anna", "ann", "put", "empty", `"\\nto"`, `"n=3"`, `"/a/1 HTTP"`, `"d 17"`, "sshd[2", "nowhere", "e",
		"ip:10.1.0.0/16", "ip:10.1.0.0/25", "ip:10.2.0.64/26", "ip:10.0.0.7/32", "ip:::ffff:10.3.0.0/120", "ip:2001:db8::/32",
	}
	found := map[string][]uint64{}
	for _, term := range terms {
		found[term] = idsOf(readAll(t, store, term))
	}
	rapid.Check(t, func(t *rapid.T) {
		list := rapid.SliceOfNDistinct(rapid.SampledFrom(terms), 4, 12, rapid.ID).Draw(t, "list")
		want := map[uint64]bool{}
		for _, term := range list {
			for _, id := range found[term] {
				want[id] = true
			}
		}
		some, err := store.Count(t.Context(), engine.Filter{Query: strings.Join(list, " OR ")})
		none, noneErr := store.Count(t.Context(), engine.Filter{Query: "NOT " + strings.Join(list, " NOT ")})
		if err != nil || noneErr != nil || some != int64(len(want)) || some+none != int64(len(lines)) {
			t.Fatalf("%d hold some and %d none, %v, %v; want %d of %d", some, none, err, noneErr, len(want), len(lines))
		}
	})
}

func TestQueriesPrintOneWay(t *testing.T) {
	for text, want := range map[string]string{
		"user:a OR (user:b OR x)": "user:(a OR b) OR x",
		"msg=10.0.0.0/8":          "message=10.0.0.0/8",
		`"code"=a OR code:call(a`: `code:(a OR "call(a") OR NOT code:~"^" "code:call(a"`,
	} {
		if tree, err := query.Parse(text); err != nil || tree.String() != want {
			t.Errorf("%s prints as %s, %v", text, tree, err)
		}
	}
}
