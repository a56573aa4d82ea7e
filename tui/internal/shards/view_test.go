package shards

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/exp/golden"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

type stillHost struct{ pane.Host }

func (stillHost) State() engine.State { return engine.State{Count: 750_000, Bytes: 24_000_000} }

// The frames are of fixed figures: a real store's ids are random, and its sizes follow the encoding.
func TestFrames(t *testing.T) {
	shard := func(id, status string, month time.Month, day int) engine.ShardInfo {
		from := time.Date(2026, month, day, 0, 0, 0, 0, time.UTC)
		return engine.ShardInfo{
			ID: id, Name: fmt.Sprintf("web:2026-%02d:shard:%s", month, id), Status: status, CreatedAt: from, LastWriteAt: from.Add(time.Hour),
			MinTimestampMs: from.UnixMilli(), MaxTimestampMs: from.AddDate(0, 0, 13).UnixMilli(), Count: 250_000, Bytes: 8_000_000, RawBytes: 92_000_000,
		}
	}
	newest := shard("k3v9x2m7q1w8e5r4", active, time.March, 15)
	registries := func() []engine.Registry {
		return []engine.Registry{
			{Name: "web:2026-02", Instance: "web", Month: "2026-02", Shards: []engine.ShardInfo{shard("p0o9i8u7y6t5r4e3", "sealed", time.February, 1)}},
			{Name: "web:2026-03", Instance: "web", Month: "2026-03", ActiveShardID: newest.ID, Shards: []engine.ShardInfo{shard("a1s2d3f4g5h6j7k8", "sealed", time.March, 1), newest}},
		}
	}
	detail := engine.ShardDetail{
		ShardInfo: newest,
		TopUsers:  []engine.ValueCount{{Value: "山田太郎", Count: 900}, {Value: "\x1b[5mevil", Count: 300}},
		Columns:   []engine.ColumnInfo{{Name: "requestId", Encoding: "hex", Bytes: 4_000_000}, {Name: "level", Encoding: "dictionary", Bytes: 60_000}},
		Blocks:    []engine.BlockInfo{{From: newest.CreatedAt, To: newest.LastWriteAt, Count: 5000, Bytes: 160_000}},
	}
	for name, arrange := range map[string]func(*Model){
		"list": func(m *Model) {
			m.verified = map[string]bool{newest.Name: true, "web:2026-02:shard:p0o9i8u7y6t5r4e3": false}
		},
		"detail": (*Model).inspect,
		"error":  func(m *Model) { m.rows.Err = errors.New("the registry is damaged; run shardlog check --repair") },
	} {
		for _, size := range []draw.Size{{Width: 80, Height: 24}, {Width: 160, Height: 48}} {
			t.Run(fmt.Sprintf("%s-%dx%d", name, size.Width, size.Height), func(t *testing.T) {
				m := New(pane.Env{Host: stillHost{}, Zone: time.UTC}, nil)
				m.rows.Value, m.rows.Ready, m.detail.Value, m.detail.Ready = rowsOf(registries()), true, detail, true
				arrange(m)
				var frame strings.Builder
				for _, line := range m.View(size) {
					frame.WriteString(line.String() + "\n")
				}
				golden.RequireEqual(t, frame.String())
			})
		}
	}
}
