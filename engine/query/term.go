package query

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
)

// subject is what a value in a query is tested against.
type subject struct {
	field     Field
	substring bool // a value may lie anywhere in the field's, rather than be all of it
}

// term reads a word, a phrase, a regular expression, or a field with its operator and value.
func (p *parser) term() (*Node, error) {
	if column, found := p.takeColumn(); found {
		return p.condition(column.Field)
	}
	switch {
	case p.rest()[0] == '"':
		return p.quotedTerm()
	case strings.HasPrefix(p.rest(), `~"`):
		return p.value(subject{field: Field{Role: AnyValue}})
	}
	ahead := *p
	word := ahead.word()
	name := word[:nameLength(word)]
	after := word[len(name):]
	if strings.Trim(name, ".") != "" && operator(after) != "" && !isPasted(name, after) {
		return p.namedTerm(name)
	}
	*p = ahead
	if strings.Trim(word, "*") == "" {
		return &Node{Op: And, blank: true}, nil
	}
	node := match(Field{Role: AnyValue}, wildcardTest(strings.Split(word, "*"), false))
	node.blank = name != "" && after != "" && after == operator(after) // as `user:$UNSET` leaves it
	node.word, node.doubt, node.hint = word, doubtOf(word, name), hintOf(node.Field, word)
	return node, nil
}

// namedTerm reads a condition on a field whose name has no quotes.
func (p *parser) namedTerm(name string) (*Node, error) {
	start := p.at
	field, err := p.resolve(ParseField(name), start)
	if err != nil {
		return nil, err
	}
	p.at += len(name)
	op := operator(p.rest())
	valueStart := p.at + len(op)
	node, err := p.condition(field)
	if err != nil || p.text[valueStart] == '(' || p.columns != nil {
		return node, err
	}
	if op == "!=" && node.Children[0].couldBeText() {
		node.Children[0].OrText = []string{name + ":" + p.text[valueStart:p.at]}
	} else if node.couldBeText() {
		node.OrText = []string{p.text[start:p.at]}
	}
	return node, nil
}

// quotedTerm reads a phrase, or a condition on a quoted key.
func (p *parser) quotedTerm() (*Node, error) {
	start := p.at
	quoted, err := p.quoted()
	if err != nil {
		return nil, err
	}
	text := unquote(quoted)
	if operator(p.rest()) == "" {
		runs, err := p.quotedRuns(text)
		if err != nil {
			return nil, err
		}
		node := match(Field{Role: AnyValue}, wildcardTest(runs, false))
		node.blank = strings.Join(runs, "") == ""
		return node, nil
	}
	if text == "" {
		return nil, p.errorAt(start, "the field's name is empty")
	}
	field, err := p.resolve(Field{Path: text}, start)
	if err != nil {
		return nil, err
	}
	return p.condition(field)
}

// operator returns the operator that text starts with, or "".
func operator(text string) string {
	for _, op := range [...]string{":", "==", "=", "!="} {
		if strings.HasPrefix(text, op) {
			return op
		}
	}
	return comparison(text)
}

func comparison(text string) string {
	for _, op := range [...]string{">=", "<=", ">", "<"} {
		if strings.HasPrefix(text, op) {
			return op
		}
	}
	return ""
}

// condition reads what follows a field's name.
func (p *parser) condition(field Field) (node *Node, err error) {
	op := operator(p.rest())
	if comparison(op) == "" {
		p.at += len(op)
	}
	p.skipSpace() // after a quoted key, as in the pasted "status": 500
	s := subject{field: field, substring: field.Role == Message && (op == ":" || op == "!=")}
	if strings.HasPrefix(p.rest(), "(") {
		node, err = p.unary(&s)
	} else {
		node, err = p.value(s)
	}
	if err == nil && op == "!=" {
		node = Negate(node)
	}
	return node, err
}

// literal is one value as a query spells it.
type literal struct {
	op     string // a comparison, "~", "~~" or ""
	text   string
	quoted bool
	runs   []string // of quoted text with stars between, of which text is the first
}

func (p *parser) value(s subject) (*Node, error) {
	v := literal{op: comparison(p.rest())}
	if p.at += len(v.op); v.op == "" && p.take("~~") {
		v.op = "~~"
	} else if v.op == "" && p.take("~") {
		v.op = "~"
	}
	start := p.at
	if v.quoted = strings.HasPrefix(p.rest(), `"`); v.quoted {
		quoted, err := p.quoted()
		if err != nil {
			return nil, err
		}
		if v.text = unquote(quoted); v.op == "~" {
			v.text = quoted[1 : len(quoted)-1] // RE2 reads its own escapes
		} else if v.op == "" {
			if v.runs, err = p.quotedRuns(v.text); err != nil {
				return nil, err
			}
		}
		if !endsWord(p.rest()) {
			return nil, p.errorAt(p.at, `a space must follow the closing quote; write \" for a quote in a value`)
		}
	} else if v.text = p.word(); v.text == "" {
		return nil, p.errorAt(start, "a value is missing here")
	}
	test, err := s.test(v)
	if err != nil {
		return nil, p.errorAt(start, "%v", err)
	}
	if s.field.Role == User && test.kind == Exact {
		p.users = append(p.users, userValue{v.text, start, p.at})
	}
	node := match(s.field, test)
	node.blank = v.text+strings.Join(v.runs, "") == ""
	if !v.quoted && v.op == "" {
		node.hint = hintOf(s.field, v.text)
	}
	return node, nil
}

func (s subject) test(v literal) (*Test, error) {
	if s.field.Role == Level {
		return levelTest(v)
	}
	switch {
	case v.op == "~":
		return regexTest(v.text)
	case v.op == "~~":
		return likenessTest(v.text), nil
	case v.op != "":
		return comparisonTest(v.op, v.text)
	case v.quoted && (s.substring || len(v.runs) > 1):
		return wildcardTest(v.runs, !s.substring), nil
	case v.quoted:
		return s.exactTest(v.text), nil
	case strings.Trim(v.text, "*") == "":
		return &Test{kind: Presence}, nil
	case s.substring || strings.Contains(v.text, "*"):
		return wildcardTest(strings.Split(v.text, "*"), !s.substring), nil
	}
	if prefix, err := netip.ParsePrefix(v.text); err == nil {
		return &Test{kind: Network, prefix: prefix, texts: []string{v.text}}, nil
	}
	if s.field.Role == IP && strings.Contains(v.text, "/") {
		return nil, errors.New("this is not a network; write one like 10.2.0.0/16 or 2001:db8::/32")
	}
	return s.exactTest(v.text), nil
}

// exactTest also takes the usual other spellings of a client's address: a server that
// listens on IPv6 logs 192.0.2.1 as ::ffff:192.0.2.1.
func (s subject) exactTest(text string) *Test {
	if s.field.Role != IP {
		return exactTest(text)
	}
	address, err := netip.ParseAddr(text)
	if err != nil {
		return exactTest(text)
	}
	return exactTest(text, address.String(), address.Unmap().String(), netip.AddrFrom16(address.As16()).WithZone(address.Zone()).String())
}

// levelTest turns any test into the set of levels that pass it, which blocks answer from their counts.
func levelTest(v literal) (*Test, error) {
	if strings.HasPrefix(v.op, "~") || len(v.runs) > 1 || v.op == "" && !v.quoted && strings.Contains(v.text, "*") {
		test, err := subject{}.test(v)
		if err != nil {
			return nil, err
		}
		return levelsWhere(func(l entry.Level) bool { return test.Match([]byte(l.String())) }), nil
	}
	bound, err := entry.ParseLevel(v.text)
	if err != nil {
		return nil, fmt.Errorf("%w, or write .level for the key of that name", err)
	}
	return levelsFrom(v.op, bound), nil
}

// levelsFrom passes the levels that stand to a bound as an operator, such as >=, says.
func levelsFrom(op string, bound entry.Level) *Test {
	accepted := orderOf(op)
	return levelsWhere(func(l entry.Level) bool { return accepted.holds(int(l) - int(bound)) })
}

func levelsWhere(passes func(entry.Level) bool) *Test {
	var names []string
	for level := entry.Trace; level <= entry.Fatal; level++ {
		if passes(level) {
			names = append(names, level.String())
		}
	}
	return exactTest(names...)
}
