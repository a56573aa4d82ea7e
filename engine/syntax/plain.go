package syntax

import (
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/cri"
)

// The shapes of lines that have no fields.
var (
	plainShape = &record.Shape{Gaps: []string{"", ""}, Slots: []record.Slot{{Kind: record.Text}}}
	criShape   = &record.Shape{Gaps: []string{"", "", ""}, Slots: []record.Slot{{Kind: record.Text}, {Kind: record.Text}}}
)

// splitPlain makes one value of r's line, or two where a container runtime's prefix begins it.
// [Format1] depends on it.
func splitPlain(r *record.Record) {
	end := uint32(len(r.Line))
	if prefix := uint32(cri.PrefixEnd(r.Line)); prefix > 0 {
		r.Shape, r.Spans = criShape, append(r.Spans[:0], record.Span{Start: 0, End: prefix}, record.Span{Start: prefix, End: end})
	} else {
		r.Shape, r.Spans = plainShape, append(r.Spans[:0], record.Span{Start: 0, End: end})
	}
}
