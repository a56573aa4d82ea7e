package timeline

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

const (
	// significant is the log-likelihood ratio past which a rise is no accident of counting.
	significant = 6
	// leastRise keeps the daily swell of traffic from passing for the start of an incident.
	leastRise = 3
	// closerLooks bounds the histograms that are read, each with steps at least 30 times finer.
	closerLooks = 3
)

// stretch is a span of time, and the errors in it.
type stretch struct {
	start, end time.Time
	errors     int64
}

func stretchesOf(buckets []engine.Bucket) []stretch {
	stretches := make([]stretch, len(buckets))
	for i, b := range buckets {
		stretches[i] = stretch{b.Start, b.End, errorsIn(b)}
	}
	return stretches
}

// Onset returns a function that finds when the errors of the worst step began. That function
// reads the store, and so must run off the update loop. It is nil if no match is an error.
func (m *Model) Onset() func(context.Context) (time.Time, error) {
	env, filter, history := m.env, m.env.Scope().Matches().Filter, untilPeak(stretchesOf(m.buckets()))
	if len(history) == 0 {
		return nil
	}
	filter.Level = max(filter.Level, entry.Error)
	return func(ctx context.Context) (time.Time, error) {
		first := onset(history)
		for range closerLooks {
			if history[first].errors < 2 {
				break
			}
			from := max(first-1, 0)
			closer, err := Read(ctx, env, within(pane.Scope{Filter: filter}, history[from].start, history[first].end).Filter, 120)
			if !pane.Usable(err) {
				return time.Time{}, err
			}
			finer := stretchesOf(closer.Buckets)
			if first == len(history)-1 {
				finer = untilPeak(finer)
			}
			if len(finer) <= 2 {
				break
			}
			history = slices.Concat(history[:from], finer, history[first+1:])
			first = onset(history)
		}
		return history[first].start, nil
	}
}

// untilPeak drops what follows the stretch with the most errors, and returns nothing if there are none.
func untilPeak(history []stretch) []stretch {
	var end int
	var most int64
	for i, s := range history {
		if s.errors > most {
			end, most = i+1, s.errors
		}
	}
	return history[:end]
}

// onset returns the stretch in which the errors that end a history began. It takes the likeliest
// rise in their rate, and then any earlier rise that lasted until that one, as when errors build
// up. Where the rate never rose, they have gone on from the start.
func onset(history []stretch) int {
	first, rose := likeliestRise(history)
	for rose {
		var earlier int
		earlier, rose = likeliestRise(history[:first])
		if rose = rose && lasted(history[:first], earlier); rose {
			first = earlier
		}
	}
	for history[first].errors == 0 && first < len(history)-1 {
		first++
	}
	return first
}

// rate returns the errors a second.
func rate(history []stretch) float64 {
	errors, seconds := sum(history)
	return errors / seconds
}

func sum(history []stretch) (errors, seconds float64) {
	for _, s := range history {
		errors, seconds = errors+float64(s.errors), seconds+s.end.Sub(s.start).Seconds()
	}
	return errors, seconds
}

// likeliestRise splits a history where a lower rate and then a higher one explain it best, as two Poisson processes.
func likeliestRise(history []stretch) (at int, found bool) {
	fit := func(errors, seconds float64) float64 {
		if errors == 0 {
			return 0
		}
		return errors * math.Log(errors/seconds)
	}
	errors, seconds := sum(history)
	var errorsBefore, secondsBefore float64
	best := float64(significant)
	for i := 1; i < len(history); i++ {
		e, s := sum(history[i-1 : i])
		errorsBefore, secondsBefore = errorsBefore+e, secondsBefore+s
		errorsAfter, secondsAfter := errors-errorsBefore, seconds-secondsBefore
		gain := fit(errorsBefore, secondsBefore) + fit(errorsAfter, secondsAfter) - fit(errors, seconds)
		if gain > best && errorsAfter/secondsAfter > errorsBefore/secondsBefore {
			at, best, found = i, gain, true
		}
	}
	return at, found
}

// lasted reports that a rise was steep, and that it had not ebbed by the end of the history, as an earlier incident would have.
func lasted(history []stretch, rise int) bool {
	before, after := rate(history[:rise]), rate(history[rise:])
	end := history[len(history)-1].end
	lastQuarter := end.Add(-end.Sub(history[rise].start) / 4)
	tail := slices.IndexFunc(history, func(s stretch) bool { return s.end.After(lastQuarter) })
	return after >= leastRise*before && rate(history[tail:]) > (before+after)/2
}
