package engine

import (
	"context"
	"regexp"
	"strings"

	"github.com/shardlog/shardlog/engine/query"
)

// A search finds a text inside longer words too. That must not decide what is destroyed:
// ann is not in "cannot", nor is ann@example.com the address joann@example.com.

// wordClass leaves out the scripts that are written without spaces.
const wordClass = `0-9\p{Latin}\p{Greek}\p{Cyrillic}`

// Spared counts the entries that have one of a query's texts only inside a longer word.
type Spared struct {
	Count int64
	Texts []string
}

// SpareLongerWords narrows a filter to the entries that have its texts as words, if that
// makes a difference. A text with a star beside it is meant as a part.
func SpareLongerWords(ctx context.Context, source Source, f Filter) (Filter, Spared, error) {
	tree, err := ParseDestructive(f.Query)
	if err != nil {
		return f, Spared{}, err
	}
	var texts []string
	narrow := narrowTexts(tree, func(text string) *query.Node {
		if strings.Contains(f.Query, text+"*") || strings.Contains(f.Query, `"*`) {
			return nil
		}
		texts = append(texts, text)
		return onlyInsideWords(text)
	})
	if len(texts) == 0 {
		return f, Spared{}, nil
	}
	spared, err := Count(ctx, source, f.And(query.Negate(narrow)))
	if spared == 0 {
		return f, Spared{}, err
	}
	f.Query = narrow.String()
	return f, Spared{spared, texts}, err
}

// narrowTexts takes from each search for a text what except returns, unless that is nil or the search is negated.
func narrowTexts(n *query.Node, except func(text string) *query.Node) *query.Node {
	switch n.Op {
	case query.Not:
		return n
	case query.Match:
		runs := n.Test.Operands()
		if n.Field.Role == query.AnyValue && n.Test.Kind() == query.Wildcard && len(runs) == 3 && runs[0]+runs[2] == "" {
			if spared := except(runs[1]); spared != nil {
				return query.All(n, query.Negate(spared))
			}
		}
		return n
	}
	narrowed := *n
	narrowed.Children = nil
	for _, child := range n.Children {
		narrowed.Children = append(narrowed.Children, narrowTexts(child, except))
	}
	return &narrowed
}

// onlyInsideWords matches the entries whose values have a text, but never as a word.
func onlyInsideWords(text string) *query.Node {
	literal := strings.ReplaceAll(regexp.QuoteMeta(text), `"`, `\x22`)
	inside := "(?i)" + literal
	before, after := `(^|[^`+wordClass+`]|%[0-9a-f]{2}|\\[nrt]|\x1b\[[0-9;]*m)`, `($|[^`+wordClass+`])`
	if strings.Contains(text, "@") {
		before, after = `(^|[^`+wordClass+`._+-]|%[0-9a-f]{2}|\\[nrt]|\x1b\[[0-9;]*m)`, `($|[^`+wordClass+`.-]|[.-]($|[^`+wordClass+`]))`
	}
	if !regexp.MustCompile(`^[` + wordClass + `]`).MatchString(text) {
		before = ""
	}
	if !regexp.MustCompile(`[` + wordClass + `]$`).MatchString(text) {
		after = ""
	}
	whole := "(?i)" + before + literal + after
	tree, err := query.Parse(`~"` + inside + `" NOT ~"` + whole + `"`)
	if err != nil {
		return nil // the text is not UTF-8, and has no words
	}
	return tree
}
