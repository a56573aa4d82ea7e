package column

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
)

// verdict is what a form alone says about whether its values pass a probe.
type verdict uint8

const (
	nonePass verdict = iota
	allPass
	somePass
)

func (c *template) Narrow(marks Marks, probe *Probe) {
	const fewExact = 8
	switch {
	case probe.Exact != nil && len(probe.Exact) <= fewExact && !slices.ContainsFunc(c.forms, form.escaped):
		c.narrowToExact(marks, probe.Exact)
	case probe.Exact != nil && len(c.forms) == 1 && len(c.forms[0].slots) == 1 && c.forms[0].onlyDecimals() && !c.forms[0].escaped():
		c.narrowToNumbered(marks, probe)
	case probe.Numeric:
		c.narrowByNumber(marks, probe)
	default:
		c.narrowByForm(marks, probe)
	}
}

func (f form) escaped() bool { return bytes.IndexByte(f.text, '\\') >= 0 }

// narrowToExact takes each wanted value apart, and compares numbers.
func (c *template) narrowToExact(marks Marks, values []string) {
	found := c.decoder.NoMarks(c.count)
	for _, value := range values {
		var wanted pieces
		if !wanted.cut([]byte(value)) {
			continue
		}
		code := slices.IndexFunc(c.forms, func(f form) bool { return bytes.Equal(f.text, wanted.template) })
		if code < 0 {
			continue
		}
		for i := range c.candidates(marks, code, wanted.variables).All() {
			c.decoder.raw = c.Append(c.decoder.raw[:0], i)
			if string(c.decoder.raw) == value {
				found[i] = 1
			}
		}
	}
	copy(marks, found)
}

// narrowToNumbered looks for many values in a column whose values differ only in one number, as ids do.
// It spells only those whose number is in a filter of the wanted ones.
func (c *template) narrowToNumbered(marks Marks, probe *Probe) {
	const filterBits = 16
	place := func(number uint64) uint64 { return number * 0x9e3779b97f4a7c15 >> (64 - filterBits) }
	f, wanted := &c.forms[0], c.decoder.NoMarks(1<<filterBits)
	for _, value := range probe.Exact {
		digits, starts := strings.CutPrefix(value, string(f.slots[0].before))
		if digits, ends := strings.CutSuffix(digits, string(f.tail)); starts && ends {
			number, _ := strconv.ParseUint(digits, 10, 64) // what is no number fails the last test
			wanted[place(number)] = 1
		}
	}
	for i, number := range f.slots[0].values.all()[:len(marks)] {
		marks[i] &= wanted[place(number)]
	}
	c.narrowEach(c, marks, probe)
}

// candidates returns the marked values of one form whose last variable is the wanted one.
func (c *template) candidates(marks Marks, code int, variables []variable) Marks {
	candidates := c.decoder.CopyMarks(marks)
	f := &c.forms[code]
	if len(c.forms) > 1 {
		only := c.decoder.NoMarks(len(c.forms))
		only[code] = 1
		c.codes.keep(candidates, only)
	}
	if len(f.slots) == 0 {
		return candidates
	}
	last := len(f.slots) - 1
	numbers, wanted := &f.slots[last].values, variables[last].value
	if len(c.forms) == 1 {
		numbers.keepEqual(candidates, wanted)
		return candidates
	}
	for i := range candidates.All() {
		if _, rank := c.locate(i); numbers.at(rank) != wanted {
			candidates[i] = 0
		}
	}
	return candidates
}

// narrowByNumber leaves to Match the numbers that are too large, or too rough and near a bound, to compare.
func (c *template) narrowByNumber(marks Marks, probe *Probe) {
	const exactLimit, roughness = 1 << 53, 1e-14
	if c.narrowByWholePart(marks, probe) {
		return
	}
	numbers, rough := c.numbers(true)
	for i, number := range numbers[:len(marks)] {
		var passes byte
		if number >= probe.Least {
			passes = 1
		}
		if number > probe.Most {
			passes = 0
		}
		size := math.Abs(number)
		tooClose := rough && min(math.Abs(number-probe.Least), math.Abs(number-probe.Most)) <= size*roughness
		if (size >= exactLimit || tooClose) && marks[i] == 1 {
			if passes = 0; probe.Match(c.text(c, i)) {
				passes = 1
			}
		}
		marks[i] &= passes
	}
}

// narrowByForm spells out only the values whose form leaves the answer open.
func (c *template) narrowByForm(marks Marks, probe *Probe) {
	possible, open := c.decoder.NoMarks(len(c.forms)), c.decoder.NoMarks(len(c.forms))
	for code := range c.forms {
		switch c.judge(&c.forms[code], probe) {
		case allPass:
			possible[code] = 1
		case somePass:
			possible[code], open[code] = 1, 1
		}
	}
	if !possible.Any() {
		clear(marks)
		return
	}
	c.codes.keep(marks, possible)
	if !open.Any() {
		return
	}
	if strings.ContainsAny(probe.Needle, decimalDigitSet) && marks.Count() > len(marks)/16 {
		c.keepHolders(marks, open, probe.Needle)
	}
	for i := range marks.All() {
		if open[c.codes.at(i)] == 1 && !probe.Match(c.text(c, i)) {
			marks[i] = 0
		}
	}
}

func (c *template) judge(f *form, probe *Probe) verdict {
	d := c.decoder
	if len(f.slots) == 0 || probe.words.noDigits && f.onlyDecimals() && !f.escaped() {
		if probe.Match(c.kind.Decode(&d.decoded, f.text)) {
			return allPass
		}
		return nonePass
	}
	if probe.Needle == "" {
		return somePass
	}
	hex := false
	d.raw = d.raw[:0]
	for _, b := range f.text {
		if b == '\\' || b >= 0x80 {
			return somePass // decoding or lower-casing may change it
		}
		if b-'A' < 26 {
			b += 'a' - 'A'
		}
		hex = hex || b&0xf0 == hexMarker
		d.raw = append(d.raw, b)
	}
	needle := []byte(probe.Needle)
	if probe.Sufficient && bytes.Contains(d.raw, needle) && !slices.ContainsFunc(needle, isMarker) {
		return allPass
	}
	if f.onlyDecimals() && !bytes.Contains(d.raw, outline(probe.Needle)) {
		return nonePass
	}
	// What a variable cannot supply, the form's own text must.
	inVariable := func(r rune) bool { return '0' <= r && r <= '9' || hex && 'a' <= r && r <= 'f' }
	for run := range bytes.FieldsFuncSeq(needle, inVariable) {
		if !bytes.Contains(d.raw, run) {
			return nonePass
		}
	}
	return somePass
}
