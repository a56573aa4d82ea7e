package query

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Number reads a value that is a decimal number and nothing else, such as -12, 0.5 or 1e3, or a duration
// such as 250ms or 1m30s, which is a number of milliseconds. Hexadecimal, infinities and whatever
// overflows a float64 are text.
func Number(value []byte) (float64, bool) {
	if number, ok := decimal(bytes.TrimSuffix(value, []byte("ms"))); ok {
		return number, true
	}
	// The parser allocates its errors, so keep from it what is plainly no duration.
	text := trimSign(view(value))
	if len(text) < len("0s") || !isDigits(text[:1]) || !strings.ContainsAny(text[len(text)-1:], "smh") || strings.Trim(text, "0123456789.nuµμmsh") != "" {
		return 0, false
	}
	length, err := time.ParseDuration(view(value))
	return float64(length) / float64(time.Millisecond), err == nil
}

func decimal(value []byte) (float64, bool) {
	const exactDigits = 15 // so many fit a float64 unrounded, which makes one division round correctly

	text := view(value)
	rest := trimSign(text)
	var mantissa uint64
	digits, point := 0, -1
	for ; rest != ""; rest = rest[1:] {
		if digit := rest[0] - '0'; digit <= 9 {
			mantissa, digits = mantissa*10+uint64(digit), digits+1
		} else if rest[0] == '.' && point < 0 {
			point = digits
		} else {
			break
		}
	}
	if digits == 0 || rest != "" && (rest[0]|0x20 != 'e' || !isDigits(trimSign(rest[1:]))) {
		return 0, false
	}
	if rest != "" || digits > exactDigits {
		number, err := strconv.ParseFloat(text, 64)
		return number, err == nil
	}
	number := float64(mantissa)
	if point >= 0 {
		number /= math.Pow10(digits - point)
	}
	if text[0] == '-' {
		number = -number
	}
	return number, true
}

func trimSign(text string) string {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// order is the outcomes of a comparison that pass.
type order struct{ less, equal, greater bool }

// orderOf reads a comparison's operator. No operator asks for equality.
func orderOf(op string) order {
	return order{
		less:    strings.HasPrefix(op, "<"),
		equal:   op == "" || strings.HasSuffix(op, "="),
		greater: strings.HasPrefix(op, ">"),
	}
}

func (o order) holds(sign int) bool {
	return sign < 0 && o.less || sign == 0 && o.equal || sign > 0 && o.greater
}

func (o order) String() string {
	op := ">"
	if o.less {
		op = "<"
	}
	if o.equal {
		op += "="
	}
	return op
}

func comparisonTest(op, text string) (*Test, error) {
	bound, ok := Number([]byte(text))
	if !ok {
		return nil, fmt.Errorf("%s needs a plain number, or a duration such as 250ms; to match this as text, put it in quotes with its %s", op, op)
	}
	return &Test{kind: Comparison, order: orderOf(op), bound: bound, texts: []string{text}}, nil
}

// Interval returns the numbers that pass a comparison, ends included. It agrees with
// [Test.Match] for numbers of a magnitude under 2^53.
func (t *Test) Interval() (least, most float64) {
	least, most = t.bound, t.bound
	if t.order.less {
		least = math.Inf(-1)
	} else if !t.order.equal {
		least = math.Nextafter(least, math.Inf(1))
	}
	if t.order.greater {
		most = math.Inf(1)
	} else if !t.order.equal {
		most = math.Nextafter(most, math.Inf(-1))
	}
	return least, most
}

func (t *Test) matchComparison(value []byte) bool {
	number, ok := Number(value)
	if !ok {
		return false
	}
	// Rounding keeps the order of numbers, so only a tie can hide a difference between large integers.
	if number == t.bound && math.Abs(number) >= 1<<53 {
		ours, theirs := magnitude(view(value)), magnitude(t.texts[0])
		if isDigits(ours) && isDigits(theirs) {
			sign := cmp.Or(cmp.Compare(len(ours), len(theirs)), strings.Compare(ours, theirs))
			return t.order.holds(sign * cmp.Compare(number, 0))
		}
	}
	return t.order.holds(cmp.Compare(number, t.bound))
}

func magnitude(number string) string { return strings.TrimLeft(trimSign(number), "0") }
