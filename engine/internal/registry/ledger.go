package registry

import (
	"fmt"
	"maps"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/kv"
)

// Every commit rewrites the registry, so what only grows lives in the ledger, a database
// that the registry names and that is seldom rewritten: receipts, the secret behind
// their hashes, and the checkpoints of dormant sources.
const (
	ledgerRoot    = "ledger"
	receiptPrefix = "receipt:"
	secretKey     = "secret"
	selfKey       = "self" // its folder, so that no other table passes for it

	// Checkpoints that no longer change stay in the registry up to the first size, and never past the second.
	leastDormantBytes = 8 << 10
	mostLiveBytes     = 256 << 10
)

// LedgerDir returns where the ledger is in its store, or "" when there is none.
func (s *State) LedgerDir() string {
	if s.ledger == "" {
		return ""
	}
	return ledgerRoot + "/" + s.ledger
}

// ledger opens on first use.
type ledger struct {
	disk  *kv.Disk
	dir   string
	table *kv.Table
}

// values returns the keys that have a prefix, with their values.
func (l *ledger) values(prefix string) (map[string][]byte, error) {
	values := map[string][]byte{}
	if l.dir == "" {
		return values, nil
	}
	var err error
	if l.table == nil {
		err = l.open()
	}
	if err == nil {
		err = l.table.Scan(prefix, func(key string, value []byte) bool {
			values[key] = value
			return true
		})
	}
	if err != nil {
		err = fmt.Errorf("the ledger of checkpoints and receipts is unreadable (%w); run shardlog check --repair", err)
	}
	return values, err
}

func (l *ledger) open() error {
	table, err := l.disk.Open(l.dir)
	if err != nil {
		return err
	}
	self, err := table.Get(selfKey)
	if err == nil && string(self) != l.dir {
		err = fmt.Errorf("%w: it is not the ledger that the registry names", kv.ErrDamaged)
	}
	if err != nil {
		table.Close()
		return err
	}
	l.table = table
	return nil
}

// VerifyLedger checks every byte of the ledger, if there is one.
func (s *State) VerifyLedger(disk *kv.Disk) error {
	l := ledger{disk: disk, dir: s.LedgerDir()}
	if l.dir == "" {
		return nil
	}
	defer l.close()
	if err := l.open(); err != nil {
		return err
	}
	return disk.Verify(l.dir)
}

func (l *ledger) close() {
	if l.table != nil {
		l.table.Close()
	}
}

func ledgerSize(disk *kv.Disk, s *State) int64 {
	l := ledger{disk: disk, dir: s.LedgerDir()}
	defer l.close()
	if _, err := l.values(secretKey); err != nil || l.table == nil {
		return 0
	}
	return l.table.Size()
}

func checkpointKey(instance, key string) string { return checkpointPrefix + instance + ":" + key }

// Checkpoints returns an instance's checkpoints by key.
func (s *State) Checkpoints(disk *kv.Disk, instance string) (map[string][]byte, error) {
	l := ledger{disk: disk, dir: s.LedgerDir()}
	defer l.close()
	prefix := checkpointKey(instance, "")
	stored, err := l.values(prefix)
	maps.Copy(stored, s.checkpoints)
	checkpoints := make(map[string][]byte, len(stored))
	for key, value := range stored {
		if key, ours := strings.CutPrefix(key, prefix); ours && len(value) > 0 {
			checkpoints[key] = value
		}
	}
	return checkpoints, err
}

// Draft is a state that a commit is changing.
type Draft struct {
	*State
	ledger  ledger
	changed map[string][]byte // checkpoints
	added   map[string][]byte // to the ledger
}

// Checkpoint returns a source's checkpoint, or nothing.
func (d *Draft) Checkpoint(instance, key string) ([]byte, error) {
	key = checkpointKey(instance, key)
	if value, live := d.checkpoints[key]; live {
		return value, nil
	}
	values, err := d.ledger.values(key)
	return values[key], err
}

// SetCheckpoint replaces a source's checkpoint.
func (d *Draft) SetCheckpoint(instance, key string, value []byte) {
	key = checkpointKey(instance, key)
	d.checkpoints[key] = value
	put(&d.changed, key, value)
}

// SalvageLedger replaces a damaged ledger by what can be read of it.
func (d *Draft) SalvageLedger() {
	if table, err := d.ledger.disk.Open(d.ledger.dir); err == nil {
		for _, prefix := range []string{checkpointPrefix, receiptPrefix, secretKey} {
			table.Salvage(prefix, func(key string, value []byte) { put(&d.added, key, value) })
		}
		table.Close()
	}
	d.ledger.dir, d.State.ledger = "", ""
}

// retireCheckpoints moves the checkpoints that this commit leaves alone to the ledger, when that pays.
// They are written again with every commit while they stay, but moving them rewrites the whole ledger.
// So it is done about as often as the one has cost as much as the other.
func (d *Draft) retireCheckpoints() {
	live, changed := sizeOf(d.checkpoints), sizeOf(d.changed)
	if changed > mostLiveBytes {
		d.changed, changed = nil, 0
	}
	dormant := live - changed
	if dormant <= leastDormantBytes {
		return
	}
	period := uint64(ledgerSize(d.ledger.disk, d.State))/uint64(dormant) + 1
	if dormant <= mostLiveBytes && d.Generation%period != 0 {
		return
	}
	for key, value := range d.checkpoints {
		if _, live := d.changed[key]; !live {
			put(&d.added, key, value)
			delete(d.checkpoints, key)
		}
	}
}

// writeLedger writes the next ledger, if the draft calls for one.
func (d *Draft) writeLedger(t *Txn) error {
	d.retireCheckpoints()
	if len(d.added) == 0 {
		return nil
	}
	values, err := d.ledger.values("")
	if err != nil {
		return err
	}
	maps.Copy(values, d.added)
	// Were the registry lost with the live checkpoints, an import would bring back what this commit deletes.
	maps.Copy(values, d.checkpoints)
	d.State.ledger = NewID()
	values[selfKey] = []byte(d.LedgerDir())
	_, err = t.create(d.LedgerDir(), pairsOf(values))
	return err
}

func put(values *map[string][]byte, key string, value []byte) {
	if *values == nil {
		*values = map[string][]byte{}
	}
	(*values)[key] = value
}

func sizeOf(values map[string][]byte) (size int) {
	for key, value := range values {
		size += len(key) + len(value)
	}
	return size
}
