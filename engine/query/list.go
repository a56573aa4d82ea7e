package query

import (
	"net/netip"
	"slices"
	"sort"
	"strings"
)

// leastList is how many alternatives are quicker to test at once than one by one.
const leastList = 4

// Batched returns a query with the same matches that is quicker to run, since it has one test for a list of
// words or of networks. It is for the evaluator alone: such a test has no spelling.
func (n *Node) Batched() *Node {
	batched := *n
	if n.OrText != nil {
		batched.asText = n.AsText().Batched()
	}
	batched.Children = make([]*Node, len(n.Children))
	for i, child := range n.Children {
		batched.Children[i] = child.Batched()
	}
	if n.Op == Or {
		batched.Children = batchAlternatives(batched.Children)
	}
	if n.Op == And { // NOT a NOT b is NOT (a OR b)
		var wanted, unwanted []*Node
		for _, child := range batched.Children {
			if child.Op == Not {
				unwanted = append(unwanted, child.Children[0])
			} else {
				wanted = append(wanted, child)
			}
		}
		if len(unwanted) >= leastList {
			batched.Children = slices.Concat(wanted, []*Node{Negate(&Node{Op: Or, Children: batchAlternatives(unwanted)})})
		}
	}
	return &batched
}

func batchAlternatives(alternatives []*Node) (batched []*Node) {
	type sort struct {
		field Field
		kind  Kind
	}
	var sorts []sort
	lists := map[sort][]*Node{}
	for _, node := range alternatives {
		if node.Op != Match || node.OrText != nil || node.Test.kind != Network && !node.Test.isSubstring() {
			batched = append(batched, node)
			continue
		}
		s := sort{node.Field, node.Test.kind}
		if lists[s] = append(lists[s], node); len(lists[s]) == 1 {
			sorts = append(sorts, s)
		}
	}
	for _, s := range sorts {
		if len(lists[s]) < leastList {
			batched = append(batched, lists[s]...)
			continue
		}
		list := &Test{kind: networkList}
		for _, node := range lists[s] {
			list.choices = append(list.choices, node.Test)
		}
		if s.kind == Network {
			list.indexNetworks()
		} else {
			list.indexWords()
		}
		batched = append(batched, match(s.field, list))
	}
	return batched
}

func (t *Test) isSubstring() bool {
	_, sufficient := t.Needle()
	return sufficient
}

// Words returns the searches of a test that passes a value if any one of them does, and their needles. Otherwise it returns nil.
func (t *Test) Words() (searches []*Test, needles []string) {
	if t.kind != wordList {
		return nil, nil
	}
	return t.choices, t.folded
}

// wordIndex says where in a text one of some words may start, by the next few bytes.
type wordIndex struct {
	length int // of the starts
	starts [1 << 16]bool
}

func hashOfStart(start uint32) uint32 { return start * 0x9e3779b1 >> 16 }

func (t *Test) indexWords() {
	t.kind, t.words = wordList, &wordIndex{length: 4}
	for _, choice := range t.choices {
		t.folded, t.words.length = append(t.folded, choice.needle), min(t.words.length, len(choice.needle))
	}
	// A word that starts with another adds nothing. Without those, only the last word that sorts before a text can start it.
	for _, word := range slices.Sorted(slices.Values(t.folded)) {
		if len(t.texts) > 0 && strings.HasPrefix(word, t.texts[len(t.texts)-1]) {
			continue
		}
		var start uint32
		for i := range t.words.length {
			start = start<<8 | uint32(word[i])
		}
		t.texts, t.words.starts[hashOfStart(start)] = append(t.texts, word), true
	}
}

func (t *Test) matchWords(value []byte) bool {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = AppendFolded((*buffer)[:0], value)
	text, length := view(*buffer), t.words.length
	start, mask := uint32(0), uint32(1<<(8*length)-1)
	for end := range len(text) {
		if start = (start<<8 | uint32(text[end])) & mask; end+1 < length || !t.words.starts[hashOfStart(start)] {
			continue
		}
		rest := text[end+1-length:]
		if at, found := slices.BinarySearch(t.texts, rest); found || at > 0 && strings.HasPrefix(rest, t.texts[at-1]) {
			return true
		}
	}
	return false
}

// indexNetworks keeps the networks that lie in no other, in order. An address can then be only in the last that starts before it.
func (t *Test) indexNetworks() {
	var all []netip.Prefix
	for _, choice := range t.choices {
		all, t.texts = append(all, choice.prefix.Masked()), append(t.texts, choice.texts[0])
	}
	slices.Sort(t.texts)
	slices.SortFunc(all, netip.Prefix.Compare)
	for _, prefix := range all {
		if !t.inNetworks(prefix.Addr()) {
			t.networks = append(t.networks, prefix)
		}
	}
}

func (t *Test) inNetworks(address netip.Addr) bool {
	after := sort.Search(len(t.networks), func(i int) bool { return address.Less(t.networks[i].Addr()) })
	return after > 0 && t.networks[after-1].Contains(address)
}

func (t *Test) matchNetworks(value []byte) bool {
	if address, ok := addressOf(value); ok {
		return t.inNetworks(address) || address.Is4In6() && t.inNetworks(address.Unmap())
	}
	_, found := slices.BinarySearch(t.texts, view(value))
	return found
}
