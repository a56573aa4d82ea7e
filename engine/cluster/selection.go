package cluster

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// position is what a cluster's watermark holds.
type position struct {
	foreign int64             // other shippers' rows have no ids, so they go by their time
	through map[string]uint64 // by store
}

const watermarkPrefix = "cluster-"

func (p position) watermark() engine.Watermark {
	text := strconv.AppendInt([]byte(watermarkPrefix), p.foreign, 10)
	for _, identity := range slices.Sorted(maps.Keys(p.through)) {
		text = fmt.Appendf(text, ",%s:%d", identity, p.through[identity])
	}
	return engine.Watermark(text)
}

func positionOf(w engine.Watermark) (position, error) {
	p := position{through: map[string]uint64{}}
	if w == "" {
		return p, nil
	}
	text, valid := strings.CutPrefix(string(w), watermarkPrefix)
	parts := strings.Split(text, ",")
	var err error
	p.foreign, err = strconv.ParseInt(parts[0], 10, 64)
	for _, part := range parts[1:] {
		identity, digits, _ := strings.Cut(part, ":")
		id, idErr := strconv.ParseUint(digits, 10, 53)
		p.through[identity], valid = id, valid && idErr == nil && isIdentity(identity)
	}
	if err != nil || !valid || p.foreign < 0 || p.foreign == math.MaxInt64 {
		return p, fmt.Errorf("the watermark %.60q is not a cluster's", w)
	}
	return p, nil
}

// selection is a filter that is ready to run.
type selection struct {
	engine.Filter
	first, last int64
	shares      []share
}

// share is the rows of a selection that one query can ask for. No two shares overlap.
type share struct {
	rows string
	translation
	foreign bool
}

// candidates matches at least the share's entries.
func (s share) candidates() string { return all(s.rows, s.maybe) }

// fields is the pipe that leaves out what is not needed to make a row's entry.
func (s share) fields() string {
	if s.foreign {
		return ""
	}
	return " | fields " + strings.Join([]string{
		timeField, streamIDField, storeField, idField, rawField, shapeField, splitField, partField, dataField, editField,
	}, ",")
}

func (c *Cluster) selectionOf(f engine.Filter) (*selection, error) {
	tree, treeErr := f.Tree()
	after, afterErr := positionOf(f.After)
	through, throughErr := positionOf(f.Through)
	if f.Shard != "" || f.AfterID != 0 || f.MaxID != 0 {
		treeErr = errors.New("a cluster has no shards, and its entries cannot be chosen by their ids")
	}
	if err := errors.Join(treeErr, afterErr, throughErr); err != nil {
		return nil, store.Invalid(err)
	}
	if f.Instance != "" {
		tree = query.All(query.Equals(query.Field{Role: query.Instance}, f.Instance), tree)
	}
	bounds := read.BoundsOf(f)
	sel := &selection{Filter: f, first: max(bounds.MinNanos, 0), last: bounds.MaxNanos}

	// The cluster cannot look into an entry that travelled in parts.
	shipped := translate(tree, c.shippedLeaf)
	shipped = translation{all(shipped.sure, not(has(partField))), anyOf(shipped.maybe, has(partField))}
	for _, rows := range storesBetween(after, through, f.Through != "") {
		sel.shares = append(sel.shares, share{rows: rows, translation: shipped})
	}
	foreign := share{rows: foreignRows, translation: translate(tree, foreignLeaf), foreign: true}
	if f.Through == "" {
		through.foreign = math.MaxInt64
	}
	if foreign.rows = all(foreign.rows, between(after.foreign+1, through.foreign)); foreign.candidates() != nothing {
		sel.shares = append(sel.shares, foreign)
	}
	return sel, nil
}

// storesBetween matches the shipped rows between two watermarks, in as many filters as their number of stores needs.
func storesBetween(after, through position, bounded bool) []string {
	const noBound = 1 << 53
	var each []string
	if bounded {
		for _, identity := range slices.Sorted(maps.Keys(through.through)) {
			each = append(each, shippedBy(identity, after.through[identity], through.through[identity]))
		}
		return pack(each, longestClause)
	}
	known := slices.Sorted(maps.Keys(after.through))
	for _, identity := range known {
		each = append(each, shippedBy(identity, after.through[identity], noBound))
	}
	return append(pack(each, longestClause), all(shippedRows, not(among(storeField, known...))))
}
