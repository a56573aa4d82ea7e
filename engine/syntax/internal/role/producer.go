package role

import (
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/record"
)

// A logger writes its callers' attributes beside its own time, level and message, and some let
// them have the same names. Its own are known by where it puts them.

// own holds the slots that a logger wrote itself, for the roles up to the message.
type own [messageRole + 1]int

// preferProducers puts the logger's own fields before all others of their part of the record.
func (f *Finder) preferProducers(c *candidates, shape *record.Shape, memo *Memo) {
	from, to := 0, shape.Inline()
	if memo.Inner != (record.Span{}) {
		from, to = int(memo.Inner.Start), int(memo.Inner.End)
	}
	if c.prefixed && from == 0 {
		from = 1
	}
	slots := shape.Slots[from:max(from, to)]
	found, isCLEF := ownSlots(slots)
	for r, at := range found {
		if f.overrides[r] != "" {
			continue
		}
		if role(r) == levelRole && isCLEF {
			c.roles[r] = nil // Serilog leaves out its Information, which no property may replace
		}
		if at >= 0 {
			first := candidate{slot: int32(from + at), order: -1, kind: slots[at].Kind, scale: scaleOf(fold(nil, slots[at].Path), slots[at].Path)}
			c.roles[r] = append(c.roles[r], first)
		}
	}
}

// ownSlots recognises a logger. It returns -1 for a role that it has nothing to say of.
func ownSlots(slots []record.Slot) (found own, isCLEF bool) {
	first := func(paths ...string) int {
		return slices.IndexFunc(slots, func(s record.Slot) bool { return slices.Contains(paths, s.Path) })
	}
	// best goes by the order of the names, where first goes by that of the line.
	best := func(paths ...string) int {
		for _, path := range paths {
			if at := first(path); at >= 0 {
				return at
			}
		}
		return -1
	}
	last := func(path string) int {
		at := len(slots) - 1
		for at >= 0 && slots[at].Path != path {
			at--
		}
		return at
	}
	end, level := len(slots)-1, first("level")
	switch {
	case first("@t") >= 0 && first("@m", "@mt") >= 0: // Serilog
		return own{first("@t"), first("@l"), best("@m", "@mt")}, true
	case first("@level") >= 0 && first("@message") >= 0: // HashiCorp's
		return own{first("@timestamp"), first("@level"), first("@message")}, false
	case first("timeUnixNano", "observedTimeUnixNano") >= 0: // OTLP
		return own{first("timeUnixNano"), best("severityNumber", "severityText"), first("body")}, false
	case first("severity_number", "severityNumber", "SeverityNumber") >= 0: // OpenTelemetry's exporters
		return own{-1, first("severity_number", "severityNumber", "SeverityNumber"), first("body", "Body")}, false
	case first("levelname", "levelno") >= 0: // Python, whose numbers are not pino's
		return own{first("asctime"), best("levelname", "levelno"), -1}, false
	case level >= 0 && slots[level].Kind == record.Literal && first("pid") >= 0 && first("msg") >= 0: // pino and bunyan
		return own{first("time"), level, last("msg")}, false
	case level == 0 && end >= 2 && slots[end].Path == "message" && last("time") >= max(end-2, 2): // zerolog
		return own{last("time"), level, end}, false
	}
	head := own{first("time", "ts", "timestamp", "@timestamp"), first("level", "severity", "lvl"), first("msg", "message")}
	switch {
	case slices.Min(head[:]) < 0:
	case isHead(slots[:slices.Max(head[:])+1], head): // slog, zap and most others
		return head, false
	case level >= 0 && first("msg") >= 0 && first("time") >= 0 && slices.IsSortedFunc(slots, byTopKey): // logrus
		return own{first("time"), level, first("msg")}, false
	}
	return own{-1, -1, -1}, false
}

// isHead reports whether slots hold nothing but the roles, and what loggers write between them.
func isHead(slots []record.Slot, roles own) bool {
	for i, slot := range slots {
		switch key, _, _ := strings.Cut(slot.Path, "."); key {
		case "source", "caller", "logger", "func", "function", "name", "thread":
		default:
			if !slices.Contains(roles[:], i) {
				return false
			}
		}
	}
	return true
}

func byTopKey(a, b record.Slot) int {
	x, _, _ := strings.Cut(a.Path, ".")
	y, _, _ := strings.Cut(b.Path, ".")
	return strings.Compare(x, y)
}
