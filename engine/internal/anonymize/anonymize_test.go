package anonymize_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/internal/anonymize"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
)

type fataler interface{ Fatal(...any) }

func split(t fataler, line string) *record.Record {
	r, err := syntax.NewParser(syntax.Options{Zone: time.UTC}).Parse([]byte(line))
	if err != nil {
		t.Fatal(err)
	}
	return &r.Record
}

func anonymized(t fataler, line string, users ...string) string {
	return string(anonymize.New(mention.SetOfUsers(users)).Record(split(t, line)).Line)
}

// check takes a line that marks each change as «before→after», or as «before» where the placeholder comes after.
func check(t *testing.T, marked string, users ...string) {
	t.Helper()
	var line, want string
	for part := range strings.SplitSeq(marked, "»") {
		same, change, changes := strings.Cut(part, "«")
		before, after, explicit := strings.Cut(change, "→")
		if changes && !explicit {
			after = anonymize.Placeholder
		}
		line, want = line+same+before, want+same+after
	}
	if got := anonymized(t, line, users...); got != want {
		t.Errorf("\nline %s\n got %s\nwant %s", line, got, want)
	}
}

func TestUser(t *testing.T) {
	check(t, `{"token":"«abc»","session":"«opened»","msg":"opened /reset?token=«def»&page=2"}`)
	check(t, `{"userId":"«u1»", "msg":"«u1» locked u10 and xu1, said U1","path":"/users/«u1»/cart","key":"cart_«u1»"}`)
	check(t, `{"userId":"«u1»","scores":{"«u1»":3,"u10":4,"of «u1»":{}},"tags":["«u1»","u2"]}`)
	check(t, `{"userId":"«\u0075\u0031»","msg":"«a\n\u00751→a\nanonymized»","«\u00751»":true,"same":"\u0041"}`)
	check(t, `{"user":"«zoë»","msg":"«zoë», not zoëy","url":"/p?user=«zo%C3%AB»&x=%20"}`)
	check(t, `{"user":"«CORP\\nancy»","msg":"logon by «CORP\\nancy»"}`)
	check(t, `{"user":"«bob»","msg":"\u001b[31m«bob»\u001b[0m and 用户«bob»登录"}`)
	check(t, `{"user":"«user»","message":"a «user»"}`)
	check(t, `{"user":"«message»","message":"hello"}`)
	check(t, `{"user":"«a\":»","a":"b"}`)
	check(t, `{"userId":"«admin»","msg":"«admin» locked «u1»"}`, "u1")
	check(t, `{"msg":"nobody in particular","n":1.50,"ok":true, "e":"\/"}`)
}

func TestNumericUser(t *testing.T) {
	check(t, `{"time":"2026-01-01T01:01:01.1Z","userId":«1→null»,"attempt":1,"orderId":"1","ownerId":«1→null»,"createdBy":"«1»","v":"1.1"}`)
	check(t, `{"userId":"«1»","msg":"user «1» took 1 ms on attempt 1 of 3 over HTTP/1.1, at 1:05","path":"/v1/users/«1»/orders/11"}`)
	check(t, `{"userId":«12→null»,"msg":"2026-12-12 12:12:12, 12/Aug/2026, 2026/12/12, Dec 12, 12% done for user «12»"}`)
	check(t, `2026-03-01T12:00:12Z stdout F {"userId":«12→null»,"users":{"«12»":12}}`)
	check(t, `{"userId":«9007199254740993→null»,"x":[«9007199254740993→null»,9007199254740992],"msg":"job:«9007199254740993»-2"}`)
}

func TestOtherIdentifyingFields(t *testing.T) {
	check(t, `{"user":{"id":"«u1»","name":"«Ann Lee»","email":"«ann@example.com→***@***»","age":«41→null»,"role":"admin","mfa":true,`+
		`"profile":{"bio":"«hi»"}},"msg":"welcome, «Ann Lee»","name":"web"}`)
	check(t, `{"user.id":"«u1»","user.full_name":"«Ann Lee»","user_agent.original":"curl/8.5.0"}`)
	check(t, `{"req":{"userId":"«u1»","method":"GET","headers":{"Cookie":"«sid=9f»"}},"session_id":"«9f8e»","requestId":"r1"}`)
}

func TestLikenessIsNoReason(t *testing.T) {
	check(t, `{"userId":"«admin»","path":"/admin/keys","msg":"GET /admin/keys","role":"admin","owner":"«admin»"}`)
	check(t, `{"userId":«10500→null»,"amount":10500,"msg":"paid 10500"}`)
}

func TestSecretsAndNames(t *testing.T) {
	check(t, `{"userId":"«u_7»","name":"«Ann Berg»","msg":"hello «Ann Berg»"}`)
	check(t, `{"userId":"«u_7»","name":"OrderService"}`)
	check(t, `{"card":"«4111111111111111»","n":«4111111111111111→null»,"msg":"paid by «4111 1111 1111 1111», order 4111111111111112"}`)
	check(t, `{"msg":"got «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln». Bearer «abcdef0123456789», basic understanding"}`)
	check(t, `{"cmd":"mysql -u root -p«hunter2» db; curl -u «ann:pw» --token '«a b»'","dsn":"postgres://«app:s3cret»@db:5432/x","ls":"mkdir -p dir"}`)
}

func TestPseudonymsKeepPeopleApart(t *testing.T) {
	a := anonymize.NewForExport(mention.Person{ID: "u_1042"}, mention.Person{ID: "u_2000"}, mention.Person{ID: "77"})
	values := func(line string) []record.Field { return new(a.Record(split(t, line))).Fields() }
	ann := values(`{"userId":"u_1042","trace":"f298e809a99cb8a0"}`)[0].Value
	other := values(`{"userId":"u_2000","msg":"GET /users/U_1042/orders","ownerId":77,"status":77}`)
	if other[0].Value == ann || other[1].Value != "GET /users/"+ann+"/orders" || len(other[2].Value) != 15 || other[3].Value != "77" {
		t.Errorf("with %s for the first user, the second's entry became %v", ann, other)
	}
	if got := fmt.Sprint(a.Remaining()); got != "[{msg free text 1} {trace ids 1}]" {
		t.Errorf("what remains is %s", got)
	}
}

func TestAddresses(t *testing.T) {
	check(t, `{"ip":"203.0.113.«77→0»:4711","xff":"198.51.100.«7→0», 10.0.0.«1→0»","all":["192.0.2.«255→0»"]}`)
	check(t, `{"msg":"from 203.0.113.«77→0». To http://203.0.113.«9→0»/x, /block/203.0.113.«9→0», db/10.1.1.«9→0»:5432, 10.0.0.«1→0»-10.0.0.«9→0»"}`)
	check(t, `{"msg":"IP 203.0.113.«77→0».443 > client_203.0.113.«077→0»","url":"/r?to=203%2E0%2E113%2E«77→0»","203.0.113.«5→0»":2}`)
	check(t, `{"ip":"[«2001:db8:1:2::7→2001:db8:1::»]:443","a":"src:«2001:DB8:1:2:3:4:5:6→2001:db8:1::»:8080","b":"via «fe80::1→fe80::»%eth0."}`)
	check(t, `{"msg":"peer «2001:db8:1:2::7→2001:db8:1::»: reset by «2001:db8:a:b::1→2001:db8:a::».","c":"::ffff:203.0.113.«77→0»"}`)
	check(t, `{"msg":"«2001:db8:1:2::7→2001:db8:1::»:error, «::ffff:cb00:714d→::ffff:203.0.113.0»"}`)
	check(t, `{"ua":"Mozilla/5.0 Chrome/120.0.1.2 (rv:1.9.2.13)","msg":"v1.2.3.4, version 1.2.3.4","appVersion":"1.2.3.4"}`)
	check(t, `{"msg":"1.3.6.1.4.1.9, 1.2.3, 999.1.1.1, 10.0.19041.1, 12:30:45, aa:bb:cc:dd:ee:01, std::vector, Face::add, a :: b"}`)
}

func TestEmails(t *testing.T) {
	check(t, `{"msg":"to <«ann.lee+x@mail.example.co.uk→***@***»>, '«o'hara@example.com→***@***»' and «bø@blåbær.no→***@***»."}`)
	check(t, `{"url":"/s?q=%20«ann%2Bx%40example.com→***@***»&next=%2Fa%3Fb%3D«ann%2540example.com→***@***»"}`)
	check(t, `{"userId":"«ann45»","msg":"mail «ann45@example.com→***@***»","«bob@example.com→***@***»":1}`)
	check(t, `{"msg":"lodash@4.17.21 logo@2x.png getty@tty1.service root@host @here"}`)
}

func TestLocations(t *testing.T) {
	check(t, `{"geo":{"country":"NO","region":"«Oslo»","lat":«59.9→null»,"pos":[«1.5→null»],"country_name":"Norway"},"region":"eu-west-1"}`)
	check(t, `{"geoip":{"city":{"names":{"en":"«Oslo»"}},"country":{"iso_code":"NO"}},"ClientCity":"«Oslo»","capacity":7}`)
	check(t, `{"location":"«Oslo, Norway→Norway»","a":{"location":"«Austin, TX»"},"b":{"location":"DE"},"address":"«1 Main St, Leeds, UK→UK»"}`)
	check(t, `{"lat":«59.9→null»,"lng":«10.7→null»,"zip":"«0150»"}`)
	check(t, `{"lat":12,"location":"main.go:12","h":{"Location":"https://example.com/"},"src":{"location":{"file":"a.rs","line":3}},"address":"localhost"}`)
}

func TestPlainAndWrappedLines(t *testing.T) {
	check(t, `2026-03-01 10:00:00 sshd: password for «bob» from 203.0.113.«77→0» port 22 («bob@example.com→***@***»)`, "bob")
	check(t, `level=info user=«bob» full_name="«Bob B»" city=«Oslo» lat=«59.913» took=3`)
	check(t, `203.0.113.«77→0» - «frank» [10/Oct/2026:13:55:36 +0000] "GET /?user_id=«7»&page=2 HTTP/1.1" 200`)
	check(t, `{"log":"{\"userId\":\"«u1»\",\"n\":{\"«u1»\":1},\"msg\":\"\\\"«u1»\\\" at 10.0.0.«1→0»\"}\n","time":"2026-03-01T10:00:00Z"}`)
	check(t, `{"log":"{\"userId\":«77→null»}\n","stream":"stdout"}`)
	check(t, `{"user":"«u1»","body":"{\"who\":\"«u1»\",\"phone\":«5550100→null»,\"city\":\"«Oslo»\"}","bad":"{«u1»"}`)
	check(t, "not UTF-8 \xff 10.0.0.«1→0»")
}

// Whatever the id and however it is spelled, the line stays valid and a search for mentions finds nothing.
func TestLinesStayValidAndLoseTheirUser(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		user := rapid.StringMatching(`[nu][a-f0-9é😀%\\@.:{ -]{0,6}[0-9]`).Draw(t, "user")
		ip := netip.AddrFrom16([16]byte(rapid.SliceOfN(rapid.ByteRange(1, 254), 16, 16).Draw(t, "ip")))
		noise := rapid.StringOfN(rapid.RuneFrom([]rune("\\\"%nu0A4:.@={}\n\x1b[m é")), 0, 12, -1)
		spelled := func(text string) string {
			if !rapid.Bool().Draw(t, "escaped") {
				return string(record.String.Encode(nil, text))
			}
			var escaped []byte
			for _, r := range text {
				if r > 0xffff {
					escaped = append(escaped, string(r)...)
				} else {
					escaped = fmt.Appendf(escaped, `\u%04x`, r)
				}
			}
			return string(escaped)
		}
		sentence := func(word string) string {
			return spelled(noise.Draw(t, "before") + " " + word + " " + noise.Draw(t, "after"))
		}
		line := fmt.Sprintf(`{"userId":"%s","a":"%s","%s":["%s"]}`, spelled(user), sentence(user), sentence(user), sentence(ip.String()))
		if rapid.Bool().Draw(t, "wrapped") {
			line = fmt.Sprintf(`{"log":"%s\n"}`, record.String.Encode(nil, line))
		}

		got := anonymized(t, line)
		fields := split(t, got).Fields()
		if !json.Valid([]byte(got)) || len(fields) != 3 {
			t.Fatalf("%s became %s", line, got)
		}
		for _, field := range fields {
			if text := field.Path + " " + field.Value; strings.Contains(text, " "+user+" ") || strings.Contains(text, ip.String()) {
				t.Fatalf("%s became %s", line, got)
			}
		}
	})
}

// A finder that went back over the text for each hit would not finish.
func TestRepetitiveTextTakesLinearTime(t *testing.T) {
	for _, unit := range []string{"1", "1.", ":", "a:", "@", "a@", "=", "user=", "lat=", "%25", `\\`, "1 ", "1/", "\x1b[", "'", "1.1.1.1 "} {
		line := strings.Repeat(unit, 200_000/len(unit)) + " 10.0.0.1"
		if got := anonymized(t, line, "1"); strings.HasSuffix(got, "10.0.0.1") {
			t.Errorf("the address after many %q stayed", unit)
		}
	}
}

func BenchmarkLine(b *testing.B) {
	r := split(b, `{"time":"2026-03-01T10:00:00.123Z","level":"info","service":"shop","msg":"request done","userId":"u_4711",`+
		`"ip":"203.0.113.77","trace":"0af76519-16cd-43dd-8448-eb211c80319c","http":{"method":"GET","path":"/api/v2/cart/17","status":200},`+
		`"ms":12.5,"agent":"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36"}`)
	a := anonymize.New(mention.SetOfUsers(nil))
	b.SetBytes(int64(len(r.Line)))
	b.ReportAllocs()
	for b.Loop() {
		a.Record(r)
	}
}
