package registry

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/kv"
)

// Chain is how many receipts a store has issued, and a hash over all of them in order.
// The registry has it and the ledger has the receipts, so that neither loses one unnoticed.
type Chain struct {
	Count int
	Head  string
	// Unknown says that the ledger was lost or damaged while no registry counted its receipts.
	Unknown bool
}

// Last returns the hash that the next receipt follows. Before the first it is all zeros.
func (c Chain) Last() string { return cmp.Or(c.Head, strings.Repeat("0", 2*sha256.Size)) }

// Add extends the chain by a receipt as it is stored.
func (c *Chain) Add(receipt []byte) {
	sum := sha256.Sum256(append([]byte(c.Last()), receipt...))
	c.Count, c.Head = c.Count+1, hex.EncodeToString(sum[:])
}

// Receipts returns every receipt, oldest first, and the key of their hashes.
func (s *State) Receipts(disk *kv.Disk) (receipts [][]byte, key []byte, err error) {
	l := ledger{disk: disk, dir: s.LedgerDir()}
	defer l.close()
	secrets, err := l.values(secretKey)
	if err == nil {
		receipts, err = l.receipts()
	}
	return receipts, secrets[secretKey], err
}

func (l *ledger) receipts() (receipts [][]byte, _ error) {
	stored, err := l.values(receiptPrefix)
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		receipts = append(receipts, stored[key])
	}
	return receipts, err
}

// AddReceipt keeps the receipt that write makes to follow the chain's last hash, and returns its own.
// The first receipt's key becomes the store's.
func (d *Draft) AddReceipt(key []byte, write func(previous string) ([]byte, error)) (hash string, err error) {
	if d.added[secretKey] == nil {
		if err := d.openChain(key); err != nil {
			return "", err
		}
	}
	receipt, err := write(d.Chain.Last())
	d.Chain.Add(receipt)
	put(&d.added, fmt.Sprintf("%s%020d:%010d", receiptPrefix, d.Generation, d.Chain.Count), receipt)
	return d.Chain.Head, err
}

func (d *Draft) openChain(key []byte) error {
	secrets, err := d.ledger.values(secretKey)
	if err != nil {
		return err
	}
	if stored := secrets[secretKey]; stored != nil && !bytes.Equal(stored, key) {
		return errors.New("the key of the store's hashes has changed; run the command again")
	}
	put(&d.added, secretKey, key)
	if d.Chain.Count > 0 {
		return nil
	}
	// A registry of format 1, or one that was rebuilt, takes the ledger's word for the receipts so far.
	receipts, err := d.ledger.receipts()
	for _, receipt := range receipts {
		d.Chain.Add(receipt)
	}
	return err
}
