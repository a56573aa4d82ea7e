// Command fleetgen writes a seeded log that is hard on a columnar store, for benchmarks:
// free-text messages, many optional fields, arrays, numeric users, nanosecond times,
// and the files of several hosts end to end, each covering the same weeks.
//
//	go run ./testdata/bench/fleetgen -n 2000000 > fleet.ndjson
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
	trace      string
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 7)), out: bufio.NewWriterSize(os.Stdout, 1<<20)}
	g.words = strings.Fields("the to for of failed while request with after from could not queue worker retry lease " +
		"snapshot volume replica leader peer closed opened refused stalled deadline quota token manifest")
	syllables := strings.Fields("ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo yu zan ter lin mor")
	for len(g.words) < 20_000 {
		var word string
		for range 2 + g.IntN(3) {
			word += syllables[g.IntN(len(syllables))]
		}
		g.words = append(g.words, word)
	}
	g.word = rand.NewZipf(g.Rand, 1.15, 4, uint64(len(g.words)-1))
	g.user = rand.NewZipf(g.Rand, 1.05, 20, 250_000)
	return g
}

func (g *generator) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g *generator) sentence() string {
	words := make([]string, 4+g.IntN(14))
	for i := range words {
		switch p := g.IntN(100); {
		case p < 4:
			words[i] = fmt.Sprint(g.IntN(100_000))
		case p < 5:
			words[i] = `\"` + g.words[g.word.Uint64()] + `\"`
		default:
			words[i] = g.words[g.word.Uint64()]
		}
	}
	if g.IntN(200) == 0 {
		words[0] = g.pick("Überlauf", "café", "接続")
	}
	return strings.Join(words, " ")
}

func (g *generator) record(at time.Time, host int) {
	if g.trace == "" || g.IntN(3) == 0 {
		g.trace = fmt.Sprintf("%016x%016x", g.Uint64(), g.Uint64())
	}
	fmt.Fprintf(g.out, `{"ts":"%s","severity":"%s","node":"node-%d","msg":"%s","trace_id":"%s","took_us":%d`,
		at.Format("2006-01-02T15:04:05.000000000Z"), g.pick("INFO", "INFO", "INFO", "INFO", "DEBUG", "DEBUG", "WARNING", "ERROR"),
		host, g.sentence(), g.trace, int(g.ExpFloat64()*30_000))
	if g.IntN(10) < 7 {
		fmt.Fprintf(g.out, `,"user_id":%d`, 1_000_000+g.user.Uint64()*7919%90_000_000)
	}
	if g.IntN(3) == 0 {
		tags := make([]string, 1+g.IntN(4))
		for i := range tags {
			tags[i] = g.pick("canary", "eu", "us", "batch", "replay", "spot", "gpu")
		}
		fmt.Fprintf(g.out, `,"tags":["%s"]`, strings.Join(tags, `","`))
	}
	for field := range 24 {
		if g.IntN(8+4*field) > 0 {
			continue
		}
		switch field % 4 {
		case 0:
			fmt.Fprintf(g.out, `,"count%d":%d`, field, g.IntN(1000))
		case 1:
			fmt.Fprintf(g.out, `,"name%d":"%s"`, field, g.words[g.word.Uint64()])
		case 2:
			fmt.Fprintf(g.out, `,"flag%d":%t`, field, g.IntN(2) == 0)
		default:
			fmt.Fprintf(g.out, `,"peer%d":{"addr":"192.0.2.%d:%d","rtt":%g}`, field, g.IntN(256), 1024+g.IntN(60_000), float64(g.IntN(1e5))/1e3)
		}
	}
	g.out.WriteString("}\n")
}

func main() {
	n := flag.Int("n", 1_000_000, "records to write")
	seed := flag.Uint64("seed", 1, "random seed")
	hosts := flag.Int("hosts", 8, "hosts, whose files follow one another")
	days := flag.Int("days", 75, "days covered, from 2026-01-10")
	flag.Parse()

	g, each := newGenerator(*seed), max(*n / *hosts, 1)
	step := time.Duration(*days) * 24 * time.Hour / time.Duration(each)
	for host := range *hosts {
		at := time.Date(2026, 1, 10, 0, 0, 0, 0, time.UTC)
		for range each {
			at = at.Add(time.Duration(g.ExpFloat64() * float64(step)))
			g.record(at, host)
		}
	}
	if err := g.out.Flush(); err != nil {
		log.Fatal(err)
	}
}
