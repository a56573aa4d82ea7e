package retention_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/importer"
	"github.com/shardlog/shardlog/retention"
)

var personSeeds = flag.Uint64("person-seeds", 6, "how many random logs a person is planted in")

// planter writes a log with one person in it, among people who look like them.
type planter struct {
	*rand.Rand
	id, email, session string
	second             int

	records       []string
	own, mentions int64
	innocent      []string // the records that do not name the person
}

// The person's identifiers each have a part that no lookalike and no escape changes.
var plantedMarks = []string{"7391852", "quixby", "e5d4c3b2a1"}

func newPlanter(seed uint64) *planter {
	p := &planter{Rand: rand.New(rand.NewPCG(seed, 0)), email: "zo.quixby@example.org", session: "s-e5d4c3b2a1"}
	p.id = p.pick("u_7391852", "cus-7391852-eu", "3f2504e0-4f89-11d3-9a0c-0305e7391852", "auth0|7391852x")
	p.add(true, fmt.Sprintf(`{"time":"%s","userId":"%s","email":"%s","session":{"id":"%s"}}`, p.time(time.RFC3339), p.id, p.email, p.session))
	p.own++
	for range 40 + p.IntN(600) {
		switch user, word := p.pick("adm_1", "u_7391853", "200"), p.lookalike(); p.IntN(6) {
		case 0:
			p.own++
			p.add(true, p.record(p.pick(p.id, strings.ToUpper(p.id)), word, true))
		case 1:
			p.mentions++
			p.add(true, p.record(user, p.disguised(p.pick(p.id, p.email, p.session)), false))
		default:
			p.add(false, p.record(user, word, false))
		}
	}
	return p
}

func (p *planter) pick(choices ...string) string { return choices[p.IntN(len(choices))] }

func (p *planter) time(layout string) string {
	p.second += 1 + p.IntN(20_000)
	return today.Add(-200*day + time.Duration(p.second)*time.Second).Format(layout)
}

func (p *planter) add(named bool, text string) {
	if p.records = append(p.records, text); !named {
		p.innocent = append(p.innocent, text)
	}
}

func (p *planter) lookalike() string {
	return p.pick("u_7391853", "u_739185", "zo.quixley@example.org", "s-e5d4c3b2a2", "3f2504e0-4f89-11d3-9a0c-0305e7391853", "200", "admin")
}

// disguised spells an identifier without a space or a quote.
func (p *planter) disguised(text string) string {
	escape := func(format string) string {
		var escaped strings.Builder
		for _, r := range text {
			if strings.ContainsRune("_-@|.", r) {
				fmt.Fprintf(&escaped, format, r)
			} else {
				escaped.WriteRune(r)
			}
		}
		return escaped.String()
	}
	return p.pick(text, strings.ToUpper(text), "user_"+text+".pdf", "%2Fa%2F"+escape("%%%02X"), escape("%%25%02x"), "&lt;"+escape("&#%d;")+"&gt;")
}

// record puts a word somewhere in a record of some syntax. With mustOwn, the syntax has a place for the user.
func (p *planter) record(user, word string, mustOwn bool) string {
	object := func() string {
		inJSON := p.pick(word, strings.NewReplacer("_", `\u005f`, "@", `\u0040`).Replace(word))
		place := p.pick(`"msg":"saw %s today"`, `"a":{"list":[1,"%s"]}`, `"seen":{"%s":1}`, `"body":"{\"x\":\"\\n%s\"}"`)
		return fmt.Sprintf(`{"time":"%s","userId":"%s",`+place+`}`, p.time(time.RFC3339), user, inJSON)
	}
	syntaxes := 6
	if !mustOwn {
		syntaxes = 9
	}
	switch p.IntN(syntaxes) {
	case 0:
		return object()
	case 1:
		return fmt.Sprintf(`time=%s level=info user=%s msg="saw %s today" other=%[3]s`, p.time(time.RFC3339), user, word)
	case 2:
		return fmt.Sprintf(`192.0.2.7 - %s [%s] "GET /a/%s HTTP/1.1" 200 12`, user, p.time("02/Jan/2006:15:04:05 -0700"), word)
	case 3:
		return fmt.Sprintf("%s ERROR [main] shop.Pay - failed userId=%s\njava.lang.IllegalStateException: no %s\n\tat shop.Pay.charge(Pay.java:91)",
			p.time("2006-01-02 15:04:05,000"), user, word)
	case 4:
		return fmt.Sprintf(`{"log":"%s\n","stream":"stdout","time":"%s"}`, record.String.Encode(nil, object()), p.time(time.RFC3339))
	case 5:
		return fmt.Sprintf(`{"userId":"%s","msg":"without a time: %s","n":%d}`, user, word, p.Int())
	case 6:
		return fmt.Sprintf(`<34>1 %s web sshd 7 - [who@1 name="%s"] closed for %[2]s`, p.time(time.RFC3339), word)
	case 7:
		return fmt.Sprintf("%s \x1b[31mERROR\x1b[0m lost \x1b[1m%s\x1b[0m key=%[2]s", p.time(time.RFC3339), word)
	}
	return fmt.Sprintf(`%s stdout F {"msg":"in a pod: %s"}`, p.time(time.RFC3339Nano), word)
}

func TestAPlantedPersonGoesForGood(t *testing.T) {
	for seed := range *personSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			p, f, now := newPlanter(seed), newFixture(t), today
			store, err := engine.Open(f.Dir(), engine.Options{Now: func() time.Time { return now }})
			f.must(err)
			log := strings.Join(p.records, "\n") + "\n"
			importText := func(text string, o importer.Options) importer.Summary {
				path := importer.Stdin
				if o.Zone, o.Stdin = time.UTC, strings.NewReader(text); o.Instance != "piped" {
					path = filepath.Join(t.TempDir(), "app.log")
					f.must(os.WriteFile(path, []byte(text), 0o600))
				}
				summary, err := importer.Import(t.Context(), store, []string{path}, o)
				f.must(err)
				return summary
			}
			wantGone := func(after string) {
				t.Helper()
				if found := enginetest.Traces(t, f.Store, slices.Concat(plantedMarks, []string{"QUIXBY", "E5D4C3B2A1"})...); len(found) > 0 {
					left := slices.DeleteFunc(f.entries(), func(e entry.Entry) bool {
						return !slices.ContainsFunc(plantedMarks, func(mark string) bool { return strings.Contains(strings.ToLower(fmt.Sprint(e.Fields())), mark) })
					})
					t.Fatalf("after %s, traces are left in %q, and in %d entries such as %s", after, found, len(left), append(left, entry.Entry{})[0].Line)
				}
			}

			importText(log, importer.Options{})
			if p.IntN(2) == 0 {
				f.sealAll()
			}
			before := f.entries()
			plan := f.prepare(retention.Delete, user(p.id))
			exported, err := f.Count(t.Context(), engine.Filter{Users: []string{p.id}, Mentions: true, People: plan.People})
			f.must(err)
			if outcome := f.apply(plan); outcome.Deleted != p.own || outcome.Redacted != p.mentions || exported != p.own+p.mentions {
				t.Errorf("%+v and %d exported, with %d of theirs and %d mentions", outcome.Tally, exported, p.own, p.mentions)
			}
			wantGone("the erasure")
			wantOthersUnchanged(t, p, before, f.entries())

			now = today.Add(day)
			if s := importText(log, importer.Options{Instance: "piped"}); s.Suppressed != p.own || s.Imported != int64(len(p.records))-p.own {
				t.Errorf("a pipe gave %+v, with %d of theirs", s.Counts, p.own)
			}
			importText(log, importer.Options{Again: true})
			importText(p.innocent[0]+"\n"+log, importer.Options{Instance: "edited"})
			var lines [][]byte
			for _, text := range p.records {
				if !strings.Contains(text, "\n") {
					lines = append(lines, []byte(text))
				}
			}
			f.must(store.Append(t.Context(), "appended", lines...))
			wantGone("importing it all again")

			f.add("later", aged(-day, `"userId":"%s"`, p.id))
			if v, err := f.Verify(t.Context(), nil); err != nil || v.Entries+v.Mentions != 0 || len(v.Breaks) > 0 {
				t.Errorf("verifying gave %+v, %v", v, err)
			}
			if v, err := f.Verify(t.Context(), []engine.Person{{ID: p.id}}); err != nil || v.Entries != 1 {
				t.Errorf("their later entry: %+v, %v", v, err)
			}
		})
	}
}

func wantOthersUnchanged(t *testing.T, p *planter, before, after []entry.Entry) {
	t.Helper()
	byID := map[uint64]entry.Entry{}
	for _, e := range after {
		byID[e.ID] = e
	}
	for _, old := range before {
		switch now, kept := byID[old.ID]; {
		case slices.Contains(p.innocent, string(old.Line)):
			if string(now.Line) != string(old.Line) || !slices.Equal(now.Fields(), old.Fields()) {
				t.Errorf("%s became %s", old.Line, now.Line)
			}
		case kept && (now.User != old.User || now.Nanos != old.Nanos || now.Level != old.Level || json.Valid(now.Line) != json.Valid(old.Line)):
			t.Errorf("%s became %s, of user %q", old.Line, now.Line, now.User)
		}
	}
}

func TestACommitThatRacesWithAnErasureIsSuppressed(t *testing.T) {
	f := newFixture(t)
	writer, err := f.NewWriter("web")
	f.must(err)
	other := openFixture(t, f.Dir(), engine.Options{})
	var batch engine.Batch
	other.add("web", aged(day, `"userId":"u_77"`), aged(day, `"msg":"locked u_77"`))
	for _, e := range f.entries() {
		for range enginetest.BlockRows / 2 {
			batch.Add(e.Record(), e.Level, e.Nanos, "")
		}
	}
	writer.Write(&batch)
	_, err = other.Delete(t.Context(), user("u_77"))
	f.must(err)
	f.must(writer.Commit(t.Context()))
	if found, n := enginetest.Traces(t, f.Store, "u_77"), writer.TakeSuppressed()[""]; len(found) > 0 || n != enginetest.BlockRows/2 {
		t.Errorf("%d were suppressed, and traces are left in %q", n, found)
	}
}

func TestARedactionOfValuesLeavesTheRestOfABlockAsItWas(t *testing.T) {
	f := newFixture(t)
	var lines [][]byte
	for n := range 3000 {
		lines = append(lines, aged(day-time.Duration(n), `"userId":"u_%d","msg":"sent %d to u_%d","tags":["a","of u_%d"]`, 1000+n%7, n, 1000+n%11, 1000+n%13))
	}
	f.add("web", lines...)
	f.sealAll()
	var want []string
	for _, e := range f.entries() {
		if e.User != "u_1003" {
			want = append(want, strings.ReplaceAll(string(e.Line), "u_1003", "redacted"))
		}
	}
	f.apply(f.prepare(retention.Delete, user("u_1003")))
	if !slices.EqualFunc(f.entries(), want, func(e entry.Entry, line string) bool { return string(e.Line) == line }) {
		t.Error("the survivors are not as they were, less the id")
	}
	report, err := f.Check(t.Context(), "", nil)
	if found := enginetest.Traces(t, f.Store, "u_1003"); err != nil || len(report.Damaged)+len(found) > 0 {
		t.Errorf("the check gave %+v, %v, and traces are left in %q", report, err, found)
	}
}
