package engine

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// CheckDestructive refuses, with an ErrInvalid, a filter whose query is not safe to destroy by: one that has stages,
// an empty value, syntax that is read as text, a field that no entry has, or a field's test that some entries
// would match only as text. A query that passes destroys exactly the entries that it shows.
func CheckDestructive(ctx context.Context, source Source, f Filter) error {
	tree, err := ParseDestructive(f.Query)
	if err != nil {
		return err
	}
	if member, ok := source.(interface{ Origin() string }); ok && member.Origin() != "" {
		return checkTextMatches(ctx, source, f, tree) // another of the stores may have the fields, and their fleet has looked
	}
	// Damage is left to the erasure, which meets the same, and reports it.
	unknown, err := UnknownFields(ctx, source, f.Query)
	switch {
	case Failed(err):
		return err
	case len(unknown) > 0 && unknown[0].Phrase != "":
		return store.Invalid(fmt.Errorf("%s (to match it as text, put it in double quotes: %s)", unknown[0], unknown[0].Phrase))
	case len(unknown) > 0:
		return store.Invalid(errors.New(unknown[0].String()))
	}
	return checkTextMatches(ctx, source, f, tree)
}

// ParseDestructive reads a query to destroy by, and makes those of [CheckDestructive]'s checks that need no entries.
func ParseDestructive(text string) (*query.Node, error) {
	pipeline, err := query.ParsePipeline(text)
	switch {
	case err != nil:
	case len(pipeline.Stages) > 0:
		err = errors.New("a command that destroys takes no stages: it goes by the filter alone. To match a bar as text, put it in double quotes")
	case pipeline.Filter.HasEmptyValue():
		err = errors.New("the query has an empty value: is a variable unset? Text that ends in : or = needs double quotes")
	case pipeline.Filter.Doubt() != "":
		err = fmt.Errorf("%s. If the text is meant, put it in double quotes", pipeline.Filter.Doubt())
	default:
		return pipeline.Filter, nil
	}
	return nil, store.Invalid(err)
}

// checkTextMatches refuses a query whose matches depend on taking a field's test for text, which is a guess.
func checkTextMatches(ctx context.Context, source Source, f Filter, tree *query.Node) error {
	var spellings []string
	for _, path := range tree.Paths() {
		spellings = append(spellings, tree.Spellings(path)...)
	}
	if len(spellings) == 0 {
		return nil
	}
	// The readings can differ only in an entry that holds one of the texts, and usually none does.
	texts := (&query.Node{OrText: spellings}).AsText()
	strict, held := tree.FieldsOnly(), f
	held.Query = texts.String()
	if _, found, err := firstEntry(ctx, source, Request{Filter: held, LinesOnly: true, PlacesOnly: true}); Failed(err) {
		return err
	} else if !found {
		return nil
	}
	f.Query = query.Any(query.All(tree, query.Negate(strict)), query.All(strict, query.Negate(tree))).String()
	differing, err := Count(ctx, source, f)
	if Failed(err) {
		return err
	} else if differing == 0 {
		return nil
	}
	return store.Invalid(fmt.Errorf("some entries (%d) lack a field that the query tests, but hold the test as text. "+
		"For the field alone write %s, and for the text put it in double quotes, as in %s", differing, strict, strconv.Quote(spellings[0])))
}

// Origin returns the store's name among several that are used as one, or "".
func (s *Store) Origin() string { return s.core.Origin }
