// Package shards is the inspector: each instance's monthly registries, their shards, and one shard in depth.
package shards

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// Model is the view.
type Model struct {
	env    pane.Env
	source engine.Inspector
	keeper keeper // nil where the source has no upkeep
	rows   pane.Read[[]row]
	detail pane.Read[engine.ShardDetail]

	cursor   pane.Cursor
	name     string // of the selected row, which stays selected as shards come and go
	inDetail bool
	text     pane.Scroller

	job      pane.Job
	doing    string
	meter    pane.Meter
	verified map[string]bool // by shard: whether it was sound
}

// keeper is a source whose shards can be verified and sealed.
type keeper interface {
	Check(ctx context.Context, id string, progress engine.Progress) (engine.Report, error)
	Seal(ctx context.Context, id string) error
}

// row is a registry, with its shards' figures summed, or one of its shards.
type row struct {
	engine.ShardInfo
	registry engine.Registry
	last     bool
}

func (r row) isShard() bool { return r.ID != "" }

// New returns the view.
func New(env pane.Env, source engine.Inspector) *Model {
	keeper, _ := source.(keeper)
	return &Model{env: env, source: source, keeper: keeper, cursor: pane.Cursor{Index: 1}, verified: map[string]bool{}} // row 1 is the newest shard
}

// rowsOf lists each instance's newest month first.
func rowsOf(registries []engine.Registry) []row {
	slices.SortStableFunc(registries, func(a, b engine.Registry) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(b.Month, a.Month))
	})
	var rows []row
	for _, registry := range registries {
		shards := slices.Clone(registry.Shards)
		slices.SortStableFunc(shards, func(a, b engine.ShardInfo) int { return cmp.Compare(b.MaxTimestampMs, a.MaxTimestampMs) })
		sum := engine.ShardInfo{Name: registry.Name, MinTimestampMs: math.MaxInt64, MaxTimestampMs: math.MinInt64}
		for _, s := range shards {
			sum.Count, sum.Bytes, sum.RawBytes = sum.Count+s.Count, sum.Bytes+s.Bytes, sum.RawBytes+s.RawBytes
			sum.MinTimestampMs, sum.MaxTimestampMs = min(sum.MinTimestampMs, s.MinTimestampMs), max(sum.MaxTimestampMs, s.MaxTimestampMs)
		}
		rows = append(rows, row{ShardInfo: sum, registry: registry})
		for i, s := range shards {
			rows = append(rows, row{s, registry, i == len(shards)-1})
		}
	}
	return rows
}

func (m *Model) selected() row { return m.rows.Value[m.cursor.Index] }

// Sync reads the registries, and the selected shard if its detail is on the screen.
func (m *Model) Sync(size draw.Size) {
	source := m.source
	m.rows.Want(m.env, "registries", func(context.Context) ([]row, error) {
		registries, err := source.Registries()
		return rowsOf(registries), err
	})
	if len(m.rows.Value) == 0 {
		return
	}
	if i := slices.IndexFunc(m.rows.Value, func(r row) bool { return r.Name == m.name }); i >= 0 {
		m.cursor.Index = i
	} else {
		m.inDetail = false
		m.move(0)
	}
	if r := m.selected(); r.isShard() && (m.inDetail || size.Width >= sideBySide) && m.rows.Current(m.env) {
		m.detail.Want(m.env, r.ID, func(ctx context.Context) (engine.ShardDetail, error) { return source.Shard(ctx, r.ID) })
	}
}

func (m *Model) move(rows int) {
	m.cursor.Move(rows, len(m.rows.Value))
	m.name, m.text = m.selected().Name, pane.Scroller{}
}

// Actions lists what keys do to the selected row.
func (m *Model) Actions() []pane.Action {
	if len(m.rows.Value) == 0 {
		return nil
	}
	r, ready := m.selected(), m.keeper != nil && !m.job.Busy()
	actions := []pane.Action{
		pane.Act("Back to the list", func() { m.inDetail = false }, "esc", "h", "left").Hinted("back").When(m.inDetail),
		pane.Act("Inspect", m.inspect, "enter", "l", "right").Hinted("inspect").When(!m.inDetail),
		pane.Act("Browse its entries", m.browse, "o").Hinted("browse"),
		pane.Act("Verify this shard", func() { m.verify(r.ID) }, "v").Hinted("verify").When(r.isShard() && ready),
		pane.Act("Verify the whole store", func() { m.verify("") }, "V").Hinted("verify all").When(ready),
		pane.Act("Seal this shard", m.seal, "s").Hinted("seal").When(r.Status == active && m.env.Writable() && ready),
	}
	if m.inDetail {
		return append(actions, m.text.Actions()...)
	}
	return append(actions, pane.Motions(m.cursor.Page(), m.move, m.move)...)
}

func (m *Model) inspect() { m.inDetail = true }

func (m *Model) browse() {
	r := m.selected()
	filter := engine.Filter{Shard: r.ID}
	if !r.isShard() {
		month, err := time.Parse("2006-01", r.registry.Month)
		if err != nil {
			m.env.Fail(err)
			return
		}
		filter = engine.Filter{Instance: r.registry.Instance, Since: month, Until: month.AddDate(0, 1, 0)}
	}
	m.env.Browse(pane.Scope{Filter: filter})
}

// verify checks one shard, or with no id all.
func (m *Model) verify(id string) {
	keeper, progress, rows := m.keeper, m.meter.Watch(m.env.Runner), m.rows.Value
	m.doing = "verifying"
	m.job.Start(m.env.Runner, func(ctx context.Context) pane.Reply {
		report, err := keeper.Check(ctx, id, progress)
		return func() {
			if err != nil {
				m.env.Fail(err)
				return
			}
			for _, r := range rows {
				if r.isShard() && (id == "" || id == r.ID) {
					m.verified[r.Name] = true
				}
			}
			m.env.Notify("Verified " + draw.Counted(int64(report.Shards), "shard", "shards") + " and " + draw.Entries(report.Entries) + ": no damage")
			for _, damage := range report.Damaged {
				m.verified[damage.Shard] = false
				m.env.Fail(errors.New(damage.Shard + " is damaged: " + damage.Problem + "; run shardlog check --repair"))
			}
		}
	})
}

func (m *Model) seal() {
	keeper, id := m.keeper, m.selected().ID
	m.doing, m.meter = "sealing", pane.Meter{}
	m.job.Start(m.env.Runner, func(ctx context.Context) pane.Reply {
		err := keeper.Seal(ctx, id)
		return func() {
			m.env.Changed()
			if m.env.Notify("Sealed " + id); err != nil {
				m.env.Fail(err)
			}
		}
	})
}
