// Command othergen writes one of three seeded logs that are unlike each other, loggen's and fleetgen's, for benchmarks.
//
//	go run ./testdata/bench/othergen -kind chat -n 2000000 > chat.ndjson
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"
	"time"
)

type generator struct {
	*rand.Rand
	out        *bufio.Writer
	words      []string
	word, user *rand.Zipf
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 11)), out: bufio.NewWriterSize(os.Stdout, 1<<20)}
	g.words = strings.Fields("a is not was by on at no delivery session expired unknown rejected channel upload member")
	syllables := strings.Fields("an ber cal do ex fi gra hu in jo ki lo mer nu op pre qui ra sto tu ul ve wa xi yo zen")
	for len(g.words) < 20_000 {
		word := ""
		for range 2 + g.IntN(3) {
			word += g.pick(syllables...)
		}
		g.words = append(g.words, word)
	}
	g.word, g.user = rand.NewZipf(g.Rand, 1.15, 3, uint64(len(g.words)-1)), rand.NewZipf(g.Rand, 1.05, 30, 800_000)
	return g
}

func (g *generator) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g *generator) level() string {
	return g.pick("info", "info", "info", "info", "info", "info", "debug", "debug", "warn", "error")
}

func (g *generator) sentence(least, most int) string {
	words := make([]string, least+g.IntN(most-least+1))
	for i := range words {
		words[i] = g.words[g.word.Uint64()]
	}
	return strings.Join(words, " ")
}

func (g *generator) token(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[g.IntN(len(alphabet))]
	}
	return string(text)
}

// chat has free text, optional fields, random hexadecimal ids, and very many users with long numbers.
func (g *generator) chat(at time.Time) {
	const spread = 0x9e3779b97f4a7c15
	fmt.Fprintf(g.out, `{"timestamp":"%s","level":"%s","service":"%s","message":"%s","requestId":"%016x%08x","ms":%d`,
		at.Format("2006-01-02T15:04:05.000Z"), g.level(), g.pick("gateway", "rooms", "media", "push", "search"),
		g.sentence(4, 22), g.Uint64(), g.Uint32(), int(g.ExpFloat64()*120))
	if g.IntN(10) > 0 {
		fmt.Fprintf(g.out, `,"userId":%d`, 1e17+g.user.Uint64()*spread%8e17)
	}
	for _, name := range []string{"room", "device", "region", "client", "attachment", "reason"} {
		if g.IntN(3) == 0 {
			fmt.Fprintf(g.out, `,"%s":"%s"`, name, g.sentence(1, 1))
		}
	}
	g.out.WriteString("}\n")
}

// database has SQL with escapes, users that are e-mail addresses, ULIDs and long floats.
func (g *generator) database(at time.Time) {
	table, column := g.words[20+g.IntN(60)], g.words[80+g.IntN(200)]
	statement := g.pick(
		fmt.Sprintf(`SELECT %s, created FROM \"%s\" WHERE id = %d LIMIT %d`, column, table, g.IntN(1e7), 1+g.IntN(100)),
		fmt.Sprintf(`UPDATE \"%s\"\n   SET %s = '%s'\n WHERE id IN (%d, %d)`, table, column, g.sentence(1, 4), g.IntN(1e7), g.IntN(1e7)),
		fmt.Sprintf(`INSERT INTO \"%s\" (%s) VALUES ($1) RETURNING id`, table, column), "COMMIT", "BEGIN")
	user := g.user.Uint64() % 40_000
	fmt.Fprintf(g.out, `{"level":"%s","timestamp":"%s","service":"%s","db":{"name":"%s","pid":%d,"rows":%d},"userId":"%s.%d@example.org",`+
		`"requestId":"01K%s","ms":%v,"message":"%s"}`+"\n",
		g.level(), at.Format("2006-01-02T15:04:05.000000Z"), g.pick("primary", "replica-a", "replica-b"), g.pick("shop", "billing", "audit"),
		4000+g.IntN(300), int(g.ExpFloat64()*8), g.words[user%5000], user, g.token("0123456789ABCDEFGHJKMNPQRSTVWXYZ", 23), g.ExpFloat64()*110, statement)
}

// edge is a wide, flat record of a content network, with URLs, IPv6 and ids in base 62.
func (g *generator) edge(at time.Time) {
	const base62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	user := g.user.Uint64() % 150_000
	fmt.Fprintf(g.out, `{"timestamp":"%s","service":"%s","level":"%s","requestId":"req_%s","userId":"cus_%x","clientIp":"2001:db8:%x:%x::%x",`+
		`"message":"%s /%s/%s.%s?v=%d","cache":"%s","status":%s,"bytes":%d,"ms":%.1f,"tls":"%s","country":"%s","asn":%d,"bot":%t,"agent":"%s/%d.%d (%s)"}`+"\n",
		at.Format(time.RFC3339), g.pick("ams", "fra", "gru", "iad", "nrt", "sin", "syd"), g.level(), g.token(base62, 18), user*2654435761%(1<<40),
		user%0xffff, user*31%0xffff, g.IntN(16), g.pick("GET", "GET", "GET", "HEAD", "POST"), g.sentence(1, 1), g.sentence(1, 1),
		g.pick("js", "css", "webp", "json"), g.IntN(40), g.pick("hit", "hit", "hit", "miss", "stale"), g.pick("200", "200", "200", "206", "304", "404", "502"),
		int(g.ExpFloat64()*60_000), g.ExpFloat64()*100, g.pick("1.3", "1.3", "1.2"), g.words[30+user%90][:2], 1000+user%7000, g.IntN(20) == 0,
		g.words[200+user%6], 90+user%40, user%9, g.words[300+user%12])
}

func main() {
	kind := flag.String("kind", "chat", "chat, database or edge")
	n := flag.Int("n", 1_000_000, "records to write, over 60 days")
	seed := flag.Uint64("seed", 1, "random seed")
	flag.Parse()
	g := newGenerator(*seed)
	write, known := map[string]func(time.Time){"chat": g.chat, "database": g.database, "edge": g.edge}[*kind]
	if !known || *n <= 0 {
		log.Fatalf("there is no log of %d records of the kind %q", *n, *kind)
	}
	start, step := time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC), 60*24*time.Hour/time.Duration(*n)
	for i := range *n {
		write(start.Add(step*time.Duration(i) + time.Duration(g.Int64N(int64(step)))))
	}
	if err := g.out.Flush(); err != nil {
		log.Fatal(err)
	}
}
