package kv

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
	"google.golang.org/protobuf/proto"
)

const (
	manifestFile = "MANIFEST"
	tableFile    = "000001.sst"
	nextSuffix   = ".next"

	// maxKeyBytes leaves room for Badger's version suffix in its 16-bit key length.
	maxKeyBytes = 65000

	// pageBytes is the size of Badger's blocks, called pages here since shardlog has
	// blocks of its own. A value of this size or more has a page to itself.
	pageBytes = 4096
)

// Pair is a key and its value.
type Pair struct {
	Key   string
	Value []byte
	Rest  []byte // of the value, which spares a caller the joining of a large one
}

// Create durably writes a new database, and returns the size of its table.
// It needs at least one pair, and sorts them in place.
func (d *Disk) Create(name string, pairs []Pair) (int64, error) {
	data, err := buildTable(pairs)
	if err != nil {
		return 0, err
	}
	return int64(len(data)), d.create(name, data)
}

// Copy durably writes a new database with the bytes of a table from OpenRaw.
func (d *Disk) Copy(name string, table *os.File) error {
	data, err := ReadRaw(table)
	if err != nil {
		return err
	}
	return d.create(name, data)
}

func (d *Disk) create(name string, table []byte) error {
	dir := d.Path(name)
	if err := d.writeManifest(dir); err != nil {
		return err
	}
	if err := d.writeFile(filepath.Join(dir, tableFile), table); err != nil {
		return err
	}
	return d.syncDir(dir)
}

// ErrUnsynced means that a database was replaced, but the disk did not confirm it.
var ErrUnsynced = errors.New("the change was made, but may not outlast a power cut")

// Replace atomically and durably gives a database new contents, and creates it if
// need be. Nothing of the old contents remains. The caller holds a lock that
// covers the name. Like Create, it needs at least one pair.
func (d *Disk) Replace(name string, pairs []Pair) error {
	data, err := buildTable(pairs)
	if err != nil {
		return err
	}
	dir := d.Path(name)
	if err := d.writeManifest(dir); err != nil {
		return err
	}
	path := filepath.Join(dir, tableFile)
	next := path + nextSuffix
	if err = d.writeFile(next, data); err == nil {
		err = d.change(OpRename, path, func(path string) error { return os.Rename(next, path) })
	}
	if err != nil {
		_ = d.change(OpRemove, next, os.Remove) // else the next Replace overwrites it
		return err
	}
	if err := d.syncDir(dir); err != nil {
		// The cause is not wrapped, so that nobody takes it for a failure that left things as they were.
		return fmt.Errorf("%w: %s", ErrUnsynced, err.Error())
	}
	return nil
}

// Reserve keeps a file of at least size bytes, to be removed when the disk is full.
func (d *Disk) Reserve(name string, size int64) error {
	if info, err := os.Stat(d.Path(name)); err == nil && info.Size() >= size {
		return nil
	}
	filler := make([]byte, 2*size) // twice, so that it is seldom written again
	rand.Read(filler)              // zeros take no room on a compressing file system
	return d.writeFile(d.Path(name), filler)
}

func buildTable(pairs []Pair) ([]byte, error) {
	if len(pairs) == 0 {
		return nil, errors.New("a database needs at least one key")
	}
	slices.SortFunc(pairs, func(a, b Pair) int { return strings.Compare(a.Key, b.Key) })
	size := 0
	for _, p := range pairs {
		if len(p.Key) == 0 || len(p.Key) > maxKeyBytes {
			return nil, fmt.Errorf("a key of %d bytes cannot be stored; use 1 to %d", len(p.Key), maxKeyBytes)
		}
		size += len(p.Key) + len(p.Value) + len(p.Rest)
	}
	// The builder allocates twice the table size that it is told.
	builder := table.NewTableBuilder(table.Options{TableSize: uint64(size/2 + size/32 + pageBytes), BlockSize: pageBytes})
	defer builder.Close()
	var value []byte
	for _, p := range pairs {
		value = append(append(value[:0], p.Value...), p.Rest...)
		// A page that is allocated to fit a large value is not grown twice over.
		builder.Opts().BlockSize = max(pageBytes, len(value))
		builder.Add(y.KeyWithTs([]byte(p.Key), 1), y.ValueStruct{Value: value}, 0) // Badger's Get misses version 0
	}
	return builder.Finish(), nil
}

// manifest says that a database is table 1, on the last level.
var manifest = sync.OnceValue(func() []byte {
	const badgerVersion, lastLevel = 8, 6
	changes, _ := proto.Marshal(&pb.ManifestChangeSet{ // a constant message
		Changes: []*pb.ManifestChange{{Id: 1, Op: pb.ManifestChange_CREATE, Level: lastLevel}},
	})
	data := binary.BigEndian.AppendUint32([]byte("Bdgr"), badgerVersion)
	data = binary.BigEndian.AppendUint32(data, uint32(len(changes)))
	data = binary.BigEndian.AppendUint32(data, crc32.Checksum(changes, y.CastagnoliCrcTable))
	return append(data, changes...)
})

func hasManifest(dir string) bool {
	data, _ := os.ReadFile(filepath.Join(dir, manifestFile))
	return slices.Equal(data, manifest())
}

// writeManifest makes dir a database folder, unless it already is one.
func (d *Disk) writeManifest(dir string) error {
	if hasManifest(dir) {
		return nil
	}
	if err := d.makeDir(dir); err != nil {
		return err
	}
	return d.writeFile(filepath.Join(dir, manifestFile), manifest())
}
