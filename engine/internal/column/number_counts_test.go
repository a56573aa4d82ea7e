package column

import (
	"maps"
	"math/rand/v2"
	"testing"
)

func TestNumbersAreCountedOnceWhereverTheyAreHeld(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 2)), map[uint64]int64{}
	var counts [2]numberCounts
	for round := range 60 {
		numbers, marks := make([]uint64, random.IntN(3000)+1), Marks{}
		for i := range numbers {
			// A third of the rounds have only small numbers, and the others have both.
			if numbers[i] = random.Uint64N(uint64(1+round) * 500); round%3 > 0 && random.IntN(2) == 0 {
				numbers[i] <<= 40
			}
			marks = append(marks, byte(min(random.IntN(5), 1)))
			want[numbers[i]] += int64(marks[i])
		}
		counts[round%2].addEach(numbers, marks)
	}
	counts[0].take(&counts[1])
	maps.DeleteFunc(want, func(_ uint64, count int64) bool { return count == 0 })
	for number, count := range counts[0].all() {
		if count != want[number] {
			t.Fatalf("%d is counted %d times, not %d", number, count, want[number])
		}
		delete(want, number)
	}
	if len(want) > 0 {
		t.Errorf("%d numbers are lost", len(want))
	}
}
