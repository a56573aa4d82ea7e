package compare

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	// minEvidence is the G statistic that chance exceeds about once in ten thousand tests.
	minEvidence = 15
	// faintEvidence is what chance exceeds about once in two hundred. It proves nothing, but is a reason to look closer.
	faintEvidence = 8
	// minOddsRatio keeps out differences that are certain, given millions of entries, but slight.
	minOddsRatio = 1.5
	// minShiftOddsRatio is lower, since numbers that moved in only a part of the entries move the whole but little.
	minShiftOddsRatio = 1.25
	// minCount keeps out what was seen too seldom for the test to hold.
	minCount = 3
	// minFallen is higher, since a few entries that are gone were mostly one visit that ended.
	minFallen = 15
)

// A pair is a number of entries on each side.
type pair struct{ matches, baseline int64 }

func (p pair) plus(q pair) pair { return pair{p.matches + q.matches, p.baseline + q.baseline} }

func (p pair) minus(q pair) pair {
	return pair{max(p.matches-q.matches, 0), max(p.baseline-q.baseline, 0)}
}

// A row is the entries that have one value.
type row struct {
	pair
	value    string
	index    int  // for the table's maker
	lacking  bool // the entries that have no value
	asBefore bool // it may differ, but did so in the period before too
}

// A table is how the entries of both sides divide among the values of one field.
type table struct {
	rows     []row
	total    pair
	unlisted bool // the rows are only some of the values
	overTime bool // the sides are periods, so that what is gone matters
}

// A difference is a row whose share differs between the sides.
type difference struct {
	row
	rose     bool
	evidence float64 // the G statistic: twice the logarithm of how much likelier the counts are if the shares differ
}

// test weighs a row against all the other entries of a total.
func test(r row, total pair) difference {
	rest := total.minus(r.pair)
	a, b, c, d := float64(r.matches), float64(r.baseline), float64(rest.matches), float64(rest.baseline)
	n := a + b + c + d
	term := func(observed, rowSum, columnSum float64) float64 {
		if observed == 0 {
			return 0
		}
		return observed * math.Log(observed*n/(rowSum*columnSum))
	}
	return difference{r, a*d > b*c, 2 * (term(a, a+b, a+c) + term(b, a+b, b+d) + term(c, c+d, a+c) + term(d, c+d, b+d))}
}

// isLarge reports whether a difference is worth telling, if it is real.
func (d difference) isLarge(total pair, oddsRatio float64) bool {
	rest := total.minus(d.pair)
	up, down := float64(d.matches)*float64(rest.baseline), float64(d.baseline)*float64(rest.matches)
	if d.rose {
		return d.matches >= minCount && up >= oddsRatio*down
	}
	return (d.baseline >= minFallen || d.lacking) && down >= oddsRatio*up
}

// needed is the evidence that the best of so many tests must have (Bonferroni's correction).
func needed(tests int64) float64 { return minEvidence + 2*math.Log(float64(max(tests, 1))) }

func (t *table) addLacking() {
	var having pair
	for _, r := range t.rows {
		having = having.plus(r.pair)
	}
	if lacking := t.total.minus(having); lacking != (pair{}) {
		t.rows = append(t.rows, row{pair: lacking, lacking: true})
	}
}

// differences returns the rows that differ, up to a limit. It takes the clearest, and judges the others without
// its entries, since the rise of one value lowers the share of every other. With againstChurn, a row
// must also stand out from how much the typical row differs, as no one session among many new ones does.
func (t table) differences(limit int, againstChurn bool) (found []difference) {
	rows, total, tests := slices.Clone(t.rows), t.total, int64(len(t.rows))
	if t.unlisted && againstChurn {
		tests = total.matches // any entry could have had a value of its own
	}
	for round := 0; round < limit; round++ {
		best, at := difference{}, -1
		for i, r := range rows {
			if d := test(r, total); !r.asBefore && d.evidence >= needed(tests) && d.isLarge(total, minOddsRatio) && (at < 0 || t.prefers(d, best)) {
				best, at = d, i
			}
		}
		if at < 0 {
			break
		}
		rows, total = slices.Delete(rows, at, at+1), total.minus(best.pair)
		if againstChurn {
			if best.evidence /= churn(rows, total); best.evidence < needed(tests) {
				break
			}
		}
		// A share that rose only among what is left would be told as the opposite of what its counts show.
		if test(best.row, t.total).rose == best.rose {
			found = append(found, best)
		}
		if best.lacking {
			limit++
		}
	}
	return found
}

// prefers chooses between two differences. The two sides of one change have nearly the same
// evidence, and it is best told by what is new, then by what is gone, then by what rose.
func (t table) prefers(d, other difference) bool {
	weighted := func(d difference) float64 {
		switch {
		case d.lacking:
			return d.evidence
		case d.baseline == 0:
			return 1.7 * d.evidence
		case d.matches == 0 && t.overTime:
			return 1.6 * d.evidence
		case d.rose:
			return 1.5 * d.evidence
		}
		return d.evidence
	}
	return cmp.Or(cmp.Compare(weighted(d), weighted(other)), strings.Compare(other.value, d.value)) > 0
}

// churn returns how many times more the typical row differs than chance alone would make it, and at least 1.
func churn(rows []row, total pair) float64 {
	const enoughRows, medianByChance = 10, 0.455
	if len(rows) < enoughRows {
		return 1
	}
	evidence := make([]float64, len(rows))
	for i, r := range rows {
		evidence[i] = test(r, total).evidence
	}
	return max(median(evidence)/medianByChance, 1)
}

// median sorts some numbers, and returns the middle one.
func median(numbers []float64) float64 {
	slices.Sort(numbers)
	return numbers[len(numbers)/2]
}

// shift finds the bound that best parts the two sides' numbers. The rows' values are the lower ends of ranges.
// The result counts the numbers from the bound up if they rose, and those under it if they fell.
func (t table) shift() (best difference) {
	var total, below pair
	bounds := map[string]float64{}
	for _, r := range t.rows {
		total = total.plus(r.pair)
		bounds[r.value], _ = strconv.ParseFloat(r.value, 64) // the aggregator spelled it
	}
	for _, r := range slices.SortedFunc(slices.Values(t.rows), func(a, b row) int { return cmp.Compare(bounds[a.value], bounds[b.value]) }) {
		d := test(row{pair: total.minus(below), value: r.value}, total)
		if d.evidence > best.evidence && d.isLarge(total, minShiftOddsRatio) {
			if best = d; !d.rose {
				best.pair = below
			}
		}
		below = below.plus(r.pair)
	}
	return best
}
