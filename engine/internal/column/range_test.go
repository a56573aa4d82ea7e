package column

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

func TestWholePartsDecideAsParsingDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	values := [][]byte{[]byte("499.99999999999999999"), []byte("-0"), []byte("-500.0"), []byte("500")}
	for range 3000 {
		value := fmt.Sprint(random.IntN(2000)-1000, []string{"", ".5", fmt.Sprint(".", random.IntN(1e9))}[random.IntN(3)])
		values = append(values, []byte(value))
	}
	var w wire.Writer
	new(Encoder).Column(&w, values, nil)
	bounds := []float64{math.Inf(-1), -1e300, -500, -7.5, -1, 0, 0.25, 7.5, 499, 500, 1e300, math.Inf(1)}
	for _, least := range bounds {
		for _, most := range bounds {
			passes := func(value []byte) bool {
				number, err := strconv.ParseFloat(string(value), 64)
				return err == nil && least <= number && number <= most
			}
			var d Decoder
			c, marks := d.Column(wire.NewReader(w), len(values), record.Literal, nil), d.AllMarks(len(values))
			if c.Narrow(marks, &Probe{Match: passes, Numeric: true, Least: least, Most: most}); c.Encoding() != "template" {
				t.Fatalf("the numbers are packed as %s", c.Encoding())
			}
			for i, value := range values {
				if (marks[i] == 1) != passes(value) {
					t.Fatalf("%s from %v to %v is marked %d", value, least, most, marks[i])
				}
			}
		}
	}
}
