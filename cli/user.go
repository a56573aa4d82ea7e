package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/format"
)

// profileJSON is what user --json prints.
type profileJSON struct {
	engine.Profile
	Mentions int64               `json:"mentions"` // the other entries that an erasure would touch
	Linked   []engine.Identifier `json:"linked"`
	Shared   []engine.Identifier `json:"shared,omitempty"`
	Latest   jsontext.Value      `json:"latest"`
}

func (a *app) userCommand() *cobra.Command {
	cmd := a.reading(&cobra.Command{
		Use:   "user ID [QUERY]",
		Short: "Sum up what the store holds about one user",
		Long: `Sum up what the store holds about one user: their entries, the identifiers that are linked to
them, and how many other entries name them. With --json:
{userId, count, firstSeen, lastSeen, levels, categories, addresses, mentions, linked, shared, latest}.`,
		Example: `  shardlog user u_1042
  shardlog user ann@example.com --since 30d --json`,
	}, []string{userOperand}, func(ctx context.Context, s *selection, args []string) error {
		if len(s.filter.Users) > 0 {
			return usagef("user takes one ID, and no --user")
		}
		profile, err := engine.ProfileOf(ctx, s.store, s.filter, unshield(args[0]))
		result := profileJSON{Profile: profile, Latest: format.AppendEntries(nil, profile.Latest, nil)}
		if !failed(err) {
			err = engine.JoinErrors(result.addMentions(ctx, s), err)
		}
		err = a.report(result, err, func(w io.Writer) { a.printProfile(w, result) })
		return a.explain(ctx, s, err, profile.Count+result.Mentions > 0)
	})
	cmd.Flag("user").Hidden = true
	return cmd
}

func (p *profileJSON) addMentions(ctx context.Context, s *selection) error {
	f := s.filter
	f.Users = []string{p.User}
	f, err := withMentions(ctx, s.store, f)
	if err != nil {
		return err
	}
	if len(f.People) > 0 {
		p.Linked, p.Shared = f.People[0].Linked, f.People[0].Shared
	}
	touched, err := engine.Count(ctx, s.store, f)
	p.Mentions = max(touched-p.Count, 0)
	return err
}

func (a *app) printProfile(w io.Writer, p profileJSON) {
	facts := []fact{{"User", p.User}, {"Entries", showCount(p.Count)}}
	if p.Mentions > 0 {
		facts = append(facts, fact{"Named in", counted(p.Mentions, "other entry", "other entries")})
	}
	if len(p.Linked) > 0 {
		facts = append(facts, fact{"Linked", retention.Identifiers(p.Linked)})
	}
	if len(p.Shared) > 0 {
		facts = append(facts, fact{"Shared", retention.Identifiers(p.Shared)})
	}
	if p.Count == 0 {
		a.printFacts(w, facts)
		return
	}
	a.printFacts(w, append(facts, fact{"First seen", a.showTime(p.FirstSeen)}, fact{"Last seen", a.showTime(p.LastSeen)}))
	a.printSection(w, "level", p.Levels)
	a.printSection(w, "category", p.Categories)
	a.printSection(w, "address", p.Addresses)

	t := a.newTable("LATEST", "LEVEL", "MESSAGE")
	for _, e := range p.Profile.Latest {
		words := []string{e.Message}
		for _, field := range format.Extras(e) {
			words = append(words, field.Path+"="+field.Value)
		}
		t.add(a.showTime(e.Time()), e.Level.String(), strings.TrimSpace(strings.Join(words, " ")))
		t.paint(1, format.LevelStyle(e.Level))
	}
	fmt.Fprintln(w)
	t.print(w)
}

// printSection prints counts after a blank line, if there are any.
func (a *app) printSection(w io.Writer, field string, counts []engine.ValueCount) {
	if len(counts) > 0 {
		fmt.Fprintln(w)
		a.printCounts(w, field, counts)
	}
}
