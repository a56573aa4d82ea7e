package stage_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/stage"
)

// item is an entry or a row, as the naive evaluator holds it: the values of each field.
type item map[string][]string

func sampleItems(count int) (lines []string, newestFirst []item) {
	random := rand.New(rand.NewPCG(5, 6))
	start := time.Date(2026, 1, 31, 20, 0, 0, 0, time.UTC)
	for i := range count {
		stamp := start.Add(time.Duration(i) * 37 * time.Second).Format(time.RFC3339)
		it := item{"id": {strconv.Itoa(i)}, "time": {stamp}, "level": {[]string{"info", "warn", "error"}[random.IntN(3)]}, "msg": {"idle"}}
		if random.IntN(4) > 0 {
			it["msg"] = []string{fmt.Sprintf("login for %c from %d ok", 'a'+random.IntN(4), random.IntN(30))}
		}
		if random.IntN(5) > 0 {
			it["route"] = []string{[]string{"a", "b c", "10", "9"}[random.IntN(4)]}
		}
		if random.IntN(5) > 0 {
			it["ms"] = []string{[]string{strconv.Itoa(random.IntN(500)), "7", "7", "slow", "2s"}[random.IntN(5)]}
		}
		for range random.IntN(4) {
			it["tags"] = append(it["tags"], strconv.Itoa(random.IntN(2000)/(1+199*random.IntN(2))))
		}
		var members []string
		for _, name := range slices.Sorted(maps.Keys(it)) {
			if value := `"` + strings.Join(it[name], `","`) + `"`; name == "tags" {
				members = append(members, `"tags":[`+value+"]")
			} else {
				members = append(members, strconv.Quote(name)+":"+value)
			}
		}
		lines, newestFirst = append(lines, "{"+strings.Join(members, ",")+"}"), append(newestFirst, it)
	}
	slices.Reverse(newestFirst)
	return lines, newestFirst
}

func number(text string) (float64, bool) {
	if text == "2s" {
		return 2000, true
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}

// compareValues puts numbers before texts, and those before nothing. Of several values, the first in order counts.
func compareValues(field string, a, b []string, descending bool) int {
	one := func(x, y string) int {
		if field == "level" {
			x, y = strconv.Itoa(strings.Index("info warn error", x)), strconv.Itoa(strings.Index("info warn error", y))
		}
		m, xIsNumber := number(x)
		n, yIsNumber := number(y)
		order := strings.Compare(x, y)
		switch {
		case xIsNumber && !yIsNumber:
			return -1
		case yIsNumber && !xIsNumber:
			return 1
		case xIsNumber:
			order = cmp.Compare(m, n)
		}
		if descending {
			return -order
		}
		return order
	}
	if len(a) == 0 || len(b) == 0 {
		return cmp.Compare(min(len(b), 1), min(len(a), 1))
	}
	return one(slices.MinFunc(a, one), slices.MinFunc(b, one))
}

// naive is a pipeline so far, and what it gives.
type naive struct {
	text    string
	items   []item
	fields  []string
	columns []string // nil while the items are entries
}

func (n *naive) extract() {
	n.text, n.fields = n.text+` | extract "for <who> from <n> "`, append(n.fields, "who", "n")
	for i, it := range n.items {
		if words := strings.Fields(it["msg"][0]); len(words) > 1 {
			n.items[i] = maps.Clone(it)
			n.items[i]["who"], n.items[i]["n"] = words[2:3], words[4:5]
		}
	}
}

func (n *naive) where(t *rapid.T) {
	field := rapid.SampledFrom(n.fields).Draw(t, "field")
	bound, negated := rapid.SampledFrom([]float64{1, 7, 10, 300}).Draw(t, "bound"), rapid.Bool().Draw(t, "negated")
	term, passes := fmt.Sprintf("%s:>=%v", field, bound), func(value string) bool {
		x, ok := number(value)
		return ok && x >= bound
	}
	if field == "level" {
		term, passes = "level:>=warn", func(value string) bool { return value != "info" }
	}
	if negated {
		term = "NOT " + term
	}
	n.text += " | where " + term
	n.items = slices.DeleteFunc(n.items, func(it item) bool { return slices.ContainsFunc(it[field], passes) == negated })
}

func drawFields(t *rapid.T, from []string, least int) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(from), least, min(2, len(from)), rapid.ID).Draw(t, "fields")
}

func (n *naive) sort(t *rapid.T) {
	fields := n.fields
	if n.columns == nil {
		fields = append(slices.Clip(fields), "time")
	}
	keys := drawFields(t, fields, 1)
	for i, field := range slices.Backward(keys) {
		descending := rapid.Bool().Draw(t, "descending")
		slices.SortStableFunc(n.items, func(a, b item) int { return compareValues(field, a[field], b[field], descending) })
		if descending {
			keys[i] = "-" + field
		}
	}
	n.text += " | sort " + strings.Join(keys, ", ")
}

func (n *naive) stats(t *rapid.T) {
	keys, field := drawFields(t, n.fields, 0), rapid.SampledFrom(n.fields).Draw(t, "measured")
	function := rapid.SampledFrom([]string{"uniq", "sum", "min", "max", "p50", "p99.9"}).Draw(t, "function")
	spelled, counted := slices.Clone(keys), fmt.Sprint("n", len(n.text))
	if n.columns == nil && rapid.Bool().Draw(t, "stepped") {
		keys, spelled = append(keys, "time"), append(spelled, "1h")
	}
	measured := function + "(" + field + ")"
	if strings.Contains(field, "(") || slices.Contains(keys, measured) {
		measured = "x" + counted
		n.text += fmt.Sprintf(" | stats count as %s, %s(%s) as %s", counted, function, field, measured)
	} else {
		n.text += fmt.Sprintf(" | stats count as %s, %s", counted, measured)
	}
	if len(keys) > 0 {
		n.text += " by " + strings.Join(spelled, ", ")
	}

	rows, members := map[string]item{}, map[string][]item{}
	if len(keys) == 0 {
		rows[fmt.Sprint(item{})] = item{}
	}
	for _, it := range n.items {
		for _, row := range combinations(it, keys, n.columns == nil) {
			rows[fmt.Sprint(row)], members[fmt.Sprint(row)] = row, append(members[fmt.Sprint(row)], it)
		}
	}
	n.items = nil
	for name, row := range rows {
		var values []string
		for _, it := range members[name] {
			values = append(values, it[field]...)
		}
		row[counted], row[measured] = []string{strconv.Itoa(len(members[name]))}, apply(function, values)
		n.items = append(n.items, row)
	}
	stepped := n.columns == nil
	slices.SortFunc(n.items, func(a, b item) (order int) {
		if stepped {
			order = slices.Compare(a["time"], b["time"])
		}
		order = cmp.Or(order, compareValues("", a[counted], b[counted], true))
		for _, key := range keys {
			order = cmp.Or(order, compareValues(key, a[key], b[key], false), slices.Compare(a[key], b[key]))
		}
		return order
	})
	n.columns = slices.Concat(keys, []string{counted, measured})
	n.fields = n.columns
}

// combinations returns the keys of each group that an item is in.
func combinations(it item, keys []string, stepped bool) []item {
	rows := []item{{}}
	for _, key := range keys {
		var longer []item
		for _, value := range slices.Compact(slices.Sorted(slices.Values(it[key]))) {
			if key == "time" && stepped {
				value = value[:len("2026-01-31T20")] + ":00:00Z"
			}
			for _, row := range rows {
				longer = append(longer, maps.Clone(row))
				longer[len(longer)-1][key] = []string{value}
			}
		}
		if longer != nil {
			rows = longer
		}
	}
	return rows
}

func apply(function string, values []string) []string {
	var numbers []float64
	sum := 0.0
	for _, value := range values {
		if x, ok := number(value); ok {
			numbers, sum = append(numbers, x), sum+x
		}
	}
	if slices.Sort(numbers); function == "uniq" {
		return []string{strconv.Itoa(len(slices.Compact(slices.Sorted(slices.Values(values)))))}
	} else if len(numbers) == 0 {
		return nil
	}
	at := func(perMille int) float64 { return numbers[(perMille*len(numbers)+999)/1000-1] }
	result := map[string]float64{"sum": sum, "min": numbers[0], "max": at(1000), "p50": at(500), "p99.9": at(999)}[function]
	return []string{strconv.FormatFloat(result, 'f', -1, 64)}
}

func drawPipeline(t *rapid.T, items []item) naive {
	n := naive{items: slices.Clone(items), fields: []string{"route", "ms", "tags", "level"}}
	for range rapid.IntRange(1, 4).Draw(t, "stages") {
		switch rapid.SampledFrom([]string{"stats", "sort", "head", "where", "extract", "sort and head"}).Draw(t, "stage") {
		case "extract":
			if n.columns == nil && !slices.Contains(n.fields, "who") {
				n.extract()
			}
		case "where":
			n.where(t)
		case "stats":
			n.stats(t)
		case "sort":
			n.sort(t)
		case "sort and head":
			n.sort(t)
			fallthrough
		case "head":
			count := rapid.SampledFrom([]int{1, 3, 20, 200}).Draw(t, "count")
			n.text, n.items = fmt.Sprint(n.text, " | head ", count), n.items[:min(count, len(n.items))]
		}
	}
	return n
}

func request(text string) engine.Request { return engine.Request{Filter: engine.Filter{Query: text}} }

func idsOf(t rapid.TB, entries iter.Seq2[entry.Entry, error]) (ids []string) {
	for e, err := range entries {
		if err != nil {
			t.Fatal(err)
		}
		ids = append(ids, e.Fields()[0].Value)
	}
	return ids
}

func TestStagesAgreeWithANaiveEvaluator(t *testing.T) {
	t.Parallel()
	lines, items := sampleItems(1000)
	store, add := enginetest.StoreOf(t, engine.Options{}, lines[:900])
	if _, err := store.Compact(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	add(lines[900:]...)
	rapid.Check(t, func(t *rapid.T) {
		want := drawPipeline(t, items)
		pipeline, err := query.ParsePipeline(want.text)
		if err != nil {
			t.Fatalf("%s: %v", want.text, err)
		}
		text := pipeline.String()
		if again, err := query.ParsePipeline(text); err != nil || again.String() != text {
			t.Fatalf("%s prints as %s, and that as %v, %v", want.text, text, again, err)
		}
		if want.columns != nil {
			checkRows(t, store, text, want)
			return
		}
		var ids []string
		for _, it := range want.items {
			ids = append(ids, it["id"][0])
		}
		if got := idsOf(t, stage.Entries(t.Context(), store, request(text))); !slices.Equal(got, ids) {
			t.Fatalf("%s gives\n%v, want\n%v", text, got, ids)
		}
	})
}

func checkRows(t *rapid.T, store *engine.Store, text string, want naive) {
	table, err := stage.Rows(t.Context(), store, request(text), nil)
	if err != nil || len(table.Rows) != len(want.items) {
		t.Fatalf("%s gives %+v, %v; want %d rows", text, table, err, len(want.items))
	}
	for r, row := range table.Rows {
		for i, cell := range row.Cells {
			name := want.columns[i]
			if values := want.items[r][name]; table.Columns[i].Name != name || cell.Missing != (values == nil) || cell.Text != strings.Join(values, "") {
				t.Fatalf("%s: row %d is %+v, want %v", text, r, row.Cells, want.items[r])
			}
		}
	}
	if len(table.Rows) == 0 {
		return
	}
	row := rapid.SampledFrom(table.Rows).Draw(t, "row")
	if f, found := table.Filter(row); found {
		count, err := engine.Count(t.Context(), stage.Over(store), f)
		if want := row.Cells[len(row.Cells)-2].Number; err != nil || float64(count) != want {
			t.Fatalf("%s: %+v selects %d, %v; want %v", text, f, count, err, want)
		}
	}
}

func TestAnEntryWithSeveralNumbersTakesOnePlace(t *testing.T) {
	store, _ := enginetest.StoreOf(t, engine.Options{}, []string{`{"id":"a","n":[9,8,7]}`, `{"id":"b","n":[1,"x",5]}`, `{"id":"c","n":2}`})
	if got := idsOf(t, stage.Entries(t.Context(), store, request("| sort -n | head 2"))); !slices.Equal(got, []string{"a", "b"}) {
		t.Error(got)
	}
}

func TestRowsByPatternLeadToTheirEntries(t *testing.T) {
	lines, _ := sampleItems(200)
	store, _ := enginetest.StoreOf(t, engine.Options{}, append(lines, `{"id":"no message"}`))
	table, err := stage.Rows(t.Context(), store, request("| stats count, uniq(id) by pattern"), nil)
	patterns, patternsErr := engine.Patterns(t.Context(), store, engine.Filter{}, 0)
	if err != nil || patternsErr != nil || len(table.Rows) != len(patterns)+1 {
		t.Fatalf("%+v, %v; the patterns are %v, %v", table, err, patterns, patternsErr)
	}
	for _, row := range table.Rows {
		f, _ := table.Filter(row)
		if count, err := store.Count(t.Context(), f); err != nil || float64(count) != row.Cells[1].Number || row.Cells[1] != row.Cells[2] {
			t.Errorf("%s selects %d, %v; the row is %+v", f.Query, count, err, row.Cells)
		}
	}
}

func TestARowOfTheOldestEntriesLeadsToThem(t *testing.T) {
	lines, _ := sampleItems(20)
	store, _ := enginetest.StoreOf(t, engine.Options{}, lines)
	table, err := stage.Rows(t.Context(), store, request("| sort time | head 1 | stats count by id"), nil)
	if err != nil {
		t.Fatal(err)
	}
	f, _ := table.Filter(table.Rows[0])
	if got := idsOf(t, stage.Entries(t.Context(), store, engine.Request{Filter: f})); !slices.Equal(got, []string{"0"}) {
		t.Errorf("%s gives %v", f.Query, got)
	}
}

func TestAPipelineCanBePaged(t *testing.T) {
	lines, _ := sampleItems(200)
	store, _ := enginetest.StoreOf(t, engine.Options{}, lines)
	for _, text := range []string{`| extract "for <who> " | where who:a`, "| sort -ms", "| head 50 | where route:a"} {
		var paged []string
		for r, more := request(text), true; more; {
			r.Limit = 7
			page, err := engine.ReadPage(t.Context(), stage.Over(store), r)
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range page.Entries {
				paged = append(paged, e.Fields()[0].Value)
			}
			r.Cursor, more = page.NextCursor, page.HasMore
		}
		if want := idsOf(t, stage.Entries(t.Context(), store, request(text))); len(want) <= 7 || !slices.Equal(paged, want) {
			t.Errorf("the pages of %s hold %v, want %v", text, paged, want)
		}
	}
}

func TestExtractedFieldsPlayRolesAndReplaceOthers(t *testing.T) {
	store, _ := enginetest.StoreOf(t, engine.Options{}, []string{`{"msg":"WARN ann from 10.0.0.1:22","n":1,"note":"a 2"}`})
	text := `| extract "<level> <user> from <ip>" | extract ~"(?P<n>\d)(?P<rest>x)?" from note | where level:warn user:ann ip:10.0.0.1 n:2 -n:1 -rest:*`
	if count, err := engine.Count(t.Context(), stage.Over(store), engine.Filter{Query: text}); err != nil || count != 1 {
		t.Errorf("%d, %v", count, err)
	}
}

// A head makes the stages run on entries. Without it, the source runs them on its columns.
func TestExtractingFromColumnsAndFromEntriesAgree(t *testing.T) {
	lines, _ := sampleItems(300)
	store, _ := enginetest.StoreOf(t, engine.Options{}, append(lines, `{"msg":"idle","userId":"b","ip":"10.0.0.1:22"}`, "login for z from 10.0.0.2:80 ok"))
	for _, text := range []string{
		`| extract "for <user> from <ip> " | stats count, uniq(.user) by user, ip`,
		`| extract "for <route> from <tags> " | where -route:a | stats count, sum(tags) by route, tags`,
		`| extract "login <msg>" | extract ~"(?P<a>a)|(?P<n>\d+)" | where message:from | stats count, max(n) by pattern, a`,
		`| extract "<first>n" from level | stats count by first`,
	} {
		got, err := stage.Rows(t.Context(), store, request(text), nil)
		want, wantErr := stage.Rows(t.Context(), store, request("| head 1000 "+text), nil)
		if err != nil || wantErr != nil || len(got.Rows) < 2 || fmt.Sprint(got.Rows) != fmt.Sprint(want.Rows) {
			t.Errorf("%s gives %v, %v; want %v, %v", text, got, err, want, wantErr)
		}
	}
}

// lacking is a source that says, at the end of each read, that a host is missing.
type lacking struct{ *engine.Store }

var errLacking = &engine.PartialError{Hosts: []engine.MissingHost{{Origin: "web2", Problem: "it is down"}}}

func (s lacking) Entries(ctx context.Context, r engine.Request) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		for e, err := range s.Store.Entries(ctx, r) {
			if !yield(e, err) {
				return
			}
		}
		yield(entry.Entry{}, errLacking)
	}
}

func (s lacking) Aggregate(ctx context.Context, f engine.Filter, specs ...aggregate.Spec) ([]*aggregate.Partial, error) {
	partials, err := s.Store.Aggregate(ctx, f, specs...)
	return partials, cmp.Or(err, error(errLacking))
}

func TestNoStageHidesThatAResultIsPartial(t *testing.T) {
	lines, _ := sampleItems(200)
	store, _ := enginetest.StoreOf(t, engine.Options{}, lines)
	for _, text := range []string{"| head 2", "| sort ms | head 2", `| extract "for <who> " | where who:a | head 2`} {
		page, err := engine.ReadPage(t.Context(), stage.Over(lacking{store}), request(text))
		if len(page.Entries) != 2 || !engine.IsPartial(err) {
			t.Errorf("%s gives %d entries, %v", text, len(page.Entries), err)
		}
		table, err := stage.Rows(t.Context(), lacking{store}, request(text+" | stats count"), nil)
		if !engine.IsPartial(err) || table.Rows[0].Cells[0].Number != 2 {
			t.Errorf("%s | stats count gives %+v, %v", text, table, err)
		}
	}
	if _, err := engine.Count(t.Context(), stage.Over(store), engine.Filter{Query: "| stats count"}); !errors.Is(err, engine.ErrInvalid) {
		t.Errorf("counting rows as entries: %v", err)
	}
}

func TestAHistogramRefusesStagesThatItsBoundsWouldChange(t *testing.T) {
	lines, _ := sampleItems(20)
	store, _ := enginetest.StoreOf(t, engine.Options{}, lines)
	for _, text := range []string{"| head 3", "| sort id | head 3"} {
		if _, err := engine.HistogramOf(t.Context(), stage.Over(store), engine.Filter{Query: text}, engine.HistogramOptions{}); !errors.Is(err, engine.ErrInvalid) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
