package block

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/engine/wire"
)

// packedSample holds every encoding. With few rows its pieces are inline and not compressed.
func packedSample(t testing.TB, rows int) Packed {
	random := rand.New(rand.NewPCG(1, 0))
	parser := syntax.NewParser(syntax.Options{Zone: time.UTC})
	words := []string{"cache", "miss", "for", "order", "timed", "out", "retrying", "upstream", `caf\u00e9`}
	var builder Builder
	for i := range rows {
		at := time.Unix(1767225600, int64(i)*7e6).UTC()
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		line := fmt.Appendf(nil, `{"time":%q,"level":%q,"user":"u%d","ip":"10.0.0.%d:80","id":"%016x","ms":%d.%02d,"msg":"%s"%s}`,
			at.Format(time.RFC3339Nano), []string{"info", "error"}[i%5/4], random.IntN(9), random.IntN(250), random.Uint64(),
			random.IntN(900), random.IntN(100), words, []string{"", `,"tags":[1,null,{"a":true}]`}[i%3/2])
		if i%11 == 3 {
			line = fmt.Appendf(nil, "plain text %d", i)
		}
		r, err := parser.Parse(line)
		if err != nil {
			t.Fatal(err)
		}
		builder.Add(&r.Record, &Meta{at.UnixNano(), uint64(i + 1), Traits{Level: r.Level, Source: "app.log"}})
	}
	return builder.Pack()
}

// uncompressed returns a block's header as plain bytes, and its pieces.
func uncompressed(data []byte) (header, pieces []byte) {
	end := prefixBytes + binary.LittleEndian.Uint32(data)
	return new(column.Decoder).Text(wire.NewReader(data[prefixBytes:end])), data[end:]
}

// forge opens a block of any bytes as though all of its checksums held.
func forge(info Info, header, pieces []byte) (*Block, error) {
	var stored wire.Writer
	new(column.Encoder).Text(&stored, header, len(header)+1)
	data := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(len(stored))), checksum(stored))
	data = slices.Concat(data, stored, pieces)
	info.Size = int64(len(data))
	b, err := Open(bytes.NewReader(data), info, "app")
	if err != nil {
		return nil, err
	}
	all := []*piece{&b.layoutPiece, &b.timePiece, &b.idPiece}
	for i := range b.columns {
		all = append(all, &b.columns[i].piece, &b.columns[i].filter)
	}
	for _, p := range all {
		if p.data == nil {
			p.sum = checksum(data[p.offset:][:p.size])
		}
	}
	return b, nil
}

// readEveryWay may get any answer or error, since the checksums vouch for nonsense.
func readEveryWay(t *testing.T, b *Block) {
	for _, text := range []string{"miss", "user:u3 OR ip:10.0.0.0/28", "ms:>400 -level:error", "id:*a1*", "tags:*", `msg:~"o.t"`, "id:0123456789abcdef", "time:2026*"} {
		q, err := query.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = b.Select(q, Bounds{b.MinNanos + 1, b.MaxNanos, 2, b.MaxID})
	}
	for _, name := range []string{"user", "level", "ip", "ms", "msg", "id", "time"} {
		field, counter := query.ParseField(name), &column.Counter{Add: func([]byte, int64) {}}
		_ = b.Values(field, b.AllRows(), func(int, []byte) {})
		_ = b.Numbers(field, b.AllRows(), func(int, []float64, Rows) {})
		_ = b.Encode(new(Codes), field, b.AllRows())
		if b.CountValues(field, b.AllRows(), counter) == nil {
			counter.Flush()
		}
	}
	if refs, err := b.Refs(b.AllRows()); err == nil {
		_, _ = b.Entries(refs, false)
	}
	_ = b.DropAnonymized(b.AllRows())
	_ = b.Fields(b.AllRows(), func([]byte, int64) {})
	_, _ = b.Columns()
}

// FuzzBlock takes its input as edits of three bytes each: a place, and bits to flip there.
func FuzzBlock(f *testing.F) {
	samples := []Packed{packedSample(f, 6), packedSample(f, 60), packedSample(f, 700)}
	random := rand.New(rand.NewPCG(2, 0))
	for n := range 300 {
		f.Add(uint8(n), binary.LittleEndian.AppendUint64(nil, random.Uint64())[:n/3%3*3])
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		sample := samples[int(which)%len(samples)]
		header, pieces := uncompressed(sample.Data)
		edited := slices.Concat(header, pieces)
		for edit := range slices.Chunk(edits[:len(edits)/3*3], 3) {
			edited[int(binary.LittleEndian.Uint16(edit))%len(edited)] ^= edit[2]
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		b, err := forge(sample.Info, edited[:len(header)], edited[len(header):])
		if err == nil {
			readEveryWay(t, b)
			_, err = b.Verify()
			b.Close()
		}
		if len(edits) == 0 && err != nil {
			t.Fatal("with no edit: ", err)
		}
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 64<<20 {
			t.Fatalf("a block of %d bytes took %d MB", len(edited), (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	})
}
