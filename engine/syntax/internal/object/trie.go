package object

import (
	"encoding/binary"
	"slices"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
)

// node is part of a radix trie of the known shapes, whose edges are the bytes of their gaps and
// the kinds of their values. JSON can be read in only one way, so a match never has to back up,
// and costs the same among thousands of shapes as among a few.
type node struct {
	head, mask [2]uint64 // the start of text, to be compared without a call or a cache miss
	text       string    // gap bytes that the line must have here

	// After text comes a value, or more of a gap, or the end of the line.
	afterValue *node
	kind       record.Kind
	wrapping   wrapping
	branches   []branch
	end        *leaf
}

const headBytes = 16

type branch struct {
	first byte // of the node's text
	node  *node
}

// A leaf is what is known of all lines with the same gaps.
type leaf struct {
	shape       *record.Shape
	notJSON     *record.Shape
	reordered   *record.Shape
	derivations *derivations // nil for most
	roles       role.Memo
}

// wraps reports whether a slot lies inside a wrapper, and so in a string of the outer object.
func (l *leaf) wraps(slot int) bool {
	return l.roles.IsInner(slot)
}

// twin returns the shape of the lines whose values JSON does not allow.
func (l *leaf) twin() *record.Shape {
	if l.notJSON == nil {
		l.notJSON = new(*l.shape)
		l.notJSON.JSON = false
	}
	return l.notJSON
}

// reorderedTwin returns the shape of the lines that had to be sorted.
func (l *leaf) reorderedTwin() *record.Shape {
	if l.reordered == nil {
		l.reordered = new(*l.shape)
		l.reordered.Slots = append(slices.Clip(l.shape.Slots), record.OrderSlot())
	}
	return l.reordered
}

func newNode(text string) *node {
	n := new(node)
	n.setText(text)
	return n
}

func (n *node) setText(text string) {
	n.text, n.head, n.mask = text, [2]uint64{}, [2]uint64{}
	for i := range min(len(text), headBytes) {
		n.head[i/8] |= uint64(text[i]) << (i % 8 * 8)
		n.mask[i/8] |= 0xff << (i % 8 * 8)
	}
}

func (n *node) branch(first byte) *node {
	for _, b := range n.branches {
		if b.first == first {
			return b.node
		}
	}
	return nil
}

// match follows line from at, and appends its values to spans. It returns nil for a shape that is
// not known. Unless odd is set, all values are finite, ASCII and free of escapes.
func (n *node) match(line []byte, at int, spans []record.Span) (_ *leaf, _ []record.Span, odd bool) {
	for n != nil {
		if rest := line[at:]; len(rest) >= headBytes && len(n.text) <= headBytes {
			first, second := binary.LittleEndian.Uint64(rest), binary.LittleEndian.Uint64(rest[8:])
			if first&n.mask[0] != n.head[0] || second&n.mask[1] != n.head[1] {
				break
			}
		} else if !hasAt(line, at, n.text) {
			break
		}
		if at += len(n.text); at == len(line) {
			return n.end, spans, odd
		}
		end := noValue
		switch {
		case n.afterValue == nil:
		case n.kind == record.String && (n.wrapping == wrapsNothing || n.wrapping == wrapsMessage && !n.wrapping.opens(line[at:])):
			if end = asciiEnd(line, at); end == len(line) || line[end] != '"' {
				end, odd = stringEnd(line, end), true
			}
		case n.kind == record.Literal:
			if end = literalEnd(line, at); end == noValue {
				end = nonFiniteEnd(line, at)
				odd = odd || end != noValue
			}
		case n.kind == record.Wrapped:
			end, odd = wrappedEnd(line, at), true
		case n.kind == record.Text:
			end = bytesEnd(line, at)
		case !n.wrapping.opens(line[at:]):
			if end, odd = stringEnd(line, at), true; end != noValue {
				end = at + len(trimLineEnd(line[at:end]))
			}
		}
		if end == noValue {
			n = n.branch(line[at])
			continue
		}
		spans = append(spans, record.Span{Start: uint32(at), End: uint32(end)})
		n, at = n.afterValue, end
	}
	return nil, spans, odd
}

// insert adds the way through gaps and slots, and returns its last node and how many nodes are new.
func (n *node) insert(gaps []string, slots []record.Slot, format1 bool) (last *node, added int) {
	n = n.extend(gaps[0], &added)
	for i, slot := range slots {
		if n.afterValue == nil {
			n.afterValue, n.kind, n.wrapping = newNode(gaps[i+1]), slot.Kind, wrappingOf(slot.Path, format1)
			added++
		}
		n = n.afterValue.extend(gaps[i+1], &added)
	}
	return n, added
}

// extend returns the node at which gap ends, starting with n's own text.
func (n *node) extend(gap string, added *int) *node {
	for {
		common := 0
		for common < len(gap) && common < len(n.text) && gap[common] == n.text[common] {
			common++
		}
		if text := n.text; common < len(text) {
			tail := *n
			tail.setText(text[common:])
			*n = node{branches: []branch{{text[common], &tail}}}
			n.setText(text[:common])
			*added++
		}
		if gap = gap[common:]; gap == "" {
			return n
		}
		next := n.branch(gap[0])
		if next == nil {
			next = newNode(gap)
			n.branches = append(n.branches, branch{gap[0], next})
			*added++
		}
		n = next
	}
}
