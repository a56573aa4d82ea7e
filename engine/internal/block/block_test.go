package block_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/syntax"
)

// sparseLine has so many optional fields that most lines have a shape of their own.
func sparseLine(random *rand.Rand, id int) string {
	line := fmt.Sprintf(`{"time":%d,"level":%q,"msg":"job %d"`, 1770000000000+random.Int64N(1e6), []string{"info", "warn", "?"}[random.IntN(3)], id)
	for _, field := range []string{`"user":"u%d"`, `"a":%d`, `"a":"%d"`, `"b":[%d,7]`, `"c":{"d":"x%d"}`, `"e":%d.5`, `"f":"%d"`, `"g":%d`, `"h":%d`} {
		if random.IntN(2) == 0 {
			line += "," + fmt.Sprintf(field, random.IntN(9))
		}
	}
	return line + "}"
}

func packLines(t *rapid.T, lines []string, ids []uint64) block.Packed {
	var builder block.Builder
	parser := syntax.NewParser(syntax.Options{Zone: time.UTC})
	for i, line := range lines {
		r, err := parser.Parse([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		builder.Add(&r.Record, &block.Meta{Nanos: r.Nanos, ID: ids[i], Traits: block.Traits{Level: r.Level, Source: fmt.Sprint("file", ids[i]%2)}})
	}
	return builder.Pack()
}

func openPacked(t *rapid.T, packed block.Packed) *block.Block {
	b, err := block.Open(bytes.NewReader(packed.Data), packed.Info, "app")
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func search(t *rapid.T, b *block.Block, text string) (block.Rows, []entry.Entry) {
	q, err := query.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := b.Select(q, block.Unbounded())
	if err != nil {
		t.Fatal(err)
	}
	refs, err := b.Refs(rows)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := b.Entries(refs, false)
	if err != nil {
		t.Fatal(err)
	}
	return rows, entries
}

func TestLinesWithTheirKeysInAnyOrderReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lines []string
		var ids []uint64
		for id := range 20 {
			members := []string{fmt.Sprintf(`"__REALTIME_TIMESTAMP":"%d"`, 1770710400000000+id), `"MESSAGE":[104,105]`, `"A":""`, `"B":["x","y"]`, `"C":null`}
			lines, ids = append(lines, "{"+strings.Join(rapid.Permutation(members).Draw(t, "order"), ",")+"}"), append(ids, uint64(id+1))
		}
		b := openPacked(t, packLines(t, lines, ids))
		defer b.Close()
		_, entries := search(t, b, "hi")
		if !slices.EqualFunc(entries, lines, func(e entry.Entry, line string) bool { return string(e.Line) == line && e.Message == "hi" }) {
			t.Fatalf("%q reads back as %v", lines, entries)
		}
	})
}

// searches pairs each query with what a line must hold to match it.
var searches = map[string]func(line string) bool{
	"":           func(string) bool { return true },
	"user:u3":    func(line string) bool { return strings.Contains(line, `"user":"u3"`) },
	"a:4":        func(line string) bool { return strings.Contains(line, `"a":4`) || strings.Contains(line, `"a":"4"`) },
	"b:2":        func(line string) bool { return strings.Contains(line, `[2,`) },
	"-c:*":       func(line string) bool { return !strings.Contains(line, `"c":`) },
	"e:>=8":      func(line string) bool { return strings.Contains(line, `"e":8.5`) },
	"x5":         func(line string) bool { return strings.Contains(line, `x5`) },
	"level:warn": func(line string) bool { return strings.Contains(line, `"warn"`) },
}

// Packed numbers and filters cannot be searched for what was deleted. But if the bytes
// come out the same whatever the deleted rows held, then they tell nothing about it.
func TestWhatIsLeftDoesNotDependOnWhatWasDeleted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		left := func(secretSeed uint64) []byte {
			common, secret := rand.New(rand.NewPCG(1, 0)), rand.New(rand.NewPCG(secretSeed, 1))
			var lines []string
			var ids []uint64
			for id := range 1000 {
				random, user, word, extra := common, common.IntN(900)+1, "lease", ""
				if id%250 == 249 {
					random, user = secret, 0
					word = string([]byte{'k' + byte(secret.IntN(9)), 'w', 'w', 'w', 'k' + byte(id/250)})
					extra = fmt.Sprintf(`,"%s":1`, word)
				}
				lines, ids = append(lines, fmt.Sprintf(
					`{"time":%d,"user":"u%03d","id":"%016x-%016x","ip":"10.1.%d.%d","tag":%q,"path":"/%s/%d","msg":"%s %s"%s}`,
					1770000000000+id*1000+random.IntN(1000), user, random.Uint64()|0xa<<60, random.Uint64()|0xa<<60, 100+random.IntN(99),
					100+random.IntN(99), word, word, 1000+random.IntN(9000), strings.Repeat("was held for a while ", 4), word, extra,
				)), append(ids, uint64(id+1))
			}
			b := openPacked(t, packLines(t, lines, ids))
			defer b.Close()
			rows, _ := search(t, b, "user:u000")
			packed, err := b.Without(rows)
			if err != nil || packed.Count != 996 {
				t.Fatal(packed.Count, err)
			}
			return packed.Data
		}
		if !bytes.Equal(left(0), left(rapid.Uint64().Draw(t, "seed"))) {
			t.Fatal("the blocks differ")
		}
	})
}

func TestABlockWithoutSomeRowsEqualsOnePackedFromTheRest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var lines, rest []string
		var ids, restIDs []uint64
		doomed := rapid.SampledFrom([]string{"user:u3", "a:4", "-c:*", "level:warn"}).Draw(t, "doomed")
		for id := range rapid.SampledFrom([]int{40, 700}).Draw(t, "rows") {
			line := sparseLine(random, id)
			if lines, ids = append(lines, line), append(ids, uint64(id+1)); !searches[doomed](line) {
				rest, restIDs = append(rest, line), append(restIDs, uint64(id+1))
			}
		}
		whole := openPacked(t, packLines(t, lines, ids))
		defer whole.Close()
		rows, _ := search(t, whole, doomed)
		packed, err := whole.Without(rows)
		if err != nil {
			t.Fatal(err)
		}
		fresh := packLines(t, rest, restIDs)
		got, want := openPacked(t, packed), openPacked(t, fresh)
		defer got.Close()
		defer want.Close()

		users, err := got.Verify()
		if err != nil || packed.Extent != fresh.Extent || !slices.Equal(users, slices.Sorted(slices.Values(packed.Users))) {
			t.Fatalf("%v: %+v with users %v and %v, want %+v", err, packed.Extent, users, packed.Users, fresh.Extent)
		}
		for text, matches := range searches {
			_, gotEntries := search(t, got, text)
			_, wantEntries := search(t, want, text)
			count := len(slices.DeleteFunc(slices.Clone(rest), func(line string) bool { return !matches(line) }))
			if len(gotEntries) != count || !reflect.DeepEqual(gotEntries, wantEntries) {
				t.Fatalf("%q finds %d and %d entries, or different ones; want %d", text, len(gotEntries), len(wantEntries), count)
			}
		}
	})
}
