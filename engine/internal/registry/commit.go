package registry

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/shard"
)

const (
	commitLock  = "commit"
	reserveFile = "reserve"
	idLength    = 16
)

// NewID returns a random id for a database or a receipt.
func NewID() string { return strings.ToLower(rand.Text()[:idLength]) }

func isID(name string) bool {
	return len(name) == idLength && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

// Txn is a change to a store: databases that are built first, with no lock held,
// and then named by one commit. End it with Commit or Abandon.
type Txn struct {
	disk *kv.Disk

	mutex sync.Mutex
	claim *kv.Claim // nil until something is built
	drops bool      // the commit would make room
}

// Begin starts a change. What it creates takes after the registry's folder,
// so a store that was opened to a group stays open to it.
func Begin(disk *kv.Disk) *Txn { return &Txn{disk: disk.Like(Dir)} }

// Build durably writes a database of entries. contents completes the label, which has
// its id by then. It is safe for concurrent use.
func (t *Txn) Build(label shard.Label, contents func(*shard.Label) []kv.Pair) (Part, error) {
	label.ID = NewID()
	pairs := contents(&label)
	size, err := t.create(label.Dir(), pairs)
	return Part{Label: label, Size: size}, err
}

func (t *Txn) create(dir string, pairs []kv.Pair) (int64, error) {
	if err := t.announce(dir); err != nil {
		return 0, err
	}
	return t.disk.Create(dir, pairs)
}

func (t *Txn) announce(dir string) (err error) {
	t.mutex.Lock()
	claim := t.claim
	if claim == nil {
		t.claim, err = t.disk.Claim(dir)
	}
	t.mutex.Unlock()
	if claim != nil {
		return claim.Extend(dir)
	}
	return err
}

// Commit applies change to the current state under the commit lock, makes the result
// durable, and returns it. Then it removes what is no longer named; should that fail,
// a later commit or Sweep finishes it.
func (t *Txn) Commit(ctx context.Context, change func(*Draft) error) (*State, error) {
	unlock, err := t.disk.Lock(ctx, commitLock, kv.LockWait)
	if err != nil {
		t.Abandon()
		return nil, err
	}
	defer unlock()
	built := t.claim != nil
	state, err := t.commit(change)
	if t.drops && !built && errors.Is(err, syscall.ENOSPC) && t.disk.Remove(reserveFile) == nil {
		_ = t.sweep(nil)
		state, err = t.commit(change)
	}
	_ = t.sweep(state)
	if err == nil {
		t.keepReserve(state)
	}
	return state, err
}

func (t *Txn) commit(change func(*Draft) error) (*State, error) {
	state, err := Load(t.disk)
	if err != nil {
		return nil, err
	}
	before, parts := state.Databases(), len(state.Parts)
	draft := &Draft{State: state, ledger: ledger{disk: t.disk, dir: state.LedgerDir()}}
	defer draft.ledger.close()
	if err := change(draft); err != nil {
		return nil, err
	}
	t.drops = len(state.Parts) < parts
	if err := draft.writeLedger(t); err != nil {
		return nil, err
	}
	if err := state.writeArchive(t); err != nil {
		return nil, err
	}
	if err := t.prepare(before, state); err != nil {
		return nil, err
	}
	state.Generation++
	if state.Numbering == "" {
		state.Numbering = NewID()
	}
	if err := t.disk.Replace(Dir, state.pairs()); err != nil {
		return nil, err
	}
	return state, nil
}

// prepare makes durable all that the next state relies on, and all that it would take to rebuild it.
func (t *Txn) prepare(before map[string]bool, next *State) error {
	after := next.Databases()
	added, dropped := lacking(after, before), lacking(before, after)
	folders := map[string]bool{}
	for dir := range before {
		folders[path.Dir(dir)] = true
	}
	for _, dir := range added {
		// A new month's folder may be the work of a process that died before it synced it.
		for folder := path.Dir(dir); folder != "." && !folders[folder]; folder = path.Dir(folder) {
			if err := t.disk.Sync(path.Dir(folder)); err != nil {
				return err
			}
			folders[folder] = true
		}
	}
	for i := range next.Parts {
		if p := &next.Parts[i]; p.Shift != 0 && !before[p.Dir()] {
			if err := p.noteShift(t.disk); err != nil {
				return err
			}
		}
	}
	if len(dropped) == 0 {
		return nil
	}
	if err := t.sweepOthers(nil); err != nil {
		return err
	}
	return t.disk.Intend(added, dropped)
}

// lacking returns the folders of a that b lacks.
func lacking(a, b map[string]bool) (dirs []string) {
	for dir := range a {
		if !b[dir] {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// keepReserve holds back the room that it takes to drop a month from a full disk.
// A store with little in it has nothing to gain from that.
func (t *Txn) keepReserve(state *State) {
	const worthwhile, folders = 1 << 20, 32 << 10
	var total int64
	for _, p := range state.Parts {
		total += p.Size
	}
	if n := len(state.Parts); total >= worthwhile || n > 0 && state.Parts[0].Month != state.Parts[n-1].Month {
		_ = t.disk.Reserve(reserveFile, folders+2*state.size+ledgerSize(t.disk, state)) // the disk may be full now
	}
}

// Abandon removes what was built and not committed. After Commit it does nothing.
func (t *Txn) Abandon() {
	if t.claim != nil {
		t.release()
		_ = t.lockAndSweep(context.Background(), 0) // if the store is busy, its holder sweeps
	}
}

// Sweep removes what dead processes left half built or half removed.
func (t *Txn) Sweep(ctx context.Context) error { return t.lockAndSweep(ctx, kv.LockWait) }

func (t *Txn) lockAndSweep(ctx context.Context, wait time.Duration) error {
	unlock, err := t.disk.Lock(ctx, commitLock, wait)
	if err != nil {
		return err
	}
	defer unlock()
	if err := t.sweep(nil); err != nil {
		return err
	}
	return t.disk.Withdraw() // an earlier sweep may have failed just before its sync
}

func (t *Txn) sweep(state *State) error {
	t.release()
	return t.sweepOthers(state)
}

// sweepOthers goes by a state that is known to be durable, or with nil by what is on disk.
func (t *Txn) sweepOthers(state *State) error {
	var named map[string]bool
	return t.disk.Sweep(func(dir string) (bool, error) {
		if state == nil {
			// A commit may have died between its rename and its sync.
			loaded, err := Load(t.disk)
			if err = errors.Join(err, t.disk.Sync(Dir)); err != nil {
				return false, err
			}
			state = loaded
		}
		if named == nil {
			named = state.Databases()
		}
		return named[dir], nil
	})
}

func (t *Txn) release() {
	if t.claim != nil {
		t.claim.Release()
		t.claim = nil
	}
}

// Create writes an empty registry, unless another process just has.
func Create(ctx context.Context, disk *kv.Disk) error {
	unlock, err := disk.Lock(ctx, commitLock, kv.LockWait)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := Load(disk); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = disk.Sync("..") // for the store's own folder, if its parent is ours to read
	return new(State).CopyTo(disk)
}
