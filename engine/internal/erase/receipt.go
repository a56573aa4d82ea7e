package erase

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/user"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/query"
)

// Receipt records one change, and names none of the people that it was about.
type Receipt struct {
	ID         string    `json:"id"`
	Time       time.Time `json:"time"`
	Operator   string    `json:"operator"` // the OS user
	Action     string    `json:"action"`
	Scope      []string  `json:"scope"` // a line for each filter, with its values masked
	UserHashes []string  `json:"userHashes,omitempty"`
	Tally
	Shards     []string `json:"shards,omitempty"`
	Incomplete bool     `json:"incomplete"` // matches may remain
}

// Receipts lists receipts newest first: those of one user, or with "" all of them.
func (s Eraser) Receipts(userID string) ([]Receipt, error) {
	var stored map[string][]byte
	var secret []byte
	err := s.Snapshot(context.Background(), func(state *registry.State) (err error) {
		stored, secret, err = state.Receipts(s.Disk)
		return s.Stale(state.LedgerDir(), err)
	})
	if err != nil {
		return nil, err
	}
	receipts := []Receipt{}
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(stored))) {
		var r Receipt
		if err := json.Unmarshal(stored[key], &r); err != nil {
			return nil, fmt.Errorf("read %s: %w", key, err)
		}
		if userID == "" || slices.Contains(r.UserHashes, hashUser(secret, userID)) {
			receipts = append(receipts, r)
		}
	}
	return receipts, nil
}

func (e *erasure) receipt(victims []*victim) Receipt {
	r := Receipt{ID: registry.NewID(), Time: e.store.Now().UTC(), Operator: operator(), Action: e.Action}
	r.Tally, r.Shards = e.tally(victims)
	for _, sel := range e.deletes {
		r.Scope = append(r.Scope, "delete "+masked(sel))
	}
	for _, sel := range e.anonymize {
		r.Scope = append(r.Scope, "anonymize "+masked(sel))
	}
	return r
}

// seal adds the users' hashes, and returns the receipt as it is stored.
func (r *Receipt) seal(secret []byte, users []string) ([]byte, error) {
	r.UserHashes = nil
	for _, id := range users {
		r.UserHashes = append(r.UserHashes, hashUser(secret, id))
	}
	slices.Sort(r.UserHashes)
	return json.Marshal(r)
}

func hashUser(secret []byte, id string) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(id))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func operator() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return fmt.Sprint("uid ", os.Getuid())
}

// masked describes a filter without any value that could name a person.
func masked(sel *read.Selector) string {
	var words []string
	add := func(set bool, word string) {
		if set {
			words = append(words, word)
		}
	}
	parsed, _ := query.Parse(sel.Query) // it has compiled
	add(len(sel.Users) == 1, "1 user")
	add(len(sel.Users) > 1, fmt.Sprint(len(sel.Users), " users"))
	add(len(sel.Users) > 0 && sel.Mentions, "and mentions")
	add(strings.TrimSpace(sel.Query) != "", "where "+parsed.Masked())
	add(sel.Level != entry.NoLevel, "level "+sel.Level.String()+" or worse")
	add(!sel.Since.IsZero(), "since "+sel.Since.UTC().Format(time.RFC3339Nano))
	add(!sel.Until.IsZero(), "until "+sel.Until.UTC().Format(time.RFC3339Nano))
	add(sel.Instance != "", "instance "+sel.Instance)
	add(sel.Shard != "", "shard "+sel.Shard)
	add(len(words) == 0, "everything")
	return strings.Join(words, ", ")
}
