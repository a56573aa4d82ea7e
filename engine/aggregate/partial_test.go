package aggregate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/when"
)

// entryWith makes an entry of some paths, each followed by its value.
func entryWith(nanos int64, pairs ...string) entry.Entry {
	shape := &record.Shape{Gaps: make([]string, len(pairs)/2+1), Syntax: record.Object}
	for pair := range slices.Chunk(pairs, 2) {
		shape.Slots = append(shape.Slots, record.Slot{Path: pair[0], Kind: record.Bare})
	}
	r := record.Join(shape, record.NoRoles(), func(dst []byte, slot int) []byte { return append(dst, pairs[2*slot+1]...) })
	e := entry.Entry{Nanos: nanos}
	e.SetRecord(&r)
	return e
}

func manyEntries(count int) (entries []entry.Entry) {
	for i := range count {
		entries = append(entries, entryWith(int64(i)*int64(time.Second), "id", fmt.Sprint("secret-", i%(count/3)), "n", fmt.Sprint(i%97)))
	}
	return entries
}

func richSpec() Spec {
	return Spec{
		Keys: []Key{{Kind: Value, Field: "id", Optional: true}, {Kind: Time, Step: when.Step{Days: 1}}},
		Measures: []Measure{
			{Func: Sum, Field: "n"}, {Func: Uniq, Field: "n"}, {Func: Percentile, Field: "n", Percent: 50}, {Func: Greatest, Field: "n", Rank: 2},
		},
	}
}

func withBudget(t testing.TB, spec Spec, budget int) *Partial {
	p := newPartial(planOf(spec), budget, new(spillFile))
	p.helper = false
	t.Cleanup(p.Close)
	return p
}

func finished(t testing.TB, p *Partial) map[string]string {
	t.Helper()
	groups := map[string]string{}
	for g, err := range p.Groups() {
		if err != nil {
			t.Fatal(err)
		}
		key := fmt.Sprintf("%q", g.Keys)
		if _, twice := groups[key]; twice {
			t.Fatalf("%s is yielded twice", key)
		}
		groups[key] = fmt.Sprint(g.Count, g.Values)
	}
	return groups
}

func TestSpillingMergingAndEncodingChangeNothing(t *testing.T) {
	entries := manyEntries(900)
	for _, spec := range []Spec{By("id"), richSpec()} {
		whole := withBudget(t, spec, budgetBytes)
		if err := whole.AddEntries(entries); err != nil {
			t.Fatal(err)
		}
		want := finished(t, whole)
		if got := want[`["secret-5" "\x80\x00\x00\x00\x00\x00\x00\x00"]`]; len(want) != 300 || len(spec.Keys) == 2 && got != "3 [42 3 14 14]" {
			t.Fatalf("%d groups, of which one is %s", len(want), got)
		}
		// The least budget makes the partitions themselves spill.
		for _, budget := range []int{budgetBytes, 4000, 100} {
			merged, host := withBudget(t, spec, budget), withBudget(t, spec, budget)
			var connection bytes.Buffer
			errs := []error{host.AddEntries(entries[:200]), host.Encode(&connection), merged.Decode(&connection)}
			other := withBudget(t, spec, budget)
			errs = append(errs, other.AddEntries(entries[200:450]), merged.Merge(other))
			for i, helper := range merged.Helpers(3) {
				errs = append(errs, helper.AddEntries(entries[450+150*i:][:150]), merged.Merge(helper))
			}
			if err := errors.Join(errs...); err != nil || connection.Len() > 0 || (merged.spilled != nil) != (budget < budgetBytes) {
				t.Fatalf("a budget of %d: %v; %d bytes are left", budget, err, connection.Len())
			}
			if got := finished(t, merged); !maps.Equal(got, want) {
				t.Errorf("a budget of %d gives %d groups, which differ from the %d", budget, len(got), len(want))
			}
		}
	}
}

func TestWhatIsSpilledHasNoNameAndCannotBeRead(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	p := withBudget(t, By("id"), 1000)
	if err := p.AddEntries(manyEntries(900)); err != nil {
		t.Fatal(err)
	}
	data := make([]byte, p.file.size.Load())
	_, err := p.file.file.ReadAt(data, 0)
	if names, _ := os.ReadDir(dir); err != nil || len(data) == 0 || len(names) > 0 || bytes.Contains(data, []byte("secret")) {
		t.Errorf("the folder has %v, and the file %d bytes: %.40q, %v", names, len(data), data, err)
	}

	t.Setenv("TMPDIR", dir+"/missing")
	if err := withBudget(t, By("id"), 1000).AddEntries(manyEntries(900)); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("with no temporary folder: %v", err)
	}
}

func TestGivingUpTravels(t *testing.T) {
	for maxGroups, want := range map[int]bool{99: true, 100: false} {
		spec := By("id")
		spec.MaxGroups = maxGroups
		far, near := withBudget(t, spec, budgetBytes), withBudget(t, spec, budgetBytes)
		var connection bytes.Buffer
		if err := errors.Join(far.AddEntries(manyEntries(300)), far.Encode(&connection), near.Decode(&connection)); err != nil {
			t.Fatal(err)
		}
		if groups := len(finished(t, near)); near.GaveUp() != want || (groups == 0) != want {
			t.Errorf("at most %d groups: gave up %v, with %d", maxGroups, near.GaveUp(), groups)
		}
	}
}

func TestLongArraysAreNotMultipliedWithoutEnd(t *testing.T) {
	var pairs []string
	for i := range 3000 {
		pairs = append(pairs, "a", fmt.Sprint(i), "b", fmt.Sprint(i))
	}
	p := withBudget(t, Spec{Keys: []Key{{Kind: Value, Field: "a"}, {Kind: Value, Field: "b"}}}, budgetBytes)
	if err := p.AddEntries([]entry.Entry{entryWith(0, pairs...)}); !errors.Is(err, ErrTooManyCombinations) {
		t.Error(err)
	}
}

func TestAZoneKeepsItsStepsAsJSON(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "+05:30", "UTC"} {
		location, err := when.Zone(name)
		data, marshalErr := json.Marshal(Zone{location})
		var sent Zone
		if err := errors.Join(err, marshalErr, json.Unmarshal(data, &sent)); err != nil {
			t.Fatal(err)
		}
		step := when.Step{Days: 1}
		for at := time.Unix(0, 0); at.Year() < 2060; at = at.Add(211 * time.Hour) {
			if got, want := step.Floor(at.In(sent.Location)), step.Floor(at.In(location)); !got.Equal(want) {
				t.Fatalf("in %s, the day of %v starts at %v, and once sent at %v", name, at, want, got)
			}
		}
	}
}

func TestSpecsFromElsewhereAreChecked(t *testing.T) {
	for _, text := range []string{
		`{"keys":[{"kind":"time"}]}`, `{"keys":[{"kind":"time","step":{"Fixed":-5}}]}`, `{"keys":[{"kind":"time","step":{"Fixed":5,"Days":1}}]}`,
		`{"keys":[{"kind":"value"}]}`, `{"keys":[{"kind":"other"}]}`, `{"measures":[{"func":"sum"}]}`,
		`{"measures":[{"func":"percentile","field":"n","percent":101}]}`, `{"measures":[{"func":"least","field":"n"}]}`,
	} {
		var spec Spec
		if err := json.Unmarshal([]byte(text), &spec); err != nil {
			t.Fatal(err)
		}
		if _, err := New(spec); err == nil {
			t.Errorf("%s is taken", text)
		}
	}
}

// FuzzDecode holds that any bytes give an error, or groups that can be finished.
func FuzzDecode(f *testing.F) {
	p := withBudget(f, richSpec(), budgetBytes)
	var sound bytes.Buffer
	if err := errors.Join(p.AddEntries(manyEntries(6)), p.Encode(&sound)); err != nil {
		f.Fatal(err)
	}
	for i := range sound.Len() {
		flipped := slices.Clone(sound.Bytes())
		flipped[i] ^= 0xc1
		f.Add(flipped)
		if err := withBudget(f, richSpec(), budgetBytes).Decode(bytes.NewReader(sound.Bytes()[:i])); err == nil {
			f.Errorf("the first %d of %d bytes pass for all", i, sound.Len())
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if p := withBudget(t, richSpec(), budgetBytes); p.Decode(bytes.NewReader(data)) == nil {
			finished(t, p)
		}
	})
}
