package erase

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"os/user"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// Receipt records one change, and names none of the people that it was about.
type Receipt struct {
	Origin     string    `json:"origin,omitempty"` // where there are several stores; it is neither stored nor hashed
	ID         string    `json:"id"`
	Time       time.Time `json:"time"`
	Operator   string    `json:"operator"` // the OS user
	Action     string    `json:"action"`
	Reference  string    `json:"reference,omitempty"`
	Scope      []string  `json:"scope"` // a line for each filter, with its values masked
	UserHashes []string  `json:"userHashes,omitempty"`
	Linked     int       `json:"linked,omitempty"` // how many further identifiers were erased
	Tally
	Remains
	Shards     []string `json:"shards,omitempty"`
	Incomplete bool     `json:"incomplete"` // part of the store was not reached
	// Unconfirmed says why a cluster's receipt is incomplete.
	Unconfirmed string `json:"unconfirmed,omitempty"`

	// Hash covers this receipt and, through Previous, all before it.
	Previous string `json:"previous,omitempty"`
	Hash     string `json:"hash,omitempty"`
}

// outcome describes the erasure of some victims, and returns the pages that the ledger is to get.
func (e *erasure) outcome(victims []*victim, incomplete bool) (Outcome, []page, error) {
	found := e.found(victims)
	o := Outcome{Findings: found.findings(e.People), MayRemain: slices.Concat(e.anonymizer.Remaining(), e.targets.Remaining())}
	o.Receipt = Receipt{
		ID: registry.NewID(), Time: e.now.UTC(), Operator: operator(), Action: e.Action, Reference: e.Reference,
		Scope: e.scope(len(e.People)), Remains: o.Findings.Remains, Incomplete: incomplete,
	}
	o.Tally, o.Shards = e.tally(victims)
	for _, id := range e.userIDs {
		o.UserHashes = append(o.UserHashes, hashUser(e.key, id))
	}
	slices.Sort(o.UserHashes)

	var pages []page
	e.tombstones = nil
	for i, p := range e.People {
		own, t := page{Receipt: o.Receipt}, &o.Findings.Users[i]
		own.Tombstones = e.tombstone(p.Hash(e.key), found.lines[i])
		if e.Run != "" && len(own.Tombstones) > 0 {
			own.Tombstones[0].ID = fmt.Sprint(e.Run, "-", i)
		}
		e.tombstones = append(e.tombstones, own.Tombstones...)
		if e.ReceiptEach {
			own.ID, own.Scope, own.UserHashes, own.Linked = registry.NewID(), e.scope(1), []string{hashUser(e.key, p.ID)}, len(p.Linked)
			own.Tally, own.Shards, own.Doubtful = Tally{Deleted: t.Deleted, Anonymized: t.Anonymized, Redacted: t.Redacted}, nil, t.Doubtful
			pages = append(pages, own)
		}
		t.Receipt, o.Linked = own.ID, o.Linked+len(p.Linked)
	}
	for i, secret := range e.Secrets {
		e.tombstones = append(e.tombstones, e.tombstone(mention.HashSecret(e.key, secret), found.lines[len(e.People)+i])...)
	}
	news, err := e.store.unknown(e.Replay)
	if pages == nil {
		pages = []page{{o.Receipt, e.tombstones}}
	}
	pages[0].Tombstones = slices.Concat(pages[0].Tombstones, news)
	e.tombstones = append(e.tombstones, e.Replay...)
	return o, pages, err
}

// narrowed reports that more than an instance and a time bound the erasure, so that an import
// can tell what it took only by the lines.
func (c *Change) narrowed() bool {
	f := &c.Within
	return f.Query != "" || f.Shard != "" || f.Level != entry.NoLevel || f.AfterID != 0 || f.MaxID != 0 || f.After != "" || f.Through != ""
}

// tombstone returns one, or none for a narrowed erasure that took nothing.
func (e *erasure) tombstone(whom mention.Hashed, lines []knownLine) []forget.Tombstone {
	bounds := read.BoundsOf(e.Within)
	stone := forget.Tombstone{ID: registry.NewID(), Key: e.key, Person: whom, Held: map[uint32][]uint64{}, Terms: forget.Terms{
		Anonymize: e.Action == ActionAnonymize, Mentions: e.Mentions, Instance: e.Within.Instance,
		From: bounds.MinNanos, Through: min(bounds.MaxNanos, store.NanosOf(e.now)),
	}}
	if e.narrowed() {
		if len(lines) == 0 {
			return nil
		}
		stone.From, stone.Through = math.MaxInt64, math.MinInt64
	}
	slices.SortFunc(lines, func(a, b knownLine) int { return cmp.Compare(a.hash, b.hash) })
	for _, line := range slices.Compact(lines) {
		if line.odd {
			stone.Lines, stone.Latest = append(stone.Lines, line.hash), max(stone.Latest, line.nanos)
		}
		if line.rule != 0 {
			stone.Held[line.rule] = append(stone.Held[line.rule], line.hash)
		}
	}
	stone.Lines = slices.Compact(stone.Lines)
	return []forget.Tombstone{stone}
}

// scope describes the change, as far as it is about so many people.
func (e *erasure) scope(people int) (lines []string) {
	for _, f := range slices.Concat(e.Delete, e.Expire) {
		lines = append(lines, "delete "+masked(f))
	}
	for _, f := range e.Anonymize {
		lines = append(lines, "anonymize "+masked(f))
	}
	if within := e.Within; people > 0 {
		within.Users, within.Mentions = make([]string, people), e.Mentions
		lines = append(lines, e.Action+" "+masked(within))
	}
	if n := len(e.Secrets); n > 0 {
		lines = append(lines, "redact "+counted(n, "value")+" in "+masked(e.Within))
	}
	if n := len(e.Replay); n > 0 {
		lines = append(lines, "repeat "+counted(n, "erasure"))
	}
	return lines
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// masked describes a filter without any value that could name a person.
func masked(f query.Filter) string {
	var words []string
	add := func(set bool, word string) {
		if set {
			words = append(words, word)
		}
	}
	parsed, _ := query.Parse(f.Query) // it has compiled
	add(len(f.Users) > 0, counted(len(f.Users), "user"))
	add(len(f.Users) > 0 && f.Mentions, "and mentions")
	add(strings.TrimSpace(f.Query) != "", "where "+parsed.Masked())
	add(f.Level != entry.NoLevel, "level "+f.Level.String()+" or worse")
	add(!f.Since.IsZero(), "since "+f.Since.UTC().Format(time.RFC3339Nano))
	add(!f.Until.IsZero(), "until "+f.Until.UTC().Format(time.RFC3339Nano))
	add(f.Instance != "", "instance "+f.Instance)
	add(f.Shard != "", "shard "+f.Shard)
	add(len(words) == 0, "everything")
	return strings.Join(words, ", ")
}

func hashUser(key []byte, id string) string {
	return hex.EncodeToString(mention.Digest(key, []byte(id)))
}

func operator() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return fmt.Sprint("uid ", os.Getuid())
}
