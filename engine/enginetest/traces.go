// Package enginetest holds what the tests of several packages ask of a store.
package enginetest

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"testing"

	"github.com/dgraph-io/badger/v4"
	"github.com/klauspost/compress/zstd"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/shard"
	"github.com/shardlog/shardlog/engine/record"
)

// search looks for some words in all that a store's files hold, whether or not a registry names it.
type search struct {
	t     testing.TB
	store *engine.Store
	words []string
	found map[string]bool // by kind of hiding place
	zstd  *zstd.Decoder
}

// Traces decodes every byte of a store, and returns the kinds of place where any of the words is, in order.
func Traces(t testing.TB, store *engine.Store, words ...string) []string {
	t.Helper()
	s, files, copied := search{t: t, words: words, found: map[string]bool{}}, os.DirFS(store.Dir()), t.TempDir()
	s.must(os.CopyFS(copied, files)) // stock Badger leaves files behind
	var err error
	s.store, err = engine.Open(copied, engine.Options{})
	s.must(err)
	s.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	s.must(err)
	defer s.zstd.Close()

	s.must(fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		if s.look("file name", []byte(name)); err != nil || d.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		s.look("file", data)
		s.zstdFrames(data)
		if path.Ext(name) == ".sst" {
			s.database(path.Dir(name))
		}
		return err
	}))
	return slices.Sorted(maps.Keys(s.found))
}

func (s search) must(err error) {
	if err != nil {
		s.t.Helper()
		s.t.Fatal(err)
	}
}

func (s search) look(place string, data []byte) {
	if slices.ContainsFunc(s.words, func(word string) bool { return bytes.Contains(data, []byte(word)) }) {
		s.found[place] = true
	}
}

// zstdFrames unpacks whatever starts like a frame, so it also sees dictionary entries that no row uses.
func (s search) zstdFrames(data []byte) {
	const magic = "\x28\xb5\x2f\xfd"
	for at := bytes.Index(data, []byte(magic)); at >= 0; at = bytes.Index(data, []byte(magic)) {
		unpacked, _ := s.zstd.DecodeAll(data[at:], nil) // what follows the frame is an error, after the frame's text
		s.look("zstd frame", unpacked)
		data = data[at+len(magic):]
	}
}

// database reads every version of every key with stock Badger.
func (s search) database(dir string) {
	db, err := badger.Open(badger.DefaultOptions(s.store.Disk().Path(dir)).WithReadOnly(true).WithLogger(nil).
		WithCompression(0).WithBlockCacheSize(0))
	s.must(err)
	defer db.Close()
	area, _, _ := bytes.Cut([]byte(dir), []byte("/"))
	keys, isShard := 0, false
	s.must(db.View(func(txn *badger.Txn) error {
		it := txn.NewIterator(badger.IteratorOptions{AllVersions: true})
		defer it.Close()
		for it.Rewind(); it.Valid(); it.Next() {
			value, err := it.Item().ValueCopy(nil)
			s.must(err)
			s.look(string(area)+" key", it.Item().Key())
			s.look(string(area)+" value", value)
			keys, isShard = keys+1, isShard || string(it.Item().Key()) == "meta"
		}
		return nil
	}))
	if keys == 0 {
		s.t.Fatalf("Badger sees no key in %s", dir)
	}
	if isShard {
		s.shard(dir)
	}
}

func (s search) shard(dir string) {
	reader, err := shard.Open(s.store.Disk(), dir, 0)
	s.must(err)
	defer reader.Close()
	indexed, err := reader.BlocksOf(s.words)
	if s.must(err); slices.Contains(indexed, true) {
		s.found["user index"] = true
	}
	for number := range reader.Blocks {
		b, err := reader.Block(number)
		s.must(err)
		s.block(b)
		b.Close()
	}
}

func (s search) block(b *block.Block) {
	var scratch []byte
	s.must(b.Records(b.AllRows(), func(_ int, r *record.Record, _ *block.Meta) {
		for slot := range r.Spans {
			s.look("column", r.Value(&scratch, slot))
		}
		for _, gap := range r.Shape.Gaps {
			s.look("shape", record.String.Decode(&scratch, []byte(gap)))
		}
	}))
	columns, err := b.Columns()
	s.must(err)
	for _, column := range columns {
		s.look("column name", []byte(column.Path))
	}
}
