package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
)

// Errors that callers tell apart with errors.Is.
var (
	ErrNoStore         = errors.New("no store")
	ErrRegistryDamaged = errors.New("the registry is lost or damaged")
	ErrReadOnly        = errors.New("the store is open read-only")
	// ErrInvalid is for a request that could never work. For a query it wraps a *query.SyntaxError too.
	ErrInvalid = errors.New("invalid request")
	// ErrConflict means that a checkpoint was not what a [CheckpointChange] expected.
	ErrConflict = errors.New("another writer moved the checkpoint")
)

// ErrStale means that a commit removed a file that an older state names.
var ErrStale = errors.New("the store has changed")

// Invalid makes an error an ErrInvalid, and keeps its wording.
func Invalid(err error) error { return invalidError{err} }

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
	Origin  string    `json:"origin,omitempty"` // of the shard's store, where several are read as one
}

// IsDamage reports whether an error of reading says that a file is lost or wrong.
func IsDamage(err error) bool {
	return shard.IsDamage(err) && !errors.Is(err, ErrStale) && !errors.Is(err, ErrEnough) && !errors.Is(err, ErrInvalid) && !errors.Is(err, column.ErrDefect) &&
		!errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded)
}

// DamageLog gathers the damage that one operation meets, from any goroutine.
type DamageLog struct {
	mutex  sync.Mutex
	byPart map[string]Damage
}

// Absorb records err if it is damage to the part, and otherwise returns it.
func (l *DamageLog) Absorb(state *registry.State, p *registry.Part, err error) error {
	if err == nil || !IsDamage(err) {
		return err
	}
	problem := err.Error()
	if errors.Is(err, fs.ErrNotExist) {
		problem = "its table is missing"
	}
	l.Add(p.ID, Damage{Shard: ShardName(p, state.ShardID(p)), From: TimeOf(p.MinNanos), To: TimeOf(p.MaxNanos), Problem: problem})
	return nil
}

// Add records damage under the id of a part, or the folder of another database.
func (l *DamageLog) Add(id string, damage Damage) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.byPart == nil {
		l.byPart = map[string]Damage{}
	}
	l.byPart[id] = damage
}

// Has reports whether a part was found damaged.
func (l *DamageLog) Has(p *registry.Part) bool {
	_, damaged := l.Of(p.ID)
	return damaged
}

// List returns the damage, oldest first.
func (l *DamageLog) List() []Damage {
	list := []Damage{}
	for _, damage := range l.byPart {
		list = append(list, damage)
	}
	slices.SortFunc(list, func(a, b Damage) int { return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.Shard, b.Shard)) })
	return list
}

// Or returns err, or else the damage, or else nil.
func (l *DamageLog) Or(err error) error {
	if err != nil || len(l.byPart) == 0 {
		return err
	}
	return &PartialError{Shards: l.List()}
}

// ShardName returns <instance>:<YYYY-MM>:shard:<id>.
func ShardName(p *registry.Part, id string) string { return p.Registry() + ":shard:" + id }

// Of returns the damage that was recorded under an id.
func (l *DamageLog) Of(id string) (Damage, bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	damage, found := l.byPart[id]
	return damage, found
}
