package query

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
)

func regexTest(expression string) (*Test, error) {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("bad regular expression: %s", problem.Code)
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	return &Test{kind: regex, regex: compiled, needle: requiredText(tree)}, nil
}

// requiredText returns, in lower case, the longest literal that it finds every match must hold.
func requiredText(re *syntax.Regexp) string {
	var candidates []string
	switch re.Op {
	case syntax.OpLiteral:
		candidates = []string{string(re.Rune)}
		if re.Flags&syntax.FoldCase != 0 {
			candidates = strings.FieldsFunc(candidates[0], foldsApart)
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpRepeat && re.Min == 0 {
			break
		}
		for _, sub := range re.Sub {
			candidates = append(candidates, requiredText(sub))
		}
	default:
	}
	longest := ""
	for _, candidate := range candidates {
		if len(candidate) > len(longest) {
			longest = candidate
		}
	}
	return strings.ToLower(longest)
}

// foldsApart reports whether (?i) lets r match a letter with another lower case, as s does the long ſ.
func foldsApart(r rune) bool {
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if unicode.ToLower(other) != unicode.ToLower(r) {
			return true
		}
	}
	return false
}
