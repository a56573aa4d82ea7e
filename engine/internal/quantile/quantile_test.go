package quantile

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPercentilesKeepTheirBound(t *testing.T) {
	check := func(count int, exact bool, draw func(*rand.Rand) float64) {
		t.Helper()
		random := rand.New(rand.NewPCG(1, 2))
		numbers := make([]float64, count)
		var parts [3]Sketch
		for i := range numbers {
			numbers[i] = draw(random)
			parts[i%3].Add(numbers[i])
		}
		var whole Sketch
		for i := range min(count, 3) {
			whole.Merge(&parts[i])
		}
		slices.Sort(numbers)
		if whole.Exact() != exact || whole.Count != int64(count) || whole.Min != numbers[0] || whole.Max != numbers[count-1] {
			t.Errorf("exact %v, count %d, from %v to %v", whole.Exact(), whole.Count, whole.Min, whole.Max)
		}
		for _, percent := range []int{1, 50, 95, 99, 100} {
			got, want := whole.Percentile(float64(percent)), numbers[(percent*count+99)/100-1]
			if exact && got != want || math.Abs(got-want) > RelativeError*math.Abs(want) {
				t.Errorf("p%d = %v, want %v", percent, got, want)
			}
		}
	}
	check(1, true, (*rand.Rand).NormFloat64)
	check(50, true, func(r *rand.Rand) float64 { return float64(r.IntN(9)) })
	check(150, true, (*rand.Rand).NormFloat64)
	check(1000, true, (*rand.Rand).NormFloat64)
	check(200_000, true, func(r *rand.Rand) float64 { return float64(r.IntN(600)) })
	check(100_000, false, (*rand.Rand).NormFloat64)
	check(400_000, false, func(r *rand.Rand) float64 { return float64(r.IntN(3)-1) * math.Exp(20*r.NormFloat64()) })
}

func TestMeanNeitherOverflowsNorDrifts(t *testing.T) {
	for want, numbers := range map[float64][]float64{1e308: {1e308, 1e308}, 1: {1e20, 3, -1e20}} {
		var s Sketch
		for _, number := range numbers {
			s.Add(number)
		}
		if got := s.Mean(); got != want {
			t.Errorf("the mean of %v is %v", numbers, got)
		}
	}
}
