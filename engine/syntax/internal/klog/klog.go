// Package klog scans the text form of Kubernetes' logger and of glog:
//
//	E0210 08:00:00.123456    4711 sync.go:91] "Sync failed" pod="shop/cart" tries=3
package klog

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/logfmt"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
	"github.com/shardlog/shardlog/engine/syntax/internal/sentence"
)

// Scan reads a line.
func Scan(d *draft.Draft, line []byte) bool {
	if len(line) < len("I0210 08:00:00") || !draft.IsDigit(line[1]) || bytes.IndexByte([]byte("IWEF"), line[0]) < 0 {
		return false
	}
	stamp, timeEnd := d.Times.At(line)
	if timeEnd == 0 {
		stamp, timeEnd = d.Times.At(line[1:]) // glog may write the year too
		timeEnd++
	}
	thread := draft.BlanksEnd(line, timeEnd)
	threadEnd := draft.WordEnd(line, thread)
	caller := draft.BlanksEnd(line, threadEnd)
	callerEnd := draft.WordEnd(line, caller) - 1
	if !stamp.Found() || callerEnd <= caller || line[callerEnd] != ']' {
		return false
	}
	d.Roles.Level, d.Facts.Level = d.Text(draft.LevelLabel, 0, 1), role.LevelOfLetter(line[0])
	d.Time(stamp, 1, timeEnd)
	d.Field("thread", thread, threadEnd)
	d.Field("caller", caller, callerEnd)
	if start := callerEnd + len("] "); !structured(d, line, start) {
		sentence.Message(d, line, start)
	}
	return true
}

// structured reads a message in quotes that only pairs follow.
func structured(d *draft.Draft, line []byte, start int) bool {
	if draft.Peek(line, start) != '"' {
		return false
	}
	end := draft.QuoteEnd(line, start+1)
	if end < 0 {
		return false
	}
	if next := draft.BlanksEnd(line, end+1); next < len(line) && (next == end+1 || bytes.IndexByte(line[next:draft.WordEnd(line, next)], '=') <= 0) {
		return false
	}
	d.Roles.Message = d.Quoted("msg", record.Span{}, start+1, end)
	logfmt.Pairs(d, line, end+1)
	return true
}
