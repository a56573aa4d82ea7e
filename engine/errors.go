package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
)

// Errors that callers tell apart with errors.Is.
var (
	ErrNoStore         = errors.New("no store")
	ErrRegistryDamaged = errors.New("the registry is lost or damaged")
	ErrReadOnly        = errors.New("the store is open read-only")
	// ErrInvalid marks a request that could never work. For a query it wraps a *query.SyntaxError too.
	ErrInvalid = errors.New("invalid request")
	// ErrBusy means that another process kept a lock for the whole wait.
	ErrBusy = kv.ErrBusy
	// ErrConflict means that a mark was not what a [MarkChange] expected.
	ErrConflict = errors.New("another writer moved the mark")
)

// errStale means that a commit removed a file that an older state names.
var errStale = errors.New("the store has changed")

// invalidError is an ErrInvalid that keeps its own wording.
type invalidError struct{ error }

func (e invalidError) Unwrap() []error { return []error{ErrInvalid, e.error} }

// Damage names a shard that could not be read, and the times that it covers. From a check
// it may also name the folder of the registry, the ledger or the cache, with zero times.
type Damage struct {
	Shard   string    `json:"shard"` // <instance>:<YYYY-MM>:shard:<id>
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Problem string    `json:"problem"`
}

// DamageError comes with a usable result, which may lack entries of the named shards.
type DamageError struct{ Shards []Damage }

func (e *DamageError) Error() string {
	var text strings.Builder
	for _, d := range e.Shards {
		if d.From.IsZero() {
			fmt.Fprintf(&text, "%s is unreadable: %s; ", d.Shard, d.Problem)
			continue
		}
		fmt.Fprintf(&text, "shard %s (%s to %s) is unreadable: %s; ", d.Shard, d.From.Format(time.RFC3339), d.To.Format(time.RFC3339), d.Problem)
	}
	return text.String() + "run shardlog check --repair"
}

// isDamage reports whether an error of reading says that a file is lost or wrong.
func isDamage(err error) bool {
	return shard.IsDamage(err) && !errors.Is(err, errStale) && !errors.Is(err, errEnough) && !errors.Is(err, ErrInvalid) &&
		!errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded)
}

// damageLog gathers the damage that one operation meets, from any goroutine.
type damageLog struct {
	mutex  sync.Mutex
	byPart map[string]Damage
}

// absorb records err if it is damage to the part, and otherwise returns it.
func (l *damageLog) absorb(state *registry.State, p *registry.Part, err error) error {
	if err == nil || !isDamage(err) {
		return err
	}
	problem := err.Error()
	if errors.Is(err, fs.ErrNotExist) {
		problem = "its table is missing"
	}
	l.add(p.ID, Damage{shardName(p, state.ShardID(p)), timeOf(p.MinNanos), timeOf(p.MaxNanos), problem})
	return nil
}

func (l *damageLog) add(id string, damage Damage) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.byPart == nil {
		l.byPart = map[string]Damage{}
	}
	l.byPart[id] = damage
}

func (l *damageLog) has(p *registry.Part) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	_, damaged := l.byPart[p.ID]
	return damaged
}

func (l *damageLog) list() []Damage {
	list := []Damage{}
	for _, damage := range l.byPart {
		list = append(list, damage)
	}
	slices.SortFunc(list, func(a, b Damage) int { return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.Shard, b.Shard)) })
	return list
}

// or returns err, or else the damage, or else nil.
func (l *damageLog) or(err error) error {
	if err != nil || len(l.byPart) == 0 {
		return err
	}
	return &DamageError{l.list()}
}

func shardName(p *registry.Part, id string) string { return p.Registry() + ":shard:" + id }
