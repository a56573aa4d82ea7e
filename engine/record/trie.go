package record

import "slices"

// node is part of a radix trie of the known shapes, whose edges are the bytes of their gaps and
// the kinds of their values. JSON can be read in only one way, so a match never has to back up,
// and costs the same among thousands of shapes as among a few.
type node struct {
	text string // gap bytes that the line must have here

	// After text comes a value, or more of a gap, or the end of the line.
	afterValue *node
	kind       Kind
	wrapper    bool // a String here that begins with a brace may be a record: see [unwraps]

	firsts   []byte // the first byte of each branch's text
	branches []*node

	end *shapes
}

// shapes are the two shapes that lines with the same gaps can have.
type shapes struct{ valid, invalidUTF8 *Shape }

// match follows line from at, and appends its values to spans. It returns nil for a shape that is not known.
func (n *node) match(line []byte, at int, spans []Span) (*shapes, []Span) {
	for hasAt(line, at, n.text) {
		if at += len(n.text); at == len(line) {
			return n.end, spans
		}
		if n.afterValue != nil {
			end := noValue
			switch {
			case n.kind == Literal:
				end = literalEnd(line, at)
			case n.kind == Wrapped:
				end = wrappedEnd(line, at)
			case !n.wrapper || line[at] != '{':
				if end = plainEnd(line, at); end == len(line) || line[end] != '"' {
					end = stringEnd(line, end)
				}
			}
			if end != noValue {
				spans = append(spans, Span{uint32(at), uint32(end)})
				n, at = n.afterValue, end
				continue
			}
		}
		i := slices.Index(n.firsts, line[at])
		if i < 0 {
			break
		}
		n = n.branches[i]
	}
	return nil, spans
}

// insert adds the way through gaps and slots, and returns its last node and how many nodes are new.
func (n *node) insert(gaps []string, slots []Slot) (last *node, added int) {
	n = n.extend(gaps[0], &added)
	for i, slot := range slots {
		if n.afterValue == nil {
			n.afterValue, n.kind, n.wrapper = &node{text: gaps[i+1]}, slot.Kind, slot == wrapperSlot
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
		if common < len(n.text) {
			tail := *n
			tail.text = n.text[common:]
			*n = node{text: n.text[:common], firsts: []byte{tail.text[0]}, branches: []*node{&tail}}
			*added++
		}
		if gap = gap[common:]; gap == "" {
			return n
		}
		i := slices.Index(n.firsts, gap[0])
		if i < 0 {
			i = len(n.firsts)
			n.firsts, n.branches = append(n.firsts, gap[0]), append(n.branches, &node{text: gap})
			*added++
		}
		n = n.branches[i]
	}
}
