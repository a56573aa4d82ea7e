package query

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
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
	return &Test{kind: Regex, texts: []string{expression}, regex: compiled, needle: requiredText(tree)}, nil
}

// requiredText returns, with its letter case folded, the longest literal that it finds every match must hold.
func requiredText(re *syntax.Regexp) string {
	var candidates []string
	switch re.Op {
	case syntax.OpLiteral:
		candidates = []string{string(re.Rune)}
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
	return fold(longest)
}
