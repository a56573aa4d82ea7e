package kv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"syscall"

	"github.com/dgraph-io/badger/v4/fb"
	"github.com/dgraph-io/badger/v4/y"
)

// ErrDamaged is wrapped by every error that says a file is not as it was written.
var ErrDamaged = errors.New("damaged")

// IsDamage tells a file that is lost or wrong from one that this process cannot read
// just now, for want of permission or of file descriptors.
func IsDamage(err error) bool {
	pathErr, ok := errors.AsType[*fs.PathError](err)
	return !ok || slices.ContainsFunc([]error{fs.ErrNotExist, syscall.EIO, syscall.EBADMSG, syscall.EISDIR, syscall.ENOTDIR},
		func(sign error) bool { return errors.Is(pathErr, sign) })
}

// What Badger puts around a key and a value.
const (
	entryHeaderBytes = 4 // bytes shared with the page's first key, and bytes that follow
	versionBytes     = 8
	valueHeaderBytes = 3 // two flag bytes, and an expiry of zero
)

// Table is an open database, safe for concurrent use. It stays readable after the
// database is replaced or removed.
//
// It reads with pread, and not through Badger's table.Table, which maps the file,
// panics on a cut one, and cannot read a part of a value.
type Table struct {
	file  *os.File
	size  int64
	index *fb.TableIndex
}

// Open opens a database. The error matches fs.ErrNotExist when there is none.
func (d *Disk) Open(name string) (*Table, error) {
	return openTable(filepath.Join(d.Path(name), tableFile))
}

func openTable(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t := &Table{file: file}
	if err := t.readIndex(); err != nil {
		file.Close()
		return nil, err
	}
	return t, nil
}

// Verify checks every byte of a database.
func (d *Disk) Verify(name string) error {
	t, err := d.Open(name)
	if err != nil {
		return err
	}
	defer t.Close()
	if !hasManifest(d.Path(name)) {
		return fmt.Errorf("%w: its %s is not as it was written", ErrDamaged, manifestFile)
	}
	return t.Scan("", func(string, []byte) bool { return true })
}

// OpenRaw opens a database's table as the file that it is, to copy or to salvage.
func (d *Disk) OpenRaw(name string) (*os.File, error) {
	return os.Open(filepath.Join(d.Path(name), tableFile))
}

// ReadRaw returns the bytes of a file from OpenRaw, with zeros where the disk cannot give them.
func ReadRaw(file *os.File) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	for at := 0; at < len(data); at = (at/pageBytes + 1) * pageBytes {
		n, err := file.ReadAt(data[at:], int64(at))
		if at += n; err != nil && !IsDamage(err) {
			return nil, err
		}
	}
	return data, nil
}

// Reopen returns the table with a descriptor of its own, whether or not t is closed.
// It suits only a database whose name is never used again.
func (t *Table) Reopen() (*Table, error) {
	file, err := os.Open(t.file.Name())
	return &Table{file, t.size, t.index}, err
}

// Close releases the file.
func (t *Table) Close() error { return t.file.Close() }

// Size returns the table's size on disk.
func (t *Table) Size() int64 { return t.size }

// Get returns a key's value, or nil when there is no such key.
func (t *Table) Get(key string) (value []byte, err error) {
	err = t.readPage(t.pageOf(key), func(k, v []byte) bool {
		if string(k) == key {
			value = v
		}
		return value == nil
	})
	return value, err
}

// Scan visits, in order, the keys with a prefix until visit returns false.
// Values stay valid.
func (t *Table) Scan(prefix string, visit func(key string, value []byte) bool) error {
	more := true
	for page := t.pageOf(prefix); more && page < t.index.OffsetsLength(); page++ {
		err := t.readPage(page, func(k, v []byte) bool {
			if key := string(k); key >= prefix {
				more = strings.HasPrefix(key, prefix) && visit(key, v)
			}
			return more
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Salvage visits the keys with a prefix in every page that is sound. Values stay valid.
func (t *Table) Salvage(prefix string, visit func(key string, value []byte)) {
	for page := range t.index.OffsetsLength() {
		_ = t.readPage(page, func(k, v []byte) bool { // the damage is known
			if key := string(k); strings.HasPrefix(key, prefix) {
				visit(key, v)
			}
			return true
		})
	}
}

// Section gives piecemeal access to a value whose size the caller knows.
// A large value is not verified: it must carry checksums of its own.
func (t *Table) Section(key string, size int64) (io.ReaderAt, error) {
	if size < pageBytes {
		value, err := t.Get(key)
		return bytes.NewReader(value), err
	}
	page := t.page(t.pageOf(key))
	if string(y.ParseKey(page.KeyBytes())) != key || int64(page.Len()) < size {
		return nil, fmt.Errorf("%w: key %q is missing", ErrDamaged, key)
	}
	start := int64(page.Offset()) + int64(entryHeaderBytes+len(key)+versionBytes+valueHeaderBytes)
	return io.NewSectionReader(t.file, start, size), nil
}

func (t *Table) page(n int) *fb.BlockOffset {
	var page fb.BlockOffset
	t.index.Offsets(&page, n)
	return &page
}

// pageOf returns the only page that could hold key.
func (t *Table) pageOf(key string) int {
	after := sort.Search(t.index.OffsetsLength(), func(n int) bool {
		return string(y.ParseKey(t.page(n).KeyBytes())) > key
	})
	return max(after-1, 0)
}

func (t *Table) read(offset, size int64) ([]byte, error) {
	if offset < 0 || offset+size > t.size {
		return nil, fmt.Errorf("%w: the table is cut short", ErrDamaged)
	}
	data := make([]byte, size)
	_, err := t.file.ReadAt(data, offset)
	return data, err
}

// readIndex reads the table's end: index, index size, checksum, checksum size.
func (t *Table) readIndex() error {
	info, err := t.file.Stat()
	if err != nil {
		return err
	}
	t.size = info.Size()
	const longestFooter = 4 + 6 + 4
	footer, err := t.read(t.size-longestFooter, longestFooter)
	if err != nil {
		return err
	}
	rest, sum, ok := cutChecksum(footer)
	if !ok || len(rest) < 4 {
		return fmt.Errorf("%w: the table's footer is unreadable", ErrDamaged)
	}
	size := int64(binary.BigEndian.Uint32(rest[len(rest)-4:]))
	start := t.size - int64(len(footer)-len(rest)) - 4 - size
	index, err := t.read(start, size)
	if err != nil {
		return err
	}
	if size == 0 || crc32.Checksum(index, y.CastagnoliCrcTable) != sum {
		return fmt.Errorf("%w: the table's index fails its checksum", ErrDamaged)
	}
	t.index = fb.GetRootAsTableIndex(index, 0)
	if last := t.page(t.index.OffsetsLength() - 1); int64(last.Offset())+int64(last.Len()) != start {
		return fmt.Errorf("%w: the table's index is not where it was written", ErrDamaged)
	}
	return nil
}

// readPage visits a page's entries. A page is entries, their offsets, their number, and a checksum.
func (t *Table) readPage(n int, visit func(key, value []byte) bool) error {
	page := t.page(n)
	data, err := t.read(int64(page.Offset()), int64(page.Len()))
	if err != nil {
		return err
	}
	data, sum, ok := cutChecksum(data)
	if !ok || len(data) < 4 || crc32.Checksum(data, y.CastagnoliCrcTable) != sum {
		return fmt.Errorf("%w: the page at byte %d fails its checksum", ErrDamaged, page.Offset())
	}
	count := int(binary.BigEndian.Uint32(data[len(data)-4:]))
	offsets := data[len(data)-4-4*count : len(data)-4]
	var key []byte
	for i := range count {
		end := len(data) - 4 - len(offsets)
		if i+1 < count {
			end = int(binary.LittleEndian.Uint32(offsets[4*i+4:]))
		}
		e := data[binary.LittleEndian.Uint32(offsets[4*i:]):end:end]
		shared, own := binary.LittleEndian.Uint16(e), int(binary.LittleEndian.Uint16(e[2:]))
		key = append(append(key[:0], page.KeyBytes()[:shared]...), e[entryHeaderBytes:entryHeaderBytes+own]...)
		if !visit(y.ParseKey(key), e[entryHeaderBytes+own+valueHeaderBytes:]) {
			break
		}
	}
	return nil
}

// cutChecksum takes a pb.Checksum and its size off the end of data. The message is
// empty or one varint, and reading it here spares every command protobuf's warm-up.
func cutChecksum(data []byte) (rest []byte, sum uint32, ok bool) {
	const sumTag = 0x10
	end := len(data) - 4
	if end < 0 || int64(binary.BigEndian.Uint32(data[end:])) > int64(end) {
		return nil, 0, false
	}
	start := end - int(binary.BigEndian.Uint32(data[end:]))
	if start == end {
		return data[:start], 0, true
	}
	value, n := binary.Uvarint(data[start+1 : end])
	return data[:start], uint32(value), data[start] == sumTag && start+1+n == end && value>>32 == 0
}
