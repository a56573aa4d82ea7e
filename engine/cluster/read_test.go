package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/engine/entry"
)

// awkwardLines hold what VictoriaLogs would change, drop or refuse.
func awkwardLines() []string {
	var wide []string
	for i := range 1200 {
		wide = append(wide, fmt.Sprintf(`"k%d":%d`, i, i))
	}
	return append(dated(
		`"n":12.10,"msg":"one"`, `"n":12.1,"msg":"two"`, `"n":"1_000"`, `"n":1000,"user":"007"`, `"n":-0,"user":"7"`, `"n":"2s"`,
		`"n":9007199254740993`, `"n":9007199254740992`, `"n":null,"e":""`, `"n":[1,12.1]`, `"n":{"below":1}`, `"n":500,"level":"error"`,
		`"msg":"STRAßE \u00c9cole \"quoted\" back\\slash","ip":"010.0.0.1"`, `"msg":"a\u0062c\nline","ip":"10.0.0.1:80"`,
		`"_time":"then","_msg":"mine","_stream":"{a=\"b\"}","shardlog.id":"9","a*":"star"`, `"v":"\") OR * | delete (\"","msg":"missing _msg field"`,
		`"`+strings.Repeat("k", 200)+`":"long"`, `"msg":"giant `+strings.Repeat("x", 600<<10)+` end","n":500`, strings.Join(wide, ","),
		"\"msg\":\"caf\xe9 latin\"", `"msg":"paid amount=12.1 n=7"`,
	), stamp(40)+" WARN disk n:500 is full", "time="+stamp(41)+` level=info msg="slow query" n=12.1`)
}

var awkwardTerms = []string{
	"n:12.1", "n:12.10", "n=1000", "n:500", "n:>=500", "n:>500", "n:<12.1", "n:>9007199254740992", "n:>=1s", "n:*", "n:null", "e:*", `e:""`, "n:12*",
	"user:007", "user:7", "user:*", "level:>=warn", "level:*", "ip:10.0.0.0/8", "ip:10.0.0.1", "strasse", "école", `"\"quoted\" back\\slash"`, "abc",
	"missing", "message:*", "message:one", `message:~"^a.c"`, "_time:then", "_msg:mine", "shardlog.id:9", `v:"\") OR * | delete (\""`, "long",
	"giant", "end", "k1199:1199", "latin", `"level=info msg"`, "amount:12.1", "instance:default", "source:*",
}

func TestEveryEntryComesBackAsItWas(t *testing.T) {
	c := newTenant(t)
	store, _ := enginetest.StoreOf(t, engine.Options{Origin: "web1"}, awkwardLines())
	if result := c.ship(store); result.Shipped != int64(len(awkwardLines())) {
		t.Errorf("shipping gives %+v", result)
	}
	got, want := entriesOf(t, c, ""), entriesOf(t, store, "")
	for i := range min(len(got), len(want)) {
		described := func(e entry.Entry) []any {
			return []any{e.Nanos, e.Origin, e.Instance, e.Line, e.User, e.IP, e.Message, e.Level, e.JSON, e.Fields(), e.Split.Roles}
		}
		if !reflect.DeepEqual(described(got[i]), described(want[i])) {
			t.Errorf("%.200q came back as %.200q", want[i].Line, got[i].Line)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	term := func() string { return awkwardTerms[random.IntN(len(awkwardTerms))] }
	for _, one := range awkwardTerms {
		for _, query := range []string{one, "NOT " + one, fmt.Sprintf("NOT (%s OR NOT %s) OR %s", one, term(), term())} {
			checkSame(t, c, store, query)
		}
	}
	for _, field := range []string{"n", "e", "user", "ip", "level", "message", "instance", "origin", "_msg", "k5"} {
		got, gotErr := engine.Top(t.Context(), c, engine.Filter{}, field, 0)
		want, wantErr := engine.Top(t.Context(), store, engine.Filter{}, field, 0)
		if gotErr != nil || wantErr != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("the top of %s is %.40v, %v; want %.40v, %v", field, got, gotErr, want, wantErr)
		}
	}
}

func foreignRow(second int, members string) string {
	return fmt.Sprintf(`{"_time":%q,%s}`, stamp(second), members)
}

func TestOtherShippersRowsAreEntries(t *testing.T) {
	c := newTenant(t)
	c.insert(
		foreignRow(1, `"app":"cart","_msg":"Größe paid amount=12","level":"ERROR","user_id":"u_17","http":{"status":500}`),
		foreignRow(2, `"app":"cart","level":"info","message":"its own"`),
		foreignRow(3, `"app":"web","note":"silent"`),
	)
	wrapped := newTenant(t)
	wrapped.insert(foreignRow(1, `"_msg":"{\"level\":\"warn\",\"user\":\"u_17\"}"`), foreignRow(2, `"_msg":"level=warn msg=hi user=u_17"`))
	if got := linesOf(t, wrapped, "level:warn user:u_17"); len(got) != 2 {
		t.Errorf("the records inside messages give %q", got)
	}
	for query, want := range map[string]int{
		"": 3, "level:error": 1, "-level:*": 1, "user:u_17": 1, "GRÖSSE": 1, "http.status:>=500": 1, `"amount=12"`: 1, "missing": 0,
		"message:*": 2, `message:"its own"`: 1, "app:(cart OR web)": 3, "-app:cart": 1,
	} {
		if got := linesOf(t, c, query); len(got) != want {
			t.Errorf("%q gives %q, want %d", query, got, want)
		}
	}

	// More rows than a window holds are at one instant, and many are alike.
	var crowd []string
	for i := range 300 {
		crowd = append(crowd, foreignRow(2, fmt.Sprintf(`"app":"crowd","_msg":"row %d"`, i%100)))
	}
	c.insert(crowd...)
	seen := map[entry.Cursor]bool{}
	for r, more := (engine.Request{Limit: 41}), true; more; {
		page, err := engine.ReadPage(t.Context(), c, r)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range page.Entries {
			seen[e.Cursor()] = true
		}
		r.Cursor, more = page.NextCursor, page.HasMore
	}
	before, err := c.State(t.Context())
	if err != nil || len(seen) != 303 || before.Count != 303 {
		t.Errorf("the pages hold %d entries, and the state is %+v, %v", len(seen), before, err)
	}
	c.insert(foreignRow(4, `"app":"web","_msg":"later"`))
	after, _ := c.State(t.Context())
	if count, err := engine.Count(t.Context(), c, engine.Filter{After: before.Watermark, Through: after.Watermark}); count != 1 || err != nil {
		t.Errorf("%d entries, %v, lie between the watermarks", count, err)
	}
}
