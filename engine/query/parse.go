package query

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of a query.
const (
	MaxBytes = 64 << 10 // room for a set of some thousand ids
	MaxDepth = 64       // of parentheses and negations
)

// SyntaxError says what is wrong with a query, and where.
type SyntaxError struct {
	Query   string
	Column  int // counts characters, from 1
	Problem string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("query, column %d: %s", e.Column, e.Problem)
}

// Parse reads a query that has no stages. A blank one gives an And with no children. Its errors are *[SyntaxError].
func Parse(text string) (*Node, error) {
	p := parser{text: text}
	node, err := p.query()
	if err != nil || !p.atBar() {
		return node, err
	}
	bar := p.at
	if _, err := p.stages(); err != nil {
		return nil, err
	}
	return nil, p.errorAt(bar, "only query, compare and the screen's search take stages; to search for a bar, put it in quotes")
}

// query reads up to the first stage.
func (p *parser) query() (*Node, error) {
	if len(p.text) > MaxBytes {
		const shown = 40
		problem := fmt.Sprintf("the query has %d bytes, and the limit is %d; split it", len(p.text), MaxBytes)
		return nil, &SyntaxError{Query: p.text[:shown] + "…", Column: 1, Problem: problem}
	}
	if p.skipSpace(); p.atStageEnd() {
		return &Node{Op: And}, nil
	}
	return p.filter()
}

func (p *parser) filter() (*Node, error) {
	node, err := p.or(nil)
	if p.open = 0; err == nil && !p.atStageEnd() {
		return nil, p.errorAt(p.at, "this ) closes nothing; put it in quotes to search for it")
	}
	return node, err
}

// parser descends through
//
//	or    = and { "OR" and }
//	and   = unary { [ "AND" ] unary }
//	unary = ( "NOT" | "-" ) unary | "(" or ")" | term
//
// Between the parentheses of a set the same rules hold, and each term is a value for the set's subject.
type parser struct {
	text  string
	at    int
	depth int
	open  int // parentheses that words have opened, as in the pasted `call(a, b)`
	users []userValue

	columns []Column // of the rows that reach this stage; nil while they are entries
}

func (p *parser) or(set *subject) (*Node, error) {
	var children []*Node
	for {
		child, err := p.and(set)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
		if !p.takeKeyword("OR") {
			return Any(children...), nil
		}
	}
}

func (p *parser) and(set *subject) (*Node, error) {
	var children []*Node
	for {
		child, err := p.unary(set)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
		if p.skipSpace(); p.atGroupEnd() || p.atKeyword("OR") {
			return join(And, children), nil
		}
		// Other languages read f:(a b) as a choice, and as AND it would quietly match nothing.
		if !p.takeKeyword("AND") && set != nil && !set.substring {
			return nil, p.errorAt(p.at, "write OR or AND between the values of a set")
		}
	}
}

func (p *parser) unary(set *subject) (*Node, error) {
	p.skipSpace()
	if p.depth++; p.depth > MaxDepth+1 {
		return nil, p.errorAt(p.at, "the query nests more than %d deep; flatten it", MaxDepth)
	}
	defer func() { p.depth-- }()

	switch {
	case p.atGroupEnd():
		return nil, p.errorAt(p.at, "a term is missing here")
	case p.atKeyword("OR"), p.atKeyword("AND"):
		return nil, p.errorAt(p.at, "AND and OR need a term on each side; put the word in quotes to search for it")
	case p.takeKeyword("NOT"), p.takeMinus():
		child, err := p.unary(set)
		if err != nil {
			return nil, err
		}
		return Negate(child), nil
	case p.rest()[0] == '(':
		return p.group(set)
	case set != nil:
		return p.value(*set)
	}
	return p.term()
}

func (p *parser) group(set *subject) (*Node, error) {
	start, open := p.at, p.open
	p.at, p.open = p.at+1, 0
	node, err := p.or(set)
	if err != nil {
		return nil, err
	}
	if p.atBar() {
		return nil, p.errorAt(p.at, "a stage cannot start inside parentheses; for either of two terms, write OR")
	}
	if !p.take(")") {
		return nil, p.errorAt(start, "this ( is never closed")
	}
	p.open = open
	return node, nil
}

func (p *parser) rest() string { return p.text[p.at:] }

func (p *parser) skipSpace() {
	p.at = len(p.text) - len(strings.TrimLeftFunc(p.rest(), unicode.IsSpace))
}

func (p *parser) take(prefix string) bool {
	found := strings.HasPrefix(p.rest(), prefix)
	if found {
		p.at += len(prefix)
	}
	return found
}

func (p *parser) atGroupEnd() bool { return p.atStageEnd() || p.rest()[0] == ')' && p.open == 0 }

func (p *parser) atStageEnd() bool { return p.rest() == "" || p.atBar() }

// atBar reports a bar that starts a stage: one with a space, or an end of the query, on each side.
func (p *parser) atBar() bool {
	if !strings.HasPrefix(p.rest(), "|") {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(p.text[:p.at])
	after, size := utf8.DecodeRuneInString(p.rest()[1:])
	return (p.at == 0 || unicode.IsSpace(before)) && (size == 0 || unicode.IsSpace(after))
}

func (p *parser) atKeyword(keyword string) bool {
	after, found := strings.CutPrefix(p.rest(), keyword)
	return found && (endsWord(after) || after[0] == '(' || after[0] == '"')
}

func (p *parser) takeKeyword(keyword string) bool { return p.atKeyword(keyword) && p.take(keyword) }

// takeMinus takes a minus that negates. That of a negative number, an option or an arrow is text.
func (p *parser) takeMinus() bool {
	after, found := strings.CutPrefix(p.rest(), "-")
	if !found || endsWord(after) || after[0] == '-' || after[0] == '>' {
		return false
	}
	ahead := *p
	if _, isNumber := decimal([]byte(ahead.word())); isNumber {
		return false
	}
	return p.take("-")
}

// word takes unquoted text, up to a space or to a parenthesis that closes a group.
func (p *parser) word() string {
	start := p.at
	for !p.atGroupEnd() {
		r, size := utf8.DecodeRuneInString(p.rest())
		switch {
		case unicode.IsSpace(r):
			return p.text[start:p.at]
		case r == '(':
			p.open++
		case r == ')':
			p.open--
		}
		p.at += size
	}
	return p.text[start:p.at]
}

// quoted takes a string with its quotes.
func (p *parser) quoted() (string, error) {
	start, length := p.at, quotedLength(p.rest())
	if length < 0 {
		return "", p.errorAt(start, "this quote is never closed")
	}
	p.at += length
	return p.text[start:p.at], nil
}

// quotedRuns takes what may follow quoted text: stars, with more quoted text between them, as in "GET /"*" 500".
func (p *parser) quotedRuns(first string) ([]string, error) {
	runs := []string{first}
	for p.take("*") {
		if endsWord(p.rest()) || p.rest()[0] == '*' {
			runs = append(runs, "")
			continue
		}
		if p.rest()[0] != '"' {
			return nil, p.errorAt(p.at, `once some of a wildcard's text is quoted, all of it is, as in "GET /"*"json"`)
		}
		quoted, err := p.quoted()
		if err != nil {
			return nil, err
		}
		runs = append(runs, unquote(quoted))
	}
	return runs, nil
}

func (p *parser) errorAt(offset int, format string, args ...any) error {
	column := utf8.RuneCountInString(p.text[:offset]) + 1
	return &SyntaxError{Query: p.text, Column: column, Problem: fmt.Sprintf(format, args...)}
}

func endsWord(rest string) bool {
	r, _ := utf8.DecodeRuneInString(rest)
	return rest == "" || r == ')' || unicode.IsSpace(r)
}
