package mention_test

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
)

func split(t *testing.T, line string) *record.Record {
	t.Helper()
	r, err := syntax.NewParser(syntax.Options{Zone: time.UTC}).Parse([]byte(line))
	if err != nil {
		t.Fatal(err)
	}
	return &r.Record
}

// redacts takes lines that mark each change as «before», or as «before→after» where that is not the usual word.
func redacts(t *testing.T, set *mention.Set, lines ...string) {
	t.Helper()
	for _, marked := range lines {
		var line, want string
		for part := range strings.SplitSeq(marked, "»") {
			same, change, changes := strings.Cut(part, "«")
			before, after, explicit := strings.Cut(change, "→")
			if changes && !explicit {
				after = mention.Redacted
			}
			line, want = line+same+before, want+same+after
		}
		r := split(t, line)
		got := mention.Redact(r, set.Finder().Record(r))
		if string(got.Line) != want {
			t.Errorf("\nline %s\n got %s\nwant %s", line, got.Line, want)
		} else if slices.ContainsFunc(set.Finder().Record(&got), mention.IsSure) {
			t.Errorf("the split of %s still names them: %q", want, got.Fields())
		}
	}
}

// check holds a person in the clear and as hashes to the same answers.
func check(t *testing.T, p mention.Person, lines ...string) {
	t.Helper()
	redacts(t, mention.NewSet(p), lines...)
	var hashed mention.Set
	hashed.AddHashed([]byte("key"), p.Hash([]byte("key")))
	redacts(t, &hashed, lines...)
}

func TestADistinctIDCountsWhereverItStands(t *testing.T) {
	check(t, mention.Person{ID: "u_1042", Lookalikes: []string{"u_1042_b"}},
		`{"msg":"«U_1042», user_«u_1042»_invoice.pdf, user«U_1042», not u_10420, menu_1042 or u_1042_b","caf\u00e9":"\u00e9 «\u0075_1042»"}`,
		`{"url":"/r?next=%2Fusers%2F«u%5F1042»&b=%252F«u_1042»","html":"&lt;«u&#95;1042»&gt;","c":"\u001b[1m«u_1042»\u001b[0m"}`,
		`{"seen":{"«u_1042»":{"n":1},"of «u_1042»":{}},"body":"{\"who\":\"x\\n«u_1042»\"}","zh":"用户«u_1042»登录"}`,
		`{"log":"{\"msg\":\"by \\\"«u_1042»\\\"\",\"«u_1042»\":1}\n","stream":"stdout","time":"2026-03-01T10:00:00Z"}`,
		`time=2026-02-10T08:00:01Z level=INFO msg="for «u_1042»" owner=«u_1042» «u_1042»=1`,
		`192.0.2.7 - adm [10/Feb/2026:08:00:02 +0000] "GET /users/«u_1042» HTTP/1.1" 200 12 "-" "\x22«u_1042»"`,
		"2026-02-10 08:00:00 \x1b[31mERROR\x1b[0m failed target=«u_1042»\n\tat Pay.charge(«u_1042»)",
		`{"__REALTIME_TIMESTAMP":"1770710400000000","MESSAGE":[27,32,«117,95,49,48,52,50→114,101,100,97,99,116,101,100»],"PRIORITY":"6"}`)
	check(t, mention.Person{ID: "3f2504e0-4f89-11d3-9a0c-0305e82c3301"},
		`{"a":"«3F2504E0-4F89-11D3-9A0C-0305E82C3301»","d":"id«3f2504e0-4f89-11d3-9a0c-0305e82c3301»","b":"«3f2504e04f8911d39a0c0305e82c3301»","c":"3f2504e0-4f89-11d3-9a0c-0305e82c3302"}`)
	check(t, mention.Person{ID: "9007199254740993"}, `{"x":[«9007199254740993→null»,9007199254740992],"m":"job:«9007199254740993»"}`)
	check(t, mention.Person{ID: "Größe.Müller"}, `{"q":"n=«Gr%C3%B6%C3%9Fe.m%C3%BCller»","h":"«GR&Ouml;&szlig;E.MÜLLER»"}`)
}

func TestLinkedIdentifiers(t *testing.T) {
	linked := []mention.Identifier{{mention.Email, "ann@example.com"}, {mention.Phone, "+47 912 34 567"}, {mention.Phone, "+1 (555) 010-2233"},
		{mention.Name, "annie"}, {mention.Name, "Ann Berg"}}
	check(t, mention.Person{ID: "u_7", Linked: linked, Shared: []mention.Identifier{{mention.Email, "desk@example.com"}}},
		`{"m":"to <«Ann@Example.com»>, «ann%40example.com». user_«ann@example.com».pdf desk@example.com"}`,
		`{"m":"joann@example.com jo.ann@example.com mary-ann@example.com jo_ann@example.com ann@example.com.au"}`,
		`{"sms":"«+47 912 34 567»","n":"+«4791234567»","q":"?name=«Ann+Berg»"}`,
		`{"m":"call «555-010-2233» or +«15550102233», not 555-010-2234"}`,
		`{"username":"«annie»","song":"annie"}`)
}

func TestAnAmbiguousIDCountsOnlyWhereAPersonStands(t *testing.T) {
	check(t, mention.Person{ID: "200"},
		`{"userId":7,"status":200,"msg":"took 200 ms, got 200","order":{"id":200,"customerId":«200→null»},"createdBy":"«200»"}`,
		`{"m":"blocked user «200».","p":"/users/«200»/orders/200","f":"user_«200»_x.pdf","body":"{\"ownerId\":«200→null»,\"n\":200}"}`,
		`{"userIds":[1,«200→null»],"users":{"«200»":200},"codes":{"200":1},"activeUsers":200,"m":"200 users, user 2000, user 200.5"}`,
		`2026-02-10 08:00:00 INFO paid customerId=«200» status=200`)
	check(t, mention.Person{ID: "admin"},
		`{"userId":"bob","role":"admin","path":"/admin/keys","msg":"granted admin, user admin-bot","admin":true}`,
		`{"userId":"Admin","msg":"sorted by admin"}`,
		`{"owner":"«admin»","msg":"«admin» shared /admin/keys"}`,
		`Feb 10 08:00:00 web cron[1]: approved by «admin» in /home/«admin»/x`)
	check(t, mention.Person{ID: "u1"}, `{"m":"locked «u1», not u10, U1, u1_old or %41u1"}`)
	check(t, mention.Person{ID: "10.0.0.1"}, `{"ip":"10.0.0.1"}`)
}

func TestASecretGoesInEverySpelling(t *testing.T) {
	const secret = "key_Ab3/x+Yz9=="
	var set mention.Set
	set.AddSecret(secret)
	redacts(t, &set, `{"a":"x«key_Ab3/x+Yz9==»y","b":"?k=«key_Ab3%2Fx%2BYz9%3D%3D»","«key_Ab3\/x+Yz9==»":1,"c":"«key_Ab3&#x2F;x&plus;Yz9==»"}`)
	for _, user := range []string{"", "a:", "ab:", "abc:"} {
		header := "Basic " + base64.StdEncoding.EncodeToString([]byte(user+secret))
		if len(set.Finder().Text([]byte(header))) == 0 {
			t.Errorf("%s is missed", header)
		}
	}
}

func TestTies(t *testing.T) {
	ties := func(line, want string) {
		t.Helper()
		var got []string
		for _, id := range new(mention.TieFinder).Ties(split(t, line)) {
			got = append(got, id.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s ties %q, want %s", line, got, want)
		}
	}
	ties(`{"userId":"u_1","email":"a@example.com","session":{"id":"s9f8e7d6"},"ctx":{"phone":"+4791234567"},"username":"annie"}`,
		"a@example.com s9f8e7d6 +4791234567 annie")
	ties(`{"userId":"u_1","to":"b@example.com","target":{"email":"b@example.com"},"inviteeEmail":"b@example.com","ip":"10.0.0.1"}`, "")
	ties(`{"userId":"u_1","customer":{"id":"u_2","email":"b@example.com"},"session":"opened","phone":"0000000","username":"unknown"}`, "")
	ties(`{"userId":"u_1","msg":"signup email=a@example.com to=b@example.com"}`, "a@example.com")
	ties(`{"email":"a@example.com"}`, "")
}

// A finder that went back over the text for each hit would not finish.
func TestRepetitiveTextTakesLinearTime(t *testing.T) {
	finder := mention.SetOfUsers([]string{"1", "a", "u1", "aa.b"}).Finder()
	for _, unit := range []string{"1 ", "aa.b ", "user 1 ", "u1_", "%31 ", "&", " ", "é", "用"} {
		r := split(t, `{"owner":"a","msg":"`+strings.Repeat(unit, 100_000/len(unit))+` aa.b"}`)
		if redacted := mention.Redact(r, finder.Record(r)); !strings.HasSuffix(string(redacted.Line), `redacted"}`) {
			t.Errorf("the id after many %q stayed", unit)
		}
	}
}

func TestANumberBesideAPersonMayBeAnAmount(t *testing.T) {
	check(t, mention.Person{ID: "4711"},
		`{"cpu":{"user":4711},"maxPerUser":4711,"msg":"per user 4711 ms","m":"role=user id=4711","timeUserId":«4711→null»}`,
		`{"a":"User(id=«4711», n=4711)","b":"userIds=[12, «4711»] sizes=[12, 4711]","c":"{\"user\":{\"id\":«4711→null»}}","d":"user «4711» bytes=3"}`)
}

func TestAUserWhoseIDDiffersInItsCaseIsSpared(t *testing.T) {
	check(t, mention.Person{ID: "mark", Lookalikes: []string{"Mark"}}, `{"owner":"Mark","author":"«mark»","sender":"«MARK»","msg":"user=Mark"}`)
}

func TestWhereAnAddressEnds(t *testing.T) {
	check(t, mention.Person{ID: "ann@example.com"},
		`{"a":"export_«ann@example.com»_2026.csv","b":"«ann@example.com»-1","c":"«ann@example.com».2026.zip","d":"b'«ann@example.com»'"}`,
		`{"a":"o'ann@example.com jo_ann@example.com ann@example.com-mail.net ann@example.com.au"}`)
}

func TestAnAccentMayFollowItsLetter(t *testing.T) {
	check(t, mention.Person{ID: "j\u00fcrgen.k"}, "{\"file\":\"/tmp/«ju\u0308rgen.k».pdf\"}")
}

func TestRedactedKeysStayApart(t *testing.T) {
	linked := []mention.Identifier{{mention.Email, "ann@example.com"}}
	check(t, mention.Person{ID: "u_1042", Linked: linked},
		`{"n":{"«u_1042→redacted-1»":{"a":1},"«ann@example.com→redacted-2»":{"b":2}}}`,
		`{"n":{"redacted":1,"redacted-1":2,"«u\u005f1042→redacted-2»":3}}`,
		`{"a":{"«u_1042»":1},"b":{"«ann@example.com»":2}}`)
}

func TestASecretIsKnownByItsHashes(t *testing.T) {
	var hashed mention.Set
	for _, secret := range []string{"key_Ab3/x+Yz9==", "correct horse battery", "hunter2"} {
		hashed.AddHashed([]byte("key"), mention.HashSecret([]byte("key"), secret))
	}
	redacts(t, &hashed, `{"a":"x«KEY_Ab3/x+Yz9==»y","b":"«key_Ab3%2Fx%2BYz9%3D%3D»","c":"«a2V5X0FiMy94K1l6OT09»","d":"key_Ab3/x+Yz8=="}`,
		`{"a":"«correct horse battery»","b":"q=«correct+horse+battery»","c":"«hunter2» hunter22"}`)
}

func TestAStatusAfterAPathIsNoPerson(t *testing.T) {
	check(t, mention.Person{ID: "200"}, `{"a":"GET /user 200 12ms","b":"POST /login: 200","c":"GET /user -> 200","d":"GET /user/«200» 200","sessionId":200}`)
}
