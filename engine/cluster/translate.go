package cluster

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/query"
)

// translation brackets a query: every row that sure matches is a match, and maybe matches every match.
// The cluster can count the first by itself, and only the rows between the two need to travel for that.
type translation struct{ sure, maybe string }

var unknown = translation{nothing, everything}

func exactly(filter string) translation { return translation{filter, filter} }

// translate brackets a tree by what leaf makes of each test.
func translate(n *query.Node, leaf func(*query.Node) translation) (t translation) {
	var sure, maybe []string
	for _, child := range n.Children {
		t := translate(child, leaf)
		sure, maybe = append(sure, t.sure), append(maybe, t.maybe)
	}
	switch n.Op {
	case query.And:
		t = translation{all(sure...), all(maybe...)}
	case query.Or:
		t = translation{anyOf(sure...), anyOf(maybe...)}
	case query.Not:
		t = translation{not(anyOf(maybe...)), not(anyOf(sure...))}
	case query.Match:
		t = leaf(n)
	}
	if len(t.sure)+len(t.maybe) > longestClause/2 {
		t.sure = nothing
	}
	if len(t.maybe) > longestClause/2 {
		t.maybe = everything
	}
	return t
}

// columnOf returns the field of a shipped row that holds a field of its entry, or "".
func (c *Cluster) columnOf(f query.Field) string {
	switch {
	case f.Role == query.Key && isUsableName(f.Path):
		return f.Path
	case f.Role == query.Origin && c.options.Origin == "":
		return hostField
	}
	return map[query.Role]string{
		query.User: userField, query.Level: levelField, query.IP: ipField, query.Message: messageField,
		query.Instance: instanceField, query.Source: sourceField,
	}[f.Role]
}

// inexact matches the shipped rows in which a column is not its field's one value, nor missing because that has none.
func inexact(column string) string {
	if column == levelField {
		return nothing
	}
	return matches(inexactField, regexp.QuoteMeta(","+column+","))
}

// shippedLeaf translates a test for the shipped entries that take one row.
func (c *Cluster) shippedLeaf(n *query.Node) translation {
	test, column := n.Test, c.columnOf(n.Field)
	needle, sufficient := test.Needle()
	t := translation{nothing, shippedHolds(needle)}
	switch role := n.Field.Role; {
	case test.People() != nil:
		return translation{nothing, mayName(test.People())}
	case role == query.Level:
		var names []string
		for level := entry.Trace; level <= entry.Fatal; level++ {
			if test.Match([]byte(level.String())) {
				names = append(names, level.String())
			}
		}
		return exactly(among(levelField, names...))
	case role == query.Origin && column == "":
		if test.Match([]byte(c.options.Origin)) {
			return exactly(everything)
		}
		return exactly(nothing)
	case role == query.Origin || role == query.Instance || role == query.Source:
		t = testColumn(column, test, everything) // no line holds these
	case column != "":
		t = testColumn(column, test, t.maybe)
	case role == query.AnyValue && sufficient && isASCII([]byte(needle)):
		t.sure = all(matches(messageField, "(?i)"+regexp.QuoteMeta(needle)), not(inexact(messageField)))
	}
	if n.OrText != nil {
		t.maybe = anyOf(t.maybe, translate(n.AsText(), c.shippedLeaf).maybe)
	}
	return t
}

// testColumn decides a test by a column where that is exact. Elsewhere, only the rows that likely matches can pass.
func testColumn(column string, test *query.Test, likely string) translation {
	t, doubtful := translation{nothing, all(has(column), likely)}, inexact(column)
	switch test.Kind() {
	case query.Exact:
		held := slices.DeleteFunc(slices.Clone(test.Exact()), func(value string) bool { return !isHeldExactly([]byte(value)) })
		t = exactly(among(column, held...))
	case query.Presence:
		t = translation{has(column), anyOf(has(column), strconv.Quote(column+".")+"*:*", matches(inexactField, regexp.QuoteMeta(","+column+".")))}
	case query.Comparison:
		// VictoriaLogs reads units and rounds in its own way, so it decides only plain numbers that are clear of the bound.
		plain := matches(column, `^-?[0-9]+(\.[0-9]+)?$`)
		least, most := test.Interval()
		t = translation{all(plain, numbers(column, least, most, -1)), all(has(column), anyOf(numbers(column, least, most, +1), not(plain)))}
	default:
	}
	return translation{all(t.sure, not(doubtful)), anyOf(t.maybe, all(doubtful, likely))}
}

// numbers matches an interval that is a little wider, or with a negative sign a little narrower.
func numbers(column string, least, most, sign float64) string {
	const margin, beyond = 1e-9, 1e18 // no number that is held exactly is as large
	spell := func(bound, sign float64) string {
		bound = max(-beyond, min(bound, beyond))
		return strconv.FormatFloat(bound+sign*margin*(1+math.Abs(bound)), 'f', 12, 64)
	}
	return fmt.Sprintf("%q:range[%s,%s]", column, spell(least, -sign), spell(most, sign))
}

// shippedHolds matches at least the shipped rows in which a search would find some folded text.
func shippedHolds(needle string) string {
	if needle == "" || !utf8.ValidString(needle) {
		return everything
	}
	literal := regexp.QuoteMeta(needle)
	return anyOf(matches(rawField, "(?i)"+literal), matches(textField, literal))
}

// foreignLeaf translates a test for other shippers' rows. What their fields mean is known only once they are
// parsed here, so the cluster can do no more than look for the words that a match must have.
func foreignLeaf(n *query.Node) translation {
	needle, _ := n.Test.Needle()
	t := translation{nothing, foreignHolds(needle)}
	switch role := n.Field.Role; {
	case n.Test.People() != nil:
		t.maybe = mayName(n.Test.People())
	case role == query.Level || role == query.Instance || role == query.Origin || n.Field.Path == timeField:
		return unknown
	case role == query.Source:
		return exactly(nothing)
	case len(n.Test.Exact()) > 1:
		var each []string
		for _, value := range n.Test.Exact() {
			each = append(each, foreignHolds(string(query.AppendFolded(nil, []byte(value)))))
		}
		t.maybe = anyOf(each...)
	}
	if n.OrText != nil {
		t.maybe = anyOf(t.maybe, translate(n.AsText(), foreignLeaf).maybe)
	}
	return t
}

// disguises matches what can hide an ASCII word in a value: an escape of a letter, a colour code, a letter that folds
// to ASCII, or the list of bytes that journald writes.
const disguises = `\\u(00(1b|3[0-9]|[4-7]|df)|0130|017f|1e9e|212a|fb0)|[\x1bßİﬀ-ﬆ]|^\[[0-9]+,[0-9]`

// foreignHolds looks for the longest words of some folded text, since a rendered template takes its words from several fields.
func foreignHolds(needle string) string {
	const mostWords = 2
	words := wordsOf(needle, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	var each []string
	hidden := disguises
	for _, word := range words[:min(len(words), mostWords)] {
		if each = append(each, anyFieldMatches("(?i)"+word)); !isASCII([]byte(word)) {
			hidden = disguises + `|\\u|[ΐΰևᾀ-ῼὐ-ὖﬓ-ﬗ]`
		}
	}
	return anyOf(all(each...), anyFieldMatches("(?i)"+hidden))
}

// wordsOf returns the runs of some characters, longest first.
func wordsOf(text string, inWord func(rune) bool) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !inWord(r) })
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return words
}

// mayName matches at least the rows that name somebody of the sets. VictoriaLogs logs its slow and its failed
// queries, so this holds no name: only the last few characters of one of its words.
func mayName(sets ...*mention.Set) string {
	const mostCharacters, mostFragments = 5, 100
	var fragments []string
	for _, set := range sets {
		needles := set.Needles()
		if len(needles) == 0 {
			return everything
		}
		for _, needle := range needles {
			local, _, _ := strings.Cut(needle, "@") // a domain is everybody's
			words := wordsOf(local, func(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' })
			if len(words) == 0 || len(needle) == 1 {
				return everything
			}
			word := words[0]
			fragments = append(fragments, word[len(word)-min(len(word), mostCharacters, (len(needle)+1)/2):])
		}
	}
	slices.Sort(fragments)
	if fragments = slices.Compact(fragments); len(fragments) > mostFragments {
		return everything
	}
	return anyFieldMatches("(?i)" + strings.Join(append(fragments, `%[2-7]|&#|&amp;|\\[ux]`, disguises), "|"))
}
