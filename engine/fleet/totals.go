package fleet

import (
	"cmp"
	"slices"

	"github.com/shardlog/shardlog/engine"
)

func addTally(all *engine.Tally, t engine.Tally) {
	all.Deleted += t.Deleted
	all.Anonymized += t.Anonymized
	all.Redacted += t.Redacted
	all.ShardsDropped += t.ShardsDropped
	all.ShardsRewritten += t.ShardsRewritten
}

func addFindings(all *engine.Findings, f engine.Findings) {
	all.RemainingEntries += f.RemainingEntries
	all.RemainingMentions += f.RemainingMentions
	all.Doubtful = addDoubts(all.Doubtful, f.Doubtful)
	for i, user := range f.Users { // every member lists the same people in the same order
		if i == len(all.Users) {
			all.Users = append(all.Users, engine.UserTally{User: user.User})
		}
		total := &all.Users[i]
		total.Deleted += user.Deleted
		total.Anonymized += user.Anonymized
		total.Redacted += user.Redacted
		total.Doubtful = addDoubts(total.Doubtful, user.Doubtful)
		if total.Nearest = cmp.Or(total.Nearest, user.Nearest); total.Deleted+total.Anonymized+total.Redacted > 0 {
			total.Nearest = ""
		}
	}
}

func addDoubts(all, more []engine.Doubt) []engine.Doubt {
	for _, doubt := range more {
		if i := slices.IndexFunc(all, func(d engine.Doubt) bool { return d.Field == doubt.Field }); i >= 0 {
			all[i].Count += doubt.Count
		} else {
			all = append(all, doubt)
		}
	}
	slices.SortStableFunc(all, func(a, b engine.Doubt) int { return cmp.Compare(b.Count, a.Count) })
	return all
}
