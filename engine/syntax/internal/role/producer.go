package role

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/derived"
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
	found, rule := ownSlots(slots)
	if rule.alone && f.overrides[levelRole] == "" {
		c.roles[levelRole] = slices.DeleteFunc(c.roles[levelRole], func(other candidate) bool {
			return !strings.EqualFold(shape.Slots[other.slot].Path, "severityText")
		})
	}
	prefer := func(r role, slot int, order int32) {
		s := shape.Slots[slot]
		if f.overrides[r] == "" {
			c.roles[r] = append(c.roles[r], candidate{slot: int32(slot), order: order, kind: s.Kind, scale: cmp.Or(rule.scale, scaleOf(fold(nil, s.Path), s.Path))})
		}
	}
	for r, at := range found {
		if at >= 0 {
			prefer(role(r), from+at, -2)
		}
	}
	if at := slices.IndexFunc(slots, func(s record.Slot) bool { return s.Path == "observedTimeUnixNano" || s.Path == "ObservedTimestamp" }); at >= 0 && found[timeRole] >= 0 {
		prefer(timeRole, from+at, -1)
	}
	if template, ok := derived.FindTemplate(slots); ok {
		if at := slices.Index(shape.Slots, template.Rendered); at >= shape.Inline() {
			prefer(messageRole, at, -3)
		}
	}
}

// levelRule is what a logger's level has that others' do not.
type levelRule struct {
	alone bool // where it names none, no attribute does: Serilog leaves out its Information
	scale scale
}

// ownSlots recognises a logger. It returns -1 for a role that it has nothing to say of.
func ownSlots(slots []record.Slot) (own, levelRule) {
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
		return own{first("@t"), first("@l"), best("@m", "@mt")}, levelRule{alone: true}
	case first("@level") >= 0 && first("@message") >= 0: // HashiCorp's
		return own{first("@timestamp"), first("@level"), first("@message")}, levelRule{}
	case first("timeUnixNano", "observedTimeUnixNano") >= 0: // OTLP
		return own{best("timeUnixNano", "observedTimeUnixNano"), first("severityNumber"), first("body")}, levelRule{true, otelScale}
	case first("Severity") >= 0 && first("SeverityText") >= 0: // OpenTelemetry's exporter for Go
		return own{first("Timestamp"), first("Severity"), first("Body")}, levelRule{true, otelScale}
	case first("severity_number", "severityNumber", "SeverityNumber") >= 0: // its others
		return own{-1, first("severity_number", "severityNumber", "SeverityNumber"), first("body", "Body")}, levelRule{}
	case first("levelname", "levelno") >= 0: // Python, whose numbers are not pino's
		return own{first("asctime"), best("levelname", "levelno"), -1}, levelRule{}
	case level >= 0 && slots[level].Kind == record.Literal && first("pid") >= 0 && first("msg") >= 0: // pino and bunyan
		return own{first("time"), level, last("msg")}, levelRule{}
	case level == 0 && end >= 2 && slots[end].Path == "message" && last("time") >= max(end-2, 2): // zerolog
		return own{last("time"), level, end}, levelRule{}
	}
	head := own{first("time", "ts", "timestamp", "@timestamp"), first("level", "severity", "lvl"), first("msg", "message")}
	switch {
	case slices.Min(head[:]) < 0:
	case isHead(slots[:slices.Max(head[:])+1], head): // slog, zap and most others
		return head, levelRule{}
	case level >= 0 && first("msg") >= 0 && first("time") >= 0 && slices.IsSortedFunc(slots, byTopKey): // logrus
		return own{first("time"), level, first("msg")}, levelRule{}
	}
	return own{-1, -1, -1}, levelRule{}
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
