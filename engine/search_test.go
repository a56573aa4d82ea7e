package engine_test

import (
	"fmt"
	"math/big"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine"
)

// search is a query, and what it means.
type search struct {
	text    string
	matches func(*sample) bool
}

var searchedFields = []string{
	"user", "message", "ip", "instance", ".level", "userId", "clientIp", "time", "trace", "took", "big",
	"web", "web.code", "web.route", "note", "category", "tags", "tags.k", "absent",
}

func (c corpus) drawSearch(t *rapid.T, depth int) search {
	form := rapid.IntRange(0, 5).Draw(t, "form")
	if depth == 0 || form < 3 {
		return c.drawTerm(t)
	}
	a := c.drawSearch(t, depth-1)
	if form == 3 {
		return search{"NOT " + a.text, func(s *sample) bool { return !a.matches(s) }}
	}
	b := c.drawSearch(t, depth-1)
	if form == 4 {
		return search{"(" + a.text + " " + b.text + ")", func(s *sample) bool { return a.matches(s) && b.matches(s) }}
	}
	return search{"(" + a.text + " OR " + b.text + ")", func(s *sample) bool { return a.matches(s) || b.matches(s) }}
}

// drawValue takes a value that the field really has, where it has any, so that searches find something.
func (c corpus) drawValue(t *rapid.T, field string) string {
	for _, s := range c.samples[rapid.IntRange(0, len(c.samples)-1).Draw(t, "row"):] {
		if values := s.field(field); len(values) > 0 {
			return rapid.SampledFrom(values).Draw(t, "value")
		}
	}
	return "0"
}

func drawPart(t *rapid.T, value string) string {
	runes := []rune(value)
	from := rapid.IntRange(0, len(runes)).Draw(t, "from")
	part := string(runes[from : len(runes)-rapid.IntRange(0, len(runes)-from).Draw(t, "short")])
	if rapid.Bool().Draw(t, "upper") {
		return strings.ToUpper(part)
	}
	return part
}

func (c corpus) drawTerm(t *rapid.T) search {
	field := rapid.SampledFrom(searchedFields).Draw(t, "field")
	value := c.drawValue(t, field)
	some := func(text, field string, passes func(string) bool) search {
		return search{text, func(s *sample) bool { return slices.ContainsFunc(s.field(field), passes) }}
	}
	holding := func(part string) func(string) bool {
		return func(v string) bool { return strings.Contains(strings.ToLower(v), strings.ToLower(part)) }
	}
	switch rapid.SampledFrom(strings.Fields("phrase pasted message exact set wildcard regex number presence network level")).Draw(t, "term") {
	case "phrase":
		part := drawPart(t, value)
		return some(strconv.Quote(part), "", holding(part))
	case "pasted":
		return some(strconv.Quote(value), "", holding(value))
	case "message":
		part := drawPart(t, c.drawValue(t, "message"))
		return some("message:"+strconv.Quote(part), "message", holding(part))
	case "exact":
		return some(field+"="+strconv.Quote(value), field, func(v string) bool { return v == value })
	case "set":
		set := []string{value, drawPart(t, value), c.drawValue(t, field)}
		return some(fmt.Sprintf("%s=(%q OR %q OR %q)", field, set[0], set[1], set[2]), field,
			func(v string) bool { return slices.Contains(set, v) })
	case "wildcard":
		glob := regexp.MustCompile(`[^\pL\d/_.:-]+`).ReplaceAllString(drawPart(t, value)+" "+drawPart(t, value), "*")
		if glob == "*" {
			glob = "*0"
		}
		re := regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToLower(glob)), `\*`, ".*") + "$")
		return some(field+"="+glob, field, func(v string) bool { return re.MatchString(strings.ToLower(v)) })
	case "regex":
		re := rapid.SampledFrom([]string{"%s", "(?i)%s", "^%s", `\d%s$`, "(%s)+|^4"}).Draw(t, "regex")
		re = fmt.Sprintf(re, strings.ReplaceAll(regexp.QuoteMeta(drawPart(t, value)), `"`, `\"`))
		return some(field+`:~"`+re+`"`, field, regexp.MustCompile(re).MatchString)
	case "number":
		field = rapid.SampledFrom([]string{"took", "big", "web.code", "tags", "tags.k", "user"}).Draw(t, "numeric")
		bound := c.drawValue(t, field)
		if readDecimal(bound) == nil {
			bound = "2.5"
		}
		op, passes := drawComparison(t)
		return some(field+":"+op+bound, field, func(v string) bool {
			number := readDecimal(v)
			return number != nil && passes(number.Cmp(readDecimal(bound)))
		})
	case "presence":
		return search{field + ":*", func(s *sample) bool {
			return s.roles[field] != "" || slices.ContainsFunc(s.values, func(v sampleValue) bool {
				return !v.null && strings.HasPrefix(v.path+".", strings.TrimPrefix(field, ".")+".")
			})
		}}
	case "network":
		network := rapid.SampledFrom([]string{"10.1.0.0/16", "10.0.0.0/9", "10.1.0.2/32", "2001:db8:1::/48"}).Draw(t, "network")
		return some("ip:"+network, "ip", func(v string) bool {
			return netip.MustParsePrefix(network).Contains(netip.MustParseAddr(v))
		})
	}
	levels := []string{"trace", "debug", "info", "warn", "error", "fatal"}
	bound := rapid.IntRange(0, len(levels)-1).Draw(t, "level")
	op, passes := drawComparison(t)
	return some("level:"+op+levels[bound], "level", func(v string) bool { return passes(slices.Index(levels, v) - bound) })
}

func drawComparison(t *rapid.T) (op string, passes func(sign int) bool) {
	op = rapid.SampledFrom([]string{"<", "<=", ">", ">="}).Draw(t, "op")
	return op, func(sign int) bool { return sign == 0 && len(op) == 2 || sign != 0 && sign < 0 == (op[0] == '<') }
}

func readDecimal(text string) *big.Rat {
	number, _ := new(big.Rat).SetString(text)
	return number
}

// drawFilter returns a filter, and the samples that it selects.
func (c corpus) drawFilter(t *rapid.T, depth int) (f engine.Filter, selected []sample) {
	s := search{"", func(*sample) bool { return true }}
	if depth >= 0 {
		s = c.drawSearch(t, depth)
	}
	f.Query = s.text
	for _, bound := range []*time.Time{&f.Since, &f.Until} {
		if rapid.IntRange(0, 3).Draw(t, "bounded") == 3 {
			*bound = c.samples[rapid.IntRange(0, len(c.samples)-1).Draw(t, "bound")].time
		}
	}
	if !f.Until.IsZero() && !f.Since.Before(f.Until) {
		f.Since = time.Time{}
	}
	for _, row := range c.samples {
		if !row.time.Before(f.Since) && (f.Until.IsZero() || row.time.Before(f.Until)) && s.matches(&row) {
			selected = append(selected, row)
		}
	}
	return f, selected
}

func TestSearchesAgreeWithTheModel(t *testing.T) {
	for seed, size := range []int{40, 500, 1800} {
		t.Run(strconv.Itoa(size), func(t *testing.T) {
			t.Parallel()
			c := newCorpus(t, uint64(seed), size)
			rapid.Check(t, func(t *rapid.T) {
				filter, selected := c.drawFilter(t, 2)
				for name, store := range c.stores {
					checkRows(t, name, store, filter, selected)
				}
			})
		})
	}
}

func checkRows(t *rapid.T, name string, store *engine.Store, filter engine.Filter, want []sample) {
	rows := 0
	for e, err := range store.Entries(t.Context(), engine.Request{Filter: filter, LinesOnly: true}) {
		if err != nil || rows == len(want) || string(e.Line) != want[rows].line {
			t.Fatalf("%s, %+v: row %d is\n%s, %v; want\n%v", name, filter, rows, e.Line, err, want[rows:min(rows+1, len(want))])
		}
		rows++
	}
	if count, err := store.Count(t.Context(), filter); err != nil || rows != len(want) || count != int64(rows) {
		t.Fatalf("%s, %+v: %d rows and a count of %d, %v; want %d", name, filter, rows, count, err, len(want))
	}
}

// The agreement above says little unless the corpus is stored in every way there is.
func TestTheCorpusReachesEveryEncoding(t *testing.T) {
	reached := map[string]bool{}
	for name, store := range newCorpus(t, 2, 1800).stores {
		registries, err := store.Registries()
		if err != nil {
			t.Fatal(err)
		}
		for _, registry := range registries {
			for _, shard := range registry.Shards {
				detail, err := store.Shard(t.Context(), shard.ID)
				if err != nil {
					t.Fatal(err)
				}
				reached[name+" "+shard.Status] = true
				for _, column := range detail.Columns {
					reached[name+" "+column.Encoding] = true
				}
			}
		}
	}
	for _, want := range []string{"active active", "packed sealed", "packed time", "packed dictionary", "packed template", "packed text"} {
		if !reached[want] {
			t.Errorf("%q is not among %v", want, reached)
		}
	}
}

func TestAFieldTestIsTextInAnEntryThatLacksTheField(t *testing.T) {
	store := storeOfLines(t,
		`{"msg":"panic at main.go:91, http.status:500","db":{"op":"read"}}`,
		`{"msg":"dial db:5432: refused, retries=3","http":{"status":500}}`)
	check := func(text string, want int64) {
		t.Helper()
		f := engine.Filter{Query: text}
		count, err := store.Count(t.Context(), f)
		page, pageErr := store.Page(t.Context(), engine.Request{Filter: f})
		if err != nil || pageErr != nil || count != want || len(page.Entries) != int(want) {
			t.Errorf("%s counts %d and finds %d, %v, %v; want %d", text, count, len(page.Entries), err, pageErr, want)
		}
	}
	check("main.go:91", 1)
	check("main.go:7 OR main.go:91", 1)
	check("-main.go:91", 1)
	check("dial db:5432: refused, retries=3", 1)
	check("http.status:500 panic", 1)
	check("http.status:(500) panic", 0)

	if err := store.Append(t.Context(), "default", []byte(`{"retries":4}`)); err != nil {
		t.Fatal(err)
	}
	check("retries=3", 1)
	check("retries=4", 1)
}
